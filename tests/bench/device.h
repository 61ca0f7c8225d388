/* Where a benchmark runs: memory, waiting and the write floor, on the CPU or on the GPU. */
#ifndef OSD_BENCH_DEVICE_H
#define OSD_BENCH_DEVICE_H

#include "app/options.h"

#include <osd/cuda.h>

typedef struct bench_buffer {
    float *data;
    size_t count;
    osd_cuda_buffer *cuda; /* NULL elsewhere */
    osd_buffer vulkan;     /* empty elsewhere */
} bench_buffer;

static inline bool bench_on_gpu(const app_job *job) { return job->options.backend == APP_CUDA; }

static inline bool bench_on_vulkan(const app_job *job) { return job->options.backend == APP_VULKAN; }

extern osd_device *bench_vulkan; /* once it has been opened */

/* Turns --backend auto into cpu or cuda, starts the device, and names it. */
osd_status bench_device_open(app_job *job, osd_cuda_device_info *info);
void bench_device_close(void);
/* Opens it, and gives the library's device for it. Destroy that after the buffers, in place of closing. */
osd_status bench_device_create(app_job *job, osd_cuda_device_info *info, osd_device **out);
/* Changes the options from Vulkan to CUDA, if CUDA has a device of this name. */
bool bench_device_choose_cuda(app_job *job, const char *name);
osd_status bench_device_wait(app_job *job);

/* `values` may be NULL. */
osd_status bench_buffer_create(app_job *job, size_t count, const float *values, bench_buffer *out);
void bench_buffer_destroy(bench_buffer *buffer);
osd_status bench_buffer_read(app_job *job, const bench_buffer *buffer, float *out);
/* Writes NaN over the whole buffer as fast as the device can. This is the floor, and also shows unwritten output.
 * On Vulkan it is a copy from the host, which serves only the second end. */
osd_status bench_buffer_fill(app_job *job, const bench_buffer *buffer);
/* The same for the first `width` floats of every `stride`. */
osd_status bench_buffer_fill_rows(app_job *job, const bench_buffer *buffer, uint32_t width, uint32_t stride);

#endif
