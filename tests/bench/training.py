"""Times a forward and a backward step in PyTorch, beside the same weights as a torch.sparse CSR matrix.

training.py CAGE [--device cuda]      the status is 1 if a target is missed

Both sides have PyTorch's number of threads, which OMP_NUM_THREADS sets.
"""

import argparse
import statistics
import time
import warnings

import osier
import targets
import torch


class Prepared(torch.autograd.Function):
    """The peer at its best: the matrix is transposed beforehand, which autograd would do in every backward pass."""

    @staticmethod
    def forward(context, matrix, transposed, data):
        context.transposed = transposed
        return matrix @ data

    @staticmethod
    def backward(context, gradient):
        return None, None, context.transposed @ gradient


class Idle(torch.autograd.Function):
    """What PyTorch itself spends on a step of any function that is written in Python."""

    @staticmethod
    def forward(context, data):
        return torch.empty_like(data)

    @staticmethod
    def backward(context, gradient):
        return torch.empty_like(gradient)


def wait():
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()


def microseconds(work):
    """The median of five batches of back-to-back calls, of about 50 ms each, after a warm-up."""

    def batch(count):
        wait()
        start = time.perf_counter()
        for _ in range(count):
            work()
        wait()
        return (time.perf_counter() - start) / count

    batch(3)
    count = int(0.05 / batch(3)) + 1
    return 1e6 * statistics.median(batch(count) for _ in range(5))


def replayed(work):
    """The GPU's own time, with no Python in the way."""
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        work()
    return microseconds(graph.replay)


def step_of(function, cage, gradient):
    return lambda: torch.autograd.grad(function(cage), cage, gradient)[0]


def side_by_side(array):
    """(frames, vertices, 3) as (vertices, 3 * frames). The peer is given this, its best layout, for nothing."""
    return array.detach().transpose(0, 1).flatten(1).contiguous() if array.ndim == 3 else array.detach()


def batch_product(matrix, data):
    return (matrix @ data.transpose(0, 1).flatten(1)).unflatten(1, (-1, 3)).transpose(0, 1).contiguous()


def compare(name, mesh, level, frames, device):
    refiner = osier.Refiner(mesh, level=level, threads=torch.get_num_threads())
    cage = torch.tensor(mesh.vertices, device=device) * (1 + torch.rand(*frames, 1, 1, device=device))
    gradient = torch.randn_like(refiner(cage))
    matrix = refiner.weights("torch").to(device)
    transposed = matrix.t().to_sparse_csr()
    given = side_by_side(cage).requires_grad_(), side_by_side(gradient)
    ours = step_of(refiner, cage.clone().requires_grad_(), gradient)
    sparse = step_of(matrix.matmul, *given)
    prepared = step_of(lambda data: Prepared.apply(matrix, transposed, data), *given)
    torch.testing.assert_close(side_by_side(refiner(cage)), matrix @ given[0].detach(), atol=1e-3, rtol=1e-4)
    for peer in sparse, prepared:
        torch.testing.assert_close(side_by_side(ours()), peer(), atol=1e-3, rtol=1e-4)
    times = [microseconds(step) for step in (ours, sparse, prepared)]
    print(
        "{}: a step takes {:.0f} µs; torch.sparse {:.0f} µs, or {:.0f} µs with its transpose kept".format(name, *times)
    )
    if frames:
        moved = step_of(lambda data: batch_product(matrix, data), cage.clone().requires_grad_(), gradient)
        times.append(microseconds(moved))
        print(f"  torch.sparse takes {times[3]:.0f} µs on our shape, (frames, vertices, 3)")
    alone = replayed if device == "cuda" else microseconds
    forward, backward = alone(lambda: refiner(cage)), alone(lambda: refiner.transpose(gradient))
    print(f"  our forward kernels take {forward:.0f} µs, and the backward ones {backward:.0f} µs")
    target = 5 if device == "cuda" else 3
    targets.judge(f"  {name}: torch.sparse, over ours", times[1] / times[0], ">=", target)
    if frames:
        targets.judge(f"  {name}: the same on our shape", times[3] / times[0], ">=", target)
    if device == "cuda":
        with torch.autograd.set_multithreading_enabled(False):
            times = microseconds(ours), microseconds(sparse)
        print("  without autograd's own thread, a step takes {:.0f} µs; torch.sparse {:.0f} µs".format(*times))


def anywhere(mesh, count, device):
    surface = osier.Surface(mesh, threads=torch.get_num_threads())
    cage = torch.tensor(mesh.vertices, device=device, requires_grad=True)
    where, gradients = surface.sample(count, cage), list(torch.randn(3, count, 3, device=device))
    step = microseconds(step_of(lambda data: surface(data, *where, derivatives=1), cage, gradients))
    forward = microseconds(lambda: surface(cage.detach(), *where, derivatives=1))
    print(
        f"{count} locations with first derivatives: a step takes {step:.0f} µs, and its forward half {forward:.0f} µs"
    )


def overhead(device):
    """Whole calls on one quad, whose arithmetic is next to nothing. On a GPU they include the launches."""
    quad = osier.Mesh([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], [[0, 1, 2, 3]])
    refiner, surface = osier.Refiner(quad, level=0), osier.Surface(quad)
    cage = torch.tensor(quad.vertices, device=device, requires_grad=True)
    where = surface.sample(1, cage)
    print(f"a step that does nothing takes {microseconds(step_of(Idle.apply, cage, cage.detach())):.1f} µs")
    for name, call, runners in [
        ("a refiner", lambda: refiner(cage), refiner._tables.runners),
        ("a surface", lambda: surface(cage, *where), surface._sampler.runners),
    ]:
        whole = microseconds(call)
        for job in runners.jobs.values():  # with the library's functions gone, the Python is left alone
            job._calls = [(lambda *_: 0, arguments) for _, arguments in job._calls]
        python = microseconds(call)
        print(f"a call of {name} that records its gradient takes {whole:.1f} µs")
        targets.judge("  of which Python, µs", python, "<=", 25)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("cage", type=osier.Mesh.read)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    o = parser.parse_args()
    warnings.filterwarnings("ignore", "Sparse")
    print(f"PyTorch {torch.__version__}, {torch.get_num_threads()} threads, on {o.device}")
    overhead(o.device)
    compare("level 4", o.cage, 4, (), o.device)
    compare("64 at level 2", o.cage, 2, (64,), o.device)
    for locations in 10_000, 1_000_000:
        anywhere(o.cage, locations, o.device)
    raise SystemExit(targets.exit_status())
