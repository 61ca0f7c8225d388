/* Stands in for this folder in a build without Vulkan, so that a program links and runs against either build. */
#include "plan/backend.h"

#include <osd/vulkan.h>

// NOLINTBEGIN(misc-unused-parameters): the signatures are the header's

static osd_status absent(osd_error *error) {
    return OSD_FAIL(error, OSD_ERROR_UNAVAILABLE, "no usable Vulkan device: this build of Osier has no Vulkan");
}

static osd_status open_device(osd_device *device, osd_error *error) { return absent(error); }

const osd_backend_ops osd_vulkan_backend = {.name = "vulkan", .open = open_device};

osd_status osd_vulkan_device_create(osd_context *context, const osd_vulkan_device_desc *desc, osd_device **out,
                                    osd_error *error) {
    if (out != NULL) *out = NULL;
    return absent(error);
}

uint64_t osd_vulkan_buffer_handle(const osd_device *device, osd_vulkan_buffer buffer) { return 0; }
osd_vulkan_buffer osd_vulkan_buffer_object(const osd_device *device, const osd_buffer *buffer) { return NULL; }

osd_status osd_vulkan_tables_indices(osd_device *device, const osd_tables *tables, osd_order order, const osd_view *out,
                                     osd_error *error) {
    return absent(error);
}

// NOLINTEND(misc-unused-parameters)
