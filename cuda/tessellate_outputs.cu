// Writing a tessellation's vertices and triangles. The counts never leave the device, so these kernels have grids that
// depend on the capacities alone, and each warp takes an equal run of however much there turns out to be.
#include "kernels/tess_output.h"
#include "tessellate.cuh"

namespace {

// A block is one warp, since runs differ in their cost, and a finished one should make way at once.
constexpr uint32_t resident_warps = 16;  // on a processor; so 128 registers, with which a tile spills nothing
constexpr uint32_t most_warps = 1 << 14; // several times what the largest GPU holds at once

// ---- Runs ----

// As osd_tess_search, with each lane of a warp trying a place of its own.
__device__ uint32_t search_together(const uint32_t *starts, uint32_t count, uint32_t item) {
    uint32_t low = 0;
    while (count > 1) {
        const uint32_t step = osd_divide_up(count, warp_size), tried = lane_number() * step;
        const uint32_t passed =
            __popc(__ballot_sync(whole_warp, tried == 0 || (tried < count && starts[low + tried] <= item))) - 1;
        low += passed * step, count = osd_min(step, count - passed * step);
    }
    return low;
}

// A warp's items, of which `first` is the next to do.
struct run {
    const uint32_t *starts;
    uint32_t first, end;
    uint32_t range, range_end; // those that hold them; the first differs from lane to lane

    __device__ run(const uint32_t *all_starts, uint32_t range_count, uint32_t total) : starts(all_starts) {
        const uint32_t length = warp_size * osd_divide_up(total, gridDim.x * warp_size);
        first = blockIdx.x * length, end = osd_min(first + length, total);
        range = first < end ? search_together(starts, range_count, first) : 0;
        range_end = first < end ? search_together(starts, range_count, end - 1) + 1 : 0;
    }

    // The lane's own item among the next, whose `range` this finds. A lane past the end repeats the last.
    __device__ uint32_t take() {
        const uint32_t item = osd_min(first + lane_number(), end - 1);
        if (starts[range + 1] <= item) range = osd_tess_search(starts, range + 1, range_end, item);
        return item;
    }

