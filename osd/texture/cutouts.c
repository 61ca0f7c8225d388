/* With one bit of alpha, thin things such as grass fade from plain mipmaps, since their mean alpha is under a half. So
 * each level gets its own threshold, at which as large a share is opaque as in the top level. */
#include "texture/texture.h"

#include <string.h>

enum { ALPHAS = 1 << 16 }; /* the chain of alphas has 16 bits, so that few are equal */

typedef struct alpha_level {
    uint16_t *alphas; /* NULL for the top level, whose alphas are in the pixels */
    uint32_t width, height;
} alpha_level;

static void halve(const osd_pixels *top, alpha_level from, alpha_level to) {
    for (uint32_t y = 0; y < to.height; ++y)
        for (uint32_t x = 0; x < to.width; ++x) {
            float sum = 0, area = 0;
            for (uint32_t i = 0; i < 9; ++i) {
                const float share = osd_box_weight(from.width, x, i % 3) * osd_box_weight(from.height, y, i / 3);
                const uint32_t column = 2 * x + i % 3, row = 2 * y + i / 3;
                if (share == 0) continue;
                sum += share * (float)(from.alphas != NULL ? from.alphas[(size_t)row * from.width + column]
                                                           : 257 * osd_channel_of(osd_texel_at(top, column, row), 3));
                area += share;
            }
            to.alphas[(size_t)y * to.width + x] = (uint16_t)osd_lesser(sum / area + 0.5f, ALPHAS - 1);
        }
}

/* Marks the `wanted` texels of greatest alpha. Of those that tie at the threshold, it takes an evenly spaced share. */
static void cut(alpha_level level, uint32_t wanted, uint32_t *counts, uint8_t *out) {
    const uint32_t count = level.width * level.height;
    memset(counts, 0, ALPHAS * sizeof *counts);
    for (uint32_t i = 0; i < count; ++i) ++counts[level.alphas[i]];
    uint32_t threshold = ALPHAS - 1;
    for (; threshold > 1 && counts[threshold] < wanted; --threshold) wanted -= counts[threshold];
    const uint32_t ties = counts[threshold];
    for (uint32_t i = 0, owed = ties / 2; i < count; ++i) {
        out[i] = level.alphas[i] > threshold;
        if (level.alphas[i] == threshold && (owed += osd_min(wanted, ties)) >= ties) owed -= ties, out[i] = 1;
    }
}

uint8_t *osd_cutouts_make(const osd_texture *t, const osd_pixels *top, osd_pool *pool) {
    uint8_t *cutouts = OSD_NEW(pool, uint8_t, osd_cutout_bytes(t));
    uint16_t *alphas = OSD_NEW(pool, uint16_t, osd_cutout_bytes(t));
    uint32_t *counts = OSD_NEW(pool, uint32_t, ALPHAS);
    if (cutouts == NULL || alphas == NULL || counts == NULL) return NULL;
    uint64_t opaque = 0;
    for (uint32_t y = 0; y < top->height; ++y)
        for (uint32_t x = 0; x < top->width; ++x) opaque += osd_channel_of(osd_texel_at(top, x, y), 3) >= 128;
    const double coverage = (double)opaque / ((double)top->width * top->height);
    alpha_level from = {NULL, top->width, top->height};
    for (size_t level = 1, first = 0; level < t->level_count; ++level) {
        const alpha_level to = {alphas + first, t->levels[level].width, t->levels[level].height};
        halve(top, from, to);
        cut(to, (uint32_t)(coverage * to.width * to.height + 0.5), counts, cutouts + first);
        from = to, first += (size_t)to.width * to.height;
    }
    osd_pool_give_back(pool, alphas);
    return cutouts;
}
