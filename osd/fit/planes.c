#include "fit/planes.h"

enum {
    GUESSES = 256,      /* find a plane with a third of the points all but once in 15,000 times */
    GUESS_POINTS = 512, /* that score each guess */
    REFITS = 6,
    LEAST_POINTS = 32, /* for a plane, and for the rest of the scan */
    DIRECTIONS = 16    /* round a footprint */
};

/* Half of a slab's thickness, in sizes. */
#define FIRST_BAND 0.01f
#define LEAST_BAND 1e-4f
#define MOST_BAND 0.05f

/* Least squares through the points that the slab holds. Its new band is 3.5 standard deviations, which for Gaussian
 * noise is 5.2 medians. Returns how many points there were. */
static uint32_t refit(const osd_vec *points, uint32_t count, float size, float *scratch, osd_slab *slab) {
    osd_vec sum = {0, 0, 0};
    osd_symmetric covariance = {0};
    uint32_t held = 0;
    for (uint32_t i = 0; i < count; ++i) {
        if (!osd_slab_holds(slab, points[i])) continue;
        const osd_vec offset = osd_times(1 / size, osd_minus(points[i], slab->centre));
        sum = osd_plus(sum, offset), covariance = osd_symmetric_plus(covariance, osd_outer(offset));
        scratch[held++] = fabsf(osd_slab_height(slab, points[i]));
    }
    if (held < LEAST_POINTS) return 0;
    const float band = osd_clamp(5.2f * osd_median(scratch, held), LEAST_BAND * size, MOST_BAND * size);
    covariance = osd_symmetric_plus(covariance, osd_symmetric_times(-1 / (float)held, osd_outer(sum)));
    *slab =
        (osd_slab){osd_plus_times(slab->centre, size / (float)held, sum), osd_plane_normal(covariance), -band, band};
    return osd_length(slab->normal) != 0 ? held : 0;
}

/* RANSAC: Fischler and Bolles, "Random sample consensus", 1981. */
bool osd_largest_plane(const osd_vec *points, uint32_t count, float size, float *scratch, osd_slab *out) {
    uint32_t most = 0, random = count;
    for (uint32_t guess = 0; count >= LEAST_POINTS && guess < GUESSES; ++guess) {
        osd_vec three[3];
        for (uint32_t k = 0; k < 3; ++k) three[k] = points[osd_random_below(&random, count)];
        const osd_vec normal =
            osd_unit(osd_cross(osd_unit(osd_minus(three[1], three[0])), osd_unit(osd_minus(three[2], three[0]))));
        const osd_slab slab = {three[0], normal, -FIRST_BAND * size, FIRST_BAND * size};
        uint32_t held = 0;
        for (uint32_t i = 0; i < osd_min(count, GUESS_POINTS); ++i) held += osd_slab_holds(&slab, points[i]);
        if (held > most && osd_length(normal) != 0) most = held, *out = slab;
    }
    for (uint32_t round = 0; round < REFITS && most != 0; ++round) most = refit(points, count, size, scratch, out);
    return most > count / 10;
}

/* Twice the band is clear of the plane's noise. The rest must be a twentieth of the shape, and not a line. */
osd_status osd_shape_cut_plane(osd_shape *shape, osd_pool *pool, bool *has_plane, osd_error *error) {
    const uint32_t total = shape->points.count, count = osd_min(total, OSD_PLANE_SAMPLES);
    osd_vec *samples = OSD_NEW(pool, osd_vec, count);
    float *scratch = OSD_NEW(pool, float, count);
    if (samples == NULL || scratch == NULL) return OSD_NO_MEMORY(error);
    osd_golden_order golden = osd_golden_order_of(total);
    for (uint32_t i = 0; i < count; ++i) samples[i] = osd_point_at(&shape->points, osd_golden_order_next(&golden));
    osd_slab slab;
    *has_plane = false;
    if (!osd_largest_plane(samples, count, shape->extent.radius, scratch, &slab)) return OSD_OK;
    uint32_t above = 0, below = 0, kept = 0;
    for (uint32_t i = 0; i < total; ++i) {
        const float height = osd_slab_height(&slab, osd_point_at(&shape->points, i));
        above += height > 2 * slab.high, below += height < 2 * slab.low;
    }
    const uint32_t rest = osd_max(above, below);
    if (rest < osd_max(LEAST_POINTS, total / 20) || osd_min(above, below) > rest / 2) return OSD_OK;
    osd_vec *points = OSD_NEW(pool, osd_vec, (shape->normals != NULL ? 2 : 1) * (uint64_t)rest);
    if (points == NULL) return OSD_NO_MEMORY(error);
    for (uint32_t i = 0; i < total && kept < rest; ++i) {
        const float height = osd_slab_height(&slab, points[kept] = osd_point_at(&shape->points, i));
        if (shape->normals != NULL) points[rest + kept] = shape->normals[i];
        kept += above > below ? height > 2 * slab.high : height < 2 * slab.low;
    }
    shape->points = osd_points_of(points, kept), shape->normals = shape->normals != NULL ? points + rest : NULL;
    shape->extent = osd_extent_of(&shape->points);
    *has_plane = !osd_points_are_collinear(&shape->points, shape->extent);
    return OSD_OK;
}

/* ---- Telling a support from a flat part of the model ---- */

typedef struct sample {
    osd_vec point, normal; /* of the model, at the point's projection */
    float distance;
    bool is_tried; /* it is on a plane that was found, and kept */
} sample;

