"""Between Blender's meshes and Osier's arrays. Blender 4 moved creases and much else into attributes."""

import hashlib
import marshal
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bmesh
import bpy
import numpy as np
from numpy.typing import NDArray

from .engine import osier
from .grids import Indices, starts
from .weights import Floats

UV_MODES = {
    "NONE": "all",
    "PRESERVE_CORNERS": "corners-only",
    "PRESERVE_CORNERS_AND_JUNCTIONS": "corners-plus1",
    "PRESERVE_CORNERS_JUNCTIONS_AND_CONCAVE": "corners-plus2",
    "PRESERVE_BOUNDARIES": "boundaries",
    "SMOOTH_ALL": "none",
}
UV_TOLERANCE = 1e-4  # within it, Blender takes UVs at a vertex for the same
INFINITE = 10  # the sharpness that never decays
HAS_ATTRIBUTES = bpy.app.version >= (4, 0, 0)

_TYPES = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": np.bool_}
_READ_APART = {"position", "crease_edge", "crease_vert", ".edge_verts", ".corner_vert", ".corner_edge"}
_EDITORS_OWN = ".select", ".hide", ".uv_select", ".vs.", ".es.", ".pn."  # what is selected, hidden or pinned
_ZERO_IF_ABSENT = {"material_index", "sharp_edge", "sharp_face", "uv_seam", ".uv_seam"}
_OLD_FIELDS = (  # before Blender 4, these are not attributes
    ("polygons", "use_smooth", np.bool_),
    ("edges", "use_edge_sharp", np.bool_),
    ("edges", "use_seam", np.bool_),
    ("edges", "bevel_weight", np.float32),
    ("vertices", "bevel_weight", np.float32),
)


def get(items: Any, field: str, kind: type, *shape: int) -> NDArray[Any]:
    array: NDArray[Any] = np.empty((len(items), *shape), kind)
    items.foreach_get(field, array.ravel())
    return array


def put(mesh: Any, name: str, domain: str, values: NDArray[Any]) -> None:
    """Sets an attribute of floats, vectors, integers or booleans, and makes it if need be."""
    is_vector = values.ndim == 2
    kind = "FLOAT_VECTOR" if is_vector else next(key for key, own in _TYPES.items() if values.dtype == own)
    attribute = mesh.attributes.get(name) or mesh.attributes.new(name, kind, domain)
    attribute.data.foreach_set("vector" if is_vector else "value", values.ravel())


def positions(mesh: Any) -> Floats:
    items, field = (mesh.attributes["position"].data, "vector") if HAS_ATTRIBUTES else (mesh.vertices, "co")
    return get(items, field, np.float32, 3)


def corner_vertices(mesh: Any) -> Indices:
    return _integers(mesh, ".corner_vert", mesh.loops, "vertex_index")


def _integers(mesh: Any, attribute: str, items: Any, field: str, *shape: int) -> Indices:
    """Through the attribute where there is one, which is many times faster."""
    if attribute in mesh.attributes:
        items, field = mesh.attributes[attribute].data, "value"
    return get(items, field, np.int32, *shape)


def uv_items(layer: Any) -> tuple[Any, str]:
    return (layer.uv, "vector") if HAS_ATTRIBUTES else (layer.data, "uv")


def _creases(mesh: Any) -> tuple[Floats, Floats]:
    """Of the edges, and of the vertices."""
    if HAS_ATTRIBUTES:
        layers = (mesh.attributes.get("crease_edge"), mesh.attributes.get("crease_vert"))
        edges, vertices = (
            get(layer.data, "value", np.float32)
            if layer and (layer.domain, layer.data_type) == (domain, "FLOAT")
            else None
            for layer, domain in zip(layers, ("EDGE", "POINT"), strict=True)
        )
    else:
        edges = get(mesh.edges, "crease", np.float32)
        vertices = get(mesh.vertex_creases[0].data, "value", np.float32) if mesh.vertex_creases else None
    return (
        np.zeros(len(mesh.edges), np.float32) if edges is None else edges,
        np.zeros(len(mesh.vertices), np.float32) if vertices is None else vertices,
    )


def set_creases(mesh: Any, domain: str, values: Floats) -> None:
    if HAS_ATTRIBUTES:
        put(mesh, "crease_edge" if domain == "EDGE" else "crease_vert", domain, values)
    elif domain == "EDGE":
        mesh.edges.foreach_set("crease", values)
    elif mesh.vertex_creases:  # Python cannot add the layer, so `carried` tells whether it is there
        mesh.vertex_creases[0].data.foreach_set("value", values)


def digest(*parts: object) -> str:
    """A short name for some arrays and plain values."""
    state = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            state.update(repr(part.shape).encode())
            state.update(np.ascontiguousarray(part).ravel().data)
        else:
            state.update(repr(part).encode())
    return state.hexdigest()[:24]


def _values(attribute: Any) -> object:
    if not len(attribute.data):
        return None
    fields = attribute.data[0].bl_rna.properties
    field = next(fields[name] for name in ("value", "vector", "color") if name in fields)
    if field.type not in _TYPES:
        return [item.value for item in attribute.data]
    return get(attribute.data, field.identifier, _TYPES[field.type], field.array_length or 1)


