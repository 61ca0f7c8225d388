/* A whole mesh with its attributes, and the calls that serve every backend. */
#include "support/allocator.h"
#include "support/cages.h"

#include <math.h>
#include <osd/files.h>
#include <osd/refine.h>
#include <stdio.h>
#include <string.h>

static osd_device *open_device(osd_context *context, osd_status *status) {
    const osd_device_desc desc = {sizeof desc, .backend = test_on_gpu ? OSD_BACKEND_CUDA : OSD_BACKEND_CPU};
    osd_device *device = NULL;
    *status = osd_device_create(context, &desc, &device, &test_error);
    return device;
}

enum { WEIGHTS, TINT, SECOND_UVS, SHADE, ATTRIBUTES };

/* One attribute of each domain and interpolation. */
static void add_attributes(osd_mesh_desc *cage, uint32_t seed) {
    test_random random = {seed};
    const osd_channel islands = test_random_channel(cage, seed);
    osd_attribute *list = TEST_NEW(osd_attribute, ATTRIBUTES);
    list[WEIGHTS] = (osd_attribute){"weights", OSD_DOMAIN_VERTEX, .width = 5, .value_count = cage->vertex_count};
    list[TINT] = (osd_attribute){"tint", OSD_DOMAIN_VERTEX, OSD_INTERPOLATION_LINEAR, .width = 4,
                                 .value_count = cage->vertex_count};
    list[SECOND_UVS] = (osd_attribute){"second",
                                       OSD_DOMAIN_CORNER,
                                       (osd_interpolation)islands.interpolation,
                                       OSD_ROLE_UV,
                                       2,
                                       islands.value_count,
                                       .indices = islands.face_values};
    list[SHADE] = (osd_attribute){"shade", OSD_DOMAIN_FACE, .width = 2, .value_count = cage->face_count};
    for (uint32_t i = 0; i < ATTRIBUTES; ++i) list[i].values = test_noise(&random, list[i].value_count * list[i].width);
    cage->attributes = list, cage->attribute_count = ATTRIBUTES;
}

static size_t corner_count(const osd_mesh_desc *d) {
    size_t count = 0;
    for (uint32_t face = 0; face < d->face_count; ++face)
        count += d->face_sizes != NULL ? d->face_sizes[face] : d->face_size;
    return count;
}

/* Values at corners are numbered in each implementation's own way, so they are compared corner by corner. */
static void assert_alike(const osd_attribute *a, const osd_attribute *b, size_t corners) {
    ck_assert_str_eq(a->name, b->name);
    for (size_t i = 0; i < (a->indices != NULL ? corners : a->value_count); ++i)
        for (size_t c = 0; c < a->width; ++c) {
            const float found = a->values[(a->indices != NULL ? a->indices[i] : i) * a->width + c];
            const float wanted = b->values[(b->indices != NULL ? b->indices[i] : i) * b->width + c];
            if (!(fabsf(found - wanted) < 1e-5f)) ck_abort_msg("%s %zu is %g, not %g", a->name, i, found, wanted);
        }
}

START_TEST(every_attribute_agrees_with_the_reference) {
    osd_tables_desc rules;
    osd_mesh_desc cage = test_random_cage((uint32_t)_i, &rules);
    add_attributes(&cage, (uint32_t)_i);
    osd_status status = OSD_OK;
    osd_device *device = open_device(test_context, &status);
    ASSERT_OK(status);
    osd_mesh *mesh = test_mesh(&cage);
    osd_refiner *refiners[2] = {NULL, NULL};
    osd_refiner_result results[2] = {{.struct_size = sizeof *results}, {.struct_size = sizeof *results}};
    osd_refiner_cost cost = {.struct_size = sizeof cost};
    for (uint32_t i = 0; i < 2; ++i) {
        const osd_refiner_desc desc = {sizeof desc, .reference = i, .tables = &rules, .device = device};
        ASSERT_OK(osd_refiner_create(test_context, &desc, &refiners[i], &test_error));
        ASSERT_OK(osd_refiner_forecast(refiners[i], mesh, OSD_PRECISION_MEASURED, &cost, &test_error));
        const uint32_t faces = cost.outline->face_count;
        ASSERT_OK(osd_refiner_run(refiners[i], mesh, &results[i], &test_error));
        ck_assert_uint_eq(results[i].mesh->face_count, faces);
        ck_assert_uint_eq(results[i].mesh->attribute_count, ATTRIBUTES);
    }
    const osd_mesh_desc *found = results[0].mesh, *wanted = results[1].mesh;
    ck_assert(memcmp(found->face_vertices, wanted->face_vertices, corner_count(found) * sizeof(uint32_t)) == 0);
    for (uint32_t i = 0; i < ATTRIBUTES; ++i)
        assert_alike(&found->attributes[i], &wanted->attributes[i], corner_count(found));
    osd_refiner_destroy(refiners[0]), osd_refiner_destroy(refiners[1]);
    osd_mesh_destroy(mesh);
    osd_device_destroy(device);
}
END_TEST

