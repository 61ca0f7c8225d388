/* The subdivision rules, written once for the CPU, the CUDA kernels and the making of leap matrices.
 *
 * Each gives one component of one point. All sum offsets from a nearby point rather than the values themselves, so
 * their error follows the size of the faces and not the distance from the origin. */
#ifndef OSD_KERNELS_RULES_H
#define OSD_KERNELS_RULES_H

#include "base/common.h"

#include <math.h>
#include <osd/inspect.h>

/* The masks are those of Catmull and Clark (1978) and Loop (1987), with the semi-sharp creases of DeRose, Kass and
 * Truong (1998). A crease is a uniform cubic B-spline curve, whose vertex mask is (1, 6, 1) / 8. */
#define OSD_CREASE_WEIGHT 0.125f           /* of each of the two neighbours along a crease */
#define OSD_CREASE_LIMIT_WEIGHT (1.0f / 6) /* its limit mask is (1, 4, 1) / 6 */

/* One component of every vertex in a buffer. */
typedef struct osd_column {
    const float *data;
    uint32_t stride;
} osd_column;

OSD_RULE float osd_at(osd_column column, uint32_t vertex) { return column.data[(size_t)vertex * column.stride]; }

/* Sums in runs, which keeps a 10,000-sided polygon as accurate as a small one. */
OSD_RULE float osd_offset_sum(osd_column column, float origin, const uint32_t *indices, uint32_t count, uint32_t step) {
    float total = 0;
    for (uint32_t first = 0; first < count; first += 32) {
        float run = 0;
        for (uint32_t i = first; i < osd_min(count, first + 32); ++i)
            run += osd_at(column, indices[(size_t)i * step]) - origin;
        total += run;
    }
    return total;
}

/* A face point is the mean of the face's corners. */
OSD_RULE float osd_face_point(const uint32_t *corners, uint32_t size, osd_column parent) {
    const float origin = osd_at(parent, corners[0]);
    return origin + osd_offset_sum(parent, origin, corners + 1, size - 1, 1) / (float)size;
}

OSD_RULE float osd_quad_point(uint32_t a, uint32_t b, uint32_t c, uint32_t d, osd_column parent) {
    const float origin = osd_at(parent, a);
    return origin +
           0.25f * ((osd_at(parent, b) - origin) + (osd_at(parent, c) - origin) + (osd_at(parent, d) - origin));
}

/* A triangle loads its first corner again, which adds nothing and needs no branch. */
OSD_RULE float osd_tri_quad_point(uint32_t a, uint32_t b, uint32_t c, uint32_t d, osd_column parent) {
    const float origin = osd_at(parent, a), last = osd_at(parent, d == OSD_NONE ? a : d);
    const float sum = (osd_at(parent, b) - origin) + (osd_at(parent, c) - origin) + (last - origin);
    return origin + sum * (d == OSD_NONE ? 1.0f / 3 : 0.25f);
}

/* An edge has two ends and two sides, and the four weights sum to 1. A side weight of 0 gives the midpoint. */
OSD_RULE osd_edge_weights osd_edge_weights_of(float side) {
    const osd_edge_weights weights = {0.5f - side, side};
    return weights;
}

/* Catmull-Clark averages an edge's ends and its two new face points. Loop gives 3/8 to each end, and 1/8 to each of the
 * two opposite vertices. */
OSD_RULE float osd_smooth_side_weight(osd_scheme scheme) {
    if (scheme == OSD_SCHEME_BILINEAR) return 0;
    return scheme == OSD_SCHEME_LOOP ? 0.125f : 0.25f;
}

/* `sides` holds the new face points, or for Loop the parent's vertices. */
OSD_RULE float osd_edge_point(osd_edge_row row, osd_edge_weights weights, osd_column parent, osd_column sides) {
    const float origin = osd_at(parent, row.ends[0]), far_end = osd_at(parent, row.ends[1]) - origin;
    const float both_sides = (osd_at(sides, row.sides[0]) - origin) + (osd_at(sides, row.sides[1]) - origin);
    return origin + (weights.end * far_end + weights.side * both_sides);
}

OSD_RULE float osd_midpoint(uint32_t a, uint32_t b, osd_column parent) {
    return 0.5f * osd_at(parent, a) + 0.5f * osd_at(parent, b);
}

