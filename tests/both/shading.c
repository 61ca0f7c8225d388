/* Channels, limits and normals, against the reference. */
#include "support/trial.h"

START_TEST(channels_match_the_reference) { test_channel_case(test_own_backend, (uint32_t)_i); }
END_TEST

START_TEST(limits_and_normals_match_the_reference) { test_shading_case(test_own_backend, (uint32_t)_i); }
END_TEST

void test_add_all(TCase *tests) {
    test_add_seeded(tests, channels_match_the_reference, TEST_CHANNEL_CASES);
    test_add_seeded(tests, limits_and_normals_match_the_reference, TEST_SHADING_CASES);
}
