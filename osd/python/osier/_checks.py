"""Turning what a caller brings into arrays that the library can trust."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import InputError

Floats = NDArray[np.float32]
Indices = NDArray[np.int32]
MOST_ELEMENTS = 2**30 - 1


def numbers(name: str, value: Any, kinds: str, wanted: str) -> NDArray[Any]:
    if hasattr(value, "detach"):
        value = value.detach().cpu()  # PyTorch
    elif hasattr(value, "__cuda_array_interface__") and hasattr(value, "get"):
        value = value.get()  # CuPy
    try:
        array = np.asarray(value)
    except ValueError:
        raise InputError(f"the rows of {name} differ in length") from None
    if array.size and array.dtype.kind not in kinds:
        raise TypeError(f"{name} must hold {wanted}, not {array.dtype}")
    return array


def real(name: str, value: Any) -> Floats:
    """No copy is made of aligned float32."""
    with np.errstate(over="ignore"):
        return np.require(numbers(name, value, "fiu", "real numbers"), np.float32, "A")


def _shaped(name: str, array: NDArray[Any], columns: int | None) -> NDArray[Any]:
    """A frozen copy, flat or with that many columns."""
    shape = (-1,) if columns is None else (-1, columns)
    if array.size and (array.ndim != len(shape) or array.shape[1:] != shape[1:]):
        raise InputError(
            f"{name} must have the shape (n,{'' if columns is None else f' {columns}'}), not {array.shape}"
        )
    if array.size > MOST_ELEMENTS * (columns or 1):
        raise InputError(f"{name} has more than {MOST_ELEMENTS} rows")
    return frozen(np.array(array, order="C").reshape(shape))


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array


def floats(name: str, value: Any, columns: int | None = None) -> Floats:
    return _shaped(name, real(name, value), columns)


def indices(name: str, value: Any, columns: int | None = None, least: int = 0) -> Indices:
    array = numbers(name, value, "iu", "integers")
    if array.size and not least <= array.min() <= array.max() <= MOST_ELEMENTS:
        raise InputError(f"{name} holds {array.min() if array.min() < least else array.max()}, which is out of range")
    return _shaped(name, array.astype(np.int32), columns)


def polygons(name: str, value: Any) -> tuple[Indices, Indices | None]:
    """The corners of a table, of lists of any lengths or of a flat array; and the sizes, unless it is flat."""
    if isinstance(value, Sequence) and len(value) and all(hasattr(row, "__len__") for row in value):
        return indices(name, [corner for row in value for corner in row]), indices(name, [len(row) for row in value])
    array = numbers(name, value, "iu", "integers")
    if array.ndim != 2:
        return indices(name, array), None
    return indices(name, array.ravel()), indices(name, np.full(len(array), array.shape[1]))


def one_each(name: str, value: Any, count: int) -> Floats:
    """One number for all, or one for each."""
    array = real(name, value)
    if array.ndim != 0 and array.shape != (count,):
        raise InputError(f"{name} must be one number, or {count}, not of the shape {array.shape}")
    return floats(name, np.broadcast_to(array, count))


def whole(name: str, value: Any, most: int) -> int:
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}")
    if not 0 <= operator.index(value) <= most:
        raise InputError(f"{name} must be from 0 to {most}, not {value}")
    return operator.index(value)


def choice(name: str, value: object, choices: Sequence[str]) -> int:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return choices.index(value)
