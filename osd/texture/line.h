/* A colour block is a line between two quantised endpoints, with a palette of three or four colours on it. A texel's
 * index, from 0 to 3, is its colour's position along the line, and the texels of one index are a cluster. This fits
 * the endpoints to given clusters, and the clusters to given endpoints, both by what the decoder will really give.
 *
 * Index p lies at t = 0, step, 1 - step or 1 of the way from the first endpoint, a, to the second, b. */
#ifndef OSD_TEXTURE_LINE_H
#define OSD_TEXTURE_LINE_H

#include "texture/lanes.h"

#define OSD_FOUR_COLOURS (1.0f / 3) /* a line's step */
#define OSD_THREE_COLOURS 0.5f      /* whose two middle colours are one */
#define OSD_NO_FIT 1e30f            /* an error that any fit beats */

/* How a format quantises each channel of an endpoint. */
typedef struct osd_quantiser {
    float weights[3]; /* of the channels' squared errors */
    float maxima[3];  /* the greatest quantised values */
    float to_byte[3]; /* a quantised value times this, rounded down, is its byte */
} osd_quantiser;

typedef struct osd_line {
    osd_lanes endpoints[2][3], step; /* [a or b][channel], quantised */
    osd_lanes error; /* the weighted sum of squares, less the texels' own squares, which no choice changes */
} osd_line;

/* The sums over each cluster of the texels' weights, and of their weighted values: [index] and [channel][index]. */
typedef struct osd_clusters {
    osd_lanes weights[4], sums[3][4];
} osd_clusters;

OSD_RULE osd_lanes osd_dequantised(const osd_quantiser *quantiser, uint32_t c, osd_lanes end) {
    return osd_floor_product(end, quantiser->to_byte[c]);
}

/* One channel of the palette, rounded down as the decoder does. Exact values are thirds or halves, so adding 0.1
 * only keeps a whole number from rounding to the one below. */
OSD_RULE void osd_ramp(osd_lanes a, osd_lanes b, osd_lanes step, osd_lanes out[4]) {
    const osd_lanes along = step * (b - a) + 0.1f;
    out[0] = a, out[1] = osd_floor(a + along), out[2] = osd_floor(b + 0.2f - along), out[3] = b;
}

OSD_RULE void osd_line_colours(const osd_quantiser *quantiser, const osd_line *line, osd_lanes out[3][4]) {
    for (uint32_t c = 0; c < 3; ++c)
        osd_ramp(osd_dequantised(quantiser, c, line->endpoints[0][c]),
                 osd_dequantised(quantiser, c, line->endpoints[1][c]), line->step, out[c]);
}

OSD_RULE void osd_line_keep(osd_line *best, const osd_line *other) {
    const osd_words better = other->error < best->error;
    for (uint32_t i = 0; i < 6; ++i)
        best->endpoints[i / 3][i % 3] =
            osd_select(better, other->endpoints[i / 3][i % 3], best->endpoints[i / 3][i % 3]);
    best->step = osd_select(better, other->step, best->step);
    best->error = osd_lanes_min(other->error, best->error);
}

/* Each endpoint is drawn to the mean with this weight, so that one cluster alone has a solution too. */
#define OSD_ENDPOINT_RIDGE 0.004f

/* The least-squares endpoints solve aa a + ab b = x and ab a + bb b = y. With w a texel's weight and v its value,
 * aa, ab and bb are the sums of w (1 - t)^2, w t (1 - t) and w t^2, and x and y those of w (1 - t) v and w t v.
 * `over_` is a reciprocal. */
typedef struct osd_endpoint_equations {
    osd_lanes aa, ab, bb, over_determinant, over_bb, over_total;
} osd_endpoint_equations;

/* Tries both roundings of a from its least-squares value, each with both roundings of the best b for it. A cluster
 * of weight n and sum s costs r (n r - 2 s) at the decoded value r. `pair` holds the winner as 256 a + b. */
