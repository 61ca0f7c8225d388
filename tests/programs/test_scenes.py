"""glTF as an input: into one mesh, and into glTF again with its whole scene."""

import base64
import json
import re
import subprocess

import numpy as np
import pytest
from gltf_files import Asset, Glb
from PIL import Image
from scipy.spatial import cKDTree

CUBE = np.array([[x, y, z] for z in (0, 1) for y in (0, 1) for x in (0, 1)], float) * [2, 1.5, 1]
QUADS = np.array([[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [1, 3, 7, 5], [3, 2, 6, 7], [2, 0, 4, 6]])
CORNERS = QUADS[:, [0, 1, 2, 0, 2, 3]].ravel()
SPLIT = CUBE[CORNERS]


def read_obj(path):
    """The positions at each face's corners."""
    rows = [line.split() for line in path.read_text().splitlines() if line.strip()]
    points = np.array([row[1:4] for row in rows if row[0] == "v"], float)
    return points[[[int(corner.split("/")[0]) - 1 for corner in row[1:]] for row in rows if row[0] == "f"]]


def assert_same_points(first, second):
    first, second = first.reshape(-1, 3), second.reshape(-1, 3)
    assert max(cKDTree(first).query(second)[0].max(), cKDTree(second).query(first)[0].max()) < 1e-5


def volume(triangles):
    return np.linalg.det(triangles).sum() / 6


@pytest.fixture
def twin(osier, tmp_path):
    """The refined faces of a cube that was never split."""

    def refine(points, *flags):
        lines = [f"v {x} {y} {z}" for x, y, z in points] + ["f {} {} {} {}".format(*quad + 1) for quad in QUADS]
        (tmp_path / "twin.obj").write_text("\n".join(lines))
        osier("subdivide", "twin.obj", *flags, "-o", "twin-out.obj")
        return read_obj(tmp_path / "twin-out.obj")

    return refine


@pytest.fixture
def convert(osier, tmp_path):
    def run(asset, *flags, command="subdivide", name="in.gltf"):
        run.said = osier(command, asset.write(tmp_path / name), *flags, "-o", "out.glb").stderr
        return Glb(tmp_path / "out.glb")

    return run


@pytest.fixture
def cube():
    asset = Asset()
    asset.primitive(POSITION=SPLIT)
    return asset


@pytest.mark.parametrize("name", ["in.gltf", "in.glb"])
def test_primitives_are_joined_and_keep_their_own_attributes(convert, twin, name):
    asset = Asset()
    asset["materials"] = [{"name": "a"}, {"name": "b"}]
    asset.primitive(POSITION=SPLIT[:12], TEXCOORD_0=SPLIT[:12, :2], _ID=[7] * 12)["material"] = 1
    asset.primitive(POSITION=SPLIT[12:], COLOR_0=[[0.5, 0.25, 1]] * 24)["material"] = 0
    asset.primitive(POSITION=CUBE)["mode"] = 1
    out = convert(asset, "--quads", name=name)
    first, second, lines = out["meshes"][0]["primitives"]
    assert (set(first["attributes"]), first["material"]) == ({"POSITION", "TEXCOORD_0", "_ID"}, 1)
    assert set(out.array(first["attributes"]["_ID"]).ravel()) == {7}
    assert np.allclose(out.array(second["attributes"]["COLOR_0"]), [0.5, 0.25, 1])
    assert np.array_equal(out.array(lines["attributes"]["POSITION"]), CUBE)
    out["meshes"][0]["primitives"].pop()
    assert_same_points(out.corners("POSITION"), twin(CUBE))
    assert "left out" not in convert.said


def test_all_but_the_triangles_is_kept(convert, cube, tmp_path):
    Image.new("RGB", (2, 2), "red").save(tmp_path / "a é.png")
    times, moves = cube.add([0, 1], min=[0], max=[1]), cube.add([[0, 0, 0], [1, 2, 3]])
    channel = {"sampler": 0, "target": {"node": 1, "path": "translation"}}
    cube.update(
        nodes=[{"mesh": 0, "children": [1], "extras": {"a": "\n"}}, {"mesh": 0, "scale": [1, 2, 3]}],
        animations=[{"channels": [channel], "samplers": [{"input": times, "output": moves}]}],
        images=[{"uri": "a%20é.png", "name": "paint"}],
        textures=[{"source": 0}],
        extensionsUsed=["OUR_table", "OUR_outline"],
        extensions={"OUR_table": {"a": [None, True, 1e-7], "bufferView": cube.view(b"secret")}},
    )
    cube["meshes"][0]["primitives"][0]["extensions"] = {"OUR_outline": {"vertex": 3}}
    out = convert(cube)
    assert all(out[key] == cube[key] for key in ("nodes", "scenes", "animations", "textures", "extensions"))
    assert out.array(moves).tolist() == [[0, 0, 0], [1, 2, 3]]
    assert out.view(out["extensions"]["OUR_table"]) == b"secret"
    assert out.image({"index": 0}) == (tmp_path / "a é.png").read_bytes()
    assert SPLIT.astype("f4").tobytes() not in out.data
    assert "OUR_outline is left out" in convert.said
    subprocess.run(["assimp", "export", "out.glb", "theirs.obj"], cwd=tmp_path, check=True, capture_output=True)
    assert len(read_obj(tmp_path / "theirs.obj")) == 2 * 12 * 3 * 4 * 2


@pytest.mark.parametrize("source", ["in.gltf", "in.obj"])
@pytest.mark.parametrize("words", [1, 2, 3])  # so that base64 ends in each of its ways
def test_text_holds_what_the_binary_file_does(osier, cube, tmp_path, source, words):
    cube.view(b"more" * words)
    osier("subdivide", cube.write(tmp_path / "in.gltf"), "--level", 0, "-o", "in.obj")
    for output in "out.glb", "out.GLTF":
        osier("subdivide", source, "--level", 4, "-o", output)
    text, binary = json.loads((tmp_path / "out.GLTF").read_text()), Glb(tmp_path / "out.glb")
    uri = text["buffers"][0].pop("uri")
    assert (text, uri) == (binary, "data:application/octet-stream;base64," + base64.b64encode(binary.data).decode())


def test_a_morph_is_refined_with_the_surface_and_turns_its_normals(convert, twin):
    bent, asset = CUBE + np.random.default_rng(0).normal(0, 0.2, (8, 3)), Asset()
    primitive = asset.primitive(POSITION=SPLIT, NORMAL=SPLIT - 1)
    primitive["targets"] = [{"POSITION": asset.add((bent - CUBE)[CORNERS]), "NORMAL": asset.add(0 * SPLIT)}]
    out = convert(asset, "--quads", "--level", 4)
    moved = out.corners("POSITION") + out.corners("POSITION", target=0)
    assert_same_points(moved, twin(bent, "--level", 4))
    faces = np.cross(moved[:, 1] - moved[:, 0], moved[:, 2] - moved[:, 0])
    faces /= np.linalg.norm(faces, axis=1, keepdims=True)
    rest, turned = out.corners("NORMAL"), out.corners("NORMAL") + out.corners("NORMAL", target=0)
    assert (
        np.linalg.norm(turned.mean(1) - faces, axis=1).max()
        < 0.05
        < np.linalg.norm(rest.mean(1) - faces, axis=1).mean()
    )


def weights_of(out, joint):
    return (out.corners("WEIGHTS_0") * (out.corners("JOINTS_0") == joint)).sum(2)


def test_weights_follow_the_scheme_whatever_their_slots(convert):
    asset, share = Asset(), SPLIT[:, 0] / 2
    joints, weights = np.tile([300, 5, 0, 0], (36, 1)), np.c_[share, 1 - share, np.zeros((36, 2))]
    joints[::2], weights[::2] = joints[::2, ::-1], weights[::2, ::-1]
    asset.primitive(POSITION=SPLIT, JOINTS_0=joints, WEIGHTS_0=weights)
    out = convert(asset)
    assert np.allclose(weights_of(out, 300), out.corners("POSITION")[..., 0] / 2, atol=1e-5)
    assert np.allclose(weights_of(out, 300) + weights_of(out, 5), 1)


def test_joints_that_find_no_room_fade_out_with_a_warning(convert):
    asset, own = Asset(), np.array([0, 1, 2, 3, 4, 4, 4, 5])[CORNERS]
    asset.primitive(POSITION=SPLIT, JOINTS_0=np.c_[own, np.zeros((36, 3))], WEIGHTS_0=[[1, 0, 0, 0]] * 36)
    steps = []
    for level in 3, 6:
        out = convert(asset, "--scheme", "loop", "--level", level)
        steps.append(np.percentile([np.ptp(weights_of(out, joint), axis=1) for joint in range(6)], 99.9))
        assert np.allclose(out.corners("WEIGHTS_0").sum(2), 1)
    assert steps[1] < steps[0] / 4, "a step in the weights does not shrink with the triangles"
    assert "strongest 4 are left out" in convert.said


@pytest.mark.parametrize("by", ["joints", "morph"])
def test_parts_that_only_touch_at_rest_are_not_welded(convert, twin, by):
    asset, second = Asset(), np.repeat([0, 1], 36)[:, None]
    skin = {"JOINTS_0": second * [1, 0, 0, 0], "WEIGHTS_0": [[1, 0, 0, 0]] * 72} if by == "joints" else {}
    primitive = asset.primitive(POSITION=np.r_[SPLIT, SPLIT + CUBE[1]], **skin)
    primitive |= {"targets": [{"POSITION": asset.add(second * [1, 0, 0])}]} if by == "morph" else {}
    assert_same_points(convert(asset, "--quads").corners("POSITION"), np.r_[twin(CUBE), twin(CUBE + CUBE[1])])


def test_tangents_suit_the_new_normals_and_hard_edges_can_be_kept(convert):
    asset, sides = Asset(), CUBE[QUADS[:, 1:3]] - CUBE[QUADS[:, :1]]
    normals, tangents = np.cross(sides[:, 0], sides[:, 1]).repeat(6, 0), np.c_[sides[:, 0], [-1] * 6].repeat(6, 0)
    asset.primitive(POSITION=SPLIT, NORMAL=normals, TANGENT=tangents)
    out = convert(asset, "--quads")
    assert np.allclose((out.corners("NORMAL") * out.corners("TANGENT")[..., :3]).sum(2), 0, atol=1e-5)
    assert np.allclose(np.linalg.norm(out.corners("TANGENT"), axis=2), np.sqrt(2))
    assert "hard edges of split normals are left out" in convert.said
    assert volume(convert(asset, "--hard-edges").corners("POSITION")) == pytest.approx(3, 1e-5)
    assert "left out" not in convert.said
    kept = convert(asset, "--level", 0)
    assert np.array_equal(kept.array(kept["meshes"][0]["primitives"][0]["attributes"]["NORMAL"]), normals)


def test_one_mesh_is_in_world_space_and_faces_outwards(osier, cube, tmp_path):
    copies = {"attributes": {"TRANSLATION": cube.add([[0, 0, 0], [0, 0, 5]])}}
    cube["nodes"] = [
        {"children": [1, 2], "rotation": [0, 0, 0.5**0.5, 0.5**0.5], "translation": [10, 0, 0]},
        {"mesh": 0, "name": "left\u00e9\U0001f600", "scale": [-2, 1, 1]},
        {"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": copies}},
    ]
    cube.update(skins=[{"joints": [0]}], animations=[{}], materials=[{}])
    said = osier("subdivide", cube.write(tmp_path / "in.gltf"), "--level", 0, "-o", "out.obj").stderr
    faces, local = read_obj(tmp_path / "out.obj"), np.r_[CUBE * [-2, 1, 1], CUBE, np.add(CUBE, [0, 0, 5])]
    assert_same_points(faces, np.c_[10 - local[:, 1], local[:, 0], local[:, 2]])
    assert volume(faces) == pytest.approx(6 + 3 + 3, 1e-5)
    assert "o left\u00e9\U0001f600\n" in (tmp_path / "out.obj").read_text()
    assert re.search("left out: the materials' settings, skins, animations", said)


