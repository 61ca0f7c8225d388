"""Libraries, instances, several scenes, and files."""

from pathlib import Path

import bpy
from support import (
    animate,
    assert_same,
    check,
    contents,
    disable,
    enable,
    evaluated,
    head,
    holders,
    is_fast,
    leaning,
    play,
    rigged,
    save,
    subdivide,
)


def asset(link=True):
    """A rigged head in a collection of another file, and its mesh in frame 7."""
    bpy.context.scene.collection.children.link(bpy.data.collections.new("Asset"))
    bpy.context.view_layer.active_layer_collection = bpy.context.view_layer.layer_collection.children["Asset"]
    item = subdivide(rigged(head()))
    play()
    expected, path = contents(evaluated(item)), save("library.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(path, link=link) as (_, wanted):
        wanted.collections = ["Asset"]
    return wanted.collections[0], expected


def check_heads(expected, count):
    play()
    meshes = []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.object.type == "MESH":
            meshes.append(contents(instance.object))
            assert instance.object.original.modifiers["Osier"].show_viewport
    assert len(meshes) == count
    for mesh in meshes:
        assert_same(mesh, expected)


def survive(expected, count):
    """Undoing to before there were tables, reloading the library, and saving."""
    bpy.ops.ed.undo_push(message="Before")
    check_heads(expected, count)
    bpy.ops.object.empty_add()
    bpy.ops.ed.undo_push(message="After")
    for step in bpy.ops.ed.undo, bpy.ops.ed.redo, lambda: bpy.data.libraries[0].reload():
        step()
        check_heads(expected, count)
    path = save()
    check_heads(expected, count)
    bpy.ops.wm.open_mainfile(filepath=path)
    assert not holders()
    check_heads(expected, count)


def case_linked_and_instanced():
    collection, expected = asset()
    bpy.context.scene.collection.children.link(collection)
    bpy.ops.object.collection_instance_add(collection="Asset", location=(3, 0, 0))
    survive(expected, 2)


def case_overridden():
    collection, expected = asset()
    bpy.context.scene.collection.children.link(collection)
    for _ in range(2):
        collection.override_hierarchy_create(bpy.context.scene, bpy.context.view_layer)
    bpy.context.scene.collection.children.unlink(collection)
    survive(expected, 2)
    first, second = (item for item in bpy.context.scene.objects if item.type == "MESH")
    first.override_library.is_system_override = False
    first.osier.level = 1
    names = first.name, second.name
    bpy.ops.wm.open_mainfile(filepath=save())
    play()
    first, second = (bpy.data.objects[name, None] for name in names)
    assert is_fast(first)
    assert [len(evaluated(item).data.polygons) for item in (first, second)] == [1968, 7872]


def case_appended():
    collection, expected = asset(link=False)
    assert len(bpy.data.objects) == 2
    bpy.context.scene.collection.children.link(collection)
    check_heads(expected, 1)


def case_scenes_view_layers_and_simplify():
    item, window = subdivide(leaning(head()), 3), bpy.context.window
    first, second = window.scene, bpy.data.scenes.new("Second")
    second.collection.objects.link(item)
    second.render.use_simplify, second.render.simplify_subdivision = True, 2
    layer = first.view_layers.new("Second")
    for scene, faces in (second, 7872), (first, 31488), (second, 7872), (first, 31488):
        window.scene = scene
        assert len(evaluated(item).data.polygons) == faces
        play()
        assert is_fast(item)
    window.view_layer = layer
    play(4, 5)
    check(item)
    first.render.use_simplify, first.render.simplify_subdivision = True, 0
    assert len(evaluated(item).data.polygons) == 500


def case_files_are_small_and_right_without_the_add_on():
    item = rigged(head())
    item.modifiers.new("Subdivision", "SUBSURF").levels = 3
    plain = Path(save()).stat().st_size
    item.select_set(True)
    bpy.ops.osier.convert()
    play()
    expected, path = contents(evaluated(item)), save()
    print(f"{Path(path).stat().st_size:,} bytes, modifier {plain:,}")
    assert Path(path).stat().st_size < 2 * plain
    play()
    check(item)
    disable()
    try:
        assert not holders()
        assert_same(contents(evaluated(item)), expected)
        bpy.ops.wm.open_mainfile(filepath=path)
        assert_same(contents(evaluated(bpy.data.objects["Suzanne"])), expected)
    finally:
        enable()
    play()
    check(bpy.data.objects["Suzanne"])


def case_a_surface_with_another_object_for_its_cage():
    cage = leaning(head())
    cage.data.materials.append(None)
    cage.material_slots[0].link = "OBJECT"
    cage.material_slots[0].material = bpy.data.materials.new("own")
    item = bpy.data.objects.new("Surface", bpy.data.meshes.new("Surface"))
    bpy.context.scene.collection.objects.link(item)
    item.osier.level, item.osier.boundary = 1, "CORNER"
    item.osier.cage = cage
    play()
    check(item)
    assert (len(evaluated(item).data.polygons), item.osier.boundary) == (1968, "CORNER")
    assert contents(evaluated(item))["materials"] == ["own"]
    play()
    cage.data.uv_layers[0].data[40].uv.x += 0.1
    check(item)
    animate(cage.modifiers.new("Warp", "UV_WARP"), "offset", (0, 0), (0.5, 0))
    play()
    check(item)
