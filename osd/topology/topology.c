#include "topology/topology.h"

/* Backwards, each corner pushes the edge's first into second place. That leaves the first two, with no branch. */
bool osd_topology_link(osd_topology *topology, osd_pool *pool) {
    const osd_topology t = *topology;
    uint32_t *pairs = OSD_NEW_NONES(pool, 2 * (uint64_t)t.edge_count);
    if (pairs == NULL) return false;
    for (uint32_t corner = t.corner_count; corner-- != 0;) {
        if (!osd_pass_goes_on(pool, corner)) return false;
        OSD_ASSERT(t.corner_edges[corner] < t.edge_count);
        uint32_t *pair = &pairs[2 * (size_t)t.corner_edges[corner]];
        pair[1] = pair[0], pair[0] = corner;
    }
    topology->edge_corners = pairs;
    return true;
}
