// A frame of tessellation: its order, and its kernels that unfold and count.
#include "kernels/tess_counts.h"
#include "kernels/tess_point.h"
#include "tessellate.cuh"

namespace {

// ---- Unfolding ----

constexpr uint32_t unfold_threads = 128;

// A thread asks for this many weights before it waits for any. They are enough up to valence 5.
constexpr uint32_t weights_in_flight = 18;

// A block takes a group of pieces of one kind, and a thread one control of them all, so each weight is loaded once.
__global__ __launch_bounds__(unfold_threads) void unfold_pieces(const __grid_constant__ osd_tess_job job) {
    constexpr uint32_t group = OSD_TESS_SUM_GROUP;
    static_assert(group * warp_size == unfold_threads, "a warp loads each piece's vertices");
    __shared__ osd_four offsets[OSD_TESS_MOST_UNFOLDED_SIZE][group];
    const osd_tess_sum *sums = job.shape.unfolding.sums + blockIdx.x * group;
    const osd_tess_sum kind = sums[0], own = sums[threadIdx.x / warp_size];
    uint32_t bases[group];
#pragma unroll
    for (uint32_t k = 0; k < group; ++k) bases[k] = sums[k].size != 0 ? sums[k].base : OSD_NONE;
    await_earlier_work();
    for (uint32_t i = lane_number(); i < kind.size; i += warp_size)
        offsets[i][threadIdx.x / warp_size] = osd_tess_offset(&job.shape, own.size != 0 ? own : kind, i);
    __syncthreads();
    for (uint32_t control = threadIdx.x; control < kind.control_count; control += unfold_threads) {
        const float *column = job.shape.unfolding.weights + kind.first_weight + control;
        osd_four made[group] = {};
        for (uint32_t first = 1; first < kind.size; first += weights_in_flight) {
            float weights[weights_in_flight];
#pragma unroll
            for (uint32_t i = 0; i < weights_in_flight; ++i)
                weights[i] = first + i < kind.size ? __ldg(column + (first + i - 1) * kind.control_count) : 0;
#pragma unroll
            for (uint32_t i = 0; i < weights_in_flight; ++i)
#pragma unroll
                for (uint32_t k = 0; k < group; ++k)
                    if (first + i < kind.size) made[k] = osd_four_weigh(made[k], weights[i], offsets[first + i][k]);
        }
#pragma unroll
        for (uint32_t k = 0; k < group; ++k)
            if (bases[k] != OSD_NONE) job.shape.level[bases[k] + control] = made[k];
    }
}

// ---- Counting ----

constexpr uint32_t border_threads = 128, count_threads = 512;

// What one block of ranges adds up to. These lie in the job's room, which no walk is using by then.
struct block_tally {
    osd_tess_tally tally;
    float shortfall;
    float scale; // the frame's first, which is read here since the last kernel changes it
};

__global__ void find_border_needs(const __grid_constant__ osd_tess_job job) {
    const uint32_t border = blockIdx.x * border_threads + threadIdx.x;
    // The tables can come near while the last probes finish.
    if (border < job.layout.border_count &&
        job.layout.borders[border].first_use < job.layout.borders[border + 1].first_use)
        prefetch_near(job.layout.uses + job.layout.borders[border].first_use);
    if (border < job.layout.edge_count) prefetch_near(job.layout.edges + border);
    await_earlier_work();
    if (border < job.layout.border_count) osd_tess_find_border_need(&job, border);
}

// The counts that osd_tess_size_range left.
__device__ osd_tess_tally counts_of(const osd_tess_job &job, uint32_t range) {
    if (range >= osd_tess_range_count(&job)) return {0, 0};
    const uint32_t edges = job.layout.edge_count;
    return {job.state.vertex_starts[range], range >= edges ? job.state.triangle_starts[range - edges] : 0};
}

// Gives the sums over the lanes before this one.
__device__ osd_tess_tally scan(osd_tess_tally own, osd_tess_tally *total) {
    const uint64_t vertices = osd_team_scan(own.vertices, &total->vertices);
    return {vertices, osd_team_scan(own.triangles, &total->triangles)};
}

__global__ __launch_bounds__(count_threads) void size_ranges(const __grid_constant__ osd_tess_job job) {
    const uint32_t range = blockIdx.x * count_threads + threadIdx.x, patch = range - job.layout.edge_count;
    await_earlier_work();
    if (range < osd_tess_range_count(&job)) osd_tess_size_range(&job, range, 1);
    block_tally made = {{},
                        osd_team_greatest(patch < job.layout.patch_count ? job.state.shortfalls[patch] : 0),
                        osd_tess_first_scale(&job)};
    scan(counts_of(job, range), &made.tally);
    if (threadIdx.x == 0) reinterpret_cast<block_tally *>(job.room)[blockIdx.x] = made;
}

// If the rates fit as they are, each block turns its own counts into starts. Otherwise the first does it all.
__global__ __launch_bounds__(count_threads) void count(const __grid_constant__ osd_tess_job job) {
    const block_tally *blocks = reinterpret_cast<const block_tally *>(job.room);
    osd_tess_tally own = {}, own_before = {}, wanted, before, unused;
    float shortfall = 1;
    await_earlier_work();
    for (uint32_t i = threadIdx.x; i < gridDim.x; i += count_threads) {
        const osd_tess_tally tally = blocks[i].tally;
        own.vertices += tally.vertices, own.triangles += tally.triangles;
        if (i < blockIdx.x) own_before.vertices += tally.vertices, own_before.triangles += tally.triangles;
        shortfall = osd_greater(blocks[i].shortfall, shortfall);
    }
    scan(own, &wanted);
    wanted.vertices += job.layout.corner_count;
    if (blocks[0].scale != 1 || !osd_tess_fits(&job, wanted)) {
        if (blockIdx.x == 0) osd_tess_count(&job);
        return;
    }
    const uint32_t range = blockIdx.x * count_threads + threadIdx.x, edges = job.layout.edge_count;
    scan(own_before, &before);
    const osd_tess_tally start = scan(counts_of(job, range), &unused);
    if (range <= osd_tess_range_count(&job)) {
        job.state.vertex_starts[range] =
            static_cast<uint32_t>(job.layout.corner_count + before.vertices + start.vertices);
        if (range >= edges)
            job.state.triangle_starts[range - edges] = static_cast<uint32_t>(before.triangles + start.triangles);
    }
    if (blockIdx.x != 0) return;
    shortfall = osd_team_greatest(shortfall);
    if (threadIdx.x == 0) osd_tess_finish_counts(&job, 1, wanted, wanted, shortfall);
}

__global__ void report_counts(const __grid_constant__ osd_tess_job job) {
    await_earlier_work();
    osd_tess_report_counts(&job);
}

// The starts have one more after the last range's.
uint32_t count_blocks(const osd_tess_job &job) { return osd_tess_range_count(&job) / count_threads + 1; }

} // namespace

