/* The faces that are plain B-spline patches, and their control points. */
#include "tables/grids/build.h"

/* Lists the vertices round one corner of a face, if it is smooth and has four quads. The corner's own edge points
 * `place` quarter turns on from the face's first axis. */
static bool list_ring(const osd_topology *t, uint32_t face, uint32_t place, uint32_t cells[OSD_PATCH_CELLS]) {
    static const int32_t corner_cells[4] = {5, 6, 10, 9}, steps[4] = {1, 4, -1, -4};
    const uint32_t first = 4 * face + place;
    if (t->vertex_sharpness[t->corner_vertices[first]] > 0) return false;
    for (uint32_t turn = 0, corner = first; turn < 4; ++turn) {
        if (t->edge_sharpness[t->corner_edges[osd_corner_previous(t, corner)]] > 0) return false;
        const uint32_t next = osd_corner_next(t, corner);
        const int32_t far_end = corner_cells[place] + steps[(place + turn) % 4];
        cells[far_end] = t->corner_vertices[next];
        cells[far_end + steps[(place + turn + 1) % 4]] = t->corner_vertices[osd_corner_next(t, next)];
        corner = osd_corner_onwards(t, corner);
        if ((corner == first) != (turn == 3)) return false;
    }
    return true;
}

bool osd_patches_find(const osd_grid_builder *b, uint32_t *entries) {
    const osd_topology *t = b->shape;
    osd_grids *g = b->grids;
    uint32_t *cells = OSD_NEW(b->pool, uint32_t, (uint64_t)OSD_PATCH_CELLS * t->face_count);
    if ((g->patches = cells) == NULL) return false;
    for (uint32_t face = 0; face < t->face_count; ++face) {
        uint32_t place = 0;
        while (place < 4 && list_ring(t, face, place, cells + (size_t)OSD_PATCH_CELLS * g->patch_count)) ++place;
        entries[face] = place == 4 ? g->patch_count++ : OSD_NONE;
    }
    for (uint32_t face = 0, next = g->patch_count; face < t->face_count; ++face)
        if (entries[face] == OSD_NONE) entries[face] = next++;
    return true;
}
