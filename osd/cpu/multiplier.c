/* A frame's weights times many frames. A frame's few components cannot fill a vector, and at the first levels its
 * indices cost more than its arithmetic. So the frames go through side by side, as lanes that share each index and
 * weight. There is a matrix for each level, which together have half the terms of their product. */
#include "base/error.h"
#include "base/simd.h"
#include "plan/weights.h"
#include "tables/level/sparse.h"

#include <osd/inspect.h>
#include <string.h>

/* Sixteen frames of xyz, whose sums fill enough vectors to hide the latency of an addition. */
enum { LANES = 48 };
enum { BLOCK = 64 }; /* vertices that change their layout together, within the nearest cache */
enum { TERMS_IN_TASK = 1 << 12, VERTICES_IN_TASK = 1024 };

typedef struct factor {
    osd_sparse matrix;
    uint32_t source_count;
    float *sources; /* [vertex][lane] */
} factor;

struct osd_multiplier {
    osd_pool pool;
    uint32_t factor_count;
    factor factors[OSD_MAX_LEVEL + 1]; /* in the order in which they apply */
};

/* Up to LANES components, counted on through the frames. Each is at an offset from its vertex's place in frame 0. */
typedef struct pass {
    const factor *factor;
    bool is_last; /* it writes the frames, and not the next factor's sources */
    const float *from;
    float *to;
    size_t width;
    size_t lane_count; /* the others are summed, and then dropped */
    size_t from_offsets[LANES], to_offsets[LANES];
} pass;

/* `run` lanes are neighbours in their frame. */
OSD_INLINE void gather_runs(const pass *p, size_t begin, size_t end, size_t run) {
    const size_t width = p->width;
    for (size_t lane = 0; lane < p->lane_count; lane += run) {
        const float *from = p->from + p->from_offsets[lane];
        float *to = p->factor->sources + lane;
        for (size_t i = end; i < end + BLOCK && i < p->factor->source_count; i += 4) OSD_PREFETCH(from + i * width);
        for (size_t i = begin; i < end; ++i) memcpy(to + i * LANES, from + i * width, run * sizeof *to);
    }
}

static void gather_sources(void *argument, uint32_t begin, uint32_t end) {
    const pass *p = argument;
    for (uint32_t first = begin; first < end; first += BLOCK)
        if (p->width == 3)
            gather_runs(p, first, osd_min(first + BLOCK, end), 3);
        else
            gather_runs(p, first, osd_min(first + BLOCK, end), 1);
}

OSD_INLINE void scatter_runs(const pass *p, float sums[BLOCK][LANES], size_t first, size_t count, size_t run) {
    const size_t width = p->width;
    for (size_t lane = 0; lane < p->lane_count; lane += run) {
        float *to = p->to + p->to_offsets[lane] + first * width;
        for (size_t i = 0; i < count; ++i) memcpy(to + i * width, &sums[i][lane], run * sizeof *to);
    }
}

/* The frames are too many streams for the processor to foresee. Each row asks for its place in a quarter of them, which
 * for xyz reaches every cache line. */
OSD_INLINE void prefetch_share(const float *vertex, const size_t *offsets, size_t row, size_t lane_count) {
    for (size_t lane = row % 4 * 3; lane < lane_count; lane += 12) OSD_PREFETCH(vertex + offsets[lane]);
}

/* Four terms at a time, so that the sums are loaded and stored less often. */
OSD_INLINE void multiply_row(const osd_term *term, const osd_term *end, const float *sources, float *sums) {
    static const float zeros[LANES];
    const float *before = zeros;
    for (; end - term >= 4; term += 4, before = sums) {
        const float w[4] = {term[0].weight, term[1].weight, term[2].weight, term[3].weight};
        const float *a = sources + (size_t)term[0].index * LANES, *b = sources + (size_t)term[1].index * LANES;
        const float *c = sources + (size_t)term[2].index * LANES, *d = sources + (size_t)term[3].index * LANES;
        OSD_SIMD_WHOLE
        for (size_t i = 0; i < LANES; ++i)
            sums[i] = before[i] + ((w[0] * a[i] + w[1] * b[i]) + (w[2] * c[i] + w[3] * d[i]));
    }
    for (; term != end; ++term, before = sums) {
        const float weight = term->weight, *a = sources + (size_t)term->index * LANES;
        OSD_SIMD_WHOLE
        for (size_t i = 0; i < LANES; ++i) sums[i] = before[i] + weight * a[i];
    }
    if (before == zeros) memcpy(sums, zeros, sizeof zeros);
}

