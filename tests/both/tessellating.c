/* Frames of adaptive tessellation. */
#include "support/tessellation.h"
#include "support/trial.h"

#include <math.h>
#include <string.h>

enum { RANDOM_CAGES = 126 };

static const osd_tables_desc catmark = {.struct_size = sizeof catmark};

static osd_goal tolerance_of(float amount) { return (osd_goal){sizeof(osd_goal), .amount = amount}; }

static float apart(const float *a, const float *b) { return hypotf(hypotf(a[0] - b[0], a[1] - b[1]), a[2] - b[2]); }

static void assert_sphere(const test_triangles *mesh) {
    const test_shape shape = test_shape_of(mesh->indices, mesh->count, 3);
    ck_assert(shape.euler == 2 && shape.open_edges == 0 && shape.is_oriented);
}

/* Points of the limit surface that are in no hole, and the shape of a uniform level that has them. */
static float *limit_points(const osd_mesh *mesh, osd_tables_desc rules, uint32_t *count, test_shape *shape) {
    rules.level_count = 3;
    osd_tables *tables = test_tables(mesh, &rules);
    const osd_tables_info info = test_info(tables);
    uint32_t *indices = TEST_NEW(uint32_t, info.index_count);
    osd_location *all = TEST_NEW(osd_location, info.vertex_count), *chosen = TEST_NEW(osd_location, *count);
    ASSERT_OK(osd_tables_indices(tables, OSD_ORDER_STABLE, indices, info.index_count, &test_error));
    ASSERT_OK(osd_tables_locations(tables, OSD_ORDER_STABLE, all, info.vertex_count, &test_error));
    osd_tables_destroy(tables);
    *shape = test_shape_of(indices, info.face_count, info.face_size);
    test_random random = {1};
    if (info.face_count == 0) *count = 0;
    for (uint32_t i = 0; i < *count; ++i) { /* a corner of a face, or somewhere between it and the third */
        const uint32_t *face = indices + (size_t)info.face_size * test_below(&random, info.face_count);
        const osd_location a = all[face[0]], b = all[face[2]];
        const float t =
            a.face == b.face && fabsf(a.u - b.u) + fabsf(a.v - b.v) < 0.3f ? test_between(&random, 0, 1) : 0;
        chosen[i] = (osd_location){a.face, a.u + t * (b.u - a.u), a.v + t * (b.v - a.v)};
    }
    return test_sample(mesh, &rules, test_describe(mesh).positions, chosen, *count);
}

static void assert_within(const test_triangles *made, const float *points, uint32_t count, double tolerance) {
    double worst = 0;
    for (size_t i = 0; i < count; ++i) worst = fmax(worst, test_distance_to_mesh(made, points + 9 * i));
    ck_assert_msg(worst <= tolerance, "a point of the surface is %g away, past %g", worst, tolerance);
}

static void assert_on_surface(const test_triangles *made, const osd_mesh *mesh, const osd_tables_desc *rules,
                              const float *cage) {
    const float *exact = test_sample(mesh, rules, cage, made->locations, made->vertex_count);
    float position = 0, tangent = 0, tilt = 0;
    for (size_t i = 0; i < made->vertex_count; ++i, exact += 9) {
        const float *n = made->normals + 3 * i, zero[3] = {0}, *du = exact + 3, *dv = exact + 6;
        const float size = 1 + apart(du, zero) + apart(dv, zero);
        position = fmaxf(position, apart(made->positions + 3 * i, exact));
        tangent = fmaxf(tangent, apart(made->du + 3 * i, du) / size);
        float area[3], length = 0; /* the normal times the area is the cross product */
        for (int c = 0; c < 3; ++c) area[c] = du[(c + 1) % 3] * dv[(c + 2) % 3] - du[(c + 2) % 3] * dv[(c + 1) % 3];
        length = apart(area, zero);
        const float scaled[3] = {length * n[0], length * n[1], length * n[2]};
        tilt = fmaxf(tilt, fmaxf(apart(scaled, area) / (size * size), fabsf(apart(n, zero) - 1)));
    }
    ck_assert_msg(position < 2e-5f && tangent < 1e-3f && tilt < 1e-3f, "%g %g %g", position, tangent, tilt);
}

