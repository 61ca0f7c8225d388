/* The first pass of refining by grids. A team takes a batch of stars through all the levels. */
#ifndef OSD_KERNELS_GRID_STARS_H
#define OSD_KERNELS_GRID_STARS_H

#include "kernels/grids.h"

typedef struct osd_star_level { /* offsets from each star's vertex */
    osd_xyz stars[OSD_BATCH_STARS], spokes[OSD_BATCH_SPOKES], diagonals[OSD_BATCH_SPOKES];
} osd_star_level;

/* A batch's share of the tables. */
typedef struct osd_star_range {
    osd_star_batch first;
    uint32_t star_count, spoke_count, output_count;
} osd_star_range;

OSD_RULE osd_star_range osd_star_range_of(const osd_grids *g, uint32_t batch) {
    const osd_star_batch first = g->batches[batch], end = g->batches[batch + 1];
    const osd_star_range range = {first, end.first_star - first.first_star, end.first_spoke - first.first_spoke,
                                  end.first_output - first.first_output};
    return range;
}

/* The share of the smooth rules in what an edge makes of a level. Sharpness falls by 1 in each. */
OSD_RULE float osd_grid_smoothness(const osd_grids *g, float sharpness, uint32_t level) {
    const float left = 1 - (sharpness - (float)level);
    return g->linear || left < 0 ? 0 : left < 1 ? left : 1;
}

/* Level 0 of spoke `i` of the batch. */
OSD_RULE void osd_spoke_load(const osd_grid_job *job, const osd_star_range *r, uint32_t i, osd_spoke spoke,
                             osd_star_level *out) {
    const osd_xyz origin = osd_grid_input(job, r->first.first_star + spoke.star);
    out->spokes[i] = osd_xyz_minus(osd_grid_input(job, spoke.far_end), origin);
    if (job->grids.face_size == 4) out->diagonals[i] = osd_xyz_minus(osd_grid_input(job, spoke.diagonal), origin);
    job->room[osd_spoke_place(&job->grids, 0, r->first.first_spoke + i)] = out->spokes[i];
}

OSD_RULE void osd_star_load(const osd_grid_job *job, const osd_star_range *r, uint32_t i, osd_star_level *out) {
    out->stars[i] = osd_xyz_zero();
    job->room[osd_star_place(&job->grids, 0, r->first.first_star + i)] = osd_grid_input(job, r->first.first_star + i);
}

/* Makes a spoke of the level after `level`. */
OSD_RULE void osd_spoke_refine(const osd_grid_job *job, const osd_star_range *r, uint32_t level, uint32_t i,
                               osd_spoke spoke, const osd_star_level *from, osd_star_level *to) {
    const osd_grids *g = &job->grids;
    const osd_xyz ends = osd_xyz_plus(from->stars[spoke.star], from->spokes[i]);
    osd_xyz left = from->spokes[spoke.after], right = from->spokes[spoke.before];
    if (g->face_size == 4) { /* the sides are the new face points */
        left = osd_xyz_times(0.25f, osd_xyz_plus(ends, osd_xyz_plus(left, from->diagonals[i])));
        right = osd_xyz_times(0.25f, osd_xyz_plus(ends, osd_xyz_plus(right, from->diagonals[spoke.before])));
        to->diagonals[i] = left;
    }
    const osd_edge_weights w =
        osd_edge_weights_of(osd_smooth_side_weight(g->face_size == 4 ? OSD_SCHEME_CATMARK : OSD_SCHEME_LOOP) *
                            osd_grid_smoothness(g, spoke.sharpness, level));
    to->spokes[i] = osd_xyz_weigh(osd_xyz_times(w.end, ends), w.side, osd_xyz_plus(left, right));
    job->room[osd_spoke_place(g, level + 1, r->first.first_spoke + i)] = to->spokes[i];
}

/* What a star's levels have in common. */
typedef struct osd_star_ring {
    const osd_star_rule *rules; /* NULL if it is smooth */
    uint32_t first, count;      /* of its spokes, in the batch */
    /* Of a diagonal's offset in the smooth rule, and then a spoke's as a multiple of that. Loop has only spokes. */
    float weight, for_spoke;
} osd_star_ring;

