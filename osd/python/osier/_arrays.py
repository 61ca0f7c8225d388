"""One view of NumPy, PyTorch and CuPy arrays: where their floats lie, and on which stream to work."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _checks as checks
from ._library import InputError
from ._structs import Buffer


def is_tensor(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def _is_cupy(value: object) -> bool:
    return "cupy" in sys.modules and isinstance(value, sys.modules["cupy"].ndarray)


@dataclass(frozen=True)
class View:
    """Float32 of the shape (frames, vertices, width). Strides count bytes."""

    array: Any
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    device: int | None = None
    stream: int = 0

    @property
    def has_rows(self) -> bool:
        """Whether the library can address it, and no two vertices overlap."""
        (frames, count, width), (apart, stride, step) = self.shape, self.strides
        rows = (step == 4 or width == 1) and (count == 1 or (stride % 4 == 0 and 4 * width <= stride < 2**33))
        return rows and self.address % 4 == 0 and (frames == 1 or (apart % 4 == 0 and apart >= self._frame_bytes))

    @property
    def _frame_bytes(self) -> int:
        return (self.shape[1] - 1) * self.strides[1] + 4 * self.shape[2]

    @property
    def end(self) -> int:
        return self.address + (self.shape[0] - 1) * self.strides[0] + self._frame_bytes

    def frame(self, index: int) -> Buffer:
        return Buffer(self.address + index * self.strides[0], self.shape[2], self.strides[1] // 4 * (self.shape[1] > 1))


def _view(array: Any) -> View:
    shape, device, stream = tuple(array.shape), None, 0
    if is_tensor(array):
        address, strides = array.data_ptr(), tuple(4 * step for step in array.stride())
        if array.is_cuda:
            device, stream = array.device.index, sys.modules["torch"].cuda.current_stream(array.device).cuda_stream
    elif _is_cupy(array):
        address, strides, device = array.data.ptr, array.strides, array.device.id
        with array.device:
            stream = sys.modules["cupy"].cuda.get_current_stream().ptr
    else:
        address, strides = array.ctypes.data, array.strides
    if len(shape) == 1:
        shape, strides = (*shape, 1), (*strides, 4)
    if len(shape) == 2:
        shape, strides = (1, *shape), (0, *strides)
    return View(array, address, shape, strides, device, stream)


def _check_tensor(name: str, tensor: Any) -> None:
    if tensor.device.type not in ("cpu", "cuda") or tensor.layout != sys.modules["torch"].strided:
        raise TypeError(f"{name} must be a dense tensor on the CPU or on CUDA")
    if tensor.is_complex():
        raise TypeError(f"{name} must hold real numbers, not {tensor.dtype}")


def source(name: str, value: Any, count: int) -> View:
    """Copies only what is not float32, or not laid out in rows."""
    if is_tensor(value):
        _check_tensor(name, value)
        array = value.detach().float().resolve_neg()
    elif _is_cupy(value):
        if value.dtype.kind not in "fiu":
            raise TypeError(f"{name} must hold real numbers, not {value.dtype}")
        array = value.astype(np.float32, copy=False)
    else:
        array = checks.real(name, value)
    shape = tuple(array.shape)
    if not 1 <= len(shape) <= 3 or shape[len(shape) // 3] != count or 0 in shape:
        raise InputError(
            f"{name} must have the shape ({count},), ({count}, width) or (frames, {count}, width), not {shape}"
        )
    view = _view(array)
    return view if view.has_rows else _view(array.contiguous() if is_tensor(array) else array.copy(order="C"))


def target(like: View, count: int, out: Any = None) -> View:
    """An array of the same kind and place with `count` vertices: a new one, or `out` once it is checked."""
    shape = list(like.array.shape)
    shape[len(shape) // 3] = count
    if out is None and is_tensor(like.array):
        return _view(like.array.new_empty(shape))
    if out is None and _is_cupy(like.array):
        with like.array.device:
            return _view(sys.modules["cupy"].empty(shape, np.float32))
    if out is None:
        return _view(np.empty(shape, np.float32))
    if is_tensor(out):
        _check_tensor("out", out)
    elif not (_is_cupy(out) or (isinstance(out, np.ndarray) and out.flags.writeable)):
        raise TypeError("out must be a writable array")
    if str(out.dtype).removeprefix("torch.") != "float32" or list(out.shape) != shape:
        raise InputError(f"out must be float32 of the shape {tuple(shape)}, not {out.dtype} of {tuple(out.shape)}")
    view = _view(out)
    if view.device != like.device or not view.has_rows or (view.address < like.end and like.address < view.end):
        raise InputError("out must lie on the input's device, in rows that overlap neither each other nor the input")
    return view
