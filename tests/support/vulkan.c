#include "support/vulkan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

osd_vulkan_device_desc test_vulkan_host = {sizeof test_vulkan_host, .loader = test_watching_loader};
int test_expected_messages;

static VkDebugUtilsMessengerEXT messenger;
static VkCommandPool command_pool;
static osd_context *lasting_context;
static osd_device *devices[2];

/* A failing test cannot jump out through the layers, so the program ends here. */
static VkBool32 take_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
                             const VkDebugUtilsMessengerCallbackDataEXT *data, void *user) {
    (void)severity, (void)types, (void)user;
    if (test_expected_messages != 0) return ++test_expected_messages, VK_FALSE;
    fprintf(stderr, "the validation layers say: %s\n", data->pMessage);
    _Exit(EXIT_FAILURE);
}

#define INSTANCE_CALL(name) ((PFN_##name)vkGetInstanceProcAddr(test_vulkan_host.instance, #name))

static bool create_instance(void) {
    const char *const layer = "VK_LAYER_KHRONOS_validation";
    const char *const extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    const VkValidationFeatureEnableEXT checks = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkValidationFeaturesEXT features = {VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, NULL, 1, &checks, 0, NULL};
    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
    const VkInstanceCreateInfo info = {
        VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, &features, 0, &application, 1, &layer, 2, extensions};
    const VkDebugUtilsMessengerCreateInfoEXT listening = {
        VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
        .pfnUserCallback = take_message};
    return vkCreateInstance(&info, NULL, &test_vulkan_host.instance) == VK_SUCCESS &&
           INSTANCE_CALL(vkCreateDebugUtilsMessengerEXT)(test_vulkan_host.instance, &listening, NULL, &messenger) ==
               VK_SUCCESS;
}

/* It enables what the header asks for and no more, so the layers object if a shader needs anything else. */
static bool create_device(void) {
    osd_vulkan_device_desc *h = &test_vulkan_host;
    uint32_t count = 1;
    if (vkEnumeratePhysicalDevices(h->instance, &count, &h->physical_device) < 0 || count == 0) return false;
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, 0, 1, &priority};
    const VkPhysicalDeviceVulkan12Features later = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                    .bufferDeviceAddress = VK_TRUE};
    const VkPhysicalDeviceFeatures features = {.shaderInt64 = VK_TRUE};
    const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &later, 0, 1, &queue,
                                     .pEnabledFeatures = &features};
    if (vkCreateDevice(h->physical_device, &info, NULL, &h->device) != VK_SUCCESS) return false;
    vkGetDeviceQueue(h->device, 0, 0, &h->queue);
    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    return vkCreateCommandPool(h->device, &pool, NULL, &command_pool) == VK_SUCCESS;
}

/* The layers name any object that is left. */
void test_close_needs(void) {
    osd_device_destroy(devices[0]), osd_device_destroy(devices[1]);
    osd_context_destroy(lasting_context);
    vkDestroyCommandPool(test_vulkan_host.device, command_pool, NULL);
    vkDestroyDevice(test_vulkan_host.device, NULL);
    INSTANCE_CALL(vkDestroyDebugUtilsMessengerEXT)(test_vulkan_host.instance, messenger, NULL);
    vkDestroyInstance(test_vulkan_host.instance, NULL);
}

const char *test_missing_need(void) {
    return create_instance() && create_device() ? NULL : "no Vulkan 1.2 device, or no validation layers";
}

osd_device *test_vulkan_device(void) {
    osd_device **device = &devices[test_vulkan_watch.has_low_limits];
    if (lasting_context == NULL) ASSERT_OK(osd_context_create(NULL, &lasting_context, &test_error));
    if (*device == NULL) ASSERT_OK(osd_vulkan_device_create(lasting_context, &test_vulkan_host, device, &test_error));
    return *device;
}

/* ---- Commands ---- */

VkCommandBuffer test_begin_commands(void) {
    const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, command_pool,
                                              VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands = NULL;
    ck_assert_int_eq(vkAllocateCommandBuffers(test_vulkan_host.device, &info, &commands), VK_SUCCESS);
    ck_assert_int_eq(vkBeginCommandBuffer(commands, &begin), VK_SUCCESS);
    return commands;
}

