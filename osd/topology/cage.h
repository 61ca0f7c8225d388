/* Level 0: finding the edges, and classifying boundaries and non-manifold places once, for all levels to inherit. */
#ifndef OSD_TOPOLOGY_CAGE_H
#define OSD_TOPOLOGY_CAGE_H

#include "topology/topology.h"

typedef enum osd_flag {
    OSD_FLAG_BOUNDARY = 1,
    OSD_FLAG_NON_MANIFOLD = 2,
    OSD_FLAG_PINNED = 4,  /* a vertex that never moves, whatever the rules */
    OSD_FLAG_ONE_FACE = 8 /* a vertex that OSD_BOUNDARY_CORNER pins */
} osd_flag;

typedef struct osd_cage {
    osd_topology topology; /* with the sharpness of the tags alone */
    uint8_t *edge_flags, *vertex_flags;
    uint32_t *valences;
    bool *holes;
    uint32_t most_corners_at_vertex;
} osd_cage;

/* `desc` is checked and has `face_sizes`. Sets `*stray_crease` to the first crease that lies on no edge, if any. */
bool osd_cage_build(osd_cage *cage, osd_pool *pool, const osd_mesh_desc *desc, uint32_t corner_count,
                    uint32_t *stray_crease);

/* The cage with the sharpness that `rules` give it. Only the sharpness arrays are new. */
bool osd_cage_sharpen(const osd_cage *cage, const osd_rules *rules, osd_pool *pool, osd_topology *out);

/* Which cage faces are holes under `rules`. */
bool *osd_cage_holes(const osd_cage *cage, const osd_rules *rules, osd_pool *pool);

#endif
