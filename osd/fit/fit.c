/* Fits a cage to a scan: find each point's closest point on the surface, solve for the cage that brings the tangent
 * planes there to the points, and repeat. Wang, Pottmann and Liu, "Fitting B-spline curves to point clouds by
 * curvature-based squared distance minimization", 2006, explain why distances to planes converge much sooner than
 * distances to points. */
#include "fit/fitter.h"
#include "fit/planes.h"
#include "fit/scan.h"

#include <string.h>

enum {
    DEFAULT_ITERATIONS = 60,
    STIFF_ITERATIONS = 8, /* in which the membrane still holds the fit back, so that no stall counts */
    SEARCH_PERIOD = 4,    /* after those, points mostly follow their projections, and search only this often */
    FIRST_POINTS_FOR_A_VERTEX = 16, /* few points make early steps cheap */
    MOST_POINTS_FOR_A_VERTEX = 256, /* and many average out the noise in the last ones */
    LEAST_POINTS = 8192,            /* at the start, for a small cage, if the scan has them */
    SUMMARY_POINTS = 16384          /* that a rough median and geometric mean are taken from */
};

#define LEAST_ROBUST_SCALE 0.15f /* in edge lengths; a smaller one rejects more outliers, and more real detail */

#define BACK_TRUST 0.02f /* of a point that faces away; it still pulls where no other does */

typedef struct misfit {
    float rms, median;
    float typical; /* a geometric mean, which falls as the fit improves whatever outliers there are */
    double cost;   /* Geman-McClure's: the sum of 1 - trust / (1 + x^2), for a distance of x least robust scales */
} misfit;

osd_status osd_fitter_project(const osd_fitter *f, uint32_t count, bool rough, uint32_t known_count) {
    osd_workspace *w = f->arena.workspace;
    osd_project(f->projector, f->point_copy, count, rough, known_count, f->projection_copy);
    OSD_RUN(w, download, f->projections, f->projection_copy, count * sizeof(osd_projection));
    return w->status;
}

/* A scan may be wound either way, so its points vote, and it takes three to two to decide. */
static void find_facing(osd_fitter *f, uint32_t count) {
    float with = 0, against = 0;
    for (uint32_t i = 0; f->normals != NULL && i < count; ++i) {
        const float cosine = osd_dot(f->normals[i], f->projections[i].normal);
        with += cosine > 0.5f, against += cosine < -0.5f;
    }
    f->facing = 2 * with > 3 * against ? 1.0f : 2 * against > 3 * with ? -1.0f : 0;
}

/* A point that faces away from the surface, by over 107 degrees, is on the other side of a thin wall. With its full
 * weight, the surface would settle between the two sides. */
static void set_trusts(osd_fitter *f, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i)
        f->trusts[i] =
            f->facing != 0 && f->facing * osd_dot(f->normals[i], f->projections[i].normal) < -0.3f ? BACK_TRUST : 1;
}

static misfit misfit_of(const osd_fitter *f, uint32_t count) {
    const uint32_t some = osd_min(count, SUMMARY_POINTS);
    const double scale = (double)(LEAST_ROBUST_SCALE * f->edge);
    double squares = 0, logarithms = 0, cost = 0;
    for (uint32_t i = 0; i < count; ++i) {
        const double square = (double)osd_lesser(f->projections[i].square, 1e38f);
        squares += square, cost += (square + (1 - (double)f->trusts[i]) * scale * scale) / (square + scale * scale);
    }
    for (uint32_t i = 0; i < some; ++i) { /* the 1e-4 keeps the logarithm of an exact point finite */
        f->scratch[i] = osd_distance_of(&f->projections[i]);
        logarithms += (double)logf(f->scratch[i] / f->edge + 1e-4f);
    }
    return (misfit){(float)sqrt(squares / count), osd_median(f->scratch, some), (float)exp(logarithms / some), cost};
}

