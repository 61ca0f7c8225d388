// The leap. A block takes one tile: it gathers the neighbours into shared memory, then writes every point once.
//
// A tile's output is rows of [face][component]. A thread owns `Columns` floats of the row, a face count apart, so each
// store of a warp is one run of memory and each weight it loads serves several floats. The threads that own the same
// floats form the "phases", which share out the points; a tile with few faces simply has more of them.
#include "launch.cuh"

namespace {

struct leap_job {
    osd_leap_step step;
    osd_transfer data;
    osd_data kind;
};

template <uint32_t Columns, bool Stable> class tile_thread {
  public:
    __device__ __forceinline__ tile_thread(const leap_job &job, float *values)
        : job_(job), leap_(job.step.leap), tile_(load_tile(job)), lane_(threadIdx.x % tile_.face_count),
          phase_(threadIdx.x / tile_.face_count), phases_(leap_threads / tile_.face_count), values_(values + lane_) {
        const uint32_t row_floats = tile_.face_count * job.data.length;
#pragma unroll
        for (uint32_t c = 0; c < Columns; ++c) {
            // A column past the row's end repeats the last one, and stores the same bits to the same place.
            const uint32_t column = osd_min((blockIdx.y * Columns + c) * tile_.face_count + lane_, row_floats - 1);
            faces_[c] = column / job.data.length;
            components_[c] = column % job.data.length;
        }
    }

    __device__ __forceinline__ void run(float4 *weights) {
        if (Stable || tile_.regular == 0) {
            run_dense(weights);
            return;
        }
        gather<true>(16);
        __syncthreads();
        if (leap_.depth == 4) write_lines<16>();
        if (leap_.depth == 3) write_lines<8>();
        if (leap_.depth == 2) write_lines<4>();
        if (leap_.depth == 1) write_lines<2>();
    }

  private:
    static __device__ __forceinline__ osd_tile load_tile(const leap_job &job) {
        const osd_tile tile =
            static_cast<const osd_tile *>(__builtin_assume_aligned(job.step.leap.tiles, 16))[blockIdx.x];
        return job.kind == OSD_VARYING_DATA ? osd_linear_tile(&job.step.leap, tile) : tile;
    }

    __device__ __forceinline__ bool has_work() const { return phase_ < phases_; }

    __device__ __forceinline__ float &value(int32_t row, uint32_t c) const {
        return values_[(row * int32_t{Columns} + static_cast<int32_t>(c)) * tile_.face_count];
    }

    __device__ __forceinline__ float load(uint32_t vertex, uint32_t c) const {
        return job_.data.from[size_t{vertex} * job_.data.from_stride + components_[c]];
    }

    // Row k gets neighbour k's offset from the origin, or its cell does. Rows of padding get 0.
    template <bool InCells> __device__ __forceinline__ void gather(uint32_t rows) {
        if (!has_work()) return;
        const uint32_t *neighbours = leap_.neighbours + tile_.first_neighbour;
        uint32_t origins[Columns], vertices[leap_batch][Columns];
#pragma unroll
        for (uint32_t c = 0; c < Columns; ++c) origins[c] = neighbours[faces_[c]];
        uint32_t first = phase_;
        do {
#pragma unroll
            for (uint32_t i = 0, k = first; i < leap_batch; ++i, k += phases_)
#pragma unroll
                for (uint32_t c = 0; c < Columns; ++c)
                    vertices[i][c] = neighbours[(k < tile_.neighbour_count ? k : 0) * tile_.face_count + faces_[c]];
            await_earlier_work();
            float loaded[leap_batch][Columns];
#pragma unroll
            for (uint32_t c = 0; c < Columns; ++c) {
                origins_[c] = load(origins[c], c);
#pragma unroll
                for (uint32_t i = 0; i < leap_batch; ++i) loaded[i][c] = load(vertices[i][c], c);
            }
#pragma unroll
            for (uint32_t i = 0, k = first; i < leap_batch; ++i, k += phases_)
#pragma unroll
                for (uint32_t c = 0; c < Columns; ++c)
                    if (k < rows)
                        value(InCells ? leap_.cells[k] : static_cast<int32_t>(k), c) = loaded[i][c] - origins_[c];
            first += leap_batch * phases_;
        } while (first < rows);
    }

    __device__ __forceinline__ size_t row_stride() const { return size_t{tile_.face_count} * job_.data.to_stride; }

    __device__ __forceinline__ float *address(uint32_t point, uint32_t c) const {
        const uint32_t vertex = tile_.first_point + point * tile_.face_count + faces_[c];
        return job_.data.to + size_t{vertex} * job_.data.to_stride + components_[c];
    }

    // The output is not read again here, so it should not push the tables out of the cache.
    static __device__ __forceinline__ void store(float *to, float result) {
        if (leap_streams)
            __stcs(to, result);
        else
            *to = result;
    }

    template <uint32_t Side> __device__ __forceinline__ void write_lines() const {
        for (uint32_t index = phase_; has_work() && index < osd_line_count(Side); index += phases_) {
            const osd_line line = osd_line_of(index, Side, tile_.owned);
            if (!line.has_corner && !line.has_inside) continue;
            float controls[4][Columns] = {};
            float *out[Columns];
#pragma unroll
            for (uint32_t c = 0; c < Columns; ++c) {
                out[c] = address(line.first_point, c);
#pragma unroll
                for (int32_t cell = 0; cell < 16; ++cell)
                    controls[cell % 4][c] += leap_.line[line.height][cell / 4] *
                                             value(line.first + cell % 4 * line.along + cell / 4 * line.across, c);
            }
            if (line.has_corner) write_line_point(0, controls, out);
            if (!line.has_inside) continue;
#pragma unroll
            for (uint32_t x = 1; x < Side; ++x) write_line_point(x, controls, out);
        }
    }

    __device__ __forceinline__ void write_line_point(uint32_t x, const float (&controls)[4][Columns],
                                                     float *(&out)[Columns]) const {
        const float *w = leap_.line[x];
#pragma unroll
        for (uint32_t c = 0; c < Columns; ++c) {
            const float sum =
                w[0] * controls[0][c] + w[1] * controls[1][c] + w[2] * controls[2][c] + w[3] * controls[3][c];
            store(out[c], origins_[c] + sum);
            out[c] += row_stride();
        }
    }

    // Points go in groups of `leap_points`. One quad of padding after each group keeps phases on different banks.
    static __device__ __forceinline__ uint32_t group_quads(uint32_t quads) { return leap_points * quads + 1; }

    __device__ __forceinline__ void stage_weights(float4 *weights, uint32_t first, uint32_t groups,
                                                  uint32_t quads) const {
        const auto *matrix = reinterpret_cast<const float4 *>(leap_.weights + tile_.matrix);
#pragma unroll 4
        for (uint32_t i = threadIdx.x; i < groups * leap_points * quads; i += leap_threads) {
            const uint32_t point = i / quads, wanted = osd_min(first + point, tile_.point_count - 1u);
            weights[i + point / leap_points] = matrix[leap_.points[tile_.pattern + wanted].row * quads + i % quads];
        }
    }

    __device__ __forceinline__ void write_group(const float4 *weights, uint32_t first, uint32_t quads) const {
        float sums[leap_points][Columns] = {};
        for (uint32_t quad = 0; quad < quads; ++quad) {
            float x[4][Columns];
#pragma unroll
            for (uint32_t i = 0; i < 4 * Columns; ++i)
                x[i / Columns][i % Columns] = value(static_cast<int32_t>(1 + 4 * quad + i / Columns), i % Columns);
#pragma unroll
            for (uint32_t p = 0; p < leap_points; ++p) {
                const float4 w = weights[p * quads + quad];
#pragma unroll
                for (uint32_t c = 0; c < Columns; ++c)
                    sums[p][c] = sums[p][c] + w.x * x[0][c] + w.y * x[1][c] + w.z * x[2][c] + w.w * x[3][c];
            }
        }
        if constexpr (Stable) {
#pragma unroll
            for (uint32_t c = 0; c < Columns; ++c) {
                const osd_target target = osd_target_of(&leap_, &job_.step.stable, tile_.first_slot + faces_[c]);
#pragma unroll
                for (uint32_t p = 0; p < leap_points; ++p) {
                    if (first + p >= tile_.point_count) break;
                    const size_t vertex =
                        osd_target_point(&job_.step.stable, target, leap_.points[tile_.pattern + first + p]);
                    job_.data.to[vertex * job_.data.to_stride + components_[c]] = origins_[c] + sums[p][c];
                }
            }
        } else {
#pragma unroll
            for (uint32_t i = 0; i < leap_points * Columns; ++i) {
                const uint32_t p = i / Columns, c = i % Columns;
                if (first + p < tile_.point_count)
                    store(address(first, c) + p * row_stride(), origins_[c] + sums[p][c]);
            }
        }
    }

    __device__ __forceinline__ void run_dense(float4 *weights) {
        const uint32_t terms = osd_term_count(tile_.neighbour_count), quads = terms / 4;
        const uint32_t all_groups = osd_divide_up(tile_.point_count, leap_points);
        const uint32_t most_groups = leap_weight_quads / group_quads(quads);
        for (uint32_t done = 0; done < all_groups; done += most_groups) {
            const uint32_t groups = osd_min(most_groups, all_groups - done);
            if (done != 0) __syncthreads();
            stage_weights(weights, done * leap_points, groups, quads);
            if (done == 0) gather<false>(1 + terms);
            __syncthreads();
            for (uint32_t group = phase_; has_work() && group < groups; group += phases_)
                write_group(weights + group * group_quads(quads), (done + group) * leap_points, quads);
        }
    }

    const leap_job &job_;
    const osd_leap &leap_;
    const osd_tile tile_;
    const uint32_t lane_, phase_, phases_;
    float *const values_;
    uint32_t faces_[Columns] = {}, components_[Columns] = {};
    float origins_[Columns] = {};
};

static_assert(leap_weight_quads > leap_points * (OSD_MOST_NEIGHBOURS / 4), "one group of the widest matrix must fit");

template <uint32_t Columns, bool Stable>
__global__ __launch_bounds__(leap_threads, leap_blocks) void leap_tiles(const __grid_constant__ leap_job job) {
    __shared__ float values[OSD_TILE_VALUES * Columns];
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