def test_strips_fans_sparse_rows_and_integers(osier, tmp_path):
    asset, ring = Asset(), np.array([[0, 0, 0], [-127, 0, 0], [0, -128, 0], [-127, -127, 0], [9, 9, 9]])
    change = {"indices": {"bufferView": asset.view(b"\4"), "componentType": 5121}, "count": 1}
    change["values"] = {"bufferView": asset.view(np.array([127, -127, 0], "i1").tobytes())}
    attributes = {"POSITION": asset.add(ring, 5120, normalized=True, sparse=change)}
    strip, fan = asset.add([0, 0, 1, 1, 0, 1, 2, 3], 5121), asset.add([0, 2, 4], 5125)
    asset["meshes"] = [
        {"primitives": [{"attributes": attributes, "indices": i, "mode": m} for i, m in ((strip, 5), (fan, 6))]}
    ]
    osier("subdivide", asset.write(tmp_path / "in.glb"), "--level", 0, "-o", "out.obj")
    points = np.array([[0, 0], [-1, 0], [0, -1], [-1, -1], [1, -1]])
    assert np.array_equal(read_obj(tmp_path / "out.obj")[..., :2], points[[[0, 1, 2], [1, 3, 2], [0, 2, 4]]])


@pytest.mark.parametrize("shuffled", [False, True])
def test_quads_are_found_again(osier, meshes, tmp_path, shuffled):
    osier("subdivide", meshes / "pawn.obj", "--level", 0, "--no-uvs", "-o", "quads.obj")
    quads, asset = read_obj(tmp_path / "quads.obj"), Asset()
    triangles = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3)
    asset.primitive(
        POSITION=(np.random.default_rng(0).permutation(triangles) if shuffled else triangles).reshape(-1, 3)
    )
    osier("subdivide", asset.write(tmp_path / "in.glb"), "--quads", "--level", 0, "-o", "out.obj")
    found = read_obj(tmp_path / "out.obj")
    assert found.shape == quads.shape
    assert_same_points(found.mean(1), quads.mean(1))


