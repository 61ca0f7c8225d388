// The steps of a transposed plan.
#include "tile.cuh"

namespace {

// `lanes` threads share a row: a cage vertex gathers from hundreds of points. Each loads a batch of terms at once, and
// the first batch while the step before is still running.
template <uint32_t Columns>
__global__ void sum_rows(const osd_sparse sums, bool adds, uint32_t lanes, const osd_transfer data) {
    const uint32_t row = blockIdx.x * (plain_threads / lanes) + threadIdx.x / lanes, lane = threadIdx.x % lanes;
    const uint32_t skipped = blockIdx.y * Columns, columns = osd_min(Columns, data.length - skipped);
    const bool real = row < sums.row_count;
    const osd_term *terms = sums.terms + (real ? sums.starts[row] : 0);
    const uint32_t count = real ? sums.starts[row + 1] - sums.starts[row] : 0;
    osd_term batch[sum_batch];
    const auto load = [&](uint32_t first) {
#pragma unroll
        for (uint32_t i = 0; i < sum_batch; ++i)
            batch[i] = first + i * lanes < count ? terms[first + i * lanes] : osd_term{OSD_NONE, 0};
    };
    load(lane);
    await_earlier_work();
    float totals[Columns] = {};
    for (uint32_t first = lane; first < count; load(first += sum_batch * lanes)) {
        float values[sum_batch][Columns];
#pragma unroll
        for (uint32_t i = 0; i < sum_batch; ++i)
#pragma unroll
            for (uint32_t c = 0; c < Columns; ++c)
                values[i][c] = batch[i].index != OSD_NONE && c < columns
                                   ? data.from[size_t{batch[i].index} * data.from_stride + skipped + c]
                                   : 0;
#pragma unroll
        for (uint32_t i = 0; i < sum_batch; ++i)
#pragma unroll
            for (uint32_t c = 0; c < Columns; ++c) totals[c] += batch[i].weight * values[i][c];
    }
#pragma unroll
    for (uint32_t c = 0; c < Columns; ++c) {
        for (uint32_t apart = lanes / 2; apart != 0; apart /= 2)
            totals[c] += __shfl_down_sync(whole_warp, totals[c], apart);
        if (!real || lane != 0 || c >= columns) continue;
        float *out = data.to + size_t{row} * data.to_stride + skipped + c;
        *out = adds ? *out + totals[c] : totals[c];
    }
}

constexpr uint32_t most_points = (OSD_LEAP_SIDE + 1) * (OSD_LEAP_SIDE + 1);
constexpr uint32_t thread_sums = 5; // a quad of terms, and a share of the origin's partial
static_assert(OSD_TILE_VALUES / 4 <= partial_threads, "each quad of terms of each face needs a thread");

// A block makes the partials of some faces of a tile: the transpose of its matrix, times their gradients. It first
// brings those to shared memory, as [point][face][component], reading them in the order in which they lie. Then each
// thread takes one quad of terms of one face, and the phases share out the points. Last, the phases are added up.
template <uint32_t Columns> class partial_block {
  public:
    __device__ __forceinline__ partial_block(const leap_job &job, const osd_tile &tile, uint32_t first_face,
                                             float *shared)
        : job_(job), leap_(job.step.leap), tile_(tile), first_face_(first_face),
          faces_(osd_min(job.part_faces, tile.face_count - first_face)),
          quad_count_(osd_term_count(tile.neighbour_count) / 4),
          pitch_(faces_ * Columns | 1), // an odd one keeps points on different banks
          skipped_(blockIdx.y * Columns), columns_(osd_min(Columns, job.data.length - skipped_)),
          rows_(reinterpret_cast<uint32_t *>(shared)), values_(shared + most_points) {}

    __device__ __forceinline__ void run() const {
        const auto *matrix = reinterpret_cast<const float4 *>(leap_.weights + tile_.matrix);
        stage_gradients();
        for (uint32_t point = threadIdx.x; point < tile_.point_count; point += partial_threads) {
            const uint32_t row = rows_[point] = load_point(leap_, tile_, point).row * quad_count_;
            prefetch_near(matrix + row);
        }
        __pipeline_wait_prior(0);
        __syncthreads();
        const uint32_t items = faces_ * quad_count_, phases = small_quotient(partial_threads, items);
        const uint32_t phase = small_quotient(threadIdx.x, items), item = threadIdx.x - phase * items;
        const uint32_t quad = small_quotient(item, faces_), face = item - quad * faces_;
        float sums[thread_sums][Columns] = {};
        if (phase < phases) multiply(matrix + quad, values_ + face * Columns, phase, phases, sums);
#pragma unroll
        for (uint32_t c = 0; c < Columns; ++c)
            sums[4][c] = (quad == 0 ? sums[4][c] : 0) - ((sums[0][c] + sums[1][c]) + (sums[2][c] + sums[3][c]));
        __syncthreads();
#pragma unroll
        for (uint32_t i = 0; i < thread_sums; ++i)
#pragma unroll
            for (uint32_t c = 0; c < Columns; ++c)
                values_[(i * partial_threads + threadIdx.x) * Columns + c] = sums[i][c];
        __syncthreads();
        add_phases(items, phases);
    }

  private:
    __device__ __forceinline__ void stage(uint32_t face, uint32_t point, uint32_t vertex) const {
        const float *from = job_.data.from + size_t{vertex} * job_.data.from_stride + skipped_;
#pragma unroll
        for (uint32_t c = 0; c < Columns; ++c) // past the data's end, a column repeats the first
            __pipeline_memcpy_async(values_ + point * pitch_ + face * Columns + c, from + (c < columns_ ? c : 0),
                                    sizeof(float));
    }

    // Neighbouring threads take neighbouring faces in the evaluation order, and neighbouring points in the stable one.
    __device__ __forceinline__ void stage_gradients() const {
        const uint32_t lanes = small_quotient(partial_threads, faces_);
        if (job_.step.stable.maps == nullptr) {
            const uint32_t lane = small_quotient(threadIdx.x, faces_), face = threadIdx.x - lane * faces_;
            await_earlier_work();
            for (uint32_t point = lane; lane < lanes && point < tile_.point_count; point += lanes)
                stage(face, point, tile_.first_point + point * tile_.face_count + first_face_ + face);
        } else if (const uint32_t face = small_quotient(threadIdx.x, lanes); face < faces_) {
            stage_stable(face, threadIdx.x - face * lanes, lanes);
        }
        __pipeline_commit();
    }

    __device__ __forceinline__ void stage_stable(uint32_t face, uint32_t point, uint32_t lanes) const {
        const osd_target target = osd_target_of(&leap_, &job_.step.stable, tile_.first_tiled_face + first_face_ + face);
        const osd_inside inside = osd_inside_of(target);
        const uint32_t side = leap_.face_size == 4 ? (1u << leap_.depth) - 1 : 0;
        const bool is_turned = target.placement.axis.x == 0; // so that its columns are the rows in memory
        await_earlier_work();
        for (; point < side * side; point += lanes) {
            const uint32_t row = small_quotient(point, side), column = point - row * side;
            const uint32_t x = is_turned ? row : column, y = is_turned ? column : row;
            stage(face, y * side + x, osd_inside_point(inside, x, y));
        }
        for (; point < tile_.point_count; point += lanes)
            stage(face, point, osd_target_point(&job_.step.stable, target, load_point(leap_, tile_, point)));
    }

    __device__ __forceinline__ void multiply(const float4 *weights, const float *values, uint32_t point,
                                             uint32_t phases, float (&sums)[thread_sums][Columns]) const {
#pragma unroll partial_unroll
        for (; point < tile_.point_count; point += phases) {
            const float4 w = __ldg(weights + rows_[point]);
#pragma unroll
            for (uint32_t c = 0; c < Columns; ++c) {
                const float value = values[point * pitch_ + c];
                sums[0][c] += w.x * value, sums[1][c] += w.y * value, sums[2][c] += w.z * value;
                sums[3][c] += w.w * value, sums[4][c] += value;
            }
        }
    }

    // The origin has a share in every quad, too.
    __device__ __forceinline__ void add_phases(uint32_t items, uint32_t phases) const {
        const uint32_t width = faces_ * Columns;
        for (uint32_t i = threadIdx.x; i < tile_.neighbour_count * width; i += partial_threads) {
            const uint32_t neighbour = small_quotient(i, width), column = i - neighbour * width;
            const uint32_t first = neighbour == 0
                                       ? 4 * partial_threads
                                       : (neighbour - 1) % 4 * partial_threads + (neighbour - 1) / 4 * faces_;
            const uint32_t count = neighbour == 0 ? phases * quad_count_ : phases;
            const uint32_t apart = neighbour == 0 ? width : items * Columns;
            float sum = 0;
#pragma unroll 4
            for (uint32_t k = 0; k < count; ++k) sum += values_[first * Columns + column + k * apart];
            const uint64_t partial =
                tile_.first_neighbour + neighbour * tile_.face_count + first_face_ + column / Columns;
            if (column % Columns < columns_)
                job_.data.to[partial * job_.data.to_stride + skipped_ + column % Columns] = sum;
        }
    }

    const leap_job &job_;
    const osd_leap &leap_;
    const osd_tile &tile_;
    const uint32_t first_face_, faces_, quad_count_, pitch_, skipped_, columns_;
    uint32_t *const rows_; // where each point's row of the matrix starts, in quads
    float *const values_;
};

template <uint32_t Columns>
__global__ __launch_bounds__(partial_threads, partial_blocks) void tile_partials(const __grid_constant__ leap_job job) {
    extern __shared__ float4 shared[];
    const uint32_t parts = OSD_TILE_FACES / job.part_faces, first_face = blockIdx.x % parts * job.part_faces;
    const osd_tile tile = load_tile(job.step.leap, blockIdx.x / parts, OSD_VERTEX_DATA);
    if (first_face < tile.face_count) partial_block<Columns>(job, tile, first_face, &shared->x).run();
}

template <uint32_t Columns> cudaError_t enqueue_partials(leap_job job, osd_queue queue) {
    const osd_leap &leap = job.step.leap;
    job.part_faces = OSD_TILE_FACES;
    while (job.part_faces * leap.matrix_rows > partial_points) job.part_faces /= 2;
    const uint32_t floats =
        osd_max(leap.matrix_rows * (job.part_faces * Columns | 1), thread_sums * partial_threads * Columns);
    const dim3 grid(leap.tile_count * (OSD_TILE_FACES / job.part_faces), osd_divide_up(job.data.length, Columns));
    return enqueue(tile_partials<Columns>, grid, {partial_threads, 4 * (most_points + floats)}, queue, job);
}

} // namespace

extern "C" cudaError_t osd_enqueue_sums(const osd_sparse *sums, bool adds, const osd_transfer *data, osd_queue queue) {
    uint32_t lanes = 1; // doubled while each would still have enough terms of the mean row
    while (lanes < warp_size && sums->term_count / sums->row_count >= sum_least_terms * 2 * lanes) lanes *= 2;
    const uint32_t columns = data->length == 3 ? 3 : 4;
    const dim3 grid(osd_divide_up(sums->row_count, plain_threads / lanes), osd_divide_up(data->length, columns));
    return enqueue(columns == 3 ? sum_rows<3> : sum_rows<4>, grid, plain_threads, queue, *sums, adds, lanes, *data);
}

extern "C" cudaError_t osd_enqueue_partials(const osd_leap_step *step, const osd_transfer *data, osd_queue queue) {
    cudaError_t (*const variants[])(leap_job, osd_queue) = {enqueue_partials<1>, enqueue_partials<2>,
                                                            enqueue_partials<3>, enqueue_partials<4>};
    return variants[columns_for(data->length) - 1]({*step, *data, OSD_VERTEX_DATA, 0, 0}, queue);
}
