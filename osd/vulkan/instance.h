/* Choosing and creating a device, for a program that has no Vulkan of its own. */
#ifndef OSD_VULKAN_INSTANCE_H
#define OSD_VULKAN_INSTANCE_H

#include "vulkan/state.h"

/* Fills in the handles and the instance's calls. Devices are numbered from the likeliest to be fast: discrete ones,
 * integrated ones, and software last. After a failure too, osd_vulkan_destroy_handles frees what was made. */
osd_status osd_vulkan_create_handles(osd_vulkan *v, uint32_t index, osd_error *error);
void osd_vulkan_destroy_handles(const osd_vulkan *v);

/* What a device lacks for this backend, or NULL. */
const char *osd_vulkan_lack(const osd_vulkan_api *api, VkPhysicalDevice device);

#endif
