/* Reads the little that the viewer uses of a material file. */
#ifndef OSD_VIEWER_MTL_H
#define OSD_VIEWER_MTL_H

#include <osd/osd.h>
#include <stdbool.h>

typedef struct view_mtl {
    bool has_colour;
    float colour[3];
    const char *texture, *normals; /* file names, or NULL */
} view_mtl;

/* Fills in an item for each of the names that the file has. Returns the text that those point into, to be freed, or
 * NULL if there is no memory. */
char *view_mtl_parse(const char *bytes, size_t size, const osd_labels *names, view_mtl *items);

#endif
