#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_SKIPPED = 77, MOST_ALLOCATIONS = 1 << 14, SECONDS_FOR_A_TEST = 300 };

osd_context *test_context;
osd_error test_error;
char test_warnings[4096];
static void *allocations[MOST_ALLOCATIONS];
static size_t allocation_sizes[MOST_ALLOCATIONS], allocation_count;

void test_expect(osd_status found, osd_status wanted, const char *text, const char *file, int line) {
    const char *message = found == OSD_OK ? "" : test_error.message;
    ck_assert_msg(found == wanted && strstr(message, text) != NULL && (found == OSD_OK || test_error.status == found),
                  "%s:%d: status %d, '%s'; wanted %d, '%s'", file, line, (int)found, message, (int)wanted, text);
}

void *test_allocate(size_t count, size_t size) {
    ck_assert_uint_lt(allocation_count, MOST_ALLOCATIONS);
    allocation_sizes[allocation_count] = (count + 1) * size;
    void *memory = allocations[allocation_count++] = calloc(count + 1, size);
    if (memory == NULL) abort();
    return memory;
}

void *test_allocation_at(const void *address, size_t *size) {
    size_t i = 0;
    while (i < allocation_count && (uintptr_t)address - (uintptr_t)allocations[i] >= allocation_sizes[i]) ++i;
    ck_assert_uint_lt(i, allocation_count);
    *size = allocation_sizes[i];
    return allocations[i];
}

long test_step(void) {
    const char *setting = getenv("OSIER_TEST_STEP");
    const long step = setting != NULL ? strtol(setting, NULL, 10) : 1;
    return step > 1 ? step : 1;
}

void test_add_seeded(TCase *tests, const TTest *test, int count) {
    for (int seed = 0; seed < count; ++seed)
        if (seed % test_step() == 0) tcase_add_loop_test(tests, test, seed, seed + 1);
}

static void note_warning(void *user, const char *message) {
    (void)user;
    const size_t used = strlen(test_warnings);
    snprintf(test_warnings + used, sizeof test_warnings - used, "%s\n", message);
}

static void set_up(void) {
    const osd_context_desc desc = {.struct_size = sizeof desc, .thread_count = 3, .warn = note_warning};
    test_warnings[0] = '\0';
    ASSERT_OK(osd_context_create(&desc, &test_context, &test_error));
}

static void tear_down(void) {
    osd_context_destroy(test_context);
    while (allocation_count != 0) free(allocations[--allocation_count]);
}

int main(int count, char **arguments) {
    const char *missing = test_missing_need();
    if (missing != NULL) {
        printf("skipped: %s\n", missing);
        return EXIT_SKIPPED;
    }
    Suite *suite = suite_create(count > 0 ? arguments[0] : "");
    TCase *tests = tcase_create("all");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_set_timeout(tests, SECONDS_FOR_A_TEST);
    test_add_all(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
#ifdef TESTS_USE_GPU
    srunner_set_fork_status(runner, CK_NOFORK); /* a GPU's driver does not survive a fork */
#endif
    srunner_run_all(runner, CK_ENV);
    const bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
#ifdef TESTS_USE_VULKAN
    test_close_needs();
#endif
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

#ifdef TESTS_USE_GPU
const bool test_on_gpu = true;
#else
const bool test_on_gpu = false;
const char *test_missing_need(void) { return NULL; }
#endif
