#include "vulkan/queue.h"

enum { MOST_USES = 32 }; /* of one batch */

osd_status osd_vulkan_queue_open(osd_vulkan *v, osd_error *error) {
    const char *const action = "make a command buffer";
    VkDevice device = v->handles.device;
    VkCommandPool pool = VK_NULL_HANDLE;
    const VkCommandPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                               VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                               v->handles.queue_family};
    OSD_TRY(osd_vulkan_check(v->api.CreateCommandPool(device, &pool_info, NULL, &pool), action, error));
    v->command_pool = pool;
    for (osd_vulkan_batch *batch = v->batches; batch < v->batches + OSD_VULKAN_BATCHES; ++batch) {
        const VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, pool,
                                                      VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
        const VkFenceCreateInfo fence_info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
        VkFence fence = VK_NULL_HANDLE;
        OSD_TRY(osd_vulkan_check(v->api.AllocateCommandBuffers(device, &commands, &batch->commands), action, error));
        OSD_TRY(osd_vulkan_check(v->api.CreateFence(device, &fence_info, NULL, &fence), action, error));
        batch->fence = fence;
    }
    return OSD_OK;
}

void osd_vulkan_queue_close(osd_vulkan *v) {
    osd_vulkan_queue_finish(v, NULL);
    for (uint32_t i = 0; i < OSD_VULKAN_BATCHES; ++i) v->api.DestroyFence(v->handles.device, v->batches[i].fence, NULL);
    v->api.DestroyCommandPool(v->handles.device, v->command_pool, NULL);
}

static bool note(osd_vulkan *v, VkResult result) {
    if (v->failure == VK_SUCCESS) v->failure = result;
    return v->failure == VK_SUCCESS;
}

static osd_status report(const osd_vulkan *v, osd_error *error) {
    return osd_vulkan_check(v->failure, "run its commands", error);
}

/* A lost device ends every wait. */
static void await(osd_vulkan *v, osd_vulkan_batch *batch) {
    if (batch->is_pending) note(v, v->api.WaitForFences(v->handles.device, 1, &batch->fence, VK_TRUE, UINT64_MAX));
    batch->is_pending = false;
}

static void submit(osd_vulkan *v) {
    osd_vulkan_batch *batch = &v->batches[v->batch];
    if (v->batch_uses == 0) return;
    v->batch_uses = 0, v->batch = (v->batch + 1) % OSD_VULKAN_BATCHES;
    /* So that the host can read the staging buffer, and a host's later commands need no barrier from ours. */
    const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                     VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
                                     VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    v->api.CmdPipelineBarrier(batch->commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT,
                              VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL,
                              0, NULL);
    const VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                               .pCommandBuffers = &batch->commands};
    batch->is_pending = note(v, v->api.EndCommandBuffer(batch->commands)) &&
                        note(v, v->api.ResetFences(v->handles.device, 1, &batch->fence)) &&
                        note(v, v->api.QueueSubmit(v->handles.queue, 1, &info, batch->fence));
}

osd_status osd_vulkan_queue_commands(osd_vulkan *v, VkCommandBuffer *out, osd_error *error) {
    osd_vulkan_batch *batch = &v->batches[v->batch];
    const VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    await(v, batch);
    if (v->batch_uses == 0 && v->failure == VK_SUCCESS) note(v, v->api.BeginCommandBuffer(batch->commands, &info));
    v->batch_uses += v->failure == VK_SUCCESS;
    *out = batch->commands;
    return report(v, error);
}

osd_status osd_vulkan_queue_feed(osd_vulkan *v, osd_error *error) {
    const osd_vulkan_batch *last = &v->batches[(v->batch + OSD_VULKAN_BATCHES - 1) % OSD_VULKAN_BATCHES];
    const bool is_busy = last->is_pending && v->api.GetFenceStatus(v->handles.device, last->fence) == VK_NOT_READY;
    if (!is_busy || v->batch_uses >= MOST_USES) submit(v);
    return report(v, error);
}

osd_status osd_vulkan_queue_finish(osd_vulkan *v, osd_error *error) {
    submit(v);
    for (uint32_t i = 0; i < OSD_VULKAN_BATCHES; ++i) await(v, &v->batches[i]);
    v->staged_bytes = 0;
    OSD_TRY(report(v, error));
    if (v->mapped == NULL || *v->mapped == 0) return OSD_OK;
    if (error != NULL) *v->mapped = 0; /* a caller that takes no error leaves it for one that does */
    return OSD_FAIL(error, OSD_ERROR_LIMIT, "%s cut a shader's loops short, so this mesh needs another device",
                    v->properties.deviceName);
}
