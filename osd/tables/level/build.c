#include "tables/level/level.h"

#include "topology/refine.h"

static osd_face_layout choose_face_layout(const osd_topology *t) {
    if (t->face_size != 0) return t->face_size == 4 ? OSD_FACES_QUADS : OSD_FACES_TRI_QUADS;
    for (uint32_t face = 0; face < t->face_count; ++face)
        if (osd_face_size(t, face) > 4) return OSD_FACES_GENERAL;
    return OSD_FACES_TRI_QUADS;
}

static bool build_faces(const osd_topology *t, osd_pool *pool, osd_level_tables *out) {
    out->face_rows = t->face_count;
    out->face_layout = choose_face_layout(t);
    if (out->face_layout == OSD_FACES_TRI_QUADS) {
        out->F_IT_count = 4 * t->face_count;
        uint32_t *indices = OSD_NEW_NONES(pool, out->F_IT_count);
        for (uint32_t face = 0; indices != NULL && face < t->face_count; ++face)
            for (uint32_t i = 0; i < osd_face_size(t, face); ++i)
                indices[4 * (size_t)face + i] = t->corner_vertices[osd_face_first(t, face) + i];
        out->F_IT = indices;
        return indices != NULL;
    }
    out->F_IT_count = t->corner_count;
    out->F_IT = OSD_COPY(pool, uint32_t, t->corner_vertices, t->corner_count);
    if (out->F_IT == NULL || out->face_layout == OSD_FACES_QUADS) return out->F_IT != NULL;
    osd_face_row *rows = OSD_NEW(pool, osd_face_row, t->face_count);
    for (uint32_t face = 0; rows != NULL && face < t->face_count; ++face)
        rows[face] = (osd_face_row){osd_face_first(t, face), osd_face_size(t, face)};
    out->F_ITa = rows;
    return rows != NULL;
}

/* The smooth rule's side weight, blended towards the midpoint's 0. The 0.47 beside a triangle is OpenSubdiv's
 * CATMARK_SMOOTH_TRI_EDGE_WEIGHT, in sdc/catmarkScheme.h. */
static float side_weight(const osd_topology *t, const osd_rules *rules, uint32_t edge, const uint32_t sides[2]) {
    float weight = osd_smooth_side_weight(rules->scheme);
    if (rules->scheme == OSD_SCHEME_CATMARK && rules->triangles == OSD_TRIANGLES_SMOOTH) {
        const float beside_triangle = 0.47f;
        weight = 0.5f * ((osd_face_size(t, sides[0]) == 3 ? beside_triangle : weight) +
                         (osd_face_size(t, sides[1]) == 3 ? beside_triangle : weight));
    }
    return weight * (1 - osd_edge_midpoint_share(t, edge));
}

/* A boundary edge repeats its one side, with weight 0. Every index is then safe to load, and the kernel needs no
 * branch. */
static bool build_edges(const osd_topology *t, const osd_children *points, const osd_rules *rules, osd_pool *pool,
                        osd_level_tables *out) {
    osd_edge_row *rows = OSD_NEW(pool, osd_edge_row, t->edge_count);
    osd_edge_weights *weights = OSD_NEW(pool, osd_edge_weights, t->edge_count);
    if (rows == NULL || weights == NULL) return false;
    for (uint32_t edge = 0; edge < t->edge_count; ++edge) {
        if (!osd_pass_goes_on(pool, edge)) return false;
        const uint32_t *pair = &t->edge_corners[2 * (size_t)edge];
        const uint32_t index = points->edge_points[edge] - points->face_points;
        osd_edge_row *row = &rows[index];
        for (uint32_t i = 0; i < 2; ++i) {
            const uint32_t corner = pair[i] != OSD_NONE ? pair[i] : pair[0];
            row->ends[i] = osd_edge_vertex(t, edge, i);
            row->sides[i] = rules->scheme == OSD_SCHEME_LOOP ? t->corner_vertices[osd_corner_previous(t, corner)]
                                                             : osd_corner_face(t, corner);
        }
        weights[index] = osd_edge_weights_of(side_weight(t, rules, edge, row->sides));
        OSD_ASSERT(pair[1] != OSD_NONE || weights[index].side == 0);
    }
    out->edge_rows = t->edge_count;
    out->smooth_edge_rows = points->smooth_edges;
    out->E_IT = rows;
    out->E_W = weights;
    return true;
}

static bool has_ring(const osd_children *points, uint32_t row) {
    return row < points->smooth_vertices || points->sharp_rules[row - points->smooth_vertices].has_smooth_part;
}

