"""Maps as engines take them: tangent levels, UDIM tiles, colours, and a GLB that carries them."""

import json
import struct

import numpy as np
import osier as library
import pytest
from PIL import Image
from scipy.ndimage import map_coordinates

PINNED = {"boundary": "corner"}


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def grid(xs, ys):
    """Points in the plane, and the quads between them."""
    numbers = np.arange(len(xs) * len(ys)).reshape(len(ys), -1)
    quads = np.stack([numbers[:-1, :-1], numbers[:-1, 1:], numbers[1:, 1:], numbers[1:, :-1]], -1)
    return np.stack(np.meshgrid(xs, ys, [0.0]), -1).reshape(-1, 3), quads.reshape(-1, 4)


def sheet(width=1):
    """A flat cage whose UVs are its coordinates."""
    points, quads = grid(np.linspace(0, width, 4), np.linspace(0, 1, 3))
    return library.Mesh(points, quads, uvs=points[:, :2], face_uvs=quads, **PINNED)


def write_obj(path, points, faces, uvs=None, head=""):
    lines = ["v " + " ".join(f"{x:.9f}" for x in row) for row in points]
    lines += [] if uvs is None else [f"vt {u} {v}" for u, v in uvs]
    lines += ["f " + " ".join(f"{i}" if uvs is None else f"{i}/{i}" for i in face) for face in faces + 1]
    path.write_text(head + "\n".join(lines) + "\n")


def read_glb(path):
    """The first primitive's attributes and triangles, the JSON, and the images."""
    data = path.read_bytes()
    size = struct.unpack_from("<I", data, 12)[0]
    tree, binary = json.loads(data[20 : 20 + size]), data[28 + size :]

    def array(index):
        accessor = tree["accessors"][index]
        view, width = tree["bufferViews"][accessor["bufferView"]], int(accessor["type"].replace("SCALAR", "VEC1")[3])
        start, kind = view.get("byteOffset", 0) + accessor["byteOffset"], "<u4" if width == 1 else "<f4"
        return np.ndarray((accessor["count"], width), kind, binary, start, (view.get("byteStride", 4), 4))

    primitive = tree["meshes"][0]["primitives"][0]
    views = [tree["bufferViews"][image["bufferView"]] for image in tree.get("images", [])]
    images = [binary[view["byteOffset"] :][: view["byteLength"]] for view in views]
    attributes = {name: array(index) for name, index in primitive["attributes"].items()}
    return attributes, array(primitive["indices"]).reshape(-1, 3), tree, images


@pytest.mark.parametrize(("level", "mirrored"), [(0, False), (1, True)])
def test_a_viewer_finds_the_scan_s_normal_in_the_glb(osier, tmp_path, level, mirrored):
    """The cage is crumpled and the scan is a plane, so any fault in a frame shows as a bump."""
    random, (points, quads) = np.random.default_rng(3), grid(np.linspace(0, 1, 5), np.linspace(0, 1, 5))
    uvs = 0.1 + 0.8 * np.abs(points[:, :2] - [mirrored, 0]) + random.uniform(-0.03, 0.03, (25, 2))
    write_obj(tmp_path / "cage.obj", points + random.uniform(-1, 1, (25, 3)) * [0.05, 0.05, 0.2], quads, uvs)
    write_obj(tmp_path / "scan.obj", *grid([-9, 9], [-9, 9]))

    def error(*flags):
        osier("bake", "scan.obj", "cage.obj", "--normal", "n.png", "--size", 256, "--reach", 1, *flags)
        osier("subdivide", "cage.obj", "--level", level, "--normal-map", "n.png", "-o", "out.glb")
        attributes, triangles, tree, images = read_glb(tmp_path / "out.glb")
        assert images == [(tmp_path / "n.png").read_bytes()]
        assert tree["materials"][0]["normalTexture"] == {"index": 0}
        chosen, weights = random.choice(triangles, 2000), random.dirichlet([1, 1, 1], (2000, 1))
        uv, n, t = ((weights @ attributes[name][chosen])[:, 0] for name in ("TEXCOORD_0", "NORMAL", "TANGENT"))
        channels = np.moveaxis(np.asarray(Image.open(tmp_path / "n.png")) / 127.5 - 1, 2, 0)
        x, y, z = (map_coordinates(c, 256 * uv.T[::-1] - 0.5, order=1)[:, None] for c in channels)
        found = unit(x * t[:, :3] + y * t[:, 3:] * np.cross(n, t[:, :3]) + z * n)
        return np.degrees(np.arccos(np.minimum(found[:, 2], 1))).mean()

    assert error("--tangent-level", level) < 0.3 < 1 < error()
    cage, scan = library.Mesh.read(tmp_path / "cage.obj"), library.Scan.read(tmp_path / "scan.obj")
    refined = library.Refiner(cage, level=level, limit=True).frame(normals=True)
    library.write_textured(tmp_path / "python.glb", refined, normal_map=tmp_path / "n.png")
    assert (tmp_path / "python.glb").read_bytes() == (tmp_path / "out.glb").read_bytes()
    osier("subdivide", "cage.obj", "--normals", "-o", "out.obj")
    assert "\ns 1\n" in (tmp_path / "out.obj").read_text()  # or Blender's tangents are split at every edge
    error("--tangent-level", level)
    maps = library.bake(scan, cage, 256, reach=1, tangent_level=level)
    assert np.array_equal(maps.normals[..., :3], Image.open(tmp_path / "n.png"))


