#include "fit/facet_tree.h"

#include "fit/cpu_tree.h"
#include "fit/points.h"

enum { NODE_FLOATS = 6 * OSD_SIMD_ARITY };

static uint32_t faces_in_a_leaf(const osd_lattice *l) { return OSD_LEAF_TRIANGLES / (l->face_size - 2); }

osd_status osd_facet_tree_prepare(osd_facet_tree *t, osd_pool *pool, const osd_arena *arena,
                                  const osd_index_list *faces) {
    const osd_lattice *l = &t->lattice;
    t->leaves = OSD_NEW(pool, osd_facet_leaf, l->face_count / faces_in_a_leaf(l));
    if (t->leaves == NULL) return OSD_NO_MEMORY(arena->workspace->error);
    for (const uint32_t *face = faces->items; face < faces->items + faces->count; ++face) {
        const uint32_t depth = osd_lattice_depth(l, *face);
        for (uint32_t path = 0; path < 1u << 2 * depth; path += faces_in_a_leaf(l))
            t->leaves[t->leaf_count++] = (osd_facet_leaf){*face, l->first_faces[*face] + path, path, depth, 0};
    }
    uint32_t levels = 0;
    for (uint32_t nodes = t->leaf_count; levels == 0 || nodes > 1; ++levels) {
        if (levels == OSD_TREE_LEVELS)
            return OSD_FAIL(arena->workspace->error, OSD_ERROR_LIMIT, "the cage has too many faces to search");
        nodes = osd_divide_up(nodes, OSD_SIMD_ARITY);
        t->box_starts[levels + 1] = t->box_starts[levels] + (size_t)nodes * NODE_FLOATS;
    }
    t->boxes = OSD_NEW(pool, float, t->box_starts[levels]);
    if (t->boxes == NULL) return OSD_NO_MEMORY(arena->workspace->error);
    for (size_t i = 0; i < t->box_starts[levels]; ++i) t->boxes[i] = INFINITY;
    t->vertex_copy = OSD_TAKE(arena, osd_vec, l->vertex_count);
    t->leaf_copy = OSD_TAKE(arena, osd_facet_leaf, t->leaf_count);
    t->box_copy = OSD_TAKE(arena, float, t->box_starts[levels]);
    const uint64_t corner_count = (uint64_t)l->face_count * l->face_size;
    t->facets = (osd_facets){t->vertex_copy, OSD_TAKE_COPY(arena, uint32_t, l->corners, corner_count), t->leaf_copy,
                             .face_size = l->face_size, .level_count = levels};
    OSD_TRY(arena->workspace->status);
    for (uint32_t level = 0; level < levels; ++level) t->facets.boxes[level] = t->box_copy + t->box_starts[level];
    return OSD_OK;
}

/* By a corner of each leaf, which also gives the surface's extent. */
static osd_status sort_leaves(osd_facet_tree *t, osd_workspace *w, osd_pool *pool) {
    const osd_lattice *l = &t->lattice;
    osd_vec *places = OSD_NEW(pool, osd_vec, t->leaf_count);
    const osd_facet_leaf *unsorted = OSD_COPY(pool, osd_facet_leaf, t->leaves, t->leaf_count);
    const osd_index index = {OSD_SEARCH_TREE, t->leaf_count, places, .order = OSD_NEW(pool, uint32_t, t->leaf_count)};
    if (places == NULL || unsorted == NULL || index.order == NULL) return OSD_NO_MEMORY(w->error);
    for (uint32_t i = 0; i < t->leaf_count; ++i) {
        places[i] = l->vertices[l->corners[(size_t)unsorted[i].first * l->face_size + 2]];
        if (!(osd_length(places[i]) < 1e18f))
            return OSD_FAIL(w->error, OSD_ERROR_INPUT, "the cage's coordinates are too large to square in a float");
    }
    OSD_TRY(osd_cpu_order(w, &index));
    for (uint32_t i = 0; i < t->leaf_count; ++i) t->leaves[i] = unsorted[index.order[i]];
    const osd_points points = osd_points_of(places, t->leaf_count);
    t->extent = osd_extent_of(&points);
    t->facets.over_size = 1 / osd_greater(t->extent.radius, 1e-30f);
    return OSD_OK;
}

