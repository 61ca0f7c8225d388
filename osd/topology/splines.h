/* Finds the quads that are plain B-spline patches, which most are. */
#ifndef OSD_TOPOLOGY_SPLINES_H
#define OSD_TOPOLOGY_SPLINES_H

#include "topology/topology.h"

typedef struct osd_spline_finder {
    const osd_topology *level;
    uint8_t *smooth_faces; /* at each vertex; NULL if no face can be plain */
} osd_spline_finder;

bool osd_spline_finder_init(osd_spline_finder *finder, const osd_topology *level, const osd_rules *rules,
                            osd_pool *pool);
/* Gives the controls by rows, or false. Where the grid meets itself, a vertex is among them more than once. */
bool osd_find_spline(const osd_spline_finder *finder, uint32_t face, uint32_t controls[16]);

#endif
