import runpy
import sys

import numpy as np
import osier
import pytest

pytest.importorskip("torch", minversion="2.5")  # it runs with any, but once is enough


def test_the_manual_s_example_fits_a_cage(root, meshes, tmp_path, monkeypatch):
    example, cage = root / "docs/examples/fit_torch.py", osier.Mesh.read(meshes / "mug.obj")
    x, y, z = cage.vertices.T
    smooth = osier.subdivide(cage.replace(vertices=np.column_stack([x * (1 + 0.08 * np.sin(3 * y)), y, z])), level=3)
    osier.Mesh(*smooth).write(tmp_path / "scan.ply")
    monkeypatch.setattr(
        sys, "argv", list(map(str, [example, meshes / "mug.obj", tmp_path / "scan.ply", tmp_path / "out.obj"]))
    )
    points = runpy.run_path(str(example))["points"][::20]
    fitted = osier.Mesh.read(tmp_path / "out.obj")
    before, after = (np.sqrt(np.mean(osier.Projector(mesh).nearest(points).distances ** 2)) for mesh in (cage, fitted))
    assert after < before / 8
    assert example.read_text().partition("import sys\n\n")[2] in (root / "docs/pytorch.md").read_text()
