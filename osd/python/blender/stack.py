"""The two modifiers of a subdivided object.

Blender's Subdivision Surface modifier holds the settings, and makes every render. Osier's comes right after it. In the
viewport only one of them is on: Osier's wherever it gives the same mesh, and Blender's everywhere else.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy

from . import nodes

DEFORMERS = {  # these only move vertices
    *("ARMATURE", "CAST", "CLOTH", "COLLISION", "CORRECTIVE_SMOOTH", "CURVE", "DISPLACE", "HOOK", "LAPLACIANDEFORM"),
    *("LAPLACIANSMOOTH", "LATTICE", "MESH_CACHE", "MESH_DEFORM", "PARTICLE_SYSTEM", "SHRINKWRAP", "SIMPLE_DEFORM"),
    *("SMOOTH", "SOFT_BODY", "SURFACE", "SURFACE_DEFORM", "WARP", "WAVE"),
}
# While these make the same faces, which the node tree checks, they make the same attributes.
STEADY = DEFORMERS | {"ARRAY", "EDGE_SPLIT", "MASK", "MIRROR", "MULTIRES", "SOLIDIFY", "SUBSURF", "TRIANGULATE", "WELD"}
NEED_ORIGINALS = {"MULTIRES", "PARTICLE_SYSTEM"}  # they ask which face of the cage a face came from


def move(item: Any, modifier: Any, index: int) -> None:
    if hasattr(item.modifiers, "move"):
        item.modifiers.move(item.modifiers.find(modifier.name), index)
    else:
        with bpy.context.temp_override(object=item):
            bpy.ops.object.modifier_move_to_index(modifier=modifier.name, index=index)


def last_subdivision(item: Any) -> Any:
    return next((modifier for modifier in reversed(item.modifiers) if modifier.type == "SUBSURF"), None)


def is_adaptive(item: Any, modifier: Any) -> bool:
    """Cycles obeys this only on an object's last modifier. Before Blender 5, it was a setting of the object."""
    return any(getattr(own, "use_adaptive_subdivision", False) for own in (modifier, getattr(item, "cycles", None)))


def _curves(item: Any) -> Iterator[Any]:
    """The object's drivers and keyframed curves."""
    if not (data := item.animation_data):
        return
    yield from data.drivers
    for action in filter(None, [data.action, *(strip.action for track in data.nla_tracks for strip in track.strips)]):
        if hasattr(action, "layers"):
            bags = (bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags)
            yield from (curve for bag in bags for curve in bag.fcurves)
        else:
            yield from action.fcurves


@dataclass(frozen=True)
class Pair:
    """It holds Blender's data, so it must not outlast the call that found it."""

    item: Any
    blenders: Any
    ours: Any

    @classmethod
    def find(cls, item: Any) -> "Pair | None":
        if item is None or item.type != "MESH" or not (ours := nodes.modifiers(item, nodes.SUBDIVIDES)):
            return None
        index = item.modifiers.find(ours[0].name)
        adjacent = index > 0 and item.modifiers[index - 1].type == "SUBSURF"
        blenders = item.modifiers[index - 1] if adjacent else last_subdivision(item)
        return blenders and cls(item, blenders, ours[0])

    @classmethod
    def make(cls, item: Any, blenders: Any) -> "Pair":
        """Puts Osier's modifier after `blenders`, which stays on until there are tables."""
        ours = item.modifiers.new("Osier", "NODES")
        ours.show_viewport = ours.show_render = ours.show_expanded = False
        ours.node_group = nodes.tree(nodes.SUBDIVIDES)
        pair = cls(item, blenders, ours)
        pair.join()
        item.modifiers.active = blenders
        return pair

    @property
    def index(self) -> int:
        return int(self.item.modifiers.find(self.blenders.name))

    @property
    def is_joined(self) -> bool:
        return bool(self.item.modifiers.find(self.ours.name) == self.index + 1)

    def join(self) -> None:
        if not self.is_joined:
            if getattr(self.blenders, "use_pin_to_last", False):
                self.ours.use_pin_to_last = True
            move(self.item, self.ours, self.index + (self.item.modifiers.find(self.ours.name) > self.index))

    @property
    def is_shown(self) -> bool:
        return bool(self.blenders.show_viewport or self.ours.show_viewport)

    @property
    def is_adaptive(self) -> bool:
        return is_adaptive(self.item, self.blenders)

    @property
    def is_removable(self) -> bool:
        """Whether Osier's modifier is this file's own."""
        return not self.item.library and not (self.item.override_library and self.ours.is_override_data)

    @property
    def is_switched_by_animation(self) -> bool:
        path = self.blenders.path_from_id("show_viewport")
        return any(curve.data_path == path for curve in _curves(self.item))

    def show(self, *, ours: bool) -> None:
        """Gives the viewport to one of the two, unless both are off. A write has the object evaluated again."""
        if self.is_shown:
            for modifier, state in (self.blenders, not ours), (self.ours, ours):
                if modifier.show_viewport != state:
                    modifier.show_viewport = state

    def show_quietly(self, *, ours: bool) -> None:
        """Has nothing evaluated again, and so leaves the caches of simulations alone."""
        states = [modifier.show_viewport for modifier in self.item.modifiers]
        states[self.index], states[self.item.modifiers.find(self.ours.name)] = not ours, ours
        self.item.modifiers.foreach_set("show_viewport", states)

    def remove(self) -> None:
        """Leaves Blender's modifier."""
        self.show(ours=False)
        self.item.modifiers.remove(self.ours)


def shaping(evaluated: Any, index: int) -> list[Any]:
    """The modifiers before `index` that are on, up to the last one that does more than move vertices."""
    found = [modifier for modifier in evaluated.modifiers[:index] if modifier.show_viewport]
    while found and found[-1].type in DEFORMERS:
        found.pop()
    return found


@contextmanager
def only(evaluated: Any, modifiers: list[Any]) -> Iterator[None]:
    """Leaves just these on. It changes the dependency graph's copy of the object, and never the user's."""
    states = [modifier.show_viewport for modifier in evaluated.modifiers]
    evaluated.modifiers.foreach_set("show_viewport", [modifier in modifiers for modifier in evaluated.modifiers])
    try:
        yield
    finally:
        evaluated.modifiers.foreach_set("show_viewport", states)
