"""The settings, the operators and the panel."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, PointerProperty, StringProperty
from bpy_extras.io_utils import ExportHelper

from . import follow, meshes
from .engine import osier

UV_LABELS = (
    "None",
    "Keep Corners",
    "Keep Corners, Junctions",
    "Keep Corners, Junctions, Concave",
    "Keep Boundaries",
    "All",
)


def _changed(settings: Any, context: Any) -> None:
    if settings.cage:
        follow.update(settings.id_data, context.evaluated_depsgraph_get())


def _properties(**properties: Any) -> dict[str, Any]:
    """Blender reads a class's properties from its annotations."""
    return properties


class Settings(bpy.types.PropertyGroup):
    """On a refined object. The defaults are the Subdivision Surface modifier's."""

    __annotations__ = _properties(
        cage=PointerProperty(
            name="Cage",
            type=bpy.types.Object,
            poll=lambda own, other: other.type == "MESH" and other != own.id_data,
            update=_changed,
        ),
        level=IntProperty(name="Level", default=2, min=1, max=15, soft_max=6, update=_changed),
        limit=BoolProperty(name="Use Limit Surface", default=True, update=_changed),
        boundary=EnumProperty(
            name="Boundary Smooth", items=[("EDGE", "All", ""), ("CORNER", "Keep Corners", "")], update=_changed
        ),
        uv_smooth=EnumProperty(
            name="UV Smooth",
            items=[(key, label, "") for key, label in zip(meshes.UV_MODES, UV_LABELS, strict=True)],
            default="PRESERVE_BOUNDARIES",
            update=_changed,
        ),
        most_vertices=IntProperty(
            name="Most Vertices", description="A level with more is refused", default=50_000_000, min=1, update=_changed
        ),
    )


def _pair(context: Any) -> tuple[Any, Any]:
    """The active cage and its refined object, whichever of them is active; None for what is not there."""
    active = context.active_object
    if active is None or active.type != "MESH":
        return None, None
    if active.osier.cage:
        return active.osier.cage, active
    return active, next((child for child in active.children if child.osier.cage == active), None)


class Subdivide(bpy.types.Operator):
    """Add a smooth surface that follows the active mesh"""

    bl_idname, bl_label, bl_options = "osier.subdivide", "Subdivide", {"REGISTER", "UNDO"}
    __annotations__ = _properties(level=IntProperty(name="Level", default=2, min=1, max=15, soft_max=6))

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _pair(context)[0] is not None

    def execute(self, context: Any) -> set[str]:
        cage, target = _pair(context)
        if is_new := target is None:
            target = bpy.data.objects.new(f"{cage.name} Osier", bpy.data.meshes.new(f"{cage.name} Osier"))
        target.osier.level = self.level
        if is_new:
            target.osier.cage = cage
        if error := follow.errors.get(target.data.as_pointer()):
            if is_new:
                bpy.data.meshes.remove(target.data)
            self.report({"ERROR"}, error)
            return {"CANCELLED"}
        if is_new:
            cage.users_collection[0].objects.link(target)
            target.parent = cage
            cage.display_type, cage.hide_render = "WIRE", True
            context.scene.render.use_lock_interface = True  # Blender asks this of handlers that change meshes
        return {"FINISHED"}


class Remove(bpy.types.Operator):
    """Delete the smooth surface, and show the cage again"""

    bl_idname, bl_label, bl_options = "osier.remove", "Remove", {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _pair(context)[1] is not None

    def execute(self, context: Any) -> set[str]:
        cage, target = _pair(context)
        cage.display_type, cage.hide_render = "TEXTURED", False
        bpy.data.objects.remove(target)
        return {"FINISHED"}


class Export(bpy.types.Operator, ExportHelper):
    """Write the active cage as OBJ with its crease tags and Y up, for osier and osier-view"""

    bl_idname, bl_label, filename_ext = "osier.export_cage", "Export Cage", ".obj"
    __annotations__ = _properties(filter_glob=StringProperty(default="*.obj", options={"HIDDEN"}))

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _pair(context)[0] is not None

    def execute(self, context: Any) -> set[str]:
        source, target = _pair(context)
        source.update_from_editmode()
        mesh = source.data.copy()  # whose arrays can be read in edit mode too
        cage, positions = meshes.Cage.read(mesh), meshes.positions(mesh)
        bpy.data.meshes.remove(mesh)
        options = follow.rules((target or source).osier)
        if cage.uv_layers:
            options["uvs"], options["face_uvs"] = cage.channel(source.data.uv_layers.active.name)
        if names := [slot.name or "None" for slot in source.material_slots]:
            options |= {"materials": names, "face_materials": cage.arrays["materials"].clip(0, len(names) - 1)}
        try:
            cage.to_osier(positions[:, [0, 2, 1]] * (1, 1, -1), **options).write(self.filepath)
        except osier.OsierError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class Panel(bpy.types.Panel):
    bl_idname, bl_label, bl_category = "VIEW3D_PT_osier", "Osier", "Osier"
    bl_space_type, bl_region_type = "VIEW_3D", "UI"

    def draw(self, context: Any) -> None:
        target = _pair(context)[1]
        if target:
            for name in Settings.__annotations__:
                self.layout.prop(target.osier, name)
            if error := follow.errors.get(target.data.as_pointer()):
                self.layout.label(text=error, icon="ERROR", translate=False)
        self.layout.operator(Remove.bl_idname if target else Subdivide.bl_idname)
        self.layout.operator(Export.bl_idname)


def export_menu(menu: Any, _context: Any) -> None:
    menu.layout.operator(Export.bl_idname, text="Osier Cage (.obj)")


CLASSES = (Settings, Subdivide, Remove, Export, Panel)
