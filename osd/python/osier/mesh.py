"""A cage, with its tags and rules."""

import ctypes
import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks as checks
from ._checks import Floats, Indices
from ._library import Folder, Handle, InputError, LeftOutWarning, call, context, copied, encoded
from ._structs import Labels, MeshDesc, PrepareDesc, SurveyInfo
from .attributes import Attribute, describe_attributes, listed_attributes, view_attribute

Scheme = Literal["catmark", "loop", "bilinear"]
Boundary = Literal["none", "edge", "corner"]
Creasing = Literal["uniform", "chaikin"]
Triangles = Literal["catmark", "smooth"]
UvInterpolation = Literal["none", "corners-only", "corners-plus1", "corners-plus2", "boundaries", "all"]
Polygons = ArrayLike | Sequence[Sequence[int]]

# Each in the order of its enum, from 1.
_RULES = {"boundary": Boundary, "creasing": Creasing, "triangles": Triangles, "uv_interpolation": UvInterpolation}
_LABELS = "objects", "groups", "materials"  # each has its names, and under face_NAME an index for each face


class Edits(NamedTuple):
    """Hierarchical edits as a file gave them; a row is an osd_edit."""

    rows: Indices
    children: Indices
    values: Floats


class Survey(NamedTuple):
    pieces: int
    coincident_vertices: int


def preparing(weld: bool | None, quads: bool, crease_angle: float | None, hard_edges: bool) -> PrepareDesc:
    # To the library 0 means no angle, so here it becomes the least that is one.
    degrees = 0.0 if crease_angle is None else float(crease_angle) or float(np.finfo(np.float32).tiny)
    mode = 0 if weld is None else 1 if weld else 2  # an osd_weld
    return PrepareDesc(weld=mode, crease_angle_degrees=degrees, hard_edges=bool(hard_edges), quads=bool(quads))


def _face_names(name: str, value: ArrayLike | None) -> Indices | None:
    return None if value is None else checks.indices(name, value, least=-1)


