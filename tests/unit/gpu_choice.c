/* Choosing one GPU of two, on a machine that may have none. The libraries are linked statically, and the CUDA calls
 * that they make are replaced. As in the real runtime, a call with no current context starts one on GPU 0. */
#include "support/scans.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

enum { GPUS = 2, NO_CONTEXT = -1 };

static int stack[8], depth, retained[GPUS], uses[GPUS];

static int current(void) { return depth != 0 ? stack[depth - 1] : NO_CONTEXT; }

static cudaError_t use(void) {
    if (depth == 0) stack[depth++] = 0, ++retained[0];
    ++uses[current()];
    return cudaSuccess;
}

static CUresult get_device(CUdevice *device, int number) { return *device = number, CUDA_SUCCESS; }
static CUresult current_context(CUcontext *context) {
    return *context = depth != 0 ? (CUcontext)&retained[current()] : NULL, CUDA_SUCCESS;
}
static CUresult current_device(CUdevice *device) {
    ck_assert_int_ne(depth, 0);
    return *device = current(), CUDA_SUCCESS;
}
static CUresult state(CUdevice device, unsigned *flags, int *active) {
    return *flags = 0, *active = retained[device] != 0, CUDA_SUCCESS;
}
static CUresult retain(CUcontext *context, CUdevice device) {
    return ++retained[device], *context = (CUcontext)&retained[device], CUDA_SUCCESS;
}
static CUresult release(CUdevice device) { return --retained[device], CUDA_SUCCESS; }
static CUresult push(CUcontext context) { return stack[depth++] = (int)((int *)context - retained), CUDA_SUCCESS; }
static CUresult pop(CUcontext *context) { return *context = (CUcontext)&retained[stack[--depth]], CUDA_SUCCESS; }

typedef void (*any_function)(void);

static cudaError_t find(const char *name, void **out) {
    static const struct {
        const char *name;
        any_function function;
    } calls[] = {
        {"cuDeviceGet", (any_function)get_device},          {"cuCtxGetCurrent", (any_function)current_context},
        {"cuCtxGetDevice", (any_function)current_device},   {"cuDevicePrimaryCtxGetState", (any_function)state},
        {"cuDevicePrimaryCtxRetain", (any_function)retain}, {"cuDevicePrimaryCtxRelease", (any_function)release},
        {"cuCtxPushCurrent", (any_function)push},           {"cuCtxPopCurrent", (any_function)pop}};
    for (int i = 0; i < COUNT_OF(calls); ++i)
        if (strcmp(name, calls[i].name) == 0) memcpy(out, &calls[i].function, sizeof *out);
    return cudaSuccess;
}

/* A replacement declares only the first arguments, as far as it reads them. tests/CMakeLists.txt finds the names here.
 */
#define REPLACE(name, parameters)                                                                                      \
    cudaError_t __wrap_##name parameters;                                                                              \
    cudaError_t __wrap_##name parameters

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
REPLACE(cudaGetDriverEntryPoint, (const char *name, void **out)) { return find(name, out); }
REPLACE(cudaGetDriverEntryPointByVersion, (const char *name, void **out)) { return find(name, out); }
REPLACE(cudaGetDeviceCount, (int *count)) { return *count = GPUS, cudaSuccess; }
REPLACE(cudaGetDevice, (int *device)) { return *device = depth != 0 ? current() : 0, cudaSuccess; }
REPLACE(cudaSetDevice, (int device)) { return ++retained[device], depth = 1, stack[0] = device, cudaSuccess; }
REPLACE(cudaDeviceGetAttribute, (int *value)) { return *value = 1 << 16, cudaSuccess; }
REPLACE(cudaFuncGetAttributes, (struct cudaFuncAttributes * out)) {
    return *out = (struct cudaFuncAttributes){0}, use();
}
REPLACE(cudaMalloc, (void **out, size_t size)) { return *out = malloc(size), use(); }
REPLACE(cudaFree, (void *memory)) { return free(memory), use(); }
REPLACE(cudaMemcpy, (void)) { return use(); }
REPLACE(cudaMemcpyAsync, (void)) { return use(); }
REPLACE(cudaMemset, (void)) { return use(); }
REPLACE(cudaMemsetAsync, (void)) { return use(); }
REPLACE(cudaPointerGetAttributes, (struct cudaPointerAttributes * out)) {
    return *out = (struct cudaPointerAttributes){0}, use();
}
REPLACE(cudaStreamCreateWithFlags, (void)) { return use(); }
REPLACE(cudaThreadExchangeStreamCaptureMode, (void)) { return use(); }
REPLACE(cudaStreamSynchronize, (void)) { return use(); }
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)

/* Everything that holds a device's memory is made, and destroyed. */
static void work_on(uint32_t device) {
    osd_mesh *mesh = test_parse(CUBE_OBJ);
    const osd_tables_desc rules = {.struct_size = sizeof rules};
    osd_surface *surface = NULL;
    osd_cuda_sampler *sampler = NULL;
    osd_cuda_buffer *buffer = NULL;
    osd_workspace *workspace = NULL;
    osd_cloud *cloud = NULL;
    ASSERT_OK(osd_surface_create(test_context, mesh, &rules, &surface, &test_error));
    ASSERT_OK(osd_cuda_sampler_create(surface, &(osd_sampler_desc){sizeof(osd_sampler_desc), .width = 3}, device,
                                      &sampler, &test_error));
    ASSERT_OK(osd_cuda_buffer_create(test_context, device, 64, &buffer, &test_error));
    ASSERT_OK(osd_cuda_buffer_write(buffer, 0, "text", 4, NULL, &test_error));
    ASSERT_OK(osd_cuda_stream_wait(device, NULL, &test_error));
    ASSERT_OK(osd_workspace_create(
        test_context, &(osd_workspace_desc){sizeof(osd_workspace_desc), OSD_BACKEND_CUDA, .device = device}, &workspace,
        &test_error));
    /* Its kernels cannot run here, but it has taken memory by then, which the workspace keeps. */
    osd_cloud_create(workspace, &(osd_points){test_describe(mesh).positions, 8, 3}, OSD_SEARCH_TREE, &cloud, NULL);
    osd_cloud_destroy(cloud);
    osd_workspace_destroy(workspace);
    osd_cuda_buffer_destroy(buffer);
    osd_cuda_sampler_destroy(sampler);
    osd_surface_destroy(surface);
    osd_mesh_destroy(mesh);
}

START_TEST(only_the_chosen_gpu_is_touched) {
    const int callers = _i; /* the GPU of its current context */
    memset(retained, 0, sizeof retained), memset(uses, 0, sizeof uses), depth = 0;
    if (callers != NO_CONTEXT) __wrap_cudaSetDevice(callers);
    work_on(1);
    ck_assert_int_gt(uses[1], 0);
    ck_assert_int_eq(uses[0], 0);
    ck_assert_int_eq(retained[0], callers == 0);
    ck_assert_int_eq(retained[1], 1);
    ck_assert_int_eq(current(), callers);
}
END_TEST

void test_add_all(TCase *tests) {
    setenv("CUDA_VISIBLE_DEVICES", "", 1); /* so that no kernel reaches a real GPU with the pointers made here */
    tcase_add_loop_test(tests, only_the_chosen_gpu_is_touched, NO_CONTEXT, GPUS);
}
