/* Recording into a host's command buffer, which Vulkan's backend takes as the queue for that one call. */
#include "device/tessellator.h"

#include <osd/vulkan.h>

static osd_status queue_of(const osd_device *device, osd_vulkan_commands commands, osd_device *out, osd_error *error) {
    if (device->ops != &osd_vulkan_backend)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the %s backend cannot record Vulkan commands", device->ops->name);
    if (commands == NULL) return OSD_FAIL(error, OSD_ERROR_INPUT, "the command buffer is NULL");
    *out = *device;
    out->desc.queue = (uintptr_t)commands;
    return OSD_OK;
}

osd_status osd_vulkan_evaluator_record(osd_device_evaluator *evaluator, const osd_device_frame *frame,
                                       osd_vulkan_commands commands, osd_error *error) {
    OSD_REQUIRE(evaluator, error);
    osd_device queue;
    OSD_TRY(queue_of(evaluator->device, commands, &queue, error));
    return osd_device_evaluator_run_in(&queue, evaluator, frame, error);
}

osd_status osd_vulkan_tessellator_record(osd_tessellator *tessellator, const osd_tessellation_frame *frame,
                                         osd_vulkan_commands commands, osd_error *error) {
    OSD_REQUIRE(tessellator, error);
    osd_device queue;
    OSD_TRY(queue_of(tessellator->device, commands, &queue, error));
    return osd_tessellator_run_in(&queue, tessellator, frame, error);
}
