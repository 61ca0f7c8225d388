/* A colour block is a line between two quantised ends, with three or four colours on it. This fits the ends to given
 * clusters, and the clusters to given ends, both by what the decoder will really give. */
#ifndef OSD_TEXTURE_LINE_H
#define OSD_TEXTURE_LINE_H

#include "texture/lanes.h"

#define OSD_FOUR_COLOURS (1.0f / 3) /* a line's step */
#define OSD_THREE_COLOURS 0.5f      /* whose two middle colours are one */
#define OSD_NO_FIT 1e30f

typedef struct osd_grid {
    float weights[3];
    float tops[3];      /* of an end's channels */
    float stretches[3]; /* from those to bytes */
} osd_grid;

typedef struct osd_line {
    osd_lanes ends[2][3], step;
    osd_lanes error; /* less the texels' own squares, which no choice changes */
} osd_line;

typedef struct osd_clusters { /* in order along the line */
    osd_lanes weights[4], sums[3][4];
} osd_clusters;

OSD_RULE osd_lanes osd_widened(const osd_grid *grid, uint32_t c, osd_lanes end) {
    return osd_floor(end * grid->stretches[c]);
}

OSD_RULE void osd_ramp(osd_lanes a, osd_lanes b, osd_lanes step, osd_lanes out[4]) {
    const osd_lanes along = step * (b - a);
    out[0] = a, out[1] = osd_floor(a + along + 0.1f), out[2] = osd_floor(b - along + 0.1f), out[3] = b;
}

OSD_RULE void osd_line_colours(const osd_grid *grid, const osd_line *line, osd_lanes out[3][4]) {
    for (uint32_t c = 0; c < 3; ++c)
        osd_ramp(osd_widened(grid, c, line->ends[0][c]), osd_widened(grid, c, line->ends[1][c]), line->step, out[c]);
}

OSD_RULE void osd_line_keep(osd_line *best, const osd_line *other) {
    const osd_words better = other->error < best->error;
    for (uint32_t i = 0; i < 6; ++i)
        best->ends[i / 3][i % 3] = osd_pick(better, other->ends[i / 3][i % 3], best->ends[i / 3][i % 3]);
    best->step = osd_pick(better, other->step, best->step);
    best->error = osd_low(other->error, best->error);
}

/* The normal equations of the two ends, drawn slightly to the mean so that one cluster alone has a solution too. */
typedef struct osd_balance {
    osd_lanes aa, ab, bb, over_determinant, over_bb, over_total;
} osd_balance;

/* Tries both roundings of one end from its least-squares value, each with the two best of the other. */
OSD_RULE osd_lanes osd_fit_channel(const osd_grid *grid, const osd_clusters *k, const osd_balance *m, uint32_t c,
                                   osd_line *line) {
    const osd_lanes *s = k->sums[c], *n = k->weights, total = s[0] + s[1] + s[2] + s[3];
    const osd_lanes toward = s[3] + s[2] + line->step * (s[1] - s[2]), draw = 0.004f * total * m->over_total;
    const osd_lanes x = total - toward + draw, y = toward + draw;
    const float top = grid->tops[c], shrink = top / 255;
    const osd_lanes first = osd_floor(osd_within(shrink * (x * m->bb - y * m->ab) * m->over_determinant, top - 1));
    osd_lanes least = osd_all(OSD_NO_FIT), pair = osd_all(0);
    for (uint32_t i = 0; i < 2; ++i) {
        const osd_lanes qa = first + (float)i, a = osd_widened(grid, c, qa);
        const osd_lanes below = osd_floor(osd_within(shrink * (y - m->ab * a) * m->over_bb, top - 1));
        for (uint32_t j = 0; j < 2; ++j) {
            const osd_lanes qb = below + (float)j;
            osd_lanes ramp[4], error = osd_all(0);
            osd_ramp(a, osd_widened(grid, c, qb), line->step, ramp);
            for (uint32_t p = 0; p < 4; ++p) error += ramp[p] * (n[p] * ramp[p] - 2.0f * s[p]);
            pair = osd_pick(error < least, 256.0f * qa + qb, pair);
            least = osd_low(error, least);
        }
    }
    line->ends[0][c] = osd_floor(pair * (1.0f / 256));
    line->ends[1][c] = pair - 256.0f * line->ends[0][c];
    return grid->weights[c] * least;
}

OSD_RULE osd_line osd_line_fit(const osd_grid *grid, const osd_clusters *k, osd_lanes step) {
    const osd_lanes *n = k->weights, rest = 1.0f - step;
    osd_balance m;
    m.aa = n[0] + rest * rest * n[1] + step * step * n[2] + 0.004f;
    m.bb = n[3] + rest * rest * n[2] + step * step * n[1] + 0.004f;
    m.ab = rest * step * (n[1] + n[2]);
    m.over_determinant = 1.0f / (m.aa * m.bb - m.ab * m.ab);
    m.over_bb = 1.0f / m.bb;
    m.over_total = 1.0f / (n[0] + n[1] + n[2] + n[3] + 1e-9f);
    osd_line line;
    line.step = step;
    line.error = osd_all(0);
    OSD_UNROLL
    for (uint32_t c = 0; c < 3; ++c) line.error += osd_fit_channel(grid, k, &m, c, &line);
    return line;
}

