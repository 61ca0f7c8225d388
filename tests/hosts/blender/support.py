"""Things to build scenes from, and the comparison with the modifier."""

import os
import sys
from pathlib import Path

import bpy
import numpy as np

MODULE = "bl_ext.user_default.osier" if bpy.app.version >= (4, 2, 0) else "osier_blender"
HAS_ATTRIBUTES = bpy.app.version >= (4, 0, 0)


def enable(install=False):
    if install and bpy.app.version >= (4, 2, 0):
        bpy.ops.extensions.package_install_files(filepath=os.environ["OSIER_ZIP"], repo="user_default")
    elif install:
        bpy.ops.preferences.addon_install(filepath=os.environ["OSIER_ZIP"])
    bpy.ops.preferences.addon_enable(module=MODULE)


def disable():
    bpy.ops.preferences.addon_disable(module=MODULE)


def addon():
    return sys.modules[MODULE]


def get(items, field, kind, *shape):
    array = np.empty((len(items), *shape), kind)
    items.foreach_get(field, array.ravel())
    return array


def select(*items):
    for item in bpy.context.view_layer.objects:
        if item:
            item.select_set(item in items)
    bpy.context.view_layer.objects.active = items[0]


def head():
    bpy.ops.mesh.primitive_monkey_add()
    return bpy.context.active_object


def subdivide(item, level=2):
    select(item)
    assert bpy.ops.osier.subdivide(level=level) == {"FINISHED"}
    return item


def animate(owner, field, first, last):
    for frame, value in (11, last), (1, first):
        setattr(owner, field, value)
        owner.keyframe_insert(field, frame=frame)


def leaning(item):
    _, key = item.shape_key_add(name="Basis"), item.shape_key_add(name="Lean")
    for point in key.data:
        point.co.x += 0.7 * point.co.z
    animate(key, "value", 0, 1)
    return item


def rigged(item):
    bpy.ops.object.armature_add()
    rig = bpy.context.active_object
    animate(rig.pose.bones["Bone"], "location", (0, 0, 0), (1, 0.5, 0))
    group = item.vertex_groups.new(name="Bone")
    for vertex in item.data.vertices:
        group.add([vertex.index], max(0, vertex.co.z), "ADD")
    item.modifiers.new("Armature", "ARMATURE").object = rig
    return item


def mirrored(item):
    select(item)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.bisect(plane_co=(0, 0, 0), plane_no=(1, 0, 0), clear_inner=True)
    bpy.ops.object.mode_set(mode="OBJECT")
    item.modifiers.new("Mirror", "MIRROR")
    return item


def set_creases(mesh, values):
    """`values` maps slices, as pairs, to creases."""
    creases = np.zeros(len(mesh.edges), np.float32)
    for (first, last), value in values.items():
        creases[first:last] = value
    if HAS_ATTRIBUTES:
        layer = mesh.attributes.get("crease_edge") or mesh.attributes.new("crease_edge", "FLOAT", "EDGE")
        layer.data.foreach_set("value", creases)
    else:
        mesh.edges.foreach_set("crease", creases)
    mesh.update()


def play(*frames):
    for frame in frames or (2, 3, 7):
        bpy.context.scene.frame_set(frame)


def settle(item):
    """Has an object that does not move evaluated twice, after which it has its tables."""
    for _ in range(2):
        item.update_tag()
        bpy.context.view_layer.update()


def save(name="scene.blend"):
    bpy.ops.wm.save_as_mainfile(filepath=(path := str(Path(name).resolve())), compress=False, copy=True)
    return path


def evaluated(item):
    return item.evaluated_get(bpy.context.evaluated_depsgraph_get())


def contents(shown):
    """All that an evaluated object's mesh holds, by name."""
    mesh = shown.data
    found = {
        "position": get(mesh.vertices, "co", np.float32, 3),
        "corners": get(mesh.loops, "vertex_index", np.int32),
        "edges": get(mesh.edges, "vertices", np.int32, 2),
        "sharp": get(mesh.edges, "use_edge_sharp", bool),
        "smooth": get(mesh.polygons, "use_smooth", bool),
        "material": get(mesh.polygons, "material_index", np.int32),
        "materials": [slot.material and slot.material.name for slot in shown.material_slots],
        "rendered UVs": [layer.name for layer in mesh.uv_layers if layer.active_render],
    }
    if not HAS_ATTRIBUTES:
        found["crease_edge"] = get(mesh.edges, "crease", np.float32)
    found |= {layer.name: get(layer.data, "uv", np.float32, 2) for layer in mesh.uv_layers}
    for attribute in mesh.attributes:
        if attribute.name not in found and not attribute.name.startswith((".select", ".uv_select", ".edge", ".corner")):
            field = next(own for own in attribute.data[0].bl_rna.properties if own.identifier != "rna_type")
            kind = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": bool}[field.type]
            found[attribute.name] = get(attribute.data, field.identifier, kind, field.array_length or 1)
    for group in shown.vertex_groups:
        weights = [sum(own.weight for own in vertex.groups if own.group == group.index) for vertex in mesh.vertices]
        found[f"group {group.name}"] = np.array(weights)
    return found


def reason(item):
    return addon().follow.watch_of(item).reason


def is_fast(item):
    evaluated(item)
    return item.modifiers["Osier"].show_viewport and not item.modifiers["Subdivision"].show_viewport


def assert_same(ours, theirs, tolerance=2e-4):
    """Element by element, with positions as shares of the diagonal. It gives the largest gaps."""
    assert ours.keys() == theirs.keys(), ours.keys() ^ theirs.keys()
    gaps = {}
    for name, expected in theirs.items():
        if isinstance(expected, np.ndarray) and expected.dtype.kind == "f":
            assert ours[name].shape == expected.shape, f"{name}: {ours[name].shape}, not {expected.shape}"
            scale = np.linalg.norm(np.ptp(expected, axis=0)) if name == "position" else 1
            gaps[name] = float(np.abs(ours[name] - expected).max() / scale)
            assert gaps[name] <= tolerance, f"{name} differs by {gaps[name]:.1e}"
        else:
            assert np.array_equal(ours[name], expected), f"{name} differs"
    return gaps


def check(item, fast=True, tolerance=2e-4):
    """Holds what the viewport shows against a copy that has only Blender's modifier. `fast` says whose it must be."""
    ours = contents(evaluated(item))
    assert is_fast(item) == fast, reason(item)
    twin = item.copy()
    twin.modifiers.remove(twin.modifiers["Osier"])
    twin.modifiers["Subdivision"].show_viewport = True
    bpy.context.scene.collection.objects.link(twin)
    theirs = contents(evaluated(twin))
    bpy.data.objects.remove(twin)
    return assert_same(ours, theirs, tolerance)


def holders():
    return [item for item in bpy.data.objects if item.name.startswith(".Osier")]
