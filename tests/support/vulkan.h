/* A host's own Vulkan device, under the validation layers with their synchronisation checks. Any message fails the
 * test. The library gets a loader function that watches its calls. */
#ifndef OSD_TESTS_VULKAN_H
#define OSD_TESTS_VULKAN_H

#include "support/trial.h"

#include <osd/vulkan.h>
#include <vulkan/vulkan.h>

/* ---- The watch (vulkan_watch.c) ---- */

typedef struct test_watch {
    /* A device that is made while this is set is told the lowest limits, and each call is held to them. */
    bool has_low_limits;
    long calls_to_failure; /* 1 fails the next call that can fail; 0 none */
    VkResult failure;

    long fallible_calls; /* every call that makes, submits or waits */
    long live_objects, allocations, dispatches, barriers;
    long split_dispatches; /* that reached the low limit on workgroups */
} test_watch;

extern test_watch test_vulkan_watch;

enum { TEST_LOW_GROUPS = 3, TEST_LOW_THREADS = 128, TEST_LOW_SHARED_BYTES = 16384, TEST_LOW_ALLOCATION = 1 << 21 };

PFN_vkVoidFunction test_watching_loader(VkInstance instance, const char *name);

/* ---- The host (vulkan.c) ---- */

extern osd_vulkan_device_desc test_vulkan_host;
extern const test_backend test_vulkan; /* on test_vulkan_device */

/* The host's device as the library sees it. There is one for each state of `has_low_limits`, and they last for the
 * whole program, since compiling a shader is slow. */
osd_device *test_vulkan_device(void);

/* While this is set, messages are counted in it, from 1, and do not fail the test. */
extern int test_expected_messages;

VkCommandBuffer test_begin_commands(void);
void test_barrier(VkCommandBuffer commands, VkPipelineStageFlags from_stages, VkAccessFlags from_access,
                  VkPipelineStageFlags to_stages, VkAccessFlags to_access);
/* Ends them and submits each by itself, with no wait between. Then it waits for all, and frees them. */
void test_submit_commands(const VkCommandBuffer *commands, uint32_t count);

#endif
