"""osier.Surface with NumPy."""

import pickle

import numpy as np
import osier
import pytest
from shapes import CUBE, QUADS, SAMPLES, noise, random_locations


def grid(height, side=6):
    """A regular sheet over the integers, whose middle faces are plain B-splines."""
    x, y = np.indices((side, side)).reshape(2, -1) - (side - 1) // 2
    firsts = np.array([i * side + j for i in range(side - 1) for j in range(side - 1)])
    return osier.Mesh(np.column_stack([x, y, height(x, y)]), firsts[:, None] + [0, side, side + 1, 1])


@pytest.mark.parametrize("name", SAMPLES)
def test_it_passes_through_the_limit_points(meshes, name):
    mesh = osier.Mesh.read(meshes / name, SAMPLES[name])
    refiner, surface = osier.Refiner(mesh, level=5, limit=True), pickle.loads(pickle.dumps(osier.Surface(mesh)))
    used, data = np.unique(refiner.faces), noise(3, len(mesh.vertices), 4)
    for skip in False, True:
        found = surface(data, refiner.location_faces[used], refiner.location_uvs[used], skip_edits=skip)
        np.testing.assert_allclose(found, refiner(data, skip_edits=skip)[:, used], atol=2e-5)


def test_a_quadratic_has_its_own_derivatives_normals_and_curvatures():
    """A cubic B-spline adds 1/3 to a square. Face 12 starts at the origin."""
    mesh, uvs = grid(lambda x, y: -0.3 * x * x + 0.2 * x * y + 0.1 * y * y), np.random.default_rng(0).random((50, 2))
    surface, (x, y), one = osier.Surface(mesh), uvs.T, np.ones(50)
    zx, zy = -0.6 * x + 0.2 * y, 0.2 * x + 0.2 * y
    heights = -0.3 * x * x + 0.2 * x * y + 0.1 * y * y - 0.2 / 3, zx, zy, -0.6 * one, 0.2 * one, 0.2 * one
    np.testing.assert_allclose(surface(mesh.vertices[:, 2], 12, uvs, derivatives=2), heights, atol=1e-5)
    length = np.sqrt(1 + zx**2 + zy**2)
    mean = -((1 + zy**2) * -0.6 - 2 * zx * zy * 0.2 + (1 + zx**2) * 0.2) / (2 * length**3)
    gaussian = (-0.6 * 0.2 - 0.2**2) / length**4
    gap = np.sqrt(mean**2 - gaussian)
    for size in 1, 1e-12, 1e12:
        positions = size * mesh.vertices
        np.testing.assert_allclose(surface.normals(positions, 12, uvs).T, [-zx, -zy, one] / length, atol=1e-5)
        found = np.array(surface.curvatures(positions, 12, uvs)) * [[size], [size**2], [size], [size]]
        np.testing.assert_allclose(found, [mean, gaussian, mean + gap, mean - gap], atol=2e-5)


def test_curvature_adds_up_as_gauss_and_bonnet_say():
    surface = osier.Surface(osier.Mesh(CUBE, QUADS))
    faces, uvs = np.arange(6)[:, None] + np.zeros(64**2, int), (np.indices((64, 64)).reshape(2, -1).T + 0.5) / 64
    _, du, dv = surface(CUBE, faces, uvs, 1)
    curvatures = surface.curvatures(CUBE, faces, uvs)
    assert (curvatures.gaussian * np.linalg.norm(np.cross(du, dv), axis=-1)).sum() / 64**2 == pytest.approx(
        4 * np.pi, 1e-3
    )
    assert (curvatures.smallest > 0).all()
    np.testing.assert_allclose(np.linalg.norm(surface.normals(0 * CUBE, faces, uvs), axis=-1), 1, atol=1e-6)


@pytest.mark.parametrize("name", ["creases.obj", "edits.obj"])
def test_frames_share_locations_or_have_their_own(meshes, name):
    surface = osier.Surface(osier.Mesh.read(meshes / name))
    data = noise(5, len(surface.mesh.vertices), 600)[:, :, ::2]  # too wide to go side by side all at once
    faces, uvs = (np.stack(part) for part in zip(*(random_locations(surface, 7, i) for i in range(5)), strict=True))
    for given in (faces, uvs), (faces[0], uvs), (faces, uvs[0]), (faces[0], uvs[0]):
        each = zip(data, np.broadcast_to(given[0], (5, 7)), np.broadcast_to(given[1], (5, 7, 2)), strict=True)
        expected = np.stack([surface(*frame, 1) for frame in each], 1)
        np.testing.assert_allclose(surface(data, *given, 1), expected, atol=1e-5)
    assert surface(data[0], faces, uvs).shape == (5, 7, 300)
    assert surface(data[0, :, 0], 1, (0.5, 0.5)).shape == ()
    assert surface(data, faces[0, :0], uvs[0, :0]).shape == (5, 0, 300)


