/* Checking a device's vertices against those that a leap makes on the CPU, which the tests hold to the reference. */
#ifndef OSD_BENCH_EXPECTED_H
#define OSD_BENCH_EXPECTED_H

#include "device.h"

#include <osd/device.h>

typedef struct bench_expected { /* empty when zeroed */
    float *vertices;            /* in the stable order: a position, and then room for a normal */
    uint32_t count;
    bool has_normals;
    float tolerance;
} bench_expected;

osd_status bench_expect(app_job *job, const osd_mesh *mesh, osd_tables_desc desc, bench_expected *out);
void bench_expected_destroy(bench_expected *expected);

/* `buffer` has `stride` floats for each vertex. With `uvs`, each ends with its own of those. */
osd_status bench_check_vertices(app_job *job, const bench_expected *expected, const osd_tables *tables, osd_order order,
                                const bench_buffer *buffer, uint32_t stride, const float *uvs);

static inline osd_view bench_view(const bench_buffer *buffer, uint32_t length, uint32_t stride, uint64_t offset) {
    return (osd_view){(uintptr_t)buffer->data, length, stride, offset, buffer->count};
}

static inline osd_buffer bench_whole(const bench_buffer *buffer) {
    return (osd_buffer){(uintptr_t)buffer->data, .size_bytes = buffer->count * sizeof(float)};
}

/* Positions alone in a stride of 3; in one of 6, with normals; in one of 8, with those and `uvs`. */
osd_device_frame bench_frame(const bench_buffer *cage, const bench_buffer *out, uint32_t stride,
                             const bench_buffer *uvs);

#endif
