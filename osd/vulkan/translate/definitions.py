"""Translating structs, enums, statements and functions."""

import re
from dataclasses import replace

from . import memory
from .expressions import Expressions
from .memory import BOOL, FLOAT, UINT, Array, Pointer, Space, Struct, Type, spell
from .source import UnsupportedError
from .values import Value, convert, is_local, whole


def round_up(number: int, step: int) -> int:
    return -(-number // step) * step


def qualified(kind: Type) -> str:
    """EXACT is `precise` in a shader whose results must not depend on where a function is inlined."""
    target = kind.target if isinstance(kind, Pointer) and is_local(kind) else kind
    return "EXACT " * any(part == FLOAT for _, part, _ in memory.scalars_of(target, "")) + spell(kind)


def pointing_at(declared: Pointer | Array, value: Value) -> Type:
    """The type that a pointer takes from its first value."""
    if is_local(value.kind) or not isinstance(value.kind, Pointer):
        return value.kind
    return Pointer(declared.target, value.kind.space)


class Definitions(Expressions):
    result: Type  # of the function being read

    # ---- Types ----

    def define_type(self, tokens: list[str]) -> None:
        Definitions(self.program, tokens).type_definition()

    def type_definition(self) -> None:
        is_named, keyword = self.accept("typedef"), self.take()
        tag = "" if self.peek() == "{" else self.take()
        self.expect("{")
        kind = self.enum() if keyword == "enum" else self.struct(tag, is_union=False)
        if is_named:
            self.program.types[self.take()] = kind
        self.expect(";")
        if isinstance(kind, Struct):
            fields = "".join(f"    {spell(part)} {select[1:]};\n" for select, part, _ in memory.parts_of(kind))
            self.program.definitions[tag] = f"struct {tag} {{\n{fields}}};"

    def enum(self) -> Type:
        number = 0
        while not self.accept("}"):
            name = self.take()
            number = self.constant() if self.accept("=") else number
            self.program.constants[name], number = whole(number), number + 1
            self.accept(",")
        return UINT

    def struct(self, tag: str, is_union: bool) -> Struct:
        fields: list[tuple[str, Type, int]] = []
        size, alignment = 0, 1
        while not self.accept("}"):
            least = self.constant() if self.accept("alignas") else 1
            members: list[tuple[str, Type]] = []
            if self.accept("union"):  # with no name. Its fields overlap in memory, and would not in a variable.
                self.expect("{")
                members.append(("", self.struct("", is_union=True)))
            else:
                base = self.base_type()
                while not members or self.accept(","):
                    members.append(self.declarator(base))
            self.expect(";")
            for name, kind in members:
                step = max(least, memory.alignment_of(kind))
                offset = 0 if is_union else round_up(size, step)
                inner = kind.fields if isinstance(kind, Struct) and not name else ((name, kind, 0),)
                fields += [(own, part, offset + at) for own, part, at in inner]
                size, alignment = max(size, offset + memory.size_of(kind)), max(alignment, step)
        return Struct(tag, tuple(fields), round_up(size, alignment), alignment)

    # ---- Statements ----

    def declare(self, name: str, kind: Type) -> str:
        """The underscore keeps a name apart from GLSL's own."""
        self.scopes[-1][name] = Value(f"{name}_", kind)
        return f"{qualified(kind)} {name}_"

    def initialiser(self, kind: Type) -> str:
        if self.tokens[self.at : self.at + 3] == ["{", "0", "}"]:
            self.skip_group()
            return memory.zero(kind)
        if not self.accept("{"):
            return convert(self.load(self.assignment()), kind)
        parts = []
        for _, part, _ in memory.parts_of(kind):
            parts.append(memory.zero(part) if self.peek() == "}" else self.initialiser(part))
            self.accept(",")
        self.expect("}")
        return f"{spell(kind)}({', '.join(parts)})"

    def declaration(self) -> str:
        is_const, base, code = self.peek() == "const", self.base_type(), ""
        while not code or self.accept(","):
            (name, kind), first = self.declarator(base), ""
            if isinstance(kind, Pointer) and self.accept("="):
                value = self.load(self.assignment())
                if is_local(value.kind) and not is_const:  # another name for it, where const allows a copy
                    if not re.fullmatch(r"[\w.]+", value.code):
                        raise UnsupportedError(f"{name} points into an array variable, and so must point to const")
                    self.scopes[-1][name], code = value, code + ";\n"
                    continue
                kind, first = pointing_at(kind, value), f" = {value.code}"
            elif self.accept("="):
                first = f" = {self.initialiser(kind)}"
            code += f"{self.declare(name, kind)}{first};\n"
        self.expect(";")
        return code

    def condition(self, closer: str, kind: Type = BOOL) -> str:
        code = "true" if self.peek() == closer else convert(self.load(self.expression()), kind)
        self.expect(closer)
        return code

    def effects(self, closer: str) -> str:
        code = "" if self.peek() == closer else self.expression().code
        self.expect(closer)
        return code

    def block(self) -> str:
        self.scopes.append({})
        code, braced = "", self.accept("{")
        while (not self.accept("}")) if braced else not code:
            code += self.statement()
        self.scopes.pop()
        return f"{{\n{code}}}\n"

    def for_loop(self) -> str:
        self.expect("(")
        self.scopes.append({})
        code = f"{{\n{self.statement()}for (; {self.condition(';')}; {self.effects(')')}) {self.block()}}}\n"
        self.scopes.pop()
        return code

    def statement(self) -> str:
        word = self.peek()
        if word == "{":
            return self.block()
        if word in ("typedef", "enum"):
            self.type_definition()
            return ";\n"
        if self.is_type(word):
            return self.declaration()
        if self.accept("for"):
            return self.for_loop()
        if word in ("if", "while", "switch") and self.take() and self.accept("("):
            code = f"{word} ({self.condition(')', UINT if word == 'switch' else BOOL)}) {self.block()}"
            return code + f"else {self.block()}" if word == "if" and self.accept("else") else code
        if self.accept("do"):
            return f"do {self.block()}{self.take()} ({self.condition(';')});\n"
        if self.accept("case"):
            return f"case {self.condition(':', UINT)}:\n"
        if self.accept("return"):
            return "return;\n" if self.accept(";") else f"return {self.condition(';', self.result)};\n"
        if word in ("break", "continue", "default"):
            return f"{self.take()}{self.take()}\n"
        if self.accept("OSD_ASSERT"):
            self.skip_group()
        return f"{self.effects(';')};\n"

    # ---- Functions ----

    def call(self, name: str, arguments: list[Value] | None) -> Value:
        if name not in self.program.headers.functions:
            raise UnsupportedError(f"{name} is not defined")
        function = Definitions(self.program, self.program.headers.functions[name])
        try:
            return function.function(arguments)
        except UnsupportedError as error:
            near = " ".join(function.tokens[max(function.at - 6, 0) : function.at + 3])
            raise UnsupportedError(f"{error}\n  in {name}, near: {near}") from None

    def function(self, arguments: list[Value] | None) -> Value:
        """A pointer parameter takes its space from its argument, so one function of C's may become several overloads.

        A shader's own calls have no `arguments` here. Their pointers are the device's, unless marked __shared.
        """
        self.result = self.pointers(self.base_type())
        name, parameters, codes = self.take(), [], list[str]()
        self.expect("(")
        if self.peek(1) == ")":
            self.expect("void")
        while not self.accept(")"):
            is_shared, is_const = self.accept("__shared"), self.peek() == "const"
            own, kind = self.declarator(self.base_type())
            if arguments is not None:
                argument = arguments[len(codes)]
                kind = pointing_at(kind, argument) if isinstance(kind, Pointer | Array) else kind
                codes.append(convert(argument, kind))
            elif is_shared and isinstance(kind, Pointer):
                kind = replace(kind, space=Space.SHARED)
            code = self.declare(own, kind)
            parameters.append(f"inout {code}" if is_local(kind) and not is_const else code.removeprefix("EXACT "))
            self.accept(",")
        head = f"{qualified(self.result)} {name}({', '.join(parameters)})"
        if self.peek() == "{" and head not in self.program.definitions:  # without a body, the shader has its own
            self.program.definitions[head] = f"{head} {self.block()}"
        return Value(f"{name}({', '.join(codes)})", self.result)
