/* The limit surface, tessellated for the camera. */
#include "model.h"

#define TOLERANCE_PIXELS 0.25f
#define FINE_EDGE_PIXELS 5.0f
#define SLOW_MS 50.0 /* choosing rates for longer than this would make a moving cage stutter */

enum { FIRST_SPARE_TRIANGLES = 1 << 16 }; /* beyond the lowest rates' */

/* For this many triangles beyond the lowest rates'. There are about half as many vertices. */
static osd_status set_capacity(view_model *m, uint32_t spare, osd_error *error) {
    osd_tessellator_info least = {.struct_size = sizeof least};
    APP_TRY(osd_tessellator_describe(m->tessellator, &least, error));
    const uint64_t triangles = (uint64_t)least.least_triangle_count + spare;
    if (triangles > INT32_MAX / 3) return app_fail(error, OSD_ERROR_LIMIT, "the tessellation is too large for OpenGL");
    osd_buffer faces = {0};
    if (m->cage.materials.name_count != 0)
        APP_TRY(osd_buffer_create(m->device.device, sizeof(uint32_t) * triangles, &faces, error));
    osd_buffer_destroy(m->device.device, &m->base_faces);
    m->base_faces = faces;
    m->vertex_capacity = least.least_vertex_count + spare / 3 * 2, m->triangle_capacity = (uint32_t)triangles;
    return OSD_OK;
}

osd_status view_adaptive_create(view_model *m, osd_error *error) {
    const osd_tessellator_desc desc = {sizeof desc, m->cage.face_uvs != NULL ? OSD_SPLIT_BOTH : OSD_SPLIT_CREASES,
                                       &m->settings.tables};
    APP_TRY(osd_tessellator_create(m->device.device, m->mesh, &desc, &m->tessellator, error));
    return set_capacity(m, FIRST_SPARE_TRIANGLES, error);
}

static osd_status make_room(const view_model *m, view_buffer *buffer, size_t size, osd_error *error) {
    if (buffer->size >= size) return OSD_OK;
    view_buffer_destroy(&m->device, buffer);
    const osd_status status = view_buffer_create(&m->device, size, buffer, error);
    if (status != OSD_OK) view_buffer_destroy(&m->device, buffer);
    return status;
}

static osd_status run(view_model *m, const osd_goal *goal, view_geometry *out, osd_tessellation_counts *counts,
                      osd_error *error) {
    const uint32_t stride = out->stride = m->cage.face_uvs != NULL ? 8 : 6;
    uint64_t vertices = 0, indices = 0;
    APP_TRY(make_room(m, &out->vertices, sizeof(float) * stride * m->vertex_capacity, error));
    APP_TRY(make_room(m, &out->indices, 3 * sizeof(uint32_t) * m->triangle_capacity, error));
    APP_TRY(view_buffer_open(&m->device, &out->vertices, &vertices, error));
    osd_status status = view_buffer_open(&m->device, &out->indices, &indices, error);
    const osd_tessellation_frame frame = {.struct_size = sizeof frame,
                                          .goal = goal,
                                          .cage = {m->positions.handle, .length = 3},
                                          .vertex_capacity = m->vertex_capacity,
                                          .triangle_capacity = m->triangle_capacity,
                                          .positions = {vertices, 3, stride, 0, 0},
                                          .normals = {vertices, 3, stride, 3, 0},
                                          .uvs = {vertices, stride - 6, stride, 6, 0},
                                          .indices = {indices, .length = 3},
                                          .base_faces = {m->base_faces.handle, .length = m->base_faces.handle != 0}};
    if (status == OSD_OK) {
        const double start = app_now();
        status = osd_tessellator_run(m->tessellator, &frame, error);
        if (status == OSD_OK) status = osd_tessellator_counts(m->tessellator, counts, error);
        out->refining_ms = view_ms_since(start);
        status = view_buffer_close(&m->device, &out->indices, sizeof(uint32_t) * counts->index_count, status, error);
    }
    return view_buffer_close(&m->device, &out->vertices, sizeof(float) * stride * counts->vertex_count, status, error);
}

static bool has_one_material(const osd_mesh_desc *cage) {
    for (uint32_t face = 1; cage->materials.name_count != 0 && face < cage->face_count; ++face)
        if (cage->materials.faces[face] != cage->materials.faces[0]) return false;
    return true;
}

/* Triangles come in the order of their cage faces, so there are no more runs than faces. */
static osd_status list_ranges(const view_model *m, view_geometry *out, osd_error *error) {
    const osd_labels *materials = &m->cage.materials;
    if (has_one_material(&m->cage)) {
        view_geometry_add(out, materials->name_count != 0 ? materials->faces[0] : OSD_NONE, 3 * out->face_count);
        return OSD_OK;
    }
    uint32_t *faces = VIEW_NEW(uint32_t, out->face_count);
    if (faces == NULL) return view_no_memory(error);
    const osd_status status =
        osd_buffer_read(m->device.device, &m->base_faces, 0, faces, out->face_count * sizeof *faces, error);
    for (uint32_t i = 0; status == OSD_OK && i < out->face_count; ++i)
        view_geometry_add(out, materials->faces[faces[i]], 3);
    free(faces);
    return status;
}

/* When the view wants more than the buffers hold, they grow to half as much again. */
static osd_status choose_rates(view_model *m, const view_frame *frame, view_geometry *out,
                               osd_tessellation_counts *counts, osd_error *error) {
    const osd_camera camera = view_camera_describe(&frame->camera);
    const osd_goal goal = {sizeof goal, frame->is_fine ? OSD_GOAL_EDGE_LENGTH : OSD_GOAL_TOLERANCE,
                           frame->is_fine ? FINE_EDGE_PIXELS : TOLERANCE_PIXELS, .camera = &camera};
    m->rating_ms = 0; /* a failure leaves no rates to keep */
    APP_TRY(run(m, &goal, out, counts, error));
    const uint64_t wanted = counts->wanted_triangle_count / 2 * 3, most = view_most_triangles(m),
                   spare = wanted < most ? wanted : most;
    if (counts->coarsened != 0 && spare > m->triangle_capacity) {
        APP_TRY(set_capacity(m, (uint32_t)spare, error));
        APP_TRY(run(m, &goal, out, counts, error));
    }
    m->rating_ms = out->refining_ms, m->rated = *frame;
    return OSD_OK;
}

osd_status view_adaptive_update(view_model *m, const view_frame *frame, view_geometry *out, osd_error *error) {
    osd_tessellation_counts counts = {0};
    const bool keeps_rates = frame->is_passing && m->rating_ms > SLOW_MS && frame->is_fine == m->rated.is_fine &&
                             view_cameras_agree(&frame->camera, &m->rated.camera);
    APP_TRY(keeps_rates ? run(m, NULL, out, &counts, error) : choose_rates(m, frame, out, &counts, error));
    out->vertex_count = counts.vertex_count, out->face_count = counts.index_count / 3, out->face_size = 3;
    out->is_coarsened = counts.coarsened != 0;
    return list_ranges(m, out, error);
}
