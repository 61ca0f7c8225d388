/* Evaluation anywhere, and gradients. */
#include "support/trial.h"

START_TEST(the_surface_passes_through_the_limit_points) { test_surface_case(test_own_backend, (uint32_t)_i); }
END_TEST

START_TEST(transposes_pass_the_dot_product_test) { test_gradient_case(test_own_backend, (uint32_t)_i); }
END_TEST

START_TEST(a_bad_location_is_reported_by_its_position) { test_bad_locations(test_own_backend); }
END_TEST

void test_add_all(TCase *tests) {
    test_add_seeded(tests, the_surface_passes_through_the_limit_points, TEST_SURFACE_CASES);
    test_add_seeded(tests, transposes_pass_the_dot_product_test, TEST_GRADIENT_CASES);
    tcase_add_test(tests, a_bad_location_is_reported_by_its_position);
}
