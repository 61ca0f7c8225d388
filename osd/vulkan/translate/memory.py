"""C's types as GLSL sees them, and the code that loads and stores them.

No struct of GLSL's lies in a buffer. A pointer is a plain address, and each field is read at the offset that C gives it
on a 64-bit host. So the host uploads its tables as they are, with their bytes, unions and pointers.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import TypeAlias


class Space(Enum):
    """Where a pointer points. GLSL has no pointer to a variable, so a LOCAL one stands for the variable itself."""

    DEVICE = "device"
    SHARED = "shared"
    LOCAL = "local"


@dataclass(frozen=True)
class Scalar:
    glsl: str
    size: int


@dataclass(frozen=True)
class Pointer:
    target: "Type"
    space: Space = Space.DEVICE


@dataclass(frozen=True)
class Array:
    target: "Type"
    count: int


@dataclass(frozen=True)
class Struct:
    glsl: str
    fields: tuple[tuple[str, "Type", int], ...]  # with their offsets
    size: int
    alignment: int


Type: TypeAlias = Scalar | Pointer | Array | Struct

VOID, BOOL, FLOAT = Scalar("void", 1), Scalar("bool", 1), Scalar("float", 4)
INT, UINT, INT64, UINT64 = Scalar("int", 4), Scalar("uint", 4), Scalar("int64_t", 8), Scalar("uint64_t", 8)
SCALARS = {"void": VOID, "bool": BOOL, "float": FLOAT, "int32_t": INT, "uint32_t": UINT, "int64_t": INT64}
SCALARS |= {"uint64_t": UINT64, "size_t": UINT64, "uint8_t": Scalar("uint", 1), "uint16_t": Scalar("uint", 2)}
# Fields with these names get an underscore, since GLSL keeps them for itself.
KEYWORDS = {"active", "common", "filter", "flat", "half", "in", "input", "layout", "length", "out", "output", "patch"}
KEYWORDS |= {"buffer", "sample", "shared", "smooth"}


def field_name(name: str) -> str:
    return name + "_" * (name in KEYWORDS)


def size_of(kind: Type) -> int:
    if isinstance(kind, Array):
        return kind.count * size_of(kind.target)
    return 8 if isinstance(kind, Pointer) else kind.size


def alignment_of(kind: Type) -> int:
    if isinstance(kind, Array):
        return alignment_of(kind.target)
    return kind.alignment if isinstance(kind, Struct) else size_of(kind)


def spell(kind: Type) -> str:
    counts = ""
    while isinstance(kind, Array):
        counts, kind = f"{counts}[{kind.count}]", kind.target
    if not isinstance(kind, Pointer):
        return kind.glsl + counts
    if kind.space == Space.LOCAL:
        return spell(kind.target)
    return ("uint" if kind.space == Space.SHARED else "uint64_t") + counts


def parts_of(kind: Type) -> list[tuple[str, Type, int]]:
    """For an array or a struct: the code that selects each part, its type, and its offset."""
    if isinstance(kind, Array):
        return [(f"[{i}]", kind.target, i * size_of(kind.target)) for i in range(kind.count)]
    fields = kind.fields if isinstance(kind, Struct) else ()
    return [(f".{field_name(name)}", part, at) for name, part, at in fields]


def build(kind: Type, scalar: Callable[[Type, int], str], offset: int = 0) -> str:
    """A constructor, from the code for the scalar at each offset."""
    parts = [build(part, scalar, offset + at) for _, part, at in parts_of(kind)]
    return f"{spell(kind)}({', '.join(parts)})" if parts else scalar(kind, offset)


def zero(kind: Type) -> str:
    return build(kind, lambda scalar, _: f"{spell(scalar)}(0)")


def scalars_of(kind: Type, code: str, offset: int = 0) -> Iterator[tuple[str, Type, int]]:
    if not parts_of(kind):
        yield code, kind, offset
    for select, part, at in parts_of(kind):
        yield from scalars_of(part, code + select, offset + at)


def load_function(name: str, kind: Type, space: Space) -> str:
    """It calls the functions of shaders/library.glsl. What C aligns to 16 bytes is loaded in whole quads."""
    quads = size_of(kind) // 16 if alignment_of(kind) == 16 and space == Space.DEVICE else 0

    def word(at: int) -> str:
        return f"quad{at // 16}[{at % 16 // 4}]" if quads else f"load_word(address + {at}u)"

    def scalar(part: Type, at: int) -> str:
        bits = 8 * size_of(part)
        if bits == 64:
            return f"{spell(part)}(packUint2x32(uvec2({word(at)}, {word(at + 4)})))"
        if bits < 32:
            return f"{spell(part)}(load_bits(address + {at}u, {bits}))"
        return f"{'uintBitsToFloat' if part == FLOAT else spell(part)}({word(at)})"

    loads = "".join(f"    uvec4 quad{i} = load_quad(address + {16 * i}u);\n" for i in range(quads))
    address = spell(Pointer(kind, space))
    return f"{spell(kind)} {name}({address} address) {{\n{loads}    return {build(kind, scalar)};\n}}"


def store_function(name: str, kind: Type, space: Space) -> str:
    """It returns the value, as an assignment does. A struct is stored in whole words, with its padding."""
    words: dict[int, list[str]] = {}
    for code, part, at in scalars_of(kind, "value"):
        bits = f"floatBitsToUint({code})" if part == FLOAT else f"uint({code})"
        words.setdefault(at - at % 4, []).append(f"{bits} << {8 * (at % 4)}")
        if size_of(part) == 8:
            words[at + 4] = [f"uint({code} >> 32)"]
    body = "".join(f"    store_word(address + {at}u, {' | '.join(parts)});\n" for at, parts in words.items())
    if size_of(kind) < 4:
        body = f"    store_bits(address, {8 * size_of(kind)}, {' | '.join(words[0])});\n"
    head = f"{spell(kind)} {name}({spell(Pointer(kind, space))} address, {spell(kind)} value)"
    return f"{head} {{\n{body}    return value;\n}}"
