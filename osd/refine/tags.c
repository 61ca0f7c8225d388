#include "refine/tags.h"

#include "base/interner.h"
#include "tables/level/edits.h"
#include "topology/refine.h"

typedef OSD_LIST(osd_crease) crease_list;

/* A level, and the stable number of each of its vertices; NULL for the cage, which keeps its own. */
typedef struct level {
    osd_topology topology;
    uint32_t *numbers;
} level;

static uint32_t number_of(const level *l, uint32_t vertex) { return l->numbers != NULL ? l->numbers[vertex] : vertex; }

/* At level 1 the stable order is the cage's vertices, a point for each edge, and then one for each face. */
static bool step_down(const osd_request *request, osd_pool *pool, level *l) {
    osd_topology parent = l->topology;
    osd_children points;
    if (!osd_split_edge_sharpness(&parent, &request->rules, pool) ||
        !osd_children_number(&parent, &request->rules, pool, &points) ||
        !osd_refine_faces(&parent, &points, request->rules.scheme, pool, &l->topology) ||
        !osd_refine_edges(&parent, &points, request->rules.scheme, pool, &l->topology) ||
        (l->numbers = OSD_NEW(pool, uint32_t, l->topology.vertex_count)) == NULL)
        return false;
    for (uint32_t i = 0; i < parent.vertex_count; ++i) l->numbers[points.vertex_points[i]] = i;
    for (uint32_t i = 0; i < parent.edge_count; ++i) l->numbers[points.edge_points[i]] = parent.vertex_count + i;
    for (uint32_t i = 0; i < points.face_points; ++i) l->numbers[i] = parent.vertex_count + parent.edge_count + i;
    return true;
}

/* A tag on a boundary does nothing, but at level 0 it is kept as the user gave it. */
static bool make_level(const osd_request *request, osd_pool *pool, level *l) {
    const osd_topology *given = &request->mesh->cage.topology;
    osd_level_tables unused;
    if (!osd_cage_sharpen(&request->mesh->cage, &request->rules, pool, &l->topology) ||
        !osd_edits_apply(request, 0, &l->topology, pool, &unused))
        return false;
    if (request->level_count != 0)
        return step_down(request, pool, l) && osd_edits_apply(request, 1, &l->topology, pool, &unused);
    for (uint32_t i = 0; i < given->edge_count; ++i)
        if (l->topology.edge_sharpness[i] == OSD_LOCKED) l->topology.edge_sharpness[i] = given->edge_sharpness[i];
    for (uint32_t i = 0; i < given->vertex_count; ++i)
        if (l->topology.vertex_sharpness[i] == OSD_LOCKED) l->topology.vertex_sharpness[i] = given->vertex_sharpness[i];
    return true;
}

static uint32_t intern_edge(osd_interner *edges, osd_pool *pool, uint32_t a, uint32_t b) {
    return osd_intern(edges, pool, (const uint32_t[]){osd_min(a, b), osd_max(a, b)}, 2 * sizeof a);
}

/* An edge whose faces are all holes is not in the result. */
static bool drop_hidden(const osd_mesh_desc *result, osd_pool *pool, crease_list *creases) {
    osd_interner edges = {0};
    const uint32_t *ring = result->face_vertices;
    for (uint32_t face = 0; face < result->face_count; ring += osd_desc_face_size(result, face++))
        for (uint32_t i = 0, size = osd_desc_face_size(result, face); i < size; ++i)
            if (intern_edge(&edges, pool, ring[i], ring[(i + 1) % size]) == OSD_NONE) return false;
    const uint32_t visible = edges.entries.count, count = creases->count;
    creases->count = 0;
    for (uint32_t i = 0; i < count; ++i) {
        const uint32_t edge = intern_edge(&edges, pool, creases->items[i].from, creases->items[i].to);
        if (edge == OSD_NONE) return false;
        if (edge < visible) creases->items[creases->count++] = creases->items[i];
    }
    return true;
}

/* Locked edges and vertices will be found again from the faces. */
static bool is_tagged(float sharpness) { return sharpness > 0 && sharpness != OSD_LOCKED; }

static bool list_tags(const osd_request *request, osd_pool *scratch, osd_pool *pool, osd_mesh_desc *result) {
    level l = {0};
    crease_list creases = {0};
    OSD_LIST(osd_sharp_vertex) corners = {0};
    if (!make_level(request, scratch, &l)) return false;
    const osd_topology *t = &l.topology;
    for (uint32_t edge = 0; edge < t->edge_count; ++edge) {
        const osd_crease crease = {number_of(&l, osd_edge_vertex(t, edge, 0)),
                                   number_of(&l, osd_edge_vertex(t, edge, 1)), t->edge_sharpness[edge]};
        if (is_tagged(crease.sharpness) && !OSD_PUSH(pool, creases, crease)) return false;
    }
    for (uint32_t vertex = 0; vertex < t->vertex_count; ++vertex) {
        const osd_sharp_vertex corner = {number_of(&l, vertex), t->vertex_sharpness[vertex]};
        if (is_tagged(corner.sharpness) && !OSD_PUSH(pool, corners, corner)) return false;
    }
    if (creases.count != 0 && result->face_count != t->face_count && !drop_hidden(result, scratch, &creases))
        return false;
    result->creases = creases.items, result->crease_count = creases.count;
    result->sharp_vertices = corners.items, result->sharp_vertex_count = corners.count;
    return true;
}

osd_status osd_inherit_tags(const osd_mesh *cage, const osd_tables_desc *rules, osd_pool *pool, osd_mesh_desc *result,
                            osd_error *error) {
    const osd_mesh_desc *d = &cage->desc;
    if (rules->level_count > 1 || rules->split != OSD_SPLIT_NONE || cage->part_count != 1 || result->face_count == 0)
        return OSD_OK;
    osd_request request;
    OSD_TRY(osd_request_read(cage, rules, &request, error));
    request.whole_last_level = true;
    /* The faces that OSD_BOUNDARY_NONE drops have gone, and it would drop more. */
    result->boundary = request.rules.boundary == OSD_BOUNDARY_CORNER ? OSD_BOUNDARY_CORNER : OSD_BOUNDARY_EDGE;
    result->creasing = request.rules.creasing, result->triangles = request.rules.triangles;
    result->uv_interpolation =
        rules->channel.interpolation != OSD_UV_DEFAULT ? rules->channel.interpolation : d->uv_interpolation;
    if (d->crease_count == 0 && d->sharp_vertex_count == 0 && d->edit_count == 0) return OSD_OK;
    osd_pool scratch = osd_pool_beside(pool);
    const bool listed = list_tags(&request, &scratch, pool, result);
    osd_pool_free(scratch);
    return listed ? OSD_OK : OSD_NO_MEMORY(error);
}
