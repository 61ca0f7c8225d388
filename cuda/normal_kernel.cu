// The leap with tangents and normals. A thread needs all of a vertex, so here it owns one face of the tile, and each
// warp passes its results through shared memory to store them in the order in which they lie.
#include "tile.cuh"
#include "vertex_writer.cuh"

namespace {

struct normal_job {
    osd_leap_step step;
    osd_vertex_sinks sinks;
    uint32_t weight_quads; // in shared memory
};

// With OSD_WITH_TANGENTS it serves any layout, in either order. Otherwise it serves that one, in the evaluation order.
template <osd_vertex_layout Layout> class face_thread {
    static constexpr bool is_general = Layout == OSD_WITH_TANGENTS;

  public:
    __device__ __forceinline__ face_thread(const normal_job &job, float4 *values, float4 *stages)
        : job_(job), leap_(job.step.leap), tile_(load_tile(leap_, blockIdx.x, OSD_VERTEX_DATA)),
          phase_(small_quotient(threadIdx.x, tile_.face_count)),
          phases_(small_quotient(normal_threads, tile_.face_count)), face_(threadIdx.x - phase_ * tile_.face_count),
          values_(tile_, face_, values), stage_(stages + threadIdx.x / warp_size * stage_quads) {
        if (is_general && job.step.stable.maps != nullptr)
            target_ = osd_target_of(&leap_, &job.step.stable, tile_.first_tiled_face + face_);
    }

    __device__ __forceinline__ void run(float4 *weights) {
        if (tile_.regular == 0) {
            run_dense(weights);
            return;
        }
        gather();
        __syncthreads();
        for (uint32_t index = phase_; any(index < osd_line_count(1u << leap_.depth)); index += phases_)
            write_line(index);
    }

  private:
    __device__ __forceinline__ bool has_work() const { return phase_ < phases_; }
    __device__ __forceinline__ bool any(bool wanted) const { return __any_sync(whole_warp, wanted && has_work()) != 0; }

    // A tile's fixed data is one run of memory, which the cache fetches 64 bytes at a time. This gains 13%.
    __device__ __forceinline__ void prefetch_fixed() const {
        constexpr uint32_t apart = 64 / sizeof(float2);
        const osd_transfer &fixed = job_.sinks.fixed;
        for (uint32_t i = apart * threadIdx.x; i < tile_.face_count * tile_.point_count; i += apart * normal_threads)
            prefetch_far(fixed.from + size_t{tile_.first_point + i} * fixed.from_stride);
    }

    __device__ __forceinline__ void gather() {
        if (Layout == OSD_WHOLE_VERTICES) prefetch_fixed();
        if (has_work())
            values_.gather(leap_, tile_, tile_.face_count, {job_.sinks.data.from, job_.sinks.data.from_stride},
                           {face_, face_, face_}, {0, 1, 2}, phase_, phases_);
    }

    __device__ __forceinline__ void write(bool wanted, uint32_t point, osd_tile_line line, float (&position)[3],
                                          float (&du)[3], float (&dv)[3]) const {
        uint32_t vertex = OSD_NONE;
        if (wanted && has_work())
            vertex = is_general ? osd_tile_vertex(&job_.step, &tile_, target_, face_, point)
                                : tile_.first_point + point * tile_.face_count + face_;
        const osd_vertex_sinks &sinks = job_.sinks;
        const float2 fixed = Layout != OSD_SHADED_VERTICES ? load_fixed(sinks, vertex) : float2{};
        float normal[3];
        osd_unit_normal(du, dv, normal);
#pragma unroll
        for (uint32_t c = 0; c < 3; ++c) position[c] += values_.origins[c];
        if (Layout == OSD_SHADED_VERTICES) return store_pairs(sinks, vertex, position, normal, stage_);
        if (Layout == OSD_WHOLE_VERTICES) return store_whole(sinks, vertex, position, normal, fixed, stage_);
        if (sinks.layout != OSD_WITH_TANGENTS) return store_shaded(sinks, vertex, position, normal, fixed, stage_);
        const osd_tangent_rotation rotation = osd_line_rotation(line, leap_.rotations[tile_.first_tiled_face + face_]);
#pragma unroll
        for (uint32_t c = 0; c < 3; ++c) osd_rotate_tangents(rotation, &du[c], &dv[c]);
        store_position(sinks, vertex, position, stage_);
        store(sinks.tangents.normals, vertex, normal), store(sinks.tangents.du, vertex, du),
            store(sinks.tangents.dv, vertex, dv);
    }

    __device__ __forceinline__ void store(osd_sink sink, uint32_t vertex, const float (&vector)[3]) const {
        if (sink.data != nullptr) store_together<3>(sink.data, sink.stride, vertex, vector, &stage_->x);
    }

    __device__ __forceinline__ void write_line(uint32_t index) const {
        const uint32_t side = 1u << leap_.depth;
        const bool real = index < osd_line_count(side);
        const osd_tile_line line = osd_line_of(real ? index : 0, side, tile_.owned);
        const uint32_t begin = any(real && line.has_corner) ? 0 : 1, end = any(real && line.has_inside) ? side : 1;
        if (begin == end) return;
        const float *slope = leap_.slope_line[line.height], left = osd_line_left(line);
        const float to_left[4] = {left * slope[0], left * slope[1], left * slope[2], left * slope[3]};
        float4 controls[3], limits[3], slopes[3];
        values_.line_controls(line, leap_.line[line.height], controls);
        values_.line_controls(line, leap_.limit_line[line.height], limits);
        values_.line_controls(line, to_left, slopes);
#pragma unroll(is_general ? 1 : Layout == OSD_WHOLE_VERTICES ? whole_unroll : normal_unroll)
        for (uint32_t x = 0; x < OSD_LEAP_SIDE; ++x) {
            if (x < begin) continue;
            if (x >= end) break;
            float position[3], du[3], dv[3];
#pragma unroll
            for (uint32_t c = 0; c < 3; ++c) {
                position[c] = dot(leap_.line[x], controls[c]);
                du[c] = dot(leap_.slope_line[x], limits[c]);
                dv[c] = dot(leap_.limit_line[x], slopes[c]);
            }
            write(real && (x == 0 ? line.has_corner : line.has_inside),
                  line.first_point + x - (line.has_corner ? 0 : 1), line, position, du, dv);
        }
    }

    __device__ __forceinline__ void run_dense(float4 *shared) {
        const tile_weights<normal_points, 3> weights{shared, job_.weight_quads, values_.quad_count};
        for (uint32_t done = 0, most = weights.most_points(); done < tile_.point_count; done += most) {
            const uint32_t count = osd_min(most, tile_.point_count - done);
            if (done != 0) __syncthreads();
            weights.stage(leap_, tile_, done, count);
            if (done == 0) gather();
            weights.wait();
            for (uint32_t first = phase_ * normal_points; any(first < count); first += phases_ * normal_points) {
                float sums[3 * normal_points][3] = {};
                values_.multiply(weights.group(first < count ? first / normal_points : 0), sums);
#pragma unroll
                for (uint32_t p = 0; p < normal_points; ++p)
                    write(first + p < count, done + first + p, {}, sums[p], sums[normal_points + p],
                          sums[2 * normal_points + p]);
            }
        }
    }

    const normal_job &job_;
    const osd_leap &leap_;
    const osd_tile tile_;
    const uint32_t phase_, phases_, face_;
    tile_values<3> values_;
    float4 *const stage_;
    osd_target target_{};
};

// Shared memory, in quads of 16 bytes: the neighbours, each warp's stage, and then the weights.
constexpr uint32_t value_quads = tile_values<3>::quads_for(OSD_TILE_FACES),
                   fixed_quads = value_quads + normal_threads / warp_size * stage_quads;

template <osd_vertex_layout Layout>
__global__ __launch_bounds__(normal_threads, normal_blocks) void leap_normals(const __grid_constant__ normal_job job) {
    extern __shared__ float4 shared[];
    face_thread<Layout>(job, shared, shared + value_quads).run(shared + fixed_quads);
}

} // namespace

extern "C" cudaError_t osd_enqueue_leap_with_tangents(const osd_leap_step *step, const osd_vertex_sinks *sinks,
                                                      osd_queue queue) {
    const osd_vertex_layout layout = step->stable.maps == nullptr ? sinks->layout : OSD_WITH_TANGENTS;
    const auto kernel = layout == OSD_SHADED_VERTICES  ? leap_normals<OSD_SHADED_VERTICES>
                        : layout == OSD_WHOLE_VERTICES ? leap_normals<OSD_WHOLE_VERTICES>
                                                       : leap_normals<OSD_WITH_TANGENTS>;
    const uint32_t weight_quads = osd_min(normal_weight_quads, queue.shared_bytes / 16 - fixed_quads);
    return enqueue(kernel, step->leap.tile_count, {normal_threads, 16 * (fixed_quads + weight_quads)}, queue,
                   normal_job{*step, *sinks, weight_quads});
}
