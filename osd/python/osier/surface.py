"""The limit surface at any location."""

import sys
import threading
from functools import cached_property
from typing import Any, Literal, NamedTuple, get_args, overload

import numpy as np

from . import _arrays as arrays
from . import _checks as checks
from . import _geometry as geometry
from ._arrays import Array
from ._checks import Indices
from ._geometry import Curvatures
from ._library import Handle, InputError, context
from ._maps import APPLY_EDITS, SKIP_EDITS
from ._places import place_of
from ._sampler import Sampler
from ._scatter import Scatter
from ._structs import Channel, TablesDesc
from .mesh import Mesh, Scheme
from .scans import Projector


class Locations(NamedTuple):
    """Places on a surface, to be unpacked into its calls. They are constants, through which no gradient flows."""

    faces: Array  # (n,), as Ptex numbers them
    uvs: Array  # (n, 2)


def _checked_locations(faces: Any, uvs: Any, like: Array) -> tuple[Array, Array]:
    """Of the kind of `like`, and with a face for each pair."""
    faces, uvs = arrays.integers("faces", faces), arrays.floats("uvs", uvs)
    faces, uvs = arrays.moved(faces, like), arrays.moved(uvs, like)
    if uvs.shape == (*faces.shape, 2):
        return faces, uvs
    shape = tuple(faces.shape) if faces.ndim >= uvs.ndim else tuple(uvs.shape[:-1])
    if uvs.shape[-1:] != (2,) or any(own != shape[len(shape) - len(own) :] for own in (faces.shape, uvs.shape[:-1])):
        shapes = f"{tuple(faces.shape)} and {tuple(uvs.shape)}"
        raise InputError(f"faces and uvs must have shapes such as (n,) and (n, 2), not {shapes}")
    return arrays.module(like).broadcast_to(faces, shape), arrays.module(like).broadcast_to(uvs, (*shape, 2))


def _are_ready(data: Any, faces: Any, uvs: Any, count: int) -> bool:
    """A quick test for the usual call in a training loop, whose tensors need no other check and no conversion."""
    if (torch := sys.modules.get("torch")) is None:
        return False
    if not (isinstance(data, torch.Tensor) and isinstance(faces, torch.Tensor) and isinstance(uvs, torch.Tensor)):
        return False
    shape, pairs = data.shape, uvs.shape
    return bool(
        data.dtype is uvs.dtype is torch.float32
        and faces.dtype is torch.int64
        and data.layout is faces.layout is uvs.layout is torch.strided
        and data.device == faces.device == uvs.device
        and (data.is_cuda or data.is_cpu)
        and len(shape) == len(pairs) == 2
        and shape[0] == count
        and 0 < shape[1] <= arrays.MOST_WIDTH
        and pairs[1] == 2
        and faces.shape == (pairs[0],)
    )


def _leader(*values: Any) -> Any:
    """The argument whose kind and device the others take: the first tensor or CuPy array, or else the first."""
    for value in values:
        if arrays.is_tensor(value) or arrays.is_cupy(value):
            return value
    return values[0]


def _evaluate(sampler: Sampler, data: Array, faces: Any, uvs: Any, edits: str, first: int, last: int) -> Any:
    """The derivatives of orders `first` to `last`, of checked data."""
    like = data if arrays.is_tensor(data) else _leader(data, uvs, faces)
    if like is not data:
        data = arrays.moved(data, like)
    faces, uvs = _checked_locations(faces, uvs, data)
    shape = None
    if data.ndim == 3 and faces.ndim != 1 and (faces.ndim != 2 or len(faces) != len(data)):
        frames = len(data)
        raise InputError(f"{frames} frames take locations of the shape (n,) or ({frames}, n), not {tuple(faces.shape)}")
    if data.ndim == 1 or (data.ndim == 2 and faces.ndim != 1):
        shape = (*faces.shape, *data.shape[1:])
        data, faces, uvs = data.reshape(len(data), -1), faces.reshape(-1), uvs.reshape(-1, 2)
    if arrays.is_tensor(data):
        results = arrays.autograd().sample(data, faces, uvs, sampler.key, edits, first, last)
    else:
        results = tuple(sampler.run(data, faces, uvs, (edits, first, last, False)))
    return results if shape is None else tuple(result.reshape(shape) for result in results)


