/* The rates that a goal needs on one patch, found by a team.
 *
 * A cell that is x by y of the patch strays from the surface by (|Suu| x^2 + 2 |Suv| x y + |Svv| y^2) / 8 at most, of
 * which only the part along the normal changes the shape. Its diagonal's square is at most the same form in Su.Su,
 * Su.Sv and Sv.Sv. So either goal is a quadratic form at each node of a probe, which x and y must keep below 1. */
#ifndef OSD_KERNELS_TESS_NEEDS_H
#define OSD_KERNELS_TESS_NEEDS_H

#include "kernels/tess_probe.h"

#include <float.h>

enum { OSD_PROBE_TRIALS = 6 }; /* rates along v, for each of which the rate along u is solved */

/* Differences average the derivatives, and so fall short of their peaks. These make up for that: on heights, on squared
 * lengths, and as the largest share of how far a node stands above its neighbours. */
#define OSD_PROBE_MARGIN 1.1f
#define OSD_PROBE_LENGTH_MARGIN 1.3f
#define OSD_PROBE_PEAK 0.75f
/* The weight of a line's bending within the surface. It leaves the shape alone, but unchecked it folds triangles. */
#define OSD_PROBE_SIDEWAYS 0.05f
/* The cosine of the angle by which a narrow band must turn the normal, to count as one. */
#define OSD_PROBE_BAND_COSINE 0.9f
/* Where the normal turns by 45 degrees between wide lines (the first is that cosine's square), none holds over a coarse
 * triangle, and all bending counts. But it counts only up to the second, which asks for rates of 3 to 6: finer cells
 * follow the turn. */
#define OSD_PROBE_SHARP_TURN 0.5f
#define OSD_PROBE_TURN_FORM 8.0f
/* Needs are cut off here, and steps at this many allowances, so that their products stay finite. */
#define OSD_MOST_NEED 1e9f

OSD_RULE float osd_taxicab_length(osd_vec a) { return fabsf(a.x) + fabsf(a.y) + fabsf(a.z); }

/* ---- The camera ---- */

/* Whether the probe lies behind one plane of the view, by more than the surface can bulge between its nodes. */
OSD_RULE bool osd_probe_is_unseen(const osd_tess_goal *goal, const osd_probe *probe, const osd_probe_size *size) {
    uint32_t reached = 0; /* a bit for each plane */
    for (uint32_t node = osd_team_lane(); node < size->nodes; node += osd_team_size()) {
        const osd_probe_line *u = &probe->lines[0][osd_probe_column(size, node)];
        const osd_probe_line *v = &probe->lines[1][osd_probe_row(size, node)];
        const osd_vec point = osd_probe_point(probe, u->slots[1], v->slots[1]);
        const osd_vec across = osd_probe_point(probe, u->slots[u->place == 0 ? 2 : 0], v->slots[v->place == 0 ? 2 : 0]);
        const float bulge = osd_taxicab_length(osd_minus(across, point)) / 2;
        for (uint32_t k = 0; k < OSD_TESS_PLANES; ++k)
            reached |= (uint32_t)(osd_dot(osd_minus(point, goal->eye), goal->planes[k]) + bulge >= 0) << k;
    }
    return osd_team_union(reached) != (1u << OSD_TESS_PLANES) - 1;
}

/* The goal's amount, in the cage's units, within `radius` of a point. At distance r and angle a from the line of sight,
 * a small step looks as large as it would at depth r cos^2 a on that line. An eye within the radius is taken to be an
 * eighth of it away. */
OSD_RULE float osd_tess_allowance(const osd_tess_goal *goal, osd_vec point, float radius) {
    const osd_vec ray = osd_minus(point, goal->eye);
    const float distance = osd_length(ray);
    const float cosine = osd_greater((osd_dot(ray, goal->planes[0]) - radius) / distance, goal->corner_cosine);
    return goal->amount * osd_greater(distance - radius, radius / 8) * cosine * cosine;
}

/* ---- Forms ---- */

/* A node and its four neighbours. Lengths are in units of the longest step, so no product leaves the range of floats.
 */
