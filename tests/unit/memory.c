/* The host's allocator: failures, limits and forecasts. */
#include "support/allocator.h"
#include "support/trial.h"

#include <osd/drawing.h>
#include <osd/inspect.h>
#include <string.h>

static const char tagged[] = "g box\n" CUBE_OBJ "v 0 0 3\nv 7 7 7\nf 5 6 9\nt crease 2/1/0 0 1 1.5\nt hole 1/0/0 1\n"
                             "t creasemethod 0/0/1 chaikin\nt vertexedit 4/3/3 3 0 0 2 1 2 3 add P value\n";

static osd_mesh_desc cone;

static osd_status build_weights(const osd_tables *tables) {
    const osd_multiplier_desc desc = {sizeof desc, OSD_ORDER_STABLE, .backwards = 1};
    osd_weight_matrix *matrix = NULL;
    osd_multiplier *multiplier = NULL;
    osd_status status = osd_weight_matrix_create(tables, desc.order, desc.output, &matrix, &test_error);
    if (status == OSD_OK) status = osd_multiplier_create(tables, &desc, &multiplier, &test_error);
    ck_assert((status == OSD_OK) == (multiplier != NULL));
    osd_multiplier_destroy(multiplier);
    osd_weight_matrix_destroy(matrix);
    return status;
}

/* Variants 0 and 1 are the two methods, 2 is the reference, and 3 a leap with a detour. */
static osd_status build_everything(osd_context *context, int variant) {
    const osd_tables_desc desc = {.struct_size = sizeof desc,
                                  .level_count = 3,
                                  .method = variant == 0 ? OSD_METHOD_LEVELS : OSD_METHOD_LEAP,
                                  .varying = 1};
    const osd_evaluator_desc widths = {sizeof widths, OSD_ORDER_STABLE, 3, 1, .gradients = 1};
    osd_mesh *mesh = NULL;
    osd_tables *tables = NULL;
    osd_evaluator *evaluator = NULL;
    osd_reference *reference = NULL;
    osd_status status = variant == 3
                            ? osd_mesh_create(context, &cone, &mesh, &test_error)
                            : osd_mesh_parse_obj(context, "cage.obj", tagged, strlen(tagged), &mesh, &test_error);
    if (status == OSD_OK && variant == 2) {
        const osd_frame frame = {.struct_size = sizeof frame, .cage = {test_describe(mesh).positions, 3, 0, 0, 0}};
        status = osd_reference_create(context, mesh, &desc, &frame, &reference, &test_error);
    } else if (status == OSD_OK) {
        status = osd_tables_create(context, mesh, &desc, &tables, &test_error);
        if (status == OSD_OK) status = osd_evaluator_create(tables, &widths, &evaluator, &test_error);
    }
    ck_assert((status == OSD_OK) == (evaluator != NULL || reference != NULL));
    if (status == OSD_OK && variant == 0) status = build_weights(tables);
    osd_reference_destroy(reference);
    osd_evaluator_destroy(evaluator);
    osd_tables_destroy(tables);
    osd_mesh_destroy(mesh);
    return status;
}

START_TEST(any_allocation_may_fail) {
    cone = test_cone(150);
    test_each_allocation_failing(build_everything, _i);
}
END_TEST

/* Variants 0 to 3 are drawings by each method, 4 is a sampler, and 5 and 6 are the reference's UVs and normals. */
static osd_status build_shading(osd_context *context, int variant) {
    osd_mesh *mesh =
        test_parse("v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 1\nv 2 0 0\nv 9 9 9\nvt 0 0\nvt 1 1\nusemtl a\nf 1/1 2/1 3/1 4/1\n"
                   "f 3/2 2/1 5/2\nt crease 2/1/0 1 2 1.5\nt facevaryinginterpolateboundary 1/0/0 2\n");
    const osd_mesh_desc cage = test_describe(mesh);
    osd_tables_desc desc = {.struct_size = sizeof desc, .level_count = 3, .method = (osd_method)(variant % 4)};
    osd_frame frame = {.struct_size = sizeof frame, .cage = {.data = cage.positions, .length = variant == 5 ? 2 : 3}};
    if (variant == 5) desc.channel = (osd_channel){cage.face_uvs, cage.uv_count, OSD_UV_DEFAULT};
    desc.limit = desc.tangents = variant != 5;
    osd_drawing *drawing = NULL, *next = NULL;
    osd_surface *surface = NULL;
    osd_sampler *sampler = NULL;
    osd_reference *reference = NULL;
    osd_status status = variant < 4    ? osd_drawing_create(context, mesh, &desc, &drawing, &test_error)
                        : variant == 4 ? osd_surface_create(context, mesh, &desc, &surface, &test_error)
                                       : osd_reference_create(context, mesh, &desc, &frame, &reference, &test_error);
    if (drawing != NULL && desc.method == OSD_METHOD_GRIDS)
        status = osd_drawing_update(drawing, mesh, &next, &test_error);
    if (surface != NULL)
        status =
            osd_sampler_create(surface, &(osd_sampler_desc){sizeof(osd_sampler_desc), 3, 1}, &sampler, &test_error);
    osd_reference_destroy(reference);
    osd_sampler_destroy(sampler);
    osd_surface_destroy(surface);
    osd_drawing_destroy(drawing), osd_drawing_destroy(next);
    osd_mesh_destroy(mesh);
    return status;
}

