#include "topology/cage.h"

#include "topology/sharpness.h"

/* Each pair of vertices has a slot for the first corner on it. An edge's lower vertex keeps a few, which follows the
 * mesh's own locality. The rest go by open addressing, so that a huge valence costs no more than a small one. */
enum { NEAR_SLOTS = 4 };

typedef struct near_slot {
    uint32_t other, corner;
} near_slot;

typedef struct edge_finder {
    const osd_topology *topology;
    near_slot *near;
    uint32_t *slots;
    uint64_t slot_count;
} edge_finder;

/* The slot of the edge between two vertices, which holds OSD_NONE if it is new. The table has 1.5 slots for each
 * corner, so it never fills. The hash multiplies by 2^64 over the golden ratio, and is scaled to the table without a
 * division. */
static uint32_t *find_slot(const edge_finder *finder, uint32_t a, uint32_t b) {
    const osd_topology *t = finder->topology;
    near_slot *near = finder->near + NEAR_SLOTS * (size_t)osd_min(a, b);
    for (uint32_t i = 0; i < NEAR_SLOTS; ++i)
        if (near[i].corner == OSD_NONE || near[i].other == osd_max(a, b)) {
            near[i].other = osd_max(a, b);
            return &near[i].corner;
        }
    const uint64_t hash = ((uint64_t)osd_min(a, b) << 32 | osd_max(a, b)) * 0x9E3779B97F4A7C15u;
    const uint64_t mixed = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15u >> 32;
    for (uint64_t slot = mixed * finder->slot_count >> 32;; slot = slot + 1 == finder->slot_count ? 0 : slot + 1) {
        const uint32_t corner = finder->slots[slot];
        if (corner == OSD_NONE) return &finder->slots[slot];
        const uint32_t from = t->corner_vertices[corner], to = t->corner_vertices[osd_corner_next(t, corner)];
        if ((from == a && to == b) || (from == b && to == a)) return &finder->slots[slot];
    }
}

static bool index_faces(osd_topology *t, osd_pool *pool, const osd_mesh_desc *desc) {
    if (desc->face_size == 3 || desc->face_size == 4) {
        t->face_size = desc->face_size;
        return true;
    }
    t->face_offsets = OSD_NEW(pool, uint32_t, t->face_count + 1);
    t->corner_faces = OSD_NEW(pool, uint32_t, t->corner_count);
    if (t->face_offsets == NULL || t->corner_faces == NULL) return false;
    uint32_t corner = 0;
    for (uint32_t face = 0; face < t->face_count; ++face) {
        if (!osd_pass_goes_on(pool, face)) return false;
        t->face_offsets[face] = corner;
        for (uint32_t i = 0; i < desc->face_sizes[face]; ++i) t->corner_faces[corner++] = face;
    }
    OSD_ASSERT(corner == t->corner_count);
    t->face_offsets[t->face_count] = corner;
    return true;
}

/* Numbers edges in order of first use. An edge with equal ends is never shared, nor is a face's second use of one. */
static bool find_edges(osd_cage *cage, const edge_finder *finder, osd_pool *scratch) {
    osd_topology *t = &cage->topology;
    uint32_t *last_face = OSD_NEW(scratch, uint32_t, t->corner_count);
    if (last_face == NULL) return false;
    for (uint32_t corner = 0; corner < t->corner_count; ++corner) {
        if (!osd_pass_goes_on(scratch, corner)) return false;
        const uint32_t from = t->corner_vertices[corner], to = t->corner_vertices[osd_corner_next(t, corner)];
        const uint32_t face = osd_corner_face(t, corner);
        uint32_t *first = find_slot(finder, from, to);
        uint32_t edge = *first == OSD_NONE ? OSD_NONE : t->corner_edges[*first];
        if (edge != OSD_NONE && from != to && last_face[edge] != face) {
            const bool second_face = (cage->edge_flags[edge] & OSD_FLAG_BOUNDARY) != 0;
            cage->edge_flags[edge] &= (uint8_t)~OSD_FLAG_BOUNDARY;
            if (!second_face || t->corner_vertices[*first] == from) cage->edge_flags[edge] |= OSD_FLAG_NON_MANIFOLD;
        } else {
            const bool repeated = edge != OSD_NONE || from == to;
            if (edge != OSD_NONE)
                cage->edge_flags[edge] |= OSD_FLAG_NON_MANIFOLD;
            else
                *first = corner;
            edge = t->edge_count++;
            cage->edge_flags[edge] = repeated ? OSD_FLAG_BOUNDARY | OSD_FLAG_NON_MANIFOLD : OSD_FLAG_BOUNDARY;
        }
        t->corner_edges[corner] = edge;
        last_face[edge] = face;
    }
    return true;
}

