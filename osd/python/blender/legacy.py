"""Surfaces that are objects of their own, as the first release saved them.

Such an object names its cage in `osier.cage`, and that release kept its mesh filled. It stays the same object, with its
own children and modifiers, and now fetches the cage through Geometry Nodes, ahead of the usual two modifiers.
"""

from typing import Any

import bpy

from . import meshes, nodes, stack

QUALITY = 6  # that release followed finite creases all the way


def _stored_subdivision(item: Any, settings: Any) -> Any:
    """Adds a modifier with the settings that the file stores. A choice is stored as its number."""
    modifier = item.modifiers.new("Subdivision", "SUBSURF")
    modifier.levels = modifier.render_levels = settings.get("level", 2)
    modifier.quality, modifier.use_limit_surface = QUALITY, bool(settings.get("limit", True))
    modifier.boundary_smooth = ("ALL", "PRESERVE_CORNERS")[settings.get("boundary", 0)]
    modifier.uv_smooth = list(meshes.UV_MODES)[settings.get("uv_smooth", 4)]
    return modifier


def _copy_materials(item: Any, cage: Any) -> None:
    """Those that are linked to the cage's object. The rest come with its mesh."""
    for index, source in enumerate(cage.material_slots):
        if source.link == "OBJECT":
            while len(item.material_slots) <= index:
                item.data.materials.append(None)
            if (slot := item.material_slots[index]).link != "OBJECT" or slot.material != source.material:
                slot.link = "OBJECT"
                slot.material = source.material


def upgrade(item: Any) -> None:
    settings = item.osier
    if not (cage := settings.cage):
        return
    if not item.library:
        _copy_materials(item, cage)
    if settings.is_upgraded:
        return
    settings.is_upgraded = True
    if item.library:  # it may not use this file's node tree, so until its library is saved again the cage stands in
        item.hide_viewport = item.hide_render = True
        if cage.hide_render:
            _stored_subdivision(cage, settings)
            cage.display_type, cage.hide_render = "TEXTURED", False
        return
    fetch = item.modifiers.new("Osier Cage", "NODES")
    fetch.node_group = nodes.tree(nodes.FOLLOWS)
    nodes.set_input(fetch, nodes.CAGE, cage)
    stack.move(item, fetch, 0)
    subdivision = _stored_subdivision(item, settings)
    stack.move(item, subdivision, 1)
    stack.Pair.make(item, subdivision)
    if not item.data.library:
        item.data.clear_geometry()


def upgrade_all() -> None:
    """What an override refers to is left as its library has it."""
    references = {item.override_library.reference for item in bpy.data.objects if item.override_library}
    for item in list(bpy.data.objects):
        if item.type == "MESH" and item not in references:
            upgrade(item)


def set_cage(settings: Any, _context: Any) -> None:
    item = settings.id_data
    for modifier in nodes.modifiers(item, nodes.FOLLOWS):
        nodes.set_input(modifier, nodes.CAGE, settings.cage)
    if item.type == "MESH":
        upgrade(item)


def surface_of(cage: Any) -> Any:
    return next((child for child in cage.children if child.osier.cage == cage), None)
