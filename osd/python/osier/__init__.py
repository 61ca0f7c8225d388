"""Subdivision surfaces on the CPU and on NVIDIA GPUs.

smooth_vertices, quads = osier.subdivide(vertices, faces, level=3)
"""

from ._library import DeviceError, FileError, InputError, LimitError, OsierError, version
from .mesh import Mesh
from .refiner import Refined, Refiner, subdivide
from .scans import Alignment, Cloud, Fit, Projection, Projector, Scan, align, fit
from .usd import from_usd

__version__ = version()
__all__ = [
    "Alignment",
    "Cloud",
    "DeviceError",
    "FileError",
    "Fit",
    "InputError",
    "LimitError",
    "Mesh",
    "OsierError",
    "Projection",
    "Projector",
    "Refined",
    "Refiner",
    "Scan",
    "align",
    "fit",
    "from_usd",
    "subdivide",
]
