"""The package's ctypes structs are written by hand, so the compiler checks them against the headers."""

import ctypes
import importlib
import pkgutil
import re
import subprocess

import osier

NUMBERS = {ctypes.c_float: "float", ctypes.c_double: "double", ctypes.c_uint64: "uint64_t"}


def all_structs():
    names = [module.name for module in pkgutil.iter_modules(osier.__path__) if module.name.endswith("structs")]
    found = (item for name in names for item in vars(importlib.import_module(f"osier.{name}")).values())
    return {item for item in found if isinstance(item, type) and hasattr(item, "_fields_")}


def assertions(struct, name):
    yield f"sizeof({name}) == {ctypes.sizeof(struct)}"
    for field, kind in struct._fields_:
        value = f"(({name} *)0)->{field}"
        yield f"offsetof({name}, {field}) == {getattr(struct, field).offset}"
        yield f"sizeof({value}) == {ctypes.sizeof(kind)}"
        if issubclass(kind, ctypes.Array):
            value, kind = f"{value}[0]", kind._type_
        choices = ", ".join(f"{c_type}: {int(own is kind)}" for own, c_type in NUMBERS.items())
        yield f"_Generic({value}, {choices}, default: {int(kind not in NUMBERS)})"


def compile_assertions(root, pairs):
    lines = [f"#include <osd/{header.name}>" for header in (root / "osd/include/osd").glob("*.h")]
    lines += [f'_Static_assert({text}, "{text}");' for pair in pairs for text in assertions(*pair)]
    command = "cc", "-std=c11", "-fsyntax-only", f"-I{root}/osd/include", "-xc", "-"
    return subprocess.run(command, input="\n".join(lines), capture_output=True, text=True)


def c_name(struct):
    stated = re.match(r"osd_\w+", vars(struct).get("__doc__") or "")
    return stated[0] if stated else "osd" + re.sub("[A-Z]", lambda letter: "_" + letter[0].lower(), struct.__name__)


def test_every_size_offset_and_type_is_the_compiler_s(root):
    structs = all_structs()
    assert len(structs) > 35
    done = compile_assertions(root, [(struct, c_name(struct)) for struct in structs])
    assert done.returncode == 0, done.stderr


def test_a_wrong_struct_is_found(root):
    for names, kinds in [("face v u", "Iff"), ("face u", "If"), ("face u v", "IIf")]:
        types = [ctypes.c_uint32 if kind == "I" else ctypes.c_float for kind in kinds]
        struct = type("Location", (ctypes.Structure,), {"_fields_": list(zip(names.split(), types, strict=True))})
        assert "osd_location" in compile_assertions(root, [(struct, "osd_location")]).stderr
