/* A face's levels are made a row at a time, with the components apart, so that a row fills vectors of any width. The
 * last level is never held whole: each row is written once its neighbours are there. Every point has the same
 * arithmetic in each instruction set. */
#include "cpu/grid_faces.h"

#include "cpu/grid_output.h"

/* A row's point x is its item MARGIN + x, so that the first can look back, and the inside starts a group. */
enum { MARGIN = OSD_ROW_GROUP - 1, HALF = OSD_GRID_SIDE / 2, AHEAD_FLOATS = 512 };

typedef struct line {
    _Alignas(32) float at[OSD_XYZ_LANES][OSD_ROW_ROOM];
} line;

typedef struct levels { /* zeroed once */
    line larger[HALF + 1], smaller[HALF / 2 + 1], last[3];
    line widened[3], columns[2];
    osd_grid_row output;
    _Alignas(32) float packed[3][3 * OSD_ROW_ROOM], origins[3 * OSD_ROW_ROOM]; /* as xyz after xyz */
} levels;

/* A strip, as a face sees it. */
typedef struct border {
    const osd_xyz *strip;
    osd_xyz shift; /* from the strip's origin to the face's */
    bool against;
} border;

typedef struct face {
    const osd_grid_job *job;
    osd_grid_face entry;
    osd_xyz origin;
    uint32_t merged;      /* 1 if it is, and its levels are then one ahead of its strips' */
    border borders[4][2]; /* by edge, and then by half if it is merged */
} face;

OSD_INLINE osd_xyz border_point(const face *f, uint32_t edge, uint32_t level, uint32_t t) {
    level -= f->merged;
    const uint32_t side = 1u << level, half = t > side;
    const border *b = &f->borders[edge][half];
    t -= half * side;
    return osd_xyz_plus(b->shift, b->strip[osd_strip_level_start(level) + (b->against ? side - t : t)]);
}

OSD_INLINE void set_point(line *out, size_t x, osd_xyz point) {
    for (size_t c = 0; c < OSD_XYZ_LANES; ++c) out->at[c][MARGIN + x] = point.at[c];
}

/* The points of row y of a level that are on its border. */
OSD_INLINE void make_border(const face *f, uint32_t size, uint32_t level, uint32_t y, line *out) {
    const uint32_t side = 1u << level;
    if (y == 0) {
        for (uint32_t x = 0; x <= side; ++x) set_point(out, x, border_point(f, 0, level, x));
    } else if (y == side) {
        for (uint32_t x = 0; x <= (size == 4 ? side : 0); ++x)
            set_point(out, x, border_point(f, 2, level, size == 4 ? side - x : 0));
    } else {
        set_point(out, 0, border_point(f, size - 1, level, side - y));
        set_point(out, size == 4 ? side : side - y, border_point(f, 1, level, y));
    }
}

/* ---- The regular rules of kernels/grids.h, for one component ---- */

OSD_INLINE float curve_mask(float beside, float before, float own, float after) {
    return (1 - 2 * beside) * own + beside * (before + after);
}

OSD_INLINE float loop_edge(float a, float b, float left, float right) {
    const osd_edge_weights w = osd_edge_weights_of(osd_smooth_side_weight(OSD_SCHEME_LOOP));
    return w.end * (a + b) + w.side * (left + right);
}

OSD_INLINE float hexagon_mask(float beside, const float *below, const float *own, const float *above) {
    return (1 - 6 * beside) * *own + beside * ((own[1] + own[-1]) + (*above + *below) + (above[-1] + below[1]));
}

/* ---- Rows ----
 *
 * Each makes the inside of row y, from the level before, whose side is `half`. Item i makes points 2i + 1 and 2i + 2.
 */

OSD_INLINE void widen_row(uint32_t length, const line *coarse, size_t half, line *out) {
    for (size_t c = 0; c < length; ++c) {
        const float *from = coarse->at[c] + MARGIN;
        float *to = out->at[c] + MARGIN + 1;
        OSD_FOR_ROW (i, half) {
            to[2 * i] = 0.5f * (from[i] + from[i + 1]);
            to[2 * i + 1] = curve_mask(OSD_CREASE_WEIGHT, from[i], from[i + 1], from[i + 2]);
        }
    }
}

