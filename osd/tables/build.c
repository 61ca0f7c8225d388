/* Chooses the method and the level to leap from, and builds the tables. */
#include "tables/build.h"

#include "tables/level/edits.h"
#include "tables/order/numbering.h"
#include "topology/channel.h"

/* A deeper leap has smaller lists but larger matrices, and more of them. It gives up a level while its matrices would
 * pass a byte for each output vertex, down to a depth where they are small whatever their number. */
enum { SPARE_MATRIX_BYTES = 1 << 21, SHALLOWEST_CHOICE = 2 };
/* Above this many vertices, level k is bound by memory rather than by launches, and level tables are smaller. */
enum { MOST_STENCIL_ROWS = 1 << 19 };

#define LEVELS_SHARE 0.2f /* of the time to build a leap */

/* One level is not worth a leap, unless that also spares the limit its tables. */
static uint32_t least_depth(const osd_request *request) {
    return request->method != OSD_METHOD_LEAP && !request->whole_last_level ? 2 : 1;
}

bool osd_request_is_for_grids(const osd_request *request) {
    return request->method == OSD_METHOD_GRIDS && osd_first_grid_level(request) < request->level_count;
}

uint32_t osd_first_leap_level(const osd_request *request) {
    if (osd_request_is_for_grids(request)) return osd_first_grid_level(request);
    const uint32_t last = request->level_count;
    uint32_t k = osd_max(osd_regular_level(request), osd_edits_depth(request));
    if (last > OSD_LEAP_DEPTH) k = osd_max(k, last - OSD_LEAP_DEPTH);
    return request->method == OSD_METHOD_LEVELS || k + least_depth(request) > last ? last : k;
}

static bool follows_whole_mesh(const osd_builder *b) {
    return b->shape == &b->cut && !osd_rules_are_linear(&b->cut.rules);
}

static bool has_edges(const osd_builder *b) {
    return b->tables->k < b->request->level_count || b->request->whole_last_level;
}

/* Applies level k's edits, and passes its sharpness on to a channel. */
static bool finish_level(osd_builder *b) {
    const osd_request *request = b->request;
    osd_tables *tables = b->tables;
    osd_level_tables *level = &tables->levels[tables->k];
    level->edit_values = tables->edit_values;
    level->edit_value_count = tables->edit_value_count;
    if (b->shape != &b->whole && !follows_whole_mesh(b)) return true;
    if (!osd_edits_apply(request, tables->k, &b->whole.topology, &tables->pool, level)) return false;
    return b->shape == &b->whole || !has_edges(b) ||
           (osd_split_edge_sharpness(&b->whole.topology, &request->rules, &b->whole.pool) &&
            osd_channel_sharpen(&b->whole.topology, &request->rules, request->channel.interpolation,
                                tables->k == 0 || osd_edits_sharpen(request, tables->k), &b->cut.pool,
                                &b->cut.topology));
}

static bool step_down(osd_builder *b) {
    osd_tables *tables = b->tables;
    const osd_counts *counts = b->request->counts;
    const uint32_t goal = osd_first_leap_level(b->request);
    const float share = goal < tables->level_count ? LEVELS_SHARE : 1; /* each level costs more than all before it */
    if (!osd_progress_at(b->progress, share * fminf(1, (float)counts[tables->k].faces / (float)counts[goal].faces)))
        return false;
    ++tables->k;
    const bool last = !has_edges(b);
    if (b->output != b->shape && !osd_refine_level(b->output, tables->k == tables->level_count, &tables->pool, NULL))
        return false;
    if (follows_whole_mesh(b) && !last && !osd_refine_level(&b->whole, false, &tables->pool, NULL)) return false;
    return osd_refine_level(b->shape, last, &tables->level_pool, &tables->levels[tables->k]) && finish_level(b);
}

