"""Edits show at once and are never lost, and the operators do what they say."""

import bmesh
import bpy
import numpy as np
from shapes import CREASES, painted
from support import (
    addon,
    assert_same,
    check,
    contents,
    evaluated,
    get,
    head,
    holders,
    is_fast,
    leaning,
    mirrored,
    play,
    reason,
    rigged,
    select,
    set_creases,
    settle,
    subdivide,
)


def kinds(item):
    evaluated(item)
    return [modifier.type for modifier in item.modifiers]


def case_creases_and_uvs_are_worked_in():
    for item in head(), mirrored(head()):
        subdivide(item, 3).modifiers["Subdivision"].quality = 4
        settle(item)
        surface = addon().nodes.get_input(item.modifiers["Osier"], "Surface")
        set_creases(item.data, {(100, 140): 1, (300, 340): 0.4})
        check(item)
        item.data.uv_layers[0].data[40].uv.x += 0.1
        play(8)  # with no update of its own
        check(item)
        assert addon().nodes.get_input(item.modifiers["Osier"], "Surface") == surface


def case_uv_modes():
    bpy.ops.mesh.primitive_torus_add(major_segments=8, minor_segments=5)
    item = subdivide(bpy.context.active_object, 3)
    for mode in addon().meshes.UV_MODES:
        item.osier.uv_smooth = mode
        settle(item)
        item.data.uv_layers[0].data[40].uv.x += 0.02
        check(item, tolerance=1e-3 if mode == "SMOOTH_ALL" else 1e-5)  # there the two meet only at deeper levels


def case_other_edits():
    item = subdivide(rigged(painted(head())), 1)
    mesh = item.data
    for edit in (
        lambda: item.vertex_groups[0].add([3, 4], 0.5, "REPLACE"),
        lambda: setattr(item.vertex_groups[0], "name", "Renamed"),
        lambda: setattr(mesh.attributes["tint"].data[3], "color", (1, 0, 0, 1)),
        lambda: setattr(mesh.polygons[0], "use_smooth", True),
        lambda: setattr(mesh.edges[1], "use_edge_sharp", True),
        lambda: setattr(item.material_slots[0], "material", bpy.data.materials.new("other")),
        lambda: setattr(mesh.uv_layers[0], "active_render", True),
        lambda: mesh.flip_normals(),
    ):
        edit()
        check(item, fast=False)
        play()
        check(item)
    mesh.vertices[3].co.z += 0.2
    check(item)
    assert len(holders()) == 2


def case_edit_mode():
    item = subdivide(rigged(painted(head())))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="DESELECT")
    for edge in list(bmesh.from_edit_mesh(item.data).edges)[100:120]:
        edge.select_set(True)
    bpy.ops.transform.translate(value=(0, 0, 0.1))
    bpy.ops.transform.edge_crease(value=1)
    assert is_fast(item), reason(item)
    edited = get(evaluated(item).data.vertices, "co", np.float32, 3)
    bpy.ops.object.mode_set(mode="OBJECT")
    check(item)
    assert contents(evaluated(item))["crease_edge"].sum() >= 80
    np.testing.assert_allclose(edited, contents(evaluated(item))["position"], atol=1e-5)

    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide()
    assert not is_fast(item)
    bpy.ops.object.mode_set(mode="OBJECT")
    play()
    check(item)
    bpy.ops.object.mode_set(mode="WEIGHT_PAINT")
    assert not is_fast(item)
    bpy.ops.object.mode_set(mode="OBJECT")
    assert is_fast(item)


def case_duplicating_renaming_and_deleting():
    item = subdivide(leaning(head()))
    bpy.ops.object.duplicate(linked=True)
    linked = bpy.context.active_object
    bpy.ops.object.duplicate()
    copy = bpy.context.active_object
    item.name, item.data.name = "Renamed", "Renamed"
    play()
    assert len(holders()) == 2
    set_creases(copy.data, CREASES)
    linked.osier.level = 1
    play()
    for each in item, linked, copy:
        check(each)
    select(item, linked, copy)
    bpy.ops.object.delete()
    play()
    assert not bpy.data.objects


def case_undoing():
    leaning(head())
    states = []
    for step in (
        lambda item: None,
        subdivide,
        lambda item: set_creases(item.data, {(100, 140): 1}),
        lambda item: setattr(item.osier, "level", 1),
    ):
        step(bpy.data.objects["Suzanne"])
        bpy.ops.ed.undo_push(message="Step")  # as Blender does, before the scene is evaluated
        play(2, 3, 1)
        states.append(contents(evaluated(bpy.data.objects["Suzanne"])))
    for move, index in [(bpy.ops.ed.undo, index) for index in (2, 1, 0)] + [(bpy.ops.ed.redo, i) for i in (1, 2, 3)]:
        move()
        assert_same(contents(evaluated(bpy.data.objects["Suzanne"])), states[index])
        play(2, 3, 1)
        assert not index or is_fast(bpy.data.objects["Suzanne"])


