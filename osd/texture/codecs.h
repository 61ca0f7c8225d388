/* Image files, through libpng, libjpeg and stb_image. */
#ifndef OSD_TEXTURE_CODECS_H
#define OSD_TEXTURE_CODECS_H

#include "texture/texture.h"

typedef struct osd_raster {
    uint32_t width, height;
    uint64_t pitch;
    bool deep;   /* one big-endian 16-bit channel, in place of RGBA bytes */
    bool opaque; /* in writing: leave out alpha */
    bool has_range;
    float range[2];
} osd_raster;

typedef struct osd_image_file {
    const char *path;
    const uint8_t *bytes; /* in reading */
    size_t size;
    osd_pool *pool;
    osd_error *error;
    osd_raster raster;
} osd_image_file;

/* A reader gives the samples in the pool, and clears `deep` if it cannot give that. */
osd_status osd_png_read(osd_image_file *file, uint8_t **out);
osd_status osd_jpeg_read(osd_image_file *file, uint8_t **out);
osd_status osd_stb_read(osd_image_file *file, uint8_t **out);
osd_status osd_png_write(const osd_image_file *file, const uint8_t *samples);

#define OSD_IMAGE_FAIL(file, ...) OSD_FAIL_AT((file)->error, OSD_ERROR_INPUT, (file)->path, 0, __VA_ARGS__)
#define OSD_IMAGE_TOO_SHORT(file)                                                                                      \
    OSD_IMAGE_FAIL(file, "the file is truncated: it is too short for %u by %u pixels", (file)->raster.width,           \
                   (file)->raster.height)

#endif
