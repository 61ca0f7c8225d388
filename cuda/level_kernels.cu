// The level kernels. A block takes `level_threads` rows, and consecutive threads take consecutive floats of them, so
// that stores coalesce and the threads of one row share its loads.
#include "launch.cuh"

namespace {

constexpr uint32_t any_width = UINT32_MAX;

struct row_job {
    osd_level_tables tables;
    osd_transfer vertex, varying;
    uint32_t begin, end;
};

template <osd_kernel Kernel>
__device__ __forceinline__ float point(const osd_level_tables &tables, const osd_transfer &data, uint32_t row,
                                       uint32_t component) {
    return osd_row_point(Kernel, &tables, row, osd_column{data.from + component, data.from_stride},
                         osd_column{data.to + component, data.to_stride});
}

template <osd_kernel Kernel, uint32_t Width>
__device__ __forceinline__ void refine_rows(const osd_level_tables &tables, const osd_transfer &data, uint32_t first,
                                            uint32_t count) {
    float *out = data.to + (size_t{osd_first_point(Kernel, &tables)} + first) * data.to_stride;
    if constexpr (Width == any_width) {
        // Stepping the row and the component spares a division for each float.
        const uint32_t width = data.length, row_step = level_threads / width, component_step = level_threads % width;
        for (uint32_t row = threadIdx.x / width, component = threadIdx.x % width; row < count;) {
            out[size_t{row} * data.to_stride + component] = point<Kernel>(tables, data, first + row, component);
            component += component_step;
            row += row_step + (component >= width ? 1 : 0);
            if (component >= width) component -= width;
        }
    } else if constexpr (Width != 0) {
        // All loads come before any store, and spare threads repeat the last row, so the loads fly together.
        float values[Width];
#pragma unroll
        for (uint32_t k = 0, i = threadIdx.x; k < Width; ++k, i += level_threads)
            values[k] = point<Kernel>(tables, data, first + osd_min(i / Width, count - 1), i % Width);
#pragma unroll
        for (uint32_t k = 0, i = threadIdx.x; k < Width; ++k, i += level_threads)
            if (i / Width < count) out[size_t{i / Width} * data.to_stride + i % Width] = values[k];
    }
}

template <typename Row> __device__ __forceinline__ void assume_aligned(const Row *&rows) {
    rows = static_cast<const Row *>(__builtin_assume_aligned(rows, 16));
}

template <osd_kernel Kernel, uint32_t VertexWidth, uint32_t VaryingWidth>
__global__ __launch_bounds__(level_threads) void level_rows(const row_job job) {
    const uint32_t first = job.begin + blockIdx.x * level_threads, count = osd_min(level_threads, job.end - first);
    osd_level_tables tables = job.tables;
    assume_aligned(tables.F_IT);
    assume_aligned(tables.E_IT);
    assume_aligned(tables.E_W);
    await_earlier_work();
    refine_rows<Kernel, VertexWidth>(tables, job.vertex, first, count);
    refine_rows<osd_linear_kernel(Kernel), VaryingWidth>(tables, job.varying, first, count);
}

using row_kernel = void (*)(row_job);

// Positions, alone or with the usual varying data, get fixed widths.
template <osd_kernel Kernel> row_kernel for_widths(uint32_t vertex, uint32_t varying) {
    if (vertex == 0) return level_rows<Kernel, 0, any_width>;
    if (vertex == 3 && varying == 0) return level_rows<Kernel, 3, 0>;
    if (vertex == 3 && varying == 3) return level_rows<Kernel, 3, 3>;
    if (vertex == 4 && varying == 0) return level_rows<Kernel, 4, 0>;
    return varying == 0 ? level_rows<Kernel, any_width, 0> : level_rows<Kernel, any_width, any_width>;
}

row_kernel choose(osd_kernel kernel, uint32_t vertex, uint32_t varying) {
    switch (kernel) {
    case OSD_KERNEL_FACE: return for_widths<OSD_KERNEL_FACE>(vertex, varying);
    case OSD_KERNEL_QUAD_FACE: return for_widths<OSD_KERNEL_QUAD_FACE>(vertex, varying);
    case OSD_KERNEL_TRI_QUAD_FACE: return for_widths<OSD_KERNEL_TRI_QUAD_FACE>(vertex, varying);
    case OSD_KERNEL_EDGE: return for_widths<OSD_KERNEL_EDGE>(vertex, varying);
    case OSD_KERNEL_BILINEAR_EDGE: return for_widths<OSD_KERNEL_BILINEAR_EDGE>(vertex, varying);
    case OSD_KERNEL_CATMARK_VERTEX: return for_widths<OSD_KERNEL_CATMARK_VERTEX>(vertex, varying);
    case OSD_KERNEL_LOOP_VERTEX: return for_widths<OSD_KERNEL_LOOP_VERTEX>(vertex, varying);
    case OSD_KERNEL_SHARP_VERTEX: return for_widths<OSD_KERNEL_SHARP_VERTEX>(vertex, varying);
    default: return for_widths<OSD_KERNEL_BILINEAR_VERTEX>(vertex, varying);
    }
}

__global__ void vertex_edits(const osd_edit_row *rows, uint32_t begin, uint32_t end, const float *values,
                             const osd_transfer data) {
    const uint32_t row = begin + blockIdx.x * plain_threads + threadIdx.x;
    await_earlier_work();
    if (row < end) osd_edit_vertex(rows, row, begin, end, values, data.to, data.length, data.to_stride);
}

} // namespace

extern "C" cudaError_t osd_enqueue_rows(osd_kernel kernel, const osd_level_tables *tables, uint32_t begin, uint32_t end,
                                        const osd_transfer data[OSD_DATA_KINDS], osd_queue queue) {
    const row_job job{*tables, data[OSD_VERTEX_DATA], data[OSD_VARYING_DATA], begin, end};
    return enqueue(choose(kernel, job.vertex.length, job.varying.length), osd_divide_up(end - begin, level_threads),
                   level_threads, queue, job);
}

extern "C" cudaError_t osd_enqueue_edits(const osd_edit_row *rows, uint32_t begin, uint32_t end, const float *values,
                                         const osd_transfer *data, osd_queue queue) {
    return enqueue(vertex_edits, osd_divide_up(end - begin, plain_threads), plain_threads, queue, rows, begin, end,
                   values, *data);
}

// What counts is the architecture that the code was written for: PTX for an older one runs on Hopper without the wait.
extern "C" cudaError_t osd_kernels_can_overlap(bool *out) {
    cudaFuncAttributes attributes{};
    const cudaError_t result = cudaFuncGetAttributes(&attributes, vertex_edits);
    *out = result == cudaSuccess && attributes.ptxVersion >= 90;
    return result;
}
