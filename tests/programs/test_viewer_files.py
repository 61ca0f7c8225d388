"""The viewer's real window: files, scenes and scans."""

import os
import shutil

import numpy as np
import pytest
from desktop import HEIGHT, MIDDLE, PANEL, changed, eventually, near
from gltf_files import Asset, Glb
from osier import Mesh, Scan, read_heights
from viewing import CUBE, choose, cube, desktop, move_a_corner, read_obj, view  # noqa: F401

# ruff: noqa: F811 (the fixtures are imported)

ERROR, WARNING, SCAN = (150, 30, 30), (92, 72, 20), (255, 153, 26)


def shows(colour, window):
    return near(window.picture(), colour)[HEIGHT - 90 :, PANEL:].sum() > 5000


def test_open_save_as_and_recent_files(view, cube, meshes, tmp_path):
    window = view()
    assert choose(window, tmp_path, cube.name, "ctrl+o")["faces"] == 24
    move_a_corner(window)
    assert "must end in .obj" in choose(window, tmp_path, "other.ply", "ctrl+shift+s")["message"]
    assert "exists" in choose(window, tmp_path, "my cube", "ctrl+shift+s")["message"]
    choose(window, tmp_path, "other", "ctrl+shift+s")
    assert "--save" in (tmp_path / "asked").read_text().split()
    assert (tmp_path / "other.obj").read_bytes().decode() == CUBE.replace("v 1.00 1 1", "v 1.5 1 1")
    assert cube.read_bytes() == CUBE.encode()
    assert window.title().startswith("other.obj")
    window.close()
    window = view(meshes / "pawn.obj")
    for at in (25, 10), (50, 56), (390, 92):  # File, Open recent, and the third
        window.do("mousemove", *at, "click", 1) if at[0] != 50 else window.point(at)
    assert window.title().startswith("my cube.obj")


@pytest.mark.skipif(not shutil.which("zenity"), reason="no zenity")
def test_the_real_dialog_opens_a_file(view, cube, desktop):
    window = view(path=os.environ["PATH"])
    desktop.xdotool("key", "ctrl+o")
    dialog = eventually(lambda: desktop.xdotool("search", "--onlyvisible", "--name", "^Open$"))
    desktop.xdotool("windowfocus", "--sync", dialog, "sleep", 1, "key", "ctrl+l", "ctrl+a", "type", cube)
    desktop.xdotool("sleep", 1, "key", "Return")
    eventually(lambda: window.title().startswith(cube.name))


def test_a_missing_dialog_is_named(view):
    assert "cannot start zenity" in view(path="/nonexistent").press("ctrl+o")["message"]


def test_exports_are_the_command_lines(view, osier, painted, tmp_path):
    window = view(painted)
    choose(window, tmp_path, "level.glb", "ctrl+e")
    osier("subdivide", painted, "--level", 1, "--normals", "-o", "expected.glb")
    assert (tmp_path / "level.glb").read_bytes() == (tmp_path / "expected.glb").read_bytes()
    choose(window, tmp_path, "adaptive.ply", "v", "ctrl+e")
    osier("tessellate", painted, "--normals", "-o", "expected.ply")
    assert (tmp_path / "adaptive.ply").read_bytes() == (tmp_path / "expected.ply").read_bytes()
    assert "the cage's own file" in choose(window, tmp_path, painted.name, "ctrl+e")["message"]


@pytest.mark.parametrize(("answer", "saved"), [("s", True), ("d", False)])
def test_closing_with_edits_asks_first(view, cube, desktop, answer, saved):
    window = view(cube)
    move_a_corner(window)
    moved = window.picture()
    window.click_close_button()
    window.until(lambda frame: "discard" in frame["hints"])
    assert changed(moved, window.picture()) > 5000
    window.press("Escape")
    assert changed(moved, window.picture()) == 0
    desktop.xdotool("key", "ctrl+q", answer)
    assert window.process.wait(60) == 0
    assert (cube.read_bytes() != CUBE.encode()) == saved


def test_a_drop_opens_a_file_but_asks_first(view, cube, meshes):
    window = view(cube)
    move_a_corner(window)
    window.drop(meshes / "pawn.obj")
    window.until(lambda frame: "discard" in frame["hints"])
    assert window.title().startswith("*my cube.obj")
    window.press("d")
    assert window.title().startswith("pawn.obj")


def test_a_changed_file_is_reloaded_and_a_bad_one_keeps_the_mesh(view, cube):
    def replace(text):
        cube.with_suffix(".new").write_text(text)
        cube.with_suffix(".new").replace(cube)

    window = view(cube)
    start = window.picture()
    replace(CUBE + "t crease 2/1/0 6 7 10\nl 1 2\n")
    assert "a line ('l') is left out" in window.until(lambda frame: "Reloaded" in frame["message"])["warnings"]
    creased = window.picture()
    assert changed(start, creased) > 1000
    assert shows(WARNING, window)
    replace(CUBE + "f 1 2 99\n")
    window.until(lambda frame: "my cube.obj:19:" in frame["message"])
    assert shows(ERROR, window)
    assert window.frames[-1]["faces"] == 24
    move_a_corner(window)
    replace(CUBE)
    window.until(lambda frame: "discard" in frame["hints"])