def test_a_row_of_quads_that_was_shifted_is_mended(osier, tmp_path):
    """In this sheared strip, the triangles of neighbouring quads make perfect squares."""
    quads, asset = (
        np.array([[[x, 0, 0], [x + 1, 0, 0], [x + 2, 1, 0], [x + 1, 1, 0]] for x in range(3)], float),
        Asset(),
    )
    triangles = quads[:, [0, 1, 3, 1, 2, 3]].reshape(-1, 3, 3)
    asset.primitive(POSITION=triangles[[0, 1, 3, 5, 2, 4]].reshape(-1, 3))
    osier("subdivide", asset.write(tmp_path / "in.glb"), "--quads", "--level", 0, "-o", "out.obj")
    assert_same_points(read_obj(tmp_path / "out.obj").mean(1), quads.mean(1))


def test_textures_go_with_the_uvs(convert):
    asset, texture = Asset(), {"index": 0}
    coat = {"KHR_materials_clearcoat": {"clearcoatTexture": texture, "clearcoatFactor": 1}}
    shading = {"baseColorTexture": texture, "metallicFactor": 0}
    asset["materials"] = [{"normalTexture": texture, "pbrMetallicRoughness": shading, "extensions": coat}] * 2
    asset.primitive(POSITION=SPLIT, TEXCOORD_0=SPLIT[:, :2])["material"] = 1
    assert convert(asset)["materials"] == asset["materials"]
    bare = {
        "pbrMetallicRoughness": {"metallicFactor": 0},
        "extensions": {"KHR_materials_clearcoat": {"clearcoatFactor": 1}},
    }
    assert convert(asset, "--no-uvs")["materials"] == [asset["materials"][0], bare]
    assert "textures of materials[1] are left out" in convert.said


