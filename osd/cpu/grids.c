#include "cpu/grids.h"

#include "base/simd.h"
#include "cpu/grid_faces.h"
#include "cpu/grid_output.h"
#include "kernels/grid_strips.h"

enum { BATCHES_IN_TASK = 8, POINTS_IN_TASK = 1 << 13, FACE_POINTS_IN_TASK = 1 << 16 };

/* Each task works on a copy of the job, which no store to an output can change. */
OSD_FLATTEN static void run_stars(void *argument, uint32_t begin, uint32_t end) {
    const osd_grid_job job = *(const osd_grid_job *)argument;
    const osd_grids *g = &job.grids;
    osd_star_level levels[2];
    osd_star_ring rings[OSD_BATCH_STARS];
    for (uint32_t batch = begin; batch < end; ++batch) {
        const osd_star_range r = osd_star_range_of(g, batch);
        const osd_spoke *spokes = g->spokes + r.first.first_spoke;
        for (uint32_t i = 0; i < r.star_count; ++i) rings[i] = osd_star_ring_of(g, &r, i, false);
        for (uint32_t i = 0; i < r.star_count; ++i) osd_star_load(&job, &r, i, &levels[0]);
        for (uint32_t i = 0; i < r.spoke_count; ++i) osd_spoke_load(&job, &r, i, spokes[i], &levels[0]);
        for (uint32_t level = 0; level < g->depth; ++level) {
            const osd_star_level *from = &levels[level % 2];
            osd_star_level *to = &levels[1 - level % 2];
            for (uint32_t i = 0; i < r.spoke_count; ++i) osd_spoke_refine(&job, &r, level, i, spokes[i], from, to);
            for (uint32_t i = 0; i < r.star_count; ++i) osd_star_refine(&job, &r, level, i, &rings[i], from, to);
        }
        for (uint32_t i = 0; i < r.output_count; ++i) {
            const osd_star_output output = g->outputs[r.first.first_output + i];
            osd_store_grid_vertex(&job, output.vertex, osd_star_vertex(&job, &r, output, &levels[g->depth % 2]), NULL);
        }
    }
}

OSD_INLINE void run_strip(const osd_grid_job *job, uint32_t face_size, uint32_t index, osd_strip_column *columns,
                          osd_grid_row *row) {
    const osd_grids *g = &job->grids;
    const osd_strip strip = g->strips[index];
    const uint32_t kept_levels = osd_grid_kept_levels(job);
    for (uint32_t i = 0; i < 2 * (g->depth + 1); ++i) osd_strip_load_end(job, face_size, &strip, i / 2, i % 2, columns);
    for (uint32_t level = 0; level < g->depth; ++level) {
        const float smoothness = osd_grid_smoothness(g, strip.sharpness, level);
        for (uint32_t i = 0; i < 1u << level; ++i) osd_strip_refine(face_size, smoothness, level, i, columns);
    }
    osd_xyz *kept = job->room + osd_strip_place(g, kept_levels, index);
    for (uint32_t i = 0; i < osd_strip_level_start(kept_levels); ++i) kept[i] = columns[i].own;
    row->first = strip.first_vertex, row->step = strip.step, row->count = (1u << g->depth) - 1;
    for (uint32_t i = 0; i < row->count; ++i) {
        const osd_grid_vertex v = osd_strip_vertex(job, face_size, g->depth, &strip, i + 1, columns);
        const osd_xyz position = osd_xyz_plus(columns[0].own, v.position);
        for (size_t c = 0; c < OSD_XYZ_LANES; ++c) row->positions[c][i] = position.at[c];
        for (size_t c = 0; c < 3 && kept_levels > g->depth; ++c) row->du[c][i] = v.du.at[c], row->dv[c][i] = v.dv.at[c];
    }
    osd_store_grid_row(job, row, g->rotations != NULL ? g->rotations + index : NULL);
}

/* The stars of a strip lie anywhere in the room, so they are asked for a few strips early. */
OSD_INLINE void prefetch_strip(const osd_grid_job *job, uint32_t index) {
    const osd_grids *g = &job->grids;
    for (uint32_t i = 0; index < g->strip_count && i < 4; ++i) {
        const uint32_t end = i / 2, level = i % 2 * g->depth;
        OSD_PREFETCH(job->room + osd_star_place(g, level, g->strips[index].stars[end]));
        for (uint32_t k = 0; k < 2; ++k)
            OSD_PREFETCH(job->room + osd_spoke_place(g, level, g->strips[index].sides[end][k]));
    }
}

OSD_FLATTEN static void run_strips(void *argument, uint32_t begin, uint32_t end) {
    const osd_grid_job job = *(const osd_grid_job *)argument;
    osd_strip_column columns[2 * OSD_GRID_SIDE + OSD_GRID_DEPTH + 1] = {0};
    osd_grid_row row = {0};
    for (uint32_t i = begin; i < end; ++i) {
        prefetch_strip(&job, i + 4);
        if (job.grids.face_size == 4)
            run_strip(&job, 4, i, columns, &row);
        else
            run_strip(&job, 3, i, columns, &row);
    }
}

void osd_cpu_grids(osd_progress *progress, osd_grid_job job) {
    const osd_grids *g = &job.grids;
    const float end = progress->to, share = (end - progress->from) / 8;
    progress->to = progress->from + share;
    osd_parallel_for_watched(progress, g->batch_count, BATCHES_IN_TASK, run_stars, &job);
    progress->from = progress->to, progress->to += share;
    osd_parallel_for_watched(progress, g->strip_count, POINTS_IN_TASK >> g->depth, run_strips, &job);
    progress->from = progress->to, progress->to = end;
    osd_parallel_for_watched(progress, g->face_count, FACE_POINTS_IN_TASK >> 2 * g->depth,
                             osd_grid_face_task(osd_context_simd(progress->context)), &job);
}