class Surface:
    """The exact limit surface of a cage's topology. Call it with positions, or any other data at the cage's vertices.

    A location is a face, as Ptex numbers them, and a pair (u, v) from 0 to 1. A quad or a Loop triangle is one such
    face, and any other polygon has one for each corner. Results are float32, of the kind and on the device of the
    arguments, and gradients flow back to tensors. It may be shared between threads, and it pickles as its cage.
    """

    def __init__(self, mesh: Mesh, *, threads: int = 0) -> None:
        if not isinstance(mesh, Mesh):
            raise TypeError(f"the cage must be an osier.Mesh, not {type(mesh).__name__}")
        self.mesh, self.threads = mesh, checks.whole("threads", threads, 1024)
        own = context(self.threads)
        cage, scheme = Handle("mesh", own, mesh.describe()), get_args(Scheme).index(mesh.scheme)
        self._sampler, self._uv_sampler = Sampler(own, cage, mesh, TablesDesc(scheme=scheme)), None
        if mesh.uvs is not None and mesh.face_uvs is not None:
            channel = Channel(mesh.face_uvs.ctypes.data, len(mesh.uvs))
            self._uv_sampler = Sampler(own, cage, mesh, TablesDesc(scheme=scheme, channel=channel))
            self._uv_sampler.values = mesh.uvs
        self.first_faces: Indices = self._sampler.first_faces  # of each cage face, and then face_count
        self.face_count = int(self.first_faces[-1])
        self._projectors: dict[int | None, Projector] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (vars(self.mesh), self.threads)

    def __repr__(self) -> str:
        return f"<osier.Surface: {self.face_count} faces, of a cage with {len(self.mesh.vertices)} vertices>"

    @overload
    def __call__(
        self, data: Array, faces: Array, uvs: Array, derivatives: Literal[0] = 0, *, skip_edits: bool = False
    ) -> Array: ...

    @overload
    def __call__(
        self, data: Array, faces: Array, uvs: Array, derivatives: int, *, skip_edits: bool = False
    ) -> Array | tuple[Array, ...]: ...

    def __call__(self, data: Array, faces: Array, uvs: Array, derivatives: int = 0, *, skip_edits: bool = False) -> Any:
        """The values; with `derivatives` of 1, (values, du, dv); and with 2, those and duu, duv and dvv.

        `data` is (vertices,), (vertices, width) or (frames, vertices, width). `faces` is (n,) and `uvs` is (n, 2), or
        either has a first axis of frames. A location out of range is an error on the CPU, and gives NaN on a GPU.
        """
        if derivatives not in (0, 1, 2):
            raise InputError(f"derivatives must be 0, 1 or 2, not {derivatives!r}")
        sampler, edits = self._sampler, SKIP_EDITS if skip_edits else APPLY_EDITS
        if _are_ready(data, faces, uvs, sampler.cage_count):
            results = arrays.autograd().sample(data, faces, uvs, sampler.key, edits, 0, int(derivatives))
        else:
            data = arrays.vertex_data("the data", data, sampler.cage_count)
            results = _evaluate(sampler, data, faces, uvs, edits, 0, int(derivatives))
        return results if derivatives else results[0]

    def _derivatives(self, positions: Array, faces: Array, uvs: Array, last: int) -> Any:
        positions = arrays.positions(positions, self._sampler.cage_count)
        return _evaluate(self._sampler, positions, faces, uvs, APPLY_EDITS, 1, last)

    def normals(self, positions: Array, faces: Array, uvs: Array) -> Array:
        """Unit normals. On a crease, they are those of the location's own side."""
        return geometry.unit_normals(*self._derivatives(positions, faces, uvs, 1))

    def curvatures(self, positions: Array, faces: Array, uvs: Array) -> Curvatures:
        """Mean, Gaussian and principal curvatures. Exactly at an extraordinary vertex, which has none, they are 0."""
        return geometry.curvatures(*self._derivatives(positions, faces, uvs, 2))

    def uvs(self, faces: Array, uvs: Array) -> Array:
        """The mesh's texture coordinates at these locations."""
        sampler, like = self._uv_sampler, _leader(uvs, faces)
        if sampler is None:
            raise InputError("the mesh has no UVs")
        if arrays.is_tensor(like):
            values = arrays.autograd().own_values(like, sampler.key)
        elif arrays.is_cupy(like):
            if like.device.id not in sampler.copies_of_values:
                sampler.copies_of_values[like.device.id] = arrays.moved(sampler.values, like)
            values = sampler.copies_of_values[like.device.id]
        else:
            values = sampler.values
        return _evaluate(sampler, values, faces, uvs, SKIP_EDITS, 0, 0)[0]

    def _on_host(self, positions: Array | None) -> checks.Floats:
        if positions is None:
            return self.mesh.vertices
        array = checks.real("the positions", arrays.positions(positions, len(self.mesh.vertices), frames=False))
        if not np.isfinite(array).all():
            raise InputError("the positions must be finite")
        return array

    @cached_property
    def _scatter(self) -> Scatter:
        return Scatter(self._sampler)

    def sample(self, count: int, positions: Array | None = None, *, seed: int | np.random.Generator = 0) -> Locations:
        """Random locations, spread evenly by area over the surface of these positions, or of the mesh's own.

        Holes get none. The work is the CPU's, so a seed gives the same locations wherever the positions lie.
        """
        count = checks.whole("count", count, checks.MOST_ELEMENTS)
        found = self._scatter.draw(self._on_host(positions), count, np.random.default_rng(seed))
        return Locations(*(arrays.moved(array, positions) for array in found))

    def nearest(self, points: Array, positions: Array | None = None) -> Locations:
        """The location nearest to each of (n, 3) points, on the surface of these positions, or of the mesh's own.

        The search runs on the device of the arrays, but passes through the host's memory and waits for its result.
        """
        like, cage = _leader(points, positions), self._on_host(positions)
        device = place_of(like).device
        with self._lock:
            if device not in self._projectors:
                self._projectors[device] = Projector(self.mesh, device=device, threads=self.threads)
            self._projectors[device].load(cage)
            faces, uvs, _ = self._projectors[device].nearest(arrays.floats("points", points))
        if (faces < 0).any():
            raise InputError(f"point {faces.argmin()} is not finite, or too far away to measure")
        return Locations(arrays.moved(faces.astype(np.int64), like), arrays.moved(np.ascontiguousarray(uvs), like))


def _unpickle(mesh: dict[str, Any], threads: int) -> Surface:
    return Surface(Mesh(**mesh), threads=threads)
