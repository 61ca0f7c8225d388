#include "plan/plan.h"

#include "base/frame.h"

static const osd_region refined = {OSD_BUFFER_REFINED, 0};

/* Levels start on a cache line whatever the width: 32 floats are the GPU's 128 bytes. */
static osd_region take_scratch(osd_plan *plan, uint32_t vertex_count) {
    const osd_region region = {OSD_BUFFER_SCRATCH, plan->scratch_vertices};
    plan->scratch_vertices += ((uint64_t)vertex_count + 31) / 32 * 32;
    return region;
}

static osd_step *add_step(osd_plan *plan, osd_step_kind kind, osd_region from, osd_region to) {
    OSD_ASSERT(plan->step_count < OSD_COUNT_OF(plan->steps));
    OSD_ASSERT(to.buffer != OSD_BUFFER_CAGE);
    osd_step *step = &plan->steps[plan->step_count++];
    *step = (osd_step){.kind = kind, .from = from, .to = to};
    return step;
}

static osd_region add_gather(osd_plan *plan, osd_gather gather, osd_region from, osd_region to) {
    if (gather.count != 0) add_step(plan, OSD_STEP_GATHER, from, to)->gather = gather;
    return to;
}

static osd_region add_level(osd_plan *plan, const osd_level_tables *level, osd_region from, osd_region to) {
    add_step(plan, OSD_STEP_LEVEL, from, to)->level = *level;
    return to;
}

static void add_edits(osd_plan *plan, const osd_level_tables *level, osd_region at) {
    if (level->edit_rows != 0) add_step(plan, OSD_STEP_EDIT, at, at)->level = *level;
}

/* Returns where level k ends up: in the refined buffer if `in_place`. */
static osd_region reach_level_k(osd_plan *plan, const osd_tables *tables, bool in_place) {
    osd_region at = {OSD_BUFFER_CAGE, 0};
    const osd_gather copy = tables->entry;
    if (in_place && tables->level_count == 0)
        at = add_gather(plan, copy, at, refined);
    else if (tables->levels[0].edit_rows != 0 || copy.sources != NULL)
        at = add_gather(plan, copy, at, take_scratch(plan, copy.count));
    add_edits(plan, &tables->levels[0], at);

    const uint32_t stencil_rows = tables->stencils[OSD_VERTEX_DATA].row_count;
    if (stencil_rows != 0) {
        osd_step *step = add_step(plan, OSD_STEP_STENCIL, at, in_place ? refined : take_scratch(plan, stencil_rows));
        for (uint32_t data = 0; data < OSD_DATA_KINDS; ++data) step->stencils[data] = tables->stencils[data];
        add_edits(plan, &tables->levels[tables->k], step->to);
        return step->to;
    }
    for (uint32_t level = 1; level <= tables->k; ++level) {
        const osd_level_tables *next = &tables->levels[level];
        const bool last = in_place && level == tables->k;
        at = add_level(plan, next, at, last ? refined : take_scratch(plan, osd_level_vertex_count(next)));
        add_edits(plan, next, at);
    }
    return at;
}

static bool plan_leap(osd_plan *plan, osd_pool *pool) {
    const osd_tables *tables = plan->tables;
    const bool stable = plan->order == OSD_ORDER_STABLE;
    const osd_region start = reach_level_k(plan, tables, false);
    osd_gather loose = tables->loose, out = tables->detour.out;
    if (stable) {
        loose.targets = tables->loose_stable;
        out.targets = tables->detour.stable_targets;
    }
    if (out.count != 0) {
        osd_region at = add_gather(plan, tables->detour.in, start, take_scratch(plan, tables->detour.in.count));
        for (const osd_level_tables *next = tables->detour.levels; next < tables->detour.levels + tables->leap.depth;
             ++next)
            at = add_level(plan, next, at, take_scratch(plan, osd_level_vertex_count(next)));
        add_gather(plan, out, at, refined);
    }
    add_gather(plan, loose, start, refined);
    if (tables->leap.tile_count != 0) {
        osd_leap_step *step = &add_step(plan, OSD_STEP_LEAP, start, refined)->leap;
        *step = (osd_leap_step){.leap = tables->leap};
        if (stable) step->stable = tables->numberings[OSD_ORDER_STABLE];
        if ((stable || step->leap.depth <= OSD_SHALLOW_DEPTH) && !osd_tiles_sweep(&step->leap, OSD_TILE_FACES, pool))
            return false;
    }
    add_gather(plan, tables->seam_copies[plan->order], refined, refined);
    return true;
}

