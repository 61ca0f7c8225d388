// The level kernels. A block takes `level_threads` rows, and consecutive threads take consecutive floats of them, so
// that stores coalesce and the threads of one row share its loads.
#include "launch.cuh"

namespace {

constexpr uint32_t any_width = UINT32_MAX;

struct row_job {
    osd_level_tables tables;
    osd_transfer vertex, varying;
    uint32_t begin, end;
    uint32_t vertex_share; // of the blocks that edges and smooth vertices have together, in units of 2^-32
};

// A table is read once, so it should not push the levels out of the cache.
template <typename Words> __device__ __forceinline__ Words read_once(const void *row) {
    return __ldcs(static_cast<const Words *>(row));
}

// The rows that fill the deep levels are loaded in whole vectors, and handed to their rules.
template <osd_kernel Kernel>
__device__ __forceinline__ float point(const osd_level_tables &t, const osd_transfer &data, uint32_t row,
                                       uint32_t component) {
    const osd_column parent{data.from + component, data.from_stride}, child{data.to + component, data.to_stride};
    if constexpr (Kernel == OSD_KERNEL_QUAD_FACE) {
        const auto v = read_once<uint4>(t.F_IT + 4 * size_t{row});
        return osd_quad_point(v.x, v.y, v.z, v.w, parent);
    } else if constexpr (Kernel == OSD_KERNEL_EDGE) {
        const auto v = read_once<uint4>(t.E_IT + row);
        return osd_edge_point({{v.x, v.y}, {v.z, v.w}}, osd_edge_row_weights(&t, row), parent,
                              t.scheme == OSD_SCHEME_LOOP ? parent : child);
    } else if constexpr (Kernel == OSD_KERNEL_CATMARK_VERTEX) {
        const uint32_t *ring = t.V_IT + read_once<uint32_t>(&t.V_ITa[row].offset);
        const auto valence = read_once<uint32_t>(&t.V_ITa[row].valence);
        const float origin = osd_at(parent, read_once<uint32_t>(&t.V_ITa[row].parent));
        if (valence != 4) return origin + osd_catmark_shift(ring, valence, origin, parent, child);
        uint32_t loaded[8];
#pragma unroll
        for (uint32_t i = 0; i < 8; i += 2) {
            const auto pair = read_once<uint2>(ring + i);
            loaded[i] = pair.x;
            loaded[i + 1] = pair.y;
        }
        return origin + osd_catmark_shift(loaded, 4, origin, parent, child);
    } else {
        return osd_row_point(Kernel, &t, row, parent, child);
    }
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

template <osd_kernel Kernel, uint32_t VertexWidth, uint32_t VaryingWidth>
__device__ __forceinline__ void refine_block(const row_job &job, uint32_t begin, uint32_t end, uint32_t block) {
    const uint32_t first = begin + block * level_threads, count = osd_min(level_threads, end - first);
    refine_rows<Kernel, VertexWidth>(job.tables, job.vertex, first, count);
    refine_rows<osd_linear_kernel(Kernel), VaryingWidth>(job.tables, job.varying, first, count);
}

template <osd_kernel Kernel> struct one_table {
    template <uint32_t VertexWidth, uint32_t VaryingWidth>
    static __device__ __forceinline__ void run(const row_job &job) {
        refine_block<Kernel, VertexWidth, VaryingWidth>(job, job.begin, job.end, blockIdx.x);
    }
};

OSD_RULE uint32_t blocks_for(uint32_t rows) { return osd_divide_up(rows, level_threads); }

// All of a level after its faces. Edge and vertex rows both follow the faces, so blocks dealt in proportion sweep
// through the parent and the face points together, and fetch them from memory once.
template <osd_kernel Smooth> struct edges_and_vertices {
    template <uint32_t VertexWidth, uint32_t VaryingWidth>
    static __device__ __forceinline__ void run(const row_job &job) {
        const osd_level_tables &t = job.tables;
        const uint32_t sharp_blocks = blocks_for(t.vertex_rows - t.smooth_vertex_rows);
        if (blockIdx.x < sharp_blocks) {
            refine_block<OSD_KERNEL_SHARP_VERTEX, VertexWidth, VaryingWidth>(job, t.smooth_vertex_rows, t.vertex_rows,
                                                                             blockIdx.x);
            return;
        }
        const uint32_t block = blockIdx.x - sharp_blocks, vertex_block = __umulhi(block, job.vertex_share);
        if (__umulhi(block + 1, job.vertex_share) != vertex_block)
            refine_block<Smooth, VertexWidth, VaryingWidth>(job, 0, t.smooth_vertex_rows, vertex_block);
        else
            refine_block<OSD_KERNEL_EDGE, VertexWidth, VaryingWidth>(job, 0, t.edge_rows, block - vertex_block);
    }
};

template <typename Work, uint32_t VertexWidth, uint32_t VaryingWidth>
__global__ __launch_bounds__(level_threads,
                             resident_threads / level_threads) void level_rows(const __grid_constant__ row_job job) {
    await_earlier_work();
    Work::template run<VertexWidth, VaryingWidth>(job);
}

using row_kernel = void (*)(row_job);

// Positions, alone or with the usual varying data, get fixed widths.
template <typename Work> row_kernel for_widths(const row_job &job) {
    const uint32_t vertex = job.vertex.length, varying = job.varying.length;
    if (vertex == 0) return level_rows<Work, 0, any_width>;
    if (vertex == 3 && varying == 0) return level_rows<Work, 3, 0>;
    if (vertex == 3 && varying == 3) return level_rows<Work, 3, 3>;
    if (vertex == 4 && varying == 0) return level_rows<Work, 4, 0>;
    return varying == 0 ? level_rows<Work, any_width, 0> : level_rows<Work, any_width, any_width>;
}

row_kernel choose(osd_kernel kernel, const row_job &job) {
    switch (kernel) {
    case OSD_KERNEL_FACE: return for_widths<one_table<OSD_KERNEL_FACE>>(job);
    case OSD_KERNEL_QUAD_FACE: return for_widths<one_table<OSD_KERNEL_QUAD_FACE>>(job);
    case OSD_KERNEL_TRI_QUAD_FACE: return for_widths<one_table<OSD_KERNEL_TRI_QUAD_FACE>>(job);
    case OSD_KERNEL_EDGE: return for_widths<one_table<OSD_KERNEL_EDGE>>(job);
    case OSD_KERNEL_BILINEAR_EDGE: return for_widths<one_table<OSD_KERNEL_BILINEAR_EDGE>>(job);
    case OSD_KERNEL_CATMARK_VERTEX: return for_widths<one_table<OSD_KERNEL_CATMARK_VERTEX>>(job);
    case OSD_KERNEL_LOOP_VERTEX: return for_widths<one_table<OSD_KERNEL_LOOP_VERTEX>>(job);
    case OSD_KERNEL_SHARP_VERTEX: return for_widths<one_table<OSD_KERNEL_SHARP_VERTEX>>(job);
    default: return for_widths<one_table<OSD_KERNEL_BILINEAR_VERTEX>>(job);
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
    const row_job job{*tables, data[OSD_VERTEX_DATA], data[OSD_VARYING_DATA], begin, end, 0};
    return enqueue(choose(kernel, job), blocks_for(end - begin), level_threads, queue, job);
}

extern "C" cudaError_t osd_enqueue_edges_and_vertices(const osd_level_tables *t,
                                                      const osd_transfer data[OSD_DATA_KINDS], osd_queue queue) {
    const uint32_t vertex_blocks = blocks_for(t->smooth_vertex_rows), both = blocks_for(t->edge_rows) + vertex_blocks;
    const auto share = static_cast<uint32_t>(((uint64_t{vertex_blocks} << 32) + both - 1) / both);
    const row_job job{*t, data[OSD_VERTEX_DATA], data[OSD_VARYING_DATA], 0, 0, share};
    return enqueue(t->scheme == OSD_SCHEME_LOOP ? for_widths<edges_and_vertices<OSD_KERNEL_LOOP_VERTEX>>(job)
                                                : for_widths<edges_and_vertices<OSD_KERNEL_CATMARK_VERTEX>>(job),
                   both + blocks_for(t->vertex_rows - t->smooth_vertex_rows), level_threads, queue, job);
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
