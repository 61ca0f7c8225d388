"""Osier's weights, in a form that Geometry Nodes can apply quickly.

A node tree pays for each value that it fetches, and a subdivided vertex depends on about 16 of the cage's. But most of
the surface is made of bicubic blocks, where 4 by 4 points fix all the others. So only the *key* vertices are weighted
sums of the cage. The rest of a block's four key rows follow from those, and then the rest of its columns, each by
cubic interpolation of four values.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from .engine import osier
from .grids import Grids, Indices, starts

Floats = NDArray[np.float32]
Refine = Callable[[Floats, Indices | slice], Floats]  # takes rows of values at the cage to some subdivided vertices

KEY, ROW, COLUMN = range(3)  # the kinds of vertex, in the order that they are computed
# How many values each stage blends. The first does for most keys, and the next two add up the pieces of keys with more
# weights. The last two are the rows and the columns.
WIDTHS = (16, 4, 4, 4, 4)
CUBIC_TOLERANCE = 1e-5  # for random values of up to 1, where rounding leaves about 5e-7
LEAST_WEIGHT = 1e-6
COLOURS_AT_ONCE = 32  # bounds the memory of one refinement


@dataclass(frozen=True)
class Blends:
    """Weighted means. Value 0 is mixed with value 1, the result with value 2, and so on, each by a factor."""

    sources: Indices  # (width, n)
    factors: Floats  # (width - 1, n)

    def __len__(self) -> int:
        return len(self.sources[0])


@dataclass(frozen=True)
class Weights:
    """The results of all stages, one after another, are the *places*. Each vertex is one of them."""

    stages: list[Blends]  # the first blends the cage's vertices, and the others blend earlier places
    places: Indices  # for each vertex


def _factors(weights: NDArray[np.floating]) -> Floats:
    """Each weight's share of the sum so far, along the first axis."""
    sums = np.cumsum(weights, axis=0)[1:]
    return (weights[1:] / np.where(sums == 0, 1, sums)).astype(np.float32)


class Colouring:
    """Colours for the cage's vertices, such that those which bear on one face all differ.

    Refining one channel for each colour, with 1 at its vertices, then gives every weight without mixing any two, as
    one estimates a sparse Jacobian. What bears on a face are the vertices of the faces that touch it.
    """

    def __init__(self, vertex_count: int, sizes: Indices, corners: Indices, vertex_faces: Indices) -> None:
        """`vertex_faces` has a face that each subdivided vertex lies on, or -1."""
        listed = corners.tolist()
        faces = [listed[at : at + size] for at, size in zip(starts(sizes).tolist(), sizes.tolist(), strict=True)]
        rings: list[set[int]] = [set() for _ in range(vertex_count)]
        for face in faces:
            for vertex in face:
                rings[vertex].update(face)
        supports = [set[int]().union(*(rings[vertex] for vertex in face)) for face in faces]
        counts = [len(support) for support in supports]
        self._faces = np.arange(len(faces)).repeat(counts)
        self._vertices = np.fromiter(chain.from_iterable(supports), np.int32, len(self._faces))
        self._face_count, self._vertex_faces = len(faces), vertex_faces

        reached = self._faces[np.argsort(self._vertices)].tolist()
        taken, colours, at = [0] * len(faces), [], 0  # a bit for each colour that a face has seen
        for count in np.bincount(self._vertices, minlength=vertex_count).tolist():
            own, at, used = reached[at : at + count], at + count, 0
            for index in own:
                used |= taken[index]
            free = ~used & (used + 1)  # the lowest bit that is clear
            for index in own:
                taken[index] |= free
            colours.append(free.bit_length() - 1)
        self._colours = np.array(colours, np.int32)

    def weights(self, refine: Refine, vertices: Indices) -> tuple[Indices, Floats, Indices]:
        """Runs of cage vertices and their weights, and the runs' lengths, for some subdivided vertices."""
        faces, found, count = self._vertex_faces[vertices], [], int(self._colours.max()) + 1
        for first in range(0, count, COLOURS_AT_ONCE):
            batch = np.arange(first, min(first + COLOURS_AT_ONCE, count))
            colours = self._colours[self._vertices] - first
            here = (colours >= 0) & (colours < len(batch))
            owners = np.zeros((self._face_count, len(batch)), np.int32)
            owners[self._faces[here], colours[here]] = self._vertices[here]
            refined = refine((self._colours[:, None] == batch).astype(np.float32), vertices)
            kept = refined > LEAST_WEIGHT
            rows = np.arange(len(vertices), dtype=np.int32).repeat(np.count_nonzero(kept, axis=1))
            found.append((rows, owners[faces][kept], refined[kept]))
        rows, sources, values = (np.concatenate(parts) for parts in zip(*found, strict=True))
        sources = np.where(faces[rows] < 0, vertices[rows], sources)  # a vertex in no face stays where it is
        order = np.argsort(rows, kind="stable") if len(found) > 1 else slice(None)
        return sources[order], values[order], np.bincount(rows, minlength=len(vertices)).astype(np.int32)


