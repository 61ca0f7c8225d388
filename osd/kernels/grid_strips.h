/* The second pass of refining by grids. A strip is laid out as its place in the room is, with the levels in turn. */
#ifndef OSD_KERNELS_GRID_STRIPS_H
#define OSD_KERNELS_GRID_STRIPS_H

#include "kernels/grid_stars.h"

/* A point on the edge, and those to its left and right. Among triangles these face the step to the next point, so the
 * last column of a level has none. */
typedef struct osd_strip_column {
    osd_xyz own, sides[2];
} osd_strip_column;

/* Brings one end of a level from its star. */
OSD_RULE void osd_strip_load_end(const osd_grid_job *job, uint32_t face_size, const osd_strip *strip, uint32_t level,
                                 uint32_t end, osd_strip_column *columns) {
    const osd_grids *g = &job->grids;
    const osd_xyz origin = job->room[osd_star_place(g, 0, strip->stars[0])];
    const osd_xyz shift = osd_xyz_minus(job->room[osd_star_place(g, 0, strip->stars[end])], origin);
    const osd_xyz own = job->room[osd_star_place(g, level, strip->stars[end])];
    const osd_xyz left = job->room[osd_spoke_place(g, level, strip->sides[end][0])];
    const osd_xyz right = job->room[osd_spoke_place(g, level, strip->sides[end][1])];
    osd_strip_column *column = columns + osd_strip_level_start(level) + (end << level);
    column->own = level != 0 ? osd_xyz_plus(shift, own) : shift;
    if (level == 0 && end == 0) columns[0].own = origin;
    if (face_size == 3 && level == 0 && end == 1) return; /* both ends have the same sides there */
    if (face_size == 3) column -= end;
    column->sides[0] = osd_xyz_plus(shift, left), column->sides[1] = osd_xyz_plus(shift, right);
}

OSD_RULE osd_xyz osd_xyz_blend(osd_xyz from, float share, osd_xyz to) {
    return osd_xyz_weigh(from, share, osd_xyz_minus(to, from));
}

/* From a column of quads that has been refined along the strip, to one that has been across it too. */
OSD_RULE osd_strip_column osd_strip_cross(osd_xyz own, osd_xyz left, osd_xyz right, float smoothness) {
    const osd_strip_column made = {osd_curve_mask(smoothness * OSD_CREASE_WEIGHT, left, own, right),
                                   {osd_curve_middle(own, left), osd_curve_middle(own, right)}};
    return made;
}

OSD_RULE osd_hexagon osd_strip_hexagon(const osd_strip_column *c) {
    const osd_hexagon h = {c->own, {c[1].own, c->sides[0], c[-1].sides[0], c[-1].own, c[-1].sides[1], c->sides[1]}};
    return h;
}

/* Makes the next level's columns over step `i` of a level, but for its ends. */
OSD_RULE void osd_strip_refine(uint32_t face_size, float smoothness, uint32_t level, uint32_t i,
                               osd_strip_column *columns) {
    const osd_strip_column *from = columns + osd_strip_level_start(level) + i, here = from[0], next = from[1];
    osd_strip_column *to = columns + osd_strip_level_start(level + 1) + 2 * (size_t)i;
    const osd_xyz middle = osd_curve_middle(here.own, next.own);
    if (face_size == 4) {
        to[1] = osd_strip_cross(middle, osd_curve_middle(here.sides[0], next.sides[0]),
                                osd_curve_middle(here.sides[1], next.sides[1]), smoothness);
        if (i == 0) return;
        to[0] = osd_strip_cross(osd_curve_vertex(from[-1].own, here.own, next.own),
                                osd_curve_vertex(from[-1].sides[0], here.sides[0], next.sides[0]),
                                osd_curve_vertex(from[-1].sides[1], here.sides[1], next.sides[1]), smoothness);
        return;
    }
    to[1].own = osd_xyz_blend(middle, smoothness, osd_loop_edge(here.own, next.own, here.sides[0], here.sides[1]));
    for (uint32_t k = 0; k < 2 && i + 1 != 1u << level; ++k)
        to[1].sides[k] = osd_loop_edge(next.own, here.sides[k], here.own, next.sides[k]);
    if (i == 0) return;
    const osd_hexagon h = osd_strip_hexagon(from);
    to[0].own = osd_xyz_blend(osd_curve_vertex(from[-1].own, here.own, next.own), smoothness, osd_loop_vertex(&h));
    for (uint32_t k = 0; k < 2; ++k)
        to[0].sides[k] = osd_loop_edge(here.own, here.sides[k], next.own, from[-1].sides[k]);
}

/* The offset of the vertex `t` steps along the last level, with tangents along the strip and to its left. Any sharpness
 * that is left counts as infinite for the limit. A wall has the masks of tables/limit/limit.c for a regular boundary.
 */
OSD_RULE osd_grid_vertex osd_strip_vertex(const osd_grid_job *job, uint32_t face_size, uint32_t depth,
                                          const osd_strip *strip, uint32_t t, const osd_strip_column *columns) {
    const osd_grids *g = &job->grids;
    const osd_strip_column *c = columns + osd_strip_level_start(depth) + t;
    osd_grid_vertex made = {c->own, osd_xyz_zero(), osd_xyz_zero()};
    if (osd_grid_has_masks(job)) {
        const osd_curve_point curve = osd_curve_point_of(c[-1].own, c->own, c[1].own);
        const uint32_t k = strip->wall < 0;
        osd_xyz inwards;
        if (face_size == 4) {
            const osd_curve_point left = osd_curve_point_of(c[-1].sides[0], c->sides[0], c[1].sides[0]);
            const osd_curve_point right = osd_curve_point_of(c[-1].sides[1], c->sides[1], c[1].sides[1]);
            const osd_grid_vertex across = osd_square_output(g->limit, c->own, right, curve, left);
            made.position = across.position, made.du = across.dv, made.dv = across.du;
            inwards = osd_xyz_minus(k == 0 ? left.limit : right.limit, curve.limit);
        } else {
            const osd_hexagon h = osd_strip_hexagon(c);
            const osd_xyz inner = osd_xyz_minus(osd_xyz_plus(c->sides[k], c[-1].sides[k]), c->own);
            made = osd_hexagon_output(g->limit, &h);
            inwards =
                osd_xyz_times(2 * OSD_HEXAGON_ACROSS, osd_xyz_minus(inner, osd_curve_middle(c[-1].own, c[1].own)));
        }
        if (g->limit && (g->linear || strip->sharpness > (float)depth)) made.position = curve.limit;
        if (strip->wall != 0) made.du = curve.slope, made.dv = osd_xyz_times((float)strip->wall, inwards);
    }
    return made;
}

#endif
