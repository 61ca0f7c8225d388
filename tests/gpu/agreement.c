/* The CUDA evaluator against the reference. */
#include "support/gpu.h"

START_TEST(random_cages_match_the_reference) { test_random_case(&test_cuda, (uint32_t)_i); }
END_TEST

START_TEST(any_width_and_stride_matches_the_reference) { test_width_case(&test_cuda, (uint32_t)_i); }
END_TEST

START_TEST(extreme_cages_match_the_reference) { test_hard_case(&test_cuda, (uint32_t)_i); }
END_TEST

void test_add_all(TCase *tests) {
    test_add_seeded(tests, random_cages_match_the_reference, TEST_RANDOM_CAGES);
    tcase_add_loop_test(tests, any_width_and_stride_matches_the_reference, 0, TEST_WIDTHS);
    tcase_add_loop_test(tests, extreme_cages_match_the_reference, 0, TEST_HARD_CAGES);
}
