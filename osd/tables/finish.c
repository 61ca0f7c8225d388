/* The last steps of a frame, for tables with a split or a limit. */
#include "tables/build.h"

/* From the axes of a last-level face to those of its location. */
static osd_tangent_rotation face_rotation(const osd_tables *tables, const osd_topology *level, uint32_t face) {
    if (tables->level_count == 0)
        return (osd_tangent_rotation){osd_face_size(level, face) == tables->scheme_face_size ? 1 : 0.5f, 0};
    const osd_face_param where = osd_face_param_of(tables, tables->level_count, face, 1);
    return (osd_tangent_rotation){where.side * (float)where.placement.axis.x, 0};
}

static bool add_limit_rows(osd_builder *b, const uint32_t *corners, osd_gather *gather) {
    osd_tables *tables = b->tables;
    const osd_topology *level = &b->shape->topology;
    osd_limiter limiter;
    osd_limit_rows rows = {.rows = OSD_NEW(&tables->pool, osd_limit_row, (uint64_t)gather->count + 1)};
    if (rows.rows == NULL ||
        !OSD_RESERVE(&tables->pool, rows.rings, corners != NULL ? 2 * (uint64_t)level->corner_count : 0) ||
        !osd_limiter_init(&limiter, level, &b->shape->rules, osd_request_limit(b->request), &b->shape->pool))
        return false;
    for (uint32_t i = 0; i < gather->count; ++i) {
        const uint32_t corner = corners != NULL ? corners[i] : OSD_NONE;
        if (!osd_pass_goes_on(&tables->pool, i)) return false;
        osd_tangent_rotation rotation = {0};
        if (tables->tangents && corner != OSD_NONE)
            rotation = face_rotation(tables, level, osd_corner_face(level, corner));
        if (!osd_limiter_run(&limiter, corner, rotation) || !osd_limit_rows_add(&rows, &limiter, &tables->pool))
            return false;
    }
    osd_limit_rows_finish(&rows, gather);
    return true;
}

/* Each copy of a vertex sums its limit from another corner, and so rounds differently. */
static bool copy_across_exit_seams(osd_builder *b) {
    osd_tables *tables = b->tables;
    uint32_t *firsts = OSD_NEW_NONES(&b->shape->pool, b->shape->topology.vertex_count);
    osd_index_list sources = {0}, targets = {0};
    for (uint32_t vertex = 0; firsts != NULL && vertex < tables->exit.count; ++vertex) {
        uint32_t *first = &firsts[tables->exit.sources[vertex]];
        if (*first == OSD_NONE)
            *first = vertex;
        else if (!OSD_PUSH(&tables->pool, sources, *first) || !OSD_PUSH(&tables->pool, targets, vertex))
            return false;
    }
    tables->seam_copies[OSD_ORDER_EVALUATION] =
        (osd_gather){.sources = sources.items, .targets = targets.items, .count = sources.count};
    return firsts != NULL;
}

bool osd_exit_build(osd_builder *b) {
    osd_tables *tables = b->tables;
    const osd_topology *output = &b->output->topology;
    OSD_ASSERT(output->vertex_count == tables->info.vertex_count); /* as the request counted them */
    const bool has_limit = b->request->limit || b->request->tangents;
    const uint32_t *numbers = output->corner_vertices;
    /* A whole level lives in its level cursor's pool, which is about to go. */
    if (b->output == b->shape && b->request->whole_last_level)
        numbers = OSD_COPY(&tables->pool, uint32_t, numbers, output->corner_count);
    if (numbers == NULL) return false;
    if (tables->level_count != 0)
        tables->numberings[OSD_ORDER_EVALUATION] = (osd_numbering){.corners = numbers, .face_size = output->face_size};
    if (b->output == b->shape && !has_limit) return true;

    uint32_t *corners = OSD_NEW_NONES(&b->shape->pool, output->vertex_count);
    uint32_t *sources = OSD_NEW(&tables->pool, uint32_t, output->vertex_count);
    if (corners == NULL || sources == NULL) return false;
    for (uint32_t corner = 0; corner < output->corner_count; ++corner) {
        if (!osd_pass_goes_on(&tables->pool, corner)) return false;
        corners[numbers[corner]] = corner;
        sources[numbers[corner]] = b->shape->topology.corner_vertices[corner];
    }
    for (uint32_t i = 0; i < tables->loose.count; ++i) sources[tables->loose_output[i]] = tables->loose.sources[i];
    tables->exit = (osd_gather){.sources = sources, .count = output->vertex_count};
    return (!has_limit || add_limit_rows(b, corners, &tables->exit)) &&
           (!b->request->limit || b->output == b->shape || copy_across_exit_seams(b));
}

