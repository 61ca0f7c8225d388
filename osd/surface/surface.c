/* Chooses the level whose faces are a surface's first pieces, and builds both. */
#include "surface/build.h"

#include "tables/build.h"
#include "tables/level/edits.h"
#include "topology/channel.h"

/* One level parts the extraordinary vertices. A second makes most locations plain splines, while it is cheap. */
enum { MOST_FACES_FOR_LEVEL_2 = 1 << 18 };

static osd_status check_valences(const osd_request *request, osd_pool *scratch, osd_error *error) {
    const osd_mesh *mesh = request->mesh;
    const osd_topology *t = &mesh->cage.topology;
    const bool linear = request->channel.face_values != NULL && request->channel.interpolation == OSD_UV_ALL;
    if (linear || request->rules.scheme == OSD_SCHEME_BILINEAR) return OSD_OK;
    uint32_t *counts = OSD_NEW_ZEROED(scratch, uint32_t, t->vertex_count);
    if (counts == NULL) return OSD_NO_MEMORY(error);
    for (uint32_t corner = 0; corner < t->corner_count; ++corner) {
        const uint32_t face = osd_corner_face(t, corner);
        if (osd_max(++counts[t->corner_vertices[corner]], osd_face_size(t, face)) <= OSD_MAX_SURFACE_VALENCE) continue;
        osd_blame(error, &mesh->origin, OSD_ITEM_FACE, face,
                  "a surface takes up to %u corners in a face, and as many faces at a vertex", OSD_MAX_SURFACE_VALENCE);
        if (error != NULL) error->status = OSD_ERROR_LIMIT;
        return OSD_ERROR_LIMIT;
    }
    return OSD_OK;
}

static bool list_places(osd_surface *surface) {
    const osd_tables *t = surface->tables;
    const uint32_t count = t->first_places[t->cage_face_count], shift = 2 * (t->level_count - 1);
    uint32_t *places = OSD_NEW(&surface->pool, uint32_t, count);
    for (uint32_t face = 0; places != NULL && face < t->cage_face_count; ++face) {
        const uint32_t first = t->first_places[face], parts = t->first_places[face + 1] - first;
        for (uint32_t i = 0; i < parts; ++i)
            places[first + i] = 2 * (t->first_faces[face] + (i << shift)) + (parts != 1);
    }
    surface->pieces.places = places;
    surface->pieces.place_count = count;
    surface->pieces.level = t->level_count;
    return places != NULL;
}

/* Leaves the surface without tables if its channel needs a deeper level. */
static bool build_at_level(const osd_request *request, osd_progress *progress, osd_surface *surface) {
    osd_level_cursor last = {0};
    bool alone = true;
    surface->tables = osd_tables_build(request, progress, &last);
    bool done = surface->tables != NULL && osd_split_edge_sharpness(&last.topology, &last.rules, &last.pool) &&
                (!last.rules.seams || osd_channel_stands_alone(&last.rules, &last.topology, &last.pool, &alone));
    if (done && alone)
        done = osd_pieces_build(&last.topology, &last.rules, &surface->pool, &surface->pieces) && list_places(surface);
    osd_pool_free(last.pool);
    if (alone) return done;
    osd_tables_destroy(surface->tables);
    surface->tables = NULL;
    return done;
}

