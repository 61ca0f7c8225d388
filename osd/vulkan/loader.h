/* Opening the system's Vulkan loader at run time, so that a machine without one still loads the library. */
#ifndef OSD_VULKAN_LOADER_H
#define OSD_VULKAN_LOADER_H

#include <osd/vulkan.h>

/* Its vkGetInstanceProcAddr, or NULL. It stays loaded. */
osd_vulkan_loader osd_vulkan_open_loader(void);

#endif