/* A frame takes one route, so the two share the scratch. */
static void plan_grids(osd_plan *plan, const osd_tables *tables) {
    const uint32_t other_steps = plan->step_count;
    const uint64_t other_scratch = plan->scratch_vertices;
    plan->scratch_vertices = 0;
    const osd_region start = reach_level_k(plan, tables, false);
    osd_gather loose = tables->loose;
    loose.targets = tables->loose_stable;
    add_step(plan, OSD_STEP_GRIDS, start, refined)->grids = tables->grids;
    add_gather(plan, loose, start, refined);
    plan->grid_step_count = plan->step_count - other_steps, plan->step_count = other_steps;
    if (other_scratch > plan->scratch_vertices) plan->scratch_vertices = other_scratch;
    plan->grid_room = osd_grid_room(&tables->grids);
}

static const uint32_t *renumber(const uint32_t *list, uint32_t count, const uint32_t *numbers, osd_pool *pool) {
    uint32_t *out = OSD_NEW(pool, uint32_t, count);
    for (uint32_t i = 0; out != NULL && i < count; ++i) out[i] = numbers[list[i]];
    return out;
}

static osd_status plan_levels(osd_plan *plan, osd_pool *pool, osd_error *error) {
    const osd_tables *tables = plan->tables;
    const bool renumbered = plan->order == OSD_ORDER_STABLE && tables->level_count != 0;
    const bool in_place = !renumbered && tables->exit.sources == NULL && !plan->gradients;
    const osd_region last = reach_level_k(plan, tables, in_place);
    osd_gather exit = tables->exit, seam_copies = tables->seam_copies[OSD_ORDER_EVALUATION];
    exit.count = tables->info.vertex_count;
    if (renumbered) {
        uint32_t *targets = OSD_NEW(pool, uint32_t, exit.count);
        if (targets == NULL) return OSD_NO_MEMORY(error);
        OSD_TRY(osd_stable_numbers(tables, targets, error));
        exit.targets = targets;
        seam_copies.sources = renumber(seam_copies.sources, seam_copies.count, targets, pool);
        seam_copies.targets = renumber(seam_copies.targets, seam_copies.count, targets, pool);
        if (seam_copies.sources == NULL || seam_copies.targets == NULL) return OSD_NO_MEMORY(error);
    }
    if (!in_place) add_gather(plan, exit, last, refined);
    add_gather(plan, seam_copies, refined, refined);
    return OSD_OK;
}

static osd_status check_transposed(const osd_tables *tables, osd_transposed transposed, osd_error *error) {
    if (transposed == OSD_TRANSPOSED_VERTICES) return OSD_OK;
    if ((uint32_t)transposed > OSD_TRANSPOSED_TANGENTS)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "transposed is unknown");
    const bool varying = transposed == OSD_TRANSPOSED_VARYING;
    if ((varying ? tables->varying : tables->tangents) && tables->info.method == OSD_METHOD_LEVELS) return OSD_OK;
    return OSD_FAIL(error, OSD_ERROR_INPUT, "that transpose needs tables built with `%s` and OSD_METHOD_LEVELS",
                    varying ? "varying" : "tangents");
}

osd_status osd_plan_make(const osd_tables *tables, const osd_evaluator_desc *desc, osd_pool *pool, osd_plan *out,
                         osd_error *error) {
    osd_evaluator_desc d;
    OSD_TRY(OSD_STRUCT_READ(osd_evaluator_desc, varying_width, &d, desc, error));
    if ((uint32_t)d.order > OSD_ORDER_STABLE) return OSD_FAIL(error, OSD_ERROR_INPUT, "the order is unknown");
    if (d.vertex_width == 0 && d.varying_width == 0)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "vertex_width and varying_width are both 0");
    if (osd_max(d.vertex_width, d.varying_width) > OSD_MAX_WIDTH)
        return OSD_FAIL(error, OSD_ERROR_LIMIT, "a width of %u is past the limit of %u",
                        osd_max(d.vertex_width, d.varying_width), OSD_MAX_WIDTH);
    if (d.varying_width != 0 && !tables->varying)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "varying data needs tables that were built with `varying` set");
    OSD_TRY(check_transposed(tables, d.transposed, error));
    if (d.gradients != 0 && tables->info.method == OSD_METHOD_GRIDS)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "grids have no transpose; build the tables with another method");
    *out = (osd_plan){.tables = tables,
                      .order = tables->has_one_order ? OSD_ORDER_STABLE : d.order,
                      .widths = {d.vertex_width, d.varying_width},
                      .gradients = d.gradients != 0,
                      .transposed = d.transposed};
    if (tables->info.method == OSD_METHOD_LEVELS) return plan_levels(out, pool, error);
    if (tables->info.method == OSD_METHOD_LEAP && !plan_leap(out, pool)) return OSD_NO_MEMORY(error);
    const osd_tables *grids = tables->info.method == OSD_METHOD_GRIDS ? tables : tables->beside;
    if (grids != NULL && out->order == OSD_ORDER_STABLE) plan_grids(out, grids);
    return OSD_OK;
}

