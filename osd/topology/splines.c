/* Quads whose corners are all smooth and in four faces. */
#include "topology/splines.h"

enum { IRREGULAR = 5 }; /* a count that has passed 4, or met something sharp */

bool osd_spline_finder_init(osd_spline_finder *finder, const osd_topology *t, const osd_rules *rules, osd_pool *pool) {
    *finder = (osd_spline_finder){.level = t};
    if (t->face_size != 4 || osd_rules_are_linear(rules)) return true;
    uint8_t *counts = finder->smooth_faces = OSD_NEW_ZEROED(pool, uint8_t, t->vertex_count);
    if (counts == NULL) return false;
    for (uint32_t corner = 0; corner < t->corner_count; ++corner) {
        const uint32_t vertex = t->corner_vertices[corner], twin = osd_corner_twin(t, corner);
        const bool is_smooth = twin != OSD_NONE && t->corner_vertices[osd_corner_next(t, twin)] == vertex &&
                               t->edge_sharpness[t->corner_edges[corner]] <= 0 && t->vertex_sharpness[vertex] <= 0;
        counts[vertex] = (uint8_t)(is_smooth ? osd_min(counts[vertex] + 1u, IRREGULAR) : IRREGULAR);
    }
    return true;
}

/* The corner `steps` further round its quad. */
static uint32_t corner_after(uint32_t corner, uint32_t steps) { return (corner & ~3u) | ((corner + steps) & 3u); }

bool osd_find_spline(const osd_spline_finder *finder, uint32_t face, uint32_t controls[16]) {
    /* For each corner, the places of its vertex, of the two beyond its edge, and of the one diagonally outside. */
    static const uint8_t cells[4][4] = {{5, 1, 2, 0}, {6, 7, 11, 3}, {10, 14, 13, 15}, {9, 8, 4, 12}};
    const osd_topology *t = finder->level;
    if (finder->smooth_faces == NULL) return false;
    for (uint32_t i = 0; i < 4; ++i)
        if (finder->smooth_faces[t->corner_vertices[4 * face + i]] != 4) return false;
    for (uint32_t i = 0; i < 4; ++i) {
        const uint32_t beside = osd_corner_twin(t, 4 * face + i),
                       diagonal = osd_corner_twin(t, corner_after(beside, 1));
        const uint32_t corners[4] = {4 * face + i, corner_after(beside, 2), corner_after(beside, 3),
                                     corner_after(diagonal, 3)};
        for (uint32_t k = 0; k < 4; ++k) controls[cells[i][k]] = t->corner_vertices[corners[k]];
    }
    return true;
}
