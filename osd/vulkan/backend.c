/* Vulkan's table of operations. A buffer's handle is its device address. A queue is a host's command buffer, which only
 * the recording calls set; 0 stands for our own. */
#include "vulkan/evaluator.h"
#include "vulkan/memory.h"
#include "vulkan/open.h"
#include "vulkan/queue.h"
#include "vulkan/tessellate.h"

#include <string.h>

static osd_vulkan *enter(const osd_device *device) {
    osd_monitor_enter(&osd_vulkan_of(device)->monitor);
    return osd_vulkan_of(device);
}

static osd_status leave(const osd_device *device, osd_status status) {
    osd_monitor_leave(&osd_vulkan_of(device)->monitor);
    return status;
}

static osd_status describe(const osd_device *device, osd_device_info *out, osd_error *error) {
    (void)error;
    const osd_vulkan *v = enter(device);
    out->free_bytes = osd_vulkan_free_bytes(v);
    memcpy(out->name, v->properties.deviceName, sizeof out->name);
    return leave(device, OSD_OK);
}

static osd_status finish(osd_device *device, osd_error *error) {
    return leave(device, osd_vulkan_queue_finish(enter(device), error));
}

/* ---- Buffers ---- */

static osd_vulkan_memory *memory_of(const osd_buffer *buffer) {
    return (osd_vulkan_memory *)(uintptr_t)buffer->allocation; // NOLINT(performance-no-int-to-ptr)
}

static osd_status allocate(osd_device *device, osd_buffer *buffer, osd_error *error) {
    osd_vulkan *v = enter(device);
    osd_vulkan_memory *memory = OSD_NEW(&v->pool, osd_vulkan_memory, 1);
    if (memory == NULL) return leave(device, OSD_NO_MEMORY(error));
    const osd_status status = osd_vulkan_allocate(v, buffer->size_bytes, memory, error);
    buffer->handle = memory->address, buffer->allocation = (uintptr_t)memory;
    if (status != OSD_OK) osd_pool_give_back(&v->pool, memory);
    return leave(device, status);
}

static void release(osd_device *device, const osd_buffer *buffer) {
    osd_vulkan *v = enter(device);
    osd_vulkan_queue_finish(v, NULL);
    osd_vulkan_free(v, memory_of(buffer));
    osd_pool_give_back(&v->pool, memory_of(buffer));
    leave(device, OSD_OK);
}

static osd_status check_own(const osd_buffer *buffer, osd_error *error) {
    if (buffer->allocation != 0) return OSD_OK;
    return OSD_FAIL(error, OSD_ERROR_INPUT, "on Vulkan, only a buffer from osd_buffer_create can be copied");
}

static osd_status write_buffer(osd_device *device, const osd_buffer *buffer, uint64_t offset, const void *host,
                               size_t size, osd_error *error) {
    OSD_TRY(check_own(buffer, error));
    osd_vulkan *v = enter(device);
    const osd_status status = osd_vulkan_write(v, memory_of(buffer)->buffer, offset, host, size, error);
    return leave(device, status == OSD_OK ? osd_vulkan_queue_finish(v, error) : status);
}

static osd_status read_buffer(osd_device *device, const osd_buffer *buffer, uint64_t offset, void *host, size_t size,
                              osd_error *error) {
    OSD_TRY(check_own(buffer, error));
    return leave(device, osd_vulkan_read(enter(device), memory_of(buffer)->buffer, offset, host, size, error));
}

uint64_t osd_vulkan_buffer_handle(const osd_device *device, osd_vulkan_buffer buffer) {
    if (device == NULL || device->ops != &osd_vulkan_backend || buffer == NULL) return 0;
    const VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL, buffer};
    return osd_vulkan_of(device)->api.GetBufferDeviceAddress(osd_vulkan_of(device)->handles.device, &info);
}

osd_vulkan_buffer osd_vulkan_buffer_object(const osd_device *device, const osd_buffer *buffer) {
    const bool is_own =
        device != NULL && device->ops == &osd_vulkan_backend && buffer != NULL && buffer->allocation != 0;
    return is_own ? memory_of(buffer)->buffer : NULL;
}

/* ---- Frames ---- */

static osd_status begin_recording(const osd_device *device, osd_recorder *out, osd_error *error) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    *out = (osd_recorder){osd_vulkan_of(device), .commands = (VkCommandBuffer)(uintptr_t)device->desc.queue};
    if (out->commands != NULL) return OSD_OK;
    const osd_status status = osd_vulkan_queue_commands(enter(device), &out->commands, error);
    return status == OSD_OK ? status : leave(device, status);
}

static osd_status end_recording(const osd_device *device, osd_error *error) {
    return device->desc.queue != 0 ? OSD_OK : leave(device, osd_vulkan_queue_feed(osd_vulkan_of(device), error));
}

static osd_status load(osd_device *device, osd_plans *plans, osd_loaded_plans **out, osd_error *error) {
    osd_vulkan_evaluator *evaluator = NULL;
    const osd_status status = osd_vulkan_load(enter(device), plans, &evaluator, error);
    *out = (osd_loaded_plans *)evaluator;
    return leave(device, status);
}

static void unload(osd_loaded_plans *loaded) { osd_vulkan_unload((osd_vulkan_evaluator *)loaded); }

static osd_status run(osd_device *device, osd_loaded_plans *loaded, const osd_device_frame *frame, osd_error *error) {
    osd_recorder recorder;
    OSD_TRY(begin_recording(device, &recorder, error));
    osd_record_frame(&recorder, (const osd_vulkan_evaluator *)loaded, frame);
    return end_recording(device, error);
}

static osd_status prepare_tessellation(osd_device *device, osd_error *error) {
    return leave(device, osd_vulkan_load_tessellation(enter(device), error));
}

static size_t tessellation_room(const osd_device *device, const osd_tess_job *job) {
    return osd_vulkan_tessellation_room(osd_vulkan_of(device), job);
}

static osd_status tessellate(osd_device *device, const osd_tess_job *job, osd_error *error) {
    osd_recorder recorder;
    OSD_TRY(begin_recording(device, &recorder, error));
    osd_record_tessellation(&recorder, job);
    return end_recording(device, error);
}

/* It has no `transpose`, since `load` refuses gradients. */
const osd_backend_ops osd_vulkan_backend = {.name = "vulkan",
                                            .open = osd_vulkan_open,
                                            .close = osd_vulkan_close,
                                            .describe = describe,
                                            .wait = finish,
                                            .allocate = allocate,
                                            .release = release,
                                            .write = write_buffer,
                                            .read = read_buffer,
                                            .load = load,
                                            .unload = unload,
                                            .run = run,
                                            .prepare_tessellation = prepare_tessellation,
                                            .tessellation_room = tessellation_room,
                                            .tessellate = tessellate,
                                            .unfolded_levels = 12};