osd_bound_frame osd_plan_bind(const osd_plan *plan, const osd_device_frame *f, float *scratch,
                              const float *edit_values) {
    osd_bound_frame out = {
        .ends = {osd_transfer_of(f->cage, f->refined), osd_transfer_of(f->cage_varying, f->refined_varying)},
        .tangents = {{osd_view_address(f->du), f->du.stride},
                     {osd_view_address(f->dv), f->dv.stride},
                     {osd_view_address(f->normals), f->normals.stride}},
        .fixed = osd_transfer_of(f->fixed, f->refined_fixed),
        .grid_room = scratch + osd_plan_room_start(plan)};
    out.scratch[OSD_VERTEX_DATA] = scratch;
    out.scratch[OSD_VARYING_DATA] = scratch + plan->scratch_vertices * plan->widths[OSD_VERTEX_DATA];
    if (f->skip_edits == 0)
        out.edit_values = f->edit_values.length != 0 ? osd_view_address(f->edit_values) : edit_values;
    return out;
}

/* Tangents along a cage's edge, and a bilinear surface's normals there, are those of the face that its location names,
 * which the leap chose. */
osd_route osd_plan_route(const osd_plan *plan, const osd_bound_frame *frame, uint32_t widest) {
    const osd_route by_grids = {plan->step_count, plan->step_count + plan->grid_step_count, true};
    if (plan->step_count == 0 && plan->grid_step_count != 0) return by_grids;
    const osd_tangent_sinks *t = &frame->tangents;
    const bool suits = plan->grid_step_count != 0 && widest != 0 && t->du.data == NULL && t->dv.data == NULL &&
                       (t->normals.data == NULL || !plan->tables->beside->grids.linear) &&
                       osd_max(frame->ends[OSD_VERTEX_DATA].length, frame->ends[OSD_VARYING_DATA].length) <= widest;
    return suits ? by_grids : (osd_route){0, plan->step_count, false};
}

osd_grid_job osd_step_grid_job(const osd_step *step, const osd_bound_frame *frame, osd_data data, uint32_t first,
                               uint32_t count) {
    osd_grid_job job = {step->grids, osd_step_transfer(step, frame, data), osd_step_tangents(step, frame, data),
                        .room = (osd_xyz *)(void *)frame->grid_room};
    job.data.from += first, job.data.to += first, job.data.length = osd_min(count, job.data.length - first);
    if (data == OSD_VARYING_DATA) job.grids.linear = true, job.grids.limit = false, job.grids.patch_count = 0;
    if (data == OSD_VERTEX_DATA && first == 0) job.fixed = frame->fixed;
    return job;
}

uint32_t osd_fixed_remainder(const osd_plan *plan, osd_route route, osd_transfer fixed, bool is_shared,
                             osd_fixed_copy out[OSD_MOST_FIXED_COPIES]) {
    uint32_t count = 0;
    if (fixed.length == 0 || plan->tables->info.vertex_count == 0) return count;
    if (!is_shared || plan->tables->info.method == OSD_METHOD_LEVELS) {
        out[count++] = (osd_fixed_copy){{.count = plan->tables->info.vertex_count}, fixed};
        return count;
    }
    for (const osd_step *step = plan->steps + route.first; step < plan->steps + route.end; ++step) {
        if (step->kind != OSD_STEP_GATHER || step->to.buffer != OSD_BUFFER_REFINED ||
            step->from.buffer == OSD_BUFFER_REFINED)
            continue;
        const osd_gather *g = &step->gather;
        OSD_ASSERT(count < OSD_MOST_FIXED_COPIES);
        out[count] = (osd_fixed_copy){{g->targets, g->targets, g->count, .first_target = g->first_target}, fixed};
        if (g->targets == NULL) out[count].data.from += (size_t)g->first_target * fixed.from_stride;
        ++count;
    }
    return count;
}

osd_transfer osd_transfer_between(osd_transfer ends, float *scratch, osd_region from, osd_region to) {
    if (to.buffer == OSD_BUFFER_SCRATCH) {
        ends.to = scratch + to.first_vertex * ends.length;
        ends.to_stride = ends.length;
    }
    if (from.buffer == OSD_BUFFER_SCRATCH) {
        ends.from = scratch + from.first_vertex * ends.length;
        ends.from_stride = ends.length;
    }
    return ends;
}

osd_transfer osd_step_transfer(const osd_step *step, const osd_bound_frame *frame, osd_data data) {
    osd_transfer ends = frame->ends[data];
    if (step->from.buffer == OSD_BUFFER_REFINED) {
        ends.from = ends.to;
        ends.from_stride = ends.to_stride;
    }
    return osd_transfer_between(ends, frame->scratch[data], step->from, step->to);
}

osd_tangent_sinks osd_step_tangents(const osd_step *step, const osd_bound_frame *frame, osd_data data) {
    const bool can = step->kind == OSD_STEP_LEAP || step->kind == OSD_STEP_GRIDS ||
                     (step->kind == OSD_STEP_GATHER && step->gather.rows != NULL);
    return can && data == OSD_VERTEX_DATA ? frame->tangents : (osd_tangent_sinks){0};
}
