/* Values worked out by hand from the subdivision rules. The reference and both methods must each give them. */
#include "support/trial.h"

#include <math.h>

typedef struct known_point {
    const char *obj;
    osd_scheme scheme;
    uint32_t level, vertex; /* in the stable order */
    double xyz[3];
} known_point;

/* A flat 3 x 3 grid of vertices, with the middle one (4) raised to z = 1. */
#define TENT_OBJ                                                                                                       \
    "v 0 0 0\nv 1 0 0\nv 2 0 0\nv 0 1 0\nv 1 1 1\nv 2 1 0\nv 0 2 0\nv 1 2 0\nv 2 2 0\n"                                \
    "f 1 2 5 4\nf 2 3 6 5\nf 4 5 8 7\nf 5 6 9 8\n"
#define RIDGE(sharpness) TENT_OBJ "t crease 4/1/0 3 4 4 5 " sharpness "\n"

/* At level 1 the cube's vertices are 0 to 7, its edge points 8 to 19 (8 is on edge 0-2), and its face points 20 on. */
static const known_point points[] = {
    /* A corner of valence 3 goes to (Q + 2R) / 3 = (1/3 + 2 * 2/3) / 3, and an edge to the mean of 1, 1, 1 and 0. */
    {CUBE_OBJ, OSD_SCHEME_CATMARK, 1, 7, {5.0 / 9, 5.0 / 9, 5.0 / 9}},
    {CUBE_OBJ, OSD_SCHEME_CATMARK, 1, 8, {-0.75, 0, -0.75}},
    {CUBE_OBJ, OSD_SCHEME_CATMARK, 1, 20, {0, 0, -1}},
    {CUBE_OBJ, OSD_SCHEME_BILINEAR, 3, 8, {-1, -0.75, -1}},
    /* Sharpness blends the edge point from -3/4 to the midpoint; a corner blends from 5/9 to staying. */
    {CUBE_OBJ "t crease 2/1/0 0 2 0.4\n", OSD_SCHEME_CATMARK, 1, 8, {-0.85, 0, -0.85}},
    {CUBE_OBJ "t crease 2/1/0 0 2 7\n", OSD_SCHEME_CATMARK, 1, 8, {-1, 0, -1}},
    {CUBE_OBJ "t corner 1/1/0 7 0.25\n", OSD_SCHEME_CATMARK, 1, 7, {2.0 / 3, 2.0 / 3, 2.0 / 3}},
    {CUBE_OBJ "t corner 1/1/0 7 10\n", OSD_SCHEME_CATMARK, 6, 7, {1, 1, 1}},
    /* A regular vertex keeps (3/4)^2 of itself, and 3/4 on a crease. After two levels, (11/16)^2 and 11/16. */
    {TENT_OBJ, OSD_SCHEME_CATMARK, 1, 4, {1, 1, 9.0 / 16}},
    {TENT_OBJ, OSD_SCHEME_CATMARK, 2, 4, {1, 1, 121.0 / 256}},
    {RIDGE("2"), OSD_SCHEME_CATMARK, 2, 4, {1, 1, 11.0 / 16}},
    {RIDGE("0.5"), OSD_SCHEME_CATMARK, 1, 4, {1, 1, (9.0 / 16 + 3.0 / 4) / 2}},
    /* A crease is a cubic B-spline, whose centre weight after n levels is 2/3 + 4^-n / 3. */
    {RIDGE("10"), OSD_SCHEME_CATMARK, 5, 4, {1, 1, 2.0 / 3 + 1.0 / 3072}},
    /* Chaikin gives the half of sharpness 0.5 the value 3/8 + 3/4 - 1 > 0, so the vertex stays a crease. */
    {TENT_OBJ "t crease 4/2/0 3 4 4 5 0.5 3\nt creasemethod 0/0/1 chaikin\n", OSD_SCHEME_CATMARK, 1, 4, {1, 1, 0.75}},
    /* A boundary's corner follows the crease rule, unless it is pinned. */
    {TENT_OBJ, OSD_SCHEME_CATMARK, 1, 0, {0.125, 0.125, 0}},
    {TENT_OBJ "t interpolateboundary 1/0/0 1\n", OSD_SCHEME_CATMARK, 4, 0, {0, 0, 0}},
    /* Loop at valence 4 keeps 3/8 + (3/8)^2; the edge from +x to +y takes 3/8 of each end, and +z cancels -z. */
    {OCTAHEDRON_OBJ, OSD_SCHEME_LOOP, 1, 0, {33.0 / 64, 0, 0}},
    {OCTAHEDRON_OBJ, OSD_SCHEME_LOOP, 1, 6, {0.375, 0.375, 0}},
    /* There the face points have x = 1/3, and weigh 1/4 each, or 0.47 with smooth triangles. */
    {OCTAHEDRON_OBJ, OSD_SCHEME_CATMARK, 1, 6, {5.0 / 12, 5.0 / 12, 0}},
    {OCTAHEDRON_OBJ "t smoothtriangles 0/0/1 smooth\n", OSD_SCHEME_CATMARK, 1, 6, {1.03 / 3, 1.03 / 3, 0}},
    /* Corner 2 of a quad's child 0 is its face point. An edit there reaches the next level with weight 9/16. */
    {CUBE_OBJ "t vertexedit 4/3/3 3 0 0 2 1 2 3 add P value\n", OSD_SCHEME_CATMARK, 1, 20, {1, 2, 2}},
    {CUBE_OBJ "t vertexedit 4/3/3 3 0 0 2 1 2 3 subtract P value\n", OSD_SCHEME_CATMARK, 1, 20, {-1, -2, -4}},
    {CUBE_OBJ "t vertexedit 4/3/3 3 0 0 2 1 2 3 set P value\n", OSD_SCHEME_CATMARK, 1, 20, {1, 2, 3}},
    {TENT_OBJ "t vertexedit 4/3/3 3 0 2 2 1 0 0 add P value\n", OSD_SCHEME_CATMARK, 2, 4, {25.0 / 16, 1, 121.0 / 256}},
    {TENT_OBJ "t vertexedit 4/1/3 3 0 2 2 10 set P sharpness\n", OSD_SCHEME_CATMARK, 4, 4, {1, 1, 9.0 / 16}},
    {CUBE_OBJ "t edgeedit 3/1/3 2 0 0 0.4 add P sharpness\n", OSD_SCHEME_CATMARK, 1, 8, {-0.85, 0, -0.85}},
    /* A fin makes edge 0-2 non-manifold, and so sharp; a vertex in no face stays. */
    {CUBE_OBJ "v -3 0 -3\nf 1 3 9\n", OSD_SCHEME_CATMARK, 1, 9, {-1, 0, -1}},
    {CUBE_OBJ "v 4 5 6\n", OSD_SCHEME_CATMARK, 4, 8, {4, 5, 6}},
};