/* The membrane starts stiff, so that the cage first moves as a whole and keeps its edge flow. Its weight then halves
 * with each iteration, down to a floor that the remaining misfit sets, so that noise is not followed. The robust
 * scale starts over two edges wide and narrows likewise, but stays at least 8 medians. The damping and the
 * tangential weight fade with the misfit. All these factors are tuned: larger ones are steadier, and converge more
 * slowly.
 * Weights are multiplied by the points for each edge or vertex, so that the number of points does not shift the
 * balance. */
static void set_weights(osd_fitter *f, uint32_t count, misfit now, uint32_t done) {
    osd_solver *s = &f->solver;
    const osd_projector *p = f->projector;
    const float relative_misfit = 2 * now.median / f->edge, decay = exp2f(-(float)done);
    s->robust_scale = osd_greater(8 * now.median, (LEAST_ROBUST_SCALE + 2 * decay) * f->edge);
    s->tangential = osd_clamp(0.1f * relative_misfit, 1e-4f, 0.1f);
    s->smoothing = f->desc.smoothness * (decay + 0.5f * relative_misfit * relative_misfit + 1e-6f) * (float)count /
                   (float)p->edge_count;
    s->damping = 0.02f * (relative_misfit + 1e-3f) * (float)count / (float)p->vertex_count;
}

static uint32_t points_for(const osd_fitter *f, uint32_t for_a_vertex, uint32_t most) {
    const uint64_t wanted = (uint64_t)for_a_vertex * osd_max(f->projector->vertex_count, LEAST_POINTS / 16);
    return wanted < most ? (uint32_t)wanted : most;
}

/* An iteration stalls if neither the RMS nor the geometric mean falls by 8%, or by 3% once all points are in use. A
 * stall brings in four times the points. Two in a row with the most points end the fit, as does an RMS near the
 * floats' rounding. The cage ends as the best that the last set of points saw. */
static osd_status iterate(osd_fitter *f, uint32_t *iterations) {
    osd_workspace *w = f->arena.workspace;
    osd_projector *p = f->projector;
    osd_vec *best = OSD_COPY(&f->pool, osd_vec, p->positions, p->vertex_count);
    if (best == NULL) return OSD_NO_MEMORY(w->error);
    const size_t size = p->vertex_count * sizeof *best;
    const uint32_t most = points_for(f, MOST_POINTS_FOR_A_VERTEX, f->used_count);
    const misfit none = {.rms = INFINITY, .typical = INFINITY, .cost = (double)INFINITY};
    uint32_t count = points_for(f, FIRST_POINTS_FOR_A_VERTEX, most), known_count = 0, done = 0, stalls = 0;
    misfit lowest = none;
    for (; osd_work_at(w, 0.2f + 0.6f * (1 - expf(-0.05f * (float)done))); ++done) {
        const bool searches = done < STIFF_ITERATIONS || done % SEARCH_PERIOD == 0;
        OSD_TRY(osd_fitter_project(f, count, true, searches ? 0 : known_count));
        known_count = count;
        if (done == 0) find_facing(f, count);
        set_trusts(f, count);
        const misfit now = misfit_of(f, count);
        const float change = osd_lesser(now.rms / lowest.rms, now.typical / lowest.typical);
        stalls = change < (count == most ? 0.97f : 0.92f) || done < STIFF_ITERATIONS ? 0 : stalls + 1;
        if (now.cost < lowest.cost) memcpy(best, p->positions, size);
        lowest = (misfit){.rms = osd_lesser(now.rms, lowest.rms),
                          .typical = osd_lesser(now.typical, lowest.typical),
                          .cost = fmin(now.cost, lowest.cost)};
        set_weights(f, count, now, done);
        if (done == f->desc.iteration_limit || (count == most && stalls >= 2) || now.rms < OSD_EXACT_FIT * f->edge)
            break;
        OSD_TRY(osd_solver_run(&f->solver, f->projections, f->trusts, count, w->error));
        if (f->desc.allow_folds == 0) OSD_TRY(osd_fold_guard_limit(&f->guard, p->positions, w->error));
        for (uint32_t i = 0; i < p->vertex_count; ++i) p->positions[i] = osd_plus(p->positions[i], f->solver.step[i]);
        osd_projector_update(p, false);
        if (count != most && stalls != 0) count = osd_min(4 * count, most), lowest = none;
    }
    memcpy(p->positions, best, size);
    osd_projector_update(p, false);
    *iterations = done;
    return w->status;
}