typedef struct osd_probe_star {
    osd_vec back[2], on[2]; /* along u and v */
    float per_unit;
    /* The points' rounding. It is taken off between narrow lines, where it would pass for a sharp bend; between wide
     * ones that would hide a gentle bend that matters. */
    float noise;
    /* The unit normal here, and at the nearest node of the first probe. A cell that reaches right across a narrow band
     * lies more as the second does, so what runs along the surface within the band can still stray from it. */
    osd_vec normal, wide_normal;
} osd_probe_star;

/* Zero if they span no plane. */
OSD_RULE osd_vec osd_probe_normal(osd_vec du, osd_vec dv) {
    const osd_vec cross = osd_cross(du, dv);
    const float square = osd_dot(cross, cross);
    return osd_times(square > 1e-30f ? 1 / sqrtf(square) : 0, cross);
}

/* The lesser cosine between the normals of opposite cells at a node, squared but with its sign; 1 on a side. */
OSD_RULE float osd_probe_flatness(const osd_probe_star *s) {
    float least = 1;
    OSD_UNROLL
    for (uint32_t k = 0; k < 2; ++k) {
        const osd_vec a = osd_cross(s->back[0], k == 0 ? s->back[1] : s->on[1]);
        const osd_vec b = osd_cross(s->on[0], k == 0 ? s->on[1] : s->back[1]);
        const float along = osd_dot(a, b), squares = osd_dot(a, a) * osd_dot(b, b);
        if (squares > FLT_MIN) least = osd_lesser(along * fabsf(along) / squares, least);
    }
    return least;
}

/* Where opposite cells face opposite ways, the surface `folds` back on itself and has no one normal. */
OSD_RULE void osd_probe_find_normals(const osd_probe *probe, const osd_probe_line *u, const osd_probe_line *v,
                                     bool folds, osd_probe_star *s) {
    s->normal = s->wide_normal = osd_vec_of(0, 0, 0);
    if (folds) return;
    s->normal = osd_probe_normal(osd_minus(s->on[0], s->back[0]), osd_minus(s->on[1], s->back[1]));
    if (!u->is_narrow && !v->is_narrow) return;
    const uint8_t *i = u->even_slots, *j = v->even_slots;
    const osd_vec du = osd_minus(osd_probe_point(probe, i[2], j[1]), osd_probe_point(probe, i[0], j[1]));
    const osd_vec dv = osd_minus(osd_probe_point(probe, i[1], j[2]), osd_probe_point(probe, i[1], j[0]));
    const osd_vec wide = osd_probe_normal(osd_times(s->per_unit, du), osd_times(s->per_unit, dv));
    if (osd_dot(wide, s->normal) < OSD_PROBE_BAND_COSINE) s->wide_normal = wide;
}

/* The size of the second derivative along one axis, with the sign of its normal part. Along a side the surface may end
 * or fold, which shows the line's own shape, so there its bending within the surface counts in full. */
OSD_RULE float osd_probe_bending(const osd_probe_star *s, osd_vec back, osd_vec on, const osd_probe_line *line,
                                 bool is_side) {
    const osd_vec sag = osd_plus_times(osd_times(line->before, on), 1 - line->before, back),
                  chord = osd_minus(on, back);
    const float height = osd_dot(sag, s->normal), wide = line->is_narrow ? osd_dot(sag, s->wide_normal) : 0;
    const float across = (is_side ? 1 : OSD_PROBE_SIDEWAYS) * osd_dot(sag, osd_cross(s->normal, chord));
    const float square = osd_dot(s->normal, s->normal) != 0 ? height * height + across * across / osd_dot(chord, chord)
                                                            : osd_dot(sag, sag);
    const float noise = line->is_narrow ? s->noise : 0;
    return copysignf(osd_greater(sqrtf(osd_greater(wide * wide, square)) - noise, 0) * line->per_sag, height);
}