typedef struct vertex_tally {
    uint32_t corners, non_manifold_edges, boundary_edges;
    uint32_t start; /* a corner here; on a boundary, one from which the fan turns inwards */
} vertex_tally;

/* Only for a vertex whose edges are all manifold. */
static uint32_t count_fan(const osd_topology *t, uint32_t start) {
    uint32_t count = 0, corner = start;
    do {
        ++count;
        corner = osd_corner_onwards(t, corner);
    } while (corner != OSD_NONE && corner != start);
    return count;
}

static uint8_t classify_vertex(const osd_topology *t, const vertex_tally *tally, uint32_t valence) {
    if (tally->corners == 0) return OSD_FLAG_PINNED;
    uint8_t flags = tally->corners == 1 ? OSD_FLAG_ONE_FACE : 0;
    if (tally->non_manifold_edges == 0 && count_fan(t, tally->start) == tally->corners) return flags;
    flags |= OSD_FLAG_NON_MANIFOLD;
    /* Sheets that meet along a line keep the crease rule there. */
    const bool on_seam = tally->non_manifold_edges == 2 && tally->boundary_edges == 0 && tally->corners > valence;
    return on_seam ? flags : flags | OSD_FLAG_PINNED;
}

static bool classify_vertices(osd_cage *cage, osd_pool *scratch) {
    const osd_topology *t = &cage->topology;
    vertex_tally *tallies = OSD_NEW_ZEROED(scratch, vertex_tally, t->vertex_count);
    if (tallies == NULL) return false;
    for (uint32_t corner = 0; corner < t->corner_count; ++corner) {
        if (!osd_pass_goes_on(scratch, corner)) return false;
        vertex_tally *tally = &tallies[t->corner_vertices[corner]];
        if (tally->corners++ == 0 || (cage->edge_flags[t->corner_edges[corner]] & OSD_FLAG_BOUNDARY) != 0)
            tally->start = corner;
    }
    for (uint32_t edge = 0; edge < t->edge_count; ++edge)
        for (uint32_t end = 0; end < 2; ++end) {
            if (!osd_pass_goes_on(scratch, edge)) return false;
            const uint32_t vertex = osd_edge_vertex(t, edge, end);
            ++cage->valences[vertex];
            tallies[vertex].boundary_edges += (cage->edge_flags[edge] & OSD_FLAG_BOUNDARY) != 0;
            tallies[vertex].non_manifold_edges += (cage->edge_flags[edge] & OSD_FLAG_NON_MANIFOLD) != 0;
        }
    for (uint32_t vertex = 0; vertex < t->vertex_count; ++vertex) {
        if (!osd_pass_goes_on(scratch, vertex)) return false;
        cage->vertex_flags[vertex] = classify_vertex(t, &tallies[vertex], cage->valences[vertex]);
        cage->most_corners_at_vertex = osd_max(cage->most_corners_at_vertex, tallies[vertex].corners);
    }
    return true;
}

static bool apply_tags(osd_cage *cage, osd_pool *pool, const edge_finder *finder, const osd_mesh_desc *desc,
                       uint32_t *stray_crease) {
    osd_topology *t = &cage->topology;
    t->edge_sharpness = OSD_NEW_ZEROED(pool, float, t->edge_count);
    t->vertex_sharpness = OSD_NEW_ZEROED(pool, float, t->vertex_count);
    cage->holes = OSD_NEW_ZEROED(pool, bool, t->face_count);
    if (t->edge_sharpness == NULL || t->vertex_sharpness == NULL || cage->holes == NULL) return false;
    for (uint32_t i = 0; i < desc->crease_count; ++i) {
        const uint32_t corner = *find_slot(finder, desc->creases[i].from, desc->creases[i].to);
        if (corner == OSD_NONE)
            *stray_crease = osd_min(*stray_crease, i);
        else
            t->edge_sharpness[t->corner_edges[corner]] = osd_sharpness_clamp(desc->creases[i].sharpness);
    }
    for (uint32_t i = 0; i < desc->sharp_vertex_count; ++i)
        t->vertex_sharpness[desc->sharp_vertices[i].vertex] = osd_sharpness_clamp(desc->sharp_vertices[i].sharpness);
    for (uint32_t i = 0; i < desc->hole_count; ++i) cage->holes[desc->holes[i]] = true;
    return true;
}

