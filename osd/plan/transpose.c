#include "plan/transpose.h"

#include "kernels/terms.h"
#include "tables/level/sparse.h"

/* Each emitter adds (source, target, weight) for a step's matrix. The forward kernels weigh offsets from an origin, so
 * its own weight is 1 less all the others. */
static void emit_gather(osd_sparse_builder *b, const void *source) {
    const osd_gather *g = source;
    for (uint32_t i = 0; i < g->count; ++i) {
        double own = 1;
        for (uint32_t k = 0; g->rows != NULL && k < g->rows[i + 1].ring - g->rows[i].ring; ++k) {
            const double weight = (double)g->masks[g->rows[i].mask + k].position;
            osd_sparse_add(b, g->rings[g->rows[i].ring + k], osd_gather_target(g, i), weight);
            own -= weight;
        }
        osd_sparse_add(b, osd_gather_source(g, i), osd_gather_target(g, i), own);
    }
}

/* The targets are du and dv in turn. A tangent's weights sum to 0, so the origin's own is minus all the others. */
static void emit_tangents(osd_sparse_builder *b, const void *source) {
    const osd_gather *g = source;
    for (uint32_t i = 0; i < 2 * g->count; ++i) {
        const osd_limit_row *row = &g->rows[i / 2];
        const uint32_t target = 2 * osd_gather_target(g, i / 2) + i % 2;
        double own = 0;
        for (uint32_t k = 0; k < row[1].ring - row->ring; ++k) {
            const double weight = (double)(i % 2 == 0 ? g->masks[row->mask + k].du : g->masks[row->mask + k].dv);
            osd_sparse_add(b, g->rings[row->ring + k], target, weight);
            own -= weight;
        }
        osd_sparse_add(b, osd_gather_source(g, i / 2), target, own);
    }
}

static void emit_stencils(osd_sparse_builder *b, const void *source) {
    const osd_stencils *s = source;
    for (uint32_t row = 0; row < s->row_count; ++row) {
        const uint32_t *slice = &s->slices[row / OSD_SLICE_ROWS];
        const osd_term *terms = s->terms + (size_t)slice[0] * OSD_SLICE_ROWS + row % OSD_SLICE_ROWS;
        double own = 1;
        for (size_t k = 1; k < slice[1] - slice[0]; ++k) {
            osd_sparse_add(b, terms[k * OSD_SLICE_ROWS].index, row, (double)terms[k * OSD_SLICE_ROWS].weight);
            own -= (double)terms[k * OSD_SLICE_ROWS].weight;
        }
        osd_sparse_add(b, terms[0].index, row, own);
    }
}

static void emit_partials(osd_sparse_builder *b, const void *source) {
    const osd_leap *leap = source;
    for (uint32_t partial = 0; partial < leap->neighbour_count; ++partial)
        osd_sparse_add(b, leap->neighbours[partial], partial, 1);
}

typedef struct level_walk {
    osd_sparse_builder *builder;
    uint32_t point;
    bool face_points; /* the terms that are wanted */
    bool varying;
} level_walk;

static void add_term(void *state, uint32_t vertex, bool is_face_point, double weight) {
    const level_walk *walk = state;
    if (is_face_point == walk->face_points) osd_sparse_add(walk->builder, vertex, walk->point, weight);
}

static void emit_level(level_walk walk, const osd_level_tables *t) {
    for (; walk.point < osd_level_vertex_count(t); ++walk.point)
        osd_point_terms(t, walk.point, walk.varying, add_term, &walk);
}

static void emit_varying(osd_sparse_builder *b, const void *source) {
    emit_level((level_walk){b, .varying = true}, source);
}
static void emit_face_points(osd_sparse_builder *b, const void *source) {
    emit_level((level_walk){b, .face_points = true}, source);
}
static void emit_parents(osd_sparse_builder *b, const void *source) { emit_level((level_walk){.builder = b}, source); }

typedef struct reversal {
    osd_plan *plan;
    osd_back_plan *back;
    osd_pool *pool;
    uint32_t forward;
} reversal;

static bool same_region(osd_region a, osd_region b) { return a.buffer == b.buffer && a.first_vertex == b.first_vertex; }

static osd_back_step *add_step(const reversal *r, osd_back_kind kind, osd_region from, osd_region to) {
    OSD_ASSERT(r->back->step_count < OSD_COUNT_OF(r->back->steps));
    osd_back_step *step = &r->back->steps[r->back->step_count++];
    *step = (osd_back_step){.kind = kind, .from = from, .to = to, .adds = same_region(from, to), .forward = r->forward};
    for (const osd_back_step *earlier = r->back->steps; earlier < step; ++earlier)
        step->adds = step->adds || same_region(earlier->to, to);
    return step;
}