static osd_status build(const osd_mesh *mesh, osd_tables_desc desc, bool for_walks, osd_pool *scratch,
                        osd_surface *surface, osd_error *error) {
    osd_request request;
    desc.level_count = OSD_MAX_LEVEL;
    OSD_TRY(osd_request_read(mesh, &desc, &request, error));
    OSD_TRY(check_valences(&request, scratch, error));
    request.whole_last_level = true;
    request.level_count = UINT32_MAX - 1;
    const uint32_t usual = request.counts[2].faces <= MOST_FACES_FOR_LEVEL_2 ? 2 : 1;
    const bool is_unfolded = !for_walks && request.rules.scheme == OSD_SCHEME_CATMARK;
    desc.level_count = osd_max(is_unfolded ? 1 : usual, osd_edits_depth(&request));
    for (; surface->tables == NULL; ++desc.level_count) {
        const uint64_t bytes_for_piece = 400;
        OSD_TRY(osd_request_read(mesh, &desc, &request, error));
        request.whole_last_level = true, request.keeps_levels = desc.level_count == 1 && is_unfolded;
        if (!osd_request_cut(&request, scratch)) return OSD_NO_MEMORY(error);
        const uint64_t faces = request.counts[desc.level_count].faces;
        OSD_TRY(osd_request_admit(&request, scratch->context, bytes_for_piece * (faces & UINT32_MAX), error));
        if (!build_at_level(&request, scratch->progress, surface)) return OSD_NO_MEMORY(error);
    }
    surface->pieces.corner_depth = surface->pieces.level < usual;
    if (surface->pieces.widest <= OSD_MOST_PIECE_SIZE) return OSD_OK;
    return OSD_FAIL_AT(error, OSD_ERROR_LIMIT, mesh->origin.file, 0, "a surface takes up to %d vertices round one face",
                       OSD_MOST_PIECE_SIZE);
}

osd_status osd_surface_build(osd_context *context, const osd_mesh *mesh, const osd_tables_desc *desc, bool for_walks,
                             osd_surface **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(context, error);
    OSD_REQUIRE(mesh, error);
    osd_tables_desc given;
    OSD_TRY(OSD_STRUCT_READ(osd_tables_desc, varying, &given, desc, error));
    const osd_tables_desc used = {.struct_size = sizeof used,
                                  .scheme = given.scheme,
                                  .method = OSD_METHOD_LEVELS,
                                  .boundary = given.boundary,
                                  .creasing = given.creasing,
                                  .triangles = given.triangles,
                                  .channel = given.channel};
    osd_progress progress = {context, OSD_STAGE_BUILDING, .to = 1};
    osd_pool pool = {.context = context, .progress = &progress}, scratch = pool;
    osd_surface *surface = OSD_NEW(&pool, osd_surface, 1);
    if (surface == NULL) return OSD_NO_MEMORY(error);
    *surface = (osd_surface){.pool = pool};
    osd_status status = build(mesh, used, for_walks, &scratch, surface, error);
    if (progress.cancelled) status = OSD_CANCELLED(error);
    surface->pool.progress = NULL;
    osd_pool_free(scratch);
    if (status == OSD_OK)
        *out = surface;
    else
        osd_surface_destroy(surface);
    return status;
}

osd_status osd_surface_create(osd_context *context, const osd_mesh *mesh, const osd_tables_desc *desc,
                              osd_surface **out, osd_error *error) {
    return osd_surface_build(context, mesh, desc, true, out, error);
}

void osd_surface_destroy(osd_surface *surface) {
    if (surface == NULL) return;
    osd_tables_destroy(surface->tables);
    osd_pool_free(surface->pool);
}

osd_status osd_surface_describe(const osd_surface *surface, osd_surface_info *out, osd_error *error) {
    OSD_REQUIRE(surface, error);
    const osd_pieces *p = &surface->pieces;
    const osd_surface_info info = {
        .cage_vertex_count = surface->tables->info.cage_vertex_count,
        .cage_face_count = surface->tables->cage_face_count,
        .face_count = p->place_count,
        .table_bytes = surface->tables->info.table_bytes + sizeof *p->pieces * (uint64_t)p->piece_count +
                       sizeof(uint32_t) * ((uint64_t)p->place_count + p->neighbour_count) +
                       sizeof *p->kinds * (uint64_t)p->kind_count + sizeof *p->links * (uint64_t)p->link_terms,
        .first_faces = surface->tables->first_places};
    return OSD_STRUCT_WRITE(osd_surface_info, first_faces, &info, out, error);
}
