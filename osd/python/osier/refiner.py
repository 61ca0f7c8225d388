"""Refining one cage, once or for every frame."""

import ctypes
import importlib
import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays as arrays
from . import _checks as checks
from . import mesh as meshes
from ._arrays import Array
from ._checks import Floats, Indices
from ._copied_tables import CopiedTables
from ._devices import Backend, chosen_place
from ._library import Folder, Handle, InputError, LeftOutWarning, call, context
from ._maps import APPLY_EDITS, SKIP_EDITS
from ._places import HOST
from ._structs import Channel, MeshDesc, RefinerDesc, RefinerResult, TablesDesc
from ._tables import TANGENTS, VARYING, VERTICES, Tables
from .attributes import Attribute, all_attributes, view_attribute
from .mesh import Mesh, Polygons, Scheme

Method = Literal["auto", "levels", "leap", "grids"]
MatrixKind = Literal["scipy", "torch", "numpy"]
_SPLIT_CREASES = 1


def _as_mesh(vertices: Mesh | ArrayLike, faces: Polygons | None, options: dict[str, Any]) -> Mesh:
    if isinstance(vertices, Mesh) and faces is None:
        return vertices.replace(**options) if options else vertices
    if isinstance(vertices, Mesh) or faces is None:
        raise TypeError("give vertices and faces, or a Mesh alone")
    return Mesh(vertices, faces, **options)


class FaceVarying:
    """Refines data with seams of its own, as a refiner does that of vertices. `faces` indexes the result."""

    def __init__(self, tables: Tables, faces: Indices) -> None:
        self._tables, self.faces = tables, faces

    def __call__(self, values: Array, out: Array | None = None) -> Array:
        return self._tables.apply(values, SKIP_EDITS, False, out)


