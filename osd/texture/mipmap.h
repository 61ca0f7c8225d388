/* Makes a texel of the next mipmap, as the mean of the area that it covers. */
#ifndef OSD_TEXTURE_MIPMAP_H
#define OSD_TEXTURE_MIPMAP_H

#include "base/vec.h"
#include "texture/formats.h"

typedef struct osd_halving {
    osd_pixels from;
    uint8_t *out;           /* packed */
    const uint8_t *cutouts; /* not NULL: whether each texel is to be opaque, with an alpha from 128 up */
    uint32_t width, height;
    osd_content content;
    bool by_alpha;     /* weighs colours by alpha, plus a little so that a wholly clear area has a mean too */
    float linear[256]; /* osd_linear_of for each byte */
} osd_halving;

OSD_RULE uint32_t osd_half_side(uint32_t side) { return osd_max(side / 2, 1); }

/* The value that can be averaged: linear light by sRGB's transfer function, -1 to 1 for a normal, or else 0 to 1. */
OSD_RULE float osd_linear_of(osd_content content, uint32_t byte) {
    const float value = (float)byte / 255;
    if (content != OSD_CONTENT_COLOUR) return content == OSD_CONTENT_NORMALS ? 2 * value - 1 : value;
    return value <= 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
}

/* The inverse. */
OSD_RULE uint32_t osd_byte_of(osd_content content, float value) {
    if (content == OSD_CONTENT_NORMALS) value = 0.5f * value + 0.5f;
    if (content == OSD_CONTENT_COLOUR)
        value = value <= 0.0031308f ? 12.92f * value : 1.055f * powf(value, 1 / 2.4f) - 0.055f;
    return (uint32_t)(255 * osd_clamp(value, 0, 1) + 0.5f);
}

/* The box filter's weight for texel 2 * at + i, in texel `at` of the next level. Where the side is 2 h + 1, each new
 * texel covers 2 + 1 / h old ones, which are parts of three; the weights are those parts times h. */
OSD_RULE float osd_box_weight(uint32_t side, uint32_t at, uint32_t i) {
    const uint32_t half = side / 2;
    if (side % 2 == 0 || side == 1) return i < osd_min(side, 2) ? 1 : 0;
    return (float)(i == 0 ? half - at : i == 1 ? half : at + 1);
}

OSD_RULE void osd_halve_texel(const osd_halving *job, uint32_t number) {
    const uint32_t x = number % job->width, y = number / job->width;
    osd_vec sum = {0, 0, 0};
    float area = 0, alpha = 0, weights = 0;
    for (uint32_t i = 0; i < 9; ++i) {
        const float share = osd_box_weight(job->from.width, x, i % 3) * osd_box_weight(job->from.height, y, i / 3);
        if (share == 0) continue;
        const uint32_t texel = osd_texel_at(&job->from, 2 * x + i % 3, 2 * y + i / 3);
        const float own_alpha = (float)osd_channel_of(texel, 3),
                    weight = job->by_alpha ? share * (own_alpha + 1e-3f) : share;
        const float *m = job->linear;
        sum = osd_plus_times(
            sum, weight,
            osd_vec_of(m[osd_channel_of(texel, 0)], m[osd_channel_of(texel, 1)], m[osd_channel_of(texel, 2)]));
        area += share, alpha += share * own_alpha, weights += weight;
    }
    osd_vec mean = osd_times(1 / weights, sum);
    /* Normals that cancel become +z. */
    if (job->content == OSD_CONTENT_NORMALS) mean = osd_unit(osd_plus(mean, osd_vec_of(0, 0, 1e-5f)));
    uint32_t alpha_byte = (uint32_t)(alpha / area + 0.5f);
    if (job->cutouts != NULL)
        alpha_byte = job->cutouts[number] != 0 ? osd_max(alpha_byte, 128) : osd_min(alpha_byte, 127);
    osd_set_word(job->out + 4 * (size_t)number,
                 osd_texel_of(osd_byte_of(job->content, mean.x), osd_byte_of(job->content, mean.y),
                              osd_byte_of(job->content, mean.z), alpha_byte));
}

#endif
