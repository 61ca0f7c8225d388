// Enqueuing a kernel, and letting it overlap the one before.
#ifndef OSD_CUDA_LAUNCH_CUH
#define OSD_CUDA_LAUNCH_CUH

#include "kernels.h"
#include "tuning.cuh"
#include "warp.cuh"

static __device__ __forceinline__ void prefetch_near(const void *address) {
    asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
}

static __device__ __forceinline__ void prefetch_far(const void *address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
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

// The same, but a successor that starts knows that the earlier work is done.
static __device__ __forceinline__ void await_then_let_start() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// A streaming store under a predicate, where the compiler would otherwise branch round each of a run of them.
#define OSD_STORE_IF(shape, operands, ...)                                                                             \
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; @p st.global.cs" shape " [%1], " operands                      \
                 "; }" ::"r"(uint32_t{wanted}),                                                                        \
                 "l"(to), __VA_ARGS__)

static __device__ __forceinline__ void store_if(bool wanted, float *to, float v) { OSD_STORE_IF(".f32", "%2", "f"(v)); }
static __device__ __forceinline__ void store_if(bool wanted, float2 *to, float2 v) {
    OSD_STORE_IF(".v2.f32", "{%2, %3}", "f"(v.x), "f"(v.y));
}
static __device__ __forceinline__ void store_if(bool wanted, float4 *to, float4 v) {
    OSD_STORE_IF(".v4.f32", "{%2, %3, %4, %5}", "f"(v.x), "f"(v.y), "f"(v.z), "f"(v.w));
}

// Stores `Length` words from each lane, at its `item` unless that is OSD_NONE. They pass through shared memory, so that
// neighbouring lanes write neighbouring words, and whole sectors where the output has no gaps. With `Streams` they do
// not push the tables out of the cache. Only the first `kept` words are stored.
template <uint32_t Length, bool Streams = true, typename Word>
static __device__ __forceinline__ void store_together(Word *out, uint32_t stride, uint32_t item, const Word *own,
                                                      Word *stage, uint32_t kept = Length) {
    __syncwarp();
#pragma unroll
    for (uint32_t i = 0; i < Length; ++i) stage[Length * lane_number() + i] = own[i];
    __syncwarp();
#pragma unroll
    for (uint32_t i = 0; i < Length; ++i) {
        const uint32_t word = warp_size * i + lane_number(), at = __shfl_sync(whole_warp, item, word / Length);
        if (at == OSD_NONE || word % Length >= kept) continue;
        Word *to = out + size_t{at} * stride + word % Length;
        if (Streams) __stcs(to, stage[word]);
        if (!Streams) *to = stage[word];
    }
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
