// A leap of one or two levels, for data of any width. A warp takes 32 columns of a tile on its own, and stores each sum
// as it is made.
#include "column_thread.cuh"

namespace {

template <bool Stable> class output_sink {
  public:
    static constexpr uint32_t planes = 1, points_for_lane = 1;
    static_assert(((1 << OSD_SHALLOW_DEPTH) + 1) * ((1 << OSD_SHALLOW_DEPTH) + 1) <= warp_size, "one point a lane");

    __device__ __forceinline__ output_sink(const leap_job &job, const osd_tile &tile, tile_column column)
        : job_(job), tile_(tile),
          out_(job.data.to + size_t{Stable ? 0 : tile.first_point + column.face} * job.data.to_stride +
               column.component) {
        if (Stable) target_ = osd_target_of(&job.step.leap, &job.step.stable, tile.first_tiled_face + column.face);
    }

    __device__ __forceinline__ float *at(uint32_t, uint32_t point) const {
        const uint32_t vertex =
            Stable ? osd_target_point(&job_.step.stable, target_, load_point(job_.step.leap, tile_, point))
                   : point * tile_.face_count;
        return out_ + size_t{vertex} * job_.data.to_stride;
    }

    static __device__ __forceinline__ void put(float *to, float value) {
        if (Stable) *to = value; // its sector may be waiting for another face's points
        if (!Stable) store_output(to, value);
    }

  private:
    const leap_job &job_;
    const osd_tile tile_;
    float *const out_;
    osd_target target_{};
};

// The warps of a tile follow each other, since they read the same neighbours.
template <bool Stable, bool LargeTables = false>
__global__ __launch_bounds__(shallow_threads, shallow_blocks) void leap_columns(const __grid_constant__ leap_job job) {
    const uint32_t warp = blockIdx.x * (shallow_threads / warp_size) + threadIdx.x / warp_size;
    const uint32_t index = warp / job.data.length, first = warp % job.data.length * warp_size;
    if (index >= job.step.leap.tile_count) return;
    const osd_tile tile = load_tile(job.step.leap, index, job.kind);
    if (first >= tile.face_count * job.data.length) return;
    const tile_column column(tile, job.data.length, first + lane_number());
    column_thread<output_sink<Stable>, LargeTables>(job.step.leap, job.data, tile, column, {job, tile, column}).run();
}

} // namespace

extern "C" cudaError_t osd_enqueue_shallow_leap(const osd_leap_step *step, osd_data kind, const osd_transfer *data,
                                                osd_queue queue) {
    const uint64_t warps = uint64_t{step->leap.tile_count} * data->length;
    if (warps > INT32_MAX) return cudaErrorInvalidConfiguration; // hundreds of gigabytes of output
    const auto in_order = queue.large_tables ? leap_columns<false, true> : leap_columns<false>;
    return enqueue(step->stable.maps != nullptr ? leap_columns<true> : in_order,
                   osd_divide_up(static_cast<uint32_t>(warps), shallow_threads / warp_size), shallow_threads, queue,
                   leap_job{*step, *data, kind, 0, 0});
}