/* The vertices in what a step reads, which an earlier step made unless it is the cage. */
static uint32_t source_count(const reversal *r) {
    const osd_step *step = &r->plan->steps[r->forward];
    for (const osd_step *maker = r->plan->steps; maker < step; ++maker) {
        if (!same_region(maker->to, step->from)) continue;
        if (maker->kind == OSD_STEP_STENCIL) return maker->stencils[OSD_VERTEX_DATA].row_count;
        return maker->kind == OSD_STEP_GATHER ? maker->gather.count : osd_level_vertex_count(&maker->level);
    }
    return r->plan->tables->info.cage_vertex_count;
}

static bool add_sums(const reversal *r, osd_region from, void (*emit)(osd_sparse_builder *, const void *),
                     const void *source) {
    osd_back_step *step = add_step(r, OSD_BACK_SUMS, from, r->plan->steps[r->forward].from);
    return osd_sparse_build(source_count(r), emit, source, r->pool, &step->sums);
}

static bool add_clearing(const reversal *r, const osd_step *step) {
    OSD_LIST(osd_edit_row) rows = {0};
    for (uint32_t i = 0; i < step->level.edit_rows; ++i) {
        osd_edit_row row = step->level.edits[i];
        row.first_value = 0;
        if (row.op == OSD_EDIT_SET && !OSD_PUSH(r->pool, rows, row)) return false;
    }
    if (rows.count == 0) return true;
    osd_back_step *clear = add_step(r, OSD_BACK_CLEAR, step->to, step->to);
    clear->edits = rows.items;
    clear->edit_rows = rows.count;
    return true;
}

/* Varying data has no edits, no limit, and no terms on face points. */
static bool reverse_varying(const reversal *r, const osd_step *step) {
    if (step->kind == OSD_STEP_STENCIL) return add_sums(r, step->to, emit_stencils, &step->stencils[OSD_VARYING_DATA]);
    if (step->kind == OSD_STEP_LEVEL) return add_sums(r, step->to, emit_varying, &step->level);
    if (step->kind != OSD_STEP_GATHER || step->from.buffer == OSD_BUFFER_REFINED) return true;
    osd_gather copy = step->gather;
    copy.rows = NULL;
    return add_sums(r, step->to, emit_gather, &copy);
}

static bool reverse(const reversal *r) {
    const osd_step *step = &r->plan->steps[r->forward];
    if (r->plan->transposed == OSD_TRANSPOSED_VARYING) return reverse_varying(r, step);
    if (step->kind == OSD_STEP_EDIT) return add_clearing(r, step);
    if (step->kind == OSD_STEP_STENCIL) return add_sums(r, step->to, emit_stencils, &step->stencils[OSD_VERTEX_DATA]);
    if (step->kind == OSD_STEP_GATHER && step->gather.rows != NULL && r->plan->transposed == OSD_TRANSPOSED_TANGENTS)
        return add_sums(r, step->to, emit_tangents, &step->gather);
    if (step->kind == OSD_STEP_GATHER) /* a seam copy only removes rounding */
        return step->from.buffer == OSD_BUFFER_REFINED || add_sums(r, step->to, emit_gather, &step->gather);
    if (step->kind == OSD_STEP_LEAP) {
        const osd_region partials = {OSD_BUFFER_SCRATCH, r->plan->scratch_vertices};
        r->plan->scratch_vertices += step->leap.leap.neighbour_count;
        add_step(r, OSD_BACK_PARTIALS, step->to, partials);
        return step->leap.leap.neighbour_count <= UINT32_MAX && add_sums(r, partials, emit_partials, &step->leap.leap);
    }
    /* Face points first gather from the points that they feed. */
    if (step->level.scheme == OSD_SCHEME_CATMARK &&
        !osd_sparse_build(step->level.face_rows, emit_face_points, &step->level, r->pool,
                          &add_step(r, OSD_BACK_SUMS, step->to, step->to)->sums))
        return false;
    return add_sums(r, step->to, emit_parents, &step->level);
}

bool osd_back_plan_make(osd_plan *plan, osd_pool *pool, osd_back_plan *out) {
    out->step_count = 0;
    out->zeros = NULL;
    if (!plan->gradients) return true;
    out->zeros = OSD_NEW_ZEROED(pool, float, OSD_MAX_WIDTH);
    for (uint32_t forward = plan->step_count; out->zeros != NULL && forward-- != 0;)
        if (!reverse(&(reversal){plan, out, pool, forward})) return false;
    return out->zeros != NULL;
}

osd_bound_gradient osd_back_plan_bind(const osd_device_gradient *checked, float *scratch) {
    return (osd_bound_gradient){osd_transfer_of(checked->refined, checked->cage), scratch, checked->skip_edits != 0};
}

osd_transfer osd_back_transfer(const osd_back_step *step, const osd_bound_gradient *gradient) {
    return osd_transfer_between(gradient->ends, gradient->scratch, step->from, step->to);
}
