"""The structs of <osd/tessellate.h>."""

from ctypes import Structure, c_float, c_uint64

from ._structs import Buffer, Sized, fields, pointers, words


class CameraDesc(Sized):
    """osd_camera."""

    _fields_ = (
        *words("struct_size"),
        *fields(c_float * 3, "eye target up"),
        ("fov_degrees", c_float),
        *words("width height"),
    )


class Goal(Sized):
    _fields_ = (
        *words("struct_size kind"),
        ("amount", c_float),
        *words("reserved"),
        *pointers("camera"),
        ("rates", Buffer),
    )


class TessellateDesc(Sized):
    _fields_ = (
        *words("struct_size normals"),
        *pointers("goal rules device left_out"),
        ("left_out_count", c_uint64),
        *words("most_triangles spare_bytes_for_triangle"),
    )


class Result(Structure):
    """osd_tessellated."""

    _fields_ = (*pointers("mesh positions normals locations base_faces"), ("looseness", c_float))


class DeviceBuffer(Structure):
    """osd_buffer."""

    _fields_ = tuple(fields(c_uint64, "handle size_bytes allocation"))


class TessellatorDesc(Sized):
    _fields_ = (*words("struct_size split"), *pointers("rules"))


class TessellationFrame(Sized):
    _fields_ = (
        *words("struct_size skip_edits"),
        *pointers("goal"),
        *fields(Buffer, "cage edit_values"),
        *words("vertex_capacity triangle_capacity"),
        *fields(Buffer, "positions normals du dv uvs locations indices base_faces counts"),
    )


class TessellationCounts(Structure):
    _fields_ = (
        *words("index_count instance_count first_index base_vertex first_instance vertex_count coarsened"),
        ("looseness", c_float),
        *fields(c_uint64, "wanted_vertex_count wanted_triangle_count"),
    )
