"""Parsing types and expressions. Each is translated as it is read."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace

from . import memory
from .memory import BOOL, FLOAT, SCALARS, UINT, UINT64, VOID, Array, Pointer, Space, Struct, Type, spell
from .source import Headers, Reader, UnsupportedError
from .values import BUILT_IN, Value, binary, common_type, convert, literal, moved, promoted, whole

QUALIFIERS = ("const", "static", "inline", "__shared")
PRECEDENCE = {
    sign: level
    for level, signs in enumerate(["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"])
    for sign in signs.split()
}
ASSIGNMENTS = ("=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=")
# Of <math.h> and <string.h>. shaders/library.glsl has them.
MATHS = ("ceilf", "copysignf", "cosf", "fabsf", "floorf", "fmaf", "fmaxf", "fminf", "sqrtf")


@dataclass
class Program:
    """All that has been translated for one shader."""

    headers: Headers
    types: dict[str, Type] = field(default_factory=lambda: dict(SCALARS))
    constants: dict[str, Value] = field(default_factory=lambda: dict(BUILT_IN))
    definitions: dict[str, str] = field(default_factory=dict)  # each follows those that it uses

    def accessor(self, verb: str, kind: Type, space: Space) -> str:
        name = f"{verb}_{spell(kind)}" + ("" if isinstance(kind, Struct) else str(memory.size_of(kind)))
        write = memory.load_function if verb == "load" else memory.store_function
        self.definitions.setdefault(f"{name} {space}", write(name, kind, space))
        return name


class Expressions(Reader, ABC):
    def __init__(self, program: Program, tokens: list[str]) -> None:
        super().__init__(tokens)
        self.program = program
        self.scopes: list[dict[str, Value]] = [{}]

    @abstractmethod
    def define_type(self, tokens: list[str]) -> None:
        """Adds a typedef or an enum to the program."""

    @abstractmethod
    def call(self, name: str, arguments: list[Value]) -> Value:
        """Adds a function to the program, for these arguments, and gives the call."""

    # ---- Types ----

    def is_type(self, token: str) -> bool:
        return token in QUALIFIERS or token in self.program.types or token in self.program.headers.types

    def base_type(self) -> Type:
        while self.peek() in QUALIFIERS:
            self.take()
        name = self.take()
        if name not in self.program.types:
            if name not in self.program.headers.types:
                raise UnsupportedError(f"{name} is no known type")
            self.define_type(self.program.headers.types[name])
        return self.program.types[name]

    def pointers(self, kind: Type) -> Type:
        while self.accept("*"):
            kind = Pointer(kind)
            self.accept("const")
        return kind

    def arrays(self, kind: Type) -> Type:
        if not self.accept("["):
            return kind
        count = self.constant()
        self.expect("]")
        return Array(self.arrays(kind), count)

    def declarator(self, base: Type) -> tuple[str, Type]:
        kind, name = self.pointers(base), self.take()
        return name, self.arrays(kind)

    # ---- Objects ----

    def load(self, value: Value) -> Value:
        if value.space == Space.LOCAL:
            return value
        if isinstance(value.kind, Array):
            return Value(value.code, Pointer(value.kind.target, value.space))
        return Value(f"{self.program.accessor('load', value.kind, value.space)}({value.code})", value.kind)

    def assign(self, place: Value, sign: str, value: Value) -> Value:
        code = convert(value if sign == "=" else binary(self.load(place), sign[:-1], value), place.kind)
        if place.space == Space.LOCAL:
            return Value(f"({place.code} = {code})", place.kind)
        return Value(f"{self.program.accessor('store', place.kind, place.space)}({place.code}, {code})", place.kind)

    def follow(self, pointer: Value) -> Value:
        if not isinstance(pointer.kind, Pointer):
            raise UnsupportedError(f"{spell(pointer.kind)} is no pointer")
        return Value(pointer.code, pointer.kind.target, pointer.kind.space)

    def member(self, value: Value, name: str) -> Value:
        for own, kind, offset in value.kind.fields if isinstance(value.kind, Struct) else ():
            if own == name:
                local = f"{value.code}.{memory.field_name(name)}"
                return Value(local if value.space == Space.LOCAL else f"({value.code} + {offset}u)", kind, value.space)
        raise UnsupportedError(f"{spell(value.kind)} has no {name}")

    # ---- Expressions, from the loosest to the tightest ----

    def constant(self) -> int:
        number = self.conditional().constant
        if number is None:
            raise UnsupportedError("expected a whole constant")
        return number

    def expression(self) -> Value:
        value = self.assignment()
        while self.accept(","):
            last = self.load(self.assignment())
            value = Value(f"{value.code}, {last.code}", last.kind)
        return value

    def assignment(self) -> Value:
        value = self.conditional()
        return self.assign(value, self.take(), self.load(self.assignment())) if self.peek() in ASSIGNMENTS else value

    def conditional(self) -> Value:
        value = self.operation(0)
        if not self.accept("?"):
            return value
        first = self.load(self.assignment())
        self.expect(":")
        second = self.load(self.conditional())
        kind = common_type(first.kind, second.kind)
        return Value(f"({convert(self.load(value), BOOL)} ? {convert(first, kind)} : {convert(second, kind)})", kind)

    def operation(self, loosest: int) -> Value:
        value = self.unary()
        while PRECEDENCE.get(sign := self.peek(), -1) >= loosest:
            self.take()
            value = binary(self.load(value), sign, self.load(self.operation(PRECEDENCE[sign] + 1)))
        return value

    def unary(self) -> Value:
        if self.peek() == "(" and self.is_type(self.peek(1)):
            return self.cast()
        if self.peek() not in ("-", "~", "!", "*", "&", "++", "--", "sizeof"):
            return self.postfix(self.primary())
        sign, value = self.take(), self.unary()
        if sign == "sizeof":
            return whole(memory.size_of(value.kind), UINT)
        if sign == "&":
            return Value(value.code, Pointer(value.kind, value.space))
        if sign in ("++", "--"):
            return self.assign(value, sign[0] + "=", whole(1))
        value = self.load(value)
        kind = BOOL if sign == "!" else promoted(value.kind)
        return self.follow(value) if sign == "*" else Value(f"({sign}{convert(value, kind)})", kind)

    def cast(self) -> Value:
        self.expect("(")
        kind = self.pointers(self.base_type())
        self.expect(")")
        value = self.load(self.unary())
        if isinstance(kind, Pointer) and isinstance(value.kind, Pointer):
            kind = replace(kind, space=value.kind.space)
        return Value(convert(value, kind), kind)

    def postfix(self, value: Value) -> Value:
        while self.peek() in ("[", ".", "->", "++", "--"):
            sign = self.take()
            if sign == "[":
                whole_list, index = self.load(value), self.load(self.expression())
                self.expect("]")
                if isinstance(whole_list.kind, Array):
                    value = Value(f"{whole_list.code}[{convert(index, UINT)}]", whole_list.kind.target)
                else:
                    value = self.follow(moved(whole_list, "+", index))
            elif sign in (".", "->"):
                value = self.member(value if sign == "." else self.follow(self.load(value)), self.take())
            elif value.space == Space.LOCAL and isinstance(value.kind, memory.Scalar):
                value = Value(f"({value.code}{sign})", value.kind)
            else:
                raise UnsupportedError(f"'{sign}' after a pointer, or after an object in memory")
        return value

    def primary(self) -> Value:
        token = self.take()
        if token == "(":
            value = self.expression()
            self.expect(")")
            return replace(value, code=f"({value.code})")
        if token[0].isdigit():
            return literal(token)
        if not self.accept("("):
            return self.named(token)
        arguments = []
        while not self.accept(")"):
            arguments.append(self.load(self.assignment()))
            self.accept(",")
        if token in MATHS:
            return Value(f"{token}({', '.join(convert(value, FLOAT) for value in arguments)})", FLOAT)
        if token == "memcpy":
            kinds: list[Type] = [Pointer(VOID), Pointer(VOID), UINT64]
            return Value(f"memcpy({', '.join(map(convert, arguments, kinds))})", VOID)
        return self.call(token, arguments)

    def named(self, name: str) -> Value:
        if name not in self.program.constants and name in self.program.headers.enumerators:
            self.define_type(self.program.headers.enumerators[name])
        for scope in (*reversed(self.scopes), self.program.constants):
            if name in scope:
                return scope[name]
        raise UnsupportedError(f"{name} is not defined")
