// What the files of tessellation kernels share: the room for a walk's weights, and launching.
#ifndef OSD_CUDA_TESSELLATE_CUH
#define OSD_CUDA_TESSELLATE_CUH

#include "launch.cuh"
#include "tessellate.h"

constexpr uint32_t tess_most_threads = 256;         // in a block that may walk
constexpr uint32_t tess_own_weights = 48;           // in a thread's local memory, twice over; wider pieces use the room
constexpr uint32_t tess_most_room_floats = 1 << 24; // which bounds the threads that run then

static inline __host__ __device__ uint32_t widest_of(const osd_tess_job &job) {
    return osd_max(job.shape.pieces.widest, job.texture.pieces.widest);
}

static inline uint32_t threads_that_may_walk(const osd_tess_job &job) {
    if (widest_of(job) <= tess_own_weights) return UINT32_MAX;
    return osd_max(tess_most_threads, tess_most_room_floats / (2 * widest_of(job)));
}

static __device__ osd_weights weights_of_thread(const osd_tess_job &job, float own[2][tess_own_weights]) {
    if (widest_of(job) <= tess_own_weights) return {own[0], own[1], 1, 0};
    const size_t half = size_t{widest_of(job)} * blockDim.x;
    float *first = job.room + 2 * half * blockIdx.x + threadIdx.x;
    return {first, first + half, blockDim.x, 0};
}

// Enqueues kernels until one fails. The first waits for the caller's work in the ordinary way. Each must start with
// await_earlier_work, since the later ones may overlap the one before.
struct tess_launcher {
    const osd_tess_job &job;
    osd_queue queue = {};
    bool can_overlap = false;
    cudaError_t result = cudaSuccess;

    void operator()(void (*kernel)(osd_tess_job), uint32_t blocks, uint32_t threads) {
        if (result != cudaSuccess || blocks == 0) return;
        result = enqueue(kernel, blocks, threads, queue, job);
        queue.overlap = can_overlap;
    }
};

// These enqueue the kernel that probes the patches, and the one that writes the outputs.
void osd_launch_patch_needs(tess_launcher &launch);
void osd_launch_tessellation_outputs(tess_launcher &launch);

#endif