/* Four colours, such that a texel's cost for each is the offset less its product with the pull. */
typedef struct osd_palette {
    osd_lanes pulls[3][4], offsets[4];
} osd_palette;

OSD_RULE osd_palette osd_palette_of(const osd_grid *grid, const osd_line *line) {
    osd_palette p;
    osd_line_colours(grid, line, p.pulls);
    for (uint32_t k = 0; k < 4; ++k) {
        p.offsets[k] = osd_all(0);
        for (uint32_t c = 0; c < 3; ++c) {
            p.offsets[k] += grid->weights[c] * p.pulls[c][k] * p.pulls[c][k];
            p.pulls[c][k] *= 2 * grid->weights[c];
        }
    }
    return p;
}

/* Returns the cost, and sets the place from 0 to 3. Of equal colours it takes the first. */
OSD_RULE osd_lanes osd_palette_nearest(const osd_palette *p, const osd_texels *t, uint32_t i, osd_lanes *place) {
    osd_lanes least = osd_all(OSD_NO_FIT);
    *place = osd_all(0);
    for (uint32_t k = 0; k < 4; ++k) {
        const osd_lanes cost =
            p->offsets[k] - p->pulls[0][k] * t->of[0][i] - p->pulls[1][k] * t->of[1][i] - p->pulls[2][k] * t->of[2][i];
        *place = osd_pick(cost < least, osd_all((float)k), *place);
        least = osd_low(cost, least);
    }
    return least;
}

OSD_RULE osd_lanes osd_palette_error(const osd_palette *p, const osd_texels *t) {
    osd_lanes error = osd_all(0), place;
    OSD_UNROLL
    for (uint32_t i = 0; i < OSD_TEXELS; ++i) error += t->weights[i] * osd_palette_nearest(p, t, i, &place);
    return error;
}

OSD_RULE void osd_clusters_add(osd_clusters *k, const osd_texels *t, uint32_t i, osd_lanes place) {
    for (uint32_t p = 0; p < 4; ++p) {
        const osd_lanes weight = osd_only(place == (float)p, t->weights[i]);
        k->weights[p] += weight;
        for (uint32_t c = 0; c < 3; ++c) k->sums[c][p] += weight * t->of[c][i];
    }
}

/* Each round gives each texel to its nearest colour, and fits the ends again. */
OSD_RULE void osd_line_settle(const osd_grid *grid, const osd_texels *t, uint32_t rounds, osd_line *line) {
    OSD_ROLLED
    for (uint32_t round = 0; round < rounds; ++round) {
        const osd_palette palette = osd_palette_of(grid, line);
        osd_clusters k;
        memset(&k, 0, sizeof k);
        line->error = osd_all(0);
        OSD_UNROLL
        for (uint32_t i = 0; i < OSD_TEXELS; ++i) {
            osd_lanes place;
            line->error += t->weights[i] * osd_palette_nearest(&palette, t, i, &place);
            osd_clusters_add(&k, t, i, place);
        }
        const osd_line fitted = osd_line_fit(grid, &k, line->step);
        osd_line_keep(line, &fitted);
    }
}

/* Move 0 is none. The other eight take one channel's ends a step in each way, and the next nine the next channel's. */
OSD_RULE osd_line osd_line_moved(const osd_grid *grid, osd_line line, uint32_t move) {
    OSD_UNROLL
    for (uint32_t i = 0; i < 6; ++i) {
        const uint32_t end = i / 3, c = i % 3, way = c != move / 9 ? 0 : end == 0 ? move % 3 : move / 3 % 3;
        line.ends[end][c] = osd_within(line.ends[end][c] + (way == 2 ? -1.0f : (float)way), grid->tops[c]);
    }
    return line;
}

/* The best line for one colour, which the second place holds. Near ends win a tie, since decoders differ least there.
 */
OSD_RULE osd_line osd_line_through(const osd_grid *grid, const osd_lanes colour[3], float step) {
    osd_line line;
    line.step = osd_all(step);
    OSD_UNROLL
    for (uint32_t c = 0; c < 3; ++c) {
        const float top = grid->tops[c];
        osd_lanes least = osd_all(OSD_NO_FIT), ramp[4];
        line.ends[0][c] = line.ends[1][c] = osd_all(0);
        OSD_ROLLED
        for (uint32_t i = 0; i < 2 * (uint32_t)top + 2; ++i) {
            const uint32_t end = i / 2;
            const osd_lanes qa = osd_all((float)end), a = osd_widened(grid, c, qa);
            const osd_lanes qb =
                osd_floor(osd_within(top / 255 * (a + (colour[c] + 0.3f - a) * (1 / step)), top - 1)) + (float)(i % 2);
            osd_ramp(a, osd_widened(grid, c, qb), line.step, ramp);
            const osd_lanes error = (ramp[1] - colour[c]) * (ramp[1] - colour[c]) + 1e-5f * (qa - qb) * (qa - qb);
            line.ends[0][c] = osd_pick(error < least, qa, line.ends[0][c]);
            line.ends[1][c] = osd_pick(error < least, qb, line.ends[1][c]);
            least = osd_low(error, least);
        }
    }
    return line;
}

#endif
