#include "support/scans.h"

#include <math.h>

const osd_tables_desc test_catmark = {.struct_size = sizeof test_catmark};

osd_status test_open_workspace(osd_context *context, osd_workspace **out) {
    const osd_workspace_desc desc = {sizeof desc, .backend = test_on_gpu ? OSD_BACKEND_CUDA : OSD_BACKEND_CPU};
    return osd_workspace_create(context, &desc, out, &test_error);
}

osd_workspace *test_workspace(void) {
    osd_workspace *workspace = NULL;
    ASSERT_OK(test_open_workspace(test_context, &workspace));
    return workspace;
}

osd_mesh_desc test_lumpy_torus(bool triangles) {
    enum { COLUMNS = 12, ROWS = 6 };
    osd_mesh_desc cage = test_torus(COLUMNS, ROWS, triangles);
    float *p = TEST_NEW(float, (size_t)3 * COLUMNS * ROWS);
    cage.positions = p;
    for (uint32_t row = 0; row < ROWS; ++row)
        for (uint32_t column = 0; column < COLUMNS; ++column, p += 3) {
            const float a = 6.2831853f * (float)column / COLUMNS, b = 6.2831853f * (float)row / ROWS;
            const float tube = 0.3f + 0.1f * sinf(a + 1) + 0.05f * cosf(3 * a),
                        ring = 1 + 0.2f * cosf(2 * a) + tube * cosf(b);
            p[0] = ring * cosf(a), p[1] = ring * sinf(a),
            p[2] = tube * sinf(b) + 0.25f * sinf(2 * a + 0.6f) + 0.1f * cosf(3 * a);
        }
    return cage;
}

float *test_evaluate(const osd_mesh *cage, const osd_tables_desc *desc, const osd_location *locations, uint32_t count) {
    osd_surface *surface = NULL;
    osd_sampler *sampler = NULL;
    float *points = TEST_NEW(float, 3 * (size_t)count);
    const osd_frame frame = {sizeof frame, .cage = {test_describe(cage).positions, .length = 3}};
    const osd_batch batch = {sizeof batch, count, locations, .value = {points, .length = 3}};
    ASSERT_OK(osd_surface_create(test_context, cage, desc, &surface, &test_error));
    ASSERT_OK(
        osd_sampler_create(surface, &(osd_sampler_desc){sizeof(osd_sampler_desc), .width = 3}, &sampler, &test_error));
    ASSERT_OK(osd_sampler_load(sampler, &frame, &test_error));
    ASSERT_OK(osd_sampler_run(sampler, &batch, &test_error));
    osd_sampler_destroy(sampler);
    osd_surface_destroy(surface);
    return points;
}

float *test_surface_points(const osd_mesh *cage, const osd_tables_desc *desc, uint32_t count, osd_location *locations) {
    test_random random = {count};
    const uint32_t faces = test_describe(cage).face_count;
    if (locations == NULL) locations = TEST_NEW(osd_location, count);
    for (uint32_t i = 0; i < count; ++i) {
        const uint32_t face = test_below(&random, faces);
        const float u = test_between(&random, 0, 1), v = test_between(&random, 0, 1);
        const bool folds = desc->scheme == OSD_SCHEME_LOOP && u + v > 1;
        locations[i] = (osd_location){face, folds ? 1 - u : u, folds ? 1 - v : v};
    }
    return test_evaluate(cage, desc, locations, count);
}

osd_scan *test_scan(const float *points, uint32_t count) {
    osd_scan *scan = NULL;
    ASSERT_OK(osd_scan_create(test_context, &(osd_scan_desc){sizeof(osd_scan_desc), .points = {points, count, 3}},
                              &scan, &test_error));
    return scan;
}

float test_apart(const float *a, const float *b) {
    const float x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
    return sqrtf(x * x + y * y + z * z);
}
