/* Bakes: rasterise the UVs, cast a ray from each texel, and pad the maps. */
#include "bake/baker.h"
#include "bake/tiles.h"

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
    osd_ray *rays;        /* the batch's, on the host */
    osd_arena tile_arena; /* for the tile in hand */
    osd_bake_result result;
} work;

/* For a batch, on the host. */
typedef struct texel_batch {
    uint8_t states[BATCH];
    uint32_t overlaps[BATCH];
    osd_hit texels[BATCH];
} texel_batch;

/* Those of the caller's rules that shape the surface and its UVs. */
static osd_tables_desc surface_rules(osd_tables_desc d) {
    return (osd_tables_desc){sizeof d,
                             .scheme = d.scheme,
                             .boundary = d.boundary,
                             .creasing = d.creasing,
                             .triangles = d.triangles,
                             .channel = {.interpolation = d.channel.interpolation}};
}

static osd_status open_uvs(osd_baker *b, const osd_mesh *mesh, const osd_mesh_desc *cage, osd_tables_desc d) {
    osd_workspace *w = b->arena.workspace;
    d.channel.face_values = cage->face_uvs, d.channel.value_count = cage->uv_count;
    OSD_TRY(osd_surface_create(b->pool.context, mesh, &d, &b->uv_surface, w->error));
    OSD_RUN(w, open, b->uv_surface, &(osd_sampler_desc){sizeof(osd_sampler_desc), .width = 2}, &b->uv_sampler);
    const osd_frame frame = {
        sizeof frame, .cage = {OSD_TAKE_COPY(&b->arena, float, cage->uvs, 2 * (uint64_t)cage->uv_count), .length = 2}};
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
        if (b->desc.colours != NULL) c->colours = OSD_TAKE_COPY(&b->arena, osd_vec, scan->colours, scan->count);
        c->queries = OSD_TAKE(&b->arena, osd_vec, BATCH);
        c->found = OSD_TAKE(&b->arena, uint32_t, (uint64_t)BATCH * OSD_NEIGHBOURS);
        k->cloud = osd_index_make(&b->arena, c->points, scan->count, shape.extent, OSD_SEARCH_TREE);
        return w->status;
    }
    OSD_TRY(w->status);
    OSD_TRY(osd_caster_open(&b->pool, scan, &k->caster, w->error));
    k->rays = OSD_NEW(&b->pool, osd_ray, BATCH);
    k->batch = (osd_ray_batch){k->caster,          k->rays, OSD_NEW(&b->pool, osd_hit, BATCH),
                               c->reach,           0,       b->desc.colours != NULL ? scan : NULL,
                               b->desc.scan_images};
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
 * Test rays vote, and it takes three to two to decide. Their locations step with coprime periods through u and v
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
    k->batch.facing = 2 * with > 3 * against ? 1.0f : 2 * against > 3 * with ? -1.0f : 0;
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

/* Adds a tile to the result, and makes the mean of its colours its background. */
static osd_status count_texels(work *k, const osd_chart *chart, osd_maps *m) {
    osd_workspace *w = k->tile_arena.workspace;
    osd_bake_result *out = &k->result;
    texel_batch *some = OSD_NEW(&k->baker.pool, texel_batch, 1);
    if (some == NULL) return OSD_NO_MEMORY(w->error);
    uint64_t sums[3] = {0, 0, 0}, filled = 0;
    for (uint32_t begin = 0, count = 0; begin < m->width * m->height && osd_work_at(w, 0); begin += count) {
        count = osd_min(BATCH, m->width * m->height - begin);
        OSD_RUN(w, download, some->states, m->states + begin, count);
        OSD_RUN(w, download, some->overlaps, chart->overlaps + begin, count * sizeof(uint32_t));
        OSD_RUN(w, download, some->texels, m->texels + begin, count * sizeof(osd_hit));
        for (uint32_t i = 0; w->status == OSD_OK && i < count; ++i) {
            out->covered_count += some->states[i] != OSD_UNCOVERED;
            out->missed_count += some->states[i] == OSD_MISSED;
            out->overlapping_count += some->overlaps[i] != OSD_NONE;
            if (some->states[i] != OSD_FILLED) continue;
            out->low = osd_lesser(out->low, some->texels[i].distance),
            out->high = osd_greater(out->high, some->texels[i].distance);
            for (uint32_t c = 0; c < 3; ++c) sums[c] += some->texels[i].colour >> 8 * c & 255;
            ++filled;
        }
    }
    for (uint32_t c = 0; c < 3 && filled != 0; ++c) m->background |= (uint32_t)(sums[c] / filled) << 8 * c;
    osd_pool_give_back(&k->baker.pool, some);
    return w->status;
}

