"""What reaches an object's Subdivision Surface modifier, and what that modifier makes of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bmesh
import bpy

from . import meshes, stack
from .refining import Rules
from .weights import Floats

MOST_VALENCE = 128  # near a larger pole or face, a vertex has too many weights
SCRATCH = ".Osier scratch"


class UnsupportedError(Exception):
    """Blender's modifier must do this one. The message completes "Blender subdivides this, since ..."."""


@contextmanager
def edited_mesh(data: Any) -> Iterator[Any]:
    """What Edit Mode holds. A running tool points into Edit Mode's BMesh, so only a copy is touched."""
    scratch = bpy.data.meshes.get((SCRATCH, None)) or bpy.data.meshes.new(SCRATCH)  # it has no user, so is not saved
    copy = bmesh.from_edit_mesh(data).copy()
    copy.to_mesh(scratch)
    copy.free()
    try:
        yield scratch
    finally:
        scratch.clear_geometry()


class Source:
    """Three digests name all that shapes the subdivided mesh but positions: `layout`, `creases` and `uvs`."""

    def __init__(self, pair: stack.Pair, depsgraph: Any, rules: Rules) -> None:
        item, self.rules = pair.item, rules
        self._depsgraph, self._evaluated = depsgraph, item.evaluated_get(depsgraph)
        self._subdivision = self._evaluated.modifiers[pair.index]
        self._shaping = stack.shaping(self._evaluated, pair.index)
        if item.data.is_editmode:
            with edited_mesh(item.data) as mesh:
                if ".hide_poly" in mesh.attributes:
                    raise UnsupportedError("some faces are hidden")
                self._read(item, mesh, item.data)
        elif self._shaping:
            with self._shaped() as mesh:
                self._read(item, mesh, mesh)
        else:
            self._read(item, item.data, item.data)

    def _read(self, item: Any, mesh: Any, labelled: Any) -> None:
        cage = self.cage = meshes.Cage.read(mesh)
        if not len(cage.sizes):
            raise UnsupportedError("the cage has no faces")
        if max(cage.sizes.max(), cage.valences.max()) > MOST_VALENCE:
            raise UnsupportedError(f"a vertex or a face has over {MOST_VALENCE} edges")
        if self.rules.use_custom_normals and labelled.has_custom_normals:
            raise UnsupportedError("it uses custom normals")
        groups = [group.name for group in item.vertex_groups]
        rest = meshes.positions(mesh) if item.add_rest_position_attribute and not self._shaping else None
        carried = *meshes.carried(mesh, bool(groups or self._shaping)), *meshes.labels(labelled)
        self.topology = meshes.digest(self.rules.level, *cage.topology)
        self.layout = meshes.digest(self.topology, self.rules, groups, rest, *carried)
        self.creases = meshes.digest(cage.edge_creases, cage.vertex_creases)
        self.uvs = [meshes.digest(uvs) for uvs in cage.uv_layers.values()]
        self.name = meshes.digest(self.layout, self.creases, self.uvs)
        self.vertex_count = vertex_count(mesh, self.rules.level)

    @contextmanager
    def _shaped(self) -> Iterator[Any]:
        with stack.only(self._evaluated, self._shaping):
            mesh = self._evaluated.to_mesh(preserve_all_data_layers=True, depsgraph=self._depsgraph)
        try:
            yield mesh
        finally:
            self._evaluated.to_mesh_clear()

    def positions(self) -> Floats:
        """The cage's, as `subdivided` has them."""
        with self._shaped() as mesh:
            return meshes.positions(mesh)

    def subdivided(self) -> Any:
        """A new mesh, made by Blender's modifier. So it has that modifier's order, attributes and vertex groups."""
        with stack.only(self._evaluated, [*self._shaping, self._subdivision]):
            return bpy.data.meshes.new_from_object(
                self._evaluated, preserve_all_data_layers=True, depsgraph=self._depsgraph
            )


def vertex_count(mesh: Any, level: int) -> int:
    """After subdividing. A level keeps the vertices, and adds one for each edge and each face."""
    vertices, edges, faces, corners = len(mesh.vertices), len(mesh.edges), len(mesh.polygons), len(mesh.loops)
    for _ in range(level):
        vertices, edges, faces, corners = vertices + edges + faces, 2 * edges + corners, corners, 4 * corners
    return vertices
