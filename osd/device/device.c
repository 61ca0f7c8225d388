/* The public calls on any backend. They check their arguments, and go on to its table of operations. */
#include "device/device.h"

#include <inttypes.h>

static const osd_backend_ops *const backends[] = {[OSD_BACKEND_CPU] = &osd_cpu_backend,
                                                  [OSD_BACKEND_CUDA] = &osd_cuda_backend,
                                                  [OSD_BACKEND_VULKAN] = &osd_vulkan_backend};

const char *osd_backend_name(osd_backend backend) {
    return (uint32_t)backend < OSD_COUNT_OF(backends) ? backends[backend]->name : NULL;
}

osd_status osd_device_create(osd_context *context, const osd_device_desc *desc, osd_device **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(context, error);
    osd_device_desc d = {0};
    if (desc != NULL) OSD_TRY(OSD_STRUCT_READ(osd_device_desc, queue, &d, desc, error));
    if (osd_backend_name(d.backend) == NULL || d.reserved != 0)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "backend or reserved is unknown");
    osd_pool pool = {.context = context};
    osd_device *device = OSD_NEW(&pool, osd_device, 1);
    if (device == NULL) return OSD_NO_MEMORY(error);
    *device = (osd_device){.pool = pool, .ops = backends[d.backend], .desc = d};
    const osd_status status = device->ops->open(device, error);
    if (status != OSD_OK) osd_pool_free(device->pool);
    *out = status == OSD_OK ? device : NULL;
    return status;
}

void osd_device_destroy(osd_device *device) {
    if (device == NULL) return;
    if (device->ops->close != NULL) device->ops->close(device);
    osd_pool_free(device->pool);
}

osd_status osd_device_describe(const osd_device *device, osd_device_info *out, osd_error *error) {
    OSD_REQUIRE(device, error);
    osd_device_info info = {.shares_host_memory = device->ops->shares_host_memory};
    OSD_TRY(device->ops->describe(device, &info, error));
    return OSD_STRUCT_WRITE(osd_device_info, name, &info, out, error);
}

osd_status osd_device_wait(osd_device *device, osd_error *error) {
    OSD_REQUIRE(device, error);
    return device->ops->wait(device, error);
}

/* ---- Buffers ---- */

osd_status osd_buffer_create(osd_device *device, uint64_t size_bytes, osd_buffer *out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = (osd_buffer){0};
    OSD_REQUIRE(device, error);
    if (size_bytes > SIZE_MAX / 2) return OSD_NO_MEMORY(error);
    osd_buffer made = {.size_bytes = size_bytes};
    if (size_bytes != 0) OSD_TRY(device->ops->allocate(device, &made, error));
    *out = made;
    return OSD_OK;
}

void osd_buffer_destroy(osd_device *device, osd_buffer *buffer) {
    if (device == NULL || buffer == NULL || buffer->handle == 0) return;
    device->ops->release(device, buffer);
    *buffer = (osd_buffer){0};
}

static osd_status check_copy(const osd_device *device, const osd_buffer *buffer, uint64_t offset, const void *host,
                             size_t size, osd_error *error) {
    if (device == NULL || buffer == NULL || (size != 0 && (host == NULL || buffer->handle == 0)))
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the device, the buffer or the host's memory is NULL");
    if (offset <= buffer->size_bytes && size <= buffer->size_bytes - offset) return OSD_OK;
    return OSD_FAIL(error, OSD_ERROR_INPUT, "%zu bytes at offset %" PRIu64 " do not fit in a buffer of %" PRIu64, size,
                    offset, buffer->size_bytes);
}

osd_status osd_buffer_write(osd_device *device, const osd_buffer *buffer, uint64_t offset_bytes, const void *host,
                            size_t size_bytes, osd_error *error) {
    OSD_TRY(check_copy(device, buffer, offset_bytes, host, size_bytes, error));
    return size_bytes != 0 ? device->ops->write(device, buffer, offset_bytes, host, size_bytes, error) : OSD_OK;
}

osd_status osd_buffer_read(osd_device *device, const osd_buffer *buffer, uint64_t offset_bytes, void *host,
                           size_t size_bytes, osd_error *error) {
    OSD_TRY(check_copy(device, buffer, offset_bytes, host, size_bytes, error));
    return size_bytes != 0 ? device->ops->read(device, buffer, offset_bytes, host, size_bytes, error) : OSD_OK;
}

/* ---- Evaluation ---- */

osd_status osd_device_evaluator_create(osd_device *device, const osd_tables *tables, const osd_evaluator_desc *desc,
                                       osd_device_evaluator **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(device, error);
    OSD_REQUIRE(tables, error);
    if (tables->info.method == OSD_METHOD_GRIDS && !device->ops->runs_grids)
        return OSD_FAIL(error, OSD_ERROR_UNAVAILABLE, "the %s backend cannot refine by grids; choose another method",
                        device->ops->name);
    osd_plans *plans = NULL;
    OSD_TRY(osd_plans_create(tables, desc, &plans, error));
    osd_device_evaluator made = {
        {.context = tables->pool.context}, device, .limits = osd_frame_limits_of(&plans->forward)};
    OSD_TRY(device->ops->load(device, plans, &made.loaded, error));
    *out = OSD_NEW(&made.pool, osd_device_evaluator, 1);
    if (*out == NULL) {
        osd_device_evaluator_destroy(&made);
        return OSD_NO_MEMORY(error);
    }
    **out = made;
    return OSD_OK;
}

void osd_device_evaluator_destroy(osd_device_evaluator *evaluator) {
    if (evaluator == NULL) return;
    evaluator->device->ops->unload(evaluator->loaded);
    osd_pool_free(evaluator->pool);
}

osd_status osd_device_evaluator_run_in(osd_device *queue, osd_device_evaluator *evaluator,
                                       const osd_device_frame *frame, osd_error *error) {
    osd_device_frame f;
    OSD_TRY(OSD_STRUCT_READ(osd_device_frame, edit_values, &f, frame, error));
    OSD_TRY(osd_frame_validate(evaluator->limits, &f, error));
    return queue->ops->run(queue, evaluator->loaded, &f, error);
}

osd_status osd_device_evaluator_run(osd_device_evaluator *evaluator, const osd_device_frame *frame, osd_error *error) {
    OSD_REQUIRE(evaluator, error);
    return osd_device_evaluator_run_in(evaluator->device, evaluator, frame, error);
}

osd_status osd_device_evaluator_transpose(osd_device_evaluator *evaluator, const osd_device_gradient *gradient,
                                          osd_error *error) {
    OSD_REQUIRE(evaluator, error);
    osd_device_gradient g;
    OSD_TRY(OSD_STRUCT_READ(osd_device_gradient, cage, &g, gradient, error));
    OSD_TRY(osd_gradient_validate(evaluator->limits, &g, error));
    return evaluator->device->ops->transpose(evaluator->device, evaluator->loaded, &g, error);
}