/* ---- Seam copies ----
 *
 * The faces on two sides of a split reach their common points through different matrices, and so round differently. */

typedef struct seam_copy_lists {
    osd_tables *tables;
    osd_index_list sources[2], targets[2]; /* by osd_order */
} seam_copy_lists;

/* The point `steps` along the edge that starts at a corner of level k. */
static uint32_t point_on_edge(const osd_tables *tables, osd_order order, uint32_t corner, int32_t steps) {
    const osd_numbering *n = &tables->numberings[order];
    const uint32_t size = n->face_size, face = corner / size, above = n->depth - tables->leap.depth;
    const int32_t side = 1 << tables->leap.depth;
    const osd_point from = osd_grid_corner(size, corner % size, side - steps);
    const osd_point to = osd_grid_corner(size, (corner + 1) % size, steps);
    const osd_point at =
        osd_place(osd_place_descendant(size, face, above, side), (osd_point){from.x + to.x, from.y + to.y});
    return osd_map_point(&n->maps[face >> 2 * above], size, 1u << n->depth, at);
}

static bool add_seam_copy(seam_copy_lists *w, uint32_t from, int32_t from_steps, uint32_t to, int32_t to_steps) {
    for (osd_order order = OSD_ORDER_EVALUATION; order <= OSD_ORDER_STABLE; ++order)
        if (!OSD_PUSH(&w->tables->pool, w->sources[order], point_on_edge(w->tables, order, from, from_steps)) ||
            !OSD_PUSH(&w->tables->pool, w->targets[order], point_on_edge(w->tables, order, to, to_steps)))
            return false;
    return true;
}

static bool build_seam_copies(osd_builder *b) {
    const osd_topology *whole = &b->whole.topology, *cut = &b->cut.topology;
    const int32_t side = 1 << b->tables->leap.depth;
    uint32_t *firsts = OSD_NEW_NONES(&b->cut.pool, whole->vertex_count);
    bool *seen = OSD_NEW_ZEROED(&b->cut.pool, bool, cut->vertex_count);
    if (firsts == NULL || seen == NULL) return false;
    seam_copy_lists w = {.tables = b->tables};
    for (uint32_t corner = 0; corner < whole->corner_count; ++corner) {
        uint32_t *first = &firsts[whole->corner_vertices[corner]];
        if (*first == OSD_NONE) *first = corner;
        if (*first != corner && !seen[cut->corner_vertices[corner]] && !add_seam_copy(&w, *first, 0, corner, 0))
            return false;
        seen[cut->corner_vertices[corner]] = true;
        const uint32_t other = whole->edge_corners[2 * (size_t)whole->corner_edges[corner]];
        for (int32_t t = 1; t < side && cut->corner_edges[other] != cut->corner_edges[corner]; ++t)
            if (!add_seam_copy(&w, other, osd_corner_end(whole, corner) != 0 ? side - t : t, corner, t)) return false;
    }
    for (uint32_t order = 0; order < 2; ++order)
        b->tables->seam_copies[order] = (osd_gather){
            .sources = w.sources[order].items, .targets = w.targets[order].items, .count = w.sources[order].count};
    return true;
}

bool osd_loose_finish(osd_builder *b) {
    osd_gather *loose = &b->tables->loose;
    return !b->tables->tangents || loose->count == 0 || add_limit_rows(b, NULL, loose);
}

bool osd_leap_finish(osd_builder *b) { return osd_loose_finish(b) && (b->output == b->shape || build_seam_copies(b)); }