/* These have every scheme and rule, with polygons, creases, holes, edits and non-manifold parts. */
START_TEST(a_random_cage_is_within_the_tolerance_and_has_no_cracks) {
    osd_tables_desc rules;
    const osd_mesh_desc cage = test_random_cage((uint32_t)_i, &rules);
    osd_mesh *mesh = test_mesh(&cage);
    test_tessellator t = test_tessellator_open(mesh, &rules, OSD_SPLIT_NONE);
    uint32_t count = 400;
    test_shape uniform;
    const float *points = limit_points(mesh, rules, &count, &uniform);
    const float amounts[] = {100, _i % 2 == 0 ? 0.03f : 0.004f};
    for (int i = 0; i < COUNT_OF(amounts); ++i) {
        const osd_goal goal = tolerance_of(amounts[i]);
        const test_triangles made = test_tessellate(&t, &goal, 0, 0);
        const test_shape shape = test_shape_of(made.indices, made.count, 3);
        ck_assert(made.counts.coarsened == 0 && made.counts.looseness == 1);
        ck_assert_int_eq(shape.euler, uniform.euler);
        ck_assert(shape.is_oriented || !uniform.is_oriented);
        assert_on_surface(&made, mesh, &rules, cage.positions);
        assert_within(&made, points, count, goal.amount);
        if (i == 0 && made.count != 0) test_assert_same_when_packed(&t, &made, 0);
    }
    test_tessellator_close(&t);
    osd_mesh_destroy(mesh);
}
END_TEST

START_TEST(copies_of_a_vertex_have_the_same_bits_and_their_own_uvs) {
    osd_tables_desc rules;
    osd_mesh_desc cage = test_random_cage((uint32_t)_i, &rules);
    osd_tables_desc of_uvs = rules;
    of_uvs.channel = test_random_channel(&cage, (uint32_t)_i);
    rules.channel.interpolation = of_uvs.channel.interpolation;
    cage.face_uvs = of_uvs.channel.face_values, cage.uv_count = of_uvs.channel.value_count;
    cage.uvs = test_noise(&(test_random){2}, 2 * (size_t)cage.uv_count);
    osd_mesh *mesh = test_mesh(&cage);
    test_tessellator whole = test_tessellator_open(mesh, &rules, OSD_SPLIT_NONE);
    test_tessellator split = test_tessellator_open(mesh, &rules, _i % 4 == 0 ? OSD_SPLIT_UVS : OSD_SPLIT_BOTH);
    const osd_goal goal = tolerance_of(0.02f);
    const test_triangles a = test_tessellate(&whole, &goal, 0, 0), b = test_tessellate(&split, &goal, 0, 0);
    ck_assert_uint_eq(a.count, b.count);
    size_t moved = 0;
    for (size_t i = 0; i < 3 * (size_t)a.count; ++i)
        moved += memcmp(&((const uint32_t *)a.positions)[3 * (size_t)a.indices[i]],
                        &((const uint32_t *)b.positions)[3 * (size_t)b.indices[i]], 3 * sizeof(float)) != 0;
    ck_assert_uint_eq(moved, 0);
    assert_on_surface(&b, mesh, &rules, cage.positions);
    const float *uvs = test_sample(mesh, &of_uvs, cage.uvs, b.locations, b.vertex_count);
    float worst = 0;
    for (size_t i = 0; i < 2 * (size_t)b.vertex_count; ++i)
        worst = fmaxf(worst, fabsf(b.uvs[i] - uvs[i / 2 * 9 + i % 2]));
    ck_assert_float_lt(worst, 1e-5f);
    test_tessellator_close(&whole), test_tessellator_close(&split);
    osd_mesh_destroy(mesh);
}
END_TEST

