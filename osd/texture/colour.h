/* The search for a colour block's line, at each quality. The numbers of candidates and rounds trade time for error.
 * A block counts as flat, and tries the line for a single colour, if its variance is under 0.5 squared bytes, or 40
 * at the best quality. */
#ifndef OSD_TEXTURE_COLOUR_H
#define OSD_TEXTURE_COLOUR_H

#include "texture/cluster.h"

#include <osd/texture.h>

enum { OSD_FOUR_COLOUR_TRIALS = 64, OSD_THREE_COLOUR_TRIALS = 16 }; /* of nearby endpoints, at the best quality */

/* Tries the best line for the mean colour, in the blocks that are `flat`. */
OSD_RULE void osd_try_one_colour(const osd_quantiser *quantiser, const osd_texels *t, const osd_block_moments *s,
                                 osd_words flat, float step, osd_line *best) {
    if (!osd_any(flat)) return;
    osd_line line = osd_single_colour_line(quantiser, s->mean, step);
    const osd_palette palette = osd_palette_of(quantiser, &line);
    line.error = osd_select(flat, osd_palette_error(&palette, t), osd_splat(OSD_NO_FIT));
    osd_line_keep(best, &line);
}

OSD_RULE osd_line osd_fast_line(const osd_quantiser *quantiser, const osd_texels *t, float step) {
    const osd_block_moments s = osd_block_moments_of(quantiser, t);
    osd_line line = osd_fit_range(quantiser, t, &s, step);
    osd_line_refit(quantiser, t, 1, &line);
    osd_try_one_colour(quantiser, t, &s, s.squares < 0.5f * s.totals.weight, step, &line);
    return line;
}

/* Rounding the endpoints can leave the best line off the principal axis, where no partition leads. This is an iterated
 * local search: each trial moves all six values at random, by up to 1, 2, 3 or 4 quanta in turn, and refits twice.
 * Every block gets the same moves, from a linear congruential generator. */
OSD_RULE void osd_try_nearby_endpoints(const osd_quantiser *quantiser, const osd_texels *t, const osd_block_moments *s,
                                       uint32_t trials, osd_line *best) {
    OSD_ROLLED
    for (uint32_t i = 0, random = 1; i < trials; ++i) {
        const uint32_t reach = 1 + i % 4;
        osd_line line = *best;
        OSD_UNROLL
        for (uint32_t k = 0; k < 6; ++k) {
            random = 1664525 * random + 1013904223;
            const int32_t move = (int32_t)((random >> 16) * (2 * reach + 1) >> 16) - (int32_t)reach;
            osd_lanes *end = &line.endpoints[k / 3][k % 3];
            *end = osd_lanes_clamp(*end + (float)move, quantiser->maxima[k % 3]);
        }
        OSD_ROLLED
        for (uint32_t round = 0; round < 2; ++round) line = osd_line_refitted(quantiser, t, &s->totals, &line);
        osd_line_keep(best, &line);
    }
}

/* Some blocks may have only three colours, and some formats only four. Three colours have far fewer partitions (153
 * against 969), and get fewer candidates and trials. */
OSD_RULE osd_line osd_cluster_line(const osd_quantiser *quantiser, const osd_texels *t, osd_quality quality,
                                   osd_words only_three, bool allows_three) {
#ifdef __CUDA_ARCH__
    extern __shared__ float shared_sums[]; /* OSD_SUM_ITEMS for each thread */
    osd_lanes *sums = shared_sums + threadIdx.x;
#else
    osd_lanes sums[OSD_SUM_ITEMS];
#endif
    const bool is_best = quality == OSD_QUALITY_BEST;
    const osd_block_moments s = osd_block_moments_of(quantiser, t);
    osd_line best;
    osd_axis_sums_of(t, &s, sums);
    memset(&best, 0, sizeof best);
    best.error = osd_splat(OSD_NO_FIT);
    OSD_ROLLED
    for (uint32_t three = 0; three <= (uint32_t)allows_three; ++three) {
        const float step = three != 0 ? OSD_THREE_COLOURS : OSD_FOUR_COLOURS;
        osd_line line = best;
        line.error = osd_splat(OSD_NO_FIT);
        osd_fit_clusters(quantiser, t, &s, sums, step, is_best, &line);
        osd_try_one_colour(quantiser, t, &s, s.squares < (is_best ? 40.0f : 0.5f) * s.totals.weight, step, &line);
        if (is_best)
            osd_try_nearby_endpoints(quantiser, t, &s, three != 0 ? OSD_THREE_COLOUR_TRIALS : OSD_FOUR_COLOUR_TRIALS,
                                     &line);
        const osd_line refitted = osd_line_refitted(quantiser, t, &s.totals, &line);
        osd_line_keep(&line, &refitted);
        if (three == 0) line.error = osd_select(only_three, osd_splat(OSD_NO_FIT), line.error);
        osd_line_keep(&best, &line);
    }
    osd_line_refit(quantiser, t, 1, &best);
    return best;
}

#endif
