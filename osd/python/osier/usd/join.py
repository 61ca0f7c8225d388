"""A stage at one time as one refined mesh in world space, for the formats that hold no scene."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Usd, UsdGeom, UsdLux, UsdSkel

from .. import mesh as meshes
from .._library import InputError, OsierError
from ..attributes import Attribute
from ..mesh import Mesh
from ..refiner import Refined, Refiner
from .cage import Numbers, Prim, Time, warn
from .materials import Library
from .mesh import from_usd
from .options import Options
from .rewrite import has_faces
from .stage import Asset

_Z_UP_TO_Y_UP = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]], float)
_WHITE = "colour", "corner_colour", "alpha"  # where a mesh lacks one of these, it is 1; anything else is 0


@dataclass(frozen=True)
class _Part:
    """One instance of a refined mesh. As in USD, a transform takes points as rows."""

    name: str
    refined: Refined
    transform: Numbers

    def in_order(self, corners: Numbers) -> Numbers:
        """A mirror would turn the faces inwards, so under one they run the other way."""
        if np.linalg.det(self.transform[:3, :3]) >= 0:
            return corners.ravel()
        sizes = self.refined.refiner.face_sizes
        return np.asarray(corners.ravel()[np.repeat(2 * np.cumsum(sizes) - sizes - 1, sizes) - np.arange(sizes.sum())])

    def attributes(self) -> dict[str, Attribute]:
        found = dict(self.refined.attributes)
        if self.refined.normals is not None:
            a, b, c = basis = self.transform[:3, :3]  # normals go by the cofactors, which a flat transform has too
            normals = self.refined.normals @ np.array([np.cross(b, c), np.cross(c, a), np.cross(a, b)])
            lengths = np.linalg.norm(normals, axis=1, keepdims=True) * (-1 if np.linalg.det(basis) < 0 else 1)
            normals = np.divide(normals, lengths, out=np.tile([0.0, 0, 1], (len(normals), 1)), where=lengths != 0)
            found["normal"] = Attribute("normal", normals, self.refined.face_normals)
        return found


def _join_attribute(name: str, parts: list[_Part], found: list[Attribute | None]) -> Attribute:
    """If the meshes have it at different places, it goes to the corners."""
    given = [attribute for attribute in found if attribute is not None]
    width, domains = max(a.values.shape[1] for a in given), {a.domain for a in given}
    domain, values, indices, first = given[0].domain if len(domains) == 1 else "corner", [], [], 0
    for part, own in zip(parts, found, strict=True):
        refiner = part.refined.refiner
        sizes, default = refiner.face_sizes, np.full((1, width), float(name in _WHITE))
        rows = default if own is None else np.pad(own.values, ((0, 0), (0, width - own.values.shape[1])))
        if domain != "corner":
            rows = np.broadcast_to(rows, (refiner.vertex_count if domain == "vertex" else len(sizes), width))
        elif own is None:
            indices.append(np.full(sizes.sum(), first))
        else:
            spread = refiner.faces if own.domain == "vertex" else np.repeat(np.arange(len(sizes)), sizes)
            indices.append(first + part.in_order(spread if own.indices is None else own.indices))
        values.append(rows)
        first += len(rows)
    name = "corner_colour" if name == "colour" and domain == "corner" else name
    role = given[0].role if all(a.values.shape[1] == width for a in given) else "data"
    return Attribute(name, np.vstack(values), np.concatenate(indices) if indices else None, domain, role=role)


def _join_names(kind: str, parts: list[_Part]) -> dict[str, Any]:
    names, faces = dict[str, int](), []
    for part in parts:
        refiner = part.refined.refiner
        numbers = np.array([names.setdefault(name, len(names)) for name in getattr(refiner.mesh, kind)] + [-1])
        own = getattr(refiner.mesh, f"face_{kind}")
        faces.append(np.full(len(refiner.base_faces), -1) if own is None else numbers[own[refiner.base_faces]])
    return {kind: list(names), f"face_{kind}": np.concatenate(faces) if names else None}


def _join(parts: list[_Part]) -> Mesh:
    found = [{"colour" if name == "corner_colour" else name: a for name, a in p.attributes().items()} for p in parts]
    names = dict.fromkeys(name for own in found for name in own)
    firsts = np.cumsum([0] + [part.refined.refiner.vertex_count for part in parts])[:-1]
    sizes = [part.refined.refiner.face_sizes for part in parts]
    return Mesh(
        np.vstack([part.refined.vertices @ part.transform[:3, :3] + part.transform[3, :3] for part in parts]),
        np.concatenate([first + part.in_order(part.refined.faces) for first, part in zip(firsts, parts, strict=True)]),
        face_sizes=np.concatenate(sizes),
        attributes=[_join_attribute(name, parts, [own.get(name) for own in found]) for name in names],
        objects=[part.name for part in parts],
        face_objects=np.repeat(np.arange(len(parts)), [len(own) for own in sizes]),
        **_join_names("materials", parts),
        **_join_names("groups", parts),
    )


def _short_names(paths: tuple[str, ...]) -> list[str]:
    """The last part of each path, unless another has that too."""
    counts = Counter(path.rpartition("/")[2] for path in paths)
    return [name if counts[name := path.rpartition("/")[2]] == 1 else path for path in paths]


class Snapshot:
    """What a render of the stage would show at a time."""

    def __init__(self, asset: Asset, options: Options, time: Time) -> None:
        self.asset, self.options, self.time = asset, options, time
        self.refined: dict[Any, Refined] = {}  # by path
        self.lost: dict[str, None] = {}  # an ordered set
        self.moves = False

    def _refine(self, prim: Prim) -> Refined:
        if prim.GetPath() not in self.refined:
            try:
                cage = from_usd(prim, self.time)
            except InputError as error:
                raise InputError(f"{self.asset.path}: {error}") from None
            try:
                refiner = self.options.refiner(prim, cage) if self.options.refines(prim) else Refiner(cage, level=0)
                self.refined[prim.GetPath()] = refiner.frame(normals=self.options.normals)
            except OsierError as error:
                raise type(error)(f"{self.asset.path}: {prim.GetPath()}: {error}") from None
        return self.refined[prim.GetPath()]

    def _instances(self, prim: Prim, world: Numbers, above: tuple[Prim, ...]) -> Iterator[_Part]:
        instancer = UsdGeom.PointInstancer(prim)
        prototypes = [prim.GetStage().GetPrimAtPath(path) for path in instancer.GetPrototypesRel().GetTargets()]
        indices = instancer.GetProtoIndicesAttr().Get(self.time) or ()
        transforms = instancer.ComputeInstanceTransformsAtTime(
            self.time, self.time, instancer.ExcludeProtoXform, instancer.IgnoreMask
        )
        shown = instancer.ComputeMaskAtTime(self.time) or [True] * len(transforms)
        if len(transforms) != len(indices) or not all(0 <= index < len(prototypes) for index in indices):
            warn(prim, "its instances are left out: its protoIndices do not suit its prototypes or its positions")
            return
        for index, transform, is_shown in zip(indices, transforms, shown, strict=False):
            if prototypes[index] in above:
                raise InputError(f"{self.asset.path}: {prim.GetPath()} is part of its own prototype")
            if is_shown and prototypes[index]:
                yield from self._walk(prototypes[index], np.array(transform) @ world, (*above, prototypes[index]))

    def _walk(self, prim: Prim, world: Numbers, above: tuple[Prim, ...]) -> Iterator[_Part]:
        """`above` has the prototypes that lead to the prim."""
        if (imageable := UsdGeom.Imageable(prim)) and (
            imageable.GetVisibilityAttr().Get(self.time) == "invisible"
            or imageable.GetPurposeAttr().Get() in ("proxy", "guide")
        ):
            self.lost["prims that are invisible, proxies or guides"] = None
            return
        if xformable := UsdGeom.Xformable(prim):
            local = np.array(xformable.GetLocalTransformation(self.time))
            world = local if xformable.GetResetXformStack() else local @ world
        self.moves = self.moves or any(part.GetNumTimeSamples() > 1 for part in prim.GetAuthoredAttributes())
        if prim.IsA(UsdGeom.PointInstancer):
            yield from self._instances(prim, world, above)
            return
        if prim.IsA(UsdGeom.Mesh):
            if has_faces(prim, self.time):
                yield _Part(str(prim.GetPath()), self._refine(prim), world)
        elif any(map(prim.IsA, (UsdGeom.Gprim, UsdGeom.Camera, UsdSkel.Skeleton, UsdSkel.BlendShape))) or prim.HasAPI(
            UsdLux.LightAPI
        ):
            self.lost[f"{prim.GetTypeName()} prims"] = None
        for child in prim.GetFilteredChildren(Usd.TraverseInstanceProxies()):
            yield from self._walk(child, world, above)

    def write(self, path: Path, is_one_of_many: bool) -> Mesh:
        stage, is_gltf = self.asset.stage, path.suffix.lower() in (".glb", ".gltf")
        upright = _Z_UP_TO_Y_UP if is_gltf and UsdGeom.GetStageUpAxis(stage) == "Z" else np.eye(4)
        parts = list(self._walk(stage.GetPseudoRoot(), upright, ()))
        if not parts:
            raise InputError(f"{self.asset.path}: the stage shows no mesh")
        mesh = _join(parts)
        materials = dict(zip(mesh.materials, _short_names(mesh.materials), strict=True))
        if self.moves and not is_one_of_many:
            self.lost["animation (--frames writes a file for each frame)"] = None
        if materials and not is_gltf:
            self.lost["the materials' settings and textures"] = None
        if is_gltf and UsdGeom.StageHasAuthoredMetersPerUnit(stage) and UsdGeom.GetStageMetersPerUnit(stage) != 1:
            self.lost["metersPerUnit"] = None
        if self.lost:
            self.asset.warn(f"as the stage is read into one mesh, these are left out: {', '.join(self.lost)}")
        with tempfile.TemporaryDirectory() as scratch:
            libraries = [Library(self.asset, self.time, Path(scratch)).write(materials)] if is_gltf else []
            names = {"materials": list(materials.values()), "objects": _short_names(mesh.objects)}
            meshes.write(path, mesh.replace(**names, material_libraries=libraries, folder=scratch).describe())
        return mesh
