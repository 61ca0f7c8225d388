/* The surface at a level. */
#include "model.h"

#include <inttypes.h>

/* A position and its normal. UVs have their own buffer, so that a frame writes whole cache lines. */
enum { STRIDE = 6 };

static osd_status admit(const view_model *m, osd_error *error) {
    osd_forecast f = {.struct_size = sizeof f};
    APP_TRY(osd_tables_forecast(m->mesh, &m->settings.tables, &f, error));
    const uint64_t triangles = f.index_count - 2 * f.face_count, limit = osd_context_limit_bytes(m->device.context);
    const uint64_t buffers = (2 * STRIDE + 2) * sizeof(float) * f.vertex_count + 3 * sizeof(uint32_t) * triangles;
    const uint64_t needed = 3 * f.tables_bytes + buffers + 20 * f.vertex_count; /* the last is for refining UVs */
    if (f.within_limits != 0 && needed <= limit && 3 * triangles <= INT32_MAX) return OSD_OK;
    return app_fail(error, OSD_ERROR_LIMIT,
                    "level %u has %" PRIu64 " faces, too many for %" PRIu64 " MiB of memory or for OpenGL",
                    m->settings.tables.level_count, f.face_count, limit >> 20);
}

// NOLINTBEGIN(performance-no-int-to-ptr): the CPU's handles are addresses
static osd_status fill_fixed_buffers(view_model *m, const osd_drawing_info *info, osd_error *error) {
    uint64_t handle = 0;
    APP_TRY(view_buffer_create(NULL, sizeof(uint32_t) * info->index_count, &m->indices, error));
    APP_TRY(view_buffer_open(NULL, &m->indices, &handle, error));
    const osd_status filled =
        osd_drawing_indices(m->drawing, (uint32_t *)(uintptr_t)handle, (size_t)info->index_count, error);
    APP_TRY(view_buffer_close(NULL, &m->indices, m->indices.size, filled, error));
    if (info->has_uvs == 0) return OSD_OK;
    APP_TRY(view_buffer_create(NULL, 2 * sizeof(float) * info->vertex_count, &m->uvs, error));
    APP_TRY(view_buffer_open(NULL, &m->uvs, &handle, error));
    const osd_output uvs = {(float *)(uintptr_t)handle, .length = 2};
    return view_buffer_close(NULL, &m->uvs, m->uvs.size, osd_drawing_uvs(m->drawing, &uvs, error), error);
}
// NOLINTEND(performance-no-int-to-ptr)

osd_status view_uniform_create(view_model *m, osd_error *error) {
    const osd_evaluator_desc xyz = {.struct_size = sizeof xyz, .vertex_width = 3};
    osd_drawing_info info = {.struct_size = sizeof info};
    APP_TRY(admit(m, error));
    APP_TRY(osd_drawing_create(m->device.context, m->mesh, &m->settings.tables, &m->drawing, error));
    APP_TRY(osd_drawing_describe(m->drawing, &info, error));
    APP_TRY(osd_tables_describe(info.tables, &m->tables, error));
    APP_TRY(fill_fixed_buffers(m, &info, error));
    return osd_device_evaluator_create(m->device.device, info.tables, &xyz, &m->evaluator, error);
}

osd_status view_uniform_update(view_model *m, view_geometry *out, osd_error *error) {
    osd_drawing_info info = {.struct_size = sizeof info};
    APP_TRY(osd_drawing_describe(m->drawing, &info, error));
    const size_t size = STRIDE * sizeof(float) * info.vertex_count;
    if (out->vertex_count == 0) { /* the second geometry is made only once the cage moves */
        view_buffer_destroy(&m->device, &out->vertices);
        APP_TRY(view_buffer_create(&m->device, size, &out->vertices, error));
    }
    out->stride = STRIDE, out->vertex_count = info.vertex_count;
    out->face_count = m->tables.face_count, out->face_size = m->tables.face_size;
    for (uint32_t i = 0; i < info.range_count; ++i) out->ranges[out->range_count++] = info.ranges[i];
    uint64_t vertices = 0;
    APP_TRY(view_buffer_open(&m->device, &out->vertices, &vertices, error));
    const osd_device_frame frame = {.struct_size = sizeof frame,
                                    .cage = {m->positions.handle, .length = 3},
                                    .refined = {vertices, 3, STRIDE, 0, 0},
                                    .normals = {vertices, 3, STRIDE, 3, 0}};
    const double start = app_now();
    osd_status status = osd_device_evaluator_run(m->evaluator, &frame, error);
    if (status == OSD_OK) status = osd_device_wait(m->device.device, error);
    out->refining_ms = view_ms_since(start);
    return view_buffer_close(&m->device, &out->vertices, size, status, error);
}
