"""The viewport's mesh is the modifier's, whatever the cage, the settings and the other modifiers."""

import bpy
import numpy as np
from support import (
    HAS_ATTRIBUTES,
    animate,
    assert_same,
    check,
    contents,
    evaluated,
    head,
    is_fast,
    leaning,
    mirrored,
    play,
    reason,
    rigged,
    save,
    set_creases,
    settle,
    subdivide,
)

CREASES = {(100, 140): 1, (300, 340): 0.4, (500, 520): 0.2, (700, 720): 0.8}


def made(vertices, faces, edges=()):
    mesh = bpy.data.meshes.new("Cage")
    mesh.from_pydata(vertices, edges, faces)
    bpy.context.scene.collection.objects.link(item := bpy.data.objects.new("Cage", mesh))
    return item


def odd_cage():
    """Three faces on one edge, a pentagon, a triangle, two faces that share a vertex, and a loose vertex.

    Loose edges make a forked tail on a face, a bridge between two, and a ring.
    """
    faces = [(0, 1, 2, 3), (1, 0, 4, 5), (0, 1, 6, 7), (3, 2, 8, 9, 10), (9, 8, 11), (11, 12, 13)]
    edges = [(9, 15), (16, 15), (16, 17), (17, 18), (17, 19), (4, 13), (20, 21), (21, 22), (22, 20)]
    item = made(np.random.default_rng(1).random((23, 3)).tolist(), faces, edges)
    item.data.uv_layers.new()
    return item


def painted(item):
    mesh, random = item.data, np.random.default_rng(0)
    for name, kind, domain, field, width in (
        ("paint", "BYTE_COLOR", "CORNER", "color", 4),
        ("tint", "FLOAT_COLOR", "POINT", "color", 4),
        ("flow", "FLOAT_VECTOR", "POINT", "vector", 3),
        ("wear", "FLOAT", "EDGE", "value", 1),
        ("part", "INT", "FACE", "value", 1),
    ):
        data = mesh.attributes.new(name, kind, domain).data
        values = random.random(len(data) * width)
        data.foreach_set(field, (7 * values).astype(np.int32) if kind == "INT" else values.astype(np.float32))
    mesh.uv_layers.new(name="second")
    mesh.uv_layers["second"].active_render = True
    for name in "skin", "eyes":
        mesh.materials.append(bpy.data.materials.new(name))
    mesh.polygons.foreach_set("material_index", [face.index % 2 for face in mesh.polygons])
    mesh.polygons.foreach_set("use_smooth", [face.index % 3 > 0 for face in mesh.polygons])
    mesh.edges.foreach_set("use_edge_sharp", [edge.index % 5 == 0 for edge in mesh.edges])
    return item


def case_levels():
    item = head()
    set_creases(item.data, CREASES)
    for level in 1, 2, 3:
        print(f"level {level}:", check(subdivide(item, level)))
    subdivide(item := odd_cage()).modifiers["Subdivision"].quality = 6
    for level in 1, 2, 5:
        check(subdivide(item, level))


def case_settings():
    bpy.ops.mesh.primitive_cylinder_add(vertices=40)  # its caps take more colours than are refined at once
    for item in bpy.context.active_object, odd_cage():
        set_creases(item.data, {(2, 5): 0.45})
        modifier = subdivide(item, 3).modifiers["Subdivision"]
        for name, value in (
            ("quality", 6),
            ("boundary_smooth", "PRESERVE_CORNERS"),
            ("use_creases", False),
            ("use_limit_surface", False),
            ("subdivision_type", "SIMPLE"),
        ):
            setattr(modifier, name, value)
            settle(item)
            check(item)


def case_attributes_and_later_modifiers():
    item = subdivide(rigged(painted(head())))
    item.material_slots[1].link = "OBJECT"
    item.material_slots[1].material = bpy.data.materials.new("own")
    play()
    check(item)
    displace = item.modifiers.new("Displace", "DISPLACE")
    displace.vertex_group, displace.direction = "Bone", "Z"
    item.modifiers.new("Array", "ARRAY")
    play()
    check(item)


def case_mirror_shape_keys_and_drivers():
    item = subdivide(rigged(leaning(mirrored(head()))))
    item.modifiers["Subdivision"].driver_add("levels").driver.expression = "1 + (frame > 5)"
    for frames in (2, 3, 4), (7, 8, 9):
        play(*frames)
        check(item)


