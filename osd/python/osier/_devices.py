"""Choosing a backend by name, for arrays that lie in the host's memory."""

import contextlib
import ctypes
import itertools
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, get_args

from numpy.typing import NDArray

from . import _checks as checks
from ._library import DeviceError, Handle, InputError, address, call, call_unchecked, context
from ._places import CPU, HOST, Place
from ._structs import DeviceInfo
from ._tessellation_structs import DeviceBuffer

Backend = Literal["cpu", "cuda", "vulkan"]  # in the order of osd_backend


class Device(NamedTuple):
    backend: Backend
    device: int
    name: str


def chosen_place(backend: Backend | None, device: int | None) -> Place:
    """A number alone is CUDA's, and a backend alone takes its first device."""
    if backend is None and device is None:
        return HOST
    number = checks.choice("backend", "cuda" if backend is None else backend, get_args(Backend))
    if number == CPU and device:
        raise InputError("the cpu backend has only device 0")
    return HOST if number == CPU else Place(checks.whole("device", device or 0, 2**31), backend=number)


def devices() -> list[Device]:
    """All that this machine can use, as `osier devices` lists them. It starts each one, which takes a moment."""
    found = []
    for backend in get_args(Backend):
        with contextlib.suppress(DeviceError):
            for index in [0] if backend == "cpu" else itertools.count():
                call("osd_device_describe", chosen_place(backend, index).open(context()), info := DeviceInfo())
                found.append(Device(backend, index, info.name.decode(errors="replace")))
    return found


@contextlib.contextmanager
def device_buffer(device: Handle, size: int, contents: NDArray[Any] | None = None) -> Iterator[DeviceBuffer]:
    buffer = DeviceBuffer()
    call("osd_buffer_create", device, ctypes.c_uint64(size), buffer)
    try:
        if contents is not None:
            call("osd_buffer_write", device, buffer, ctypes.c_uint64(0), address(contents), ctypes.c_size_t(size))
        yield buffer
    finally:
        call_unchecked("osd_buffer_destroy", device, ctypes.byref(buffer))
