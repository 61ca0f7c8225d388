#include "cpu/tessellate.h"

#include "base/context.h"
#include "base/simd.h"
#include "cpu/tessellate_vertices.h"
#include "kernels/tess_counts.h"
#include "kernels/tess_needs.h"
#include "kernels/tess_output.h"

/* Each task is a few hundred microseconds of work. */
enum {
    PIECES_IN_TASK = 128,
    PATCHES_IN_TASK = 8,
    BORDERS_IN_TASK = 16384,
    VERTICES_IN_TASK = 4096,
    TRIANGLES_IN_TASK = 32768
};

static inline void unfold_pieces(void *argument, uint32_t begin, uint32_t end) {
    enum { GROUP = OSD_TESS_CONTROL_GROUP };
    const osd_tess_surface *surface = &((const osd_tess_job *)argument)->shape;
    osd_four offsets[OSD_TESS_MOST_UNFOLDED_SIZE];
    for (uint32_t piece = begin; piece < end; ++piece) {
        const osd_tess_sum sum = surface->unfolding.sums[piece];
        for (uint32_t i = 1; i < sum.size; ++i) offsets[i] = osd_tess_offset(surface, sum, i);
        for (uint32_t first = 0; first < sum.control_count; first += GROUP) {
            const float *weights = surface->unfolding.weights + sum.first_weight + first;
            float x[GROUP] = {0}, y[GROUP] = {0}, z[GROUP] = {0};
            for (uint32_t i = 1; i < sum.size; ++i, weights += sum.control_count) {
                const float *offset = offsets[i].at;
                OSD_SIMD
                for (uint32_t c = 0; c < GROUP; ++c)
                    x[c] += weights[c] * offset[0], y[c] += weights[c] * offset[1], z[c] += weights[c] * offset[2];
            }
            osd_four *controls = surface->level + sum.base + first;
            for (uint32_t c = 0; c < GROUP; ++c) controls[c] = (osd_four){{x[c], y[c], z[c], 0}};
        }
    }
}

OSD_SIMD_TASKS(unfolding_tasks, unfold_pieces)

OSD_FLATTEN static void find_patch_needs(void *job, uint32_t begin, uint32_t end) {
    float room[2][OSD_MOST_PIECE_SIZE];
    osd_probe probe;
    for (uint32_t patch = begin; patch < end; ++patch)
        osd_tess_find_patch_needs(job, patch, &probe, (osd_weights){room[0], room[1], 1, 0});
}

uint64_t osd_cpu_count_inner_vertices(const osd_tess_job *job, uint32_t patch) {
    osd_tess_job own = *job;
    const float *needs = job->state.needs + 4 * (size_t)patch;
    find_patch_needs(&own, patch, patch + 1);
    return (uint64_t)(osd_tess_round(needs[0]) - 1) * (osd_tess_round(needs[1]) - 1);
}

static void find_border_needs(void *job, uint32_t begin, uint32_t end) {
    for (uint32_t border = begin; border < end; ++border) osd_tess_find_border_need(job, border);
}

static void size_ranges(void *job, uint32_t begin, uint32_t end) {
    for (uint32_t range = begin; range < end; ++range) osd_tess_size_range(job, range, 1);
}

OSD_FLATTEN static void write_triangles(void *argument, uint32_t begin, uint32_t end) {
    const osd_tess_job job = *(const osd_tess_job *)argument;
    const uint32_t *starts = job.state.triangle_starts;
    uint32_t *indices = job.indices.data, *base_faces = job.base_faces.data;
    uint32_t patch = osd_tess_search(starts, 0, job.layout.patch_count, begin);
    for (uint32_t triangle = begin; triangle < end; ++triangle) {
        while (starts[patch + 1] <= triangle) ++patch;
        if (base_faces != NULL)
            base_faces[(size_t)triangle * job.base_faces.stride] = job.layout.patches[patch].base_face;
        if (indices == NULL) continue;
        const osd_tess_triangle made = osd_tess_patch_triangle(&job, patch, triangle - starts[patch]);
        for (uint32_t i = 0; i < 3; ++i) indices[(size_t)triangle * job.indices.stride + i] = made.at[i];
    }
}

/* Runs one pass, as the share of the frame that ends at `to`. */
static void run_pass(osd_progress *progress, float to, uint32_t count, uint32_t grain, osd_task task,
                     osd_tess_job *job) {
    progress->from = progress->to, progress->to = to;
    if (!progress->cancelled) osd_parallel_for_watched(progress, count, grain, task, job);
}

osd_status osd_cpu_tessellate(osd_context *context, const osd_tess_job *job, osd_error *error) {
    osd_tess_job shared = *job;
    const osd_simd simd = osd_context_simd(context);
    osd_progress progress = {.context = context, .stage = OSD_STAGE_REFINING};
    if (job->has_new_cage)
        run_pass(&progress, 0.1f, job->shape.unfolding.sum_count, PIECES_IN_TASK, unfolding_tasks[simd], &shared);
    if (job->chooses_rates) {
        run_pass(&progress, 0.5f, job->layout.patch_count, PATCHES_IN_TASK, find_patch_needs, &shared);
        run_pass(&progress, 0.5f, job->layout.border_count, BORDERS_IN_TASK, find_border_needs, &shared);
        if (progress.cancelled) return OSD_CANCELLED(error);
    }
    if (job->keeps_counts) {
        osd_tess_report_counts(job);
    } else {
        osd_parallel_for(context, osd_tess_range_count(job), BORDERS_IN_TASK, size_ranges, &shared);
        osd_tess_count(job);
    }
    const osd_tessellation_counts *counts = job->state.counts;
    if (osd_tess_wants_vertices(job))
        run_pass(&progress, 0.9f, counts->vertex_count, VERTICES_IN_TASK, osd_tess_vertex_task(simd), &shared);
    if (osd_tess_wants_triangles(job))
        run_pass(&progress, 1, counts->index_count / 3, TRIANGLES_IN_TASK, write_triangles, &shared);
    return progress.cancelled ? OSD_CANCELLED(error) : OSD_OK;
}
