/* The CUDA evaluator against the reference. */
#include "support/gpu.h"

START_TEST(random_cages_match_the_reference) { test_random_case(&test_cuda, (uint32_t)_i); }
END_TEST

START_TEST(any_width_and_stride_matches_the_reference) { test_width_case(&test_cuda, (uint32_t)_i); }
END_TEST

START_TEST(extreme_cages_match_the_reference) { test_hard_case(&test_cuda, (uint32_t)_i); }
END_TEST

START_TEST(channels_match_the_reference) { test_channel_case(&test_cuda, (uint32_t)_i); }
END_TEST

START_TEST(limits_and_normals_match_the_reference) { test_shading_case(&test_cuda, (uint32_t)_i); }
END_TEST

START_TEST(the_surface_passes_through_the_limit_points) { test_surface_case(&test_cuda, (uint32_t)_i); }
END_TEST

START_TEST(transposes_pass_the_dot_product_test) { test_gradient_case(&test_cuda, (uint32_t)_i); }
END_TEST

START_TEST(a_bad_location_is_reported_by_its_position) { test_bad_locations(&test_cuda); }
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_loop_test(tests, channels_match_the_reference, 0, TEST_CHANNEL_CASES);
    tcase_add_loop_test(tests, limits_and_normals_match_the_reference, 0, TEST_SHADING_CASES);
    tcase_add_loop_test(tests, the_surface_passes_through_the_limit_points, 0, TEST_SURFACE_CASES);
    tcase_add_loop_test(tests, transposes_pass_the_dot_product_test, 0, TEST_GRADIENT_CASES);
    tcase_add_test(tests, a_bad_location_is_reported_by_its_position);
    tcase_add_loop_test(tests, random_cages_match_the_reference, 0, TEST_RANDOM_CAGES);
    tcase_add_loop_test(tests, any_width_and_stride_matches_the_reference, 0, TEST_WIDTHS);
    tcase_add_loop_test(tests, extreme_cages_match_the_reference, 0, TEST_HARD_CAGES);
}