bool osd_cage_build(osd_cage *cage, osd_pool *pool, const osd_mesh_desc *desc, uint32_t corner_count,
                    uint32_t *stray_crease) {
    osd_topology *t = &cage->topology;
    *t = (osd_topology){
        .vertex_count = desc->vertex_count, .face_count = desc->face_count, .corner_count = corner_count};
    osd_pool scratch = osd_pool_beside(pool);
    edge_finder finder = {.topology = t, .slot_count = (uint64_t)corner_count * 3 / 2};
    finder.slots = OSD_NEW_NONES(&scratch, finder.slot_count);
    finder.near = osd_pool_take_filled(&scratch, NEAR_SLOTS * (uint64_t)t->vertex_count, sizeof(near_slot), 0xFF);
    t->corner_vertices = OSD_COPY(pool, uint32_t, desc->face_vertices, corner_count);
    t->corner_edges = OSD_NEW(pool, uint32_t, corner_count);
    cage->edge_flags = OSD_NEW(pool, uint8_t, corner_count);
    cage->vertex_flags = OSD_NEW(pool, uint8_t, t->vertex_count);
    cage->valences = OSD_NEW_ZEROED(pool, uint32_t, t->vertex_count);
    const bool done = finder.slots != NULL && finder.near != NULL && t->corner_vertices != NULL &&
                      t->corner_edges != NULL && cage->edge_flags != NULL && cage->vertex_flags != NULL &&
                      cage->valences != NULL && index_faces(t, pool, desc) && find_edges(cage, &finder, &scratch) &&
                      osd_topology_link(t, pool) && classify_vertices(cage, &scratch) &&
                      apply_tags(cage, pool, &finder, desc, stray_crease);
    osd_pool_free(scratch);
    return done;
}

bool osd_cage_sharpen(const osd_cage *cage, const osd_rules *rules, osd_pool *pool, osd_topology *out) {
    *out = cage->topology;
    out->edge_sharpness = OSD_COPY(pool, float, out->edge_sharpness, out->edge_count);
    out->vertex_sharpness = OSD_COPY(pool, float, out->vertex_sharpness, out->vertex_count);
    if (out->edge_sharpness == NULL || out->vertex_sharpness == NULL) return false;
    const uint32_t pins = OSD_FLAG_PINNED | (rules->boundary == OSD_BOUNDARY_CORNER ? OSD_FLAG_ONE_FACE : 0);
    for (uint32_t edge = 0; edge < out->edge_count; ++edge)
        if (cage->edge_flags[edge] != 0) out->edge_sharpness[edge] = OSD_LOCKED;
    for (uint32_t vertex = 0; vertex < out->vertex_count; ++vertex)
        if ((cage->vertex_flags[vertex] & pins) != 0) out->vertex_sharpness[vertex] = OSD_LOCKED;
    return true;
}

bool *osd_cage_holes(const osd_cage *cage, const osd_rules *rules, osd_pool *pool) {
    const osd_topology *t = &cage->topology;
    bool *holes = OSD_COPY(pool, bool, cage->holes, t->face_count);
    if (holes == NULL || rules->boundary != OSD_BOUNDARY_NONE || rules->scheme == OSD_SCHEME_BILINEAR) return holes;
    bool *exposed = OSD_NEW_ZEROED(pool, bool, t->vertex_count);
    if (exposed == NULL) return NULL;
    for (uint32_t edge = 0; edge < t->edge_count; ++edge)
        if ((cage->edge_flags[edge] & OSD_FLAG_BOUNDARY) != 0 && t->edge_sharpness[edge] < OSD_SHARP)
            exposed[osd_edge_vertex(t, edge, 0)] = exposed[osd_edge_vertex(t, edge, 1)] = true;
    for (uint32_t corner = 0; corner < t->corner_count; ++corner)
        if (exposed[t->corner_vertices[corner]]) holes[osd_corner_face(t, corner)] = true;
    osd_pool_give_back(pool, exposed);
    return holes;
}
