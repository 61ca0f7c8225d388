"""The structs of <osd/fit.h> and <osd/bake.h>."""

from ctypes import Structure, c_double, c_float, c_uint64

from ._structs import Sized, fields, pointers, words


class Points(Structure):
    _fields_ = (*pointers("data"), *words("count stride"))


class ScanDesc(Sized):
    _fields_ = (
        *words("struct_size face_count"),
        ("points", Points),
        *pointers("face_sizes face_vertices colours remainders"),
    )


class ScanInfo(Sized):
    _fields_ = (
        *words("struct_size triangle_count"),
        ("points", Points),
        *pointers("triangles normals"),
        ("dropped_count", c_uint64),
        *pointers("colours remainders images"),
        ("image_count", c_uint64),
    )


class ScanImage(Structure):
    _fields_ = (*pointers("name bytes"), ("size", c_uint64))


class WorkspaceDesc(Sized):
    _fields_ = (*words("struct_size backend device reserved"), *pointers("stream"))


class AlignDesc(Sized):
    _fields_ = (*words("struct_size metric scale sample_count"), *pointers("initial"))


class Alignment(Sized):
    _fields_ = (
        *words("struct_size iterations"),
        ("matrix", c_double * 16),
        *fields(c_float, "rms overlap scale"),
        *words("ambiguous"),
        ("support_count", c_uint64),
    )


class FitDesc(Sized):
    _fields_ = (*words("struct_size iteration_limit"), ("smoothness", c_float), *words("reserved allow_folds"))


class FitResult(Sized):
    _fields_ = (
        *words("struct_size iterations"),
        *fields(c_float, "rms_before rms_after median_before median_after largest_before largest_after"),
        *fields(c_float, "ignored kept_rms_before kept_rms_after surface_rms_before surface_rms_after"),
        *fields(c_float, "surface_largest_before surface_largest_after"),
        *words("flipped support_count worse"),
    )


class BakeDesc(Sized):
    _fields_ = (
        *words("struct_size width height padding"),
        ("reach", c_float),
        *words("green_down"),
        *pointers("normals displacements colours scan_images"),
        *words("scan_image_count tile_count"),
        *pointers("tiles"),
        *words("has_tangent_level tangent_level"),
    )


class BakeResult(Sized):
    _fields_ = (*words("struct_size covered_count missed_count overlapping_count"), *fields(c_float, "low high"))


class HeightMap(Structure):
    _fields_ = (*pointers("data"), *words("width height"))


class ColourMap(Structure):
    _fields_ = HeightMap._fields_


class Tangents(Structure):
    _fields_ = pointers("attribute mesh")
