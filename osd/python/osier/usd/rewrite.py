"""Refines a UsdGeom.Mesh in place, at each of its time samples. Its stage has one layer."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from pxr import Sdf, Usd, UsdGeom, UsdSkel

from .._library import InputError
from ..attributes import Attribute
from .cage import RULES, TOPOLOGY, Numbers, Prim, Primvar, Time, array_of, is_real, read_cage, warn
from .options import Options
from .surface import Surface

UsdAttribute = Any
Values = dict[UsdAttribute, Any]
Job = Callable[[Surface, Time], Values]  # makes some attributes' new values at one time

_LEAST_WEIGHT = 1e-6  # below this, a joint's weight is the rounding of a 0


def _vectors(surface: Surface, attribute: UsdAttribute, time: Time) -> Numbers:
    values, count = np.asarray(attribute.Get(time)), len(surface.cage.mesh.vertices)
    if len(values) != count:
        raise InputError(f"{attribute.GetName()} has {len(values)} elements, not {count}")
    return values


def _smooth(attribute: UsdAttribute, surface: Surface, time: Time) -> Values:
    return {attribute: surface.refiner(_vectors(surface, attribute, time))}


def _primvar(primvar: Primvar, surface: Surface, time: Time) -> Values:
    kind, values_of, indices_of = primvar.GetInterpolation(), primvar.GetAttr(), primvar.CreateIndicesAttr
    if kind == "uniform" or not is_real(primvar):
        values, indices = surface.cage.lookup(primvar, time)
        indices, size = indices[surface.nearest(kind)], primvar.GetElementSize()
        if primvar.IsIndexed():
            return {values_of: values, indices_of(): indices}
        places = (indices[:, None] * size + np.arange(size)).ravel()
        numbers = np.asarray(values)
        return {values_of: numbers[places] if numbers.dtype.kind in "biuf" else [values[i] for i in places.tolist()]}
    rows, indices = surface.cage.rows(primvar, time)
    if kind == "faceVarying":
        blended = surface.blend(Attribute("values", rows, indices))
        return {values_of: blended.values, indices_of(): blended.indices}
    if kind == "vertex":
        rows = surface.refiner(rows[indices])
    else:
        rows = surface.blend(Attribute("values", rows[indices], interpolation="linear")).values
    return {values_of: rows} | ({indices_of(): []} if primvar.IsIndexed() else {})


def _subset(subset: Any, surface: Surface, time: Time) -> Values:
    indices = subset.GetIndicesAttr()
    if subset.GetElementTypeAttr().Get() == "face":
        return {indices: np.flatnonzero(surface.cage.subset(subset, time)[surface.refiner.base_faces])}
    return {indices: np.flatnonzero(np.isin(surface.nearest("vertex"), indices.Get(time)))}


class Rewriter:
    """All that is to be written is made first, since it replaces what is being read."""

    def __init__(self, prim: Prim, options: Options, refined_shapes: set[Any]) -> None:
        """`refined_shapes` has the paths of blend shapes that other meshes have already refined."""
        self.prim, self.options, self.refined_shapes = prim, options, refined_shapes
        self.is_final = options.limit or options.normals  # USD takes normals only for polygons
        self.topology = [prim.GetAttribute(name) for name in TOPOLOGY]
        self.jobs: list[tuple[list[UsdAttribute], Job]] = []  # each with the attributes that it reads
        self.made: dict[UsdAttribute, dict[Time, Any]] = defaultdict(dict)
        self.dropped: list[UsdAttribute] = []
        self.skin: list[Primvar] = []
        self.influence_count = 1

    def _points(self, surface: Surface, time: Time) -> Values:
        attribute = self.prim.GetAttribute
        cage = _vectors(surface, attribute("points"), time)
        points = surface.refiner(cage)
        if not np.isfinite(points).all():
            raise InputError(f"its points at time {time} are not all finite")
        made = {attribute("points"): points, attribute("extent"): [points.min(0), points.max(0)]}
        if self.options.normals:
            made[attribute("normals")] = surface.refiner.normals(cage)[surface.refiner.face_normals.ravel()]
        return made

    def _topology(self, surface: Surface, _: Time) -> Values:
        return {self.prim.GetAttribute(name): values for name, values in surface.topology(not self.is_final).items()}

    def _weights(self, surface: Surface, time: Time) -> Values:
        """Each joint's weight follows the scheme. USD has room for all that reach a vertex."""
        joints, weights = (rows[indices] for rows, indices in (surface.cage.rows(part, time) for part in self.skin))
        if joints.shape != weights.shape:
            raise InputError("jointIndices and jointWeights differ in elementSize")
        used, columns = np.unique(joints, return_inverse=True)
        dense = np.zeros((len(joints), len(used)), np.float32)
        np.add.at(dense, (np.arange(len(joints))[:, None], columns.reshape(joints.shape)), weights)
        dense = surface.refiner(dense)
        dense[dense < _LEAST_WEIGHT] = 0
        count = max(int(np.count_nonzero(dense, axis=1).max()), 1)
        self.influence_count = max(self.influence_count, count)
        strongest = np.argsort(-dense, axis=1, kind="stable")[:, :count]
        made = used[strongest], np.take_along_axis(dense, strongest, 1)
        return {part.GetAttr(): values for part, values in zip(self.skin, made, strict=True)}

    def _shape(self, shape: Any, surface: Surface, _: Time) -> Values:
        """A blend shape and its in-betweens list offsets for the same few points, or for all."""
        points, count = (
            array_of(shape.GetPrim(), "pointIndices", Usd.TimeCode.Default()),
            len(surface.cage.mesh.vertices),
        )
        points = points if len(points) else np.arange(count)
        made = {}
        for attribute in [shape.GetOffsetsAttr(), *(part.GetAttr() for part in shape.GetInbetweens())]:
            dense, offsets = np.zeros((count, 3), np.float32), np.reshape(attribute.Get() or [], (-1, 3))
            if len(offsets) and (len(offsets) != len(points) or points.min() < 0 or points.max() >= count):
                raise InputError(f"the blend shape {shape.GetPath()} does not fit it")
            dense[points[: len(offsets)]] = offsets
            made[attribute] = surface.refiner(dense)
        moved = np.flatnonzero(np.any([offsets.any(1) for offsets in made.values()], axis=0))
        return {attribute: offsets[moved] for attribute, offsets in made.items()} | {shape.GetPointIndicesAttr(): moved}

    def _drop(self, attribute: UsdAttribute, why: str) -> None:
        if attribute and attribute.HasAuthoredValue():
            self.dropped.append(attribute)
            if why:
                warn(self.prim, f"{attribute.GetName()} is left out: {why}")

    def _list_primvars(self) -> None:
        primvars = {v.GetPrimvarName(): v for v in UsdGeom.PrimvarsAPI(self.prim).GetPrimvarsWithAuthoredValues()}
        why = "" if self.options.normals else "--normals gives the surface's own"
        self._drop(self.prim.GetAttribute("normals"), why)
        if normals := primvars.pop("normals", None):
            self._drop(normals.GetAttr(), why)
            self._drop(normals.GetIndicesAttr(), "")
        primvars = {name: primvar for name, primvar in primvars.items() if primvar.GetInterpolation() != "constant"}
        if all(name in primvars for name in ("skel:jointIndices", "skel:jointWeights")):
            self.skin = [primvars.pop("skel:jointIndices"), primvars.pop("skel:jointWeights")]
            self.jobs.append(([part.GetAttr() for part in self.skin], self._weights))
            for part in self.skin:
                self._drop(part.GetIndicesAttr(), "")
        for primvar in primvars.values():
            indices = [primvar.GetIndicesAttr()] if primvar.IsIndexed() else []
            self.jobs.append(([primvar.GetAttr(), *indices], partial(_primvar, primvar)))

    def _list_relatives(self) -> None:
        for subset in UsdGeom.Subset.GetAllGeomSubsets(UsdGeom.Imageable(self.prim)):
            if subset.GetElementTypeAttr().Get() in ("face", "point"):
                self.jobs.append(([subset.GetIndicesAttr()], partial(_subset, subset)))
            else:
                self._drop(
                    subset.GetIndicesAttr(), f"the subset {subset.GetPrim().GetName()} is not of faces or points"
                )
        targets = self.prim.GetRelationship("skel:blendShapeTargets")
        for path in targets.GetTargets() if targets else ():
            if path not in self.refined_shapes and (shape := UsdSkel.BlendShape.Get(self.prim.GetStage(), path)):
                self.refined_shapes.add(path)
                self.jobs.append(([shape.GetOffsetsAttr()], partial(self._shape, shape)))
                for part in [shape, *shape.GetInbetweens()]:
                    self._drop(part.GetNormalOffsetsAttr(), f"the normals of {path.name} were the cage's")

    def _times(self, attributes: list[UsdAttribute]) -> set[Time]:
        """A value is made wherever it or the topology has a sample, and as a default if it is all there at that."""
        samples = {Usd.TimeCode(time) for time in Usd.Attribute.GetUnionedTimeSamples(attributes + self.topology)}
        default = Usd.TimeCode.Default()
        needed = attributes + [part for part in self.topology if part.HasAuthoredValue()]
        return samples | ({default} if all(part.Get(default) is not None for part in needed) else set())

    def _run(self, job: Job, reads: list[UsdAttribute], surface: Surface | None, time: Time) -> None:
        if surface is None or reads[0].Get(time) is None:  # it is blocked, or has no faces, at this time
            for attribute in self.topology[:2] if job == self._topology else reads:
                self.made[attribute][time] = None if attribute.Get(time) is None else []
            return
        try:
            for attribute, values in job(surface, time).items():
                self.made[attribute][time] = values
        except InputError as error:
            if job == self._points and not (time.IsDefault() and reads[0].GetNumTimeSamples()):
                raise
            warn(
                self.prim, f"{reads[0].GetName()} is left out{'' if time.IsDefault() else f' at time {time}'}: {error}"
            )
            for attribute in reads:
                self.made[attribute][time] = None

    def _make(self) -> None:
        timed = [(reads, job, self._times(reads)) for reads, job in self.jobs]
        varies = bool(Usd.Attribute.GetUnionedTimeSamples(self.topology))
        surface: Surface | None = None
        for time in sorted(set().union(*(times for *_, times in timed))):
            if varies or surface is None:
                at = time if varies else Usd.TimeCode.EarliestTime()
                cage = read_cage(self.prim, at) if has_faces(self.prim, at) else None
                if cage is None or surface is None or not cage.mesh.same_tables(surface.cage.mesh):
                    surface = None if cage is None else Surface(cage, self.options)
            for reads, job, times in timed:
                if time in times:
                    self._run(job, reads, surface, time)

    def _write(self) -> None:
        layer = self.prim.GetStage().GetRootLayer()
        for attribute in self.dropped + self.topology:
            if spec := layer.GetAttributeAtPath(attribute.GetPath()):
                spec.owner.RemoveProperty(spec)
        is_widened = {part.GetAttr() for part in self.skin}
        for attribute, samples in self.made.items():
            is_needed = attribute in self.topology[:2] or any(
                values is not None and len(values) for values in samples.values()
            )
            if spec := layer.GetAttributeAtPath(attribute.GetPath()):
                attribute.Clear()
                if not is_needed and attribute.GetName().endswith(":indices"):
                    spec.owner.RemoveProperty(spec)
            for time, values in samples.items() if is_needed else ():
                if attribute in is_widened and values is not None and len(values):
                    values = np.pad(values, ((0, 0), (0, self.influence_count - values.shape[1])))
                attribute.Set(_converted(attribute, values), time)
        for part in self.skin:
            part.SetElementSize(self.influence_count)

    def _write_rules(self) -> None:
        mesh, names = UsdGeom.Mesh(self.prim), RULES["scheme"][1]
        if self.is_final or self.options.scheme is not None:
            mesh.GetSubdivisionSchemeAttr().Set(
                "none" if self.is_final else next(n for n in names if names[n] == self.options.scheme)
            )
        if mesh.GetOrientationAttr().Get() == "leftHanded":
            mesh.GetOrientationAttr().Set("rightHanded")
        if mesh.GetInterpolateBoundaryAttr().Get() == "none":  # whose faces are gone already
            mesh.GetInterpolateBoundaryAttr().Set("edgeOnly")
        if self.options.normals:
            mesh.SetNormalsInterpolation("faceVarying")

    def run(self) -> None:
        attribute = self.prim.GetAttribute
        self.jobs = [([attribute("faceVertexCounts")], self._topology), ([attribute("points")], self._points)]
        self.jobs += [
            ([attribute(name)], partial(_smooth, attribute(name))) for name in ("velocities", "accelerations")
        ]
        self._list_primvars()
        self._list_relatives()
        self.jobs = [(reads, job) for reads, job in self.jobs if reads[0].HasAuthoredValue()]
        self._make()
        self._write()
        self._write_rules()


def has_faces(prim: Prim, time: Time) -> bool:
    return all(prim.GetAttribute(name).Get(time) for name in ("points", "faceVertexCounts"))


def _converted(attribute: UsdAttribute, values: Any) -> Any:
    """As the attribute's own kind of array."""
    kind = attribute.GetTypeName().type.pythonClass
    if values is None:
        return Sdf.ValueBlock()
    if isinstance(values, kind) or not hasattr(kind, "FromNumpy") or not len(values):
        return kind(values)
    sample = np.asarray(kind(1))
    return kind.FromNumpy(np.ascontiguousarray(values, sample.dtype).reshape(-1, *sample.shape[1:]))
