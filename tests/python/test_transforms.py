"""torch.func, torch.compile and the operators under them, beside the same work in PyTorch's own operations."""

import numpy as np
import osier
import pytest
from shapes import CUBE, QUADS, noise, random_locations

torch = pytest.importorskip("torch", minversion="2.5")
func = torch.func
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_gpu)])
def device(request):
    with torch.device(request.param):
        yield request.param
    torch.compiler.reset()


def close(found, expected):
    torch.testing.assert_close(found, expected, atol=2e-4, rtol=2e-4)


def random(*shape):
    return torch.tensor(noise(*shape, seed=sum(shape)))


@pytest.fixture
def patch(device):
    """The middle face of a regular sheet, through a surface and as a plain B-spline."""
    firsts = np.array([4 * i + j for i in range(3) for j in range(3)])
    surface = osier.Surface(osier.Mesh(noise(16, 3), firsts[:, None] + [0, 4, 5, 1]))
    powers = torch.tensor([(1, -3, 3, -1), (4, 0, -6, 3), (1, 3, 3, -3), (0, 0, 0, 1)]).T / 6

    def b_spline(data, uvs):
        u, v = (powers[0] + t * (powers[1] + t * (powers[2] + t * powers[3])) for t in uvs.split(1, -1))
        return (u[..., None] * v[..., None, :]).flatten(-2) @ data

    return lambda data, uvs: surface(data, torch.tensor(4), uvs), b_spline


TRANSFORMS = {
    "grad": lambda f, by: func.grad(f, by),
    "jacfwd": lambda f, by: func.jacfwd(f, by),
    "forward over reverse": lambda f, by: func.hessian(f, by),
    "reverse over reverse": lambda f, by: func.jacrev(func.jacrev(f, by), by),
    "reverse over forward": lambda f, by: func.jacrev(func.jacfwd(f, by), by),
    "forward over forward": lambda f, by: func.jacfwd(func.jacfwd(f, by), by),
    "vmap of grad": lambda f, by: lambda *given: func.vmap(func.grad(f, by))(*(torch.stack([x, x / 2]) for x in given)),
    "vectorized": lambda f, by: lambda *given: torch.autograd.functional.hessian(f, given, vectorize=True),
}


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_transforms_of_a_surface(patch, transform):
    for frames in (), (2,):
        given = random(*frames, 16, 2), random(3, 2).sigmoid()
        close(*(TRANSFORMS[transform](lambda *x, f=f: f(*x).sin().sum(), (0, 1))(*given) for f in patch))


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_transforms_of_a_refiner_with_edits(meshes, device, transform):
    refiner = osier.Refiner(osier.Mesh.read(meshes / "edits.obj"), level=2)
    count = len(refiner.mesh.vertices)
    offset = refiner(torch.zeros(count, 3))
    weights = (refiner(torch.eye(count)[..., None].expand(-1, -1, 3)) - offset).permute(2, 1, 0)
    both = refiner, lambda data: torch.einsum("crv,vc->rc", weights, data) + offset
    close(*(TRANSFORMS[transform](lambda x, f=f: f(x).sin().sum(), (0,))(random(count, 3)) for f in both))


def test_vmap_takes_any_axis_of_any_argument(patch):
    for frames, own in ((), ()), ((2,), ()), ((2,), (2,)):
        for axes in (0, None), (None, 0), (1, 1), (-1, None):
            shapes = (*frames, 16, 3), (*own, 5, 2)
            given = [
                (random(*shape) if axis is None else random(4, *shape).movedim(0, axis)).sigmoid()
                for shape, axis in zip(shapes, axes, strict=True)
            ]
            close(*(func.vmap(f, axes)(*given) for f in patch))
    data, uvs = random(16, 3), random(4, 5, 2).sigmoid()
    close(*(func.vmap(func.vmap(func.jacrev(lambda uv, f=f: f(data, uv))))(uvs) for f in patch))
    refiner = osier.Refiner(CUBE, QUADS)
    close(func.vmap(func.vmap(refiner, 1, 1))(random(5, 8, 3)), refiner(random(5, 8, 3)))