/* The four children of a face are about as thick, along their normal, as that face's own sag. A sag goes with the
 * square of the size, so theirs is a quarter of it; 0.4 leaves room for curvature that varies. */
static float sag_of_siblings(const osd_lattice *l, const uint32_t *corners) {
    osd_vec area = {0, 0, 0};
    for (size_t i = 0; i < 4; ++i)
        area = osd_plus(area, osd_area_vector(l->vertices, corners + i * l->face_size, l->face_size));
    const osd_vec normal = osd_unit(area);
    float low = 0, high = 0;
    for (uint32_t i = 1; i < 4 * l->face_size; ++i) {
        const float height = osd_dot(normal, osd_minus(l->vertices[corners[i]], l->vertices[corners[0]]));
        low = osd_lesser(height, low), high = osd_greater(height, high);
    }
    return 0.4f * (high - low);
}

static void bound_leaves(void *tree, uint32_t begin, uint32_t end) {
    const osd_facet_tree *t = tree;
    const osd_lattice *l = &t->lattice;
    const uint32_t corner_count = faces_in_a_leaf(l) * l->face_size;
    for (size_t i = begin; i < end; ++i) {
        const uint32_t *corners = l->corners + (size_t)t->leaves[i].first * l->face_size;
        float sag = 0, *place = t->boxes + i / OSD_SIMD_ARITY * NODE_FLOATS + i % OSD_SIMD_ARITY;
        for (uint32_t k = 0; k < corner_count; k += 4 * l->face_size)
            sag = osd_greater(sag_of_siblings(l, corners + k), sag);
        t->leaves[i].sag = sag;
        osd_box box = osd_box_of(l->vertices[corners[0]]);
        for (uint32_t k = 1; k < corner_count; ++k) box = osd_box_with(box, l->vertices[corners[k]]);
        const float sides[6] = {box.low.x - sag,  box.low.y - sag,  box.low.z - sag,
                                box.high.x + sag, box.high.y + sag, box.high.z + sag};
        for (size_t k = 0; k < 6; ++k) place[k * OSD_SIMD_ARITY] = sides[k];
    }
}

/* To osd_tree_fill_box, the leaves are runs of as many points as a node has children. */
static void bound_nodes(const osd_facet_tree *t) {
    osd_index index = {.count = t->leaf_count * OSD_SIMD_ARITY, .arity = OSD_SIMD_ARITY};
    for (uint32_t level = 0; level < t->facets.level_count; ++level) {
        index.boxes[level] = t->boxes + t->box_starts[level];
        for (uint32_t i = 0; level != 0 && i < 3 * osd_tree_children(&index, level); ++i)
            osd_tree_fill_box(&index, level, i);
    }
}

osd_status osd_facet_tree_load(osd_facet_tree *t, osd_workspace *w, const osd_vec *positions, bool sorts) {
    OSD_TRY(osd_lattice_refine(&t->lattice, positions, true, w->error));
    osd_pool pool = {.context = w->pool.context};
    const osd_status status = sorts ? sort_leaves(t, w, &pool) : OSD_OK;
    osd_pool_free(pool);
    OSD_TRY(status);
    OSD_TRY(osd_cpu_loop(w, t->leaf_count, 1024, bound_leaves, t));
    bound_nodes(t);
    OSD_RUN(w, upload, t->vertex_copy, t->lattice.vertices, t->lattice.vertex_count * sizeof(osd_vec));
    OSD_RUN(w, upload, t->leaf_copy, t->leaves, t->leaf_count * sizeof *t->leaves);
    OSD_RUN(w, upload, t->box_copy, t->boxes, t->box_starts[t->facets.level_count] * sizeof(float));
    return w->status;
}
