"""osier.tessellate"""

import json

import numpy as np
import osier as library
import pytest


def test_it_writes_the_commands_file(osier, meshes, tmp_path):
    osier("tessellate", meshes / "mug.obj", "--tolerance", 0.004, "--normals", "-o", "command.glb")
    made = library.tessellate(library.Mesh.read(meshes / "mug.obj"), 0.004, normals=True)
    made.write(tmp_path / "python.glb")
    assert (tmp_path / "python.glb").read_bytes() == (tmp_path / "command.glb").read_bytes()
    assert made.face_normals.shape == made.face_uvs.shape == made.faces.shape
    assert made.reached == 0.004


@pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)
def test_it_takes_rates_and_gives_locations(backend):
    corners = np.array([[0, 0, 0], [2, 0, 0], [2, 1, 0], [0, 1, 0]])
    cage = library.Mesh(corners, [[0, 1, 2, 3]], boundary="corner", attributes=[library.Attribute("x", corners[:, 0])])
    made = library.tessellate(cage, rates=[4, 2, 4, 2], device=0 if backend == "cuda" else None)
    assert (len(made.vertices), len(made.faces)) == (15, 16)
    assert made.vertices[:, :2] == pytest.approx(made.location_uvs * [2, 1], abs=1e-6)
    assert made.attributes["x"].values[:, 0] == pytest.approx(made.vertices[:, 0], abs=1e-6)
    assert not made.location_faces.any()
    assert made.uvs is None


def test_it_takes_a_camera_and_refuses_rival_goals(osier, meshes):
    cage = library.Mesh.read(meshes / "creases.obj")
    flags = "--eye", "1,2,9", "--target", "0,0,0", "--pixels", 1, "--json", "-o", "out.ply"
    report = json.loads(osier("tessellate", meshes / "creases.obj", *flags).stdout)
    assert len(library.tessellate(cage, 1, camera=library.Camera((1, 2, 9), (0, 0, 0))).faces) == report["triangles"]
    assert library.tessellate(cage, edge_length=0.01, max_triangles=500).reached > 0.1
    for options in {"tolerance": 1, "rates": 2}, {"tolerance": -1}, {"rates": [1, 2]}, {"max_triangles": 0}:
        with pytest.raises(library.InputError):
            library.tessellate(cage, **options)


def test_a_tessellator_keeps_its_rates_until_it_gets_a_goal(meshes):
    cage = library.Mesh.read(meshes / "pawn.obj")
    tessellator, surface, moved = library.Tessellator(cage, split="creases"), library.Surface(cage), cage.vertices**2
    first, whole = tessellator(tolerance=0.002, normals=True), library.tessellate(cage, 0.002, normals=True)
    np.testing.assert_allclose(first.vertices[first.faces], whole.vertices[whole.faces], atol=1e-6)
    np.testing.assert_allclose(first.normals[first.faces], whole.normals[whole.face_normals], atol=1e-3)
    np.testing.assert_array_equal(first.base_faces, whole.base_faces)
    expected = surface(moved, first.location_faces, first.location_uvs)
    for kept in tessellator(moved), tessellator(moved[None]):
        assert kept.faces is first.faces
        np.testing.assert_allclose(kept.vertices.reshape(-1, 3), expected, atol=1e-5)
    assert len(tessellator(moved, 0.02).faces) < len(first.faces)
    limited = tessellator(edge_length=0.001, max_triangles=9000)
    assert len(limited.faces) <= 9000
    assert limited.reached > 0.01
    np.testing.assert_array_equal(tessellator().vertices, limited.vertices)
    with pytest.raises(library.LimitError):
        tessellator(edge_length=1e-7)


def test_a_tessellator_takes_rates():
    corners = np.array([[0, 0, 0], [2, 0, 0], [2, 1, 0], [0, 1, 0]])
    tessellator = library.Tessellator(library.Mesh(corners, [[0, 1, 2, 3]], boundary="corner"))
    made = tessellator(3 * corners, rates=[4, 2, 4, 2])
    assert (len(made.vertices), len(made.faces), len(tessellator(rates=3).faces)) == (15, 16, 18)
    assert made.vertices[:, :2] == pytest.approx(made.location_uvs * [6, 3], abs=1e-6)
    with pytest.raises(library.InputError, match="rates"):
        tessellator(rates=[1, 2])
