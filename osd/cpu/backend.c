/* The CPU's table of operations. Its buffers are the context's memory, and its queue is always empty. */
#include "cpu/evaluator.h"
#include "cpu/tessellate.h"

#include <stdio.h>
#include <string.h>

static char *address_of(const osd_buffer *buffer) {
    return (char *)(uintptr_t)buffer->handle; // NOLINT(performance-no-int-to-ptr)
}

static osd_status succeed(osd_device *device, osd_error *error) {
    (void)device, (void)error;
    return OSD_OK;
}

static osd_status describe(const osd_device *device, osd_device_info *out, osd_error *error) {
    (void)error;
    const uint64_t limit = osd_context_limit_bytes(device->pool.context),
                   held = osd_context_held_bytes(device->pool.context);
    out->free_bytes = held < limit ? limit - held : 0;
    snprintf(out->name, sizeof out->name, "the CPU");
    return OSD_OK;
}

static osd_status allocate(osd_device *device, osd_buffer *buffer, osd_error *error) {
    buffer->allocation = (buffer->size_bytes + OSD_ALIGNMENT - 1) / OSD_ALIGNMENT * OSD_ALIGNMENT; /* its whole size */
    buffer->handle = (uintptr_t)osd_context_allocate(device->pool.context, (size_t)buffer->allocation);
    return buffer->handle != 0 ? OSD_OK : OSD_NO_MEMORY(error);
}

static void release(osd_device *device, const osd_buffer *buffer) {
    osd_context_release(device->pool.context, address_of(buffer), (size_t)buffer->allocation);
}

static osd_status write_buffer(osd_device *device, const osd_buffer *buffer, uint64_t offset, const void *host,
                               size_t size, osd_error *error) {
    memcpy(address_of(buffer) + offset, host, size);
    return succeed(device, error);
}

static osd_status read_buffer(osd_device *device, const osd_buffer *buffer, uint64_t offset, void *host, size_t size,
                              osd_error *error) {
    memcpy(host, address_of(buffer) + offset, size);
    return succeed(device, error);
}

static osd_status load(osd_device *device, osd_plans *plans, osd_loaded_plans **out, osd_error *error) {
    (void)device;
    osd_evaluator *evaluator = NULL;
    const osd_status status = osd_cpu_load(plans, &evaluator, error);
    *out = (osd_loaded_plans *)evaluator;
    return status;
}

static void unload(osd_loaded_plans *loaded) { osd_evaluator_destroy((osd_evaluator *)loaded); }

static osd_status run(osd_device *device, osd_loaded_plans *loaded, const osd_device_frame *frame, osd_error *error) {
    (void)device;
    return osd_cpu_run((osd_evaluator *)loaded, frame, error);
}

static osd_status transpose(osd_device *device, osd_loaded_plans *loaded, const osd_device_gradient *gradient,
                            osd_error *error) {
    (void)device;
    return osd_cpu_run_backwards((osd_evaluator *)loaded, gradient, error);
}

static osd_status tessellate(osd_device *device, const osd_tess_job *job, osd_error *error) {
    return osd_cpu_tessellate(device->pool.context, job, error);
}

const osd_backend_ops osd_cpu_backend = {.name = "cpu",
                                         .shares_host_memory = true,
                                         .runs_grids = true,
                                         .open = succeed,
                                         .describe = describe,
                                         .wait = succeed,
                                         .allocate = allocate,
                                         .release = release,
                                         .write = write_buffer,
                                         .read = read_buffer,
                                         .load = load,
                                         .unload = unload,
                                         .run = run,
                                         .transpose = transpose,
                                         .tessellate = tessellate,
                                         .unfolded_levels = 4};
