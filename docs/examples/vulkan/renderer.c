#include "renderer.h"

#include <stdio.h>
#include <stdlib.h>

#include "surface.frag.h" /* made by glslangValidator --vn */
#include "surface.vert.h"

#define CHECK(call) check(call, #call)

static void check(VkResult result, const char *call) {
    if (result >= VK_SUCCESS) return;
    fprintf(stderr, "%s gave %d\n", call, (int)result);
    exit(result == VK_ERROR_INCOMPATIBLE_DRIVER || result == VK_ERROR_INITIALIZATION_FAILED ? NO_GPU : EXIT_FAILURE);
}

static void open_device(renderer *r) {
    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
    const VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    CHECK(vkCreateInstance(&instance, NULL, &r->instance));
    uint32_t count = 1;
    CHECK(vkEnumeratePhysicalDevices(r->instance, &count, &r->physical_device));
    if (count == 0) exit(NO_GPU);
    VkQueueFamilyProperties families[16];
    const VkQueueFlags both = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    count = 16;
    vkGetPhysicalDeviceQueueFamilyProperties(r->physical_device, &count, families);
    while (r->queue_family < count && (families[r->queue_family].queueFlags & both) != both) ++r->queue_family;
    if (r->queue_family == count) exit(NO_GPU);

    /* The two features that Osier needs. */
    const VkPhysicalDeviceVulkan12Features addresses = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                        .bufferDeviceAddress = VK_TRUE};
    const VkPhysicalDeviceFeatures features = {.shaderInt64 = VK_TRUE};
    const VkDeviceQueueCreateInfo queue = {
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, r->queue_family, 1, &(float){1}};
    const VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &addresses, 0, 1, &queue,
                                       .pEnabledFeatures = &features};
    CHECK(vkCreateDevice(r->physical_device, &device, NULL, &r->device));
    vkGetDeviceQueue(r->device, r->queue_family, 0, &r->queue);
    const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL, 0, r->queue_family};
    CHECK(vkCreateCommandPool(r->device, &pool, NULL, &r->pool));
}

static VkDeviceMemory allocate(const renderer *r, VkMemoryRequirements needs, VkMemoryPropertyFlags properties) {
    VkPhysicalDeviceMemoryProperties all;
    vkGetPhysicalDeviceMemoryProperties(r->physical_device, &all);
    uint32_t type = 0;
    while ((needs.memoryTypeBits >> type & 1) == 0 || (all.memoryTypes[type].propertyFlags & properties) != properties)
        ++type;
    const VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, NULL,
                                             VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT, 0};
    const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size, type};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    CHECK(vkAllocateMemory(r->device, &info, NULL, &memory));
    return memory;
}

