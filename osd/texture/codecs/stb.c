/* TGA and PPM. TGA goes through a private copy of stb_image, which pads a truncated file in silence, so that is checked
 * first. PPM does not: from stb_image 2.28 on, its PPM reader compiles only beside its PNG or PSD reader. */
#include "texture/codecs.h"

#include <string.h>

#define STB_IMAGE_STATIC
#define STBI_NO_STDIO
#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#endif
#define STBI_ONLY_TGA
#define STBI_NO_LINEAR
#define STBI_NO_FAILURE_STRINGS
#define STBI_NO_THREAD_LOCALS
#define STBI_ASSERT(condition) ((void)0)
#include <stb_image.h>

static bool is_whole_tga(const osd_image_file *f) {
    enum { HEADER = 18, RUNS = 8 };
    const uint8_t *b = f->bytes;
    if (f->size < HEADER) return false;
    const size_t depth = (b[16] + 7u) / 8, count = (size_t)f->raster.width * f->raster.height;
    size_t at = HEADER + b[0] + (b[1] != 0 ? (b[5] + 256 * (size_t)b[6]) * ((b[7] + 7u) / 8) : 0), done = 0;
    if (b[2] < RUNS) return at + count * depth <= f->size;
    while (done < count && at < f->size) {
        const size_t length = b[at] % 128u + 1;
        at += 1 + depth * (b[at] >= 128 ? 1 : length);
        done += length;
    }
    return done >= count && at <= f->size;
}

/* Reads the width, the height and the largest value, and returns where the samples start. */
static size_t read_pnm_header(const osd_image_file *f, uint32_t numbers[3]) {
    size_t at = 2;
    for (uint32_t i = 0; i < 3; ++i) {
        for (bool comment = false; at < f->size && (comment || f->bytes[at] <= ' ' || f->bytes[at] == '#'); ++at)
            comment = f->bytes[at] == '#' || (comment && f->bytes[at] != '\n' && f->bytes[at] != '\r');
        for (numbers[i] = 0; at < f->size && f->bytes[at] >= '0' && f->bytes[at] <= '9'; ++at)
            numbers[i] = 10 * osd_min(numbers[i], 400000000) + (f->bytes[at] - '0');
    }
    return at + 1;
}

/* A pixel is three bytes in a PPM file (P6), and one byte of grey in a PGM file (P5). */
static size_t pnm_pixel_bytes(const osd_image_file *f) { return f->bytes[1] == '6' ? 3 : 1; }

static void expand_pnm(const osd_image_file *f, uint8_t *rgba) {
    uint32_t numbers[3];
    const uint8_t *pixel = f->bytes + read_pnm_header(f, numbers);
    const size_t step = pnm_pixel_bytes(f), count = (size_t)f->raster.width * f->raster.height;
    for (size_t i = 0; i < count; ++i, pixel += step, rgba += 4) {
        for (size_t channel = 0; channel < 3; ++channel) rgba[channel] = pixel[step == 3 ? channel : 0];
        rgba[3] = UINT8_MAX;
    }
}

static osd_status check(osd_image_file *f, bool is_pnm) {
    osd_raster *r = &f->raster;
    uint32_t numbers[3] = {0};
    int width = 0, height = 0;
    const size_t start = is_pnm ? read_pnm_header(f, numbers) : 0;
    if (is_pnm && start <= f->size && (f->bytes[1] < '5' || numbers[2] != 255))
        return OSD_IMAGE_FAIL(f,
                              "only binary PPM and PGM with 255 as the largest value are read; save it so, or as PNG");
    if (f->size > INT32_MAX || (!is_pnm && !stbi_info_from_memory(f->bytes, (int)f->size, &width, &height, NULL)))
        return OSD_IMAGE_FAIL(f, "it is not a PNG, JPEG, TGA or PPM file");
    r->width = is_pnm ? numbers[0] : (uint32_t)width, r->height = is_pnm ? numbers[1] : (uint32_t)height;
    if (start <= f->size) OSD_TRY(osd_size_check(f->path, r->width, r->height, f->error));
    const bool whole = is_pnm ? start + (size_t)r->width * r->height * pnm_pixel_bytes(f) <= f->size : is_whole_tga(f);
    return whole ? OSD_OK : OSD_IMAGE_FAIL(f, "the file is truncated");
}

/* stb follows the bit of a TGA file's descriptor that puts the top row first, but not the one for right to left. */
static void copy_tga(const osd_image_file *f, const stbi_uc *pixels, uint8_t *out) {
    enum { AT_DESCRIPTOR = 17, RIGHT_TO_LEFT = 16 };
    const size_t width = f->raster.width, count = width * f->raster.height;
    if ((f->bytes[AT_DESCRIPTOR] & RIGHT_TO_LEFT) == 0) {
        memcpy(out, pixels, 4 * count);
        return;
    }
    for (size_t row = 0; row < count; row += width)
        for (size_t x = 0; x < width; ++x) memcpy(out + 4 * (row + x), pixels + 4 * (row + width - 1 - x), 4);
}

osd_status osd_stb_read(osd_image_file *file, uint8_t **out) {
    osd_raster *r = &file->raster;
    const bool is_pnm = file->size > 2 && file->bytes[0] == 'P' && file->bytes[1] >= '1' && file->bytes[1] <= '6';
    OSD_TRY(check(file, is_pnm));
    r->deep = false;
    r->pitch = 4 * (uint64_t)r->width;
    *out = OSD_NEW(file->pool, uint8_t, r->pitch * r->height);
    if (*out == NULL) return OSD_NO_MEMORY(file->error);
    if (is_pnm) {
        expand_pnm(file, *out);
        return OSD_OK;
    }
    int width = 0, height = 0, channels = 0;
    /* stb decodes to the file's own channels, and then copies to four. */
    const uint64_t own_bytes =
        (uint64_t)r->width * r->height * (file->bytes[16] == 32 ? 4 : 8); /* by its bits for a pixel */
    if (!osd_context_charge(file->pool->context, own_bytes)) return OSD_NO_MEMORY(file->error);
    stbi_uc *pixels = stbi_load_from_memory(file->bytes, (int)file->size, &width, &height, &channels, 4);
    const bool read = pixels != NULL && (uint32_t)width == r->width && (uint32_t)height == r->height;
    if (read) copy_tga(file, pixels, *out);
    stbi_image_free(pixels);
    osd_context_refund(file->pool->context, own_bytes);
    return read ? OSD_OK : OSD_IMAGE_FAIL(file, "the image is damaged, or too large for memory");
}
