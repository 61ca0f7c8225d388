/* The CPU evaluator against the reference. */
#include "support/trial.h"

START_TEST(random_cages_match_the_reference) { test_random_case(&test_cpu, (uint32_t)_i); }
END_TEST

START_TEST(any_width_and_stride_matches_the_reference) { test_width_case(&test_cpu, (uint32_t)_i); }
END_TEST

START_TEST(extreme_cages_match_the_reference) { test_hard_case(&test_cpu, (uint32_t)_i); }
END_TEST

START_TEST(threads_and_simd_change_no_bit) {
    osd_mesh_desc cage = test_torus(24, 17, false);
    test_crease_all(&cage, 2.5f);
    cage.crease_count /= 2; /* which leaves regular faces too */
    const osd_tables_desc desc = {.struct_size = sizeof desc, .level_count = 4, .method = (osd_method)_i};
    const float *results[3];
    for (uint32_t i = 0; i < 3; ++i) {
        const osd_context_desc threads = {
            .struct_size = sizeof threads, .thread_count = 1 + 3 * i, .simd = (osd_simd)(OSD_SIMD_BASELINE + i)};
        osd_context_destroy(test_context);
        ASSERT_OK(osd_context_create(&threads, &test_context, &test_error));
        osd_mesh *mesh = test_mesh(&cage);
        results[i] = test_refine(mesh, &desc);
        osd_mesh_destroy(mesh);
        ck_assert_int_le(osd_context_simd(test_context), threads.simd);
    }
    for (uint32_t i = 1; i < 3; ++i) ck_assert_mem_eq(results[0], results[i], sizeof(float) * 3 * 24 * 17 * 256);
}
END_TEST

START_TEST(thread_count_changes_no_number) {
    osd_mesh_desc cage = test_torus(120, 110, false); /* enough faces to be shared out */
    test_crease_all(&cage, 2.5f);
    cage.crease_count = 900;
    const osd_tables_desc desc = {.struct_size = sizeof desc, .level_count = 2};
    const size_t count = (size_t)120 * 110 * 64;
    uint32_t *indices = TEST_NEW(uint32_t, 2 * count);
    for (uint32_t i = 0; i < 2; ++i) {
        osd_context_destroy(test_context);
        ASSERT_OK(
            osd_context_create(&(osd_context_desc){.struct_size = sizeof(osd_context_desc), .thread_count = 1 + 3 * i},
                               &test_context, &test_error));
        osd_mesh *mesh = test_mesh(&cage);
        osd_tables *tables = test_tables(mesh, &desc);
        test_cpu.indices(tables, OSD_ORDER_EVALUATION, indices + i * count, count);
        osd_tables_destroy(tables);
        osd_mesh_destroy(mesh);
    }
    ck_assert_mem_eq(indices, indices + count, count * sizeof *indices);
    test_against_reference(&test_cpu, &cage, desc, (test_layout){.width = 3});
}
END_TEST

void test_add_all(TCase *tests) {
    test_add_seeded(tests, random_cages_match_the_reference, TEST_RANDOM_CAGES);
    tcase_add_loop_test(tests, any_width_and_stride_matches_the_reference, 0, TEST_WIDTHS);
    tcase_add_loop_test(tests, extreme_cages_match_the_reference, 0, TEST_HARD_CAGES);
    tcase_add_test(tests, thread_count_changes_no_number);
    TEST_EACH_METHOD(tests, threads_and_simd_change_no_bit);
}