/* A new face point is a quarter of two spokes and a diagonal. OpenSubdiv gives a vertex of valence 2 no limit mask. */
OSD_RULE osd_star_ring osd_star_ring_of(const osd_grids *g, const osd_star_range *r, uint32_t i, bool for_limit) {
    const osd_star *star = g->stars + r->first.first_star + i;
    const uint32_t n = g->linear ? 0 : star[1].first_spoke - star->first_spoke;
    osd_star_ring ring = {n != 0 && star->first_rule != OSD_NONE ? g->rules + star->first_rule : NULL,
                          star->first_spoke - r->first.first_spoke, n, 0, 1};
    if (n == 0) return ring;
    if (g->face_size == 3)
        ring.weight = for_limit ? osd_loop_limit_weight(n) : osd_loop_ring_weight(n);
    else if (for_limit)
        ring.weight = n != 2 ? osd_catmark_limit_weight(n) : 0, ring.for_spoke = 4;
    else
        ring.weight = 0.25f * osd_catmark_ring_weight(n), ring.for_spoke = 6;
    return ring;
}

/* Where star `i` goes from `level`: to the next, or from the last to the limit. */
OSD_RULE osd_xyz osd_star_moved(const osd_grids *g, const osd_star_ring *ring, uint32_t level, uint32_t i,
                                const osd_star_level *from) {
    const osd_xyz own = from->stars[i], *spokes = from->spokes + ring->first,
                  *diagonals = from->diagonals + ring->first;
    osd_xyz sum = osd_xyz_zero(), moved = own;
    float weight = ring->weight;
    if (ring->rules != NULL) {
        const osd_star_rule rule = ring->rules[level];
        moved = osd_curve_mask(rule.crease, spokes[rule.spokes[0]], own, spokes[rule.spokes[1]]), weight *= rule.smooth;
    }
    OSD_KEEP_LOOP
    for (uint32_t k = 0; k < ring->count; ++k) {
        sum = osd_xyz_weigh(sum, ring->for_spoke, osd_xyz_minus(spokes[k], own));
        if (g->face_size == 4) sum = osd_xyz_plus(sum, osd_xyz_minus(diagonals[k], own));
    }
    return osd_xyz_weigh(moved, weight, sum);
}

OSD_RULE void osd_star_refine(const osd_grid_job *job, const osd_star_range *r, uint32_t level, uint32_t i,
                              const osd_star_ring *ring, const osd_star_level *from, osd_star_level *to) {
    to->stars[i] = osd_star_moved(&job->grids, ring, level, i, from);
    job->room[osd_star_place(&job->grids, level + 1, r->first.first_star + i)] = to->stars[i];
}

/* From the last level. Its tangents have the axes of its location. */
OSD_RULE osd_grid_vertex osd_star_vertex(const osd_grid_job *job, const osd_star_range *r, osd_star_output output,
                                         const osd_star_level *last) {
    const osd_grids *g = &job->grids;
    const uint32_t index = r->first.first_star + output.star;
    const osd_xyz own = last->stars[output.star];
    osd_grid_vertex made = {own, osd_xyz_zero(), osd_xyz_zero()};
    if (g->limit) {
        const osd_star_ring ring = osd_star_ring_of(g, r, output.star, true);
        made.position = osd_star_moved(g, &ring, g->depth, output.star, last);
    }
    made.position = osd_xyz_plus(osd_grid_input(job, index), made.position);
    if (!osd_wants_tangents(&job->tangents)) return made;
    const osd_star_mask *mask = g->masks + output.mask;
    OSD_KEEP_LOOP
    for (uint32_t i = 0, spoke = output.first_spoke; i <= output.size; ++i, mask += 2) {
        const osd_xyz along = osd_xyz_minus(last->spokes[spoke], own);
        made.du = osd_xyz_weigh(made.du, mask->du, along), made.dv = osd_xyz_weigh(made.dv, mask->dv, along);
        if (i != output.size && g->face_size == 4) {
            const osd_xyz across = osd_xyz_minus(last->diagonals[spoke], own);
            made.du = osd_xyz_weigh(made.du, mask[1].du, across), made.dv = osd_xyz_weigh(made.dv, mask[1].dv, across);
        }
        spoke = g->spokes[r->first.first_spoke + spoke].after;
    }
    return made;
}

#endif