START_TEST(a_point_lies_where_the_rules_put_it) {
    const known_point *known = &points[_i];
    osd_mesh *mesh = test_parse(known->obj);
    osd_tables_desc desc = {.struct_size = sizeof desc, .scheme = known->scheme, .level_count = known->level};
    const osd_frame frame = {.struct_size = sizeof frame, .cage = {.data = test_describe(mesh).positions, .length = 3}};
    osd_reference *reference = NULL;
    osd_reference_result exact = {.struct_size = sizeof exact};
    ASSERT_OK(osd_reference_create(test_context, mesh, &desc, &frame, &reference, &test_error));
    ASSERT_OK(osd_reference_describe(reference, &exact, &test_error));
    for (desc.method = OSD_METHOD_LEVELS; desc.method <= OSD_METHOD_GRIDS; ++desc.method) {
        const float *refined = test_refine(mesh, &desc);
        for (size_t axis = 0, at = 3 * (size_t)known->vertex; axis < 3; ++axis, ++at) {
            ck_assert_double_eq_tol(exact.values[at], known->xyz[axis], 1e-8);
            ck_assert_double_eq_tol((double)refined[at], known->xyz[axis], 3e-7);
        }
    }
    osd_reference_destroy(reference);
    osd_mesh_destroy(mesh);
}
END_TEST

