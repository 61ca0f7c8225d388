#include "fit/solver.h"

#include <string.h>

enum { MOST_ITERATIONS = 20, LUMP_FLOATS = sizeof(osd_lump) / sizeof(float) };

osd_status osd_solver_prepare(osd_solver *s, osd_pool *pool, osd_error *error) {
    const osd_projector *p = s->projector;
    const size_t count = p->vertex_count;
    OSD_TRY(osd_lattice_open(&s->lattice, pool, p->bare_cage, &p->rules, 2, true, error));
    s->lumps = OSD_NEW(pool, osd_lump, s->lattice.vertex_count);
    s->stiffness = OSD_NEW(pool, float, count);
    s->rest = OSD_COPY(pool, osd_vec, p->positions, count);
    s->inverses = OSD_NEW(pool, osd_symmetric, count);
    s->step = OSD_NEW_ZEROED(pool, osd_vec, 4 * count);
    if (s->lumps == NULL || s->stiffness == NULL || s->rest == NULL || s->inverses == NULL || s->step == NULL)
        return OSD_NO_MEMORY(error);
    s->residual = s->step + count, s->direction = s->step + 2 * count, s->product = s->step + 3 * count;
    for (size_t i = 0; i < count; ++i) s->stiffness[i] = 1;
    return OSD_OK;
}

/* Geman and McClure's weight, for a squared distance in robust scales. */
static float robust_weight(float ratio) { return 1 / ((1 + ratio) * (1 + ratio)); }

/* W = w (n n^T + tangential I), where w has the point's trust as a factor, and is lowered so that it reaches 0 at
 * OSD_IGNORED_SCALES. Beyond a boundary or a crease, the distance runs along the offset rather than the normal. So n is
 * the offset's direction where the two are over 26 degrees apart (a squared cosine of 0.81), and the offset is long
 * enough to have one. */
static void add_point(const osd_solver *s, const osd_projection *closest, float trust) {
    const float ratio = closest->square / (s->robust_scale * s->robust_scale),
                weight = trust * (robust_weight(ratio) - robust_weight(OSD_IGNORED_SCALES * OSD_IGNORED_SCALES)),
                height = osd_dot(closest->offset, closest->normal);
    if (!(weight > 0)) return;
    const bool is_aside = ratio > 1e-6f && height * height < 0.81f * closest->square;
    osd_symmetric weights = osd_outer(is_aside ? osd_unit(closest->offset) : closest->normal);
    weights.diagonal = osd_plus(weights.diagonal, osd_vec_of(s->tangential, s->tangential, s->tangential));
    const osd_vec pull = osd_apply(weights, closest->offset);
    float shares[4];
    const uint32_t *corners = osd_lattice_locate(&s->lattice, closest->at, shares);
    for (uint32_t k = 0; k < s->lattice.face_size; ++k) {
        osd_lump *lump = &s->lumps[corners[k]];
        lump->weights = osd_symmetric_plus(lump->weights, osd_symmetric_times(weight * shares[k], weights));
        lump->pull = osd_plus_times(lump->pull, weight * shares[k], pull);
    }
}

static float edge_weight(const osd_solver *s, const uint32_t ends[2]) {
    return s->smoothing * osd_greater(s->stiffness[ends[0]], s->stiffness[ends[1]]);
}

/* sums += L moved. */
static void add_membrane(const osd_solver *s, const osd_vec *moved, osd_vec *sums) {
    for (uint32_t i = 0; i < s->projector->edge_count; ++i) {
        const uint32_t *ends = s->projector->edges[i];
        const osd_vec stretch = osd_times(edge_weight(s, ends), osd_minus(moved[ends[0]], moved[ends[1]]));
        sums[ends[0]] = osd_plus(sums[ends[0]], stretch);
        sums[ends[1]] = osd_minus(sums[ends[1]], stretch);
    }
}

/* Block Jacobi. The data term's diagonal would need the squares of the basis functions, which an evaluator does not
 * give. They sum to 1, so R^T D is the sum of each row, and that stands in. It is about four times the diagonal: a
 * bicubic B-spline integrates to 1, and its square to (151 / 315)^2 = 0.23. The other two terms are multiplied by 4
 * to match. */
