#include "support/vulkan.h"

#include <string.h>

test_watch test_vulkan_watch;

static bool goes_on(void) {
    ++test_vulkan_watch.fallible_calls;
    return test_vulkan_watch.calls_to_failure == 0 || --test_vulkan_watch.calls_to_failure != 0;
}

static VkResult count_made(VkResult result) {
    test_vulkan_watch.live_objects += result == VK_SUCCESS;
    return result;
}

#define OBJECT(create, destroy, Info, Handle)                                                                          \
    static VkResult create(VkDevice device, const Info *info, const VkAllocationCallbacks *callbacks, Handle out[]) {  \
        return goes_on() ? count_made(vk##create(device, info, callbacks, out)) : test_vulkan_watch.failure;           \
    }                                                                                                                  \
    DESTROY(destroy, Handle)

#define DESTROY(destroy, Handle)                                                                                       \
    static void destroy(VkDevice device, Handle handle, const VkAllocationCallbacks *callbacks) {                      \
        test_vulkan_watch.live_objects -= handle != VK_NULL_HANDLE;                                                    \
        vk##destroy(device, handle, callbacks);                                                                        \
    }

#define FALLIBLE(name, parameters, ...)                                                                                \
    static VkResult name parameters { return goes_on() ? vk##name(__VA_ARGS__) : test_vulkan_watch.failure; }

OBJECT(CreateBuffer, DestroyBuffer, VkBufferCreateInfo, VkBuffer)
OBJECT(CreateShaderModule, DestroyShaderModule, VkShaderModuleCreateInfo, VkShaderModule)
OBJECT(CreatePipelineLayout, DestroyPipelineLayout, VkPipelineLayoutCreateInfo, VkPipelineLayout)
OBJECT(CreateCommandPool, DestroyCommandPool, VkCommandPoolCreateInfo, VkCommandPool)
OBJECT(CreateFence, DestroyFence, VkFenceCreateInfo, VkFence)
DESTROY(FreeMemory, VkDeviceMemory)
DESTROY(DestroyPipeline, VkPipeline)
FALLIBLE(BindBufferMemory, (VkDevice d, VkBuffer b, VkDeviceMemory m, VkDeviceSize at), d, b, m, at)
FALLIBLE(MapMemory, (VkDevice d, VkDeviceMemory m, VkDeviceSize at, VkDeviceSize size, VkMemoryMapFlags f, void **out),
         d, m, at, size, f, out)
FALLIBLE(AllocateCommandBuffers, (VkDevice d, const VkCommandBufferAllocateInfo *i, VkCommandBuffer *out), d, i, out)
FALLIBLE(BeginCommandBuffer, (VkCommandBuffer c, const VkCommandBufferBeginInfo *i), c, i)
FALLIBLE(EndCommandBuffer, (VkCommandBuffer c), c)
FALLIBLE(ResetFences, (VkDevice d, uint32_t n, const VkFence *f), d, n, f)
FALLIBLE(QueueSubmit, (VkQueue q, uint32_t n, const VkSubmitInfo *i, VkFence f), q, n, i, f)

/* A wait that fails has still ended the work, as on a lost device. */
static VkResult WaitForFences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all, uint64_t limit) {
    const VkResult result = vkWaitForFences(device, count, fences, all, limit);
    return goes_on() ? result : test_vulkan_watch.failure;
}

static VkResult AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                               const VkAllocationCallbacks *callbacks, VkDeviceMemory *out) {
    if (test_vulkan_watch.has_low_limits) ck_assert_uint_le(info->allocationSize, TEST_LOW_ALLOCATION);
    ++test_vulkan_watch.allocations;
    return goes_on() ? count_made(vkAllocateMemory(device, info, callbacks, out)) : test_vulkan_watch.failure;
}

static VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *info, const VkAllocationCallbacks *callbacks,
                                       VkPipeline *out) {
    /* The first is the threads. The third is the words of shared memory, in the shaders that choose their number. */
    const uint32_t *constants = info->stage.pSpecializationInfo->pData;
    if (test_vulkan_watch.has_low_limits)
        ck_assert(constants[0] <= TEST_LOW_THREADS && constants[2] < TEST_LOW_SHARED_BYTES / sizeof(uint32_t));
    if (!goes_on()) return test_vulkan_watch.failure;
    return count_made(vkCreateComputePipelines(device, cache, count, info, callbacks, out));
}

static void CmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    if (test_vulkan_watch.has_low_limits && (x > TEST_LOW_GROUPS || y > TEST_LOW_GROUPS || z > TEST_LOW_GROUPS))
        ck_abort_msg("a dispatch has %u x %u x %u workgroups", x, y, z);
    test_vulkan_watch.split_dispatches += test_vulkan_watch.has_low_limits && x == TEST_LOW_GROUPS;
    ++test_vulkan_watch.dispatches;
    vkCmdDispatch(commands, x, y, z);
}

static void CmdPipelineBarrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to,
                               VkDependencyFlags flags, uint32_t count, const VkMemoryBarrier *barriers,
                               uint32_t buffer_count, const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                               const VkImageMemoryBarrier *images) {
    ++test_vulkan_watch.barriers;
    vkCmdPipelineBarrier(commands, from, to, flags, count, barriers, buffer_count, buffers, image_count, images);
}

/* The limits on descriptors are made useless: the library must not depend on them. */
static void GetPhysicalDeviceProperties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *out) {
    vkGetPhysicalDeviceProperties2(device, out);
    if (!test_vulkan_watch.has_low_limits) return;
    VkPhysicalDeviceLimits *limits = &out->properties.limits;
    limits->maxStorageBufferRange = 256, limits->minStorageBufferOffsetAlignment = 256;
    limits->maxComputeSharedMemorySize = TEST_LOW_SHARED_BYTES;
    limits->maxComputeWorkGroupInvocations = limits->maxComputeWorkGroupSize[0] = TEST_LOW_THREADS;
    for (int i = 0; i < 3; ++i) limits->maxComputeWorkGroupCount[i] = TEST_LOW_GROUPS;
    for (VkBaseOutStructure *next = out->pNext; next != NULL; next = next->pNext)
        if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES)
            ((VkPhysicalDeviceMaintenance3Properties *)(void *)next)->maxMemoryAllocationSize = TEST_LOW_ALLOCATION;
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char *name);

static PFN_vkVoidFunction watched(const char *name) {
#define W(name)                                                                                                        \
    { "vk" #name, (PFN_vkVoidFunction)(name) }
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } list[] = {W(CreateBuffer),
                W(DestroyBuffer),
                W(CreateShaderModule),
                W(DestroyShaderModule),
                W(CreatePipelineLayout),
                W(DestroyPipelineLayout),
                W(CreateCommandPool),
                W(DestroyCommandPool),
                W(CreateFence),
                W(DestroyFence),
                W(AllocateMemory),
                W(FreeMemory),
                W(CreateComputePipelines),
                W(DestroyPipeline),
                W(BindBufferMemory),
                W(MapMemory),
                W(AllocateCommandBuffers),
                W(BeginCommandBuffer),
                W(EndCommandBuffer),
                W(ResetFences),
                W(QueueSubmit),
                W(WaitForFences),
                W(CmdDispatch),
                W(CmdPipelineBarrier),
                W(GetPhysicalDeviceProperties2),
                W(GetDeviceProcAddr)};
    for (int i = 0; i < COUNT_OF(list); ++i)
        if (strcmp(name, list[i].name) == 0) return list[i].function;
    return NULL;
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char *name) {
    return watched(name) != NULL ? watched(name) : vkGetDeviceProcAddr(device, name);
}

PFN_vkVoidFunction test_watching_loader(VkInstance instance, const char *name) {
    return watched(name) != NULL ? watched(name) : vkGetInstanceProcAddr(instance, name);
}
