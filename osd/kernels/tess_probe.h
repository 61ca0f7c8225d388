/* A probe: a grid of points on one patch, from whose differences its rates are chosen.
 *
 * Derivatives have no useful bound at an extraordinary vertex or a semi-sharp crease, but those lie on a patch's sides.
 * So the probe's lines crowd towards the sides, halving their distance until they resolve the outermost cells. */
#ifndef OSD_KERNELS_TESS_PROBE_H
#define OSD_KERNELS_TESS_PROBE_H

#include "kernels/team.h"
#include "kernels/tess_point.h"

/* A line's slot is its place among all that a probe can have. From a side to the middle, those are at
 *
 *     0, 2^-11 ... 2^-6, 1/32, (3/64), 1/16, (3/32), 1/8, (3/16), 1/4, 3/8, 1/2.
 *
 * A probe starts with the multiples of 1/8, and each depth adds a line nearer to each side. Those in brackets come at
 * the depth whose cells are small enough to fit between the others. */
enum {
    OSD_PROBE_STEPS = 8,
    OSD_PROBE_DEPTH = 8, /* 2^-11 is narrower than the band of any finite sharpness */
    OSD_PROBE_DENSE_DEPTH = 3,
    OSD_PROBE_MIDDLE = 15,
    OSD_PROBE_LINES = 2 * OSD_PROBE_MIDDLE + 1,
    OSD_PROBE_NODES = OSD_PROBE_LINES * OSD_PROBE_LINES
};

/* What is found at distance d from a side acts over a width of this many d, at most. For a height of d^p, as beside an
 * extraordinary vertex, that puts the first cell's error 15 to 20% too high for p from 1.55 to 1.29 (valences 5, 6). */
#define OSD_PROBE_REACH 3.5f

/* A line in use, and those on either side of it; on a side of the patch, the line itself stands in for one. */
typedef struct osd_probe_line {
    uint8_t slots[3];
    uint8_t even_slots[3]; /* the same for the nearest inner line of the first probe */
    bool is_narrow;        /* it is nearer to another than the first probe's are */
    float place, reach;
    float before, per_span; /* the share of the span between its neighbours that lies before it, and 1 / that span */
    float per_sag;          /* from its distance to their chord to the second derivative; 0 on a side */
} osd_probe_line;

typedef struct osd_tess_form { /* uu x^2 + 2 uv x y + vv y^2 */
    float uu, uv, vv;          /* none is negative, but for vv at a saddle */
} osd_tess_form;

typedef struct osd_probe { /* which the team shares */
    osd_probe_line lines[2][OSD_PROBE_LINES];
    uint8_t fresh_first[2]
                       [OSD_PROBE_LINES]; /* the lines' numbers: those that the last depth added, and then the rest */
    union {
        osd_vec points[OSD_PROBE_NODES];      /* by the lines' slots, so that deepening leaves them in place */
        osd_tess_form peaks[OSD_PROBE_NODES]; /* by node, once it is deep enough */
    };
    osd_tess_form forms[OSD_PROBE_NODES]; /* by node */
} osd_probe;

/* Nodes are numbered by rows, over the lines in use. Each lane has its own copy of this. */
typedef struct osd_probe_size {
    uint32_t depths[2], lines[2], nodes;
    uint32_t per_row; /* 2^16 / lines[0], rounded up, which divides exactly for as many nodes as there can be */
} osd_probe_size;

OSD_RULE uint32_t osd_probe_row(const osd_probe_size *size, uint32_t node) { return node * size->per_row >> 16; }

OSD_RULE uint32_t osd_probe_column(const osd_probe_size *size, uint32_t node) {
    return node - osd_probe_row(size, node) * size->lines[0];
}

OSD_RULE uint32_t osd_probe_line_count(uint32_t depth) {
    return OSD_PROBE_STEPS + 1 + 2 * depth + (depth >= OSD_PROBE_DENSE_DEPTH ? 6 : 0);
}

OSD_RULE uint32_t osd_probe_slot(uint32_t depth, uint32_t line) {
    const uint32_t middle = osd_probe_line_count(depth) / 2;
    uint32_t out = line < middle ? middle - line : line - middle;
    if (out == middle)
        out = OSD_PROBE_MIDDLE;
    else if (depth < OSD_PROBE_DENSE_DEPTH && out > 2)
        out = 2 * out - 2;
    return line < middle ? OSD_PROBE_MIDDLE - out : OSD_PROBE_MIDDLE + out;
}

/* From the nearer side. From slot 7, at 64 units, it doubles in two steps, of a half and a third. */
OSD_RULE float osd_probe_distance(uint32_t slot) {
    const uint32_t k = osd_min(slot, OSD_PROBE_LINES - 1 - slot);
    const uint32_t units = k < 7 ? (1u << k) / 2 : (k % 2 != 0 ? 64u : 96u) << (k - 7) / 2;
    return (float)units * (1.0f / (OSD_PROBE_STEPS << OSD_PROBE_DEPTH));
}

OSD_RULE float osd_probe_place(uint32_t slot) {
    return slot < OSD_PROBE_MIDDLE ? osd_probe_distance(slot) : 1 - osd_probe_distance(slot);
}

