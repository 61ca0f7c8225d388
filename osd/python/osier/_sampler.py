"""One limit surface, with the samplers that evaluate it."""

import ctypes
import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from . import _arrays as arrays
from ._arrays import Array
from ._checks import Floats, Indices, frozen
from ._library import Handle, Job, call, copied
from ._maps import SKIP_EDITS, ZERO_EDITS, Map
from ._places import Place, place_of
from ._structs import Batch, BatchGradient, Buffer, PointerFrame, SamplerDesc, SurfaceInfo

DERIVATIVES = "value", "du", "dv", "duu", "duv", "dvv"
STARTS = 0, 1, 3, 6  # of each order among them
GIVEN, RESULT, FACES, UVS, ZEROS = range(5)  # a job's arrays
# A sampler holds the data at about 16 times the cage's vertices, so this keeps one for many frames near 64 MiB.
_MOST_CAGE_FLOATS = 2**20


class Call(NamedTuple):
    edits: str
    first: int  # the lowest order of derivative
    last: int  # the highest
    transposed: bool


class Sampler(Map):
    """The map to the derivatives of some orders, stacked on a new first axis.

    The data is (..., vertices, width). The faces are (n,), or (..., n) for locations of each frame's own.
    """

    values: Floats | None = None  # the mesh's own, for the sampler of a channel

    @cached_property
    def handle(self) -> Handle:
        return Handle("surface", self.context, self.cage, self.desc)

    @cached_property
    def first_faces(self) -> Indices:
        info = SurfaceInfo()
        call("osd_surface_describe", self.handle, info)
        return frozen(copied(info.first_faces, np.int32, info.cage_face_count + 1))

    @cached_property
    def copies_of_values(self) -> dict[Any, Array]:
        """By the device, as its own library names it."""
        return {}

    def result_shape(self, given: Array, faces: Array, first: int, last: int, transposed: bool) -> tuple[int, ...]:
        shape = tuple(given.shape)
        if transposed:
            return *shape[1:-2], self.cage_count, shape[-1]
        return STARTS[last + 1] - STARTS[first], *shape[:-2], faces.shape[-1], shape[-1]

    def _sampler(self, place: Place, width: int, transposed: bool) -> Handle:
        def make() -> Handle:
            desc = SamplerDesc(width=width, gradients=transposed)
            if place.device is None:
                return Handle("sampler", self.handle, desc)
            return Handle("cuda_sampler", self.handle, desc, place.device)

        return self.runners.get(place, (width, transposed), width, make)

    def run(self, given: Array, faces: Array, uvs: Array, call: tuple[Any, ...], stacked: bool = True) -> Array:
        """For checked arrays of one kind and place, with no thought of gradients. `call` has a Call's fields.

        A result of one derivative need not be `stacked`.
        """
        kind, (edits, first, last, transposed) = arrays.kind_of(given), call
        shape = self.result_shape(given, faces, first, last, transposed)
        faces, uvs, result = kind.packed(faces), kind.packed(uvs), kind.empty(given, shape if stacked else shape[1:])
        frames = math.prod(shape[not transposed : -2])
        # Frames that share their locations go side by side, as wider data. Edits would reach only the first of them.
        shares = frames > 1 and faces.ndim == 1 and len(faces) and (edits == SKIP_EDITS or not self.edit_value_count)
        group = min(arrays.MOST_WIDTH, _MOST_CAGE_FLOATS // self.cage_count) // shape[-1] if shares else 1
        if group <= 1:
            self._run_packed(kind, kind.packed(given), result, faces, uvs, frames, shape[-1], call)
            return result
        sources, targets = (array.reshape(-1, frames, *array.shape[-2:]) for array in (given, result))
        for begin in range(0, frames, group):
            wide = kind.packed(sources[:, begin : begin + group].swapaxes(1, 2))
            made = kind.empty(given, (len(targets), shape[-2], *wide.shape[2:]))
            self._run_packed(kind, wide, made, faces, uvs, 1, wide.shape[2] * wide.shape[3], call)
            targets[:, begin : begin + group] = made.swapaxes(1, 2)
        return result

    def _run_packed(
        self,
        kind: arrays.NumPy,
        given: Array,
        result: Array,
        faces: Array,
        uvs: Array,
        frames: int,
        width: int,
        call: Any,
    ) -> None:
        place, address = place_of(given, kind), kind.address
        zeros = self.zero_edits(given) if self.edit_value_count and call[0] == ZERO_EDITS else None
        key = place, faces.shape, frames, width, call
        with self.runners.lock:
            if (job := self.runners.jobs.get(key)) is None:
                job = self.runners.keep(place, key, self._prepare(place, faces.shape, frames, width, Call(*call)))
            job.run(
                address(given), address(result), address(faces), address(uvs), 0 if zeros is None else address(zeros)
            )

    def _prepare(self, place: Place, locations: tuple[int, ...], frames: int, width: int, call: Call) -> Job:
        job, sampler, count = Job(), self._sampler(place, width, call.transposed), locations[-1]
        prefix, stream = ("osd_", ()) if place.device is None else ("osd_cuda_", (ctypes.c_void_p(place.stream),))
        cages, values = (RESULT, GIVEN) if call.transposed else (GIVEN, RESULT)
        for frame in range(frames):
            batch, first = (
                (BatchGradient if call.transposed else Batch)(count=count),
                frame * count * (len(locations) > 1),
            )
            job.bind(batch, "faces", FACES, 8 * first)
            job.bind(batch, "uvs", UVS, 8 * first)
            for index, name in enumerate(DERIVATIVES[STARTS[call.first] : STARTS[call.last + 1]]):
                setattr(batch, name, Buffer(0, width, 0, (index * frames + frame) * count * width))
                job.bind(batch, name, values)
            with_cage = batch if call.transposed else PointerFrame()
            with_cage.cage = Buffer(0, width, 0, frame * self.cage_count * width)
            with_cage.skip_edits = call.edits == SKIP_EDITS
            job.bind(with_cage, "cage", cages)
            if call.transposed:
                job.add(prefix + "sampler_transpose", sampler, batch, *stream)
            else:
                job.bind(with_cage, "edit_values", ZEROS)  # which is NULL, for the mesh's own, unless they are wanted
                job.add(prefix + "sampler_load", sampler, with_cage, *stream)
                job.add(prefix + "sampler_run", sampler, batch, *stream)
        return job