def test_tangents_split_at_a_mirror_and_stay_unit_where_uvs_collapse():
    points, quads = grid([-1, 0, 1, 2], [0, 1])
    uvs = np.c_[np.minimum(np.abs(points[:, 0]), 1), points[:, 1]]
    cage = library.Mesh(points, quads, uvs=uvs, face_uvs=quads, **PINNED)
    found = library.tangents(library.Refiner(cage, level=0).frame(normals=True)).reshape(3, 4, 4)
    assert found[0] == pytest.approx(np.tile([-1, 0, 0, -1], (4, 1)))
    assert found[1] == pytest.approx(np.tile([1, 0, 0, 1], (4, 1)))
    assert np.linalg.norm(found[2, :, :2], axis=1) == pytest.approx(1)


def test_tiles_are_baked_and_displaced(osier, tmp_path):
    points, quads = grid(np.linspace(-0.2, 3.2, 60), np.linspace(-0.2, 1.2, 20))
    points[:, 2] = 0.02 * points[:, 0] + 0.03 * points[:, 1]
    write_obj(tmp_path / "scan.obj", points, quads)
    sheet(3).write(tmp_path / "cage.obj")
    said = osier("bake", "scan.obj", "cage.obj", "--displacement", "d.<UDIM>.png", "--size", 64, "--json")
    assert json.loads(said.stdout)["tiles"] == library.udim_tiles(sheet(3)) == [1001, 1002, 1003]
    assert "warning" not in said.stderr
    assert len({Image.open(path).info["Osier range"] for path in tmp_path.glob("d.100?.png")}) == 1
    for command in "subdivide", "tessellate":
        osier(command, "cage.obj", "--displace", "d.<UDIM>.png", "-o", "out.obj")
        moved = library.Mesh.read(tmp_path / "out.obj").vertices
        assert moved[:, 2] == pytest.approx(moved[:, :2] @ [0.02, 0.03], abs=5e-4)
    maps = library.bake(library.Scan(points, quads), sheet(3), 64, tiles=[1001, 1002, 1003])
    moved = library.displace(sheet(3), dict(enumerate(maps.displacements, 1001))).vertices
    assert moved[:, 2] == pytest.approx(moved[:, :2] @ [0.02, 0.03], abs=5e-4)
    assert "<UDIM>" in osier("bake", "scan.obj", "cage.obj", "--displacement", "one.png", "--size", 8).stderr
    assert "<UDIM>" in osier("subdivide", "cage.obj", "--displace", "one.png", "-o", "out.obj").stderr
    (tmp_path / "d.1002.png").unlink()
    assert "tile 1002" in osier("subdivide", "cage.obj", "--displace", "d.<UDIM>.png", "-o", "no.obj", status=1).stderr
    osier("subdivide", "cage.obj", "--displace", "e.<UDIM>.png", "-o", "no.obj", status=1)
    osier("bake", "scan.obj", "cage.obj", "--displacement", "no.<UDIM>.png", "--normal", "no.png", status=2)
    sheet(11).write(tmp_path / "cage.obj")
    assert "no UDIM tile" in osier("bake", "scan.obj", "cage.obj", "--normal", "no.<UDIM>.png", status=1).stderr
    assert not list(tmp_path.glob("no*"))


