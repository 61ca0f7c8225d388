"""One view of NumPy, PyTorch and CuPy arrays: their kind, and where their floats lie."""

import math
import sys
from typing import Any

import numpy as np

from . import _checks as checks
from ._library import InputError
from ._structs import Buffer

Array = Any  # NumPy, PyTorch or CuPy
MOST_WIDTH = 1024
_AUTOGRAD = f"{__package__}.autograd"


class NumPy:
    """What the package does with a kind of array. Those that it makes are like another: of its type, on its device."""

    name = "numpy"

    def address(self, array: Array) -> int:
        return int(array.ctypes.data)

    def steps(self, array: Array) -> tuple[float, ...]:
        """Along each axis, in floats."""
        return tuple(stride / 4 for stride in array.strides)

    def is_packed(self, array: Array) -> bool:
        return bool(array.flags.c_contiguous)

    def packed(self, array: Array) -> Array:
        return array if array.flags.c_contiguous else array.copy(order="C")

    def empty(self, like: Array, shape: tuple[int, ...]) -> Array:
        return np.empty(shape, like.dtype)

    def moved(self, value: Any, like: Array) -> Array:
        """It keeps its own type."""
        return value

    def stream(self, array: Array) -> tuple[int, int] | None:
        """Its GPU, and the current stream there."""
        return None


class CuPy(NumPy):
    name = "cupy"

    def address(self, array: Array) -> int:
        return int(array.data.ptr)

    def empty(self, like: Array, shape: tuple[int, ...]) -> Array:
        with like.device:
            return sys.modules["cupy"].empty(shape, like.dtype)

    def moved(self, value: Any, like: Array) -> Array:
        if is_tensor(value):
            raise TypeError("tensors and CuPy arrays cannot be mixed")
        with like.device:
            return sys.modules["cupy"].asarray(value)

    def stream(self, array: Array) -> tuple[int, int] | None:
        with array.device:
            return array.device.id, sys.modules["cupy"].cuda.get_current_stream().ptr


class PyTorch(NumPy):
    """A tensor may be a negated view, whose memory does not hold its values."""

    name = "torch"

    def address(self, array: Array) -> Any:
        return array.data_ptr()

    def steps(self, array: Array) -> tuple[float, ...]:
        return (-1,) * array.ndim if array.is_neg() else tuple(array.stride())

    def is_packed(self, array: Array) -> bool:
        return array.is_contiguous() and not array.is_neg()

    def packed(self, array: Array) -> Array:
        return array.resolve_neg().contiguous() if array.is_neg() else array.contiguous()

    def empty(self, like: Array, shape: tuple[int, ...]) -> Array:
        return like.new_empty(size=shape)  # by name, it is parsed in half the time

    def moved(self, value: Any, like: Array) -> Array:
        if is_tensor(value):
            return value.to(like.device)
        if is_cupy(value):
            raise TypeError("tensors and CuPy arrays cannot be mixed")
        return sys.modules["torch"].as_tensor(np.array(value), device=like.device)

    def stream(self, array: Array) -> tuple[int, int] | None:
        if not array.is_cuda:
            return None
        # As PyTorch's compiler does; torch.cuda.current_stream takes many times as long.
        return (device := array.get_device()), sys.modules["torch"]._C._cuda_getCurrentRawStream(device)


NUMPY, CUPY, PYTORCH = NumPy(), CuPy(), PyTorch()


