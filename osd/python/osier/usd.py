"""Reading a UsdGeom.Mesh. It needs the package usd-core."""

from typing import Any

import numpy as np

from . import _checks as checks
from ._checks import Indices
from ._library import InputError
from .mesh import Mesh

_RULES = {
    "scheme": (
        "subdivisionScheme",
        {"catmullClark": "catmark", "loop": "loop", "bilinear": "bilinear", "none": "bilinear"},
    ),
    "boundary": ("interpolateBoundary", {"none": "none", "edgeOnly": "edge", "edgeAndCorner": "corner"}),
    "triangles": ("triangleSubdivisionRule", {"catmullClark": "catmark", "smooth": "smooth"}),
    "uv_interpolation": (
        "faceVaryingLinearInterpolation",
        {
            "none": "none",
            "cornersOnly": "corners-only",
            "cornersPlus1": "corners-plus1",
            "cornersPlus2": "corners-plus2",
            "boundaries": "boundaries",
            "all": "all",
        },
    ),
}


def _creases(chains: Any, lengths: Any, sharpness: Any) -> dict[str, Any]:
    chains, lengths = checks.indices("creaseIndices", chains), checks.indices("creaseLengths", lengths, least=1)
    if lengths.sum() != len(chains):
        raise InputError(f"creaseLengths sum to {lengths.sum()}, but creaseIndices has {len(chains)}")
    starts = np.delete(np.arange(len(chains)), np.cumsum(lengths) - 1)
    if len(sharpness) == len(lengths):
        sharpness = np.repeat(sharpness, lengths - 1)
    return {"creases": np.column_stack([chains[starts], chains[starts + 1]]), "crease_sharpness": sharpness}


def _uvs(prim: Any, name: str | None, time: Any, faces: Indices, sizes: Indices) -> dict[str, Any]:
    from pxr import UsdGeom

    primvars = {v.GetPrimvarName(): v for v in UsdGeom.PrimvarsAPI(prim).GetPrimvars() if v.Get(time) is not None}
    if name is not None and name not in primvars:
        raise InputError(f"it has no primvar {name!r}")
    name = name or next((n for n, v in primvars.items() if n == "st"), None)
    name = name or next((n for n, v in primvars.items() if v.GetTypeName().role == "TextureCoordinate"), None)
    if name is None:
        return {}
    primvar = primvars[name]
    values, kind = np.atleast_2d(primvar.Get(time)), primvar.GetInterpolation()
    corners = {
        "faceVarying": np.arange(len(faces)),
        "uniform": np.repeat(np.arange(len(sizes)), sizes),
        "constant": np.zeros(len(faces), int),
    }.get(kind, faces)
    lookup = np.asarray(primvar.GetIndices(time)) if primvar.IsIndexed() else np.arange(len(values))
    if corners.max(initial=-1) >= len(lookup):
        raise InputError(f"the {kind} primvar {name!r} has only {len(lookup)} elements")
    rule = {} if kind == "faceVarying" else {"uv_interpolation": "none" if kind == "vertex" else "all"}
    return {"uvs": values, "face_uvs": lookup[corners], **rule}


def _read(prim: Any, time: Any, uv_set: str | None) -> Mesh:
    def get(name: str) -> Any:
        value = prim.GetAttribute(name).Get(time)
        return () if value is None else value if isinstance(value, str) else np.asarray(value)

    faces, sizes = (
        checks.indices("faceVertexIndices", get("faceVertexIndices")),
        checks.indices("faceVertexCounts", get("faceVertexCounts")),
    )
    if sizes.sum() != len(faces):
        raise InputError(f"faceVertexCounts sum to {sizes.sum()}, but faceVertexIndices has {len(faces)}")
    options: dict[str, Any] = {"faces": faces, "face_sizes": sizes, "holes": get("holeIndices")}
    options |= {"corners": get("cornerIndices"), "corner_sharpness": get("cornerSharpnesses")}
    for rule, (attribute, names) in _RULES.items():
        checks.choice(attribute, get(attribute), list(names))
        options[rule] = names[get(attribute)]
    options |= _creases(get("creaseIndices"), get("creaseLengths"), get("creaseSharpnesses"))
    options |= _uvs(prim, uv_set, time, faces, sizes)
    if get("orientation") == "leftHanded":  # each face keeps its first corner, and runs the other way
        firsts, own_sizes = np.repeat(np.cumsum(sizes) - sizes, sizes), np.repeat(sizes, sizes)
        order = firsts + (firsts - np.arange(len(faces))) % own_sizes
        options |= {key: options[key][order] for key in ("faces", "face_uvs") if key in options}
    return Mesh(get("points"), **options)


def from_usd(mesh: Any, time: Any = None, *, uv_set: str | None = None) -> Mesh:
    """Reads a UsdGeom.Mesh, or its prim, in its own space. Faces come out right-handed.

    `time` is a time code; by default, the earliest. `uv_set` names a primvar; by default "st", or the first of UVs.
    """
    try:
        from pxr import Usd, UsdGeom
    except ImportError as error:
        raise ImportError("from_usd needs USD: pip install usd-core") from error
    prim = mesh.GetPrim() if hasattr(mesh, "GetPrim") else None
    if not prim or not prim.IsA(UsdGeom.Mesh):
        raise TypeError(f"from_usd needs a UsdGeom.Mesh, not {mesh!r}")
    try:
        return _read(prim, Usd.TimeCode.EarliestTime() if time is None else time, uv_set)
    except InputError as error:
        raise InputError(f"{prim.GetPath()}: {error}") from None
