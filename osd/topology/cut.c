#include "topology/cut.h"

/* The corners at the start and the end of a corner's edge, in its face. */
static inline void corners_at_ends(const osd_topology *t, uint32_t corner, uint32_t out[2]) {
    const uint32_t end = osd_corner_end(t, corner);
    out[end] = corner;
    out[1 - end] = osd_corner_next(t, corner);
}

void osd_mark_seams(const osd_topology *topology, const uint32_t *values, bool *edges) {
    const osd_topology local = *topology, *t = &local;
    for (uint32_t corner = 0; corner < t->corner_count; ++corner) {
        const uint32_t leading = t->edge_corners[2 * (size_t)t->corner_edges[corner]];
        const uint32_t first[2] = {leading, osd_corner_next(t, leading)};
        uint32_t own[2];
        corners_at_ends(t, corner, own);
        if (values[own[0]] != values[first[0]] || values[own[1]] != values[first[1]])
            edges[t->corner_edges[corner]] = true;
    }
}

void osd_mark_creases(const osd_cage *cage, osd_scheme scheme, bool *edges) {
    for (uint32_t edge = 0; edge < cage->topology.edge_count; ++edge)
        if (scheme == OSD_SCHEME_BILINEAR || cage->topology.edge_sharpness[edge] >= OSD_SHARP ||
            (cage->edge_flags[edge] & OSD_FLAG_NON_MANIFOLD) != 0)
            edges[edge] = true;
}

/* Union-find with path halving, over sets of corners that are each led by their lowest. */
static uint32_t leader_of(uint32_t *leaders, uint32_t corner) {
    while (leaders[corner] != corner) corner = leaders[corner] = leaders[leaders[corner]];
    return corner;
}

static void join(uint32_t *leaders, uint32_t a, uint32_t b) {
    a = leader_of(leaders, a);
    b = leader_of(leaders, b);
    leaders[osd_max(a, b)] = osd_min(a, b);
}

/* Only at a vertex that is opened can corners fall into several runs. */
static void find_runs(const osd_cage *cage, const bool *cuts, const uint32_t *values, uint32_t *lowest, bool *opened,
                      uint32_t *leaders) {
    const osd_topology local = cage->topology, *t = &local;
    for (uint32_t corner = 0; corner < t->corner_count; ++corner) {
        const uint32_t vertex = t->corner_vertices[corner];
        lowest[vertex] = osd_min(lowest[vertex], corner);
        if (cuts[t->corner_edges[corner]])
            opened[vertex] = opened[t->corner_vertices[osd_corner_next(t, corner)]] = true;
        if (values != NULL ? values[corner] != values[lowest[vertex]]
                           : (cage->vertex_flags[vertex] & OSD_FLAG_NON_MANIFOLD) != 0)
            opened[vertex] = true;
    }
    for (uint32_t corner = 0; corner < t->corner_count; ++corner) {
        const uint32_t vertex = t->corner_vertices[corner];
        leaders[corner] = opened[vertex] ? corner : lowest[vertex];
    }
    for (uint32_t corner = 0; corner < t->corner_count; ++corner) {
        const uint32_t edge = t->corner_edges[corner], leading = t->edge_corners[2 * (size_t)edge];
        if (cuts[edge] || leading == corner) continue;
        const uint32_t first[2] = {leading, osd_corner_next(t, leading)};
        uint32_t own[2];
        corners_at_ends(t, corner, own);
        for (uint32_t end = 0; end < 2; ++end)
            if (opened[t->corner_vertices[own[end]]]) join(leaders, own[end], first[end]);
    }
}

static bool make(const osd_cage *cage, const uint32_t *values, osd_pool *scratch, osd_pool *pool, osd_cut *cut) {
    const osd_topology *t = &cage->topology;
    osd_topology *out = &cut->topology;
    uint32_t *lowest = OSD_NEW_NONES(scratch, t->vertex_count), *leaders = OSD_NEW(scratch, uint32_t, t->corner_count);
    bool *opened = OSD_NEW_ZEROED(scratch, bool, t->vertex_count);
    *out = *t;
    out->edge_count = 0;
    out->corner_vertices = OSD_NEW(pool, uint32_t, t->corner_count);
    out->corner_edges = OSD_NEW(pool, uint32_t, t->corner_count);
    if (lowest == NULL || leaders == NULL || opened == NULL || out->corner_vertices == NULL ||
        out->corner_edges == NULL)
        return false;
    find_runs(cage, cut->edges, values, lowest, opened, leaders);
    for (uint32_t corner = 0; corner < t->corner_count; ++corner) {
        const uint32_t leader = leader_of(leaders, corner), vertex = t->corner_vertices[corner];
        const uint32_t edge = t->corner_edges[corner], first = t->edge_corners[2 * (size_t)edge];
        out->corner_vertices[corner] = leader == lowest[vertex] ? vertex
                                       : leader == corner       ? out->vertex_count++
                                                                : out->corner_vertices[leader];
        out->corner_edges[corner] = cut->edges[edge] || first == corner ? out->edge_count++ : out->corner_edges[first];
    }
    out->edge_sharpness = OSD_NEW_ZEROED(pool, float, out->edge_count);
    out->vertex_sharpness = OSD_NEW_ZEROED(pool, float, out->vertex_count);
    if (out->edge_sharpness == NULL || out->vertex_sharpness == NULL) return false;
    for (uint32_t vertex = 0; vertex < t->vertex_count; ++vertex)
        if (lowest[vertex] == OSD_NONE) out->vertex_sharpness[vertex] = OSD_LOCKED;
    return osd_topology_link(out, pool);
}

bool osd_cut_make(const osd_cage *cage, const uint32_t *values, osd_pool *pool, osd_cut *cut) {
    osd_pool scratch = osd_pool_beside(pool);
    const bool done = make(cage, values, &scratch, pool, cut);
    osd_pool_free(scratch);
    return done;
}
