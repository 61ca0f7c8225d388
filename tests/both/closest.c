/* Closest points, in a cloud and on a limit surface. */
#include "support/scans.h"

#include <math.h>

enum { STRIDE = 5, QUERIES = 200 };

/* Even, flat, on a lattice with repeats, or in two clusters far apart. */
static float *cloud_of(test_random *random, uint32_t count, uint32_t kind) {
    float *points = test_noise(random, (size_t)STRIDE * count);
    for (size_t i = 0; i < (size_t)STRIDE * count; ++i) {
        if (kind == 1 && i % STRIDE == 2) points[i] = 0;
        if (kind == 2) points[i] = roundf(3 * points[i]);
        if (kind == 3) points[i] = i / STRIDE % 7 == 0 ? 1e6f + 100 * points[i] : 1e-3f * points[i];
    }
    return points;
}

START_TEST(every_search_gives_the_distances_of_a_plain_loop) {
    static const uint32_t counts[] = {1, 17, 1025, 33000};
    const uint32_t count = counts[_i / 4];
    test_random random = {(uint64_t)_i};
    const osd_points points = {cloud_of(&random, count, (uint32_t)_i % 4), count, STRIDE};
    float *queries = test_noise(&random, (size_t)3 * QUERIES), wanted[QUERIES], found[QUERIES];
    uint32_t indices[QUERIES];
    for (size_t q = 0; q < QUERIES; ++q) {
        wanted[q] = INFINITY;
        for (size_t i = 0; i < count; ++i)
            wanted[q] = fminf(wanted[q], test_apart(points.data + STRIDE * i, queries + 3 * q));
    }
    queries[1] = NAN;
    osd_workspace *workspace = test_workspace();
    for (osd_search search = OSD_SEARCH_TREE; search <= (test_on_gpu ? OSD_SEARCH_BALL_COVER : OSD_SEARCH_BRUTE_FORCE);
         ++search) {
        osd_cloud *cloud = NULL;
        ASSERT_OK(osd_cloud_create(workspace, &points, search, &cloud, &test_error));
        ASSERT_OK(osd_cloud_nearest(cloud, &(osd_points){queries, QUERIES, 0}, indices, found, &test_error));
        ck_assert(indices[0] == OSD_NONE && isinf(found[0]));
        for (size_t q = 1; q < QUERIES; ++q)
            ck_assert(found[q] == wanted[q] &&
                      test_apart(points.data + (size_t)STRIDE * indices[q], queries + 3 * q) == wanted[q]);
        osd_cloud_destroy(cloud);
    }
    osd_workspace_destroy(workspace);
}
END_TEST

START_TEST(a_projection_is_as_near_as_any_of_many_surface_points) {
    enum { DENSE = 20000 };
    const osd_tables_desc desc = {sizeof desc, .scheme = _i == 1 ? OSD_SCHEME_LOOP : OSD_SCHEME_CATMARK};
    const osd_mesh_desc torus = test_lumpy_torus(_i == 1);
    osd_mesh *cage = _i < 2 ? test_mesh(&torus) : test_parse(_i == 2 ? CUBE_OBJ : CUBE_OBJ CUBE_CREASES);
    test_random random = {7};
    const float *dense = test_surface_points(cage, &desc, DENSE, NULL);
    float *queries = test_surface_points(cage, &desc, QUERIES, NULL), distances[QUERIES];
    for (size_t i = 0; i < (size_t)3 * QUERIES; ++i) queries[i] += test_between(&random, -0.1f, 0.1f);
    osd_location locations[QUERIES];
    osd_workspace *workspace = test_workspace();
    osd_projector *projector = NULL;
    ASSERT_OK(osd_projector_create(workspace, cage, &desc, &projector, &test_error));
    ASSERT_OK(osd_projector_nearest(projector, &(osd_points){queries, QUERIES, 0}, locations, distances, &test_error));
    const float *feet = test_evaluate(cage, &desc, locations, QUERIES);
    for (size_t q = 0; q < QUERIES; ++q) {
        const float *at = queries + 3 * q, outside = fmaxf(fabsf(at[0]), fmaxf(fabsf(at[1]), fabsf(at[2]))) - 1;
        float least = INFINITY;
        for (size_t i = 0; i < DENSE; ++i) least = fminf(least, test_apart(dense + 3 * i, at));
        ck_assert_float_eq_tol(fabsf(distances[q]), test_apart(feet + 3 * q, at), 1e-5f);
        ck_assert_float_le(fabsf(distances[q]), least + 1e-5f);
        if (_i == 3) ck_assert((distances[q] < 0) == (outside < 0));
    }
    osd_projector_destroy(projector);
    osd_workspace_destroy(workspace);
    osd_mesh_destroy(cage);
}
END_TEST