extern "C" size_t osd_cuda_tessellation_room(const osd_tess_job *job) {
    const size_t widest = widest_of(*job), for_counting = sizeof(block_tally) * count_blocks(*job);
    const size_t for_walks = widest <= tess_own_weights ? 0 : sizeof(float) * 2 * widest * threads_that_may_walk(*job);
    return for_walks > for_counting ? for_walks : for_counting;
}

extern "C" cudaError_t osd_enqueue_tessellation(const osd_tess_job *job, cudaStream_t stream) {
    tess_launcher launch{*job};
    launch.queue.stream = stream;
    launch.result = osd_kernels_can_overlap(&launch.can_overlap);
    if (job->has_new_cage) launch(unfold_pieces, job->shape.unfolding.sum_count / OSD_TESS_SUM_GROUP, unfold_threads);
    if (job->chooses_rates) {
        osd_launch_patch_needs(launch);
        launch(find_border_needs, osd_divide_up(job->layout.border_count, border_threads), border_threads);
    }
    if (!job->keeps_counts) {
        launch(size_ranges, count_blocks(*job), count_threads);
        launch(count, count_blocks(*job), count_threads);
    } else if (job->counts.data != nullptr) {
        launch(report_counts, 1, 1);
    }
    osd_launch_tessellation_outputs(launch);
    return launch.result;
}