class Refiner:
    """Tables for one cage. Call it with each frame's positions, or any other data at the cage's vertices.

    Results come in the stable order. It may be shared between threads, and it pickles as its cage and options.
    """

    def __init__(
        self,
        vertices: Mesh | ArrayLike,
        faces: Polygons | None = None,
        level: int = 2,
        *,
        limit: bool = False,
        method: Method = "auto",
        threads: int = 0,
        backend: Backend | None = None,
        device: int | None = None,
        **options: Any,
    ) -> None:
        """`limit` puts vertices on the limit surface. `threads` of 0 takes every processor. `options` go to Mesh.

        With a `backend` or a `device`, NumPy's arrays are copied to that device, refined there, and copied back.
        """
        self.backend, self.device, self._place = backend, device, chosen_place(backend, device)
        self.mesh = _as_mesh(vertices, faces, options)
        self.level, self.limit = checks.whole("level", level, 15), bool(limit)
        self.method, self.threads = method, checks.whole("threads", threads, 1024)
        self._cage = Handle("mesh", context(self.threads), self.mesh.describe())
        self._tables = self._prepare(limit=self.limit)
        self._varying_tables = self._prepare(VARYING, varying=True)
        self._normal_tables = self._prepare(tangents=True, split=_SPLIT_CREASES)
        self._tangent_tables = self._prepare(TANGENTS, tangents=True, split=_SPLIT_CREASES)
        self.vertex_count = self._tables.count  # which builds these, and leaves the others until they are wanted
        self._last_channel: tuple[tuple[bytes, int, bool], FaceVarying] | None = None
        self._attributes: dict[bool, dict[str, Attribute]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (
            vars(self.mesh),
            self.level,
            self.limit,
            self.method,
            self.threads,
            self.backend,
            self.device,
        )

    def _rules(self, **fields: Any) -> TablesDesc:
        scheme, method = (
            get_args(Scheme).index(self.mesh.scheme),
            checks.choice("method", self.method, get_args(Method)),
        )
        return TablesDesc(level_count=self.level, scheme=scheme, method=method, **fields)

    def _prepare(self, output: int = VERTICES, **fields: Any) -> Tables:
        arguments = context(self.threads), self._cage, self.mesh, self._rules(**fields), output
        return Tables(*arguments) if self._place == HOST else CopiedTables(self._place, *arguments)

    def _whole(self, **options: bool) -> MeshDesc:
        """The library's refined mesh, with all that the cage carries. It keeps its own arrays alive."""
        rules, result = self._rules(limit=self.limit), RefinerResult()
        handle = Handle("refiner", context(self.threads), RefinerDesc(tables=ctypes.addressof(rules), **options))
        call("osd_refiner_run", handle, self._cage, result)
        desc = MeshDesc.from_buffer_copy(MeshDesc.from_address(result.mesh))
        desc.kept = handle, self._cage
        return desc

    def refine_attributes(self, *, limit: bool = False) -> dict[str, Attribute]:
        """The cage's attributes by name, with "uv" and "colour". With `limit`, those at corners go to the limit too."""
        if limit not in self._attributes:
            desc, corners = (
                self._whole(attributes_only=True, limit_corners=bool(limit)),
                self._tables.built.info.index_count,
            )
            found = [view_attribute(entry, corners, desc) for entry in all_attributes(desc)]
            self._attributes[limit] = {attribute.name: attribute for attribute in found}
        return dict(self._attributes[limit])

    def __call__(self, data: Array, out: Array | None = None, *, skip_edits: bool = False) -> Array:
        """Refines (vertices,), (vertices, width) or (frames, vertices, width) into float32 of the same kind and place.

        CUDA arrays are refined where they lie, on the current stream. Gradients flow back to a PyTorch tensor.
        """
        return self._tables.apply(data, SKIP_EDITS if skip_edits else APPLY_EDITS, False, out)

    def varying(self, data: Array, out: Array | None = None) -> Array:
        """As a call, but interpolates linearly within each face, as for colours or weights. Edits do not apply."""
        return self._varying_tables.apply(data, SKIP_EDITS, False, out)

    def transpose(self, gradient: Array, *, skip_edits: bool = False) -> Array:
        """Takes a gradient at the refined vertices back to the cage."""
        return self._tables.apply(gradient, SKIP_EDITS if skip_edits else APPLY_EDITS, True)

    def normals(self, positions: Array) -> Array:
        """Unit normals of the limit surface, which `face_normals` indexes. Hard edges have one for each side."""
        positions = arrays.positions(positions, self._tables.cage_count)
        if arrays.is_tensor(positions):
            return arrays.autograd().normals(positions, self._normal_tables.key, self._tangent_tables.key)
        return self._normal_tables.run(positions, APPLY_EDITS, False)

    def weights(self, kind: MatrixKind = "scipy", *, varying: bool = False) -> Any:
        """The sparse matrix, by rows, that takes the cage's data to the refined data. It leaves out value edits.

        It is a `scipy.sparse.csr_array`, or a tensor on the CPU. "numpy" gives (weights, columns, row starts).
        """
        checks.choice("kind", kind, get_args(MatrixKind))
        tables = self._varying_tables if varying else self._tables
        if tables.edit_value_count and not varying:
            warnings.warn("the weights leave out the mesh's value edits", LeftOutWarning, stacklevel=2)
        weights, columns, starts = tables.weights()
        shape = tables.count, tables.cage_count
        if kind == "scipy":
            return importlib.import_module("scipy.sparse").csr_array((weights, columns, starts), shape)
        if kind == "torch":
            torch = importlib.import_module("torch")
            return torch.sparse_csr_tensor(*map(torch.from_numpy, (starts, columns, weights)), shape)
        return weights, columns, starts

    @property
    def location_faces(self) -> Indices:
        """Where each vertex lies on the limit surface, as Ptex numbers faces; -1 for a vertex in no face."""
        return self._tables.locations[:, 0]

    @property
    def location_uvs(self) -> Floats:
        return self._tables.locations[:, 1:].view(np.float32)

    @property
    def base_faces(self) -> Indices:
        """The cage face of each refined face."""
        return self._tables.base_faces

    @property
    def face_sizes(self) -> Indices:
        info = self._tables.built.info
        return (
            np.full(info.face_count, info.face_size, np.int32) if self.level else self.mesh.face_sizes[self.base_faces]
        )

    def _as_faces(self, corners: Indices) -> Indices:
        sizes = [self._tables.built.info.face_size] if self.level else np.unique(self.face_sizes)
        return corners.reshape(-1, sizes[0]) if len(sizes) == 1 else corners

    @property
    def faces(self) -> Indices:
        """A row for each face. Only a cage of mixed polygons at level 0 gives them flat."""
        return self._as_faces(self._tables.corners)

    @property
    def face_normals(self) -> Indices:
        return self._as_faces(self._normal_tables.corners)

    @property
    def face_uvs(self) -> Indices | None:
        return self._refined_uvs(False)[1]

    @property
    def uvs(self) -> Floats | None:
        return self._refined_uvs(False)[0]

    def refine_face_varying(
        self, values: Array, face_values: Polygons, *, limit: bool = False
    ) -> tuple[Array, Indices]:
        """Refines data with seams of its own, such as a second UV set, and returns it with its faces."""
        values = arrays.floats("the values", values)
        channel = self.face_varying(face_values, values.shape[values.ndim // 3] if values.ndim else 0, limit=limit)
        return channel(values), channel.faces

    def face_varying(self, face_values: Polygons, count: int | None = None, *, limit: bool = False) -> "FaceVarying":
        """Tables for such data, to call for each frame. By default, `count` is just enough values for the indices."""
        corners = checks.polygons("face_values", face_values)[0]
        if len(corners) != len(self.mesh.faces):
            raise InputError(f"face_values has {len(corners)} corners, and the mesh has {len(self.mesh.faces)}")
        count = int(corners.max(initial=-1)) + 1 if count is None else count
        channel = Channel(corners.ctypes.data, checks.whole("the number of values", count, checks.MOST_ELEMENTS))
        key, last = (corners.tobytes(), count, bool(limit)), self._last_channel
        if last is None or last[0] != key:
            tables = self._prepare(limit=bool(limit), channel=channel)
            tables.desc.kept = corners
            self._last_channel = last = key, FaceVarying(tables, self._as_faces(tables.corners))
        return last[1]

    def _refined_uvs(self, limit: bool) -> tuple[Floats | None, Indices | None]:
        uvs = self.refine_attributes(limit=limit).get("uv")
        return (None, None) if uvs is None or uvs.indices is None else (uvs.values, self._as_faces(uvs.indices))

    def frame(self, positions: Array | None = None, *, normals: bool = False) -> "Refined":
        """The whole refined mesh for these positions, or for the cage's own."""
        positions = self.mesh.vertices if positions is None else positions
        return Refined(self, self(positions), self.normals(positions) if normals else None)


def _unpickle(
    mesh: dict[str, Any],
    level: int,
    limit: bool,
    method: Method,
    threads: int,
    backend: Backend | None = None,
    device: int | None = None,
) -> Refiner:
    return Refiner(
        Mesh(**mesh), level=level, limit=limit, method=method, threads=threads, backend=backend, device=device
    )


@dataclass(frozen=True, eq=False, repr=False)
class Refined:
    """A refined mesh. It unpacks as (vertices, faces); UVs and the rest are made when they are first asked for."""

    refiner: Refiner
    vertices: Array
    normals: Array | None
    limit_corners: bool = False  # UVs and other values at corners are on the limit surface, as for displacing

    def __iter__(self) -> Iterator[Any]:
        return iter((self.vertices, self.faces))

    def __repr__(self) -> str:
        return f"<osier.Refined: {self.refiner.vertex_count} vertices at level {self.refiner.level}>"

    @property
    def faces(self) -> Indices:
        return self.refiner.faces

    @property
    def uvs(self) -> Floats | None:
        return self.refiner._refined_uvs(self.limit_corners)[0]

    @property
    def face_uvs(self) -> Indices | None:
        return self.refiner._refined_uvs(self.limit_corners)[1]

    @property
    def attributes(self) -> dict[str, Attribute]:
        return self.refiner.refine_attributes(limit=self.limit_corners)

    @property
    def colours(self) -> Floats | None:
        return self.attributes["colour"].values if "colour" in self.attributes else None

    @property
    def face_normals(self) -> Indices | None:
        return None if self.normals is None else self.refiner.face_normals

    def describe(self) -> MeshDesc:
        """The library's view of the whole mesh, which keeps its own arrays alive."""
        desc = self.refiner._whole(limit_corners=self.limit_corners)
        vertices = checks.floats("vertices", self.vertices, 3)
        if len(vertices) != desc.vertex_count:
            raise InputError(f"vertices has {len(vertices)} rows, not {desc.vertex_count}")
        desc.positions, desc.kept = vertices.ctypes.data, [desc.kept, vertices, self.refiner]
        if self.normals is not None:
            desc.kept.append(normals := checks.floats("normals", self.normals, 3))
            desc.normals, desc.normal_count = normals.ctypes.data, len(normals)
            desc.face_normals = self.refiner.face_normals.ctypes.data
        return desc

    def write(self, path: str | os.PathLike[str], *, asset_root: Folder = None) -> None:
        """Writes .obj, .ply, .stl or .glb, whole or not at all: the file that `osier subdivide` would."""
        meshes.write(path, self.describe(), asset_root)


def subdivide(
    vertices: Mesh | Array, faces: Polygons | None = None, level: int = 2, *, normals: bool = False, **options: Any
) -> Refined:
    """Refines a cage once. `options` are those of Refiner and of Mesh."""
    refiner = Refiner(vertices, faces, level, **options)
    return refiner.frame(None if isinstance(vertices, Mesh) else vertices, normals=normals)