static osd_status prepare(osd_fitter *f, const osd_shape *shape) {
    osd_workspace *w = f->arena.workspace;
    const osd_projector *p = f->solver.projector = f->projector;
    const uint32_t count = f->count = shape->points.count;
    f->points = OSD_NEW(&f->pool, osd_vec, count);
    f->projections = OSD_NEW(&f->pool, osd_projection, count);
    f->first_distances = OSD_NEW(&f->pool, float, count);
    f->scratch = OSD_NEW(&f->pool, float, count);
    f->trusts = OSD_NEW(&f->pool, float, count);
    if (shape->normals != NULL && (f->normals = OSD_NEW(&f->pool, osd_vec, count)) == NULL)
        return OSD_NO_MEMORY(w->error);
    if (f->trusts == NULL || f->points == NULL || f->projections == NULL || f->first_distances == NULL ||
        f->scratch == NULL)
        return OSD_NO_MEMORY(w->error);
    OSD_TRY(osd_solver_prepare(&f->solver, &f->pool, w->error));
    OSD_TRY(osd_fold_guard_prepare(&f->guard, &f->solver, &f->pool, w->error));
    osd_golden_order golden = osd_golden_order_of(count);
    for (uint32_t i = 0; i < count; ++i) {
        const uint32_t source = osd_golden_order_next(&golden);
        f->points[i] = osd_point_at(&shape->points, source);
        if (shape->normals != NULL) f->normals[i] = shape->normals[source];
    }
    f->point_copy = OSD_TAKE_COPY(&f->arena, osd_vec, f->points, count);
    f->projection_copy = OSD_TAKE(&f->arena, osd_projection, count);
    double total = 0;
    for (uint32_t i = 0; i < p->edge_count; ++i)
        total += (double)osd_length(osd_minus(p->positions[p->edges[i][0]], p->positions[p->edges[i][1]]));
    f->edge = (float)(total / p->edge_count);
    return w->status;
}

/* Sets aside the points that are on a support, or over `reach` from the surface. Returns how many are on a support. */
static uint32_t set_points_aside(osd_fitter *f, const osd_slab *supports, uint32_t support_count, float reach) {
    uint32_t supported = 0;
    for (uint32_t i = 0; i < f->count; ++i) {
        const osd_vec point = f->points[i];
        const float distance = f->first_distances[i] = osd_distance_of(&f->projections[i]);
        bool is_supported = false;
        for (uint32_t k = 0; k < support_count; ++k) is_supported = is_supported || osd_slab_holds(&supports[k], point);
        supported += is_supported;
        if (is_supported || !(distance < reach)) continue;
        if (f->normals != NULL) f->normals[f->used_count] = f->normals[i]; /* those set aside need none */
        f->points[i] = f->points[f->used_count], f->first_distances[i] = f->first_distances[f->used_count];
        f->points[f->used_count] = point, f->first_distances[f->used_count++] = distance;
    }
    OSD_RUN(f->arena.workspace, upload, f->point_copy, f->points, f->count * sizeof(osd_vec));
    return supported;
}

