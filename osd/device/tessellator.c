/* Tessellation on any backend. This builds the tables, moves them to the device and checks each frame, so that a
 * backend has only the kernels to run. */
#include "device/tessellator.h"

#include "kernels/tess_counts.h"
#include "tessellate/goal.h"
#include "tessellate/state.h"
#include "tessellate/unfold.h"

enum { COUNT_WORDS = sizeof(osd_tessellation_counts) / sizeof(uint32_t), LEVEL_STRIDE = 4 };
enum { UNFOLDED_LEVELS_OF_UVS = 4 }; /* no probe visits them, so few places lie deeper */

/* ---- Setting up ---- */

/* Gives the address of a new buffer of the tessellator's, filled from `host` unless that is NULL. It does nothing once
 * `*status` is a failure. */
static void *put(osd_tessellator *t, const void *host, size_t size, osd_status *status, osd_error *error) {
    if (*status != OSD_OK) return NULL;
    OSD_ASSERT(t->buffer_count < OSD_TESSELLATOR_BUFFERS);
    osd_buffer *buffer = &t->buffers[t->buffer_count++];
    *status = osd_buffer_create(t->device, size, buffer, error);
    if (*status == OSD_OK && host != NULL) *status = osd_buffer_write(t->device, buffer, 0, host, size, error);
    return (void *)(uintptr_t)buffer->handle; // NOLINT(performance-no-int-to-ptr)
}

static bool is_on_host(const osd_tessellator *t) { return t->device->ops->shares_host_memory; }

/* Where to build tables. A device that shares the host's memory uses them where they are. */
static osd_pool *table_pool(osd_tessellator *t, osd_pool *scratch) { return is_on_host(t) ? &t->pool : scratch; }

/* Replaces a pointer to such a table by the device's. It uses the caller's `t`, `status` and `error`. */
#define MOVE(pointer, count)                                                                                           \
    ((pointer) = is_on_host(t) ? (pointer) : put(t, pointer, (size_t)(count) * sizeof *(pointer), &status, error))

static osd_status move_surface(osd_tessellator *t, const osd_surface *surface, uint32_t unfolded_levels,
                               osd_tess_surface *out, osd_pool *scratch, osd_error *error) {
    osd_status status = OSD_OK;
    osd_pieces *p = &out->pieces;
    osd_tess_unfolding *u = &out->unfolding;
    const uint32_t vertex_count = surface->tables->info.vertex_count;
    *p = surface->pieces;
    const osd_four *zeros = OSD_NEW_ZEROED(scratch, osd_four, vertex_count); /* the float that pads a vertex is read */
    if (zeros == NULL || !osd_tess_unfold(p, vertex_count, unfolded_levels, table_pool(t, scratch), u))
        return OSD_NO_MEMORY(error);
    out->level = put(t, NULL, u->value_count * sizeof *zeros, &status, error);
    OSD_TRY(status);
    OSD_TRY(
        osd_buffer_write(t->device, &t->buffers[t->buffer_count - 1], 0, zeros, vertex_count * sizeof *zeros, error));
    MOVE(p->places, p->place_count);
    MOVE(p->pieces, p->piece_count);
    MOVE(p->neighbours, p->neighbour_count);
    MOVE(p->kinds, p->kind_count);
    MOVE(p->links, p->link_terms);
    MOVE(u->roots, u->root_count);
    MOVE(u->nodes, u->node_words);
    MOVE(u->sums, u->sum_count);
    MOVE(u->weights, u->weight_count);
    return status;
}

osd_status osd_channel_surface_create(osd_context *context, const osd_mesh *mesh, osd_tables_desc rules,
                                      const osd_attribute *a, osd_surface **out, osd_error *error) {
    const osd_uv_interpolation own = (osd_uv_interpolation)a->interpolation; /* the two are numbered alike */
    rules.channel =
        (osd_channel){a->indices, (uint32_t)a->value_count, own != OSD_UV_DEFAULT ? own : rules.channel.interpolation};
    return osd_surface_create(context, mesh, &rules, out, error);
}

static osd_status create_evaluator(osd_device *device, const osd_surface *surface, uint32_t width,
                                   osd_device_evaluator **out, osd_error *error) {
    const osd_evaluator_desc desc = {.struct_size = sizeof desc, .vertex_width = width};
    return osd_device_evaluator_create(device, surface->tables, &desc, out, error);
}