def _copy_names(address: int, count: int) -> list[str]:
    return [ctypes.string_at(int(name)).decode(errors="surrogateescape") for name in copied(address, np.uintp, count)]


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Mesh:
    """An immutable cage. It checks and copies its arrays; `faces` and `face_uvs` are kept flat."""

    vertices: Floats
    faces: Indices
    face_sizes: Indices
    uvs: Floats | None
    face_uvs: Indices | None
    creases: Indices
    crease_sharpness: Floats
    corners: Indices
    corner_sharpness: Floats
    holes: Indices
    materials: tuple[str, ...]
    face_materials: Indices | None
    edits: Edits | None
    scheme: Scheme
    boundary: Boundary
    creasing: Creasing
    triangles: Triangles
    uv_interpolation: UvInterpolation
    # These have defaults, since an older pickle lacks them.
    colours: Floats | None = None
    attributes: tuple[Attribute, ...] = ()
    objects: tuple[str, ...] = ()
    face_objects: Indices | None = None
    groups: tuple[str, ...] = ()
    face_groups: Indices | None = None
    material_libraries: tuple[str, ...] = ()
    folder: str | None = None
    texture_files: tuple[str, ...] = ()

    def __init__(
        self,
        vertices: ArrayLike,
        faces: Polygons,
        *,
        face_sizes: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        face_uvs: Polygons | None = None,
        creases: ArrayLike = (),
        crease_sharpness: ArrayLike = 10,
        corners: ArrayLike = (),
        corner_sharpness: ArrayLike = 10,
        holes: ArrayLike = (),
        materials: Sequence[str] = (),
        face_materials: ArrayLike | None = None,
        edits: Edits | None = None,
        scheme: Scheme = "catmark",
        boundary: Boundary = "edge",
        creasing: Creasing = "uniform",
        triangles: Triangles = "catmark",
        uv_interpolation: UvInterpolation = "all",
        colours: ArrayLike | None = None,
        attributes: Sequence[Attribute] = (),
        objects: Sequence[str] = (),
        face_objects: ArrayLike | None = None,
        groups: Sequence[str] = (),
        face_groups: ArrayLike | None = None,
        material_libraries: Sequence[str] = (),
        folder: str | os.PathLike[str] | None = None,
        texture_files: Sequence[str] = (),
    ) -> None:
        """`faces` is a table, lists of any lengths, or flat with `face_sizes`. `creases` are pairs of vertices.

        Without `face_uvs`, there is a UV for each vertex. In `face_materials` and its like, -1 is none.
        `folder` is where the names of material libraries and texture files start from.
        """
        flat, sizes = checks.polygons("faces", faces)
        if face_sizes is not None:
            sizes = checks.indices("face_sizes", face_sizes)
        if sizes is None or sizes.sum(dtype=np.int64) != len(flat):
            raise InputError("faces must be a table, lists of indices, or flat with face_sizes that sum to its length")
        if uvs is None and face_uvs is not None:
            raise InputError("face_uvs needs uvs")
        if not all(isinstance(attribute, Attribute) for attribute in attributes):
            raise TypeError("attributes must be a list of osier.Attribute")
        edges, points = checks.indices("creases", creases, 2), checks.indices("corners", corners)
        vars(self).update(
            vertices=checks.floats("vertices", vertices, 3),
            faces=flat,
            face_sizes=sizes,
            uvs=None if uvs is None else checks.floats("uvs", uvs, 2),
            face_uvs=None if uvs is None else flat if face_uvs is None else checks.polygons("face_uvs", face_uvs)[0],
            creases=edges,
            crease_sharpness=checks.one_each("crease_sharpness", crease_sharpness, len(edges)),
            corners=points,
            corner_sharpness=checks.one_each("corner_sharpness", corner_sharpness, len(points)),
            holes=checks.indices("holes", holes),
            materials=tuple(map(str, materials)),
            face_materials=_face_names("face_materials", face_materials),
            objects=tuple(map(str, objects)),
            face_objects=_face_names("face_objects", face_objects),
            groups=tuple(map(str, groups)),
            face_groups=_face_names("face_groups", face_groups),
            material_libraries=tuple(map(str, material_libraries)),
            texture_files=tuple(map(str, texture_files)),
            folder=None if folder is None else os.fspath(Path(folder).absolute()),
            colours=None if colours is None else checks.floats("colours", colours, 3),
            attributes=tuple(attributes),
            edits=edits
            and Edits(
                checks.indices("edits", edits[0], 9),
                checks.indices("edits", edits[1]),
                checks.floats("edits", edits[2]),
            ),
            scheme=scheme,
            boundary=boundary,
            creasing=creasing,
            triangles=triangles,
            uv_interpolation=uv_interpolation,
        )
        checks.choice("scheme", scheme, get_args(Scheme))
        self.describe()

    def __repr__(self) -> str:
        return f"<osier.Mesh: {len(self.vertices)} vertices, {len(self.face_sizes)} faces, {len(self.creases)} creases>"

    def replace(self, **changes: Any) -> "Mesh":
        """A copy with other values for some of the constructor's arguments.

        Colours, objects and groups that no longer fit the number of vertices or faces are left out, with a warning.
        """
        counts = {"colours": len(changes.get("vertices", self.vertices))}
        sizes = changes.get("face_sizes", self.face_sizes)
        counts["face_objects"] = counts["face_groups"] = len(changes.get("faces", ()) if sizes is None else sizes)
        for name, count in counts.items():
            if name not in changes and getattr(self, name) is not None and len(getattr(self, name)) != count:
                warnings.warn(f"the mesh's {name} are left out: they no longer fit it", LeftOutWarning, stacklevel=2)
                changes[name] = None
        return replace(self, **changes)

    def same_tables(self, other: "Mesh") -> bool:
        """Whether the two differ in nothing but their positions, so that one refiner serves both.

        The names of material libraries and texture files depend on a file's folder, and do not count.
        """
        if len(self.attributes) != len(other.attributes):
            return False
        apart = "vertices", "edits", "attributes", "folder", "material_libraries", "texture_files"
        pairs = [(getattr(self, f.name), getattr(other, f.name)) for f in fields(self) if f.name not in apart]
        for own, others in zip(self.attributes, other.attributes, strict=True):
            pairs += [(getattr(own, f.name), getattr(others, f.name)) for f in fields(own)]
        pairs += zip(self.edits or [None] * 3, other.edits or [None] * 3, strict=True)
        return len(self.vertices) == len(other.vertices) and all(np.array_equal(a, b) for a, b in pairs)

    def describe(self) -> MeshDesc:
        """The library's view of the mesh, which keeps its own arrays alive."""
        if self.face_uvs is not None and len(self.face_uvs) != len(self.faces):
            raise InputError(f"face_uvs has {len(self.face_uvs)} corners, and faces has {len(self.faces)}")
        if self.colours is not None and len(self.colours) != len(self.vertices):
            raise InputError(f"colours has {len(self.colours)} vertices, not {len(self.vertices)}")
        rules = {name: 1 + checks.choice(name, getattr(self, name), get_args(kind)) for name, kind in _RULES.items()}
        desc, kept = MeshDesc(**rules), list[Any]()

        def put(name: str, array: NDArray[Any] | None, count: str = "") -> None:
            if array is not None:
                kept.append(np.ascontiguousarray(array))
                setattr(desc, name, kept[-1].ctypes.data)
                if count:
                    setattr(desc, count, len(array))

        def address_of(names: tuple[str, ...]) -> int:
            kept.append((ctypes.c_char_p * len(names))(*(name.encode(errors="surrogateescape") for name in names)))
            return ctypes.addressof(kept[-1])

        put("colours", self.colours)
        put("positions", self.vertices, "vertex_count")
        put("face_sizes", self.face_sizes, "face_count")
        put("face_vertices", self.faces)
        put("uvs", self.uvs, "uv_count")
        put("face_uvs", self.face_uvs)
        put("creases", np.column_stack([self.creases, self.crease_sharpness.view(np.int32)]), "crease_count")
        put(
            "sharp_vertices",
            np.column_stack([self.corners, self.corner_sharpness.view(np.int32)]),
            "sharp_vertex_count",
        )
        put("holes", self.holes, "hole_count")
        if self.edits:
            put("edits", self.edits.rows, "edit_count")
            put("edit_children", self.edits.children, "edit_child_count")
            put("edit_values", self.edits.values, "edit_value_count")
        for kind in _LABELS:
            names, faces = getattr(self, kind), getattr(self, f"face_{kind}")
            if faces is not None and len(faces) != len(self.face_sizes):
                raise InputError(f"face_{kind} has {len(faces)} faces, not {len(self.face_sizes)}")
            if faces is not None and names:
                setattr(desc, kind, Labels(address_of(names), faces.ctypes.data, len(names)))
        desc.material_libraries = address_of(self.material_libraries)
        desc.material_library_count = len(self.material_libraries)
        desc.texture_files, desc.texture_file_count = address_of(self.texture_files), len(self.texture_files)
        if self.folder is not None:
            kept.append(ctypes.create_string_buffer(encoded(self.folder).rstrip(b"/") + b"/"))
            desc.folder = ctypes.addressof(kept[-1])
        attributes = describe_attributes(self.attributes, len(self.faces))
        desc.attributes, desc.attribute_count = ctypes.addressof(attributes), len(attributes)
        kept += [self, attributes]
        desc.kept = kept
        return desc

    @classmethod
    def read(
        cls,
        path: str | os.PathLike[str],
        scheme: Scheme | None = None,
        *,
        weld: bool | None = None,
        quads: bool = False,
        crease_angle: float | None = None,
        hard_edges: bool = False,
        asset_root: Folder = None,
    ) -> "Mesh":
        """Reads a file of any format that `osier` does. The options are its flags of the same names.

        With a `weld` of None, a format that cannot share vertices is welded, and any other mesh that is split warns.
        Without a `scheme`, it is the one that the file names, or Catmull-Clark.
        """
        options = preparing(weld, quads, crease_angle, hard_edges)
        return cls.from_handle(
            Handle("mesh", context(asset_root=asset_root), encoded(path), options, verb="read_prepared"), scheme
        )

    def prepared(
        self,
        *,
        weld: bool = False,
        quads: bool = False,
        crease_angle: float | None = None,
        normals: ArrayLike | None = None,
        face_normals: Polygons | None = None,
        smoothing_groups: ArrayLike | None = None,
    ) -> "Mesh":
        """A copy that is welded, has its triangles paired into quads, or is sharp past `crease_angle` degrees.

        Edges are also sharp where `normals` are split, and between `smoothing_groups`, of which each face has one and
        0 is flat. Without `face_normals`, there is a normal for each vertex.
        """
        desc = self.describe()
        options = preparing(bool(weld), quads, crease_angle, normals is not None or smoothing_groups is not None)
        if normals is None and face_normals is not None:
            raise InputError("face_normals needs normals")
        if normals is not None:
            values = checks.floats("normals", normals, 3)
            corners = self.faces if face_normals is None else checks.polygons("face_normals", face_normals)[0]
            if len(corners) != len(self.faces):
                raise InputError(f"face_normals has {len(corners)} corners, and faces has {len(self.faces)}")
            desc.normals, desc.normal_count, desc.face_normals = values.ctypes.data, len(values), corners.ctypes.data
        if smoothing_groups is not None:
            groups = checks.indices("smoothing_groups", smoothing_groups)
            if len(groups) != len(self.face_sizes):
                raise InputError(f"smoothing_groups has {len(groups)} faces, not {len(self.face_sizes)}")
            options.smoothing_groups = groups.ctypes.data
        return self.from_handle(Handle("mesh", context(), desc, options, verb="prepare"), self.scheme)

    def survey(self) -> Survey:
        """Counts the pieces, and the vertices that welding would remove."""
        info = SurveyInfo()
        call("osd_mesh_survey", context(), Handle("mesh", context(), self.describe()), info)
        return Survey(info.piece_count, info.coincident_vertex_count)

    @classmethod
    def from_handle(cls, handle: Handle, scheme: Scheme | None) -> "Mesh":
        """A copy of one of the library's meshes."""
        desc = MeshDesc()
        call("osd_mesh_describe", handle, desc)
        sizes = copied(desc.face_sizes, np.int32, desc.face_count)
        creases = copied(desc.creases, np.int32, desc.crease_count, 3)
        corners = copied(desc.sharp_vertices, np.int32, desc.sharp_vertex_count, 2)
        names: dict[str, Any] = {}
        for kind in _LABELS:
            labels = getattr(desc, kind)
            names[kind] = _copy_names(labels.names, labels.name_count)
            names[f"face_{kind}"] = copied(labels.faces, np.int32, desc.face_count) if labels.name_count else None
        edits = Edits(
            copied(desc.edits, np.int32, desc.edit_count, 9),
            copied(desc.edit_children, np.int32, desc.edit_child_count),
            copied(desc.edit_values, np.float32, desc.edit_value_count),
        )
        return cls(
            copied(desc.positions, np.float32, desc.vertex_count, 3),
            copied(desc.face_vertices, np.int32, sizes.sum()),
            face_sizes=sizes,
            uvs=copied(desc.uvs, np.float32, desc.uv_count, 2) if desc.face_uvs else None,
            face_uvs=copied(desc.face_uvs, np.int32, sizes.sum()) if desc.face_uvs else None,
            creases=creases[:, :2],
            crease_sharpness=creases[:, 2].view(np.float32),
            corners=corners[:, 0],
            corner_sharpness=corners[:, 1].view(np.float32),
            holes=copied(desc.holes, np.int32, desc.hole_count),
            colours=copied(desc.colours, np.float32, desc.vertex_count, 3) if desc.colours else None,
            attributes=[view_attribute(entry, int(sizes.sum()), handle) for entry in listed_attributes(desc)],
            material_libraries=_copy_names(desc.material_libraries, desc.material_library_count),
            texture_files=_copy_names(desc.texture_files, desc.texture_file_count),
            folder=os.fsdecode(ctypes.string_at(desc.folder)) if desc.folder else None,
            **names,
            edits=edits if desc.edit_count else None,
            scheme=get_args(Scheme)[desc.scheme] if scheme is None else scheme,
            **{name: get_args(kind)[getattr(desc, name) - 1] for name, kind in _RULES.items()},
        )

    def write(self, path: str | os.PathLike[str], *, asset_root: Folder = None) -> None:
        """Writes .obj with the tags, or .ply, .stl, .glb or .gltf without them, whole or not at all."""
        if self.edits:
            raise InputError("hierarchical edits cannot be written")
        desc = self.describe()
        desc.scheme = desc.has_scheme = get_args(Scheme).index(self.scheme)  # Catmull-Clark, 0, needs no tag
        write(path, desc, asset_root)


def write(path: str | os.PathLike[str], desc: MeshDesc, asset_root: Folder = None) -> None:
    kind = checks.choice("the file's extension", Path(path).suffix.lower(), (".obj", ".ply", ".glb", ".stl", ".gltf"))
    call("osd_file_write", context(asset_root=asset_root), encoded(path), kind, desc)