def case_changes_in_the_middle_of_playback():
    item, render = subdivide(rigged(head())), bpy.context.scene.render
    modifier, render.use_simplify = item.modifiers["Subdivision"], True
    for change, faces in (
        (lambda: setattr(modifier, "levels", 1), 1968),
        (lambda: setattr(modifier, "levels", 2), 7872),
        (lambda: animate(render, "simplify_subdivision", 2, 1), 1968),
        (lambda: (bpy.context.scene.animation_data_clear(), setattr(render, "use_simplify", False)), 7872),
        (lambda: animate(modifier, "levels", 2, 1), 1968),
    ):
        play(2, 3, 4, 5, 1)
        assert is_fast(item)
        change()
        play(1, 2, 3, 11)
        assert len(evaluated(item).data.polygons) == faces


def case_faces_that_change_with_the_frame():
    """Mirror stops merging once the shape key pulls the halves apart."""
    for later in None, "DECIMATE":
        play(1)
        item = subdivide(leaning(mirrored(head())), 1)
        if later:
            item.modifiers.new("Later", later)
        play(1, 0)
        for frames, fast in ((7,), False), ((8, 9, 10), True), ((1,), False), ((0, 1), True), ((7,), False):
            play(*frames)
            assert len(evaluated(item).data.polygons) > 1900
            assert is_fast(item) == fast, reason(item)
        play(*range(8, 14))  # it waits longer after each change
        check(item)
        bpy.data.objects.remove(item)

    item = head()
    item.modifiers.new("Build", "BUILD").frame_duration = 20
    play(10)
    subdivide(item, 1)
    for frame in range(11, 15):
        play(frame)
        check(item, fast=False)


def case_attributes_that_change_with_the_frame():
    item = head()
    animate(item.modifiers.new("Warp", "UV_WARP"), "offset", (0, 0), (0.5, 0))
    subdivide(item)
    play()
    check(item)

    item = rigged(head())
    animate(edit := item.modifiers.new("Edit", "VERTEX_WEIGHT_EDIT"), "default_weight", 0, 1)
    edit.vertex_group, edit.use_add = item.vertex_groups.new(name="Other").name, True
    subdivide(item)
    play(8)
    check(item, fast=False)


def case_cloth():
    """The tables are made in the middle of the simulation, which must not notice."""
    for order in ("CLOTH", "SUBSURF"), ("SUBSURF", "CLOTH"):
        bpy.ops.wm.read_homefile(use_empty=True)
        for _ in range(2):
            bpy.ops.mesh.primitive_grid_add(x_subdivisions=4, y_subdivisions=4)
            sheet = bpy.context.active_object
            sheet.vertex_groups.new(name="pinned").add([0, 4], 1, "ADD")
            added = {kind: sheet.modifiers.new("Subdivision" if kind == "SUBSURF" else "Cloth", kind) for kind in order}
            added["CLOTH"].settings.vertex_group_mass = "pinned"
            added["SUBSURF"].levels, added["SUBSURF"].boundary_smooth = 1, "PRESERVE_CORNERS"
        bpy.ops.osier.convert()
        bpy.ops.wm.open_mainfile(filepath=save())
        play(*range(1, 10))
        theirs, ours = (contents(evaluated(bpy.data.objects[name])) for name in ("Grid", "Grid.001"))
        assert is_fast(bpy.data.objects["Grid.001"])
        assert ours["position"][:, 2].min() < -0.2
        assert_same(ours, theirs)


def case_what_is_left_to_blender():
    assert "no faces" in reason(subdivide(made([], [])))

    item = subdivide(head(), 1)
    item.modifiers.new("Hair", "PARTICLE_SYSTEM")
    play()
    assert "particles" in reason(item)

    item = subdivide(head(), 1)
    item.modifiers["Subdivision"].driver_add("show_viewport").driver.expression = "frame < 5"
    play(2, 3)
    check(item, fast=False)
    play(7)
    assert not any(modifier.show_viewport for modifier in item.modifiers)

    bpy.ops.mesh.primitive_cube_add()
    item = subdivide(bpy.context.active_object, 4)
    item.modifiers["Subdivision"].quality = 1
    settle(item)
    check(item, fast=False)
    assert "differs" in reason(item)


def case_vertex_creases():
    if HAS_ATTRIBUTES:
        for item, vertex in (subdivide(head()), 200), (subdivide(odd_cage()), 15):
            item.modifiers["Subdivision"].quality = 4
            settle(item)
            item.data.attributes.new("crease_vert", "FLOAT", "POINT")
            for value in 1, 0.4:
                item.data.attributes["crease_vert"].data[vertex].value = value
                item.data.update()
                check(item, tolerance=5e-4)
