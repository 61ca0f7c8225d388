#include "vulkan/open.h"

#include "vulkan/dispatch.h"
#include "vulkan/instance.h"
#include "vulkan/memory.h"
#include "vulkan/queue.h"

static osd_status adopt_handles(osd_vulkan *v, const osd_vulkan_device_desc *host, osd_error *error) {
    v->handles = *host;
    OSD_TRY(osd_vulkan_find_instance_calls(&v->api, host->loader, host->instance, error));
    const char *lack = osd_vulkan_lack(&v->api, host->physical_device);
    return lack == NULL ? OSD_OK : OSD_FAIL(error, OSD_ERROR_UNAVAILABLE, "the Vulkan device lacks %s", lack);
}

static void read_limits(osd_vulkan *v) {
    VkPhysicalDeviceDriverProperties driver = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceMaintenance3Properties sizes = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES,
                                                    .pNext = &driver};
    VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &sizes};
    v->api.GetPhysicalDeviceProperties2(v->handles.physical_device, &all);
    v->api.GetPhysicalDeviceMemoryProperties(v->handles.physical_device, &v->memory_types);
    v->properties = all.properties;
    v->most_allocation_bytes = sizes.maxMemoryAllocationSize & ~(uint64_t)0xFFFF; /* which leaves room for padding */
    v->cuts_loops = driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
}

static osd_status make_objects(osd_vulkan *v, osd_error *error) {
    read_limits(v);
    OSD_TRY(osd_vulkan_queue_open(v, error));
    OSD_TRY(osd_vulkan_staging_open(v, error));
    return osd_vulkan_pipelines_open(v, error);
}

static void free_state(osd_vulkan *v) {
    if (v->owns_handles) osd_vulkan_destroy_handles(v);
    osd_monitor_close(&v->monitor);
    osd_pool_free(v->pool);
}

void osd_vulkan_close(osd_device *device) {
    osd_vulkan *v = osd_vulkan_of(device);
    osd_vulkan_queue_close(v);
    osd_vulkan_pipelines_close(v);
    osd_vulkan_free(v, &v->staging);
    free_state(v);
}

static osd_status open_on(osd_device *device, const osd_vulkan_device_desc *host, osd_error *error) {
    osd_pool pool = {.context = device->pool.context};
    osd_vulkan *v = OSD_NEW_ZEROED(&pool, osd_vulkan, 1);
    if (v == NULL) return OSD_NO_MEMORY(error);
    v->pool = pool, v->owns_handles = host == NULL;
    osd_monitor_open(&v->monitor);
    osd_status status =
        host != NULL ? adopt_handles(v, host, error) : osd_vulkan_create_handles(v, device->desc.index, error);
    if (status == OSD_OK) status = osd_vulkan_find_device_calls(&v->api, v->handles.device, error);
    if (status != OSD_OK) {
        free_state(v);
        return status;
    }
    device->state = (struct osd_device_state *)(void *)v;
    status = make_objects(v, error);
    if (status != OSD_OK) osd_vulkan_close(device);
    return status;
}

osd_status osd_vulkan_open(osd_device *device, osd_error *error) {
    if (device->desc.queue == 0) return open_on(device, NULL, error);
    return OSD_FAIL(error, OSD_ERROR_INPUT, "queue must be 0 for Vulkan; osd_vulkan_device_create takes a host's");
}

osd_status osd_vulkan_device_create(osd_context *context, const osd_vulkan_device_desc *desc, osd_device **out,
                                    osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(context, error);
    osd_vulkan_device_desc d;
    OSD_TRY(OSD_STRUCT_READ(osd_vulkan_device_desc, queue, &d, desc, error));
    if (d.loader == NULL || d.instance == NULL || d.physical_device == NULL || d.device == NULL || d.queue == NULL)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the loader, the instance, a device or the queue is NULL");
    osd_pool pool = {.context = context};
    osd_device *device = OSD_NEW(&pool, osd_device, 1);
    if (device == NULL) return OSD_NO_MEMORY(error);
    *device = (osd_device){.pool = pool, .ops = &osd_vulkan_backend, .desc = {.backend = OSD_BACKEND_VULKAN}};
    const osd_status status = open_on(device, &d, error);
    if (status != OSD_OK) osd_pool_free(device->pool);
    *out = status == OSD_OK ? device : NULL;
    return status;
}