/* On a unit square the bilinear points show their own place, so this spells out the documented order. */
START_TEST(the_stable_order_is_vertices_then_edges_then_rows) {
    static const float quarters[25][2] = {{0, 0}, {4, 0}, {4, 4}, {0, 4}, {1, 0}, {2, 0}, {3, 0}, {4, 1}, {4, 2},
                                          {4, 3}, {3, 4}, {2, 4}, {1, 4}, {0, 3}, {0, 2}, {0, 1}, {1, 1}, {2, 1},
                                          {3, 1}, {1, 2}, {2, 2}, {3, 2}, {1, 3}, {2, 3}, {3, 3}};
    osd_mesh *mesh = test_parse("v 0 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\nf 1 2 3 4\n");
    const osd_tables_desc desc = {
        .struct_size = sizeof desc, .level_count = 2, .scheme = OSD_SCHEME_BILINEAR, .method = (osd_method)_i};
    const float *refined = test_refine(mesh, &desc);
    for (size_t i = 0; i < 50; ++i) ck_assert_float_eq(refined[i / 2 * 3 + i % 2], quarters[i / 2][i % 2]);
    osd_mesh_destroy(mesh);
}
END_TEST

START_TEST(other_polygons_list_their_centre_then_each_spoke_and_quad) {
    static const float inside[7][2] = {{16, 16}, {20, 8}, {10, 10}, {20, 20}, {28, 10}, {8, 20}, {10, 28}};
    osd_mesh *mesh = test_parse("v 0 0 0\nv 48 0 0\nv 0 48 0\nf 1 2 3\n");
    const osd_tables_desc desc = {
        .struct_size = sizeof desc, .level_count = 2, .scheme = OSD_SCHEME_BILINEAR, .method = (osd_method)_i};
    const float *refined = test_refine(mesh, &desc) + 36; /* past 3 vertices and 9 edge points */
    for (size_t i = 0; i < 14; ++i) ck_assert_float_eq_tol(refined[i / 2 * 3 + i % 2], inside[i / 2][i % 2], 1e-5f);
    osd_mesh_destroy(mesh);
}
END_TEST

/* Rules that summed the values themselves would be off by many times this. */
START_TEST(a_distant_cage_loses_only_its_last_bits) {
    const float shift = 4096, bit = 0x1p-11f;
    osd_mesh_desc cage = test_cone(360);
    const osd_tables_desc desc = {.struct_size = sizeof desc, .level_count = 3, .method = (osd_method)_i};
    float *near = TEST_NEW(float, 3 * (size_t)cage.vertex_count), *far = TEST_NEW(float, 3 * (size_t)cage.vertex_count);
    for (uint32_t i = 0; i < 3 * cage.vertex_count; ++i) {
        far[i] = cage.positions[i] + shift;
        near[i] = far[i] - shift;
    }
    const float *results[2];
    for (uint32_t i = 0; i < 2; ++i) {
        cage.positions = i == 0 ? near : far;
        osd_mesh *mesh = test_mesh(&cage);
        results[i] = test_refine(mesh, &desc);
        osd_mesh_destroy(mesh);
    }
    for (size_t i = 0; i < (size_t)3 * (4 * 360 * 16 + 2); ++i)
        if (!(fabsf(results[1][i] - shift - results[0][i]) <= 2 * bit)) ck_abort_msg("float %zu is too far off", i);
}
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_loop_test(tests, a_point_lies_where_the_rules_put_it, 0, COUNT_OF(points));
    TEST_EACH_METHOD(tests, the_stable_order_is_vertices_then_edges_then_rows);
    TEST_EACH_METHOD(tests, other_polygons_list_their_centre_then_each_spoke_and_quad);
    TEST_EACH_METHOD(tests, a_distant_cage_loses_only_its_last_bits);
}
