/* Choosing a device, and turning CUDA's errors into ours. */
#ifndef OSD_CUDA_DEVICE_H
#define OSD_CUDA_DEVICE_H

#include "base/error.h"

#include <cuda_runtime_api.h>
#include <osd/cuda.h>

/* Records a failure, which `action` describes as in "cannot <action>", and never returns OSD_OK. */
osd_status osd_cuda_failure(cudaError_t result, const char *action, osd_error *error);

static inline osd_status osd_cuda_check(cudaError_t result, const char *action, osd_error *error) {
    return result == cudaSuccess ? OSD_OK : osd_cuda_failure(result, action, error);
}

/* Finds a call of the driver's. `function` points to a pointer to a function. */
osd_status osd_cuda_find_call(const char *name, void *function, osd_error *error);

/* Whether there is such a device. It starts nothing. */
osd_status osd_cuda_check_device(uint32_t device, osd_error *error);

typedef struct osd_cuda_scope {
    bool pushed; /* false if the caller's own context was on the device, and so is used */
} osd_cuda_scope;

/* Makes `device` current, and touches no other. Every call of the CUDA runtime that needs a context, even cudaFree,
 * must come after this, or it would start one on GPU 0. After a success, end with osd_cuda_pop_device, which restores
 * the caller's context, or its lack of one, and returns `status`. */
osd_status osd_cuda_push_device(uint32_t device, osd_cuda_scope *scope, osd_error *error);
osd_status osd_cuda_pop_device(osd_cuda_scope scope, osd_status status);

/* Frees a device's memory from anywhere, even while a graph is being captured. Accepts NULL. */
void osd_cuda_free(uint32_t device, void *memory);

/* Copies in either direction on `stream`, and waits. */
osd_status osd_cuda_copy(void *to, const void *from, size_t size, cudaStream_t stream, osd_error *error);

/* Copies host arrays into one device allocation. The same calls are made twice: with no `memory` to measure, and then
 * to copy. A graph may be being captured meanwhile: the copies have a stream of their own, and the thread is let off
 * CUDA's ban on allocating and waiting during a capture. */
typedef struct osd_upload {
    char *memory;
    size_t size;
    cudaError_t result;
    cudaStream_t stream;
    enum cudaStreamCaptureMode callers_mode;
} osd_upload;

/* Returns the device's copy, or `host` while measuring. NULL stays NULL. */
const void *osd_upload_array(osd_upload *upload, const void *host, size_t size);
#define OSD_UPLOAD(upload, pointer, count)                                                                             \
    ((pointer) = osd_upload_array(upload, pointer, (size_t)(count) * sizeof *(pointer)))

/* Between the two rounds. After a success, osd_upload_finish must follow. */
osd_status osd_upload_allocate(osd_upload *upload, size_t extra_bytes, osd_error *error);
/* After the second: waits until the copies are in place for every stream. */
osd_status osd_upload_finish(const osd_upload *upload, osd_error *error);

#endif
