/* CUDA's table of operations. A buffer's handle is its device pointer, and a queue is a stream. */
#include "device.h"
#include "evaluator.h"
#include "indices.h"
#include "tessellate.h"

#include <string.h>

// NOLINTBEGIN(performance-no-int-to-ptr)
static cudaStream_t stream_of(const osd_device *device) { return (cudaStream_t)(uintptr_t)device->desc.queue; }
static char *address_of(const osd_buffer *buffer) { return (char *)(uintptr_t)buffer->handle; }
// NOLINTEND(performance-no-int-to-ptr)

static osd_status open_device(osd_device *device, osd_error *error) {
    return osd_cuda_check_device(device->desc.index, error);
}

static osd_status describe(const osd_device *device, osd_device_info *out, osd_error *error) {
    osd_cuda_device_info info = {.struct_size = sizeof info};
    OSD_TRY(osd_cuda_device_describe(device->desc.index, &info, error));
    out->free_bytes = info.free_bytes;
    memcpy(out->name, info.name, sizeof out->name);
    return OSD_OK;
}

static osd_status wait_for_stream(osd_device *device, osd_error *error) {
    return osd_cuda_stream_wait(device->desc.index, stream_of(device), error);
}

static osd_status allocate(osd_device *device, osd_buffer *buffer, osd_error *error) {
    osd_cuda_scope scope;
    void *memory = NULL;
    OSD_TRY(osd_cuda_push_device(device->desc.index, &scope, error));
    const osd_status status =
        osd_cuda_check(cudaMalloc(&memory, (size_t)buffer->size_bytes), "allocate a buffer", error);
    buffer->handle = (uintptr_t)memory;
    return osd_cuda_pop_device(scope, status);
}

static void release(osd_device *device, const osd_buffer *buffer) {
    osd_cuda_free(device->desc.index, address_of(buffer));
}

static osd_status copy(const osd_device *device, void *to, const void *from, size_t size, osd_error *error) {
    osd_cuda_scope scope;
    OSD_TRY(osd_cuda_push_device(device->desc.index, &scope, error));
    return osd_cuda_pop_device(scope, osd_cuda_copy(to, from, size, stream_of(device), error));
}

static osd_status write_buffer(osd_device *device, const osd_buffer *buffer, uint64_t offset, const void *host,
                               size_t size, osd_error *error) {
    return copy(device, address_of(buffer) + offset, host, size, error);
}

static osd_status read_buffer(osd_device *device, const osd_buffer *buffer, uint64_t offset, void *host, size_t size,
                              osd_error *error) {
    return copy(device, host, address_of(buffer) + offset, size, error);
}

static osd_status load(osd_device *device, osd_plans *plans, osd_loaded_plans **out, osd_error *error) {
    osd_cuda_evaluator *evaluator = NULL;
    const osd_status status = osd_cuda_load(plans, device->desc.index, &evaluator, error);
    *out = (osd_loaded_plans *)evaluator;
    return status;
}

static void unload(osd_loaded_plans *loaded) { osd_cuda_evaluator_destroy((osd_cuda_evaluator *)loaded); }

static osd_status run(osd_device *device, osd_loaded_plans *loaded, const osd_device_frame *frame, osd_error *error) {
    return osd_cuda_run((osd_cuda_evaluator *)loaded, frame, stream_of(device), error);
}

static osd_status transpose(osd_device *device, osd_loaded_plans *loaded, const osd_device_gradient *gradient,
                            osd_error *error) {
    return osd_cuda_run_backwards((osd_cuda_evaluator *)loaded, gradient, stream_of(device), error);
}

static osd_status write_indices(osd_device *device, const osd_index_job *job, const osd_buffer *out, osd_error *error) {
    osd_cuda_scope scope;
    OSD_TRY(osd_cuda_push_device(device->desc.index, &scope, error));
    return osd_cuda_pop_device(
        scope, osd_cuda_write_indices(*job, (uint32_t *)(void *)address_of(out), stream_of(device), error));
}

static size_t tessellation_room(const osd_device *device, const osd_tess_job *job) {
    (void)device;
    return osd_cuda_tessellation_room(job);
}

static osd_status tessellate(osd_device *device, const osd_tess_job *job, osd_error *error) {
    osd_cuda_scope scope;
    OSD_TRY(osd_cuda_push_device(device->desc.index, &scope, error));
    const cudaError_t result = osd_enqueue_tessellation(job, stream_of(device));
    return osd_cuda_pop_device(scope, osd_cuda_check(result, "launch a kernel", error));
}

const osd_backend_ops osd_cuda_backend = {.name = "cuda",
                                          .runs_grids = true,
                                          .open = open_device,
                                          .describe = describe,
                                          .wait = wait_for_stream,
                                          .allocate = allocate,
                                          .release = release,
                                          .write = write_buffer,
                                          .read = read_buffer,
                                          .load = load,
                                          .unload = unload,
                                          .run = run,
                                          .transpose = transpose,
                                          .write_indices = write_indices,
                                          .tessellation_room = tessellation_room,
                                          .tessellate = tessellate,
                                          .unfolded_levels = 11};
