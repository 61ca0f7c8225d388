"""The add-on's zip, in Debian's Blender and in the Python that OSIER_BPY_PYTHON names, which has bpy."""

import os
import subprocess
from pathlib import Path

import numpy as np
import osier as package
import pytest

SCRIPT = Path(__file__).with_name("blender") / "main.py"


@pytest.mark.parametrize("host", ["blender", "bpy"])
def test_the_add_on_matches_the_modifier(osier, build, tmp_path, host):
    if host == "bpy":
        command = [os.environ["OSIER_BPY_PYTHON"], SCRIPT]
    else:
        command = ["blender", "--background", "--factory-startup", "--python-exit-code", "1", "--python", SCRIPT]
    newest = max(build.glob("osier-blender*.zip"), key=os.path.getmtime)  # a build for one GPU has its own name
    settings = {"HOME": tmp_path, "PATH": "/usr/bin:/bin", "OSIER_ZIP": newest}
    result = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True, timeout=900)
    print(result.stdout)
    assert "all cases passed" in result.stdout, result.stderr
    assert "Traceback" not in result.stdout + result.stderr

    cage = package.Mesh.read(tmp_path / "cage.obj")
    np.testing.assert_allclose(np.sort(cage.crease_sharpness), [1.6, 1.6, 1.6, 10], atol=0.02)
    assert (len(cage.face_sizes), cage.materials, len(cage.face_uvs)) == (6, ("skin", "eyes"), 24)
    osier("subdivide", "cage.obj", "--level", 3, "--limit", "-o", "expected.obj")
    z_up = package.Mesh.read(tmp_path / "expected.obj").vertices[:, [0, 2, 1]] * (1, -1, 1)
    distances = np.linalg.norm(np.load(tmp_path / "vertices.npy")[:, None] - z_up, axis=2)
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 1e-5
