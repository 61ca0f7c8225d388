"""The table and the surface that the node tree reads. They are in no scene, and are never saved.

Each is named after a digest of what it was made from. So undoing cannot leave one that passes for another, and objects
with the same cage share them.
"""

from collections import Counter
from typing import Any

import bpy
import numpy as np

from . import meshes, nodes
from .refining import Refinement, Topology
from .source import Source, UnsupportedError
from .weights import Weights

PREFIXES = {nodes.TABLE: ".Osier table ", nodes.SURFACE: ".Osier surface "}
TOLERANCE = 1e-3  # how far Osier may be from the modifier, as a share of the cage's diagonal
HAS_RUNTIME_DATA = bpy.app.version >= (3, 5, 0)  # which Blender leaves out of files

# What served the last cage, by its digest. Edits come to one object at a time.
_topologies: dict[str, Topology] = {}
_refinements: dict[str, Refinement] = {}


def _refinement(source: Source) -> Refinement:
    if source.topology not in _topologies:
        _topologies.clear()
        _topologies[source.topology] = Topology(source.cage, source.rules.level)
    if (name := source.layout + source.creases) not in _refinements:
        _refinements.clear()
        _refinements[name] = Refinement(source.cage, source.rules, _topologies[source.topology])
    return _refinements[name]


def _fill_weights(table: Any, surface: Any, cage: meshes.Cage, weights: Weights) -> None:
    """`nodes` describes the table."""
    first, *later = weights.stages
    stages = np.arange(len(weights.stages)).repeat([len(blends) for blends in weights.stages])
    table.clear_geometry()
    table.vertices.add(len(stages))
    table.edges.add(len(cage.corners) + 1)
    table.loops.add(len(first))
    faces = np.arange(len(cage.sizes)).repeat(cage.sizes)
    stored = np.vstack([np.column_stack([cage.corners, faces, 0 * faces]), (cage.vertex_count, len(cage.edges), -1)])
    meshes.put(table, "cage", "EDGE", stored.astype(np.float32))
    for field, start in ("sources", 0), ("factors", 1):
        for index, values in enumerate(getattr(first, field), start):
            meshes.put(table, f"first {field} {index}", "CORNER", values)
        for index, parts in enumerate(zip(*(getattr(blends, field) for blends in later), strict=True), start):
            meshes.put(table, f"later {field} {index}", "POINT", np.pad(np.concatenate(parts), (len(first), 0)))
    for stage, blends in enumerate(weights.stages):
        if len(blends):
            meshes.put(table, f"stage {stage}", "POINT", stages == stage)
    meshes.put(surface, nodes.PLACE, "POINT", weights.places)
    table.update_tag()


def _fill_creases(surface: Any, source: Source, refinement: Refinement) -> None:
    """The modifier lists the pieces of the cage's edges first, and they keep its creases."""
    pieces = source.cage.edge_creases.repeat(2**source.rules.level)
    if pieces.any() or "crease_edge" in surface.attributes or not meshes.HAS_ATTRIBUTES:
        meshes.set_creases(surface, "EDGE", np.pad(pieces, (0, len(surface.edges) - len(pieces))))
    if source.cage.vertex_creases.any() or "crease_vert" in surface.attributes or not meshes.HAS_ATTRIBUTES:
        meshes.set_creases(surface, "POINT", refinement.linear(source.cage.vertex_creases))


def _holder(mesh: Any) -> Any:
    item = bpy.data.objects.new(mesh.name, mesh)
    item.hide_viewport = item.hide_render = True  # pasting in Blender 3.4 puts it in the scene
    if HAS_RUNTIME_DATA:
        item.is_runtime_data = mesh.is_runtime_data = True
    return item


def _attach(modifier: Any, source: Source, holders: list[Any]) -> None:
    for (role, prefix), item in zip(PREFIXES.items(), holders, strict=True):
        if item.name != prefix + source.name:
            item.name = item.data.name = prefix + source.name
            item["layout"], item["creases"], item["uvs"] = source.layout, source.creases, " ".join(source.uvs)
        nodes.set_input(modifier, role, item)


def _attached(modifier: Any) -> list[Any]:
    return [nodes.get_input(modifier, role) for role in PREFIXES]


def _users() -> Counter[Any]:
    """How many modifiers use each. Blender's own count is not lowered when an object is deleted."""
    modifiers = (modifier for item in bpy.data.objects for modifier in nodes.modifiers(item, nodes.SUBDIVIDES))
    return Counter(holder for modifier in modifiers for holder in _attached(modifier))


def reuse(modifier: Any, source: Source) -> bool:
    """Attaches what was made for this cage, or amends what differs only in creases and UVs, if there is any."""
    holders = [bpy.data.objects.get((prefix + source.name, None)) for prefix in PREFIXES.values()]
    if all(holders):
        _attach(modifier, source, holders)
        return True
    holders = _attached(modifier)
    if not all(item and not item.library and item.get("layout") == source.layout for item in holders):
        return False
    new_creases, old_uvs = holders[0]["creases"] != source.creases, holders[0]["uvs"].split()
    refinement = _refinement(source)
    if _users()[holders[0]] > 1:
        holders = [_holder(item.data.copy()) for item in holders]
    for item in holders:  # so that a failure leaves nothing that passes for whole
        item.name, item["layout"] = PREFIXES[nodes.TABLE], ""
    table, surface = (item.data for item in holders)
    if new_creases:
        _fill_weights(table, surface, source.cage, refinement.weights())
        _fill_creases(surface, source, refinement)
    for name, new, old in zip(source.cage.uv_layers, source.uvs, old_uvs, strict=True):
        if new != old or (new_creases and source.rules.uv_smooth != "NONE"):
            items, field = meshes.uv_items(surface.uv_layers[name])
            items.foreach_set(field, refinement.uvs(source.cage, name, surface).ravel())
    surface.update_tag()
    _attach(modifier, source, holders)
    return True


def build(modifier: Any, source: Source) -> None:
    """Makes and attaches a table and a surface, if Osier's result is the modifier's."""
    positions, refinement = source.positions(), _refinement(source)
    ours, weights, surface = refinement.refine(positions), refinement.weights(), source.subdivided()
    theirs, allowed = meshes.positions(surface), TOLERANCE * np.linalg.norm(np.ptp(positions, axis=0))
    if ours.shape != theirs.shape or not np.abs(ours - theirs).max() <= allowed:
        bpy.data.meshes.remove(surface)
        raise UnsupportedError("Osier's surface differs from the modifier's; a higher Quality may help")
    table = bpy.data.meshes.new(PREFIXES[nodes.TABLE])
    _fill_weights(table, surface, source.cage, weights)
    _attach(modifier, source, [_holder(table), _holder(surface)])


def detach(modifier: Any) -> None:
    for role in PREFIXES:
        nodes.set_input(modifier, role, None)


def is_attached(modifier: Any, source: Source | None = None) -> bool:
    """Whether it has tables: those of `source`, if that is given."""
    return all(item and (not source or item.name.endswith(source.name)) for item in _attached(modifier))


def sweep() -> None:
    """Deletes those that no modifier uses."""
    prefixes = tuple(PREFIXES.values())
    holders = [item for item in bpy.data.objects if item.name.startswith(prefixes) and not item.library]
    users = _users() if holders else Counter()
    if unused := [item for item in holders if not users[item]]:
        bpy.data.batch_remove([*unused, *(item.data for item in unused)])
    if len(unused) == len(holders):
        _topologies.clear()
        _refinements.clear()