OSD_RULE uint32_t osd_bit_count(uint32_t bits) {
#ifdef __CUDA_ARCH__
    return __popc(bits);
#else
    uint32_t count = 0;
    for (; bits != 0; bits &= bits - 1) ++count;
    return count;
#endif
}

/* A bit for each slot that a depth has. */
OSD_RULE uint32_t osd_probe_slots(uint32_t depth) {
    const uint32_t last = OSD_PROBE_LINES - 1, nearest = osd_probe_slot(depth, 1);
    const uint32_t in_brackets = 0x15u << 8 | 0x15u << (last - 12); /* slots 8, 10 and 12, from either side */
    const uint32_t inner = (2u << (last - nearest)) - (1u << nearest);
    return 1u | 1u << last | (depth >= OSD_PROBE_DENSE_DEPTH ? inner : inner & ~in_brackets);
}

OSD_RULE osd_probe_line osd_probe_line_at(uint32_t depth, uint32_t index) {
    const uint32_t slot = osd_probe_slot(depth, index), last = osd_probe_line_count(depth) - 1;
    const uint32_t even = osd_max(slot + OSD_PROBE_STEPS / 2, OSD_PROBE_MIDDLE + 1) - OSD_PROBE_MIDDLE;
    osd_probe_line line;
    for (uint32_t k = 0; k < 3; ++k) {
        line.slots[k] = (uint8_t)osd_probe_slot(depth, osd_min(osd_max(index + k, 1) - 1, last));
        const uint32_t beside = osd_max(osd_min(even, OSD_PROBE_STEPS - 1) + k, 2) - 1;
        line.even_slots[k] = (uint8_t)osd_probe_slot(0, osd_min(beside, OSD_PROBE_STEPS - 1));
    }
    line.place = osd_probe_place(slot), line.reach = OSD_PROBE_REACH * osd_probe_distance(slot);
    const float before = line.place - osd_probe_place(line.slots[0]),
                after = osd_probe_place(line.slots[2]) - line.place;
    line.is_narrow = line.reach != 0 && osd_lesser(before, after) * OSD_PROBE_STEPS < 1;
    line.per_span = 1 / (before + after), line.before = before * line.per_span;
    line.per_sag = line.reach != 0 ? 2 / (before * after) : 0;
    return line;
}

/* Takes the probe to these depths, from those that `size` has if it has any nodes, and evaluates the new nodes. */
OSD_RULE void osd_probe_deepen(const osd_tess_job *job, const osd_tess_patch *patch, const uint32_t depths[2],
                               osd_probe_size *size, osd_probe *probe, osd_weights w) {
    const uint32_t columns = osd_probe_line_count(depths[0]), rows = osd_probe_line_count(depths[1]);
    const uint32_t known_columns = size->lines[0], known_rows = size->lines[1];
    for (uint32_t i = osd_team_lane(); i < columns + rows; i += osd_team_size()) {
        const bool is_row = i >= columns;
        const uint32_t index = is_row ? i - columns : i, depth = is_row ? depths[1] : depths[0];
        const osd_probe_line line = probe->lines[is_row][index] = osd_probe_line_at(depth, index);
        const uint32_t known = size->nodes != 0 ? osd_probe_slots(is_row ? size->depths[1] : size->depths[0]) : 0;
        const uint32_t known_before = osd_bit_count(known & ((1u << line.slots[1]) - 1));
        const uint32_t fresh_count = is_row ? rows - known_rows : columns - known_columns;
        const bool is_known = (known >> line.slots[1] & 1) != 0;
        probe->fresh_first[is_row][is_known ? fresh_count + known_before : index - known_before] = (uint8_t)index;
    }
    const osd_probe_size deeper = {
        {depths[0], depths[1]}, {columns, rows}, columns * rows, osd_divide_up(1 << 16, columns)};
    *size = deeper;
    osd_team_meet();
    /* The fresh rows are new throughout, and the others only in the fresh columns. */
    const uint32_t fresh_rows = rows - known_rows, fresh_columns = columns - known_columns;
    for (uint32_t i = osd_team_lane(); i < size->nodes - known_columns * known_rows; i += osd_team_size()) {
        uint32_t row = osd_probe_row(size, i), column = osd_probe_column(size, i);
        if (row >= fresh_rows) {
            const uint32_t rest = i - fresh_rows * columns;
            row = fresh_rows + rest / fresh_columns, column = rest % fresh_columns;
        }
        const osd_probe_line *u = &probe->lines[0][probe->fresh_first[0][column]];
        const osd_probe_line *v = &probe->lines[1][probe->fresh_first[1][row]];
        const osd_location at = osd_tess_patch_location(patch, osd_tess_is_graded(job), u->place, v->place);
        const osd_tess_point point = osd_tess_evaluate(&job->shape, at, false, w);
        probe->points[v->slots[1] * OSD_PROBE_LINES + u->slots[1]] = osd_vec_at(point.value.at);
    }
    osd_team_meet();
}

OSD_RULE osd_vec osd_probe_point(const osd_probe *probe, uint32_t u_slot, uint32_t v_slot) {
    return probe->points[v_slot * OSD_PROBE_LINES + u_slot];
}

#endif
