/* A whole mesh, tessellated with all that it carries. A tessellator makes the positions and the triangles. Each
 * attribute of corners then gets a layout of its own, cut at its seams, which under the same needs has the same
 * triangles in the same order. Every attribute is sampled at its vertices' locations. */
#include "cpu/tessellate.h"
#include "device/tessellator.h"
#include "kernels/normal.h"
#include "refine/carry.h"
#include "tessellate/state.h"

#include <inttypes.h>

enum { NORMALS_IN_BATCH = 1 << 16 };

typedef struct result {
    osd_tessellated tessellated; /* first, so that the host's pointer finds the rest */
    osd_pool pool;
    osd_mesh_desc mesh;
} result;

typedef struct work {
    const osd_mesh *cage;
    osd_tessellate_desc desc;
    osd_pool pool, scratch; /* for the result, and for the call */
    osd_tessellator *tessellator;
    osd_tessellation_counts counts;
    osd_attributes attributes; /* the cage's at first, and each in turn becomes the result's */
    const float *needs;        /* on the host */
    osd_tessellated made;
    osd_mesh_desc mesh;
    osd_error *error;
} work;

static uint32_t triangle_count(const work *w) { return w->counts.index_count / 3; }

static bool list_attributes(work *w) {
    const osd_attributes *all = &w->cage->attributes;
    osd_attributes *list = &w->attributes;
    list->items = OSD_NEW(&w->pool, osd_attribute, 1 + all->count);
    if (list->items == NULL) return false;
    if (w->desc.normals != 0) list->items[list->count++] = (osd_attribute){OSD_NORMAL, OSD_DOMAIN_CORNER, .width = 3};
    for (const osd_attribute *a = all->items; a < all->items + all->count; ++a)
        if (osd_is_carried(a, w->desc.left_out, w->desc.left_out_count)) list->items[list->count++] = *a;
    return true;
}

/* ---- Positions and triangles ---- */

/* Seams add few vertices to a mesh that is large enough to matter, so they are not counted. */
static double bytes_needed(const work *w, uint64_t vertices, uint64_t triangles) {
    /* Words: a position and a location, and one more location for a layout in hand; three indices and a base face. */
    uint64_t for_vertex = 9, for_triangle = 4;
    for (const osd_attribute *a = w->attributes.items; a < w->attributes.items + w->attributes.count; ++a) {
        *(a->domain == OSD_DOMAIN_FACE ? &for_triangle : &for_vertex) += a->width;
        for_triangle += a->domain == OSD_DOMAIN_CORNER ? 3 : 0;
    }
    for (uint32_t kind = 0; kind < OSD_LABEL_KINDS; ++kind)
        for_triangle += osd_labels_of(&w->cage->desc, kind)->name_count != 0;
    return (double)osd_context_held_bytes(w->pool.context) + (double)vertices * (double)(4 * for_vertex) +
           (double)triangles * (double)(4 * for_triangle + w->desc.spare_bytes_for_triangle);
}

static bool fits(const work *w, uint64_t vertices, uint64_t triangles) {
    return vertices <= OSD_MAX_ELEMENTS && triangles <= OSD_MAX_ELEMENTS &&
           bytes_needed(w, vertices, triangles) <= (double)osd_context_limit_bytes(w->pool.context);
}

/* `doubt` follows the count of triangles in the message. */
static osd_status refuse(const work *w, uint64_t vertices, uint64_t triangles, const char *doubt) {
    const double bytes = bytes_needed(w, vertices, triangles);
    const uint64_t limit = osd_context_limit_bytes(w->pool.context);
    const char *file = w->cage->origin.file;
    if (bytes > (double)limit)
        return OSD_FAIL_AT(w->error, OSD_ERROR_LIMIT, file, 0,
                           "the result has %" PRIu64
                           " triangles%s and needs about %.0f MiB of memory; the limit is %" PRIu64 " MiB",
                           triangles, doubt, ceil(bytes / (1 << 20)), limit >> 20);
    return OSD_FAIL_AT(w->error, OSD_ERROR_LIMIT, file, 0, "the result has %" PRIu64 " triangles%s; the limit is %u",
                       triangles, doubt, OSD_MAX_ELEMENTS);
}