static osd_view level_view(const osd_tess_surface *surface, uint32_t width) {
    return (osd_view){.buffer = (uintptr_t)surface->level, .length = width, .stride = LEVEL_STRIDE};
}

/* UVs do not move, so they are brought to the level of their pieces and unfolded once. */
static osd_status load_uvs(osd_tessellator *t, const osd_mesh *mesh, const osd_attribute *uvs, osd_pool *scratch,
                           osd_error *error) {
    const size_t bytes = 2 * sizeof(float) * (size_t)uvs->value_count;
    osd_surface *surface = NULL;
    osd_device_evaluator *evaluator = NULL;
    osd_buffer cage = {0};
    osd_status status = osd_channel_surface_create(t->pool.context, mesh, t->rules, uvs, &surface, error);
    if ((t->uv_surface = surface) == NULL) return status;
    status = move_surface(t, surface, UNFOLDED_LEVELS_OF_UVS, &t->job.texture, scratch, error);
    if (status == OSD_OK) status = create_evaluator(t->device, surface, 2, &evaluator, error);
    if (status == OSD_OK) status = osd_buffer_create(t->device, bytes, &cage, error);
    if (status == OSD_OK) status = osd_buffer_write(t->device, &cage, 0, uvs->values, bytes, error);
    const osd_device_frame frame = {sizeof frame, .cage = {cage.handle, .length = 2},
                                    .refined = level_view(&t->job.texture, 2)};
    if (status == OSD_OK) status = osd_device_evaluator_run(evaluator, &frame, error);
    const osd_tess_job unfolding = {.shape = t->job.texture, .has_new_cage = true, .keeps_counts = true};
    if (status == OSD_OK) status = t->device->ops->tessellate(t->device, &unfolding, error);
    if (status == OSD_OK) status = osd_device_wait(t->device, error);
    osd_buffer_destroy(t->device, &cage);
    osd_device_evaluator_destroy(evaluator);
    return status;
}

/* Counts the lowest rates on the host, and then moves the layout and its state to the device. */
static osd_status move_layout(osd_tessellator *t, osd_pool *scratch, osd_error *error) {
    osd_tess_layout *l = &t->job.layout;
    void *state = osd_pool_take_filled(scratch, osd_tess_state_bytes(l), 1, 0);
    if (state == NULL) return OSD_NO_MEMORY(error);
    t->job.state = osd_tess_state_at(l, state);
    const osd_tess_tally least = osd_tess_add_up(&t->job, 1);
    if (least.vertices > OSD_MAX_ELEMENTS || least.triangles > OSD_MAX_ELEMENTS)
        return OSD_FAIL(error, OSD_ERROR_LIMIT, "even the lowest rates pass the limit of %u vertices or triangles",
                        OSD_MAX_ELEMENTS);
    t->info.least_vertex_count = (uint32_t)least.vertices, t->info.least_triangle_count = (uint32_t)least.triangles;
    osd_status status = OSD_OK;
    state = put(t, state, osd_tess_state_bytes(l), &status, error);
    OSD_TRY(status);
    t->job.state = osd_tess_state_at(l, state), t->state = t->buffers[t->buffer_count - 1];
    MOVE(l->patches, l->patch_count);
    MOVE(l->edges, l->edge_count);
    MOVE(l->corners, l->corner_count);
    MOVE(l->borders, l->border_count + 1);
    MOVE(l->uses, 4 * (size_t)l->patch_count);
    const osd_backend_ops *ops = t->device->ops;
    if (ops->tessellation_room != NULL)
        t->job.room = put(t, NULL, ops->tessellation_room(t->device, &t->job), &status, error);
    return status;
}

static osd_status set_up(osd_tessellator *t, const osd_mesh *mesh, osd_split split, osd_pool *scratch,
                         osd_error *error) {
    const osd_attribute *uvs = (split & OSD_SPLIT_UVS) != 0 ? osd_attributes_find(mesh->attributes, OSD_UV) : NULL;
    if ((split & OSD_SPLIT_UVS) != 0 && uvs == NULL)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the mesh has no UVs, and so no seams to split at");
    osd_surface *surface = NULL;
    OSD_TRY(osd_surface_build(t->pool.context, mesh, &t->rules, false, &surface, error));
    t->surface = surface;
    OSD_TRY(create_evaluator(t->device, t->surface, 3, &t->evaluator, error));
    OSD_TRY(move_surface(t, t->surface, t->device->ops->unfolded_levels, &t->job.shape, scratch, error));
    if (uvs != NULL) OSD_TRY(load_uvs(t, mesh, uvs, scratch, error));
    const osd_tess_split where = {(split & OSD_SPLIT_CREASES) != 0, uvs != NULL ? uvs->indices : NULL};
    OSD_TRY(osd_tess_layout_build(mesh, t->surface, &t->rules, where, table_pool(t, scratch), &t->job.layout, error));
    return move_layout(t, scratch, error);
}

