/* The public calls that read and write images and heights. */
#include "io/file/file.h"
#include "texture/codecs.h"

#include <string.h>

#define WHITE 65535.0 /* the greatest 16-bit sample */

typedef struct held_image {
    osd_image image;
    osd_pool pool;
} held_image;

static osd_status make_heights(osd_image_file *f, const uint8_t *samples, const float *range, const float **out) {
    const osd_raster *r = &f->raster;
    if (range == NULL && !r->has_range)
        return OSD_IMAGE_FAIL(f, "the file records no range, so give the heights of black and white");
    if (range == NULL) range = r->range;
    if (!isfinite(range[1] - range[0])) return OSD_IMAGE_FAIL(f, "the range is not finite");
    const size_t count = (size_t)r->width * r->height, step = (size_t)r->pitch / r->width;
    float *heights = OSD_NEW(f->pool, float, count);
    if (heights == NULL) return OSD_NO_MEMORY(f->error);
    const double scale = ((double)range[1] - (double)range[0]) / WHITE;
    /* An 8-bit sample is read as both bytes, which takes 255 to white. */
    for (size_t i = 0; i < count; ++i)
        heights[i] = (float)((double)range[0] + scale * (256 * samples[i * step] + samples[i * step + r->deep]));
    osd_pool_give_back(f->pool, samples);
    *out = heights;
    return OSD_OK;
}

static osd_status load(osd_image_file *f, bool as_heights, const float *range, osd_image **out) {
    const char *bytes = NULL;
    uint8_t *samples = NULL;
    if (f->bytes == NULL) OSD_TRY(osd_file_read(f->path, f->pool, &bytes, &f->size, f->error));
    if (f->bytes == NULL) f->bytes = (const uint8_t *)bytes;
    f->raster.deep = as_heights;
    const bool is_png = f->size >= 4 && memcmp(f->bytes, "\x89PNG", 4) == 0,
               is_jpeg = f->size >= 2 && memcmp(f->bytes, "\xFF\xD8", 2) == 0;
    OSD_TRY((is_png ? osd_png_read : is_jpeg ? osd_jpeg_read : osd_stb_read)(f, &samples));
    osd_pool_give_back(f->pool, bytes);
    osd_image image = {{as_heights ? NULL : samples, f->raster.width, f->raster.height, 4 * (uint64_t)f->raster.width},
                       NULL};
    if (as_heights) OSD_TRY(make_heights(f, samples, range, &image.heights));
    held_image *held = OSD_NEW(f->pool, held_image, 1);
    if (held == NULL) return OSD_NO_MEMORY(f->error);
    *held = (held_image){image, *f->pool};
    *out = &held->image;
    return OSD_OK;
}

/* `file` has its path, and its bytes if they are already in memory. */
static osd_status read_image(osd_context *context, osd_image_file file, bool as_heights, const float *range,
                             osd_image **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(context, error);
    OSD_REQUIRE(file.path, error);
    osd_pool pool = {.context = context};
    file.pool = &pool, file.error = error;
    const osd_status status = load(&file, as_heights, range, out);
    if (status != OSD_OK) osd_pool_free(pool);
    return status;
}

osd_status osd_image_read(osd_context *context, const char *path, osd_image **out, osd_error *error) {
    return read_image(context, (osd_image_file){.path = path}, false, NULL, out, error);
}

osd_status osd_image_parse(osd_context *context, const char *name, const void *bytes, size_t size, osd_image **out,
                           osd_error *error) {
    if (out != NULL) *out = NULL;
    OSD_REQUIRE(bytes, error);
    return read_image(context, (osd_image_file){.path = name, .bytes = bytes, .size = size}, false, NULL, out, error);
}

osd_status osd_heights_read(osd_context *context, const char *path, const float *range, osd_image **out,
                            osd_error *error) {
    return read_image(context, (osd_image_file){.path = path}, true, range, out, error);
}

void osd_image_destroy(osd_image *image) {
    if (image != NULL) osd_pool_free(((held_image *)image)->pool);
}

osd_status osd_image_write(osd_context *context, const char *path, const osd_pixels *pixels, osd_error *error) {
    OSD_REQUIRE(context, error);
    OSD_REQUIRE(path, error);
    osd_pixels p;
    OSD_TRY(osd_pixels_validate(pixels, &p, error));
    osd_pool pool = {.context = context};
    uint32_t common = UINT32_MAX;
    for (uint32_t y = 0; y < p.height; ++y)
        for (uint32_t x = 0; x < p.width; ++x) common &= osd_texel_at(&p, x, y);
    const osd_image_file file = {path, .pool = &pool, .error = error,
                                 .raster = {p.width, p.height, p.pitch, .opaque = osd_channel_of(common, 3) == 255}};
    const osd_status status = osd_png_write(&file, p.data);
    osd_pool_free(pool);
    return status;
}

osd_status osd_heights_write(osd_context *context, const char *path, const float *heights, uint32_t width,
                             uint32_t height, osd_error *error) {
    OSD_REQUIRE(heights, error);
    OSD_TRY(osd_size_check(NULL, width, height, error));
    return osd_heights_write_in_range(context, path, heights, width, height, (const float[]){heights[0], heights[0]},
                                      error);
}

osd_status osd_heights_write_in_range(osd_context *context, const char *path, const float *heights, uint32_t width,
                                      uint32_t height, const float range[2], osd_error *error) {
    OSD_REQUIRE(range, error);
    OSD_REQUIRE(context, error);
    OSD_REQUIRE(path, error);
    OSD_REQUIRE(heights, error);
    OSD_TRY(osd_size_check(NULL, width, height, error));
    const size_t count = (size_t)width * height;
    float low = range[0], high = range[1];
    for (size_t i = 0; i < count; ++i) {
        if (!(fabsf(heights[i]) < 1e38f)) return OSD_FAIL(error, OSD_ERROR_INPUT, "height %zu is not finite", i);
        low = osd_lesser(low, heights[i]), high = osd_greater(high, heights[i]);
    }
    if (!(fabsf(range[0]) < 1e38f && fabsf(range[1]) < 1e38f))
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the range is not finite");
    osd_pool pool = {.context = context};
    uint8_t *samples = OSD_NEW(&pool, uint8_t, 2 * count);
    if (samples == NULL) return OSD_NO_MEMORY(error);
    const double scale = high > low ? WHITE / ((double)high - (double)low) : 0;
    for (size_t i = 0; i < count; ++i) {
        const uint32_t level = (uint32_t)(scale * ((double)heights[i] - (double)low) + 0.5);
        samples[2 * i] = (uint8_t)(level >> 8), samples[2 * i + 1] = (uint8_t)level;
    }
    const osd_image_file file = {path, .pool = &pool, .error = error,
                                 .raster = {width, height, 2 * (uint64_t)width, true, false, true, {low, high}}};
    const osd_status status = osd_png_write(&file, samples);
    osd_pool_free(pool);
    return status;
}
