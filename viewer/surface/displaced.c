/* The displaced surface, which the CPU makes whole, just as it would for a file. */
#include "model.h"
#include "whole.h"

#define EDGE_PIXELS 3.0f /* a map has detail where the surface is flat, so a tolerance would miss it */

enum { STRIDE = 8 };

/* Gives a corner one index over position, normal and UV. The vertex of its normal's number serves, unless that is
 * already another's, as across a seam. */
static uint32_t place_corner(const osd_mesh_desc *mesh, size_t corner, uint32_t *owners, uint32_t *count) {
    uint32_t vertex = mesh->face_normals[corner];
    const uint32_t owner = owners[vertex];
    if (owner != OSD_NONE &&
        (mesh->face_vertices[owner] != mesh->face_vertices[corner] || mesh->face_uvs[owner] != mesh->face_uvs[corner]))
        vertex = (*count)++;
    if (vertex != mesh->face_normals[corner] || owner == OSD_NONE) owners[vertex] = (uint32_t)corner;
    return vertex;
}

static uint32_t size_of(const osd_mesh_desc *mesh, uint32_t face) {
    return mesh->face_sizes != NULL ? mesh->face_sizes[face] : mesh->face_size;
}

/* `owners` gets a corner of each vertex. */
static void list_triangles(const osd_mesh_desc *mesh, uint32_t *owners, uint32_t *indices, view_geometry *out) {
    out->vertex_count = (uint32_t)mesh->normal_count;
    memset(owners, 0xFF, out->vertex_count * sizeof *owners);
    size_t corner = 0;
    for (uint32_t face = 0; face < mesh->face_count; ++face) {
        const uint32_t size = size_of(mesh, face), first = place_corner(mesh, corner++, owners, &out->vertex_count);
        uint32_t last = place_corner(mesh, corner++, owners, &out->vertex_count);
        for (uint32_t i = 2; i < size; ++i, indices += 3) {
            indices[0] = first, indices[1] = last;
            indices[2] = last = place_corner(mesh, corner++, owners, &out->vertex_count);
        }
        view_geometry_add(out, mesh->materials.name_count != 0 ? mesh->materials.faces[face] : OSD_NONE,
                          3 * (size - 2));
    }
}

static osd_status upload_vertices(const osd_mesh_desc *mesh, const uint32_t *owners, view_geometry *out,
                                  osd_error *error) {
    float *vertices = VIEW_NEW(float, STRIDE *(size_t)out->vertex_count);
    if (vertices == NULL) return view_no_memory(error);
    for (size_t i = 0; i < out->vertex_count; ++i) {
        if (owners[i] == OSD_NONE) continue;
        memcpy(vertices + STRIDE * i, mesh->positions + 3 * (size_t)mesh->face_vertices[owners[i]], 3 * sizeof(float));
        memcpy(vertices + STRIDE * i + 3, mesh->normals + 3 * (size_t)mesh->face_normals[owners[i]], 3 * sizeof(float));
        memcpy(vertices + STRIDE * i + 6, mesh->uvs + 2 * (size_t)mesh->face_uvs[owners[i]], 2 * sizeof(float));
    }
    const osd_status status =
        view_buffer_upload(vertices, sizeof(float) * STRIDE * out->vertex_count, &out->vertices, error);
    free(vertices);
    return status;
}

static osd_status upload(const osd_mesh_desc *mesh, view_geometry *out, osd_error *error) {
    size_t corner_count = 0;
    for (uint32_t face = 0; face < mesh->face_count; ++face) corner_count += size_of(mesh, face);
    const size_t index_count = 3 * (corner_count - 2 * (size_t)mesh->face_count);
    if (index_count > INT32_MAX) return app_fail(error, OSD_ERROR_LIMIT, "the displaced mesh is too large for OpenGL");
    uint32_t *owners = VIEW_NEW(uint32_t, mesh->normal_count + corner_count),
             *indices = VIEW_NEW(uint32_t, index_count);
    osd_status status = owners != NULL && indices != NULL ? OSD_OK : view_no_memory(error);
    view_buffer_destroy(NULL, &out->vertices), view_buffer_destroy(NULL, &out->indices);
    out->stride = STRIDE, out->face_count = mesh->face_count,
    out->face_size = mesh->face_sizes == NULL ? mesh->face_size : 0;
    if (status == OSD_OK) list_triangles(mesh, owners, indices, out);
    if (status == OSD_OK) status = upload_vertices(mesh, owners, out, error);
    if (status == OSD_OK) status = view_buffer_upload(indices, index_count * sizeof *indices, &out->indices, error);
    free(owners), free(indices);
    return status;
}

osd_status view_displaced_update(view_model *m, const view_frame *frame, view_geometry *out, osd_error *error) {
    const double start = app_now();
    const osd_camera camera = view_camera_describe(&frame->camera);
    const osd_goal goal = {sizeof goal, OSD_GOAL_EDGE_LENGTH, EDGE_PIXELS, .camera = &camera};
    const view_whole_desc desc = {&m->settings.tables, m->settings.adaptive ? &goal : NULL, view_most_triangles(m) / 2,
                                  frame->heights, .keeps_normals = frame->keeps_normals};
    osd_mesh_desc posed = m->cage;
    osd_mesh *cage = NULL;
    view_whole whole;
    posed.positions = frame->positions;
    APP_TRY(osd_mesh_create(m->device.context, &posed, &cage, error));
    osd_status status = view_whole_make(m->device.context, cage, &desc, &whole, error);
    out->refining_ms = view_ms_since(start);
    out->is_coarsened = whole.tessellated != NULL && whole.tessellated->looseness > 1;
    if (status == OSD_OK) status = upload(whole.mesh, out, error);
    view_whole_free(&whole);
    osd_mesh_destroy(cage);
    return status;
}
