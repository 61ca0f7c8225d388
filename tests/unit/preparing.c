/* Welding, and creasing by angle, smoothing groups and normals. */
#include "support/allocator.h"
#include "support/cages.h"

#include <math.h>
#include <osd/inspect.h>
#include <osd/prepare.h>
#include <string.h>

static const osd_prepare_desc welding = {sizeof welding, .weld = OSD_WELD_ON};

static osd_mesh *prepared(const osd_mesh_desc *desc, const osd_prepare_desc *options) {
    osd_mesh *mesh = NULL;
    ASSERT_OK(osd_mesh_prepare(test_context, desc, options, &mesh, &test_error));
    return mesh;
}

static osd_mesh_info facts_of(const osd_mesh_desc *desc, const osd_prepare_desc *options) {
    osd_mesh *mesh = prepared(desc, options);
    osd_mesh_info info = {.struct_size = sizeof info};
    ASSERT_OK(osd_mesh_inspect(mesh, &info, &test_error));
    osd_mesh_destroy(mesh);
    return info;
}

/* A torus of 96 vertices and 192 edges, with a vertex for each corner. Each is moved by up to `noise` of its size. */
static osd_mesh_desc split_torus(float scale, float offset, float noise) {
    osd_mesh_desc desc = test_torus(12, 8, false);
    const uint32_t corners = 4 * desc.face_count;
    float *positions = test_noise(&(test_random){1}, 3 * (size_t)corners);
    uint32_t *faces = TEST_NEW(uint32_t, corners);
    for (size_t i = 0; i < 3 * (size_t)corners; ++i) {
        positions[i] =
            offset + scale * (desc.positions[3 * (size_t)desc.face_vertices[i / 3] + i % 3] + noise * positions[i]);
        faces[i / 3] = (uint32_t)(i / 3);
    }
    desc.vertex_count = corners, desc.positions = positions, desc.face_vertices = faces;
    return desc;
}

START_TEST(rounding_is_closed_in_any_units_and_a_real_gap_is_not) {
    static const float frames[][2] = {{1, 0}, {1e-12f, 0}, {1e12f, 0}, {1, 2000}};
    osd_mesh_desc desc = split_torus(frames[_i][0], frames[_i][1], 5e-6f);
    const osd_mesh_info info = facts_of(&desc, &welding);
    ck_assert(info.edge_count == 192 && info.boundary_edge_count == 0 && info.non_manifold_edge_count == 0);
    ck_assert_str_eq(test_warnings, "");
    desc = split_torus(frames[_i][0], frames[_i][1], 0.02f);
    ck_assert_uint_eq(facts_of(&desc, &welding).boundary_edge_count, 384);
}
END_TEST

START_TEST(a_thin_closed_wall_and_fine_detail_in_a_large_scene_stay) {
    osd_mesh *cube = test_parse(CUBE_OBJ);
    osd_mesh_desc desc = test_describe(cube);
    float thin[24];
    for (uint32_t i = 0; i < 24; ++i) thin[i] = desc.positions[i] * (i % 3 == 2 ? 1e-9f : 1);
    desc.positions = thin;
    ck_assert_uint_eq(facts_of(&desc, &welding).edge_count, 12);
    osd_mesh *scene = test_parse("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1e7\nv 1e7 0 1e7\nv 0 1e7 1e7\nf 1 2 3\nf 4 5 6\n");
    desc = test_describe(scene);
    ck_assert_uint_eq(facts_of(&desc, &welding).edge_count, 6);
    osd_mesh_destroy(cube), osd_mesh_destroy(scene);
}
END_TEST

