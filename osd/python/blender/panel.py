"""The sidebar's panel, and the menus' entries."""

import textwrap
from typing import Any

import bpy

from . import follow, operators, settings
from .stack import Pair

LETTER_WIDTH = 8  # in pixels, with room for an icon; a label does not wrap by itself


class Panel(bpy.types.Panel):
    bl_idname, bl_label, bl_category = "VIEW3D_PT_osier", "Osier", "Osier"
    bl_space_type, bl_region_type = "VIEW_3D", "UI"

    def say(self, context: Any, text: str, icon: str) -> None:
        column = self.layout.column(align=True)
        width = max(16, int(context.region.width / (LETTER_WIDTH * (context.preferences.system.ui_scale or 1))) - 6)
        for number, line in enumerate(textwrap.wrap(text, width)):
            column.label(text=line, icon="BLANK1" if number else icon, translate=False)

    def draw(self, context: Any) -> None:
        layout, item = self.layout, operators.subdivided(context.active_object)
        if pair := Pair.find(item):
            if item.osier.cage:
                layout.prop(item.osier, "cage")
            for name in "level", "render_level", "limit", "boundary", "uv_smooth", "most_vertices":
                layout.prop(item.osier, name)
            if refusal := settings.refusals.get(item.as_pointer()):
                self.say(context, f"Refused: {refusal}", "ERROR")
            if pair.ours.show_viewport:
                self.say(context, "Osier subdivides this in the viewport", "CHECKMARK")
            elif pair.is_shown:
                self.say(context, f"Blender subdivides this, since {follow.watch_of(item).reason}", "INFO")
        layout.operator((operators.Remove if pair else operators.Subdivide).bl_idname)
        column = layout.column(align=True)
        for operator in operators.Convert, operators.Revert, operators.Apply:
            column.operator(operator.bl_idname)
        layout.operator(operators.Export.bl_idname)


def export_menu(menu: Any, _context: Any) -> None:
    menu.layout.operator(operators.Export.bl_idname, text="Osier Cage (.obj)")
