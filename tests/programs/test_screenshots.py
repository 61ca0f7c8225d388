"""The viewer without a display."""

import itertools
import json
import os
import re

import numpy as np
import pytest
from PIL import Image

NO_DISPLAY = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
LOOKS = "shaded", "wire", "normals", "zebra", "checker", "curvature"
SQUARE = (
    "mtllib square.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
    "f 1/1 2/2 3/3 4/4\n"
)


@pytest.fixture
def picture(osier, tmp_path):
    def take(*arguments):
        result = osier(*arguments, "--screenshot", "out.png", "--size", "320x240", program="osier-view", env=NO_DISPLAY)
        take.said = result.stderr
        return np.asarray(Image.open(tmp_path / "out.png")).astype(int)

    return take


def test_every_look_is_its_own(picture, meshes):
    looks = [picture(meshes / "mug.obj", "--look", look) for look in LOOKS]
    assert looks[0].shape == (240, 320, 3)
    for a, b in itertools.combinations(looks, 2):
        assert (np.abs(a - b).max(axis=2) > 20).sum() > 1000


def test_curvature_is_red_where_convex_and_blue_where_concave(picture, tmp_path):
    def colour(bend):
        points = "".join(f"v {x} {y} {-bend * (x * x + y * y)}\n" for y in range(-2, 3) for x in range(-2, 3))
        faces = "".join(f"f {i} {i + 1} {i + 6} {i + 5}\n" for i in range(1, 20) if i % 5)
        (tmp_path / "dish.obj").write_text(points + faces)
        red, _, blue = picture("dish.obj", "--look", "curvature")[120, 160]
        return red - blue

    assert colour(0.3) > colour(0.05) > 20 > abs(colour(0))
    assert colour(-0.3) < -20


def test_z_up_turns_the_picture(picture, meshes, tmp_path):
    text = (meshes / "creases.obj").read_text()
    (tmp_path / "z.obj").write_text(
        re.sub(r"(?m)^v (\S+) (\S+) (\S+)", lambda m: f"v {m[1]} {-float(m[3])} {m[2]}", text)
    )
    assert (
        np.abs(picture("z.obj", "--up", "z", "--level", 2) - picture(meshes / "creases.obj", "--level", 2)).mean() < 0.1
    )


def test_normals_and_a_texture_have_the_right_colours(picture, tmp_path):
    (tmp_path / "square.obj").write_text(SQUARE)
    (tmp_path / "square.mtl").write_text("newmtl paint\r\nmap_Kd red over blue.png\r\n")
    image = Image.new("RGB", (8, 8), "blue")
    image.paste("red", (0, 0, 8, 4))
    image.save(tmp_path / "red over blue.png")
    assert picture("square.obj", "--look", "normals")[120, 160] == pytest.approx([128, 128, 255], abs=1)
    textured = picture("square.obj", "--look", "texture")
    assert (textured[95, 160].argmax(), textured[145, 160].argmax()) == (0, 2)


def test_a_gltf_file_shows_its_own_texture(picture, osier, tmp_path):
    (tmp_path / "square.obj").write_text(SQUARE)
    (tmp_path / "square.mtl").write_text("newmtl paint\nmap_Kd paint.png\n")
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (4, 4, 3), np.uint8)).save(tmp_path / "paint.png")
    osier("subdivide", "square.obj", "--level", 0, "-o", "square.glb")
    assert (
        np.abs(picture("square.glb", "--quads", "--look", "texture") - picture("square.obj", "--look", "texture")).max()
        <= 1
    )


@pytest.mark.parametrize("backend", ["cuda"], indirect=True)
@pytest.mark.parametrize("method", ["levels", "leap", "grids"])
def test_the_interop_picture_is_the_cpu_picture(picture, meshes, backend, method):
    options = (meshes / "mug.obj", "--level", 4, "--method", method)
    on_gpu = picture(*options, "--backend", backend)
    assert "CUDA into OpenGL" in picture.said
    on_cpu = picture(*options, "--backend", "cpu")
    assert "CPU" in picture.said
    assert (np.abs(on_gpu - on_cpu).max(axis=2) > 2).sum() <= 10


@pytest.mark.usefixtures("vulkan")
@pytest.mark.parametrize("level", [(), ("--level", 2)])
def test_the_vulkan_picture_is_the_cpu_picture(picture, meshes, level):
    copied = picture(meshes / "mug.obj", *level, "--backend", "vulkan")
    assert "vulkan on" in picture.said
    assert (np.abs(copied - picture(meshes / "mug.obj", *level, "--backend", "cpu")).max(axis=2) > 2).sum() <= 10


@pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)
@pytest.mark.parametrize("look", ["shaded", "checker"])
def test_the_adaptive_picture_is_that_of_a_fine_level(picture, meshes, backend, look):
    def faces():
        return int(re.search(r"(\d+) faces", picture.said)[1])

    options = meshes / "mug.obj", "--look", look, "--backend", backend
    adaptive, few = picture(*options), faces()
    fine, many = picture(*options, "--level", 4, "--limit"), faces()
    coarse = picture(*options, "--level", 0)
    off = [(np.abs(other - fine).max(axis=2) > 40).sum() for other in (adaptive, coarse)]
    assert 10 * off[0] < off[1]
    assert 10 * few < many


