/* The closest point on the limit surface S(u, v) to a point p. Newton's method minimises |S - p|^2 / 2 on each face
 * that could hold it, from that face's nearest facet, and keeps within the face. A closest point on an edge or a crease
 * is then found from either side. */
#ifndef OSD_FIT_CLOSEST_H
#define OSD_FIT_CLOSEST_H

#include "fit/facets.h"

#ifndef __CUDACC__
#include <stdatomic.h>
#endif

/* S and its derivatives, to second order. */
typedef struct osd_jet {
    osd_vec value, du, dv, duu, duv, dvv;
} osd_jet;

/* A point's projection on the surface. Where none was found, the face is OSD_NONE and the square is infinite. */
typedef struct osd_projection {
    osd_location at;
    osd_vec offset, normal; /* p - S, and the surface's unit normal */
    float square;           /* of the offset's length */
} osd_projection;

/* A place where the surface is to be evaluated. Try k of point i is item i * tries + k. */
typedef struct osd_trial_list {
    osd_location *locations;
    uint32_t *items;
} osd_trial_list;

/* A batch of searches. Each round evaluates the tries that have not ended, and lists them again for the next. Their
 * order there varies, and makes no difference to any result. */
typedef struct osd_descent {
    osd_facets facets;
    const osd_vec *points;
    osd_trial_list now, next;
    uint32_t *added;             /* to the list that is being written */
    const osd_jet *jets;         /* at the trials */
    osd_projection *bests;       /* the closest so far, for each item */
    osd_projection *projections; /* the result, for each point */
    uint32_t count, tries;       /* points, and the most faces for each */
    uint32_t known_count; /* the first points start from their result before the surface moved; with 1 try only */
    float tolerance;      /* a step in u and v under this is the last, and follows the tangent plane */
    bool is_first_round;  /* which has no second derivatives */
} osd_descent;

/* Adds 1, and returns the count before. The last branch is nvcc's host pass, and never runs. */
OSD_RULE uint32_t osd_atomic_count(uint32_t *count) {
#if defined(__CUDA_ARCH__)
    return atomicAdd(count, 1);
#elif !defined(__CUDACC__)
    return atomic_fetch_add((_Atomic uint32_t *)count, 1);
#else
    return (*count)++;
#endif
}

OSD_RULE void osd_trial_set(osd_trial_list list, uint32_t slot, uint32_t item, osd_location at) {
    list.locations[slot] = at, list.items[slot] = item;
}

OSD_RULE bool osd_is_on_rim(osd_location at, uint32_t face_size) {
    return at.u <= 0 || at.v <= 0 || (face_size == 3 ? at.u + at.v : osd_greater(at.u, at.v)) >= 0.999999f;
}

/* Each point's first try takes the slot of its own number, and the others follow. A point that has no nearest facet
 * takes any location: its distance from there is not finite either. */
OSD_RULE void osd_descent_start(const osd_descent *d, uint32_t point) {
    osd_foot feet[OSD_MOST_TRIES];
    uint32_t count = 1;
    feet[0].at = osd_within_face(d->facets.leaves[0].face, 0.25f, 0.25f, false);
    if (point >= d->known_count)
        count = osd_facets_search(&d->facets, d->points[point], d->tries, feet);
    else if (d->projections[point].at.face != OSD_NONE)
        feet[0].at = d->projections[point].at;
    osd_trial_set(d->now, point, point * d->tries, feet[0].at);
    for (uint32_t k = 1; k < count; ++k)
        osd_trial_set(d->now, d->count + osd_atomic_count(d->added), point * d->tries + k, feet[k].at);
    const osd_projection none = {{OSD_NONE, 0, 0}, {0, 0, 0}, {0, 0, 0}, INFINITY};
    for (uint32_t k = 0; k < d->tries; ++k) d->bests[(size_t)point * d->tries + k] = none;
}

/* The model of the cost after a step (u, v): (uu u^2 + 2 uv u v + vv v^2) / 2 - (gu u + gv v). So uu, uv and vv are
 * its Hessian, and (gu, gv) is minus its gradient. On a long thin triangle Su and Sv are almost parallel, and floats
 * would lose the determinant. */
typedef struct osd_quadratic {
    double uu, uv, vv, gu, gv;
} osd_quadratic;

OSD_RULE double osd_wide_dot(osd_vec a, osd_vec b) {
    return (double)a.x * (double)b.x + (double)a.y * (double)b.y + (double)a.z * (double)b.z;
}

OSD_RULE double osd_determinant(osd_quadratic q) { return q.uu * q.vv - q.uv * q.uv; }

/* With offset = p - S, gu is Su . offset. Gauss-Newton's Hessian is the first fundamental form, Si . Sj, and
 * Newton's takes Sij . offset from that. Newton's is used where it is safely positive definite, with over a thousandth
 * of Gauss-Newton's determinant. Elsewhere it is Gauss-Newton's, with the greater of the two diagonals. A trace of
 * damping keeps that invertible. */