START_TEST(any_allocation_for_shading_may_fail) { test_each_allocation_failing(build_shading, _i); }
END_TEST

START_TEST(a_frame_allocates_nothing_and_the_forecast_covers_the_peak) {
    test_allocator allocator = {0};
    osd_context *context = test_counting_context(&allocator);
    const bool loop = _i / 5 == 1;
    osd_mesh_desc cage = test_torus(48, 32, loop);
    const osd_method methods[] = {OSD_METHOD_LEVELS, OSD_METHOD_LEVELS, OSD_METHOD_LEAP, OSD_METHOD_GRIDS,
                                  OSD_METHOD_AUTO};
    if (_i / 5 == 2) test_crease_all(&cage, 0.9f);
    const osd_tables_desc desc = {.struct_size = sizeof desc,
                                  .level_count = _i % 5 >= 2 ? 5 : 4,
                                  .scheme = loop ? OSD_SCHEME_LOOP : OSD_SCHEME_CATMARK,
                                  .method = methods[_i % 5]};
    const osd_evaluator_desc xyz = {.struct_size = sizeof xyz, .order = OSD_ORDER_STABLE, .vertex_width = 3};
    osd_forecast forecast = {.struct_size = sizeof forecast};
    osd_mesh *mesh = test_mesh(&cage);
    ASSERT_OK(osd_tables_forecast(mesh, &desc, &forecast, &test_error));
    const osd_frame frame = {.struct_size = sizeof frame,
                             .cage = {.data = cage.positions, .length = 3},
                             .refined = {.data = TEST_NEW(float, 3 * (size_t)forecast.vertex_count), .length = 3}};
    osd_tables *tables = NULL;
    osd_evaluator *evaluator = NULL;
    osd_reference *reference = NULL;
    if (_i % 5 == 0) {
        ASSERT_OK(osd_reference_create(context, mesh, &desc, &frame, &reference, &test_error));
    } else {
        ASSERT_OK(osd_tables_create(context, mesh, &desc, &tables, &test_error));
        ASSERT_OK(osd_evaluator_create(tables, &xyz, &evaluator, &test_error));
        const long calls = allocator.calls;
        ASSERT_OK(osd_evaluator_run(evaluator, &frame, &test_error));
        ck_assert_int_eq(allocator.calls, calls);
    }
    const long estimate = (long)(_i % 5 == 0 ? forecast.reference_bytes : forecast.tables_bytes);
    ck_assert_int_le(allocator.peak_bytes, estimate);
    ck_assert_int_ge(allocator.peak_bytes, estimate / (_i % 5 >= 2 ? 16 : 3)); /* a leap may need one level more */
    osd_reference_destroy(reference);
    osd_evaluator_destroy(evaluator);
    osd_tables_destroy(tables);
    osd_mesh_destroy(mesh);
    osd_context_destroy(context);
}
END_TEST

START_TEST(a_job_past_a_limit_is_refused_before_allocating) {
    test_allocator allocator = {0};
    osd_context *context = test_counting_context(&allocator), *small = NULL;
    osd_mesh *mesh = test_parse(CUBE_OBJ);
    osd_tables *tables = NULL;
    osd_tables_desc desc = {.struct_size = sizeof desc, .level_count = 14};
    ASSERT_FAILS(osd_tables_create(context, mesh, &desc, &tables, &test_error), OSD_ERROR_LIMIT, "1610612738 vertices");
    desc.level_count = 16;
    ASSERT_FAILS(osd_tables_create(context, mesh, &desc, &tables, &test_error), OSD_ERROR_LIMIT, "limit of 15");
    ck_assert_int_eq(allocator.calls, 1);
    const osd_context_desc one_mebibyte = {.struct_size = sizeof one_mebibyte, .limit_bytes = 1 << 20};
    ASSERT_OK(osd_context_create(&one_mebibyte, &small, &test_error));
    desc.level_count = 12;
    ASSERT_FAILS(osd_tables_create(small, mesh, &desc, &tables, &test_error), OSD_ERROR_LIMIT, "the limit is 1 MiB");
    osd_context_destroy(small);
    osd_mesh_destroy(mesh);
    osd_context_destroy(context);
}
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_loop_test(tests, any_allocation_may_fail, 0, 4);
    tcase_add_loop_test(tests, a_frame_allocates_nothing_and_the_forecast_covers_the_peak, 0, 15);
    tcase_add_loop_test(tests, any_allocation_for_shading_may_fail, 0, 7);
    tcase_add_test(tests, a_job_past_a_limit_is_refused_before_allocating);
}
