/* The search for a colour block's line, at each quality. */
#ifndef OSD_TEXTURE_COLOUR_H
#define OSD_TEXTURE_COLOUR_H

#include "texture/cluster.h"

#include <osd/texture.h>

/* Tries the best line for the mean colour, in the blocks that are `flat`. */
OSD_RULE void osd_try_one_colour(const osd_grid *grid, const osd_texels *t, const osd_spread *s, osd_words flat,
                                 float step, osd_line *best) {
    if (!osd_any(flat)) return;
    osd_line line = osd_line_through(grid, s->mean, step);
    const osd_palette palette = osd_palette_of(grid, &line);
    line.error = osd_pick(flat, osd_palette_error(&palette, t), osd_all(OSD_NO_FIT));
    osd_line_keep(best, &line);
}

OSD_RULE osd_line osd_fast_line(const osd_grid *grid, const osd_texels *t, float step) {
    const osd_spread s = osd_spread_of(grid, t);
    osd_line line = osd_fit_range(grid, t, &s, step);
    osd_line_settle(grid, t, 1, &line);
    osd_try_one_colour(grid, t, &s, s.squares < 0.5f * s.weight, step, &line);
    return line;
}

/* Rounding the ends can leave the best line off the principal axis, where no cut leads. */
OSD_RULE void osd_nudge(const osd_grid *grid, const osd_texels *t, osd_line *best) {
    OSD_ROLLED
    for (uint32_t i = 0; i < 2 * 27; ++i) {
        if (i % 9 == 0) continue;
        osd_line line = osd_line_moved(grid, *best, i % 27);
        osd_line_settle(grid, t, 2, &line);
        osd_line_keep(best, &line);
    }
}

/* Some blocks may have only three colours, and some formats only four. */
OSD_RARE_RULE osd_line osd_careful_line(const osd_grid *grid, const osd_texels *t, osd_quality quality,
                                        osd_words only_three, bool allows_three) {
    const bool is_best = quality == OSD_QUALITY_BEST;
    const osd_spread s = osd_spread_of(grid, t);
    osd_order_sums o;
    osd_line best;
    osd_order_sums_of(t, &s, &o);
    memset(&best, 0, sizeof best);
    best.error = osd_all(OSD_NO_FIT);
    OSD_ROLLED
    for (uint32_t three = 0; three <= (uint32_t)allows_three; ++three) {
        const float step = three != 0 ? OSD_THREE_COLOURS : OSD_FOUR_COLOURS;
        osd_line line = best;
        line.error = osd_all(OSD_NO_FIT);
        osd_fit_clusters(grid, t, &s, &o, step, (is_best ? (uint32_t)OSD_MOST_FINALISTS : 16u) >> 2 * three, is_best,
                         &line);
        osd_try_one_colour(grid, t, &s, s.squares < (is_best ? 40.0f : 0.5f) * s.weight, step, &line);
        if (is_best) osd_nudge(grid, t, &line);
        if (three == 0) line.error = osd_pick(only_three, osd_all(OSD_NO_FIT), line.error);
        osd_line_keep(&best, &line);
    }
    osd_line_settle(grid, t, 2, &best);
    return best;
}

#endif
