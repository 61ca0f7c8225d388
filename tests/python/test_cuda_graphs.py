"""Capturing and replaying. Run these under compute-sanitizer too, which finds any use of freed memory."""

import gc
import time

import numpy as np
import osier
import pytest
from osier import _places
from shapes import CUBE, QUADS, noise, random_locations

torch = pytest.importorskip("torch", minversion="2.5")
pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


def training(mesh):
    """A cage, a step that trains it, and what the step uses."""
    refiner, surface = osier.Refiner(mesh, level=3, limit=True), osier.Surface(mesh)
    cage = torch.tensor(mesh.vertices + 0.01 * noise(5, *mesh.vertices.shape), device="cuda", requires_grad=True)
    faces, uvs = (torch.tensor(part, device="cuda") for part in random_locations(surface, 3000))
    optimiser = torch.optim.SGD([cage, uvs.requires_grad_()], lr=0.1)

    def step():
        optimiser.zero_grad()
        parts = refiner(cage), refiner.normals(cage), surface(cage, faces, uvs), surface.normals(cage[0], faces, uvs)
        sum(part.sin().mean() for part in parts).backward()
        optimiser.step()

    return cage, step, (refiner, surface, faces, uvs)


@pytest.mark.parametrize("name", ["pawn.obj", "edits.obj"])
@pytest.mark.parametrize("warm_steps", [0, 2])
def test_a_training_step_replays_whatever_becomes_of_its_refiner(meshes, name, warm_steps):
    mesh = osier.Mesh.read(meshes / name)
    expected, step, _ = training(mesh)
    for _ in range(warm_steps + 4):
        step()
    with torch.cuda.stream(torch.cuda.Stream()):
        cage, step, (refiner, surface, *locations) = training(mesh)
        for _ in range(warm_steps):
            step()
    torch.cuda.synchronize()
    doomed = osier.Refiner(CUBE, QUADS)
    doomed(torch.tensor(CUBE, device="cuda"))
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph(), stream=(stream := torch.cuda.Stream())):
        del doomed  # which frees device memory in the middle of the capture
        step()
    graph.replay()
    with torch.cuda.stream(stream):  # wider data, on the stream that captured, while the graph may be running
        wide = torch.ones(5, len(mesh.vertices), 9, device="cuda")
        refiner.transpose(refiner(wide)), surface(wide, 0, [(0.5, 0.5)])
    graph.replay()
    del refiner, surface, step
    gc.collect()
    _places.release_finished_graphs()
    graph.replay()
    graph.replay()
    moved = float((expected - training(mesh)[0]).detach().abs().max())
    assert moved > 1e-4
    torch.testing.assert_close(cage, expected, atol=0.01 * moved, rtol=0)
    del graph, locations  # which had to last until now


def test_a_graph_s_memory_is_freed_with_it():
    """Leave this out under compute-sanitizer, where CUDA never lets go of a graph."""
    refiner, cage, earlier = osier.Refiner(CUBE, QUADS), torch.tensor(CUBE, device="cuda"), set(_places._graphs)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        refiner(cage)
    _places.release_finished_graphs()
    (capture,) = set(_places._graphs) - earlier
    del graph
    gc.collect()
    torch.cuda.synchronize()
    for _ in range(200):  # CUDA lets go on a thread of its own
        _places.release_finished_graphs()
        time.sleep(0.01 * (capture in _places._graphs))
    assert capture not in _places._graphs


def test_graphs_replay_side_by_side(meshes):
    refiner = osier.Refiner(osier.Mesh.read(meshes / "pawn.obj"), level=5, method="levels")
    cages, graphs, results = torch.tensor(noise(4, *refiner.mesh.vertices.shape), device="cuda"), [], []
    for cage in cages:
        graphs.append(torch.cuda.CUDAGraph())
        with torch.cuda.graph(graphs[-1]):
            results.append(refiner(cage))
    for graph, stream in [(graph, torch.cuda.Stream()) for graph in graphs] * 5:
        with torch.cuda.stream(stream):
            graph.replay()
    torch.cuda.synchronize()
    assert all(torch.equal(result, refiner(cage)) for result, cage in zip(results, cages, strict=True))


def test_kept_rates_can_be_captured_and_choosing_them_cannot():
    tessellator, cage = osier.Tessellator(osier.Mesh(CUBE, QUADS)), torch.tensor(CUBE, device="cuda")
    first = tessellator(cage, 0.01)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        with pytest.raises(osier.InputError, match="choosing rates"):
            tessellator(cage, 0.1)
        made = tessellator(cage)
    cage *= 2
    graph.replay()
    torch.testing.assert_close(made.vertices, 2 * first.vertices)


def test_cupy_captures_on_a_blocking_stream():
    cupy, refiner = pytest.importorskip("cupy"), osier.Refiner(CUBE, QUADS, 3)
    cage, out = cupy.asarray(CUBE), cupy.empty((refiner.vertex_count, 3), np.float32)
    with cupy.cuda.Stream() as stream:
        stream.begin_capture()
        refiner(cage, out=out)
        graph = stream.end_capture()
        cage *= 2
        graph.launch()
        np.testing.assert_allclose(out.get(), 2 * refiner(CUBE), atol=1e-5)