def test_no_quad_spans_a_seam(osier, tmp_path):
    asset, uvs = Asset(), SPLIT[:, :2].copy()
    uvs[:3] += 5
    asset.primitive(POSITION=SPLIT, TEXCOORD_0=uvs)
    info = osier("info", asset.write(tmp_path / "in.gltf"), "--quads", "--json")
    assert json.loads(info.stdout)["face_sizes"] == {"3": 2, "4": 5}


def test_a_tolerance_is_in_world_space_and_a_limit_is_for_the_scene(convert, cube):
    plain = len(convert(cube, "--tolerance", 0.001, command="tessellate").corners("POSITION"))
    cube["scenes"], cube["nodes"] = [{"nodes": [0, 1, 2]}], [{"mesh": 0}, {"mesh": 0, "scale": [4, 8, 1]}, {"mesh": 1}]
    cube.primitive(1, POSITION=SPLIT)
    out = convert(cube, "--tolerance", 0.008, command="tessellate")
    assert len(out.corners("POSITION")) == plain > 4 * len(out.corners("POSITION", 1))
    out = convert(cube, "--max-triangles", 900, command="tessellate")
    assert 600 < len(out.corners("POSITION")) + len(out.corners("POSITION", 1)) <= 900


def test_a_shot_of_scenes_and_a_scan(osier, cube, tmp_path):
    for frame in 1, 2:
        cube.write(tmp_path / f"in.{frame}.gltf")
    osier("subdivide", "in.#.gltf", "--frames", "1-2", "--level", 3, "-o", "out.#.glb")
    assert Glb(tmp_path / "out.2.glb")["nodes"] == cube["nodes"]
    pose = json.loads(osier("align", "out.1.glb", "in.1.gltf", "--surface", "--json").stdout)
    assert pose["rms"] < 0.01