static bool track_loose_vertices(osd_builder *b) {
    const osd_cage *cage = &b->request->mesh->cage;
    osd_tables *tables = b->tables;
    osd_index_list loose = {0};
    for (uint32_t vertex = 0; vertex < cage->topology.vertex_count; ++vertex)
        if (cage->valences[vertex] == 0 && !OSD_PUSH(&tables->pool, loose, vertex)) return false;
    b->shape->tracked_count = b->output->tracked_count = loose.count;
    b->shape->tracked = OSD_COPY(&tables->pool, uint32_t, loose.items, loose.count);
    if (b->output != b->shape) b->output->tracked = OSD_COPY(&tables->pool, uint32_t, loose.items, loose.count);
    tables->loose = (osd_gather){.sources = b->shape->tracked, .count = loose.count};
    const osd_member *member = tables->members;
    for (uint32_t i = 0; i < loose.count; ++i) {
        while (loose.items[i] >= member->first_cage_vertex + member->cage_vertex_count) ++member;
        loose.items[i] += member->first_vertex - member->first_cage_vertex;
    }
    tables->loose_stable = loose.items;
    tables->loose_output = b->output->tracked;
    return b->shape->tracked != NULL && b->output->tracked != NULL;
}

static bool fold_into_stencils(osd_tables *tables) {
    const uint32_t k = tables->k;
    if (k == 0 || osd_level_vertex_count(&tables->levels[k]) > MOST_STENCIL_ROWS) return true;
    for (uint32_t level = 1; level < k; ++level)
        if (tables->levels[level].edit_rows != 0) return true;
    osd_stencils *stencils = tables->stencils;
    if (!osd_stencils_build(&tables->levels[1], k, false, &tables->pool, &stencils[OSD_VERTEX_DATA])) return false;
    if (stencils[OSD_VERTEX_DATA].row_count == 0) return true;
    /* Linear rows are never the longer ones, so these fit too. */
    if (tables->varying && !osd_stencils_build(&tables->levels[1], k, true, &tables->pool, &stencils[OSD_VARYING_DATA]))
        return false;
    for (osd_level_tables *level = &tables->levels[1]; level <= &tables->levels[k]; ++level)
        *level = (osd_level_tables){.struct_size = sizeof *level, .edits = level->edits, .edit_rows = level->edit_rows};
    osd_pool_free(tables->level_pool);
    tables->level_pool.blocks = NULL;
    return true;
}

static bool find_kinds(osd_builder *b, osd_kinds *kinds) {
    const osd_request *request = b->request;
    osd_level_cursor *shape = b->shape;
    const uint64_t budget = request->counts[request->level_count].vertices + SPARE_MATRIX_BYTES;
    for (;;) {
        const uint32_t depth = request->level_count - b->tables->k;
        if (!osd_split_edge_sharpness(&shape->topology, &shape->rules, &shape->pool) ||
            !osd_kinds_find(&shape->topology, &shape->rules, osd_request_limit(request), depth, &shape->pool, kinds))
            return false;
        if (depth <= SHALLOWEST_CHOICE || kinds->wanted_weights * sizeof(float) <= budget) return true;
        osd_pool_free(kinds->pool);
        kinds->pool.blocks = NULL;
        if (!step_down(b)) return false;
    }
}

static bool build_leap(osd_builder *b) {
    osd_tables *tables = b->tables;
    osd_kinds kinds = {0};
    bool done =
        osd_progress_at(b->progress, LEVELS_SHARE) && find_kinds(b, &kinds) && osd_progress_at(b->progress, 0.5f);
    tables->leap = (osd_leap){.depth = kinds.depth, .face_size = tables->info.face_size};
    tables->info.method = OSD_METHOD_LEAP;
    tables->info.leap_levels = kinds.depth;
    tables->info.matrix_count = kinds.kind_count;
    done = done && osd_matrices_build(&kinds, &tables->pool, &tables->leap) && osd_progress_at(b->progress, 0.7f) &&
           osd_tiles_build(&kinds, &b->output->topology, &tables->pool, &tables->leap, &tables->detour,
                           &tables->numberings[OSD_ORDER_EVALUATION], &tables->loose.first_target) &&
           (!tables->tangents || osd_rotations_build(tables)) &&
           (tables->detour.tile_count == 0 ||
            osd_detour_build(&kinds, &tables->leap, &tables->numberings[OSD_ORDER_STABLE], &tables->pool,
                             &tables->detour));
    osd_pool_free(kinds.pool);
    /* Every point has exactly one owner, so the tiles and the loose vertices fill the output. */
    OSD_ASSERT(!done || tables->loose.first_target + tables->loose.count == tables->info.vertex_count);
    return done && osd_progress_at(b->progress, 0.8f) && osd_leap_finish(b) && fold_into_stencils(tables);
}

