// Kernels that follow plain lists: copies, limit masks, the stencils before a leap, and the index buffer.
#include "launch.cuh"

namespace {

__global__ void gather_rows(const osd_gather gather, const osd_transfer data) {
    const uint32_t first = blockIdx.x * plain_threads, count = osd_min(plain_threads, gather.count - first);
    await_earlier_work();
    for (uint32_t i = threadIdx.x; i < count * data.length; i += plain_threads) {
        const uint32_t row = first + i / data.length, component = i % data.length;
        data.to[size_t{osd_gather_target(&gather, row)} * data.to_stride + component] =
            data.from[size_t{osd_gather_source(&gather, row)} * data.from_stride + component];
    }
}

__global__ void limit_rows(const osd_gather gather, const osd_transfer data, const osd_tangent_sinks tangents) {
    const uint32_t row = blockIdx.x * plain_threads + threadIdx.x;
    await_earlier_work();
    if (row < gather.count) osd_limit_point(&gather, row, &data, &tangents);
}

template <bool LargeTables> __device__ __forceinline__ osd_term load_term(const osd_term *term) {
    if (!LargeTables) return *term;
    const auto words = read_once<uint2>(term);
    return {words.x, __uint_as_float(words.y)};
}

// One thread a row. The job is small, so its time is the length of the chain of loads; batches shorten that.
template <uint32_t Columns, bool LargeTables = false>
__global__ __launch_bounds__(stencil_threads) void stencil_rows(const osd_stencils stencils, const osd_transfer data) {
    const uint32_t row = blockIdx.x * stencil_threads + threadIdx.x;
    if (row >= stencils.row_count) return;
    const uint32_t start = stencils.slices[row / OSD_SLICE_ROWS],
                   length = stencils.slices[row / OSD_SLICE_ROWS + 1] - start;
    const auto *terms = static_cast<const osd_term *>(__builtin_assume_aligned(stencils.terms, sizeof(osd_term)));
    terms += size_t{start} * OSD_SLICE_ROWS + row % OSD_SLICE_ROWS;
    uint32_t components[Columns];
    float origins[Columns] = {}, sums[Columns] = {};
#pragma unroll
    for (uint32_t c = 0; c < Columns; ++c) components[c] = osd_min(blockIdx.y * Columns + c, data.length - 1);
    for (uint32_t first = 0; first < length; first += stencil_batch) {
        osd_term batch[stencil_batch];
#pragma unroll
        for (uint32_t k = 0; k < stencil_batch; ++k) // past the end, the origin's term adds nothing
            batch[k] = load_term<LargeTables>(terms + (first + k < length ? (first + k) * OSD_SLICE_ROWS : 0));
        await_earlier_work();
#pragma unroll
        for (uint32_t k = 0; k < stencil_batch; ++k)
#pragma unroll
            for (uint32_t c = 0; c < Columns; ++c) {
                const float value = data.from[size_t{batch[k].index} * data.from_stride + components[c]];
                if (k == 0 && first == 0) origins[c] = value;
                sums[c] += batch[k].weight * (value - origins[c]);
            }
    }
#pragma unroll
    for (uint32_t c = 0; c < Columns; ++c) data.to[size_t{row} * data.to_stride + components[c]] = origins[c] + sums[c];
}

// A thread makes the indices of one face: its three or four corners, or the six of a quad's two triangles.
template <uint32_t Length> __global__ void face_corners(const osd_index_job job, uint32_t *out) {
    constexpr uint32_t size = Length == 3 ? 3 : 4;
    __shared__ uint32_t stages[plain_threads / warp_size][Length * warp_size];
    const uint32_t output = blockIdx.x * plain_threads + threadIdx.x, real = osd_min(output, job.face_count - 1);
    const osd_face_run *run = osd_run_of(job.runs, job.run_count, real);
    const uint32_t face = run->first_face + (real - run->first_output);
    const osd_numbering &n = job.numbering;
    const osd_placement placement = osd_place_descendant(size, face, n.depth, 1);
    uint32_t c[4] = {};
#pragma unroll
    for (uint32_t k = 0; k < size; ++k) // osd_numbering_corner, with the face placed only once
        c[k] = n.maps == nullptr ? n.corners[size_t{face} * size + k]
                                 : osd_map_point(&n.maps[face >> 2 * n.depth], size, 1u << n.depth,
                                                 osd_place(placement, osd_grid_corner(size, k, 1)));
    const uint32_t fan[6] = {c[0], c[1], c[2], c[0], c[2], c[3]};
    store_together<Length>(out, Length, output == real ? output : OSD_NONE, Length == 6 ? fan : c,
                           stages[threadIdx.x / warp_size]);
}

} // namespace

extern "C" cudaError_t osd_enqueue_gather(const osd_gather *gather, const osd_transfer *data, osd_queue queue) {
    return enqueue(gather_rows, osd_divide_up(gather->count, plain_threads), plain_threads, queue, *gather, *data);
}

extern "C" cudaError_t osd_enqueue_limit(const osd_gather *gather, const osd_transfer *data,
                                         const osd_tangent_sinks *tangents, osd_queue queue) {
    return enqueue(limit_rows, osd_divide_up(gather->count, plain_threads), plain_threads, queue, *gather, *data,
                   *tangents);
}

extern "C" cudaError_t osd_enqueue_stencils(const osd_stencils *stencils, const osd_transfer *data, osd_queue queue) {
    void (*const kernels[])(osd_stencils, osd_transfer) = {stencil_rows<1>, stencil_rows<2>,
                                                           queue.large_tables ? stencil_rows<3, true> : stencil_rows<3>,
                                                           stencil_rows<4>};
    const uint32_t columns = columns_for(data->length);
    const dim3 grid(osd_divide_up(stencils->row_count, stencil_threads), osd_divide_up(data->length, columns));
    return enqueue(kernels[columns - 1], grid, stencil_threads, queue, *stencils, *data);
}

extern "C" cudaError_t osd_enqueue_indices(const osd_index_job *job, uint32_t *out, osd_queue queue) {
    const auto kernel = job->numbering.face_size == 3 ? face_corners<3>
                        : job->as_triangles           ? face_corners<6>
                                                      : face_corners<4>;
    return enqueue(kernel, osd_divide_up(job->face_count, plain_threads), plain_threads, queue, *job, out);
}
