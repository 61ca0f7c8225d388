// The leap, for data of any width. A thread owns `Columns` floats of the tile's row, a face count apart, so each store
// of a warp is one run of memory and each weight it loads serves several floats.
#include "tile.cuh"

namespace {

struct leap_job {
    osd_leap_step step;
    osd_transfer data;
    osd_data kind;
};

template <uint32_t Columns, bool Stable> class tile_thread {
  public:
    __device__ __forceinline__ tile_thread(const leap_job &job, float4 *values)
        : job_(job), leap_(job.step.leap), tile_(tile_of(job)), phase_(small_quotient(threadIdx.x, tile_.face_count)),
          phases_(small_quotient(leap_threads, tile_.face_count)), values_(tile_, lane(), values) {}

    __device__ __forceinline__ void run(float4 *weights) {
        if (Stable || tile_.regular == 0) {
            run_dense(weights);
            return;
        }
        gather();
        __syncthreads();
        if (leap_.depth == 4) write_lines<16>();
        if (leap_.depth == 3) write_lines<8>();
        if (leap_.depth == 2) write_lines<4>();
        if (leap_.depth == 1) write_lines<2>();
    }

  private:
    static __device__ __forceinline__ osd_tile tile_of(const leap_job &job) {
        osd_tile tile = load_tile(job.step.leap);
        if (Stable) tile.regular = 0;
        return job.kind == OSD_VARYING_DATA ? osd_linear_tile(&job.step.leap, tile) : tile;
    }

    __device__ __forceinline__ uint32_t lane() const { return threadIdx.x - phase_ * tile_.face_count; }
    __device__ __forceinline__ bool has_work() const { return phase_ < phases_; }

    __device__ __forceinline__ void gather() {
        uint32_t components[Columns];
#pragma unroll
        for (uint32_t c = 0; c < Columns; ++c) {
            // A column past the row's end repeats the last one, and stores the same bits to the same place.
            const uint32_t column = osd_min((blockIdx.y * Columns + c) * tile_.face_count + lane(),
                                            tile_.face_count * job_.data.length - 1);
            faces_[c] = small_quotient(column, job_.data.length);
            components[c] = column - faces_[c] * job_.data.length;
            const uint32_t vertex = Stable ? 0 : tile_.first_point + faces_[c];
            out_[c] = job_.data.to + size_t{vertex} * job_.data.to_stride + components[c];
        }
        if (has_work())
            values_.gather(leap_, tile_, {job_.data.from, job_.data.from_stride}, faces_, components, phase_, phases_);
    }

    __device__ __forceinline__ size_t row_stride() const { return size_t{tile_.face_count} * job_.data.to_stride; }

    template <uint32_t Side> __device__ __forceinline__ void write_lines() const {
        for (uint32_t index = phase_; has_work() && index < osd_line_count(Side); index += phases_) {
            const osd_line line = osd_line_of(index, Side, tile_.owned);
            if (!line.has_corner && !line.has_inside) continue;
            float4 controls[Columns];
            values_.line_controls(line, leap_.line[line.height], controls);
            float *out[Columns];
#pragma unroll
            for (uint32_t c = 0; c < Columns; ++c) out[c] = out_[c] + line.first_point * row_stride();
            if (line.has_corner) write_line_point(0, controls, out);
            if (!line.has_inside) continue;
#pragma unroll
            for (uint32_t x = 1; x < Side; ++x) write_line_point(x, controls, out);
        }
    }

    __device__ __forceinline__ void write_line_point(uint32_t x, const float4 (&controls)[Columns],
                                                     float *(&out)[Columns]) const {
#pragma unroll
        for (uint32_t c = 0; c < Columns; ++c) {
            store_output(out[c], values_.origins[c] + dot(leap_.line[x], controls[c]));
            out[c] += row_stride();
        }
    }

    // Rows past the tile's last point add up whatever shared memory holds, and are not stored.
    __device__ __forceinline__ void write_group(const float4 *weights, uint32_t first) const {
        float sums[leap_points][Columns] = {};
        values_.multiply(weights, sums);
        const uint32_t count = tile_.point_count - first;
#pragma unroll
        for (uint32_t c = 0; c < Columns; ++c) {
            if constexpr (Stable) {
                const osd_target target = osd_target_of(&leap_, &job_.step.stable, tile_.first_slot + faces_[c]);
#pragma unroll
                for (uint32_t p = 0; p < leap_points; ++p) {
                    if (p >= count) break;
                    const size_t vertex =
                        osd_target_point(&job_.step.stable, target, leap_.points[tile_.pattern + first + p]);
                    out_[c][vertex * job_.data.to_stride] = values_.origins[c] + sums[p][c];
                }
            } else {
                float *out = out_[c] + first * row_stride();
#pragma unroll
                for (uint32_t p = 0; p < leap_points; ++p, out += row_stride())
                    if (p < count) store_output(out, values_.origins[c] + sums[p][c]);
            }
        }
    }

    __device__ __forceinline__ void run_dense(float4 *shared) {
        const tile_weights<leap_points, 1> weights{shared, values_.quad_count};
        for (uint32_t done = 0, most = weights.most_points(); done < tile_.point_count; done += most) {
            const uint32_t count = osd_min(most, tile_.point_count - done);
            if (done != 0) __syncthreads();
            weights.stage(leap_, tile_, done, count);
            if (done == 0) gather();
            __syncthreads();
            for (uint32_t group = phase_; has_work() && group * leap_points < count; group += phases_)
                write_group(weights.group(group), done + group * leap_points);
        }
    }

    const leap_job &job_;
    const osd_leap &leap_;
    const osd_tile tile_;
    const uint32_t phase_, phases_;
    tile_values<Columns> values_;
    uint32_t faces_[Columns] = {};
    float *out_[Columns] = {};
};

template <uint32_t Columns, bool Stable>
__global__ __launch_bounds__(leap_threads, leap_blocks) void leap_tiles(const __grid_constant__ leap_job job) {
    __shared__ float4 values[tile_values<Columns>::most_quads];
    __shared__ float4 weights[leap_weight_quads];
    tile_thread<Columns, Stable>(job, values).run(weights);
}

using leap_kernel = void (*)(leap_job);

template <bool Stable> leap_kernel for_columns(uint32_t columns) {
    const leap_kernel kernels[] = {leap_tiles<1, Stable>, leap_tiles<2, Stable>, leap_tiles<3, Stable>,
                                   leap_tiles<4, Stable>};
    return kernels[columns - 1];
}

} // namespace

extern "C" cudaError_t osd_enqueue_leap(const osd_leap_step *step, osd_data kind, const osd_transfer *data,
                                        osd_queue queue) {
    const uint32_t columns = columns_for(data->length);
    const dim3 grid(step->leap.tile_count, osd_divide_up(data->length, columns));
    return enqueue(step->stable.maps != nullptr ? for_columns<true>(columns) : for_columns<false>(columns), grid,
                   leap_threads, queue, leap_job{*step, *data, kind});
}
