"""Random locations on a limit surface, evenly by area.

Each face is cut into square cells of its parameters, and each cell gets a bound on the surface's stretch |du x dv|.
A try picks a cell by its bound and a point in it, and is kept with the chance stretch / bound. What is kept then has
a density in proportion to the stretch, which is to say an even one on the surface.
"""

import numpy as np
from numpy.typing import NDArray

from ._checks import Floats
from ._library import InputError
from ._maps import APPLY_EDITS
from ._sampler import Sampler
from ._structs import TablesDesc
from ._tables import Tables

Faces = NDArray[np.int64]
# A cell's bound is this many times the most at its corners. The stretch passes that only beside a vertex of high
# valence, where it has no bound.
_MARGIN = 1.25
_WANTED_CELLS, _LEAST_SIDE, _MOST_SIDE = 2**14, 2, 32  # over all faces; and along one
_MOST_TRIES_AT_ONCE, _MOST_EMPTY_ROUNDS = 2**20, 64
_LEAST_TRIES = 256
_HOLE_EDIT = 3  # as in osd_edit_target


class Scatter:
    def __init__(self, sampler: Sampler) -> None:
        self._sampler, self._triangles = sampler, sampler.mesh.scheme == "loop"
        is_shown = np.zeros(len(sampler.mesh.face_sizes), bool)
        self._hole_level, self._shown_cells = 0, np.empty(0, np.int64)
        edits = sampler.mesh.edits
        if edits and (holes := edits.rows[:, 0] == _HOLE_EDIT).any():
            self._hole_level = int(edits.rows[holes, 3].max()) + 1
        is_shown[self._find_shown().base_faces] = True
        self._faces = np.flatnonzero(np.repeat(is_shown, np.diff(sampler.first_faces)))
        self._side = int(np.clip(np.sqrt(_WANTED_CELLS / max(len(self._faces), 1)), _LEAST_SIDE, _MOST_SIDE))

    def _find_shown(self) -> Tables:
        """Where edits make holes, it lists the cells of `_hole_level` that are left: those with a vertex inside them
        that a face uses, two levels further down."""
        sampler, level = self._sampler, self._hole_level + 2 if self._hole_level else 0
        rules = TablesDesc(scheme=sampler.desc.scheme, level_count=level)
        tables = Tables(sampler.context, sampler.cage, sampler.mesh, rules)
        if self._hole_level:
            used = tables.locations[np.unique(tables.corners)]
            uvs = used[:, 1:].view(np.float32)
            x, y = (uvs * 2**self._hole_level % 1).T
            inside = (x != 0) & (y != 0) & (x + y != 1)
            self._shown_cells = np.unique(self._hole_cells(used[inside, 0].astype(np.int64), uvs[inside]))
        return tables

    def _hole_cells(self, faces: Faces, uvs: Floats) -> Faces:
        """A number for each half of a cell, since in Loop's scheme the halves are faces."""
        side = 2**self._hole_level
        whole, part = np.divmod(uvs.astype(float) * side, 1)
        x, y = np.minimum(whole, side - 1).astype(np.int64).T
        return np.asarray(2 * ((faces * side + x) * side + y) + (part.sum(axis=1) > 1))

    def _stretch(self, positions: Floats, faces: Faces, uvs: Floats) -> NDArray[np.float64]:
        du, dv = self._sampler.run(positions, faces, uvs, (APPLY_EDITS, 1, 1, False)).astype(float)
        return np.asarray(np.linalg.norm(np.cross(du, dv), axis=1))

    def _folded(self, uvs: NDArray[np.float64]) -> Floats:
        """For a triangle, the far half of the square is turned onto the near one, so that it is covered twice."""
        if self._triangles:
            uvs = np.where(uvs.sum(axis=1, keepdims=True) > 1, 1 - uvs[:, ::-1], uvs)
        return uvs.astype(np.float32)

    def _bounds(self, positions: Floats) -> NDArray[np.float64]:
        side, count = self._side, len(self._faces)
        grid = self._folded(np.indices((side + 1, side + 1)).reshape(2, -1).T / side)
        at = self._stretch(positions, np.repeat(self._faces, len(grid)), np.tile(grid, (count, 1)))
        at = at.reshape(count, side + 1, side + 1)
        at = np.maximum(at[:, 1:], at[:, :-1])
        return np.asarray(_MARGIN * np.maximum(at[:, :, 1:], at[:, :, :-1]).ravel())

    def draw(self, positions: Floats, count: int, random: np.random.Generator) -> tuple[Faces, Floats]:
        bounds, side = self._bounds(positions), self._side
        all_faces, all_uvs = np.empty(count, np.int64), np.empty((count, 2), np.float32)
        done = empty_rounds = 0
        while done < count:
            if not 0 < bounds.sum() < np.inf or empty_rounds == _MOST_EMPTY_ROUNDS:
                raise InputError("the surface has no area to sample")
            tries = min(2 * (count - done) + (_LEAST_TRIES << empty_rounds // 4), _MOST_TRIES_AT_ONCE)
            cells = random.choice(len(bounds), tries, p=bounds / bounds.sum())
            faces, corners = self._faces[cells // side**2], np.column_stack([cells // side % side, cells % side])
            uvs = self._folded((corners + random.random((tries, 2))) / side)
            keeps = random.random(tries) * bounds[cells] < self._stretch(positions, faces, uvs)
            if self._hole_level:
                keeps &= np.isin(self._hole_cells(faces, uvs), self._shown_cells)
            kept = np.flatnonzero(keeps)[: count - done]
            all_faces[done : done + len(kept)], all_uvs[done : done + len(kept)] = faces[kept], uvs[kept]
            done, empty_rounds = done + len(kept), 0 if len(kept) else empty_rounds + 1
        return all_faces, all_uvs