def test_a_triangle_lists_only_the_tiles_that_it_covers():
    corners = np.array([[0, 0, 0], [2, 0, 0], [0, 2.0, 0]])
    cage = library.Mesh(corners, [[0, 1, 2]], uvs=corners[:, :2], face_uvs=[[0, 1, 2]])
    assert library.udim_tiles(cage) == [1001, 1002, 1011]


@pytest.fixture
def picture(tmp_path):
    """An image, a scan that shows it turned a quarter, and the cage under that."""
    pixels = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "paint.png")
    (tmp_path / "scan.mtl").write_text("newmtl paint\nmap_Kd paint.png\n")
    points, quads = grid([0, 1], [0, 1])
    uvs = np.c_[points[:, 1], 1 - points[:, 0]]
    write_obj(tmp_path / "scan.obj", points + np.array([0, 0, 0.01]), quads, uvs, "mtllib scan.mtl\nusemtl paint\n")
    sheet().write(tmp_path / "cage.obj")
    return np.rot90(pixels)


@pytest.mark.filterwarnings("ignore:.*PLY only names")
@pytest.mark.parametrize("name", ["scan.obj", "scan.glb", "scan.ply"])
def test_a_scan_s_texture_is_baked(osier, tmp_path, picture, name):
    if name != "scan.obj":
        scan = library.Mesh.read(tmp_path / "scan.obj")
        (scan.replace(texture_files=["paint.png"]) if name == "scan.ply" else scan).write(tmp_path / name)
    assert "warning" not in osier("bake", name, "cage.obj", "--colour", "c.png", "--size", 16).stderr
    assert np.abs(np.asarray(Image.open(tmp_path / "c.png"), int) - picture).max() <= 1
    found = library.bake_colours(library.Scan.read(tmp_path / name, textures=True).moved(np.eye(4)), sheet(), 16)
    assert np.array_equal(found[..., :3], Image.open(tmp_path / "c.png"))


def test_a_pose_and_survey_coordinates_change_no_map(osier, tmp_path, picture):
    points, quads = grid([0, 1], [0, 1])
    place, pose = np.array([500000.3, 4500000.7, 1234.5]), np.eye(4)
    write_obj(tmp_path / "far.obj", points + place, quads, points[:, :2], "t interpolateboundary 1/0/0 1\n")
    pose[:3, 3] = place
    np.savetxt(tmp_path / "pose.txt", pose)
    said = osier("bake", "scan.obj", "far.obj", "--pose", "pose.txt", "--colour", "c.png", "--size", 16, "--json")
    assert json.loads(said.stdout)["high"] == pytest.approx(0.01, abs=1e-5)
    assert np.abs(np.asarray(Image.open(tmp_path / "c.png"), int) - picture).max() <= 1
    assert "far from the origin" in osier("subdivide", "far.obj", "-o", "out.obj").stderr


def test_colours_and_maps_that_cannot_be_had(osier, tmp_path, picture):
    osier("bake", "scan.obj", "cage.obj", "--colour", "c.dds", "--size", 16)
    assert Image.open(tmp_path / "c.dds").size == picture.shape[:2]
    for flags, status, words in [
        ("bake scan.obj cage.obj --colour paint.png", 1, "is a texture of the scan"),
        ("bake cage.obj cage.obj --colour out.png", 1, "no colours"),
        ("subdivide cage.obj --normal-map c.dds -o out.glb", 1, "not PNG or JPEG"),
        ("subdivide cage.obj --texture none.png -o out.glb", 1, "none.png"),
        ("subdivide cage.obj --texture paint.png -o out.obj", 2, "need a .glb"),
    ]:
        assert words in osier(*flags.split(), status=status).stderr
    (tmp_path / "paint.png").unlink()
    assert "'paint.png' is not found" in osier("bake", "scan.obj", "cage.obj", "--colour", "out.png", status=1).stderr
    assert not list(tmp_path.glob("out*"))
