"""Assets go in and come out whole, or a warning names what is left out."""

import json
import subprocess

import numpy as np
import osier as library
import pytest
from scipy.spatial import cKDTree

CUBE = """v -1 -1 -1\nv 1 -1 -1\nv -1 1 -1\nv 1 1 -1\nv -1 -1 1\nv 1 -1 1\nv -1 1 1\nv 1 1 1
s 1\nf 1 3 4 2\ns 2\nf 5 6 8 7\nf 1 2 6 5\nf 2 4 8 6\nf 4 3 7 8\nf 3 1 5 7\n"""
SCAN = """ply\nformat ascii 1.0\ncomment TextureFile skin.png\nelement vertex 6
property float x\nproperty float y\nproperty float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue
property uchar alpha\nproperty float quality\nelement face 2\nproperty list uchar int vertex_indices
property uchar red\nproperty uchar green\nproperty uchar blue\nproperty float quality\nproperty int material_index
property list uchar float wear\nend_header
0 0 0 255 0 0 0 1\n2 0 0 255 0 0 100 3\n0 2 0 255 0 0 100 3\n0 2 0 0 0 255 100 3\n2 0 0 0 0 255 100 3\n2 2 0 0 0 255 0 9
3 0 1 2 1 2 3 0.5 0 3 1 2 3\n3 3 4 5 4 5 6 0.25 0 3 4 5 6\n"""

pytestmark = pytest.mark.filterwarnings("ignore::osier.LeftOutWarning")


def distance(path, other):
    """From the farthest vertex of one file to the other's nearest."""
    ours, theirs = library.Mesh.read(path).vertices, library.Mesh.read(other).vertices
    assert len(ours) == len(theirs)
    return cKDTree(ours).query(theirs)[0].max()


def test_stl_is_read_by_assimp_and_its_stl_welds_into_our_mesh(osier, meshes, tmp_path):
    said = osier("subdivide", meshes / "mug.obj", "--level", 1, "-o", "ours.stl").stderr
    assert all(f"{what} left out" in said for what in ("'uv' is", "materials are", "would need, are"))
    osier("subdivide", meshes / "mug.obj", "--level", 1, "-o", "ours.obj")
    subprocess.run(["assimp", "export", "ours.stl", "text.stl", "-fstl"], cwd=tmp_path, check=True, capture_output=True)
    assert distance(tmp_path / "text.stl", tmp_path / "ours.obj") < 1e-6
    welded, split = (json.loads(osier("info", "text.stl", "--json", *more).stdout) for more in ([], ["--no-weld"]))
    assert (welded["faces"], welded["boundary_edges"], welded["pieces"]) == (2 * 4 * 346, 0, 1)
    assert split["pieces"] == split["faces"]
    assert split["coincident_vertices"] == split["vertices"] - welded["vertices"]


def test_stl_has_unit_normals_and_stays_inside_a_concave_face(tmp_path):
    library.Mesh([[4, 0, 0], [1, 1, 0], [0, 4, 0], [0, 0, 0]], [[0, 1, 2, 3]]).write(tmp_path / "out.stl")
    facets = np.frombuffer((tmp_path / "out.stl").read_bytes()[84:], "(4,3)<f4,<u2")["f0"]
    assert facets[:, 0].tolist() == [[0, 0, 1]] * 2
    assert np.cross(facets[:, 2] - facets[:, 1], facets[:, 3] - facets[:, 1])[:, 2].tolist() == [4, 4]


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("creases.obj", ["--creasing", "chaikin"]),
        ("smooth_triangles.obj", ["--crease-angle", 60]),
        ("non_manifold.obj", ["--boundary", "corner"]),
        ("edited.obj", []),
        ("loop.obj", []),
    ],
)
def test_a_shallow_result_is_a_cage_for_the_same_surface(osier, meshes, tmp_path, name, options, first):
    edit = "4/1/3 3 4 1 1" if first else "3/1/3 2 4 1"
    (tmp_path / "edited.obj").write_text(f"{CUBE}t edgeedit {edit} 2.5 set P sharpness\nt corner 1/1/0 0 1.5\n")
    triangles = CUBE.split("s 1")[0] + "f 1 3 2\nf 1 2 5\nf 1 5 3\nf 2 3 5\nt crease 4/2/0 0 1 1 2 1.5 10\n"
    (tmp_path / "loop.obj").write_text(triangles)
    cage = meshes / name if (meshes / name).exists() else name
    scheme = "--scheme", "loop" if name == "loop.obj" else "catmark"
    osier("subdivide", cage, *options, *scheme, "--level", 3, "-o", "direct.obj")
    osier("subdivide", cage, *options, *scheme, "--level", first, "-o", "cage.obj")
    osier("subdivide", "cage.obj", *scheme, "--level", 3 - first, "-o", "staged.obj")
    assert distance(tmp_path / "staged.obj", tmp_path / "direct.obj") < 1e-5


def test_a_crease_between_holes_goes_with_them(osier, tmp_path):
    (tmp_path / "in.obj").write_text(CUBE + "t hole 2/0/0 0 2\nt crease 4/1/0 0 1 6 7 3\n")
    osier("subdivide", "in.obj", "--level", 1, "-o", "out.obj")
    assert library.Mesh.read(tmp_path / "out.obj").crease_sharpness.tolist() == [2, 2]


