/* Alignment, against poses that are known. */
#include "support/allocator.h"
#include "support/scans.h"

#include <math.h>

typedef struct trial {
    float degrees, units, scale, noise, outliers, zeros;
    uint32_t target_count; /* 0: the limit surface */
    bool half;
    osd_metric metric;
    float tolerance; /* for a shape of about unit radius */
} trial;

static const trial trials[] = {{20, 1, 1, .target_count = 9000, .tolerance = 1e-3f},
                               {150, 1, 1, .tolerance = 1e-4f},
                               {120, 1000, 1, .outliers = 0.1f, .target_count = 9000, .tolerance = 1e-3f},
                               {90, 1e-3f, 1, .half = true, .tolerance = 2e-4f},
                               {60, 1, 25.4f, .tolerance = 2e-4f},
                               {10, 1, 1, .target_count = 9000, .metric = OSD_METRIC_POINT, .tolerance = 1e-2f},
                               {40, 1, 1, .noise = 0.04f, .target_count = 60000, .tolerance = 1e-2f},
                               {40, 1, 1, .zeros = 0.6f, .target_count = 9000, .tolerance = 1e-3f}};

static void spoil(const trial *t, test_random *random, float *points, uint32_t count) {
    for (float *p = points; p < points + 3 * (size_t)count; p += 3) {
        const float lot = test_between(random, 0, 1);
        for (uint32_t c = 0; c < 3; ++c) {
            p[c] = lot < t->outliers ? test_between(random, -2, 2) : p[c] + t->noise * test_between(random, -1, 1);
            p[c] *= lot < t->zeros ? 0 : t->units;
        }
    }
}

/* About the diagonal axis, and then shifted. */
static void displace(const trial *t, const float *from, float *to) {
    const float c = cosf(t->degrees / 57.29578f), s = sinf(t->degrees / 57.29578f) / sqrtf(3);
    for (uint32_t i = 0; i < 3; ++i)
        to[i] = t->scale * (c * from[i] + s * (from[(i + 2) % 3] - from[(i + 1) % 3]) +
                            (1 - c) * (from[0] + from[1] + from[2]) / 3 + (float)i);
}

START_TEST(a_known_pose_is_found) {
    enum { COUNT = 6000 };
    const trial *t = &trials[_i];
    const osd_mesh_desc torus = test_lumpy_torus(false);
    osd_mesh_desc sized = torus;
    float *positions = TEST_NEW(float, 3 * (size_t)torus.vertex_count), *source = TEST_NEW(float, (size_t)3 * COUNT);
    for (uint32_t i = 0; i < 3 * torus.vertex_count; ++i) positions[i] = t->units * torus.positions[i];
    sized.positions = positions;
    osd_mesh *cage = test_mesh(&torus), *sized_cage = test_mesh(&sized);
    const float *truth = test_surface_points(cage, &test_catmark, COUNT, NULL);
    float *target = test_surface_points(cage, &test_catmark, t->target_count, NULL);
    test_random random = {3};
    size_t count = 0;
    for (size_t i = 0; i < COUNT; ++i)
        if (!t->half || truth[3 * i] > 0) displace(t, truth + 3 * i, source + 3 * count++);
    spoil(t, &random, source, (uint32_t)count);
    spoil(t, &random, target, t->target_count);
    osd_scan *from = test_scan(source, (uint32_t)count),
             *to = t->target_count != 0 ? test_scan(target, t->target_count) : NULL;
    if (to == NULL) ASSERT_OK(osd_scan_from_surface(test_context, sized_cage, &test_catmark, 0, &to, &test_error));
    osd_workspace *workspace = test_workspace();
    osd_alignment a = {.struct_size = sizeof a};
    ASSERT_OK(osd_align(workspace, from, to,
                        &(osd_align_desc){sizeof(osd_align_desc), t->metric, .scale = t->scale != 1}, &a, &test_error));
    for (const float *p = truth; p < truth + 300; p += 3) {
        float moved[3], back[3];
        displace(t, p, moved);
        for (size_t i = 0; i < 3; ++i) {
            const double *row = a.matrix + 4 * i;
            back[i] = (float)(row[0] * moved[0] + row[1] * moved[1] + row[2] * moved[2] + row[3] / t->units);
        }
        ck_assert_float_lt(test_apart(back, p), t->tolerance);
    }
    ck_assert(a.ambiguous == 0 && a.overlap > 0.8f && a.iterations > 0);
    osd_scan_destroy(from), osd_scan_destroy(to);
    osd_workspace_destroy(workspace);
    osd_mesh_destroy(cage), osd_mesh_destroy(sized_cage);
}
END_TEST

