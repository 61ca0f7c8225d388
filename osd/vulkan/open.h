/* Opening and closing a device. */
#ifndef OSD_VULKAN_OPEN_H
#define OSD_VULKAN_OPEN_H

#include "plan/backend.h"

/* On handles of our own, for the device's index. */
osd_status osd_vulkan_open(osd_device *device, osd_error *error);
void osd_vulkan_close(osd_device *device);

#endif
