#include "vulkan/api.h"

static osd_status report_missing(const char *name, osd_error *error) {
    if (name == NULL) return OSD_OK;
    return OSD_FAIL(error, OSD_ERROR_UNAVAILABLE, "no usable Vulkan device: %s is missing; it takes Vulkan 1.2", name);
}

#define FIND(name)                                                                                                     \
    api->name = (PFN_vk##name)loader(owner, "vk" #name);                                                               \
    if (api->name == NULL) missing = "vk" #name;

osd_status osd_vulkan_find_instance_calls(osd_vulkan_api *api, PFN_vkGetInstanceProcAddr loader, VkInstance instance,
                                          osd_error *error) {
    VkInstance owner = instance;
    const char *missing = NULL;
    OSD_VULKAN_INSTANCE_CALLS(FIND)
    return report_missing(missing, error);
}

osd_status osd_vulkan_find_device_calls(osd_vulkan_api *api, VkDevice device, osd_error *error) {
    const PFN_vkGetDeviceProcAddr loader = api->GetDeviceProcAddr;
    VkDevice owner = device;
    const char *missing = NULL;
    OSD_VULKAN_DEVICE_CALLS(FIND)
    return report_missing(missing, error);
}

osd_status osd_vulkan_failure(VkResult result, const char *action, osd_error *error) {
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return OSD_FAIL(error, OSD_ERROR_MEMORY, "Vulkan could not %s: the host is out of memory", action);
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return OSD_FAIL(error, OSD_ERROR_MEMORY, "Vulkan could not %s: the device is out of memory", action);
    case VK_ERROR_TOO_MANY_OBJECTS:
        return OSD_FAIL(error, OSD_ERROR_MEMORY, "Vulkan could not %s: the device has too many allocations", action);
    case VK_ERROR_DEVICE_LOST:
        return OSD_FAIL(error, OSD_ERROR_DEVICE, "Vulkan could not %s: the device was lost", action);
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        return OSD_FAIL(error, OSD_ERROR_UNAVAILABLE, "no usable Vulkan device: there is no driver");
    case VK_ERROR_INITIALIZATION_FAILED:
        return OSD_FAIL(error, OSD_ERROR_UNAVAILABLE, "no usable Vulkan device: the driver could not %s", action);
    default: return OSD_FAIL(error, OSD_ERROR_DEVICE, "Vulkan could not %s: VkResult %d", action, (int)result);
    }
}