OSD_RULE osd_lanes osd_fit_channel(const osd_quantiser *quantiser, const osd_clusters *k,
                                   const osd_endpoint_equations *m, uint32_t c, osd_line *line) {
    const osd_lanes *s = k->sums[c], *n = k->weights, total = s[0] + s[1] + s[2] + s[3];
    const osd_lanes toward = s[3] + s[2] + line->step * (s[1] - s[2]),
                    ridge = OSD_ENDPOINT_RIDGE * total * m->over_total;
    const osd_lanes x = total - toward + ridge, y = toward + ridge;
    const float top = quantiser->maxima[c], shrink = top / 255;
    const osd_lanes first = osd_floor(osd_lanes_clamp(shrink * (x * m->bb - y * m->ab) * m->over_determinant, top - 1));
    const osd_lanes twice[4] = {-2.0f * s[0], -2.0f * s[1], -2.0f * s[2], -2.0f * s[3]};
    osd_lanes least = osd_splat(OSD_NO_FIT), pair = osd_splat(0);
    for (uint32_t i = 0; i < 2; ++i) {
        const osd_lanes qa = first + (float)i, a = osd_dequantised(quantiser, c, qa), at_a = a * (n[0] * a + twice[0]);
        const osd_lanes below = osd_floor(osd_lanes_clamp(shrink * m->over_bb * (y - m->ab * a), top - 1));
        for (uint32_t j = 0; j < 2; ++j) {
            const osd_lanes qb = below + (float)j;
            osd_lanes ramp[4], error = at_a;
            osd_ramp(a, osd_dequantised(quantiser, c, qb), line->step, ramp);
            for (uint32_t p = 1; p < 4; ++p) error += ramp[p] * (n[p] * ramp[p] + twice[p]);
            pair = i + j == 0 ? 256.0f * qa + qb : osd_select(error < least, 256.0f * qa + qb, pair);
            least = i + j == 0 ? error : osd_lanes_min(error, least);
        }
    }
    line->endpoints[0][c] = osd_floor_product(pair, 1.0f / 256);
    line->endpoints[1][c] = pair - 256.0f * line->endpoints[0][c];
    return quantiser->weights[c] * least;
}

OSD_RULE osd_line osd_line_fit(const osd_quantiser *quantiser, const osd_clusters *k, osd_lanes step) {
    const osd_lanes *n = k->weights, rest = 1.0f - step;
    osd_endpoint_equations m;
    m.aa = n[0] + rest * rest * n[1] + step * step * n[2] + OSD_ENDPOINT_RIDGE;
    m.bb = n[3] + rest * rest * n[2] + step * step * n[1] + OSD_ENDPOINT_RIDGE;
    m.ab = rest * step * (n[1] + n[2]);
    m.over_determinant = osd_reciprocal(m.aa * m.bb - m.ab * m.ab);
    m.over_bb = osd_reciprocal(m.bb);
    m.over_total = osd_reciprocal(n[0] + n[1] + n[2] + n[3] + 1e-9f);
    osd_line line;
    line.step = step;
    line.error = osd_splat(0);
    OSD_UNROLL
    for (uint32_t c = 0; c < 3; ++c) line.error += osd_fit_channel(quantiser, k, &m, c, &line);
    return line;
}

/* Four colours, in the form that is cheapest to compare. For a colour p and a texel v, |p - v|^2 less |v|^2 is |p|^2
 * - 2 p . v. So the offset is |p|^2 and the coefficients are 2 p, both with the channels' weights. */
typedef struct osd_palette {
    osd_lanes coefficients[3][4], offsets[4]; /* [channel][index] and [index] */
} osd_palette;