static osd_status admit(const work *w) {
    const bool is_limited = w->desc.most_triangles != 0 && w->desc.most_triangles <= OSD_MAX_ELEMENTS;
    const uint64_t vertices = is_limited ? w->counts.vertex_count : w->counts.wanted_vertex_count;
    const uint64_t triangles = is_limited ? triangle_count(w) : w->counts.wanted_triangle_count;
    if (fits(w, vertices, triangles)) return OSD_OK;
    return refuse(w, vertices, triangles, w->counts.coarsened != 0 && !is_limited ? " or more" : "");
}

/* The CPU takes seconds to choose the rates of a very fine goal. So it first tries patches from all over the cage, for
 * as long as they suggest that the whole is too large, and refuses as soon as they alone are. An inner vertex brings
 * two triangles. */
static osd_status refuse_early(const work *w, osd_tessellation_frame frame) {
    enum { LEAST_TRIED = 64, MOST_TRIED_SHARE = 4 };
    const uint64_t step = 2654435761u; /* a prime above any count of patches, so that none comes twice */
    osd_tessellator *t = w->tessellator;
    const uint32_t count = t->job.layout.patch_count, most_tried = count / MOST_TRIED_SHARE;
    if (!t->device->ops->shares_host_memory || frame.triangle_capacity != 0 || most_tried < LEAST_TRIED) return OSD_OK;
    osd_tess_job job;
    frame.goal = w->desc.goal;
    OSD_TRY(osd_tessellator_prepare(t->device, t, &frame, &job, w->error));
    const osd_tess_job unfolding = {.shape = job.shape, .has_new_cage = job.has_new_cage, .keeps_counts = true};
    OSD_TRY(osd_cpu_tessellate(w->pool.context, &unfolding, w->error));
    osd_progress progress = {.context = w->pool.context, .stage = OSD_STAGE_REFINING};
    uint64_t found = 0;
    for (uint32_t tried = 1; tried <= most_tried; ++tried) {
        found += osd_cpu_count_inner_vertices(&job, (uint32_t)(tried * step % count));
        if (tried % LEAST_TRIED != 0) continue;
        const uint64_t whole = found / tried * count;
        if (fits(w, whole, 2 * whole)) break;
        if (!fits(w, found, 2 * found)) return refuse(w, whole, 2 * whole, " or so");
        if (!osd_progress_at(&progress, 0)) return OSD_CANCELLED(w->error);
    }
    return OSD_OK;
}

/* Scaling the rates of a far finer goal gives a poor mesh, and a pessimistic bound. So the goal itself is loosened
 * until it wants only a little more than the limit, and scaling does the rest. Gives the factor on its amount. */
static osd_status count_within_limit(work *w, osd_tessellation_frame frame, float *factor) {
    enum { MOST_TRIES = 6 };
    const double aim = 1.04, near_enough = 1.1; /* times the limit */
    osd_goal goal;
    OSD_TRY(OSD_STRUCT_READ(osd_goal, rates, &goal, w->desc.goal, w->error));
    const float amount = goal.amount;
    goal.struct_size = sizeof goal, frame.goal = &goal, *factor = 1;
    for (uint32_t tries = 1;; ++tries) {
        OSD_TRY(osd_tessellator_run(w->tessellator, &frame, w->error));
        OSD_TRY(osd_tessellator_counts(w->tessellator, &w->counts, w->error));
        if (frame.triangle_capacity == 0 || goal.kind == OSD_GOAL_RATES || tries == MOST_TRIES) return OSD_OK;
        const double excess = (double)w->counts.wanted_triangle_count / frame.triangle_capacity;
        if (excess <= near_enough && (excess >= 1 || *factor == 1)) return OSD_OK;
        /* Triangles go inversely as a tolerance, and as the square of a length. */
        const double step = goal.kind == OSD_GOAL_TOLERANCE ? excess / aim : sqrt(excess / aim);
        const double next = fmax((double)*factor * step, 1);
        if (next >= (double)FLT_MAX / fmax((double)amount, 1)) return OSD_OK;
        *factor = (float)next, goal.amount = amount * *factor;
    }
}

