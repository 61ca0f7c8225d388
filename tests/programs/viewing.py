"""What the tests of the viewer's window share."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from desktop import Desktop, Window

KIT = Path(os.environ.get("OSIER_CONFORMANCE", Path(__file__).resolve().parents[3] / "shared" / "conformance"))
CUBE = (
    "# kept: a comment\r\no box\r\nv -1.00 -1 -1\r\nv 1.00 -1 -1\r\nv -1.00 1 -1\r\nv 1.00 1 -1\r\n"
    "v -1.00 -1 1\r\nv 1.00 -1 1\r\nv -1.00 1 1\r\nv 1.00 1 1\r\nvn 0 0 1\r\ns 1\r\n"
    "f 1 3 4 2\r\nf 5 6 8 7\r\nf 1 2 6 5\r\nf 2 4 8 6\r\nf 4 3 7 8\r\nf 3 1 5 7\r\n"
)
# Stands in for zenity: it notes its arguments, and chooses the file that `choice` names.
DIALOG = '#!/bin/sh\nprintf "%s\\n" "$@" >asked\ncat choice\n'


@pytest.fixture(scope="module")
def desktop(tmp_path_factory):
    server = Desktop(tmp_path_factory.mktemp("screen"))
    yield server
    server.close()


@pytest.fixture
def view(desktop, programs, tmp_path):
    windows = []
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/zenity").write_text(DIALOG)
    (tmp_path / "bin/zenity").chmod(0o755)

    def start(*arguments, level=("--level", "1"), path=f"{tmp_path}/bin:{os.environ['PATH']}"):
        command = [programs / "osier-view", *level, *map(str, arguments)]
        windows.append(Window(desktop, command, tmp_path, PATH=path))
        return windows[-1]

    yield start
    for window in windows:
        window.close()


@pytest.fixture
def cube(tmp_path):
    path = tmp_path / "my cube.obj"
    path.write_bytes(CUBE.encode())
    return path


@pytest.fixture(params=["mug", "armorguy"])
def cage(request, meshes, tmp_path):
    """A copy of the mug, or of a production cage."""
    source = meshes / "mug.obj" if request.param == "mug" else KIT / "shapes/catmark_armorguy.obj"
    if not source.exists():
        pytest.skip("no conformance kit")
    (tmp_path / "cage.obj").write_bytes(source.read_bytes())
    return tmp_path / "cage.obj"


@pytest.fixture
def info(osier):
    return lambda path: json.loads(osier("info", path, "--json").stdout)


def write_grid(path, across, up):
    """Quads in the plane z = 0, with vertex y * across + x at (x, y)."""
    text = "".join(f"v {x} {y} 0\n" for y in range(up) for x in range(across))
    corners = [i for i in range(1, across * (up - 1)) if i % across]
    path.write_text(text + "".join(f"f {i} {i + 1} {i + 1 + across} {i + across}\n" for i in corners))
    return path


def read_obj(path):
    """Positions, faces, and the tags by name, with no code of Osier's. A later tag replaces an earlier one."""
    rows = [line.split() for line in path.read_text().splitlines()]
    points = np.array([row[1:4] for row in rows if row[:1] == ["v"]], float)
    faces = [[int(word.split("/")[0]) - 1 for word in row[1:]] for row in rows if row[:1] == ["f"]]
    tags = {"crease": {}, "corner": {}, "hole": {}}
    for row in rows:
        if row[:1] == ["t"] and row[1] in tags:
            count = int(row[2].split("/")[0])
            tags[row[1]][tuple(sorted(map(int, row[3 : 3 + count])))] = float(row[3 + count]) if row[3 + count :] else 1
    return points, faces, {name: {key: value for key, value in own.items() if value} for name, own in tags.items()}


def choose(window, folder, name, *keys):
    """Answers the dialog that the keys open."""
    (folder / "choice").write_text(f"{folder / name}\n")
    return window.press(*keys)


def move_a_corner(window):
    """Of the cube."""
    window.press("F9")
    window.click(window.spot([1, 1, 1]))
    frame = window.press("g", "x", "period", "5", "Return")
    assert window.title().startswith("*")
    return frame
