/* Runs a plan on the GPU. */
#include "evaluator.h"

#include "device.h"
#include "kernels.h"

typedef struct device_tables { /* what only the GPU needs for a step */
    const osd_ring_head *heads;
    const osd_tile *parts;
    uint32_t part_count;
} device_tables;

struct osd_cuda_evaluator {
    osd_pool pool;
    uint32_t device;
    uint32_t shared_bytes;
    bool can_overlap, large_tables;
    char *memory; /* the tables, then the scratch */
    float *scratch;
    const float *edit_values;
    osd_plan plan; /* these two have the device's pointers */
    osd_back_plan back;
    device_tables extra[OSD_MOST_STEPS + OSD_MOST_GRID_STEPS];
};

static void upload_level(osd_upload *upload, osd_level_tables *t) {
    OSD_UPLOAD(upload, t->F_ITa, t->face_rows);
    OSD_UPLOAD(upload, t->F_IT, t->F_IT_count);
    OSD_UPLOAD(upload, t->E_IT, t->edge_rows);
    OSD_UPLOAD(upload, t->E_W, t->edge_rows);
    OSD_UPLOAD(upload, t->V_ITa, t->vertex_rows);
    OSD_UPLOAD(upload, t->V_IT, t->V_IT_count);
    OSD_UPLOAD(upload, t->V_W, t->vertex_rows);
}

static void upload_leap(osd_upload *upload, osd_leap_step *step) {
    osd_leap *leap = &step->leap;
    OSD_UPLOAD(upload, leap->tiles, leap->tile_count);
    OSD_UPLOAD(upload, leap->neighbours, leap->neighbour_count);
    OSD_UPLOAD(upload, leap->weights, leap->weight_count);
    OSD_UPLOAD(upload, leap->points, leap->point_count);
    OSD_UPLOAD(upload, leap->tiled_faces, step->stable.maps != NULL ? leap->tiled_face_count : 0);
    OSD_UPLOAD(upload, leap->rotations, leap->tiled_face_count);
    OSD_UPLOAD(upload, step->stable.maps, step->stable.map_count);
}

static void upload_grids(osd_upload *upload, osd_grids *g) {
    OSD_UPLOAD(upload, g->batches, g->batch_count + 1);
    OSD_UPLOAD(upload, g->stars, g->star_count + 1);
    OSD_UPLOAD(upload, g->spokes, g->spoke_count);
    OSD_UPLOAD(upload, g->rules, g->rule_count);
    OSD_UPLOAD(upload, g->outputs, g->output_count);
    OSD_UPLOAD(upload, g->masks, g->mask_count);
    OSD_UPLOAD(upload, g->strips, g->strip_count);
    OSD_UPLOAD(upload, g->rotations, g->strip_count);
    OSD_UPLOAD(upload, g->faces, g->face_count);
    OSD_UPLOAD(upload, g->halves, g->merged_count);
    OSD_UPLOAD(upload, g->patches, (size_t)OSD_PATCH_CELLS * g->patch_count);
}

static void upload_step(osd_upload *upload, osd_step *step) {
    switch (step->kind) {
    case OSD_STEP_LEVEL: upload_level(upload, &step->level); break;
    case OSD_STEP_EDIT: OSD_UPLOAD(upload, step->level.edits, step->level.edit_rows); break;
    case OSD_STEP_GATHER:
        OSD_UPLOAD(upload, step->gather.sources, step->gather.count);
        OSD_UPLOAD(upload, step->gather.targets, step->gather.count);
        OSD_UPLOAD(upload, step->gather.rows, step->gather.count + 1);
        OSD_UPLOAD(upload, step->gather.rings, step->gather.ring_count);
        OSD_UPLOAD(upload, step->gather.masks, step->gather.mask_count);
        break;
    case OSD_STEP_STENCIL:
        for (osd_stencils *s = step->stencils; s < step->stencils + OSD_DATA_KINDS; ++s) {
            OSD_UPLOAD(upload, s->slices, osd_divide_up(s->row_count, OSD_SLICE_ROWS) + 1);
            OSD_UPLOAD(upload, s->terms, s->term_count);
        }
        break;
    case OSD_STEP_LEAP: upload_leap(upload, &step->leap); break;
    case OSD_STEP_GRIDS: upload_grids(upload, &step->grids); break;
    }
}

