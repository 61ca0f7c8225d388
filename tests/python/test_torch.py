import numpy as np
import osier
import pytest
from shapes import CUBE, QUADS

torch = pytest.importorskip("torch")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
devices = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])


@devices
@pytest.mark.filterwarnings("ignore:Input #")  # which asks for doubles; the map is linear, so a long step is exact
@pytest.mark.parametrize("name", ["creases.obj", "edits.obj", "non_manifold.obj"])
def test_gradients_agree_with_differences(meshes, name, device):
    refiner = osier.Refiner(osier.Mesh.read(meshes / name), level=2, limit=True)
    cage = torch.tensor(refiner.mesh.vertices, device=device, requires_grad=True)
    assert torch.autograd.gradcheck(refiner, cage, eps=0.5, atol=2e-6, rtol=0)
    assert torch.autograd.gradgradcheck(refiner, cage, eps=0.5, atol=2e-5, rtol=0)


@devices
def test_gradient_descent_finds_the_cage(meshes, device):
    refiner = osier.Refiner(osier.Mesh.read(meshes / "pawn.obj"), level=3, limit=True)
    truth = torch.tensor(refiner.mesh.vertices, device=device)
    target, size = refiner(truth), float((truth.amax(0) - truth.amin(0)).norm())
    cage = (truth + 0.05 * size * torch.randn(truth.shape, generator=torch.manual_seed(0)).to(device)).requires_grad_()
    optimiser = torch.optim.SGD([cage], lr=0.01, momentum=0.9)
    for _ in range(400):
        optimiser.zero_grad()
        (refiner(cage) - target).square().sum().backward()
        optimiser.step()
    error = float((cage.detach() - truth).abs().max()) / size
    print(f"the worst vertex is {error:.1e} of the diagonal off")
    assert error < 1e-5


@devices
def test_tensors_keep_their_device_and_buffers(device):
    refiner = osier.Refiner(CUBE, QUADS, 4)
    out = torch.zeros(2, refiner.vertex_count, 4, device=device)
    result = refiner(torch.tensor(np.stack([CUBE, -CUBE]), device=device), out=out[..., :3])
    assert result.data_ptr() == out.data_ptr()
    np.testing.assert_allclose(out[1].cpu(), np.pad(-refiner(CUBE), [(0, 0), (0, 1)]), atol=2e-6)
    with pytest.raises(osier.InputError, match="shape"):
        refiner(torch.zeros(7, 3, device=device))


@needs_gpu
def test_work_goes_on_the_current_stream_with_no_copy():
    refiner, cage, stream = osier.Refiner(CUBE, QUADS, 4), torch.tensor(CUBE, device="cuda"), torch.cuda.Stream()
    with torch.cuda.stream(stream):
        out = refiner(cage)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph(), stream=stream):  # which a wait or another stream would fail
        refiner(cage, out=out)
    cage *= 2
    graph.replay()
    np.testing.assert_allclose(out.cpu(), 2 * refiner(CUBE), atol=4e-6)
    with pytest.raises(osier.InputError, match="device"):
        refiner(CUBE, out=out)


@needs_gpu
def test_cupy():
    cupy, refiner = pytest.importorskip("cupy"), osier.Refiner(CUBE, QUADS, 4)
    with cupy.cuda.Stream(non_blocking=True):
        result = refiner(cupy.asarray(CUBE))
        assert isinstance(result, cupy.ndarray)
        np.testing.assert_allclose(result.get(), refiner(CUBE), atol=2e-6)
