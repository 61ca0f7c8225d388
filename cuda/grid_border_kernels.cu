// The first two passes of grids. Both are small, so their time is the length of their chains of loads and barriers.
#include "grid_writer.cuh"
#include "kernels/grid_strips.h"

namespace {

constexpr uint32_t star_threads = OSD_BATCH_SPOKES + OSD_BATCH_STARS,
                   resident_stars = blocks_that_fit(star_blocks, star_threads);

// A thread takes one spoke or one star, so that the two kinds of work run side by side.
__global__ __launch_bounds__(star_threads,
                             resident_stars) void refine_stars(const __grid_constant__ grid_launch launch) {
    __shared__ osd_star_level levels[2];
    __shared__ float4 stages[OSD_BATCH_SPOKES / warp_size][stage_quads];
    const osd_grid_job *job = &launch.job;
    const osd_grids &g = job->grids;
    const osd_star_range r = osd_star_range_of(&g, blockIdx.x);
    const uint32_t i = threadIdx.x, star = i - OSD_BATCH_SPOKES;
    const bool has_spoke = i < r.spoke_count, has_star = star < r.star_count, has_output = i < r.output_count;
    const osd_spoke spoke = has_spoke ? g.spokes[r.first.first_spoke + i] : osd_spoke{};
    const osd_star_output output = has_output ? g.outputs[r.first.first_output + i] : osd_star_output{OSD_NONE};
    const osd_star_ring ring = has_star ? osd_star_ring_of(&g, &r, star, false) : osd_star_ring{};
    if (ring.rules != nullptr) prefetch_near(ring.rules);
    await_then_let_start(); // patches read level k without waiting
    if (has_spoke) osd_spoke_load(job, &r, i, spoke, &levels[0]);
    if (has_star) osd_star_load(job, &r, star, &levels[0]);
    const float2 fixed = load_fixed(launch.sinks, output.vertex);
    __syncthreads();
    for (uint32_t level = 0; level < g.depth; ++level) {
        const osd_star_level *from = &levels[level % 2];
        osd_star_level *to = &levels[1 - level % 2];
        if (has_spoke) osd_spoke_refine(job, &r, level, i, spoke, from, to);
        if (has_star) osd_star_refine(job, &r, level, star, &ring, from, to);
        __syncthreads();
    }
    if (i - lane_number() >= r.output_count) return;
    const osd_grid_vertex made =
        has_output ? osd_star_vertex(job, &r, output, &levels[g.depth % 2]) : osd_grid_vertex{};
    store_vertex<false>(
        launch, output.vertex, made, fixed, [] { return osd_tangent_rotation{}; }, stages[i / warp_size]);
}

// Calls `work` with each number below `Count`, spread over the block's threads.
template <uint32_t Count, typename Work> __device__ __forceinline__ void share_out(Work work) {
#pragma unroll
    for (uint32_t first = 0; first < Count; first += strip_threads)
        if (first + threadIdx.x < Count) work(first + threadIdx.x);
}

constexpr __host__ __device__ uint32_t strips_in_block(uint32_t depth) {
    return strip_points >> (depth < 2 ? 2 : depth);
}

// Strips past the last repeat it, and store nothing.
template <uint32_t Size, uint32_t Depth>
__global__ __launch_bounds__(strip_threads) void refine_strips(const __grid_constant__ grid_launch launch) {
    constexpr uint32_t count = strips_in_block(Depth), length = osd_strip_level_start(Depth + 1),
                       inside = (1 << Depth) - 1;
    __shared__ osd_strip strips[count];
    __shared__ osd_strip_column columns[count * length];
    __shared__ float4 stages[strip_threads / warp_size][stage_quads];
    const osd_grid_job *job = &launch.job;
    const osd_grids &g = job->grids;
    const uint32_t first = blockIdx.x * count, real = osd_min(count, g.strip_count - first);
    constexpr uint32_t words = sizeof(osd_strip) / sizeof(uint32_t);
    share_out<count * words>([&](uint32_t i) {
        reinterpret_cast<uint32_t *>(strips)[i] =
            reinterpret_cast<const uint32_t *>(g.strips + first)[osd_min(i / words, real - 1) * words + i % words];
    });
    __syncthreads();
    await_earlier_work();
    share_out<count * 2 * (Depth + 1)>([&](uint32_t i) {
        const uint32_t strip = i / 2 % count;
        osd_strip_load_end(job, Size, &strips[strip], i / 2 / count, i % 2, columns + strip * length);
    });
    __syncthreads();
#pragma unroll
    for (uint32_t level = 0; level < Depth; ++level) {
        for (uint32_t i = threadIdx.x; i < count << level; i += strip_threads)
            osd_strip_refine(Size, osd_grid_smoothness(&g, strips[i >> level].sharpness, level), level,
                             i & ((1 << level) - 1), columns + (i >> level) * length);
        __syncthreads();
    }
    const bool has_masks = osd_grid_has_masks(job);
    constexpr uint32_t shorter = osd_strip_level_start(Depth);
    osd_xyz *kept = job->room + osd_strip_place(&g, Depth + has_masks, first);
    for (uint32_t i = threadIdx.x; i < real * (has_masks ? length : shorter); i += strip_threads)
        kept[i] = columns[has_masks ? i : i + i / shorter * (length - shorter)].own;
    for (uint32_t i = threadIdx.x; i - lane_number() < real * inside; i += strip_threads) {
        const uint32_t strip = osd_min(i / inside, count - 1), t = i % inside;
        const uint32_t vertex = i < real * inside ? strips[strip].first_vertex + t * strips[strip].step : OSD_NONE;
        const float2 fixed = load_fixed(launch.sinks, vertex);
        osd_grid_vertex made = osd_strip_vertex(job, Size, Depth, &strips[strip], t + 1, columns + strip * length);
        made.position = osd_xyz_plus(columns[strip * length].own, made.position);
        store_vertex<true>(
            launch, vertex, made, fixed, [&] { return g.rotations[first + osd_min(strip, real - 1)]; },
            stages[threadIdx.x / warp_size]);
    }
}

} // namespace

extern "C" cudaError_t osd_enqueue_stars(const osd_grid_job *job, osd_queue queue) {
    return enqueue(refine_stars, job->grids.batch_count, star_threads, queue, grid_launch(*job));
}

extern "C" cudaError_t osd_enqueue_strips(const osd_grid_job *job, osd_queue queue) {
    void (*const kernels[2][OSD_GRID_DEPTH])(grid_launch) = {
        {refine_strips<3, 1>, refine_strips<3, 2>, refine_strips<3, 3>, refine_strips<3, 4>, refine_strips<3, 5>,
         refine_strips<3, 6>},
        {refine_strips<4, 1>, refine_strips<4, 2>, refine_strips<4, 3>, refine_strips<4, 4>, refine_strips<4, 5>,
         refine_strips<4, 6>}};
    const osd_grids &g = job->grids;
    return enqueue(kernels[g.face_size - 3][g.depth - 1], osd_divide_up(g.strip_count, strips_in_block(g.depth)),
                   strip_threads, queue, grid_launch(*job));
}