static void upload_plan(osd_upload *upload, osd_cuda_evaluator *evaluator) {
    for (uint32_t i = 0; i < evaluator->plan.step_count + evaluator->plan.grid_step_count; ++i) {
        upload_step(upload, &evaluator->plan.steps[i]);
        device_tables *extra = &evaluator->extra[i];
        if (extra->heads != NULL) OSD_UPLOAD(upload, extra->heads, evaluator->plan.steps[i].level.smooth_vertex_rows);
        OSD_UPLOAD(upload, extra->parts, extra->part_count);
    }
    for (osd_back_step *step = evaluator->back.steps; step < evaluator->back.steps + evaluator->back.step_count;
         ++step) {
        OSD_UPLOAD(upload, step->sums.starts, step->sums.row_count + 1);
        OSD_UPLOAD(upload, step->sums.terms, step->sums.term_count);
        OSD_UPLOAD(upload, step->edits, step->edit_rows);
    }
    OSD_UPLOAD(upload, evaluator->back.zeros, OSD_MAX_WIDTH);
    OSD_UPLOAD(upload, evaluator->edit_values, evaluator->plan.tables->edit_value_count);
}

static osd_status move_to_device(osd_cuda_evaluator *evaluator, osd_error *error) {
    OSD_TRY(osd_cuda_check(osd_kernels_can_overlap(&evaluator->can_overlap), "load the kernels", error));
    int shared_bytes = 0, cache_bytes = 0;
    OSD_TRY(osd_cuda_check(
        cudaDeviceGetAttribute(&shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, (int)evaluator->device),
        "ask the device", error));
    OSD_TRY(osd_cuda_check(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, (int)evaluator->device),
                           "ask the device", error));
    evaluator->shared_bytes = (uint32_t)shared_bytes;
    /* Tables past half the L2 cache are streamed. That makes a crowd 8% faster, but small tables up to 6% slower. */
    evaluator->large_tables = evaluator->plan.tables->info.table_bytes > (uint64_t)cache_bytes / 2;
    osd_upload upload = {0};
    upload_plan(&upload, evaluator);
    OSD_TRY(osd_upload_allocate(&upload, (size_t)osd_plan_scratch_floats(&evaluator->plan) * sizeof(float), error));
    evaluator->memory = upload.memory;
    upload_plan(&upload, evaluator);
    evaluator->scratch = (void *)(upload.memory + upload.size);
    return osd_upload_finish(&upload, error);
}

static bool make_device_tables(const osd_step *step, osd_pool *pool, device_tables *out) {
    if (step->kind == OSD_STEP_LEAP && step->leap.stable.maps != NULL && step->leap.leap.depth > OSD_SHALLOW_DEPTH) {
        osd_leap parts = step->leap.leap;
        if (!osd_tiles_sweep(&parts, osd_part_faces(&parts), pool)) return false;
        *out = (device_tables){.parts = parts.tiles, .part_count = parts.tile_count};
    }
    if (step->kind != OSD_STEP_LEVEL || step->level.scheme != OSD_SCHEME_CATMARK) return true;
    osd_ring_head *heads = OSD_NEW(pool, osd_ring_head, step->level.smooth_vertex_rows);
    for (uint32_t row = 0; heads != NULL && row < step->level.smooth_vertex_rows; ++row)
        heads[row] = osd_ring_head_of(&step->level.V_ITa[row]);
    out->heads = heads;
    return heads != NULL;
}

static osd_status set_up(osd_cuda_evaluator *evaluator, osd_pool *lists, osd_error *error) {
    for (uint32_t i = 0; i < evaluator->plan.step_count + evaluator->plan.grid_step_count; ++i)
        if (!make_device_tables(&evaluator->plan.steps[i], lists, &evaluator->extra[i])) return OSD_NO_MEMORY(error);
    osd_cuda_scope scope;
    OSD_TRY(osd_cuda_push_device(evaluator->device, &scope, error));
    return osd_cuda_pop_device(scope, move_to_device(evaluator, error));
}

