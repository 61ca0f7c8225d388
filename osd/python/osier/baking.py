"""Baking a scan's detail into maps, and displacing by them."""

from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as checks
from . import _fit_structs as structs
from ._checks import Floats
from ._library import InputError, address, call
from .mesh import Mesh
from .refiner import Refined, Refiner
from .scans import Scan, as_scan, cage_arguments, thread_workspace
from .textures import Pixels, as_heights

Green = Literal["up", "down"]
MOST_SIDE = 16384


class Maps(NamedTuple):
    """The counts are of texels."""

    normals: Pixels  # RGBA, in tangent space
    displacements: Floats
    covered: int
    missed: int
    overlapping: int


def bake(
    scan: Scan | Mesh | ArrayLike,
    cage: Mesh,
    size: int | tuple[int, int] = 2048,
    *,
    padding: int = 16,
    reach: float = 0,
    green: Green = "up",
    device: int | None = None,
    threads: int = 0,
) -> Maps:
    """`size` is a side, or (width, height). `reach` is how far to look each way; 0 is a twentieth of the diagonal."""
    width, height = (
        checks.whole("size", side, MOST_SIDE) for side in (size if isinstance(size, tuple) else (size, size))
    )
    normals, displacements = np.empty((height, width, 4), np.uint8), np.empty((height, width), np.float32)
    desc = structs.BakeDesc(
        width=width,
        height=height,
        padding=checks.whole("padding", padding, 256),
        reach=reach,
        green_down=checks.choice("green", green, get_args(Green)),
        normals=normals.ctypes.data,
        displacements=displacements.ctypes.data,
    )
    out = structs.BakeResult()
    call("osd_bake", thread_workspace(device, threads), as_scan(scan).handle, *cage_arguments(cage), desc, out)
    return Maps(normals, displacements, out.covered_count, out.missed_count, out.overlapping_count)


def displace(cage: Mesh, heights: ArrayLike, level: int = 2, *, device: int | None = None, threads: int = 0) -> Refined:
    """The limit surface, moved along its normals by a map over the cage's UVs. It has new normals."""
    refiner, array = Refiner(cage, level=level, limit=True, threads=threads), as_heights(heights)
    if cage.face_uvs is None:
        raise InputError("the cage has no UVs, so no map applies to it")
    positions, normals = refiner(cage.vertices), refiner.normals(cage.vertices)
    refined = Refined(refiner, positions, normals, limit_corners=True)
    height_map = structs.HeightMap(array.ctypes.data, array.shape[1], array.shape[0])
    outputs = address(positions), address(normals)
    call("osd_displace", thread_workspace(device, threads), refined.describe(), height_map, *outputs)
    return refined
