/* Threads that work on one thing together: a block of whole warps in CUDA, a workgroup in Vulkan, and a single thread
 * on the CPU. Every lane of a team must make each of these calls, and each is a barrier. */
#ifndef OSD_KERNELS_TEAM_H
#define OSD_KERNELS_TEAM_H

#include "base/vec.h"

#ifdef __CUDA_ARCH__

OSD_RULE uint32_t osd_team_lane(void) { return threadIdx.x; }
OSD_RULE uint32_t osd_team_size(void) { return blockDim.x; }
OSD_RULE void osd_team_meet(void) { __syncthreads(); }

/* Of values that are not negative, whose bits order as they do. */
OSD_RULE float osd_warp_greatest(float own) {
#if __CUDA_ARCH__ >= 800
    return __int_as_float(__reduce_max_sync(~0u, __float_as_int(own)));
#else
    for (uint32_t step = 16; step != 0; step /= 2) own = fmaxf(own, __shfl_xor_sync(~0u, own, step));
    return own;
#endif
}

OSD_RULE float osd_team_greatest(float own) {
    __shared__ float of_warps[32];
    own = osd_warp_greatest(own);
    __syncthreads();
    if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = own;
    __syncthreads();
    return osd_warp_greatest(threadIdx.x % 32 < blockDim.x / 32 ? of_warps[threadIdx.x % 32] : 0);
}

OSD_RULE uint32_t osd_warp_union(uint32_t own) {
#if __CUDA_ARCH__ >= 800
    return __reduce_or_sync(~0u, own);
#else
    for (uint32_t step = 16; step != 0; step /= 2) own |= __shfl_xor_sync(~0u, own, step);
    return own;
#endif
}

OSD_RULE uint32_t osd_team_union(uint32_t own) {
    __shared__ uint32_t of_warps[32];
    own = osd_warp_union(own);
    __syncthreads();
    if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = own;
    __syncthreads();
    return osd_warp_union(threadIdx.x % 32 < blockDim.x / 32 ? of_warps[threadIdx.x % 32] : 0);
}

OSD_RULE uint64_t osd_warp_running_sum(uint64_t sum) {
    for (uint32_t step = 1; step < 32; step *= 2) {
        const uint64_t earlier = __shfl_up_sync(~0u, sum, step);
        if (threadIdx.x % 32 >= step) sum += earlier;
    }
    return sum;
}

/* Returns the sum over the lanes before this one. */
OSD_RULE uint64_t osd_team_scan(uint64_t own, uint64_t *total) {
    __shared__ uint64_t of_warps[32];
    const uint32_t lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    const uint64_t sum = osd_warp_running_sum(own);
    __syncthreads();
    if (lane == 31) of_warps[warp] = sum;
    __syncthreads();
    const uint64_t sums = osd_warp_running_sum(lane < blockDim.x / 32 ? of_warps[lane] : 0);
    *total = __shfl_sync(~0u, sums, 31);
    return __shfl_sync(~0u, sums, warp) - of_warps[warp] + sum - own;
}

#elif defined(OSD_SHADER) /* where vulkan/shaders/team.glsl has them */

uint32_t osd_team_lane(void);
uint32_t osd_team_size(void);
void osd_team_meet(void);
float osd_team_greatest(float own);
uint32_t osd_team_union(uint32_t own);
uint64_t osd_team_scan(uint64_t own, uint64_t *total);

#else

OSD_RULE uint32_t osd_team_lane(void) { return 0; }
OSD_RULE uint32_t osd_team_size(void) { return 1; }
OSD_RULE void osd_team_meet(void) {}
OSD_RULE float osd_team_greatest(float own) { return own; }
OSD_RULE uint32_t osd_team_union(uint32_t own) { return own; }

OSD_RULE uint64_t osd_team_scan(uint64_t own, uint64_t *total) {
    *total = own;
    return 0;
}

#endif
#endif
