// Enqueuing a kernel, and letting it overlap the one before.
#ifndef OSD_CUDA_LAUNCH_CUH
#define OSD_CUDA_LAUNCH_CUH

#include "kernels.h"
#include "tuning.cuh"
#include "warp.cuh"

static __device__ __forceinline__ void prefetch_near(const void *address) {
    asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
}

// For a table that should not push the vertices out of the cache.
template <typename Words> static __device__ __forceinline__ Words read_once(const void *row) {
    return __ldcs(static_cast<const Words *>(row));
}

// From Hopper on, a kernel can start while its predecessor drains, which hides most of a launch. Before this call it
// may read only its tables; after it, all earlier work on the stream is done. It also lets the successor start.
static __device__ __forceinline__ void await_earlier_work() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

struct block_shape {
    block_shape(uint32_t threads, uint32_t shared_bytes = 0) : threads(threads), shared_bytes(shared_bytes) {}
    uint32_t threads, shared_bytes;
};

template <typename... Parameters, typename... Arguments>
static cudaError_t enqueue(void (*kernel)(Parameters...), dim3 grid, block_shape block, osd_queue queue,
                           const Arguments &...arguments) {
    if (block.shared_bytes != 0) { // always the device's most, so that threads which launch at once agree
        const cudaError_t result = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                                        static_cast<int>(queue.shared_bytes));
        if (result != cudaSuccess) return result;
    }
    cudaLaunchAttribute overlap{};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config{};
    config.gridDim = grid;
    config.blockDim = dim3(block.threads);
    config.dynamicSmemBytes = block.shared_bytes;
    config.stream = queue.stream;
    config.attrs = &overlap;
    config.numAttrs = queue.overlap ? 1 : 0;
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

// How many of a vertex's floats one thread carries; longer data takes several passes.
static inline uint32_t columns_for(uint32_t length) { return length <= 4 ? length : length % 3 == 0 ? 3 : 4; }

#endif
