// A leap over small faces, in the stable order or with normals. A block sums the columns of a tile into shared memory.
// Then each thread takes whole vertices from there, in the order in which they lie in the output.
#include "column_thread.cuh"
#include "vertex_writer.cuh"

namespace {

constexpr uint32_t staged_threads = OSD_STAGED_COMPONENTS * OSD_TILE_FACES;

struct staged_job {
    osd_leap_step step;
    osd_vertex_sinks output;
    osd_data kind;
};

// The sums lie as [face][point][plane][component]. An odd pitch spreads the faces over the banks.
template <uint32_t Planes> struct shared_sink {
    static constexpr uint32_t planes = Planes, point_floats = Planes * OSD_STAGED_COMPONENTS;
    static constexpr uint32_t points_for_lane =
        ((Planes == 1 ? OSD_STAGED_POINTS : OSD_STAGED_NORMALS) + warp_size - 1) / warp_size;

    static __host__ __device__ __forceinline__ uint32_t face_floats(uint32_t points) {
        return (points | 1) * point_floats;
    }

    __device__ __forceinline__ float *at(uint32_t plane, uint32_t point) const {
        return column + point * point_floats + plane * OSD_STAGED_COMPONENTS;
    }

    static __device__ __forceinline__ void put(float *to, float value) { *to = value; }

    float *column;
};

// One point of a tile in the maps of its faces, with the part of osd_map_point that is the same for all of them done. A
// quad's map may start at another corner than its tile's grid.
class point_in_maps {
  public:
    __device__ __forceinline__ point_in_maps(const osd_leap &leap, osd_tile_point point) {
        const uint32_t side = 1u << leap.depth, x = point.x, y = point.y;
        const osd_border_place place = osd_border_place_of(leap.face_size, side, {point.x, point.y});
        if (place.edge != OSD_NONE) {
            start_ = place.steps == 0 ? corners : edge_origins, step_ = edge_steps;
            edge_ = place.edge, edge_mask_ = 3, xs_ = place.steps * 0x01010101;
        } else {
            xs_ = x | (side - y) << 8 | (side - x) << 16 | y << 24, ys_ = xs_ << 8 | y;
            bends_ = leap.face_size == 3 ? y * (y - 1) / 2 : 0; // in the stable order, each is of one vertex
        }
    }

    __device__ __forceinline__ uint32_t vertex(const osd_face_map &map, uint32_t turns) const {
        const auto *words = reinterpret_cast<const uint32_t *>(&map) + ((edge_ + turns) & edge_mask_);
        return words[start_] + (xs_ >> 8 * turns & 0xFF) * words[step_] + (ys_ >> 8 * turns & 0xFF) * map.y_step -
               bends_;
    }

  private:
    static constexpr uint32_t corners = offsetof(osd_face_map, corners) / 4,
                              edge_origins = offsetof(osd_face_map, edge_origins) / 4,
                              edge_steps = offsetof(osd_face_map, edge_steps) / 4;