/* A tube of triangles that are hundreds of times longer than they are wide, lying at an angle. */
static osd_mesh *thin_tube(uint32_t sides, float half) {
    float *positions = TEST_NEW(float, 6 * (size_t)sides);
    uint32_t *corners = TEST_NEW(uint32_t, 6 * (size_t)sides);
    for (uint32_t i = 0; i < 2 * sides; ++i) {
        const uint32_t side = i / 2, next = (2 * side + 2) % (2 * sides);
        const float angle = 6.2831853f * (float)side / (float)sides, x = cosf(angle), z = i % 2 != 0 ? half : -half;
        const float point[3] = {0.6f * x + 0.8f * z, sinf(angle), 0.6f * z - 0.8f * x};
        const uint32_t triangle[3] = {2 * side, next + i % 2, i % 2 != 0 ? i : next + 1};
        for (size_t k = 0; k < 3; ++k)
            positions[3 * (size_t)i + k] = point[k], corners[3 * (size_t)i + k] = triangle[k];
    }
    return test_mesh(
        &(osd_mesh_desc){sizeof(osd_mesh_desc), 2 * sides, 2 * sides, 3, positions, .face_vertices = corners});
}

/* Brute force over many points of the surface, among which is the one that each query was moved from. The tube of 700
 * sides has the coarsest facets that any cage gets. */
START_TEST(long_thin_triangles_hide_no_closest_point) {
    enum { COUNT = 600 };
    const osd_tables_desc desc = {sizeof desc, .scheme = OSD_SCHEME_LOOP};
    osd_mesh *cage = _i < 2 ? thin_tube(15, 75) : thin_tube(700, 4);
    test_random random = {3};
    const float *dense = test_surface_points(cage, &desc, COUNT, NULL), noise = _i % 2 == 0 ? 1e-4f : 0.3f;
    float *queries = test_noise(&random, (size_t)3 * COUNT), distances[COUNT];
    for (size_t i = 0; i < (size_t)3 * COUNT; ++i) queries[i] = dense[i] + noise * queries[i];
    osd_location locations[COUNT];
    osd_workspace *workspace = test_workspace();
    osd_projector *projector = NULL;
    ASSERT_OK(osd_projector_create(workspace, cage, &desc, &projector, &test_error));
    ASSERT_OK(osd_projector_nearest(projector, &(osd_points){queries, COUNT, 0}, locations, distances, &test_error));
    const float *feet = test_evaluate(cage, &desc, locations, COUNT);
    for (size_t q = 0; q < COUNT; ++q) {
        float least = INFINITY;
        for (size_t i = 0; i < COUNT; ++i) least = fminf(least, test_apart(dense + 3 * i, queries + 3 * q));
        ck_assert_float_eq_tol(fabsf(distances[q]), test_apart(feet + 3 * q, queries + 3 * q), 5e-5f);
        ck_assert_float_le(fabsf(distances[q]), least + 3e-5f);
    }
    osd_projector_destroy(projector);
    osd_workspace_destroy(workspace);
    osd_mesh_destroy(cage);
}
END_TEST

START_TEST(bad_clouds_are_refused) {
    const float points[] = {0, 0, 0, 1, INFINITY, 0};
    osd_workspace *w = test_workspace();
    osd_cloud *cloud = NULL;
    ASSERT_FAILS(osd_cloud_create(w, &(osd_points){points, 0, 0}, OSD_SEARCH_TREE, &cloud, &test_error),
                 OSD_ERROR_INPUT, "empty");
    ASSERT_FAILS(osd_cloud_create(w, &(osd_points){points, 2, 0}, OSD_SEARCH_TREE, &cloud, &test_error),
                 OSD_ERROR_INPUT, "point 1 is not finite");
    ASSERT_FAILS(osd_cloud_create(w, &(osd_points){points, 1, 2}, OSD_SEARCH_TREE, &cloud, &test_error),
                 OSD_ERROR_INPUT, "stride");
    ASSERT_FAILS(osd_cloud_create(w, &(osd_points){points, UINT32_MAX, 0}, OSD_SEARCH_TREE, &cloud, &test_error),
                 OSD_ERROR_LIMIT, "limit");
    osd_workspace_destroy(w);
}
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_loop_test(tests, every_search_gives_the_distances_of_a_plain_loop, 0, 16);
    tcase_add_loop_test(tests, a_projection_is_as_near_as_any_of_many_surface_points, 0, 4);
    tcase_add_loop_test(tests, long_thin_triangles_hide_no_closest_point, 0, 4);
    tcase_add_test(tests, bad_clouds_are_refused);
}
