"""Reading C headers into tokens, and finding what they define."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

TOKEN = re.compile(
    r"0x[\da-fA-F]+p[-+]?\d+f|0x\w+|\d[\d.]*(?:e[-+]?\d+)?\w*|\w+"  # numbers and names
    r"|<<=|>>=|->|\+\+|--|<<|>>|&&|\|\||[-+*/%&|^<>=!]=|\S"
)
COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
CLOSERS = {"(": ")", "[": "]", "{": "}"}


class UnsupportedError(Exception):
    """C that has no translation."""


@dataclass
class Reader:
    """A place in the tokens of one definition."""

    tokens: list[str]
    at: int = 0

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.at + ahead] if self.at + ahead < len(self.tokens) else ""

    def take(self) -> str:
        self.at += 1
        return self.tokens[self.at - 1]

    def accept(self, token: str) -> bool:
        found = self.peek() == token
        self.at += found
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise UnsupportedError(f"expected '{token}'")

    def skip_group(self) -> None:
        """Passes one token, or all that a bracket holds."""
        closer = CLOSERS.get(self.take())
        while closer is not None and not self.accept(closer):
            self.skip_group()


@dataclass
class Headers:
    """Definitions are only indexed here, and parsed if a shader comes to need them."""

    folders: list[Path]
    macros: dict[str, list[str]]
    files: list[Path] = field(default_factory=list)
    functions: dict[str, list[str]] = field(default_factory=dict)
    types: dict[str, list[str]] = field(default_factory=dict)  # these two give the whole typedef or enum
    enumerators: dict[str, list[str]] = field(default_factory=dict)

    def include(self, name: str) -> None:
        """The system's headers are not in `folders`, and are passed over."""
        path = next((folder / name for folder in self.folders if (folder / name).exists()), None)
        if path is None or path in self.files:
            return
        self.files.append(path)
        tokens: list[str] = []
        for directive, rest in self.lines(path.read_text(encoding="utf-8")):
            if directive == "include":
                self.include(rest.strip('"<> '))
            elif directive == "define" and (plain := re.fullmatch(r"(\w+)(\s.*|)", rest)):
                self.macros[plain[1]] = self.expand(plain[2])
            elif not directive:
                tokens += self.expand(rest)
        self.index(Reader(tokens))

    def lines(self, text: str) -> Iterator[tuple[str, str]]:
        """The directive, if any, and the rest of each line that no #if leaves out."""
        branches: list[list[bool]] = []  # for each open #if, the conditions so far
        for line in COMMENT.sub(" ", text).replace("\\\n", " ").splitlines():
            directive, rest = "", line
            if found := re.match(r"\s*#\s*(\w+)\s*(.*)", line):
                directive, rest = found.groups()
            if directive in ("if", "ifdef", "ifndef"):
                branches.append([])
            if directive in ("if", "ifdef", "ifndef", "elif", "else"):
                branches[-1].append(not any(branches[-1]) and self.holds(directive, rest.strip()))
            elif directive == "endif":
                branches.pop()
            elif all(branch[-1] for branch in branches):
                yield directive, rest

    def holds(self, directive: str, condition: str) -> bool:
        """A condition is made of `defined`, with !, && and ||."""
        if directive in ("else", "ifdef", "ifndef"):
            return directive == "else" or (condition in self.macros) == (directive == "ifdef")
        term = re.compile(r"(!?)defined\((\w+)\)")
        return any(
            all((name in self.macros) != bool(negated) for negated, name in term.findall(choice))
            for choice in condition.split("||")
        )

    def expand(self, text: str) -> list[str]:
        return [token for word in TOKEN.findall(text) for token in self.macros.get(word, [word])]

    def index(self, reader: Reader) -> None:
        while reader.peek():
            start, is_function = reader.at, False
            while not is_function and not reader.accept(";"):
                is_function = reader.peek() == "{" and reader.peek(-1) == ")"
                reader.skip_group()
            tokens = reader.tokens[start : reader.at]
            if "enum" in tokens[:2]:
                self.enumerators.update({name: tokens for i, name in enumerate(tokens) if tokens[i - 1] in "{,"})
            if tokens[0] == "typedef":
                self.types[tokens[-2]] = tokens
            elif "(" in tokens and tokens[0] != "enum":
                self.functions[tokens[tokens.index("(") - 1]] = tokens
