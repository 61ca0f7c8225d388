#include "fit/lattice.h"

#include "kernels/walk.h"

osd_status osd_lattice_cage(osd_pool *pool, const osd_mesh *cage, osd_mesh **out, osd_error *error) {
    osd_mesh_desc d = {.struct_size = sizeof d};
    OSD_TRY(osd_mesh_describe(cage, &d, error));
    osd_edit *edits = OSD_NEW(pool, osd_edit, d.edit_count);
    if (edits == NULL) return OSD_NO_MEMORY(error);
    osd_mesh_desc bare = {sizeof bare,
                          d.vertex_count,
                          d.face_count,
                          .face_sizes = d.face_sizes,
                          .face_vertices = d.face_vertices,
                          .creases = d.creases,
                          .sharp_vertices = d.sharp_vertices,
                          .edits = edits,
                          .edit_children = d.edit_children,
                          .edit_values = d.edit_values,
                          .crease_count = d.crease_count,
                          .sharp_vertex_count = d.sharp_vertex_count,
                          .edit_child_count = d.edit_child_count,
                          .edit_value_count = d.edit_value_count,
                          .boundary = d.boundary == OSD_BOUNDARY_NONE ? OSD_BOUNDARY_EDGE : d.boundary,
                          .creasing = d.creasing,
                          .triangles = d.triangles};
    for (uint32_t i = 0; i < d.edit_count; ++i)
        if (d.edits[i].target != OSD_EDIT_FACE_HOLE) edits[bare.edit_count++] = d.edits[i];
    const osd_status status = osd_mesh_create(pool->context, &bare, out, error);
    osd_pool_give_back(pool, edits);
    return status;
}

/* A polygon has a Ptex face for each corner, which is itself a face of level 1. */
static bool list_first_faces(osd_lattice *l, osd_pool *pool, const osd_mesh_desc *cage, uint32_t level) {
    osd_index_list firsts = {0};
    uint32_t first = 0;
    for (uint32_t face = 0; face < cage->face_count; ++face) {
        const bool is_polygon = cage->face_sizes[face] != l->face_size;
        for (uint32_t i = 0; i < (is_polygon ? cage->face_sizes[face] : 1); ++i) {
            if (!OSD_PUSH(pool, firsts, first)) return false;
            first += 1u << 2 * (level - is_polygon);
        }
    }
    OSD_ASSERT(first == l->face_count);
    if (!OSD_PUSH(pool, firsts, first)) return false;
    l->first_faces = firsts.items;
    return true;
}

osd_status osd_lattice_open(osd_lattice *l, osd_pool *pool, const osd_mesh *cage, const osd_tables_desc *rules,
                            uint32_t level, bool gradients, osd_error *error) {
    const osd_tables_desc desc = {sizeof desc,
                                  level,
                                  rules->scheme,
                                  .boundary =
                                      rules->boundary == OSD_BOUNDARY_NONE ? OSD_BOUNDARY_EDGE : rules->boundary,
                                  .creasing = rules->creasing,
                                  .triangles = rules->triangles,
                                  .limit = 1};
    const osd_evaluator_desc evaluation = {sizeof evaluation, .vertex_width = 3, .gradients = gradients};
    osd_tables_info info = {.struct_size = sizeof info};
    osd_mesh_desc d = {.struct_size = sizeof d};
    OSD_TRY(osd_mesh_describe(cage, &d, error));
    OSD_TRY(osd_tables_create(pool->context, cage, &desc, &l->tables, error));
    OSD_TRY(osd_tables_describe(l->tables, &info, error));
    OSD_TRY(osd_evaluator_create(l->tables, &evaluation, &l->evaluator, error));
    l->cage_vertex_count = info.cage_vertex_count, l->vertex_count = info.vertex_count;
    l->face_count = info.face_count, l->face_size = info.face_size;
    l->corners = OSD_NEW(pool, uint32_t, info.index_count);
    l->vertices = OSD_NEW(pool, osd_vec, info.vertex_count);
    if (l->corners == NULL || l->vertices == NULL || !list_first_faces(l, pool, &d, level)) return OSD_NO_MEMORY(error);
    return osd_tables_indices(l->tables, evaluation.order, l->corners, (size_t)info.index_count, error);
}

void osd_lattice_close(const osd_lattice *l) {
    osd_evaluator_destroy(l->evaluator);
    osd_tables_destroy(l->tables);
}

osd_status osd_lattice_refine(const osd_lattice *l, const osd_vec *values, bool edits, osd_error *error) {
    const osd_frame frame = {sizeof frame, !edits, .cage = {.data = &values->x, .length = 3},
                             .refined = {.data = &l->vertices->x, .length = 3}};
    return osd_evaluator_run(l->evaluator, &frame, error);
}

osd_status osd_lattice_transpose(const osd_lattice *l, const osd_vec *refined, uint32_t stride, osd_vec *out,
                                 osd_error *error) {
    const osd_gradient gradient = {sizeof gradient, 1, .refined = {.data = &refined->x, .length = 3, .stride = stride},
                                   .cage = {.data = &out->x, .length = 3}};
    return osd_evaluator_transpose(l->evaluator, &gradient, error);
}

const uint32_t *osd_lattice_locate(const osd_lattice *l, osd_location at, float weights[4]) {
    osd_walk walk = {.at = {(int64_t)(at.u * (float)OSD_WALK_ONE), (int64_t)(at.v * (float)OSD_WALK_ONE)}};
    uint32_t path = 0;
    for (uint32_t depth = osd_lattice_depth(l, at.face); depth != 0; --depth)
        path = 4 * path + osd_step_down(l->face_size, false, &walk);
    const osd_place_in_piece place = osd_walk_place(&walk);
    weights[0] = weights[1] = weights[2] = weights[3] = 0;
    osd_add_linear(l->face_size, place.x, place.y, 0, 0, 1, weights, 1);
    return l->corners + (size_t)(l->first_faces[at.face] + path) * l->face_size;
}
