/* Checks a mesh once, at the public boundary, so that all later code can trust its indices. */
#include "mesh/mesh.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void osd_blame(osd_error *error, const osd_origin *origin, osd_item item, uint32_t index, const char *format, ...) {
    static const char *const names[OSD_ITEM_KINDS] = {"face", "crease", "sharp vertex", "hole", "edit"};
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (origin->lines[item] != NULL)
        osd_error_set(error, OSD_ERROR_INPUT, origin->file, origin->lines[item][index], "%s", cause);
    else
        osd_error_set(error, OSD_ERROR_INPUT, origin->file, 0, "%s %u: %s", names[item], index, cause);
}

osd_status osd_faces_check(const osd_mesh_desc *desc, const osd_origin *origin, uint64_t *corner_count,
                           osd_error *error) {
    if (desc->face_count != 0 && desc->face_vertices == NULL)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "face_vertices is NULL");
    uint64_t corner = 0;
    for (uint32_t face = 0; face < desc->face_count; ++face) {
        const uint32_t size = osd_desc_face_size(desc, face);
        if (size < 3) return OSD_BLAME(error, origin, OSD_ITEM_FACE, face, "a face needs 3 corners, not %u", size);
        for (const uint64_t end = corner + size; corner < end; ++corner)
            if (desc->face_vertices[corner] >= desc->vertex_count)
                return OSD_BLAME(error, origin, OSD_ITEM_FACE, face, "the face uses vertex %u, but the mesh has %u",
                                 desc->face_vertices[corner], desc->vertex_count);
    }
    *corner_count = corner;
    return OSD_OK;
}

/* Runs before any index is read. */
static osd_status check_counts(const osd_mesh_desc *desc, const osd_origin *origin, osd_error *error) {
    if (desc->face_count == 0) return OSD_FAIL_AT(error, OSD_ERROR_INPUT, origin->file, 0, "the mesh has no faces");
    uint64_t corners = (uint64_t)desc->face_count * (desc->face_sizes == NULL ? desc->face_size : 3);
    if (desc->face_sizes != NULL && corners <= OSD_MAX_ELEMENTS) {
        corners = 0;
        for (uint32_t face = 0; face < desc->face_count; ++face) corners += desc->face_sizes[face];
    }
    if (desc->vertex_count > OSD_MAX_ELEMENTS || corners > OSD_MAX_ELEMENTS)
        return OSD_FAIL_AT(error, OSD_ERROR_LIMIT, origin->file, 0,
                           "%u vertices and %" PRIu64 " face corners are past the limit of %u each", desc->vertex_count,
                           corners, OSD_MAX_ELEMENTS);
    const struct {
        const char *name;
        bool missing;
    } arrays[] = {
        {"uvs", desc->uv_count != 0 && desc->uvs == NULL},
        {"creases", desc->crease_count != 0 && desc->creases == NULL},
        {"sharp_vertices", desc->sharp_vertex_count != 0 && desc->sharp_vertices == NULL},
        {"holes", desc->hole_count != 0 && desc->holes == NULL},
        {"edits", desc->edit_count != 0 && desc->edits == NULL},
        {"edit_children", desc->edit_child_count != 0 && desc->edit_children == NULL},
        {"edit_values", desc->edit_value_count != 0 && desc->edit_values == NULL},
    };
    for (size_t i = 0; i < OSD_COUNT_OF(arrays); ++i)
        if (arrays[i].missing)
            return OSD_FAIL(error, OSD_ERROR_INPUT, "%s is NULL, but its count is not 0", arrays[i].name);
    return OSD_OK;
}

osd_status osd_finite_check(const float *values, uint32_t count, uint32_t width, const char *name,
                            const osd_origin *origin, osd_error *error) {
    const uint64_t first = osd_first_not_finite(values, count, width);
    return first == count
               ? OSD_OK
               : OSD_FAIL_AT(error, OSD_ERROR_INPUT, origin->file, 0, "%.80s %" PRIu64 " is not finite", name, first);
}

static osd_status check_tags(const osd_mesh_desc *desc, const osd_origin *origin, osd_error *error) {
    for (uint32_t i = 0; i < desc->crease_count; ++i) {
        const osd_crease crease = desc->creases[i];
        if (osd_max(crease.from, crease.to) >= desc->vertex_count)
            return OSD_BLAME(error, origin, OSD_ITEM_CREASE, i,
                             "the crease uses vertex %u, but the mesh has %u, counted from 0",
                             osd_max(crease.from, crease.to), desc->vertex_count);
        if (isnan(crease.sharpness)) return OSD_BLAME(error, origin, OSD_ITEM_CREASE, i, "the sharpness is NaN");
    }
    for (uint32_t i = 0; i < desc->sharp_vertex_count; ++i) {
        const osd_sharp_vertex sharp = desc->sharp_vertices[i];
        if (sharp.vertex >= desc->vertex_count)
            return OSD_BLAME(error, origin, OSD_ITEM_SHARP_VERTEX, i,
                             "the corner is vertex %u, but the mesh has %u, counted from 0", sharp.vertex,
                             desc->vertex_count);
        if (isnan(sharp.sharpness)) return OSD_BLAME(error, origin, OSD_ITEM_SHARP_VERTEX, i, "the sharpness is NaN");
    }
    for (uint32_t i = 0; i < desc->hole_count; ++i)
        if (desc->holes[i] >= desc->face_count)
            return OSD_BLAME(error, origin, OSD_ITEM_HOLE, i,
                             "the hole is face %u, but the mesh has %u, counted from 0", desc->holes[i],
                             desc->face_count);
    if ((uint32_t)desc->boundary > OSD_BOUNDARY_CORNER || (uint32_t)desc->creasing > OSD_CREASING_CHAIKIN ||
        (uint32_t)desc->triangles > OSD_TRIANGLES_SMOOTH || (uint32_t)desc->uv_interpolation > OSD_UV_ALL)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "boundary, creasing, triangles or uv_interpolation is unknown");
    return OSD_OK;
}

