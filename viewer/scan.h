/* A scan beside the cage: its points in OpenGL, and their distances from the limit surface. */
#ifndef OSD_VIEWER_SCAN_H
#define OSD_VIEWER_SCAN_H

#include "surface/buffer.h"

typedef struct view_scan {
    osd_scan *scan; /* or NULL */
    osd_scan_info info;
    view_buffer points, distances;
    bool heat_map;
    uint64_t measured; /* the sum of the revisions of the shape and the settings that the distances are for */
    float rms, range;  /* the heat map runs from -range to range */
} view_scan;

/* Leaves it empty, but for `heat_map`. */
static inline void view_scan_free(view_scan *s) {
    const bool heat_map = s->heat_map;
    view_buffer_destroy(NULL, &s->points), view_buffer_destroy(NULL, &s->distances);
    osd_scan_destroy(s->scan);
    memset(s, 0, sizeof *s);
    s->heat_map = heat_map;
}

#endif