/* Vertex 0 stays where it is between three creases, and otherwise moves to 5/9. Tables hold a copy of an edit's values.
 */
START_TEST(kept_tables_serve_only_cages_that_they_suit) {
    static const struct {
        const char *text;
        uint32_t suits;
        float first_z;
    } frames[] = {{CUBE_OBJ CUBE_CREASES, 0, -1},
                  {"v -1 -1 -3\n"
                   "v 1 -1 -1\nv -1 1 -1\nv 1 1 -1\nv -1 -1 1\nv 1 -1 1\nv -1 1 1\nv 1 1 1\n"
                   "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 2 4 8 6\nf 4 3 7 8\nf 3 1 5 7\n" CUBE_CREASES,
                   1, -3},
                  {CUBE_OBJ, 0, -5.0f / 9},
                  {CUBE_OBJ CUBE_CREASES "t vertexedit 4/3/3 3 0 0 0 0 0 2 add P value\n", 0, 1},
                  {CUBE_OBJ CUBE_CREASES "t vertexedit 4/3/3 3 0 0 0 0 0 4 add P value\n", 0, 3}};
    osd_status status = OSD_OK;
    osd_device *device = open_device(test_context, &status);
    const osd_tables_desc rules = {sizeof rules, .level_count = 1};
    const osd_refiner_desc desc = {sizeof desc, .normals = 1, .keep_tables = 1, .tables = &rules, .device = device};
    osd_refiner *refiner = NULL;
    ASSERT_OK(osd_refiner_create(test_context, &desc, &refiner, &test_error));
    for (int i = 0; i < COUNT_OF(frames); ++i) {
        osd_mesh *mesh = test_parse(frames[i].text);
        osd_refiner_result result = {.struct_size = sizeof result};
        ck_assert_uint_eq(osd_refiner_has_tables(refiner, mesh), frames[i].suits);
        ASSERT_OK(osd_refiner_run(refiner, mesh, &result, &test_error));
        ck_assert_float_eq_tol(result.positions[2], frames[i].first_z, 1e-6f);
        osd_mesh_destroy(mesh);
    }
    osd_refiner_destroy(refiner);
    osd_device_destroy(device);
}
END_TEST

/* The cage and its result share one buffer. Refining ones gives ones, and their transpose sums to their number. */
START_TEST(a_frame_is_views_into_buffers) {
    enum { CAGE = 8, REFINED = 98, STRIDE = 2, FLOATS = CAGE + STRIDE * REFINED };
    osd_status status = OSD_OK;
    osd_device *device = open_device(test_context, &status);
    osd_mesh *mesh = test_parse(CUBE_OBJ);
    osd_tables *tables = NULL;
    osd_device_evaluator *evaluator = NULL;
    osd_buffer buffer;
    float values[FLOATS], sum = 0;
    for (int i = 0; i < FLOATS; ++i) values[i] = i < CAGE ? 1 : 7;
    ASSERT_OK(osd_tables_create(test_context, mesh, &(osd_tables_desc){sizeof(osd_tables_desc), .level_count = 2},
                                &tables, &test_error));
    ASSERT_OK(osd_device_evaluator_create(
        device, tables, &(osd_evaluator_desc){sizeof(osd_evaluator_desc), OSD_ORDER_STABLE, 1, 0, .gradients = 1},
        &evaluator, &test_error));
    ASSERT_OK(osd_buffer_create(device, sizeof values, &buffer, &test_error));
    ASSERT_OK(osd_buffer_write(device, &buffer, 0, values, sizeof values, &test_error));
    ASSERT_FAILS(osd_buffer_write(device, &buffer, 1, values, sizeof values, &test_error), OSD_ERROR_INPUT,
                 "do not fit");
    osd_device_frame frame = {sizeof frame, .cage = {buffer.handle, 1, 0, 0, FLOATS},
                              .refined = {buffer.handle, 1, STRIDE, CAGE + 1, FLOATS}};
    ASSERT_OK(osd_device_evaluator_run(evaluator, &frame, &test_error));
    ASSERT_OK(osd_device_evaluator_transpose(
        evaluator, &(osd_device_gradient){sizeof(osd_device_gradient), 0, frame.refined, frame.cage}, &test_error));
    ASSERT_OK(osd_buffer_read(device, &buffer, 0, values, sizeof values, &test_error));
    for (int i = CAGE; i < FLOATS; ++i) ck_assert_float_eq(values[i], i % STRIDE == 1 ? 1 : 7);
    for (int i = 0; i < CAGE; ++i) sum += values[i];
    ck_assert_float_eq_tol(sum, REFINED, 1e-3f);
    ++frame.refined.offset;
    ASSERT_FAILS(osd_device_evaluator_run(evaluator, &frame, &test_error), OSD_ERROR_INPUT, "its size is 204");
    osd_buffer_destroy(device, &buffer);
    osd_device_evaluator_destroy(evaluator);
    osd_tables_destroy(tables);
    osd_mesh_destroy(mesh);
    osd_device_destroy(device);
}
END_TEST

static char warning[512];

