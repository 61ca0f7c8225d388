"""Our tangents against those of Blender's MikkTSpace."""

import subprocess

import numpy as np
import osier as package

SCRIPT = """
import bpy, glob, numpy as np
for name in glob.glob("*.npz"):
    given, mesh = np.load(name), bpy.data.meshes.new(name)
    mesh.from_pydata(given["vertices"].tolist(), [], given["faces"].tolist())
    mesh.uv_layers.new().data.foreach_set("uv", given["uvs"].ravel())
    mesh.polygons.foreach_set("use_smooth", [True] * len(mesh.polygons))
    if hasattr(mesh, "use_auto_smooth"):
        mesh.use_auto_smooth = True
    mesh.normals_split_custom_set(given["normals"].tolist())
    mesh.calc_tangents()
    np.save(name[:-4], [(*loop.tangent, loop.bitangent_sign) for loop in mesh.loops])
"""


def test_tangents_are_blender_s(meshes, tmp_path):
    """The mug has seams and creases. Folded in u and jittered, its UVs also mirror, and choose either diagonal."""
    mug = package.Mesh.read(meshes / "mug.obj")
    folded = np.abs(mug.uvs - [0.3, 0]) + np.random.default_rng(0).uniform(0, 0.01, mug.uvs.shape)
    ours = {}
    for name, cage in ("plain", mug), ("folded", mug.replace(uvs=folded)):
        mesh = package.Refiner(cage, level=1, limit=True).frame(normals=True)
        ours[name] = package.tangents(mesh)
        uvs, normals = mesh.uvs[mesh.face_uvs.ravel()], mesh.normals[mesh.face_normals.ravel()]
        np.savez(tmp_path / name, vertices=mesh.vertices, faces=mesh.faces, uvs=uvs, normals=normals)
    command = ["blender", "--background", "--factory-startup", "--python-exit-code", "1", "--python-expr", SCRIPT]
    subprocess.run(command, cwd=tmp_path, env={"HOME": tmp_path, "PATH": "/usr/bin:/bin"}, check=True, timeout=600)
    assert set(ours["folded"][:, 3]) == {-1, 1}
    for name, tangents in ours.items():
        assert np.abs(tangents - np.load(tmp_path / f"{name}.npy")).max() < 2e-3
