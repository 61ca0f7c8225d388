"""`osier` and `osier-bench`, as a user runs them."""

import json
import resource
import subprocess
import sys

import numpy as np
import pytest

QUAD = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n"


def read_obj(path):
    rows = [line.split() for line in path.read_text().splitlines()]
    positions = np.array([row[1:4] for row in rows if row[0] == "v"], np.float32)
    return positions, [[int(corner.split("/")[0]) - 1 for corner in row[1:]] for row in rows if row[0] == "f"]


@pytest.mark.parametrize("command", ["subdivide", "info", "tables"])
def test_help_lists_the_options(osier, command):
    assert command in osier("--help").stdout
    assert "--level N" in osier(command, "--help").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Usage"),
        (["melt"], "unknown command 'melt'"),
        (["subdivide", "a.obj"], "-o"),
        (["subdivide", "a.obj", "-o", "b.fbx"], "b.fbx"),
        (["subdivide", "a.obj", "-o", "b.obj", "--level", "-1"], "whole number"),
        (["info", "a.obj", "--scheme", "doo"], "catmark|loop|bilinear"),
        (["info", "a.obj", "--max-memory", "lots"], "500M"),
        (["info", "a.obj", "--level"], "needs a value"),
        (["info", "a.obj", "b.obj"], "one input file is enough"),
    ],
)
def test_bad_usage_exits_with_2(osier, arguments, cause):
    assert cause in osier(*arguments, status=2).stderr


@pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)
@pytest.mark.parametrize("method", ["levels", "leap"])
@pytest.mark.parametrize("level", [0, 4])
def test_every_backend_writes_the_references_numbering(osier, meshes, tmp_path, backend, method, level):
    common = ["subdivide", meshes / "smooth_triangles.obj", "--level", level]
    osier(*common, "--backend", "reference", "-o", "exact.obj")
    assert osier(*common, "--backend", backend, "--method", method, "-o", "fast.obj").stdout == ""
    exact, fast = read_obj(tmp_path / "exact.obj"), read_obj(tmp_path / "fast.obj")
    assert fast[1] == exact[1]
    np.testing.assert_allclose(fast[0], exact[0], atol=1e-6)


def test_ply_holds_what_obj_holds(osier, meshes, tmp_path):
    for name in ("out.obj", "out.PLY"):
        osier("subdivide", meshes / "creases.obj", "--level=3", "-o", name)
    positions, faces = read_obj(tmp_path / "out.obj")
    body = (tmp_path / "out.PLY").read_bytes().split(b"end_header\n", 1)[1]
    assert body[: positions.nbytes] == positions.tobytes()
    assert np.frombuffer(body[positions.nbytes :], "u1,4<i4")["f1"].tolist() == faces


def test_flags_override_tags(osier, tmp_path):
    (tmp_path / "quad.obj").write_text(QUAD + "t interpolateboundary 1/0/0 1\n")
    osier("subdivide", "quad.obj", "--level", 1, "-o", "tagged.obj")
    osier("subdivide", "quad.obj", "--level", 1, "--boundary", "edge", "-o", "flagged.obj")
    assert read_obj(tmp_path / "tagged.obj")[0][0].tolist() == [0, 0, 0]
    assert read_obj(tmp_path / "flagged.obj")[0][0].tolist() == [0.125, 0.125, 0]


@pytest.mark.parametrize(
    ("extra", "flags", "cause"),
    [
        ("f 1 2 9", [], "in.obj:6: the face uses vertex 9"),
        ("", ["--scheme", "loop"], "in.obj:5: the Loop scheme needs triangles"),
        ("", ["--level", 15], "the limit is 1073741823"),
        ("", ["--level", 99999999999], "past the limit of 15"),
        ("", ["--level", 12, "--max-memory", "100M"], "the limit is 100 MiB"),
        ("", ["--backend", "cuda", "--device", 999], "GPU"),
        ("v 3e38 0 0\nv -3e38 0 0\nf 5 6 1", [], "too large for a float"),
    ],
)
def test_a_refusal_leaves_the_earlier_output(osier, tmp_path, extra, flags, cause):
    (tmp_path / "in.obj").write_text(QUAD + extra)
    (tmp_path / "out.obj").write_text("earlier")
    assert cause in osier("subdivide", "in.obj", "-o", "out.obj", *flags, status=1).stderr
    left = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert left == {"in.obj": QUAD + extra, "out.obj": "earlier"}


