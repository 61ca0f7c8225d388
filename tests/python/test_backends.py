"""Choosing a backend by name."""

import pickle

import numpy as np
import osier
import pytest


@pytest.fixture
def mug(meshes):
    return osier.Mesh.read(meshes / "mug.obj")


def test_devices_are_listed(vulkan):
    assert {osier.Device("cpu", 0, "the CPU"), osier.Device("vulkan", 0, vulkan)} <= set(osier.devices())


@pytest.mark.usefixtures("vulkan")
def test_vulkan_refines_as_the_cpu_does(mug):
    cpu = osier.Refiner(mug, level=2, method="levels")
    gpu = pickle.loads(pickle.dumps(osier.Refiner(mug, level=2, method="levels", backend="vulkan")))
    frames = np.stack([mug.vertices, 2 * mug.vertices])[:, :, ::-1]
    out = np.zeros((2, cpu.vertex_count, 4), np.float32)
    gpu(frames, out[:, :, :3])
    np.testing.assert_allclose(out[:, :, :3], cpu(frames), atol=1e-5)
    np.testing.assert_allclose(gpu.varying(frames[0, :, 0]), cpu.varying(frames[0, :, 0]), atol=1e-5)
    np.testing.assert_allclose(gpu.normals(mug.vertices), cpu.normals(mug.vertices), atol=1e-3)
    with pytest.raises(osier.DeviceError, match="the vulkan backend has no gradients"):
        gpu.transpose(out[0])


@pytest.mark.usefixtures("vulkan")
def test_vulkan_tessellates_as_the_cpu_does(mug):
    cpu, gpu = (osier.tessellate(mug, rates=3, backend=backend) for backend in ("cpu", "vulkan"))
    np.testing.assert_array_equal(gpu.faces, cpu.faces)
    np.testing.assert_allclose(gpu.vertices, cpu.vertices, atol=1e-5)


def test_a_device_that_is_not_there_is_an_error(mug):
    with pytest.raises(osier.DeviceError, match="Vulkan device"):
        osier.subdivide(mug, backend="vulkan", device=99)
    with pytest.raises(osier.InputError, match="backend"):
        osier.subdivide(mug, backend="metal")
