#include "vulkan/instance.h"

#include "vulkan/loader.h"

enum { MOST_DEVICES = 64, MOST_FAMILIES = 16 };

/* The first with compute, which is the main one wherever there are several; or OSD_NONE. */
static uint32_t compute_family(const osd_vulkan_api *api, VkPhysicalDevice device) {
    VkQueueFamilyProperties families[MOST_FAMILIES];
    uint32_t count = MOST_FAMILIES;
    api->GetPhysicalDeviceQueueFamilyProperties(device, &count, families);
    for (uint32_t i = 0; i < count; ++i)
        if ((families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0) return i;
    return OSD_NONE;
}

const char *osd_vulkan_lack(const osd_vulkan_api *api, VkPhysicalDevice device) {
    VkPhysicalDeviceProperties properties;
    api->GetPhysicalDeviceProperties(device, &properties);
    if (properties.apiVersion < VK_API_VERSION_1_2) return "Vulkan 1.2";
    VkPhysicalDeviceVulkan12Features later = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &later};
    api->GetPhysicalDeviceFeatures2(device, &features);
    if (!later.bufferDeviceAddress) return "bufferDeviceAddress";
    if (!features.features.shaderInt64) return "shaderInt64";
    return compute_family(api, device) == OSD_NONE ? "a compute queue" : NULL;
}

static osd_status create_instance(osd_vulkan *v, osd_error *error) {
    v->handles.loader = osd_vulkan_open_loader();
    if (v->handles.loader == NULL)
        return OSD_FAIL(error, OSD_ERROR_UNAVAILABLE, "no usable Vulkan device: the Vulkan loader is not installed");
    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Osier",
                                           .apiVersion = VK_API_VERSION_1_2};
    const VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    const PFN_vkCreateInstance create = (PFN_vkCreateInstance)v->handles.loader(NULL, "vkCreateInstance");
    VkInstance instance = NULL;
    OSD_TRY(osd_vulkan_check(create(&info, NULL, &instance), "start", error));
    v->handles.instance = instance;
    return osd_vulkan_find_instance_calls(&v->api, v->handles.loader, instance, error);
}

static osd_status choose_device(osd_vulkan *v, uint32_t index, osd_error *error) {
    static const VkPhysicalDeviceType best_first[] = {
        VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
        VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU, VK_PHYSICAL_DEVICE_TYPE_OTHER, VK_PHYSICAL_DEVICE_TYPE_CPU};
    VkPhysicalDevice devices[MOST_DEVICES];
    uint32_t count = MOST_DEVICES, usable = 0;
    const VkResult result = v->api.EnumeratePhysicalDevices(v->handles.instance, &count, devices);
    if (result != VK_INCOMPLETE) OSD_TRY(osd_vulkan_check(result, "list its devices", error));
    for (size_t rank = 0; rank < OSD_COUNT_OF(best_first); ++rank)
        for (uint32_t i = 0; i < count; ++i) {
            v->api.GetPhysicalDeviceProperties(devices[i], &v->properties);
            if (v->properties.deviceType != best_first[rank] || osd_vulkan_lack(&v->api, devices[i]) != NULL) continue;
            v->handles.physical_device = devices[i];
            if (usable++ == index) return OSD_OK;
        }
    if (usable != 0)
        return OSD_FAIL(error, OSD_ERROR_UNAVAILABLE, "there is no Vulkan device %u; the machine has %u", index,
                        usable);
    if (count == 0) return OSD_FAIL(error, OSD_ERROR_UNAVAILABLE, "no usable Vulkan device: the drivers found none");
    return OSD_FAIL(error, OSD_ERROR_UNAVAILABLE, "no usable Vulkan device: %s lacks %s", v->properties.deviceName,
                    osd_vulkan_lack(&v->api, devices[count - 1]));
}

static osd_status create_device(osd_vulkan *v, osd_error *error) {
    osd_vulkan_device_desc *h = &v->handles;
    h->queue_family = compute_family(&v->api, h->physical_device);
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = h->queue_family, .queueCount = 1,
                                           .pQueuePriorities = &priority};
    const VkPhysicalDeviceVulkan12Features later = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                    .bufferDeviceAddress = VK_TRUE};
    const VkPhysicalDeviceFeatures features = {.shaderInt64 = VK_TRUE};
    const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &later, .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue, .pEnabledFeatures = &features};
    VkDevice device = NULL;
    OSD_TRY(osd_vulkan_check(v->api.CreateDevice(h->physical_device, &info, NULL, &device), "open the device", error));
    h->device = device;
    v->api.GetDeviceQueue(device, h->queue_family, 0, &h->queue);
    return OSD_OK;
}

osd_status osd_vulkan_create_handles(osd_vulkan *v, uint32_t index, osd_error *error) {
    OSD_TRY(create_instance(v, error));
    OSD_TRY(choose_device(v, index, error));
    return create_device(v, error);
}

void osd_vulkan_destroy_handles(const osd_vulkan *v) {
    if (v->handles.device != NULL) v->api.DestroyDevice(v->handles.device, NULL);
    if (v->handles.instance != NULL) v->api.DestroyInstance(v->handles.instance, NULL);
}
