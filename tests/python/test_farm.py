import os
import subprocess
import sys

import numpy as np
import osier
import pytest

pytest.importorskip("distributed")


def test_the_example_spreads_a_shot_over_worker_processes(root, meshes, tmp_path):
    cage = osier.Mesh.read(meshes / "pawn.obj")
    for frame in range(1, 7):
        cage.replace(vertices=cage.vertices * frame).write(tmp_path / f"in.{frame}.obj")
    (tmp_path / "out.2.obj").write_text("done before")
    command = [
        sys.executable,
        root / "docs/examples/farm.py",
        tmp_path / "in.%d.obj",
        tmp_path / "out.%d.obj",
        "1",
        "6",
    ]
    subprocess.run(command, check=True, timeout=300, env={**os.environ, "PYTHONPATH": root / "osd/python"})
    assert (tmp_path / "out.2.obj").read_text() == "done before"
    for frame in 1, 3, 4, 5, 6:
        expected = osier.Refiner(cage, level=3)(cage.vertices * frame)
        np.testing.assert_array_equal(osier.Mesh.read(tmp_path / f"out.{frame}.obj").vertices, expected)
