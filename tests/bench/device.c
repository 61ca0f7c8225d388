#include "device.h"

#include "app/output.h"
#include "floor.h"

#include <stdlib.h>
#include <string.h>

#ifdef BENCH_HAS_CUDA
static osd_status check(app_job *job, const char *failure) {
    return failure == NULL ? OSD_OK : app_fail(&job->error, OSD_ERROR_DEVICE, "CUDA: %s", failure);
}
#define ON_GPU(job, call) (bench_on_gpu(job) ? check(job, call) : OSD_OK)
#else
#define ON_GPU(job, call) ((void)(job), OSD_OK)
#endif

osd_device *bench_vulkan;

static osd_status open_vulkan(app_job *job, osd_cuda_device_info *info) {
    const osd_device_desc desc = {sizeof desc, OSD_BACKEND_VULKAN, .index = job->options.device};
    osd_device_info found = {.struct_size = sizeof found};
    APP_TRY(osd_device_create(job->context, &desc, &bench_vulkan, &job->error));
    APP_TRY(osd_device_describe(bench_vulkan, &found, &job->error));
    memcpy(info->name, found.name, sizeof info->name);
    return OSD_OK;
}

void bench_device_close(void) { osd_device_destroy(bench_vulkan), bench_vulkan = NULL; }

bool bench_device_choose_cuda(app_job *job, const char *name) {
    osd_cuda_device_info info = {.struct_size = sizeof info};
    for (uint32_t index = 0; osd_cuda_device_describe(index, &info, NULL) == OSD_OK; ++index)
        if (strcmp(info.name, name) == 0) return job->options.backend = APP_CUDA, job->options.device = index, true;
    return false;
}

osd_status bench_device_open(app_job *job, osd_cuda_device_info *info) {
    app_options *options = &job->options;
    if (options->backend == APP_REFERENCE)
        return app_fail(&job->error, OSD_ERROR_INPUT, "the reference is not timed; choose cpu, cuda or vulkan");
    if (bench_on_vulkan(job)) return open_vulkan(job, info);
    if (options->backend == APP_AUTO)
        options->backend = osd_cuda_device_describe(options->device, info, NULL) == OSD_OK ? APP_CUDA : APP_CPU;
    snprintf(info->name, sizeof info->name, "CPU, %u threads", osd_context_thread_count(job->context));
    if (bench_on_gpu(job)) APP_TRY(osd_cuda_device_describe(options->device, info, &job->error));
    return ON_GPU(job, bench_gpu_use(options->device));
}

osd_status bench_device_create(app_job *job, osd_cuda_device_info *info, osd_device **out) {
    APP_TRY(bench_device_open(job, info));
    const osd_device_desc desc = {sizeof desc, app_library_backend(job->options.backend), .index = job->options.device};
    *out = bench_vulkan;
    return *out != NULL ? OSD_OK : osd_device_create(job->context, &desc, out, &job->error);
}

osd_status bench_device_wait(app_job *job) {
    if (bench_on_vulkan(job)) return osd_device_wait(bench_vulkan, &job->error);
    return ON_GPU(job, bench_gpu_wait());
}

osd_status bench_buffer_create(app_job *job, size_t count, const float *values, bench_buffer *out) {
    const size_t size = count * sizeof(float), padded = (size / 64 + 1) * 64;
    *out = (bench_buffer){.count = count};
    if (bench_on_vulkan(job)) {
        APP_TRY(osd_buffer_create(bench_vulkan, padded, &out->vulkan, &job->error));
        out->data = (float *)(uintptr_t)out->vulkan.handle; // NOLINT(performance-no-int-to-ptr)
        return osd_buffer_write(bench_vulkan, &out->vulkan, 0, values, values != NULL ? size : 0, &job->error);
    }
    if (bench_on_gpu(job)) {
        APP_TRY(osd_cuda_buffer_create(job->context, job->options.device, padded, &out->cuda, &job->error));
        out->data = osd_cuda_buffer_data(out->cuda);
        return values != NULL ? osd_cuda_buffer_write(out->cuda, 0, values, size, NULL, &job->error) : OSD_OK;
    }
    out->data = aligned_alloc(64, padded);
    if (out->data == NULL) return app_fail(&job->error, OSD_ERROR_MEMORY, "the output does not fit in memory");
    if (values != NULL) memcpy(out->data, values, size);
    return OSD_OK;
}

void bench_buffer_destroy(bench_buffer *buffer) {
    if (buffer->cuda == NULL && buffer->vulkan.handle == 0) free(buffer->data);
    osd_buffer_destroy(bench_vulkan, &buffer->vulkan);
    osd_cuda_buffer_destroy(buffer->cuda);
    *buffer = (bench_buffer){0};
}

osd_status bench_buffer_read(app_job *job, const bench_buffer *buffer, float *out) {
    const size_t size = buffer->count * sizeof(float);
    if (bench_on_vulkan(job)) return osd_buffer_read(bench_vulkan, &buffer->vulkan, 0, out, size, &job->error);
    if (buffer->cuda != NULL) return osd_cuda_buffer_read(buffer->cuda, 0, out, size, NULL, &job->error);
    memcpy(out, buffer->data, size);
    return OSD_OK;
}

static osd_status fill_from_host(app_job *job, const bench_buffer *buffer) {
    const size_t size = buffer->count * sizeof(float);
    void *bytes = malloc(size + 1);
    if (bytes == NULL) return app_fail(&job->error, OSD_ERROR_MEMORY, "the output does not fit in memory");
    const osd_status status =
        osd_buffer_write(bench_vulkan, &buffer->vulkan, 0, memset(bytes, 0xFF, size), size, &job->error);
    free(bytes);
    return status;
}

osd_status bench_buffer_fill(app_job *job, const bench_buffer *buffer) {
    if (bench_on_vulkan(job)) return fill_from_host(job, buffer);
    if (buffer->cuda == NULL) memset(buffer->data, 0xFF, buffer->count * sizeof(float));
    return ON_GPU(job, bench_gpu_fill(buffer->data, buffer->count));
}

osd_status bench_buffer_fill_rows(app_job *job, const bench_buffer *buffer, uint32_t width, uint32_t stride) {
    if (width == stride) return bench_buffer_fill(job, buffer);
    for (size_t i = 0; buffer->cuda == NULL && i < buffer->count; i += stride)
        memset(buffer->data + i, 0xFF, width * sizeof(float));
    return ON_GPU(job, bench_gpu_fill_rows(buffer->data, buffer->count, width, stride));
}
