/* One point of a surface, with its tangents, as values rather than in a batch's buffers. */
#ifndef OSD_KERNELS_TESS_POINT_H
#define OSD_KERNELS_TESS_POINT_H

#include "kernels/tess_job.h"

#include <string.h>

typedef struct osd_tess_point {
    osd_four value, du, dv;
} osd_tess_point;

#if defined(__GNUC__) && !defined(__CUDACC__)
typedef float osd_lanes
    __attribute__((vector_size(sizeof(osd_four)))); /* which GCC does not find in a loop over four */
#endif

/* sum + weight * value. The copies of a vertex must get the same bits wherever this is inlined, so a GPU
 * compiles it with no fusing but this. */
OSD_RULE osd_four osd_four_weigh(osd_four sum, float weight, osd_four value) {
#if defined(__CUDA_ARCH__) || defined(OSD_SHADER)
    for (uint32_t c = 0; c < 3; ++c) sum.at[c] = fmaf(weight, value.at[c], sum.at[c]);
#elif defined(__GNUC__) && !defined(__CUDACC__)
    osd_lanes total, term;
    memcpy(&total, &sum, sizeof total), memcpy(&term, &value, sizeof term);
    total += weight * term;
    memcpy(&sum, &total, sizeof total);
#else
    for (uint32_t c = 0; c < 4; ++c) sum.at[c] += weight * value.at[c];
#endif
    return sum;
}

/* Vertex i of a piece, as an offset from its first. */
OSD_RULE osd_four osd_tess_offset(const osd_tess_surface *surface, osd_tess_sum sum, uint32_t i) {
    const uint32_t *neighbours = surface->pieces.neighbours + sum.first_neighbour;
    return osd_four_weigh(surface->level[neighbours[i]], -1, surface->level[neighbours[0]]);
}

/* ---- Finding a spline ---- */

/* The spline under a place. Along each axis of the face it starts at `first` / `side`, and is 1 / `side` wide. */
typedef struct osd_tess_cell {
    const uint32_t *controls; /* NULL if the place takes a walk */
    uint32_t base, origin;    /* as in osd_tess_root */
    float first[2], side;
} osd_tess_cell;

enum { OSD_TESS_PLACE_BITS = 30 }; /* more than the levels of the deepest pieces and of their trees together */

/* The bits of a coordinate say which half it is in at each level. As in the walk, a place on the line between two
 * halves belongs to the first. */
OSD_RULE uint32_t osd_tess_place_bits(float coordinate) {
    const float scaled = coordinate * (float)(1 << OSD_TESS_PLACE_BITS);
#ifdef __CUDA_ARCH__
    return osd_max(__float2uint_ru(scaled), 1) - 1;
#else
    const int32_t whole = (int32_t)scaled;
    return (uint32_t)(whole - (whole != 0 && (float)whole == scaled));
#endif
}

/* Finds the piece that osd_walk_start does, for less, since a quad's pieces keep its axes. Then it descends the piece's
 * tree. */
OSD_RULE osd_tess_cell osd_tess_find_cell(const osd_tess_surface *surface, osd_location at) {
    const osd_pieces *p = &surface->pieces;
    const osd_tess_unfolding *u = &surface->unfolding;
    osd_tess_cell cell = {NULL, 0, OSD_NONE, {0, 0}, 0};
    if (p->face_size != 4) return cell;
    const uint32_t place = p->places[at.face], depth = p->level - place % 2;
    const uint32_t x = osd_tess_place_bits(at.u), y = osd_tess_place_bits(at.v);
    uint32_t bit = OSD_TESS_PLACE_BITS, path = 0;
    OSD_KEEP_LOOP
    while (bit != OSD_TESS_PLACE_BITS - depth) --bit, path = 4 * path + 2 * (y >> bit & 1) + ((x ^ y) >> bit & 1);
    const osd_tess_root root = u->roots[place / 2 + path];
    uint32_t node = root.node;
    if (node == OSD_NONE) return cell;
    if ((node & OSD_TESS_BRANCH) != 0) {
        /* The bits within the piece are then all ones, or at the face's own start all zeros. */
        const bool is_corner = (((x + (x != 0)) | (y + (y != 0))) & ((1u << bit) - 1)) == 0;
        const uint32_t *quarters = u->nodes + (is_corner ? 4 : 0);
        do {
            --bit, node = quarters[node - OSD_TESS_BRANCH + 2 * (y >> bit & 1) + (x >> bit & 1)];
            if (node == OSD_NONE) return cell;
        } while ((node & OSD_TESS_BRANCH) != 0);
    }
    cell.controls = (root.origin == OSD_NONE ? p->neighbours : u->nodes) + node;
    cell.base = root.base, cell.origin = root.origin, cell.side = (float)(1 << (OSD_TESS_PLACE_BITS - bit));
    cell.first[0] = (float)(int32_t)(x >> bit), cell.first[1] = (float)(int32_t)(y >> bit);
    return cell;
}

