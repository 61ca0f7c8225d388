/* How sharpness decays, and which rule it selects for an edge or a vertex. It is kept in float, as in OpenSubdiv,
 * because the rules jump where it reaches 0. */
#ifndef OSD_TOPOLOGY_SHARPNESS_H
#define OSD_TOPOLOGY_SHARPNESS_H

#include "topology/topology.h"

static inline float osd_sharpness_clamp(float sharpness) {
    if (sharpness >= OSD_SHARP) return OSD_SHARP;
    return sharpness > 0 ? sharpness : 0;
}

static inline float osd_sharpness_decay(float sharpness) {
    if (sharpness >= OSD_SHARP) return sharpness;
    return sharpness > 1 ? sharpness - 1 : 0;
}

static inline bool osd_is_semi_sharp(float sharpness) { return sharpness > 0 && sharpness < OSD_SHARP; }

typedef struct osd_chaikin_tally { /* of the semi-sharp edges at a vertex */
    double sum;                    /* exact enough that the order of the edges does not show once it is rounded */
    uint32_t count;
} osd_chaikin_tally;

/* An empty tally gives the uniform decay. */
float osd_chaikin_half(float sharpness, osd_chaikin_tally tally);

/* The next level's sharpness of the half of an edge at its start (0) or end (1). */
static inline float osd_half_sharpness(const osd_topology *t, uint32_t edge, uint32_t end) {
    if (t->half_sharpness != NULL) return t->half_sharpness[2 * (size_t)edge + end];
    return osd_sharpness_decay(t->edge_sharpness[edge]);
}

/* Sets `half_sharpness` if the rules need it and it is not set. Call it once the level's sharpness is final. */
bool osd_split_edge_sharpness(osd_topology *topology, const osd_rules *rules, osd_pool *pool);

/* The midpoint's share in an edge point: all of it while both halves stay sharp, and otherwise the edge's sharpness.
 * Chaikin's rule can leave that above 1. */
static inline float osd_edge_midpoint_share(const osd_topology *t, uint32_t edge) {
    if (t->edge_sharpness[edge] <= 0) return 0;
    return osd_half_sharpness(t, edge, 0) > 0 && osd_half_sharpness(t, edge, 1) > 0 ? 1 : t->edge_sharpness[edge];
}

/* A vertex that is not simply smooth: `crease_share` of the crease rule, and for the rest the smooth rule or, without
 * `has_smooth_part`, the vertex itself. The crease leaves along `edge_ends`, each twice an edge and 1 more at its
 * end; a corner has OSD_NONE for both. */
typedef struct osd_sharp_rule {
    uint32_t vertex, edge_ends[2];
    float crease_share;
    bool has_smooth_part;
} osd_sharp_rule;

/* Lists the sharp vertices in rising order, after osd_split_edge_sharpness. NULL when out of memory. */
osd_sharp_rule *osd_sharp_rules(const osd_topology *topology, bool seams, osd_pool *pool, uint32_t *count);

#endif
