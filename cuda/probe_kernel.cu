// The rates that each patch needs. They are estimates, so this file alone is compiled with rough division and roots.
#include "kernels/tess_needs.h"
#include "tessellate.cuh"

namespace {

// A first probe has up to 121 nodes, and a deep one 961. With few patches the deepest sets the time, and more threads
// shorten it.
constexpr uint32_t probe_threads = 128, threads_for_few_patches = 192, few_patches = 4096;
constexpr uint32_t probe_blocks = 4; // of the most threads, on a processor; so 64 registers

__global__ __launch_bounds__(tess_most_threads,
                             probe_blocks) void find_patch_needs(const __grid_constant__ osd_tess_job job) {
    __shared__ osd_probe probe;
    float own[2][tess_own_weights];
    await_earlier_work();
    for (uint32_t patch = blockIdx.x; patch < job.layout.patch_count; patch += gridDim.x) {
        osd_tess_find_patch_needs(&job, patch, &probe, weights_of_thread(job, own));
        __syncthreads();
    }
}

} // namespace

void osd_launch_patch_needs(tess_launcher &launch) {
    const uint32_t patches = launch.job.layout.patch_count;
    const uint32_t threads = patches <= few_patches ? threads_for_few_patches : probe_threads;
    launch(find_patch_needs, osd_min(patches, threads_that_may_walk(launch.job) / threads), threads);
}
