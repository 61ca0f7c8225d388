"""One topology of a UsdGeom.Mesh, refined: its faces, what is left of its creases, and any data over it."""

from functools import cached_property
from typing import Any

import numpy as np

from ..attributes import Attribute
from ..refiner import Refiner
from .cage import Cage, Numbers, edge_keys, next_corners
from .options import Options

_INFINITE = 10  # this sharpness never decays


class Surface:
    def __init__(self, cage: Cage, options: Options) -> None:
        self.cage, self.refiner = cage, options.refiner(cage.prim, cage.mesh)
        self.corners, self.sizes = self.refiner.faces.ravel(), self.refiner.face_sizes

    def blend(self, attribute: Attribute) -> Attribute:
        mesh = self.refiner.mesh.replace(attributes=[attribute])
        return Refiner(mesh, level=self.refiner.level, threads=self.refiner.threads).refine_attributes()[attribute.name]

    @cached_property
    def _places(self) -> tuple[Numbers, Numbers, Numbers]:
        """For each refined corner: where it lies if its cage face is a regular polygon in the complex unit circle,
        with the first corner at 1; and that face's size and first corner."""
        sizes = self.cage.mesh.face_sizes
        firsts, corners = np.cumsum(sizes) - sizes, np.arange(sizes.sum())
        angles = 2 * np.pi * (corners - np.repeat(firsts, sizes)) / np.repeat(sizes, sizes)
        blended = self.blend(Attribute("place", np.c_[np.cos(angles), np.sin(angles)], corners, interpolation="linear"))
        faces = np.repeat(self.refiner.base_faces, self.sizes)
        return (blended.values @ np.array([1, 1j]))[blended.indices], sizes[faces], firsts[faces]

    def nearest(self, kind: str) -> Numbers:
        """For values that cannot be blended: the cage's face, corner or vertex that each refined one takes after."""
        if kind == "uniform":
            return self.refiner.base_faces
        places, sizes, firsts = self._places
        centres = np.repeat(np.add.reduceat(places, np.cumsum(self.sizes) - self.sizes) / self.sizes, self.sizes)
        corners = firsts + np.round(np.angle(places + centres) * sizes / (2 * np.pi)).astype(int) % sizes
        if kind == "faceVarying":
            return np.asarray(corners)
        own = np.arange(len(self.cage.mesh.vertices))  # in the stable order, these keep their numbers
        vertices = np.zeros(self.refiner.vertex_count, int)
        vertices[self.corners], vertices[own] = self.cage.mesh.faces[corners], own
        return vertices

    def _decayed(self, sharpness: Numbers) -> Numbers:
        return np.where(sharpness >= _INFINITE, sharpness, sharpness - self.refiner.level)

    def _creases(self) -> tuple[Numbers, Numbers]:
        """A refined edge is part of a cage's if its middle is on a side of the polygon."""
        mesh = self.cage.mesh
        keys, latest = np.unique(edge_keys(*mesh.creases[::-1].T), return_index=True)  # a later crease wins
        sharpness = self._decayed(mesh.crease_sharpness[::-1][latest])
        if not (sharpness > 0).any() or not len(self.sizes):
            return np.zeros((0, 2), int), np.zeros(0)
        (places, sizes, firsts), following = self._places, next_corners(self.sizes)
        middles, step = (places + places[following]) / 2, 2 * np.pi / sizes
        sides = np.floor(np.angle(middles) / step).astype(int) % sizes
        depths = np.cos(step / 2) - (middles * np.exp(-1j * step * (sides + 0.5))).real
        own = edge_keys(mesh.faces, mesh.faces[next_corners(mesh.face_sizes)])[firsts + sides]
        found = np.minimum(np.searchsorted(keys, own), len(keys) - 1)
        # Any other edge's middle is at least a quarter of 2^-level from every side.
        is_sharp = (depths < 0.1 / 2**self.refiner.level) & (keys[found] == own) & (sharpness[found] > 0)
        pairs = np.sort(np.c_[self.corners, self.corners[following]][is_sharp], axis=1)
        pairs, once = np.unique(pairs, axis=0, return_index=True)
        return pairs, sharpness[found[is_sharp][once]]

    def topology(self, keeps_tags: bool) -> dict[str, Any]:
        """With the sharpness that remains, a renderer that goes on subdividing reaches the cage's own surface."""
        made: dict[str, Any] = {"faceVertexCounts": self.sizes, "faceVertexIndices": self.corners}
        if not keeps_tags:
            return made
        mesh, (pairs, sharpness) = self.cage.mesh, self._creases()
        corners = dict(zip(mesh.corners.tolist(), self._decayed(mesh.corner_sharpness).tolist(), strict=True))
        corners = {vertex: left for vertex, left in corners.items() if left > 0}
        made |= {
            "creaseIndices": pairs.ravel(),
            "creaseLengths": np.full(len(pairs), 2),
            "creaseSharpnesses": sharpness,
        }
        return made | {"cornerIndices": list(corners), "cornerSharpnesses": list(corners.values())}
