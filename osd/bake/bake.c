/* Bakes: rasterise the UVs, cast a ray from each texel, and pad the maps. */
#include "bake/baker.h"

enum {
    BATCH = 1 << 17, /* texels at a time, which bounds the scratch memory */
    APPROACHES = 2   /* moves of a query along its ray, for a scan without faces; each costs a search */
};

typedef struct work {
    osd_baker baker;
    osd_caster *caster; /* NULL for a scan without faces */
    osd_index cloud;
    osd_casting casting;
    osd_ray_batch batch;
    osd_ray *rays; /* the batch's, on the host */
} work;

static osd_status open_uvs(osd_baker *b, const osd_mesh *mesh, const osd_tables_desc *rules) {
    osd_workspace *w = b->arena.workspace;
    osd_mesh_desc cage = {.struct_size = sizeof cage};
    osd_tables_desc d;
    OSD_TRY(osd_mesh_describe(mesh, &cage, w->error));
    OSD_TRY(OSD_STRUCT_READ(osd_tables_desc, channel, &d, rules, w->error));
    if (cage.face_uvs == NULL)
        return OSD_FAIL(w->error, OSD_ERROR_INPUT, "the cage has no UVs, so there is nowhere to bake to");
    d = (osd_tables_desc){sizeof d,
                          .scheme = d.scheme,
                          .boundary = d.boundary,
                          .creasing = d.creasing,
                          .triangles = d.triangles,
                          .channel = {cage.face_uvs, cage.uv_count, d.channel.interpolation}};
    OSD_TRY(osd_surface_create(b->pool.context, mesh, &d, &b->uv_surface, w->error));
    OSD_RUN(w, open, b->uv_surface, &(osd_sampler_desc){sizeof(osd_sampler_desc), .width = 2}, &b->uv_sampler);
    const osd_frame frame = {
        sizeof frame, .cage = {OSD_TAKE_COPY(&b->arena, float, cage.uvs, 2 * (uint64_t)cage.uv_count), .length = 2}};
    OSD_RUN(w, load, b->uv_sampler, &frame);
    return w->status;
}

static float diagonal_of(const osd_projector *p) {
    osd_box box = osd_box_of(p->positions[p->edges[0][0]]);
    for (uint32_t i = 0; i < p->edge_count; ++i) box = osd_box_with(box, p->positions[p->edges[i][0]]);
    return osd_length(osd_minus(box.high, box.low));
}

static osd_status open_scan(work *k, const osd_scan *scan) {
    osd_baker *b = &k->baker;
    osd_workspace *w = b->arena.workspace;
    osd_shape shape;
    OSD_TRY(osd_scan_shape(scan, "scan", 0, &b->pool, &shape, w->error));
    osd_scan_warn_if_far(scan);
    osd_casting *c = &k->casting;
    *c = (osd_casting){NULL, OSD_TAKE(&b->arena, osd_texel_frame, BATCH), OSD_TAKE(&b->arena, osd_ray, BATCH),
                       .reach = b->desc.reach != 0 ? b->desc.reach : 0.05f * diagonal_of(b->projector)};
    if (scan->triangle_count == 0) {
        c->points = OSD_TAKE_COPY(&b->arena, osd_vec, scan->points, scan->count);
        c->queries = OSD_TAKE(&b->arena, osd_vec, BATCH);
        c->found = OSD_TAKE(&b->arena, uint32_t, (uint64_t)BATCH * OSD_NEIGHBOURS);
        k->cloud = osd_index_make(&b->arena, c->points, scan->count, shape.extent, OSD_SEARCH_TREE);
        return w->status;
    }
    OSD_TRY(w->status);
    OSD_TRY(osd_caster_open(&b->pool, scan, &k->caster, w->error));
    k->rays = OSD_NEW(&b->pool, osd_ray, BATCH);
    k->batch = (osd_ray_batch){k->caster, k->rays, OSD_NEW(&b->pool, osd_hit, BATCH), c->reach, 0};
    return k->rays != NULL && k->batch.hits != NULL ? OSD_OK : OSD_NO_MEMORY(w->error);
}

static void make_rays(const work *k, const osd_location *at, uint32_t count) {
    osd_workspace *w = k->baker.arena.workspace;
    OSD_ASSERT(count <= BATCH);
    osd_texel_frame *frames = k->casting.frames;
    osd_batch uvs = {sizeof uvs, count, at, .du = OSD_MEMBER(osd_texel_frame, frames, uv_du),
                     .dv = OSD_MEMBER(osd_texel_frame, frames, uv_dv)};
    uvs.du.length = uvs.dv.length = 2;
    OSD_RUN(w, sample, k->baker.uv_sampler, &uvs);
    OSD_RUN(w, sample, k->baker.projector->sampler,
            &(osd_batch){sizeof(osd_batch), count, at, OSD_MEMBER(osd_texel_frame, frames, point),
                         .du = OSD_MEMBER(osd_texel_frame, frames, du), .dv = OSD_MEMBER(osd_texel_frame, frames, dv)});
    osd_bake_run(w, &(osd_bake_step){OSD_BAKE_MAKE_RAYS, count, .on.casting = k->casting});
}

