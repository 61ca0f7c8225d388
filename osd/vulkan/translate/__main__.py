"""Compiles one shader, with the C that it uses, to SPIR-V in a C file.

A shader's #include of a .glsl file is that file's text. Its #include of a C header becomes the translation of all that
the shader names from there: functions, structs and constants.
"""

import argparse
import re
import struct
import subprocess
import sys
from pathlib import Path

from .definitions import Definitions
from .expressions import Program
from .source import Headers, UnsupportedError

OSD = Path(__file__).resolve().parents[2]
INCLUDE = re.compile(r'^#include "(.*)"$', re.MULTILINE)


def read_shader(path: Path) -> str:
    text = path.read_text(encoding="utf-8")
    return INCLUDE.sub(lambda line: read_shader(path.parent / line[1]) if line[1].endswith(".glsl") else line[0], text)


def translate(text: str, defines: list[str]) -> str:
    headers = Headers([OSD, OSD / "include"], {name: [] for name in ("OSD_SHADER", *defines)})
    includes = list(INCLUDE.finditer(text))
    if len(includes) != 1:
        raise UnsupportedError("a shader includes one C header")
    headers.include(includes[0][1])
    before, after = text[: includes[0].start()], text[includes[0].end() :]
    program = Program(headers)
    used = " ".join(rest for _, rest in headers.lines(after))
    for name in dict.fromkeys(re.findall(r"\b(?:osd|OSD)_\w+", used)):
        reader = Definitions(program, headers.expand(name))
        if name in headers.functions:
            reader.call(name, None)
        elif name in headers.types:
            reader.base_type()
        elif name.startswith("OSD_"):
            program.definitions[name] = f"#define {name} {reader.expression().code}"
    return before + "\n".join(program.definitions.values()) + after


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("glslang", help="the path of glslangValidator")
    parser.add_argument("shader", type=Path)
    parser.add_argument("output", type=Path, help="whose stem names the array; the GLSL and SPIR-V are left beside it")
    parser.add_argument("defines", nargs="*", help="macros for both the C and the GLSL")
    options = parser.parse_args()
    glsl, spirv = options.output.with_suffix(".comp"), options.output.with_suffix(".spv")
    try:
        glsl.write_text(translate(read_shader(options.shader), options.defines), encoding="utf-8")
    except UnsupportedError as error:
        sys.exit(f"{options.shader}: cannot translate to GLSL: {error}")
    flags = ["--quiet", "--target-env", "vulkan1.2", "-g0", *(f"-D{name}" for name in options.defines)]
    if subprocess.run([options.glslang, *flags, glsl, "-o", spirv], check=False).returncode != 0:
        sys.exit(f"{options.shader}: its translation, {glsl}, does not compile")
    words = "".join(f"{word:#x},\n" for (word,) in struct.iter_unpack("=I", spirv.read_bytes()))
    options.output.write_text(
        f'#include "vulkan/spirv.h"\nstatic const uint32_t words[] = {{\n{words}}};\n'
        f"const osd_spirv osd_{options.output.stem}_spirv = {{words, sizeof words}};\n"
    )


main()
