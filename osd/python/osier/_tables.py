"""One set of tables, with the evaluators that run it."""

import ctypes
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _arrays as arrays
from ._arrays import Array, View
from ._checks import Floats, Indices, frozen
from ._library import Handle, InputError, Job, LimitError, address, call, copied, viewed
from ._maps import SKIP_EDITS, ZERO_EDITS, Map
from ._places import Place, place_of
from ._structs import Buffer, EvaluatorDesc, Frame, Gradient, MultiplierDesc, TablesDesc, TablesInfo, WeightMatrix
from .mesh import Mesh

STABLE_ORDER, LEVELS = 1, 1  # as in osd_order and osd_method
VERTICES, VARYING, TANGENTS = range(3)  # as in osd_transposed
GIVEN, RESULT, SPARE, ZEROS = range(4)  # a job's arrays; the third takes the positions that come with tangents
# A batch is refined as a crowd of copies of the cage, whose numbers are powers of two. These bound a crowd's tables,
# and are far past the size at which a launch's cost no longer shows.
_LEAST_COPIES, _MOST_COPIES, _MOST_CROWD_FACES, _MOST_CROWD_VERTICES = 4, 1024, 2**17, 2**22
# On the CPU, a batch of at least this many floats a vertex goes through a multiplier, if the tables are this small.
_LEAST_PRODUCT_FLOATS, _MOST_PRODUCT_ROWS, _MOST_PRODUCT_CORNERS = 24, 2**17, 128


class Built(NamedTuple):
    handle: Handle
    info: TablesInfo


