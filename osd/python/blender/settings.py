"""`object.osier`. Most of its settings are views of the Subdivision Surface modifier's."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, PointerProperty

from . import legacy, meshes, source
from .refining import MOST_LEVEL
from .stack import Pair

BOUNDARIES = {"ALL": ("EDGE", "All", ""), "PRESERVE_CORNERS": ("CORNER", "Keep Corners", "")}
UV_LABELS = (
    "None",
    "Keep Corners",
    "Keep Corners, Junctions",
    "Keep Corners, Junctions, Concave",
    "Keep Boundaries",
    "All",
)

refusals: dict[int, str] = {}  # why a level was not taken, by the object's address


def properties(**declared: Any) -> dict[str, Any]:
    """Blender reads a class's properties from its annotations."""
    return declared


def refusal(item: Any, level: int) -> str | None:
    count = source.vertex_count((item.osier.cage or item).data, level)
    if count > item.osier.most_vertices:
        return f"level {level} has {count:,} vertices, past Most Vertices"
    return f"level {level} is past the limit of {MOST_LEVEL}" if level > MOST_LEVEL else None


def set_level(modifier: Any, level: int) -> None:
    """The render level comes along, unless it was set apart."""
    if modifier.render_levels == modifier.levels:
        modifier.render_levels = level
    modifier.levels = level


def _view(field: str, stored: str, default: int, choices: list[str] | None = None) -> dict[str, Any]:
    """Accessors for one of the modifier's settings. Without a modifier they use what `legacy` reads."""

    def get(settings: Any) -> Any:
        if not (pair := Pair.find(settings.id_data)):
            return type(default)(settings.get(stored, default))
        value = getattr(pair.blenders, field)
        return choices.index(value) if choices else value

    def put(settings: Any, value: Any) -> None:
        item = settings.id_data
        if not (pair := Pair.find(item)):
            settings[stored] = value
        elif field.endswith("levels") and (reason := refusal(item, value)):
            refusals[item.as_pointer()] = reason
        else:
            refusals.pop(item.as_pointer(), None)
            if field == "levels":
                set_level(pair.blenders, value)
            else:
                setattr(pair.blenders, field, choices[value] if choices else value)

    return {"get": get, "set": put}


class Settings(bpy.types.PropertyGroup):
    __annotations__ = properties(
        level=IntProperty(
            name="Level",
            description="The viewport's level, and the render's while the two are equal",
            default=2,
            min=0,
            max=15,
            soft_max=6,
            **_view("levels", "level", 2),
        ),
        render_level=IntProperty(
            name="Render", default=2, min=0, max=15, soft_max=6, **_view("render_levels", "render_level", 2)
        ),
        limit=BoolProperty(name="Use Limit Surface", default=True, **_view("use_limit_surface", "limit", True)),
        boundary=EnumProperty(
            name="Boundary Smooth",
            items=list(BOUNDARIES.values()),
            **_view("boundary_smooth", "boundary", 0, list(BOUNDARIES)),
        ),
        uv_smooth=EnumProperty(
            name="UV Smooth",
            items=[(key, label, "") for key, label in zip(meshes.UV_MODES, UV_LABELS, strict=True)],
            default="PRESERVE_BOUNDARIES",
            **_view("uv_smooth", "uv_smooth", 4, list(meshes.UV_MODES)),
        ),
        most_vertices=IntProperty(
            name="Most Vertices", description="A level with more is refused", default=50_000_000, min=1
        ),
        cage=PointerProperty(
            name="Cage",
            description="Another object, which is subdivided in place of this one's mesh",
            type=bpy.types.Object,
            poll=lambda own, other: other.type == "MESH" and other != own.id_data,
            update=legacy.set_cage,
        ),
        is_upgraded=BoolProperty(options={"HIDDEN"}),
    )
