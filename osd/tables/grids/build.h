/* Building the tables for refining by grids, from a level whose faces all have the scheme's size. */
#ifndef OSD_TABLES_GRIDS_BUILD_H
#define OSD_TABLES_GRIDS_BUILD_H

#include "kernels/grid.h"
#include "kernels/grids.h"
#include "mesh/request.h"
#include "tables/limit/limit.h"

/* The level that grids would start from; the last level where they do not apply. */
uint32_t osd_first_grid_level(const osd_request *request);

typedef struct osd_grid_builder {
    const osd_topology *shape, *output; /* level k, and the same cut open */
    const osd_topology *cage;           /* if its quads are merged; otherwise NULL */
    osd_rules rules;
    osd_limit_options limit;
    const osd_numbering *stable;
    const float *scales; /* of each face, as in osd_grid_face; NULL without tangents */
    osd_pool *pool, *scratch;
    osd_grids *grids; /* with its depth set */
    uint32_t *spokes; /* for each corner, that of its own edge; osd_stars_build sets them */
} osd_grid_builder;

/* Each of the `outputs` has the corner that owns it in the place of its vertex. */
bool osd_stars_build(osd_grid_builder *b, osd_star_output **outputs);
/* Part of that, once the spokes are numbered. */
bool osd_star_rules_build(const osd_grid_builder *b, osd_star *stars);
/* The strips and the faces, and the vertices of those outputs. */
bool osd_strips_build(const osd_grid_builder *b, osd_star_output *outputs);

/* Whether a corner is at the centre of a merged face. A level's first vertices are its parent's face points. */
static inline bool osd_is_merged_centre(const osd_grid_builder *b, uint32_t corner) {
    const uint32_t vertex = b->shape->corner_vertices[corner];
    return b->cage != NULL && vertex < b->cage->face_count && osd_face_size(b->cage, vertex) == 4;
}

/* The spoke of the edge that ends at a corner. Where a locked edge ends a fan, it comes next to the corner's own. */
static inline uint32_t osd_spoke_after(const osd_grid_builder *b, uint32_t corner) {
    const osd_topology *t = b->shape;
    const bool is_last = t->edge_sharpness[t->corner_edges[osd_corner_previous(t, corner)]] == OSD_LOCKED;
    return is_last ? b->spokes[corner] + 1 : b->spokes[osd_corner_onwards(t, corner)];
}

uint64_t osd_grids_bytes(const osd_grids *grids);

#endif