START_TEST(a_sharp_cube_is_twelve_triangles_with_flat_normals) {
    osd_mesh *mesh = test_parse(CUBE_OBJ CUBE_CREASES);
    test_tessellator t = test_tessellator_open(mesh, NULL, OSD_SPLIT_CREASES);
    const osd_goal goal = tolerance_of(1e-4f);
    const test_triangles made = test_tessellate(&t, &goal, 0, 0);
    const osd_tessellation_counts wanted = {36, 1, 0, 0, 0, 24, 0, 1, 24, 12};
    static const float normals[6][3] = {{0, 0, -1}, {0, 0, 1}, {0, -1, 0}, {1, 0, 0}, {0, 1, 0}, {-1, 0, 0}};
    ck_assert_mem_eq(&made.counts, &wanted, sizeof wanted);
    for (size_t i = 0; i < 36; ++i)
        ck_assert_float_lt(apart(made.normals + 3 * (size_t)made.indices[i], normals[made.base_faces[i / 3]]), 1e-6f);
    test_tessellator_close(&t);
    osd_mesh_destroy(mesh);
}
END_TEST

/* A vertex of valence 40 is too wide for the GPU's shared memory. */
START_TEST(too_small_a_buffer_gives_a_coarser_closed_mesh) {
    const osd_mesh_desc cone = test_cone(40);
    osd_mesh *mesh = _i == 0 ? test_parse(CUBE_OBJ "t crease 2/1/0 0 1 4.5\n") : test_mesh(&cone);
    test_tessellator t = test_tessellator_open(mesh, NULL, OSD_SPLIT_NONE);
    osd_tessellator_info info = {.struct_size = sizeof info};
    ASSERT_OK(osd_tessellator_describe(t.tessellator, &info, &test_error));
    uint32_t count = 300;
    const float *points = limit_points(mesh, catmark, &count, &(test_shape){0});
    const osd_goal goal = tolerance_of(_i == 0 ? 2e-4f : 1e-2f);
    const test_triangles full = test_tessellate(&t, &goal, 0, 0);
    assert_within(&full, points, count, goal.amount);
    const uint32_t capacities[][2] = {{full.vertex_count, full.count - 1},
                                      {full.vertex_count / 3, full.count},
                                      {info.least_vertex_count, info.least_triangle_count}};
    for (int i = 0; i < COUNT_OF(capacities); ++i) {
        const test_triangles made = test_tessellate(&t, &goal, capacities[i][0], capacities[i][1]);
        assert_sphere(&made);
        ck_assert(made.counts.coarsened != 0 && made.counts.wanted_triangle_count == full.count);
        ck_assert(made.vertex_count > 0.5 * capacities[i][0]);
        assert_within(&made, points, count, goal.amount * made.counts.looseness);
    }
    test_tessellator_close(&t);
    osd_mesh_destroy(mesh);
}
END_TEST

START_TEST(kept_rates_follow_a_moving_cage) {
    osd_mesh *mesh = test_parse(CUBE_OBJ);
    test_tessellator t = test_tessellator_open(mesh, NULL, OSD_SPLIT_NONE);
    const osd_goal goal = tolerance_of(1e-3f);
    const test_triangles first = test_tessellate(&t, &goal, 5000, 1000);
    t.cage.positions = test_noise(&(test_random){5}, 24);
    const test_triangles moved = test_tessellate(&t, NULL, 5000, 10000);
    ck_assert(first.counts.coarsened != 0 && first.count == moved.count);
    ck_assert_mem_eq(first.indices, moved.indices, 3 * sizeof(uint32_t) * first.count);
    ck_assert_mem_eq(first.locations, moved.locations, sizeof(osd_location) * first.vertex_count);
    assert_on_surface(&moved, mesh, &catmark, t.cage.positions);
    const test_triangles squeezed = test_tessellate(&t, NULL, 100, 1000);
    assert_sphere(&squeezed);
    test_tessellator_close(&t);
    osd_mesh_destroy(mesh);
}
END_TEST

