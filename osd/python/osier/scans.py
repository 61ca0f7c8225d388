"""Scans: closest points, alignment and fitting. `device` is None for the CPU, or the number of a GPU."""

import ctypes
import os
import threading
import warnings
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks as checks
from . import _fit_structs as structs
from ._checks import Floats, Indices
from ._library import Handle, InputError, address, call, context, copied, encoded
from ._structs import TablesDesc
from .mesh import Mesh, Polygons, Scheme

Search = Literal["tree", "brute-force", "ball-cover"]
Metric = Literal["plane", "point"]
Matrix = NDArray[np.float64]
MOST_POINTS = 2**28
_thread = threading.local()


def _points(name: str, value: ArrayLike) -> structs.Points:
    """Rows of float32 are read where they lie, at any stride."""
    array = checks.real(name, value)
    array = array.reshape(0, 3) if array.size == 0 else array
    if array.ndim != 2 or array.shape[1] != 3 or len(array) > MOST_POINTS:
        raise InputError(f"{name} must have the shape (n, 3), with n up to {MOST_POINTS}, not {array.shape}")
    if array.strides[1] != 4 or not 12 <= array.strides[0] < 2**32:
        array = np.array(array, order="C")
    points = structs.Points(array.ctypes.data, len(array), array.strides[0] // 4 if len(array) > 1 else 3)
    points.kept = array
    return points


def _matrix(name: str, value: ArrayLike) -> Matrix:
    if checks.real(name, value).shape != (4, 4):
        raise InputError(f"{name} must have the shape (4, 4)")
    return np.array(value, np.float64, order="C")


def cage_arguments(mesh: Mesh) -> tuple[Handle, TablesDesc]:
    if not isinstance(mesh, Mesh):
        raise TypeError(f"the cage must be an osier.Mesh, not {type(mesh).__name__}")
    return Handle("mesh", context(), mesh.describe()), TablesDesc(scheme=get_args(Scheme).index(mesh.scheme))


def _workspace(device: int | None, threads: int) -> Handle:
    number = 0 if device is None else checks.whole("device", device, 2**16)
    desc = structs.WorkspaceDesc(backend=device is not None, device=number)
    return Handle("workspace", context(checks.whole("threads", threads, 1024)), desc)


def thread_workspace(device: int | None, threads: int) -> Handle:
    """Kept for the thread's next call, since a GPU's memory is slow to allocate."""
    kept: dict[tuple[int | None, int], Handle] = vars(_thread).setdefault("workspaces", {})
    if (device, threads) not in kept:
        kept[device, threads] = _workspace(device, threads)
    return kept[device, threads]


class Scan:
    """Points, with or without faces. Those that are not finite are dropped, and counted in `dropped`.

    `colours` are sRGB, from 0 to 1. Survey coordinates in float64 keep their precision in `align` and `moved`.
    """

    def __init__(self, points: ArrayLike, faces: Polygons = (), colours: ArrayLike | None = None) -> None:
        corners, sizes = checks.polygons("faces", faces)
        if sizes is None and len(corners):
            raise InputError("faces must be a table, or lists of indices")
        rows = _points("points", points)
        desc = structs.ScanDesc(points=rows, face_vertices=corners.ctypes.data)
        if sizes is not None:
            desc.face_count, desc.face_sizes = len(sizes), sizes.ctypes.data
        if colours is not None:
            rgb = np.ascontiguousarray(checks.real("colours", colours))
            if rgb.shape != (rows.count, 3):
                raise InputError(f"colours must have the shape ({rows.count}, 3), not {rgb.shape}")
            desc.colours = rgb.ctypes.data
        given = np.asarray(points)
        if given.dtype == np.float64:
            with np.errstate(invalid="ignore"):
                remainders = np.ascontiguousarray(given.reshape(-1, 3) - rows.kept, np.float32)
            desc.remainders = remainders.ctypes.data
        self._adopt(Handle("scan", context(), desc))

    def _adopt(self, handle: Handle) -> "Scan":
        self.handle, self._info = handle, structs.ScanInfo()
        call("osd_scan_describe", handle, self._info)
        self.dropped: int = self._info.dropped_count
        return self

    @classmethod
    def read(cls, path: str | os.PathLike[str], *, textures: bool = False) -> "Scan":
        """Reads any mesh file, or XYZ, PTS or PTX. With `textures`, it keeps any that the file has, for `bake`."""
        verb = "read_textured" if textures else "read"
        return cls.__new__(cls)._adopt(Handle("scan", context(), encoded(path), verb=verb))

    def decoded_textures(self) -> list[Handle]:
        """The library's images of the scan's textures."""
        files = (structs.ScanImage * self._info.image_count).from_address(self._info.images or 0)
        return [
            Handle(
                "image",
                context(),
                *map(ctypes.c_void_p, (file.name, file.bytes)),
                ctypes.c_size_t(file.size),
                verb="parse",
            )
            for file in files
        ]

    @classmethod
    def from_surface(cls, cage: Mesh, count: int = 0) -> "Scan":
        """About `count` points, spread evenly over the limit surface."""
        count = checks.whole("count", count, MOST_POINTS)
        return cls.__new__(cls)._adopt(Handle("scan", context(), *cage_arguments(cage), count, verb="from_surface"))

    def moved(self, matrix: ArrayLike) -> "Scan":
        array = _matrix("matrix", matrix)
        return Scan.__new__(Scan)._adopt(Handle("scan", self.handle, address(array), verb="move"))

    @property
    def points(self) -> Floats:
        return copied(self._info.points.data, np.float32, self._info.points.count, 3)

    @property
    def colours(self) -> Floats | None:
        return copied(self._info.colours, np.float32, self._info.points.count, 3) if self._info.colours else None

    @property
    def triangles(self) -> Indices:
        return copied(self._info.triangles, np.int32, self._info.triangle_count, 3)


def as_scan(value: "Scan | Mesh | ArrayLike") -> Scan:
    return value if isinstance(value, Scan) else Scan.from_surface(value) if isinstance(value, Mesh) else Scan(value)


class Cloud:
    """Finds exact closest points."""

    def __init__(
        self, points: ArrayLike, *, search: Search = "tree", device: int | None = None, threads: int = 0
    ) -> None:
        method = checks.choice("search", search, get_args(Search))
        self._handle = Handle("cloud", _workspace(device, threads), _points("points", points), method)
        self._lock = threading.Lock()

    def nearest(self, queries: ArrayLike) -> tuple[Indices, Floats]:
        """Indices and distances; -1 and infinity for a query that is not finite."""
        points = _points("queries", queries)
        indices, distances = np.empty(points.count, np.int32), np.empty(points.count, np.float32)
        with self._lock:
            call("osd_cloud_nearest", self._handle, points, address(indices), address(distances))
        return indices, distances


class Projection(NamedTuple):
    faces: Indices  # as Ptex numbers them; -1 for a query that is not finite
    uvs: Floats
    distances: Floats  # negative behind the surface


class Projector:
    """Finds closest points on a cage's limit surface."""

    def __init__(self, cage: Mesh, *, device: int | None = None, threads: int = 0) -> None:
        self._handle = Handle("projector", _workspace(device, threads), *cage_arguments(cage))
        self._lock = threading.Lock()

    def load(self, positions: ArrayLike) -> None:
        """Takes new positions for the cage's vertices."""
        with self._lock:
            call("osd_projector_load", self._handle, _points("positions", positions))

    def nearest(self, queries: ArrayLike) -> Projection:
        points = _points("queries", queries)
        locations, distances = np.empty((points.count, 3), np.int32), np.empty(points.count, np.float32)
        with self._lock:
            call("osd_projector_nearest", self._handle, points, address(locations), address(distances))
        return Projection(locations[:, 0], locations[:, 1:].view(np.float32), distances)


class Alignment(NamedTuple):
    matrix: Matrix  # takes a source point, as a column, onto the target
    rms: float
    iterations: int
    overlap: float
    scale: float
    ambiguous: bool  # another pose fits about as well


def align(
    source: Scan | Mesh | ArrayLike,
    target: Scan | Mesh | ArrayLike,
    *,
    metric: Metric = "plane",
    scale: bool = False,
    initial: ArrayLike | None = None,
    samples: int = 0,
    device: int | None = None,
    threads: int = 0,
) -> Alignment:
    """Finds the pose of the source on the target. A Mesh stands for its limit surface."""
    start = None if initial is None else _matrix("initial", initial)
    desc = structs.AlignDesc(
        metric=checks.choice("metric", metric, get_args(Metric)),
        scale=bool(scale),
        sample_count=checks.whole("samples", samples, 2**32 - 1),
        initial=None if start is None else start.ctypes.data,
    )
    out = structs.Alignment()
    call("osd_align", thread_workspace(device, threads), as_scan(source).handle, as_scan(target).handle, desc, out)
    matrix = np.array(out.matrix).reshape(4, 4)
    return Alignment(matrix, out.rms, out.iterations, out.overlap, out.scale, bool(out.ambiguous))


class _FitTuple(NamedTuple):
    cage: Mesh
    iterations: int
    rms_before: float
    rms_after: float
    median_before: float
    median_after: float
    largest_before: float
    largest_after: float


class Fit(_FitTuple):
    """The tuple's distances run from all the scan's points to the limit surface. The rest are only attributes."""

    ignored: float  # the share of the points that did not pull on the cage
    kept_rms_before: float  # from the others
    kept_rms_after: float
    surface_rms_before: float  # back from the surface to those others
    surface_rms_after: float
    surface_largest_before: float
    surface_largest_after: float
    flipped: int  # faces that turned over
    supports: int  # planes that were left out, such as a table
    worse: bool  # the cage was better as it came


def fit(
    scan: Scan | Mesh | ArrayLike,
    cage: Mesh,
    *,
    smoothness: float = 1,
    iterations: int = 0,
    allow_folds: bool = False,
    device: int | None = None,
    threads: int = 0,
) -> Fit:
    """Moves the cage's vertices so that its limit surface matches a scan that is aligned to it."""
    if not smoothness > 0:
        raise InputError(f"smoothness must be more than 0, not {smoothness}")
    desc = structs.FitDesc(iteration_limit=checks.whole("iterations", iterations, 2**31), smoothness=smoothness)
    desc.allow_folds = bool(allow_folds)
    projector, out = Handle("projector", _workspace(device, threads), *cage_arguments(cage)), structs.FitResult()
    positions = np.empty_like(cage.vertices)
    call("osd_fit", projector, as_scan(scan).handle, desc, address(positions), ctypes.c_size_t(positions.size), out)
    result = Fit(cage.replace(vertices=positions), *(getattr(out, name) for name in Fit._fields[1:]))
    report = {name: getattr(out, name) for name in Fit.__annotations__ if name != "supports"}
    vars(result).update(report, supports=out.support_count, worse=bool(out.worse))
    if result.worse:
        warnings.warn("the fit made the cage worse; check that the scan is aligned and covers it", stacklevel=2)
    return result