osd_status osd_cuda_load(osd_plans *plans, uint32_t device, osd_cuda_evaluator **out, osd_error *error) {
    osd_pool pool = {.context = plans->pool.context};
    osd_cuda_evaluator *evaluator = OSD_NEW(&pool, osd_cuda_evaluator, 1);
    if (evaluator == NULL) {
        osd_pool_free(plans->pool);
        return OSD_NO_MEMORY(error);
    }
    *evaluator = (osd_cuda_evaluator){.pool = pool,
                                      .device = device,
                                      .edit_values = plans->forward.tables->edit_values,
                                      .plan = plans->forward,
                                      .back = plans->back};
    const osd_status status = set_up(evaluator, &plans->pool, error);
    osd_pool_free(plans->pool);
    if (status != OSD_OK) osd_cuda_evaluator_destroy(evaluator);
    *out = status == OSD_OK ? evaluator : NULL;
    return status;
}

osd_status osd_cuda_evaluator_create(const osd_tables *tables, const osd_evaluator_desc *desc, uint32_t device,
                                     osd_cuda_evaluator **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(tables, error);
    OSD_TRY(osd_cuda_check_device(device, error));
    osd_plans *plans = NULL;
    OSD_TRY(osd_plans_create(tables, desc, &plans, error));
    return osd_cuda_load(plans, device, out, error);
}

void osd_cuda_evaluator_destroy(osd_cuda_evaluator *evaluator) {
    if (evaluator == NULL) return;
    osd_cuda_free(evaluator->device, evaluator->memory);
    osd_pool_free(evaluator->pool);
}

/* A frame's first kernel waits for the caller's work in the ordinary way. Later ones may overlap the one before. */
typedef struct frame_queue {
    osd_queue queue;
    bool can_overlap;
} frame_queue;

static frame_queue begin_frame(const osd_cuda_evaluator *evaluator, cudaStream_t stream) {
    return (frame_queue){
        {.stream = stream, .shared_bytes = evaluator->shared_bytes, .large_tables = evaluator->large_tables},
        evaluator->can_overlap};
}

static osd_queue next_in(frame_queue *frame) {
    const osd_queue queue = frame->queue;
    frame->queue.overlap = frame->can_overlap;
    return queue;
}

static cudaError_t enqueue_level(const osd_level_tables *level, const osd_ring_head *heads, const osd_transfer *data,
                                 frame_queue *frame) {
    osd_pass passes[OSD_LEVEL_PASSES];
    osd_level_passes(level, passes);
    const bool fused = level->scheme != OSD_SCHEME_BILINEAR;
    cudaError_t result = cudaSuccess;
    for (const osd_pass *pass = passes; result == cudaSuccess && pass < passes + (fused ? 1 : OSD_LEVEL_PASSES); ++pass)
        if (pass->begin != pass->end)
            result = osd_enqueue_rows(pass->kernel, level, pass->begin, pass->end, data, next_in(frame));
    return result == cudaSuccess && fused ? osd_enqueue_edges_and_vertices(level, heads, data, next_in(frame)) : result;
}

static bool has_small_faces(const osd_leap *leap, bool with_normals) {
    return leap->matrix_rows <= (with_normals ? OSD_STAGED_NORMALS : OSD_STAGED_POINTS);
}

static bool can_stage(const osd_leap_step *step, const osd_vertex_sinks *sinks) {
    const bool has_normals = sinks->layout != OSD_BARE_VERTICES;
    return has_small_faces(&step->leap, has_normals) && sinks->data.length <= OSD_STAGED_COMPONENTS &&
           sinks->layout != OSD_WITH_TANGENTS &&
           (step->stable.maps != NULL ? step->stable.depth == step->leap.depth : has_normals);
}

static cudaError_t enqueue_leap(osd_leap_step step, const device_tables *extra, osd_data kind,
                                const osd_vertex_sinks *sinks, osd_queue queue) {
    const osd_transfer *data = &sinks->data;
    if (can_stage(&step, sinks)) return osd_enqueue_staged_leap(&step, kind, sinks, queue);
    if (sinks->layout != OSD_BARE_VERTICES) return osd_enqueue_leap_with_tangents(&step, sinks, queue);
    if (step.leap.depth <= OSD_SHALLOW_DEPTH) return osd_enqueue_shallow_leap(&step, kind, data, queue);
    if (extra->parts == NULL) return osd_enqueue_leap(&step, kind, data, queue);
    step.leap.tiles = extra->parts;
    step.leap.tile_count = extra->part_count;
    return osd_enqueue_stable_leap(&step, kind, data, queue);
}