/* On a sharp cube, the vertices that lie on an edge are those with two coordinates of size 1. */
START_TEST(an_edge_takes_the_highest_rate_that_the_host_gives_it) {
    osd_mesh *mesh = test_parse(CUBE_OBJ CUBE_CREASES);
    test_tessellator t = test_tessellator_open(mesh, NULL, OSD_SPLIT_NONE);
    test_random random = {(uint64_t)_i};
    float rates[24];
    uint32_t highest[8][8] = {{0}}, wanted = 8, found = 0;
    for (uint32_t corner = 0; corner < 24; ++corner) {
        const uint32_t a = t.cage.face_vertices[corner], b = t.cage.face_vertices[corner / 4 * 4 + (corner + 1) % 4];
        rates[corner] = corner == 5 ? NAN : test_between(&random, -3, 1 + (float)_i);
        uint32_t *edge = &highest[a < b ? a : b][a < b ? b : a];
        *edge = (uint32_t)fmaxf((float)*edge, fmaxf(ceilf(rates[corner]), 1));
    }
    for (int i = 0; i < 64; ++i) wanted += highest[i / 8][i % 8] - (highest[i / 8][i % 8] != 0);
    const osd_goal goal = {sizeof goal, OSD_GOAL_RATES, .rates = {(uintptr_t)rates, 1, .size = 24}};
    const test_triangles made = test_tessellate(&t, &goal, 0, 0);
    for (const float *p = made.positions; p < made.positions + 3 * (size_t)made.vertex_count; p += 3)
        found += (fabsf(p[0]) > 0.9999f) + (fabsf(p[1]) > 0.9999f) + (fabsf(p[2]) > 0.9999f) >= 2;
    ck_assert_uint_eq(found, wanted);
    assert_sphere(&made);
    double volume = 0; /* six times over; it is the cube's only if no triangle is folded over */
    for (const uint32_t *at = made.indices; at < made.indices + 3 * (size_t)made.count; at += 3) {
        const float *a = &made.positions[3 * (size_t)at[0]], *b = &made.positions[3 * (size_t)at[1]];
        const float *c = &made.positions[3 * (size_t)at[2]];
        double own = 0;
        for (int k = 0; k < 3; ++k) own += a[k] * (b[(k + 1) % 3] * c[(k + 2) % 3] - b[(k + 2) % 3] * c[(k + 1) % 3]);
        ck_assert_double_gt(own, 1e-4);
        volume += own;
    }
    ck_assert_double_eq_tol(volume, 48, 1e-3);
    test_tessellator_close(&t);
    osd_mesh_destroy(mesh);
}
END_TEST

START_TEST(no_edge_is_longer_than_asked) {
    osd_tables_desc rules;
    const osd_mesh_desc cage = test_random_cage((uint32_t)_i, &rules);
    osd_mesh *mesh = test_mesh(&cage);
    test_tessellator t = test_tessellator_open(mesh, &rules, OSD_SPLIT_NONE);
    const osd_goal goal = {sizeof goal, OSD_GOAL_EDGE_LENGTH, .amount = 0.15f};
    const test_triangles made = test_tessellate(&t, &goal, 0, 0);
    float longest = 0;
    for (size_t i = 0; i < 3 * (size_t)made.count; ++i)
        longest = fmaxf(longest, apart(made.positions + 3 * (size_t)made.indices[i],
                                       made.positions + 3 * (size_t)made.indices[i - i % 3 + (i + 1) % 3]));
    ck_assert_msg(longest <= goal.amount && (made.count == 0 || longest > goal.amount / 2), "%g", longest);
    test_tessellator_close(&t);
    osd_mesh_destroy(mesh);
}
END_TEST

/* Large grids are written in tiles and strips, and packed outputs by paths of their own. These rates make grids that
 * are narrower and wider than each, beside poles, creases and a triangle's corners. */
