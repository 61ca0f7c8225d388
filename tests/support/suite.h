/* What every test program shares: a context for each test, and the runner. */
#ifndef OSD_TESTS_SUITE_H
#define OSD_TESTS_SUITE_H

#include <check.h>
#include <osd/osd.h>
#include <stdbool.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

extern const bool test_on_gpu;
extern osd_context *test_context;
extern osd_error test_error;     /* pass it to the calls inside the two macros below */
extern char test_warnings[4096]; /* the context's, a line each, as far as they fit */

#define ASSERT_OK(call) test_expect(call, OSD_OK, "", __FILE__, __LINE__)
/* `text` is part of the message. */
#define ASSERT_FAILS(call, status, text) test_expect(call, status, text, __FILE__, __LINE__)
void test_expect(osd_status found, osd_status wanted, const char *text, const char *file, int line);

/* Zeroed memory that is freed when the test ends. */
void *test_allocate(size_t count, size_t size);
#define TEST_NEW(type, count) ((type *)test_allocate(count, sizeof(type)))
/* The start and the size of the allocation that holds an address. */
void *test_allocation_at(const void *address, size_t *size);

/* Adds a test whose `_i` is OSD_METHOD_LEVELS, and then OSD_METHOD_LEAP. */
#define TEST_EACH_METHOD(tests, name) tcase_add_loop_test(tests, name, OSD_METHOD_LEVELS, OSD_METHOD_GRIDS + 1)

/* OSIER_TEST_STEP, or 1. Long series run only every Nth case, for slow tools. */
long test_step(void);
/* Adds a test for each seed below `count`, in such steps. */
void test_add_seeded(TCase *tests, const TTest *test, int count);

/* Each program defines these. The second may give a reason to skip the whole program, and otherwise NULL. */
void test_add_all(TCase *tests);
const char *test_missing_need(void);
void test_close_needs(void); /* only where TESTS_USE_VULKAN is defined */

#endif
