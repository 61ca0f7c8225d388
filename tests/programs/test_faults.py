"""Limits, interruptions, and hosts and files that are not ours."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from desktop import eventually
from PIL import Image

HEADER = "ply\nformat {} 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n"
FACES = "element face {}\nproperty list uchar int vertex_indices\nend_header\n"


def one_gigabyte():
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("subdivide MUG --level 16 -o out.ply", "limit"),
        ("subdivide MUG --level 15 -o out.ply", "limit"),
        ("subdivide MUG --level 9 -o out.ply", "MiB"),
        ("subdivide MUG --level 8 --backend reference -o out.ply", "MiB"),
        ("tables MUG --level 9", "MiB"),
        ("subdivide vertices.ply -o out.ply", "vertices.ply"),
        ("subdivide faces.ply -o out.ply", "faces.ply"),
        ("align vertices.ply MUG -o out.ply", "vertices.ply"),
        ("subdivide huge.obj -o out.ply", "does not fit in memory"),
        ("subdivide /dev/zero -o out.ply", "a device"),
        ("bake MUG MUG --size 16385 --normal out.png", "limit"),
        ("bake MUG MUG --size 16384 --normal out.png", "memory"),
    ],
)
def test_a_job_past_a_limit_is_refused_in_little_memory(osier, meshes, tmp_path, words, message):
    (tmp_path / "vertices.ply").write_text(HEADER.format("binary_little_endian", 4_000_000_000) + FACES.format(1))
    (tmp_path / "faces.ply").write_text(HEADER.format("ascii", 1) + FACES.format(10**12) + "0 0 0\n")
    with (tmp_path / "huge.obj").open("wb") as sparse:
        sparse.truncate(2**33)
    arguments = [meshes / "mug.obj" if word == "MUG" else word for word in words.split()]
    assert message in osier(*arguments, "--threads", 2, status=1, preexec_fn=one_gigabyte).stderr
    assert not list(tmp_path.glob("out*"))


@pytest.mark.parametrize("cause", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_write_leaves_the_earlier_output(programs, meshes, tmp_path, cause):
    (tmp_path / "out.obj").write_text("earlier")
    command = [programs / "osier", "subdivide", meshes / "mug.obj", "--level=7", "--threads=1", "-o", "out.obj"]
    with subprocess.Popen(
        command, cwd=tmp_path, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as run:

        def is_writing():
            try:
                return any(
                    path.stat().st_size > 10**6
                    for path in Path(f"/proc/{run.pid}/fd").iterdir()
                    if int(path.name) > 2 and str(tmp_path) in str(path.readlink())
                )
            except FileNotFoundError:
                return False

        eventually(is_writing)
        run.send_signal(cause)
        assert run.wait() == -cause
    assert (tmp_path / "out.obj").read_text() == "earlier"


@pytest.mark.parametrize(
    "words",
    [
        "compress in.png --format bc3 -o out.dds",
        "decompress in.dds -o out.png",
        "bake MUG MUG --size 256 --displacement out.png",
    ],
)
def test_a_full_disk_leaves_the_earlier_map(osier, meshes, tmp_path, words):
    Image.effect_noise((128, 128), 50).save(tmp_path / "in.png")
    osier("compress", "in.png", "--format", "bc1", "-o", "in.dds")
    output = tmp_path / words.split()[-1]
    output.write_text("earlier")
    arguments = [meshes / "mug.obj" if word == "MUG" else word for word in words.split()]
    said = osier(*arguments, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert "cannot write" in said.stderr
    assert output.read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 3


HOST = """
import locale, sys, osier
locale.setlocale(locale.LC_ALL, "")
assert locale.localeconv()["decimal_point"] == sys.argv[2]
refined = osier.subdivide(osier.Mesh.read(sys.argv[1]), level=1, normals=True)
for ending in "obj", "glb":
    refined.write(f"{sys.argv[3]}.{ending}")
osier.write_heights(f"{sys.argv[3]}.png", osier.Scan.read(sys.argv[1]).points)
assert osier.read_heights(f"{sys.argv[3]}.png").max() == osier.Mesh.read(sys.argv[1]).vertices.max()
"""


def test_a_german_host_writes_the_same_files(root, meshes, tmp_path):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8"], check=True)
    for locale, mark, name in ("C.UTF-8", ".", "plain"), ("de_DE.UTF-8", ",", "Größe 模型"):
        settings = {
            **os.environ,
            "LOCPATH": f"{tmp_path}:/usr/lib/locale",
            "LC_ALL": locale,
            "PYTHONPATH": root / "osd/python",
        }
        subprocess.run(
            [sys.executable, "-c", HOST, meshes / "mug.obj", mark, name], cwd=tmp_path, env=settings, check=True
        )
    for ending in "obj", "glb", "png":
        assert (tmp_path / f"plain.{ending}").read_bytes() == (tmp_path / f"Größe 模型.{ending}").read_bytes()