/* The form of a tolerance. `scale` is the star's unit, in allowances. With no normal, every direction counts. */
OSD_RULE osd_tess_form osd_probe_heights(const osd_probe *probe, const osd_probe_line *u, const osd_probe_line *v,
                                         const osd_probe_star *s, float scale) {
    const uint8_t *i = u->slots, *j = v->slots;
    const float uu = osd_probe_bending(s, s->back[0], s->on[0], u, v->reach == 0);
    const float vv = osd_probe_bending(s, s->back[1], s->on[1], v, u->reach == 0);
    const osd_vec twist = osd_minus(osd_minus(osd_probe_point(probe, i[2], j[2]), osd_probe_point(probe, i[0], j[2])),
                                    osd_minus(osd_probe_point(probe, i[2], j[0]), osd_probe_point(probe, i[0], j[0])));
    const float lift =
        osd_dot(s->normal, s->normal) != 0 ? fabsf(osd_dot(twist, s->normal)) : osd_taxicab_length(twist);
    const float noise = u->is_narrow || v->is_narrow ? s->noise : 0;
    const float uv = osd_greater(lift * s->per_unit - noise, 0) * u->per_span * v->per_span;
    const float factor = scale * (OSD_PROBE_MARGIN / 8);
    const osd_tess_form heights = {factor * fabsf(uu), factor * uv, factor * (uu < 0 ? -vv : vv)};
    return heights;
}

OSD_RULE osd_tess_form osd_probe_form(const osd_tess_goal *goal, const osd_probe *probe, const osd_probe_line *u,
                                      const osd_probe_line *v) {
    const uint8_t *i = u->slots, *j = v->slots;
    const osd_vec centre = osd_probe_point(probe, i[1], j[1]);
    osd_probe_star s;
    s.back[0] = osd_probe_point(probe, i[0], j[1]), s.on[0] = osd_probe_point(probe, i[2], j[1]);
    s.back[1] = osd_probe_point(probe, i[1], j[0]), s.on[1] = osd_probe_point(probe, i[1], j[2]);
    float unit = FLT_MIN;
    for (uint32_t k = 0; k < 2; ++k) {
        s.back[k] = osd_minus(s.back[k], centre), s.on[k] = osd_minus(s.on[k], centre);
        unit = osd_greater(osd_greater(osd_taxicab_length(s.back[k]), osd_taxicab_length(s.on[k])), unit);
    }
    s.per_unit = 1 / unit, s.noise = FLT_EPSILON / 2 * osd_taxicab_length(centre) * s.per_unit;
    for (uint32_t k = 0; k < 2; ++k)
        s.back[k] = osd_times(s.per_unit, s.back[k]), s.on[k] = osd_times(s.per_unit, s.on[k]);
    /* No point is further from the nearest node than half of a cell's diagonal. */
    const float allowance = goal->has_camera ? osd_tess_allowance(goal, centre, 0.71f * unit) : goal->amount;
    const float scale = osd_lesser(unit / allowance, OSD_MOST_NEED);
    if (goal->kind == OSD_GOAL_EDGE_LENGTH) {
        const osd_vec du = osd_times(scale * u->per_span, osd_minus(s.on[0], s.back[0]));
        const osd_vec dv = osd_times(scale * v->per_span, osd_minus(s.on[1], s.back[1]));
        const float margin = OSD_PROBE_LENGTH_MARGIN;
        const osd_tess_form lengths = {margin * osd_dot(du, du), margin * fabsf(osd_dot(du, dv)),
                                       margin * osd_dot(dv, dv)};
        return lengths;
    }
    const float flatness = osd_probe_flatness(&s);
    osd_probe_find_normals(probe, u, v, flatness < 0, &s);
    osd_tess_form form = osd_probe_heights(probe, u, v, &s, scale);
    if (flatness >= OSD_PROBE_SHARP_TURN || u->is_narrow || v->is_narrow) return form;
    s.normal = osd_vec_of(0, 0, 0);
    const osd_tess_form whole = osd_probe_heights(probe, u, v, &s, scale);
    form.uu = osd_greater(osd_lesser(whole.uu, OSD_PROBE_TURN_FORM), form.uu);
    form.uv = osd_greater(osd_lesser(whole.uv, OSD_PROBE_TURN_FORM), form.uv);
    form.vv = osd_greater(osd_lesser(fabsf(whole.vv), OSD_PROBE_TURN_FORM), fabsf(form.vv));
    return form;
}

/* ---- Rates ---- */

/* The square of the rate that keeps `factor` times a cell's squared width below 1, where at most `reach` of the width
 * counts. */
