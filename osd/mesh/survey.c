/* Whether a mesh is in pieces that belong together. */
#include "base/interner.h"
#include "mesh/coincident.h"
#include "mesh/prepare.h"

static bool count_pieces(const osd_mesh *mesh, osd_pool *scratch, uint32_t *out) {
    const osd_topology *t = &mesh->cage.topology;
    uint32_t *parents = OSD_NEW(scratch, uint32_t, t->vertex_count);
    if (parents == NULL) return false;
    for (uint32_t vertex = 0; vertex < t->vertex_count; ++vertex) parents[vertex] = vertex;
    for (uint32_t edge = 0; edge < t->edge_count; ++edge)
        osd_set_unite(parents, osd_edge_vertex(t, edge, 0), osd_edge_vertex(t, edge, 1));
    *out = 0;
    for (uint32_t vertex = 0; vertex < t->vertex_count; ++vertex)
        *out += parents[vertex] == vertex && mesh->cage.valences[vertex] != 0;
    return true;
}

static bool is_open(const osd_mesh *mesh, uint32_t edge) { return mesh->cage.edge_flags[edge] == OSD_FLAG_BOUNDARY; }

/* The open edges that lie on an earlier one. Pieces that only touch at a point, or that are closed, have none. */
static bool count_cuts(const osd_mesh *mesh, osd_pool *scratch, uint32_t *out) {
    const osd_topology *t = &mesh->cage.topology;
    uint32_t *groups = NULL; /* in which only the vertices on open edges can merge */
    for (uint32_t edge = 0; edge < t->edge_count; ++edge) {
        if (!is_open(mesh, edge)) continue;
        if (groups == NULL && (groups = OSD_NEW_NONES(scratch, t->vertex_count)) == NULL) return false;
        groups[osd_edge_vertex(t, edge, 0)] = groups[osd_edge_vertex(t, edge, 1)] = 0;
    }
    osd_places places;
    osd_interner seen = {0};
    if (groups == NULL) return true;
    if (!osd_places_find(&mesh->desc, groups, scratch, &places)) return false;
    for (uint32_t edge = 0; places.count != t->vertex_count && edge < t->edge_count; ++edge) {
        if (!is_open(mesh, edge)) continue;
        const uint32_t from = places.of_vertex[osd_edge_vertex(t, edge, 0)],
                       to = places.of_vertex[osd_edge_vertex(t, edge, 1)];
        const uint32_t ends[] = {osd_min(from, to), osd_max(from, to)}, known = seen.entries.count;
        if (osd_intern(&seen, scratch, ends, sizeof ends) == OSD_NONE) return false;
        *out += from != to && seen.entries.count == known;
    }
    return true;
}

bool osd_mesh_warn_if_split(const osd_mesh *mesh, osd_pool *scratch) {
    uint32_t cuts = 0, pieces = 0;
    if (mesh->desc.positions != NULL && !count_cuts(mesh, scratch, &cuts)) return false;
    if (cuts == 0) return true;
    if (!count_pieces(mesh, scratch, &pieces)) return false;
    osd_warn_at(scratch->context, mesh->origin.file, 0,
                "the mesh is split along %u edge%s, in %u piece%s, and is not smoothed across them; --weld joins it",
                cuts, cuts == 1 ? "" : "s", pieces, pieces == 1 ? "" : "s");
    return true;
}

osd_status osd_mesh_survey(osd_context *context, const osd_mesh *mesh, osd_survey_info *out, osd_error *error) {
    OSD_REQUIRE(context, error);
    OSD_REQUIRE(mesh, error);
    osd_pool pool = {.context = context};
    osd_survey_info info = {0};
    osd_places places = {.count = mesh->desc.vertex_count};
    const bool done = count_pieces(mesh, &pool, &info.piece_count) &&
                      (mesh->desc.positions == NULL || osd_places_find(&mesh->desc, NULL, &pool, &places));
    osd_pool_free(pool);
    info.coincident_vertex_count = mesh->desc.vertex_count - places.count;
    if (!done) return OSD_NO_MEMORY(error);
    return OSD_STRUCT_WRITE(osd_survey_info, coincident_vertex_count, &info, out, error);
}
