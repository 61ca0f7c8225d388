// The last pass of grids. A block takes one large face, or several small ones, through all levels but the last in
// shared memory. The last is never held: a group of lanes climbs its rows, two columns to a lane, and stores them as it
// goes.
#include "grid_writer.cuh"

namespace {

// A cell is a square of a level. It makes the two columns and the two rows of the next that follow its first corner.
struct cell_points {
    osd_xyz at[2][2]; // by row
};

// What it makes on or past the border means nothing.
template <uint32_t Size, uint32_t Side>
__device__ __forceinline__ cell_points refine_cell(const osd_xyz *level, uint32_t x, uint32_t y) {
    const osd_xyz *own = level + y * (Side + 1) + x, *above = own + Side + 1,
                  *top = y + 1 < Side ? above + Side + 1 : above;
    const uint32_t far = x + 1 < Side ? 2 : 1;
    if (Size == 3) {
        const osd_hexagon h = {above[1], {above[far], top[1], top[0], above[0], own[1], own[far]}};
        return {{{osd_loop_edge(h.ring[4], h.ring[3], own[0], h.own),
                  osd_loop_edge(h.ring[4], h.own, h.ring[5], h.ring[3])},
                 {osd_loop_edge(h.ring[3], h.own, h.ring[2], h.ring[4]), osd_loop_vertex(&h)}}};
    }
    const osd_xyz *rows[3] = {own, above, top};
    osd_xyz odd[3], even[3];
#pragma unroll
    for (uint32_t k = 0; k < 3; ++k)
        odd[k] = osd_curve_middle(rows[k][0], rows[k][1]),
        even[k] = osd_curve_vertex(rows[k][0], rows[k][1], rows[k][far]);
    return {{{osd_curve_middle(odd[0], odd[1]), osd_curve_middle(even[0], even[1])},
             {osd_curve_vertex(odd[0], odd[1], odd[2]), osd_curve_vertex(even[0], even[1], even[2])}}};
}

// The control point `step` steps along a span of a cubic B-spline, at the level that has `Steps` of them. With h for
// their length, it is the curve's value there less h^2 / 6 times its second derivative.
template <uint32_t Steps> __device__ __forceinline__ osd_xyz span_point(const osd_xyz *controls, uint32_t step) {
    constexpr float h = 1.0f / Steps;
    const float u = h * static_cast<float>(step), v = 1 - u;
    const float first = (v * v - h * h) * v / 6, last = (u * u - h * h) * u / 6;
    const osd_xyz ends = osd_xyz_weigh(osd_xyz_times(first, controls[0]), last, controls[3]);
    return osd_xyz_weigh(osd_xyz_weigh(ends, v - 2 * first + last, controls[1]), u - 2 * last + first, controls[2]);
}

template <uint32_t Steps> struct patch_column {
    __device__ __forceinline__ patch_column(const osd_xyz *cells, uint32_t x) {
#pragma unroll
        for (uint32_t row = 0; row < 4; ++row) controls[row] = span_point<Steps>(cells + 4 * row, x);
    }

    __device__ __forceinline__ osd_xyz at(uint32_t y) const { return span_point<Steps>(controls, y); }

    osd_xyz controls[4];
};

constexpr __host__ __device__ uint32_t level_start(uint32_t level) {
    return level == 0 ? 0 : level_start(level - 1) + ((1 << (level - 1)) + 1) * ((1 << (level - 1)) + 1);
}

// A group has a lane for each column of cells in the level before the last, and climbs `steps` rows of them.
template <uint32_t Depth> struct block_plan {
    static constexpr uint32_t side = 1 << Depth, lanes = side / 2, steps = lanes < face_steps ? lanes : face_steps;
    static constexpr uint32_t for_face = lanes * (lanes / steps),
                              threads = for_face > face_threads ? for_face : face_threads;
    static constexpr uint32_t faces = threads / for_face;
};

// The vertices of two rows, which a group has staged.
struct row_pair {
    uint32_t firsts[2], counts[2];
};

template <uint32_t Size, uint32_t Depth, bool Masks> class face_block {
    using plan = block_plan<Depth>;
    static constexpr uint32_t side = plan::side, lanes = plan::lanes;
    // Each group stages four vertices a lane. A lane that has nothing to store may read a little outside its group's,
    // but not outside its warp's.
    static constexpr uint32_t group_quads = (Masks ? 8 : 3) * lanes, margin = 8;
    static constexpr uint32_t normals_start = 4 * 3 * lanes; // in floats, where they are staged apart

  public:
    struct memory {
        osd_xyz levels[plan::faces][level_start(Depth) | 1];
        osd_xyz rims[plan::faces][Masks ? Size * side : 1]; // the last level's border, anticlockwise from (0, 0)
        float4 stages[plan::threads / warp_size][margin + warp_size / lanes * group_quads + margin];
    };

    __device__ __forceinline__ face_block(const grid_launch &launch, memory &shared)
        : launch_(launch), g_(launch.job.grids), shared_(shared), merged_(Size == 4 && Depth > 1 && g_.depth != Depth),
          face_(threadIdx.x / plan::for_face), place_(threadIdx.x % plan::for_face), x_(place_ % lanes),
          levels_(shared.levels[face_]) {
        const uint32_t end = merged_ ? g_.merged_count : g_.face_count;
        index_ = (merged_ ? 0 : g_.merged_count) + blockIdx.x * plan::faces + face_;
        is_real_ = index_ < end; // those past the last repeat it, and store nothing
        index_ = osd_min(index_, end - 1);
    }

    __device__ __forceinline__ void run() const {
        const osd_grid_face entry = g_.faces[index_];
        const bool has_patches =
            Size == 4 && Depth >= OSD_LEAST_PATCH_DEPTH && (blockIdx.x + 1) * plan::faces <= g_.patch_count;
        const osd_xyz origin = has_patches ? make_patch() : load_borders(entry);
        if (!has_patches) refine_from<0>();
        __syncthreads();
        if (Masks)
            write_masked(entry, origin);
        else
            write_plain(entry, origin);
        if (follows_merged() || blockIdx.x + 1 == gridDim.x) await_earlier_work(); // so that this kernel ends last
    }

  private:
    // The merged faces let their successor start only once the strips are done. So the few others need not wait for
    // them before they start, and fill the gaps that their last blocks leave.
    __device__ __forceinline__ bool follows_merged() const { return !merged_ && g_.merged_count != 0; }

    // ---- The levels in shared memory ----

    struct border { // a strip, as the face sees it
        const osd_xyz *points;
        osd_xyz shift;
        bool against;
    };

    // A face's threads share out its edges, and then each edge's steps. Gives the origin of the face's offsets.
    __device__ __forceinline__ osd_xyz load_borders(const osd_grid_face &entry) const {
        constexpr uint32_t at_once = plan::for_face < 4 ? plan::for_face : 4, on_edge = plan::for_face / at_once;
        const uint32_t length =
            merged_ ? osd_strip_level_start(Depth + Masks - 1) : osd_strip_level_start(Depth + Masks);
        const osd_xyz *strips = launch_.job.room + osd_strip_place(&g_, 0, 0);
        osd_xyz origin = {};
#pragma unroll 1
        for (uint32_t turn = 0; turn < 4; turn += at_once) {
            const uint32_t edge = osd_min(turn + place_ / on_edge, Size - 1), first = g_.faces[index_].strips[edge];
            const uint32_t second = merged_ ? g_.halves[index_].strips[edge] : first;
            if (!follows_merged()) await_then_let_start();
            origin = strips[size_t{entry.strips[0] / 2} * length];
            const auto border_of = [&](uint32_t strip) {
                const osd_xyz *points = strips + size_t{strip / 2} * length;
                return border{points, osd_xyz_minus(*points, origin), strip % 2 != 0};
            };
            if (turn + place_ / on_edge < Size)
                load_edge<0>(edge, border_of(first), border_of(second), place_ % on_edge, on_edge);
        }
        if (merged_ && place_ == 0)
            levels_[level_start(1) + 4] = osd_xyz_minus(osd_grid_input(&launch_.job, entry.centre), origin);
        return origin;
    }

    template <uint32_t Level>
    __device__ __forceinline__ void load_edge(uint32_t edge, const border &first, const border &second, uint32_t own,
                                              uint32_t threads) const {
        constexpr int32_t n = 1 << Level, pitch = n + 1;
        const int32_t start = edge == 0 ? 0 : edge == 1 ? n : edge == Size - 1 ? n * pitch : n * pitch + n;
        const int32_t step = edge == 0 ? 1 : edge == Size - 1 ? -pitch : edge == 2 ? -1 : Size == 4 ? pitch : pitch - 1;
        const uint32_t steps = n >> merged_; // in a strip
#pragma unroll
        for (uint32_t done = 0; done < n; done += threads) {
            const uint32_t t = done + own, within = t & (steps - 1);
            if (t >= n || steps == 0) continue;
            const border b = t < steps ? first : second;
            const osd_xyz point =
                osd_xyz_plus(b.shift, b.points[steps + Level - merged_ + (b.against ? steps - within : within)]);
            (Level == Depth ? shared_.rims[face_][edge * n + t]
                            : levels_[level_start(Level) + start + static_cast<int32_t>(t) * step]) = point;
        }
        if constexpr (Level + 1 < Depth + Masks) load_edge<Level + 1>(edge, first, second, own, threads);
    }

    // Makes the level before the last, and the rim. The control points lie where the first levels would.
    __device__ __forceinline__ osd_xyz make_patch() const {
        const uint32_t *cells = g_.patches + size_t{index_} * OSD_PATCH_CELLS;
        const osd_xyz origin = osd_grid_input(&launch_.job, cells[5]);
        for (uint32_t i = place_; i < OSD_PATCH_CELLS; i += plan::for_face)
            levels_[i] = osd_xyz_minus(osd_grid_input(&launch_.job, cells[i]), origin);
        __syncthreads();
        osd_xyz *level = levels_ + level_start(Depth - 1);
        const patch_column<lanes> own(levels_, x_);
#pragma unroll 2
        for (uint32_t y = place_ / lanes; y <= lanes; y += plan::for_face / lanes)
            level[y * (lanes + 1) + x_] = own.at(y);
        for (uint32_t y = place_; y <= lanes; y += plan::for_face)
            level[y * (lanes + 1) + lanes] = patch_column<lanes>(levels_, lanes).at(y);
#pragma unroll 1
        for (uint32_t i = place_; Masks && i < 4 * side; i += plan::for_face) {
            const osd_point at =
                osd_place(osd_rotate_quad({{0, 0}, {1, 0}}, i / side, side), {static_cast<int32_t>(i % side), 0});
            shared_.rims[face_][i] = patch_column<side>(levels_, at.x).at(at.y);
        }
        return origin;
    }

    static __device__ __forceinline__ bool is_inside(uint32_t n, uint32_t x, uint32_t y) {
        return Size == 4 ? x < n && y < n : x + y < n;
    }

    // The block's threads share out the cells of all its faces, so that small levels leave whole warps idle.
    template <uint32_t Level> __device__ __forceinline__ void refine_from() const {
        if constexpr (Level + 1 < Depth) {
            constexpr uint32_t n = 1 << Level;
            if (Level != 0 || !merged_) __syncthreads();
#pragma unroll 1
            for (uint32_t i = threadIdx.x; (Level != 0 || !merged_) && i < plan::faces * n * n; i += plan::threads) {
                osd_xyz *levels = shared_.levels[i / (n * n)];
                const uint32_t x = i % n, y = i / n % n;
                const cell_points made = refine_cell<Size, n>(levels + level_start(Level), x, y);
                osd_xyz *to = levels + level_start(Level + 1) + (2 * y + 1) * (2 * n + 1) + 2 * x + 1;
#pragma unroll
                for (uint32_t k = 0; k < 4; ++k)
                    if (is_inside(2 * n, 2 * x + 1 + k % 2, 2 * y + 1 + k / 2))
                        to[k / 2 * (2 * n + 1) + k % 2] = made.at[k / 2][k % 2];
            }
            refine_from<Level + 1>();
        }
    }

    __device__ __forceinline__ cell_points last_cell(uint32_t y) const {
        return refine_cell<Size, lanes>(levels_ + level_start(Depth - 1), x_, y);
    }

    __device__ __forceinline__ uint32_t first_cell_row() const { return place_ / lanes * plan::steps; }

    // ---- Storing ----

    // Rows y and y + 1 of the last level. Those on the border have no vertices.
    __device__ __forceinline__ row_pair rows_from(const osd_grid_face &entry, uint32_t y) const {
        row_pair rows;
#pragma unroll
        for (uint32_t k = 0; k < 2; ++k) {
            const uint32_t before = y + k - 1; // inner rows
            rows.counts[k] = !is_real_ || before >= side - 1 ? 0 : Size == 4 ? side - 1 : side - 2 - before;
            rows.firsts[k] =
                entry.first_vertex + (Size == 4 ? before * entry.pitch : before * (2 * side - 3 - before) / 2);
        }
        if (y == 0) rows.firsts[0] = rows.firsts[1];
        return rows;
    }

    // A lane's 64 bytes of whole vertices would meet those of the next but one in a bank.
    template <typename Word> __device__ __forceinline__ Word &staged(int32_t i) const {
        float4 *stage = shared_.stages[threadIdx.x / warp_size] + margin + lane_number() / lanes * group_quads;
        return reinterpret_cast<Word *>(stage)[sizeof(Word) == 16 ? i ^ (i >> 3 & 3) : i];
    }

    template <typename Word, uint32_t Length>
    __device__ __forceinline__ void stage(const row_pair &rows, uint32_t k, const Word (&words)[Length],
                                          uint32_t start = 0) const {
        const uint32_t column = 2 * x_ + k % 2, first = start + Length * (k / 2 * rows.counts[0] + column);
#pragma unroll
        for (uint32_t i = 0; i < Length; ++i)
            if (column < rows.counts[k / 2]) staged<Word>(first + i) = words[i];
    }

    // Where the two rows are one run of memory, the lanes start a little early, so that each store starts on a sector.
    template <typename Word, uint32_t Length>
    __device__ __forceinline__ void flush(const row_pair &rows, osd_sink sink, uint32_t start = 0) const {
        constexpr uint32_t floats = sizeof(Word) / sizeof(float), in_sector = floats == 4 ? 1 : 8 / floats;
        const uint32_t stride = sink.stride / floats, count = Length * (rows.counts[0] + rows.counts[1]);
        const uint32_t kept = floats == 1 ? launch_.job.data.length : Length;
        Word *out = reinterpret_cast<Word *>(sink.data), *run = out + size_t{rows.firsts[0]} * stride;
        __syncwarp();
        if (stride == Length && kept == Length && rows.firsts[0] + rows.counts[0] == rows.firsts[1]) {
            const uint32_t lead = lanes < in_sector ? 0 : reinterpret_cast<uintptr_t>(run) / sizeof(Word) % in_sector;
            const int32_t own = x_ - lead, left = count - own;
            constexpr int32_t passes =
                (Length * 2 * (side - 1) + (lanes < in_sector ? 0 : in_sector - 1) + lanes - 1) / lanes;
            run += own;
#pragma unroll
            for (int32_t done = 0; done < passes * int32_t{lanes}; done += lanes) {
                const Word word = staged<Word>(start + own + done);
                store_if((done != 0 || own >= 0) && done < left, run + done, word);
            }
        } else {
#pragma unroll 2
            for (uint32_t i = x_; i < count; i += lanes) {
                const uint32_t item = i / Length, vertex = item < rows.counts[0]
                                                               ? rows.firsts[0] + item
                                                               : rows.firsts[1] + item - rows.counts[0];
                if (i % Length < kept) __stcs(out + size_t{vertex} * stride + i % Length, staged<Word>(start + i));
            }
        }
        __syncwarp();
    }

    __device__ __forceinline__ osd_sink output() const { return {launch_.job.data.to, launch_.job.data.to_stride}; }

    __device__ __forceinline__ void stage_position(const row_pair &rows, uint32_t k, osd_xyz p) const {
        stage<float, 3>(rows, k, {p.at[0], p.at[1], p.at[2]});
    }

    __device__ __forceinline__ void write_plain(const osd_grid_face &entry, osd_xyz origin) const {
#pragma unroll 1
        for (uint32_t y = first_cell_row(), end = y + plan::steps; y < end; ++y) {
            const cell_points made = last_cell(y);
            const row_pair rows = rows_from(entry, 2 * y + 1);
#pragma unroll
            for (uint32_t k = 0; k < 4; ++k) stage_position(rows, k, osd_xyz_plus(origin, made.at[k / 2][k % 2]));
            flush<float, 3>(rows, output());
        }
    }

    // ---- Masks ----

    struct masked_row {    // the compiler keeps only what the scheme reads
        osd_xyz points[4]; // a lane's two, and one on each side
        osd_curve_point along[2];
    };

    // Completes row y from the rim and the neighbouring lanes. The cell gave its two `points`.
    __device__ __forceinline__ masked_row close_row(uint32_t y, bool is_even, const osd_xyz (&points)[2]) const {
        const osd_xyz *rim = shared_.rims[face_];
        masked_row row;
#pragma unroll
        for (uint32_t k = 0; k < 2; ++k) {
            const uint32_t x = 2 * x_ + 1 + k;
            const bool is_last = Size == 4 ? k == 1 && x == side : x + y == side;
            const bool is_flat = is_even && (y == 0 || (Size == 4 && y == side));
            row.points[1 + k] = points[k];
            if (is_flat || is_last) row.points[1 + k] = rim[!is_flat ? side + y : y == 0 ? x : 3 * side - x];
        }
#pragma unroll
        for (uint32_t c = 0; c < 3; ++c) {
            row.points[0].at[c] = __shfl_up_sync(whole_warp, row.points[2].at[c], 1);
            row.points[3].at[c] = __shfl_down_sync(whole_warp, row.points[1].at[c], 1);
        }
        if (x_ == 0) row.points[0] = rim[y - 1 < side ? Size * side - y : 0];
#pragma unroll
        for (uint32_t k = 0; k < 2; ++k)
            row.along[k] = osd_curve_point_of(row.points[k], row.points[k + 1], row.points[k + 2]);
        return row;
    }

    __device__ __forceinline__ osd_grid_vertex vertex_of(const masked_row *rows, uint32_t k) const {
        const osd_xyz *below = rows[0].points + 1 + k, *own = rows[1].points + 1 + k, *above = rows[2].points + 1 + k;
        if (Size == 3) {
            const osd_hexagon h = {*own, {own[1], *above, above[-1], own[-1], *below, below[1]}};
            return osd_hexagon_output(g_.limit, &h);
        }
        const osd_grid_vertex turned =
            osd_square_output(g_.limit, *own, rows[0].along[k], rows[1].along[k], rows[2].along[k]);
        return {turned.position, turned.dv, turned.du};
    }

    // A vertex needs the row above it, so these rows lag one behind their cells'.
    __device__ __forceinline__ void write_masked(const osd_grid_face &entry, osd_xyz origin) const {
        const uint32_t first = first_cell_row();
        const osd_vertex_layout layout = launch_.sinks.layout;
        const cell_points before = last_cell(osd_max(first, 1) - 1);
        masked_row window[4] = {close_row(2 * first - 1, false, before.at[0]),
                                close_row(2 * first, true, before.at[1])};
#pragma unroll 1
        for (uint32_t y = first; y < first + plan::steps; ++y) {
            const row_pair rows = rows_from(entry, 2 * y);
            uint32_t vertices[4];
            float2 fixed[4];
#pragma unroll
            for (uint32_t k = 0; k < 4; ++k) {
                vertices[k] = 2 * x_ + k % 2 < rows.counts[k / 2] ? rows.firsts[k / 2] + 2 * x_ + k % 2 : OSD_NONE;
                fixed[k] = load_fixed(launch_.sinks, vertices[k]);
            }
            const cell_points made = last_cell(y);
            window[2] = close_row(2 * y + 1, false, made.at[0]), window[3] = close_row(2 * y + 2, true, made.at[1]);
#pragma unroll
            for (uint32_t k = 0; k < 4; ++k) {
                osd_grid_vertex v = vertex_of(window + k / 2, k % 2);
                v.position = osd_xyz_plus(origin, v.position);
                if (vertices[k] == OSD_NONE) continue;
                if (layout == OSD_BARE_VERTICES) {
                    stage_position(rows, k, v.position);
                } else if (layout == OSD_WITH_TANGENTS) {
                    store_lone_vertex(launch_.job, vertices[k], v, {entry.scale, 0}, true);
                } else {
                    const float *p = v.position.at;
                    float n[3];
                    osd_unit_normal(v.du.at, v.dv.at, n);
                    if (layout == OSD_NORMALS_APART)
                        stage_position(rows, k, v.position), stage(rows, k, n, normals_start);
                    else if (layout == OSD_SHADED_VERTICES)
                        stage<float2, 3>(rows, k, {{p[0], p[1]}, {p[2], n[0]}, {n[1], n[2]}});
                    else
                        stage<float4, 2>(rows, k, {{p[0], p[1], p[2], n[0]}, {n[1], n[2], fixed[k].x, fixed[k].y}});
                }
            }
            if (layout == OSD_BARE_VERTICES || layout == OSD_NORMALS_APART) flush<float, 3>(rows, output());
            if (layout == OSD_NORMALS_APART) flush<float, 3>(rows, launch_.job.tangents.normals, normals_start);
            if (layout == OSD_SHADED_VERTICES) flush<float2, 3>(rows, output());
            if (layout == OSD_WHOLE_VERTICES) flush<float4, 2>(rows, output());
            window[0] = window[2], window[1] = window[3];
        }
    }

    const grid_launch &launch_;
    const osd_grids &g_;
    memory &shared_;
    const uint32_t merged_, face_, place_,
        x_; // the thread's face in the block, its number there, and its column of cells
    osd_xyz *const levels_;
    uint32_t index_;
    bool is_real_;
};

template <uint32_t Size, uint32_t Depth, bool Masks>
__global__
__launch_bounds__(block_plan<Depth>::threads,
                  (Masks ? masked_face_threads : plain_face_threads) /
                      block_plan<Depth>::threads) void refine_faces(const __grid_constant__ grid_launch launch) {
    __shared__ typename face_block<Size, Depth, Masks>::memory shared;
    face_block<Size, Depth, Masks>(launch, shared).run();
}

template <uint32_t Size, uint32_t Depth> cudaError_t enqueue_faces(const osd_grid_job *job, osd_queue queue) {
    const osd_grids &g = job->grids;
    const uint32_t count = g.depth != Depth ? g.merged_count : g.face_count - g.merged_count;
    return enqueue(osd_grid_has_masks(job) ? refine_faces<Size, Depth, true> : refine_faces<Size, Depth, false>,
                   osd_divide_up(count, block_plan<Depth>::faces), block_plan<Depth>::threads, queue,
                   grid_launch(*job));
}

// A triangle has no vertex inside it after one level.
cudaError_t enqueue_nothing(const osd_grid_job *, osd_queue) { return cudaSuccess; }

cudaError_t (*const variants[2][OSD_GRID_DEPTH])(const osd_grid_job *, osd_queue) = {
    {enqueue_nothing, enqueue_faces<3, 2>, enqueue_faces<3, 3>, enqueue_faces<3, 4>, enqueue_faces<3, 5>,
     enqueue_faces<3, 6>},
    {enqueue_faces<4, 1>, enqueue_faces<4, 2>, enqueue_faces<4, 3>, enqueue_faces<4, 4>, enqueue_faces<4, 5>,
     enqueue_faces<4, 6>}};

} // namespace

extern "C" cudaError_t osd_enqueue_merged_faces(const osd_grid_job *job, osd_queue queue) {
    return variants[1][job->grids.depth](job, queue);
}

extern "C" cudaError_t osd_enqueue_grid_faces(const osd_grid_job *job, osd_queue queue) {
    return variants[job->grids.face_size - 3][job->grids.depth - 1](job, queue);
}