@pytest.mark.parametrize("uri", ["../data.bin", "..%2Fdata.bin", "link.bin", "http://example.invalid/data.bin"])
def test_files_elsewhere_are_not_read_unless_allowed(osier, cube, tmp_path, uri):
    (tmp_path / "asset").mkdir()
    (tmp_path / "asset/link.bin").symlink_to(tmp_path / "data.bin")
    (tmp_path / "data.bin").write_bytes(cube.data)
    path = cube.write(tmp_path / "asset/in.gltf", uri)
    said = osier("subdivide", path, "-o", "out.glb", status=1).stderr
    assert ("network" if "http" in uri else "outside the asset's folder") in said
    osier("subdivide", path, "--asset-root", ".", "-o", "out.glb", status="http" in uri)
    Image.new("RGB", (1, 1)).save(tmp_path / "data.bin", "png")
    cube["images"] = [{"uri": uri}]
    assert "images[0] is left out" in osier("subdivide", cube.write(path), "-o", "out.glb").stderr
    assert Glb(tmp_path / "out.glb")["images"] == cube["images"]


FAULTS = [
    ('"count": 36', '"count": 39', r"accessors\[0\]: it ends at byte 468, but its bufferView has 432"),
    ('"count": 36', '"count": 35', r"primitives\[0\]: its 35 corners"),
    ('"count": 36', '"count": 1e30', r"accessors\[0\].count: a whole number"),
    ('"count": 36', '"count": 4000000000', "past the limit"),
    ('"count": 36', '"count": NaN', "the JSON is damaged at byte"),
    ('"bufferView": 0,', "", "it has no bufferView"),
    ('"VEC3"', '"VEC2"', "wrong type"),
    ('"POSITION": 0', '"POSITION": 1', "POSITION: it is 1, but the file has 1 accessors"),
    ('"mesh": 0', '"children": [0]', r"nodes\[0\].children\[0\]: .*own ancestor"),
    ('"mesh": 0', '"mesh": 0, "scale": [3e38, 1, 1], "x": ' + "[" * 200, "nested too deeply"),
    ("base64,", "base64,*", r"buffers\[0\].uri: the data is not in base64"),
    ('"scenes"', '"extensionsRequired": ["EXT_meshopt_compression"], "scenes"', "EXT_meshopt_compression"),
    ('"scenes"', '"extensionsRequired": ["NEW_thing"], "scenes"', "NEW_thing"),
]


@pytest.mark.parametrize(("old", "new", "cause"), FAULTS, ids=range(len(FAULTS)))
def test_a_fault_is_refused_with_its_place(osier, cube, tmp_path, old, new, cause):
    path = cube.write(tmp_path / "in.gltf")
    path.write_text(path.read_text().replace(old, new))
    for output in "out.glb", "out.obj":
        assert re.search(rf"in.gltf:\d+: .*{cause}", osier("subdivide", "in.gltf", "-o", output, status=1).stderr)
    assert list(tmp_path.iterdir()) == [path]


def test_a_cut_file_and_a_hopeless_level_are_refused(osier, cube, tmp_path):
    path = cube.write(tmp_path / "in.glb")
    assert "4 GiB" in osier("subdivide", path, "--level", 13, "-o", "out.glb", status=1).stderr
    path.write_bytes(path.read_bytes()[:-1])
    assert "cut short" in osier("info", path, status=1).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_text_as_editors_save_it(osier, cube, tmp_path, encoding):
    path = cube.write(tmp_path / "in.gltf")
    path.write_text(
        path.read_text().replace('"count": 36', '"count": 36.0').replace("/", "\\/"), encoding, newline="\r\n"
    )
    osier("subdivide", path, "--level", 1, "-o", "out.glb")
    assert len(Glb(tmp_path / "out.glb").corners("POSITION")) == 72
