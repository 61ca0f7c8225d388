#include "vulkan/evaluator.h"

#include "vulkan/memory.h"
#include "vulkan/tuning.h"

/* The kernels that a frame may need for one kind of data. They are made with the evaluator, since recording may not. */
typedef struct data_kernels {
    uint32_t columns; /* of the stencils and the leap */
    osd_vulkan_kernel stencils, leap;
} data_kernels;

struct osd_vulkan_evaluator {
    osd_pool pool;
    osd_vulkan *vulkan;
    osd_vulkan_tables tables;
    osd_plan plan;         /* with the device's addresses, as are the next four */
    const osd_step *steps; /* the device's copy of the plan's, which the shaders read */
    float *scratch;
    const float *edit_values;
    const osd_gather *in_order;               /* copies each item to its own place, as fixed data needs */
    osd_vulkan_kernel rows[OSD_ROWS_INDICES]; /* by osd_rows_kind */
    data_kernels data[OSD_DATA_KINDS];
    osd_vulkan_kernel tangents, pairs; /* the leap's; the second only in the evaluation order */
    osd_vulkan_kernel prefetch;
    osd_prefetch_job leap_tables; /* which the first step brings near; with no sectors if they are too large */
};

/* ---- Setting up ---- */

static void add_level(osd_vulkan_tables *tables, osd_level_tables *t) {
    OSD_VULKAN_ADD(tables, t->F_ITa, t->face_rows);
    OSD_VULKAN_ADD(tables, t->F_IT, t->F_IT_count);
    OSD_VULKAN_ADD(tables, t->E_IT, t->edge_rows);
    OSD_VULKAN_ADD(tables, t->E_W, t->edge_rows);
    OSD_VULKAN_ADD(tables, t->V_ITa, t->vertex_rows);
    OSD_VULKAN_ADD(tables, t->V_IT, t->V_IT_count);
    OSD_VULKAN_ADD(tables, t->V_W, t->vertex_rows);
}

static void add_leap(osd_vulkan_tables *tables, osd_leap_step *step) {
    osd_leap *leap = &step->leap;
    OSD_VULKAN_ADD(tables, leap->tiles, leap->tile_count);
    OSD_VULKAN_ADD(tables, leap->neighbours, leap->neighbour_count);
    OSD_VULKAN_ADD(tables, leap->weights, leap->weight_count);
    OSD_VULKAN_ADD(tables, leap->points, leap->point_count);
    OSD_VULKAN_ADD(tables, leap->tiled_faces, step->stable.maps != NULL ? leap->tiled_face_count : 0);
    OSD_VULKAN_ADD(tables, leap->rotations, leap->tiled_face_count);
    OSD_VULKAN_ADD(tables, step->stable.maps, step->stable.map_count);
}

static void add_step(osd_vulkan_tables *tables, osd_step *step) {
    switch (step->kind) {
    case OSD_STEP_LEVEL: add_level(tables, &step->level); break;
    case OSD_STEP_EDIT: OSD_VULKAN_ADD(tables, step->level.edits, step->level.edit_rows); break;
    case OSD_STEP_GATHER:
        OSD_VULKAN_ADD(tables, step->gather.sources, step->gather.count);
        OSD_VULKAN_ADD(tables, step->gather.targets, step->gather.count);
        OSD_VULKAN_ADD(tables, step->gather.rows, step->gather.count + 1);
        OSD_VULKAN_ADD(tables, step->gather.rings, step->gather.ring_count);
        OSD_VULKAN_ADD(tables, step->gather.masks, step->gather.mask_count);
        break;
    case OSD_STEP_STENCIL:
        for (osd_stencils *s = step->stencils; s < step->stencils + OSD_DATA_KINDS; ++s) {
            OSD_VULKAN_ADD(tables, s->slices, osd_divide_up(s->row_count, OSD_SLICE_ROWS) + 1);
            OSD_VULKAN_ADD(tables, s->terms, s->term_count);
        }
        break;
    case OSD_STEP_LEAP: add_leap(tables, &step->leap); break;
    case OSD_STEP_GRIDS: break; /* never among the steps that Vulkan takes */
    }
}

/* The shared memory of leap.comp is quads: the values of four columns, two more for each face, and three splines. */
_Static_assert(16 * (OSD_TILE_VALUES + 2 * OSD_TILE_FACES + 3 * (OSD_LEAP_SIDE + 1)) <= 16384, "every device has it");