enum { POSITIONS, LOCATIONS, INDICES, BASE_FACES, OUTPUTS, CAGE = OUTPUTS, BUFFERS };

/* Counts, and then writes arrays of just that size. A device that does not share the host's memory works in copies. */
static osd_status run_frames(work *w, osd_buffer buffers[BUFFERS]) {
    osd_tessellator *t = w->tessellator;
    const size_t cage_bytes = 3 * sizeof(float) * w->cage->desc.vertex_count;
    OSD_TRY(osd_buffer_create(t->device, cage_bytes, &buffers[CAGE], w->error));
    OSD_TRY(osd_buffer_write(t->device, &buffers[CAGE], 0, w->cage->desc.positions, cage_bytes, w->error));
    osd_tessellation_frame frame = {sizeof frame, .cage = {buffers[CAGE].handle, .length = 3},
                                    .triangle_capacity = w->desc.most_triangles};
    float loosened = 1;
    OSD_TRY(refuse_early(w, frame));
    OSD_TRY(count_within_limit(w, frame, &loosened));
    OSD_TRY(admit(w));
    frame.vertex_capacity = w->counts.vertex_count, frame.triangle_capacity = triangle_count(w);
    osd_view *views[OUTPUTS] = {&frame.positions, &frame.locations, &frame.indices, &frame.base_faces};
    void *arrays[OUTPUTS];
    for (uint32_t i = 0; i < OUTPUTS; ++i) {
        const uint32_t length = i == BASE_FACES ? 1 : 3,
                       count = i < INDICES ? w->counts.vertex_count : triangle_count(w);
        if ((arrays[i] = osd_pool_take(&w->pool, count, 4 * (size_t)length)) == NULL) return OSD_NO_MEMORY(w->error);
        if (!t->device->ops->shares_host_memory)
            OSD_TRY(osd_buffer_create(t->device, 4 * (uint64_t)length * count, &buffers[i], w->error));
        *views[i] = (osd_view){buffers[i].handle != 0 ? buffers[i].handle : (uintptr_t)arrays[i],
                               .length = count != 0 ? length : 0};
    }
    OSD_TRY(osd_tessellator_run(t, &frame, w->error));
    for (uint32_t i = 0; i < OUTPUTS; ++i)
        OSD_TRY(osd_buffer_read(t->device, &buffers[i], 0, arrays[i], (size_t)buffers[i].size_bytes, w->error));
    w->made = (osd_tessellated){.positions = arrays[POSITIONS],
                                .locations = arrays[LOCATIONS],
                                .base_faces = arrays[BASE_FACES],
                                .looseness = loosened * w->counts.looseness};
    w->mesh = (osd_mesh_desc){sizeof w->mesh,    w->counts.vertex_count,          triangle_count(w), 3,
                              arrays[POSITIONS], .face_vertices = arrays[INDICES]};
    const size_t need_count = osd_tess_need_count(&t->job.layout);
    float *needs = OSD_NEW(&w->scratch, float, need_count);
    if ((w->needs = needs) == NULL) return OSD_NO_MEMORY(w->error);
    return osd_buffer_read(t->device, &t->state, sizeof w->counts, needs, need_count * sizeof *needs, w->error);
}

/* ---- Attributes ---- */

/* Gives an attribute of corners its indices and its count, and `locations` the places of its values. */
static osd_status split_vertices(work *w, osd_tess_split split, osd_attribute *a, osd_pool *scratch,
                                 const osd_location **locations) {
    const osd_tessellator *t = w->tessellator;
    osd_tess_job job = {.goal = t->job.goal, .vertex_capacity = UINT32_MAX, .triangle_capacity = UINT32_MAX};
    OSD_TRY(osd_tess_layout_build(w->cage, t->surface, &t->rules, split, scratch, &job.layout, w->error));
    void *state = osd_pool_take(scratch, osd_tess_state_bytes(&job.layout), 1);
    if (state == NULL) return OSD_NO_MEMORY(w->error);
    job.state = osd_tess_state_at(&job.layout, state);
    memcpy(job.state.needs, w->needs, osd_tess_need_count(&job.layout) * sizeof *w->needs);
    OSD_TRY(osd_cpu_tessellate(scratch->context, &job, w->error));
    OSD_ASSERT(job.state.counts->index_count == w->counts.index_count);
    a->value_count = job.state.counts->vertex_count;
    job.locations = (osd_tess_output){OSD_NEW(scratch, osd_location, a->value_count), 3};
    job.indices = (osd_tess_output){OSD_NEW(&w->pool, uint32_t, w->counts.index_count), 3};
    if (job.locations.data == NULL || job.indices.data == NULL) return OSD_NO_MEMORY(w->error);
    a->indices = job.indices.data, *locations = job.locations.data;
    return osd_cpu_tessellate(scratch->context, &job, w->error);
}