def test_a_write_that_fails_half_way_leaves_the_earlier_output(osier, meshes, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    (tmp_path / "out.ply").write_text("earlier")
    result = osier("subdivide", meshes / "mug.obj", "-o", "out.ply", status=1, preexec_fn=limit_file_size)
    assert "out.ply: cannot write" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_the_cage_is_never_overwritten(osier, tmp_path):
    (tmp_path / "in.obj").write_text(QUAD)
    assert "would replace the cage" in osier("subdivide", "in.obj", "-o", "./in.obj", status=1).stderr
    assert (tmp_path / "in.obj").read_text() == QUAD


def test_info_counts_and_forecasts(osier, meshes):
    info = json.loads(osier("info", meshes / "non_manifold.obj", "--level", 1, "--json").stdout)
    assert (info["vertices"], info["edges"], info["face_sizes"]) == (13, 18, {"3": 1, "4": 7})
    assert (info["non_manifold_edges"], info["non_manifold_vertices"], info["loose_vertices"]) == (1, 3, 1)
    assert (info["refined_vertices"], info["refined_faces"]) == (13 + 18 + 8, 31)
    assert json.loads(osier("info", meshes / "mug.obj", "--level", 15, "--json").stdout)["within_limits"] is False


def test_names_from_a_file_stay_text(osier, tmp_path):
    name = 'a"b\\c \x1b[2J é'
    (tmp_path / "in.obj").write_text(f"g {name}\n{QUAD}")
    assert json.loads(osier("info", "in.obj", "--json").stdout)["groups"] == [name]
    assert 'a"b\\c ?[2J é' in osier("info", "in.obj").stdout


def test_tables_show_the_rows_of_a_quad(osier, tmp_path):
    (tmp_path / "in.obj").write_text(QUAD + "t vertexedit 4/3/3 3 0 0 2 0 0 1.5 add P value\n")
    level = json.loads(osier("tables", "in.obj", "--level", 1, "--json").stdout)["levels"][1]
    assert level["F_IT"] == [[0, 1, 2, 3]]
    assert level["E_IT"] == [[0, 1, 0, 0], [1, 2, 0, 0], [2, 3, 0, 0], [3, 0, 0, 0]]
    assert level["E_W"] == [[0.5, 0]] * 4
    assert (level["V_ITa"][0], level["V_W"][0]) == ([0, 0, 0, 1, 3], [1])
    assert level["edits"] == [[0, "add", 0, 3, 0, 0, 1.5]]
    assert "E_W: weight of each end" in osier("tables", "in.obj", "--level", 1).stdout


@pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)
def test_the_benchmark_reports_what_it_checked(osier, meshes, backend):
    result = osier(meshes / "mug.obj", "--level", 3, "--backend", backend, "--json", program="osier-bench")
    report = json.loads(result.stdout)
    assert report["vertices"] == 346 * 64
    assert all(report[key] > 0 for key in ("floor_us", "osier_us", "levels_us", "setup_ms", "table_bytes"))
    assert min(report["transpose_us"], report["stable_transpose_us"]) > 0
    assert (report["opensubdiv_us"] is None) == (report["opensubdiv_setup_ms"] is None)
    assert 0 < report["worst_error"] < 1e-6


@pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)
def test_the_benchmark_times_normals_and_evaluation_anywhere(osier, meshes, backend):
    flags = ["--limit", "--normals", "--anywhere", "--backend", backend, "--json"]
    report = json.loads(osier(meshes / "mug.obj", "--level", 2, *flags, program="osier-bench").stdout)
    assert report["vertices"] == 346 * 16 + 2 * 16 * 4  # two rings of the foot are split
    assert report["anywhere_points_per_s"] > 0


@pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)
def test_the_benchmarks_of_hosts_frames_and_edits_check_what_they_time(osier, meshes, backend):
    flags = (meshes / "creases.obj", "--level", 3, "--backend", backend)
    frames = json.loads(osier(*flags, program="osier-bench-frames").stdout)
    assert all(frames[row]["us"] > 0 for row in ("positions_stable", "normals_grids", "whole_vertices", "transpose"))
    edits = json.loads(osier(*flags, "--method", "grids", program="osier-bench-edits").stdout)
    assert all(edits[row] > 0 for row in ("topology_ms", "drawing_ms", "sharpness_ms"))


def test_the_models_are_what_their_script_writes(meshes, tmp_path):
    subprocess.run([sys.executable, meshes / "make_models.py", tmp_path], check=True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        name: (meshes / name).read_text() for name in ("pawn.obj", "mug.obj")
    }


@pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)
def test_the_benchmark_times_a_crowd_in_every_layout(osier, meshes, tmp_path, backend):
    for name in "pawn.obj", "sheet.obj", "edits.obj", "non_manifold.obj":
        (tmp_path / name).write_text((meshes / name).read_text())
    flags = ("--crowd", 20, "--layouts", "--boundary", "edge", "--triangles", "smooth", "--backend", backend, "--json")
    report = json.loads(osier(".", *flags, program="osier-bench").stdout)
    assert {layout["width"] for layout in report["layouts"]} == {1, 2, 3, 4, 6, 8, 16}
    assert report["worst_error"] < 2e-6


@pytest.mark.parametrize("backend", ["cpu", "cuda", "reference"], indirect=True)
def test_a_shot_gives_each_frame_as_it_would_alone(osier, meshes, tmp_path, backend):
    pawn = (meshes / "pawn.obj").read_text()
    for frame in range(8, 12):  # the third gains a corner, and so needs tables of its own
        text = pawn.replace("\nv ", f"\nv {frame} 0 0 # ", 1) + ("t corner 1/1/0 3 2\n" if frame >= 10 else "")
        (tmp_path / f"walk.{frame:04}.obj").write_text(text)
    common = ("--normals", "--backend", backend)
    said = osier("subdivide", "walk.%04d.obj", "--frames", "8-11", "-o", "100%s.##.obj", *common).stderr.splitlines()
    assert [line.split("]")[0] for line in said] == ["[1/4, new tables", "[2/4", "[3/4, new tables", "[4/4"]
    for frame in range(8, 12):
        osier("subdivide", f"walk.{frame:04}.obj", "-o", "alone.obj", *common)
        assert (tmp_path / f"100%s.{frame:02}.obj").read_text() == (tmp_path / "alone.obj").read_text()


def test_a_shot_stops_at_a_missing_frame_and_can_be_resumed(osier, tmp_path):
    shot = ("subdivide", "in.1.obj", "--frames", "1-3", "-o", "out.%d.ply")
    for frame in 1, 3:
        (tmp_path / f"in.{frame}.obj").write_text(QUAD)
    assert "in.2.obj: cannot open" in osier(*shot, status=1).stderr
    (tmp_path / "in.1.obj").rename(tmp_path / "in.2.obj")
    assert "1 of 3 frames were already written" in osier(*shot, "--skip-existing").stderr
    assert len({(tmp_path / f"out.{frame}.ply").read_bytes() for frame in (1, 2, 3)}) == 1
    assert "number in its name" in osier(*shot[:-1], "out.ply", status=2).stderr
