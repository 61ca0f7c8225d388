/* Cutting a cage open along some of its edges. The faces and corners stay, so the two can be refined side by side. */
#ifndef OSD_TOPOLOGY_CUT_H
#define OSD_TOPOLOGY_CUT_H

#include "topology/cage.h"

/* Each use of a cut edge is an edge of its own, and each run of faces that still hang together at a vertex has a vertex
 * of its own. The run with the lowest corner keeps the old number; the others follow the cage's vertices, in the order
 * of their lowest corners. */
typedef struct osd_cut {
    bool *edges;           /* of the cage: where it is cut */
    osd_topology topology; /* with nothing sharp but the vertices in no face */
} osd_cut;

/* Marks the edges whose faces have different `values` at either end. */
void osd_mark_seams(const osd_topology *t, const uint32_t *values, bool *edges);
/* Marks the edges across which a normal jumps. */
void osd_mark_creases(const osd_cage *cage, osd_scheme scheme, bool *edges);

/* `cut->edges` is set. A vertex that no cut reaches stays whole if `values` are given and agree there. */
bool osd_cut_make(const osd_cage *cage, const uint32_t *values, osd_pool *pool, osd_cut *cut);

#endif
