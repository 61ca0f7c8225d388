/* Checking, thinning and measuring the host's points. */
#ifndef OSD_FIT_POINTS_H
#define OSD_FIT_POINTS_H

#include "base/error.h"
#include "base/pool.h"
#include "fit/tree.h"

/* Copies a caller's points to `out`, with the stride set. */
osd_status osd_points_validate(const char *name, const osd_points *given, osd_points *out, osd_error *error);

osd_status osd_points_check_finite(const osd_points *points, osd_error *error);

static inline osd_vec osd_point_at(const osd_points *points, size_t i) {
    return osd_vec_at(points->data + i * points->stride);
}

static inline osd_points osd_points_of(const osd_vec *points, uint32_t count) {
    return (osd_points){(const float *)points, count, 3};
}

typedef struct osd_box {
    osd_vec low, high;
} osd_box;

static inline osd_box osd_box_of(osd_vec a) { return (osd_box){a, a}; }

static inline osd_box osd_box_with(osd_box b, osd_vec a) {
    return (osd_box){{osd_lesser(a.x, b.low.x), osd_lesser(a.y, b.low.y), osd_lesser(a.z, b.low.z)},
                     {osd_greater(a.x, b.high.x), osd_greater(a.y, b.high.y), osd_greater(a.z, b.high.z)}};
}

/* Points [begin, begin + count), packed. */
void osd_points_pack(const osd_points *points, uint32_t begin, uint32_t count, osd_vec *out);

/* A low-discrepancy permutation of `count` items, so that any first few are spread over all. The stride is about
 * count over the golden ratio, and is coprime with count, so each item comes once in `count` steps. */
typedef struct osd_golden_order {
    uint32_t count, stride, at;
} osd_golden_order;

osd_golden_order osd_golden_order_of(uint32_t count);

static inline uint32_t osd_golden_order_next(osd_golden_order *golden) {
    golden->at += golden->stride;
    if (golden->at >= golden->count) golden->at -= golden->count;
    return golden->at;
}

/* A linear congruential generator, modulo 2^32, of whose bits the top ones are used. */
static inline uint32_t osd_random_below(uint32_t *state, uint32_t limit) {
    *state = 1664525 * *state + 1013904223;
    return (uint32_t)((uint64_t)*state * limit >> 32);
}

/* Scanners write one and the same point for every ray that missed, so samples pass over a repeat of a recent one. */
bool osd_repeats_recent(const osd_vec *samples, uint32_t count, osd_vec point);
/* The value that `rank` others are below. Reorders the values, of which none is a NaN. */
float osd_select_rank(float *values, uint32_t count, uint32_t rank);
/* Of an even count it gives the upper of the middle two. */
static inline float osd_median(float *values, uint32_t count) { return osd_select_rank(values, count, count / 2); }
/* Of finite points, of which there is at least one. The radius is 0 only if a sample of them all coincide. */
osd_extent osd_extent_of(const osd_points *points);
/* Whether nearly all lie on one line. */
bool osd_points_are_collinear(const osd_points *points, osd_extent extent);

#endif
