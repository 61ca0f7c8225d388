// Sums the points of a small face. It has too few to repay sharing its neighbours, so a thread keeps one component of
// them in registers. A `Sink` says where the sums go: plane 0 is the position, and with `Sink::planes` of 3 the two
// tangents follow it.
#ifndef OSD_CUDA_COLUMN_THREAD_CUH
#define OSD_CUDA_COLUMN_THREAD_CUH

#include "tile.cuh"

struct tile_column {
    __device__ __forceinline__ tile_column(const osd_tile &tile, uint32_t length, uint32_t column)
        : is_real(column < tile.face_count * length), face(is_real ? small_quotient(column, length) : 0),
          component(is_real ? column - face * length : 0) {}

    const bool is_real; // a lane past the row's end only keeps the warp whole
    const uint32_t face, component;
};

template <typename Sink, bool LargeTables = false> class column_thread {
    static constexpr uint32_t side = 1 << OSD_SHALLOW_DEPTH, planes = Sink::planes;

  public:
    __device__ __forceinline__ column_thread(const osd_leap &leap, const osd_transfer &data, const osd_tile &tile,
                                             tile_column column, Sink sink)
        : leap_(leap), data_(data), tile_(tile), column_(column), sink_(sink) {}

    __device__ __forceinline__ void run() const {
        const uint32_t quad_count = osd_term_count(tile_.neighbour_count) / 4;
        if (tile_.regular != 0 && leap_.depth == OSD_SHALLOW_DEPTH) return write_regular();
        // Patches of 10 to 21 neighbours, which covers the usual valences, fit in one batch.
        if (quad_count == 3) return write_batch<3>(0, 3);
        if (quad_count == 4) return write_batch<4>(0, 4);
        if (quad_count == 5) return write_batch<5>(0, 5);
        uint32_t done = 0;
        for (; done + 4 <= quad_count; done += 4) write_batch<4>(done, quad_count);
        for (; done < quad_count; ++done) write_batch<1>(done, quad_count);
    }

  private:
    // Returns the origin, with the offsets from it of the neighbours that `which` names.
    template <uint32_t Count, typename Which>
    __device__ __forceinline__ float gather(Which which, float (&offsets)[Count]) const {
        const uint32_t *neighbours = leap_.neighbours + tile_.first_neighbour + column_.face;
        const osd_column from{data_.from + column_.component, data_.from_stride};
        const auto neighbour = [&](uint32_t k) {
            const uint32_t *entry = neighbours + k * tile_.face_count;
            return LargeTables ? read_once<uint32_t>(entry) : *entry;
        };
        const uint32_t first = neighbour(0);
        uint32_t vertices[Count];
#pragma unroll
        for (uint32_t i = 0; i < Count; ++i) vertices[i] = neighbour(which(i));
        await_earlier_work();
        const float origin = osd_at(from, first);
#pragma unroll
        for (uint32_t i = 0; i < Count; ++i) offsets[i] = osd_at(from, vertices[i]) - origin;
        return origin;
    }

    __device__ __forceinline__ void put(uint32_t plane, uint32_t point, float value) const {
        float *to = sink_.at(plane, point);
        if (column_.is_real) Sink::put(to, value);
    }

    // The four control values of a line, under one row of weights across it.
    static __device__ __forceinline__ float4 controls_of(const float (&grid)[16], osd_tile_line line,
                                                         const float *weights) {
        const auto control = [&](uint32_t a) {
            const uint32_t along = line.along_y ? 4 : 1, across = line.along_y ? 1 : 4;
            const float *v = grid + (line.reversed ? 3 - a : a) * along;
            return dot(weights, {v[0], v[across], v[2 * across], v[3 * across]});
        };
        return {control(0), control(1), control(2), control(3)};
    }

    __device__ __forceinline__ void write_regular() const {
        float grid[16];
        const float origin = gather([&](uint32_t cell) { return uint32_t{leap_.cell_neighbours[cell]}; }, grid);
        uint32_t point = 0;
#pragma unroll
        for (uint32_t index = 0; index < side + 3; ++index) {
            const osd_tile_line line = osd_line_of(index, side, tile_.owned);
            if (!line.has_corner && !line.has_inside) continue;
            const float4 controls = controls_of(grid, line, leap_.line[line.height]),
                         limits = controls_of(grid, line, leap_.limit_line[line.height]),
                         slopes = controls_of(grid, line, leap_.slope_line[line.height]);
#pragma unroll
            for (uint32_t x = 0; x < side; ++x) {
                if (!(x == 0 ? line.has_corner : line.has_inside)) continue;
                put(0, point, origin + dot(leap_.line[x], controls));
                if (planes == 3) put(1, point, dot(leap_.slope_line[x], limits));
                if (planes == 3) put(2, point, osd_line_left(line) * dot(leap_.limit_line[x], slopes));
                ++point;
            }
        }
    }

    // Adds `Quads` quads of terms to each point. Between the batches of a large patch, the sum waits in the sink.
    template <uint32_t Quads> __device__ __forceinline__ void write_batch(uint32_t done, uint32_t quad_count) const {
        const auto *matrix = reinterpret_cast<const float4 *>(leap_.weights + tile_.matrix) + done;
        const uint32_t plane_quads = leap_.matrix_rows * quad_count;
        uint32_t own_rows[Sink::points_for_lane]; // each lane looks up some points for the whole warp
#pragma unroll
        for (uint32_t i = 0, point = lane_number(); i < Sink::points_for_lane; ++i, point += warp_size) {
            own_rows[i] = point < tile_.point_count ? load_point(leap_, tile_, point).row * quad_count : 0;
#pragma unroll
            for (uint32_t plane = 0; plane < planes; ++plane) prefetch_near(matrix + own_rows[i] + plane * plane_quads);
        }
        const auto neighbour_of = [&](uint32_t term) { // only the last three can be padding, which repeats the origin
            const uint32_t neighbour = 1 + 4 * done + term;
            return term + 3 < 4 * Quads || neighbour < tile_.neighbour_count ? neighbour : 0;
        };
        float offsets[4 * Quads];
        const float origin = gather(neighbour_of, offsets);
#pragma unroll(planes == 1 ? shallow_unroll : 1)
        for (uint32_t point = 0; point < tile_.point_count; ++point) {
            const uint32_t own_row = point < warp_size ? own_rows[0] : own_rows[Sink::points_for_lane - 1];
            const float4 *row = matrix + __shfl_sync(whole_warp, own_row, static_cast<int>(point));
#pragma unroll
            for (uint32_t plane = 0; plane < planes; ++plane, row += plane_quads) {
                float *to = sink_.at(plane, point), sum = done != 0 && column_.is_real ? *to : 0;
#pragma unroll
                for (uint32_t k = 0; k < Quads; ++k) {
                    const float4 w = __ldg(row + k);
                    const float *x = offsets + 4 * k;
                    sum = sum + w.x * x[0] + w.y * x[1] + w.z * x[2] + w.w * x[3];
                }
                if (column_.is_real) Sink::put(to, plane == 0 && done + Quads == quad_count ? origin + sum : sum);
            }
        }
    }

    const osd_leap &leap_;
    const osd_transfer &data_;
    const osd_tile tile_;
    const tile_column column_;
    const Sink sink_;
};

#endif