static void keep_warning(void *user, const char *message) {
    (void)user;
    snprintf(warning, sizeof warning, "%s", message);
}

START_TEST(a_crowd_keeps_the_attributes_that_all_have) {
    osd_context *context = NULL;
    ASSERT_OK(osd_context_create(&(osd_context_desc){sizeof(osd_context_desc), 1, .warn = keep_warning}, &context,
                                 &test_error));
    osd_mesh_desc cage = test_torus(4, 3, false);
    add_attributes(&cage, 1);
    osd_mesh *members[2] = {test_mesh(&cage), NULL}, *crowd = NULL;
    --cage.attribute_count;
    members[1] = test_mesh(&cage);
    ASSERT_OK(osd_mesh_join(context, (const osd_mesh *const *)members, 2, &crowd, &test_error));
    ck_assert_ptr_nonnull(strstr(warning, "'shade' is left out"));
    const osd_attribute *own = &cage.attributes[SECOND_UVS], *joined = osd_mesh_attribute(crowd, SECOND_UVS);
    ck_assert_ptr_null(osd_mesh_attribute(crowd, SHADE));
    ck_assert_uint_eq(joined->value_count, 2 * own->value_count);
    osd_attribute second_half = *joined;
    second_half.indices += corner_count(&cage);
    ck_assert_uint_ge(second_half.indices[0], own->value_count);
    assert_alike(&second_half, own, corner_count(&cage));
    osd_mesh_destroy(crowd), osd_mesh_destroy(members[0]), osd_mesh_destroy(members[1]);
    osd_context_destroy(context);
}
END_TEST

START_TEST(the_released_fields_are_views_of_the_list) {
    osd_mesh_desc cage = test_torus(4, 3, false);
    const osd_attribute colour = {OSD_COLOUR, OSD_DOMAIN_VERTEX, .width = 3, cage.vertex_count, cage.positions, NULL};
    cage.attributes = &colour, cage.attribute_count = 1;
    osd_mesh *mesh = test_mesh(&cage), *twice = NULL;
    const osd_mesh_desc kept = test_describe(mesh);
    ck_assert_ptr_eq(kept.colours, osd_mesh_attribute(mesh, 0)->values);
    ck_assert_mem_eq(kept.colours, cage.positions, 3 * sizeof(float) * cage.vertex_count);
    ck_assert_uint_eq(kept.attribute_count, 0);
    cage.colours = cage.positions;
    ASSERT_FAILS(osd_mesh_create(test_context, &cage, &twice, &test_error), OSD_ERROR_INPUT, "given twice");
    osd_mesh_destroy(mesh);
}
END_TEST

static const osd_mesh_desc *failing_cage;

/* The variant is the format. */
static osd_status refine_and_write(osd_context *context, int variant) {
    static const char *const names[] = {"a", "b"};
    static const uint32_t materials[12] = {0, 1};
    const char *path = test_on_gpu ? "refined-on-gpu" : "refined";
    osd_mesh_desc cage = *failing_cage;
    cage.materials = (osd_labels){names, materials, 2};
    osd_status status = OSD_OK;
    osd_device *device = open_device(context, &status);
    osd_mesh *mesh = NULL;
    osd_refiner *refiner = NULL;
    const osd_tables_desc rules = {sizeof rules, .level_count = 1};
    const osd_refiner_desc desc = {sizeof desc, .normals = 1, .keep_tables = 1, .tables = &rules, .device = device};
    osd_refiner_result result = {.struct_size = sizeof result};
    if (status == OSD_OK) status = osd_mesh_create(context, &cage, &mesh, &test_error);
    if (status == OSD_OK) status = osd_refiner_create(context, &desc, &refiner, &test_error);
    if (status == OSD_OK) status = osd_refiner_run(refiner, mesh, &result, &test_error);
    if (status == OSD_OK) status = osd_file_check(context, path, &test_error);
    if (status == OSD_OK) status = osd_file_write(context, path, (osd_format)variant, result.mesh, &test_error);
    ck_assert((remove(path) == 0) == (status == OSD_OK));
    osd_refiner_destroy(refiner);
    osd_mesh_destroy(mesh);
    osd_device_destroy(device);
    return status;
}

START_TEST(any_allocation_may_fail) {
    osd_mesh_desc *cage = TEST_NEW(osd_mesh_desc, 1);
    *cage = test_torus(4, 3, false);
    add_attributes(cage, 1);
    failing_cage = cage;
    test_each_allocation_failing(refine_and_write, _i);
}
END_TEST

void test_add_all(TCase *tests) {
    test_add_seeded(tests, every_attribute_agrees_with_the_reference, 120);
    tcase_add_test(tests, kept_tables_serve_only_cages_that_they_suit);
    tcase_add_test(tests, a_frame_is_views_into_buffers);
    tcase_add_test(tests, a_crowd_keeps_the_attributes_that_all_have);
    tcase_add_test(tests, the_released_fields_are_views_of_the_list);
    tcase_add_loop_test(tests, any_allocation_may_fail, OSD_FORMAT_PLY, OSD_FORMAT_GLB + 1);
}