/* Rows must be made in order. `widened` keeps the last three of the level before, refined along x alone. */
OSD_INLINE void refine_quad_row(uint32_t length, const line *coarse, size_t half, size_t y, line widened[3],
                                line *out) {
    const size_t own = y / 2;
    if (y == 1) widen_row(length, coarse, half, widened);
    if (y == 1 || y % 2 == 0) widen_row(length, coarse + own + 1, half, &widened[(own + 1) % 3]);
    for (size_t c = 0; c < length; ++c) {
        const float *here = widened[own % 3].at[c] + MARGIN + 1, *above = widened[(own + 1) % 3].at[c] + MARGIN + 1;
        const float *below = widened[(own + 2) % 3].at[c] + MARGIN + 1;
        float *to = out->at[c] + MARGIN + 1;
        if (y % 2 != 0)
            OSD_FOR_ROW (i, 2 * half) to[i] = 0.5f * (here[i] + above[i]);
        else
            OSD_FOR_ROW (i, 2 * half) to[i] = curve_mask(OSD_CREASE_WEIGHT, below[i], here[i], above[i]);
    }
}

OSD_INLINE void refine_triangle_row(uint32_t length, const line *coarse, size_t half, size_t y, line *out) {
    for (size_t c = 0; c < length; ++c) {
        const float *own = coarse[y / 2].at[c] + MARGIN, *above = coarse[y / 2 + 1].at[c] + MARGIN;
        const float *below = coarse[(y - 1) / 2].at[c] + MARGIN;
        float *to = out->at[c] + MARGIN + 1;
        if (y % 2 != 0)
            OSD_FOR_ROW (i, half - y / 2) {
                to[2 * i] = loop_edge(own[i + 1], above[i], own[i], above[i + 1]);
                to[2 * i + 1] = loop_edge(own[i + 1], above[i + 1], own[i + 2], above[i]);
            }
        else
            OSD_FOR_ROW (i, half - y / 2) {
                to[2 * i] = loop_edge(own[i], own[i + 1], above[i], below[i + 1]);
                to[2 * i + 1] = hexagon_mask(osd_loop_ring_weight(6), below + i + 1, own + i + 1, above + i + 1);
            }
    }
}

OSD_INLINE void refine_row(const face *f, uint32_t size, const line *coarse, uint32_t level, uint32_t y, levels *l,
                           line *out) {
    if (size == 4)
        refine_quad_row(f->job->data.length, coarse, (size_t)1 << level >> 1, y, l->widened, out);
    else
        refine_triangle_row(f->job->data.length, coarse, (size_t)1 << level >> 1, y, out);
}

/* The border comes second, since the inside runs past its end. */
OSD_INLINE void make_row(const face *f, uint32_t size, const line *coarse, uint32_t level, uint32_t y, levels *l,
                         line *out) {
    if (y != 0 && y != 1u << level) refine_row(f, size, coarse, level, y, l, out);
    make_border(f, size, level, y, out);
}

/* ---- Masks ---- */

typedef struct three_rows {
    const line *below, *own, *above;
} three_rows;

OSD_INLINE void mask_quads(const face *f, three_rows rows, levels *l) {
    osd_grid_row *out = &l->output;
    const size_t count = out->count, length = f->job->data.length;
    for (size_t c = 0; c < length; ++c) {
        const float *below = rows.below->at[c] + MARGIN, *own = rows.own->at[c] + MARGIN,
                    *above = rows.above->at[c] + MARGIN;
        float *limits = l->columns[0].at[c] + MARGIN, *slopes = l->columns[1].at[c] + MARGIN;
        limits[0] = curve_mask(OSD_CREASE_LIMIT_WEIGHT, below[0], own[0], above[0]),
        slopes[0] = 0.5f * (above[0] - below[0]);
        OSD_FOR_ROW (i, count + 1) {
            limits[i + 1] = curve_mask(OSD_CREASE_LIMIT_WEIGHT, below[i + 1], own[i + 1], above[i + 1]);
            slopes[i + 1] = 0.5f * (above[i + 1] - below[i + 1]);
        }
    }
    for (size_t c = 0; c < length; ++c) {
        const float *limits = l->columns[0].at[c] + MARGIN, *slopes = l->columns[1].at[c] + MARGIN,
                    origin = f->origin.at[c];
        if (f->job->grids.limit)
            OSD_FOR_ROW (i, count)
                out->positions[c][i] =
                    origin + curve_mask(OSD_CREASE_LIMIT_WEIGHT, limits[i], limits[i + 1], limits[i + 2]);
        if (!osd_wants_tangents(&f->job->tangents)) continue;
        OSD_FOR_ROW (i, count) {
            out->du[c][i] = 0.5f * (limits[i + 2] - limits[i]);
            out->dv[c][i] = curve_mask(OSD_CREASE_LIMIT_WEIGHT, slopes[i], slopes[i + 1], slopes[i + 2]);
        }
    }
}

