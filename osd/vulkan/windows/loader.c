#include "vulkan/loader.h"

#include <windows.h>

osd_vulkan_loader osd_vulkan_open_loader(void) {
    HMODULE library = LoadLibraryExW(L"vulkan-1.dll", NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    return library != NULL ? (osd_vulkan_loader)(osd_vulkan_function)GetProcAddress(library, "vkGetInstanceProcAddr")
                           : NULL;
}