typedef struct sorter {
    sample samples[OSD_PLANE_SAMPLES];
    osd_vec far_points[OSD_PLANE_SAMPLES];
    float scratch[OSD_PLANE_SAMPLES];
    uint32_t count;
    float size;
} sorter;

/* Guesses come from the furthest third of the samples, where a support has most of the points. */
static bool next_plane(sorter *s, osd_slab *out) {
    uint32_t count = 0, far_count = 0;
    for (uint32_t i = 0; i < s->count; ++i)
        if (!s->samples[i].is_tried) s->scratch[count++] = s->samples[i].distance;
    if (count == 0) return false;
    const float far = osd_select_rank(s->scratch, count, 2 * count / 3);
    for (uint32_t i = 0; i < s->count; ++i)
        if (!s->samples[i].is_tried && s->samples[i].distance >= far) s->far_points[far_count++] = s->samples[i].point;
    return osd_largest_plane(s->far_points, far_count, s->size, s->scratch, out);
}

/* Where the rest of the scan meets a plane: a convex outline, as its reach in each direction. */
typedef struct footprint {
    osd_vec directions[DIRECTIONS];
    float reaches[DIRECTIONS];
} footprint;

/* Of the samples within a tenth of the size of the plane, and within `near` of the model. */
static footprint footprint_on(const sorter *s, const osd_slab *slab, float near) {
    const osd_vec n = slab->normal,
                  x = osd_unit(osd_cross(n, fabsf(n.x) < 0.6f ? osd_vec_of(1, 0, 0) : osd_vec_of(0, 1, 0)));
    footprint f;
    for (uint32_t k = 0; k < DIRECTIONS; ++k) {
        const float angle = 6.2831853f / DIRECTIONS * (float)k;
        f.directions[k] = osd_plus_times(osd_times(cosf(angle), x), sinf(angle), osd_cross(n, x));
        f.reaches[k] = -INFINITY;
    }
    for (const sample *a = s->samples; a < s->samples + s->count; ++a) {
        const float height = fabsf(osd_slab_height(slab, a->point)); /* twice the band is clear of the plane's noise */
        if (height < 2 * slab->high || height > 2 * slab->high + 0.1f * s->size || a->distance > near) continue;
        for (uint32_t k = 0; k < DIRECTIONS; ++k)
            f.reaches[k] = osd_greater(osd_dot(f.directions[k], osd_minus(a->point, slab->centre)), f.reaches[k]);
    }
    return f;
}

static bool is_beyond(const footprint *f, osd_vec offset) {
    bool beyond = false;
    for (uint32_t k = 0; k < DIRECTIONS; ++k) beyond = beyond || osd_dot(f->directions[k], offset) > f->reaches[k];
    return beyond;
}

/* A plane is a support if a quarter of its points are strays. A stray is
 * - far from the model: over three times the lower quartile of the other points' distances;
 * - not along a flat part of the model, whose normal would be within 18 degrees of the plane's, as on a wall that a
 *   relief continues; and
 * - outside the footprint, as the points of a flat side of the object are not. */
static bool is_support(sorter *s, osd_slab *slab) {
    uint32_t others = 0, strays = 0, above = 0, below = 0;
    for (const sample *a = s->samples; a < s->samples + s->count; ++a)
        if (!osd_slab_holds(slab, a->point)) s->scratch[others++] = a->distance;
    if (others < osd_max(LEAST_POINTS, s->count / 32)) return false;
    const float far = 3 * osd_select_rank(s->scratch, others, others / 4);
    const footprint f = footprint_on(s, slab, osd_greater(far, 0.35f * s->size));
    for (const sample *a = s->samples; a < s->samples + s->count; ++a) {
        const float height = osd_slab_height(slab, a->point);
        above += a->distance <= far && height > slab->high, below += a->distance <= far && height < slab->low;
        strays += osd_slab_holds(slab, a->point) && a->distance > far &&
                  fabsf(osd_dot(a->normal, slab->normal)) < 0.95f && is_beyond(&f, osd_minus(a->point, slab->centre));
    }
    if (strays <= (s->count - others) / 4) return false;
    if (below < above / 200) slab->low = -INFINITY;
    if (above < below / 200) slab->high = INFINITY;
    return true;
}

osd_status osd_find_supports(osd_context *context, const osd_vec *points, const osd_projection *projections,
                             uint32_t count, float size, osd_slab supports[OSD_MOST_PLANES], uint32_t *support_count,
                             osd_error *error) {
    osd_pool pool = {.context = context};
    sorter *s = OSD_NEW(&pool, sorter, 1);
    if (s == NULL) return OSD_NO_MEMORY(error);
    s->count = *support_count = 0, s->size = size;
    for (uint32_t i = 0; i < count && s->count < OSD_PLANE_SAMPLES; ++i)
        if (projections[i].square < size * size)
            s->samples[s->count++] = (sample){points[i], projections[i].normal, sqrtf(projections[i].square), false};
    osd_slab slab;
    for (uint32_t round = 0; round < OSD_MOST_PLANES && next_plane(s, &slab); ++round) {
        const bool is_left_out = is_support(s, &slab);
        uint32_t kept = 0;
        if (is_left_out) supports[(*support_count)++] = slab;
        for (uint32_t i = 0; i < s->count; ++i) {
            const bool holds = osd_slab_holds(&slab, s->samples[i].point);
            s->samples[i].is_tried = s->samples[i].is_tried || holds;
            if (!holds || !is_left_out) s->samples[kept++] = s->samples[i];
        }
        s->count = kept;
    }
    osd_pool_free(pool);
    return OSD_OK;
}