void test_barrier(VkCommandBuffer commands, VkPipelineStageFlags from_stages, VkAccessFlags from_access,
                  VkPipelineStageFlags to_stages, VkAccessFlags to_access) {
    const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, from_access, to_access};
    vkCmdPipelineBarrier(commands, from_stages, to_stages, 0, 1, &barrier, 0, NULL, 0, NULL);
}

void test_submit_commands(const VkCommandBuffer *commands, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) {
        const VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, &commands[i]};
        ck_assert_int_eq(vkEndCommandBuffer(commands[i]), VK_SUCCESS);
        ck_assert_int_eq(vkQueueSubmit(test_vulkan_host.queue, 1, &info, VK_NULL_HANDLE), VK_SUCCESS);
    }
    ck_assert_int_eq(vkQueueWaitIdle(test_vulkan_host.queue), VK_SUCCESS);
    vkFreeCommandBuffers(test_vulkan_host.device, command_pool, count, commands);
}

/* ---- The backend for trials ---- */

enum { MOST_MIRRORS = 8 };

static struct {
    char *host;
    osd_buffer buffer;
} mirrors[MOST_MIRRORS];
static size_t mirror_count;

/* The same address in a device copy of its allocation. */
static uint64_t mirrored(const void *address) {
    if (address == NULL) return 0;
    size_t size = 0, i = 0;
    char *host = test_allocation_at(address, &size);
    while (i < mirror_count && mirrors[i].host != host) ++i;
    if (i == mirror_count) {
        ck_assert_uint_lt(mirror_count++, MOST_MIRRORS);
        mirrors[i].host = host;
        ASSERT_OK(osd_buffer_create(test_vulkan_device(), size, &mirrors[i].buffer, &test_error));
        ASSERT_OK(osd_buffer_write(test_vulkan_device(), &mirrors[i].buffer, 0, host, size, &test_error));
    }
    return mirrors[i].buffer.handle + (uint64_t)((const char *)address - host);
}

#define MIRRORED(given)                                                                                                \
    ((osd_view){mirrored((given).data), (given).length, (given).stride, (given).offset, (given).size})

static void copy_back(void) {
    while (mirror_count != 0) {
        osd_buffer *buffer = &mirrors[--mirror_count].buffer;
        ASSERT_OK(osd_buffer_read(test_vulkan_device(), buffer, 0, mirrors[mirror_count].host,
                                  (size_t)buffer->size_bytes, &test_error));
        osd_buffer_destroy(test_vulkan_device(), buffer);
    }
}

static void record_and_run(const osd_tables *tables, const osd_evaluator_desc *desc, const osd_frame *f) {
    osd_device_frame frame = {sizeof frame, .skip_edits = f->skip_edits};
    frame.cage = MIRRORED(f->cage), frame.refined = MIRRORED(f->refined);
    frame.cage_varying = MIRRORED(f->cage_varying), frame.refined_varying = MIRRORED(f->refined_varying);
    frame.du = MIRRORED(f->du), frame.dv = MIRRORED(f->dv), frame.normals = MIRRORED(f->normals);
    frame.edit_values = (osd_view){mirrored(f->edit_values), .length = f->edit_values != NULL};
    osd_device_evaluator *evaluator = NULL;
    ASSERT_OK(osd_device_evaluator_create(test_vulkan_device(), tables, desc, &evaluator, &test_error));
    VkCommandBuffer commands = test_begin_commands();
    const long calls = test_vulkan_watch.fallible_calls;
    ASSERT_OK(osd_vulkan_evaluator_record(evaluator, &frame, commands, &test_error));
    ck_assert_int_eq(test_vulkan_watch.fallible_calls, calls);
    test_submit_commands(&commands, 1);
    copy_back();
    osd_device_evaluator_destroy(evaluator);
}

static void indices_on_vulkan(const osd_tables *tables, osd_order order, uint32_t *out, size_t count) {
    const osd_view view = {mirrored(out), 1, .size = count};
    ASSERT_OK(osd_vulkan_tables_indices(test_vulkan_device(), tables, order, &view, &test_error));
    copy_back();
}

const test_backend test_vulkan = {.run = record_and_run, .indices = indices_on_vulkan, .last_method = OSD_METHOD_LEAP};

const test_backend *const test_own_backend = &test_vulkan;
