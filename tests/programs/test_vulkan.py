"""The Vulkan backend as programs use it, under the validation layers, which print to standard output."""

import json
import os
import subprocess
import sys

import numpy as np
import osier as package
import pytest
from PIL import Image, ImageDraw

LAYERS = os.environ | {
    "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
    "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
}
NO_DRIVER = os.environ | {"VK_DRIVER_FILES": "/none.json", "VK_ICD_FILENAMES": "/none.json"}
SIDE, FRAMES = 256, 4


@pytest.mark.filterwarnings("ignore:.*the normals are left out")
def test_subdivide_writes_the_cpu_s_mesh(osier, meshes, tmp_path, vulkan):
    for backend in "cpu", "vulkan":
        flags = "--level", 2, "--method", "levels", "--limit", "--normals", "--backend", backend
        result = osier("subdivide", meshes / "mug.obj", *flags, "-o", f"{backend}.obj", env=LAYERS)
    assert (result.stdout, vulkan in result.stderr) == ("", True)
    cpu, gpu = (package.Mesh.read(tmp_path / f"{backend}.obj") for backend in ("cpu", "vulkan"))
    np.testing.assert_array_equal(gpu.faces, cpu.faces)
    np.testing.assert_allclose(gpu.vertices, cpu.vertices, atol=1e-5)
    np.testing.assert_allclose(gpu.uvs, cpu.uvs, atol=1e-6)


def test_without_a_driver_it_is_an_error_and_no_fallback(osier, meshes, tmp_path):
    flags = "--backend", "vulkan", "-o", "out.obj"
    assert "no usable Vulkan device" in osier("subdivide", meshes / "mug.obj", *flags, status=1, env=NO_DRIVER).stderr
    assert not (tmp_path / "out.obj").exists()
    listed = json.loads(osier("devices", "--json", env=NO_DRIVER).stdout)
    assert (listed["vulkan"]["devices"], listed["cpu"]["problem"]) == ([], None)
    assert f"vulkan  -  {listed['vulkan']['problem']}\n" in osier("devices", env=NO_DRIVER).stdout


def test_the_library_does_not_link_the_loader(build):
    needs = subprocess.run(["ldd", build / "lib" / "libosier.so"], capture_output=True, text=True, check=True).stdout
    assert ("libc.so" in needs, "vulkan" in needs) == (True, False)


@pytest.mark.usefixtures("vulkan")
def test_what_it_lacks_is_refused_by_name(osier, meshes, tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "in.png")
    for command, message in [
        (("compress", "in.png", "--format", "bc1", "-o", "out.dds"), "has no kernels for textures"),
        (("fit", meshes / "pawn.obj", meshes / "pawn.obj", "-o", "out.obj"), "has no kernels for scans"),
        (("subdivide", meshes / "pawn.obj", "--device", 99, "-o", "out.obj"), "there is no Vulkan device 99"),
    ]:
        assert message in osier(*command, "--backend", "vulkan", status=1).stderr


@pytest.mark.usefixtures("vulkan")
def test_the_benchmark_checks_what_it_times(osier, meshes):
    flags = "--level", 1, "--method", "levels", "--backend", "vulkan", "--json"
    found = json.loads(osier(meshes / "creases.obj", *flags, program="osier-bench", env=LAYERS).stdout)
    assert found["osier_us"] > 0
    assert found["worst_error"] < 1e-6


def paint(vertices, quads):
    """The example's view of a fine mesh, drawn from the back to the front."""
    corners = vertices[quads]
    normals = np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])
    colours = (127.5 + 127.5 * normals / np.linalg.norm(normals, axis=1, keepdims=True)).round().astype(int)
    pixels = 7 * SIDE * (corners[:, :, :2] * [0.5, -0.5] + 0.5)  # seven times as fine, since PIL widens a polygon
    picture = Image.new("RGB", (7 * SIDE, 7 * SIDE))
    pen = ImageDraw.Draw(picture)
    for face in np.argsort(corners[:, :, 2].mean(axis=1)):
        pen.polygon(pixels[face].ravel().tolist(), tuple(colours[face].tolist()))
    return np.asarray(picture)[3::7, 3::7].astype(int)


def share_wrong(found, wanted):
    return (np.abs(found - wanted).max(axis=2) > 24).sum() / wanted.any(axis=2).sum()


@pytest.mark.usefixtures("vulkan")
def test_the_example_draws_each_frame_of_the_limit_surface(osier, build, meshes, tmp_path):
    example = build / "tests" / "example_draw_vulkan"
    result = osier(meshes / "pawn.obj", "out.ppm", program=example, env=LAYERS)
    assert result.stdout + result.stderr == ""
    pictures = np.asarray(Image.open(tmp_path / "out.ppm")).astype(int).reshape(FRAMES, SIDE, SIDE, 3)
    cage = package.Mesh.read(meshes / "pawn.obj")
    refiner = package.Refiner(cage, level=3, limit=True)
    low, high = cage.vertices.min(axis=0), cage.vertices.max(axis=0)
    for frame in range(FRAMES):
        posed = 1.4 * (cage.vertices - (low + high) / 2) / (high - low).max()
        posed[:, 0] += 0.25 * np.sin(3 * posed[:, 1] + 1.5 * frame)
        wanted = paint(refiner(posed), refiner.faces)
        assert share_wrong(pictures[frame], wanted) < 0.07  # they differ along the outline and the creases
        assert share_wrong(pictures[frame - 1], wanted) > 0.5


def test_c_that_has_no_translation_stops_the_build(root, tmp_path):
    (tmp_path / "rule.h").write_text("static inline float osd_half(float x) { return x * 0.5; }\n")
    (tmp_path / "use.comp").write_text(f'#include "{tmp_path}/rule.h"\nvoid main() {{ osd_half(1); }}\n')
    command = [sys.executable, "-B", "-m", "translate", "false", tmp_path / "use.comp", tmp_path / "out.c"]
    result = subprocess.run(command, cwd=root / "osd" / "vulkan", capture_output=True, text=True)
    assert result.returncode == 1
    assert "0.5 is a double or a long\n  in osd_half" in result.stderr