static osd_status leap_kernel(osd_vulkan *v, const osd_leap_step *step, osd_leap_output output, uint32_t columns,
                              osd_vulkan_kernel *out, osd_error *error) {
    const bool tangents = output >= OSD_LEAP_TANGENTS, is_shallow = step->leap.depth <= OSD_SHALLOW_DEPTH;
    const uint32_t threads = is_shallow                  ? OSD_SHALLOW_THREADS
                             : output == OSD_LEAP_DIRECT ? OSD_DIRECT_THREADS
                                                         : OSD_LINE_THREADS;
    const uint32_t points = tangents ? OSD_TANGENT_POINTS : is_shallow ? OSD_SHALLOW_POINTS : OSD_PLAIN_POINTS;
    const osd_vulkan_variant variant = {&osd_leap_spirv, osd_vulkan_threads(v, threads),
                                        .settings = {columns, output, step->stable.maps != NULL, points}};
    return osd_vulkan_kernel_of(v, variant, out, error);
}

static osd_status make_data_kernels(osd_vulkan *v, const osd_step *step, uint32_t width, data_kernels *out,
                                    osd_error *error) {
    out->columns = width <= 4 ? width : width % 3 == 0 ? 3 : 4;
    if (step->kind == OSD_STEP_LEAP)
        return leap_kernel(v, &step->leap, step->leap.stable.maps != NULL ? OSD_LEAP_STABLE : OSD_LEAP_DIRECT,
                           out->columns, &out->leap, error);
    const osd_vulkan_variant variant = {&osd_stencils_spirv, osd_vulkan_threads(v, OSD_STENCIL_THREADS),
                                        .settings = {out->columns, OSD_STENCIL_BATCH}};
    return osd_vulkan_kernel_of(v, variant, &out->stencils, error);
}

static osd_rows_kind rows_kind(const osd_step *step, osd_data kind) {
    if (step->kind != OSD_STEP_GATHER) return step->kind == OSD_STEP_LEVEL ? OSD_ROWS_LEVEL : OSD_ROWS_EDIT;
    return step->gather.rows != NULL && kind == OSD_VERTEX_DATA ? OSD_ROWS_LIMIT : OSD_ROWS_COPY;
}

static osd_status make_kernels(osd_vulkan_evaluator *e, const osd_step *step, osd_error *error) {
    osd_vulkan *v = e->vulkan;
    for (osd_data kind = OSD_VERTEX_DATA; kind < OSD_DATA_KINDS; ++kind) {
        if (e->plan.widths[kind] == 0) continue;
        if (step->kind == OSD_STEP_STENCIL || step->kind == OSD_STEP_LEAP)
            OSD_TRY(make_data_kernels(v, step, e->plan.widths[kind], &e->data[kind], error));
        else
            OSD_TRY(osd_vulkan_rows_kernel(v, rows_kind(step, kind), &e->rows[rows_kind(step, kind)], error));
    }
    if (step->kind != OSD_STEP_LEAP || !e->plan.tables->tangents || e->plan.widths[OSD_VERTEX_DATA] < 3) return OSD_OK;
    if (step->leap.stable.maps == NULL) OSD_TRY(leap_kernel(v, &step->leap, OSD_LEAP_PAIRS, 3, &e->pairs, error));
    return leap_kernel(v, &step->leap, OSD_LEAP_TANGENTS, 3, &e->tangents, error);
}

/* A small frame is mostly waits, so the leap's tables come into the cache while the steps before it run. */
static osd_status plan_prefetch(osd_vulkan_evaluator *e, uint32_t index, osd_error *error) {
    const osd_leap *leap = &e->plan.steps[index].leap.leap;
    const void *const tables[OSD_PREFETCH_TABLES] = {leap->neighbours, leap->tiles, leap->weights, leap->points,
                                                     &e->steps[index]};
    const uint64_t sizes[OSD_PREFETCH_TABLES] = {
        sizeof *leap->neighbours * leap->neighbour_count, sizeof *leap->tiles * leap->tile_count,
        sizeof *leap->weights * leap->weight_count, sizeof *leap->points * leap->point_count, sizeof *e->steps};
    for (uint32_t i = 0; i < OSD_PREFETCH_TABLES; ++i) {
        e->leap_tables.tables[i] = tables[i];
        e->leap_tables.sector_counts[i] = sizes[i] <= OSD_PREFETCH_BYTES ? (uint32_t)sizes[i] / OSD_SECTOR_BYTES : 0;
    }
    const osd_vulkan_variant variant = {&osd_prefetch_spirv,
                                        .threads = osd_vulkan_threads(e->vulkan, OSD_PREFETCH_THREADS)};
    return osd_vulkan_kernel_of(e->vulkan, variant, &e->prefetch, error);
}

