"""A UsdGeom.Mesh as a Mesh, with its primvars, materials and subsets."""

from typing import Any

import numpy as np

from .._library import InputError
from ..attributes import Attribute
from ..mesh import Mesh
from .cage import Cage, Numbers, Prim, Primvar, Time, is_real, read_cage, warn

_OWN_NAMES = "uv", "colour", "normal", "alpha", "corner_colour", "face_colour", "tangent"


def to_srgb(linear: Numbers) -> Numbers:
    """USD's colours are linear, and a Mesh's are sRGB (IEC 61966-2-1)."""
    linear = np.clip(linear, 0, 1)
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def _uvs(cage: Cage, primvar: Primvar, time: Time) -> dict[str, Any]:
    (rows, indices), kind, mesh = cage.rows(primvar, time), primvar.GetInterpolation(), cage.mesh
    if rows.shape[1] not in (2, 3):
        raise InputError(f"the primvar {primvar.GetPrimvarName()!r} has {rows.shape[1]} components, so it holds no UVs")
    if rows[:, 2:].any():
        warn(cage.prim, f"the third component of {primvar.GetPrimvarName()!r} is left out")
    if kind == "faceVarying":
        return {"uvs": rows[:, :2], "face_uvs": indices}
    spread: dict[str, Any] = {"uniform": mesh.face_sizes, "constant": len(mesh.faces)}
    corners = np.repeat(indices, spread[kind]) if kind in spread else indices[mesh.faces]
    return {"uvs": rows[:, :2], "face_uvs": corners, "uv_interpolation": "none" if kind == "vertex" else "all"}


def _attribute(cage: Cage, primvar: Primvar, time: Time) -> Attribute:
    """Colours and their opacity are blended linearly, as they are from any other file."""
    (rows, indices), name, kind = cage.rows(primvar, time), primvar.GetPrimvarName(), primvar.GetInterpolation()
    options: dict[str, Any] = {"interpolation": "linear" if kind == "varying" else "default"}
    if name in ("displayColor", "displayOpacity"):
        is_colour, options["interpolation"] = name == "displayColor", "linear"
        if kind == "constant":
            kind, indices = "vertex", np.repeat(indices, len(cage.mesh.vertices))
        if kind == "uniform":  # at corners, glTF can hold it too
            kind, indices = "faceVarying", np.repeat(indices, cage.mesh.face_sizes)
        name = "alpha" if not is_colour else "corner_colour" if kind == "faceVarying" else "colour"
        if is_colour:
            rows, options["role"] = to_srgb(rows), "colour"
    else:
        name = f"primvars:{name}" if name in _OWN_NAMES else name
        options["role"] = "uv" if primvar.GetTypeName().role == "TextureCoordinate" and rows.shape[1] == 2 else "data"
    if kind == "faceVarying":
        return Attribute(name, rows, indices, **options)
    return Attribute(name, rows[indices], domain="face" if kind == "uniform" else "vertex", **options)


def _primvars(cage: Cage, time: Time, uv_set: str | None) -> dict[str, Any]:
    from pxr import UsdGeom

    found = UsdGeom.PrimvarsAPI(cage.prim).FindPrimvarsWithInheritance()
    primvars = {v.GetPrimvarName(): v for v in found if v.Get(time) is not None}
    if uv_set is not None and uv_set not in primvars:
        raise InputError(f"it has no primvar {uv_set!r}")
    candidates = [name for name, v in primvars.items() if v.GetTypeName().role == "TextureCoordinate"]
    uv_set = uv_set or ("st" if "st" in primvars else next(iter(candidates), None))
    options = {} if uv_set is None else _uvs(cage, primvars.pop(uv_set), time)
    attributes = []
    lost = [name for name in ("normals", "velocities", "accelerations") if cage.prim.GetAttribute(name).Get(time)]
    for name, primvar in primvars.items():
        varies = primvar.GetInterpolation() != "constant" or name in ("displayColor", "displayOpacity")
        try:
            if varies and is_real(primvar) and name != "normals" and not name.startswith("skel:"):
                attributes.append(_attribute(cage, primvar, time))
            else:
                lost.append(f"primvars:{name}")
        except InputError as error:
            warn(cage.prim, f"a primvar is left out: {error}")
    if lost:
        warn(cage.prim, f"these are left out: {', '.join(lost)}")
    colours = next((attribute.values for attribute in attributes if attribute.name == "colour"), None)
    return options | {"colours": colours, "attributes": [a for a in attributes if a.name != "colour"]}


def _names(cage: Cage, time: Time) -> dict[str, Any]:
    """Materials are named by their paths. Subsets of faces that bind none become groups."""
    from pxr import UsdGeom, UsdShade

    def material_of(prim: Prim) -> str:
        material = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial("preview")[0]
        return str(material.GetPath()) if material else ""

    own = material_of(cage.prim)
    labels: dict[str, list[tuple[str, Any]]] = {"materials": [(own, slice(None))] if own else [], "groups": []}
    for subset in UsdGeom.Subset.GetGeomSubsets(UsdGeom.Imageable(cage.prim), "face"):
        material, faces = material_of(subset.GetPrim()), cage.subset(subset, time)
        if material and (material != own or subset.GetFamilyNameAttr().Get() == "materialBind"):
            labels["materials"].append((material, faces))
        else:
            labels["groups"].append((subset.GetPrim().GetName(), faces))
    options: dict[str, Any] = {}
    for kind, parts in labels.items():
        names, numbers = list(dict.fromkeys(name for name, _ in parts)), np.full(len(cage.faces), -1)
        for name, faces in parts:
            if kind == "groups" and (numbers[faces] >= 0).any():
                warn(cage.prim, f"where the subset {name!r} overlaps earlier ones, those are left out")
            numbers[faces] = names.index(name)
        options |= {kind: names, f"face_{kind}": numbers if names else None}
    return options


def from_usd(mesh: Any, time: Any = None, *, uv_set: str | None = None) -> Mesh:
    """Reads a UsdGeom.Mesh, or its prim, in its own space. Faces come out right-handed.

    `time` is a time code; by default, the earliest. `uv_set` names a primvar; by default "st", or the first of UVs.
    Other primvars of real numbers become attributes, and `displayColor` becomes colours.
    """
    try:
        from pxr import Usd, UsdGeom
    except ImportError as error:
        raise ImportError("from_usd needs USD: pip install usd-core") from error
    prim = mesh.GetPrim() if hasattr(mesh, "GetPrim") else None
    if not prim or not prim.IsA(UsdGeom.Mesh):
        raise TypeError(f"from_usd needs a UsdGeom.Mesh, not {mesh!r}")
    time = Usd.TimeCode.EarliestTime() if time is None else time
    try:
        cage = read_cage(prim, time)
        return cage.mesh.replace(**_primvars(cage, time, uv_set), **_names(cage, time))
    except InputError as error:
        raise InputError(f"{prim.GetPath()}: {error}") from None