/* The steps of a path depend on the scheme, and are checked with it. */
static osd_status check_edits(const osd_mesh_desc *desc, const osd_origin *origin, osd_error *error) {
    for (uint32_t i = 0; i < desc->edit_count; ++i) {
        const osd_edit edit = desc->edits[i];
        if ((uint32_t)edit.target > OSD_EDIT_FACE_HOLE || (uint32_t)edit.op > OSD_EDIT_SUBTRACT)
            return OSD_BLAME(error, origin, OSD_ITEM_EDIT, i, "the target or the operation is unknown");
        if (edit.face >= desc->face_count)
            return OSD_BLAME(error, origin, OSD_ITEM_EDIT, i,
                             "the edit's path starts at face %u, but the mesh has %u, counted from 0", edit.face,
                             desc->face_count);
        const bool is_value = edit.target == OSD_EDIT_VERTEX_VALUE;
        if (is_value && (edit.width == 0 || (uint64_t)edit.offset + edit.width > OSD_MAX_WIDTH))
            return OSD_BLAME(error, origin, OSD_ITEM_EDIT, i, "width is 0, or offset + width is past %u",
                             OSD_MAX_WIDTH);
        const uint64_t values = is_value ? edit.width : edit.target != OSD_EDIT_FACE_HOLE;
        if ((uint64_t)edit.first_child + edit.level > desc->edit_child_count ||
            edit.first_value + values > desc->edit_value_count)
            return OSD_BLAME(error, origin, OSD_ITEM_EDIT, i, "it reaches past edit_children or edit_values");
    }
    return osd_finite_check(desc->edit_values, desc->edit_value_count, 1, "edit value", origin, error);
}

osd_status osd_name_list_check(const char *const *names, uint64_t count, const char *field, osd_error *error) {
    for (uint64_t i = 0; i < count; ++i)
        if (names == NULL || names[i] == NULL) return OSD_FAIL(error, OSD_ERROR_INPUT, "a name in %s is NULL", field);
    return OSD_OK;
}

static osd_status check_labels(const osd_labels *labels, uint32_t face_count, const char *field, osd_error *error) {
    if (labels->name_count != 0 && labels->faces == NULL)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "%s has names, but its faces are NULL", field);
    for (uint32_t face = 0; labels->faces != NULL && face < face_count; ++face)
        if (labels->faces[face] != OSD_NONE && labels->faces[face] >= labels->name_count)
            return OSD_FAIL(error, OSD_ERROR_INPUT, "face %u: %s has no name %u", face, field, labels->faces[face]);
    return osd_name_list_check(labels->names, labels->name_count, field, error);
}

osd_status osd_names_check(const osd_mesh_desc *desc, osd_error *error) {
    OSD_TRY(check_labels(&desc->objects, desc->face_count, "objects", error));
    OSD_TRY(check_labels(&desc->groups, desc->face_count, "groups", error));
    OSD_TRY(check_labels(&desc->materials, desc->face_count, "materials", error));
    OSD_TRY(osd_name_list_check(desc->texture_files, desc->texture_file_count, "texture_files", error));
    return osd_name_list_check(desc->material_libraries, desc->material_library_count, "material_libraries", error);
}

static osd_status pause_if_large(const osd_mesh_desc *desc, osd_progress *progress, osd_error *error) {
    enum { LARGE = 1 << 16 };
    const bool large = osd_max(desc->vertex_count, desc->face_count) >= LARGE;
    return !large || osd_progress_at(progress, 0) ? OSD_OK : OSD_CANCELLED(error);
}

osd_status osd_mesh_check(const osd_mesh_desc *desc, const osd_origin *origin, osd_progress *progress,
                          uint32_t *corner_count, osd_error *error) {
    uint64_t corners = 0;
    OSD_TRY(pause_if_large(desc, progress, error));
    OSD_TRY(check_counts(desc, origin, error));
    OSD_TRY(osd_faces_check(desc, origin, &corners, error));
    *corner_count = (uint32_t)corners;
    OSD_TRY(pause_if_large(desc, progress, error));
    OSD_TRY(osd_finite_check(desc->positions, desc->vertex_count, 3, "position", origin, error));
    OSD_TRY(pause_if_large(desc, progress, error));
    OSD_TRY(check_tags(desc, origin, error));
    OSD_TRY(check_edits(desc, origin, error));
    return osd_names_check(desc, error);
}