static void cast_rays(work *k, uint32_t count) {
    osd_workspace *w = k->baker.arena.workspace;
    OSD_RUN(w, download, k->rays, k->casting.rays, count * sizeof *k->rays);
    if (w->status == OSD_OK) w->status = osd_cpu_loop(w, count, 512, osd_cast, &k->batch);
}

/* A scan may be wound either way. Knowing which keeps a ray from taking the far wall of a thin part, or of a hole.
 * Test rays vote, and it takes three to one to decide. Their locations step with coprime periods through u and v
 * from 0.05 to 0.45, which is inside a triangle too. */
static void find_facing(work *k) {
    osd_baker *b = &k->baker;
    osd_location locations[OSD_FACING_RAYS];
    osd_golden_order golden = osd_golden_order_of(b->projector->faces.count);
    for (uint32_t i = 0; i < OSD_FACING_RAYS; ++i)
        locations[i] = (osd_location){b->projector->faces.items[osd_golden_order_next(&golden)],
                                      0.05f + (float)(i % 61) / 150, 0.05f + (float)(i % 59) / 150};
    make_rays(k, OSD_TAKE_COPY(&b->arena, osd_location, locations, OSD_FACING_RAYS), OSD_FACING_RAYS);
    cast_rays(k, OSD_FACING_RAYS);
    float with = 0, against = 0;
    for (uint32_t i = 0; b->arena.workspace->status == OSD_OK && i < OSD_FACING_RAYS; ++i) {
        const float cosine = osd_dot(k->batch.hits[i].normal, k->rays[i].direction);
        with += cosine > 0, against += cosine < 0;
    }
    k->batch.facing = with > 3 * against ? 1.0f : against > 3 * with ? -1.0f : 0;
}

static void find_hits(work *k, uint32_t count) {
    osd_workspace *w = k->baker.arena.workspace;
    const osd_casting *c = &k->casting;
    if (k->caster != NULL) {
        cast_rays(k, count);
        OSD_RUN(w, upload, c->hits, k->batch.hits, count * sizeof *c->hits);
        return;
    }
    for (uint32_t round = 0; round <= APPROACHES; ++round) {
        OSD_RUN(w, search, &(osd_queries){k->cloud, c->queries, count, round == APPROACHES, c->found, NULL});
        osd_bake_run(w, &(osd_bake_step){round == APPROACHES ? OSD_BAKE_HIT_POINTS : OSD_BAKE_APPROACH, count,
                                         .on.casting = *c});
    }
}

static osd_status count_texels(osd_baker *b, const osd_maps *m, float reach, osd_bake_result *out) {
    osd_workspace *w = b->arena.workspace;
    struct batch {
        uint8_t states[BATCH];
        uint32_t overlaps[BATCH];
        osd_hit texels[BATCH];
    } *some = OSD_NEW(&b->pool, struct batch, 1);
    if (some == NULL) return OSD_NO_MEMORY(w->error);
    *out = (osd_bake_result){.low = INFINITY, .high = -INFINITY};
    for (uint32_t begin = 0, count = 0; begin < m->width * m->height && osd_work_at(w, 0.9f); begin += count) {
        count = osd_min(BATCH, m->width * m->height - begin);
        OSD_RUN(w, download, some->states, m->states + begin, count);
        OSD_RUN(w, download, some->overlaps, b->chart.overlaps + begin, count * sizeof(uint32_t));
        OSD_RUN(w, download, some->texels, m->texels + begin, count * sizeof(osd_hit));
        for (uint32_t i = 0; w->status == OSD_OK && i < count; ++i) {
            out->covered_count += some->states[i] != OSD_UNCOVERED;
            out->missed_count += some->states[i] == OSD_MISSED;
            out->overlapping_count += some->overlaps[i] != OSD_NONE;
            if (some->states[i] != OSD_FILLED) continue;
            out->low = osd_lesser(out->low, some->texels[i].distance),
            out->high = osd_greater(out->high, some->texels[i].distance);
        }
    }
    OSD_TRY(w->status);
    if (out->covered_count == 0) return OSD_FAIL(w->error, OSD_ERROR_INPUT, "the cage's UVs cover no texel");
    if (out->missed_count != out->covered_count) return OSD_OK;
    return OSD_FAIL(w->error, OSD_ERROR_INPUT,
                    "every texel missed: none of the scan is within %.3g of the surface; align it first",
                    (double)reach);
}

