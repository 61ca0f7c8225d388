/* From needs to whole rates that fit the capacities, and to where each edge's and patch's output starts. */
#ifndef OSD_KERNELS_TESS_COUNTS_H
#define OSD_KERNELS_TESS_COUNTS_H

#include "kernels/team.h"
#include "kernels/tess_job.h"

#include <string.h>

enum { OSD_TESS_BISECTIONS = 20 }; /* of the scale's logarithm, from 2^-50 to 1, which finds it to 3 parts in 10^5 */

/* A border takes the most that any of its patches needs. */
OSD_RULE void osd_tess_find_border_need(const osd_tess_job *job, uint32_t border) {
    const osd_tess_layout *layout = &job->layout;
    float need = 0;
    for (uint32_t k = layout->borders[border].first_use; k < layout->borders[border + 1].first_use; ++k) {
        const uint32_t use = layout->uses[k];
        const osd_tess_side side = layout->patches[use / 4].sides[use % 4];
        need = osd_greater(job->state.needs[use] / fabsf(side.to - side.from), need);
    }
    job->state.needs[4 * (size_t)layout->patch_count + border] = need;
}

OSD_RULE uint32_t osd_tess_round(float need) { return (uint32_t)ceilf(osd_clamp(need, 1, (float)OSD_MAX_RATE)); }

OSD_RULE float osd_tess_edge_need(const osd_tess_job *job, uint32_t edge) {
    return job->state.needs[4 * (size_t)job->layout.patch_count + job->layout.edges[edge].border];
}

OSD_RULE uint32_t osd_tess_edge_rate(const osd_tess_job *job, uint32_t edge, float scale) {
    const osd_tess_border border = job->layout.borders[job->layout.edges[edge].border];
    const uint32_t rate = osd_max(osd_tess_round(scale * osd_tess_edge_need(job, edge)), border.least);
    return (rate + border.parts - 1) & ~(border.parts - 1);
}

typedef struct osd_tess_size {
    uint32_t grid[2];
    uint32_t vertices, triangles; /* the first are those inside it */
    float shortfall;              /* the most that a need is of its rate */
} osd_tess_size;

/* A grid of rate 1 has no vertices inside, and is a strip between two sides. That takes the other two to be whole. */
OSD_RULE osd_tess_size osd_tess_patch_size(const osd_tess_job *job, uint32_t index, float scale) {
    const osd_tess_patch *patch = &job->layout.patches[index];
    const float *needs = job->state.needs + 4 * (size_t)index;
    uint32_t rates[4];
    osd_tess_size size = {{0, 0}, 0, 0, 0};
    bool is_strip = false;
    for (uint32_t i = 0; i < 4; ++i) {
        const osd_tess_side side = patch->sides[i];
        rates[i] = (uint32_t)(fabsf(side.to - side.from) * (float)osd_tess_edge_rate(job, side.edge, scale));
        size.shortfall = osd_greater(needs[i] / (float)rates[i], size.shortfall);
    }
    for (uint32_t k = 0; k < 2; ++k) {
        size.grid[k] = osd_max(osd_tess_round(scale * osd_greater(needs[k], needs[k + 2])), patch->least_grid);
        is_strip = is_strip || (size.grid[k] == 1 && rates[k] == 1 && rates[k + 2] == 1);
    }
    for (uint32_t k = 0; k < 2; ++k) {
        if (!is_strip || rates[k] != 1 || rates[k + 2] != 1) size.grid[k] = osd_max(size.grid[k], 2);
        size.shortfall = osd_greater(osd_greater(needs[k], needs[k + 2]) / (float)size.grid[k], size.shortfall);
    }
    size.vertices = (size.grid[0] - 1) * (size.grid[1] - 1);
    size.triangles = 2 * size.vertices + rates[0] + rates[1] + rates[2] + rates[3] - 2; /* Euler's formula for a disc */
    return size;
}

/* Leaves the counts of an edge or a patch where its starts are to go. */
OSD_RULE void osd_tess_size_range(const osd_tess_job *job, uint32_t range, float scale) {
    const osd_tess_state *state = &job->state;
    if (range < job->layout.edge_count) {
        state->vertex_starts[range] = osd_tess_edge_rate(job, range, scale) - 1;
        return;
    }
    const size_t patch = range - job->layout.edge_count;
    const osd_tess_size size = osd_tess_patch_size(job, (uint32_t)patch, scale);
    state->vertex_starts[range] = size.vertices, state->triangle_starts[patch] = size.triangles;
    state->grids[2 * patch] = size.grid[0], state->grids[2 * patch + 1] = size.grid[1];
    state->shortfalls[patch] = size.shortfall;
}

/* ---- What one team does, once every range has been sized at a scale of 1 ---- */

typedef struct osd_tess_tally {
    uint64_t vertices, triangles;
} osd_tess_tally;

