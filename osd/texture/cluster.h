/* Cluster fit: order the texels along their principal axis, and try each way to cut that order into clusters.
 * The idea is Simon Brown's, in "DXT compression techniques", 2006. */
#ifndef OSD_TEXTURE_CLUSTER_H
#define OSD_TEXTURE_CLUSTER_H

#include "texture/line.h"

typedef struct osd_spread {
    osd_lanes weight, mean[3];
    osd_lanes squares;           /* about the mean, with the channels' weights */
    osd_lanes along[OSD_TEXELS]; /* the principal axis */
} osd_spread;

OSD_RULE osd_spread osd_spread_of(const osd_grid *grid, const osd_texels *t) {
    osd_spread s;
    osd_lanes m[3][3], axis[3];
    memset(&s, 0, sizeof s), memset(m, 0, sizeof m);
    OSD_UNROLL
    for (uint32_t i = 0; i < OSD_TEXELS; ++i) {
        s.weight += t->weights[i];
        for (uint32_t c = 0; c < 3; ++c) s.mean[c] += t->weights[i] * t->of[c][i];
    }
    for (uint32_t c = 0; c < 3; ++c) s.mean[c] /= s.weight + 1e-9f;
    OSD_UNROLL
    for (uint32_t i = 0; i < OSD_TEXELS; ++i)
        for (uint32_t c = 0; c < 3; ++c)
            for (uint32_t k = 0; k <= c; ++k)
                m[c][k] += t->weights[i] * (t->of[c][i] - s.mean[c]) * (t->of[k][i] - s.mean[k]);
    m[0][1] = m[1][0], m[0][2] = m[2][0], m[1][2] = m[2][1];
    const osd_lanes red = grid->weights[0] * m[0][0], green = grid->weights[1] * m[1][1],
                    blue = grid->weights[2] * m[2][2];
    s.squares = red + green + blue;
    const osd_lanes scale = 1.0f / (s.squares + 1e-3f);
    axis[0] = osd_only(red >= osd_high(green, blue), osd_all(1));
    axis[1] = osd_only(green >= blue, 1.0f - axis[0]);
    axis[2] = 1.0f - axis[0] - axis[1];
    for (uint32_t round = 0; round < 5; ++round) {
        const osd_lanes x = axis[0], y = axis[1], z = axis[2];
        for (uint32_t c = 0; c < 3; ++c) axis[c] = grid->weights[c] * scale * (m[c][0] * x + m[c][1] * y + m[c][2] * z);
    }
    OSD_UNROLL
    for (uint32_t i = 0; i < OSD_TEXELS; ++i)
        s.along[i] = axis[0] * t->of[0][i] + axis[1] * t->of[1][i] + axis[2] * t->of[2][i];
    return s;
}

/* One clustering, by even steps between the extremes. */
OSD_RULE osd_line osd_fit_range(const osd_grid *grid, const osd_texels *t, const osd_spread *s, float step) {
    osd_lanes low = osd_all(OSD_NO_FIT), high = osd_all(-OSD_NO_FIT);
    osd_clusters k;
    memset(&k, 0, sizeof k);
    OSD_UNROLL
    for (uint32_t i = 0; i < OSD_TEXELS; ++i) {
        low = osd_pick(t->weights[i] > 0.0f, osd_low(low, s->along[i]), low);
        high = osd_pick(t->weights[i] > 0.0f, osd_high(high, s->along[i]), high);
    }
    const osd_lanes scale = (1 / step) / osd_high(high - low, osd_all(1e-6f));
    OSD_UNROLL
    for (uint32_t i = 0; i < OSD_TEXELS; ++i) {
        const osd_lanes place = osd_floor(osd_within((s->along[i] - low) * scale + 0.5f, 3));
        osd_clusters_add(&k, t, i, osd_floor(place * (3.1f * step)));
    }
    return osd_line_fit(grid, &k, osd_all(step));
}

/* The weights, and the weighted offsets from the mean, of the first so many texels in order. */
typedef struct osd_order_sums {
    osd_lanes weights[OSD_TEXELS + 1], offsets[3][OSD_TEXELS + 1];
} osd_order_sums;

OSD_RULE void osd_order_sums_of(const osd_texels *t, const osd_spread *s, osd_order_sums *o) {
    osd_lanes keys[OSD_TEXELS], low = s->along[0];
    for (uint32_t i = 1; i < OSD_TEXELS; ++i) low = osd_low(low, s->along[i]);
    OSD_UNROLL
    for (uint32_t i = 0; i < OSD_TEXELS; ++i) {
        osd_lanes key = osd_tagged(s->along[i] - low + 1e-3f, (int32_t)i, OSD_TEXELS);
        OSD_UNROLL
        for (uint32_t k = 0; k < i; ++k) {
            const osd_lanes lesser = osd_low(keys[k], key);
            key = osd_high(keys[k], key);
            keys[k] = lesser;
        }
        keys[i] = key;
    }
    o->weights[0] = o->offsets[0][0] = o->offsets[1][0] = o->offsets[2][0] = osd_all(0);
    OSD_UNROLL
    for (uint32_t i = 0; i < OSD_TEXELS; ++i) {
        const osd_words texel = osd_bits(keys[i]) & (OSD_TEXELS - 1);
        const osd_lanes weight = osd_from_rows(t->weights, texel);
        o->weights[i + 1] = o->weights[i] + weight;
        for (uint32_t c = 0; c < 3; ++c)
            o->offsets[c][i + 1] = o->offsets[c][i] + weight * (osd_from_rows(t->of[c], texel) - s->mean[c]);
    }
}

