/* The CPU evaluator against the reference. */
#include "support/trial.h"

START_TEST(random_cages_match_the_reference) { test_random_case(&test_cpu, (uint32_t)_i); }
END_TEST

START_TEST(any_width_and_stride_matches_the_reference) { test_width_case(&test_cpu, (uint32_t)_i); }
END_TEST

START_TEST(extreme_cages_match_the_reference) { test_hard_case(&test_cpu, (uint32_t)_i); }
END_TEST

START_TEST(thread_count_changes_no_bit) {
    osd_mesh_desc cage = test_torus(24, 17, false);
    test_crease_all(&cage, 2.5f);
    const osd_tables_desc desc = {.struct_size = sizeof desc, .level_count = 4, .method = (osd_method)_i};
    const float *results[2];
    for (uint32_t i = 0; i < 2; ++i) {
        const osd_context_desc threads = {.struct_size = sizeof threads, .thread_count = 1 + 6 * i};
        osd_context_destroy(test_context);
        ASSERT_OK(osd_context_create(&threads, &test_context, &test_error));
        osd_mesh *mesh = test_mesh(&cage);
        results[i] = test_refine(mesh, &desc);
        osd_mesh_destroy(mesh);
    }
    ck_assert_mem_eq(results[0], results[1], sizeof(float) * 3 * 24 * 17 * 256);
}
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_loop_test(tests, random_cages_match_the_reference, 0, TEST_RANDOM_CAGES);
    tcase_add_loop_test(tests, any_width_and_stride_matches_the_reference, 0, TEST_WIDTHS);
    tcase_add_loop_test(tests, extreme_cages_match_the_reference, 0, TEST_HARD_CAGES);
    TEST_EACH_METHOD(tests, thread_count_changes_no_bit);
}