def carried(mesh: Any, has_groups: bool) -> Iterator[object]:
    """The values that the modifier hands on, other than positions, creases and UVs."""
    apart = _READ_APART | {layer.name for layer in mesh.uv_layers}
    for name, attribute in sorted(mesh.attributes.items(), key=lambda entry: entry[0]):
        if name not in apart and not name.startswith(_EDITORS_OWN):
            values: Any = _values(attribute)
            if name not in _ZERO_IF_ABSENT or np.any(values):  # Edit Mode drops such a layer
                yield from (name, attribute.domain, attribute.data_type, values)
    if not HAS_ATTRIBUTES:
        yield from (get(getattr(mesh, items), field, kind) for items, field, kind in _OLD_FIELDS)
        yield len(mesh.vertex_creases)
    if has_groups:  # no array holds their weights, and a BMesh is the quickest way through them
        copy = bmesh.new()
        copy.from_mesh(mesh, face_normals=False, vertex_normals=False)
        if layer := copy.verts.layers.deform.active:
            weights = [vertex[layer].items() for vertex in copy.verts]
            yield np.frombuffer(marshal.dumps(weights, 2), np.uint8)  # later formats depend on reference counts
        copy.free()


def labels(mesh: Any) -> Iterator[object]:
    """What a mesh holds besides its elements, and the modifier hands on."""
    yield [material and (material.name_full, material.original.as_pointer()) for material in mesh.materials]
    yield [(layer.name, layer.active, layer.active_render) for layer in mesh.uv_layers]
    colours = mesh.color_attributes
    chosen = colours.active_color_index, colours.render_color_index
    yield [colours[index].name for index in chosen if 0 <= index < len(colours)], mesh.has_custom_normals
    yield mesh.use_auto_texspace or (mesh.texspace_location[:], mesh.texspace_size[:])
    if bpy.app.version < (4, 1, 0):
        yield mesh.use_auto_smooth, mesh.auto_smooth_angle


@dataclass(frozen=True, eq=False)
class Cage:
    """The part of a Blender mesh that Osier refines."""

    vertex_count: int
    edges: Indices
    sizes: Indices
    corners: Indices
    corner_edges: Indices
    edge_creases: Floats
    vertex_creases: Floats
    uv_layers: dict[str, Floats]

    @classmethod
    def read(cls, mesh: Any) -> "Cage":
        return cls(
            len(mesh.vertices),
            _integers(mesh, ".edge_verts", mesh.edges, "vertices", 2),
            np.diff(get(mesh.polygons, "loop_start", np.int32), append=np.int32(len(mesh.loops))),
            corner_vertices(mesh),
            _integers(mesh, ".corner_edge", mesh.loops, "edge_index"),
            *_creases(mesh),
            {layer.name: get(*uv_items(layer), np.float32, 2) for layer in mesh.uv_layers if len(mesh.loops)},
        )

    @property
    def topology(self) -> tuple[int, Indices, Indices, Indices, Indices]:
        return self.vertex_count, self.edges, self.sizes, self.corners, self.corner_edges

    @property
    def edge_face_counts(self) -> NDArray[np.intp]:
        return np.bincount(self.corner_edges, minlength=len(self.edges))

    @property
    def valences(self) -> NDArray[np.intp]:
        return np.bincount(self.edges.ravel(), minlength=self.vertex_count)

    def channel(self, name: str) -> tuple[Floats, Indices]:
        """A layer's values, and each corner's index.

        Blender has a UV for each corner. Those that agree at a vertex become one, if their faces wind alike in UV.
        """
        uvs, first = self.uv_layers[name], starts(self.sizes)
        following = np.arange(1, len(uvs) + 1)
        following[first + self.sizes - 1] = first
        (u, v), (next_u, next_v) = uvs.T, uvs[following].T
        winds = np.add.reduceat((u - next_u) * (next_v + v), first) > 0  # twice the area, by trapezoids
        groups = 2 * self.corners + winds.repeat(self.sizes)
        for values in u, v:
            order = np.lexsort((values, groups))
            breaks = (np.diff(groups[order]) != 0) | (np.diff(values[order]) > UV_TOLERANCE)
            groups = np.empty(len(order), np.int32)
            groups[order] = np.concatenate([[0], np.cumsum(breaks)])
        return uvs[np.unique(groups, return_index=True)[1]], groups

    def sharpness(self, *, use_creases: bool = True) -> tuple[Floats, Floats]:
        """Of the edges, and of the vertices. A crease c has the sharpness 10c².

        As in the modifier, a vertex on an edge with no face is pinned, and one with only two edges gains the lesser of
        their sharpnesses.
        """
        has_face = self.edge_face_counts > 0
        edges, vertices = (INFINITE * use_creases * c**2 for c in (self.edge_creases * has_face, self.vertex_creases))
        least = np.full(self.vertex_count, INFINITE, np.float32)
        if (two := self.valences == 2).any():
            np.minimum.at(least, self.edges.ravel(), edges.repeat(2))
            vertices += least * two
        vertices[self.edges[~has_face]] = INFINITE
        return edges.clip(max=INFINITE), vertices.clip(max=INFINITE)

    def to_osier(self, vertices: Floats, sharpness: tuple[Floats, Floats], **options: Any) -> osier.Mesh:
        edges, corners = sharpness
        return osier.Mesh(
            vertices,
            self.corners,
            face_sizes=self.sizes,
            creases=self.edges[edges > 0],
            crease_sharpness=edges[edges > 0],
            corners=np.flatnonzero(corners > 0),
            corner_sharpness=corners[corners > 0],
            **options,
        )