OSD_RULE osd_palette osd_palette_of(const osd_quantiser *quantiser, const osd_line *line) {
    osd_palette p;
    osd_line_colours(quantiser, line, p.coefficients);
    for (uint32_t k = 0; k < 4; ++k) {
        p.offsets[k] = osd_splat(0);
        for (uint32_t c = 0; c < 3; ++c) {
            p.offsets[k] += quantiser->weights[c] * p.coefficients[c][k] * p.coefficients[c][k];
            p.coefficients[c][k] *= 2 * quantiser->weights[c];
        }
    }
    return p;
}

/* Returns the cost, and sets the index from 0 to 3. Of equal colours it takes the first. */
OSD_RULE osd_lanes osd_palette_nearest(const osd_palette *p, const osd_texels *t, uint32_t i, osd_lanes *index) {
    osd_lanes least = osd_splat(OSD_NO_FIT);
    *index = osd_splat(0);
    for (uint32_t k = 0; k < 4; ++k) {
        const osd_lanes cost = p->offsets[k] - p->coefficients[0][k] * t->of[0][i] -
                               p->coefficients[1][k] * t->of[1][i] - p->coefficients[2][k] * t->of[2][i];
        *index = osd_select(cost < least, osd_splat((float)k), *index);
        least = osd_lanes_min(cost, least);
    }
    return least;
}

OSD_RULE osd_lanes osd_palette_error(const osd_palette *p, const osd_texels *t) {
    osd_lanes error = osd_splat(0), index;
    OSD_UNROLL
    for (uint32_t i = 0; i < OSD_TEXELS; ++i) error += t->weights[i] * osd_palette_nearest(p, t, i, &index);
    return error;
}

OSD_RULE void osd_clusters_add(osd_clusters *k, const osd_texels *t, uint32_t i, osd_lanes index) {
    for (uint32_t p = 0; p < 4; ++p) {
        const osd_lanes weight = osd_masked(index == (float)p, t->weights[i]);
        k->weights[p] += weight;
        for (uint32_t c = 0; c < 3; ++c) k->sums[c][p] += weight * t->of[c][i];
    }
}

/* Lloyd's iteration: each round gives each texel to its nearest colour, fits the endpoints again, and keeps any
 * gain. */
OSD_RULE void osd_line_refit(const osd_quantiser *quantiser, const osd_texels *t, uint32_t rounds, osd_line *line) {
    OSD_ROLLED
    for (uint32_t round = 0; round < rounds; ++round) {
        const osd_palette palette = osd_palette_of(quantiser, line);
        osd_clusters k;
        memset(&k, 0, sizeof k);
        line->error = osd_splat(0);
        OSD_UNROLL
        for (uint32_t i = 0; i < OSD_TEXELS; ++i) {
            osd_lanes index;
            line->error += t->weights[i] * osd_palette_nearest(&palette, t, i, &index);
            osd_clusters_add(&k, t, i, index);
        }
        const osd_line fitted = osd_line_fit(quantiser, &k, line->step);
        osd_line_keep(line, &fitted);
    }
}

/* The sums over all of a block's texels, which no clustering changes. */
typedef struct osd_totals {
    osd_lanes weight, sums[3];
} osd_totals;

/* A round of Lloyd's iteration in half the work. A palette is almost straight, so a texel's index is how many of the
 * three planes between its colours the texel has passed, and each cluster is the difference of two sums over those that
 * have. The result's error is true of those clusters, and so at least the line's own. */
