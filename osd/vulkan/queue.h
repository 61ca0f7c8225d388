/* Our own command buffers. The caller holds the device's monitor.
 *
 * A submission costs more than a small frame. So frames gather in one batch for as long as the device is busy. */
#ifndef OSD_VULKAN_QUEUE_H
#define OSD_VULKAN_QUEUE_H

#include "vulkan/state.h"

osd_status osd_vulkan_queue_open(osd_vulkan *v, osd_error *error);
/* Waits first. It takes a queue that failed to open. */
void osd_vulkan_queue_close(osd_vulkan *v);

/* The command buffer to record into next. */
osd_status osd_vulkan_queue_commands(osd_vulkan *v, VkCommandBuffer *out, osd_error *error);
/* Submits what is recorded if the device is idle, or if the batch is long enough. */
osd_status osd_vulkan_queue_feed(osd_vulkan *v, osd_error *error);
/* Submits all, and waits. Even after a failure, nothing of ours is then in use. */
osd_status osd_vulkan_queue_finish(osd_vulkan *v, osd_error *error);

#endif
