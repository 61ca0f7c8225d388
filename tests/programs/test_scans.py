"""osier align and osier fit, and the files that scans come in."""

import json
import struct

import numpy as np
import osier as library
import pytest
from scipy.spatial.transform import Rotation

BUNNY = np.array(
    [
        [0.826350588, -0.010600376, 0.563056248, -0.052021100],
        [0.004136681, 0.999910111, 0.012753743, -0.000383981],
        [-0.563140830, -0.008209879, 0.826320158, -0.010922300],
        [0, 0, 0, 1],
    ]
)
POINTS = np.array([[0.5, -1.25, 2], [1e3, 0, -0.125], [np.nan, 1, 1], [3, 4, 5.5]])


def ply(order):
    form = {"": "ascii", "<": "binary_little_endian", ">": "binary_big_endian"}[order]
    header = (
        f"ply\nformat {form} 1.0\nelement camera 1\nproperty list uchar short view\nelement vertex 4\n"
        "property uchar confidence\nproperty double z\nproperty float x\nproperty float y\n"
        "element range_grid 1\nproperty list uchar int vertex_indices\nend_header\n"
    )
    rows = [("Bhh", 2, 7, 8), *(("Bdff", 9, z, x, y) for x, y, z in POINTS), ("Bi", 1, 3)]
    packed = (
        struct.pack(order + row[0], *row[1:]) if order else " ".join(map(str, row[1:])).encode() + b"\n" for row in rows
    )
    return header.encode() + b"".join(packed)


def rows(pattern):
    return "".join(pattern.format(*point) for point in POINTS)


FILES = {
    "ascii.ply": ply(""),
    "little.PLY": ply("<"),
    "big.ply": ply(">"),
    "points.obj": rows("v {} {} {} 1 0 0\n").encode(),
    "plain.xyz": rows("{} {} {}\n").encode(),
    "titled.csv": ("X,Y,Z,Intensity\r\n" + rows("{},{},{},7\r\n")).encode("utf-8-sig"),
    "german.xyz": rows("{};{};{}\r").replace(".", ",").encode("utf-16"),
    "columns.csv": ("Survey of 3 May\nPoint ID,Z (m),X (m),Y (m)\n" + rows("p 1,{2},{0},{1}\n") + ",,,\n").encode(),
    "spaced.txt": ("//X, Y, Z\n" + rows("{}, {}, {}, a label\n")).encode(),
    "counted.pts": ("4\n" + rows("\t{:+e}\t{:+e}\t{:+e} 200 200 200\n")).encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_same_points(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    scan = library.Scan.read(tmp_path / name)
    assert (scan.points.tolist(), scan.dropped) == (POINTS[[0, 1, 3]].tolist(), 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("0;0;0\n1.000,5;1;1\n", "scan.xyz:2: '1.000,5' is not a number"),
        ("0,0,0\n1,,2,3\n", "scan.xyz:2: '' is not a number"),
        ("O.5 0 0\n", "scan.xyz:1: 'O.5' is not a number"),
        ("0 0 0\n1 1 1\n2 2 2\n3 3 3\n", "collinear"),
        ("0 0 0\n1 x 1\n", "scan.xyz:2: 'x' is not a number"),
    ],
)
def test_a_bad_scan_gets_its_cause_and_no_output(osier, meshes, tmp_path, text, message):
    (tmp_path / "scan.xyz").write_text(text)
    for command in "align", "fit":
        assert message in osier(command, "scan.xyz", meshes / "mug.obj", "-o", "out.obj", status=1).stderr
    assert not (tmp_path / "out.obj").exists()


def test_usage(osier, meshes):
    mug = meshes / "mug.obj"
    assert "two files" in osier("align", mug, status=2).stderr
    assert "-o" in osier("fit", mug, mug, status=2).stderr
    assert ".obj" in osier("fit", mug, mug, "-o", "out.ply", status=2).stderr
    osier("subdivide", mug, "-o", "scan.obj")
    assert "would replace the scan" in osier("fit", "scan.obj", mug, "-o", "scan.obj", status=1).stderr


@pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)
def test_align_then_fit_changes_only_positions(osier, meshes, tmp_path, backend):
    mug = meshes / "mug.obj"
    points = library.Scan.from_surface(library.Mesh.read(mug), 6000).points * [1, 1.03, 1]
    turn = Rotation.from_rotvec([1, 2, 0.5])
    np.savetxt(tmp_path / "scan.xyz", np.vstack([turn.apply(points) + 3, [[np.inf, 0, 0]]]))
    flags = "--json", "--backend", backend
    result = osier("align", "scan.xyz", mug, "--surface", "-o", "aligned.ply", *flags)
    pose = json.loads(result.stdout)
    assert "dropped 1 points" in result.stderr
    assert np.reshape(pose["matrix"], (4, 4))[:3, :3] == pytest.approx(turn.inv().as_matrix(), abs=0.02)
    (tmp_path / "pose.json").write_text(result.stdout)
    again = osier("align", "scan.xyz", mug, "--surface", "--initial", "pose.json").stdout
    assert list(map(float, again.split())) == pytest.approx(pose["matrix"], abs=0.03)
    fit = json.loads(osier("fit", "aligned.ply", mug, "-o", "fitted.obj", *flags).stdout)
    assert fit["rms_after"] < 0.05 * fit["rms_before"]
    before, after = (
        [line for line in path.read_text().splitlines() if not line.startswith(("v ", "mtllib "))]
        for path in (mug, tmp_path / "fitted.obj")
    )
    assert before == after
    distances = (
        library.Projector(library.Mesh.read(tmp_path / "fitted.obj"))
        .nearest(library.Scan.read(tmp_path / "aligned.ply").points)
        .distances
    )
    assert np.sqrt(np.mean(distances**2)) == pytest.approx(fit["rms_after"], rel=0.05)


@pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)
@pytest.mark.parametrize(("degrees", "units", "outliers"), [(0, 1, 0), (120, 1, 0), (0, 1000, 0.1)])
def test_the_bunny(osier, root, tmp_path, backend, degrees, units, outliers):
    folder = root.parent / "shared/scans"
    if not folder.exists():
        pytest.skip("no shared scans")
    random, turn = np.random.default_rng(1), Rotation.from_rotvec(np.radians(degrees) * np.array([2, 1, 2]) / 3)
    for name in "bun045", "bun000":
        points = library.Scan.read(folder / f"{name}.ply").points
        points = np.vstack([points, random.uniform(points.min(0), points.max(0), (int(outliers * len(points)), 3))])
        np.savetxt(tmp_path / f"{name}.xyz", units * (turn.apply(points) if name == "bun045" else points))
    matrix = np.reshape(
        json.loads(osier("align", "bun045.xyz", "bun000.xyz", "--json", "--backend", backend).stdout)["matrix"], (4, 4)
    )
    assert np.degrees(Rotation.from_matrix(matrix[:3, :3] @ turn.as_matrix() @ BUNNY[:3, :3].T).magnitude()) < 0.15
    assert np.linalg.norm(matrix[:3, 3] / units - BUNNY[:3, 3]) < 2e-4
