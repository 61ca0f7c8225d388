/* A spline as a polynomial, which is quick to evaluate at several places. */
#ifndef OSD_CPU_BICUBIC_H
#define OSD_CPU_BICUBIC_H

#include "kernels/tess_point.h"

typedef struct osd_cubic { /* the coefficients of 1, t, t^2 and t^3 */
    osd_four at[4];
} osd_cubic;

static inline osd_four osd_four_times(float factor, osd_four a) {
#ifdef __GNUC__
    osd_lanes lanes;
    memcpy(&lanes, &a, sizeof a), lanes *= factor, memcpy(&a, &lanes, sizeof a);
#else
    for (uint32_t c = 0; c < 4; ++c) a.at[c] *= factor;
#endif
    return a;
}

/* From four B-spline controls, but 6 times too large, which spares the fractions. */
static inline osd_cubic osd_cubic_of(osd_four a, osd_four b, osd_four c, osd_four d) {
    const osd_four before = osd_four_weigh(b, -1, a), middle = osd_four_weigh(c, -1, b),
                   after = osd_four_weigh(d, -1, c);
    const osd_four bend = osd_four_weigh(middle, -1, before), next_bend = osd_four_weigh(after, -1, middle);
    const osd_cubic cubic = {{osd_four_weigh(bend, 6, b), osd_four_times(3, osd_four_weigh(before, 1, middle)),
                              osd_four_times(3, bend), osd_four_weigh(next_bend, -1, bend)}};
    return cubic;
}

static inline osd_four osd_cubic_value(const osd_cubic *c, float t) {
    return osd_four_weigh(c->at[0], t, osd_four_weigh(c->at[1], t, osd_four_weigh(c->at[2], t, c->at[3])));
}

static inline osd_four osd_cubic_slope(const osd_cubic *c, float t) {
    return osd_four_weigh(c->at[1], 2 * t, osd_four_weigh(c->at[2], 1.5f * t, c->at[3]));
}

typedef struct osd_bicubic {
    osd_cubic powers[4];      /* for each power of x, a cubic in y; 36 times too large */
    osd_four control, origin; /* as in osd_tess_curve */
} osd_bicubic;

static inline osd_bicubic osd_bicubic_of(const osd_four *level, osd_tess_cell cell) {
    const osd_four *values = level + cell.base;
    osd_bicubic made;
    osd_cubic rows[4];
    made.control = values[cell.controls[5]];
    made.origin = cell.origin != OSD_NONE ? level[cell.origin] : (osd_four){{0}};
    for (size_t row = 0; row < 4; ++row) {
        osd_four offsets[4];
        for (size_t i = 0; i < 4; ++i)
            offsets[i] = osd_four_weigh(values[cell.controls[4 * row + i]], -1, made.control);
        rows[row] = osd_cubic_of(offsets[0], offsets[1], offsets[2], offsets[3]);
    }
    for (size_t i = 0; i < 4; ++i)
        made.powers[i] = osd_cubic_of(rows[0].at[i], rows[1].at[i], rows[2].at[i], rows[3].at[i]);
    return made;
}

typedef struct osd_bicubic_row { /* at one y, in x */
    osd_cubic value, slope;
} osd_bicubic_row;

static inline osd_bicubic_row osd_bicubic_row_at(const osd_bicubic *b, float y) {
    osd_bicubic_row row;
    for (size_t i = 0; i < 4; ++i)
        row.value.at[i] = osd_cubic_value(&b->powers[i], y), row.slope.at[i] = osd_cubic_slope(&b->powers[i], y);
    return row;
}

/* `side` is the cell's. */
static inline osd_tess_point osd_bicubic_point(const osd_bicubic *b, const osd_bicubic_row *row, float side, float x) {
    const float scale = 1.0f / 36;
    const osd_tess_point point = {
        osd_four_weigh(osd_four_weigh(b->control, scale, osd_cubic_value(&row->value, x)), 1, b->origin),
        osd_four_times(scale * side, osd_cubic_slope(&row->value, x)),
        osd_four_times(scale * side, osd_cubic_value(&row->slope, x))};
    return point;
}

#endif