static osd_status make_preconditioner(const osd_solver *s, osd_error *error) {
    OSD_TRY(osd_lattice_transpose(&s->lattice, &s->lumps->weights.diagonal, LUMP_FLOATS, s->direction, error));
    OSD_TRY(osd_lattice_transpose(&s->lattice, &s->lumps->weights.off, LUMP_FLOATS, s->product, error));
    const osd_vec fours = {4, 4, 4};
    for (uint32_t i = 0; i < s->projector->edge_count; ++i)
        for (const uint32_t *end = s->projector->edges[i]; end < s->projector->edges[i] + 2; ++end)
            s->direction[*end] = osd_plus_times(s->direction[*end], edge_weight(s, s->projector->edges[i]), fours);
    for (uint32_t i = 0; i < s->projector->vertex_count; ++i) {
        const osd_symmetric sum = {osd_plus_times(s->direction[i], s->damping, fours), s->product[i]};
        const float scale = osd_trace(sum) > 1e-30f ? 1 / osd_trace(sum) : 0;
        osd_symmetric m = osd_symmetric_times(scale, sum);
        m.diagonal = osd_plus(m.diagonal, osd_vec_of(2e-3f, 2e-3f, 2e-3f)); /* so that floats can invert it */
        const osd_symmetric adjugate = osd_adjugate(m);
        /* The adjugate over the determinant, which is any diagonal entry of m times its adjugate. */
        s->inverses[i] =
            osd_symmetric_times(scale / osd_apply(m, osd_apply(adjugate, osd_vec_of(1, 0, 0))).x, adjugate);
    }
    return OSD_OK;
}

/* Sets `product` to the matrix times `direction`, and `curvature` to the dot product of the two. */
static osd_status multiply(const osd_solver *s, double *curvature, osd_error *error) {
    osd_vec *moved = s->lattice.vertices;
    OSD_TRY(osd_lattice_refine(&s->lattice, s->direction, false, error));
    for (uint32_t i = 0; i < s->lattice.vertex_count; ++i) moved[i] = osd_apply(s->lumps[i].weights, moved[i]);
    OSD_TRY(osd_lattice_transpose(&s->lattice, moved, 3, s->product, error));
    add_membrane(s, s->direction, s->product);
    *curvature = 0;
    for (uint32_t i = 0; i < s->projector->vertex_count; ++i) {
        s->product[i] = osd_plus_times(s->product[i], s->damping, s->direction[i]);
        *curvature += osd_wide_dot(s->direction[i], s->product[i]);
    }
    return OSD_OK;
}

/* `now` is the square of the residual in the preconditioner's norm, so 1e-4 stops at a hundredth of the first residual.
 * More would be wasted, since the closest points then change. */
static osd_status solve(const osd_solver *s, osd_error *error) {
    const uint32_t count = s->projector->vertex_count;
    double first = 0, last = 0, curvature = 0;
    memset(s->step, 0, count * sizeof *s->step);
    for (uint32_t done = 0; done < MOST_ITERATIONS; ++done) {
        double now = 0;
        for (uint32_t i = 0; i < count; ++i)
            now += osd_wide_dot(s->residual[i], s->product[i] = osd_apply(s->inverses[i], s->residual[i]));
        if (done == 0) first = now;
        if (!(now > 1e-4 * first)) break;
        for (uint32_t i = 0; i < count; ++i)
            s->direction[i] = osd_plus_times(s->product[i], done != 0 ? (float)(now / last) : 0, s->direction[i]);
        OSD_TRY(multiply(s, &curvature, error));
        const float length = (float)(now / curvature);
        if (!(length > 0 && length < INFINITY)) break;
        for (uint32_t i = 0; i < count; ++i) {
            s->step[i] = osd_plus_times(s->step[i], length, s->direction[i]);
            s->residual[i] = osd_plus_times(s->residual[i], -length, s->product[i]);
        }
        last = now;
    }
    return OSD_OK;
}

osd_status osd_solver_run(osd_solver *s, const osd_projection *projections, const float *trusts, uint32_t count,
                          osd_error *error) {
    const osd_projector *p = s->projector;
    memset(s->lumps, 0, s->lattice.vertex_count * sizeof *s->lumps);
    for (uint32_t i = 0; i < count; ++i) add_point(s, &projections[i], trusts[i]);
    OSD_TRY(make_preconditioner(s, error));
    OSD_TRY(osd_lattice_transpose(&s->lattice, &s->lumps->pull, LUMP_FLOATS, s->residual, error));
    for (uint32_t i = 0; i < p->vertex_count; ++i) s->direction[i] = osd_minus(s->rest[i], p->positions[i]);
    add_membrane(s, s->direction, s->residual);
    return solve(s, error);
}