OSD_INLINE void mask_triangles(const face *f, three_rows rows, osd_grid_row *out) {
    const size_t count = out->count;
    for (size_t c = 0; c < f->job->data.length; ++c) {
        const float *below = rows.below->at[c] + MARGIN + 1, *own = rows.own->at[c] + MARGIN + 1;
        const float *above = rows.above->at[c] + MARGIN + 1, origin = f->origin.at[c];
        if (f->job->grids.limit)
            OSD_FOR_ROW (i, count)
                out->positions[c][i] = origin + hexagon_mask(osd_loop_limit_weight(6), below + i, own + i, above + i);
        if (!osd_wants_tangents(&f->job->tangents)) continue;
        OSD_FOR_ROW (i, count) {
            const float rising = above[i] - below[i], falling = below[i + 1] - (above - 1)[i];
            out->du[c][i] = 1.0f / 6 * (rising + falling + 2 * (own[i + 1] - (own - 1)[i]));
            out->dv[c][i] = OSD_HEXAGON_ACROSS * (rising - falling);
        }
    }
}

/* ---- Faces ---- */

/* A store waits for its line to be read, so the lines are asked for while the rows before them are made. */
OSD_INLINE void prefetch_output(const osd_transfer *data, size_t first, uint32_t count) {
    enum { LINE_FLOATS = 16 };
    const uintptr_t start = (uintptr_t)(data->to + first * data->to_stride);
    for (size_t i = 0; data->to_stride <= LINE_FLOATS && i < (size_t)count * data->to_stride; i += LINE_FLOATS)
        OSD_PREFETCH((const void *)(start + sizeof(float) * (i + AHEAD_FLOATS))); // NOLINT(performance-no-int-to-ptr)
}

OSD_INLINE void pack_row(const line *widened, size_t count, float *restrict out) {
    OSD_FOR_ROW (i, count)
        for (size_t c = 0; c < 3; ++c) out[3 * i + c] = widened->at[c][MARGIN + 1 + i];
}

/* The last level of a quad, for plain xyz with no gaps. This is refine_quad_row on rows that are packed already, so
 * that it writes straight to the output. Each row is widened a turn before it is packed, since a load that straddles
 * two recent stores would wait for them. */
OSD_INLINE void write_packed_quad(const face *f, const line *coarse, size_t half, levels *l) {
    const size_t count = 2 * half - 1, last = 3 * count - OSD_ROW_GROUP;
    const float origin[3] = {f->origin.at[0], f->origin.at[1], f->origin.at[2]};
    float *below = l->packed[0], *here = l->packed[1], *above = l->packed[2];
    const float *origins = l->origins;
    OSD_FOR_ROW (i, count)
        for (size_t c = 0; c < 3; ++c) l->origins[3 * i + c] = origin[c];
    for (size_t row = 0; row < 2; ++row) widen_row(3, coarse + row, half, &l->widened[row]);
    pack_row(l->widened, count, here);
    for (size_t row = 0; row < half; ++row) {
        const size_t first = f->entry.first_vertex + 2 * row * f->entry.pitch;
        float *odd = f->job->data.to + 3 * first, *spare = below;
        prefetch_output(&f->job->data, first, 2 * (uint32_t)count);
        pack_row(&l->widened[(row + 1) % 2], count, above);
        if (row + 2 <= half) widen_row(3, coarse + row + 2, half, &l->widened[row % 2]);
        if (row != 0) {
            float *even = odd - 3 * (size_t)f->entry.pitch;
            OSD_FOR_ROW (i, last) even[i] = origins[i] + curve_mask(OSD_CREASE_WEIGHT, below[i], here[i], above[i]);
            OSD_FOR_GROUP (i, last) even[i] = origins[i] + curve_mask(OSD_CREASE_WEIGHT, below[i], here[i], above[i]);
        }
        OSD_FOR_ROW (i, last) odd[i] = origins[i] + 0.5f * (here[i] + above[i]);
        OSD_FOR_GROUP (i, last) odd[i] = origins[i] + 0.5f * (here[i] + above[i]); /* which overlaps the one before */
        below = here, here = above, above = spare;
    }
}