class Tables(Map):
    """The map to one `output` of a frame. That of the tangents has two rows for each vertex: du, and then dv."""

    def __init__(self, context: Handle, cage: Handle, mesh: Mesh, desc: TablesDesc, output: int = VERTICES) -> None:
        super().__init__(context, cage, mesh, desc)
        self.output, self._has_tangents = output, bool(desc.tangents)
        self._crowds: dict[tuple[int, int], Handle] = {}

    def _build(self, method: int, copies: int = 1) -> Handle:
        desc, cage = TablesDesc.from_buffer_copy(self.desc), self.cage
        desc.method = method
        if copies > 1:
            cage = Handle(
                "mesh", self.context, (ctypes.c_void_p * copies)(*[cage.address] * copies), copies, verb="join"
            )
        return Handle("tables", self.context, cage, desc)

    @cached_property
    def built(self) -> Built:
        made = Built(self._build(LEVELS if self.output == TANGENTS else self.desc.method), TablesInfo())
        call("osd_tables_describe", *made)
        return made

    @cached_property
    def count(self) -> int:
        """The rows of the output."""
        return int(self.built.info.vertex_count) * (2 if self.output == TANGENTS else 1)

    # ---- Lists ----

    def _list(self, function: str, shape: tuple[int, ...], *arguments: int) -> Indices:
        out = np.empty(shape, np.int32)
        call(function, self.built.handle, *arguments, address(out), ctypes.c_size_t(len(out)))
        return frozen(out)

    @cached_property
    def corners(self) -> Indices:
        return self._list("osd_tables_indices", (self.built.info.index_count,), STABLE_ORDER)

    @cached_property
    def base_faces(self) -> Indices:
        return self._list("osd_tables_base_faces", (self.built.info.face_count,))

    @cached_property
    def locations(self) -> Indices:
        """The words of an osd_location for each vertex."""
        return self._list("osd_tables_locations", (self.built.info.vertex_count, 3), STABLE_ORDER)

    def _level_tables(self) -> Handle:
        return self.built.handle if self.built.info.method == LEVELS else self._build(LEVELS)

    def weights(self) -> tuple[Floats, Indices, NDArray[Any]]:
        """Compressed sparse rows: the weights, their columns, and where each row starts."""
        handle = Handle("weight_matrix", self._level_tables(), STABLE_ORDER, self.output)
        matrix = WeightMatrix.from_address(handle.address)
        starts = copied(matrix.starts, np.int32, matrix.row_count + 1)
        if starts[-1] < 0:
            raise LimitError("the matrix has more than 2^31 - 1 weights")
        terms = viewed(handle, matrix.weights, np.int32, int(starts[-1]), 2)
        return terms[:, 1].copy().view(np.float32), terms[:, 0].copy(), starts

    # ---- Frames ----

    def _evaluator(self, place: Place, width: int, copies: int, transposed: bool) -> Handle:
        def make() -> Handle:
            method = LEVELS if transposed and self.output != VERTICES else self.built.info.method
            tables = self.built.handle
            if (method, copies) != (self.built.info.method, 1):
                if (method, copies) not in self._crowds:
                    self._crowds[method, copies] = self._build(method, copies)
                tables = self._crowds[method, copies]
            desc = EvaluatorDesc(order=STABLE_ORDER, gradients=transposed, transposed=self.output if transposed else 0)
            setattr(desc, "varying_width" if self.output == VARYING and not transposed else "vertex_width", width)
            return Handle("device_evaluator", place.open(self.context), tables, desc, parents=2)

        return self.runners.get(place, (copies, transposed), width, make)

    def _groups(self, *views: View) -> Iterator[tuple[int, int]]:
        """The first frame of each call, and its number of frames. NumPy's go singly, which needs no more tables."""
        first, frames, most = 0, views[0].frames, 1
        joins = self.desc.level_count and not self.desc.channel.face_values and all(v.frames_join for v in views)
        if joins and not isinstance(views[0].array, np.ndarray):
            most = min(_MOST_COPIES, _MOST_CROWD_FACES // len(self.mesh.face_sizes), _MOST_CROWD_VERTICES // self.count)
        while first < frames:
            fit = min(most, frames - first)
            copies = 1 << fit.bit_length() - 1 if fit >= _LEAST_COPIES else 1
            yield first, copies
            first += copies

    def _frame(self, job: Job, cage: Buffer, result: Buffer) -> Frame:
        outputs = {"refined_varying" if self.output == VARYING else "refined": (result, RESULT)}
        if self._has_tangents:
            outputs = {"refined": (Buffer(0, 3), SPARE), "normals": (result, RESULT)}
        if self.output == TANGENTS:
            du, dv = (Buffer(0, 3, 6, result.offset + first) for first in (0, 3))
            outputs = {"refined": (Buffer(0, 3), SPARE), "du": (du, RESULT), "dv": (dv, RESULT)}
        frame = Frame()
        for field, (view, array) in {
            "cage_varying" if self.output == VARYING else "cage": (cage, GIVEN),
            **outputs,
        }.items():
            setattr(frame, field, view)
            job.bind(frame, field, array)
        return frame

    @cached_property
    def _has_small_matrix(self) -> bool:
        """A row has a weight for each vertex of the faces round its own, so poles and large polygons make it long."""
        if self.count > _MOST_PRODUCT_ROWS:
            return False
        corners = np.repeat(self.mesh.face_sizes, self.mesh.face_sizes)
        return bool(np.bincount(self.mesh.faces, corners).max() <= _MOST_PRODUCT_CORNERS)

    def _takes_product(self, place: Place, given: View, result: View, edits: str) -> bool:
        """NumPy's frames never do, so that they keep the bits that they have singly."""
        if place.device is not None or isinstance(given.array, np.ndarray):
            return False
        is_packed = all(view.frames_join and view.stride == view.width for view in (given, result))
        is_large = given.frames >= _LEAST_COPIES and given.frames * given.width >= _LEAST_PRODUCT_FLOATS
        is_unedited = edits == SKIP_EDITS or not self.edit_value_count
        return not self._has_tangents and is_packed and is_large and is_unedited and self._has_small_matrix

    def _prepare(self, place: Place, given: View, result: View, edits: str, transposed: bool) -> Job:
        job = Job()
        if self._takes_product(place, given, result, edits):
            desc = MultiplierDesc(order=STABLE_ORDER, output=self.output, backwards=transposed)
            multiplier = self.runners.get(
                place, ("multiplier", transposed), 0, lambda: Handle("multiplier", self._level_tables(), desc)
            )
            job.add(
                "osd_multiplier_run", multiplier, job.pointer(GIVEN), job.pointer(RESULT), given.frames, given.width
            )
            return job
        for first, copies in self._groups(given, result):
            evaluator = self._evaluator(place, given.width, copies, transposed)
            job.most_copies = max(job.most_copies, copies)
            if transposed:
                gradient = Gradient(
                    skip_edits=edits == SKIP_EDITS, refined=given.frame(first), cage=result.frame(first)
                )
                job.bind(gradient, "refined", GIVEN)
                job.bind(gradient, "cage", RESULT)
                job.add("osd_device_evaluator_transpose", evaluator, gradient)
                continue
            frame = self._frame(job, given.frame(first), result.frame(first))
            frame.skip_edits = edits == SKIP_EDITS
            if edits == ZERO_EDITS and self.edit_value_count:
                frame.edit_values.length = 1
                job.bind(frame, "edit_values", ZEROS)
            job.add("osd_device_evaluator_run", evaluator, frame)
        return job

    def run(self, data: Array, edits: str, transposed: bool, out: Array | None = None) -> Array:
        """For checked float32, with no thought of gradients. Tables of VERTICES that have tangents give normals."""
        kind, shape, layout, result = arrays.kind_of(data), data.shape, None, out
        place = place_of(data, kind)
        if out is None:
            result = kind.empty(data, arrays.with_count(shape, self.cage_count if transposed else self.count))
        if out is not None or not kind.is_packed(data):
            given, made = arrays.source(data), View(result)
            overlaps = made.address < given.end and given.address < made.end
            if place_of(result).device != place.device or not made.has_rows or overlaps:
                raise InputError(
                    "out must lie on the input's device, in rows that overlap neither each other nor the input"
                )
            data, layout = given.array, (given.stride, given.frame_step, made.stride, made.frame_step)
        addresses = [kind.address(data), kind.address(result) if layout is None else made.address, 0, 0]
        key = kind, place, shape, layout, edits, transposed
        with self.runners.lock:
            if (job := self.runners.jobs.get(key)) is None:
                job = self.runners.keep(place, key, self._prepare(place, View(data), View(result), edits, transposed))
            if self._has_tangents and not transposed:
                spare = kind.empty(data, (job.most_copies * self.built.info.vertex_count, 3))
                addresses[SPARE] = kind.address(spare)
            if self.edit_value_count and edits == ZERO_EDITS:
                zeros = self.zero_edits(data, job.most_copies)
                addresses[ZEROS] = kind.address(zeros)
            job.run(*addresses)
        return result

    def checked(self, data: Any, transposed: bool, out: Array | None) -> Array:
        name, counts = (
            ("the gradient", (self.count, self.cage_count))
            if transposed
            else ("the data", (self.cage_count, self.count))
        )
        data = arrays.vertex_data(name, data, counts[0])
        if out is not None:
            arrays.check_out(out, arrays.with_count(data.shape, counts[1]))
        return data

    def apply(self, data: Any, edits: str, transposed: bool = False, out: Array | None = None) -> Array:
        """For whatever a caller brings."""
        if arrays.is_tensor(data) or (out is not None and arrays.is_tensor(out)):
            return arrays.autograd().refine(data, self.key, edits, transposed, out)
        return self.run(self.checked(data, transposed, out), edits, transposed, out)