static osd_status fit(osd_fitter *f, const osd_scan *scan, osd_fit_result *out) {
    osd_workspace *w = f->arena.workspace;
    osd_shape shape;
    osd_slab supports[OSD_MOST_PLANES];
    /* A mesh with few vertices says most in its faces. */
    const bool sparse = scan->count < points_for(f, FIRST_POINTS_FOR_A_VERTEX, OSD_MAX_POINTS);
    const uint32_t spread = sparse ? points_for(f, 4 * FIRST_POINTS_FOR_A_VERTEX, OSD_MAX_POINTS) : 0;
    OSD_TRY(osd_scan_shape(scan, "scan", spread, &f->pool, &shape, w->error));
    osd_scan_warn_if_far(scan);
    osd_vec *normals = NULL;
    if (shape.normals == NULL && scan->triangle_count != 0) {
        if ((shape.normals = normals = OSD_NEW_ZEROED(&f->pool, osd_vec, scan->count)) == NULL)
            return OSD_NO_MEMORY(w->error);
        osd_scan_find_normals(scan, normals);
    }
    OSD_TRY(prepare(f, &shape));
    osd_pool_give_back(&f->pool, normals);
    OSD_TRY(osd_fitter_project(f, f->count, false, 0));
    const float radius = f->projector->tree.extent.radius;
    OSD_TRY(osd_find_supports(f->pool.context, f->points, f->projections, f->count, radius, supports,
                              &out->support_count, w->error));
    const uint32_t supported =
        set_points_aside(f, supports, out->support_count, osd_lesser(radius, 2 * shape.extent.radius));
    if (!(f->edge > 0) || f->used_count <= (f->count - supported) / 5)
        return OSD_FAIL_AT(w->error, OSD_ERROR_INPUT, scan->name, 0,
                           "the scan does not overlap the surface: it is %.3g away, and the surface's radius is %.3g; "
                           "align it first, or crop it to the object",
                           (double)osd_median(f->first_distances, f->count), (double)radius);
    OSD_TRY(iterate(f, &out->iterations));
    OSD_TRY(osd_fit_report(f, out));
    osd_work_at(w, 1);
    return OSD_OK;
}

osd_status osd_fit(osd_projector *projector, const osd_scan *scan, const osd_fit_desc *desc, float *positions,
                   size_t capacity, osd_fit_result *out, osd_error *error) {
    OSD_REQUIRE(projector, error);
    OSD_REQUIRE(scan, error);
    OSD_REQUIRE(positions, error);
    osd_workspace *w = projector->arena.workspace;
    osd_fitter f = {.pool = {.context = w->pool.context}, .arena = {w}, .projector = projector};
    osd_fit_result result = {0};
    OSD_TRY(OSD_STRUCT_WRITE(osd_fit_result, largest_after, &result, out, error));
    if (desc != NULL) OSD_TRY(OSD_STRUCT_READ(osd_fit_desc, reserved, &f.desc, desc, error));
    if (!(f.desc.smoothness >= 0 && f.desc.smoothness <= 1e9f) || f.desc.reserved != 0)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "smoothness must be from 0 to 1e9, and reserved 0");
    if (capacity / 3 < projector->vertex_count)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "%u vertices do not fit in %zu floats", projector->vertex_count,
                        capacity);
    if (!projector->loaded) return OSD_FAIL(error, OSD_ERROR_INPUT, "the projector has no cage; load one first");
    if (f.desc.smoothness == 0) f.desc.smoothness = 1;
    if (f.desc.iteration_limit == 0) f.desc.iteration_limit = DEFAULT_ITERATIONS;
    OSD_TRY(osd_work_begin(w, OSD_STAGE_FITTING, error));
    osd_status status = fit(&f, scan, &result);
    osd_lattice_close(&f.solver.lattice);
    osd_arena_free(&f.arena);
    osd_pool_free(f.pool);
    status = osd_work_end(w, status);
    projector->loaded = status == OSD_OK;
    OSD_TRY(status);
    memcpy(positions, projector->positions, projector->vertex_count * sizeof(osd_vec));
    return OSD_STRUCT_WRITE(osd_fit_result, largest_after, &result, out, error);
}
