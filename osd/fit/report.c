/* Measures a fit: distances both ways, before and after, and whether it did any good. */
#include "fit/fitter.h"

enum { MOST_PLACES = 1 << 15 }; /* on the surface, from which distances are measured */

typedef struct summary {
    float rms, median, largest;
} summary;

/* Reorders the distances. */
static summary summary_of(float *distances, uint32_t count) {
    summary s = {0};
    double squares = 0;
    for (uint32_t i = 0; i < count; ++i) {
        squares += (double)distances[i] * (double)distances[i];
        s.largest = osd_greater(distances[i], s.largest);
    }
    s.rms = (float)sqrt(squares / count), s.median = osd_median(distances, count);
    return s;
}

/* From the surface to the scan: at a corner of each of some of the lattice's faces, weighted by their areas. */
static osd_status measure_surface(osd_fitter *f, const osd_index *scan, const osd_vec *positions, summary *out) {
    osd_workspace *w = f->arena.workspace;
    const osd_facet_tree *tree = &f->projector->tree;
    const osd_lattice *l = &tree->lattice;
    const uint32_t count = osd_min(tree->leaf_count, MOST_PLACES);
    osd_vec *places = OSD_NEW(&f->pool, osd_vec, count);
    float *areas = OSD_NEW(&f->pool, float, 2 * (size_t)count);
    if (places == NULL || areas == NULL) return OSD_NO_MEMORY(w->error);
    float *squares = areas + count;
    OSD_TRY(osd_lattice_refine(l, positions, true, w->error));
    osd_golden_order golden = osd_golden_order_of(tree->leaf_count);
    for (uint32_t i = 0; i < count; ++i) {
        const uint32_t *corners =
            l->corners + (size_t)tree->leaves[osd_golden_order_next(&golden)].first * l->face_size;
        const osd_vec area = osd_area_vector(l->vertices, corners, l->face_size);
        places[i] = l->vertices[corners[2]], areas[i] = osd_dot(area, osd_unit(area));
    }
    const osd_queries queries = {*scan, OSD_TAKE_COPY(&f->arena, osd_vec, places, count), count,
                                 .found = OSD_TAKE(&f->arena, uint32_t, count),
                                 .squares = OSD_TAKE(&f->arena, float, count)};
    OSD_RUN(w, search, &queries);
    OSD_RUN(w, download, squares, queries.squares, count * sizeof *squares);
    OSD_TRY(w->status);
    double sum = 0, total = 1e-300;
    *out = (summary){0};
    for (uint32_t i = 0; i < count; ++i) {
        sum += (double)areas[i] * (double)squares[i], total += (double)areas[i];
        out->largest = osd_greater(sqrtf(squares[i]), out->largest);
    }
    out->rms = (float)sqrt(sum / total);
    return OSD_OK;
}

/* Moves the points that still pull on the cage to the front, and returns how many. Judging by those alone would
 * flatter the fit, which chose them. So `capped` gets the RMS distances, before and after, of all that might have
 * pulled, with none counting as more than the cutoff. */
static uint32_t keep_points(const osd_fitter *f, osd_fit_result *out, float capped[2]) {
    const float cutoff = OSD_IGNORED_SCALES * f->solver.robust_scale;
    double kept_squares[2] = {0, 0}, capped_squares[2] = {0, 0};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < f->used_count; ++i) {
        const float distances[2] = {f->first_distances[i], osd_distance_of(&f->projections[i])};
        const bool is_kept = distances[1] < cutoff;
        for (uint32_t k = 0; k < 2; ++k) {
            const double whole = (double)distances[k], part = (double)osd_lesser(distances[k], cutoff);
            kept_squares[k] += is_kept ? whole * whole : 0, capped_squares[k] += part * part;
        }
        if (is_kept) f->points[kept++] = f->points[i];
    }
    for (uint32_t k = 0; k < 2; ++k) capped[k] = (float)sqrt(capped_squares[k] / f->used_count);
    out->kept_rms_before = (float)sqrt(kept_squares[0] / osd_max(kept, 1));
    out->kept_rms_after = (float)sqrt(kept_squares[1] / osd_max(kept, 1));
    out->ignored = (float)(f->count - kept) / (float)f->count;
    return osd_max(kept, 1);
}

/* It is worse if the scan is 5% further from the surface, or the surface half as far again from the scan, or one face
 * in a hundred has turned over without leave. */
osd_status osd_fit_report(osd_fitter *f, osd_fit_result *out) {
    osd_workspace *w = f->arena.workspace;
    const osd_projector *p = f->projector;
    float capped[2];
    OSD_TRY(osd_fitter_project(f, f->count, false, 0));
    const osd_points kept = osd_points_of(f->points, keep_points(f, out, capped));
    for (uint32_t i = 0; i < f->count; ++i) f->scratch[i] = osd_distance_of(&f->projections[i]);
    const summary before = summary_of(f->first_distances, f->count), after = summary_of(f->scratch, f->count);
    out->rms_before = before.rms, out->median_before = before.median, out->largest_before = before.largest;
    out->rms_after = after.rms, out->median_after = after.median, out->largest_after = after.largest;
    OSD_RUN(w, upload, f->point_copy, f->points, kept.count * sizeof(osd_vec));
    const osd_index scan = osd_index_make(&f->arena, f->point_copy, kept.count, osd_extent_of(&kept), OSD_SEARCH_TREE);
    summary back_before, back_after;
    OSD_TRY(measure_surface(f, &scan, f->solver.rest, &back_before));
    OSD_TRY(measure_surface(f, &scan, p->positions, &back_after));
    out->surface_rms_before = back_before.rms, out->surface_largest_before = back_before.largest;
    out->surface_rms_after = back_after.rms, out->surface_largest_after = back_after.largest;
    OSD_TRY(osd_fold_guard_count(&f->guard, p->positions, &out->flipped, w->error));
    const float rounding = OSD_EXACT_FIT * f->edge;
    out->worse =
        !(capped[1] <= 1.05f * capped[0] + rounding && back_after.rms <= 1.5f * back_before.rms + 0.02f * f->edge) ||
        (f->desc.allow_folds == 0 && out->flipped > f->guard.cage.count / 100);
    return OSD_OK;
}
