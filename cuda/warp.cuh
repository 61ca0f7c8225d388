// What the threads of a warp do together, and a plain launch.
#ifndef OSD_CUDA_WARP_CUH
#define OSD_CUDA_WARP_CUH

#include <cuda_runtime.h>
#include <stdint.h>

constexpr uint32_t warp_size = 32, whole_warp = 0xFFFFFFFF;

static __device__ __forceinline__ uint32_t lane_number() { return threadIdx.x % warp_size; }
static __device__ __forceinline__ size_t thread_number() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

// Of values that are not negative, whose bits order as they do.
static __device__ __forceinline__ float least_in_warp(float value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    return __uint_as_float(__reduce_min_sync(whole_warp, __float_as_uint(value)));
#else
    for (uint32_t step = warp_size / 2; step != 0; step /= 2)
        value = fminf(value, __shfl_xor_sync(whole_warp, value, step));
    return value;
#endif
}

static __device__ __forceinline__ uint32_t first_lane_where(bool condition) {
    return __ffs(__ballot_sync(whole_warp, condition)) - 1;
}

static __device__ __forceinline__ float sum_in_warp(float value) {
    for (uint32_t step = warp_size / 2; step != 0; step /= 2) value += __shfl_xor_sync(whole_warp, value, step);
    return value;
}

// At least `threads` threads, of which there is at least one, in blocks of `block`.
template <typename... Parameters, typename... Arguments>
static cudaError_t launch(void (*kernel)(Parameters...), size_t threads, uint32_t block, cudaStream_t stream,
                          const Arguments &...arguments) {
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(static_cast<uint32_t>((threads + block - 1) / block));
    config.blockDim = dim3(block);
    config.stream = stream;
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

#define OSD_CUDA_TRY(call)                                                                                             \
    do {                                                                                                               \
        const cudaError_t tried = (call);                                                                              \
        if (tried != cudaSuccess) return tried;                                                                        \
    } while (0)

#endif