/* Of each neighbour e and each new face point f round a smooth vertex v of valence n. Catmull and Clark's rule is
 * ((n - 2) v + mean(e) + mean(f)) / n, which moves v by (sum(e - v) + sum(f - v)) / n^2. */
OSD_RULE float osd_catmark_ring_weight(uint32_t valence) { return 1 / ((float)valence * (float)valence); }

/* Loop's original weight of each neighbour, beta = (5/8 - (3/8 + cos(2 pi / n) / 4)^2) / n. `root` is the subdominant
 * eigenvalue of the subdivision matrix. The regular valence, 6, gives 1/16. */
OSD_RULE float osd_loop_ring_weight(uint32_t valence) {
    if (valence == 6) return 0.0625f;
    const float root = 0.375f + 0.25f * cosf(6.28318530718f / (float)valence);
    return (0.625f - root * root) / (float)valence;
}

/* The limit position is the left eigenvector of the subdivision matrix for eigenvalue 1. At valence n, Loop gives each
 * neighbour 1 / (n + 3 / (8 beta)). */
OSD_RULE float osd_loop_limit_weight(uint32_t valence) {
    return 1 / ((float)valence + 0.375f / osd_loop_ring_weight(valence));
}

/* Catmull-Clark gives (n^2 v + 4 sum(neighbours) + sum(opposite corners)) / (n (n + 5)). This is a corner's weight. */
OSD_RULE float osd_catmark_limit_weight(uint32_t valence) { return 1 / ((float)valence * (float)(valence + 5)); }

/* How far the smooth rules move a vertex that lies at `origin`. A Catmull-Clark ring alternates neighbours and face
 * points. The regular valence has a branch of its own, whose loop the compiler can unroll. */
OSD_RULE float osd_catmark_shift(const uint32_t *ring, uint32_t valence, float origin, osd_column parent,
                                 osd_column faces) {
    if (valence != 4)
        return osd_catmark_ring_weight(valence) *
               (osd_offset_sum(parent, origin, ring, valence, 2) + osd_offset_sum(faces, origin, ring + 1, valence, 2));
    float sum = 0;
    for (uint32_t i = 0; i < 8; i += 2)
        sum += (osd_at(parent, ring[i]) - origin) + (osd_at(faces, ring[i + 1]) - origin);
    return osd_catmark_ring_weight(4) * sum;
}

OSD_RULE float osd_loop_shift(const uint32_t *ring, uint32_t valence, float origin, osd_column parent) {
    if (valence != 6) return osd_loop_ring_weight(valence) * osd_offset_sum(parent, origin, ring, valence, 1);
    return osd_loop_ring_weight(6) * osd_offset_sum(parent, origin, ring, 6, 1);
}

/* ---- Rows of the level tables ---- */

typedef enum osd_kernel {
    OSD_KERNEL_FACE,
    OSD_KERNEL_QUAD_FACE,
    OSD_KERNEL_TRI_QUAD_FACE,
    OSD_KERNEL_EDGE,
    OSD_KERNEL_BILINEAR_EDGE,
    OSD_KERNEL_CATMARK_VERTEX,
    OSD_KERNEL_LOOP_VERTEX,
    OSD_KERNEL_SHARP_VERTEX,
    OSD_KERNEL_BILINEAR_VERTEX
} osd_kernel;

/* The kernel that makes varying data for the same rows. */
OSD_CONSTANT_RULE osd_kernel osd_linear_kernel(osd_kernel kernel) {
    if (kernel >= OSD_KERNEL_CATMARK_VERTEX) return OSD_KERNEL_BILINEAR_VERTEX;
    return kernel == OSD_KERNEL_EDGE ? OSD_KERNEL_BILINEAR_EDGE : kernel;
}

/* The vertex that row 0 of a kernel makes. */
OSD_RULE uint32_t osd_first_point(osd_kernel kernel, const osd_level_tables *t) {
    if (kernel >= OSD_KERNEL_CATMARK_VERTEX) return t->face_rows + t->edge_rows;
    return kernel >= OSD_KERNEL_EDGE ? t->face_rows : 0;
}

OSD_RULE osd_edge_weights osd_edge_row_weights(const osd_level_tables *t, uint32_t row) {
    return row < t->smooth_edge_rows ? osd_edge_weights_of(osd_smooth_side_weight(t->scheme)) : t->E_W[row];
}

