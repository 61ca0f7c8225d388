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

static osd_status fill_buffer(const view_model *m, size_t size, view_buffer *buffer, osd_error *error) {
    const view_device *d = m->device.backend == OSD_BACKEND_CUDA ? &m->device : NULL; /* others gain nothing by it */
    const bool is_indices = buffer == &m->fixed->indices;
    osd_buffer out = {.size_bytes = size};
    osd_device *cpu = NULL;
    APP_TRY(view_buffer_create(d, size, buffer, error));
    APP_TRY(view_buffer_open(d, buffer, &out.handle, error));
    osd_status status = d == NULL ? osd_device_create(m->device.context, NULL, &cpu, error) : OSD_OK;
    if (status == OSD_OK)
        status = osd_drawing_write(m->drawing, d != NULL ? d->device : cpu, is_indices ? &out : NULL,
                                   is_indices ? NULL : &out, error);
    osd_device_destroy(cpu);
    return view_buffer_close(d, buffer, size, status, error);
}

static osd_status make_fixed(view_model *m, const view_model *previous, const osd_drawing_info *info,
                             osd_error *error) {
    if (info->keeps_indices != 0 && info->keeps_uvs != 0) {
        m->fixed = previous->fixed, ++m->fixed->owners;
        return OSD_OK;
    }
    if ((m->fixed = VIEW_NEW(view_fixed, 0)) == NULL) return view_no_memory(error);
    *m->fixed = (view_fixed){.owners = 1};
    APP_TRY(fill_buffer(m, sizeof(uint32_t) * info->index_count, &m->fixed->indices, error));
    return info->has_uvs != 0 ? fill_buffer(m, 2 * sizeof(float) * info->vertex_count, &m->fixed->uvs, error) : OSD_OK;
}

void view_fixed_release(view_fixed *fixed) {
    if (fixed == NULL || --fixed->owners != 0) return;
    view_buffer_destroy(NULL, &fixed->uvs), view_buffer_destroy(NULL, &fixed->indices);
    free(fixed);
}

/* Any cage here may be edited, so `auto` means grids, on the backends that have them. */
static osd_status make_drawing(view_model *m, const view_model *previous, osd_error *error) {
    if (previous != NULL && previous->settings.revision == m->settings.revision)
        return osd_drawing_update(previous->drawing, m->mesh, &m->drawing, error);
    osd_tables_desc desc = m->settings.tables;
    if (desc.method == OSD_METHOD_AUTO && m->device.backend != OSD_BACKEND_VULKAN) desc.method = OSD_METHOD_GRIDS;
    return osd_drawing_create(m->device.context, m->mesh, &desc, &m->drawing, error);
}

osd_status view_uniform_create(view_model *m, const view_model *previous, osd_error *error) {
    const osd_evaluator_desc xyz = {.struct_size = sizeof xyz, .vertex_width = 3};
    osd_drawing_info info = {.struct_size = sizeof info};
    APP_TRY(admit(m, error));
    APP_TRY(make_drawing(m, previous, error));
    APP_TRY(osd_drawing_describe(m->drawing, &info, error));
    APP_TRY(osd_tables_describe(info.tables, &m->tables, error));
    APP_TRY(make_fixed(m, previous, &info, error));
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