static osd_status set_up(osd_vulkan_evaluator *e, osd_error *error) {
    if (e->plan.gradients)
        return OSD_FAIL(error, OSD_ERROR_UNAVAILABLE, "the vulkan backend has no gradients; choose cpu or cuda");
    e->tables.pool = &e->pool, e->steps = e->plan.steps, e->edit_values = e->plan.tables->edit_values;
    static const osd_gather in_order = {0};
    e->plan.grid_step_count = 0, e->plan.grid_room = 0;
    osd_vulkan_tables_add(&e->tables, (void *)&e->in_order, &in_order, sizeof in_order);
    OSD_TRY(osd_vulkan_rows_kernel(e->vulkan, OSD_ROWS_COPY, &e->rows[OSD_ROWS_COPY], error));
    for (osd_step *step = e->plan.steps; step < e->plan.steps + e->plan.step_count; ++step) {
        OSD_TRY(make_kernels(e, step, error));
        add_step(&e->tables, step);
    }
    OSD_VULKAN_ADD(&e->tables, e->steps, e->plan.step_count);
    OSD_VULKAN_ADD(&e->tables, e->edit_values, e->plan.tables->edit_value_count);
    osd_vulkan_tables_add(&e->tables, &e->scratch, NULL, osd_plan_scratch_floats(&e->plan) * sizeof *e->scratch);
    OSD_TRY(osd_vulkan_tables_upload(e->vulkan, &e->tables, error));
    for (uint32_t i = 1; i < e->plan.step_count; ++i)
        if (e->plan.steps[i].kind == OSD_STEP_LEAP) OSD_TRY(plan_prefetch(e, i, error));
    return OSD_OK;
}

osd_status osd_vulkan_load(osd_vulkan *v, osd_plans *plans, osd_vulkan_evaluator **out, osd_error *error) {
    osd_pool pool = {.context = plans->pool.context};
    osd_vulkan_evaluator *e = OSD_NEW(&pool, osd_vulkan_evaluator, 1);
    if (e == NULL) {
        osd_pool_free(plans->pool);
        return OSD_NO_MEMORY(error);
    }
    *e = (osd_vulkan_evaluator){pool, v, .plan = plans->forward};
    const osd_status status = set_up(e, error);
    osd_pool_free(plans->pool);
    if (status != OSD_OK) osd_vulkan_tables_free(v, &e->tables), osd_pool_free(e->pool);
    *out = status == OSD_OK ? e : NULL;
    return status;
}

void osd_vulkan_unload(osd_vulkan_evaluator *evaluator) {
    osd_monitor_enter(&evaluator->vulkan->monitor);
    osd_vulkan_tables_free(evaluator->vulkan, &evaluator->tables);
    osd_monitor_leave(&evaluator->vulkan->monitor);
    osd_pool_free(evaluator->pool);
}

/* ---- Frames ---- */

/* Face points come first. The passes after them, and the two kinds of data, do not depend on each other. */
static void record_level(osd_recorder *r, const osd_vulkan_evaluator *e, uint32_t index, const osd_bound_frame *frame) {
    osd_pass passes[OSD_LEVEL_PASSES];
    osd_level_passes(&e->plan.steps[index].level, passes);
    for (uint32_t i = 0; i < OSD_LEVEL_PASSES; ++i) {
        for (osd_data kind = OSD_VERTEX_DATA; kind < OSD_DATA_KINDS; ++kind) {
            const osd_rows_job job = {.tables = &e->steps[index].level,
                                      .data = osd_step_transfer(&e->plan.steps[index], frame, kind),
                                      .kernel = kind == OSD_VARYING_DATA ? osd_linear_kernel(passes[i].kernel)
                                                                         : passes[i].kernel,
                                      .begin = passes[i].begin,
                                      .end = passes[i].end};
            if (job.data.length != 0) osd_record_rows(r, e->rows[OSD_ROWS_LEVEL], job, job.data.length);
        }
        if (i == 0) r->is_ordered = false;
    }
}

