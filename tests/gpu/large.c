/* Outputs past 2^31 floats, against the same work in a small buffer, and tables too large to stay cached.
 * They need 20 GB on the GPU. */
#include "support/gpu.h"

#include <math.h>

enum { WINDOW = 64, WINDOWS = 50 };

typedef struct trial {
    uint32_t level, width, stride;
    osd_method method;
    osd_order order;
    bool normals;
} trial;

static const trial trials[] = {{13, 6, 6, OSD_METHOD_LEAP, OSD_ORDER_EVALUATION, false},
                               {13, 6, 6, OSD_METHOD_LEAP, OSD_ORDER_STABLE, false},
                               {9, 3, 2900, OSD_METHOD_LEVELS, OSD_ORDER_EVALUATION, false},
                               {9, 3, 2900, OSD_METHOD_LEVELS, OSD_ORDER_STABLE, true},
                               {9, 3, 2900, OSD_METHOD_LEAP, OSD_ORDER_EVALUATION, true},
                               {9, 3, 2900, OSD_METHOD_LEAP, OSD_ORDER_STABLE, true}};

static osd_cuda_buffer *run(osd_cuda_evaluator *evaluator, const osd_cuda_buffer *cage, size_t count, uint32_t width,
                            uint32_t stride, bool normals) {
    osd_cuda_buffer *out = NULL;
    ASSERT_OK(osd_cuda_buffer_create(test_context, 0, count * stride * sizeof(float), &out, &test_error));
    const osd_frame frame = {sizeof frame, .cage = {osd_cuda_buffer_data(cage), width, .stride = 6},
                             .refined = {osd_cuda_buffer_data(out), width, .stride = stride},
                             .normals = {osd_cuda_buffer_data(out), normals ? 3 : 0, stride, .offset = 3}};
    ASSERT_OK(osd_cuda_evaluator_run(evaluator, &frame, NULL, &test_error));
    return out;
}

START_TEST(a_large_output_is_right_to_its_end) {
    const trial t = trials[_i];
    osd_mesh *mesh = test_parse(CUBE_OBJ);
    float values[8 * 6];
    for (uint32_t i = 0; i < 8 * 6; ++i) values[i] = test_describe(mesh).positions[i / 6 * 3 + i % 3];
    osd_tables *tables = NULL;
    osd_cuda_evaluator *evaluator = NULL;
    osd_tables_info info = {.struct_size = sizeof info};
    ASSERT_OK(osd_tables_create(
        test_context, mesh,
        &(osd_tables_desc){sizeof(osd_tables_desc), t.level, .method = t.method, .tangents = t.normals}, &tables,
        &test_error));
    ASSERT_OK(osd_tables_describe(tables, &info, &test_error));
    ASSERT_OK(osd_cuda_evaluator_create(
        tables, &(osd_evaluator_desc){sizeof(osd_evaluator_desc), t.order, .vertex_width = t.width}, 0, &evaluator,
        &test_error));
    const size_t count = info.vertex_count, small_stride = t.normals ? 6 : 3;
    ck_assert(count * t.stride > 1ull << 31 && count * small_stride < 1ull << 31);
    osd_cuda_buffer *cage = test_upload(values, (size_t)8 * 6),
                    *large = run(evaluator, cage, count, t.width, t.stride, t.normals);
    osd_cuda_buffer *small = run(evaluator, cage, count, 3, (uint32_t)small_stride, t.normals);
    float *found = TEST_NEW(float, (size_t)WINDOW *t.stride), wanted[WINDOW * 6];
    for (size_t window = 0; window <= WINDOWS; ++window) {
        const size_t first = (count - WINDOW) * window / WINDOWS;
        ASSERT_OK(osd_cuda_buffer_read(large, sizeof(float) * first * t.stride, found,
                                       sizeof(float) * WINDOW * t.stride, NULL, &test_error));
        ASSERT_OK(osd_cuda_buffer_read(small, sizeof(float) * first * small_stride, wanted,
                                       sizeof(float) * WINDOW * small_stride, NULL, &test_error));
        for (size_t i = 0; i < WINDOW; ++i) {
            const float *own = wanted + i * small_stride;
            ck_assert_float_eq_tol(sqrtf(own[0] * own[0] + own[1] * own[1] + own[2] * own[2]), 0.85f, 0.03f);
            for (size_t c = 0; c < (t.normals ? 6 : t.width); ++c)
                ck_assert_float_eq_tol(found[i * t.stride + c], own[c % small_stride], 1e-5f);
        }
    }
    osd_cuda_buffer_destroy(cage), osd_cuda_buffer_destroy(large), osd_cuda_buffer_destroy(small);
    osd_cuda_evaluator_destroy(evaluator);
    osd_tables_destroy(tables);
    osd_mesh_destroy(mesh);
}
END_TEST

START_TEST(tables_too_large_to_stay_cached_match_the_reference) {
    const osd_mesh_desc cage = test_torus(280, 280, true); /* still few enough vertices for stencils */
    const osd_tables_desc desc = {.struct_size = sizeof desc, .level_count = 3};
    const osd_tables_info leap = test_against_reference(&test_cuda, &cage, desc, (test_layout){3, 0, 0});
    ck_assert_uint_gt(leap.table_bytes, 40 << 20); /* most of the cache of an H100 */
}
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_loop_test(tests, a_large_output_is_right_to_its_end, 0, COUNT_OF(trials));
    tcase_add_test(tests, tables_too_large_to_stay_cached_match_the_reference);
}
