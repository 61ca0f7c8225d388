"""The subdivided mesh as square grids, which tie the modifier's numbering to Osier's.

A quad is one grid of 2^level steps. Any other face has a grid of half as many at each corner. A grid starts at its
corner, and its rows run along the next edge. A *slot* counts the points of all grids, the quads' first.
"""

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int32]
QUADRANTS = np.array([[0, 1], [3, 2]])  # by row and column: a quad's corners, and also its children in Osier


def starts(counts: NDArray[np.integer]) -> Indices:
    """Where each run begins, if runs of these lengths follow each other."""
    return np.asarray(np.cumsum(counts) - counts, np.int32)


def _corners_of_grid(steps: int, stride: int) -> Indices:
    """For every `stride`th point of a grid, one of the grid's face corners there, in Osier's order of faces."""
    line = np.arange(0, steps + 1, stride)
    cell = line.clip(max=steps - 1)
    face = np.zeros((len(line), len(line)), np.int32)
    for bit in reversed(range(steps.bit_length() - 1)):
        half = cell >> bit & 1
        face = 4 * face + QUADRANTS[half[:, None], half]
    return np.asarray(4 * face + QUADRANTS[(line - cell)[:, None], line - cell], np.int32)


class Grids:
    """`quads` and `polygons` hold the modifier's vertex numbers, by grid, row and column.

    The modifier lists the cage's vertices, the points inside each edge, and then those inside each face: a quad's by
    rows; a polygon's centre, and for each corner the inner rows, each with its last point.
    """

    def __init__(
        self, vertex_count: int, edges: Indices, sizes: Indices, corners: Indices, corner_edges: Indices, level: int
    ) -> None:
        self.sizes, self.level, n = sizes, level, 2**level
        half, first, is_quad = n // 2, starts(sizes), sizes == 4
        corner_faces = np.arange(len(sizes), dtype=np.int32).repeat(sizes)
        place = np.arange(len(corners)) - first[corner_faces]
        following, previous = (first[corner_faces] + (place + step) % sizes[corner_faces] for step in (1, -1))

        along = np.arange(n - 1)
        along = np.where((edges[corner_edges, 0] == corners)[:, None], along, along[::-1])
        sides = np.column_stack([corners, vertex_count + (n - 1) * corner_edges[:, None] + along, corners[following]])
        inner_counts = np.where(is_quad, (n - 1) ** 2, 1 + sizes * half * (half - 1))
        inner = vertex_count + (n - 1) * len(edges) + starts(inner_counts)
        self.vertex_count = int(inner[-1] + inner_counts[-1])

        at = first[is_quad]
        quads = self.quads = np.empty((len(at), n + 1, n + 1), np.int32)
        quads[:, 0], quads[:, :, n], quads[:, n, ::-1], quads[:, ::-1, 0] = (sides[at + side] for side in range(4))
        quads[:, 1:n, 1:n] = inner[is_quad, None, None] + np.arange((n - 1) ** 2).reshape(n - 1, n - 1)

        at = np.flatnonzero(~is_quad[corner_faces])
        centres, own = inner[corner_faces[at]], np.arange(half * (half - 1)).reshape(half - 1, half)
        polygons = self.polygons = np.empty((len(at), half + 1, half + 1), np.int32)
        polygons[:, 0], polygons[:, ::-1, 0] = sides[at, : half + 1], sides[previous[at], half:]
        polygons[:, 1:half, 1:] = (centres + 1 + place[at] * own.size)[:, None, None] + own
        polygons[:, half, 1:half] = (centres + 1 + place[previous[at]] * own.size)[:, None] + own[:, -1]
        polygons[:, half, half] = centres
        self._polygon_faces, self._polygon_places = corner_faces[at], place[at]

        self.slot_vertices = np.concatenate([quads.ravel(), polygons.ravel()])
        self.vertex_faces = np.full(self.vertex_count, -1, np.int32)  # a cage face that the vertex lies on
        self.vertex_faces[quads] = np.flatnonzero(is_quad)[:, None, None]
        self.vertex_faces[polygons] = self._polygon_faces[:, None, None]

    def osier_corners(self, depth: int) -> Indices:
        """For each slot, a face corner there in Osier's mesh of level `depth`, which may be deeper than the grids."""
        n, stride = 2**depth, 2 ** (depth - self.level)
        first = starts(self.sizes * n * n)  # each corner of the cage becomes n²/4 quads
        quads = first[self.sizes == 4, None, None] + _corners_of_grid(n, stride)
        polygons = first[self._polygon_faces] + self._polygon_places * n * n
        polygons = polygons[:, None, None] + _corners_of_grid(n // 2, stride)
        return np.concatenate([quads.ravel(), polygons.ravel()]).astype(np.int32)

    def corner_slots(self, corner_vertices: Indices) -> Indices:
        """The slot of each corner of the modifier's mesh. Faces of one size list their corners alike."""
        n, is_quad = 2**self.level, self.sizes == 4
        slot_counts = np.where(is_quad, (n + 1) ** 2, self.sizes * (n // 2 + 1) ** 2)
        first_slots = np.where(is_quad, starts(slot_counts * is_quad), self.quads.size + starts(slot_counts * ~is_quad))
        first_corners, slots = starts(self.sizes * n * n), np.empty(len(corner_vertices), np.int32)
        for size in np.unique(self.sizes):
            faces, run = np.flatnonzero(self.sizes == size), np.arange(size * n * n)
            vertices = self.slot_vertices[first_slots[faces[0]] :][: slot_counts[faces[0]]]
            order = np.argsort(vertices)
            pattern = order[np.searchsorted(vertices, corner_vertices[first_corners[faces[0]] + run], sorter=order)]
            slots[first_corners[faces, None] + run] = first_slots[faces, None] + pattern
        return slots
