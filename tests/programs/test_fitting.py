"""osier fit and osier align, on scans with more in them than the model, or less."""

import json

import numpy as np
import osier as library
import pytest
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

BACKENDS = pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def directions(count):
    """Evenly over a sphere."""
    z, turn = np.linspace(-1, 1, 2 * count + 1)[1::2], 2.399963 * np.arange(count)
    return np.c_[np.sqrt(1 - z**2) * np.cos(turn), np.sqrt(1 - z**2) * np.sin(turn), z]


def wrapped(ways):
    """The directions, and the triangles between them."""
    faces = ConvexHull(ways).simplices
    return ways, np.where(np.linalg.det(ways[faces])[:, None] > 0, faces, faces[:, ::-1])


def normals(points, faces):
    a, b, c = points[faces.T]
    return np.cross(b - a, c - a)


@pytest.fixture
def fit(osier, tmp_path):
    def fit(points, cage, *flags, status=0):
        np.savetxt(tmp_path / "scan.xyz", points, "%.6f")
        cage.write(tmp_path / "cage.obj")
        flags = "-o", "fitted.obj", "--scheme", cage.scheme, "--json", *flags
        report = json.loads(osier("fit", "scan.xyz", "cage.obj", *flags, status=status).stdout)
        return report, None if status else library.Mesh.read(tmp_path / "fitted.obj", cage.scheme)

    return fit


@pytest.fixture(scope="module")
def pebble():
    """A cage, the same out of shape, and noisy points of the first's surface."""
    random, (ways, faces) = np.random.default_rng(1), wrapped(directions(80))
    truth = library.Mesh(ways * [1.1, 1, 0.9] * (1 + 0.08 * np.sin(3 * ways[:, :1] + 1)), faces, scheme="loop")
    points = library.Scan.from_surface(truth, 5000).points
    start = truth.replace(vertices=truth.vertices + 0.03 * np.sin(2 * ways[:, [1, 2, 0]] + 1))
    return truth, start, points + random.normal(0, 0.003, points.shape)


def error_of(cage, truth):
    return rms(library.Projector(truth).nearest(library.Scan.from_surface(cage, 2000).points).distances)