OSD_RULE float osd_probe_squared_rate(float factor, float reach) { return factor * reach * reach > 1 ? factor : 0; }

OSD_RULE float osd_probe_greatest_rate(float square) {
    return osd_lesser(sqrtf(osd_team_greatest(square)), OSD_MOST_NEED);
}

/* Fills in the forms, and gives rates along u and v that together are ample for them: since 2 x y is at most
 * x^2 + y^2, each axis can be given half of the allowance. */
OSD_RULE void osd_probe_measure(const osd_tess_goal *goal, osd_probe *probe, const osd_probe_size *size,
                                float ample[2]) {
    float squares[2] = {0, 0};
    for (uint32_t node = osd_team_lane(); node < size->nodes; node += osd_team_size()) {
        const osd_probe_line *u = &probe->lines[0][osd_probe_column(size, node)];
        const osd_probe_line *v = &probe->lines[1][osd_probe_row(size, node)];
        const osd_tess_form f = probe->forms[node] = osd_probe_form(goal, probe, u, v);
        squares[0] = osd_greater(osd_probe_squared_rate(2 * (f.uu + f.uv), u->reach), squares[0]);
        squares[1] = osd_greater(osd_probe_squared_rate(2 * (fabsf(f.vv) + f.uv), v->reach), squares[1]);
    }
    for (uint32_t k = 0; k < 2; ++k) ample[k] = osd_probe_greatest_rate(squares[k]);
}

/* Where cells are narrower than a difference's span, one can lie on a peak that falls between the nodes. So there each
 * form is raised by a share of how far it stands above its neighbours, leaving out those on a side, which lack a part.
 * The share is what a kink would need: it strays as many times further than the form says as the span has cells.
 * Returns the rate along v below which no rate along u is enough. */
OSD_RULE float osd_probe_find_peaks(osd_probe *probe, const osd_probe_size *size, const float ample[2]) {
    float square = 0;
    for (uint32_t node = osd_team_lane(); node < size->nodes; node += osd_team_size()) {
        const osd_tess_form f = probe->forms[node];
        osd_tess_form rise = {0, 0, 0};
        OSD_UNROLL
        for (uint32_t k = 0; k < 2; ++k) {
            const uint32_t line = k == 0 ? osd_probe_column(size, node) : osd_probe_row(size, node);
            const uint32_t stride = k == 0 ? 1 : size->lines[0];
            const float rate = 0.75f * ample[k]; /* an ample one takes only half of the allowance */
            const float share = osd_clamp(rate / probe->lines[k][line].per_span - 1, 0, OSD_PROBE_PEAK);
            const osd_tess_form a = probe->forms[line > 1 ? node - stride : node];
            const osd_tess_form b = probe->forms[line + 2 < size->lines[k] ? node + stride : node];
            rise.uu = osd_greater(share * (f.uu - osd_lesser(a.uu, b.uu)), rise.uu);
            rise.uv = osd_greater(share * (f.uv - osd_lesser(a.uv, b.uv)), rise.uv);
            rise.vv = osd_greater(share * (fabsf(f.vv) - osd_lesser(fabsf(a.vv), fabsf(b.vv))), rise.vv);
        }
        const osd_tess_form peak = {f.uu + rise.uu, f.uv + rise.uv, f.vv + copysignf(rise.vv, f.vv)};
        const float reach = probe->lines[1][osd_probe_row(size, node)].reach;
        probe->peaks[node] = peak;
        square = osd_greater(osd_probe_squared_rate(fabsf(peak.vv), reach), square);
    }
    return osd_probe_greatest_rate(square);
}

/* The rate along u that goes with one along v: the greatest root of the nodes' quadratics. At a saddle the two bendings
 * have opposite signs, so each with the twist need only stay within the allowance by itself. */
