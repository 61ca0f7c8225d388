"""Fixtures that run the built programs. OSIER_BUILD names the build folder, if it is not build/."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("OSIER_BUILD", ROOT / "build")).resolve()
os.environ.setdefault("OSIER_LIBRARY", str(BUILD / "lib" / "libosier.so"))  # for the package in osd/python


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build():
    return BUILD


@pytest.fixture(scope="session")
def programs():
    return BUILD / "bin"


@pytest.fixture(scope="session")
def meshes():
    return ROOT / "meshes"


@pytest.fixture
def painted(meshes, tmp_path):
    """The mug, with its UVs and creases, and with colours, objects, groups and a second material."""
    lines, faces = [], 0
    for number, line in enumerate((meshes / "mug.obj").read_text().splitlines()):
        if line.startswith("f "):
            lines += {0: ["o cup", "g a"], 100: ["g b", "usemtl red"], 300: ["o handle"]}.get(faces, [])
            faces += 1
        lines.append(f"{line} {number % 4 / 4} 0.5 {number % 5 / 4}" if line.startswith("v ") else line)
    (tmp_path / "painted.obj").write_text("\n".join(lines) + "\n")
    return tmp_path / "painted.obj"


@pytest.fixture
def osier(programs, tmp_path):
    """Runs a program in the test's folder and checks its exit status."""

    def run(*arguments, status=0, program="osier", **options):
        command = [programs / program, *map(str, arguments)]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300, **options)
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def has_gpu(programs, meshes, tmp_path_factory):
    output = tmp_path_factory.mktemp("probe") / "out.ply"
    command = [programs / "osier", "subdivide", meshes / "creases.obj", "--backend", "cuda", "-o", output]
    return "no usable NVIDIA GPU" not in subprocess.run(command, capture_output=True, text=True).stderr


@pytest.fixture(scope="session")
def vulkan(programs):
    """The name of its first device."""
    result = subprocess.run([programs / "osier", "devices", "--json"], capture_output=True, check=True)
    found = json.loads(result.stdout)["vulkan"]
    return found["devices"][0]["name"] if found["devices"] else pytest.skip(found["problem"])


@pytest.fixture
def backend(request, has_gpu):
    if request.param == "vulkan" and request.getfixturevalue("vulkan").startswith("llvmpipe"):
        pytest.skip("the whole kit is too slow on a software device")
    if request.param == "cuda" and not has_gpu:
        pytest.skip("no GPU")
    return request.param