/* What a scale would give. It writes nothing. */
OSD_RULE osd_tess_tally osd_tess_add_up(const osd_tess_job *job, float scale) {
    osd_tess_tally own = {0, 0}, all;
    for (uint32_t edge = osd_team_lane(); edge < job->layout.edge_count; edge += osd_team_size())
        own.vertices += osd_tess_edge_rate(job, edge, scale) - 1;
    for (uint32_t patch = osd_team_lane(); patch < job->layout.patch_count; patch += osd_team_size()) {
        const osd_tess_size size = osd_tess_patch_size(job, patch, scale);
        own.vertices += size.vertices, own.triangles += size.triangles;
    }
    osd_team_scan(own.vertices, &all.vertices), osd_team_scan(own.triangles, &all.triangles);
    all.vertices += job->layout.corner_count;
    return all;
}

OSD_RULE bool osd_tess_fits(const osd_tess_job *job, osd_tess_tally tally) {
    return tally.vertices <= job->vertex_capacity && tally.triangles <= job->triangle_capacity;
}

/* The greatest scale below `high` that fits. The first `low` takes any need to the lowest rate, which the host has
 * checked against the capacities. */
OSD_RULE float osd_tess_fit(const osd_tess_job *job, float high) {
    float low = 0x1p-50f;
    for (uint32_t i = 0; i < OSD_TESS_BISECTIONS; ++i) {
        const float middle = sqrtf(low * high);
        if (osd_tess_fits(job, osd_tess_add_up(job, middle)))
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* Turns counts into starts, from `first`, and adds the end. It returns the end in full; the starts are of use only if
 * that fits. Each lane takes a few neighbouring counts in each round, so that a team's loads stay together. */
OSD_RULE uint64_t osd_tess_accumulate(uint32_t *counts, uint32_t length, uint64_t first) {
    enum { TAKEN = 8 };
    for (uint32_t round = 0; round < length; round += TAKEN * osd_team_size()) {
        const uint32_t begin = round + TAKEN * osd_team_lane();
        uint32_t own[TAKEN];
        uint64_t sum = 0, total = 0;
        OSD_UNROLL
        for (uint32_t i = 0; i < TAKEN; ++i) sum += own[i] = begin + i < length ? counts[begin + i] : 0;
        uint32_t start = (uint32_t)(first + osd_team_scan(sum, &total));
        OSD_UNROLL
        for (uint32_t i = 0; i < TAKEN; start += own[i++])
            if (begin + i < length) counts[begin + i] = start;
        first += total;
    }
    if (osd_team_lane() == 0) counts[length] = (uint32_t)first;
    return first;
}

OSD_RULE osd_tess_tally osd_tess_write_starts(const osd_tess_job *job) {
    osd_tess_tally tally;
    tally.vertices = osd_tess_accumulate(job->state.vertex_starts, osd_tess_range_count(job), job->layout.corner_count);
    tally.triangles = osd_tess_accumulate(job->state.triangle_starts, job->layout.patch_count, 0);
    return tally;
}

/* The caller's copy is aligned for words only. */
OSD_RULE void osd_tess_report_counts(const osd_tess_job *job) {
    if (job->counts.data != NULL) memcpy(job->counts.data, job->state.counts, sizeof *job->state.counts);
}

/* For one lane. `shortfall` is the greatest of the patches', and at least 1. */
OSD_RULE void osd_tess_finish_counts(const osd_tess_job *job, float scale, osd_tess_tally wanted, osd_tess_tally tally,
                                     float shortfall) {
    /* Cells k times as wide stray k^2 times as far, at most. */
    const float looseness = job->goal.kind == OSD_GOAL_TOLERANCE ? shortfall * shortfall : shortfall;
    const uint32_t coarsened = wanted.triangles != tally.triangles || shortfall > 1;
    const osd_tessellation_counts counts = {3 * (uint32_t)tally.triangles,
                                            1,
                                            0,
                                            0,
                                            0,
                                            (uint32_t)tally.vertices,
                                            coarsened,
                                            looseness,
                                            wanted.vertices,
                                            wanted.triangles};
    *job->state.scale = scale, *job->state.counts = counts;
    osd_tess_report_counts(job);
}

OSD_RULE float osd_tess_first_scale(const osd_tess_job *job) { return job->chooses_rates ? 1 : *job->state.scale; }

OSD_RULE void osd_tess_count(const osd_tess_job *job) {
    float scale = osd_tess_first_scale(job), shortfall = 1;
    const osd_tess_tally wanted = osd_tess_write_starts(job);
    osd_tess_tally tally = wanted;
    if (scale != 1 || !osd_tess_fits(job, wanted)) {
        if (!osd_tess_fits(job, osd_tess_add_up(job, scale))) scale = osd_tess_fit(job, scale);
        for (uint32_t range = osd_team_lane(); range < osd_tess_range_count(job); range += osd_team_size())
            osd_tess_size_range(job, range, scale);
        osd_team_meet();
        tally = osd_tess_write_starts(job);
    }
    for (uint32_t patch = osd_team_lane(); patch < job->layout.patch_count; patch += osd_team_size())
        shortfall = osd_greater(job->state.shortfalls[patch], shortfall);
    shortfall = osd_team_greatest(shortfall);
    if (osd_team_lane() == 0) osd_tess_finish_counts(job, scale, wanted, tally, shortfall);
}

#endif