static osd_status sample_normals(work *w, osd_sampler *sampler, const osd_location *locations, uint32_t count,
                                 float *out, osd_pool *scratch) {
    float *tangents = OSD_NEW(scratch, float, 6 * (size_t)osd_min(count, NORMALS_IN_BATCH));
    if (tangents == NULL) return OSD_NO_MEMORY(w->error);
    osd_progress progress = {scratch->context, OSD_STAGE_REFINING, .to = 1};
    for (uint32_t first = 0; first < count; first += NORMALS_IN_BATCH) {
        const osd_batch batch = {sizeof batch,
                                 osd_min(count - first, NORMALS_IN_BATCH),
                                 locations + first,
                                 .du = {tangents, 3, .stride = 6},
                                 .dv = {tangents + 3, 3, .stride = 6},
                                 .outer = &progress};
        if (!osd_progress_at(&progress, (float)first / (float)count)) return OSD_CANCELLED(w->error);
        OSD_TRY(osd_sampler_run(sampler, &batch, w->error));
        for (size_t i = 0; i < batch.count; ++i)
            osd_unit_normal(tangents + 6 * i, tangents + 6 * i + 3, out + 3 * (first + i));
    }
    return OSD_OK;
}

/* Replaces the cage's values by those of `surface` at `value_count` locations. The normals have none to begin with. */
static osd_status sample(work *w, const osd_surface *surface, const osd_location *locations, osd_attribute *a,
                         osd_pool *scratch) {
    const bool is_normal = a->values == NULL;
    const osd_frame frame = {sizeof frame, .skip_edits = !is_normal,
                             .cage = {is_normal ? w->cage->desc.positions : a->values, .length = a->width}};
    float *values = OSD_NEW(&w->pool, float, a->value_count * a->width);
    if (values == NULL) return OSD_NO_MEMORY(w->error);
    a->values = values;
    if (is_normal) w->made.normals = values;
    const osd_batch batch = {sizeof batch, (uint32_t)a->value_count, locations, .value = {values, .length = a->width}};
    osd_sampler *sampler = NULL;
    OSD_TRY(osd_sampler_create(surface, &(osd_sampler_desc){sizeof(osd_sampler_desc), .width = a->width}, &sampler,
                               w->error));
    osd_status status = osd_sampler_load(sampler, &frame, w->error);
    if (status == OSD_OK)
        status = is_normal ? sample_normals(w, sampler, locations, batch.count, values, scratch)
                           : osd_sampler_run(sampler, &batch, w->error);
    osd_sampler_destroy(sampler);
    return status;
}

static void *inherit(work *w, const void *list, size_t item_bytes) {
    return osd_inherit_face_list(&w->pool, list, item_bytes, w->made.base_faces, triangle_count(w));
}

