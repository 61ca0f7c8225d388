/* The colours of a scan that has faces: from its textures, or else from its points. */
#include "bake/baker.h"

/* Bilinear filtering, with the texels' centres at halves. The image repeats. */
static osd_vec sample(const osd_colour_map *image, float u, float v) {
    const float x = osd_clamp(u - floorf(u), 0, 1) * (float)image->width - 0.5f, left = floorf(x);
    const float y = (1 - osd_clamp(v - floorf(v), 0, 1)) * (float)image->height - 0.5f, top = floorf(y);
    osd_vec sum = {0, 0, 0};
    for (int32_t i = 0; i < 4; ++i) {
        const size_t column = osd_wrapped((int32_t)left + i % 2, image->width),
                     row = osd_wrapped((int32_t)top + i / 2, image->height);
        const uint8_t *texel = image->data + 4 * (row * image->width + column);
        const float weight = (i % 2 != 0 ? x - left : 1 - (x - left)) * (i / 2 != 0 ? y - top : 1 - (y - top));
        sum = osd_plus_times(sum, weight / 255, osd_vec_of(texel[0], texel[1], texel[2]));
    }
    return sum;
}

uint32_t osd_scan_colour_at(const osd_scan *scan, const osd_colour_map *images, uint32_t triangle,
                            const float shares[3]) {
    osd_vec sum = {0, 0, 0};
    if (scan->paint.triangles == NULL) {
        for (size_t k = 0; k < 3; ++k)
            sum = osd_plus_times(sum, shares[k], scan->colours[scan->triangles[3 * (size_t)triangle + k]]);
        return osd_colour_pack(sum);
    }
    const osd_painted_triangle *t = &scan->paint.triangles[triangle];
    for (size_t k = 0; k < 3; ++k) sum = osd_plus_times(sum, shares[k], osd_vec_of(t->uvs[k][0], t->uvs[k][1], 0));
    return osd_colour_pack(sample(&images[t->image], sum.x, sum.y));
}
