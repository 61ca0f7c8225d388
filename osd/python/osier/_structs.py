"""The structs of the core's headers, and what those of the others are made with.

tests/python/test_structs.py compares each with the compiler's. It finds the C name in the class's docstring, or else
makes it from the class's own.
"""

from ctypes import CFUNCTYPE, Structure, c_char, c_char_p, c_float, c_uint32, c_uint64, c_void_p, sizeof
from typing import Any


def fields(kind: type, names: str) -> list[tuple[str, type]]:
    return [(name, kind) for name in names.split()]


def words(names: str) -> list[tuple[str, type]]:
    return fields(c_uint32, names)


def pointers(names: str) -> list[tuple[str, type]]:
    return fields(c_void_p, names)


class Sized(Structure):
    """A struct that may grow, and so starts with its size."""

    def __init__(self, **values: Any) -> None:
        super().__init__(sizeof(self), **values)


class Error(Structure):
    _fields_ = (*words("status line"), ("message", c_char * 504))


Warn = CFUNCTYPE(None, c_void_p, c_char_p)


class ContextDesc(Sized):
    _fields_ = (
        *words("struct_size thread_count"),
        ("limit_bytes", c_uint64),
        *pointers("allocate release user"),
        *words("simd reserved"),
        *pointers("parallel_for progress"),
        ("warn", Warn),
        ("asset_root", c_char_p),
    )


class AttributeDesc(Structure):
    """osd_attribute."""

    _fields_ = (
        ("name", c_char_p),
        *words("domain interpolation role width"),
        ("value_count", c_uint64),
        *pointers("values indices"),
    )


class Labels(Structure):
    _fields_ = (*pointers("names faces"), ("name_count", c_uint64))


class MeshDesc(Sized):
    _fields_ = (
        *words("struct_size vertex_count face_count face_size"),
        *pointers("positions face_sizes face_vertices uvs face_uvs creases sharp_vertices holes"),
        *pointers("edits edit_children edit_values"),
        *words("uv_count crease_count sharp_vertex_count hole_count edit_count edit_child_count edit_value_count"),
        *words("boundary creasing triangles uv_interpolation material_library_count"),
        *pointers("material_libraries"),
        *fields(Labels, "objects groups materials"),
        *pointers("colours normals face_normals"),
        ("normal_count", c_uint64),
        *pointers("attributes"),
        ("attribute_count", c_uint64),
        *pointers("folder texture_files"),
        ("texture_file_count", c_uint64),
        *words("has_scheme scheme"),
        *pointers("double_positions colour_image normal_image"),
    )


class PrepareDesc(Sized):
    _fields_ = (
        *words("struct_size weld"),
        ("crease_angle_degrees", c_float),
        *words("hard_edges ignore_normals quads"),
        *pointers("weld_groups smoothing_groups"),
        ("ignore_looks", c_uint64),
    )


class SceneMeshInfo(Sized):
    _fields_ = (
        *words("struct_size has_normals"),
        ("name", c_char_p),
        *pointers("transforms"),
        ("transform_count", c_uint64),
    )


class SurveyInfo(Sized):
    _fields_ = (*words("struct_size piece_count coincident_vertex_count"),)


class Channel(Structure):
    _fields_ = (*pointers("face_values"), *words("value_count interpolation"))


class TablesDesc(Sized):
    _fields_ = (
        *words(
            "struct_size level_count scheme method boundary creasing triangles varying limit tangents split reserved"
        ),
        ("channel", Channel),
    )


class TablesInfo(Sized):
    _fields_ = (
        *words("struct_size cage_vertex_count vertex_count face_count"),
        *fields(c_uint64, "index_count table_bytes"),
        *words("face_size method leap_levels matrix_count"),
    )


class Buffer(Structure):
    """osd_view."""

    _fields_ = (("buffer", c_uint64), *words("length stride"), *fields(c_uint64, "offset size"))


class Frame(Sized):
    """osd_device_frame."""

    _fields_ = (
        *words("struct_size skip_edits"),
        *fields(Buffer, "cage refined cage_varying refined_varying"),
        *fields(Buffer, "du dv normals edit_values fixed refined_fixed"),
    )


class Gradient(Sized):
    """osd_device_gradient."""

    _fields_ = (*words("struct_size skip_edits"), *fields(Buffer, "refined cage"))


class EvaluatorDesc(Sized):
    _fields_ = tuple(words("struct_size order vertex_width varying_width gradients transposed"))


class MultiplierDesc(Sized):
    _fields_ = (*words("struct_size order output backwards"),)


class WeightMatrix(Structure):
    _fields_ = (*words("row_count column_count"), *pointers("starts weights"))


class PointerFrame(Sized):
    """osd_frame. Its inputs and outputs have the layout of a view."""

    _fields_ = (
        *words("struct_size skip_edits"),
        *fields(Buffer, "cage refined cage_varying refined_varying"),
        *pointers("edit_values"),
        *fields(Buffer, "du dv normals fixed refined_fixed"),
    )


class SurfaceInfo(Sized):
    _fields_ = (
        *words("struct_size cage_vertex_count cage_face_count face_count"),
        ("table_bytes", c_uint64),
        *pointers("first_faces"),
    )


class SamplerDesc(Sized):
    _fields_ = tuple(words("struct_size width gradients"))


class Batch(Sized):
    _fields_ = (
        *words("struct_size count"),
        *pointers("locations"),
        *fields(Buffer, "value du dv duu duv dvv"),
        *pointers("outer faces uvs"),
    )


class BatchGradient(Sized):
    _fields_ = (
        *words("struct_size count"),
        *pointers("locations"),
        *fields(Buffer, "value du dv duu duv dvv cage"),
        ("skip_edits", c_uint64),
        *pointers("faces uvs"),
    )


class DeviceDesc(Sized):
    _fields_ = (*words("struct_size backend index reserved"), ("queue", c_uint64))


class DeviceInfo(Sized):
    _fields_ = (*words("struct_size shares_host_memory"), ("free_bytes", c_uint64), ("name", c_char * 256))


class RefinerDesc(Sized):
    _fields_ = (
        *words("struct_size normals limit_corners attributes_only keep_tables reference"),
        *pointers("tables device left_out"),
        ("left_out_count", c_uint64),
    )


class RefinerResult(Sized):
    _fields_ = (*words("struct_size method"), *pointers("mesh positions normals"))