def case_one_of_the_two_modifiers():
    item = subdivide(head(), 1)
    item.modifiers["Subdivision"].show_viewport = True
    check(item)
    item.modifiers["Osier"].show_viewport = False
    assert len(evaluated(item).data.polygons) == 500
    item.modifiers["Osier"].show_viewport = True
    check(item)

    item.modifiers.new("Solidify", "SOLIDIFY")
    bpy.ops.object.modifier_move_up(modifier="Solidify")
    check(item, fast=False)
    bpy.ops.object.modifier_move_up(modifier="Solidify")
    settle(item)
    check(item)

    for operator, name, left, faces in (
        (bpy.ops.object.modifier_remove, "Subdivision", [], 500),
        (bpy.ops.object.modifier_remove, "Osier", ["SUBSURF"], 1968),
        (bpy.ops.object.modifier_apply, "Osier", [], 1968),
    ):
        item = subdivide(head(), 1)
        operator(modifier=name)
        assert (kinds(item), len(evaluated(item).data.polygons)) == (left, faces), name


def case_converting_and_applying():
    items = [rigged(head()), leaning(head())]
    for item in items:
        modifier = item.modifiers.new("Subdivision", "SUBSURF")
        modifier.levels, modifier.render_levels, modifier.uv_smooth = 2, 3, "SMOOTH_ALL"
    items[0].modifiers.new("Array", "ARRAY")
    before = [(kinds(item), contents(evaluated(item))) for item in items]
    select(*items, bpy.data.objects["Armature"])
    assert bpy.ops.osier.convert() == {"FINISHED"}
    assert kinds(items[0]) == ["ARMATURE", "SUBSURF", "NODES", "ARRAY"]
    for item in items:
        check(item)
        assert (item.osier.level, item.osier.render_level, item.osier.uv_smooth) == (2, 3, "SMOOTH_ALL")
    assert bpy.ops.osier.revert() == {"FINISHED"}
    for item, (own, mesh) in zip(items, before, strict=True):
        assert kinds(item) == own
        assert_same(contents(evaluated(item)), mesh, 0)

    bpy.ops.osier.convert()
    assert bpy.ops.osier.apply() == {"FINISHED"}
    assert (kinds(items[0]), len(items[0].data.polygons)) == (["ARMATURE", "ARRAY"], 7872)
    assert_same(contents(evaluated(items[0])), before[0][1])
    play()
    check(items[1])  # its shape keys would have been lost
    select(items[1])
    assert bpy.ops.osier.remove() == {"FINISHED"}
    assert not kinds(items[1])


def case_applying_to_one_of_two_linked_duplicates():
    item = subdivide(head(), 1)
    bpy.ops.object.duplicate(linked=True)
    assert bpy.ops.osier.apply() == {"FINISHED"}
    assert [len(own.data.polygons) for own in (item, bpy.context.active_object)] == [500, 1968]
    check(item)


def case_adaptive_subdivision_stays_last():
    item = subdivide(head(), 1)
    modifier = item.modifiers["Subdivision"]
    (modifier if hasattr(modifier, "use_adaptive_subdivision") else item.cycles).use_adaptive_subdivision = True
    item.update_tag()
    assert (kinds(item), modifier.show_viewport) == (["SUBSURF"], True)
    assert bpy.ops.osier.convert() == {"CANCELLED"}


def case_settings_of_the_object():
    item = subdivide(head(), 1)
    modifier = item.modifiers["Subdivision"]
    item.osier.level, item.osier.limit, item.osier.boundary = 2, False, "CORNER"
    assert (modifier.levels, modifier.render_levels) == (2, 2)
    assert (modifier.use_limit_surface, modifier.boundary_smooth) == (False, "PRESERVE_CORNERS")
    item.osier.render_level, item.osier.level = 3, 1
    item.osier.level = 15
    assert (modifier.levels, modifier.render_levels) == (1, 3)
    with np.testing.assert_raises_regex(RuntimeError, "past Most Vertices"):
        bpy.ops.osier.subdivide(level=10)


def case_exporting():
    """Leaves a cage and its subdivided vertices, which the test outside holds against the command line's."""
    bpy.ops.mesh.primitive_cube_add()
    item = painted(bpy.context.active_object)
    set_creases(item.data, {(0, 3): 0.4, (8, 9): 1})
    check(subdivide(item, 3))
    assert bpy.ops.osier.export_cage(filepath="cage.obj") == {"FINISHED"}
    np.save("vertices.npy", contents(evaluated(item))["position"])
