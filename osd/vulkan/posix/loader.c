#include "vulkan/loader.h"

#include <dlfcn.h>
#include <string.h>

osd_vulkan_loader osd_vulkan_open_loader(void) {
    void *library = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
    const void *symbol = library != NULL ? dlsym(library, "vkGetInstanceProcAddr") : NULL;
    osd_vulkan_loader loader = NULL;
    memcpy(&loader, &symbol, sizeof loader); /* ISO C has no cast for this */
    return loader;
}
