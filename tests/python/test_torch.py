"""Gradients and tensors, in any version of PyTorch."""

import numpy as np
import osier
import pytest
from shapes import CUBE, QUADS, SAMPLES, noise, random_locations

torch = pytest.importorskip("torch")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
devices = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])


def tensor(array, device="cpu", **options):
    return torch.tensor(np.array(array), device=device, **options)


def check_derivatives(function, *inputs, step, limit, second=True):
    """Both modes and both orders, on a few sums of the result, which keeps the Jacobians small.

    The inputs are doubles, as the checks ask, but the arithmetic is float32, and so the step is long.
    """
    inputs = [item.double().requires_grad_() for item in inputs]
    first = function(*inputs)
    weights = tensor(noise(3, first.numel()), first.device).double() / first.numel() ** 0.5
    options = {"eps": step, "atol": limit, "rtol": limit, "nondet_tol": 1e-4}

    def sums(*given):
        return weights @ function(*given).flatten().double()

    assert torch.autograd.gradcheck(sums, inputs, check_forward_ad=True, **options)
    given = tensor([1.0, -0.5, 0.3], first.device).double().requires_grad_()
    assert not second or torch.autograd.gradgradcheck(sums, inputs, [given], check_fwd_over_rev=True, **options)


@devices
@pytest.mark.parametrize("name", SAMPLES)
def test_gradients_of_linear_calls_agree_with_differences(meshes, name, device):
    mesh = osier.Mesh.read(meshes / name, SAMPLES[name])
    refiner, cage = osier.Refiner(mesh, level=2, limit=True), tensor(mesh.vertices[:, 1:], device)
    seams = refiner.face_varying(mesh.faces[::-1], len(cage), limit=True)

    def everything(data):
        refined = refiner(data)
        return torch.cat([refined, refiner.varying(data), refiner.transpose(refined) / 16, seams(data)])

    check_derivatives(everything, cage, step=0.5, limit=1e-4)


@devices
@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("level", [0, 2])
def test_normals_keep_their_values_and_carry_the_gradient(meshes, name, level, device):
    mesh = osier.Mesh.read(meshes / name, SAMPLES[name])
    refiner = osier.Refiner(mesh, level=level)
    cage = tensor(mesh.vertices + 0.03 * noise(*mesh.vertices.shape), device, requires_grad=True)
    gaps = (refiner.normals(cage) - refiner.normals(cage.detach())).abs().amax(1)
    assert (gaps > 1e-4).sum() <= 2 * (name == "non_manifold.obj")  # at the fin's ends, the tangents span no plane
    check_derivatives(refiner.normals, cage.detach(), step=2e-3, limit=5e-3, second=name == "edits.obj")


@devices
@pytest.mark.parametrize("name", SAMPLES)
def test_gradients_of_a_surface_agree_with_differences(meshes, name, device):
    surface = osier.Surface(osier.Mesh.read(meshes / name, SAMPLES[name]))
    faces, uvs = (tensor(part, device) for part in random_locations(surface, 4))
    cage = tensor(surface.mesh.vertices, device)
    frames = torch.stack([cage[:, :1], cage[:, 2:]])
    check_derivatives(lambda data, at: surface(data, faces, at), frames, uvs, step=4e-3, limit=5e-3)
    check_derivatives(
        lambda data: torch.stack(surface(data, faces, uvs, 2)), frames, step=0.5, limit=1e-3, second=False
    )
    check_derivatives(lambda at: surface.normals(cage, faces, at), uvs, step=2e-3, limit=5e-3, second=False)


@devices
def test_curvatures_and_uvs_have_gradients_and_third_derivatives_are_refused(device):
    surface = osier.Surface(osier.Mesh(CUBE, QUADS, uvs=noise(8, 2)))
    faces, uvs = (tensor(part, device) for part in random_locations(surface, 4))
    cage = tensor(CUBE + 0.2 * noise(8, 3), device)
    check_derivatives(lambda data: torch.stack(surface.curvatures(data, faces, uvs)), cage, step=4e-3, limit=5e-3)
    check_derivatives(lambda at: surface.uvs(faces, at), uvs, step=4e-3, limit=5e-3)
    _, du, _, duu, duv, _ = surface(cage, faces, uvs.requires_grad_(), 2)
    (slope,) = torch.autograd.grad(du.sum(), uvs)
    np.testing.assert_allclose(slope.cpu(), torch.stack([duu.sum(1), duv.sum(1)], 1).detach().cpu(), atol=1e-5)
    with pytest.raises(RuntimeError, match="third derivatives"):
        duu.sum().backward()


