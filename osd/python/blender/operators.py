"""Subdividing, converting either way, applying, and exporting a cage."""

from typing import Any

import bpy
import numpy as np
from bpy.props import IntProperty, StringProperty
from bpy_extras.io_utils import ExportHelper

from . import follow, legacy, meshes, nodes, settings, stack
from .engine import osier
from .settings import properties
from .stack import Pair


def subdivided(item: Any) -> Any:
    """The mesh object that has, or would get, the modifiers for this one."""
    if item is None or item.type != "MESH":
        return None
    return item if Pair.find(item) else legacy.surface_of(item) or item


def _chosen(context: Any) -> list[Any]:
    items = [context.active_object] if not context.selected_objects else context.selected_objects
    return list(dict.fromkeys(filter(None, map(subdivided, items))))


def _check_editable(item: Any, modifier: Any = None) -> None:
    if item.library:
        raise RuntimeError("it is linked from a library")
    if modifier and item.override_library and modifier.is_override_data:
        raise RuntimeError("its modifiers belong to a library")


def _start(pair: Pair, context: Any) -> None:
    pair.join()
    follow.update(pair, context.evaluated_depsgraph_get(), at_once=True)


class Subdivide(bpy.types.Operator):
    """Add a Subdivision Surface modifier that Osier speeds up, or set its level"""

    bl_idname, bl_label, bl_options = "osier.subdivide", "Subdivide", {"REGISTER", "UNDO"}
    __annotations__ = properties(level=IntProperty(name="Level", default=2, min=1, max=15, soft_max=6))

    @classmethod
    def poll(cls, context: Any) -> bool:
        return (item := subdivided(context.active_object)) is not None and not item.library

    def execute(self, context: Any) -> set[str]:
        item = subdivided(context.active_object)
        if reason := settings.refusal(item, self.level):
            self.report({"ERROR"}, reason)
            return {"CANCELLED"}
        if pair := Pair.find(item):
            settings.set_level(pair.blenders, self.level)
        else:
            modifier = item.modifiers.new("Subdivision", "SUBSURF")
            modifier.levels = modifier.render_levels = self.level
            pair = Pair.make(item, modifier)
        _start(pair, context)
        return {"FINISHED"}


class _ForEach(bpy.types.Operator):
    """Acts on each selected object that it suits, and names those that it cannot change."""

    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012

    @staticmethod
    def suits(item: Any) -> bool:
        return Pair.find(item) is not None

    @classmethod
    def poll(cls, context: Any) -> bool:
        return any(map(cls.suits, _chosen(context)))

    def execute(self, context: Any) -> set[str]:
        changed = False
        for item in filter(self.suits, _chosen(context)):
            try:
                self.change(item, context)
                changed = True
            except RuntimeError as error:  # which Blender's own operators raise too
                self.report({"WARNING"}, f"{item.name} is unchanged: {str(error).removeprefix('Error: ').strip()}")
        return {"FINISHED" if changed else "CANCELLED"}


class Convert(_ForEach):
    """Have Osier speed up the last Subdivision Surface modifier of each selected object"""

    bl_idname, bl_label = "osier.convert", "Convert to Osier"

    @staticmethod
    def suits(item: Any) -> bool:
        return stack.last_subdivision(item) is not None

    def change(self, item: Any, context: Any) -> None:
        _check_editable(item)
        if not (pair := Pair.find(item)):
            modifier = stack.last_subdivision(item)
            if stack.is_adaptive(item, modifier):
                raise RuntimeError("adaptive subdivision must stay the last modifier")
            if modifier != item.modifiers[-1]:
                _check_editable(item, item.modifiers[item.modifiers.find(modifier.name) + 1])
            pair = Pair.make(item, modifier)
        _start(pair, context)


class Revert(_ForEach):
    """Leave the selected objects with only Blender's Subdivision Surface modifier"""

    bl_idname, bl_label = "osier.revert", "Convert to Modifier"

    def change(self, item: Any, _context: Any) -> None:
        if pair := Pair.find(item):
            _check_editable(item, pair.ours)
            pair.remove()
            follow.watches.pop(item.as_pointer(), None)


class Apply(_ForEach):
    """Make the subdivided mesh of each selected object its own, at the viewport's level"""

    bl_idname, bl_label = "osier.apply", "Apply"

    def change(self, item: Any, context: Any) -> None:
        if pair := Pair.find(item):
            _check_editable(item, pair.ours)
            names = [modifier.name for modifier in (*nodes.modifiers(item, nodes.FOLLOWS), pair.blenders)]
            with follow.paused(), context.temp_override(object=item, active_object=item):
                pair.show(ours=False)
                for name in names:  # Blender refuses a mesh with shape keys, and says why
                    bpy.ops.object.modifier_apply(modifier=name, single_user=True)
            for modifier in nodes.modifiers(item, nodes.SUBDIVIDES):
                item.modifiers.remove(modifier)
            item.osier.cage = None
            follow.watches.pop(item.as_pointer(), None)


class Remove(bpy.types.Operator):
    """Remove the subdivision, and show the cage again"""

    bl_idname, bl_label, bl_options = "osier.remove", "Remove", {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        pair = Pair.find(subdivided(context.active_object))
        return bool(
            pair and not pair.item.library and not (pair.item.override_library and pair.blenders.is_override_data)
        )

    def execute(self, context: Any) -> set[str]:
        item = subdivided(context.active_object)
        if cage := item.osier.cage:
            cage.display_type, cage.hide_render = "TEXTURED", False
            bpy.data.objects.remove(item)
        elif pair := Pair.find(item):
            pair.remove()
            item.modifiers.remove(pair.blenders)
        return {"FINISHED"}


class Export(bpy.types.Operator, ExportHelper):
    """Write the active cage as OBJ with its crease tags and Y up, for osier and osier-view"""

    bl_idname, bl_label, filename_ext = "osier.export_cage", "Export Cage", ".obj"
    __annotations__ = properties(filter_glob=StringProperty(default="*.obj", options={"HIDDEN"}))

    @classmethod
    def poll(cls, context: Any) -> bool:
        return subdivided(context.active_object) is not None

    def execute(self, context: Any) -> set[str]:
        item = subdivided(context.active_object)
        source = item.osier.cage or item
        source.update_from_editmode()
        mesh = source.data.copy()  # whose arrays can be read in edit mode too
        cage, positions = meshes.Cage.read(mesh), meshes.positions(mesh)
        materials = meshes.get(mesh.polygons, "material_index", np.int32)
        bpy.data.meshes.remove(mesh)
        options: dict[str, Any] = {"boundary": item.osier.boundary.lower()}
        options["uv_interpolation"] = meshes.UV_MODES[item.osier.uv_smooth]
        if cage.uv_layers:
            options["uvs"], options["face_uvs"] = cage.channel(source.data.uv_layers.active.name)
        if names := [slot.name or "None" for slot in source.material_slots]:
            options |= {"materials": names, "face_materials": materials.clip(0, len(names) - 1)}
        try:
            cage.to_osier(positions[:, [0, 2, 1]] * (1, 1, -1), cage.sharpness(), **options).write(self.filepath)
        except osier.OsierError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


CLASSES = (Subdivide, Convert, Revert, Apply, Remove, Export)