osd_status osd_tessellator_create(osd_device *device, const osd_mesh *mesh, const osd_tessellator_desc *desc,
                                  osd_tessellator **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(device, error);
    OSD_REQUIRE(mesh, error);
    osd_tessellator_desc d = {0};
    osd_tables_desc rules = {0};
    if (desc != NULL) OSD_TRY(OSD_STRUCT_READ(osd_tessellator_desc, rules, &d, desc, error));
    if (d.rules != NULL) OSD_TRY(OSD_STRUCT_READ(osd_tables_desc, varying, &rules, d.rules, error));
    if ((uint32_t)d.split > OSD_SPLIT_BOTH) return OSD_FAIL(error, OSD_ERROR_INPUT, "split is unknown");
    if (device->ops->tessellate == NULL)
        return OSD_FAIL(error, OSD_ERROR_UNAVAILABLE, "the %s backend cannot tessellate", device->ops->name);
    if (device->ops->prepare_tessellation != NULL) OSD_TRY(device->ops->prepare_tessellation(device, error));
    rules.struct_size = sizeof rules;
    rules.channel = (osd_channel){.interpolation = rules.channel.interpolation};
    osd_progress progress = {device->pool.context, OSD_STAGE_BUILDING, .from = 1, .to = 1}; /* after the surface's */
    osd_pool pool = {.context = device->pool.context}, scratch = {pool.context, .progress = &progress};
    osd_tessellator *t = OSD_NEW(&pool, osd_tessellator, 1);
    if (t == NULL) return OSD_NO_MEMORY(error);
    *t = (osd_tessellator){pool, device, rules, .cage_corner_count = mesh->cage.topology.corner_count};
    t->pool.progress = &progress;
    osd_status status = set_up(t, mesh, d.split, &scratch, error);
    t->pool.progress = NULL;
    if (progress.cancelled) status = OSD_CANCELLED(error);
    osd_pool_free(scratch);
    if (status != OSD_OK) osd_tessellator_destroy(t);
    *out = status == OSD_OK ? t : NULL;
    return status;
}

void osd_tessellator_destroy(osd_tessellator *tessellator) {
    if (tessellator == NULL) return;
    for (uint32_t i = 0; i < tessellator->buffer_count; ++i)
        osd_buffer_destroy(tessellator->device, &tessellator->buffers[i]);
    osd_device_evaluator_destroy(tessellator->evaluator);
    osd_surface_destroy(tessellator->surface), osd_surface_destroy(tessellator->uv_surface);
    osd_pool_free(tessellator->pool);
}

osd_status osd_tessellator_describe(const osd_tessellator *tessellator, osd_tessellator_info *out, osd_error *error) {
    OSD_REQUIRE(tessellator, error);
    return OSD_STRUCT_WRITE(osd_tessellator_info, least_triangle_count, &tessellator->info, out, error);
}

/* ---- Frames ---- */

static osd_status read_capacity(const char *things, uint32_t given, uint32_t least, uint32_t *out, osd_error *error) {
    *out = given != 0 ? osd_min(given, OSD_MAX_ELEMENTS) : OSD_MAX_ELEMENTS;
    if (*out >= least) return OSD_OK;
    return OSD_FAIL(error, OSD_ERROR_LIMIT, "even the lowest rates make %u %s, but the limit is %u", least, things,
                    given);
}

