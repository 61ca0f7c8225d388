"""Times the Blender add-on beside the CPU modifier, and exits with 1 if it misses a target.

    python in_blender.py ZIP CAGE.obj ...                     # with a Python that has bpy
    blender -b --factory-startup -P in_blender.py -- ZIP CAGE.obj ...

It installs the add-on, so point HOME at an empty folder. The two sides take turns, and each figure is a median.
"""

import argparse
import sys
import time
from pathlib import Path

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).parent))  # which Blender does not do for a script
import targets

IDLE_NOISE = 0.05  # ms
TURNS, STEPS = 3, 5  # each side's turns, and the frames or edits in a turn


def install(path):
    if bpy.app.version >= (4, 2, 0):
        bpy.ops.extensions.package_install_files(filepath=path, repo="user_default", enable_on_install=True)
    else:
        bpy.ops.preferences.addon_install(filepath=path)
        bpy.ops.preferences.addon_enable(module="osier_blender")


def character(path):
    """The cage, skinned to a chain of 12 bones that bends, with up to four weights at a vertex."""
    bpy.ops.wm.obj_import(filepath=str(path))
    item = bpy.context.selected_objects[0]
    heights = np.array([vertex.co.y for vertex in item.data.vertices])
    joints, step = np.linspace(heights.min(), heights.max(), 12, retstep=True)
    bpy.ops.object.armature_add(rotation=item.rotation_euler, enter_editmode=True)
    rig, parent = bpy.context.active_object, None
    for number, joint in enumerate(joints):
        bone = rig.data.edit_bones.new(f"bone {number}")
        bone.head, bone.tail, bone.parent, parent = (0, joint, 0), (0, joint + step, 0), parent, bone
        group, weights = item.vertex_groups.new(name=bone.name), 1 - np.abs(heights - joint) / (2 * step)
        for vertex in np.flatnonzero(weights > 0):
            group.add([int(vertex)], weights[vertex], "ADD")
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in rig.pose.bones:
        for frame, bone.rotation_quaternion.x in (1, 0), (250, 0.1):
            bone.keyframe_insert("rotation_quaternion", frame=frame)
    item.modifiers.new("Armature", "ARMATURE").object = rig
    return item


def scene_of(make, level, with_osier):
    scene = bpy.context.window.scene = bpy.data.scenes.new("Side")
    items = make()
    for item in items:
        bpy.context.view_layer.objects.active = item
        if with_osier:
            bpy.ops.osier.subdivide(level=level)
        else:
            item.modifiers.new("Subdivision", "SUBSURF").levels = level
    return scene, items[0]


def shown(item):
    """Asks for the normals, as drawing does. Blender puts them off until then, and the modifier all of its work."""
    mesh = item.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    assert mesh.vertex_normals[0].vector.length > 0
    return mesh


def next_frame(item, turn):
    bpy.context.scene.frame_set(2 + turn)


def change_crease(item, turn):
    mesh = item.data
    if bpy.app.version >= (4, 0, 0):
        layer = mesh.attributes.get("crease_edge") or mesh.attributes.new("crease_edge", "FLOAT", "EDGE")
        layer.data[5].value = 0.3 + turn / 40
    else:
        mesh.edges[5].crease = 0.3 + turn / 40
    mesh.update()


def change_uv(item, turn):
    item.data.uv_layers[0].data[5].uv.x += 0.01
    item.data.update()


def compare(label, sides, step, clock):
    """Milliseconds with Osier, and with the modifier."""
    times = np.empty((TURNS, STEPS, 2))
    for turn in range(TURNS):
        for side, (scene, item) in enumerate(sides):
            bpy.context.window.scene = scene
            bpy.context.view_layer.update()
            for count in range(STEPS):
                start = clock()
                step(item, turn * STEPS + count)
                shown(item)
                times[turn, count, side] = 1000 * (clock() - start)
        assert sides[0][1].modifiers["Osier"].show_viewport, "Blender's modifier ran on both sides"
    points = []
    for scene, item in sides:
        bpy.context.window.scene = scene
        vertices = shown(item).vertices
        vertices.foreach_get("co", flat := np.empty(3 * len(vertices), np.float32))
        points.append(np.sort(flat.reshape(-1, 3), axis=0))  # no two spheres list their edges alike
    assert np.abs(points[0] - points[1]).max() < 1e-3 * np.linalg.norm(np.ptp(points[1], axis=0))
    ours, theirs = np.median(times, axis=(0, 1))
    print(f"{label}: {ours:.2f} ms, modifier {theirs:.2f} ms")
    return ours, theirs


def crowd():
    for index in range(20):
        bpy.ops.mesh.primitive_uv_sphere_add(segments=64, ring_count=32, location=(3 * index, 0, 0))
    return list(bpy.context.scene.objects)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("addon", type=lambda name: str(Path(name).resolve()))
    parser.add_argument("cages", type=Path, nargs="+", help="OBJ files with UVs")
    parser.add_argument("--levels", type=int, nargs="+", default=[2, 3, 4])
    parser.add_argument("--cpu-time", action="store_true", help="of all threads together, for a busy machine")
    args = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else None)
    clock = time.process_time if args.cpu_time else time.perf_counter
    install(args.addon)
    print("Blender", bpy.app.version_string)
    for path in args.cages:
        for level in args.levels:
            bpy.ops.wm.read_homefile(use_empty=True)
            sides = [scene_of(lambda: [character(path)], level, side) for side in (True, False)]  # noqa: B023
            for name, step, target in (
                ("playback", next_frame, 5),
                ("a UV", change_uv, 1),
                ("a crease", change_crease, 1),
            ):
                ours, theirs = compare(f"{path.stem} {level}, {name}", sides, step, clock)
                targets.judge("    times as fast", theirs / ours, ">=", target)
    bpy.ops.wm.read_homefile(use_empty=True)
    sides = [scene_of(crowd, 2, side) for side in (True, False)]
    ours, theirs = compare("20 objects at rest", sides, next_frame, clock)
    targets.judge("    ms more", ours - theirs, "<=", IDLE_NOISE)
    sys.exit(targets.exit_status())


main()
