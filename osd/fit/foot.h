/* Finding the foot of a point on the limit surface: Newton's method on a few faces at once, each from its nearest seed
 * and kept within its face. A foot on an edge or a crease is then found from either side. */
#ifndef OSD_FIT_FOOT_H
#define OSD_FIT_FOOT_H

#include "fit/tree.h"

typedef struct osd_jet {
    osd_vec value, du, dv, duu, duv, dvv;
} osd_jet;

typedef struct osd_foot {
    osd_location at;
    osd_vec offset, normal; /* from the surface to the point; the surface's */
    float square;
} osd_foot;

typedef struct osd_descent {
    const osd_vec *points;
    const uint32_t *neighbours; /* OSD_NEIGHBOURS seeds for each point */
    const osd_location *seeds;
    uint32_t tries;       /* faces for each point; the next three have one item for each */
    osd_location *trials; /* where the surface is to be evaluated next */
    const osd_jet *jets;
    osd_foot *bests;
    osd_foot *feet;
    uint32_t known_count; /* the first points have a foot on an earlier shape of the surface, which is tried too */
    bool triangles;
} osd_descent;

/* Where the seeds lie on too few faces, the spare tries start from the furthest ones. */
OSD_RULE void osd_descent_start(const osd_descent *d, uint32_t point) {
    const uint32_t *neighbours = d->neighbours + (size_t)point * OSD_NEIGHBOURS;
    osd_location *trials = d->trials + (size_t)point * d->tries;
    uint32_t count = 0, known = 0;
    for (; known < OSD_NEIGHBOURS && neighbours[known] != OSD_NONE && count < d->tries; ++known) {
        bool is_new = true;
        trials[count] = d->seeds[neighbours[known]];
        for (uint32_t k = 0; k < count; ++k) is_new = is_new && trials[k].face != trials[count].face;
        count += is_new;
    }
    for (; count < d->tries; ++count) trials[count] = d->seeds[known != 0 ? neighbours[--known] : 0];
    if (point < d->known_count && d->feet[point].at.face != OSD_NONE) {
        uint32_t k = 0;
        while (k + 1 < d->tries && trials[k].face != d->feet[point].at.face) ++k;
        trials[k] = d->feet[point].at;
    }
    const osd_foot none = {{OSD_NONE, 0, 0}, {0, 0, 0}, {0, 0, 0}, INFINITY};
    for (uint32_t k = 0; k < d->tries; ++k) d->bests[(size_t)point * d->tries + k] = none;
}

typedef struct osd_bowl { /* half of (uu u^2 + 2 uv u v + vv v^2), less (gu u + gv v) */
    float uu, uv, vv, gu, gv;
} osd_bowl;

/* Where the true second derivatives make no bowl, it is the tangent plane's. */
OSD_RULE osd_bowl osd_bowl_of(const osd_jet *j, osd_vec offset) {
    const float uu = osd_dot(j->du, j->du), uv = osd_dot(j->du, j->dv), vv = osd_dot(j->dv, j->dv);
    const float s = 1 / osd_greater(uu + vv, 1e-36f);
    const osd_bowl flat = {s * uu + 1e-7f, s * uv, s * vv + 1e-7f, s * osd_dot(j->du, offset),
                           s * osd_dot(j->dv, offset)};
    const osd_bowl bent = {flat.uu - s * osd_dot(j->duu, offset), flat.uv - s * osd_dot(j->duv, offset),
                           flat.vv - s * osd_dot(j->dvv, offset), flat.gu, flat.gv};
    const osd_bowl firm = {osd_greater(flat.uu, bent.uu), flat.uv, osd_greater(flat.vv, bent.vv), flat.gu, flat.gv};
    return bent.uu > 0 && bent.uu * bent.vv - bent.uv * bent.uv > 1e-3f * flat.uu * flat.vv ? bent : firm;
}

OSD_RULE osd_location osd_within_face(uint32_t face, float u, float v, bool triangle) {
    const float kept = osd_clamp(u, 0, 1);
    const osd_location at = {face, kept, osd_clamp(v, 0, triangle ? 1 - kept : 1)};
    return at;
}

/* The bowl's lowest point in the face: its bottom, or else the lowest point of an edge. */
OSD_RULE osd_location osd_bowl_bottom(osd_bowl b, osd_location from, bool triangle) {
    const float determinant = b.uu * b.vv - b.uv * b.uv;
    float u = from.u + (b.vv * b.gu - b.uv * b.gv) / determinant,
          v = from.v + (b.uu * b.gv - b.uv * b.gu) / determinant;
    if (!(u >= 0 && v >= 0 && (triangle ? u + v : osd_greater(u, v)) <= 1)) {
        const float us[] = {0, 1, triangle ? 0.0f : 1.0f, 0, 0}, vs[] = {0, 0, 1, 1, 0};
        float lowest = INFINITY;
        OSD_UNROLL
        for (uint32_t edge = 0; edge < 4; ++edge) {
            const float eu = us[edge + 1] - us[edge], ev = vs[edge + 1] - vs[edge];
            const float au = us[edge] - from.u, av = vs[edge] - from.v;
            const float hu = b.uu * eu + b.uv * ev, hv = b.uv * eu + b.vv * ev;
            const float t = osd_clamp((b.gu * eu + b.gv * ev - hu * au - hv * av) / (hu * eu + hv * ev), 0, 1);
            const float su = au + t * eu, sv = av + t * ev;
            const float height = su * (0.5f * b.uu * su + b.uv * sv - b.gu) + sv * (0.5f * b.vv * sv - b.gv);
            if (height < lowest) lowest = height, u = us[edge] + t * eu, v = vs[edge] + t * ev;
        }
    }
    return osd_within_face(from.face, u, v, triangle);
}

/* A step that led further away is cut short. */
OSD_RULE void osd_descent_step(const osd_descent *d, uint32_t i) {
    const osd_jet *jet = &d->jets[i];
    const osd_location at = d->trials[i], best = d->bests[i].at;
    const osd_vec offset = osd_minus(d->points[i / d->tries], jet->value);
    const float square = osd_dot(offset, offset);
    if (square < d->bests[i].square) {
        const osd_foot foot = {at, offset, osd_unit(osd_cross(jet->du, jet->dv)), square};
        d->bests[i] = foot;
        d->trials[i] = osd_bowl_bottom(osd_bowl_of(jet, offset), at, d->triangles);
    } else if (best.face != OSD_NONE) {
        d->trials[i] =
            osd_within_face(at.face, best.u + 0.3f * (at.u - best.u), best.v + 0.3f * (at.v - best.v), d->triangles);
    }
}

OSD_RULE void osd_descent_finish(const osd_descent *d, uint32_t point) {
    const osd_foot *bests = d->bests + (size_t)point * d->tries, *best = bests;
    for (uint32_t k = 1; k < d->tries; ++k)
        if (bests[k].square < best->square) best = bests + k;
    d->feet[point] = *best;
}

#endif
