"""Subdivision surfaces on the CPU and on NVIDIA GPUs.

smooth_vertices, quads = osier.subdivide(vertices, faces, level=3)
"""

from ._library import DeviceError, FileError, InputError, LeftOutWarning, LimitError, OsierError, version
from .attributes import Attribute
from .baking import Maps, bake, displace
from .mesh import Mesh
from .refiner import Refined, Refiner, subdivide
from .scans import Alignment, Cloud, Fit, Projection, Projector, Scan, align, fit
from .scene import Scene
from .tessellation import Camera, Tessellation, tessellate
from .textures import Texture, compress, read_heights, read_image, write_heights, write_image
from .usd import from_usd

__version__ = version()
__all__ = [
    "Alignment",
    "Attribute",
    "Camera",
    "Cloud",
    "DeviceError",
    "FileError",
    "Fit",
    "InputError",
    "LeftOutWarning",
    "LimitError",
    "Maps",
    "Mesh",
    "OsierError",
    "Projection",
    "Projector",
    "Refined",
    "Refiner",
    "Scan",
    "Scene",
    "Tessellation",
    "Texture",
    "align",
    "bake",
    "compress",
    "displace",
    "fit",
    "from_usd",
    "read_heights",
    "read_image",
    "subdivide",
    "tessellate",
    "write_heights",
    "write_image",
]
