import numpy as np
import osier as package
import pytest


@pytest.fixture
def asset(osier, painted, tmp_path):
    (tmp_path / "models.mtl").write_text("newmtl red\nKd 1 0 0\n")
    osier("subdivide", painted, "--level", 0, "--normals", "-o", "in.glb")
    return tmp_path / "in.glb"


def test_it_writes_the_command_s_file(osier, asset, tmp_path):
    osier("subdivide", asset, "--quads", "--hard-edges", "--limit", "-o", "command.glb")
    package.Scene.read(asset, quads=True, hard_edges=True).subdivide(limit=True).write(tmp_path / "python.glb")
    assert (tmp_path / "python.glb").read_bytes() == (tmp_path / "command.glb").read_bytes()


def test_one_mesh_is_replaced_and_the_rest_are_kept(asset, tmp_path):
    scene = package.Scene.read(asset, hard_edges=True)
    assert [mesh.name for mesh in scene.meshes] == ["a", "b", "b"]
    assert np.array_equal(scene.meshes[0].transforms, [np.eye(4)])
    made = package.tessellate(scene.meshes[0].cage, rates=2)
    scene.replace(0, made)
    scene.write(tmp_path / "out.glb")
    with pytest.warns(package.LeftOutWarning) as said:
        whole = package.Mesh.read(tmp_path / "out.glb")
    assert any("materials' settings" in str(warning.message) for warning in said)
    assert len(whole.face_sizes) == len(made.faces) + sum(len(mesh.cage.face_sizes) for mesh in scene.meshes[1:])


def test_a_mesh_that_lacks_the_cage_s_data_is_refused(asset):
    scene = package.Scene.read(asset, hard_edges=True)
    with pytest.raises(package.InputError, match="COLOR_0: the mesh that is to replace it lacks"):
        scene.replace(0, scene.meshes[0].cage.replace(attributes=()))
    with pytest.raises(package.InputError, match="index must be"):
        scene.replace(3, scene.meshes[0].cage)
    with pytest.raises(package.InputError, match=r"as \.glb"):
        scene.write(asset.with_suffix(".obj"))