static struct attachment make_attachment(const renderer *r, VkFormat format, VkImageUsageFlags usage,
                                         VkImageAspectFlags aspect) {
    struct attachment made;
    const VkImageCreateInfo image = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                     NULL,
                                     0,
                                     VK_IMAGE_TYPE_2D,
                                     format,
                                     {SIDE, SIDE, 1},
                                     1,
                                     1,
                                     VK_SAMPLE_COUNT_1_BIT,
                                     .usage = usage};
    CHECK(vkCreateImage(r->device, &image, NULL, &made.image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(r->device, made.image, &needs);
    made.memory = allocate(r, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    CHECK(vkBindImageMemory(r->device, made.image, made.memory, 0));
    const VkImageViewCreateInfo view = {
        VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, NULL, 0, made.image, VK_IMAGE_VIEW_TYPE_2D, format,
        .subresourceRange = {aspect, 0, 1, 0, 1}};
    CHECK(vkCreateImageView(r->device, &view, NULL, &made.view));
    return made;
}

/* Every frame draws into the same images, so a pass waits for the last one and its copy. */
static void make_pass(renderer *r) {
    const VkFormat colour = VK_FORMAT_R8G8B8A8_UNORM, depth = VK_FORMAT_D16_UNORM;
    r->attachments[0] = make_attachment(
        r, colour, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT, VK_IMAGE_ASPECT_COLOR_BIT);
    r->attachments[1] =
        make_attachment(r, depth, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, VK_IMAGE_ASPECT_DEPTH_BIT);
    const VkAttachmentDescription uses[] = {{0, colour, VK_SAMPLE_COUNT_1_BIT, VK_ATTACHMENT_LOAD_OP_CLEAR,
                                             .finalLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL},
                                            {0, depth, VK_SAMPLE_COUNT_1_BIT, VK_ATTACHMENT_LOAD_OP_CLEAR,
                                             .finalLayout = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL}};
    const VkAttachmentReference references[] = {{0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL},
                                                {1, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL}};
    const VkSubpassDescription subpass = {.colorAttachmentCount = 1, references, NULL, references + 1};
    const VkPipelineStageFlags drawing = VK_PIPELINE_STAGE_EARLY_FRAGMENT_TESTS_BIT |
                                         VK_PIPELINE_STAGE_LATE_FRAGMENT_TESTS_BIT |
                                         VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
    const VkAccessFlags writes = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT | VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT;
    const VkSubpassDependency order[] = {
        {VK_SUBPASS_EXTERNAL, 0, drawing | VK_PIPELINE_STAGE_TRANSFER_BIT, drawing, writes, writes, 0},
        {0, VK_SUBPASS_EXTERNAL, drawing, VK_PIPELINE_STAGE_TRANSFER_BIT, writes, VK_ACCESS_TRANSFER_READ_BIT, 0}};
    const VkRenderPassCreateInfo pass = {
        VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, NULL, 0, 2, uses, 1, &subpass, 2, order};
    CHECK(vkCreateRenderPass(r->device, &pass, NULL, &r->pass));
    const VkImageView views[] = {r->attachments[0].view, r->attachments[1].view};
    const VkFramebufferCreateInfo framebuffer = {
        VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, NULL, 0, r->pass, 2, views, SIDE, SIDE, 1};
    CHECK(vkCreateFramebuffer(r->device, &framebuffer, NULL, &r->framebuffer));
}

static VkPipelineShaderStageCreateInfo load_stage(const renderer *r, VkShaderStageFlagBits stage, const uint32_t *words,
                                                  size_t size) {
    VkPipelineShaderStageCreateInfo made = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = stage,
                                            .pName = "main"};
    const VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, size, words};
    CHECK(vkCreateShaderModule(r->device, &code, NULL, &made.module));
    return made;
}

