/* The cage faces that a layout must treat specially. */
#include "tessellate/layout.h"

/* An edit of a value or a sharpness changes its own face and those that share a vertex with it. */
uint8_t *osd_tess_face_depths(const osd_mesh *mesh, osd_pool *pool) {
    const osd_topology *t = &mesh->cage.topology;
    uint8_t *depths = OSD_NEW_ZEROED(pool, uint8_t, t->face_count);
    uint8_t *at_vertices = OSD_NEW_ZEROED(pool, uint8_t, t->vertex_count);
    if (depths == NULL || at_vertices == NULL) return NULL;
    for (uint32_t i = 0; i < mesh->desc.edit_count; ++i) {
        const osd_edit *edit = &mesh->desc.edits[i];
        if (edit->target != OSD_EDIT_FACE_HOLE) depths[edit->face] = (uint8_t)osd_max(depths[edit->face], edit->level);
    }
    for (uint32_t corner = 0; corner < t->corner_count; ++corner) {
        uint8_t *depth = &at_vertices[t->corner_vertices[corner]];
        *depth = (uint8_t)osd_max(*depth, depths[osd_corner_face(t, corner)]);
    }
    for (uint32_t corner = 0; corner < t->corner_count; ++corner) {
        uint8_t *depth = &depths[osd_corner_face(t, corner)];
        *depth = (uint8_t)osd_max(*depth, at_vertices[t->corner_vertices[corner]]);
    }
    return depths;
}

/* A walk round a vertex with more faces than this is not worth its time, and so the answer is the safe one. */
enum { MOST_STEPS = 64 };

/* Whether another face at a corner's vertex has `far` next to that vertex, or opposite it in a quad. The vertex is
 * manifold. */
static bool is_joined_elsewhere(const osd_topology *t, uint32_t start, uint32_t far) {
    for (uint32_t way = 0; way < 2; ++way)
        for (uint32_t corner = start, step = 0;; ++step) {
            if (way == 1 && osd_corner_twin(t, corner) == OSD_NONE) break;
            corner = way == 0 ? osd_corner_onwards(t, corner) : osd_corner_back(t, corner);
            if (corner == start) return false;
            if (corner == OSD_NONE) break;
            const uint32_t next = osd_corner_next(t, corner);
            if (step == MOST_STEPS || t->corner_vertices[next] == far ||
                t->corner_vertices[osd_corner_previous(t, corner)] == far ||
                (osd_face_size(t, osd_corner_face(t, corner)) == 4 &&
                 t->corner_vertices[osd_corner_next(t, next)] == far))
                return true;
        }
    return false;
}

/* Lines cross a quad between opposite sides or corners, and any other face between the two edges at a corner. */
static bool is_tight_at(const osd_cage *cage, uint32_t corner) {
    const osd_topology *t = &cage->topology;
    const uint32_t vertex = t->corner_vertices[corner];
    if ((cage->vertex_flags[vertex] & OSD_FLAG_NON_MANIFOLD) != 0) return true;
    if (cage->valences[vertex] == 2 && (cage->vertex_flags[vertex] & OSD_FLAG_ONE_FACE) == 0) return true;
    if (osd_face_size(t, osd_corner_face(t, corner)) != 4) return false;
    /* One end of a diagonal is enough, so it is the one with fewer edges, or else the lower. */
    const uint32_t far = t->corner_vertices[osd_corner_next(t, osd_corner_next(t, corner))];
    const bool is_first =
        cage->valences[vertex] != cage->valences[far] ? cage->valences[vertex] < cage->valences[far] : vertex <= far;
    return is_first && is_joined_elsewhere(t, corner, far);
}

/* A quad that has one vertex at two of its corners needs another vertex of its grid for each. */
static uint32_t least_grid_at(const osd_cage *cage, uint32_t corner) {
    const osd_topology *t = &cage->topology;
    const uint32_t vertex = t->corner_vertices[corner], next = osd_corner_next(t, corner);
    const bool repeats = t->corner_vertices[next] == vertex || t->corner_vertices[osd_corner_next(t, next)] == vertex;
    return repeats ? 3 : is_tight_at(cage, corner) ? 2 : 1;
}

uint8_t *osd_tess_least_grids(const osd_cage *cage, osd_pool *pool) {
    const osd_topology *t = &cage->topology;
    uint8_t *grids = OSD_NEW_ZEROED(pool, uint8_t, t->face_count);
    for (uint32_t corner = 0; grids != NULL && corner < t->corner_count; ++corner) {
        if (!osd_pass_goes_on(pool, corner)) return NULL;
        uint8_t *grid = &grids[osd_corner_face(t, corner)];
        *grid = (uint8_t)osd_max(*grid, least_grid_at(cage, corner));
    }
    return grids;
}