def test_a_large_batch_has_the_same_gradient_on_any_number_of_threads(meshes):
    """It is summed in 16 parts, over several rounds."""
    mesh = osier.Mesh.read(meshes / "creases.obj")
    surfaces, cage = [osier.Surface(mesh, threads=n) for n in (1, 3)], tensor(mesh.vertices[:, 0], requires_grad=True)
    where = random_locations(surfaces[0], 70001)
    first, second = (torch.autograd.grad(surface(cage, *where).sum(), cage)[0] for surface in surfaces)
    assert torch.equal(first, second)
    np.testing.assert_allclose(first, surfaces[0](np.eye(len(cage)), *where).sum(0, float), rtol=1e-5)


def test_a_collapsed_cage_has_a_finite_gradient():
    cage, surface = torch.zeros(8, 3, requires_grad=True), osier.Surface(osier.Mesh(CUBE, QUADS))
    (osier.Refiner(CUBE, QUADS).normals(cage).sum() + surface.normals(cage, *surface.sample(9)).sum()).backward()
    assert not cage.grad.any()


@devices
@pytest.mark.parametrize("name", SAMPLES)
def test_a_batch_is_its_frames(meshes, name, device):
    """Thirteen go as crowds of eight and four, and one alone."""
    mesh = osier.Mesh.read(meshes / name, SAMPLES[name])
    refiner, surface = osier.Refiner(mesh, level=2, limit=True), osier.Surface(mesh)
    where, frames = random_locations(surface, 9), mesh.vertices + 0.03 * noise(13, *mesh.vertices.shape)
    first = 8 * (name == "non_manifold.obj")  # at the fin's ends the tangents span no plane, and rounding decides
    for function in [
        refiner,
        refiner.varying,
        lambda data: refiner.normals(data)[..., first:, :],
        lambda data: surface(data, *where),
    ]:
        batch, singly = tensor(frames, device, requires_grad=True), tensor(frames, requires_grad=True)
        found, expected = function(batch), torch.stack([function(frame) for frame in singly])
        plain, weights = tensor([function(frame) for frame in frames]), tensor(noise(*found.shape))
        ((found.cpu() + expected) * weights).sum().backward()
        for a, b in (found, expected), (function(batch.detach()), plain), (batch.grad, singly.grad):
            np.testing.assert_allclose(a.detach().cpu(), b.detach(), atol=1e-4 * float(b.detach().abs().max()))


@devices
def test_other_types_layouts_and_autocast(device):
    refiner, surface = osier.Refiner(CUBE, QUADS, 2), osier.Surface(osier.Mesh(CUBE, QUADS))
    faces, uvs = random_locations(surface, 5)
    where = tensor(faces, device).to(torch.uint8), tensor(uvs.T, device).double().T
    for function in refiner, refiner.normals, lambda data: surface.normals(data, *where):
        cage = tensor(CUBE, device, requires_grad=True)
        expected = function(cage)
        expected[0, 0].backward()
        for kind in torch.float64, torch.float16, torch.bfloat16, torch.float32:
            other = tensor(CUBE.T, device).to(kind).requires_grad_()
            with torch.autocast(device):
                found = function(other.T)
            found[0, 0].backward()
            torch.testing.assert_close(found, expected)
            torch.testing.assert_close(other.grad.T, cage.grad.to(kind))
        torch.testing.assert_close(function(torch.complex(cage, -cage).detach().conj().imag), expected)
        for bad in cage.to_sparse(), cage.to(torch.complex64):
            with pytest.raises(TypeError, match=r"dense|real"):
                function(bad)
    torch.testing.assert_close(refiner(cage[:1].expand(8, 3)), cage[:1].expand(refiner.vertex_count, 3))


@devices
def test_out_marks_its_tensor_and_keeps_a_tangent(device):
    refiner, cage = osier.Refiner(CUBE, QUADS, 1), tensor(CUBE, device)
    out = torch.zeros(refiner.vertex_count, 3, device=device)
    for data in [cage, CUBE][: 2 if device == "cpu" else 1]:
        loss = (torch.ones_like(out, requires_grad=True) * out).sum()
        refiner(data, out=out)
        with pytest.raises(RuntimeError, match="inplace"):
            loss.backward()
    for data, target in (cage.clone().requires_grad_(), out), (cage, out.clone().requires_grad_()):
        with pytest.raises(osier.InputError, match="out cannot"):
            refiner(data, out=target)
    with torch.autograd.forward_ad.dual_level():
        refiner(torch.autograd.forward_ad.make_dual(cage, 2 * cage), out=out)
        torch.testing.assert_close(torch.autograd.forward_ad.unpack_dual(out).tangent, 2 * refiner(cage))