OSD_INLINE void write_last_level(const face *f, uint32_t size, const line *coarse, levels *l) {
    const osd_grid_job *job = f->job;
    const uint32_t depth = job->grids.depth + f->merged, side = 1u << depth;
    const bool has_masks = osd_grid_has_masks(job);
    osd_grid_row *out = &l->output;
    out->first = f->entry.first_vertex, out->step = 1;
    for (uint32_t y = 0; has_masks && y < 2; ++y) make_row(f, size, coarse, depth, y, l, &l->last[y]);
    for (uint32_t y = 1; y < (size == 4 ? side : side - 1); ++y) {
        const size_t count = out->count = size == 4 ? side - 1 : side - 1 - y;
        const three_rows rows = {&l->last[(y + 2) % 3], &l->last[y % 3], &l->last[(y + 1) % 3]};
        prefetch_output(&job->data, out->first, out->count);
        if (has_masks)
            make_row(f, size, coarse, depth, y + 1, l, &l->last[(y + 1) % 3]);
        else
            refine_row(f, size, coarse, depth, y, l, &l->last[y % 3]);
        for (size_t c = 0; !job->grids.limit && c < job->data.length; ++c) {
            const float origin = f->origin.at[c];
            OSD_FOR_ROW (i, count) out->positions[c][i] = origin + rows.own->at[c][MARGIN + 1 + i];
        }
        if (has_masks && size == 4) mask_quads(f, rows, l);
        if (has_masks && size == 3) mask_triangles(f, rows, out);
        osd_store_grid_row(job, out, &(osd_tangent_rotation){f->entry.scale, 0});
        out->first += size == 4 ? f->entry.pitch : out->count;
    }
}

OSD_INLINE void open_face(const osd_grid_job *job, uint32_t size, uint32_t index, face *f) {
    const osd_grids *g = &job->grids;
    f->job = job, f->entry = g->faces[index], f->merged = index < g->merged_count;
    for (uint32_t half = 0; half <= f->merged; ++half)
        for (uint32_t i = 0; i < size; ++i) {
            const uint32_t entry = half == 0 ? f->entry.strips[i] : g->halves[index].strips[i];
            const osd_xyz *strip = job->room + osd_strip_place(g, osd_grid_kept_levels(job), entry / 2);
            if (half + i == 0) f->origin = *strip;
            f->borders[i][half] = (border){strip, osd_xyz_minus(*strip, f->origin), entry % 2 != 0};
        }
}

/* A face's strips lie anywhere in the room, so they are asked for while the face before is made. */
OSD_INLINE void prefetch_strips(const osd_grid_job *job, uint32_t size, uint32_t index) {
    enum { LINE_POINTS = 4 };
    const osd_grids *g = &job->grids;
    const uint32_t levels_kept = osd_grid_kept_levels(job);
    for (uint32_t i = 0; index < g->face_count && i < (index < g->merged_count ? 8 : size); ++i) {
        const uint32_t entry = i < 4 ? g->faces[index].strips[i] : g->halves[index].strips[i - 4];
        for (uint32_t k = 0; k < osd_strip_level_start(levels_kept); k += LINE_POINTS)
            OSD_PREFETCH(job->room + osd_strip_place(g, levels_kept, entry / 2) + k);
    }
}

/* The first level is all border, but for a merged face's centre. Levels take turns, so that the last is in `larger`. */
OSD_INLINE void run_face(const osd_grid_job *job, uint32_t size, uint32_t index, levels *l) {
    face f;
    open_face(job, size, index, &f);
    prefetch_strips(job, size, index + 1);
    line *coarse = job->grids.depth % 2 != 0 ? l->larger : l->smaller,
         *fine = job->grids.depth % 2 != 0 ? l->smaller : l->larger;
    for (uint32_t y = 0; y <= 1u << f.merged; ++y) make_border(&f, size, f.merged, y, coarse + y);
    if (f.merged) set_point(coarse + 1, 1, osd_xyz_minus(osd_grid_input(job, f.entry.centre), f.origin));
    for (uint32_t level = f.merged + 1; level < f.merged + job->grids.depth; ++level) {
        for (uint32_t y = 0; y <= 1u << level; ++y) make_row(&f, size, coarse, level, y, l, fine + y);
        line *made = fine;
        fine = coarse, coarse = made;
    }
    const uint32_t half = 1u << (f.merged + job->grids.depth - 1);
    const bool is_packed = job->data.length == 3 && job->data.to_stride == 3 && job->fixed.length == 0;
    if (size == 4 && half > 1 && is_packed && !osd_grid_has_masks(job))
        write_packed_quad(&f, coarse, half, l);
    else
        write_last_level(&f, size, coarse, l);
}

static inline void run_faces(void *argument, uint32_t begin, uint32_t end) {
    const osd_grid_job job = *(const osd_grid_job *)argument; /* a copy, which no store to an output can change */
    levels l = {0};
    for (uint32_t i = begin; job.grids.face_size == 4 && i < end; ++i) run_face(&job, 4, i, &l);
    for (uint32_t i = begin; job.grids.face_size == 3 && i < end; ++i) run_face(&job, 3, i, &l);
}

OSD_SIMD_TASKS(face_tasks, run_faces)

osd_task osd_grid_face_task(osd_simd simd) { return face_tasks[simd]; }
