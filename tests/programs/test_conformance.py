"""Agreement with OpenSubdiv, through the conformance kit. OSIER_CONFORMANCE names its folder; docs/testing.md."""

import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from random_cages import write_cages

KIT = Path(os.environ.get("OSIER_CONFORMANCE", Path(__file__).resolve().parents[3] / "shared" / "conformance"))
WAYS = [("reference", "auto"), *itertools.product(("cpu", "cuda", "vulkan"), ("levels", "leap"))]

pytestmark = pytest.mark.skipif(not (KIT / "check").exists(), reason="no conformance kit")
each_way = pytest.mark.parametrize(("backend", "method"), WAYS, indirect=["backend"])


@pytest.fixture
def check(programs, tmp_path):
    def run(*arguments, method="auto"):
        wrapper = tmp_path / "osier"  # the kit would hand --method to OpenSubdiv too
        wrapper.write_text(f'#!/bin/sh\nexec "{programs}/osier" "$@" --method {method}\n')
        wrapper.chmod(0o755)
        command = [sys.executable, KIT / "check", "--osier", wrapper, *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr

    return run


@pytest.fixture(scope="session")
def own_shapes(meshes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shapes")
    write_cages(folder, 42)
    for path in meshes.glob("*.obj"):
        shutil.copy(path, folder / (path.name if path.name.startswith("loop_") else f"catmark_{path.name}"))
    return folder


@each_way
def test_the_kits_shapes(check, backend, method):
    check("--backend", backend, "--levels", 2, method=method)


@each_way
def test_our_own_shapes(check, own_shapes, backend, method):
    check("--backend", backend, "--shapes", own_shapes, "--levels", 1, 3, method=method)


@each_way
def test_limits_and_normals(check, own_shapes, backend, method):
    shapes = ["--shapes", KIT / "shapes", own_shapes, "--only", "^(?!.*armorguy)"]
    check("--backend", backend, *shapes, "--levels", 2, "--limit", "--normals", "--uv", method=method)


@pytest.mark.parametrize("mode", ["none", "corners-only", "corners-plus1", "corners-plus2", "boundaries"])
def test_uv_interpolation(check, own_shapes, mode):
    shapes = ["--shapes", KIT / "shapes", own_shapes, "--only", "random|fvar|rook|nonman|mug|helmet"]
    check(*shapes, "--levels", 3, "--uv", "--uv-interpolation", mode)


@pytest.mark.parametrize("flag", ["--boundary none", "--boundary corner", "--creasing chaikin"])
def test_other_rules(check, flag):
    check(*flag.split(), "--levels", 3, "--only", "^(?!.*(armorguy|bigguy|monsterfrog|car))")


def test_files_as_people_save_them(check):
    check("--cases", KIT.parent / "cases")
