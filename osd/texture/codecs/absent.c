/* Stands in for this folder in a build without libpng, libjpeg and stb. */
#include "texture/codecs.h"

osd_status osd_png_write(const osd_image_file *file, const uint8_t *samples) {
    (void)samples;
    return OSD_FAIL_AT(file->error, OSD_ERROR_UNAVAILABLE, file->path, 0,
                       "Osier was built without libpng, libjpeg and stb");
}

osd_status osd_png_read(osd_image_file *file, uint8_t **out) { return osd_png_write(file, *out); }
osd_status osd_stb_read(osd_image_file *file, uint8_t **out) { return osd_png_write(file, *out); }
osd_status osd_jpeg_read(osd_image_file *file, uint8_t **out) { return osd_png_write(file, *out); }
