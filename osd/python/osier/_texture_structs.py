"""The structs of <osd/texture.h>."""

from ctypes import POINTER, Structure, c_float, c_uint64

from ._structs import Sized, fields, pointers, words


class Pixels(Structure):
    _fields_ = (*pointers("data"), *words("width height"), ("pitch", c_uint64))


class Image(Structure):
    _fields_ = (("pixels", Pixels), *pointers("heights"))


class Encoding(Structure):
    _fields_ = (*words("format quality"), ("weights", c_float * 3), *words("weigh_by_alpha"))


class TextureDesc(Sized):
    _anonymous_ = ("encoding",)
    _fields_ = (
        *words("struct_size"),
        ("encoding", Encoding),
        *words("content no_mipmaps backend device reserved"),
        *pointers("stream"),
        ("srgb", c_uint64),
    )


class Level(Structure):
    """osd_texture_level."""

    _fields_ = (*words("width height"), *pointers("blocks"), ("size_bytes", c_uint64))


class TextureInfo(Sized):
    _fields_ = (*words("struct_size format level_count holds_normals"), ("levels", POINTER(Level)), ("srgb", c_uint64))


class Comparison(Sized):
    """osd_comparison_result."""

    _fields_ = (*words("struct_size"), *fields(c_float, "psnr alpha_psnr degrees"))
