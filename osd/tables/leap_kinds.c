/* Sorts the faces of a level into kinds, and decides which kinds earn a matrix. */
#include "tables/leap_build.h"

#include <stdlib.h>

/* Making a matrix refines a patch of some ten faces, so this bounds set-up by a small multiple of the level tables',
 * whatever the creases. */
enum { FREE_KINDS = 512, FACES_FOR_EACH_KIND = 16, MOST_WEIGHTS = 1 << 28 };

/* A quad starts at the corner that descends from a vertex. Whatever is irregular lies there, so the four turns of a
 * patch become one kind. */
static uint32_t starting_corner(const osd_topology *t, uint32_t face) {
    uint32_t corner = face * t->face_size;
    while (t->face_size == 4 && t->corner_vertices[corner] < t->first_vertex_point) ++corner;
    return corner;
}

static bool repeats_a_vertex(const osd_topology *t, uint32_t face) {
    const uint32_t *v = t->corner_vertices + (size_t)face * t->face_size;
    return v[0] == v[1] || v[0] == v[2] || v[1] == v[2] ||
           (t->face_size == 4 && (v[3] == v[0] || v[3] == v[1] || v[3] == v[2]));
}

/* Leaves each face's key in `face_kinds`, or OSD_NONE if its patch is too large, or does not start with one neighbour
 * for each corner as varying data needs. */
static bool cut_faces(osd_kinds *kinds) {
    const osd_topology *t = kinds->level;
    osd_cutter *cutter = &kinds->cutter;
    uint64_t room = 0; /* each face at a vertex brings fewer new vertices than it has corners */
    for (uint32_t face = 0; face < t->face_count; ++face) {
        const uint32_t others = osd_min(osd_cutter_reach(cutter, face), OSD_MOST_NEIGHBOURS) - t->face_size;
        room += t->face_size + (t->face_size - 1) * others;
    }
    kinds->neighbours = OSD_NEW(&kinds->pool, uint32_t, room);
    if (kinds->neighbours == NULL) return false;
    uint64_t used = 0;
    for (uint32_t face = 0; face < t->face_count; ++face) {
        kinds->face_starts[face] = starting_corner(t, face);
        kinds->face_kinds[face] = OSD_NONE;
        kinds->first_neighbours[face] = used;
        if (osd_cutter_reach(cutter, face) > OSD_MOST_NEIGHBOURS || repeats_a_vertex(t, face)) continue;
        if (!osd_cutter_cut(cutter, &kinds->face_starts[face], 1)) return false;
        if (cutter->vertices.count > OSD_MOST_NEIGHBOURS) continue;
        kinds->face_kinds[face] = osd_cutter_intern(cutter, &kinds->keys, &kinds->pool);
        if (kinds->face_kinds[face] == OSD_NONE) return false;
        for (uint32_t i = 0; i < cutter->vertices.count; ++i) kinds->neighbours[used++] = cutter->vertices.items[i];
    }
    kinds->first_neighbours[t->face_count] = used;
    return true;
}

static int compare_kinds(const void *left, const void *right) {
    const osd_kind *a = left, *b = right;
    if (a->face_count != b->face_count) return a->face_count > b->face_count ? -1 : 1;
    return (a->key > b->key) - (a->key < b->key);
}

static bool rank_kinds(osd_kinds *kinds) {
    const osd_topology *t = kinds->level;
    const uint32_t key_count = kinds->keys.entries.count, rows = osd_matrix_rows(t->face_size, 1u << kinds->depth);
    kinds->kinds = OSD_NEW_ZEROED(&kinds->pool, osd_kind, key_count);
    uint32_t *ranks = OSD_NEW(&kinds->pool, uint32_t, key_count);
    if (kinds->kinds == NULL || ranks == NULL) return false;
    for (uint32_t key = 0; key < key_count; ++key) kinds->kinds[key].key = key;
    for (uint32_t face = 0; face < t->face_count; ++face) {
        if (kinds->face_kinds[face] == OSD_NONE) continue;
        osd_kind *kind = &kinds->kinds[kinds->face_kinds[face]];
        ++kind->face_count;
        kind->neighbour_count = (uint32_t)(kinds->first_neighbours[face + 1] - kinds->first_neighbours[face]);
    }
    qsort(kinds->kinds, key_count, sizeof *kinds->kinds, compare_kinds);
    const uint32_t most_kinds = FREE_KINDS + t->face_count / FACES_FOR_EACH_KIND;
    for (uint32_t rank = 0; rank < key_count; ++rank) {
        const osd_kind *kind = &kinds->kinds[rank];
        ranks[kind->key] = rank;
        if (kind->face_count == 0) continue;
        kinds->wanted_weights += (uint64_t)rows * osd_term_count(kind->neighbour_count);
        if (rank < most_kinds && kinds->wanted_weights <= MOST_WEIGHTS) kinds->kind_count = rank + 1;
    }
    kinds->regular = ranks[0] < kinds->kind_count ? ranks[0] : OSD_NONE;
    for (uint32_t face = 0; face < t->face_count; ++face) {
        const uint32_t key = kinds->face_kinds[face];
        kinds->face_kinds[face] = key == OSD_NONE ? kinds->kind_count : osd_min(ranks[key], kinds->kind_count);
    }
    return true;
}

bool osd_kinds_find(const osd_topology *level, const osd_rules *rules, osd_limit_options limit, uint32_t depth,
                    osd_context *context, osd_kinds *out) {
    *out = (osd_kinds){.pool = {.context = context}, .level = level, .rules = *rules, .limit = limit, .depth = depth};
    out->face_kinds = OSD_NEW(&out->pool, uint32_t, level->face_count);
    out->face_starts = OSD_NEW(&out->pool, uint32_t, level->face_count);
    out->first_neighbours = OSD_NEW(&out->pool, uint64_t, (uint64_t)level->face_count + 1);
    return out->face_kinds != NULL && out->face_starts != NULL && out->first_neighbours != NULL &&
           osd_cutter_init(&out->cutter, level, rules, depth, limit.position || limit.tangents, &out->pool) &&
           osd_intern_regular_patch(&out->keys, &out->pool, out->cells) && cut_faces(out) && rank_kinds(out);
}
