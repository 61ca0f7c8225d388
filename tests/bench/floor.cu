// The write floor: a kernel that only stores the output, 16 bytes a thread.
#include "floor.h"

#include <cuda_runtime.h>

static __global__ void fill(uint4 *out, size_t count) {
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < count) out[i] = make_uint4(~0u, ~0u, ~0u, ~0u);
}

constexpr uint32_t row_floats = 8; // for each thread

static __global__ void fill_rows(uint32_t *out, size_t count, uint32_t width, uint32_t stride) {
    for (size_t k = 0, i = size_t{blockIdx.x} * blockDim.x * row_floats + threadIdx.x; k < row_floats;
         ++k, i += blockDim.x)
        if (i < count && (i & (stride - 1)) < width) out[i] = ~0u;
}

static const char *failure(cudaError_t result) { return result == cudaSuccess ? nullptr : cudaGetErrorString(result); }

const char *bench_gpu_use(uint32_t device) { return failure(cudaSetDevice(static_cast<int>(device))); }

const char *bench_gpu_wait(void) { return failure(cudaDeviceSynchronize()); }

const char *bench_gpu_fill(float *data, size_t count) {
    const size_t quads = (count + 3) / 4;
    cudaLaunchConfig_t config{};
    config.blockDim = dim3(256);
    config.gridDim = dim3(static_cast<uint32_t>((quads + 255) / 256));
    return failure(cudaLaunchKernelEx(&config, fill, reinterpret_cast<uint4 *>(data), quads));
}

const char *bench_gpu_fill_rows(float *data, size_t count, uint32_t width, uint32_t stride) {
    cudaLaunchConfig_t config{};
    config.blockDim = dim3(256);
    config.gridDim = dim3(static_cast<uint32_t>(count / (256 * row_floats) + 1));
    return failure(cudaLaunchKernelEx(&config, fill_rows, reinterpret_cast<uint32_t *>(data), count, width, stride));
}
