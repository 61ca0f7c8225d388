"""The topology, tags and primvars of a UsdGeom.Mesh, as arrays. Like the package, it imports without USD."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _checks as checks
from .._checks import Indices
from .._library import InputError, LeftOutWarning
from ..mesh import Mesh

# USD has no types that a checker can read.
Prim = Any
Primvar = Any
Time = Any
Numbers = NDArray[Any]

RULES = {
    "scheme": (
        "subdivisionScheme",
        {"catmullClark": "catmark", "loop": "loop", "bilinear": "bilinear", "none": "bilinear"},
    ),
    "boundary": ("interpolateBoundary", {"none": "none", "edgeOnly": "edge", "edgeAndCorner": "corner"}),
    "triangles": ("triangleSubdivisionRule", {"catmullClark": "catmark", "smooth": "smooth"}),
    "uv_interpolation": (
        "faceVaryingLinearInterpolation",
        {
            "none": "none",
            "cornersOnly": "corners-only",
            "cornersPlus1": "corners-plus1",
            "cornersPlus2": "corners-plus2",
            "boundaries": "boundaries",
            "all": "all",
        },
    ),
}
TOPOLOGY = (
    *("faceVertexCounts", "faceVertexIndices", "holeIndices", "cornerIndices", "cornerSharpnesses"),
    *("creaseIndices", "creaseLengths", "creaseSharpnesses"),
)


def warn(prim: Prim, message: str) -> None:
    warnings.warn(f"{prim.GetPath()}: {message}", LeftOutWarning, stacklevel=2)


def array_of(prim: Prim, name: str, time: Time, kind: type = np.int64) -> Numbers:
    value = prim.GetAttribute(name).Get(time)
    return np.asarray(() if value is None else value, kind)


def next_corners(sizes: Indices) -> Numbers:
    """For each corner, the one after it in its face."""
    following, ends = np.arange(sizes.sum()) + 1, np.cumsum(sizes)
    following[ends - 1] = ends - sizes
    return following


def edge_keys(starts: Numbers, ends: Numbers) -> Numbers:
    """One number for each pair of vertices, in either order."""
    return np.asarray(np.minimum(starts, ends).astype(np.int64) * 2**32 + np.maximum(starts, ends))


@dataclass(frozen=True)
class Cage:
    """A mesh with no attributes. It is right-handed and has only sound faces, so its numbers may not be the prim's."""

    prim: Prim
    mesh: Mesh
    faces: Numbers  # the prim's number for each face
    corners: Numbers  # and for each corner
    counts: dict[str, int]  # of a primvar's elements, by its interpolation

    def lookup(self, primvar: Primvar, time: Time) -> tuple[Any, Numbers]:
        """A primvar's values, and which of them each vertex, face or corner has; -1 is none."""
        values, kind = primvar.Get(time), primvar.GetInterpolation()
        values = values if primvar.GetTypeName().isArray else [values]
        count, given = (
            len(values) // primvar.GetElementSize(),
            primvar.GetIndicesAttr().Get(time) if primvar.IsIndexed() else None,
        )
        indices = np.arange(count) if given is None else np.maximum(np.asarray(given, np.int64), -1)
        if len(indices) < self.counts.get(kind, 1):
            raise InputError(f"the {kind} primvar {primvar.GetPrimvarName()!r} has only {len(indices)} elements")
        if indices.max(initial=-1) >= count:
            raise InputError(f"the primvar {primvar.GetPrimvarName()!r} has an index past its {count} values")
        chosen = {"uniform": self.faces, "faceVarying": self.corners}.get(kind, np.arange(self.counts.get(kind, 1)))
        return values, indices[chosen]

    def rows(self, primvar: Primvar, time: Time) -> tuple[Numbers, Numbers]:
        """The same for numbers, with a row for each element. A row of zeros stands in for a missing value."""
        values, indices = self.lookup(primvar, time)
        count = len(values) // primvar.GetElementSize()
        rows = np.asarray(values)[: count * primvar.GetElementSize()]
        rows = rows.reshape(count, primvar.GetElementSize() * int(np.prod(rows.shape[1:])))
        if (missing := indices < 0).any():
            warn(self.prim, f"{missing.sum()} elements of {primvar.GetPrimvarName()!r} have no value, and get 0")
            rows, indices = (
                np.vstack([rows, np.zeros((1, rows.shape[1]), rows.dtype)]),
                np.where(missing, count, indices),
            )
        return rows, indices

    def subset(self, subset: Any, time: Time) -> Numbers:
        """Whether each face is in a UsdGeom.Subset of faces."""
        return np.isin(self.faces, array_of(subset.GetPrim(), "indices", time))