/* A vertex with a smooth part is inside a manifold, so each of its corners brings one neighbour and one face. */
static bool build_rings(const osd_topology *t, const osd_children *points, osd_vertex_row *rows, osd_pool *pool,
                        osd_level_tables *out) {
    const uint32_t first_point = points->face_points + t->edge_count, width = out->scheme == OSD_SCHEME_LOOP ? 1 : 2;
    for (uint32_t corner = 0; corner < t->corner_count; ++corner)
        ++rows[points->vertex_points[t->corner_vertices[corner]] - first_point].valence;
    for (uint32_t row = 0; row < t->vertex_count; ++row) {
        rows[row].offset = out->V_IT_count;
        if (has_ring(points, row)) out->V_IT_count += width * rows[row].valence;
        rows[row].valence = 0;
    }
    uint32_t *rings = OSD_NEW(pool, uint32_t, out->V_IT_count);
    if (rings == NULL) return false;
    for (uint32_t corner = 0; corner < t->corner_count; ++corner) {
        if (!osd_pass_goes_on(pool, corner)) return false;
        const uint32_t row = points->vertex_points[t->corner_vertices[corner]] - first_point;
        if (!has_ring(points, row)) continue;
        uint32_t *entry = &rings[rows[row].offset + width * rows[row].valence++];
        entry[0] = t->corner_vertices[osd_corner_next(t, corner)];
        if (width == 2) entry[1] = osd_corner_face(t, corner);
    }
    out->V_IT = rings;
    return true;
}

static bool build_vertices(const osd_topology *t, const osd_children *points, osd_pool *pool, osd_level_tables *out) {
    osd_vertex_row *rows = OSD_NEW(pool, osd_vertex_row, t->vertex_count);
    float *shares = OSD_NEW_ZEROED(pool, float, t->vertex_count);
    if (rows == NULL || shares == NULL) return false;
    for (uint32_t vertex = 0; vertex < t->vertex_count; ++vertex) {
        if (!osd_pass_goes_on(pool, vertex)) return false;
        const uint32_t row = points->vertex_points[vertex] - points->face_points - t->edge_count;
        rows[row] = (osd_vertex_row){.parent = vertex, .crease = {vertex, vertex}};
        if (row < points->smooth_vertices) continue;
        const osd_sharp_rule *rule = &points->sharp_rules[row - points->smooth_vertices];
        for (uint32_t i = 0; i < 2 && rule->edge_ends[i] != OSD_NONE; ++i)
            rows[row].crease[i] = osd_edge_vertex(t, rule->edge_ends[i] / 2, 1 - rule->edge_ends[i] % 2);
        shares[row] = rule->crease_share;
    }
    out->vertex_rows = t->vertex_count;
    out->V_ITa = rows;
    out->V_W = shares;
    if (out->scheme == OSD_SCHEME_BILINEAR) return true;
    out->smooth_vertex_rows = points->smooth_vertices;
    return build_rings(t, points, rows, pool, out);
}

static bool build_tables(const osd_topology *t, const osd_children *points, const osd_rules *rules, osd_pool *pool,
                         osd_level_tables *out) {
    *out = (osd_level_tables){.struct_size = sizeof *out, .scheme = rules->scheme};
    return (rules->scheme == OSD_SCHEME_LOOP || build_faces(t, pool, out)) &&
           build_edges(t, points, rules, pool, out) && build_vertices(t, points, pool, out);
}

bool osd_refine_level(osd_level_cursor *cursor, bool last, osd_pool *pool, osd_level_tables *out) {
    const osd_rules *rules = &cursor->rules;
    osd_topology *parent = &cursor->topology, child = {0};
    OSD_ASSERT(parent->edge_corners != NULL); /* it was not made as a last level */
    osd_pool child_pool = osd_pool_beside(pool);
    osd_children points;
    const bool done = osd_split_edge_sharpness(parent, rules, &cursor->pool) &&
                      osd_children_number(parent, rules, &cursor->pool, &points) &&
                      (out == NULL || build_tables(parent, &points, rules, pool, out)) &&
                      osd_refine_faces(parent, &points, rules->scheme, last ? pool : &child_pool, &child) &&
                      (last || osd_refine_edges(parent, &points, rules->scheme, &child_pool, &child));
    for (uint32_t i = 0; done && i < cursor->tracked_count; ++i)
        cursor->tracked[i] = points.vertex_points[cursor->tracked[i]];
    osd_pool_free(cursor->pool);
    cursor->pool = child_pool;
    cursor->topology = child;
    return done;
}

uint64_t osd_level_bytes(const osd_level_tables *t) {
    return (t->F_ITa != NULL ? sizeof *t->F_ITa * (uint64_t)t->face_rows : 0) +
           sizeof(uint32_t) * ((uint64_t)t->F_IT_count + t->V_IT_count) +
           (sizeof *t->E_IT + sizeof *t->E_W) * (uint64_t)t->edge_rows +
           (sizeof *t->V_ITa + sizeof *t->V_W) * (uint64_t)t->vertex_rows + sizeof *t->edits * (uint64_t)t->edit_rows;
}
