#include "device.h"

#include <cuda.h>
#include <string.h>

enum { UPLOAD_ALIGNMENT = 256 };

osd_status osd_cuda_failure(cudaError_t result, const char *action, osd_error *error) {
    cudaGetLastError(); /* reported here, so the host's next check must not find it */
    if (result == cudaErrorInsufficientDriver || result == cudaErrorNoDevice || result == cudaErrorStubLibrary ||
        result == cudaErrorNoKernelImageForDevice || result == cudaErrorSystemDriverMismatch)
        return OSD_FAIL(error, OSD_ERROR_UNAVAILABLE, "no usable NVIDIA GPU and driver: %s",
                        cudaGetErrorString(result));
    return OSD_FAIL(error, result == cudaErrorMemoryAllocation ? OSD_ERROR_MEMORY : OSD_ERROR_DEVICE,
                    "CUDA cannot %s: %s", action, cudaGetErrorString(result));
}

/* Since CUDA 12, cudaSetDevice starts a context, so it cannot go back to a device that the caller never used. The
 * driver's stack of contexts can. The runtime finds these calls, so that a machine without a driver can still load us.
 */
typedef struct driver_calls {
    CUresult (*get_device)(CUdevice *device, int number);
    CUresult (*current_context)(CUcontext *context);
    CUresult (*current_device)(CUdevice *device);
    CUresult (*primary_state)(CUdevice device, unsigned int *flags, int *active);
    CUresult (*retain_primary)(CUcontext *context, CUdevice device);
    CUresult (*release_primary)(CUdevice device);
    CUresult (*push)(CUcontext context);
    CUresult (*pop)(CUcontext *context); /* found last */
} driver_calls;

static _Thread_local driver_calls driver;

osd_status osd_cuda_find_call(const char *name, void *function, osd_error *error) {
    void *address = NULL;
#if CUDART_VERSION >= 12050
    const unsigned int signatures_of = 12000; /* later versions give some of these calls other arguments */
    const cudaError_t result = cudaGetDriverEntryPointByVersion(name, &address, signatures_of, cudaEnableDefault, NULL);
#elif CUDART_VERSION >= 12000
    const cudaError_t result = cudaGetDriverEntryPoint(name, &address, cudaEnableDefault, NULL);
#else
    const cudaError_t result = cudaGetDriverEntryPoint(name, &address, cudaEnableDefault);
#endif
    memcpy(function, &address, sizeof address);
    return osd_cuda_check(result == cudaSuccess && address == NULL ? cudaErrorInsufficientDriver : result,
                          "find the driver", error);
}

static osd_status find_driver(osd_error *error) {
    OSD_TRY(osd_cuda_find_call("cuDeviceGet", &driver.get_device, error));
    OSD_TRY(osd_cuda_find_call("cuCtxGetCurrent", &driver.current_context, error));
    OSD_TRY(osd_cuda_find_call("cuCtxGetDevice", &driver.current_device, error));
    OSD_TRY(osd_cuda_find_call("cuDevicePrimaryCtxGetState", &driver.primary_state, error));
    OSD_TRY(osd_cuda_find_call("cuDevicePrimaryCtxRetain", &driver.retain_primary, error));
    OSD_TRY(osd_cuda_find_call("cuDevicePrimaryCtxRelease", &driver.release_primary, error));
    OSD_TRY(osd_cuda_find_call("cuCtxPushCurrent", &driver.push, error));
    return osd_cuda_find_call("cuCtxPopCurrent", &driver.pop, error);
}

/* Asking for the device of no context is an error, which tools such as compute-sanitizer would report. */
static bool is_current(CUdevice device) {
    CUcontext context = NULL;
    CUdevice current = 0;
    return driver.current_context(&context) == CUDA_SUCCESS && context != NULL &&
           driver.current_device(&current) == CUDA_SUCCESS && current == device;
}

/* Whoever starts a device's primary context keeps it alive for the rest of the process, as the runtime does. */
static CUresult push_primary(CUdevice device) {
    unsigned int flags = 0;
    int was_active = 0;
    CUcontext context = NULL;
    CUresult result = driver.primary_state(device, &flags, &was_active);
    if (result == CUDA_SUCCESS) result = driver.retain_primary(&context, device);
    if (result == CUDA_SUCCESS && was_active) result = driver.release_primary(device);
    return result == CUDA_SUCCESS ? driver.push(context) : result;
}