def _cubic(steps: int) -> tuple[Indices, NDArray[np.float64]]:
    """Four of a line's points, and Lagrange's weights of them for each point. These four amplify rounding least."""
    keys = np.array([0, steps // 4, steps - steps // 4, steps], np.int32)
    return keys, np.vander(np.arange(steps + 1) / steps, 4) @ np.linalg.inv(np.vander(keys / steps, 4))


def _bicubic_blocks(blocks: Indices, probes: Floats) -> Iterator[Indices]:
    """The largest squares of the grids over which refined random values, and so any values, are bicubic."""
    while len(blocks) and (steps := blocks.shape[1] - 1) >= 4:
        keys, lagrange = _cubic(steps)
        line, error = lagrange.astype(np.float32), np.zeros(len(blocks), np.float32)
        for probe in probes:
            values = probe[blocks]
            fitted = np.einsum("yi,bix->byx", line, np.einsum("bij,xj->bix", values[:, keys[:, None], keys], line))
            error = np.maximum(error, np.abs(fitted - values).max(axis=(1, 2)))
        yield blocks[error < CUBIC_TOLERANCE]
        rest, halves = blocks[error >= CUBIC_TOLERANCE], (slice(steps // 2 + 1), slice(steps // 2, None))
        blocks = np.concatenate([rest[:, rows, columns] for rows in halves for columns in halves])


def _interpolations(grids: Grids, probes: Floats) -> tuple[NDArray[np.uint8], Blends]:
    """Each vertex's kind, and its blend of other vertices. Where blocks meet, the earlier kind wins."""
    kinds = np.full(grids.vertex_count, KEY, np.uint8)
    sources, factors = np.zeros((4, len(kinds)), np.int32), np.zeros((3, len(kinds)), np.float32)
    found = [blocks for whole in (grids.quads, grids.polygons) for blocks in _bicubic_blocks(whole, probes)]
    for kind in COLUMN, ROW, KEY:
        for blocks in found:
            keys, lagrange = _cubic(blocks.shape[1] - 1)
            if kind == KEY:
                kinds[blocks[:, keys[:, None], keys]] = KEY
                continue
            lines = blocks if kind == COLUMN else blocks[:, keys].swapaxes(1, 2)  # they run along axis 1
            others = np.setdiff1d(np.arange(len(lagrange)), keys)
            order = np.argsort(-lagrange[others], axis=1)  # the largest first, so that no sum so far is near 0
            targets = lines[:, others].astype(np.intp)
            kinds[targets] = kind
            for source, chosen in zip(sources, keys[order].T, strict=True):
                source[targets] = lines[:, chosen]
            for factor, shares in zip(factors, _factors(np.take_along_axis(lagrange[others], order, 1).T), strict=True):
                factor[targets] = shares[:, None]
    return kinds, Blends(sources, factors)


def _cut(sources: Indices, weights: Floats, lengths: Indices, width: int) -> tuple[Blends, Floats, Indices]:
    """Cuts runs of these lengths into blends. It also gives each blend's weight, and how many each run has."""
    counts = (lengths + width - 1) // width
    at = np.arange(len(sources)) + (width * starts(counts) - starts(lengths)).repeat(lengths)
    size = width * counts.sum()
    padded_sources, padded_weights = np.zeros(size, np.int32), np.zeros(size, np.float32)
    padded_sources[at], padded_weights[at] = sources, weights
    columns = np.ascontiguousarray(padded_weights.reshape(-1, width).T)
    return Blends(padded_sources.reshape(-1, width).T, _factors(columns)), columns.sum(axis=0), counts


def factorise(grids: Grids, colouring: Colouring, refine: Refine, cage_vertex_count: int) -> Weights:
    random = np.random.default_rng(0).uniform(-1, 1, (cage_vertex_count, 3)).astype(np.float32)
    kinds, interpolations = _interpolations(grids, np.ascontiguousarray(refine(random, slice(None)).T))
    keys = np.flatnonzero(kinds == KEY).astype(np.int32)
    sources, weights, lengths = colouring.weights(refine, keys)

    stages, places, count = [], np.zeros(len(kinds), np.int32), 0
    for width in WIDTHS[:-2]:  # a key is done once its run is down to one blend
        blends, weights, lengths = _cut(sources, weights, lengths, width)
        stages.append(blends)
        sources, done = count + np.arange(len(weights), dtype=np.int32), lengths == 1
        count, finished = count + len(weights), done.repeat(lengths)
        places[keys[done]] = sources[finished]
        keys, lengths, sources, weights = keys[~done], lengths[~done], sources[~finished], weights[~finished]
    if len(keys):
        raise osier.LimitError(f"a vertex depends on over {np.prod(WIDTHS[:-2])} of the cage's")
    for kind in ROW, COLUMN:
        vertices = np.flatnonzero(kinds == kind)
        places[vertices], count = count + np.arange(len(vertices)), count + len(vertices)
        sources, factors = interpolations.sources.take(vertices, axis=1), interpolations.factors.take(vertices, axis=1)
        stages.append(Blends(places.take(sources), factors))
    return Weights(stages, places)
