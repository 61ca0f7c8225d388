"""<osd/rig.h>, against poses worked out with SciPy."""

import ctypes
import os

import numpy as np
import pytest
from gltf_files import Asset
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation, Slerp

TRIANGLE = np.array([[1.0, 0, 0], [0, 2, 0], [0, 0, 3]])
TIMES = [1, 2, 4]


def pose(path, seconds, rest):
    library = ctypes.CDLL(os.environ["OSIER_LIBRARY"])
    context, mesh, rig = (ctypes.c_void_p() for _ in range(3))
    error = ctypes.create_string_buffer(512)
    given = np.array(rest, np.float32)
    out = np.empty_like(given)
    assert library.osd_context_create(None, ctypes.byref(context), error) == 0
    failed = library.osd_rig_read(context, bytes(path), None, ctypes.byref(mesh), ctypes.byref(rig), error)
    failed = failed or library.osd_rig_pose(
        rig, 0, ctypes.c_double(seconds), given.ctypes, out.ctypes, ctypes.c_size_t(out.size), error
    )
    library.osd_rig_destroy(rig)
    library.osd_mesh_destroy(mesh)
    library.osd_context_destroy(context)
    if failed:
        raise ValueError(error[8:].split(b"\0")[0].decode())
    return out


def animate(asset, node, path, values, curve="LINEAR"):
    animation = asset.setdefault("animations", [{"samplers": [], "channels": []}])[0]
    animation["channels"].append({"sampler": len(animation["samplers"]), "target": {"node": node, "path": path}})
    animation["samplers"].append({"input": asset.add(TIMES), "output": asset.add(values), "interpolation": curve})


@pytest.mark.parametrize("seconds", [0, 1, 1.3, 2, 3.5, 9])
def test_nodes_follow_each_kind_of_curve(tmp_path, seconds):
    random, t = np.random.default_rng(0), np.clip(seconds, 1, 4)
    turns, places, slopes = Rotation.random(3, random), random.normal(size=(3, 3)), random.normal(size=(3, 3))
    scales = random.uniform(1, 2, (3, 3))
    asset = Asset()
    asset.primitive(POSITION=TRIANGLE)
    asset["nodes"] = [{"children": [1], "translation": [5, 0, 0]}, {"mesh": 0, "scale": [2, 2, 2]}]
    animate(asset, 0, "rotation", turns.as_quat() * [[1], [-1], [1]])
    animate(asset, 1, "translation", np.stack([slopes, places, slopes], 1).reshape(-1, 3), "CUBICSPLINE")
    animate(asset, 1, "scale", scales, "STEP")
    edited = TRIANGLE + np.array([[0, 0, 0], [0.5, 0, 0], [0, 0, 0]])
    own = edited * scales[np.searchsorted(TIMES, t, "right") - 1] + CubicHermiteSpline(TIMES, places, slopes)(t)
    expected = Slerp(TIMES, turns)(t).apply(own) + np.array([5, 0, 0])
    assert pose(asset.write(tmp_path / "a.glb"), seconds, 2 * edited + [5, 0, 0]) == pytest.approx(expected, abs=1e-5)


def skinned_square():
    """Two triangles whose shared corners are welded, under a node whose own transform a skin ignores."""
    square, corners = np.array([[0.0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]), [0, 1, 2, 0, 2, 3]
    shares, offsets = np.array([0, 0.25, 1, 0.5]), np.arange(12.0).reshape(4, 3) / 10
    asset = Asset()
    weights = np.c_[1 - shares, shares, 0 * shares, 0 * shares]
    part = asset.primitive(POSITION=square[corners], JOINTS_0=[[0, 1, 0, 0]] * 6, WEIGHTS_0=weights[corners])
    part["targets"] = [{"POSITION": asset.add(0 * offsets[corners])}, {"POSITION": asset.add(offsets[corners])}]
    asset["nodes"] = [{"mesh": 0, "skin": 0, "translation": [9, 0, 0]}, {"children": [2]}, {"translation": [0, 1, 0]}]
    unbind = np.eye(4)
    unbind[3, 1] = -1
    asset["skins"] = [{"joints": [1, 2], "inverseBindMatrices": asset.add([np.eye(4).ravel(), unbind.ravel()])}]
    animate(asset, 2, "rotation", Rotation.from_euler("x", [[0], [1], [2]]).as_quat())
    animate(asset, 0, "weights", [0, 0, 1, 0.5, 0, 1])
    return asset, square, shares[:, None], offsets


def test_a_morphed_skin(tmp_path):
    asset, square, shares, offsets = skinned_square()
    morphed, joint = square + 0.75 * offsets, np.array([0, 1, 0])
    expected = (1 - shares) * morphed + shares * (Rotation.from_euler("x", 1.5).apply(morphed - joint) + joint)
    assert pose(asset.write(tmp_path / "a.glb"), 3, square + np.array([9, 0, 0])) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda a: a["skins"][0]["joints"].pop(), "uses joint 1, but its skin has 1"),
        (lambda a: a["nodes"][2].update(children=[1]), "its own ancestor"),
        (lambda a: a["animations"][0]["samplers"][0].update(interpolation="CUBICSPLINE"), r"samplers\[0\]: its output"),
        (lambda a: a["animations"][0]["channels"][0].update(sampler=7), r"channels\[0\]: its sampler"),
        (lambda a: a.pop("animations"), "there are 0"),
    ],
)
def test_faults_are_named(tmp_path, spoil, message):
    asset, square, *_ = skinned_square()
    spoil(asset)
    with pytest.raises(ValueError, match=message):
        pose(asset.write(tmp_path / "a.gltf"), 0, square)
