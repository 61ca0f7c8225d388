"""osier bake and --displace, and the manual's way from a scan to a model."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import osier as library
import pytest
from PIL import Image

sys.path.append(str(Path(__file__).parents[1] / "bench"))
import round_trip


@pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)
@pytest.mark.parametrize("faces", [True, False])
def test_a_round_trip(meshes, faces, backend):
    cage = library.Mesh.read(meshes / "pawn.obj")
    share, degrees, maps, _ = round_trip.measure(cage, 2048, 5, faces=faces, device=0 if backend == "cuda" else None)
    assert share < (0.01 if faces else 0.015)
    assert degrees < 2
    assert maps.overlapping == 0
    assert maps.missed < 0.005 * maps.covered


@pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)
def test_displacing_leaves_no_crack(osier, meshes, tmp_path, backend):
    library.write_heights(tmp_path / "d.png", np.random.default_rng(0).uniform(0.01, 0.02, (64, 64)))
    flags = "subdivide", meshes / "mug.obj", "--level", 3, "--backend", backend
    osier(*flags, "--limit", "-o", "plain.obj")
    osier(*flags, "--displace", "d.png", "--no-uvs", "-o", "moved.obj")
    plain, moved = (library.Mesh.read(tmp_path / name) for name in ("plain.obj", "moved.obj"))
    assert np.array_equal(plain.faces, moved.faces)
    assert moved.face_uvs is None
    lengths = np.linalg.norm(moved.vertices - plain.vertices, axis=1)
    assert 0.0099 < lengths.min() < lengths.max() < 0.04
    expected = library.displace(library.Mesh.read(meshes / "mug.obj"), library.read_heights(tmp_path / "d.png"), 3)
    assert np.abs(expected.vertices - moved.vertices).max() < 1e-5


def test_reports_and_refusals(osier, meshes, tmp_path):
    square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 2 0\nvt 2 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n"
    (tmp_path / "twice.obj").write_text(square + "v 2 0 0\nv 2 1 0\nf 2/1 5/2 6/3 3/4\n")
    said = osier("bake", "twice.obj", "twice.obj", "--size", "32x16", "--normal", "n.PNG", "--json")
    assert (json.loads(said.stdout)["overlapping"], Image.open(tmp_path / "n.PNG").size) == (512, (32, 16))
    assert "UVs overlap" in said.stderr
    bare = meshes / "creases.obj"
    assert "creases.obj: the cage has no UVs" in osier("bake", bare, bare, "--normal", "out.dds", status=1).stderr
    assert (
        "no UVs" in osier("subdivide", bare, "--displace", "n.PNG", "--range", "0,1", "-o", "out.obj", status=1).stderr
    )
    assert (
        "records no range" in osier("subdivide", "twice.obj", "--displace", "n.PNG", "-o", "out.obj", status=1).stderr
    )
    assert "--normal or --displacement" in osier("bake", bare, bare, status=2).stderr
    assert not list(tmp_path.glob("out*"))


def test_the_manuals_commands(root, programs, tmp_path):
    for folder in "docs", "meshes":
        (tmp_path / folder).symlink_to(root / folder)
    script = "".join(re.findall(r"```sh\n(.*?)```", (root / "docs/scan-to-model.md").read_text(), re.DOTALL))
    settings = {
        **os.environ,
        "PATH": f"{programs}:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PYTHONPATH": root / "osd/python",
    }
    subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=settings, check=True)
    assert len({(tmp_path / f"{name}.png").read_bytes() for name in ("before", "after", "bumped", "displaced")}) == 4
    assert (tmp_path / "detailed.glb").stat().st_size > 10**6
    assert (tmp_path / "normals.png").read_bytes() in (tmp_path / "asset.glb").read_bytes()
    cage, scan = library.Mesh.read(tmp_path / "fitted.obj"), library.Scan.read(tmp_path / "aligned.ply").points
    rebuilt = library.displace(cage, library.read_heights(tmp_path / "heights.png"), 6).vertices
    assert np.median(library.Cloud(rebuilt).nearest(scan)[1]) < 0.5 * np.median(
        np.abs(library.Projector(cage).nearest(scan[::50]).distances)
    )