    uint32_t start_ = offsetof(osd_face_map, origin) / 4, step_ = offsetof(osd_face_map, x_step) / 4; // words of a map
    uint32_t edge_ = 0, edge_mask_ = 0, bends_ = 0;
    uint32_t xs_ = 0, ys_ = 0; // the steps to take, in a byte for each number of quarter turns
};

template <uint32_t Planes, bool Stable> class staged_block {
    using sink = shared_sink<Planes>;

  public:
    struct memory {
        float4 stages[staged_threads / warp_size][stage_quads];
        osd_face_map maps[Stable ? OSD_TILE_FACES : 1];
        uint32_t turns[OSD_TILE_FACES];
    };

    __device__ __forceinline__ staged_block(const staged_job &job, memory &shared, float *sums)
        : job_(job), leap_(job.step.leap), tile_(load_tile(leap_, blockIdx.x, job.kind)), shared_(shared), sums_(sums) {
    }

    __device__ __forceinline__ void run() const {
        const osd_transfer &data = job_.output.data;
        if (Stable) fetch_map();
        const tile_column column(tile_, data.length, threadIdx.x);
        if (threadIdx.x - lane_number() < tile_.face_count * data.length)
            column_thread<sink>(leap_, data, tile_, column, {sums_of(column.face, 0) + column.component}).run();
        else
            await_earlier_work();
        if (Stable) __pipeline_wait_prior(0);
        __syncthreads();
        if (Stable) write_by_faces();
        if (!Stable) write_by_points();
    }

  private:
    __device__ __forceinline__ float *sums_of(uint32_t face, uint32_t point) const {
        return sums_ + face * sink::face_floats(tile_.point_count) + point * sink::point_floats;
    }

    // It arrives while the sums are made.
    __device__ __forceinline__ void fetch_map() const {
        if (threadIdx.x >= tile_.face_count) return;
        const uint32_t face = leap_.tiled_faces[tile_.first_tiled_face + threadIdx.x];
        shared_.turns[threadIdx.x] = face % 4;
#pragma unroll
        for (uint32_t i = 0; i < sizeof(osd_face_map) / sizeof(uint4); ++i)
            __pipeline_memcpy_async(reinterpret_cast<uint4 *>(shared_.maps + threadIdx.x) + i,
                                    reinterpret_cast<const uint4 *>(job_.step.stable.maps + face / 4) + i,
                                    sizeof(uint4));
        __pipeline_commit();
    }

    // A thread keeps to one point, and the block takes as many faces at once as it has threads for.
    __device__ __forceinline__ void write_by_faces() const {
        if (tile_.point_count == 0) return;
        const uint32_t at_once = small_quotient(staged_threads, tile_.point_count);
        const uint32_t own = small_quotient(threadIdx.x, tile_.point_count),
                       point = threadIdx.x - own * tile_.point_count;
        const point_in_maps place(leap_, load_point(leap_, tile_, point));
#pragma unroll 2
        for (uint32_t first = 0; first < tile_.face_count; first += at_once) {
            const uint32_t face = osd_min(first + own, tile_.face_count - 1);
            const uint32_t vertex = place.vertex(shared_.maps[face], shared_.turns[face]);
            write(sums_of(face, point), own < at_once && face == first + own ? vertex : OSD_NONE);
        }
    }

    __device__ __forceinline__ void write_by_points() const {
        const uint32_t count = tile_.face_count * tile_.point_count;
#pragma unroll 2
        for (uint32_t item = threadIdx.x; item - lane_number() < count; item += staged_threads) {
            const uint32_t real = osd_min(item, count - 1), point = small_quotient(real, tile_.face_count);
            write(sums_of(real - point * tile_.face_count, point), item == real ? tile_.first_point + item : OSD_NONE);
        }
    }

    __device__ __forceinline__ void write(const float *sums, uint32_t vertex) const {
        const float position[3] = {sums[0], sums[1], sums[2]};
        // In the stable order a sector may be waiting for another tile's points, so it is not streamed.
        float4 *stage = shared_.stages[threadIdx.x / warp_size];
        if constexpr (Planes == 1) {
            store_position<false>(job_.output, vertex, position, stage);
        } else {
            const float2 fixed = load_fixed(job_.output, vertex);
            const float du[3] = {sums[3], sums[4], sums[5]}, dv[3] = {sums[6], sums[7], sums[8]};
            float normal[3];
            osd_unit_normal(du, dv, normal);
            store_shaded<!Stable>(job_.output, vertex, position, normal, fixed, stage);
        }
    }

    const staged_job &job_;
    const osd_leap &leap_;
    const osd_tile tile_;
    memory &shared_;
    float *const sums_;
};

template <uint32_t Planes, bool Stable>
__global__ __launch_bounds__(staged_threads, Planes == 1 ? shallow_blocks : staged_normal_blocks) void leap_staged(
    const __grid_constant__ staged_job job) {
    using block = staged_block<Planes, Stable>;
    extern __shared__ float4 shared[];
    auto *fixed = reinterpret_cast<typename block::memory *>(shared);
    block(job, *fixed, reinterpret_cast<float *>(fixed + 1)).run();
}

template <uint32_t Planes, bool Stable> cudaError_t enqueue_staged(const staged_job &job, osd_queue queue) {
    const uint32_t bytes = sizeof(typename staged_block<Planes, Stable>::memory) +
                           sizeof(float) * OSD_TILE_FACES * shared_sink<Planes>::face_floats(job.step.leap.matrix_rows);
    return enqueue(leap_staged<Planes, Stable>, job.step.leap.tile_count, {staged_threads, bytes}, queue, job);
}

} // namespace

extern "C" cudaError_t osd_enqueue_staged_leap(const osd_leap_step *step, osd_data kind, const osd_vertex_sinks *sinks,
                                               osd_queue queue) {
    const staged_job job{*step, *sinks, kind};
    if (step->stable.maps == nullptr) return enqueue_staged<3, false>(job, queue);
    return sinks->layout == OSD_BARE_VERTICES ? enqueue_staged<1, true>(job, queue)
                                              : enqueue_staged<3, true>(job, queue);
}