OSD_INLINE void multiply_rows(const pass *p, uint32_t begin, uint32_t end) {
    const osd_sparse matrix = p->factor->matrix;
    _Alignas(64) float sums[BLOCK][LANES];
    for (size_t first = begin; first < end; first += BLOCK) {
        const size_t count = osd_min(BLOCK, end - (uint32_t)first);
        for (size_t row = first; row < first + count; ++row) {
            if (p->is_last) prefetch_share(p->to + row * p->width, p->to_offsets, row, p->lane_count);
            multiply_row(matrix.terms + matrix.starts[row], matrix.terms + matrix.starts[row + 1], p->factor->sources,
                         p->is_last ? sums[row - first] : p->factor[1].sources + row * LANES);
        }
        if (p->is_last && p->width == 3) scatter_runs(p, sums, first, count, 3);
        if (p->is_last && p->width != 3) scatter_runs(p, sums, first, count, 1);
    }
}

OSD_SIMD_TASKS(row_tasks, multiply_rows)

static bool make_factors(const osd_plans *plans, bool backwards, osd_multiplier *m) {
    uint32_t bounds[OSD_MAX_LEVEL + 2] = {0}, levels = 0;
    m->factor_count = 1;
    for (uint32_t step = 0; step < plans->forward.step_count; ++step)
        if (plans->forward.steps[step].kind == OSD_STEP_LEVEL && levels++ != 0) bounds[m->factor_count++] = step;
    bounds[m->factor_count] = plans->forward.step_count;
    for (uint32_t i = 0; i < m->factor_count; ++i) {
        factor *f = &m->factors[backwards ? m->factor_count - 1 - i : i];
        f->source_count = osd_vertices_before(plans, bounds[i + backwards]);
        f->sources = OSD_NEW_ZEROED(&m->pool, float, (uint64_t)f->source_count *LANES);
        if (f->sources == NULL ||
            !osd_steps_multiply(plans, (osd_step_range){bounds[i], bounds[i + 1]}, backwards, &m->pool, &f->matrix))
            return false;
    }
    return true;
}

osd_status osd_multiplier_create(const osd_tables *tables, const osd_multiplier_desc *desc, osd_multiplier **out,
                                 osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    osd_multiplier_desc d;
    osd_plans *plans = NULL;
    OSD_TRY(OSD_STRUCT_READ(osd_multiplier_desc, backwards, &d, desc, error));
    OSD_TRY(osd_weight_plans_create(tables, d.order, d.output, &plans, error));
    osd_multiplier made = {.pool = {.context = plans->pool.context}};
    if (make_factors(plans, d.backwards != 0, &made)) *out = OSD_NEW(&made.pool, osd_multiplier, 1);
    osd_pool_free(plans->pool);
    if (*out == NULL) {
        osd_pool_free(made.pool);
        return OSD_NO_MEMORY(error);
    }
    **out = made;
    return OSD_OK;
}

void osd_multiplier_destroy(osd_multiplier *multiplier) {
    if (multiplier != NULL) osd_pool_free(multiplier->pool);
}

/* Takes the components from `first` on, of `count` in all, through every factor. */
static void run_pass(const osd_multiplier *m, pass *p, size_t first, size_t count, osd_progress *progress) {
    const factor *last = &m->factors[m->factor_count - 1];
    p->lane_count = count - first < LANES ? count - first : LANES;
    for (size_t lane = 0; lane < p->lane_count; ++lane) {
        const size_t frame = (first + lane) / p->width, component = (first + lane) % p->width;
        p->from_offsets[lane] = frame * m->factors[0].source_count * p->width + component;
        p->to_offsets[lane] = frame * last->matrix.row_count * p->width + component;
    }
    p->factor = m->factors;
    osd_watched_loop(progress->context, progress, p->factor->source_count, VERTICES_IN_TASK, gather_sources, p);
    for (; p->factor <= last; ++p->factor) {
        p->is_last = p->factor == last;
        progress->from = progress->to;
        if (p->is_last) progress->to = (float)(first + p->lane_count) / (float)count;
        osd_parallel_for_watched(progress, p->factor->matrix.row_count,
                                 osd_sparse_rows_with(&p->factor->matrix, TERMS_IN_TASK),
                                 row_tasks[osd_context_simd(progress->context)], p);
    }
}

osd_status osd_multiplier_run(osd_multiplier *multiplier, const float *from, float *to, uint32_t frame_count,
                              uint32_t width, osd_error *error) {
    OSD_REQUIRE(multiplier, error);
    if (frame_count == 0 || width == 0) return OSD_OK;
    OSD_REQUIRE(from, error);
    OSD_REQUIRE(to, error);
    if (width > OSD_MAX_WIDTH)
        return OSD_FAIL(error, OSD_ERROR_LIMIT, "a width of %u is past the limit of %u", width, OSD_MAX_WIDTH);
    pass p = {.from = from, .width = width};
    p.to = to;
    osd_progress progress = {.context = multiplier->pool.context, .stage = OSD_STAGE_REFINING};
    for (size_t first = 0, count = (size_t)frame_count * width; first < count && !progress.cancelled; first += LANES)
        run_pass(multiplier, &p, first, count, &progress);
    return progress.cancelled ? OSD_CANCELLED(error) : OSD_OK;
}