@pytest.mark.filterwarnings("ignore")
def test_tracing_is_refused():
    with pytest.raises(RuntimeError, match=r"jit\.trace"):
        torch.jit.trace(lambda data: osier.Refiner(CUBE, QUADS)(data), tensor(CUBE))


def test_a_gradient_outlives_its_refiner_and_an_array_meets_a_tensor():
    cage, uvs = tensor(CUBE, requires_grad=True), torch.full((1, 2), 0.5, requires_grad=True)
    loss = osier.subdivide(cage, QUADS, 1).vertices.sum() + osier.Surface(osier.Mesh(CUBE, QUADS))(CUBE, [0], uvs).sum()
    loss.backward()
    np.testing.assert_allclose(cage.grad, 26 / 8, atol=1e-5)
    assert uvs.grad.abs().min() > 0.5


@devices
@pytest.mark.filterwarnings("ignore:Sparse")
def test_weights_locations_and_tessellations_as_tensors(meshes, device):
    mesh = osier.Mesh.read(meshes / "creases.obj")
    cage, refiner, surface = tensor(mesh.vertices, device, requires_grad=True), osier.Refiner(mesh), osier.Surface(mesh)
    torch.testing.assert_close(refiner.weights("torch").to(device) @ cage.detach(), refiner(cage.detach()))
    where = surface.sample(50, cage)
    assert where.faces.device == where.uvs.device == cage.device
    points = surface(cage, *where)
    torch.testing.assert_close(surface(cage, *surface.nearest(points, cage)), points, atol=1e-3, rtol=0)
    tessellator = osier.Tessellator(mesh, split="creases")
    made = tessellator(cage, rates=torch.full((len(mesh.faces),), 4, device=device), normals=True)
    np.testing.assert_array_equal(made.faces.cpu(), osier.Tessellator(mesh, split="creases")(rates=4).faces)
    plain = tessellator(cage.detach(), normals=True)
    torch.testing.assert_close((made.vertices, made.normals), (plain.vertices, plain.normals), atol=1e-4, rtol=0)
    check_derivatives(lambda data: tessellator(data).vertices, cage.detach(), step=0.5, limit=1e-4, second=False)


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
    surface, frames = osier.Surface(osier.Mesh(CUBE, QUADS, uvs=noise(8, 2))), CUBE + 0.1 * noise(5, 8, 3)
    tessellator, (faces, uvs) = osier.Tessellator(surface.mesh), random_locations(surface, 9)
    for function in [
        refiner,
        refiner.varying,
        refiner.normals,
        lambda data: refiner.transpose(refiner(data)) / 256,
        lambda data: surface(data, faces, uvs, 2)[4],
        lambda data: surface.normals(data, faces, uvs),
        lambda data: surface.curvatures(data, faces, uvs).largest,
        lambda data: surface.uvs(faces, 0 * data[0, 0, :2] + 0.5),
        lambda data: surface(data, *surface.sample(9, data[0])),
        lambda data: surface(data[0], *surface.nearest(data[1], data[0])),
        lambda data: tessellator(data[0], rates=3).faces,
        lambda data: tessellator(data[1], normals=True).normals,
    ]:
        np.testing.assert_allclose(function(cupy.asarray(frames)).get(), function(frames), atol=1e-3)


@needs_gpu
def test_a_gpu_gives_nan_out_of_range_and_can_be_deterministic():
    surface, cage = osier.Surface(osier.Mesh(CUBE, QUADS)), tensor(CUBE, "cuda", requires_grad=True)
    assert surface(cage, [0, 6, -1, 2**32], (0.5, 0.5)).isnan().any(1).tolist() == [False, True, True, True]
    where = surface.sample(20000, cage)
    torch.use_deterministic_algorithms(True)
    try:
        first, second = (torch.autograd.grad(surface(cage, *where).square().sum(), cage)[0] for _ in range(2))
    finally:
        torch.use_deterministic_algorithms(False)
    assert torch.equal(first, second)
    torch.testing.assert_close(
        torch.autograd.grad(surface(cage, *where).square().sum(), cage)[0], first, rtol=1e-4, atol=0
    )
