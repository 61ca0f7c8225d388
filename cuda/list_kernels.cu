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

__global__ void face_corners(const osd_numbering numbering, const osd_face_run *runs, uint32_t run_count,
                             uint32_t face_count, uint32_t *out) {
    const uint32_t first = blockIdx.x * plain_threads, count = osd_min(plain_threads, face_count - first);
    for (uint32_t i = threadIdx.x; i < count * numbering.face_size; i += plain_threads) {
        const uint32_t output = first + i / numbering.face_size;
        const osd_face_run *run = osd_run_of(runs, run_count, output);
        out[size_t{first} * numbering.face_size + i] =
            osd_numbering_corner(&numbering, run->first_face + (output - run->first_output), i % numbering.face_size);
    }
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

extern "C" cudaError_t osd_enqueue_indices(const osd_numbering *numbering, const osd_face_run *runs, uint32_t run_count,
                                           uint32_t face_count, uint32_t *out, osd_queue queue) {
    return enqueue(face_corners, osd_divide_up(face_count, plain_threads), plain_threads, queue, *numbering, runs,
                   run_count, face_count, out);
}