/* The chart's arrays have at least four bytes a texel, and are no longer needed, so the maps are packed into them. */
static void deliver_maps(const work *k, const osd_chart *chart, osd_maps m, uint32_t index) {
    osd_workspace *w = k->tile_arena.workspace;
    const osd_bake_desc *d = &k->baker.desc;
    const uint32_t count = m.width * m.height;
    const size_t first = (size_t)index * count;
    for (uint32_t round = 0; round < d->padding; ++round) {
        osd_bake_run(w, &(osd_bake_step){OSD_BAKE_PAD, count, .on.maps = m});
        uint8_t *const before = m.states;
        m.states = m.next_states, m.next_states = before;
    }
    m.pixels = (uint8_t *)chart->owners, m.colours = (uint8_t *)chart->overlaps;
    m.displacements = (float *)chart->locations;
    osd_bake_run(w, &(osd_bake_step){OSD_BAKE_PACK, count, .on.maps = m});
    if (d->normals != NULL) OSD_RUN(w, download, d->normals + 4 * first, m.pixels, 4 * (size_t)count);
    if (d->colours != NULL) OSD_RUN(w, download, d->colours + 4 * first, m.colours, 4 * (size_t)count);
    if (d->displacements != NULL)
        OSD_RUN(w, download, d->displacements + first, m.displacements, sizeof(float) * count);
}

static osd_status bake_tile(work *k, uint32_t index) {
    osd_baker *b = &k->baker;
    const osd_arena *arena = &k->tile_arena;
    osd_workspace *w = arena->workspace;
    osd_casting *c = &k->casting;
    const uint32_t count = b->desc.width * b->desc.height, tile = b->desc.tile_count != 0 ? b->desc.tiles[index] : 0;
    osd_maps m = {b->desc.width,
                  b->desc.height,
                  OSD_TAKE(arena, osd_hit, count),
                  OSD_TAKE(arena, uint8_t, count),
                  OSD_TAKE(arena, uint8_t, count),
                  .green = b->desc.green_down != 0 ? -1.0f : 1.0f};
    osd_chart chart, drawn = {0};
    OSD_TRY(osd_chart_make(b, false, tile, arena, &chart));
    if (c->drawn != NULL) OSD_TRY(osd_chart_make(b, true, tile, arena, &drawn));
    for (uint32_t begin = 0; begin < count; begin += BATCH) {
        const uint32_t size = osd_min(BATCH, count - begin);
        const float done = ((float)index + (float)begin / (float)count) / (float)osd_max(b->desc.tile_count, 1);
        if (!osd_work_at(w, 0.1f + 0.8f * done)) break;
        c->owners = chart.owners + begin, c->hits = m.texels + begin, c->states = m.states + begin;
        if (c->drawn != NULL) c->drawn_owners = drawn.owners + begin, c->drawn_locations = drawn.locations + begin;
        make_rays(k, chart.locations + begin, size);
        find_hits(k, size);
        osd_bake_run(w, &(osd_bake_step){OSD_BAKE_RECORD, size, .on.casting = *c});
    }
    OSD_TRY(w->status);
    OSD_TRY(count_texels(k, &chart, &m));
    deliver_maps(k, &chart, m, index);
    osd_arena_free(arena);
    return w->status;
}

static osd_status bake(work *k, const osd_scan *scan) {
    osd_baker *b = &k->baker;
    osd_error *error = b->arena.workspace->error;
    OSD_TRY(open_scan(k, scan));
    if (k->caster != NULL) find_facing(k);
    if (b->drawn.count != 0)
        k->casting.drawn = OSD_TAKE_COPY(&b->arena, osd_drawn_triangle, b->drawn.items, b->drawn.count);
    k->result.low = INFINITY, k->result.high = -INFINITY;
    for (uint32_t i = 0; i < osd_max(b->desc.tile_count, 1); ++i) OSD_TRY(bake_tile(k, i));
    if (k->result.covered_count == 0) return OSD_FAIL(error, OSD_ERROR_INPUT, "the cage's UVs cover no texel");
    if (k->result.missed_count != k->result.covered_count) return OSD_OK;
    return OSD_FAIL(error, OSD_ERROR_INPUT,
                    "every texel missed: none of the scan is within %.3g of the surface; align it first",
                    (double)k->casting.reach);
}