osd_status osd_cuda_check_device(uint32_t device, osd_error *error) {
    int count = 0;
    OSD_TRY(osd_cuda_check(cudaGetDeviceCount(&count), "count the devices", error));
    if (device >= (uint32_t)count)
        return OSD_FAIL(error, OSD_ERROR_UNAVAILABLE, "there is no GPU %u: the machine has %d, counted from 0", device,
                        count);
    return OSD_OK;
}

osd_status osd_cuda_push_device(uint32_t device, osd_cuda_scope *scope, osd_error *error) {
    *scope = (osd_cuda_scope){0};
    OSD_TRY(osd_cuda_check_device(device, error));
    if (driver.pop == NULL) OSD_TRY(find_driver(error));
    CUdevice wanted = 0;
    CUresult result = driver.get_device(&wanted, (int)device);
    if (result == CUDA_SUCCESS && is_current(wanted)) return OSD_OK;
    if (result == CUDA_SUCCESS) result = push_primary(wanted);
    scope->pushed = result == CUDA_SUCCESS;
    return osd_cuda_check((cudaError_t)result, "use the device", error); /* the two number their errors alike */
}

osd_status osd_cuda_pop_device(osd_cuda_scope scope, osd_status status) {
    CUcontext ours = NULL;
    if (scope.pushed) driver.pop(&ours);
    return status;
}

/* Returns the thread's mode until now. */
static enum cudaStreamCaptureMode set_capture_mode(enum cudaStreamCaptureMode mode) {
    cudaThreadExchangeStreamCaptureMode(&mode);
    return mode;
}

void osd_cuda_free(uint32_t device, void *memory) {
    osd_cuda_scope scope;
    if (memory == NULL || osd_cuda_push_device(device, &scope, NULL) != OSD_OK) return;
    const enum cudaStreamCaptureMode callers_mode = set_capture_mode(cudaStreamCaptureModeRelaxed);
    const cudaError_t result = cudaFree(memory);
    set_capture_mode(callers_mode);
    osd_cuda_pop_device(scope, osd_cuda_check(result, "free memory", NULL));
}

osd_status osd_cuda_copy(void *to, const void *from, size_t size, cudaStream_t stream, osd_error *error) {
    OSD_TRY(osd_cuda_check(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream), "copy", error));
    return osd_cuda_check(cudaStreamSynchronize(stream), "finish the stream's work", error);
}

const void *osd_upload_array(osd_upload *upload, const void *host, size_t size) {
    if (host == NULL) return NULL;
    const size_t offset = upload->size;
    upload->size += (size + UPLOAD_ALIGNMENT - 1) / UPLOAD_ALIGNMENT * UPLOAD_ALIGNMENT;
    if (upload->memory == NULL) return host;
    if (upload->result == cudaSuccess && size != 0)
        upload->result = cudaMemcpyAsync(upload->memory + offset, host, size, cudaMemcpyHostToDevice, upload->stream);
    return upload->memory + offset;
}

osd_status osd_upload_allocate(osd_upload *upload, size_t extra_bytes, osd_error *error) {
    void *memory = NULL;
    const size_t size = upload->size + extra_bytes + 1; /* never empty, so that it has an address */
    *upload = (osd_upload){.callers_mode = set_capture_mode(cudaStreamCaptureModeRelaxed)};
    const cudaError_t result = cudaMalloc(&memory, size);
    if (result != cudaSuccess) {
        set_capture_mode(upload->callers_mode);
        return osd_cuda_failure(result, "allocate the tables", error);
    }
    upload->memory = memory;
    upload->result = cudaStreamCreateWithFlags(&upload->stream, cudaStreamNonBlocking);
    return OSD_OK;
}

osd_status osd_upload_finish(const osd_upload *upload, osd_error *error) {
    const cudaError_t result = upload->result != cudaSuccess ? upload->result : cudaStreamSynchronize(upload->stream);
    if (upload->stream != NULL) cudaStreamDestroy(upload->stream);
    set_capture_mode(upload->callers_mode);
    return osd_cuda_check(result, "copy the tables", error);
}
