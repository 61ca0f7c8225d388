"""Loading libosier, calling it, and owning what it makes."""

import ctypes
import functools
import math
import os
import sys
import threading
import warnings
import weakref
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._structs import ContextDesc, Error, Warn


class OsierError(Exception):
    """A failure that the library reports."""


class InputError(OsierError, ValueError):
    """A bad mesh or argument."""


class LimitError(OsierError, MemoryError):
    """A job past a stated limit, or too large for memory."""


class DeviceError(OsierError, RuntimeError):
    """No usable GPU, or a failure in CUDA."""


class FileError(OsierError, OSError):
    """A file that could not be read or written."""


class LeftOutWarning(UserWarning):
    """Data that a call did not carry to its result."""


Folder = str | os.PathLike[str] | None

_ERRORS = {1: InputError, 2: LimitError, 3: LimitError, 4: FileError, 5: DeviceError, 6: DeviceError}
_SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")
_CORE = Path(os.environ.get("OSIER_LIBRARY") or Path(__file__).with_name("libosier" + _SUFFIX))
# The other libraries lie beside the core, and load when one of their functions is first called.
_PARTS = {
    "-fit": ("scan", "workspace", "cloud", "projector", "align", "fit", "bake", "displace", "udim", "tangents"),
    "-texture": ("image", "heights", "texture"),
}


@functools.cache
def _load(part: str) -> ctypes.CDLL:
    if part:
        _load("")
    return ctypes.CDLL(str(_CORE.with_name(_CORE.name.replace("osier", "osier" + part))))


@functools.cache
def _function(name: str) -> Any:
    return getattr(_load(next((part for part, nouns in _PARTS.items() if name.split("_")[1] in nouns), "")), name)


def version() -> str:
    _function("osd_version").restype = ctypes.c_char_p
    return str(_function("osd_version")().decode())


class _Pending(threading.local):
    """An exception cannot pass through the library, so its warnings wait until the call has returned."""

    def __init__(self) -> None:
        self.messages: list[str] = []


_pending = _Pending()
_warn = Warn(lambda _user, message: _pending.messages.append(message.decode(errors="replace")))


def call(name: str, *arguments: Any) -> None:
    """Runs a function without the GIL. A struct goes by reference, and a plain int as 32 bits."""
    error = Error()
    passed = [ctypes.byref(item) if isinstance(item, ctypes.Structure) else item for item in (*arguments, error)]
    status = _function(name)(*passed)
    if _pending.messages:
        messages, _pending.messages = _pending.messages, []
        for message in messages:
            warnings.warn(message, LeftOutWarning, stacklevel=4)
    if status:
        raise _failure(status, error)


def _failure(status: int, error: Error) -> OsierError:
    return _ERRORS.get(status, OsierError)(error.message.decode(errors="replace"))


class Job:
    """Calls that give no warnings, made ready to run many times on other arrays. It runs on one thread at a time."""

    def __init__(self) -> None:
        self._error = Error()
        self._calls: list[tuple[Any, tuple[Any, ...]]] = []
        self._addresses: list[tuple[ctypes.c_uint64, int, int]] = []
        self.most_copies = 1  # of the cage that one call takes

    def add(self, name: str, *arguments: Any) -> None:
        passed = (ctypes.byref(item) if isinstance(item, ctypes.Structure) else item for item in arguments)
        self._calls.append((_function(name), (*passed, ctypes.byref(self._error))))

    def bind(self, struct: ctypes.Structure, field: str, array: int, offset_bytes: int = 0) -> None:
        """The field, or the view that it is, starts with an address within the array of this number."""
        place = ctypes.c_uint64.from_buffer(struct, getattr(type(struct), field).offset)
        self._addresses.append((place, array, offset_bytes))

    def pointer(self, array: int) -> ctypes.c_void_p:
        """An argument that is the address of the array of this number."""
        pointer = ctypes.c_void_p()
        self._addresses.append((ctypes.c_uint64.from_buffer(pointer), array, 0))
        return pointer

    def run(self, *addresses: int) -> None:
        for place, array, offset_bytes in self._addresses:
            place.value = addresses[array] + offset_bytes
        for function, arguments in self._calls:
            if status := function(*arguments):
                raise _failure(status, self._error)


def call_unchecked(name: str, *arguments: Any) -> int:
    """Runs a function that cannot fail, and so takes no osd_error. Gives its result, if that is a number."""
    return int(_function(name)(*arguments))


def _destroy(kind: str, pointer: ctypes.c_void_p, _parents: object) -> None:
    call_unchecked(f"osd_{kind}_destroy", pointer)


class Handle:
    """An object of the library. It keeps its parents, the first arguments, alive until it has been destroyed itself."""

    def __init__(self, kind: str, *arguments: Any, verb: str = "create", maker: str = "", parents: int = 1) -> None:
        self._as_parameter_ = ctypes.c_void_p()
        call(maker or f"osd_{kind}_{verb}", *arguments, ctypes.byref(self._as_parameter_))
        self.address = self._as_parameter_.value or 0
        kept = [argument for argument in arguments[:parents] if isinstance(argument, Handle)]
        finalizer: Any = weakref.finalize(self, _destroy, kind, self._as_parameter_, kept)
        finalizer.atexit = False  # threads may still use it


@functools.cache  # which also keeps the root's text alive
def _context(threads: int, asset_root: bytes | None) -> Handle:
    return Handle("context", ContextDesc(thread_count=threads, warn=_warn, asset_root=asset_root))


def context(threads: int = 0, asset_root: Folder = None) -> Handle:
    return _context(threads, None if asset_root is None else encoded(Path(asset_root).absolute()))


def limit_bytes(own: Handle) -> int:
    """The host memory that a context may hold."""
    _function("osd_context_limit_bytes").restype = ctypes.c_uint64
    return call_unchecked("osd_context_limit_bytes", own)


def encoded(path: str | os.PathLike[str]) -> bytes:
    if b"\0" in (name := os.fsencode(path)):
        raise InputError("the path holds a zero byte")
    return name


def address(array: NDArray[Any]) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


def copied(source: int, kind: type, *shape: int) -> NDArray[Any]:
    array: NDArray[Any] = np.empty(shape, kind)
    if array.size:
        ctypes.memmove(array.ctypes.data, source, array.nbytes)
    return array


def viewed(owner: object, source: int, kind: type, *shape: int) -> NDArray[Any]:
    """A read-only array over the library's memory, which keeps that memory's owner alive."""
    memory: Any = (ctypes.c_char * (np.dtype(kind).itemsize * math.prod(shape))).from_address(source)
    memory.owner = owner
    array: NDArray[Any] = np.frombuffer(memory, kind).reshape(shape)
    array.flags.writeable = False
    return array
