/* A small offscreen renderer, which stands for the host's own. It knows nothing of Osier, and exits on a failure. */
#ifndef EXAMPLE_RENDERER_H
#define EXAMPLE_RENDERER_H

#include <vulkan/vulkan.h>

enum { SIDE = 256, NO_GPU = 77 };

typedef struct renderer {
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    uint32_t queue_family;
    VkQueue queue;
    VkCommandPool pool;
    struct attachment {
        VkImage image;
        VkDeviceMemory memory;
        VkImageView view;
    } attachments[2]; /* colour and depth */
    VkRenderPass pass;
    VkFramebuffer framebuffer;
    VkPipelineLayout layout;
    VkPipeline pipeline; /* whose vertex is a position and then its normal */
} renderer;

typedef struct buffer {
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *mapped; /* if the host can see it */
} buffer;

void renderer_open(renderer *r);
void renderer_close(const renderer *r);

/* Every buffer also gets the two usages that Osier asks for. */
buffer buffer_create(const renderer *r, size_t size, VkBufferUsageFlags usage, VkMemoryPropertyFlags properties);
void buffer_destroy(const renderer *r, buffer b);

VkCommandBuffer commands_begin(const renderer *r);
void commands_submit(const renderer *r, VkCommandBuffer commands);
void record_barrier(VkCommandBuffer commands, VkPipelineStageFlags from_stages, VkAccessFlags from_access,
                    VkPipelineStageFlags to_stages, VkAccessFlags to_access);
/* Begins the render pass and binds the pipeline. */
void record_picture_start(const renderer *r, VkCommandBuffer commands);
/* Ends it, and copies its RGBA pixels to where the host can read them. */
void record_picture_end(const renderer *r, VkCommandBuffer commands, buffer pixels, size_t offset);

#endif
