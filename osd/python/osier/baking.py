"""Baking a scan's detail into maps, and displacing by them."""

import ctypes
import os
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as checks
from . import _fit_structs as structs
from . import _texture_structs
from ._checks import Floats
from ._library import Handle, InputError, address, call, context, copied, encoded
from ._structs import AttributeDesc, MeshDesc
from .mesh import Mesh, write
from .refiner import Refined, Refiner
from .scans import Scan, as_scan, cage_arguments, thread_workspace
from .textures import Path, Pixels, as_heights

Green = Literal["up", "down"]
Size = int | tuple[int, int]
MOST_SIDE = 16384
MOST_TILES = 1000


class Maps(NamedTuple):
    """The counts are of texels. With tiles, the arrays have a first axis over those."""

    normals: Pixels  # RGBA, in tangent space
    displacements: Floats
    covered: int
    missed: int
    overlapping: int


def udim_tiles(cage: Mesh) -> list[int]:
    """The UDIM tiles that the cage's UVs cover, in rising order."""
    tiles, count = (ctypes.c_uint32 * MOST_TILES)(), ctypes.c_uint32()
    call("osd_udim_tiles", cage_arguments(cage)[0], tiles, ctypes.byref(count))
    return list(tiles[: count.value])


def _tile_array(tiles: Sequence[int]) -> "ctypes.Array[ctypes.c_uint32]":
    if not 0 < len(tiles) <= MOST_TILES:
        raise InputError(f"there must be 1 to {MOST_TILES} tiles")
    return (ctypes.c_uint32 * len(tiles))(*(checks.whole("a tile", tile, 9999) for tile in tiles))


def _bake_desc(
    size: Size, padding: int, reach: float, tiles: Sequence[int] | None
) -> tuple[structs.BakeDesc, tuple[int, ...]]:
    """Also gives the shape of the maps' texels."""
    width, height = (
        checks.whole("size", side, MOST_SIDE) for side in (size if isinstance(size, tuple) else (size, size))
    )
    desc = structs.BakeDesc(width=width, height=height, padding=checks.whole("padding", padding, 256), reach=reach)
    if tiles is None:
        return desc, (height, width)
    desc.kept = _tile_array(tiles)
    desc.tiles, desc.tile_count = ctypes.addressof(desc.kept), len(tiles)
    return desc, (len(tiles), height, width)


def bake(
    scan: Scan | Mesh | ArrayLike,
    cage: Mesh,
    size: Size = 2048,
    *,
    padding: int = 16,
    reach: float = 0,
    green: Green = "up",
    tangent_level: int | None = None,
    tiles: Sequence[int] | None = None,
    device: int | None = None,
    threads: int = 0,
) -> Maps:
    """`size` is a side, or (width, height). `reach` is how far to look each way; 0 is a twentieth of the diagonal.

    With a `tangent_level`, normals are in the MikkTSpace frames of the limit surface's mesh at that level.
    """
    desc, shape = _bake_desc(size, padding, reach, tiles)
    normals, displacements = np.empty((*shape, 4), np.uint8), np.empty(shape, np.float32)
    desc.normals, desc.displacements = normals.ctypes.data, displacements.ctypes.data
    desc.green_down = checks.choice("green", green, get_args(Green))
    if tangent_level is not None:
        desc.has_tangent_level, desc.tangent_level = True, checks.whole("tangent_level", tangent_level, 15)
    out = structs.BakeResult()
    call("osd_bake", thread_workspace(device, threads), as_scan(scan).handle, *cage_arguments(cage), desc, out)
    return Maps(normals, displacements, out.covered_count, out.missed_count, out.overlapping_count)


def bake_colours(
    scan: Scan,
    cage: Mesh,
    size: Size = 2048,
    *,
    padding: int = 16,
    reach: float = 0,
    tiles: Sequence[int] | None = None,
    device: int | None = None,
    threads: int = 0,
) -> Pixels:
    """The scan's textures, or else its points' colours, as RGBA. The options are those of `bake`."""
    desc, shape = _bake_desc(size, padding, reach, tiles)
    scan, colours = as_scan(scan), np.empty((*shape, 4), np.uint8)
    images = scan.decoded_textures()
    pixels = (_texture_structs.Image.from_address(image.address).pixels for image in images)
    maps = (structs.ColourMap * len(images))(
        *(structs.ColourMap(each.data, each.width, each.height) for each in pixels)
    )
    desc.colours, desc.scan_images, desc.scan_image_count = colours.ctypes.data, ctypes.addressof(maps), len(maps)
    call("osd_bake", thread_workspace(device, threads), scan.handle, *cage_arguments(cage), desc, structs.BakeResult())
    return colours


def displace(
    cage: Mesh,
    heights: ArrayLike | Mapping[int, ArrayLike],
    level: int = 2,
    *,
    device: int | None = None,
    threads: int = 0,
) -> Refined:
    """The limit surface, moved along its normals by a map over the cage's UVs. It has new normals.

    `heights` may also give a map for each UDIM tile, by its number.
    """
    refiner = Refiner(cage, level=level, limit=True, threads=threads)
    tiles = _tile_array(sorted(heights)) if isinstance(heights, Mapping) else None
    arrays = (
        [as_heights(heights[tile]) for tile in sorted(heights)]
        if isinstance(heights, Mapping)
        else [as_heights(heights)]
    )
    if cage.face_uvs is None:
        raise InputError("the cage has no UVs, so no map applies to it")
    positions, normals = refiner(cage.vertices), refiner.normals(cage.vertices)
    refined = Refined(refiner, positions, normals, limit_corners=True)
    maps = (structs.HeightMap * len(arrays))(
        *(structs.HeightMap(each.ctypes.data, *each.shape[::-1]) for each in arrays)
    )
    inputs, outputs = (
        (thread_workspace(device, threads), refined.describe(), maps),
        (address(positions), address(normals)),
    )
    if tiles is None:
        call("osd_displace", *inputs, *outputs)
    else:
        call("osd_displace_tiles", *inputs, tiles, len(tiles), *outputs)
    return refined


def tangents(mesh: Refined) -> Floats:
    """MikkTSpace's, for each corner of a mesh with normals: xyz along u, and the sign of the bitangent."""
    handle = Handle("tangents", context(), mesh.describe())
    found = AttributeDesc.from_address(structs.Tangents.from_address(handle.address).attribute)
    values: Floats = copied(found.values, np.float32, found.value_count, 4)
    return values.take(copied(found.indices, np.uint32, np.size(mesh.faces)), 0)


def write_textured(path: Path, mesh: Refined, *, normal_map: Path | None = None, texture: Path | None = None) -> None:
    """Writes a mesh with normals as .glb, with its tangents, and with these PNG or JPEG files in all its materials."""
    checks.choice("the file's extension", os.fspath(path)[-4:].lower(), (".glb",))
    given = mesh.describe()
    handle = Handle("tangents", context(), given)
    desc = MeshDesc.from_address(structs.Tangents.from_address(handle.address).mesh)
    names = [None if name is None else ctypes.create_string_buffer(encoded(name)) for name in (texture, normal_map)]
    desc.colour_image, desc.normal_image = (None if name is None else ctypes.addressof(name) for name in names)
    write(path, desc)
