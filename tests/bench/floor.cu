// The write floor: a kernel that only stores the output, 16 bytes a thread.
#include "floor.h"

#include <cuda_runtime.h>

static __global__ void fill(uint4 *out, size_t count) {
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < count) out[i] = make_uint4(~0u, ~0u, ~0u, ~0u);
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