def test_the_operators_pass_opcheck(meshes, device):
    mesh = osier.Mesh.read(meshes / "edits.obj")
    refiner, surface, count = osier.Refiner(mesh), osier.Surface(mesh), len(mesh.vertices)
    refiner(random(count))  # which registers them
    faces, uvs = map(torch.tensor, random_locations(surface, 5))
    refine, sample, key = torch.ops.osier.refine.default, torch.ops.osier.sample.default, surface._sampler.key
    for operator, given, *rest in [
        (refine, random(3, count).T, refiner._tables.key, "apply", False),
        (refine, random(2, refiner.vertex_count, 3), refiner._tables.key, "skip", True),
        (sample, random(2, count, 3), faces, uvs.requires_grad_(), key, "apply", 0, 1, False),
        (sample, random(2, 5, 3), faces, uvs, key, "zero", 1, 1, True),
    ]:
        results = torch.library.opcheck(operator, (given.requires_grad_(), *rest), atol=1e-4, rtol=1e-4)
        assert set(results.values()) == {"SUCCESS"}


class Model(torch.nn.Module):
    """Every call that has a gradient."""

    def __init__(self, scale=1):
        super().__init__()
        mesh = osier.Mesh(CUBE, QUADS, uvs=noise(8, 2))
        self.refiner, self.surface = osier.Refiner(mesh, level=scale), osier.Surface(mesh)
        self.seams, self.tessellator = self.refiner.face_varying(QUADS), osier.Tessellator(mesh)
        self.tessellator(torch.tensor(CUBE), rates=2)

    def forward(self, cage, faces, uvs):
        refiner, surface = self.refiner, self.surface
        parts = [
            refiner.transpose(refiner(cage)),
            refiner.varying(cage),
            refiner.normals(cage),
            self.seams(cage),
            self.tessellator(cage).vertices,
            *surface(cage, faces, uvs, derivatives=2)[:3],
            surface.normals(cage, faces, uvs),
            surface.curvatures(cage, faces, uvs.detach()).mean,
            surface.uvs(faces, uvs),
        ]
        return torch.cat([part.flatten() for part in parts]).sin().sum()


def arguments(count, *frames):
    cage, uvs = torch.tensor(CUBE) + 0.1 * random(*frames, 8, 3), random(count, 2).sigmoid()
    return cage.requires_grad_(), torch.arange(count) % 6, uvs.requires_grad_()


def value_and_gradients(function, given):
    value = function(*given)
    return value, torch.autograd.grad(value, given[::2])


def test_a_whole_graph_compiles_and_exports(device):
    model = Model()
    compiled = torch.compile(model, fullgraph=True, backend="aot_eager" if device == "cpu" else "inductor")
    for given in arguments(5), arguments(7, 4):  # the second makes the sizes dynamic
        close(value_and_gradients(compiled, given), value_and_gradients(model, given))
    exported, given = torch.export.export(model, arguments(5)).module(), [2 * arguments(5)[0], *arguments(5)[1:]]
    close(value_and_gradients(exported, given), value_and_gradients(model, given))
    with torch.autograd.forward_ad.dual_level():
        dual = torch.autograd.forward_ad.make_dual(given[0], random(8, 3))
        close(*(torch.autograd.forward_ad.unpack_dual(f(dual, *given[1:])).tangent for f in (exported, model)))


def test_inductor_does_not_write_over_derivatives_that_two_calls_share(device):
    """The curvatures' derivatives are the very ones that the gradient by uvs needs, so they are found only once."""
    surface = osier.Surface(osier.Mesh(CUBE, QUADS))

    def loss(cage, faces, uvs):
        dv = surface(cage, faces, uvs, derivatives=1)[2]
        return dv.sin().sum() + surface.curvatures(cage, faces, uvs.detach()).mean.sin().sum()

    close(*(value_and_gradients(f, arguments(5)) for f in (torch.compile(loss, fullgraph=True), loss)))


def test_compiling_tells_refiners_apart_and_takes_transforms_and_out(device):
    def gradient(refiner, cage):
        return func.grad(lambda data: refiner(data).sin().sum())(cage)

    compiled, cage = torch.compile(gradient, fullgraph=True, backend="aot_eager"), random(8, 3)
    for refiner in osier.Refiner(CUBE, QUADS), osier.Refiner(CUBE, QUADS, corners=[0]):
        close(compiled(refiner, cage), gradient(refiner, cage))
    out = torch.zeros(refiner.vertex_count, 3)
    torch.compile(lambda: refiner(cage, out=out), fullgraph=True, backend="aot_eager")()
    close(out, refiner(cage))
    assert refiner(cage.to("meta")).shape == out.shape