def is_tensor(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def is_cupy(value: object) -> bool:
    return "cupy" in sys.modules and isinstance(value, sys.modules["cupy"].ndarray)


def kind_of(array: Array) -> NumPy:
    return PYTORCH if is_tensor(array) else CUPY if is_cupy(array) else NUMPY


def module(array: Array) -> Any:
    return sys.modules[kind_of(array).name]


def moved(value: Any, like: Array) -> Array:
    """To the kind and the device of another array. A tensor keeps its gradient."""
    return kind_of(like).moved(value, like)


def autograd() -> Any:
    """The module for tensors, which imports PyTorch."""
    if (loaded := sys.modules.get(_AUTOGRAD)) is not None and hasattr(loaded, "IS_LOADED"):
        return loaded  # in a fraction of an import's time
    from . import autograd

    return autograd


# ---- Checking a caller's arrays ----


def _check_tensor(name: str, tensor: Any) -> None:
    if not (tensor.is_cuda or tensor.is_cpu or tensor.is_meta) or tensor.layout is not sys.modules["torch"].strided:
        raise TypeError(f"{name} must be a dense tensor on the CPU or on CUDA")


def floats(name: str, value: Any) -> Array:
    """Float32 of the value's own kind. A tensor's gradient flows back through the conversion."""
    if is_tensor(value):
        _check_tensor(name, value)
        if value.dtype is sys.modules["torch"].float32:
            return value
        if not value.is_complex():
            return value.float()
    elif not is_cupy(value):
        return checks.real(name, value)
    elif value.dtype.kind in "fiu":
        return value.astype(np.float32, copy=False)
    raise TypeError(f"{name} must hold real numbers, not {value.dtype}")


def integers(name: str, value: Any) -> Array:
    """Int64 of the value's own kind."""
    if is_tensor(value):
        _check_tensor(name, value)
        if value.dtype is sys.modules["torch"].int64:
            return value
        if not (value.is_floating_point() or value.is_complex() or value.dtype is sys.modules["torch"].bool):
            return value.long()
    elif not is_cupy(value):
        return np.require(checks.numbers(name, value, "iu", "integers"), np.int64, "A")
    elif value.dtype.kind in "iu":
        return value.astype(np.int64, copy=False)
    raise TypeError(f"{name} must hold integers, not {value.dtype}")


def vertex_data(name: str, value: Any, count: int) -> Array:
    """Float32 of the shape (count,), (count, width) or (frames, count, width)."""
    array = floats(name, value)
    shape = tuple(array.shape)
    if not 1 <= len(shape) <= 3 or shape[len(shape) // 3] != count or 0 in shape:
        raise InputError(
            f"{name} must have the shape ({count},), ({count}, width) or (frames, {count}, width), not {shape}"
        )
    if len(shape) > 1 and shape[-1] > MOST_WIDTH:
        raise InputError(f"a width of {shape[-1]} is past the limit of {MOST_WIDTH}")
    return array


def positions(value: Any, count: int, *, frames: bool = True) -> Array:
    array = floats("the positions", value)
    shape = tuple(array.shape)
    if shape[-2:] != (count, 3) or len(shape) > 2 + frames or 0 in shape:
        batch = f" or (frames, {count}, 3)" if frames else ""
        raise InputError(f"the positions must have the shape ({count}, 3){batch}, not {shape}")
    return array


def with_count(shape: tuple[int, ...], count: int) -> tuple[int, ...]:
    """The shape of vertex data, for another number of vertices."""
    return (count,) if len(shape) == 1 else (*shape[:-2], count, shape[-1])


def check_out(out: Any, shape: tuple[int, ...]) -> None:
    if is_tensor(out):
        _check_tensor("out", out)
    elif not (is_cupy(out) or (isinstance(out, np.ndarray) and out.flags.writeable)):
        raise TypeError("out must be a writable array")
    if str(out.dtype).removeprefix("torch.") != "float32" or tuple(out.shape) != shape:
        raise InputError(f"out must be float32 of the shape {shape}, not {out.dtype} of {tuple(out.shape)}")


# ---- What the library is given ----


class View:
    """Float32 vertex data as (frames, count, width), with all leading axes as frames. Steps count floats."""

    __slots__ = "address", "array", "count", "frame_step", "frames", "has_rows", "stride", "width"

    def __init__(self, array: Array) -> None:
        shape, kind = array.shape, kind_of(array)
        self.array, self.address = array, kind.address(array)
        self.count: int = shape[-2] if len(shape) > 1 else shape[0]
        self.width: int = shape[-1] if len(shape) > 1 else 1
        self.frames: int = math.prod(shape[:-2])
        self.stride: int = self.width
        self.frame_step: int = self.count * self.width
        self.has_rows = self.address % 4 == 0  # whether the library can address it, and no two vertices overlap
        if not kind.is_packed(array):
            self._read_steps(kind.steps(array))

    def _read_steps(self, steps: tuple[float, ...]) -> None:
        frame_step, stride, step = (0, steps[0], 1) if len(steps) == 1 else (0, *steps)[-3:]
        self.stride = int(stride) if self.count > 1 else self.width
        self.frame_step = int(frame_step)
        whole = min(steps) >= 0 and len(steps) <= 3 and stride % 1 == 0 and frame_step % 1 == 0
        rows = (step == 1 or self.width == 1) and self.width <= self.stride < 2**31
        self.has_rows &= whole and rows and (self.frames == 1 or frame_step >= self._frame_floats)

    @property
    def _frame_floats(self) -> int:
        return (self.count - 1) * self.stride + self.width

    @property
    def end(self) -> int:
        return int(self.address + 4 * ((self.frames - 1) * self.frame_step + self._frame_floats))

    @property
    def frames_join(self) -> bool:
        """Whether its frames can be addressed as one."""
        return self.frame_step == self.count * self.stride

    def frame(self, index: int) -> Buffer:
        return Buffer(self.address, self.width, self.stride, index * self.frame_step)


def source(array: Array) -> View:
    """Copies only what is not laid out in rows."""
    view = View(array)
    return view if view.has_rows else View(kind_of(array).packed(array))