static osd_status carry(work *w, osd_attribute *a, osd_pool *scratch, osd_surface **own) {
    const osd_tessellator *t = w->tessellator;
    if (a->domain == OSD_DOMAIN_FACE) {
        a->value_count = triangle_count(w), a->values = inherit(w, a->values, a->width * sizeof *a->values);
        return a->values != NULL ? OSD_OK : OSD_NO_MEMORY(w->error);
    }
    /* Linear values at vertices are a linear channel with no seams. */
    osd_attribute channel = *a;
    if (a->domain == OSD_DOMAIN_VERTEX && a->interpolation == OSD_INTERPOLATION_LINEAR)
        channel.indices = w->cage->desc.face_vertices;
    if (channel.indices != NULL)
        OSD_TRY(osd_channel_surface_create(scratch->context, w->cage, t->rules, &channel, own, w->error));
    const osd_location *locations = w->made.locations;
    a->value_count = w->counts.vertex_count;
    if (a->domain == OSD_DOMAIN_CORNER)
        OSD_TRY(split_vertices(w, (osd_tess_split){a->indices == NULL, a->indices}, a, scratch, &locations));
    return sample(w, *own != NULL ? *own : t->surface, locations, a, scratch);
}

static osd_status carry_all(work *w) {
    for (uint32_t i = 0; i < w->attributes.count; ++i) {
        osd_pool scratch = osd_pool_beside(&w->scratch);
        osd_surface *surface = NULL;
        const osd_status status = carry(w, &w->attributes.items[i], &scratch, &surface);
        osd_surface_destroy(surface);
        osd_pool_free(scratch);
        OSD_TRY(status);
    }
    const osd_mesh_desc *cage = &w->cage->desc;
    osd_mesh_desc *mesh = &w->mesh;
    osd_attributes_spread(w->attributes, mesh);
    osd_inherit_links(cage, mesh);
    osd_labels *labels[OSD_LABEL_KINDS] = {&mesh->objects, &mesh->groups, &mesh->materials};
    for (uint32_t kind = 0; kind < OSD_LABEL_KINDS; ++kind) {
        *labels[kind] = *osd_labels_of(cage, kind);
        const uint32_t **faces = &labels[kind]->faces;
        if (*faces != NULL && (*faces = inherit(w, *faces, sizeof **faces)) == NULL) return OSD_NO_MEMORY(w->error);
    }
    return OSD_OK;
}

/* ---- The call ---- */

static osd_status run(work *w, osd_device *device, osd_tessellated **out) {
    const osd_tessellator_desc desc = {sizeof desc, .rules = w->desc.rules};
    osd_buffer buffers[BUFFERS] = {0};
    if (!list_attributes(w)) return OSD_NO_MEMORY(w->error);
    OSD_TRY(osd_tessellator_create(device, w->cage, &desc, &w->tessellator, w->error));
    const osd_status status = run_frames(w, buffers);
    for (uint32_t i = 0; i < BUFFERS; ++i) osd_buffer_destroy(device, &buffers[i]);
    OSD_TRY(status);
    OSD_TRY(carry_all(w));
    result *r = OSD_NEW(&w->pool, result, 1);
    if (r == NULL) return OSD_NO_MEMORY(w->error);
    *r = (result){w->made, w->pool, w->mesh};
    r->tessellated.mesh = &r->mesh;
    *out = &r->tessellated;
    return OSD_OK;
}

osd_status osd_tessellate(osd_context *context, const osd_mesh *cage, const osd_tessellate_desc *desc,
                          osd_tessellated **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(context, error);
    OSD_REQUIRE(cage, error);
    work w = {cage, .pool = {.context = context}, .scratch = {.context = context}, .error = error};
    OSD_TRY(OSD_STRUCT_READ(osd_tessellate_desc, spare_bytes_for_triangle, &w.desc, desc, error));
    OSD_TRY(osd_name_list_check(w.desc.left_out, w.desc.left_out_count, "left_out", error));
    if (w.desc.goal == NULL || cage->desc.positions == NULL)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "osd_tessellate needs a goal, and a cage with positions");
    osd_device *cpu = NULL;
    if (w.desc.device == NULL) OSD_TRY(osd_device_create(context, NULL, &cpu, error));
    const osd_status status = run(&w, cpu != NULL ? cpu : w.desc.device, out);
    osd_tessellator_destroy(w.tessellator);
    osd_device_destroy(cpu);
    osd_pool_free(w.scratch);
    if (status != OSD_OK) osd_pool_free(w.pool);
    return status;
}

void osd_tessellated_destroy(osd_tessellated *tessellated) {
    if (tessellated != NULL) osd_pool_free(((const result *)tessellated)->pool);
}