static cudaError_t enqueue_grids(const osd_step *step, const osd_bound_frame *bound, osd_data kind,
                                 frame_queue *frame) {
    cudaError_t result = cudaSuccess;
    for (uint32_t first = 0; result == cudaSuccess && first < bound->ends[kind].length; first += OSD_GRID_COMPONENTS) {
        const osd_grid_job job = osd_step_grid_job(step, bound, kind, first, OSD_GRID_COMPONENTS);
        result = osd_enqueue_stars(&job, next_in(frame));
        if (result == cudaSuccess) result = osd_enqueue_strips(&job, next_in(frame));
        if (result == cudaSuccess && job.grids.merged_count != 0)
            result = osd_enqueue_merged_faces(&job, next_in(frame));
        if (result == cudaSuccess && job.grids.merged_count != job.grids.face_count)
            result = osd_enqueue_grid_faces(&job, next_in(frame));
    }
    return result;
}

static cudaError_t enqueue_step(const osd_step *step, const device_tables *extra, const osd_bound_frame *bound,
                                frame_queue *frame) {
    const osd_transfer data[OSD_DATA_KINDS] = {osd_step_transfer(step, bound, OSD_VERTEX_DATA),
                                               osd_step_transfer(step, bound, OSD_VARYING_DATA)};
    if (step->kind == OSD_STEP_LEVEL) return enqueue_level(&step->level, extra->heads, data, frame);
    cudaError_t result = cudaSuccess;
    for (osd_data kind = OSD_VERTEX_DATA; result == cudaSuccess && kind < OSD_DATA_KINDS; ++kind) {
        if (data[kind].length == 0) continue;
        const osd_vertex_sinks sinks =
            osd_vertex_sinks_of(data[kind], osd_step_tangents(step, bound, kind), bound->fixed);
        if (step->kind == OSD_STEP_GRIDS)
            result = enqueue_grids(step, bound, kind, frame);
        else if (step->kind == OSD_STEP_GATHER && step->gather.rows != NULL && kind == OSD_VERTEX_DATA)
            result = osd_enqueue_limit(&step->gather, data, &sinks.tangents, next_in(frame));
        else if (step->kind == OSD_STEP_GATHER)
            result = osd_enqueue_gather(&step->gather, &data[kind], next_in(frame));
        else if (step->kind == OSD_STEP_STENCIL)
            result = osd_enqueue_stencils(&step->stencils[kind], &data[kind], next_in(frame));
        else if (step->kind == OSD_STEP_LEAP)
            result = enqueue_leap(step->leap, extra, kind, &sinks, next_in(frame));
        else if (kind == OSD_VERTEX_DATA && bound->edit_values != NULL)
            result = osd_enqueue_edits(step->level.edits, 0, step->level.edit_rows, bound->edit_values, data,
                                       next_in(frame));
    }
    return result;
}

/* Than the leap beside them. Their borders cost as much as small faces' insides, but their normals are cheap. */
static bool grids_are_faster(const osd_plan *plan, const osd_bound_frame *frame) {
    enum { LEAST_PLAIN_DEPTH = 5 };
    const osd_tables *t = plan->tables;
    if (t->beside == NULL || t->has_one_order) return true;
    if (osd_wants_tangents(&frame->tangents)) return !has_small_faces(&t->leap, true);
    return t->beside->grids.depth + (t->beside->grids.merged_count != 0) >= LEAST_PLAIN_DEPTH;
}

osd_status osd_cuda_run(osd_cuda_evaluator *evaluator, const osd_device_frame *frame, cudaStream_t stream,
                        osd_error *error) {
    const osd_bound_frame bound = osd_plan_bind(&evaluator->plan, frame, evaluator->scratch, evaluator->edit_values);
    if (bound.ends[OSD_VERTEX_DATA].length + bound.ends[OSD_VARYING_DATA].length + bound.fixed.length == 0)
        return OSD_OK;
    osd_cuda_scope scope;
    OSD_TRY(osd_cuda_push_device(evaluator->device, &scope, error));
    frame_queue queue = begin_frame(evaluator, stream);
    cudaError_t result = cudaSuccess;
    const uint32_t widest = grids_are_faster(&evaluator->plan, &bound) ? OSD_GRID_COMPONENTS : 0;
    const osd_route route = osd_plan_route(&evaluator->plan, &bound, widest);
    for (uint32_t i = route.first; result == cudaSuccess && i < route.end; ++i)
        result = enqueue_step(&evaluator->plan.steps[i], &evaluator->extra[i], &bound, &queue);
    const bool are_whole =
        osd_vertex_layout_of(&bound.ends[OSD_VERTEX_DATA], &bound.tangents, &bound.fixed) == OSD_WHOLE_VERTICES;
    osd_fixed_copy copies[OSD_MOST_FIXED_COPIES];
    const uint32_t copy_count = osd_fixed_remainder(&evaluator->plan, route, bound.fixed, are_whole, copies);
    for (uint32_t i = 0; result == cudaSuccess && i < copy_count; ++i)
        result = osd_enqueue_gather(&copies[i].gather, &copies[i].data, next_in(&queue));
    return osd_cuda_pop_device(scope, osd_cuda_check(result, "launch a kernel", error));
}

