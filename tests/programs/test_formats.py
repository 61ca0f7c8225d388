"""What `osier subdivide` carries into each format, judged by Assimp where a third party can read it."""

import json
import struct
import subprocess

import numpy as np
import pytest
from scipy.spatial import cKDTree

PAINTED = """mtllib my paints.mtl
v 0 0 0 1 0 0
v 2 0 0 0 1 0
v 2 2 0 0 0 1
v 0 2 0 1 1 1
v 4 0 0 0 0 0
o thing
g left "side" \\ é
usemtl red
f 1 2 3 4
g right
usemtl blue
f 2 5 3
"""


def corners_of(path):
    """The position, UV and normal of each corner of each face of an OBJ file."""
    rows = [line.split() for line in path.read_text().splitlines() if line.strip()]
    lists = [[row[1 : 1 + size] for row in rows if row[0] == key] for key, size in (("v", 3), ("vt", 2), ("vn", 3))]
    values = [np.array(found, float) for found in lists]
    faces = np.array([[corner.split("/") for corner in row[1:]] for row in rows if row[0] == "f"], int) - 1
    return np.concatenate([values[i][faces[..., i]] for i in range(faces.shape[2])], axis=2)


def as_triangles(faces):
    return faces if faces.shape[1] == 3 else np.concatenate([faces[:, :3], faces[:, [0, 2, 3]]])


@pytest.mark.parametrize("name", ["out.ply", "out.glb"])
def test_assimp_reads_the_faces_uvs_and_normals(osier, meshes, tmp_path, name):
    for output in ("out.obj", name):
        osier("subdivide", meshes / "mug.obj", "--level", 2, "--limit", "--normals", "-o", output)
    subprocess.run(["assimp", "export", name, "theirs.obj"], cwd=tmp_path, check=True, capture_output=True)
    ours, theirs = (as_triangles(corners_of(tmp_path / file)) for file in ("out.obj", "theirs.obj"))
    assert ours.shape == theirs.shape == (2 * 346 * 16, 3, 8)
    distances, matches = cKDTree(ours.reshape(-1, 24)).query(theirs.reshape(-1, 24))
    assert distances.max() < 1e-5
    assert len(set(matches)) == len(ours)


def test_a_ply_without_normals_reads_back_whole_with_its_uvs(osier, meshes, tmp_path):
    for output in ("out.obj", "out.ply"):
        osier("subdivide", meshes / "pawn.obj", "--level", 1, "-o", output)
    assert json.loads(osier("info", "out.ply", "--json").stdout)["vertices"] == 1282
    osier("subdivide", "out.ply", "--level", 0, "-o", "again.obj")
    assert np.array_equal(corners_of(tmp_path / "again.obj"), corners_of(tmp_path / "out.obj"))


def test_uvs_can_be_left_out(osier, meshes, tmp_path):
    osier("subdivide", meshes / "pawn.obj", "--no-uvs", "-o", "out.obj")
    assert corners_of(tmp_path / "out.obj").shape == (5120, 4, 3)


@pytest.mark.parametrize("backend", ["cpu", "cuda", "reference"], indirect=True)
def test_obj_carries_colours_and_names(osier, tmp_path, backend):
    (tmp_path / "in.obj").write_text(PAINTED)
    osier("subdivide", "in.obj", "--scheme", "bilinear", "--level", 1, "--backend", backend, "-o", "out.obj")
    lines = (tmp_path / "out.obj").read_text().splitlines()
    assert "v 1 1 0 0.5 0.5 0.5" in lines
    named = [line for line in PAINTED.splitlines() if line[0] not in "vf"]
    assert [line[0] if line[0] == "f" else line for line in lines if line[0] != "v"] == [
        *named[:4],
        *"ffff",
        *named[4:],
        *"fff",
    ]


def test_glb_has_a_node_for_each_group_and_its_materials(osier, tmp_path):
    (tmp_path / "in.obj").write_text(PAINTED)
    osier("subdivide", "in.obj", "--level", 1, "-o", "out.glb")
    data = (tmp_path / "out.glb").read_bytes()
    magic, version, size, json_size = struct.unpack_from("<4s3I", data)
    assert (magic, version, size, json_size % 4) == (b"glTF", 2, len(data), 0)
    scene = json.loads(data[20 : 20 + json_size])
    assert [node["name"] for node in scene["nodes"]] == ['left "side" \\ é', "right"]
    parts = [mesh["primitives"][0] for mesh in scene["meshes"]]
    assert [scene["materials"][part["material"]]["name"] for part in parts] == ["red", "blue"]
    assert [scene["accessors"][part["indices"]]["count"] for part in parts] == [24, 18]
    assert [scene["accessors"][part["attributes"]["COLOR_0"]]["count"] for part in parts] == [9, 7]


def test_ply_carries_colours_and_names(osier, tmp_path):
    (tmp_path / "in.obj").write_text(PAINTED.replace(" 1 0 0\n", " 255 0 0\n"))
    osier("subdivide", "in.obj", "--level", 0, "-o", "out.ply")
    header, body = (tmp_path / "out.ply").read_bytes().split(b"end_header\n")
    assert b"comment material 1 blue\n" in header
    assert np.frombuffer(body[: 5 * 15], "3<f4,3u1")["f1"][:2].tolist() == [[255, 0, 0], [0, 1, 0]]
    assert struct.unpack("<B3i2i", body[-21:]) == (3, 1, 4, 2, 1, 1)


@pytest.mark.parametrize("name", ["out.obj", "out.ply", "out.glb"])
def test_a_mesh_of_holes_gives_a_file_with_no_faces(osier, tmp_path, name):
    (tmp_path / "in.obj").write_text(PAINTED + "t hole 2/0/0 0 1\n")
    assert " 0 faces" in osier("subdivide", "in.obj", "--normals", "-o", name).stderr
    assert (tmp_path / name).stat().st_size > 0
