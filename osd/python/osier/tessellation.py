"""Triangles on the limit surface, as many as a goal needs."""

import ctypes
import math
import os
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as checks
from . import _tessellation_structs as structs
from . import mesh as meshes
from ._checks import Floats, Indices
from ._devices import Backend, chosen_place, device_buffer
from ._library import Folder, Handle, InputError, context, copied
from ._structs import Buffer, MeshDesc
from .attributes import listed_attributes, view_attribute
from .mesh import Mesh
from .scans import cage_arguments

TOLERANCE, EDGE_LENGTH, RATES = range(3)
DEFAULT_SHARE = 0.0005  # of the bounding box's diagonal


class Camera(NamedTuple):
    """`fov` is in degrees, from bottom to top, and `size` is (width, height) in pixels. With no `up`, y is."""

    eye: ArrayLike
    target: ArrayLike
    fov: float = 40
    size: tuple[int, int] = (1920, 1080)
    up: ArrayLike = (0, 0, 0)


class Tessellation:
    """A mesh of triangles with all that its cage carried. What the cage lacks is None."""

    def __init__(self, handle: Handle, amount: float) -> None:
        result = structs.Result.from_address(handle.address)
        self._handle, self._desc = handle, MeshDesc.from_address(result.mesh)
        d, count = self._desc, self._desc.face_count
        self.vertices: Floats = copied(d.positions, np.float32, d.vertex_count, 3)
        self.faces: Indices = copied(d.face_vertices, np.int32, count, 3)
        self.normals = copied(d.normals, np.float32, d.normal_count, 3) if d.face_normals else None
        self.face_normals = copied(d.face_normals, np.int32, count, 3) if d.face_normals else None
        self.uvs = copied(d.uvs, np.float32, d.uv_count, 2) if d.face_uvs else None
        self.face_uvs = copied(d.face_uvs, np.int32, count, 3) if d.face_uvs else None
        self.colours = copied(d.colours, np.float32, d.vertex_count, 3) if d.colours else None
        others = (view_attribute(entry, 3 * count, handle) for entry in listed_attributes(d))
        self.attributes = {attribute.name: attribute for attribute in others}
        self.face_materials = copied(d.materials.faces, np.int32, count) if d.materials.faces else None
        self.base_faces: Indices = copied(result.base_faces, np.int32, count)  # the cage face of each triangle
        locations = copied(result.locations, np.int32, d.vertex_count, 3)
        self.location_faces: Indices = locations[:, 0]  # of each vertex, numbered as in Ptex
        self.location_uvs: Floats = locations[:, 1:].view(np.float32)
        self.reached: float = amount * result.looseness  # the goal's amount, unless that had to be loosened

    def __repr__(self) -> str:
        return f"<osier.Tessellation: {len(self.vertices)} vertices, {len(self.faces)} triangles>"

    def describe(self) -> MeshDesc:
        """The library's view of the whole mesh, with `vertices` as they are now. It keeps its own arrays alive."""
        desc, vertices = MeshDesc.from_buffer_copy(self._desc), checks.floats("vertices", self.vertices, 3)
        if len(vertices) != desc.vertex_count:
            raise InputError(f"vertices has {len(vertices)} rows, not {desc.vertex_count}")
        desc.positions, desc.kept = vertices.ctypes.data, (self, vertices)
        return desc

    def write(self, path: str | os.PathLike[str], *, asset_root: Folder = None) -> None:
        """Writes .obj, .ply, .stl or .glb, whole or not at all, with `vertices` as they are now."""
        meshes.write(path, self.describe(), asset_root)


def _describe(camera: Camera) -> structs.CameraDesc:
    points = {name: tuple(checks.floats(name, [getattr(camera, name)], 3)[0]) for name in ("eye", "target", "up")}
    width, height = (checks.whole("size", side, 2**31) for side in camera.size)
    return structs.CameraDesc(**points, fov_degrees=camera.fov, width=width, height=height)


def _default_tolerance(cage: Mesh) -> float:
    """Any tolerance suits a cage that is a single point."""
    return DEFAULT_SHARE * math.hypot(*np.ptp(cage.vertices.astype(float), axis=0)) or 1.0


def read_goal(
    cage: Mesh,
    tolerance: float | None,
    edge_length: float | None,
    rates: ArrayLike | None,
    camera: Camera | None,
    max_triangles: int | None,
) -> tuple[structs.Goal, float]:
    """The goal, which still lacks any rates, and its amount."""
    if sum(goal is not None for goal in (tolerance, edge_length, rates)) > 1:
        raise InputError("give only one of tolerance, edge_length and rates")
    amount = edge_length if tolerance is None else tolerance
    if amount is None and camera is not None:
        raise InputError("a camera needs a tolerance or an edge length, in pixels")
    if amount is None:
        amount = _default_tolerance(cage) if rates is None else 1.0
    if max_triangles is not None and checks.whole("max_triangles", max_triangles, checks.MOST_ELEMENTS) == 0:
        raise InputError("max_triangles must be 1 or more")
    view = None if camera is None else _describe(camera)
    kind = RATES if rates is not None else TOLERANCE if edge_length is None else EDGE_LENGTH
    goal = structs.Goal(kind=kind, amount=amount, camera=None if view is None else ctypes.addressof(view))
    goal.kept = view
    return goal, amount


def tessellate(
    cage: Mesh,
    tolerance: float | None = None,
    *,
    edge_length: float | None = None,
    rates: ArrayLike | None = None,
    camera: Camera | None = None,
    max_triangles: int | None = None,
    normals: bool = False,
    backend: Backend | None = None,
    device: int | None = None,
    threads: int = 0,
) -> Tessellation:
    """Give one of a tolerance, an edge length, and rates: one for all, or one for the edge after each face corner.

    With a camera the first two are in pixels. The default is a tolerance of 0.05% of the bounding box's diagonal.
    """
    mesh, rules = cage_arguments(cage)
    goal, amount = read_goal(cage, tolerance, edge_length, rates, camera, max_triangles)
    own = context(checks.whole("threads", threads, 1024))
    place = chosen_place(backend, device).open(own)
    desc = structs.TessellateDesc(
        normals=bool(normals),
        goal=ctypes.addressof(goal),
        rules=ctypes.addressof(rules),
        device=place.address,
        most_triangles=max_triangles or 0,
    )
    each = None if rates is None else checks.one_each("rates", rates, len(cage.faces))
    with device_buffer(place, 0 if each is None else each.nbytes, each) as buffer:
        if each is not None:
            goal.rates = Buffer(buffer.handle, 1)
        return Tessellation(Handle("tessellated", own, mesh, desc, maker="osd_tessellate", parents=2), amount)