def test_a_bad_file_at_the_start_shows_a_message_and_the_cube(view, tmp_path):
    (tmp_path / "bad.obj").write_text("v 0 0 nan\n")
    window = view("bad.obj")
    assert "bad.obj:1:" in window.frames[-1]["message"]
    assert shows(ERROR, window)
    assert window.frames[-1]["faces"] == 24


def test_the_built_in_animation_and_dropped_frames_play(view, cube, desktop, tmp_path):
    window = view(cube)
    start = window.picture()
    desktop.xdotool("key", "space")
    eventually(lambda: changed(start, desktop.pixels()) > 3000)
    window.press("shift+space")
    assert changed(start, window.picture()) == 0
    frames = [shutil.copy(cube, tmp_path / f"walk.{number}.obj") for number in (10, 9)]
    frames[0].write_text(CUBE.replace("v 1.00", "v 0.2"))
    window.drop(*frames)
    eventually(lambda: window.title().startswith("walk.9.obj"))
    eventually(lambda: changed(start, desktop.pixels()) > 3000)
    eventually(lambda: changed(start, desktop.pixels()) == 0)


def test_a_scene_plays_and_is_exported_with_its_edits(view, cube, osier, tmp_path):
    points, faces, _ = read_obj(cube)
    asset = Asset()
    asset.primitive(POSITION=[points[f[i]] for f in faces for i in (0, 1, 2, 0, 2, 3)])["material"] = 0
    asset["nodes"][0].update(scale=[2, 2, 2], translation=[1, 0, 0])
    sampler = {"input": asset.add([0, 0.01, 900]), "output": asset.add([[1, 0, 0], [1, 1, 0], [1, 1, 0]])}
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    asset.update(materials=[{"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 1, 1]}}])
    asset.update(animations=[{"samplers": [sampler], "channels": [channel]}])
    window = view(asset.write(tmp_path / "box.glb"))

    def middle_of_blue():
        picture = window.picture()[:, PANEL:]
        return np.nonzero(picture[..., 2] > picture[..., 0] + 80)[0].mean()

    at_rest = middle_of_blue()
    window.desktop.xdotool("key", "space")
    window.until(lambda frame: frame["seconds"] > 0.01)
    window.press("space")
    assert middle_of_blue() - at_rest == pytest.approx(window.spot([1, 1, 0])[1] - MIDDLE[1], abs=8)
    window.press("shift+space", "alt+j")
    window.press("alt+e")
    window.press("F9")
    window.click(window.spot([3, 2, 2]))
    assert choose(window, tmp_path, "out.glb", "g", "y", "1", "ctrl+e")["warnings"] == ""
    cube.write_text(CUBE.replace("v 1.00 1 1", "v 1 1.5 1"))
    osier("subdivide", cube, "--level", 1, "--crease-angle", 1, "-o", "expected.obj")
    out = Glb(tmp_path / "out.glb")
    made, expected = out.corners("POSITION").reshape(-1, 3), read_obj(tmp_path / "expected.obj")[0]
    assert np.allclose(np.unique(made.round(5), axis=0), np.unique(expected.round(5), axis=0))
    assert (out["nodes"], out["materials"], len(out["animations"])) == (asset["nodes"], asset["materials"], 1)
    assert "animations are left out" in window.press("ctrl+s")["warnings"]


def test_a_dropped_scan_is_aligned_measured_and_fitted(view, cube, tmp_path):
    def red():
        return near(window.picture(), (255, 38, 26))[:, PANEL:].sum()

    points = Scan.from_surface(Mesh(*read_obj(cube)[:2]), 3000).points
    bump = 1 + 0.1 * np.exp(-4 * ((points - 0.5) ** 2).sum(axis=1, keepdims=True))
    np.savetxt(tmp_path / "scan.xyz", points * bump - [0, 0, 40])
    window = view(cube, "--limit", "--level", 3)
    window.drop(tmp_path / "scan.xyz")
    window.until(lambda frame: "The scan has" in frame["message"])
    assert window.press("shift+t")["message"].startswith("Aligned")
    assert near(window.picture(), SCAN).sum() > 500
    window.press("d")
    before = red()
    assert before > 50
    assert window.press("t")["message"].startswith("Fitted")
    assert window.title().startswith("*")
    assert red() != before
    window.press("ctrl+z")
    assert red() == before


def test_a_bake_is_written_and_shown(view, tmp_path):
    corners = "v 0 0 {0}\nv 1 0 {0}\nv 1 1 {0}\nv 0 1 {0}\n"
    (tmp_path / "cage.obj").write_text(corners.format(0) + "vt 0 0\nvt .1 0\nvt .1 .1\nvt 0 .1\nf 1/1 2/2 3/3 4/4\n")
    (tmp_path / "scan.obj").write_text(corners.format(0.05) + "f 1 2 3 4\n")
    window = view("cage.obj", "--scan", "scan.obj")
    assert choose(window, tmp_path, "map.png", "ctrl+shift+b")["message"].startswith("Baked map.png")
    assert read_heights(tmp_path / "map.png")[-100, 100] == pytest.approx(0.05, abs=1e-4)
    choose(window, tmp_path, "moved.obj", "ctrl+e")
    assert read_obj(tmp_path / "moved.obj")[0][:, 2] == pytest.approx(0.05, abs=1e-4)
