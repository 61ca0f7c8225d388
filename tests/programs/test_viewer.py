"""The viewer's real window: moving about, selecting, creasing and seeing."""

import itertools
import os
import time

import numpy as np
import pytest
from desktop import BAR, HEIGHT, MIDDLE, PANEL, WIDTH, changed, dragging, held, near
from viewing import CUBE, cage, cube, desktop, info, read_obj, view, write_grid  # noqa: F401

# ruff: noqa: F811 (the fixtures are imported)

SELECTED, LIT = (60, 255, 140), (255, 255, 255)
WHOLE = (PANEL + 3, BAR + 3), (WIDTH - 3, HEIGHT - 3)
# In the panel.
CREASE_SLIDER, WELD, CREASE_BY_ANGLE, FINDINGS = 88, (70, 192), (180, 168), 236


def eye_of(frame):
    """The point that the camera takes to x = y = w = 0."""
    rows = np.reshape(frame["camera"], (4, 4)).T[[0, 1, 3]]
    return np.linalg.solve(rows[:, :3], -rows[:, 3])


def share_in_sight(eye, points, faces, targets):
    """For each target, how far along the way from the eye the first face lies; 1 if none is before it."""
    a, b, c = points[np.transpose([(f[0], *pair) for f in faces for pair in itertools.pairwise(f[1:])])]
    normals = np.cross(b - a, c - a)
    sides = [np.cross(p - eye, q - eye) for p, q in ((a, b), (b, c), (c, a))]
    shares = []
    for ways in np.array_split(targets - eye, len(targets) // 200 + 1):
        signs = [ways @ side.T > 0 for side in sides]
        rows, hit = np.nonzero((signs[0] == signs[1]) & (signs[1] == signs[2]))
        t = ((a[hit] - eye) * normals[hit]).sum(1) / ((ways[rows] * normals[hit]).sum(1) + 1e-300)
        shares.append(np.ones(len(ways)))
        np.minimum.at(shares[-1], rows[t > 0], t[t > 0])
    return np.concatenate(shares)


def test_a_hundred_navigation_drags_change_nothing(view, cage):
    original, random = cage.read_bytes(), np.random.default_rng(19)
    window = view(cage, level=("--level", "0"))
    start = window.press("F9", "a")
    ways = [(1, ["alt"]), (1, ["alt", "shift"]), (1, ["alt", "ctrl"]), (2, []), (2, ["shift"]), (2, ["ctrl"])]
    ways += [(2, ["alt"]), (3, []), (3, ["alt"])]
    vertices = window.project(read_obj(cage)[0]).round().astype(int)
    vertices = vertices[vertices[:, 1] < HEIGHT - 110]
    cameras = []
    for _ in range(5):
        steps = []
        for at in random.choice(vertices, 20):
            steps += dragging(at, at + random.integers(-15, 16, 2), *ways[random.integers(len(ways))])
        cameras.append(window.do(*steps)["camera"])
        assert window.frames[-1]["selected"] == start["selected"]
    assert len({tuple(camera) for camera in [start["camera"], *cameras]}) == 6
    window.drag(vertices[0], vertices[0] + 30)  # nor does a plain drag from a selected vertex
    assert not window.title().startswith("*")
    assert window.press("ctrl+s")["message"].startswith("Saved")
    assert cage.read_bytes() == original


def test_a_hidden_vertex_is_never_picked(view, cage):
    points, faces, _ = read_obj(cage)
    window = view(cage, level=("--level", "0"))
    window.press("F9")
    frame = window.drag(MIDDLE, (MIDDLE[0] + 47, MIDDLE[1] + 21), button=2)
    shares, spots = share_in_sight(eye_of(frame), points, faces, points), window.project(points)
    is_hidden, is_clear = shares < 1 - 1e-4, shares > 1 - 1e-7
    assert min(is_hidden.mean(), is_clear.mean()) > 0.15

    boxed = np.isin(range(len(points)), window.drag(*WHOLE)["selected"])
    assert not (boxed & is_hidden).any()
    assert boxed[is_clear & (spots[:, 1] < HEIGHT - 5)].mean() > 0.99

    aims = np.random.default_rng(1).choice(np.nonzero(is_hidden & (spots[:, 1] < HEIGHT - 110))[0], 24, replace=False)
    places = [tuple(map(int, at)) for at in spots[aims].round()]
    picked = [window.point(at)["hovered"] for at in places]
    picked += window.do(*held(["ctrl", "shift"], *(x for at in places for x in ("mousemove", *at, "click", 1))))[
        "selected"
    ]
    assert not is_hidden[[vertex for vertex in picked if vertex >= 0]].any()
    assert sum(vertex >= 0 for vertex in picked[:24]) > 5

    window.press("alt+z")
    assert is_hidden[window.drag(*WHOLE)["selected"]].sum() > 0.9 * is_hidden.sum()


def test_select_a_loop_type_a_sharpness_and_save(view, cage, info):
    points, faces, tags = read_obj(cage)
    window = view(cage, level=("--level", "0"))
    edges = np.array(sorted({tuple(sorted(pair)) for face in faces for pair in itertools.pairwise([*face, face[0]])}))
    valences = np.bincount(edges.ravel())
    edges = edges[[tuple(edge) not in tags["crease"] for edge in edges] & (valences[edges] == 4).all(1)]
    lengths = np.linalg.norm(window.project(points[edges[:, 0]]) - window.project(points[edges[:, 1]]), axis=1)
    edges = edges[np.argsort(-lengths)[:100]]
    middles = points[edges].mean(1)
    is_clear = share_in_sight(eye_of(window.frames[-1]), points, faces, middles) > 1 - 1e-7
    best = np.nonzero(is_clear & (window.project(middles)[:, 1] < HEIGHT - 110))[0][0]
    window.click(window.spot(middles[best]), button=4, times=12)
    count = window.click(window.spot(middles[best]), times=2)["selected_count"]
    assert window.press("2", "period", "5")["state"] == f"{count} edges, sharpness 2.5|"
    before = info(cage)["creases"]
    window.press("ctrl+s")

    loop = {edge for edge, value in read_obj(cage)[2]["crease"].items() if value != tags["crease"].get(edge)}
    assert {read_obj(cage)[2]["crease"][edge] for edge in loop} == {2.5}
    assert tuple(edges[best]) in loop
    assert len(loop) == count >= 3
    assert info(cage)["creases"] == before + len(loop - set(tags["crease"]))
    uses = np.bincount(np.ravel(list(loop)))  # it is one chain, which never turns a face's corner
    assert uses.max() == 2
    assert (uses == 1).sum() in (0, 2)
    assert not any({tuple(sorted(f[i : i + 2])) for i in (0, 1)} <= loop for f in faces)


def test_views_zoom_and_trackpad(view, cube):
    window = view(cube)
    start, corner = window.frames[-1], window.spot([0.5, 0.5, 1])
    apart = np.ptp(window.project([[-1, 0, 1], [1, 0, 1]])[:, 0])
    window.click(corner, button=4, times=5)
    assert np.abs(window.project([[0.5, 0.5, 1]]) - corner).max() < 2
    assert np.ptp(window.project([[-1, 0, 1], [1, 0, 1]])[:, 0]) > 1.7 * apart
    assert np.allclose(window.press("Home")["camera"], start["camera"], atol=1e-5)
    window.click(corner, button=6, times=2, holding=["shift"])  # two fingers, sideways
    assert np.abs(np.abs(window.project([[0, 0, 0]]) - MIDDLE) - [40, 0]).max() < 0.5
    assert not np.allclose(eye_of(window.frames[-1]), eye_of(window.click(corner, button=4, holding=["alt"])))
    # The axes that point right and up in each view; the third does not show, as there is no perspective.
    views = [("alt+1", "x", "y"), ("alt+3", "-z", "y"), ("alt+7", "x", "-z"), ("u", "x", "y"), ("alt+1", "x", "z")]
    for key, right, up in views:
        window.press(key)
        ways = window.project(1 + np.eye(3)) - window.project([[1, 1, 1]])
        expected = np.zeros((3, 2))
        expected["xyz".index(right[-1]), 0], expected["xyz".index(up[-1]), 1] = (
            (-1 if "-" in right else 1),
            (1 if "-" in up else -1),
        )
        assert np.allclose(ways / np.abs(ways).max(), expected, atol=1e-4)
    window.press("F9", "u", "alt+5")
    window.drag(MIDDLE, (MIDDLE[0] + 30, MIDDLE[1]), button=2)
    window.press("Home")
    assert window.click(window.spot([1, 1, 1]))["selected"] == [7]
    window.press("f")
    assert window.spot([1, 1, 1]) == MIDDLE


def test_a_move_is_deliberate_and_escape_cancels_it(view, cube):
    window = view(cube)
    window.press("F9")
    x, y = window.spot([1, 1, 1])
    window.click((x, y))
    start = window.picture()
    window.point((x, y))
    assert "moved by" in window.point((x + 30, y - 20), "key", "g")["state"]
    assert changed(start, window.desktop.pixels()) > 1000
    window.press("Escape")
    assert changed(start, window.picture()) == 0
    assert not window.title().startswith("*")
    for keys, end in (["g"], (x + 30, y - 20)), (["g", "y"], (x + 50, y - 20)):
        window.point((x, y))
        window.do("key", *keys, "mousemove", *end, "click", 1, "key", "ctrl+s")
        moved = read_obj(cube)[0][7]
        if keys == ["g"]:
            assert window.spot(moved) == end
        else:
            assert (moved[0], moved[2]) == (1, 1)
            assert moved[1] > 1.1
        lines = zip(CUBE.split("\r\n"), cube.read_bytes().decode().split("\r\n"), strict=True)
        assert sum(old != new for old, new in lines) == 1
        window.press("ctrl+z")
    window.press("ctrl+s")
    assert cube.read_bytes() == CUBE.encode()
    window.press("ctrl+shift+z", "g", "z", "minus", "2", "Return", "ctrl+s")
    assert list(read_obj(cube)[0][7]) == [1, moved[1], -1]


def test_vertices_edges_and_faces_are_selected(view, tmp_path):
    grid = write_grid(tmp_path / "grid.obj", 6, 5)
    window = view(grid)
    window.press("alt+1", "1")
    at = window.spot

    def box(low, high, *holding):
        return window.drag(at([*low, 0]), at([*high, 0]), holding=holding)["selected"]

    assert window.point(at([2, 1, 0]))["hovered"] == 8
    assert near(window.desktop.pixels(), LIT)[at([2, 1, 0])[::-1]]
    assert box((0.5, 0.5), (2.5, 1.5)) == [7, 8]
    assert box((1.5, 1.5), (2.5, 2.5), "shift") == [7, 8, 14]
    assert box((0.5, 0.5), (1.5, 1.5), "ctrl") == [8, 14]
    assert window.click(at([4, 3, 0]), holding=["shift"])["selected"] == [8, 14, 22]
    assert window.click(at([2, 1, 0]), holding=["shift"])["selected"] == [14, 22]
    assert near(window.picture(), SELECTED)[at([4, 3, 0])[::-1]]
    assert window.press("ctrl+i")["selected_count"] == 28
    window.press("Escape", "3")
    assert window.click(at([1.5, 2.5, 0]))["selected"] == [11]
    assert window.click(at([3.1, 1.5, 0]), times=2)["selected"] == [5, 6, 7, 8, 9]
    assert window.press("F10")["selected_count"] == 16
    window.click(at([2.5, 2, 0]))
    window.press("r", "1", "Return")
    window.click(at([1, 1.5, 0]))
    window.press("l", "3", "Return", "ctrl+s")
    ring, loop = {(2 + 6 * y, 3 + 6 * y): 1 for y in range(5)}, {(1 + 6 * y, 7 + 6 * y): 3 for y in range(4)}
    assert read_obj(grid)[2]["crease"] == ring | loop


def test_creases_corners_and_holes_are_live_and_can_be_undone(view, cube, info):
    window = view(cube, level=())
    assert "adaptive" in window.title()
    assert window.press("shift+g")["selected_count"] == 12
    smooth = window.picture()
    window.point(MIDDLE)
    frame = window.point((MIDDLE[0] + 60, MIDDLE[1]), "key", "shift+e")
    assert frame["state"] == "12 edges, sharpness 1.5"
    assert "Esc\tcancel" in frame["hints"]
    assert changed(smooth, window.desktop.pixels()) > 5000
    window.do("click", 1, "key", "bracketright", "9", "Escape")
    window.press("F9", "4", "Return", "F11", "Escape")
    window.click(window.spot([0, 0, 1]))
    window.press("h", "ctrl+s")
    tags = read_obj(cube)[2]
    assert (list(tags["crease"].values()), list(tags["corner"].values())) == ([2] * 12, [4] * 8)
    assert (tags["hole"], info(cube)["holes"]) == ({(1,): 1}, 1)
    window.drag((60, CREASE_SLIDER), (PANEL - 5, CREASE_SLIDER))
    window.press("ctrl+s")
    assert info(cube)["infinite_creases"] == 4
    window.press(*["ctrl+z"] * 5, "ctrl+s")
    assert cube.read_bytes() == CUBE.encode()


@pytest.mark.parametrize("keys", [("2", "Return"), ("2", "Return", "1", "0", "Return")], ids=["kept", "split"])
def test_a_level_that_was_creased_live_looks_as_it_does_when_opened(view, cube, keys):
    """A finite sharpness keeps the index buffer, and an infinite one splits the vertices."""
    window = view(cube, level=("--level", "4"))
    smooth = window.picture()
    window.press("shift+g", *keys, "Escape", "ctrl+s")
    live = window.picture()
    window.close()
    assert changed(smooth, live) > 5000
    assert changed(view(cube, level=("--level", "4")).picture(), live) < 50


def test_the_panel_welds_and_creases_by_angle(view, cube, info, tmp_path):
    points, faces, _ = read_obj(cube)
    split = tmp_path / "split.obj"
    split.write_text("".join("".join("v {} {} {}\n".format(*points[i]) for i in f) + "f -4 -3 -2 -1\n" for f in faces))
    original, window = split.read_text(), view(split)
    assert window.frames[-1]["findings"] == [0, 6, 0, 0]
    assert "split along 12 edges" in window.frames[-1]["warnings"]
    assert window.click(WELD)["findings"] == [8, 0, 0, 0]
    assert window.click(CREASE_BY_ANGLE)["message"] == "Creased 12 more edges"
    assert window.press("ctrl+z", "ctrl+z")["findings"] == [0, 6, 0, 0]
    assert not window.title().startswith("*")
    window.press("ctrl+y", "ctrl+y", "ctrl+s")
    saved = info(tmp_path / "split-2.obj")
    assert (saved["vertices"], saved["infinite_creases"], split.read_text()) == (8, 12, original)


def test_faults_are_listed_and_a_click_goes_to_each(view, tmp_path):
    grid = write_grid(tmp_path / "grid.obj", 6, 5)
    text = grid.read_text().replace("f 8 9 15 14", "f 14 15 9 8").replace("f 17 18 24 23", "f 17 18 24\nf 17 24 23")
    grid.write_text(text + "v 2 3 1\nv 3 3 1\nf 21 22 32 31\nv -1 0 0\nv 0 -1 0\nf 1 33 34\n")
    window = view(grid)
    assert window.frames[-1]["findings"] == [1, 2, 2, 1]
    expected = [(0, 1, [4, 2, 0]), (1, 21, [2, 1.5, 0]), (1, 1, [2.5, 3, 0]), (2, 1, [1.5, 1.5, 0])]
    for row, (mode, count, centre) in reversed(list(enumerate(expected))):
        window.click((100, FINDINGS + 18 * row))
        frame = window.click((100, FINDINGS + 18 * (row + 1)))
        assert (frame["mode"], frame["selected_count"], window.spot(centre)) == (mode, count, MIDDLE)


def test_looks_levels_and_menus(view, cube):
    window = view(cube, level=())
    pictures = [window.picture()]
    for key in "b", "k", "z", "Tab", "ctrl+1":
        window.press(key)
        pictures.append(window.picture())
        assert changed(*pictures[-2:]) > 500
    assert window.title() == "my cube.obj (level 1) - Osier"
    assert window.press("equal")["faces"] == 96
    window.click((BAR + 50, 10))  # the Edit menu
    assert changed(pictures[-1], window.picture()) > 500
    window.press("Escape", "v")
    assert changed(pictures[-2], window.picture()) == 0


def test_long_work_leaves_the_window_alive_and_can_be_cancelled(view, meshes, tmp_path):
    window = view(meshes / "mug.obj", "--threads", 1)
    start = window.frames[-1]
    os.mkfifo(tmp_path / "slow.obj")  # which loads for as long as we like
    (tmp_path / "choice").write_text("slow.obj\n")
    window.desktop.xdotool("key", "ctrl+o")
    window.until(lambda frame: frame["job"] == "Loading")
    window.desktop.xdotool(*dragging(MIDDLE, (MIDDLE[0] + 40, MIDDLE[1]), 2), "key", "Escape", "mousemove", 400, 5)
    turned = window.until(lambda frame: frame["pointer"] == [400, 5])
    assert (turned["job"], turned["faces"]) == ("Loading", start["faces"])
    assert turned["camera"] != start["camera"]
    (tmp_path / "slow.obj").write_text(CUBE)
    frame = window.do()
    assert (frame["message"], frame["faces"]) == ("Cancelled", start["faces"])
    frame = window.press("ctrl+5", "equal", "equal", "Escape")
    assert frame["message"] == "Cancelled"
    assert "level 7" not in window.title()
    count = len(window.frames)
    time.sleep(1)
    assert len(window.frames) == count  # an idle window draws nothing


def test_a_level_too_large_keeps_the_mesh(view, cube):
    window = view(cube, "--max-memory", "40M")
    frame = window.press("ctrl+5", *["equal"] * 6)
    assert "too many for 40 MiB" in frame["message"]
    assert frame["faces"] < 6 * 4**9


def test_a_large_cage_opens_at_a_level(view, tmp_path):
    assert "level 2" in view(write_grid(tmp_path / "large.obj", 144, 143), level=()).title()
