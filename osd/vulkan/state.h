/* All that the backend keeps for one device. */
#ifndef OSD_VULKAN_STATE_H
#define OSD_VULKAN_STATE_H

#include "base/threads.h"
#include "plan/backend.h"
#include "vulkan/api.h"
#include "vulkan/spirv.h"

#include <osd/vulkan.h>

/* A buffer with memory of its own. It is empty when zeroed. */
typedef struct osd_vulkan_memory {
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDeviceAddress address;
    uint64_t size_bytes;
} osd_vulkan_memory;

enum { OSD_VULKAN_BATCHES = 3, OSD_VULKAN_SETTINGS = 6 };

/* A command buffer of our own, for the calls that are given none. */
typedef struct osd_vulkan_batch {
    VkCommandBuffer commands;
    VkFence fence;
    bool is_pending;
} osd_vulkan_batch;

/* A shader with its specialisation constants: the threads of a workgroup, and those from number 2 on. */
typedef struct osd_vulkan_variant {
    const osd_spirv *shader;
    uint32_t threads, settings[OSD_VULKAN_SETTINGS];
    uint32_t padding;
} osd_vulkan_variant;

typedef struct osd_vulkan_pipeline {
    osd_vulkan_variant variant;
    VkPipeline pipeline;
} osd_vulkan_pipeline;

typedef struct osd_vulkan {
    /* These do not change once the device is open, and are all that recording reads. */
    osd_vulkan_api api;
    osd_vulkan_device_desc handles;
    bool owns_handles;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory_types;
    uint64_t most_allocation_bytes;
    bool cuts_loops; /* see check_loops in shaders/library.glsl */
    VkPipelineLayout layout;
    osd_vulkan_memory staging; /* the host sees it at `mapped`. Its first word is the alarm, and copies use the rest. */
    uint32_t *mapped;
    const struct osd_tess_kernels *tessellation; /* set once, with the first tessellator */

    /* The rest is under the monitor. */
    osd_monitor monitor;
    osd_pool pool;
    OSD_LIST(osd_vulkan_pipeline) pipelines;
    uint64_t held_bytes;
    VkCommandPool command_pool;
    osd_vulkan_batch batches[OSD_VULKAN_BATCHES]; /* a ring */
    uint32_t batch, batch_uses; /* the one that is next to be submitted, which is open if it is used */
    size_t staged_bytes;        /* that copies in the queue may still read */
    VkResult failure;           /* once work has been lost, every later call says so */
} osd_vulkan;

static inline osd_vulkan *osd_vulkan_of(const osd_device *device) { return (osd_vulkan *)(void *)device->state; }

#endif