static osd_status bake(work *k, const osd_scan *scan, osd_bake_result *out) {
    osd_baker *b = &k->baker;
    osd_workspace *w = b->arena.workspace;
    const uint32_t count = b->desc.width * b->desc.height;
    osd_maps m = {b->desc.width,
                  b->desc.height,
                  OSD_TAKE(&b->arena, osd_hit, count),
                  OSD_TAKE(&b->arena, uint8_t, count),
                  OSD_TAKE(&b->arena, uint8_t, count),
                  .green = b->desc.green_down != 0 ? -1.0f : 1.0f};
    OSD_TRY(w->status);
    OSD_TRY(osd_chart_make(b));
    OSD_TRY(open_scan(k, scan));
    if (k->caster != NULL) find_facing(k);
    for (uint32_t begin = 0; begin < count && osd_work_at(w, 0.1f + 0.8f * (float)begin / (float)count);
         begin += BATCH) {
        const uint32_t size = osd_min(BATCH, count - begin);
        k->casting.owners = b->chart.owners + begin, k->casting.hits = m.texels + begin,
        k->casting.states = m.states + begin;
        make_rays(k, b->chart.locations + begin, size);
        find_hits(k, size);
        osd_bake_run(w, &(osd_bake_step){OSD_BAKE_RECORD, size, .on.casting = k->casting});
    }
    OSD_TRY(w->status);
    OSD_TRY(count_texels(b, &m, k->casting.reach, out));
    for (uint32_t round = 0; round < b->desc.padding; ++round) {
        osd_bake_run(w, &(osd_bake_step){OSD_BAKE_PAD, count, .on.maps = m});
        uint8_t *const before = m.states;
        m.states = m.next_states, m.next_states = before;
    }
    m.pixels = (uint8_t *)b->chart.owners; /* four bytes a texel, and no longer needed */
    m.displacements = OSD_TAKE(&b->arena, float, count);
    osd_bake_run(w, &(osd_bake_step){OSD_BAKE_PACK, count, .on.maps = m});
    if (b->desc.normals != NULL) OSD_RUN(w, download, b->desc.normals, m.pixels, 4 * (size_t)count);
    if (b->desc.displacements != NULL)
        OSD_RUN(w, download, b->desc.displacements, m.displacements, sizeof(float) * count);
    return OSD_OK;
}

osd_status osd_bake(osd_workspace *workspace, const osd_scan *scan, const osd_mesh *cage, const osd_tables_desc *rules,
                    const osd_bake_desc *desc, osd_bake_result *out, osd_error *error) {
    OSD_REQUIRE(workspace, error);
    OSD_REQUIRE(scan, error);
    work k = {.baker = {.pool = {.context = workspace->pool.context}, .arena = {workspace}}};
    osd_baker *b = &k.baker;
    osd_bake_result result = {0};
    OSD_TRY(OSD_STRUCT_WRITE(osd_bake_result, high, &result, out, error));
    OSD_TRY(OSD_STRUCT_READ(osd_bake_desc, displacements, &b->desc, desc, error));
    if (b->desc.width - 1 >= OSD_MAX_MAP_SIDE || b->desc.height - 1 >= OSD_MAX_MAP_SIDE ||
        b->desc.padding > OSD_MAX_PADDING)
        return OSD_FAIL(error, OSD_ERROR_LIMIT, "the limits are 1 to %u texels a side, and %u of padding",
                        OSD_MAX_MAP_SIDE, OSD_MAX_PADDING);
    if (!(b->desc.reach >= 0 && b->desc.reach < 1e18f))
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the reach is negative or too large");
    OSD_TRY(osd_projector_make(workspace, cage, rules, false, &b->projector, error));
    osd_status status = osd_work_begin(workspace, OSD_STAGE_BAKING, error);
    if (status == OSD_OK) {
        status = open_uvs(b, cage, rules);
        status = osd_work_end(workspace, status == OSD_OK ? bake(&k, scan, &result) : status);
    }
    osd_caster_close(k.caster);
    workspace->backend->close(b->uv_sampler);
    osd_surface_destroy(b->uv_surface);
    osd_projector_destroy(b->projector);
    osd_arena_free(&b->arena);
    osd_pool_free(b->pool);
    OSD_TRY(status);
    return OSD_STRUCT_WRITE(osd_bake_result, high, &result, out, error);
}