START_TEST(a_split_mesh_is_surveyed_and_warned_of) {
    const osd_mesh_desc desc = split_torus(1, 0, 0);
    osd_mesh *mesh = prepared(&desc, &(osd_prepare_desc){sizeof(osd_prepare_desc), .weld = OSD_WELD_OFF});
    osd_survey_info survey = {.struct_size = sizeof survey};
    ASSERT_OK(osd_mesh_survey(test_context, mesh, &survey, &test_error));
    ck_assert(survey.piece_count == 96 && survey.coincident_vertex_count == 384 - 96);
    osd_mesh_destroy(mesh);
    osd_mesh_destroy(test_parse("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 0\nv -1 0 0\nv 0 -1 0\nf 1 2 3\nf 4 5 6\n"));
    ck_assert_str_eq(test_warnings, ""); /* those two only touch */
    facts_of(&desc, NULL);
    ck_assert_ptr_nonnull(strstr(test_warnings, "split along 192 edges, in 96 pieces"));
}
END_TEST

/* Two triangles that share the edge 1-2, or 4-3, after one that collapses. */
static osd_mesh_desc split_square(void) {
    static const float positions[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 0, 1, -0.0f, 0, 1, 1, 0, 5, 5, 5};
    static const float uvs[] = {0, 0, 1, 0, 0, 1, 0, 1, 0.5f, 0, 1, 1, 0, 0}, weights[] = {0, 1, 2, 2, 1, 3, 4};
    static const float colours[21] = {[9] = 1}, numbers[] = {7, 8, 9};
    static const uint32_t faces[] = {1, 4, 6, 0, 1, 2, 3, 4, 5}, holes[] = {0, 2};
    static const osd_crease creases[] = {{1, 4, 1}, {4, 6, 2}, {3, 4, 3}};
    static const osd_sharp_vertex corner = {5, 4};
    static const osd_attribute attributes[] = {{"weight", .width = 1, 7, .values = weights},
                                               {"number", OSD_DOMAIN_FACE, .width = 1, 3, .values = numbers}};
    return (osd_mesh_desc){sizeof(osd_mesh_desc),
                           7,
                           3,
                           3,
                           positions,
                           NULL,
                           faces,
                           uvs,
                           faces,
                           creases,
                           &corner,
                           holes,
                           .uv_count = 7,
                           3,
                           1,
                           2,
                           .colours = colours,
                           .attributes = attributes,
                           2};
}

START_TEST(seams_tags_and_face_data_follow_the_weld) {
    const osd_mesh_desc split = split_square();
    osd_mesh *mesh = prepared(&split, &welding);
    const osd_mesh_desc d = test_describe(mesh);
    ck_assert(d.vertex_count == 5 && d.face_count == 2 && d.colours == NULL && d.attribute_count == 3);
    ck_assert(memcmp(d.face_vertices, ((const uint32_t[]){0, 1, 2, 2, 1, 3}), 6 * sizeof(uint32_t)) == 0);
    ck_assert(memcmp(d.face_uvs, ((const uint32_t[]){0, 1, 2, 2, 3, 4}), 6 * sizeof(uint32_t)) == 0);
    const osd_attribute *colour = &d.attributes[0], *weight = &d.attributes[1], *number = &d.attributes[2];
    ck_assert_str_eq(colour->name, OSD_CORNER_COLOUR);
    ck_assert(colour->values[3 * (size_t)colour->indices[2]] == 0 &&
              colour->values[3 * (size_t)colour->indices[3]] == 1);
    ck_assert(weight->domain == OSD_DOMAIN_VERTEX && weight->values[3] == 3 && number->values[0] == 8);
    ck_assert(d.crease_count == 1 && d.creases[0].from == 2 && d.creases[0].to == 1 && d.creases[0].sharpness == 3);
    ck_assert(d.sharp_vertices[0].vertex == 3 && d.hole_count == 1 && d.holes[0] == 1);
    ck_assert_ptr_nonnull(strstr(test_warnings, "collapsed are left out: 1 of 3"));
    osd_mesh_destroy(mesh);
    osd_prepare_desc apart = welding;
    apart.weld_groups = (const uint32_t[]){0, 0, 0, 1, 1, 1, 0};
    ck_assert_uint_eq(facts_of(&split, &apart).edge_count, 9);
}
END_TEST