def test_the_benchmark_divides_a_frame(osier, meshes):
    options = ("--level", 2, "--benchmark", 2, "--size", "160x120")
    times = json.loads(osier(meshes / "creases.obj", *options, program="osier-view", env=NO_DISPLAY).stdout)
    assert times["faces"] == 6 * 16
    assert 0 < times["map_ms"] + times["refine_ms"] + times["draw_ms"] <= 1.01 * times["frame_ms"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bad.obj"], "bad.obj:2:"),
        (["a1.obj", "--level", 15], "level 15"),
        (["a1.obj", "--frames", "1-2"], "a2.obj: its faces differ"),
    ],
)
def test_a_failure_leaves_the_earlier_picture(osier, meshes, tmp_path, arguments, message):
    (tmp_path / "bad.obj").write_text("v 0 0 0\nf 1 2 3\n")
    (tmp_path / "a1.obj").write_text((meshes / "creases.obj").read_text())
    (tmp_path / "a2.obj").write_text((meshes / "sheet.obj").read_text())
    (tmp_path / "out.png").write_text("earlier")
    result = osier(*arguments, "--screenshot", "out.png", program="osier-view", status=1, env=NO_DISPLAY)
    assert message in result.stderr
    assert (tmp_path / "out.png").read_text() == "earlier"


def test_a_window_without_a_display_is_a_clear_error(osier):
    assert "--screenshot needs none" in osier(program="osier-view", status=1, env=NO_DISPLAY).stderr


@pytest.mark.parametrize("name", ["png", "bc1n", "bc3n", "bc5", "ctx1"])
def test_a_normal_map_tilts_the_normals(picture, osier, tmp_path, name):
    (tmp_path / "square.obj").write_text(SQUARE)
    Image.new("RGB", (6, 6), (189, 82, 230)).save(tmp_path / "n.png")
    path = "n.png" if name == "png" else "n.dds"
    if name != "png":
        osier("compress", "n.png", "--format", name, "-o", path)
    assert picture("square.obj", "--look", "normals", "--normal-map", path)[120, 160] == pytest.approx(
        [189, 82, 230], abs=3
    )
    (tmp_path / "square.mtl").write_text(f"NEWMTL paint\r\nnorm -bm 1 {path}\r\n", "utf-16")
    assert picture("square.obj", "--look", "normals", "--green", "down")[120, 160] == pytest.approx(
        [189, 173, 230], abs=3
    )


def test_a_compressed_texture_looks_like_its_image(picture, osier, meshes, tmp_path):
    Image.merge("RGB", [Image.linear_gradient("L"), Image.radial_gradient("L"), Image.new("L", (256, 256))]).save(
        tmp_path / "t.png"
    )
    osier("compress", "t.png", "--format", "bc1", "-o", "t.dds")
    plain, packed = (picture(meshes / "mug.obj", "--texture", name) for name in ("t.png", "t.dds"))
    assert np.abs(plain - packed).mean() < 0.5 < np.abs(plain - picture(meshes / "mug.obj")).mean()


def test_displacement_looks_like_the_displaced_mesh(picture, osier, meshes, tmp_path):
    Image.radial_gradient("L").save(tmp_path / "d.png")
    flags = "--level", 3, "--displace", "d.png", "--range", "-0.05,0.05"
    osier("subdivide", meshes / "mug.obj", *flags, "-o", "moved.obj")
    # Two faces with no area, outside both meshes, give them the same bounds and so the same camera.
    specks = "".join(f"v {x} {x} {x}\n" * 3 + "f -1/1 -2/1 -3/1\n" for x in (-3, 3))
    (tmp_path / "cage.obj").write_text((meshes / "mug.obj").read_text() + specks)
    (tmp_path / "moved.obj").write_text((tmp_path / "moved.obj").read_text() + specks)

    def outline(*arguments):
        return picture(*arguments, "--look", "normals").max(axis=2) > 112

    shown = outline("cage.obj", *flags)
    from_moved = (shown != outline("moved.obj", "--level", 0)).sum()
    from_smooth = (shown != outline("cage.obj", "--level", 3, "--limit")).sum()
    assert 20 * from_moved < from_smooth
    assert 3 * (shown != outline("cage.obj", *flags[2:])).sum() < from_smooth  # adaptively


def test_maps_from_a_material_file_must_be_regular_files(picture, osier, tmp_path):
    (tmp_path / "square.obj").write_text(SQUARE)
    plain = picture("square.obj", "--look", "texture")
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "square.mtl").write_text("newmtl paint\nmap_Kd pipe\nnorm /dev/zero\n")
    assert np.array_equal(picture("square.obj", "--look", "texture"), plain)
    assert (
        "none.png"
        in osier(
            "square.obj", "--normal-map", "none.png", "--screenshot", "a.png", program="osier-view", status=1
        ).stderr
    )


def test_a_cage_past_the_tessellators_limits_is_drawn_at_a_level(picture, tmp_path):
    corners = "".join(f"v {np.cos(angle)} {np.sin(angle)} 0\n" for angle in np.arange(1025) * 2 * np.pi / 1025)
    (tmp_path / "disc.obj").write_text(corners + "f " + " ".join(map(str, range(1, 1026))))
    picture("disc.obj")
    assert f"{4 * 1025} faces" in picture.said