OSD_RULE osd_line osd_line_refitted(const osd_quantiser *quantiser, const osd_texels *t, const osd_totals *totals,
                                    const osd_line *line) {
    const osd_palette p = osd_palette_of(quantiser, line);
    osd_lanes normals[3][3], offsets[3];
    osd_clusters k;
    memset(&k, 0, sizeof k);
    for (uint32_t plane = 0; plane < 3; ++plane) {
        offsets[plane] = p.offsets[plane] - p.offsets[plane + 1];
        for (uint32_t c = 0; c < 3; ++c) normals[plane][c] = p.coefficients[c][plane + 1] - p.coefficients[c][plane];
    }
    OSD_UNROLL
    for (uint32_t i = 0; i < OSD_TEXELS; ++i) {
        osd_lanes weight = t->weights[i];
        for (uint32_t plane = 0; plane < 3; ++plane) {
            const osd_lanes *n = normals[plane];
            weight = osd_masked(offsets[plane] + n[0] * t->of[0][i] + n[1] * t->of[1][i] + n[2] * t->of[2][i] >= 0.0f,
                                weight);
            k.weights[plane + 1] += weight;
            for (uint32_t c = 0; c < 3; ++c) k.sums[c][plane + 1] += weight * t->of[c][i];
        }
    }
    k.weights[0] = totals->weight;
    for (uint32_t c = 0; c < 3; ++c) k.sums[c][0] = totals->sums[c];
    for (uint32_t plane = 0; plane < 3; ++plane) {
        k.weights[plane] -= k.weights[plane + 1];
        for (uint32_t c = 0; c < 3; ++c) k.sums[c][plane] -= k.sums[c][plane + 1];
    }
    return osd_line_fit(quantiser, &k, line->step);
}

/* A move is three digits in base 3: the channel, b's change and a's change, where 1 is a quantum up and 2 is one
 * down. So every ninth move is none. */
OSD_RULE osd_line osd_line_moved(const osd_quantiser *quantiser, osd_line line, uint32_t move) {
    OSD_ASSERT(move < 27);
    OSD_UNROLL
    for (uint32_t i = 0; i < 6; ++i) {
        const uint32_t end = i / 3, c = i % 3, way = c != move / 9 ? 0 : end == 0 ? move % 3 : move / 3 % 3;
        line.endpoints[end][c] =
            osd_lanes_clamp(line.endpoints[end][c] + (way == 2 ? -1.0f : (float)way), quantiser->maxima[c]);
    }
    return line;
}

/* The best line for a single colour, which index 1 holds: an interpolated value can be nearer than any endpoint. It
 * tries the values of a near the colour, which reach all that any do, each with the two values of b round the one that
 * would give the colour; 0.3 makes up for the decoder's rounding down. The term in 1e-5 lets near endpoints win a tie,
 * since decoders differ least there. */
OSD_RULE osd_line osd_single_colour_line(const osd_quantiser *quantiser, const osd_lanes colour[3], float step) {
    enum { TRIES = 16 };
    osd_line line;
    line.step = osd_splat(step);
    OSD_UNROLL
    for (uint32_t c = 0; c < 3; ++c) {
        const float top = quantiser->maxima[c];
        const osd_lanes first =
            osd_floor(osd_lanes_clamp(top / 255 * colour[c] + 1.0f - 0.5f * TRIES, top > TRIES ? top + 1 - TRIES : 0));
        osd_lanes least = osd_splat(OSD_NO_FIT), ramp[4];
        line.endpoints[0][c] = line.endpoints[1][c] = osd_splat(0);
        OSD_ROLLED
        for (uint32_t i = 0; i < 2 * TRIES; ++i) {
            const uint32_t end = i / 2;
            const osd_lanes qa = osd_lanes_min(first + (float)end, osd_splat(top)),
                            a = osd_dequantised(quantiser, c, qa);
            const osd_lanes qb =
                osd_floor(osd_lanes_clamp(top / 255 * (a + (colour[c] + 0.3f - a) * (1 / step)), top - 1)) +
                (float)(i % 2);
            osd_ramp(a, osd_dequantised(quantiser, c, qb), line.step, ramp);
            const osd_lanes error = (ramp[1] - colour[c]) * (ramp[1] - colour[c]) + 1e-5f * (qa - qb) * (qa - qb);
            line.endpoints[0][c] = osd_select(error < least, qa, line.endpoints[0][c]);
            line.endpoints[1][c] = osd_select(error < least, qb, line.endpoints[1][c]);
            least = osd_lanes_min(error, least);
        }
    }
    return line;
}

#endif
