/* The shaders against the reference, recorded as a host would. */
#include "support/vulkan.h"

START_TEST(random_cages_match_the_reference) { test_random_case(&test_vulkan, (uint32_t)_i); }
END_TEST

START_TEST(any_width_and_stride_matches_the_reference) { test_width_case(&test_vulkan, (uint32_t)_i); }
END_TEST

START_TEST(extreme_cages_match_the_reference) { test_hard_case(&test_vulkan, (uint32_t)_i); }
END_TEST

START_TEST(channels_match_the_reference) { test_channel_case(&test_vulkan, (uint32_t)_i); }
END_TEST

START_TEST(limits_and_normals_match_the_reference) { test_shading_case(&test_vulkan, (uint32_t)_i); }
END_TEST

void test_add_all(TCase *tests) {
    test_add_seeded(tests, random_cages_match_the_reference, TEST_RANDOM_CAGES);
    /* With a step, these leave out the cases of millions of floats. */
    const bool all = test_step() == 1;
    tcase_add_loop_test(tests, any_width_and_stride_matches_the_reference, 0, all ? TEST_WIDTHS : TEST_WIDTHS - 2);
    tcase_add_loop_test(tests, extreme_cages_match_the_reference, all ? 0 : TEST_HARD_CAGES - 2, TEST_HARD_CAGES);
    test_add_seeded(tests, channels_match_the_reference, TEST_CHANNEL_CASES);
    test_add_seeded(tests, limits_and_normals_match_the_reference, TEST_SHADING_CASES);
}