def test_uvs_are_those_of_a_tessellation(meshes):
    mesh = osier.Mesh.read(meshes / "mug.obj").replace(uv_interpolation="corners-only")
    made = osier.Tessellator(mesh, split="uvs")(rates=3)
    np.testing.assert_allclose(osier.Surface(mesh).uvs(made.location_faces, made.location_uvs), made.uvs, atol=1e-5)


@pytest.mark.parametrize("name", [*SAMPLES, "holes"])
def test_samples_are_even_by_area(meshes, name):
    """The share of them in each of some boxes is the share of a fine mesh's area."""
    mesh = osier.Mesh(CUBE, QUADS, holes=[2]) if name == "holes" else osier.Mesh.read(meshes / name, SAMPLES[name])
    surface, positions = osier.Surface(mesh), mesh.vertices * np.exp(0.5 * mesh.vertices[:, :1] / mesh.vertices.max())
    refiner = osier.Refiner(mesh, level=6, limit=True)
    corners = refiner(positions)[refiner.faces]
    areas = np.linalg.norm(
        np.cross(corners[:, 2] - corners[:, 0], corners[:, -1 if corners.shape[1] == 4 else 0] - corners[:, 1]), axis=1
    )
    turn = np.linalg.qr(noise(3, 3))[0]  # so that no flat face lies between two boxes
    expected, edges = np.histogramdd(corners.mean(axis=1) @ turn, 3, weights=areas / areas.sum())
    found = np.histogramdd(surface(positions, *surface.sample(100_000, positions, seed=1)) @ turn, edges)[0] / 100_000
    assert np.abs(found - expected).max() < 0.005


def test_samples_avoid_the_holes_of_edits_and_follow_their_seed(tmp_path):
    square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n"
    (tmp_path / "cage.obj").write_text(square + "t faceedit 3/0/1 2 0 2 hole\n")
    mesh = osier.Mesh.read(tmp_path / "cage.obj", "bilinear")
    surface = osier.Surface(mesh)
    faces, uvs = surface.sample(3000, seed=5)
    counts = np.histogram2d(*uvs.T, 2, [(0, 1), (0, 1)])[0]
    np.testing.assert_allclose(counts, [[1000, 1000], [1000, 0]], rtol=0.1)
    np.testing.assert_array_equal(surface.sample(3000, seed=5).uvs, uvs)
    assert not np.array_equal(surface.sample(3000, seed=6).uvs, uvs)
    assert not faces.any()


def test_the_nearest_location_follows_the_positions():
    surface = osier.Surface(osier.Mesh(CUBE, QUADS))
    for positions in CUBE * [1, 2, 3], None:
        cage = CUBE if positions is None else positions
        where = surface.sample(200, positions)
        points = surface(cage, *where)
        found = surface.nearest(points + 0.1 * surface.normals(cage, *where), positions)
        np.testing.assert_allclose(surface(cage, *found), points, atol=1e-3)


def test_bad_arguments():
    surface, uvs = osier.Surface(osier.Mesh(CUBE, QUADS)), np.full((2, 2), 0.5)
    for call, message in [
        (lambda: surface(CUBE, [0, 6], uvs), "location 1 .* face 6"),
        (lambda: surface(CUBE, [0, -1], uvs), "face -1"),
        (lambda: surface(CUBE, [2**32, 0], uvs), "face 4294967296"),
        (lambda: surface(CUBE, [0, 1], uvs * [[1], [3]]), "location 1 .* outside"),
        (lambda: surface(CUBE, [0, 1], uvs * np.nan), "outside"),
        (lambda: surface(CUBE, [0, 1, 2], uvs), "shapes"),
        (lambda: surface(CUBE, [0, 1], np.zeros((2, 3))), "shapes"),
        (lambda: surface(CUBE[1:], [0, 1], uvs), "shape"),
        (lambda: surface(np.stack([CUBE] * 3), [[0, 1]] * 2, uvs), "3 frames"),
        (lambda: surface(CUBE, [0, 1], uvs, 3), "derivatives"),
        (lambda: surface.normals(CUBE[:, :2], [0, 1], uvs), "positions"),
        (lambda: surface.uvs([0, 1], uvs), "no UVs"),
        (lambda: surface.sample(5, 0 * CUBE), "no area"),
        (lambda: osier.Surface(surface.mesh.replace(holes=range(6))).sample(5), "no area"),
        (lambda: surface.sample(5, CUBE * np.nan), "finite"),
        (lambda: surface.nearest([[0, 0, 0], [np.nan, 0, 0]]), "point 1"),
    ]:
        with pytest.raises(osier.InputError, match=message):
            call()
    with pytest.raises(TypeError, match="integers"):
        surface(CUBE, [0.5, 1], uvs)