START_TEST(a_fine_grid_is_on_the_surface_in_any_layout) {
    static const float amounts[][2] = {{13, 14}, {3, 150}, {150, 3}, {34, 67}, {70, 33}};
    const osd_mesh_desc cone = test_cone(5);
    osd_mesh *mesh = _i % 2 == 0 ? test_parse(CUBE_OBJ "t crease 2/1/0 0 1 4.5\n") : test_mesh(&cone);
    test_tessellator t = test_tessellator_open(mesh, NULL, OSD_SPLIT_NONE);
    float rates[24];
    for (uint32_t corner = 0; corner < 24; ++corner) rates[corner] = amounts[_i / 2][corner % 2];
    const osd_goal goal = {sizeof goal, OSD_GOAL_RATES, .rates = {(uintptr_t)rates, 1, .size = 24}};
    const test_triangles made = test_tessellate(&t, &goal, 0, 0);
    assert_sphere(&made);
    assert_on_surface(&made, mesh, &catmark, t.cage.positions);
    for (uint32_t offset = 0; offset < 3; ++offset) test_assert_same_when_packed(&t, &made, offset);
    test_tessellator_close(&t);
    osd_mesh_destroy(mesh);
}
END_TEST

/* With a field of 90 degrees and 1000 pixels, one of them is 1/500 of the depth wide. */
START_TEST(a_camera_spends_triangles_on_what_it_sees) {
    osd_mesh *mesh = test_parse(CUBE_OBJ);
    test_tessellator t = test_tessellator_open(mesh, NULL, OSD_SPLIT_NONE);
    osd_camera camera = {sizeof camera, {0, 0, 1.5f}, .fov_degrees = 90, 1000, 1000};
    const osd_goal goal = {sizeof goal, .amount = 0.5f, .camera = &camera};
    const test_triangles near = test_tessellate(&t, &goal, 0, 0);
    uint32_t count = 500, on_face[6] = {0};
    const float *points = limit_points(mesh, catmark, &count, &(test_shape){0});
    for (const float *p = points; p < points + 9 * (size_t)count; p += 9)
        ck_assert_double_le(test_distance_to_mesh(&near, p), 0.5 * (1.5 - p[2]) / 500);
    for (size_t i = 0; i < near.count; ++i) ++on_face[near.base_faces[i]];
    ck_assert_uint_gt(on_face[1] / 2, on_face[0]);
    assert_sphere(&near);
    camera.eye[2] = 30;
    ck_assert_uint_lt(test_tessellate(&t, &goal, 0, 0).count, near.count / 10);
    for (int i = 0; i < 5; ++i) { /* turned away, and then aside in each direction */
        static const float targets[5][3] = {{0, 0, 9}, {1, 0, 4}, {-1, 0, 4}, {0, 1, 4}, {0, -1, 4}};
        camera.eye[2] = 4.3f;
        memcpy(camera.target, targets[i], sizeof camera.target);
        ck_assert_uint_eq(test_tessellate(&t, &goal, 0, 0).count, 12);
    }
    test_tessellator_close(&t);
    osd_mesh_destroy(mesh);
}
END_TEST

/* Its faces bulge by only a few times the spacing of floats out there. */
START_TEST(a_cage_far_from_the_origin_is_within_the_tolerance) {
    osd_mesh_desc torus = test_torus(24, 12, false);
    float *positions = TEST_NEW(float, 3 * (size_t)torus.vertex_count);
    for (size_t i = 0; i < 3 * (size_t)torus.vertex_count; ++i) positions[i] = torus.positions[i] + 4000;
    torus.positions = positions;
    osd_mesh *mesh = test_mesh(&torus);
    test_tessellator t = test_tessellator_open(mesh, NULL, OSD_SPLIT_NONE);
    const osd_goal goal = tolerance_of(0.008f);
    const test_triangles made = test_tessellate(&t, &goal, 0, 0);
    uint32_t count = 500;
    const float *points = limit_points(mesh, catmark, &count, &(test_shape){0});
    assert_within(&made, points, count, goal.amount);
    ck_assert_uint_lt(made.count, 30000);
    test_tessellator_close(&t);
    osd_mesh_destroy(mesh);
}
END_TEST

START_TEST(a_cage_that_is_not_finite_overruns_nothing) {
    static const float bad[] = {NAN, INFINITY, 3e38f};
    osd_mesh *mesh = test_parse(CUBE_OBJ);
    test_tessellator t = test_tessellator_open(mesh, NULL, OSD_SPLIT_NONE);
    float *positions = memcpy(TEST_NEW(float, 24), t.cage.positions, 24 * sizeof(float));
    positions[4] = bad[_i], t.cage.positions = positions;
    const osd_goal goal = tolerance_of(1e-3f);
    const test_triangles made = test_tessellate(&t, &goal, 3000, 6000);
    assert_sphere(&made);
    test_tessellator_close(&t);
    osd_mesh_destroy(mesh);
}
END_TEST

