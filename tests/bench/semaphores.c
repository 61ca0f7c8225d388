#include "semaphores.h"

#include <string.h>

static VkPhysicalDevice find_gpu(VkInstance instance, const uint8_t uuid[VK_UUID_SIZE]) {
    VkPhysicalDevice gpus[32];
    uint32_t count = 32;
    if (vkEnumeratePhysicalDevices(instance, &count, gpus) < 0) return VK_NULL_HANDLE;
    for (uint32_t i = 0; i < count; ++i) {
        VkPhysicalDeviceIDProperties id = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
        VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &id};
        vkGetPhysicalDeviceProperties2(gpus[i], &all);
        if (memcmp(id.deviceUUID, uuid, VK_UUID_SIZE) == 0) return gpus[i];
    }
    return VK_NULL_HANDLE;
}

bool bench_semaphores_create(const uint8_t uuid[VK_UUID_SIZE], bench_semaphores *out) {
    static const char *const extensions[] = {VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME};
    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
    const VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                           .pQueuePriorities = &(const float){1}};
    const VkDeviceCreateInfo device = {
        VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue,
        .enabledExtensionCount = sizeof extensions / sizeof *extensions, .ppEnabledExtensionNames = extensions};
    const VkExportSemaphoreCreateInfo exported = {VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO,
                                                  .handleTypes = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
    const VkSemaphoreCreateInfo semaphore = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &exported};
    *out = (bench_semaphores){0};
    if (vkCreateInstance(&instance, NULL, &out->instance) != VK_SUCCESS) return false;
    VkPhysicalDevice gpu = find_gpu(out->instance, uuid);
    if (gpu == VK_NULL_HANDLE || vkCreateDevice(gpu, &device, NULL, &out->device) != VK_SUCCESS) return false;
    for (uint32_t i = 0; i < BENCH_SEMAPHORES; ++i)
        if (vkCreateSemaphore(out->device, &semaphore, NULL, &out->items[i]) != VK_SUCCESS) return false;
    return true;
}

void bench_semaphores_destroy(bench_semaphores *s) {
    for (uint32_t i = 0; s->device != VK_NULL_HANDLE && i < BENCH_SEMAPHORES; ++i)
        vkDestroySemaphore(s->device, s->items[i], NULL);
    if (s->device != VK_NULL_HANDLE) vkDestroyDevice(s->device, NULL);
    if (s->instance != VK_NULL_HANDLE) vkDestroyInstance(s->instance, NULL);
}

int32_t bench_semaphore_export(const bench_semaphores *s, uint32_t index) {
    const PFN_vkGetSemaphoreFdKHR get = (PFN_vkGetSemaphoreFdKHR)vkGetDeviceProcAddr(s->device, "vkGetSemaphoreFdKHR");
    const VkSemaphoreGetFdInfoKHR info = {VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, NULL, s->items[index],
                                          VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
    int descriptor = -1;
    return get(s->device, &info, &descriptor) == VK_SUCCESS ? descriptor : -1;
}
