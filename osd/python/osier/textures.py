"""Images and block compression. Pixels are uint8, by rows from the top; `device` is None for the CPU, or a GPU."""

import ctypes
import os
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks as checks
from . import _texture_structs as structs
from ._checks import Floats
from ._library import Handle, InputError, address, call, context, copied, encoded

Format = Literal["bc1", "bc1a", "bc1n", "bc2", "bc3", "bc3n", "bc4", "bc5", "ctx1"]
Quality = Literal["normal", "fast", "best"]
Content = Literal["auto", "colour", "data", "normals"]
Pixels = NDArray[np.uint8]
Path = str | os.PathLike[str]


def _pixels(value: ArrayLike) -> structs.Pixels:
    array = np.atleast_3d(value)
    if array.dtype != np.uint8:
        raise TypeError(f"pixels must be uint8, not {array.dtype}")
    if np.ndim(value) not in (2, 3) or array.shape[2] not in (1, 3, 4):
        raise InputError(
            f"pixels must have the shape (height, width), or that with 3 or 4 channels, not {np.shape(value)}"
        )
    rgba = np.full((*array.shape[:2], 4), 255, np.uint8)
    rgba[..., : max(array.shape[2], 3)] = array
    pixels = structs.Pixels(rgba.ctypes.data, rgba.shape[1], rgba.shape[0])
    pixels.kept = rgba
    return pixels


def as_heights(value: ArrayLike) -> Floats:
    array = np.ascontiguousarray(checks.real("heights", value))
    if array.ndim != 2:
        raise InputError(f"heights must have the shape (height, width), not {array.shape}")
    return array


def _desc(device: int | None) -> structs.TextureDesc:
    return structs.TextureDesc(backend=device is not None, device=checks.whole("device", device or 0, 2**16))


def read_image(path: Path) -> Pixels:
    """Reads PNG, JPEG, TGA or PPM as RGBA."""
    handle = Handle("image", context(), encoded(path), verb="read")
    pixels = structs.Image.from_address(handle.address).pixels
    return copied(pixels.data, np.uint8, pixels.height, pixels.width, 4)


def write_image(path: Path, pixels: ArrayLike) -> None:
    """Writes PNG."""
    call("osd_image_write", context(), encoded(path), _pixels(pixels))


def read_heights(path: Path, ends: tuple[float, float] | None = None) -> Floats:
    """`ends` are the heights of black and white, for a file that does not record them."""
    given = None if ends is None else (ctypes.c_float * 2)(*ends)
    handle = Handle("image", context(), encoded(path), given, maker="osd_heights_read")
    image = structs.Image.from_address(handle.address)
    return copied(image.heights, np.float32, image.pixels.height, image.pixels.width)


def write_heights(path: Path, heights: ArrayLike) -> None:
    """Writes 16-bit PNG that records their range."""
    array = as_heights(heights)
    call("osd_heights_write", context(), encoded(path), address(array), array.shape[1], array.shape[0])


class Comparison(NamedTuple):
    """NaN where the format holds no such thing."""

    psnr: float
    alpha_psnr: float
    degrees: float


class Texture:
    """Compressed blocks with their mipmaps, from `compress` or `Texture.read`."""

    def __init__(self, handle: Handle) -> None:
        self._handle, info = handle, structs.TextureInfo()
        call("osd_texture_describe", handle, info)
        self._levels: list[structs.Level] = info.levels[: info.level_count]
        self.format: Format = get_args(Format)[info.format]
        self.srgb = bool(info.srgb)
        self.shapes: list[tuple[int, int]] = [(level.height, level.width) for level in self._levels]

    @classmethod
    def read(cls, path: Path) -> "Texture":
        return cls(Handle("texture", context(), encoded(path), verb="read"))

    def write(self, path: Path) -> None:
        """Writes DDS."""
        call("osd_texture_write", self._handle, encoded(path))

    def blocks(self, level: int = 0) -> bytes:
        return ctypes.string_at(self._levels[level].blocks, self._levels[level].size_bytes)

    def decode(self, level: int = 0, *, device: int | None = None) -> Pixels:
        level = checks.whole("level", level, len(self.shapes) - 1)
        out = np.empty((*self.shapes[level], 4), np.uint8)
        call("osd_texture_decode", self._handle, level, _desc(device), address(out), ctypes.c_size_t(out.size))
        return out

    def compare(self, pixels: ArrayLike) -> Comparison:
        out = structs.Comparison()
        call("osd_texture_compare", self._handle, _pixels(pixels), out)
        return Comparison(out.psnr, out.alpha_psnr, out.degrees)


def compress(
    pixels: ArrayLike,
    format: Format,  # noqa: A002
    *,
    quality: Quality = "normal",
    mipmaps: bool = True,
    content: Content = "auto",
    srgb: bool = False,
    weights: tuple[float, float, float] = (1, 1, 1),
    weigh_by_alpha: bool = False,
    device: int | None = None,
    threads: int = 0,
) -> Texture:
    desc = _desc(device)
    desc.format = checks.choice("format", format, get_args(Format))
    desc.quality = checks.choice("quality", quality, get_args(Quality))
    desc.content = checks.choice("content", content, get_args(Content))
    desc.weights[:] = checks.one_each("weights", weights, 3)
    desc.no_mipmaps, desc.weigh_by_alpha, desc.srgb = not mipmaps, bool(weigh_by_alpha), bool(srgb)
    return Texture(Handle("texture", context(checks.whole("threads", threads, 1024)), _pixels(pixels), desc))
