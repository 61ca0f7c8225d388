/* Chooses the method and the level to leap from, and builds the tables. */
#include "tables/tables.h"

#include "tables/edits.h"
#include "tables/numbering.h"

/* A deeper leap has smaller lists but larger matrices, and more of them. It gives up a level while its matrices would
 * pass a byte for each output vertex, down to a depth where they are small whatever their number. */
enum { SPARE_MATRIX_BYTES = 1 << 21, SHALLOWEST_CHOICE = 2 };
/* Above this many vertices, level k is bound by memory rather than by launches, and level tables are smaller. */
enum { MOST_STENCIL_ROWS = 1 << 19 };

typedef struct builder {
    const osd_request *request;
    osd_tables *tables;
    osd_descent descent;
} builder;

/* The shallowest level that the leap may start from; the last level if there is to be no leap. */
static uint32_t first_leap_level(const osd_request *request) {
    const uint32_t last = request->level_count;
    uint32_t k = osd_max(osd_regular_level(request), osd_edits_depth(request));
    if (last > OSD_LEAP_DEPTH) k = osd_max(k, last - OSD_LEAP_DEPTH);
    const uint32_t least_depth = request->method == OSD_METHOD_AUTO ? 2 : 1;
    return request->method == OSD_METHOD_LEVELS || k + least_depth > last ? last : k;
}

/* Peak bytes of topology, tables and scratch for each face of the level named; tests/unit/memory.c checks them. */
static uint64_t forecast_bytes(const osd_request *request) {
    const uint64_t for_last_level = 112, for_leap_level = 900, for_cage_corner = 96;
    const uint32_t last = request->level_count;
    uint32_t k = first_leap_level(request);
    if (k + OSD_LEAP_DEPTH == last) ++k; /* it may give up a level */
    const osd_counts *counts = &request->counts[k];
    const uint64_t faces = counts->faces < OSD_MAX_ELEMENTS ? counts->faces : OSD_MAX_ELEMENTS;
    return faces * (k == last ? for_last_level : for_leap_level) + request->counts[0].corners * for_cage_corner;
}

static bool apply_edits(builder *b) {
    osd_tables *tables = b->tables;
    osd_level_tables *level = &tables->levels[tables->k];
    level->edit_values = tables->edit_values;
    level->edit_value_count = tables->edit_value_count;
    return osd_edits_apply(b->request, tables->k, &b->descent.topology, &tables->pool, level);
}

static bool step_down(builder *b) {
    osd_tables *tables = b->tables;
    ++tables->k;
    return osd_descend(&b->descent, tables->k == tables->level_count, &tables->level_pool,
                       &tables->levels[tables->k]) &&
           apply_edits(b);
}

static bool track_loose_vertices(builder *b) {
    const osd_cage *cage = &b->request->mesh->cage;
    osd_index_list loose = {0};
    for (uint32_t vertex = 0; vertex < cage->topology.vertex_count; ++vertex)
        if (cage->valences[vertex] == 0 && !OSD_PUSH(&b->tables->pool, loose, vertex)) return false;
    b->descent.tracked = OSD_COPY(&b->tables->pool, uint32_t, loose.items, loose.count);
    b->descent.tracked_count = loose.count;
    b->tables->loose = (osd_gather){.sources = b->descent.tracked, .count = loose.count};
    b->tables->loose_stable = loose.items;
    return b->descent.tracked != NULL;
}

