/* The search for a block of one channel: eight even values, or six with 0 and 255. */
#ifndef OSD_TEXTURE_SCALAR_H
#define OSD_TEXTURE_SCALAR_H

#include "texture/line.h"

#include <osd/texture.h>

typedef struct osd_span {
    osd_lanes low, high, steps; /* 7 steps, or 5 */
    osd_lanes error;
} osd_span;

typedef struct osd_channel_texels {
    const osd_lanes *values, *weights;
} osd_channel_texels;

/* Returns the square of the error, and sets the place: steps from the low end, or else 6 for 0 and 7 for 255. */
OSD_RULE osd_lanes osd_span_nearest(const osd_span *s, osd_lanes step, osd_lanes over_step, osd_lanes value,
                                    osd_lanes *place) {
    const osd_lanes below = osd_floor(osd_low(osd_high((value - s->low) * over_step, osd_all(0)), s->steps - 1.0f));
    const osd_lanes start = s->low + below * step + 0.05f, a = osd_floor(start) - value,
                    b = osd_floor(start + step) - value;
    const osd_lanes inside = osd_low(a * a, b * b), rim = osd_low(value, 255.0f - value);
    const osd_words outside = (s->steps < 6.0f) & (rim * rim < inside);
    *place =
        osd_pick(outside, 6.0f + osd_only(value > 128.0f, osd_all(1)), below + osd_only(b * b < a * a, osd_all(1)));
    return osd_pick(outside, rim * rim, inside);
}

/* Eight values need ends that differ. */
OSD_RARE_RULE void osd_span_try(osd_channel_texels t, osd_lanes low, osd_lanes high, osd_lanes steps, osd_span *best) {
    osd_span s = {osd_floor(osd_within(low + 0.5f, 254)), high, steps, osd_all(0)};
    s.high = osd_high(osd_floor(osd_within(high + 0.5f, 255)), s.low + 1.0f);
    const osd_lanes step = (s.high - s.low) / steps, over_step = 1.0f / step;
    for (uint32_t i = 0; i < OSD_TEXELS; ++i) {
        osd_lanes place;
        s.error += t.weights[i] * osd_span_nearest(&s, step, over_step, t.values[i], &place);
    }
    const osd_words better = s.error < best->error;
    best->low = osd_pick(better, s.low, best->low), best->high = osd_pick(better, s.high, best->high);
    best->steps = osd_pick(better, steps, best->steps), best->error = osd_low(s.error, best->error);
}

/* Tries `count` by `count` pairs of ends, `apart` from each other, the first of them at `low` and `high`. */
OSD_RULE void osd_span_scan(osd_channel_texels t, osd_span from, osd_lanes apart, uint32_t count, osd_span *best) {
    OSD_ROLLED
    for (uint32_t i = 0; i < count; ++i) OSD_ROLLED
    for (uint32_t k = 0; k < count; ++k)
        osd_span_try(t, from.low + (float)i * apart, from.high - (float)k * apart, from.steps, best);
}

/* Scans round the values' range, and then round the best pair. For six values the range leaves out those near 0 and
 * 255. */
OSD_RULE osd_span osd_span_of(osd_channel_texels t, osd_quality quality) {
    const bool is_fast = quality == OSD_QUALITY_FAST, is_best = quality == OSD_QUALITY_BEST;
    const uint32_t count = is_fast ? 1 : is_best ? 12 : 3;
    osd_span best = {osd_all(0), osd_all(1), osd_all(7), osd_all(OSD_NO_FIT)};
    osd_lanes margin = osd_all(-1);
    OSD_ROLLED
    for (uint32_t six = 0; six < 2; ++six) {
        osd_span from = {osd_all(255), osd_all(0), osd_all(six != 0 ? 5 : 7), osd_all(OSD_NO_FIT)}, found = from;
        for (uint32_t i = 0; i < OSD_TEXELS; ++i) {
            const osd_words counts = (t.weights[i] > 0.0f) & (osd_low(t.values[i], 255.0f - t.values[i]) > margin);
            from.low = osd_pick(counts, osd_low(from.low, t.values[i]), from.low);
            from.high = osd_pick(counts, osd_high(from.high, t.values[i]), from.high);
        }
        const osd_lanes range = osd_high(from.high - from.low, osd_all(0));
        const osd_lanes apart = osd_high(range * ((is_best ? 0.35f : 0.12f) / (float)count), osd_all(1));
        const uint32_t outward = count / 2;
        from.low -= (float)outward * apart, from.high += (float)outward * apart;
        osd_span_scan(t, from, apart, count, &found);
        const uint32_t reach = is_fast ? 0 : is_best ? 3 : 1;
        from.low = found.low - (float)reach, from.high = found.high + (float)reach;
        if (!is_fast) osd_span_scan(t, from, osd_all(1), 2 * reach + 1, &found);
        osd_span_try(t, found.low, found.high, found.steps, &best);
        margin = range * 0.06f;
    }
    return best;
}

#endif