@BACKENDS
@pytest.mark.parametrize(("side", "count", "walls"), [(0.9, 2500, 0), (2.5, 12000, 1)])
def test_a_table_and_a_wall_do_not_pull(fit, pebble, backend, side, count, walls):
    random, (truth, start, points) = np.random.default_rng(2), pebble
    floor = points[:, 2].min()
    seen = points[points[:, 2] > floor + 0.03]
    table = np.c_[random.uniform(-side, side, (count, 2)), random.normal(floor, 0.003, count)]
    wall = table[: walls * count // 2, ::-1] + np.array([points[:, 0].min() - 0.02 - floor, 0, 0])
    clean, plain = fit(seen, start, "--backend", backend)
    report, cage = fit(np.r_[table, seen, wall], start, "--backend", backend)
    assert (clean["supports"], clean["ignored"], report["supports"]) == (0, 0, 1 + walls)
    assert report["ignored"] == pytest.approx(1 - len(seen) / (len(seen) + count + len(wall)), abs=0.01)
    assert report["kept_rms_after"] == pytest.approx(0.003, rel=0.1)
    assert error_of(cage, truth) < 1.3 * error_of(plain, truth) < 0.0015


def test_a_stand_and_stray_points_do_not_pull(fit, pebble):
    random, (truth, start, points) = np.random.default_rng(3), pebble
    turn = random.uniform(0, 7, 1000)
    rod = np.c_[0.08 * np.cos(turn), 0.08 * np.sin(turn), points[:, 2].min() - random.uniform(0, 0.8, 1000)]
    report, cage = fit(np.r_[points, rod, random.uniform(-1.3, 1.3, (1000, 3))], start)
    assert report["ignored"] > 0.2
    assert error_of(cage, truth) < 1.5 * error_of(fit(points, start)[1], truth)


def test_the_flat_sides_of_a_box_are_no_tables(fit):
    ways, faces = wrapped(directions(150))
    points = unit(np.random.default_rng(4).normal(size=(5000, 3)))
    points /= np.abs(points / [0.9, 0.9, 0.8]).max(1, keepdims=True)
    report, _ = fit(points, library.Mesh(ways, faces, scheme="loop"))
    assert report["supports"] == 0
    assert report["rms_after"] < 0.2 * report["rms_before"]


def test_a_hole_keeps_its_shape_and_shows_in_the_distance_back(fit, pebble):
    truth, start, points = pebble
    report, cage = fit(points[points[:, 2] > 0], start)
    assert error_of(cage, truth) < error_of(start, truth)
    assert report["rms_after"] < 0.0033
    assert report["surface_largest_after"] > 1


@BACKENDS
def test_thin_parts_do_not_fold(fit, backend):
    def eared(ways):
        ears = 1.3 * np.exp((ways @ unit(np.array([[0.5, 0, 1], [-0.5, 0.1, 1]])).T - 1) / 0.035).sum(1)
        points = ways * (1 + ears + 0.04 * np.sin(14 * ways[:, 0]) * np.sin(17 * ways[:, 1] + 9 * ways[:, 2]))[:, None]
        points[:, 1] *= 1 - np.clip(points[:, 2] - 0.7, 0, 0.7)
        return points

    dense, kept = directions(8000), [0]
    points, gaps = eared(dense), np.full(len(dense), np.inf)
    while len(kept) < 250:  # decimate, by keeping the furthest point each time
        gaps = np.minimum(gaps, np.linalg.norm(points - points[kept[-1]], axis=1))
        kept.append(gaps.argmax())
    ways, faces = wrapped(np.r_[dense[kept], unit(np.random.default_rng(5).normal(size=(200, 3)))])  # and slivers
    start = library.Mesh(eared(ways), faces, scheme="loop")

    def flipped(*flags):
        report, cage = fit(points, start, "--backend", backend, *flags)
        assert report["rms_after"] < 0.6 * report["rms_before"]
        turned = (normals(start.vertices, faces) * normals(cage.vertices, faces)).sum(1) < 0
        return report["flipped"], turned.sum()

    reported, turned = flipped()
    assert reported == 0
    assert 5 * turned < min(flipped("--allow-folds"))  # a few that were crumpled have come right


def test_a_fit_that_does_harm_fails(fit, pebble, tmp_path):
    truth, _, points = pebble
    report, _ = fit(np.r_[points, 1.25 * points], truth, status=1)  # two scans that disagree; it ends between them
    assert report["worse"]
    assert report["surface_rms_after"] > 1.5 * report["surface_rms_before"]
    assert not (tmp_path / "fitted.obj").exists()


@pytest.mark.parametrize("sides", [(1, 0.6, 0.3), (1, 1, 1)])
def test_a_symmetric_part_takes_the_nearest_pose(sides):
    random = np.random.default_rng(6)

    def box():
        points = random.uniform(-1, 1, (3000, 3))
        return points / np.abs(points).max(1, keepdims=True) * sides + random.normal(0, 0.002, points.shape)

    for degrees in 2, 3, 4, 5, 15, 25:
        turn = Rotation.from_rotvec(np.radians(degrees) * unit(random.normal(size=3)))
        found = library.align(turn.apply(box()) + 0.02, box())
        assert found.ambiguous
        assert np.degrees((Rotation.from_matrix(found.matrix[:3, :3]) * turn).magnitude()) < 0.5


@pytest.mark.parametrize("scan_moves", [True, False])
def test_a_scan_that_is_mostly_floor_aligns(scan_moves):
    random, (ways, faces) = np.random.default_rng(4), wrapped(directions(80))
    rock = library.Mesh(ways * random.uniform(0.6, 1.4, (80, 1)), faces, scheme="loop")
    model = library.Scan.from_surface(rock, 6000).points
    low, size = model[:, 1].min(), np.ptp(model)
    floor = random.uniform(-2 * size, 2 * size, (40000, 3)) * [1, 0, 1] + [size / 2, low, 0]
    turn = Rotation.from_rotvec([0.9, -1.5, 0.4])
    scan = turn.apply(np.r_[model[model[:, 1] > low + 0.01 * size], floor]) + 3
    scan += random.normal(0, 0.001 * size, scan.shape)
    matrix = library.align(scan, rock).matrix if scan_moves else np.linalg.inv(library.align(rock, scan).matrix)
    assert (turn.apply(model) + 3) @ matrix[:3, :3].T + matrix[:3, 3] == pytest.approx(model, abs=0.005 * size)


@pytest.mark.parametrize("winding", [1, -1])
def test_the_inside_of_a_thin_wall_does_not_pull(pebble, winding):
    """The scan is a shell, with a third of its points on the inside."""
    (outer, faces), (inner, inner_faces) = wrapped(directions(6000)), wrapped(directions(3000))
    shell = library.Scan(np.r_[outer, 0.96 * inner], np.r_[faces, inner_faces[:, ::-1] + 6000][:, ::winding])
    cage = library.fit(shell, pebble[1]).cage
    assert np.linalg.norm(library.Scan.from_surface(cage, 2000).points, axis=1).mean() == pytest.approx(1, abs=0.003)


def test_a_fitted_cage_remembers_its_scheme_and_rules(osier, pebble, tmp_path):
    _, start, points = pebble
    start.replace(scheme="catmark").write(tmp_path / "cage.obj")
    np.savetxt(tmp_path / "scan.xyz", points[::5])
    osier("fit", "scan.xyz", "cage.obj", "-o", "a.obj", "--scheme", "loop", "--creasing", "chaikin", "--iterations", 2)
    cage = library.Mesh.read(tmp_path / "a.obj")
    assert (cage.scheme, cage.creasing) == ("loop", "chaikin")
    assert "loop level" in osier("subdivide", "a.obj", "-o", "out.obj").stderr
    assert "catmark level" in osier("subdivide", "a.obj", "-o", "out.obj", "--scheme", "catmark").stderr
    osier("fit", "scan.xyz", "a.obj", "-o", "b.obj", "--scheme", "bilinear", "--iterations", 2)
    assert (tmp_path / "b.obj").read_text().count("t scheme") == 1
    assert library.Mesh.read(tmp_path / "b.obj").scheme == "bilinear"


def write_rows(path, points, faces=()):
    lines = [f"v {x:.9f} {y:.9f} {z:.9f}" for x, y, z in points] + [f"f {a + 1} {b + 1} {c + 1}" for a, b, c in faces]
    path.write_text("\n".join(lines))


def read_rows(path):
    return np.array([line.split()[1:4] for line in path.read_text().splitlines() if line[:2] == "v "], float)


def test_survey_coordinates_give_what_local_ones_do(osier, pebble, tmp_path):
    (_, start, points), turn, found = pebble, Rotation.from_rotvec([0.05, 0.02, 0.1]), []
    faces = wrapped(directions(80))[1]
    for place in np.zeros(3), np.array([500000.3, 4500000.7, 1234.5]):
        write_rows(tmp_path / "cage.obj", start.vertices + place, faces)
        np.savetxt(tmp_path / "scan.xyz", turn.apply(points) + place + 0.1, "%.6f")
        said = osier("align", "scan.xyz", "cage.obj", "--surface", "--scheme", "loop", "-o", "moved.ply", "--json")
        matrix = np.reshape(json.loads(said.stdout)["matrix"], (4, 4))
        assert not osier("fit", "moved.ply", "cage.obj", "--scheme", "loop", "-o", "fitted.obj").stderr.count("warning")
        moved = (turn.apply(points) + place + 0.1) @ matrix[:3, :3].T + matrix[:3, 3]
        found.append(np.r_[moved, read_rows(tmp_path / "fitted.obj")] - place)
    assert np.abs(found[0] - found[1]).max() < 2e-3
    matrix = library.align(turn.apply(points) + place, points + place).matrix
    assert (turn.apply(points) + place) @ matrix[:3, :3].T + matrix[:3, 3] - place == pytest.approx(points, abs=1e-4)
    with pytest.warns(UserWarning, match="local origin"):
        library.fit(30 * points + place, start.replace(vertices=30 * start.vertices + place), iterations=1)


@pytest.mark.parametrize(
    ("title", "row", "coloured"),
    [
        ("", "{0} {0} 1 255 {0} 0", True),
        ("", "{0} {0} 1 -1200 255 {0} 0", True),
        ("", "v {0} {0} 1 1 {1} 0", True),
        ("X,Y,Z,Blue,Green,Red\n", "{0},{0},1,0,{0},255", True),
        ("x y z nx ny nz\n", "{0} {0} 1 0 0 1", False),
        ("", "{0} {0} 1 0 -0.6 0.8", False),
    ],
)
def test_colours_are_told_from_other_columns(tmp_path, title, row, coloured):
    (tmp_path / "scan").write_text(title + "\n".join(row.format(n, n / 255) for n in (0, 51)))
    colours = library.Scan.read(tmp_path / "scan").colours
    assert colours == pytest.approx(np.array([[1, 0, 0], [1, 0.2, 0]])) if coloured else colours is None