OSD_RULE osd_quadratic osd_quadratic_of(const osd_jet *j, osd_vec offset, bool has_second) {
    const double uu = osd_wide_dot(j->du, j->du), vv = osd_wide_dot(j->dv, j->dv), damping = 1e-13 * (uu + vv) + 1e-100;
    osd_quadratic gauss_newton = {uu + damping, osd_wide_dot(j->du, j->dv), vv + damping, osd_wide_dot(j->du, offset),
                                  osd_wide_dot(j->dv, offset)};
    if (!has_second) return gauss_newton;
    const osd_quadratic newton = {gauss_newton.uu - osd_wide_dot(j->duu, offset),
                                  gauss_newton.uv - osd_wide_dot(j->duv, offset),
                                  gauss_newton.vv - osd_wide_dot(j->dvv, offset), gauss_newton.gu, gauss_newton.gv};
    if (newton.uu > 0 && osd_determinant(newton) > 1e-3 * osd_determinant(gauss_newton)) return newton;
    if (newton.uu > gauss_newton.uu) gauss_newton.uu = newton.uu;
    if (newton.vv > gauss_newton.vv) gauss_newton.vv = newton.vv;
    return gauss_newton;
}

/* The model's minimum within the face: the Newton step if that stays inside, or else the least of the minima along
 * the edges. `us` and `vs` go round the corners. A triangle repeats one, and the clamp turns that edge's 0 / 0 into
 * 0. */
OSD_RULE osd_location osd_quadratic_minimum(osd_quadratic b, osd_location from, bool triangle) {
    const double from_u = (double)from.u, from_v = (double)from.v, over_determinant = 1 / osd_determinant(b);
    double u = from_u + (b.vv * b.gu - b.uv * b.gv) * over_determinant,
           v = from_v + (b.uu * b.gv - b.uv * b.gu) * over_determinant;
    if (!(u >= 0 && v >= 0 && u <= 1 && (triangle ? u + v : v) <= 1)) {
        const double us[] = {0, 1, triangle ? 0.0 : 1.0, 0, 0}, vs[] = {0, 0, 1, 1, 0};
        double lowest = HUGE_VAL;
        OSD_UNROLL
        for (uint32_t edge = 0; edge < 4; ++edge) {
            const double eu = us[edge + 1] - us[edge], ev = vs[edge + 1] - vs[edge];
            const double au = us[edge] - from_u, av = vs[edge] - from_v;
            const double hu = b.uu * eu + b.uv * ev, hv = b.uv * eu + b.vv * ev;
            const double t =
                (double)osd_clamp((float)((b.gu * eu + b.gv * ev - hu * au - hv * av) / (hu * eu + hv * ev)), 0, 1);
            const double su = au + t * eu, sv = av + t * ev;
            const double cost = su * (0.5 * b.uu * su + b.uv * sv - b.gu) + sv * (0.5 * b.vv * sv - b.gv);
            if (cost < lowest) lowest = cost, u = us[edge] + t * eu, v = vs[edge] + t * ev;
        }
    }
    return osd_within_face(from.face, (float)u, (float)v, triangle);
}

OSD_RULE bool osd_is_last_step(const osd_descent *d, osd_location from, osd_location to) {
    return osd_greater(fabsf(to.u - from.u), fabsf(to.v - from.v)) < d->tolerance;
}

/* Accepts a trial that came closer, and steps on from it. Otherwise it backtracks to 0.3 of the step. A point that has
 * slid to the rim of the face that it knew starts again from the nearest facet. */
OSD_RULE void osd_descent_step(const osd_descent *d, uint32_t slot) {
    const osd_jet *jet = &d->jets[slot];
    const uint32_t item = d->now.items[slot], point = item / d->tries, face_size = d->facets.face_size;
    osd_projection *best = &d->bests[item];
    const osd_location at = d->now.locations[slot], from = best->at;
    const osd_vec offset = osd_minus(d->points[point], jet->value);
    const float square = osd_dot(offset, offset);
    osd_location next;
    if (square < best->square) {
        const osd_projection closest = {at, offset, osd_unit(osd_cross(jet->du, jet->dv)), square};
        osd_foot feet[OSD_MOST_TRIES];
        next = osd_quadratic_minimum(osd_quadratic_of(jet, offset, !d->is_first_round), at, face_size == 3);
        if (d->is_first_round && point < d->known_count && osd_is_on_rim(next, face_size) &&
            osd_facets_search(&d->facets, d->points[point], 1, feet) != 0) {
            next = feet[0].at;
        } else {
            *best = closest;
            if (osd_is_last_step(d, at, next)) {
                best->at = next;
                best->offset = osd_plus_times(osd_plus_times(offset, at.u - next.u, jet->du), at.v - next.v, jet->dv);
                best->square = osd_dot(best->offset, best->offset);
                return;
            }
        }
    } else {
        next =
            osd_within_face(at.face, from.u + 0.3f * (at.u - from.u), from.v + 0.3f * (at.v - from.v), face_size == 3);
        if (from.face == OSD_NONE || osd_is_last_step(d, from, next)) return;
    }
    osd_trial_set(d->next, osd_atomic_count(d->added), item, next);
}

OSD_RULE void osd_descent_finish(const osd_descent *d, uint32_t point) {
    const osd_projection *bests = d->bests + (size_t)point * d->tries, *best = bests;
    for (uint32_t k = 1; k < d->tries; ++k)
        if (bests[k].square < best->square) best = bests + k;
    d->projections[point] = *best;
}

#endif
