/* Creating tables, and forecasting them. */
#include "tables/create.h"

#include "tables/build.h"

/* With fewer levels, grids keep as many points as they write, and a leap is the faster in either order. */
enum { LEAST_GRID_DEPTH = 2 };

/* Whether a leap that was not asked for by name may get grids beside it. */
static bool gets_grids_too(const osd_request *request) {
    return request->method == OSD_METHOD_AUTO && osd_first_leap_level(request) < request->level_count &&
           osd_first_grid_level(request) + LEAST_GRID_DEPTH <= request->level_count;
}

bool osd_grids_would_serve(const osd_mesh *mesh, osd_tables_desc desc) {
    osd_request request;
    return osd_request_read(mesh, &desc, &request, NULL) == OSD_OK && gets_grids_too(&request) &&
           osd_grids_suit_plain_data(request.level_count, osd_first_grid_level(&request));
}

static uint64_t faces_at(const osd_request *request, uint32_t level) {
    return request->counts[level].faces < OSD_MAX_ELEMENTS ? request->counts[level].faces : OSD_MAX_ELEMENTS;
}

/* The tables, and an evaluator's room for each level of the stars and the strips. */
static uint64_t grid_bytes(const osd_request *request, uint64_t for_face) {
    const uint32_t k = osd_first_grid_level(request);
    const osd_counts *at = &request->counts[k];
    if (faces_at(request, k) == OSD_MAX_ELEMENTS) return OSD_MAX_ELEMENTS * for_face;
    const uint64_t depth = request->level_count - k, spokes = 2 * at->edges;
    return at->faces * for_face + sizeof(osd_xyz) * ((depth + 1) * (at->vertices + spokes) +
                                                     at->edges * osd_strip_level_start((uint32_t)depth + 1));
}

/* Peak bytes of topology, tables and scratch for each face of the level named; tests/unit/memory.c checks them. */
uint64_t osd_tables_forecast_bytes(const osd_request *request) {
    const uint64_t for_last_level = 112, for_limit = 200, for_leap_level = 900, for_grid_level = 450;
    const uint64_t for_cage_corner = 96, for_cut = request->cut.edges != NULL ? 64 : 0;
    const uint32_t last = request->level_count;
    const bool is_for_grids = osd_request_is_for_grids(request);
    uint64_t bytes = request->counts[0].corners * for_cage_corner;
    if (is_for_grids || gets_grids_too(request)) bytes += grid_bytes(request, for_grid_level + for_cut);
    if (is_for_grids) return bytes;
    uint32_t k = osd_first_leap_level(request);
    if (k + OSD_LEAP_DEPTH == last) ++k; /* it may give up a level */
    const uint64_t for_face = k != last ? for_leap_level : for_last_level + (request->whole_last_level ? for_limit : 0);
    return bytes + faces_at(request, k) * (for_face + for_cut);
}

/* A leap's own order is the faster, unless its faces differ so much that it gave up a level, or many have no matrix. */
static bool prefers_grids(const osd_tables *t, const osd_request *request) {
    enum { DETOUR_SHARE = 16 };
    const uint32_t count = t->leap.tiled_face_count;
    const uint32_t detoured = t->detour.tile_count != 0 ? count - t->detour.tiles[0].first_tiled_face : 0;
    return t->k > osd_first_leap_level(request) || detoured > count / DETOUR_SHARE;
}

static bool add_grids(osd_tables *tables, osd_request request, osd_progress *progress) {
    osd_progress last_report = {progress->context, OSD_STAGE_BUILDING, .from = 1, .to = 1};
    const bool is_preferred = prefers_grids(tables, &request);
    if (!is_preferred && request.level_count <= OSD_SHALLOW_DEPTH) return true; /* no backend would choose them */
    request.method = OSD_METHOD_GRIDS;
    if ((tables->beside = osd_tables_build(&request, &last_report, NULL)) == NULL) {
        progress->cancelled = last_report.cancelled;
        return false;
    }
    if (!is_preferred) return true;
    tables->has_one_order = true;
    osd_pool_give_back(&tables->pool, tables->numberings[OSD_ORDER_EVALUATION].maps);
    tables->numberings[OSD_ORDER_EVALUATION] = tables->numberings[OSD_ORDER_STABLE];
    return true;
}

osd_status osd_tables_from_request(osd_context *context, const osd_request *request, bool estimate_first,
                                   osd_tables **out, osd_error *error) {
    OSD_TRY(osd_request_admit(request, context, estimate_first ? osd_tables_forecast_bytes(request) : 0, error));
    osd_progress progress = {context, OSD_STAGE_BUILDING, .to = 1};
    *out = osd_tables_build(request, &progress, NULL);
    if (*out != NULL &&
        ((*out)->info.method != OSD_METHOD_LEAP || !gets_grids_too(request) || add_grids(*out, *request, &progress)))
        return OSD_OK;
    osd_tables_destroy(*out);
    *out = NULL;
    if (progress.cancelled) return OSD_CANCELLED(error);
    return OSD_FAIL_AT(error, OSD_ERROR_MEMORY, request->mesh->origin.file, 0,
                       "the tables for level %u do not fit in memory, or in the memory limit", request->level_count);
}

osd_status osd_tables_make(osd_context *context, const osd_mesh *mesh, const osd_tables_desc *desc, bool estimate_first,
                           osd_tables **out, osd_error *error) {
    osd_request request;
    OSD_TRY(osd_request_read(mesh, desc, &request, error));
    osd_pool scratch = {.context = context};
    osd_status status = OSD_OK;
    if (osd_request_cut(&request, &scratch))
        status = osd_tables_from_request(context, &request, estimate_first, out, error);
    else
        status = OSD_NO_MEMORY(error);
    osd_pool_free(scratch);
    return status;
}

osd_status osd_tables_create(osd_context *context, const osd_mesh *mesh, const osd_tables_desc *desc, osd_tables **out,
                             osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(context, error);
    OSD_REQUIRE(mesh, error);
    return osd_tables_make(context, mesh, desc, true, out, error);
}

void osd_tables_destroy(osd_tables *tables) {
    if (tables == NULL) return;
    const osd_tables *both[] = {tables->beside, tables};
    for (size_t i = 0; i < OSD_COUNT_OF(both); ++i)
        if (both[i] != NULL) osd_pool_free(both[i]->level_pool), osd_pool_free(both[i]->pool);
}

osd_status osd_tables_forecast(const osd_mesh *mesh, const osd_tables_desc *desc, osd_forecast *out, osd_error *error) {
    OSD_REQUIRE(mesh, error);
    osd_request request;
    OSD_TRY(osd_request_read(mesh, desc, &request, error));
    osd_pool scratch = {.context = mesh->pool.context};
    const bool counted = osd_request_cut(&request, &scratch);
    const osd_counts *last = &request.counts[request.level_count];
    const osd_forecast forecast = {.within_limits = osd_request_within_limits(&request),
                                   .vertex_count = last->vertices,
                                   .face_count = last->faces,
                                   .index_count = last->corners,
                                   .tables_bytes = osd_tables_forecast_bytes(&request),
                                   .reference_bytes = osd_request_reference_bytes(&request, 3)};
    osd_pool_free(scratch);
    if (!counted) return OSD_NO_MEMORY(error);
    return OSD_STRUCT_WRITE(osd_forecast, reference_bytes, &forecast, out, error);
}