static bool has_pairs(const osd_tiles_job *job) {
    const osd_tangent_sinks *t = &job->tangents;
    return t->du.data == NULL && t->dv.data == NULL && t->normals.data == job->data.to + 3 &&
           t->normals.stride == job->data.to_stride && job->data.to_stride % 2 == 0 && (uintptr_t)job->data.to % 8 == 0;
}

static void record_step(osd_recorder *r, const osd_vulkan_evaluator *e, uint32_t index, const osd_bound_frame *frame,
                        osd_data kind) {
    const osd_step *step = &e->plan.steps[index], *copy = &e->steps[index];
    const osd_transfer data = osd_step_transfer(step, frame, kind);
    const osd_tangent_sinks tangents = osd_step_tangents(step, frame, kind);
    const data_kernels *own = &e->data[kind];
    if (step->kind == OSD_STEP_GATHER) {
        const osd_rows_job job = {.tables = &copy->gather, data, tangents, .end = step->gather.count};
        osd_record_rows(r, e->rows[rows_kind(step, kind)], job, osd_wants_tangents(&tangents) ? 1 : data.length);
    } else if (step->kind == OSD_STEP_STENCIL) {
        osd_stencil_job job = {.stencils = step->stencils[kind], data};
        osd_record_dispatch(r, own->stencils, &job.launch, sizeof job,
                            osd_divide_up(job.stencils.row_count, OSD_SLICE_ROWS),
                            osd_divide_up(data.length, own->columns));
    } else if (step->kind == OSD_STEP_LEAP) {
        osd_tiles_job job = {.step = &copy->leap, step->leap.leap.tiles, data, tangents, kind};
        const bool is_plain = !osd_wants_tangents(&tangents), pairs = step->leap.stable.maps == NULL && has_pairs(&job);
        osd_record_dispatch(r,
                            is_plain ? own->leap
                            : pairs  ? e->pairs
                                     : e->tangents,
                            &job.launch, sizeof job, step->leap.leap.tile_count,
                            is_plain ? osd_divide_up(data.length, own->columns) : 1);
    } else if (kind == OSD_VERTEX_DATA && frame->edit_values != NULL) {
        osd_rows_job job = {.tables = &copy->level, data, .end = step->level.edit_rows};
        job.data.from = frame->edit_values;
        osd_record_rows(r, e->rows[OSD_ROWS_EDIT], job, 1);
    }
}

static void record_prefetch(osd_recorder *r, const osd_vulkan_evaluator *e) {
    osd_prefetch_job job = e->leap_tables;
    uint32_t sectors = 0;
    for (uint32_t i = 0; i < OSD_PREFETCH_TABLES; ++i) sectors = osd_max(sectors, job.sector_counts[i]);
    if (sectors != 0)
        osd_record_dispatch(r, e->prefetch, &job.launch, sizeof job, osd_divide_up(sectors, e->prefetch.threads), 1);
}

/* Steps that only fill the refined buffer write different vertices, so a run of them needs no barriers within it. */
static bool only_fills_output(const osd_step *step) {
    return step->to.buffer == OSD_BUFFER_REFINED && step->from.buffer != OSD_BUFFER_REFINED;
}

void osd_record_frame(osd_recorder *r, const osd_vulkan_evaluator *evaluator, const osd_device_frame *frame) {
    const osd_plan *plan = &evaluator->plan;
    const osd_bound_frame bound = osd_plan_bind(plan, frame, evaluator->scratch, evaluator->edit_values);
    for (uint32_t i = 0; i < plan->step_count; ++i) {
        if (i == 0 || !only_fills_output(&plan->steps[i - 1]) || !only_fills_output(&plan->steps[i]))
            r->is_ordered = false;
        if (plan->steps[i].kind == OSD_STEP_LEVEL) record_level(r, evaluator, i, &bound);
        for (osd_data kind = OSD_VERTEX_DATA; plan->steps[i].kind != OSD_STEP_LEVEL && kind < OSD_DATA_KINDS; ++kind)
            if (bound.ends[kind].length != 0) record_step(r, evaluator, i, &bound, kind);
        if (i == 0) record_prefetch(r, evaluator);
    }
    const osd_rows_job fixed = {.tables = evaluator->in_order, bound.fixed, .end = plan->tables->info.vertex_count};
    if (fixed.data.length != 0) osd_record_rows(r, evaluator->rows[OSD_ROWS_COPY], fixed, fixed.data.length);
}