/* Whether a vertex kernel's rings are Loop's, of neighbours alone, or have a face point after each neighbour. */
OSD_RULE bool osd_has_loop_rings(osd_kernel kernel, const osd_level_tables *t) {
    return kernel == OSD_KERNEL_SHARP_VERTEX ? t->scheme == OSD_SCHEME_LOOP : kernel == OSD_KERNEL_LOOP_VERTEX;
}

/* Where a vertex at `origin` goes, if the smooth rule would shift it by `smooth`. One blend covers every sharp case: a
 * corner has itself as both crease neighbours, and a row with no smooth part has valence 0, so those shifts are 0. */
OSD_RULE float osd_moved_vertex(osd_kernel kernel, const osd_level_tables *t, uint32_t index, float origin,
                                float smooth, osd_column parent) {
    if (kernel != OSD_KERNEL_SHARP_VERTEX) return origin + smooth;
    const osd_vertex_row *row = &t->V_ITa[index];
    const float crease = (osd_at(parent, row->crease[0]) - origin) + (osd_at(parent, row->crease[1]) - origin);
    const float share = t->V_W[index];
    return origin + (share * OSD_CREASE_WEIGHT * crease + (1 - share) * smooth);
}

OSD_RULE float osd_vertex_point(osd_kernel kernel, const osd_level_tables *t, uint32_t index, osd_column parent,
                                osd_column child) {
    const osd_vertex_row *row = &t->V_ITa[index];
    const float origin = osd_at(parent, row->parent);
    if (kernel == OSD_KERNEL_BILINEAR_VERTEX) return origin;
    float smooth = 0;
    if (kernel != OSD_KERNEL_SHARP_VERTEX || row->valence != 0)
        smooth = osd_has_loop_rings(kernel, t)
                     ? osd_loop_shift(t->V_IT + row->offset, row->valence, origin, parent)
                     : osd_catmark_shift(t->V_IT + row->offset, row->valence, origin, parent, child);
    return osd_moved_vertex(kernel, t, index, origin, smooth, parent);
}

/* `child` is the level being made, whose face points are ready for the kernels that follow the face kernels. */
OSD_RULE float osd_row_point(osd_kernel kernel, const osd_level_tables *t, uint32_t row, osd_column parent,
                             osd_column child) {
    switch (kernel) {
    case OSD_KERNEL_FACE: return osd_face_point(t->F_IT + t->F_ITa[row].offset, t->F_ITa[row].size, parent);
    case OSD_KERNEL_QUAD_FACE:
    case OSD_KERNEL_TRI_QUAD_FACE: {
        const uint32_t *v = t->F_IT + 4 * (size_t)row;
        return kernel == OSD_KERNEL_QUAD_FACE ? osd_quad_point(v[0], v[1], v[2], v[3], parent)
                                              : osd_tri_quad_point(v[0], v[1], v[2], v[3], parent);
    }
    case OSD_KERNEL_EDGE:
        return osd_edge_point(t->E_IT[row], osd_edge_row_weights(t, row), parent,
                              t->scheme == OSD_SCHEME_LOOP ? parent : child);
    case OSD_KERNEL_BILINEAR_EDGE: return osd_midpoint(t->E_IT[row].ends[0], t->E_IT[row].ends[1], parent);
    default: return osd_vertex_point(kernel, t, row, parent, child);
    }
}

/* The first row of a vertex in [begin, end) applies all of that vertex's rows there, so each has one writer. */
OSD_RULE void osd_edit_vertex(const osd_edit_row *rows, uint32_t row, uint32_t begin, uint32_t end, const float *values,
                              float *points, uint32_t length, uint32_t stride) {
    const uint32_t vertex = rows[row].vertex;
    if (row != begin && rows[row - 1].vertex == vertex) return;
    float *point = points + (size_t)vertex * stride;
    for (; row < end && rows[row].vertex == vertex; ++row) {
        const osd_edit_row edit = rows[row];
        for (uint32_t i = edit.offset; i < osd_min(edit.offset + edit.width, length); ++i) {
            const float value = values[edit.first_value + (i - edit.offset)];
            point[i] = edit.op == OSD_EDIT_SET ? value : point[i] + (edit.op == OSD_EDIT_ADD ? value : -value);
        }
    }
}

#endif
