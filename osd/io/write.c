/* Checks a mesh that is to be written, and hands it to its format. */
#include "io/writer/writer.h"

#include <inttypes.h>

static const osd_format_writer *const formats[] = {[OSD_FORMAT_OBJ] = &osd_obj_writer,
                                                   [OSD_FORMAT_PLY] = &osd_ply_writer,
                                                   [OSD_FORMAT_GLB] = &osd_glb_writer,
                                                   [OSD_FORMAT_STL] = &osd_stl_writer,
                                                   [OSD_FORMAT_GLTF] = &osd_gltf_writer};

static osd_status check_values(const char *path, const char *name, const float *values, uint64_t count, uint32_t width,
                               osd_error *error) {
    const uint64_t first = osd_first_not_finite(values, count, width);
    if (first == count) return OSD_OK;
    return OSD_FAIL_AT(error, OSD_ERROR_INPUT, path, 0,
                       "not written, since %.80s %" PRIu64 " is NaN or too large for a float", name, first);
}

/* Reads nothing in the arrays. Without faces, values at corners have no place. */
static osd_status read_desc(const osd_mesh_desc *given, osd_format format, osd_mesh_desc *d, osd_writer *w) {
    OSD_TRY(OSD_STRUCT_READ(osd_mesh_desc, materials, d, given, w->error));
    if ((uint32_t)format >= OSD_COUNT_OF(formats)) return OSD_FAIL(w->error, OSD_ERROR_INPUT, "the format is unknown");
    if (osd_max(osd_max(d->vertex_count, d->face_count), d->uv_count) > OSD_MAX_ELEMENTS ||
        d->normal_count > OSD_MAX_ELEMENTS)
        return OSD_FAIL_AT(w->error, OSD_ERROR_LIMIT, w->draft.path, 0,
                           "the limit is %u vertices, and as many faces, UVs and normals", OSD_MAX_ELEMENTS);
    osd_attributes all;
    OSD_TRY(osd_attributes_gather(d, w->pool, &all, w->error));
    w->attributes = (osd_attributes){all.items, 0};
    for (uint32_t i = 0; i < all.count; ++i)
        if (d->face_count != 0 || all.items[i].domain == OSD_DOMAIN_VERTEX)
            all.items[w->attributes.count++] = all.items[i];
    osd_attributes_spread(w->attributes, d);
    w->mesh = d, w->more_corner_bytes = formats[format]->more_corner_bytes;
    return OSD_OK;
}

static osd_status check(osd_writer *w, osd_format format) {
    const osd_mesh_desc *d = w->mesh;
    const osd_origin origin = {.file = w->draft.path};
    OSD_REQUIRE(d->positions, w->error);
    if (d->face_count != 0 || format == OSD_FORMAT_GLB || format == OSD_FORMAT_GLTF)
        OSD_TRY(osd_faces_check(d, &origin, &w->corner_count, w->error));
    OSD_TRY(osd_attributes_check_indices(w->attributes, w->corner_count, w->error));
    OSD_TRY(check_values(origin.file, "vertex", d->positions, d->vertex_count, 3, w->error));
    for (const osd_attribute *a = w->attributes.items; a < w->attributes.items + w->attributes.count; ++a)
        OSD_TRY(check_values(origin.file, osd_attribute_noun(a), a->values, a->value_count, a->width, w->error));
    uint32_t corners = 0;
    osd_progress progress = {w->pool->context, OSD_STAGE_WRITING, .to = 1};
    if ((d->crease_count | d->sharp_vertex_count | d->hole_count) != 0)
        return osd_mesh_check(d, &origin, &progress, &corners, w->error);
    return osd_names_check(d, w->error);
}

/* Only OBJ has tags, and we write none for edits. */
static void warn_of_tags(const osd_context *context, const char *path, osd_format format, const osd_mesh_desc *d) {
    if (format != OSD_FORMAT_OBJ && (d->crease_count | d->sharp_vertex_count) != 0)
        osd_warn_at(context, path, 0,
                    "the creases and sharp corners, which further subdivision would need, are left out; write .obj");
    if (format != OSD_FORMAT_OBJ && d->hole_count != 0)
        osd_warn_at(context, path, 0, "the tags of holes are left out, so those are plain faces; write .obj");
    if (d->edit_count != 0) osd_warn_at(context, path, 0, "the hierarchical edits are left out");
}

osd_status osd_file_write(osd_context *context, const char *path, osd_format format, const osd_mesh_desc *mesh,
                          osd_error *error) {
    OSD_REQUIRE(context, error);
    OSD_REQUIRE(path, error);
    osd_mesh_desc desc;
    osd_pool pool = {.context = context};
    osd_writer writer = {.pool = &pool, .error = error, .draft = {.path = path}};
    osd_status status = read_desc(mesh, format, &desc, &writer);
    if (status == OSD_OK) status = check(&writer, format);
    if (status == OSD_OK) status = osd_writer_run(&writer, path, formats[format]->write);
    if (status == OSD_OK) warn_of_tags(context, path, format, &desc);
    osd_pool_free(pool);
    return status;
}

osd_status osd_file_forecast(osd_context *context, osd_format format, const osd_mesh_desc *mesh, uint64_t *memory_bytes,
                             osd_error *error) {
    OSD_REQUIRE(context, error);
    OSD_REQUIRE(memory_bytes, error);
    osd_mesh_desc desc;
    osd_pool pool = {.context = context};
    osd_writer writer = {.pool = &pool, .error = error};
    osd_status status = read_desc(mesh, format, &desc, &writer);
    *memory_bytes = 0;
    if (status == OSD_OK) {
        /* Faces of several sizes are counted as triangles, so that no mesh is refused that would fit. */
        writer.corner_count = (uint64_t)desc.face_count * (desc.face_sizes != NULL ? 3 : osd_max(3, desc.face_size));
        if (formats[format]->forecast != NULL) status = formats[format]->forecast(&writer, memory_bytes);
        *memory_bytes += osd_writer_size_chunks(&writer, context);
    }
    osd_pool_free(pool);
    return status;
}
