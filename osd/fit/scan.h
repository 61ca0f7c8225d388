#ifndef OSD_FIT_SCAN_H
#define OSD_FIT_SCAN_H

#include "fit/points.h"

typedef struct osd_painted_triangle {
    float uvs[3][2];
    uint32_t image;
} osd_painted_triangle;

typedef struct osd_paint { /* zero in a scan without textures */
    const osd_painted_triangle *triangles;
    const osd_scan_image *images;
    uint32_t image_count;
} osd_paint;

/* Every point is finite: the others were dropped, with their triangles. `normals`, `colours` and `remainders` may be
 * NULL. */
struct osd_scan {
    osd_pool pool;
    const char *name; /* of its file, or NULL */
    osd_vec *points, *normals, *colours, *remainders;
    uint32_t *triangles; /* three indices of points each */
    uint32_t count, triangle_count, dropped_count;
    osd_paint paint;
};

/* `face_lines` may be NULL, and `first_index` is what the file calls its first point. */
osd_status osd_scan_build(osd_context *context, const osd_scan_desc *desc, const char *name, const uint32_t *face_lines,
                          uint32_t first_index, osd_scan **out, osd_error *error);

bool osd_scan_is_gltf(const char *path);
/* Between scans with the same triangles. False when out of memory. */
bool osd_scan_copy_paint(osd_scan *to, const osd_scan *from);

/* For work that takes only the floats of a scan, beside a cage. */
void osd_scan_warn_if_far(const osd_scan *scan);

/* Each point's normal is the mean of its triangles', by area, or zero if it has none. `normals` starts zeroed. */
void osd_scan_find_normals(const osd_scan *scan, osd_vec *normals);

/* Points that stand for a shape. */
typedef struct osd_shape {
    osd_points points;
    const osd_vec *normals; /* or NULL */
    osd_extent extent;
} osd_shape;

/* The scan's own points or, if `spread` is not 0 and it has faces, that many spread evenly over those, in `pool`.
 * Refuses a scan that is empty or collinear, and calls it by its `role`. */
osd_status osd_scan_shape(const osd_scan *scan, const char *role, uint32_t spread, osd_pool *pool, osd_shape *out,
                          osd_error *error);

#endif
