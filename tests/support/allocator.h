/* A context whose allocator counts, and can fail. */
#ifndef OSD_TESTS_ALLOCATOR_H
#define OSD_TESTS_ALLOCATOR_H

#include "support/suite.h"

#include <stdatomic.h>

typedef struct test_allocator {
    atomic_long calls, bytes, peak_bytes;
    long failing_call; /* counted from 1; 0 for none */
} test_allocator;

osd_context *test_counting_context(test_allocator *allocator);

/* Runs `work` again and again in one context, failing each of its allocations in turn. Each run must report that and
 * keep nothing; `work` destroys what it made. */
void test_each_allocation_failing(osd_status (*work)(osd_context *context, int variant), int variant);

#endif
