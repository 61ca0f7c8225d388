"""What we write, as Debian's Blender imports it."""

import subprocess

import numpy as np
import osier as package
from scipy.spatial import cKDTree

START = """
import bpy, numpy as np
np.bool = bool  # which the glTF add-on of Blender 3.4 needs, and its NumPy lacks
bpy.ops.wm.read_factory_settings(use_empty=True)

def save_pose(name):
    bpy.context.scene.frame_set(10)
    body = bpy.data.objects["Cube"].evaluated_get(bpy.context.evaluated_depsgraph_get())
    np.save(name, [body.matrix_world @ vertex.co for vertex in body.data.vertices])
"""

# Two joints bend a cube, and a shape key pulls at a corner.
EXPORT = """
bpy.ops.object.armature_add(enter_editmode=True)
rig = bpy.context.object
rig.data.edit_bones.new("tip").tail = 0, 0, 2
bpy.ops.object.mode_set()
bpy.ops.mesh.primitive_cube_add()
body = bpy.context.object
body.parent, body.modifiers.new("skin", "ARMATURE").object = rig, rig
for name, side in ("Bone", -1), ("tip", 1):
    body.vertex_groups.new(name=name).add([v.index for v in body.data.vertices if v.co.z == side], 1, "ADD")
body.shape_key_add()
key = body.shape_key_add()
key.data[0].co.x -= 1
key.value = 1
for frame in 0, 10:
    rig.pose.bones["tip"].location.x = frame / 5
    rig.pose.bones["tip"].keyframe_insert("location", frame=frame)
bpy.ops.export_scene.gltf(filepath="cage.glb")
body.modifiers.new("smooth", "SUBSURF").levels = 2
body.modifiers["smooth"].use_limit_surface = False
save_pose("theirs")
"""

IMPORT = """
bpy.ops.import_scene.gltf(filepath="smooth.gltf")
save_pose("ours")
(bpy.ops.wm.ply_import if bpy.app.version >= (4,) else bpy.ops.import_mesh.ply)(filepath="smooth.ply")
np.save("uvs", [corner.uv for corner in bpy.context.object.data.uv_layers[0].data])
"""


def test_a_character_moves_as_its_subdivided_cage_and_a_ply_keeps_its_uvs(osier, tmp_path):
    def blender(script):
        command = ["blender", "--background", "--factory-startup", "--python-exit-code", "1", "--python-expr"]
        settings = {"HOME": tmp_path, "PATH": "/usr/bin:/bin"}
        subprocess.run([*command, START + script], cwd=tmp_path, env=settings, check=True, timeout=300)

    blender(EXPORT)
    for output in "smooth.gltf", "smooth.ply", "smooth.obj":
        osier("subdivide", "cage.glb", "--quads", "-o", output)
    blender(IMPORT)
    ours, theirs = np.load(tmp_path / "ours.npy"), np.load(tmp_path / "theirs.npy")
    assert theirs[:, 0].max() > 2  # so it has moved
    assert max(cKDTree(ours).query(theirs)[0].max(), cKDTree(theirs).query(ours)[0].max()) < 1e-5
    mesh = package.Mesh.read(tmp_path / "smooth.obj")
    np.testing.assert_allclose(np.load(tmp_path / "uvs.npy"), mesh.uvs[mesh.face_uvs], atol=1e-6)
