// Evaluation anywhere, and its transpose. Most locations lie on plain splines. A block does those as they come and
// lists the others, to walk them side by side afterwards rather than each in a warp that waits for it.
#include "launch.cuh"

namespace {

constexpr uint32_t block_locations = sample_threads * sample_rounds;
constexpr uint32_t shared_weights = 24;      // for each thread, twice over; wider pieces use the sampler's room
constexpr size_t most_room_floats = 1 << 24; // which bounds the blocks that run then

uint32_t blocks_with_room(const osd_pieces &pieces) {
    return osd_max(1, static_cast<uint32_t>(most_room_floats / (2 * size_t{pieces.widest} * sample_threads)));
}

__device__ void refuse(const osd_sample_job &job, uint32_t index, uint32_t *first_bad) {
    atomicMin(first_bad, index);
    for (uint32_t d = 0; d < OSD_DERIVATIVES; ++d)
        for (uint32_t c = 0; job.outputs[d] != nullptr && c < job.width; ++c)
            job.outputs[d][size_t{index} * job.strides[d] + c] = nanf("");
}

// `Count` is that of osd_sample_spline, or 0 for the transpose. A block takes `span` locations at a time.
template <uint32_t Count>
__global__ __launch_bounds__(sample_threads, Count == 3 ? sample_blocks : 4) void sample_locations(
    const __grid_constant__ osd_sample_job job, const osd_sample_room room, const uint32_t span) {
    __shared__ float shared[2 * shared_weights * sample_threads];
    __shared__ uint16_t waiting[block_locations];
    __shared__ uint32_t waiting_count;
    const size_t half = size_t{osd_max(job.pieces.widest, shared_weights)} * sample_threads;
    float *own = (job.pieces.widest <= shared_weights ? shared : room.weights + 2 * half * blockIdx.x) + threadIdx.x;
    const osd_weights weights{own, own + half, sample_threads, 0};
    for (uint32_t first = blockIdx.x * span; first < job.count; first += gridDim.x * span) {
        if (threadIdx.x == 0) waiting_count = 0;
        __syncthreads();
        for (uint32_t i = threadIdx.x; i < osd_min(span, job.count - first); i += sample_threads) {
            if (!osd_location_is_valid(&job.pieces, osd_location_at(&job.locations, first + i)))
                refuse(job, first + i, room.first_bad);
            else if (!(Count == 0 ? osd_spread_quickly(&job, first + i) : osd_sample_quickly(&job, first + i, Count)))
                waiting[atomicAdd(&waiting_count, 1)] = static_cast<uint16_t>(i);
        }
        __syncthreads();
        const uint32_t count = waiting_count;
        for (uint32_t i = threadIdx.x; i < count; i += sample_threads)
            if constexpr (Count == 0)
                osd_spread_walk(&job, first + waiting[i], weights);
            else
                osd_sample_walk(&job, first + waiting[i], weights);
        __syncthreads();
    }
}

} // namespace

extern "C" size_t osd_sample_room_floats(const osd_pieces *pieces) {
    return pieces->widest <= shared_weights ? 0
                                            : 2 * size_t{pieces->widest} * sample_threads * blocks_with_room(*pieces);
}

extern "C" cudaError_t osd_enqueue_samples(const osd_sample_job *job, bool spread, osd_sample_room room,
                                           osd_queue queue) {
    const uint32_t rounds = osd_min(sample_rounds, osd_divide_up(job->count, sample_threads * sample_least_grid));
    uint32_t blocks = osd_divide_up(job->count, rounds * sample_threads);
    if (job->pieces.widest > shared_weights) blocks = osd_min(blocks, blocks_with_room(job->pieces));
    const auto kernel = spread                              ? sample_locations<0>
                        : osd_wants_second_derivatives(job) ? sample_locations<OSD_DERIVATIVES>
                                                            : sample_locations<3>;
    return enqueue(kernel, blocks, sample_threads, queue, *job, room, rounds * sample_threads);
}