static bool fold_into_stencils(builder *b) {
    osd_tables *tables = b->tables;
    const uint32_t k = tables->k;
    if (k == 0 || b->request->counts[k].vertices > MOST_STENCIL_ROWS) return true;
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

static bool find_kinds(builder *b, osd_kinds *kinds) {
    const osd_request *request = b->request;
    const uint64_t budget = request->counts[request->level_count].vertices + SPARE_MATRIX_BYTES;
    for (;;) {
        const uint32_t depth = request->level_count - b->tables->k;
        if (!osd_sharpness_settle(&b->descent.topology, &request->rules, &b->descent.pool) ||
            !osd_kinds_find(&b->descent.topology, &request->rules, depth, b->tables->pool.context, kinds))
            return false;
        if (depth <= SHALLOWEST_CHOICE || kinds->wanted_weights * sizeof(float) <= budget) return true;
        osd_pool_free(kinds->pool);
        kinds->pool.blocks = NULL;
        if (!step_down(b)) return false;
    }
}

static bool build_leap(builder *b) {
    osd_tables *tables = b->tables;
    osd_kinds kinds = {0};
    bool done = find_kinds(b, &kinds);
    tables->leap = (osd_leap){.depth = kinds.depth, .face_size = tables->info.face_size};
    tables->info.method = OSD_METHOD_LEAP;
    tables->info.leap_levels = kinds.depth;
    tables->info.matrix_count = kinds.kind_count;
    done = done && osd_matrices_build(&kinds, &tables->pool, &tables->leap) &&
           osd_tiles_build(&kinds, &tables->numberings[OSD_ORDER_STABLE], &tables->pool, &tables->leap, &tables->detour,
                           &tables->numberings[OSD_ORDER_EVALUATION], &tables->loose.first_target);
    osd_pool_free(kinds.pool);
    return done && fold_into_stencils(b);
}

static bool list_cage_indices(const osd_topology *cage, osd_tables *tables) {
    uint32_t *indices = OSD_NEW(&tables->pool, uint32_t, cage->corner_count);
    if (indices == NULL) return false;
    tables->cage_indices = indices;
    const osd_face_run *runs = tables->visibility.runs;
    for (const osd_face_run *run = runs; run < runs + tables->visibility.run_count; ++run) {
        const uint32_t end = osd_face_first(cage, run->first_face + (run[1].first_output - run->first_output));
        for (uint32_t corner = osd_face_first(cage, run->first_face); corner < end; ++corner)
            indices[tables->info.index_count++] = cage->corner_vertices[corner];
    }
    return true;
}

static bool build_faces(const osd_request *request, osd_tables *tables) {
    const osd_topology *cage = &request->mesh->cage.topology;
    const uint32_t last = request->level_count;
    uint32_t *first_faces = OSD_NEW(&tables->pool, uint32_t, (uint64_t)cage->face_count + 1);
    if (first_faces == NULL) return false;
    for (uint32_t face = 0; face <= cage->face_count; ++face) {
        const uint32_t first_child = request->rules.scheme == OSD_SCHEME_LOOP ? 4 * face : osd_face_first(cage, face);
        first_faces[face] = last == 0 ? face : first_child << 2 * (last - 1);
    }
    tables->first_faces = first_faces;
    tables->cage_face_count = cage->face_count;
    if (!osd_visibility_build(request, first_faces, &tables->pool, &tables->visibility)) return false;
    tables->info.face_count = tables->visibility.runs[tables->visibility.run_count].first_output;
    if (last == 0) return list_cage_indices(cage, tables);
    tables->info.face_size = osd_scheme_face_size(request->rules.scheme);
    tables->info.index_count = (uint64_t)tables->info.face_count * tables->info.face_size;
    return osd_stable_numbering(request, &tables->pool, &tables->numberings[OSD_ORDER_STABLE]);
}

static bool build(builder *b) {
    const osd_request *request = b->request;
    const osd_mesh_desc *mesh = &request->mesh->desc;
    osd_tables *tables = b->tables;
    tables->edit_values = OSD_COPY(&tables->pool, float, mesh->edit_values, mesh->edit_value_count);
    tables->edit_value_count = mesh->edit_value_count;
    tables->levels[0] = (osd_level_tables){.struct_size = sizeof(osd_level_tables), .scheme = request->rules.scheme};
    if (tables->edit_values == NULL || !build_faces(request, tables) || !track_loose_vertices(b) ||
        !osd_cage_sharpen(&request->mesh->cage, &request->rules, &b->descent.pool, &b->descent.topology) ||
        !apply_edits(b))
        return false;
    for (const uint32_t k = first_leap_level(request); tables->k < k;)
        if (!step_down(b)) return false;
    if (tables->k < tables->level_count) return build_leap(b);
    if (tables->level_count != 0)
        tables->numberings[OSD_ORDER_EVALUATION] =
            (osd_numbering){.corners = b->descent.topology.corner_vertices, .face_size = tables->info.face_size};
    return true;
}

static uint64_t count_bytes(const osd_tables *tables) {
    uint64_t bytes =
        osd_stencils_bytes(&tables->stencils[OSD_VERTEX_DATA]) + osd_leap_bytes(&tables->leap, &tables->detour);
    for (uint32_t level = 0; level <= tables->k; ++level) bytes += osd_level_bytes(&tables->levels[level]);
    return bytes;
}

osd_status osd_tables_create(osd_context *context, const osd_mesh *mesh, const osd_tables_desc *desc, osd_tables **out,
                             osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(context, error);
    OSD_REQUIRE(mesh, error);
    osd_request request;
    OSD_TRY(osd_request_read(mesh, desc, &request, error));
    OSD_TRY(osd_request_admit(&request, context, forecast_bytes(&request), error));

    const osd_pool empty = {.context = context};
    osd_pool pool = empty;
    osd_tables *tables = OSD_NEW(&pool, osd_tables, 1);
    if (tables == NULL) return OSD_NO_MEMORY(error);
    *tables = (osd_tables){.pool = pool,
                           .level_pool = empty,
                           .info = {.cage_vertex_count = mesh->desc.vertex_count,
                                    .vertex_count = (uint32_t)request.counts[request.level_count].vertices,
                                    .method = OSD_METHOD_LEVELS},
                           .level_count = request.level_count,
                           .varying = request.varying};
    builder b = {&request, tables, {.rules = request.rules, .pool = empty}};
    const bool done = build(&b);
    osd_pool_free(b.descent.pool);
    if (!done) {
        osd_tables_destroy(tables);
        return OSD_FAIL_AT(error, OSD_ERROR_MEMORY, mesh->origin.file, 0,
                           "the tables for level %u do not fit in memory, or in the memory limit", request.level_count);
    }
    tables->info.table_bytes = count_bytes(tables);
    *out = tables;
    return OSD_OK;
}

void osd_tables_destroy(osd_tables *tables) {
    if (tables == NULL) return;
    osd_pool_free(tables->level_pool);
    osd_pool_free(tables->pool);
}

osd_status osd_tables_forecast(const osd_mesh *mesh, const osd_tables_desc *desc, osd_forecast *out, osd_error *error) {
    OSD_REQUIRE(mesh, error);
    osd_request request;
    OSD_TRY(osd_request_read(mesh, desc, &request, error));
    const osd_counts *last = &request.counts[request.level_count];
    const osd_forecast forecast = {.within_limits = osd_request_within_limits(&request),
                                   .vertex_count = last->vertices,
                                   .face_count = last->faces,
                                   .index_count = last->corners,
                                   .tables_bytes = forecast_bytes(&request),
                                   .reference_bytes = osd_request_reference_bytes(&request, 3)};
    return OSD_STRUCT_WRITE(osd_forecast, reference_bytes, &forecast, out, error);
}
