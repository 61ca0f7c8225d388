/* The functions of Vulkan's that the backend calls, and their errors as ours. */
#ifndef OSD_VULKAN_API_H
#define OSD_VULKAN_API_H

#include "base/error.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

/* clang-format off */
#define OSD_VULKAN_INSTANCE_CALLS(X) \
    X(DestroyInstance) X(EnumeratePhysicalDevices) X(CreateDevice) X(DestroyDevice) X(GetDeviceProcAddr) \
    X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceFeatures2) \
    X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceQueueFamilyProperties) X(GetDeviceQueue)

#define OSD_VULKAN_DEVICE_CALLS(X) \
    X(CreateBuffer) X(DestroyBuffer) X(GetBufferMemoryRequirements) X(GetBufferDeviceAddress) \
    X(AllocateMemory) X(FreeMemory) X(BindBufferMemory) X(MapMemory) \
    X(CreateShaderModule) X(DestroyShaderModule) X(CreatePipelineLayout) X(DestroyPipelineLayout) \
    X(CreateComputePipelines) X(DestroyPipeline) \
    X(CreateCommandPool) X(DestroyCommandPool) X(AllocateCommandBuffers) X(BeginCommandBuffer) X(EndCommandBuffer) \
    X(CreateFence) X(DestroyFence) X(ResetFences) X(GetFenceStatus) X(WaitForFences) X(QueueSubmit) \
    X(CmdBindPipeline) X(CmdPushConstants) X(CmdDispatch) X(CmdPipelineBarrier) X(CmdCopyBuffer) X(CmdUpdateBuffer)
/* clang-format on */

typedef struct osd_vulkan_api {
#define OSD_VULKAN_FIELD(name) PFN_vk##name name;
    OSD_VULKAN_INSTANCE_CALLS(OSD_VULKAN_FIELD)
    OSD_VULKAN_DEVICE_CALLS(OSD_VULKAN_FIELD)
#undef OSD_VULKAN_FIELD
} osd_vulkan_api;

/* Each finds all of its list that it can, and fails if one is missing. */
osd_status osd_vulkan_find_instance_calls(osd_vulkan_api *api, PFN_vkGetInstanceProcAddr loader, VkInstance instance,
                                          osd_error *error);
osd_status osd_vulkan_find_device_calls(osd_vulkan_api *api, VkDevice device, osd_error *error);

/* The message is "Vulkan could not <action>: <cause>". */
osd_status osd_vulkan_failure(VkResult result, const char *action, osd_error *error);

static inline osd_status osd_vulkan_check(VkResult result, const char *action, osd_error *error) {
    return result == VK_SUCCESS ? OSD_OK : osd_vulkan_failure(result, action, error);
}

#endif