/* A unit of u spans a cage face, or one quad of a polygon. */
static float *list_scales(const osd_tables *tables, uint32_t face_count, osd_pool *pool) {
    const uint32_t shift = 2 * (tables->level_count - tables->k), *places = tables->first_places;
    float *scales = OSD_NEW(pool, float, face_count);
    for (uint32_t base = 0, face = 0; scales != NULL && base < tables->cage_face_count; ++base)
        for (; face < tables->first_faces[base + 1] >> shift; ++face)
            scales[face] = (float)(1u << (tables->level_count - (places[base + 1] - places[base] != 1)));
    return scales;
}

static bool build_grids(osd_builder *b) {
    osd_tables *tables = b->tables;
    const osd_rules rules = b->shape->rules;
    tables->info.method = OSD_METHOD_GRIDS;
    tables->has_one_order = true;
    tables->numberings[OSD_ORDER_EVALUATION] = tables->numberings[OSD_ORDER_STABLE];
    tables->grids = (osd_grids){.depth = tables->level_count - tables->k,
                                .face_size = tables->info.face_size,
                                .linear = osd_rules_are_linear(&rules),
                                .limit = b->request->limit && !osd_rules_are_linear(&rules)};
    const bool merges = tables->k == 1 && tables->level_count <= OSD_GRID_DEPTH && osd_edits_depth(b->request) == 0;
    osd_grid_builder g = {&b->shape->topology,
                          &b->output->topology,
                          merges ? &b->request->mesh->cage.topology : NULL,
                          rules,
                          osd_request_limit(b->request),
                          &tables->numberings[OSD_ORDER_STABLE],
                          .pool = &tables->pool,
                          .scratch = &b->shape->pool,
                          .grids = &tables->grids};
    osd_star_output *outputs = NULL;
    if (tables->tangents && (g.scales = list_scales(tables, g.shape->face_count, g.scratch)) == NULL) return false;
    return osd_progress_at(b->progress, LEVELS_SHARE) && osd_stars_build(&g, &outputs) &&
           osd_strips_build(&g, outputs) && osd_loose_finish(b);
}

static bool start_channel(osd_builder *b) {
    const osd_channel *channel = &b->request->channel;
    osd_topology *cut = &b->cut.topology;
    uint32_t *sources = OSD_NEW_ZEROED(&b->tables->pool, uint32_t, cut->vertex_count);
    cut->edge_sharpness = OSD_COPY(&b->cut.pool, float, cut->edge_sharpness, cut->edge_count);
    cut->vertex_sharpness = OSD_COPY(&b->cut.pool, float, cut->vertex_sharpness, cut->vertex_count);
    if (sources == NULL || cut->edge_sharpness == NULL || cut->vertex_sharpness == NULL) return false;
    for (uint32_t corner = 0; corner < cut->corner_count; ++corner)
        sources[cut->corner_vertices[corner]] = channel->face_values[corner];
    b->tables->entry = (osd_gather){.sources = sources, .count = cut->vertex_count};
    b->tables->info.cage_vertex_count = channel->value_count;
    b->shape = &b->cut;
    b->cut.rules = b->request->rules;
    b->cut.rules.seams = true;
    if (channel->interpolation != OSD_UV_ALL && b->cut.rules.scheme != OSD_SCHEME_BILINEAR) return true;
    b->cut.rules.linear = true;
    if (b->cut.rules.scheme == OSD_SCHEME_CATMARK) b->cut.rules.scheme = OSD_SCHEME_BILINEAR;
    for (uint32_t edge = 0; edge < cut->edge_count; ++edge) cut->edge_sharpness[edge] = OSD_LOCKED;
    for (uint32_t vertex = 0; vertex < cut->vertex_count; ++vertex) cut->vertex_sharpness[vertex] = OSD_LOCKED;
    return true;
}

