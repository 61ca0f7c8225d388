/* Fitting a disturbed cage back to points of its own surface. */
#include "support/allocator.h"
#include "support/scans.h"

#include <math.h>

enum { COUNT = 4000, CLEAN = 0, LOOP = 1, NOISY = 2, HALF = 3, KINDS = 4 };

START_TEST(a_disturbed_cage_returns) {
    const osd_tables_desc desc = {sizeof desc, .scheme = _i == LOOP ? OSD_SCHEME_LOOP : OSD_SCHEME_CATMARK};
    const osd_mesh_desc torus = test_lumpy_torus(_i == LOOP);
    const size_t floats = 3 * (size_t)torus.vertex_count;
    const float noise = _i == NOISY ? 0.01f : 0, deviation = noise / sqrtf(3);
    osd_mesh *cage = test_mesh(&torus);
    test_random random = {11};
    float *points = test_surface_points(cage, &desc, COUNT, NULL), *start = test_noise(&random, floats),
          *fitted = TEST_NEW(float, floats);
    for (size_t i = 0; i < floats; ++i) start[i] = torus.positions[i] + 0.04f * start[i];
    for (size_t i = 0; i < (size_t)3 * COUNT; ++i)
        points[i] += _i == HALF && i % 3 == 0 && points[i] < 0 ? NAN : noise * test_between(&random, -1, 1);
    osd_scan *scan = test_scan(points, COUNT);
    osd_workspace *workspace = test_workspace();
    osd_projector *projector = NULL;
    osd_fit_result r = {.struct_size = sizeof r};
    ASSERT_OK(osd_projector_create(workspace, cage, &desc, &projector, &test_error));
    ASSERT_OK(osd_projector_load(projector, &(osd_points){start, torus.vertex_count, 0}, &test_error));
    ASSERT_FAILS(osd_fit(projector, scan, NULL, fitted, floats - 1, &r, &test_error), OSD_ERROR_INPUT, "do not fit");
    ASSERT_OK(osd_fit(projector, scan, NULL, fitted, floats, &r, &test_error));
    ck_assert_float_gt(r.rms_before, 0.008f);
    ck_assert_float_eq_tol(r.rms_after, deviation, 3.5e-4f); /* a ten-thousandth of the diagonal */
    for (size_t i = 0; i < floats; i += 3) ck_assert_float_lt(test_apart(fitted + i, torus.positions + i), 0.15f);
    osd_projector_destroy(projector);
    osd_workspace_destroy(workspace);
    osd_scan_destroy(scan);
    osd_mesh_destroy(cage);
}
END_TEST

static osd_mesh *square;

static osd_status fit_a_square(osd_context *context, int height) {
    const float z = 0.05f * (float)height, points[] = {0.2f, 0.2f, z, 0.8f, 0.2f, z, 0.8f, 0.8f, z, 0.2f, 0.8f, z};
    const osd_tables_desc desc = {sizeof desc, .scheme = OSD_SCHEME_BILINEAR};
    osd_workspace *workspace = NULL;
    osd_projector *projector = NULL;
    osd_scan *scan = NULL;
    osd_fit_result r = {.struct_size = sizeof r};
    float fitted[12];
    osd_status status = test_open_workspace(context, &workspace);
    if (status == OSD_OK) status = osd_projector_create(workspace, square, &desc, &projector, &test_error);
    if (status == OSD_OK)
        status = osd_scan_create(context, &(osd_scan_desc){sizeof(osd_scan_desc), .points = {points, 4, 3}}, &scan,
                                 &test_error);
    if (status == OSD_OK)
        status = osd_fit(projector, scan, &(osd_fit_desc){sizeof(osd_fit_desc), .iteration_limit = 1}, fitted, 12, &r,
                         &test_error);
    osd_scan_destroy(scan);
    osd_projector_destroy(projector);
    osd_workspace_destroy(workspace);
    return status;
}

START_TEST(a_far_scan_is_refused_and_any_allocation_may_fail) {
    square = test_parse("v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n");
    ASSERT_FAILS(fit_a_square(test_context, 100), OSD_ERROR_INPUT, "align it first");
    test_each_allocation_failing(fit_a_square, 1);
    osd_mesh_destroy(square);
}
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_loop_test(tests, a_disturbed_cage_returns, 0, KINDS);
    tcase_add_test(tests, a_far_scan_is_refused_and_any_allocation_may_fail);
}