static void make_pipeline(renderer *r) {
    const VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    CHECK(vkCreatePipelineLayout(r->device, &layout, NULL, &r->layout));
    const VkPipelineShaderStageCreateInfo stages[] = {
        load_stage(r, VK_SHADER_STAGE_VERTEX_BIT, surface_vert, sizeof surface_vert),
        load_stage(r, VK_SHADER_STAGE_FRAGMENT_BIT, surface_frag, sizeof surface_frag)};
    const VkVertexInputBindingDescription vertex = {0, 6 * sizeof(float), VK_VERTEX_INPUT_RATE_VERTEX};
    const VkVertexInputAttributeDescription parts[] = {{0, 0, VK_FORMAT_R32G32B32_SFLOAT, 0},
                                                       {1, 0, VK_FORMAT_R32G32B32_SFLOAT, 3 * sizeof(float)}};
    const VkPipelineVertexInputStateCreateInfo input = {
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, NULL, 0, 1, &vertex, 2, parts};
    const VkPipelineInputAssemblyStateCreateInfo assembly = {
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkViewport whole = {0, 0, SIDE, SIDE, 0, 1};
    const VkRect2D area = {{0, 0}, {SIDE, SIDE}};
    const VkPipelineViewportStateCreateInfo viewport = {
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, NULL, 0, 1, &whole, 1, &area};
    const VkPipelineRasterizationStateCreateInfo raster = {VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                                                           .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples = {VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                          .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineDepthStencilStateCreateInfo depth = {VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                                                         .depthTestEnable = VK_TRUE, VK_TRUE, VK_COMPARE_OP_LESS};
    const VkPipelineColorBlendAttachmentState rgba = {.colorWriteMask = 15};
    const VkPipelineColorBlendStateCreateInfo blend = {VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                       .attachmentCount = 1, &rgba};
    const VkGraphicsPipelineCreateInfo info = {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                               .stageCount = 2,
                                               stages,
                                               &input,
                                               &assembly,
                                               NULL,
                                               &viewport,
                                               &raster,
                                               &samples,
                                               &depth,
                                               &blend,
                                               NULL,
                                               r->layout,
                                               r->pass};
    CHECK(vkCreateGraphicsPipelines(r->device, VK_NULL_HANDLE, 1, &info, NULL, &r->pipeline));
    for (int i = 0; i < 2; ++i) vkDestroyShaderModule(r->device, stages[i].module, NULL);
}

void renderer_open(renderer *r) {
    *r = (renderer){0};
    open_device(r);
    make_pass(r);
    make_pipeline(r);
}

void renderer_close(const renderer *r) {
    vkDestroyPipeline(r->device, r->pipeline, NULL);
    vkDestroyPipelineLayout(r->device, r->layout, NULL);
    vkDestroyFramebuffer(r->device, r->framebuffer, NULL);
    vkDestroyRenderPass(r->device, r->pass, NULL);
    for (int i = 0; i < 2; ++i) {
        vkDestroyImageView(r->device, r->attachments[i].view, NULL);
        vkDestroyImage(r->device, r->attachments[i].image, NULL);
        vkFreeMemory(r->device, r->attachments[i].memory, NULL);
    }
    vkDestroyCommandPool(r->device, r->pool, NULL);
    vkDestroyDevice(r->device, NULL);
    vkDestroyInstance(r->instance, NULL);
}

/* ---- Buffers ---- */

buffer buffer_create(const renderer *r, size_t size, VkBufferUsageFlags usage, VkMemoryPropertyFlags properties) {
    buffer made = {0};
    usage |= VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, usage};
    CHECK(vkCreateBuffer(r->device, &info, NULL, &made.buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(r->device, made.buffer, &needs);
    made.memory = allocate(r, needs, properties);
    CHECK(vkBindBufferMemory(r->device, made.buffer, made.memory, 0));
    if ((properties & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) != 0)
        CHECK(vkMapMemory(r->device, made.memory, 0, VK_WHOLE_SIZE, 0, &made.mapped));
    return made;
}

void buffer_destroy(const renderer *r, buffer b) {
    vkDestroyBuffer(r->device, b.buffer, NULL);
    vkFreeMemory(r->device, b.memory, NULL);
}

/* ---- Commands ---- */

VkCommandBuffer commands_begin(const renderer *r) {
    const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, r->pool,
                                              VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands = NULL;
    CHECK(vkAllocateCommandBuffers(r->device, &info, &commands));
    CHECK(vkBeginCommandBuffer(commands, &begin));
    return commands;
}

void commands_submit(const renderer *r, VkCommandBuffer commands) {
    const VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, &commands};
    CHECK(vkEndCommandBuffer(commands));
    CHECK(vkQueueSubmit(r->queue, 1, &info, VK_NULL_HANDLE));
}

void record_barrier(VkCommandBuffer commands, VkPipelineStageFlags from_stages, VkAccessFlags from_access,
                    VkPipelineStageFlags to_stages, VkAccessFlags to_access) {
    const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, from_access, to_access};
    vkCmdPipelineBarrier(commands, from_stages, to_stages, 0, 1, &barrier, 0, NULL, 0, NULL);
}

void record_picture_start(const renderer *r, VkCommandBuffer commands) {
    const VkClearValue clear[] = {{.color = {{0, 0, 0, 1}}}, {.depthStencil = {1, 0}}};
    const VkRenderPassBeginInfo info = {
        VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, NULL, r->pass, r->framebuffer, {{0, 0}, {SIDE, SIDE}}, 2, clear};
    vkCmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, r->pipeline);
}

void record_picture_end(const renderer *r, VkCommandBuffer commands, buffer pixels, size_t offset) {
    const VkBufferImageCopy region = {offset, .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                      .imageExtent = {SIDE, SIDE, 1}};
    vkCmdEndRenderPass(commands);
    vkCmdCopyImageToBuffer(commands, r->attachments[0].image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, pixels.buffer, 1,
                           &region);
    record_barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                   VK_ACCESS_HOST_READ_BIT);
}
