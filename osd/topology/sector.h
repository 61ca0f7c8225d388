/* The faces round a vertex that a corner can reach without crossing a wall: an edge of some least sharpness. */
#ifndef OSD_TOPOLOGY_SECTOR_H
#define OSD_TOPOLOGY_SECTOR_H

#include "topology/topology.h"

typedef struct osd_sector {
    uint32_t first; /* the corner at a wall, from which the others follow anticlockwise; if closed, the one asked for */
    uint32_t size;  /* in faces */
    uint32_t index; /* of the corner asked for */
    bool closed;    /* no wall, or a single one that ends here */
} osd_sector;

/* Boundary and non-manifold edges are locked, so they are walls whatever `wall` is. */
osd_sector osd_sector_of(const osd_topology *t, uint32_t corner, float wall);

#endif
