"""Run by Blender: saves an animated scene with one add-on, or opens it with another and compares a later frame."""

import os
from pathlib import Path

import bpy
import numpy as np
from mathutils.kdtree import KDTree

SCENE, AGAIN = (str(Path(name).resolve()) for name in ("scene.blend", "again.blend"))
STEP = os.environ["OSIER_STEP"]


def points_at(frame):
    """Of what is drawn solid."""
    bpy.context.scene.frame_set(frame)
    shown = (instance.object for instance in bpy.context.evaluated_depsgraph_get().object_instances)
    solid = (item for item in shown if item.type == "MESH" and item.display_type != "WIRE")
    return np.array([vertex.co[:] for item in solid for vertex in item.data.vertices])


def check_frame():
    """The vertices now come in the modifier's order."""
    points, expected = points_at(20), np.load("later.npy")
    assert points.shape == expected.shape
    tree = KDTree(len(points))
    for index, point in enumerate(points):
        tree.insert(point, index)
    tree.balance()
    assert max(tree.find(point)[2] for point in expected) < 1e-5


if bpy.app.version >= (4, 2, 0):
    bpy.ops.extensions.package_install_files(
        filepath=os.environ["OSIER_ZIP"], repo="user_default", enable_on_install=True
    )
else:
    bpy.ops.preferences.addon_install(filepath=os.environ["OSIER_ZIP"])
    bpy.ops.preferences.addon_enable(module="osier_blender")
bpy.ops.wm.read_homefile(use_empty=True)
if STEP == "save":
    bpy.ops.mesh.primitive_monkey_add()
    cage = bpy.context.active_object
    cage.data.materials.append(bpy.data.materials.new("Skin"))
    cage.shape_key_add()
    key = cage.shape_key_add()
    key.data[200].co.z += 0.5
    for frame, key.value in (1, 0), (30, 1):
        key.keyframe_insert("value", frame=frame)
    bpy.ops.osier.subdivide(level=1)
    settings = cage.children[0].osier
    settings.limit, settings.boundary, settings.uv_smooth = False, "CORNER", "SMOOTH_ALL"
    np.save("later.npy", points_at(20))
    assert np.abs(points_at(1) - np.load("later.npy")).max() > 0.01
    bpy.ops.wm.save_as_mainfile(filepath=SCENE)
else:
    with bpy.data.libraries.load(SCENE, link=True) as (found, wanted):
        wanted.objects = found.objects
    for item in wanted.objects:
        bpy.context.scene.collection.objects.link(item)
    bpy.context.view_layer.update()
    check_frame()

    for path in SCENE, AGAIN:
        bpy.ops.wm.open_mainfile(filepath=path)
        check_frame()
        points_at(5)
        check_frame()
        smooth = bpy.data.objects["Suzanne Osier"]
        settings = smooth.osier
        assert (settings.level, settings.limit, settings.boundary) == (1, False, "CORNER")
        assert (settings.uv_smooth, settings.cage) == ("SMOOTH_ALL", bpy.data.objects["Suzanne"])
        assert [modifier.show_viewport for modifier in smooth.modifiers] == [True, False, True]
        assert smooth.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.materials[0].name == "Skin"
        bpy.ops.wm.save_as_mainfile(filepath=AGAIN, copy=True)
    bpy.context.view_layer.objects.active = smooth
    for item in smooth, smooth.parent:
        item.select_set(True)
    assert bpy.ops.osier.apply() == {"FINISHED"}
    check_frame()
    assert not smooth.modifiers
print(f"{STEP}: done")
