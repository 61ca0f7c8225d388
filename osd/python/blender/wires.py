"""Edges in no face. Osier's meshes have none, and the modifier makes curves of them."""

import numpy as np

from .grids import Indices
from .meshes import Cage
from .weights import Floats

# The uniform cubic B-spline: a row for each power of t, from 0 to 3, and a column for each of a span's four points.
B_SPLINE = np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6


class Wires:
    """A curve runs on through a vertex of two edges. At any other it ends, as if its last edge were mirrored there."""

    def __init__(self, cage: Cage, level: int) -> None:
        loose, steps = np.flatnonzero(cage.edge_face_counts == 0), 2**level
        self.ends: Indices = cage.edges[loose]
        inner = cage.vertex_count + (steps - 1) * loose[:, None] + np.arange(steps - 1)
        self.vertices = np.column_stack([self.ends[:, 0], inner, self.ends[:, 1]])  # the modifier's, along each edge
        self._along = np.linspace(0, 1, steps + 1)

        # At a vertex of two edges, the sum of its neighbours' numbers less one of them is the other.
        others = self.ends[:, ::-1]
        sums = np.bincount(self.ends.ravel(), others.ravel(), cage.vertex_count).astype(np.int64)
        self._runs_on = cage.valences[self.ends] == 2
        self._beyond = np.where(self._runs_on, sums[self.ends] - others, self.ends)

    def refine(self, values: Floats, *, smooth: bool) -> Floats:
        """Rows of values at the cage, taken to `vertices`."""
        ends = values[self.ends]
        outer = np.where(self._runs_on[..., None] & smooth, values[self._beyond], 2 * ends - ends[:, ::-1])
        spans = np.concatenate([outer[:, :1], ends, outer[:, 1:]], axis=1)
        return np.asarray(np.vander(self._along, 4, increasing=True) @ B_SPLINE @ spans, np.float32)
