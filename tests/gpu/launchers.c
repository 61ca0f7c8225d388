/* The level kernels called one by one, as a host with its own loop would. */
#include "support/gpu.h"

/* Two ranges, the later first. */
static void launch_in_parts(osd_cuda_launcher *launch, const osd_level_tables *t, const osd_frame *frame,
                            uint32_t begin, uint32_t end) {
    const uint32_t middle = begin + (end - begin) / 3;
    ASSERT_OK(launch(t, frame, middle, end, NULL, &test_error));
    ASSERT_OK(launch(t, frame, begin, middle, NULL, &test_error));
}

static void launch_level(const osd_level_tables *t, const osd_frame *frame) {
    osd_cuda_launcher *const faces[] = {osd_cuda_launch_face, osd_cuda_launch_quad_face, osd_cuda_launch_tri_quad_face};
    if (t->scheme != OSD_SCHEME_LOOP) launch_in_parts(faces[t->face_layout], t, frame, 0, t->face_rows);
    if (t->scheme == OSD_SCHEME_BILINEAR) {
        launch_in_parts(osd_cuda_launch_bilinear_vertex, t, frame, 0, t->vertex_rows);
        launch_in_parts(osd_cuda_launch_bilinear_edge, t, frame, 0, t->edge_rows);
        return;
    }
    const uint32_t split = t->smooth_vertex_rows / 2; /* the sharp kernel takes smooth rows too */
    launch_in_parts(osd_cuda_launch_sharp_vertex, t, frame, split, t->vertex_rows);
    launch_in_parts(t->scheme == OSD_SCHEME_LOOP ? osd_cuda_launch_loop_vertex : osd_cuda_launch_catmark_vertex, t,
                    frame, 0, split);
    launch_in_parts(osd_cuda_launch_edge, t, frame, 0, t->edge_rows);
}

enum { STRIDE = 7, CAGES = 84 };

/* The widths of each variant of the kernels. */
static const test_layout layouts[] = {{3, 2, 0}, {3, 0, 0}, {3, 3, 0}, {4, 0, 0}, {5, 0, 0}, {0, 2, 0}};

static osd_frame interleaved(test_layout layout, const float *from, float *to) {
    return (osd_frame){.struct_size = sizeof(osd_frame),
                       .cage = {from, layout.width, STRIDE, 0, 0},
                       .refined = {to, layout.width, STRIDE, 0, 0},
                       .cage_varying = {from, layout.varying_width, STRIDE, layout.width, 0},
                       .refined_varying = {to, layout.varying_width, STRIDE, layout.width, 0}};
}

START_TEST(launchers_over_row_ranges_give_the_evaluators_result) {
    osd_tables_desc desc;
    const osd_mesh_desc cage = test_random_cage((uint32_t)_i % CAGES, &desc);
    const test_layout layout = layouts[_i / CAGES];
    desc.method = OSD_METHOD_LEVELS;
    desc.varying = 1;
    osd_mesh *mesh = test_mesh(&cage);
    osd_tables *tables = test_tables(mesh, &desc);
    const size_t size = (size_t)STRIDE * test_info(tables).vertex_count;
    const osd_evaluator_desc widths = {sizeof widths, OSD_ORDER_EVALUATION, layout.width,
                                       .varying_width = layout.varying_width};
    float *input = test_noise(&(test_random){5}, (size_t)STRIDE * cage.vertex_count), *wanted = TEST_NEW(float, size);
    for (size_t i = 0; i < (size_t)STRIDE * cage.vertex_count; ++i)
        if (i % STRIDE >= layout.width + layout.varying_width) input[i] = 0;
    osd_frame frame = interleaved(layout, input, wanted);
    test_cpu.run(tables, &widths, &frame);

    osd_cuda_evaluator *evaluator = NULL;
    ASSERT_OK(osd_cuda_evaluator_create(tables, &widths, 0, &evaluator, &test_error));
    osd_cuda_buffer *parent = test_upload(input, (size_t)STRIDE * cage.vertex_count);
    for (uint32_t level = 0; level <= desc.level_count; ++level) {
        osd_level_tables t = {.struct_size = sizeof t};
        ASSERT_OK(osd_cuda_evaluator_level(evaluator, level, &t, &test_error));
        osd_cuda_buffer *child = level == 0 ? parent : test_upload(TEST_NEW(float, size), size);
        frame = interleaved(layout, osd_cuda_buffer_data(parent), osd_cuda_buffer_data(child));
        if (level != 0) launch_level(&t, &frame);
        ASSERT_OK(osd_cuda_launch_vertex_edit(&t, &frame, 0, t.edit_rows, NULL, &test_error));
        if (level != 0) osd_cuda_buffer_destroy(parent);
        parent = child;
    }
    test_assert_close(test_download(parent), wanted, size);
    osd_cuda_buffer_destroy(parent);
    osd_cuda_evaluator_destroy(evaluator);
    osd_tables_destroy(tables);
    osd_mesh_destroy(mesh);
}
END_TEST

START_TEST(bad_ranges_and_devices_are_refused) {
    osd_mesh *mesh = test_parse(CUBE_OBJ);
    const osd_tables_desc desc = {.struct_size = sizeof desc, .level_count = 1, .method = OSD_METHOD_LEVELS};
    osd_tables *tables = test_tables(mesh, &desc);
    const osd_evaluator_desc xyz = {.struct_size = sizeof xyz, .vertex_width = 3};
    osd_cuda_evaluator *evaluator = NULL;
    osd_level_tables t = {.struct_size = sizeof t};
    ASSERT_FAILS(osd_cuda_evaluator_create(tables, &xyz, 999, &evaluator, &test_error), OSD_ERROR_UNAVAILABLE, "999");
    ASSERT_OK(osd_cuda_evaluator_create(tables, &xyz, 0, &evaluator, &test_error));
    ASSERT_OK(osd_cuda_evaluator_level(evaluator, 1, &t, &test_error));
    osd_cuda_buffer *from = test_upload(NULL, (size_t)STRIDE * 8), *to = test_upload(NULL, (size_t)STRIDE * 26);
    const osd_frame frame = interleaved(layouts[0], osd_cuda_buffer_data(from), osd_cuda_buffer_data(to));
    ASSERT_FAILS(osd_cuda_launch_edge(&t, &frame, 0, 13, NULL, &test_error), OSD_ERROR_INPUT, "");
    ASSERT_FAILS(osd_cuda_launch_edge(&t, &frame, 5, 4, NULL, &test_error), OSD_ERROR_INPUT, "");
    ASSERT_FAILS(osd_cuda_launch_face(&t, &frame, 0, 6, NULL, &test_error), OSD_ERROR_INPUT, "");
    ASSERT_FAILS(osd_cuda_launch_loop_vertex(&t, &frame, 0, 8, NULL, &test_error), OSD_ERROR_INPUT, "");
    ASSERT_FAILS(osd_cuda_buffer_read(from, sizeof(float) * STRIDE * 8 - 2, &t, 4, NULL, &test_error), OSD_ERROR_INPUT,
                 "do not fit");
    osd_cuda_buffer_destroy(to);
    osd_cuda_buffer_destroy(from);
    osd_cuda_evaluator_destroy(evaluator);
    osd_tables_destroy(tables);
    osd_mesh_destroy(mesh);
}
END_TEST

void test_add_all(TCase *tests) {
    test_add_seeded(tests, launchers_over_row_ranges_give_the_evaluators_result, CAGES * COUNT_OF(layouts));
    tcase_add_test(tests, bad_ranges_and_devices_are_refused);
}
