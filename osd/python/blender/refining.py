"""Refines a cage with Osier as the modifier would, and gives the results in the modifier's order."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from . import meshes
from .engine import osier
from .grids import Grids, Indices
from .weights import Colouring, Floats, Weights, factorise
from .wires import Wires

MOST_LEVEL = 11  # the modifier's
DEEPEST, MOST_DEEP_FACES = 4, 2**22  # the bounds on refining past the level that is shown


def most_level(scene: Any) -> int:
    """What Simplify allows in the viewport."""
    return int(scene.render.simplify_subdivision) if scene.render.use_simplify else MOST_LEVEL


@dataclass(frozen=True)
class Rules:
    """The modifier's settings, with the level that Simplify leaves."""

    level: int
    subdivision_type: str
    quality: int
    use_limit_surface: bool
    use_creases: bool
    use_custom_normals: bool
    boundary_smooth: str
    uv_smooth: str

    @classmethod
    def read(cls, modifier: Any, scene: Any) -> "Rules":
        level = min(modifier.levels, most_level(scene))
        return cls(level, *(getattr(modifier, name) for name in list(cls.__annotations__)[1:]))

    @property
    def options(self) -> dict[str, Any]:
        """For osier.Mesh."""
        return {
            "scheme": "bilinear" if self.subdivision_type == "SIMPLE" else "catmark",
            "boundary": "edge" if self.boundary_smooth == "ALL" else "corner",
            "uv_interpolation": meshes.UV_MODES[self.uv_smooth],
        }


class Topology:
    """What follows from a cage's faces and the level, and so outlasts changes to creases and UVs."""

    def __init__(self, cage: meshes.Cage, level: int) -> None:
        self._cage, self.grids, self.wires = cage, Grids(*cage.topology, level), Wires(cage, level)
        self._corner_slots: Indices | None = None
        self._vertices: dict[int, Indices] = {}
        self._corners: dict[int, Indices] = {}

    @cached_property
    def colouring(self) -> Colouring:
        """A loose edge counts as a face of two corners."""
        cage, ends, faces = self._cage, self.wires.ends, self.grids.vertex_faces.copy()
        faces[self.wires.vertices] = len(cage.sizes) + np.arange(len(ends))[:, None]
        sizes = np.append(cage.sizes, np.full(len(ends), 2, np.int32))
        return Colouring(cage.vertex_count, sizes, np.append(cage.corners, ends), faces)

    def vertices(self, refiner: osier.Refiner) -> Indices:
        """Osier's number for each of the modifier's vertices. Inside a loose edge, it means nothing."""
        if refiner.level not in self._vertices:
            numbers = np.arange(self.grids.vertex_count, dtype=np.int32).clip(max=self._cage.vertex_count - 1)
            numbers[self.grids.slot_vertices] = refiner.faces.ravel()[self.grids.osier_corners(refiner.level)]
            self._vertices[refiner.level] = numbers
        return self._vertices[refiner.level]

    def corners(self, refiner: osier.Refiner, surface: Any) -> Indices:
        """A face corner of Osier's for each of those of `surface`, the modifier's mesh."""
        if self._corner_slots is None:
            self._corner_slots = self.grids.corner_slots(meshes.corner_vertices(surface))
        if refiner.level not in self._corners:
            self._corners[refiner.level] = self.grids.osier_corners(refiner.level)[self._corner_slots]
        return self._corners[refiner.level]


def _depth(cage: meshes.Cage, rules: Rules, edges: Floats, vertices: Floats) -> int:
    """The level from which Osier's limit rule gives what the modifier does, or near enough.

    That rule takes any sharpness that is left for infinite. It also falls short of the limit, by less with each level,
    at a dart, where one sharp edge ends, and at an inner vertex of valence 2.
    """
    sharp = (edges >= meshes.INFINITE) | (cage.edge_face_counts != 2)
    sharp_counts = np.bincount(cage.edges[sharp].ravel(), minlength=cage.vertex_count)
    falls_short = (sharp_counts == 1) | ((sharp_counts == 0) & (cage.valences == 2))
    finite = max(values[values < meshes.INFINITE].max(initial=0) for values in (edges, vertices))
    wanted, depth = rules.quality if falls_short.any() else finite, rules.level
    while depth < min(wanted, DEEPEST) and len(cage.corners) * 4**depth <= MOST_DEEP_FACES:
        depth += 1
    return depth


class Refinement:
    """Osier's tables for one cage with its creases."""

    def __init__(self, cage: meshes.Cage, rules: Rules, topology: Topology) -> None:
        edges, vertices = cage.sharpness(use_creases=rules.use_creases)
        depth = rules.level
        if rules.use_limit_surface and rules.subdivision_type != "SIMPLE":
            # The modifier follows finite creases for as many levels as its quality, and is smooth from there.
            edges, vertices = (np.where(s < meshes.INFINITE, s.clip(max=rules.quality), s) for s in (edges, vertices))
            depth = _depth(cage, rules, edges, vertices)
        mesh = cage.to_osier(np.zeros((cage.vertex_count, 3), np.float32), (edges, vertices), **rules.options)
        self._refiner = osier.Refiner(mesh, level=depth, limit=rules.use_limit_surface)
        self._topology, self._is_smooth = topology, rules.subdivision_type != "SIMPLE"

    def _in_order(self, refiner: osier.Refiner, values: Floats, chosen: Indices | slice, *, smooth: bool) -> Floats:
        numbers, wires, refined = self._topology.vertices(refiner), self._topology.wires, refiner(values)
        if wires.ends.size:
            numbers = numbers.copy()
            numbers[wires.vertices.ravel()] = len(refined) + np.arange(wires.vertices.size)
            refined = np.concatenate([refined, *wires.refine(values, smooth=smooth)])
        ordered: Floats = refined.take(numbers[chosen], axis=0)
        return ordered

    def refine(self, values: Floats, chosen: Indices | slice = slice(None)) -> Floats:
        return self._in_order(self._refiner, values, chosen, smooth=self._is_smooth)

    def weights(self) -> Weights:
        return factorise(self._topology.grids, self._topology.colouring, self.refine, len(self._refiner.mesh.vertices))

    def uvs(self, cage: meshes.Cage, name: str, surface: Any) -> Floats:
        """A UV for each corner of `surface`."""
        values, faces = self._refiner.refine_face_varying(*cage.channel(name), limit=self._refiner.limit)
        uvs: Floats = values.take(faces.take(self._topology.corners(self._refiner, surface)), axis=0)
        return uvs

    def linear(self, values: Floats) -> Floats:
        """Values at the cage's vertices, interpolated linearly."""
        refiner = osier.Refiner(self._refiner.mesh, level=self._topology.grids.level, scheme="bilinear")
        return self._in_order(refiner, values[:, None], slice(None), smooth=False).ravel()