/* A cut is where each of the first three clusters ends, in five bits each. */
enum { OSD_CUT_LIMIT = 1 << 15, OSD_MOST_FINALISTS = 128 };

OSD_RULE osd_line osd_fit_cut(const osd_grid *grid, const osd_spread *s, const osd_order_sums *o, osd_words cut,
                              float step) {
    osd_clusters k;
    osd_lanes weight_before = osd_all(0), before[3] = {osd_all(0), osd_all(0), osd_all(0)};
    for (int32_t p = 0; p < 4; ++p) {
        const osd_words end = cut >> 5 * p & 31;
        const osd_lanes weight = p < 3 ? osd_from_rows(o->weights, end) : o->weights[OSD_TEXELS];
        k.weights[p] = weight - weight_before;
        weight_before = weight;
        for (uint32_t c = 0; c < 3; ++c) {
            const osd_lanes offset = p < 3 ? osd_from_rows(o->offsets[c], end) : osd_all(0);
            k.sums[c][p] = offset - before[c] + k.weights[p] * s->mean[c];
            before[c] = offset;
        }
    }
    return osd_line_fit(grid, &k, osd_all(step));
}

/* Ranks every cut by its error before quantising, which has a closed form. Cuts that differ little, and so rank alike,
 * compete for different places among the `count` finalists; that is a power of two. */
OSD_RULE void osd_rank_cuts(const osd_grid *grid, const osd_spread *s, const osd_order_sums *o, bool three,
                            uint32_t count, osd_lanes *finalists) {
    osd_lanes x[OSD_TEXELS + 1], y[OSD_TEXELS + 1], z[OSD_TEXELS + 1];
    const osd_lanes *w = o->weights, over_weight = 1.0f / (s->weight + 1e-9f), floor = osd_all(1e-3f);
    const float roots[3] = {sqrtf(grid->weights[0]), sqrtf(grid->weights[1]), sqrtf(grid->weights[2])};
    for (uint32_t i = 0; i <= OSD_TEXELS; ++i)
        x[i] = roots[0] * o->offsets[0][i], y[i] = roots[1] * o->offsets[1][i], z[i] = roots[2] * o->offsets[2][i];
    for (uint32_t i = 0; i < count; ++i) finalists[i] = osd_tagged(osd_all(OSD_NO_FIT), 0, OSD_CUT_LIMIT);
    /* With three colours, the first of these ends is always 0, and the cut repeats the last. */
    OSD_ROLLED
    for (uint32_t i = 0; i <= (three ? 0 : OSD_TEXELS); ++i) OSD_ROLLED
    for (uint32_t j = i; j <= OSD_TEXELS; ++j) {
        const osd_lanes xs = x[i] + x[j], ys = y[i] + y[j], zs = z[i] + z[j], ws = w[i] + w[j],
                        qs = 5.0f * w[i] + 3.0f * w[j];
        const uint32_t first_cut = three ? j : i | j << 5, cut_step = three ? 1 << 5 | 1 << 10 : 1 << 10,
                       mix = 19 * i + 5 * j;
        for (uint32_t k = j; k <= OSD_TEXELS; ++k) {
            const osd_lanes a = xs + x[k], b = ys + y[k], c = zs + z[k], m = ws + w[k];
            const osd_lanes gain = (a * a + b * b + c * c) / osd_high(qs + w[k] - m * m * over_weight, floor);
            osd_lanes *place = &finalists[(mix + k) & (count - 1)];
            *place = osd_low(*place, osd_tagged(osd_high(s->squares - gain, floor), (int32_t)(first_cut + k * cut_step),
                                                OSD_CUT_LIMIT));
        }
    }
}

OSD_RARE_RULE void osd_fit_clusters(const osd_grid *grid, const osd_texels *t, const osd_spread *s,
                                    const osd_order_sums *o, float step, uint32_t count, bool settles, osd_line *best) {
    osd_lanes finalists[OSD_MOST_FINALISTS];
    osd_rank_cuts(grid, s, o, step > 0.4f, count, finalists);
    OSD_ROLLED
    for (uint32_t i = 0; i < count; ++i) {
        osd_line line = osd_fit_cut(grid, s, o, osd_bits(finalists[i]), step);
        if (settles) osd_line_settle(grid, t, 1, &line);
        osd_line_keep(best, &line);
    }
}

#endif