START_TEST(a_bad_frame_is_refused) {
    osd_mesh *mesh = test_parse(CUBE_OBJ);
    test_tessellator t = test_tessellator_open(mesh, NULL, OSD_SPLIT_NONE);
    osd_camera camera = {sizeof camera, .fov_degrees = 40, 100, 100};
    const osd_goal good = tolerance_of(1), zero = tolerance_of(0), blind = {sizeof blind, 0, 1, .camera = &camera};
    const osd_goal few = {sizeof few, OSD_GOAL_RATES, .rates = {8, 1, .size = 23}};
    const uint32_t size = sizeof(osd_tessellation_frame);
    const struct {
        osd_tessellation_frame frame;
        osd_status status;
        const char *text;
    } cases[] = {{{.struct_size = size}, OSD_ERROR_INPUT, "no rates to keep"},
                 {{size, .goal = &zero}, OSD_ERROR_INPUT, "above 0"},
                 {{size, .goal = &blind}, OSD_ERROR_INPUT, "eye and target"},
                 {{size, .goal = &few}, OSD_ERROR_INPUT, "needs 24"},
                 {{size, .goal = &good}, OSD_ERROR_INPUT, "the cage has length 0"},
                 {{size, .goal = &good, .triangle_capacity = 11}, OSD_ERROR_LIMIT, "make 12 triangles"},
                 {{size, .goal = &good, .indices = {8, .length = 3}}, OSD_ERROR_INPUT, "needs a capacity"},
                 {{size, .goal = &good, .vertex_capacity = 9, .du = {8, 3, .size = 26}}, OSD_ERROR_INPUT, "needs 27"},
                 {{size, .goal = &good, .vertex_capacity = 9, .dv = {8, .length = 2}}, OSD_ERROR_INPUT, "must have 3"},
                 {{size, .goal = &good, .vertex_capacity = 9, .uvs = {8, .length = 2}}, OSD_ERROR_INPUT, "seams"}};
    for (int i = 0; i < COUNT_OF(cases); ++i)
        ASSERT_FAILS(osd_tessellator_run(t.tessellator, &cases[i].frame, &test_error), cases[i].status, cases[i].text);
    ASSERT_FAILS(osd_tessellator_counts(t.tessellator, &(osd_tessellation_counts){0}, &test_error), OSD_ERROR_INPUT,
                 "no frame");
    test_tessellator_close(&t);
    osd_mesh_destroy(mesh);
}
END_TEST

void test_add_all(TCase *tests) {
    test_add_seeded(tests, a_random_cage_is_within_the_tolerance_and_has_no_cracks, RANDOM_CAGES);
    test_add_seeded(tests, copies_of_a_vertex_have_the_same_bits_and_their_own_uvs, RANDOM_CAGES / 2);
    test_add_seeded(tests, no_edge_is_longer_than_asked, RANDOM_CAGES / 6);
    tcase_add_test(tests, a_sharp_cube_is_twelve_triangles_with_flat_normals);
    tcase_add_loop_test(tests, too_small_a_buffer_gives_a_coarser_closed_mesh, 0, 2);
    tcase_add_test(tests, kept_rates_follow_a_moving_cage);
    tcase_add_loop_test(tests, an_edge_takes_the_highest_rate_that_the_host_gives_it, 0, 16);
    tcase_add_loop_test(tests, a_fine_grid_is_on_the_surface_in_any_layout, 0, 10);
    tcase_add_test(tests, a_camera_spends_triangles_on_what_it_sees);
    tcase_add_loop_test(tests, a_cage_that_is_not_finite_overruns_nothing, 0, 3);
    tcase_add_test(tests, a_cage_far_from_the_origin_is_within_the_tolerance);
    tcase_add_test(tests, a_bad_frame_is_refused);
}