static bool start(osd_builder *b) {
    const osd_request *request = b->request;
    const osd_mesh_desc *mesh = &request->mesh->desc;
    osd_tables *tables = b->tables;
    tables->edit_values = OSD_COPY(&tables->pool, float, mesh->edit_values, mesh->edit_value_count);
    tables->edit_value_count = mesh->edit_value_count;
    tables->levels[0] = (osd_level_tables){.struct_size = sizeof(osd_level_tables), .scheme = request->rules.scheme};
    b->shape = &b->whole;
    b->output = request->output_cage != NULL ? &b->split : request->cut.edges != NULL ? &b->cut : &b->whole;
    return tables->edit_values != NULL && osd_faces_build(request, tables) &&
           (request->channel.face_values == NULL || start_channel(b)) && track_loose_vertices(b) &&
           osd_cage_sharpen(&request->mesh->cage, &request->rules, &b->whole.pool, &b->whole.topology) &&
           finish_level(b);
}

static bool build(osd_builder *b) {
    const osd_request *request = b->request;
    osd_tables *tables = b->tables;
    if (!start(b)) return false;
    for (const uint32_t k = osd_first_leap_level(request); tables->k < tables->level_count;) {
        bool ready = tables->k >= k;
        if (ready && follows_whole_mesh(b) && !osd_request_is_for_grids(request) &&
            tables->k + 1 < tables->level_count &&
            !osd_channel_stands_alone(&request->rules, &b->cut.topology, &b->cut.pool, &ready))
            return false;
        if (ready) return osd_request_is_for_grids(request) ? build_grids(b) : build_leap(b);
        if (!step_down(b)) return false;
    }
    return osd_exit_build(b);
}

static uint64_t count_bytes(const osd_tables *t) {
    uint64_t bytes = osd_stencils_bytes(&t->stencils[OSD_VERTEX_DATA]) + osd_leap_bytes(&t->leap, &t->detour) +
                     osd_grids_bytes(&t->grids) + osd_gather_bytes(&t->entry) + osd_gather_bytes(&t->exit) +
                     osd_gather_bytes(&t->seam_copies[OSD_ORDER_EVALUATION]);
    for (uint32_t level = 0; level <= t->k; ++level) bytes += osd_level_bytes(&t->levels[level]);
    return bytes;
}

osd_tables *osd_tables_build(const osd_request *request, osd_progress *progress, osd_level_cursor *last) {
    const osd_pool empty = {.context = progress->context, .progress = progress};
    osd_pool pool = empty;
    osd_tables *tables = OSD_NEW(&pool, osd_tables, 1);
    if (tables == NULL) return NULL;
    *tables = (osd_tables){.pool = pool,
                           .level_pool = empty,
                           .info = {.cage_vertex_count = request->mesh->desc.vertex_count,
                                    .vertex_count = (uint32_t)request->counts[request->level_count].vertices,
                                    .method = OSD_METHOD_LEVELS},
                           .level_count = request->level_count,
                           .varying = request->varying,
                           .tangents = request->tangents,
                           .entry = {.count = request->mesh->desc.vertex_count}};
    /* A split's cut mesh is only numbered, for which the linear rules will do. */
    const osd_rules numbers = {.scheme =
                                   request->rules.scheme == OSD_SCHEME_LOOP ? OSD_SCHEME_LOOP : OSD_SCHEME_BILINEAR};
    osd_builder b = {.request = request,
                     .tables = tables,
                     .progress = progress,
                     .whole = {.rules = request->rules, .pool = empty},
                     .cut = {.rules = numbers, .topology = request->cut.topology, .pool = empty},
                     .split = {.rules = numbers, .topology = *osd_request_cage(request), .pool = empty}};
    const bool done = build(&b) && (last == NULL || request->keeps_levels || fold_into_stencils(tables));
    tables->pool.progress = tables->level_pool.progress = NULL;
    if (done && last != NULL) {
        *last = *b.shape;
        b.shape->pool = empty;
    }
    osd_pool_free(b.whole.pool);
    osd_pool_free(b.cut.pool);
    osd_pool_free(b.split.pool);
    if (done) tables->info.table_bytes = count_bytes(tables);
    if (!done) osd_tables_destroy(tables);
    return done ? tables : NULL;
}
