/* Limit masks: the weights that take a vertex to the limit surface, and give its tangents there.
 *
 * Positions follow OpenSubdiv: any sharpness that is left counts as infinite. Tangents are those of the sector that a
 * corner lies in, and pay no heed to sharpness inside it. At a regular vertex they are the derivatives along the axes
 * of the corner's face. Elsewhere they are those of a characteristic map laid over the sector, which span the same
 * plane as OpenSubdiv's (Halstead, Kass and DeRose 1993; Biermann, Levin and Zorin 2000). */
#ifndef OSD_TABLES_LIMIT_LIMIT_H
#define OSD_TABLES_LIMIT_LIMIT_H

#include "base/interner.h"
#include "kernels/gather.h"
#include "topology/sector.h"

typedef struct osd_limit_options {
    bool position; /* otherwise the vertex stays where it is */
    bool tangents;
    bool exact; /* a smooth Catmull-Clark vertex of valence 2 moves too, where OpenSubdiv leaves it */
    float wall; /* as for osd_sector_of */
} osd_limit_options;

typedef struct osd_sharp_edges {
    uint32_t count, far_ends[2];
    bool on_seam;
} osd_sharp_edges;

typedef struct osd_mask_pair {
    double along, across; /* the tangents along the sector's first edge, and a quarter turn on */
} osd_mask_pair;

typedef struct osd_limiter {
    const osd_topology *level;
    osd_rules rules;
    osd_limit_options options;
    osd_pool *pool;
    osd_sharp_edges *sharp; /* at each vertex */
    osd_sector shape;       /* of the latest sector, whose masks are kept */
    OSD_LIST(osd_mask_pair) pairs;
    /* The latest vertex. A neighbour may appear more than once. */
    osd_index_list ring;
    OSD_LIST(osd_limit_weights) weights;
} osd_limiter;

bool osd_limiter_init(osd_limiter *limiter, const osd_topology *level, const osd_rules *rules,
                      osd_limit_options options, osd_pool *pool);
/* Makes the ring and weights of a corner's vertex, or none for OSD_NONE. `rotation` is applied to the face's axes. */
bool osd_limiter_run(osd_limiter *limiter, uint32_t corner, osd_tangent_rotation rotation);
/* Makes only the weights of the tangents, for corner `place` of a face in any sector of this shape: one for each edge
 * and for the opposite corner of the face after it, and then one for the last edge. It needs no `level`. */
bool osd_limiter_sector(osd_limiter *limiter, osd_sector sector, uint32_t place, osd_tangent_rotation rotation);

/* Collects the limit rows of a gather, whose equal masks are kept once. */
typedef struct osd_limit_rows {
    osd_limit_row *rows;
    uint32_t count;
    osd_index_list rings;
    osd_interner masks;
} osd_limit_rows;

/* Adds the limiter's latest vertex. `rows->rows` has room for it and one more. */
bool osd_limit_rows_add(osd_limit_rows *rows, const osd_limiter *limiter, osd_pool *pool);
void osd_limit_rows_finish(const osd_limit_rows *rows, osd_gather *out);

uint64_t osd_gather_bytes(const osd_gather *gather);

#endif