/* ---- Curves ---- */

/* A spline along v, where u is fixed. Neighbours in a column of a grid share it, and so have only a
 * quarter of the sums left to do. Those are of offsets from one control, so that a surface far from the origin keeps
 * its tangents. */
typedef struct osd_tess_curve {
    osd_four values[4], slopes[4]; /* B-spline controls of the offset, and of its derivative by u */
    osd_four control, origin;      /* their sum is what the offsets are from */
    float first, side;             /* as in its cell */
} osd_tess_curve;

OSD_RULE osd_tess_curve osd_tess_curve_of(const osd_four *level, osd_tess_cell cell, float u, bool tangents) {
    typedef struct indices { /* so that four are loaded at once */
        alignas(16) uint32_t at[16];
    } indices;
    const indices controls = *(const indices *)(const void *)cell.controls;
    const osd_four *values = level + cell.base, zero = {{0}};
    osd_tess_curve curve;
    curve.control = values[controls.at[5]], curve.origin = zero;
    if (cell.origin != OSD_NONE) curve.origin = level[cell.origin];
    curve.first = cell.first[1], curve.side = cell.side;
    float weights[2][4];
    for (uint32_t order = 0; order < 2; ++order)
        osd_spline_weights(u * cell.side - cell.first[0], order, weights[order]);
    OSD_UNROLL
    for (uint32_t i = 0; i < 4; ++i) {
        osd_four value = zero, slope = zero;
        OSD_UNROLL
        for (uint32_t k = 0; k < 4; ++k) {
            const osd_four own = values[controls.at[4 * i + k]];
            const osd_four offset = osd_four_weigh(own, -1, curve.control);
            value = osd_four_weigh(value, weights[0][k], offset);
            if (tangents) slope = osd_four_weigh(slope, weights[1][k], offset);
        }
        curve.values[i] = value, curve.slopes[i] = slope;
    }
    return curve;
}

/* Where the face's v is on the curve, which runs from 0 to 1. */
OSD_RULE float osd_tess_curve_place(const osd_tess_curve *curve, float v) { return v * curve->side - curve->first; }

OSD_RULE osd_tess_point osd_tess_curve_point(const osd_tess_curve *curve, float v, bool tangents) {
    const osd_four zero = {{0}};
    float weights[2][4];
    for (uint32_t order = 0; order < 2; ++order)
        osd_spline_weights(osd_tess_curve_place(curve, v), order, weights[order]);
    osd_tess_point point = {zero, zero, zero};
    OSD_UNROLL
    for (uint32_t i = 0; i < 4; ++i) {
        point.value = osd_four_weigh(point.value, weights[0][i], curve->values[i]);
        if (!tangents) continue;
        point.du = osd_four_weigh(point.du, weights[0][i], curve->slopes[i]);
        point.dv = osd_four_weigh(point.dv, weights[1][i], curve->values[i]);
    }
    point.value = osd_four_weigh(osd_four_weigh(point.value, 1, curve->control), 1, curve->origin);
    point.du = osd_four_weigh(zero, curve->side, point.du), point.dv = osd_four_weigh(zero, curve->side, point.dv);
    return point;
}

/* ---- Points ---- */

OSD_RARE_RULE osd_tess_point osd_tess_walk_point(const osd_tess_surface *surface, osd_location at, bool tangents,
                                                 osd_weights w) {
    const osd_walk walk = osd_walk_start(&surface->pieces, at);
    const osd_four zero = {{0}}, origin = surface->level[walk.neighbours[0]];
    osd_four sums[3] = {zero, zero, zero};
    osd_trail trail;
    osd_walk_finish(&surface->pieces, walk, &trail);
    for (uint32_t d = OSD_VALUE; d <= (tangents ? OSD_DV : OSD_VALUE); ++d) {
        osd_trail_weights(&surface->pieces, &trail, (osd_derivative)d, &w);
        osd_four sum = zero;
        for (uint32_t j = 1; j < w.count; ++j)
            sum = osd_four_weigh(sum, w.at[(size_t)j * w.stride],
                                 osd_four_weigh(surface->level[walk.neighbours[j]], -1, origin));
        sums[d] = sum;
    }
    const osd_tess_point point = {osd_four_weigh(sums[OSD_VALUE], 1, origin), sums[OSD_DU], sums[OSD_DV]};
    return point;
}

OSD_RULE osd_tess_point osd_tess_evaluate(const osd_tess_surface *surface, osd_location at, bool tangents,
                                          osd_weights w) {
    const osd_tess_cell cell = osd_tess_find_cell(surface, at);
    if (cell.controls == NULL) return osd_tess_walk_point(surface, at, tangents, w);
    const osd_tess_curve curve = osd_tess_curve_of(surface->level, cell, at.u, tangents);
    return osd_tess_curve_point(&curve, at.v, tangents);
}

#endif
