#include "model.h"

enum {
    MOST_TRIANGLES = 1 << 23,
    BYTES_FOR_TRIANGLE = 64 /* in both geometries */
};

static osd_status build(const view_cage *cage, const float *values, const view_model *previous, view_model *m,
                        osd_error *error) {
    const view_settings *s = &m->settings;
    osd_forecast checked = {.struct_size = sizeof checked};
    APP_TRY(osd_tables_forecast(cage->original, &s->tables, &checked, error)); /* which knows the file's lines */
    APP_TRY(view_cage_mesh(cage, values, NULL, &m->mesh, error));
    APP_TRY(osd_mesh_describe(m->mesh, &m->cage, error));
    APP_TRY(view_device_open(cage->context, s->backend, s->device, &m->device, error));
    for (size_t i = 0; i < 2; ++i)
        if ((m->geometries[i].ranges = VIEW_NEW(osd_draw_range, m->cage.face_count)) == NULL)
            return view_no_memory(error);
    if (s->displaces) return OSD_OK;
    APP_TRY(osd_buffer_create(m->device.device, 3 * sizeof(float) * m->cage.vertex_count, &m->positions, error));
    return s->adaptive ? view_adaptive_create(m, error) : view_uniform_create(m, previous, error);
}

osd_status view_model_create(const view_cage *cage, const float *values, const view_settings *settings,
                             const view_model *previous, view_model **out, osd_error *error) {
    const double start = app_now();
    view_model *m = *out = VIEW_NEW(view_model, 0);
    if (m == NULL) return view_no_memory(error);
    *m = (view_model){
        .settings = *settings, .cage = {.struct_size = sizeof m->cage}, .tables = {.struct_size = sizeof m->tables}};
    const osd_status status = build(cage, values, previous, m, error);
    m->setup_ms = view_ms_since(start);
    if (status != OSD_OK) view_model_destroy(m), *out = NULL;
    return status;
}

void view_model_destroy(view_model *m) {
    if (m == NULL) return;
    for (view_geometry *g = m->geometries; g < m->geometries + 2; ++g)
        view_buffer_destroy(&m->device, &g->vertices), view_buffer_destroy(&m->device, &g->indices), free(g->ranges);
    view_fixed_release(m->fixed);
    osd_buffer_destroy(m->device.device, &m->positions);
    osd_buffer_destroy(m->device.device, &m->base_faces);
    osd_tessellator_destroy(m->tessellator);
    osd_device_evaluator_destroy(m->evaluator);
    osd_device_destroy(m->device.device);
    osd_drawing_destroy(m->drawing);
    osd_mesh_destroy(m->mesh);
    free(m);
}

osd_status view_model_update(view_model *m, const view_frame *frame, osd_error *error) {
    view_geometry *out = &m->geometries[1 - m->shown];
    const double start = app_now();
    out->range_count = 0;
    if (m->settings.displaces) {
        APP_TRY(view_displaced_update(m, frame, out, error));
    } else {
        APP_TRY(osd_buffer_write(m->device.device, &m->positions, 0, frame->positions, (size_t)m->positions.size_bytes,
                                 error));
        APP_TRY(m->settings.adaptive ? view_adaptive_update(m, frame, out, error) : view_uniform_update(m, out, error));
    }
    out->sharing_ms = view_ms_since(start) - out->refining_ms;
    return OSD_OK;
}

void view_geometry_add(view_geometry *g, uint32_t material, uint32_t index_count) {
    const osd_draw_range last = g->range_count != 0 ? g->ranges[g->range_count - 1] : (osd_draw_range){0};
    if (g->range_count == 0 || last.material != material)
        g->ranges[g->range_count++] = (osd_draw_range){last.first_index + last.index_count, 0, material, 0};
    g->ranges[g->range_count - 1].index_count += index_count;
}

/* Within a quarter of the memory. */
uint32_t view_most_triangles(const view_model *m) {
    const uint64_t affordable = osd_context_limit_bytes(m->device.context) / 4 / BYTES_FOR_TRIANGLE;
    return affordable < MOST_TRIANGLES ? (uint32_t)affordable : MOST_TRIANGLES;
}
