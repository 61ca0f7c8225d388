/* Runs a plan on the context's threads. Each point has one writer, so the thread count cannot change a bit. */
#include "cpu/evaluator.h"

#include "cpu/grids.h"
#include "cpu/leap.h"
#include "cpu/transpose.h"
#include "tables/create.h"

#include <string.h>

/* Enough work in a task to hide the cost of handing it out. */
enum { ROWS_IN_TASK = 4096 };

struct osd_evaluator {
    osd_plans *plans; /* whose pool holds this too */
    float *scratch;
};

typedef struct step_job {
    const osd_step *step;
    osd_data kind;
    osd_transfer data;
    osd_tangent_sinks tangents;
    osd_pass pass;
} step_job;

static void run_pass(void *argument, uint32_t begin, uint32_t end) {
    const step_job *job = argument;
    const osd_kernel kernel = job->kind == OSD_VARYING_DATA ? osd_linear_kernel(job->pass.kernel) : job->pass.kernel;
    osd_pass_apply(&job->step->level, (osd_pass){kernel, job->pass.begin + begin, job->pass.begin + end}, &job->data);
}

static void run_gather(void *argument, uint32_t begin, uint32_t end) {
    const step_job *job = argument;
    const osd_gather *gather = &job->step->gather;
    const bool limit = gather->rows != NULL && job->kind == OSD_VERTEX_DATA;
    for (uint32_t i = begin; limit && i < end; ++i) osd_limit_point(gather, i, &job->data, &job->tangents);
    for (uint32_t i = begin; !limit && i < end; ++i)
        memcpy(job->data.to + (size_t)osd_gather_target(gather, i) * job->data.to_stride,
               job->data.from + (size_t)osd_gather_source(gather, i) * job->data.from_stride,
               job->data.length * sizeof(float));
}

/* `count` components of one row, side by side. */
OSD_INLINE void apply_stencil(const osd_term *terms, size_t length, osd_column from, uint32_t count, float *out) {
    const float *origin = from.data + (size_t)terms[0].index * from.stride;
    float sums[3] = {0};
    for (size_t k = OSD_SLICE_ROWS; k < length * OSD_SLICE_ROWS; k += OSD_SLICE_ROWS)
        for (uint32_t i = 0; i < count; ++i)
            sums[i] += terms[k].weight * (from.data[(size_t)terms[k].index * from.stride + i] - origin[i]);
    for (uint32_t i = 0; i < count; ++i) out[i] = origin[i] + sums[i];
}

static void run_stencils(void *argument, uint32_t begin, uint32_t end) {
    const step_job *job = argument;
    const osd_stencils *stencils = &job->step->stencils[job->kind];
    const osd_transfer data = job->data;
    for (uint32_t row = begin; row < end; ++row) {
        const uint32_t *slice = &stencils->slices[row / OSD_SLICE_ROWS], length = slice[1] - slice[0];
        const osd_term *terms = stencils->terms + (size_t)slice[0] * OSD_SLICE_ROWS + row % OSD_SLICE_ROWS;
        float *out = data.to + (size_t)row * data.to_stride;
        uint32_t i = 0;
        for (; i + 3 <= data.length; i += 3)
            apply_stencil(terms, length, (osd_column){data.from + i, data.from_stride}, 3, out + i);
        for (; i < data.length; ++i)
            apply_stencil(terms, length, (osd_column){data.from + i, data.from_stride}, 1, out + i);
    }
}

static void run_grids(osd_progress *progress, const step_job *job, const osd_bound_frame *bound) {
    const float start = progress->from, end = progress->to, share = (end - start) / (float)job->data.length;
    for (uint32_t first = 0; first < job->data.length; first += OSD_XYZ_LANES) {
        progress->from = start + share * (float)first;
        progress->to = fminf(progress->from + share * OSD_XYZ_LANES, end);
        osd_cpu_grids(progress, osd_step_grid_job(job->step, bound, job->kind, first, OSD_XYZ_LANES));
    }
}

static void run_step(osd_progress *progress, step_job *job, const osd_bound_frame *bound) {
    const osd_step *step = job->step;
    const float *edit_values = bound->edit_values;
    switch (step->kind) {
    case OSD_STEP_LEVEL: {
        const float start = progress->from, share = (progress->to - start) / OSD_LEVEL_PASSES;
        osd_pass passes[OSD_LEVEL_PASSES];
        osd_level_passes(&step->level, passes);
        for (uint32_t i = 0; i < OSD_LEVEL_PASSES; ++i) {
            job->pass = passes[i];
            progress->from = start + share * (float)i;
            progress->to = progress->from + share;
            osd_parallel_for_watched(progress, passes[i].end - passes[i].begin, ROWS_IN_TASK, run_pass, job);
        }
        break;
    }
    case OSD_STEP_EDIT:
        for (uint32_t row = 0; job->kind == OSD_VERTEX_DATA && edit_values != NULL && row < step->level.edit_rows;
             ++row)
            osd_edit_vertex(step->level.edits, row, 0, step->level.edit_rows, edit_values, job->data.to,
                            job->data.length, job->data.to_stride);
        break;
    case OSD_STEP_GATHER: osd_parallel_for_watched(progress, step->gather.count, ROWS_IN_TASK, run_gather, job); break;
    case OSD_STEP_STENCIL:
        osd_parallel_for_watched(progress, step->stencils[job->kind].row_count, ROWS_IN_TASK, run_stencils, job);
        break;
    case OSD_STEP_LEAP:
        osd_cpu_leap(progress, (osd_leap_job){&step->leap, job->kind, &job->data, &job->tangents});
        break;
    case OSD_STEP_GRIDS: run_grids(progress, job, bound); break;
    }
}

