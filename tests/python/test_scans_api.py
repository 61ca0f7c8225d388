"""Closest points, alignment and fitting from Python."""

import numpy as np
import osier
import pytest
from scipy.spatial import cKDTree


def test_a_cloud_agrees_with_scipy_at_any_stride():
    rows = np.random.default_rng(0).random((3000, 7), np.float32)
    indices, distances = osier.Cloud(rows[:, 2:5]).nearest(rows[::-9, :3])
    wanted_distances, wanted_indices = cKDTree(rows[:, 2:5]).query(rows[::-9, :3])
    assert indices.tolist() == wanted_indices.tolist()
    assert distances == pytest.approx(wanted_distances, abs=1e-6)


def test_align_and_fit(meshes):
    cage = osier.Mesh.read(meshes / "mug.obj")
    points = osier.Scan.from_surface(cage, 5000).points
    found = osier.align(points[:, [1, 2, 0]] * 10, cage, scale=True)
    assert found.matrix == pytest.approx(
        np.array([[0, 0, 0.1, 0], [0.1, 0, 0, 0], [0, 0.1, 0, 0], [0, 0, 0, 1]]), abs=1e-3
    )
    fitted = osier.fit(points + np.array([0, 0.02, 0]), cage, iterations=6)
    assert fitted.rms_after < 0.1 * fitted.rms_before
    assert (fitted.cage.vertices - cage.vertices).mean(axis=0) == pytest.approx([0, 0.02, 0], abs=2e-3)


def test_bad_arguments():
    with pytest.raises(osier.InputError, match="shape"):
        osier.align(np.zeros((5, 2)), np.eye(3))
    with pytest.raises(osier.DeviceError, match="GPU"):
        osier.Cloud(np.eye(3), search="ball-cover")
    with pytest.raises(TypeError, match="Mesh"):
        osier.fit(np.eye(3), np.eye(3))