def is_real(primvar: Primvar) -> bool:
    """Whether its values can be blended."""
    kind = str(primvar.GetTypeName().scalarType.cppTypeName)
    return kind in ("float", "double", "GfHalf") or (
        kind.startswith(("GfVec", "GfMatrix", "GfQuat")) and kind[-1] != "i"
    )


def _creases(prim: Prim, time: Time, faces: Indices, sizes: Indices) -> dict[str, Any]:
    chains, sharpness = array_of(prim, "creaseIndices", time), array_of(prim, "creaseSharpnesses", time, np.float32)
    lengths = checks.indices("creaseLengths", array_of(prim, "creaseLengths", time), least=1)
    if lengths.sum() != len(chains):
        raise InputError(f"creaseLengths sum to {lengths.sum()}, but creaseIndices has {len(chains)}")
    starts = np.delete(np.arange(len(chains)), np.cumsum(lengths) - 1)
    if len(sharpness) == len(lengths):
        sharpness = np.repeat(sharpness, lengths - 1)
    pairs, sharpness = (
        np.c_[chains[starts], chains[starts + 1]],
        checks.one_each("creaseSharpnesses", sharpness, len(starts)),
    )
    is_edge = np.isin(edge_keys(*pairs.T), edge_keys(faces, faces[next_corners(sizes)]) if len(pairs) else [])
    if not is_edge.all():
        first = pairs[~is_edge][0].tolist()
        warn(prim, f"creases on pairs of vertices that are no edge are left out: {(~is_edge).sum()}, first {first}")
    return {"creases": pairs[is_edge], "crease_sharpness": sharpness[is_edge]}


def _corners_and_holes(prim: Prim, time: Time, vertex_count: int, faces: Numbers) -> dict[str, Any]:
    corners, holes = array_of(prim, "cornerIndices", time), array_of(prim, "holeIndices", time)
    sharpness = checks.one_each(
        "cornerSharpnesses", array_of(prim, "cornerSharpnesses", time, np.float32), len(corners)
    )
    is_vertex, is_face = (corners >= 0) & (corners < vertex_count), np.isin(holes, faces)
    if not (is_vertex.all() and is_face.all()):
        warn(prim, "cornerIndices and holeIndices that name no vertex or face are left out")
    holes = np.searchsorted(faces, holes[is_face])
    return {"corners": corners[is_vertex], "corner_sharpness": sharpness[is_vertex], "holes": holes}


def read_cage(prim: Prim, time: Time) -> Cage:
    vertices, points = array_of(prim, "faceVertexIndices", time), array_of(prim, "points", time, np.float32)
    sizes = checks.indices("faceVertexCounts", array_of(prim, "faceVertexCounts", time))
    if sizes.sum() != len(vertices):
        raise InputError(f"faceVertexCounts sum to {sizes.sum()}, but faceVertexIndices has {len(vertices)}")
    owners, corners = np.repeat(np.arange(len(sizes)), sizes), np.arange(len(vertices))
    is_sound = (sizes >= 3) & (np.bincount(owners[vertices < 0], minlength=len(sizes)) == 0)
    if not is_sound.all():
        warn(prim, f"faces with fewer than 3 corners, or with a negative index, are left out: {(~is_sound).sum()}")
    if (
        prim.GetAttribute("orientation").Get() == "leftHanded"
    ):  # each face keeps its first corner, and runs the other way
        firsts = (np.cumsum(sizes) - sizes)[owners]
        corners = firsts + (firsts - corners) % sizes[owners]
    faces, corners = np.flatnonzero(is_sound), corners[is_sound[owners]]
    options: dict[str, Any] = {}
    for rule, (attribute, names) in RULES.items():
        checks.choice(attribute, name := prim.GetAttribute(attribute).Get(time), list(names))
        options[rule] = names[name]
    kept = checks.indices("faceVertexIndices", vertices[corners])
    options |= _creases(prim, time, kept, sizes[faces]) | _corners_and_holes(prim, time, len(points), faces)
    counts = {"uniform": len(sizes), "faceVarying": len(vertices), "vertex": len(points), "varying": len(points)}
    return Cage(prim, Mesh(points, kept, face_sizes=sizes[faces], **options), faces, corners, counts)