static osd_status check_colours(const osd_bake_desc *d, const osd_scan *scan, osd_error *error) {
    if (scan->colours == NULL && scan->paint.triangles == NULL)
        return OSD_FAIL_AT(error, OSD_ERROR_INPUT, scan->name, 0, "the scan has no colours or textures to bake");
    bool has_images =
        d->scan_image_count == scan->paint.image_count && (d->scan_image_count == 0 || d->scan_images != NULL);
    for (uint32_t i = 0; has_images && i < d->scan_image_count; ++i)
        has_images = d->scan_images[i].data != NULL && d->scan_images[i].width - 1 < OSD_MAX_MAP_SIDE &&
                     d->scan_images[i].height - 1 < OSD_MAX_MAP_SIDE;
    return has_images ? OSD_OK
                      : OSD_FAIL(error, OSD_ERROR_INPUT, "scan_images must be the scan's %u images, decoded",
                                 scan->paint.image_count);
}

static osd_status check(const osd_bake_desc *d, const osd_scan *scan, const osd_mesh_desc *cage, osd_error *error) {
    if (d->width - 1 >= OSD_MAX_MAP_SIDE || d->height - 1 >= OSD_MAX_MAP_SIDE || d->padding > OSD_MAX_PADDING ||
        (uint64_t)d->width * d->height * d->tile_count > UINT32_MAX)
        return OSD_FAIL(error, OSD_ERROR_LIMIT,
                        "the limits are 1 to %u texels a side, under 2^32 in all tiles, and %u of padding",
                        OSD_MAX_MAP_SIDE, OSD_MAX_PADDING);
    if (!(d->reach >= 0 && d->reach < 1e18f))
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the reach is negative or too large");
    if (cage->face_uvs == NULL)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the cage has no UVs, so there is nowhere to bake to");
    OSD_TRY(osd_tiles_check(d->tiles, d->tile_count, error));
    return d->colours != NULL ? check_colours(d, scan, error) : OSD_OK;
}

osd_status osd_bake(osd_workspace *workspace, const osd_scan *scan, const osd_mesh *cage, const osd_tables_desc *rules,
                    const osd_bake_desc *desc, osd_bake_result *out, osd_error *error) {
    OSD_REQUIRE(workspace, error);
    OSD_REQUIRE(scan, error);
    work k = {.baker = {.pool = {.context = workspace->pool.context}, .arena = {workspace}}, .tile_arena = {workspace}};
    osd_baker *b = &k.baker;
    osd_mesh_desc mesh = {.struct_size = sizeof mesh};
    osd_tables_desc given;
    OSD_TRY(OSD_STRUCT_WRITE(osd_bake_result, high, &k.result, out, error));
    OSD_TRY(OSD_STRUCT_READ(osd_bake_desc, displacements, &b->desc, desc, error));
    OSD_TRY(OSD_STRUCT_READ(osd_tables_desc, channel, &given, rules, error));
    OSD_TRY(osd_mesh_describe(cage, &mesh, error));
    OSD_TRY(check(&b->desc, scan, &mesh, error));
    OSD_TRY(osd_projector_make(workspace, cage, rules, false, &b->projector, error));
    osd_status status = OSD_OK;
    if (b->desc.has_tangent_level != 0 && b->desc.normals != NULL)
        status = osd_drawn_make(cage, surface_rules(given), b->desc.tangent_level, &b->pool, &b->drawn, error);
    if (status == OSD_OK) status = osd_work_begin(workspace, OSD_STAGE_BAKING, error);
    if (status == OSD_OK) {
        status = open_uvs(b, cage, &mesh, surface_rules(given));
        status = osd_work_end(workspace, status == OSD_OK ? bake(&k, scan) : status);
    }
    osd_caster_close(k.caster);
    workspace->backend->close(b->uv_sampler);
    osd_surface_destroy(b->uv_surface);
    osd_projector_destroy(b->projector);
    osd_arena_free(&k.tile_arena), osd_arena_free(&b->arena);
    osd_pool_free(b->pool);
    OSD_TRY(status);
    if (b->desc.tile_count == 0) osd_uvs_repeat(workspace->pool.context, &mesh);
    return OSD_STRUCT_WRITE(osd_bake_result, high, &k.result, out, error);
}