START_TEST(no_pose_is_given_with_false_confidence) {
    enum { COUNT = 3000 };
    const osd_mesh_desc torus = test_lumpy_torus(false);
    osd_mesh *cage = test_mesh(&torus), *cube = test_parse(CUBE_OBJ CUBE_CREASES);
    test_random random = {5};
    float *line = TEST_NEW(float, (size_t)3 * COUNT), *plane = test_noise(&random, (size_t)3 * COUNT);
    for (size_t i = 0; i < COUNT; ++i) line[3 * i] = line[3 * i + 1] = (float)i, plane[3 * i] = 0;
    osd_scan *scans[] = {test_scan(test_surface_points(cage, &test_catmark, COUNT, NULL), COUNT), test_scan(line, 0),
                         test_scan(line, COUNT),
                         test_scan(test_surface_points(cube, &test_catmark, COUNT, NULL), COUNT),
                         test_scan(plane, COUNT)};
    osd_workspace *w = test_workspace();
    osd_alignment a = {.struct_size = sizeof a};
    const double far[16] = {1, 0, 0, 50, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1},
                 sheared[16] = {1, 1, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    ASSERT_FAILS(osd_align(w, scans[1], scans[0], NULL, &a, &test_error), OSD_ERROR_INPUT, "source is empty");
    ASSERT_FAILS(osd_align(w, scans[0], scans[2], NULL, &a, &test_error), OSD_ERROR_INPUT, "target are collinear");
    ASSERT_FAILS(osd_align(w, scans[0], scans[3], NULL, &a, &test_error), OSD_ERROR_INPUT, "do not overlap");
    ASSERT_FAILS(
        osd_align(w, scans[0], scans[0], &(osd_align_desc){sizeof(osd_align_desc), .initial = far}, &a, &test_error),
        OSD_ERROR_INPUT, "near the initial pose");
    ASSERT_FAILS(osd_align(w, scans[0], scans[0], &(osd_align_desc){sizeof(osd_align_desc), .initial = sheared}, &a,
                           &test_error),
                 OSD_ERROR_INPUT, "scale evenly");
    ASSERT_OK(osd_align(w, scans[4], scans[4], NULL, &a, &test_error));
    ck_assert(a.ambiguous != 0 && fabs(a.matrix[0] + a.matrix[5] + a.matrix[10] - 3) < 1e-4);
    for (int i = 0; i < COUNT_OF(scans); ++i) osd_scan_destroy(scans[i]);
    osd_workspace_destroy(w);
    osd_mesh_destroy(cage), osd_mesh_destroy(cube);
}
END_TEST

static const float *some_points;

static osd_status align_to_itself(osd_context *context, int count) {
    const double identity[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
    const osd_align_desc desc = {sizeof desc, .sample_count = 64, .initial = identity};
    osd_workspace *workspace = NULL;
    osd_scan *scan = NULL;
    osd_alignment a = {.struct_size = sizeof a};
    osd_status status = test_open_workspace(context, &workspace);
    if (status == OSD_OK)
        status = osd_scan_create(context,
                                 &(osd_scan_desc){sizeof(osd_scan_desc), .points = {some_points, (uint32_t)count, 3}},
                                 &scan, &test_error);
    if (status == OSD_OK) status = osd_align(workspace, scan, scan, &desc, &a, &test_error);
    osd_scan_destroy(scan);
    osd_workspace_destroy(workspace);
    return status;
}

START_TEST(any_allocation_may_fail) {
    const osd_mesh_desc torus = test_lumpy_torus(false);
    osd_mesh *cage = test_mesh(&torus);
    some_points = test_surface_points(cage, &test_catmark, 600, NULL);
    test_each_allocation_failing(align_to_itself, 600);
    osd_mesh_destroy(cage);
}
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_loop_test(tests, a_known_pose_is_found, 0, COUNT_OF(trials));
    tcase_add_test(tests, no_pose_is_given_with_false_confidence);
    tcase_add_test(tests, any_allocation_may_fail);
}
