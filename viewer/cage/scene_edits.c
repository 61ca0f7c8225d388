/* Each instance of a mesh is a run of the whole's vertices and a run of its faces, in the mesh's own order. */
#include "scene_edits.h"

#include <cglm/cglm.h>
#include <osd/services.h>

typedef struct instance {
    const view_cage *whole, *own;
    const float *rest, *values;
    const double *transform;
    uint32_t first_vertex;
} instance;

/* By the same arithmetic as the reader's, so to the bit. */
static bool has_vertices(const instance *at) {
    const double *m = at->transform;
    for (size_t i = 0; i < 3 * (size_t)at->own->mesh.vertex_count; ++i) {
        const float *p = at->own->first + i / 3 * 3;
        const size_t row = i % 3;
        const double moved =
            m[row] * (double)p[0] + m[4 + row] * (double)p[1] + m[8 + row] * (double)p[2] + m[12 + row];
        if ((float)moved != at->rest[3 * (size_t)at->first_vertex + i]) return false;
    }
    return true;
}

static uint32_t edge_in_whole(const instance *at, uint32_t edge) {
    const uint32_t *ends = at->own->topology.edges[edge].ends;
    return view_edge_between(&at->whole->topology, at->first_vertex + ends[0], at->first_vertex + ends[1]);
}

/* Sets `first_vertex`, and gives the first face; or OSD_NONE if the instance is not in the whole. */
static uint32_t locate(instance *at) {
    const view_topology *whole = &at->whole->topology, *own = &at->own->topology;
    for (at->first_vertex = 0; at->first_vertex + own->counts[VIEW_VERTEX] <= whole->counts[VIEW_VERTEX];
         ++at->first_vertex) {
        if (!has_vertices(at)) continue;
        uint32_t first_face = OSD_NONE, edge = 0;
        for (uint32_t found = 0; edge < own->counts[VIEW_EDGE] && (found = edge_in_whole(at, edge)) != OSD_NONE; ++edge)
            for (size_t side = 0; side < 2; ++side)
                if (whole->edges[found].faces[side] < first_face) first_face = whole->edges[found].faces[side];
        const uint32_t end_vertex = at->first_vertex + own->counts[VIEW_VERTEX];
        if (edge == own->counts[VIEW_EDGE] && whole->starts[end_vertex] - whole->starts[at->first_vertex] == 2 * edge)
            return first_face;
    }
    return OSD_NONE;
}

/* Sets each of the mesh's values that the instance has changed. True if there were any. */
static bool take_edits(const instance *at, uint32_t first_face) {
    const view_cage *own = at->own;
    mat3 linear, inverse;
    bool is_edited = false;
    for (size_t i = 0; i < 9; ++i) linear[i / 3][i % 3] = (float)at->transform[i / 3 * 4 + i % 3];
    glm_mat3_inv(linear, inverse);
    for (size_t vertex = 0; vertex < own->mesh.vertex_count && glm_mat3_det(linear) != 0; ++vertex) {
        const size_t start = 3 * (at->first_vertex + vertex);
        vec3 shift, own_shift;
        for (size_t i = 0; i < 3; ++i) shift[i] = at->values[start + i] - at->rest[start + i];
        if (glm_vec3_eq(shift, 0)) continue;
        glm_mat3_mulv(inverse, shift, own_shift), is_edited = true;
        glm_vec3_add(own->first + 3 * vertex, own_shift, own->values + 3 * vertex);
    }
    for (view_element kind = VIEW_VERTEX; kind < VIEW_ELEMENTS; ++kind)
        for (uint32_t i = 0; i < own->topology.counts[kind]; ++i) {
            const uint32_t there = kind == VIEW_VERTEX ? at->first_vertex + i
                                   : kind == VIEW_EDGE ? edge_in_whole(at, i)
                                                       : first_face + i;
            const float tag = at->values[view_tags_start(at->whole, kind) + there];
            if (tag != own->first[view_tags_start(own, kind) + i]) view_tags(own, kind)[i] = tag, is_edited = true;
        }
    return is_edited;
}

osd_status view_scene_cage(osd_scene *scene, uint32_t index, const view_cage *whole, const float *rest,
                           const float *values, osd_mesh **out, osd_error *error) {
    osd_scene_mesh_info info = {.struct_size = sizeof info};
    osd_mesh *mesh = *out = NULL;
    view_cage *own = NULL;
    APP_TRY(osd_scene_describe_mesh(scene, index, &info, error));
    APP_TRY(osd_scene_cage(scene, index, &mesh, error));
    if (mesh == NULL) return OSD_OK;
    APP_TRY(view_cage_create(whole->context, mesh, NULL, 0, &own, error));
    osd_status status = OSD_OK;
    bool is_edited = false;
    for (size_t i = 0; status == OSD_OK && i < info.transform_count; ++i) {
        instance at = {whole, own, rest, values, .transform = info.transforms + 16 * i};
        const uint32_t first_face = locate(&at);
        if (first_face == OSD_NONE || own->mesh.face_count > whole->mesh.face_count - first_face)
            status = app_fail(error, OSD_ERROR_UNAVAILABLE, "the cage no longer has the scene's meshes");
        else
            is_edited |= take_edits(&at, first_face);
    }
    if (is_edited && info.transform_count > 1)
        osd_context_warn(whole->context, "an edited mesh has several instances, and all of them get the edits");
    if (status == OSD_OK) status = view_cage_mesh(own, own->values, NULL, out, error);
    view_cage_destroy(own);
    return status;
}
