"""Translated expressions, and C's rules for combining them."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

from .memory import BOOL, FLOAT, INT, INT64, UINT, UINT64, VOID, Array, Pointer, Scalar, Space, Type, size_of, spell
from .source import UnsupportedError


@dataclass(frozen=True)
class Value:
    """In any space but LOCAL it is an object in memory that has not been loaded, and `code` is its address."""

    code: str
    kind: Type
    space: Space = Space.LOCAL
    constant: int | None = None


RANKS: list[Type] = [INT, UINT, INT64, UINT64, FLOAT]
FOLDS: dict[str, Callable[[int, int], int]] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
FOLDS |= {"/": operator.floordiv, "<<": operator.lshift}
BUILT_IN = {
    "NULL": Value("0ul", Pointer(VOID)),
    "true": Value("true", BOOL),
    "false": Value("false", BOOL),
    "UINT32_MAX": Value("0xFFFFFFFFu", UINT),
    "INFINITY": Value("uintBitsToFloat(0x7F800000u)", FLOAT),
    "FLT_MAX": Value("uintBitsToFloat(0x7F7FFFFFu)", FLOAT),
    "FLT_MIN": Value("uintBitsToFloat(0x00800000u)", FLOAT),
    "FLT_EPSILON": Value("uintBitsToFloat(0x34000000u)", FLOAT),
}


def whole(number: int, kind: Type = INT) -> Value:
    return Value(f"{number}{'u' * (kind == UINT)}", kind, constant=number)


def literal(token: str) -> Value:
    if token.startswith("0x") and "p" in token:
        return Value(repr(float.fromhex(token[:-1])), FLOAT)
    if not token.startswith("0x") and token.endswith("f"):
        return Value(repr(float(token[:-1])), FLOAT)
    if not token.startswith("0x") and not token.rstrip("u").isdigit():
        raise UnsupportedError(f"{token} is a double or a long")
    return whole(int(token.rstrip("u"), 0), UINT if token.endswith("u") else INT)


def is_local(kind: Type) -> bool:
    """Whether a loaded value of this type names a variable."""
    return isinstance(kind, Array) or (isinstance(kind, Pointer) and kind.space == Space.LOCAL)


def convert(value: Value, kind: Type) -> str:
    if isinstance(kind, Scalar) and kind.glsl == "uint" and kind.size < 4:
        return f"(uint({value.code}) & {256**kind.size - 1}u)"
    if isinstance(kind, Scalar) and isinstance(value.kind, Scalar):
        return value.code if kind.glsl == value.kind.glsl else f"{kind.glsl}({value.code})"
    if spell(kind) != spell(value.kind) or is_local(kind) != is_local(value.kind):
        raise UnsupportedError(f"cannot convert {spell(value.kind)} to {spell(kind)}")
    return value.code


def promoted(kind: Type) -> Type:
    return INT if isinstance(kind, Scalar) and kind.size < 4 else kind


def common_type(a: Type, b: Type) -> Type:
    if a == b or not isinstance(a, Scalar) or not isinstance(b, Scalar):
        return b if a == Pointer(VOID) else a
    return max(promoted(a), promoted(b), key=RANKS.index)


def moved(pointer: Value, sign: str, count: Value) -> Value:
    assert isinstance(pointer.kind, Pointer)
    if pointer.kind.space == Space.LOCAL:
        raise UnsupportedError("arithmetic on a pointer to a variable")
    steps = f"int64_t({count.code})" if count.kind == INT else count.code
    return Value(
        f"({pointer.code} {sign} {spell(pointer.kind)}({steps}) * {size_of(pointer.kind.target)}u)", pointer.kind
    )


def binary(left: Value, sign: str, right: Value) -> Value:
    if sign in ("&&", "||"):
        return Value(f"({convert(left, BOOL)} {sign} {convert(right, BOOL)})", BOOL)
    if isinstance(left.kind, Pointer) and sign in ("+", "-") and isinstance(right.kind, Scalar):
        return moved(left, sign, right)
    if sign in ("==", "!=", "<", ">", "<=", ">="):
        kind = promoted(common_type(left.kind, right.kind))
        return Value(f"({convert(left, kind)} {sign} {convert(right, kind)})", BOOL)
    kind = promoted(left.kind if sign in ("<<", ">>") else common_type(left.kind, right.kind))
    if not isinstance(kind, Scalar):
        raise UnsupportedError(f"'{sign}' on {spell(kind)}")
    if left.constant is not None and right.constant is not None and sign in FOLDS:
        folded = FOLDS[sign](left.constant, right.constant)
        if 0 <= folded < 2**31:  # or else it may wrap, which is left to GLSL
            return whole(folded, kind)
    a, b = convert(left, kind), convert(right, UINT if sign in ("<<", ">>") else kind)
    return Value(f"divide({a}, {b})" if kind == FLOAT and sign == "/" else f"({a} {sign} {b})", kind)
