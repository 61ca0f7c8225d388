"""Tables that run on a chosen device, with NumPy's arrays copied there and back."""

import ctypes
from typing import Any

import numpy as np

from . import _arrays as arrays
from ._arrays import Array, View
from ._devices import device_buffer
from ._library import InputError, address, call
from ._places import Place
from ._tables import Tables


class CopiedTables(Tables):
    def __init__(self, place: Place, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._place, self._device = place, place.open(self.context)

    def run(self, data: Array, edits: str, transposed: bool, out: Array | None = None) -> Array:
        if not isinstance(data, np.ndarray) or not isinstance(out, np.ndarray | None):
            raise InputError(
                "with a backend or a device, a refiner takes only NumPy's arrays; others run where they lie"
            )
        data = np.ascontiguousarray(data)
        result = np.empty(arrays.with_count(data.shape, self.cage_count if transposed else self.count), np.float32)
        spare_bytes = 12 * self.built.info.vertex_count if self._has_tangents else 0
        with (
            self.runners.lock,
            device_buffer(self._device, data.nbytes, data) as given,
            device_buffer(self._device, result.nbytes) as made,
            device_buffer(self._device, spare_bytes) as spare,
        ):
            job = self._prepare(self._place, View(data), View(result), edits, transposed)
            job.run(given.handle, made.handle, spare.handle, 0)  # only a tensor's derivatives need edits of zero
            size = ctypes.c_size_t(result.nbytes)
            call("osd_buffer_read", self._device, made, ctypes.c_uint64(0), address(result), size)
        if out is None:
            return result
        out[...] = result
        return out