static cudaError_t enqueue_back_step(const osd_cuda_evaluator *evaluator, const osd_back_step *step,
                                     const osd_bound_gradient *bound, frame_queue *frame) {
    const osd_transfer data = osd_back_transfer(step, bound);
    if (step->kind == OSD_BACK_SUMS) return osd_enqueue_sums(&step->sums, step->adds, &data, next_in(frame));
    if (step->kind == OSD_BACK_PARTIALS)
        return osd_enqueue_partials(&evaluator->plan.steps[step->forward].leap, &data, next_in(frame));
    if (bound->skip_edits) return cudaSuccess;
    return osd_enqueue_edits(step->edits, 0, step->edit_rows, evaluator->back.zeros, &data, next_in(frame));
}

osd_status osd_cuda_run_backwards(osd_cuda_evaluator *evaluator, const osd_device_gradient *gradient,
                                  cudaStream_t stream, osd_error *error) {
    const osd_bound_gradient bound = osd_back_plan_bind(gradient, evaluator->scratch);
    if (bound.ends.length == 0) return OSD_OK;
    osd_cuda_scope scope;
    OSD_TRY(osd_cuda_push_device(evaluator->device, &scope, error));
    frame_queue queue = begin_frame(evaluator, stream);
    cudaError_t result = cudaSuccess;
    for (uint32_t i = 0; result == cudaSuccess && i < evaluator->back.step_count; ++i)
        result = enqueue_back_step(evaluator, &evaluator->back.steps[i], &bound, &queue);
    return osd_cuda_pop_device(scope, osd_cuda_check(result, "launch a kernel", error));
}

osd_status osd_cuda_evaluator_run(osd_cuda_evaluator *evaluator, const osd_frame *frame, osd_cuda_stream stream,
                                  osd_error *error) {
    OSD_REQUIRE(evaluator, error);
    osd_device_frame checked;
    OSD_TRY(osd_frame_read(osd_frame_limits_of(&evaluator->plan), frame, &checked, error));
    return osd_cuda_run(evaluator, &checked, stream, error);
}

osd_status osd_cuda_evaluator_transpose(osd_cuda_evaluator *evaluator, const osd_gradient *gradient,
                                        osd_cuda_stream stream, osd_error *error) {
    OSD_REQUIRE(evaluator, error);
    osd_device_gradient checked;
    OSD_TRY(osd_gradient_read(osd_frame_limits_of(&evaluator->plan), gradient, &checked, error));
    return osd_cuda_run_backwards(evaluator, &checked, stream, error);
}

osd_status osd_cuda_evaluator_level(const osd_cuda_evaluator *evaluator, uint32_t level, osd_level_tables *out,
                                    osd_error *error) {
    OSD_REQUIRE(evaluator, error);
    const osd_plan *plan = &evaluator->plan;
    osd_level_tables tables = {.struct_size = sizeof tables};
    OSD_TRY(osd_tables_level(plan->tables, level, &tables, error));
    tables.edits = NULL;
    uint32_t reached = 0;
    for (const osd_step *step = plan->steps; step < plan->steps + plan->step_count; ++step) {
        if (step->kind == OSD_STEP_LEVEL && ++reached == level) {
            tables = step->level;
            tables.edits = NULL;
        }
        if (step->kind == OSD_STEP_EDIT && reached == level) tables.edits = step->level.edits;
    }
    tables.edit_values = evaluator->edit_values;
    return OSD_STRUCT_WRITE(osd_level_tables, edit_values, &tables, out, error);
}