START_TEST(edges_are_creased_by_angle_groups_and_normals) {
    osd_mesh *cube = test_parse(CUBE_OBJ);
    osd_mesh_desc desc = test_describe(cube);
    osd_prepare_desc options = {sizeof options, .crease_angle_degrees = 89.9f};
    ck_assert_uint_eq(facts_of(&desc, &options).infinite_crease_count, 12);
    options.crease_angle_degrees = 90;
    ck_assert_uint_eq(facts_of(&desc, &options).crease_count, 0);
    options =
        (osd_prepare_desc){sizeof options, .hard_edges = 1, .smoothing_groups = (const uint32_t[]){1, 2, 2, 2, 2, 2}};
    ck_assert_uint_eq(facts_of(&desc, &options).infinite_crease_count, 4);
    options.smoothing_groups = (const uint32_t[6]){0};
    ck_assert_uint_eq(facts_of(&desc, &options).infinite_crease_count, 12);
    /* The last normal is the first but for rounding, and the second splits one corner from its two neighbours. */
    desc.normals = (const float[]){0, 0, 1, 0, 1, 0, 0, 1e-4f, 2}, desc.normal_count = 3;
    desc.face_normals = (const uint32_t[24]){1, [9] = 2};
    ck_assert_uint_eq(facts_of(&desc, &options).infinite_crease_count, 2);
    ck_assert_str_eq(test_warnings, "");
    ck_assert_uint_eq(facts_of(&desc, NULL).crease_count, 0);
    ck_assert_ptr_nonnull(strstr(test_warnings, "normals are left out"));
    options.crease_angle_degrees = NAN;
    osd_mesh *none = NULL;
    ASSERT_FAILS(osd_mesh_prepare(test_context, &desc, &options, &none, &test_error), OSD_ERROR_INPUT, "0 to 180");
    osd_mesh_destroy(cube);
}
END_TEST

START_TEST(a_sliver_leaves_no_gap_in_a_crease) {
    osd_mesh *fold = test_parse("v 0 0 0\nv 1 0 0\nv 2 0 0\nv 1 1 0\nv 1 0 1\nf 1 3 4\nf 1 2 3\nf 2 1 5\nf 3 2 5\n");
    const osd_mesh_desc desc = test_describe(fold);
    ck_assert_uint_eq(
        facts_of(&desc, &(osd_prepare_desc){sizeof(osd_prepare_desc), .crease_angle_degrees = 45}).crease_count, 2);
    osd_mesh_destroy(fold);
}
END_TEST

static osd_status prepare_and_survey(osd_context *context, int weld) {
    const osd_mesh_desc desc = split_square();
    const osd_prepare_desc options = {sizeof options, (osd_weld)weld, .crease_angle_degrees = 30};
    osd_survey_info survey = {.struct_size = sizeof survey};
    osd_mesh *mesh = NULL;
    osd_status status = osd_mesh_prepare(context, &desc, &options, &mesh, &test_error);
    if (status == OSD_OK) status = osd_mesh_survey(context, mesh, &survey, &test_error);
    osd_mesh_destroy(mesh);
    return status;
}

START_TEST(each_allocation_may_fail) { test_each_allocation_failing(prepare_and_survey, _i); }
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_loop_test(tests, rounding_is_closed_in_any_units_and_a_real_gap_is_not, 0, 4);
    tcase_add_test(tests, a_thin_closed_wall_and_fine_detail_in_a_large_scene_stay);
    tcase_add_test(tests, a_split_mesh_is_surveyed_and_warned_of);
    tcase_add_test(tests, seams_tags_and_face_data_follow_the_weld);
    tcase_add_test(tests, edges_are_creased_by_angle_groups_and_normals);
    tcase_add_test(tests, a_sliver_leaves_no_gap_in_a_crease);
    tcase_add_loop_test(tests, each_allocation_may_fail, OSD_WELD_DEFAULT, OSD_WELD_ON + 1);
}