    // Goes on to `item`, which is in or after the range of the first lane.
    __device__ void skip_to(uint32_t item) { first = item, range = __shfl_sync(whole_warp, range, 0); }
};

// ---- Vertices ----

// Normals that follow their positions in an aligned buffer go with them, two floats at a time.
__host__ __device__ bool has_pairs(const osd_tess_job &job) {
    return job.positions.data != nullptr && job.normals.data == static_cast<float *>(job.positions.data) + 3 &&
           job.normals.stride == job.positions.stride && job.positions.stride % 2 == 0 &&
           reinterpret_cast<uintptr_t>(job.positions.data) % sizeof(float2) == 0 && job.du.data == nullptr &&
           job.dv.data == nullptr;
}

template <bool Pairs>
__device__ void store_point(const osd_tess_job &job, uint32_t vertex, const osd_tess_point &point, const float *normal,
                            float2 *stage) {
    const float *position = point.value.at;
    const auto store = [&](osd_tess_output output, const float *own) {
        if (output.data == nullptr) return;
        store_together<3>(static_cast<float *>(output.data), output.stride, vertex, own, &stage->x);
    };
    if (Pairs) {
        const float2 pairs[3] = {{position[0], position[1]}, {position[2], normal[0]}, {normal[1], normal[2]}};
        store_together<3>(static_cast<float2 *>(job.positions.data), job.positions.stride / 2, vertex, pairs, stage);
    } else {
        store(job.positions, position), store(job.normals, normal);
        store(job.du, point.du.at), store(job.dv, point.dv.at);
    }
}

// Writes the shape of any vertex, or of none for OSD_NONE.
template <bool Pairs>
__device__ void write_point(const osd_tess_job &job, uint32_t vertex, osd_tess_vertex at, osd_weights weights,
                            float2 *stage) {
    osd_tess_point point = osd_tess_evaluate(&job.shape, at.own, true, weights);
    if (at.is_copy) point.value = osd_tess_evaluate(&job.shape, at.owner, false, weights).value;
    float normal[3];
    osd_unit_normal(point.du.at, point.dv.at, normal);
    store_point<Pairs>(job, vertex, point, normal, stage);
}

// A large even grid is written in tiles. Each lane goes up a column, and keeps its curve for as long as that holds. It
// gives the same bits as a vertex by itself, for a quarter of the sums.
constexpr uint32_t least_tiled_vertices = 128, tile_rows = 32;

__device__ bool is_tiled(const osd_tess_job &job, uint32_t range) {
    const uint32_t *starts = job.state.vertex_starts;
    return range >= job.layout.edge_count && starts[range + 1] - starts[range] >= least_tiled_vertices &&
           osd_tess_is_even(&job, &job.layout.patches[range - job.layout.edge_count]);
}

struct tile { // of a patch's inner vertices
    uint32_t column, row, width, height;
};

// A narrow tile is cut into several bands, which its warp climbs side by side.
template <bool Pairs>
__device__ void write_tile(const osd_tess_job &job, uint32_t index, tile t, osd_weights weights, float2 *stage) {
    const osd_tess_patch *patch = &job.layout.patches[index];
    const uint32_t *grid = job.state.grids + 2 * size_t{index}, pitch = grid[0] - 1;
    const uint32_t steps = osd_divide_up(t.height, warp_size / t.width), top = t.row + t.height;
    const uint32_t column = t.column + lane_number() % t.width, bottom = t.row + lane_number() / t.width * steps;
    const uint32_t first = job.state.vertex_starts[job.layout.edge_count + index] + column;
    const osd_tess_lines rows = osd_tess_lines_of(patch, 1, grid[1]);
    osd_location at = {patch->face, osd_tess_line(osd_tess_lines_of(patch, 0, grid[0]), column + 1), 0};
    for (uint32_t row = bottom; osd_tess_wants_places(&job) && row < osd_min(bottom + steps, top); ++row)
        at.v = osd_tess_line(rows, row + 1), osd_tess_write_place(&job, first + row * pitch, at, weights);
    if (!osd_tess_wants_shape(&job)) return;
    osd_tess_curve curve = {};
    curve.first = -2; // so that it holds nowhere
    // A call would push the curve out of the registers. So a step that needs a walk, or whose normal needs rescuing, is
    // only noted here, and is done afterwards.
    uint32_t hard_steps = 0;
    static_assert(tile_rows <= 32, "each step needs a bit");
    for (uint32_t step = 0, row = bottom; step < steps; ++step, ++row) {
        bool is_easy = true;
        at.v = osd_tess_line(rows, row + 1);
        if (row < top && osd_tess_curve_place(&curve, at.v) > 1) {
            const osd_tess_cell cell = osd_tess_find_cell(&job.shape, at);
            is_easy = cell.controls != nullptr;
            if (is_easy) curve = osd_tess_curve_of(job.shape.level, cell, at.u, true);
        }
        const osd_tess_point point = osd_tess_curve_point(&curve, at.v, true);
        float normal[3];
        is_easy = osd_ordinary_normal(point.du.at, point.dv.at, normal) && is_easy;
        if (__all_sync(whole_warp, is_easy || row >= top))
            store_point<Pairs>(job, row < top ? first + row * pitch : OSD_NONE, point, normal, stage);
        else
            hard_steps |= 1u << step;
    }
    for (; hard_steps != 0; hard_steps &= hard_steps - 1) {
        const uint32_t row = bottom + __ffs(hard_steps) - 1;
        at.v = osd_tess_line(rows, osd_min(row + 1, top));
        write_point<Pairs>(job, row < top ? first + row * pitch : OSD_NONE, {at, at, false}, weights, stage);
    }
}

// Counting a patch's inner vertices tile by tile, this writes the tiles that start from `begin` and before `end`.
template <bool Pairs>
__device__ void write_tiles(const osd_tess_job &job, uint32_t patch, uint32_t begin, uint32_t end, osd_weights weights,
                            float2 *stage) {
    const uint32_t columns = job.state.grids[2 * size_t{patch}] - 1, rows = job.state.grids[2 * size_t{patch} + 1] - 1;
    const uint32_t band = osd_divide_up(rows, osd_divide_up(rows, tile_rows));
    for (uint32_t row = begin / (band * columns) * band; row < rows && row * columns < end; row += band) {
        const uint32_t height = osd_min(band, rows - row), start = row * columns;
        uint32_t column = begin > start ? warp_size * osd_divide_up(begin - start, warp_size * height) : 0;
        for (; column < columns && start + column * height < end; column += warp_size)
            write_tile<Pairs>(job, patch, {column, row, osd_min(warp_size, columns - column), height}, weights, stage);
    }
}

template <bool Pairs> __device__ void write_vertices(const osd_tess_job &job, float2 *stage) {
    float own[2][tess_own_weights];
    const osd_weights weights = weights_of_thread(job, own);
    for (run r(job.state.vertex_starts, osd_tess_range_count(&job), job.state.counts->vertex_count); r.first < r.end;) {
        const uint32_t vertex = r.take();
        const uint32_t count = osd_min(osd_min(first_lane_where(is_tiled(job, r.range)), warp_size), r.end - r.first);
        if (count == 0) {
            const uint32_t range = __shfl_sync(whole_warp, r.range, 0), start = r.starts[range];
            const uint32_t end = osd_min(r.starts[range + 1], r.end);
            write_tiles<Pairs>(job, range - job.layout.edge_count, r.first - start, end - start, weights, stage);
            r.skip_to(end);
            continue;
        }
        const osd_tess_vertex at = osd_tess_locate(&job, r.range, vertex);
        if (lane_number() < count) osd_tess_write_place(&job, vertex, at.own, weights);
        if (osd_tess_wants_shape(&job))
            write_point<Pairs>(job, lane_number() < count ? vertex : OSD_NONE, at, weights, stage);
        r.first += count;
    }
}

// ---- Triangles ----

constexpr uint32_t cell_words = 6, cells_in_round = 3 * warp_size / cell_words;

// The triangles from `begin` to `end` of a patch's cells, where indices have no gaps. Each lane makes the words that it
// stores, three in a round, and so keeps its place within a cell from one round to the next.
__device__ void write_cells(const osd_tess_job &job, uint32_t patch, uint32_t begin, uint32_t end) {
    const uint32_t columns = job.state.grids[2 * size_t{patch}], across = columns - 2, words = 3 * (end - begin);
    const uint32_t first = job.state.triangle_starts[patch] + begin;
    const uint32_t rows_on = cells_in_round / across, columns_on = cells_in_round % across;
    uint32_t *out = static_cast<uint32_t *>(job.indices.data) + 3 * size_t{first};
    // A warp's stores start on a cache line. The lanes that this puts before the first word take a later round's.
    const uint32_t lead = reinterpret_cast<uintptr_t>(out) / sizeof *out % warp_size;
    uint32_t indices[3], places[3]; // the second is the cell's, within its row
#pragma unroll
    for (uint32_t i = 0; i < 3; ++i) {
        const uint32_t word =
            3 * begin + warp_size * i + lane_number() + (i == 0 && lane_number() < lead ? 3 * warp_size : 0) - lead;
        const uint32_t cell = word / cell_words, row = cell / across;
        places[i] = cell - row * across;
        indices[i] = job.state.vertex_starts[job.layout.edge_count + patch] + cell + row +
                     osd_tess_cell_index(columns, word % cell_words);
    }
    const auto store = [&](uint32_t i, uint32_t word) {
        if (word < words) __stcs(out + word, indices[i]);
        indices[i] += cells_in_round + rows_on, places[i] += columns_on;
        if (places[i] >= across) places[i] -= across, ++indices[i];
    };
    if (lane_number() >= lead) store(0, lane_number() - lead);
    for (uint32_t word = warp_size + lane_number() - lead; word < words; word += 3 * warp_size)
        store(1, word), store(2, word + warp_size), store(0, word + 2 * warp_size);
    uint32_t *base_faces = static_cast<uint32_t *>(job.base_faces.data);
    for (uint32_t k = lane_number(); base_faces != nullptr && k < end - begin; k += warp_size)
        base_faces[size_t{first + k} * job.base_faces.stride] = job.layout.patches[patch].base_face;
}

__device__ void write_triangles(const osd_tess_job &job, uint32_t *stage) {
    uint32_t *indices = static_cast<uint32_t *>(job.indices.data),
             *base_faces = static_cast<uint32_t *>(job.base_faces.data);
    const bool is_packed = indices != nullptr && job.indices.stride == 3;
    for (run r(job.state.triangle_starts, job.layout.patch_count, job.state.counts->index_count / 3);
         r.first < r.end;) {
        const uint32_t triangle = r.take(), patch = __shfl_sync(whole_warp, r.range, 0), start = r.starts[patch];
        const uint32_t *grid = job.state.grids + 2 * size_t{patch};
        const uint32_t cells_end = osd_min(start + 2 * osd_tess_cell_count(grid[0], grid[1]), r.end);
        if (is_packed && cells_end >= r.first + 2 * warp_size) {
            write_cells(job, patch, r.first - start, cells_end - start);
            r.skip_to(cells_end);
            continue;
        }
        const bool is_own = r.first + lane_number() < r.end;
        const osd_tess_triangle made = osd_tess_patch_triangle(&job, r.range, triangle - r.starts[r.range]);
        if (indices != nullptr)
            store_together<3>(indices, job.indices.stride, is_own ? triangle : OSD_NONE, made.at, stage);
        if (base_faces != nullptr && is_own)
            base_faces[size_t{triangle} * job.base_faces.stride] = job.layout.patches[r.range].base_face;
        r.first += warp_size;
    }
}

// Vertices are bound by instructions and triangles by memory, so one kernel that mixes them is faster than two.
template <bool Pairs>
__global__ __launch_bounds__(warp_size, resident_warps) void write_outputs(const __grid_constant__ osd_tess_job job) {
    __shared__ float2 vertex_stage[3 * warp_size];
    __shared__ uint32_t index_stage[3 * warp_size];
    await_earlier_work();
    if (osd_tess_wants_vertices(&job)) write_vertices<Pairs>(job, vertex_stage);
    if (osd_tess_wants_triangles(&job)) write_triangles(job, index_stage);
}

} // namespace

void osd_launch_tessellation_outputs(tess_launcher &launch) {
    const osd_tess_job &job = launch.job;
    const uint32_t vertices = osd_tess_wants_vertices(&job) ? job.vertex_capacity : 0;
    const uint32_t cells = osd_tess_wants_triangles(&job) ? osd_divide_up(job.triangle_capacity, 2) : 0;
    const uint32_t warps = osd_min(osd_divide_up(osd_max(vertices, cells), warp_size), most_warps);
    launch(has_pairs(job) ? write_outputs<true> : write_outputs<false>,
           osd_min(warps, threads_that_may_walk(job) / warp_size), warp_size);
}
