"""Where a call runs, and the evaluators and samplers that are kept for each such place.

Those have scratch memory, so each stream gets its own. So does each CUDA graph, since it may be replayed on any stream,
and the graph's are kept for as long as it lasts, whatever becomes of the refiner or the surface that they came from.
"""

import ctypes
import functools
import threading
from collections.abc import Callable, Hashable
from typing import NamedTuple

from ._arrays import Array, NumPy, kind_of
from ._library import Handle, Job, call, call_unchecked
from ._structs import DeviceDesc

CPU, CUDA, VULKAN = range(3)  # as in osd_backend
_PER_THREAD_STREAM = 2  # CUDA's one name for a different stream in each thread
_MOST_IN_PLACE = 24  # runners that one owner keeps, which is enough for every crowd both ways; the oldest gives way
_MOST_JOBS = 32


class Place(NamedTuple):
    device: int | None = None
    stream: int = 0
    capture: int = 0  # the number of the graph that the stream is capturing
    thread: int = 0
    backend: int = CUDA  # of the device, if there is one

    def open(self, context: Handle) -> Handle:
        """An osd_device."""
        if self.backend == VULKAN:
            return _vulkan_device(context, self.device)
        desc = DeviceDesc(backend=CPU if self.device is None else CUDA, index=self.device or 0, queue=self.stream)
        return Handle("device", context, desc)


@functools.cache
def _vulkan_device(context: Handle, index: int) -> Handle:
    """Each has its own addresses and compiles its own shaders, so all callers share one."""
    return Handle("device", context, DeviceDesc(backend=VULKAN, index=index))


HOST = Place()
_default_place = functools.cache(Place)  # of a device; looking it up is quicker than making it


def place_of(array: Array, kind: NumPy | None = None) -> Place:
    if (found := (kind or kind_of(array)).stream(array)) is None:
        return HOST
    device, stream = found
    if stream == 0:  # the default stream cannot capture
        return _default_place(device)
    capture = ctypes.c_uint64()
    call("osd_cuda_stream_capture", device, ctypes.c_void_p(stream), ctypes.byref(capture))
    return Place(device, stream, capture.value, threading.get_ident() if stream == _PER_THREAD_STREAM else 0)


class _Graph:
    """The runners that one CUDA graph uses."""

    def __init__(self, place: Place) -> None:
        self.watch = Handle("cuda_graph_watch", place.device, ctypes.c_void_p(place.stream))
        self.runners: dict[Hashable, Handle] = {}


_graphs: dict[int, _Graph] = {}  # by the number of the capture
_graphs_lock = threading.Lock()


def release_finished_graphs() -> None:
    with _graphs_lock:
        for capture, graph in list(_graphs.items()):
            if call_unchecked("osd_cuda_graph_watch_is_over", graph.watch):
                del _graphs[capture]


class Runners:
    """The evaluators of one set of tables, or the samplers of one surface. Hold `lock` while getting and using one.

    `jobs` keeps the calls made on them, by whatever those depend on, so that a repeated call is not worked out again.
    """

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.jobs: dict[Hashable, Job] = {}
        self._kept: dict[Place, dict[Hashable, tuple[Handle, int]]] = {}

    def get(self, place: Place, kind: Hashable, width: int, make: Callable[[], Handle]) -> Handle:
        """One of this kind that takes at least this width."""
        if place.capture:
            return self._get_for_graph(place, (self, place.stream, kind, width), make)
        kept = self._kept.setdefault(place, {})
        if kind not in kept or kept[kind][1] < width:
            release_finished_graphs()
            self.jobs.clear()  # which would keep alive one that gives way
            kept[kind] = make(), width
            if len(kept) > _MOST_IN_PLACE:
                del kept[next(iter(kept))]
        return kept[kind][0]

    def keep(self, place: Place, key: Hashable, job: Job) -> Job:
        if len(self.jobs) >= _MOST_JOBS:
            self.jobs.clear()
        if not place.capture:
            self.jobs[key] = job
        return job

    @staticmethod
    def _get_for_graph(place: Place, key: Hashable, make: Callable[[], Handle]) -> Handle:
        release_finished_graphs()
        with _graphs_lock:
            if place.capture not in _graphs:
                _graphs[place.capture] = _Graph(place)
            runners = _graphs[place.capture].runners
        if key not in runners:
            runners[key] = make()
        return runners[key]
