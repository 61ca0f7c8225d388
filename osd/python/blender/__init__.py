"""The Blender add-on. In its zip, the package `osier` lies beside this file."""

import bpy

from . import follow, operators, panel, settings

bl_info = {  # for Blender before 4.2; later ones read blender_manifest.toml
    "name": "Osier",
    "description": "Faster playback for the Subdivision Surface modifier",
    "blender": (3, 4, 0),
    "location": "3D Viewport > Sidebar > Osier",
    "category": "Mesh",
}
CLASSES = (settings.Settings, *operators.CLASSES, panel.Panel)


def register() -> None:
    for kind in CLASSES:
        bpy.utils.register_class(kind)
    bpy.types.Object.osier = bpy.props.PointerProperty(type=settings.Settings)
    bpy.types.TOPBAR_MT_file_export.append(panel.export_menu)
    for name, handler in follow.HANDLERS.items():
        getattr(bpy.app.handlers, name).append(handler)


def unregister() -> None:
    for name, handler in follow.HANDLERS.items():
        getattr(bpy.app.handlers, name).remove(handler)
    follow.release()
    bpy.types.TOPBAR_MT_file_export.remove(panel.export_menu)
    del bpy.types.Object.osier
    for kind in reversed(CLASSES):
        bpy.utils.unregister_class(kind)