OSD_RULE float osd_probe_solve(const osd_probe *probe, const osd_probe_size *size, float v_rate) {
    const float height = 1 / v_rate;
    float most = 0;
    for (uint32_t node = osd_team_lane(); node < size->nodes; node += osd_team_size()) {
        const osd_tess_form f = probe->peaks[node];
        const float y = osd_lesser(height, probe->lines[1][osd_probe_row(size, node)].reach), twist = f.uv * y;
        const float left = osd_greater(1 - fabsf(f.vv) * y * y, FLT_EPSILON), shared = f.vv < 0 ? 1 : left;
        if (f.uu + 2 * twist * most < left * most * most) continue; /* the rate so far is enough here */
        const float rate = osd_greater((twist + sqrtf(twist * twist + f.uu * shared)) / shared, 2 * twist / left);
        if (rate * probe->lines[0][osd_probe_column(size, node)].reach > 1) most = osd_greater(rate, most);
    }
    return osd_lesser(osd_team_greatest(most), OSD_MOST_NEED);
}

/* Takes the pair with the fewest vertices, its sides' included, since a high rate there costs the neighbours too. */
OSD_RULE void osd_probe_choose(osd_probe *probe, const osd_probe_size *size, const float ample[2], float out[2]) {
    const float first = floorf(osd_probe_find_peaks(probe, size, ample)) + 1;
    const float span = osd_greater(ceilf(ample[1]) - first, ceilf(first / 4));
    const float step = osd_greater(span / (OSD_PROBE_TRIALS - 1), 1);
    float fewest = INFINITY;
    for (uint32_t trial = 0; trial < OSD_PROBE_TRIALS && (float)trial <= span; ++trial) {
        const float v_rate = first + floorf((float)trial * step + 0.5f), u_rate = osd_probe_solve(probe, size, v_rate);
        const float vertices = (osd_greater(ceilf(u_rate), 1) + 1) * (v_rate + 1);
        if (vertices < fewest) fewest = vertices, out[0] = u_rate, out[1] = v_rate;
    }
}

/* The needs along u and v, which are left as they are for a patch out of view. Every lane gets them. */
OSD_RULE void osd_probe_patch(const osd_tess_job *job, const osd_tess_patch *patch, osd_probe *probe, osd_weights w,
                              float out[2]) {
    osd_probe_size size = {{0, 0}, {0, 0}, 0, 0};
    /* A patch beside a crease or a pole nearly always goes deeper, so it starts there. */
    const uint32_t shallowest = patch->is_graded != 0;
    uint32_t depths[2] = {shallowest, shallowest};
    /* Lengths depend on the first derivatives alone, which a shallow probe follows wherever they are bounded. */
    const bool is_tame = job->goal.kind == OSD_GOAL_EDGE_LENGTH && patch->has_pole == 0;
    const uint32_t deepest = is_tame ? OSD_PROBE_DENSE_DEPTH - 1 : OSD_PROBE_DEPTH;
    float ample[2];
    do {
        const bool is_first = size.nodes == 0;
        osd_probe_deepen(job, patch, depths, &size, probe, w);
        if (is_first && job->goal.has_camera && osd_probe_is_unseen(&job->goal, probe, &size)) return;
        osd_probe_measure(&job->goal, probe, &size, ample);
        for (uint32_t k = 0; k < 2; ++k) /* until the outermost line's reach is within a cell */
            while (depths[k] < deepest && OSD_PROBE_REACH * ample[k] > (float)(OSD_PROBE_STEPS << depths[k]))
                ++depths[k];
    } while (depths[0] != size.depths[0] || depths[1] != size.depths[1]);
    osd_probe_choose(probe, &size, ample, out);
}

OSD_RULE void osd_tess_find_patch_needs(const osd_tess_job *job, uint32_t index, osd_probe *probe, osd_weights w) {
    const osd_tess_patch *patch = &job->layout.patches[index];
    const osd_tess_goal *goal = &job->goal;
    float needs[2] = {0, 0};
    if (goal->kind != OSD_GOAL_RATES) osd_probe_patch(job, patch, probe, w, needs);
    for (uint32_t side = osd_team_lane(); side < 4; side += osd_team_size()) {
        float need = side % 2 == 0 ? needs[0] : needs[1];
        if (goal->kind == OSD_GOAL_RATES)
            need = patch->share * goal->rates[(size_t)patch->given_rates[side] * goal->rate_stride];
        job->state.needs[4 * (size_t)index + side] = osd_clamp(need, 0, OSD_MOST_NEED);
    }
}

#endif
