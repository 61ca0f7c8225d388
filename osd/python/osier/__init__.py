"""Subdivision surfaces on the CPU and on GPUs.

smooth_vertices, quads = osier.subdivide(vertices, faces, level=3)
"""

from ._devices import Device, devices
from ._geometry import Curvatures
from ._library import DeviceError, FileError, InputError, LeftOutWarning, LimitError, OsierError, version
from .attributes import Attribute
from .baking import Maps, bake, bake_colours, displace, tangents, udim_tiles, write_textured
from .mesh import Mesh
from .refiner import FaceVarying, Refined, Refiner, subdivide
from .scans import Alignment, Cloud, Fit, Projection, Projector, Scan, align, fit
from .scene import Scene
from .surface import Locations, Surface
from .tessellation import Camera, Tessellation, tessellate
from .tessellator import Tessellator, Triangles
from .textures import Texture, compress, read_heights, read_image, write_heights, write_image
from .usd import from_usd

__version__ = version()
__all__ = [
    "Alignment",
    "Attribute",
    "Camera",
    "Cloud",
    "Curvatures",
    "Device",
    "DeviceError",
    "FaceVarying",
    "FileError",
    "Fit",
    "InputError",
    "LeftOutWarning",
    "LimitError",
    "Locations",
    "Maps",
    "Mesh",
    "OsierError",
    "Projection",
    "Projector",
    "Refined",
    "Refiner",
    "Scan",
    "Scene",
    "Surface",
    "Tessellation",
    "Tessellator",
    "Texture",
    "Triangles",
    "align",
    "bake",
    "bake_colours",
    "compress",
    "devices",
    "displace",
    "fit",
    "from_usd",
    "read_heights",
    "read_image",
    "subdivide",
    "tangents",
    "tessellate",
    "udim_tiles",
    "write_heights",
    "write_image",
    "write_textured",
]
