// Enqueuing a kernel, and letting it overlap the one before.
#ifndef OSD_CUDA_LAUNCH_CUH
#define OSD_CUDA_LAUNCH_CUH

#include "kernels.h"
#include "tuning.cuh"

#include <cuda_runtime.h>

// From Hopper on, a kernel can start while its predecessor drains, which hides most of a launch. Before this call it
// may read only its tables; after it, all earlier work on the stream is done. It also lets the successor start.
static __device__ __forceinline__ void await_earlier_work() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

template <typename... Parameters, typename... Arguments>
static cudaError_t enqueue(void (*kernel)(Parameters...), dim3 grid, uint32_t threads, osd_queue queue,
                           const Arguments &...arguments) {
    cudaLaunchAttribute overlap{};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config{};
    config.gridDim = grid;
    config.blockDim = dim3(threads);
    config.stream = queue.stream;
    config.attrs = &overlap;
    config.numAttrs = queue.overlap ? 1 : 0;
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

// How many of a vertex's floats one thread carries; longer data takes several passes.
static inline uint32_t columns_for(uint32_t length) { return length <= 4 ? length : length % 3 == 0 ? 3 : 4; }

#endif
