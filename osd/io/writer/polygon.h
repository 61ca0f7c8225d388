/* Triangles that stay inside a polygon's outline, for the formats that have no other faces. */
#ifndef OSD_IO_WRITER_POLYGON_H
#define OSD_IO_WRITER_POLYGON_H

#include "base/common.h"

/* Cutting a concave polygon takes time by the square of its corners. */
enum { OSD_MOST_CONCAVE_CORNERS = 16384 };

/* Whether the fan from the first corner stays inside: no triangle of it faces away from the polygon. */
bool osd_polygon_is_fan(const float *positions, const uint32_t *vertices, uint32_t size);

/* Writes size - 2 triangles to `corners`, as places in `vertices`, with the polygon's winding: the fan, wherever that
 * will do. `scratch` has room for 2 * size. An outline that crosses itself has no inside, and gets some triangles. */
void osd_polygon_triangulate(const float *positions, const uint32_t *vertices, uint32_t size, uint32_t *corners,
                             uint32_t *scratch);

#endif
