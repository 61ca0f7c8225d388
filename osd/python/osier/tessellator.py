"""Tessellating one cage for every frame, on the device where its positions lie."""

import ctypes
import threading
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from . import _arrays as arrays
from . import _checks as checks
from . import _tessellation_structs as structs
from ._arrays import Array
from ._geometry import unit_normals
from ._library import Handle, InputError, LimitError, call, context, limit_bytes
from ._places import Place, place_of
from ._structs import Buffer
from .mesh import Mesh
from .scans import cage_arguments
from .surface import Surface
from .tessellation import Camera, read_goal

Split = Literal["none", "creases", "uvs", "both"]  # in the order of osd_split
# What a frame holds at the most: a position, a normal, a UV, and a location in two forms; indices and a base face.
_BYTES_FOR_VERTEX, _BYTES_FOR_TRIANGLE = 60, 16


class Triangles(NamedTuple):
    """A tessellator's frame, in arrays of the positions' kind and on their device."""

    vertices: Array
    faces: Array
    normals: Array | None
    uvs: Array | None  # with a split at the seams of UVs
    location_faces: Array  # of each vertex, numbered as in Ptex
    location_uvs: Array
    base_faces: Array  # the cage face of each triangle
    reached: float  # the goal's amount, unless that had to be loosened


class Tessellator:
    """Call it with a goal to choose the rates, and with positions alone to keep them, and so the triangles."""

    def __init__(self, mesh: Mesh, *, split: Split = "none", threads: int = 0) -> None:
        """`split` says where each side gets vertices of its own: at infinitely sharp creases, or at UV seams."""
        self._surface = Surface(mesh, threads=threads)
        self.mesh, self.split, self._context = mesh, split, context(self._surface.threads)
        self._split = checks.choice("split", split, get_args(Split))
        self._cage_count = len(mesh.vertices)  # torch.compile would make a tensor of the array to ask it
        self._lock = threading.Lock()
        self._place: Place | None = None  # of the last goal
        self._handle: Handle | None = None
        self._kept: Triangles | None = None  # with no vertices or normals

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a Tessellator cannot be pickled; pickle its mesh, or a Surface and a frame's locations")

    def __call__(
        self,
        positions: Array | None = None,
        tolerance: float | None = None,
        *,
        edge_length: float | None = None,
        rates: Array | None = None,
        camera: Camera | None = None,
        max_triangles: int | None = None,
        normals: bool = False,
    ) -> Triangles:
        """The goal is as for `tessellate`, and so is the default of a first call. Choosing rates waits for the device.

        Gradients flow from the vertices and the normals to the positions, with each vertex held at its location.
        """
        goal = tolerance, edge_length, rates, camera, max_triangles
        chooses = self._kept is None or any(part is not None for part in goal)
        given = self.mesh.vertices if positions is None else positions
        cage = arrays.positions(given, self._cage_count, frames=not chooses)
        is_constant = not arrays.is_tensor(cage) or arrays.autograd().is_constant(cage)
        kept = self._kept
        if chooses or is_constant:
            with self._lock:
                if chooses:
                    self._choose(cage.detach() if arrays.is_tensor(cage) else cage, *goal)
                kept = self._kept
                if kept is not None and is_constant and cage.ndim == 2 and place_of(cage) == self._place:
                    return self._move(kept, cage, normals)
        if kept is None:
            raise InputError("the tessellator has no rates to keep")
        # The surface gives the same points, and can do so with gradients, in batches, and on any stream or device.
        where = kept.location_faces, kept.location_uvs
        if not normals:
            return Triangles(self._surface(cage, *where), kept.faces, None, *kept[3:])
        vertices, du, dv = self._surface(cage, *where, 1)
        return Triangles(vertices, kept.faces, unit_normals(du, dv), *kept[3:])

    def _run(self, cage: Array, **fields: Any) -> None:
        given = arrays.source(cage)
        call("osd_tessellator_run", self._handle, structs.TessellationFrame(cage=given.frame(0), **fields))

    def _write(self, cage: Array, vertices: int, triangles: int, **outputs: Array) -> None:
        if triangles:
            views = {
                name: Buffer(arrays.kind_of(cage).address(array), array.shape[1]) for name, array in outputs.items()
            }
            self._run(cage, vertex_capacity=vertices, triangle_capacity=triangles, **views)

    def _move(self, kept: Triangles, cage: Array, normals: bool) -> Triangles:
        count = len(kept.location_faces)
        outputs = {
            name: arrays.kind_of(cage).empty(cage, (count, 3)) for name in ("positions", "normals")[: 1 + bool(normals)]
        }
        self._write(cage, count, len(kept.faces), **outputs)
        return kept._replace(vertices=outputs["positions"], normals=outputs.get("normals"))

    def _open(self, place: Place) -> None:
        if place.capture:
            raise InputError("a CUDA graph cannot capture choosing rates, since the arrays' sizes depend on them")
        if place != self._place:
            mesh, rules = cage_arguments(self.mesh)
            desc = structs.TessellatorDesc(split=self._split, rules=ctypes.addressof(rules))
            self._handle, self._place = Handle("tessellator", place.open(self._context), mesh, desc), place

    def _choose(
        self,
        cage: Array,
        tolerance: float | None,
        edge_length: float | None,
        rates: Array | None,
        camera: Camera | None,
        max_triangles: int | None,
    ) -> None:
        goal, amount = read_goal(self.mesh, tolerance, edge_length, rates, camera, max_triangles)
        kind = arrays.kind_of(cage)
        if rates is not None:
            rates = self._checked_rates(rates, cage)
            goal.rates = Buffer(kind.address(rates), 1)
        self._open(place_of(cage))
        self._kept, counts = None, structs.TessellationCounts()
        self._run(cage, goal=ctypes.addressof(goal), triangle_capacity=max_triangles or 0)
        call("osd_tessellator_counts", self._handle, counts)
        vertices, triangles = counts.vertex_count, counts.index_count // 3
        needed = _BYTES_FOR_VERTEX * vertices + _BYTES_FOR_TRIANGLE * triangles
        too_many = max_triangles is None and counts.wanted_triangle_count > checks.MOST_ELEMENTS
        if too_many or (place_of(cage).device is None and needed > limit_bytes(self._context)):
            raise LimitError(
                f"the goal needs {counts.wanted_triangle_count} triangles, which is past the limit or memory"
            )
        shapes = {"locations": (vertices, 3), "indices": (triangles, 3), "base_faces": (triangles, 1)}
        if self.split in ("uvs", "both"):
            shapes["uvs"] = vertices, 2
        made = {name: kind.empty(cage, shape) for name, shape in shapes.items()}
        self._write(cage, vertices, triangles, **made)
        locations, faces, base_faces = (made[name].view(arrays.module(cage).int32) for name in list(shapes)[:3])
        where = arrays.integers("faces", locations[:, 0]), kind.packed(made["locations"][:, 1:])
        self._kept = Triangles(None, faces, None, made.get("uvs"), *where, base_faces[:, 0], amount * counts.looseness)

    def _checked_rates(self, rates: Array, cage: Array) -> Array:
        """Those that lie on a GPU stay there."""
        count = len(self.mesh.faces)
        if (
            arrays.module(rates) is np
            or tuple(rates.shape) != (count,)
            or arrays.module(rates) is not arrays.module(cage)
        ):
            rates = checks.one_each("rates", rates, count)
        return arrays.kind_of(cage).packed(arrays.moved(arrays.floats("rates", rates), cage))
