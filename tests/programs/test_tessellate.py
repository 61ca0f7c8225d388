"""osier tessellate"""

import json
import re

import numpy as np
import osier as library
import pytest

BOTH = pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)


def assert_closed(faces):
    """Every edge is run along once each way."""
    edges = np.stack([faces, np.roll(faces, -1, 1)], -1).reshape(-1, 2).astype(np.int64)
    onwards, back = np.sort(edges[:, 0] << 32 | edges[:, 1]), np.sort(edges[:, 1] << 32 | edges[:, 0])
    assert np.array_equal(onwards, back)
    assert np.diff(onwards).all()


def furthest_centre(cage, vertices, faces):
    """From the triangles' centres to the limit surface, by the projector, which shares no code with the rates."""
    return np.abs(library.Projector(cage).nearest(vertices[faces].mean(axis=1)).distances).max()


@pytest.fixture
def tessellate(osier, tmp_path):
    def run(*arguments):
        said = osier("tessellate", *arguments, "--json", "-o", "out.obj")
        report, mesh = json.loads(said.stdout), library.Mesh.read(tmp_path / "out.obj")
        assert (report["vertices"], report["triangles"]) == (len(mesh.vertices), len(mesh.face_sizes))
        run.said = said.stderr
        return report, mesh, mesh.faces.reshape(-1, 3)

    return run


@BOTH
def test_the_default_is_a_share_of_the_diagonal(tessellate, meshes, backend):
    cage = library.Mesh.read(meshes / "mug.obj")
    report, mesh, faces = tessellate(meshes / "mug.obj", "--backend", backend)
    assert report["tolerance"] == pytest.approx(0.0005 * np.linalg.norm(np.ptp(cage.vertices, axis=0)))
    assert 0.3 < furthest_centre(cage, mesh.vertices, faces) / report["tolerance"] <= 1
    assert np.abs(library.Projector(cage).nearest(mesh.vertices).distances).max() < 0.05 * report["tolerance"]
    assert_closed(faces)
    assert mesh.materials == cage.materials
    assert len(mesh.uvs) > len(mesh.vertices)
    assert 3 < tessellate(meshes / "mug.obj", "--tolerance", "0.0125%")[0]["triangles"] / report["triangles"] < 4.5


@BOTH
def test_a_limit_on_triangles_says_what_it_reached(tessellate, meshes, backend):
    flags = "--tolerance", 1e-5, "--max-triangles", 9000, "--backend", backend
    report, mesh, faces = tessellate(meshes / "pawn.obj", *flags)
    assert 8500 < report["triangles"] <= 9000
    assert "loosened from 1e-05" in tessellate.said
    assert (
        0.4 < furthest_centre(library.Mesh.read(meshes / "pawn.obj"), mesh.vertices, faces) / report["tolerance"] <= 1
    )
    assert_closed(faces)


def test_an_edge_length_and_a_camera(tessellate, meshes):
    _, mesh, faces = tessellate(meshes / "creases.obj", "--edge-length", 0.1)
    assert 0.07 < np.linalg.norm(mesh.vertices[faces] - mesh.vertices[np.roll(faces, 1, 1)], axis=2).max() <= 0.1
    flags = meshes / "creases.obj", "--target", "0,0,0", "--eye", "0,0,9", "--pixels", 0.5
    wide, small, narrow = (tessellate(*flags, *more)[0] for more in ([], ["--size", "480x270"], ["--fov", 20]))
    assert wide["tolerance"] == 0.5
    assert 2 * small["triangles"] < wide["triangles"] < narrow["triangles"] / 1.5


def test_displacing_leaves_no_crack(tessellate, meshes, tmp_path):
    library.write_heights(tmp_path / "d.png", np.random.default_rng(0).uniform(0.01, 0.02, (64, 64)))
    plain, moved = (tessellate(meshes / "mug.obj", *more)[1] for more in ([], ["--displace", "d.png", "--no-uvs"]))
    assert np.array_equal(plain.faces, moved.faces)
    assert moved.face_uvs is None
    lengths = np.linalg.norm(moved.vertices - plain.vertices, axis=1)
    assert 0.0099 < lengths.min() < lengths.max() < 0.04


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--tolerance 0", 2, "a number above 0"),
        ("--edge-length 5%", 2, "a number above 0"),
        ("--tolerance 1 --pixels 1", 2, "only one of"),
        ("--pixels 1 --eye 0,0,1", 2, "needs a camera"),
        ("--eye 0,0,1 --target 0,0,0", 2, "need --pixels"),
        ("--pixels 1 --eye 0,0,1 --target 0,0,0 --fov 180", 2, "below 180"),
        ("--pixels 1 --eye 1,2,3 --target 1,2,3", 1, "finite and apart"),
        ("--max-triangles 11", 1, "lowest rates make 12 triangles"),
        ("--tolerance 1e-12", 1, r"has \d+ triangles or more"),
        ("--tolerance 1e-6 --max-memory 64M", 1, r"has \d+ triangles and needs about \d+ MiB .* 64 MiB"),
        ("--backend reference", 1, "no reference"),
        ("--scheme loop", 1, "triangle"),
    ],
)
def test_refusals(osier, meshes, tmp_path, flags, status, message):
    said = osier("tessellate", meshes / "creases.obj", "-o", "out.obj", *flags.split(), status=status).stderr
    assert re.search(message, said)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("ending", ["obj", "ply", "glb"])
def test_the_memory_that_a_refusal_names_is_enough(osier, meshes, ending):
    flags = "tessellate", meshes / "mug.obj", "--tolerance", "0.002%", "--normals", "-o", f"out.{ending}"
    needed = re.search(r"needs about (\d+) MiB", osier(*flags, "--max-memory", "24M", status=1).stderr)[1]
    osier(*flags, "--max-memory", f"{needed}M")


def test_a_goal_far_too_fine_is_refused_from_a_sample_of_the_faces(osier, meshes):
    osier("subdivide", meshes / "mug.obj", "--level", "2", "-o", "dense.obj")
    flags = "tessellate", "dense.obj", "--tolerance", "0.00002%", "--no-uvs", "-o", "out.ply", "--max-memory"
    guess, needed = re.search(r"(\d+) triangles or so .* (\d+) MiB of", osier(*flags, "32M", status=1).stderr).groups()
    count = re.search(r"(\d+) triangles and", osier(*flags, f"{int(needed) // 2}M", status=1).stderr)[1]
    assert 0.6 < int(guess) / int(count) < 1.4