/* Than the leap beside them. Their borders cost as much as small faces' insides, but their normals are cheap. */
static bool grids_are_faster(const osd_tables *t, const osd_bound_frame *frame) {
    if (t->beside == NULL || t->has_one_order) return true;
    return osd_wants_tangents(&frame->tangents) ? t->level_count > OSD_SHALLOW_DEPTH
                                                : osd_grids_suit_plain_data(t->level_count, t->beside->k);
}

osd_status osd_cpu_run(osd_evaluator *evaluator, const osd_device_frame *frame, osd_error *error) {
    const osd_plan *plan = &evaluator->plans->forward;
    const osd_bound_frame bound = osd_plan_bind(plan, frame, evaluator->scratch, plan->tables->edit_values);
    osd_progress progress = {.context = evaluator->plans->pool.context, .stage = OSD_STAGE_REFINING};
    const osd_route route = osd_plan_route(plan, &bound, grids_are_faster(plan->tables, &bound) ? OSD_XYZ_LANES : 0);
    for (uint32_t i = route.first; i < route.end; ++i)
        for (osd_data kind = OSD_VERTEX_DATA; kind < OSD_DATA_KINDS; ++kind) {
            if (bound.ends[kind].length == 0) continue;
            step_job job = {.step = &plan->steps[i],
                            .kind = kind,
                            .data = osd_step_transfer(&plan->steps[i], &bound, kind),
                            .tangents = osd_step_tangents(&plan->steps[i], &bound, kind)};
            const bool more = kind == OSD_VERTEX_DATA && bound.ends[OSD_VARYING_DATA].length != 0;
            progress.from = progress.to;
            progress.to = ((float)(i - route.first) + (more ? 0.5f : 1)) / (float)(route.end - route.first);
            run_step(&progress, &job, &bound);
        }
    const bool is_copied = route.by_grids && bound.ends[OSD_VERTEX_DATA].length != 0;
    osd_fixed_copy copies[OSD_MOST_FIXED_COPIES];
    progress.from = progress.to;
    for (uint32_t i = 0, count = osd_fixed_remainder(plan, route, bound.fixed, is_copied, copies); i < count; ++i)
        run_step(&progress,
                 &(step_job){&(osd_step){OSD_STEP_GATHER, .gather = copies[i].gather}, .data = copies[i].data}, &bound);
    return progress.cancelled ? OSD_CANCELLED(error) : OSD_OK;
}

osd_status osd_cpu_run_backwards(osd_evaluator *evaluator, const osd_device_gradient *gradient, osd_error *error) {
    const osd_plans *plans = evaluator->plans;
    const osd_bound_gradient bound = osd_back_plan_bind(gradient, evaluator->scratch);
    osd_progress progress = {.context = plans->pool.context, .stage = OSD_STAGE_REFINING};
    if (bound.ends.length != 0) osd_cpu_transpose(&progress, &plans->forward, &plans->back, &bound);
    return progress.cancelled ? OSD_CANCELLED(error) : OSD_OK;
}

osd_status osd_cpu_load(osd_plans *plans, osd_evaluator **out, osd_error *error) {
    float *scratch = OSD_NEW(&plans->pool, float, osd_plan_scratch_floats(&plans->forward));
    *out = scratch != NULL ? OSD_NEW(&plans->pool, osd_evaluator, 1) : NULL;
    if (*out == NULL) {
        osd_pool_free(plans->pool);
        return OSD_NO_MEMORY(error);
    }
    **out = (osd_evaluator){plans, scratch};
    return OSD_OK;
}

/* ---- The public calls that take pointers ---- */

osd_status osd_evaluator_create(const osd_tables *tables, const osd_evaluator_desc *desc, osd_evaluator **out,
                                osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    osd_plans *plans = NULL;
    OSD_TRY(osd_plans_create(tables, desc, &plans, error));
    return osd_cpu_load(plans, out, error);
}

void osd_evaluator_destroy(osd_evaluator *evaluator) {
    if (evaluator != NULL) osd_pool_free(evaluator->plans->pool);
}

osd_status osd_evaluator_run(osd_evaluator *evaluator, const osd_frame *frame, osd_error *error) {
    OSD_REQUIRE(evaluator, error);
    osd_device_frame checked;
    OSD_TRY(osd_frame_read(osd_frame_limits_of(&evaluator->plans->forward), frame, &checked, error));
    return osd_cpu_run(evaluator, &checked, error);
}

osd_status osd_evaluator_transpose(osd_evaluator *evaluator, const osd_gradient *gradient, osd_error *error) {
    OSD_REQUIRE(evaluator, error);
    osd_device_gradient checked;
    OSD_TRY(osd_gradient_read(osd_frame_limits_of(&evaluator->plans->forward), gradient, &checked, error));
    return osd_cpu_run_backwards(evaluator, &checked, error);
}
