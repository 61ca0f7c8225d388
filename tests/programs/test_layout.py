"""Includes run one way, and no name is defined twice."""

import graphlib
import os
import re
import subprocess
from pathlib import Path

import pytest

# From the bottom up. A file belongs to the longest of these that holds it, and may include its own and earlier ones.
LAYERS = [
    *("osd/include", "osd/base", "osd/topology", "osd/mesh", "osd/kernels"),
    *("osd/tables/order", "osd/tables/level", "osd/tables/limit", "osd/tables/leap", "osd/tables/grids", "osd/tables"),
    *("osd/surface", "osd/tessellate", "osd/plan", "osd/reference", "osd/cpu", "cuda", "osd/vulkan"),
    *("osd/device", "osd/refine"),
    *("osd/io/text", "osd/io/file", "osd/io/link", "osd/io/mtl", "osd/io/reader", "osd/io/writer"),
    *("osd/io/obj", "osd/io/ply", "osd/io/stl", "osd/io/off", "osd/io/gltf", "osd/io/scene", "osd/io"),
    *("osd/fit", "cuda/fit", "osd/bake", "cuda/bake", "osd/texture", "cuda/texture"),
    *("osd/app", "osd/cli", "viewer"),
]
# These may include less than that: besides their own files and the public headers, only what starts so.
NARROWER = {
    "osd/kernels": ("osd/base/",),
    "osd/reference": ("osd/base/", "osd/mesh/"),
    "osd/texture": ("osd/base/", "osd/io/"),
    "osd/app": ("osd/io/text/unicode.h",),
    "osd/cli": ("osd/app/",),
    "viewer": ("osd/app/", "osd/io/mtl/", "osd/io/text/unicode.h"),
}


@pytest.fixture(scope="module")
def includes(root):
    """For each source file, those that it includes."""
    files = [path for top in ("osd", "cuda", "viewer") for path in (root / top).rglob("*")]
    found = {}
    for path in (path for path in files if path.suffix in (".c", ".h", ".cu", ".cuh", ".cpp")):
        names = re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE)
        targets = [path.parent / name if (path.parent / name).exists() else root / "osd" / name for name in names]
        found[path.relative_to(root).as_posix()] = [os.path.relpath(target, root) for target in targets]
    return found


def layer_of(name):
    holders = [layer for layer in LAYERS if name.startswith(layer + "/")]
    assert holders, f"{name} is in no layer"
    return max(holders, key=len)


def is_allowed(source, target):
    own, other = layer_of(source), layer_of(target)
    return own == other or (LAYERS.index(other) < LAYERS.index(own) and target.startswith(NARROWER.get(own, "")))


def test_a_folder_includes_only_those_below_it(includes):
    assert not is_allowed("osd/kernels/leap.h", "osd/tables/build.h")
    assert len(includes) > 200
    assert [
        f"{source} -> {target}" for source in includes for target in includes[source] if not is_allowed(source, target)
    ] == []


def test_no_two_files_need_each_other(includes):
    """A source file and its header count as one."""
    order = graphlib.TopologicalSorter()
    for source, targets in includes.items():
        stem = Path(source).with_suffix("")
        order.add(stem, *({Path(target).with_suffix("") for target in targets} - {stem}))
    order.prepare()


def test_all_of_the_library_s_headers_go_together(root, includes):
    headers = [name for name in includes if name.startswith("osd/") and name.endswith(".h")]
    text = "".join(f'#include "{name}"\n' for name in headers if not name.startswith(("osd/app/", "osd/cli/")))
    command = [
        os.environ.get("CC", "cc"),
        "-std=c11",
        "-D_GNU_SOURCE",
        "-Werror",
        "-fsyntax-only",
        "-I.",
        "-Iosd",
        "-Iosd/include",
        "-xc",
        "-",
    ]
    result = subprocess.run(command, input=text, cwd=root, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
