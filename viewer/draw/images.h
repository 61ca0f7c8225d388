/* Images and DDS files as OpenGL textures. */
#ifndef OSD_VIEWER_IMAGES_H
#define OSD_VIEWER_IMAGES_H

#include "../common.h"

typedef struct view_texture {
    uint32_t name; /* OpenGL's, or 0 */
    bool lacks_z;  /* normals, of which only x and y are stored */
} view_texture;

/* Blocks stay compressed wherever OpenGL has their format. */
osd_status view_texture_load(osd_context *context, const char *path, bool holds_normals, view_texture *out,
                             osd_error *error);
/* From an image file's bytes. */
osd_status view_texture_parse(osd_context *context, const void *bytes, size_t size, bool holds_normals,
                              view_texture *out, osd_error *error);
void view_texture_free(view_texture *texture);

#endif
