"""A glTF file whose meshes are refined while all the rest is kept."""

import os
import threading
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _checks as checks
from ._library import Folder, Handle, InputError, call, call_unchecked, context, copied, encoded
from ._structs import SceneMeshInfo
from .mesh import Mesh, Scheme, preparing
from .refiner import Refined, subdivide
from .tessellation import Tessellation


class SceneMesh(NamedTuple):
    name: str
    cage: Mesh | None  # in its own space; None if it has no triangles
    has_normals: bool
    transforms: NDArray[np.float64]  # to world space, 4 by 4 for each instance; they take points as columns


class Scene:
    """Made by `Scene.read`. Its `meshes` stay as they were read, whatever has replaced them in what `write` gives."""

    def __init__(self, handle: Handle, scheme: Scheme) -> None:
        self._handle, self._lock = handle, threading.Lock()
        count = call_unchecked("osd_scene_mesh_count", handle)
        self.meshes = tuple(self._mesh(index, scheme) for index in range(count))

    @classmethod
    def read(
        cls,
        path: str | os.PathLike[str],
        scheme: Scheme = "catmark",
        *,
        weld: bool | None = None,
        quads: bool = False,
        crease_angle: float | None = None,
        hard_edges: bool = False,
        asset_root: Folder = None,
    ) -> "Scene":
        """Reads .gltf or .glb. The options are those of `Mesh.read`."""
        options = preparing(weld, quads, crease_angle, hard_edges)
        return cls(Handle("scene", context(asset_root=asset_root), encoded(path), options, verb="read"), scheme)

    def _mesh(self, index: int, scheme: Scheme) -> SceneMesh:
        info = SceneMeshInfo()
        call("osd_scene_describe_mesh", self._handle, index, info)
        cage = Handle("mesh", self._handle, index, maker="osd_scene_cage")
        return SceneMesh(
            info.name.decode(errors="surrogateescape"),
            Mesh.from_handle(cage, scheme) if cage.address else None,
            bool(info.has_normals),
            copied(info.transforms, np.float64, info.transform_count, 4, 4).transpose(0, 2, 1),
        )

    def __repr__(self) -> str:
        return f"<osier.Scene: {len(self.meshes)} meshes>"

    def replace(self, index: int, mesh: Refined | Tessellation | Mesh) -> None:
        """Puts what was made of `meshes[index].cage` in the place of its triangles."""
        if not isinstance(mesh, Refined | Tessellation | Mesh):
            raise TypeError(f"mesh must be a Refined, a Tessellation or a Mesh, not {type(mesh).__name__}")
        index, desc = checks.whole("index", index, len(self.meshes) - 1), mesh.describe()
        with self._lock:
            call("osd_scene_replace", self._handle, index, desc)

    def subdivide(self, level: int = 2, *, normals: bool = False, **options: Any) -> "Scene":
        """Replaces every mesh by its refined cage, and returns the scene. A mesh that had normals gets new ones."""
        for index, mesh in enumerate(self.meshes):
            if mesh.cage is not None:
                self.replace(index, subdivide(mesh.cage, level=level, normals=normals or mesh.has_normals, **options))
        return self

    def write(self, path: str | os.PathLike[str]) -> None:
        """Writes a .glb or .gltf that holds its buffers and images, whole or not at all."""
        if Path(path).suffix.lower() not in (".glb", ".gltf"):
            raise InputError(f"a scene is written as .glb or .gltf, not {Path(path).name!r}; Mesh.read gives one mesh")
        with self._lock:
            call("osd_scene_write", self._handle, encoded(path))
