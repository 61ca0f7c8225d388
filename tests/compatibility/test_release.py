"""What was written against the release still runs, and what it stored still opens. .ci/compatibility builds it."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import osier as package
import pytest
from PIL import Image

RELEASE = Path(os.environ["OSIER_RELEASE"])
SUITES = sorted(path.name for path in (RELEASE / "build/tests").glob("unit_*"))
CAGES = sorted(path.name for path in (RELEASE / "meshes").glob("*.obj"))


@pytest.fixture
def run(tmp_path):
    def run(*command, **settings):
        result = subprocess.run(
            list(map(str, command)), cwd=tmp_path, env={**os.environ, **settings}, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run


@pytest.fixture
def released(run):
    return lambda *arguments: run(RELEASE / "build/bin/osier", *arguments)


@pytest.mark.parametrize("name", [*SUITES, "example_refine", "example_sample", "example_align"])
def test_its_programs_run_on_the_new_libraries(run, build, name):
    program, settings = RELEASE / "build/tests" / name, {"LD_LIBRARY_PATH": build / "lib", "LD_BIND_NOW": "1"}
    libraries = [line for line in run("ldd", program, **settings).splitlines() if "libosier" in line]
    assert libraries
    assert all(f"=> {build / 'lib'}/" in line for line in libraries)
    run(program, RELEASE / "meshes/pawn.obj", **settings)


def test_its_sources_compile_with_the_new_headers(run, root):
    sources = [
        path for folder in ("docs/examples", "tests/unit", "tests/both") for path in (RELEASE / folder).glob("*.c")
    ]
    assert len(SUITES) > 15
    flags = "-std=c11", "-D_GNU_SOURCE", "-Wall", "-Werror", "-fsyntax-only"
    run("cc", *flags, f"-I{root}/osd/include", f"-I{RELEASE}/tests", *sources)


def test_its_scripts_run_with_the_new_package_and_programs(run, root, build):
    tests = RELEASE / "tests/python", RELEASE / "tests/programs/test_command_line.py"
    said = run(sys.executable, "-m", "pytest", "-q", "-o", f"pythonpath={root}/osd/python", *tests, OSIER_BUILD=build)
    assert " passed" in said


@pytest.mark.parametrize("name", CAGES)
def test_its_cages_refine_in_the_same_order(osier, released, tmp_path, name):
    for scheme in ["loop"] if name.startswith("loop") else ["catmark", "bilinear"]:
        flags = "subdivide", RELEASE / "meshes" / name, "--level", 3, "--scheme", scheme, "-o"
        released(*flags, "old.obj")
        osier(*flags, "new.obj")
        old, new = package.Mesh.read(tmp_path / "old.obj"), package.Mesh.read(tmp_path / "new.obj")
        np.testing.assert_array_equal(new.faces, old.faces)
        np.testing.assert_array_equal(new.face_uvs, old.face_uvs)
        np.testing.assert_allclose(new.vertices, old.vertices, atol=2e-6 * np.ptp(old.vertices))


STORE = """
import pickle, sys, numpy as np, osier
assert osier.__file__.startswith(sys.argv[1])
cage = osier.Mesh.read(sys.argv[1] + "/meshes/mug.obj")
cage = cage.replace(holes=[3], corners=[5], corner_sharpness=1.5, creasing="chaikin")
edited = osier.Refiner(osier.Mesh.read(sys.argv[1] + "/meshes/edits.obj"), level=3, limit=True)
refiner = osier.Refiner(cage, level=2)
cage.write("cage.obj")
osier.write_heights("heights.png", np.random.default_rng(0).random((16, 32)) - 0.25)
heights = osier.read_heights("heights.png")
expected = [refiner(cage.vertices), refiner.faces, refiner.uvs, edited(edited.mesh.vertices), heights]
pickle.dump((cage, refiner, edited, expected), open("stored.pickle", "wb"))
"""


def test_its_pickles_cages_and_height_maps_open(run, tmp_path):
    run(
        sys.executable,
        "-c",
        STORE,
        RELEASE,
        PYTHONPATH=RELEASE / "osd/python",
        OSIER_LIBRARY=RELEASE / "build/lib/libosier.so",
    )
    cage, refiner, edited, (vertices, faces, uvs, with_edits, heights) = pickle.loads(
        (tmp_path / "stored.pickle").read_bytes()
    )
    for own in refiner, package.Refiner(cage), package.Refiner(package.Mesh.read(tmp_path / "cage.obj")):
        np.testing.assert_allclose(own(own.mesh.vertices), vertices, atol=1e-6)
        np.testing.assert_allclose(own.uvs, uvs, atol=1e-6)
        np.testing.assert_array_equal(own.faces, faces)
    np.testing.assert_allclose(edited(edited.mesh.vertices), with_edits, atol=1e-6)
    np.testing.assert_array_equal(package.read_heights(tmp_path / "heights.png"), heights)


@pytest.mark.parametrize("name", ["bc1", "bc1a", "bc1n", "bc2", "bc3", "bc3n", "bc4", "bc5", "ctx1"])
def test_its_dds_files_decode_alike(osier, released, tmp_path, name):
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (20, 36, 4), np.uint8)).save(tmp_path / "in.png")
    released("compress", "in.png", "--format", name, "-o", "stored.dds")
    for mip in 0, 2:
        released("decompress", "stored.dds", "--mip", mip, "-o", "old.png")
        osier("decompress", "stored.dds", "--mip", mip, "-o", "new.png")
        np.testing.assert_array_equal(Image.open(tmp_path / "new.png"), Image.open(tmp_path / "old.png"))


def test_its_blender_scenes_go_on_playing(build, tmp_path):
    newest = max(build.glob("osier-blender*.zip"), key=os.path.getmtime)
    script = Path(__file__).with_name("in_blender.py")
    for step, addon in ("save", RELEASE / "build/osier-blender.zip"), ("open", newest):
        (tmp_path / step).mkdir()
        settings = {"HOME": tmp_path / step, "PATH": "/usr/bin:/bin", "OSIER_ZIP": addon, "OSIER_STEP": step}
        command = ["blender", "--background", "--factory-startup", "--python-exit-code", "1", "--python", script]
        result = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True, timeout=600)
        assert f"{step}: done" in result.stdout, result.stdout + result.stderr
        assert "Traceback" not in result.stderr