static osd_status read_outputs(const osd_tessellation_frame *f, osd_tess_job *job, osd_error *error) {
    const uint32_t vertices = f->vertex_capacity, triangles = f->triangle_capacity;
    const struct {
        const char *name;
        osd_view view;
        uint32_t length, capacity;
        osd_tess_output *out;
    } outputs[] = {{"position", f->positions, 3, vertices, &job->positions},
                   {"normal", f->normals, 3, vertices, &job->normals},
                   {"du", f->du, 3, vertices, &job->du},
                   {"dv", f->dv, 3, vertices, &job->dv},
                   {"UV", f->uvs, 2, vertices, &job->uvs},
                   {"location", f->locations, 3, vertices, &job->locations},
                   {"index", f->indices, 3, triangles, &job->indices},
                   {"base face", f->base_faces, 1, triangles, &job->base_faces},
                   {"counts", f->counts, COUNT_WORDS, 1, &job->counts}};
    for (size_t i = 0; i < OSD_COUNT_OF(outputs); ++i) {
        osd_view view = outputs[i].view;
        if (view.length == 0) continue;
        if (view.length != outputs[i].length)
            return OSD_FAIL(error, OSD_ERROR_INPUT, "the %s output has length %u, and must have %u", outputs[i].name,
                            view.length, outputs[i].length);
        if (outputs[i].capacity == 0)
            return OSD_FAIL(error, OSD_ERROR_INPUT, "the %s output needs a capacity", outputs[i].name);
        OSD_TRY(osd_view_validate(outputs[i].name, "output", &view, outputs[i].capacity, error));
        *outputs[i].out = (osd_tess_output){osd_view_address(view), view.stride};
    }
    if (job->uvs.data != NULL && job->texture.level == NULL)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the UV output needs a tessellator that splits at the seams of UVs");
    return OSD_OK;
}

osd_status osd_tessellator_prepare(osd_device *queue, osd_tessellator *t, const osd_tessellation_frame *frame,
                                   osd_tess_job *out, osd_error *error) {
    osd_tessellation_frame f;
    osd_tess_job job = t->job;
    OSD_TRY(OSD_STRUCT_READ(osd_tessellation_frame, counts, &f, frame, error));
    job.chooses_rates = f.goal != NULL;
    if (job.chooses_rates) OSD_TRY(osd_tess_goal_read(f.goal, t->cage_corner_count, &job.goal, error));
    if (!job.chooses_rates && !t->has_rates)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the frame has no goal, and there are no rates to keep");
    OSD_TRY(read_capacity("vertices", f.vertex_capacity, t->info.least_vertex_count, &job.vertex_capacity, error));
    OSD_TRY(
        read_capacity("triangles", f.triangle_capacity, t->info.least_triangle_count, &job.triangle_capacity, error));
    job.keeps_counts = !job.chooses_rates && job.vertex_capacity >= t->job.vertex_capacity &&
                       job.triangle_capacity >= t->job.triangle_capacity;
    OSD_TRY(read_outputs(&f, &job, error));
    job.has_new_cage = osd_tess_wants_shape(&job) || (job.chooses_rates && job.goal.kind != OSD_GOAL_RATES);
    if (job.has_new_cage) {
        if (f.cage.length != 3)
            return OSD_FAIL(error, OSD_ERROR_INPUT, "the cage has length %u, and must have 3", f.cage.length);
        const osd_device_frame load = {sizeof load, f.skip_edits, f.cage, level_view(&job.shape, 3),
                                       .edit_values = f.edit_values};
        OSD_TRY(osd_device_evaluator_run_in(queue, t->evaluator, &load, error));
    }
    *out = job;
    return OSD_OK;
}

osd_status osd_tessellator_run_in(osd_device *queue, osd_tessellator *t, const osd_tessellation_frame *frame,
                                  osd_error *error) {
    osd_tess_job job;
    OSD_TRY(osd_tessellator_prepare(queue, t, frame, &job, error));
    const osd_status status = queue->ops->tessellate(queue, &job, error);
    /* A frame that was stopped while choosing leaves some rates of each goal. */
    if (job.chooses_rates) t->has_rates = status == OSD_OK, t->job.goal.kind = job.goal.kind;
    if (!job.keeps_counts)
        t->job.vertex_capacity = job.vertex_capacity, t->job.triangle_capacity = job.triangle_capacity;
    return status;
}

osd_status osd_tessellator_run(osd_tessellator *tessellator, const osd_tessellation_frame *frame, osd_error *error) {
    OSD_REQUIRE(tessellator, error);
    return osd_tessellator_run_in(tessellator->device, tessellator, frame, error);
}

osd_status osd_tessellator_counts(osd_tessellator *tessellator, osd_tessellation_counts *out, osd_error *error) {
    OSD_REQUIRE(tessellator, error);
    OSD_REQUIRE(out, error);
    if (!tessellator->has_rates) return OSD_FAIL(error, OSD_ERROR_INPUT, "the tessellator has run no frame");
    return osd_buffer_read(tessellator->device, &tessellator->state, 0, out, sizeof *out, error);
}
