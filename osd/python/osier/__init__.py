"""Subdivision surfaces on the CPU and on NVIDIA GPUs.

smooth_vertices, quads = osier.subdivide(vertices, faces, level=3)
"""

from ._library import DeviceError, FileError, InputError, LimitError, OsierError, version
from .mesh import Mesh
from .refiner import Refined, Refiner, subdivide
from .usd import from_usd

__version__ = version()
__all__ = [
    "DeviceError",
    "FileError",
    "InputError",
    "LimitError",
    "Mesh",
    "OsierError",
    "Refined",
    "Refiner",
    "from_usd",
    "subdivide",
]
