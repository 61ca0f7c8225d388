/* Tessellating on the suite's own backend, and judging the triangles. Arrays last until the test ends. */
#ifndef OSD_TESTS_TESSELLATION_H
#define OSD_TESTS_TESSELLATION_H

#include "support/cages.h"

#include <osd/surface.h>
#include <osd/tessellate.h>

typedef struct test_tessellator {
    osd_device *device;
    osd_tessellator *tessellator;
    osd_mesh_desc cage; /* whose positions each frame takes */
    bool has_uvs;
} test_tessellator;

typedef struct test_triangles {
    osd_tessellation_counts counts;
    uint32_t vertex_count, count;
    float *positions, *normals, *du, *uvs;
    osd_location *locations;
    uint32_t *indices, *base_faces;
} test_triangles;

osd_device *test_device(osd_context *context);
void test_device_close(osd_device *device);
test_tessellator test_tessellator_open(const osd_mesh *mesh, const osd_tables_desc *rules, osd_split split);
void test_tessellator_close(test_tessellator *t);

/* One frame into buffers of these capacities; where both are 0, of the size that the goal wants. Any rates in the goal
 * are the host's. It asserts that all within the counts was written, and nothing beyond them. */
test_triangles test_tessellate(const test_tessellator *t, const osd_goal *goal, uint32_t vertex_capacity,
                               uint32_t triangle_capacity);

/* Runs a frame with the rates kept, into tightly packed vertices and indices that start `offset` words into a buffer.
 * It asserts that they have the bits of `made`. */
void test_assert_same_when_packed(const test_tessellator *t, const test_triangles *made, uint32_t offset);

/* The surface's xyz, du and dv at each location: nine floats. With a channel in `rules`, `values` has width 2. */
float *test_sample(const osd_mesh *mesh, const osd_tables_desc *rules, const float *values,
                   const osd_location *locations, uint32_t count);

typedef struct test_shape {
    int64_t euler;       /* vertices in use - edges + faces */
    uint32_t open_edges; /* with one face */
    bool is_oriented;    /* no two faces run along an edge the same way */
} test_shape;

test_shape test_shape_of(const uint32_t *indices, uint32_t face_count, uint32_t face_size);
/* From a point to the nearest triangle. */
double test_distance_to_mesh(const test_triangles *mesh, const float point[3]);

#endif