def test_ply_to_ply_keeps_every_property_and_welding_keeps_their_seams(osier, tmp_path):
    (tmp_path / "in.ply").write_text(SCAN)
    (tmp_path / "far").mkdir()
    assert "--weld" in osier("info", "in.ply").stderr
    said = osier("subdivide", "in.ply", "--weld", "--scheme", "bilinear", "--level", 1, "-o", "far/out.ply").stderr
    assert "warning" not in said
    header = (tmp_path / "far/out.ply").read_bytes().split(b"end_header")[0].decode()
    assert all(line in header for line in ("TextureFile ../skin.png\n", "uchar alpha\n", "int material_index\n"))
    assert header.count("property float quality\n") == 2
    mesh = library.Mesh.read(tmp_path / "far/out.ply")
    data = {a.name: a.values if a.indices is None else a.values[a.indices] for a in mesh.attributes}
    assert mesh.survey() == (1, 0)
    assert data["corner_colour"].tolist() == [[1, 0, 0]] * 12 + [[0, 0, 1]] * 12
    middle = mesh.vertices.tolist().index([1, 0, 0])
    assert (data["quality"][middle], round(255 * data["alpha"][middle, 0])) == (2, 50)
    assert np.round(255 * data["face_colour"][[0, 5]]).tolist() == [[1, 2, 3], [4, 5, 6]]
    assert data["face:quality"][[0, 5], 0].tolist() == [0.5, 0.25]
    assert data["wear"][[0, 20], 0].tolist() == [1, 6]
    said = osier("subdivide", "in.ply", "--weld", "-o", "out.obj").stderr
    for what in "skin.png", "alpha", "quality", "face_colour", "wear", "seams in the colours":
        assert any(what in line and "left out" in line for line in said.splitlines()), what


def test_a_ply_has_uvs_at_its_vertices_and_joins_again(osier, meshes, tmp_path):
    for output in "out.obj", "out.ply":
        osier("subdivide", meshes / "pawn.obj", "--level", 1, "-o", output)
    whole, joined = (library.Mesh.read(tmp_path / name) for name in ("out.obj", "out.ply"))
    assert np.array_equal(joined.faces, whole.faces)
    body = (tmp_path / "out.ply").read_bytes().split(b"end_header\n")[1]
    split = library.Mesh.read(tmp_path / "out.ply", weld=False)
    rows = np.frombuffer(body, "5<f4", len(split.vertices))
    assert np.array_equal(rows[split.faces, 3:], whole.uvs[whole.face_uvs])
    assert np.array_equal(rows[: len(whole.vertices), :3], whole.vertices)


def test_material_libraries_are_found_from_another_folder(osier, tmp_path):
    for folder in "my assets", "out/deep":
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "my assets/in.obj").write_text("mtllib a b.mtl sub\\c.MTL\nmtllib /shared/d.mtl\n" + CUBE)
    osier("subdivide", "my assets/in.obj", "-o", "my assets/beside.obj")
    osier("subdivide", "my assets/in.obj", "-o", "out/deep/far.obj")
    osier("fit", "my assets/beside.obj", "my assets/in.obj", "--iterations", 1, "-o", "out/deep/fitted.obj")
    library.subdivide(library.Mesh.read(tmp_path / "my assets/in.obj")).write(tmp_path / "out/deep/python.obj")
    assert (tmp_path / "my assets/beside.obj").read_text().startswith("mtllib a b.mtl sub\\c.MTL\n")
    wanted = "mtllib ../../my assets/a b.mtl ../../my assets/sub/c.MTL\nmtllib /shared/d.mtl\n"
    assert [path.read_text().startswith(wanted) for path in (tmp_path / "out/deep").iterdir()] == [True] * 3


def test_a_fitted_cage_keeps_the_creases_that_it_was_fitted_with(osier, tmp_path):
    (tmp_path / "in.obj").write_text(CUBE)
    osier("subdivide", "in.obj", "--hard-edges", "-o", "scan.stl")
    osier("fit", "scan.stl", "in.obj", "--hard-edges", "--iterations", 1, "-o", "out.obj")
    assert len(library.Mesh.read(tmp_path / "out.obj").creases) == 4


def test_python_welds_creases_and_warns(tmp_path):
    (tmp_path / "in.obj").write_text(CUBE)
    with pytest.warns(library.LeftOutWarning, match="smoothing groups are left out"):
        cube = library.Mesh.read(tmp_path / "in.obj")
    assert len(library.Mesh.read(tmp_path / "in.obj", hard_edges=True).creases) == 4
    assert len(library.Mesh.read(tmp_path / "in.obj", crease_angle=0).creases) == 12
    assert len(cube.prepared(smoothing_groups=[1, 2, 3, 3, 3, 3]).creases) == 8
    split = library.Mesh(cube.vertices[cube.faces], np.arange(24).reshape(6, 4), scheme="bilinear")
    assert split.survey() == (6, 16)
    welded = split.prepared(weld=True, normals=[[0, 0, -1]] * 4 + [[0, 0, 1]] * 20)
    assert (len(welded.vertices), len(welded.creases), welded.scheme) == (8, 4, "bilinear")
    with pytest.raises(library.InputError, match="0 to 180"):
        cube.prepared(crease_angle=-1)


@pytest.mark.parametrize(("name", "advice"), [("a.usdz", "osier.usd"), ("a.BLEND", "add-on"), ("a.fbx", "export")])
def test_a_format_that_we_lack_is_refused_by_name(osier, meshes, tmp_path, name, advice):
    (tmp_path / name).write_bytes(b"PK\3\4\0\0")
    assert advice in osier("info", name, status=1).stderr
    assert advice in osier("align", name, meshes / "mug.obj", status=1).stderr
