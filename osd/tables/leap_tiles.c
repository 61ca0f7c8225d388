/* Gives every point an owner, packs the faces into tiles, and so fixes the evaluation order. */
#include "tables/leap_build.h"

#include "tables/numbering.h"

enum { MASKS = 256 };

typedef struct pattern {
    uint32_t first, count;
    bool made;
} pattern;

typedef struct layout {
    osd_kinds *kinds;
    const osd_topology *level;
    osd_pool *scratch;
    uint32_t side;
    uint8_t *owned;        /* each face's mask, counted from its starting corner */
    uint32_t *kind_starts; /* into `order`; the detour is the last kind */
    uint32_t *order;       /* faces, by kind and then by mask */
    pattern patterns[MASKS];
    OSD_LIST(osd_tile_point) points;
    OSD_LIST(osd_tile) tiles; /* the detour's come last */
    uint32_t leap_tile_count;
    uint64_t neighbour_count;
} layout;

/* A face's corner i, counted from its starting corner. */
static uint32_t corner_of(const layout *l, uint32_t face, uint32_t i) {
    const uint32_t start = l->kinds->face_starts[face];
    return l->level->face_size == 4 ? (start & ~3u) | ((start + i) & 3) : start + i;
}

static bool sort_by_kind(layout *l) {
    const uint32_t *face_kinds = l->kinds->face_kinds, kind_count = l->kinds->kind_count + 1;
    uint32_t *starts = l->kind_starts = OSD_NEW_ZEROED(l->scratch, uint32_t, kind_count + 2);
    l->order = OSD_NEW(l->scratch, uint32_t, l->level->face_count);
    if (starts == NULL || l->order == NULL) return false;
    for (uint32_t face = 0; face < l->level->face_count; ++face) ++starts[face_kinds[face] + 2];
    for (uint32_t kind = 0; kind < kind_count; ++kind) starts[kind + 2] += starts[kind + 1];
    for (uint32_t face = 0; face < l->level->face_count; ++face) l->order[starts[face_kinds[face] + 1]++] = face;
    return true;
}

static void claim(layout *l, uint32_t face, uint32_t bit, bool *taken) {
    if (!*taken) l->owned[face] |= (uint8_t)(1u << bit);
    *taken = true;
}

/* Each mask splits a kind's tiles, so the fewer the better. Below the cage, the two edges that follow a quad's starting
 * corner cover a closed mesh exactly once, like a pinwheel. The rest goes to the most common kinds, which have faces
 * enough for many masks. */
static bool choose_owners(layout *l) {
    const osd_topology *t = l->level;
    bool *edges = OSD_NEW_ZEROED(l->scratch, bool, t->edge_count);
    bool *vertices = OSD_NEW_ZEROED(l->scratch, bool, t->vertex_count);
    l->owned = OSD_NEW_ZEROED(l->scratch, uint8_t, t->face_count);
    if (edges == NULL || vertices == NULL || l->owned == NULL) return false;
    if (t->face_size == 4 && t->first_vertex_point != 0)
        for (uint32_t face = 0; face < t->face_count; ++face)
            for (uint32_t i = 0; i < 2; ++i) claim(l, face, i, &edges[t->corner_edges[corner_of(l, face, i)]]);
    /* A fold takes the normal of its owner, which is the later triangle as it is without a leap. */
    for (uint32_t corner = t->corner_count; t->face_size == 3 && corner-- != 0;)
        if (osd_corner_is_fold(t, corner)) claim(l, corner / 3, corner % 3, &edges[t->corner_edges[corner]]);
    for (uint32_t at = 0; at < t->face_count; ++at)
        for (uint32_t i = 0; i < t->face_size; ++i) {
            const uint32_t face = l->order[at], corner = corner_of(l, face, i);
            claim(l, face, i, &edges[t->corner_edges[corner]]);
            claim(l, face, OSD_OWNS_CORNER + i, &vertices[t->corner_vertices[corner]]);
        }
    return true;
}

static bool sort_by_mask(layout *l) {
    uint32_t *sorted = OSD_NEW(l->scratch, uint32_t, l->level->face_count);
    if (sorted == NULL) return false;
    for (uint32_t kind = 0; kind <= l->kinds->kind_count; ++kind) {
        const uint32_t begin = l->kind_starts[kind], end = l->kind_starts[kind + 1];
        uint32_t starts[MASKS + 1] = {begin};
        for (uint32_t at = begin; at < end; ++at) ++starts[l->owned[l->order[at]] + 1];
        for (uint32_t mask = 0; mask < MASKS; ++mask) starts[mask + 1] += starts[mask];
        for (uint32_t at = begin; at < end; ++at) sorted[starts[l->owned[l->order[at]]]++] = l->order[at];
    }
    l->order = sorted;
    return true;
}

static void add_point(layout *l, int32_t x, int32_t y) {
    const uint32_t row = osd_matrix_row(l->level->face_size, l->side, (uint32_t)x, (uint32_t)y);
    l->points.items[l->points.count++] = (osd_tile_point){(uint16_t)row, (uint8_t)x, (uint8_t)y};
}

static bool make_pattern(layout *l, uint32_t mask) {
    if (l->patterns[mask].made) return true;
    const uint32_t size = l->level->face_size, first = l->points.count;
    const int32_t side = (int32_t)l->side;
    if (!OSD_RESERVE(l->scratch, l->points, osd_matrix_rows(size, l->side))) return false;
    for (int32_t y = 1; y < side; ++y)
        for (int32_t x = 1; x < (size == 4 ? side : side - y); ++x) add_point(l, x, y);
    for (uint32_t edge = 0; edge < size; ++edge) {
        const osd_point from = osd_grid_corner(size, edge, 1), to = osd_grid_corner(size, (edge + 1) % size, 1);
        for (int32_t t = 0; t < side; ++t)
            if ((mask >> (t == 0 ? OSD_OWNS_CORNER + edge : edge) & 1) != 0)
                add_point(l, from.x * (side - t) + to.x * t, from.y * (side - t) + to.y * t);
    }
    l->patterns[mask] = (pattern){first, l->points.count - first, true};
    return true;
}

static bool pack_kind(layout *l, uint32_t index) {
    const osd_kind kind = index < l->kinds->kind_count ? l->kinds->kinds[index] : (osd_kind){0};
    const uint32_t capacity = osd_min(OSD_TILE_FACES, OSD_TILE_VALUES / (1 + osd_term_count(kind.neighbour_count)));
    for (uint32_t at = l->kind_starts[index], end = l->kind_starts[index + 1]; at < end;) {
        const uint8_t mask = l->owned[l->order[at]];
        uint32_t count = 1;
        while (count < capacity && at + count < end && l->owned[l->order[at + count]] == mask) ++count;
        if (!make_pattern(l, mask)) return false;
        const osd_tile tile = {.first_neighbour = l->neighbour_count,
                               .first_slot = at,
                               .matrix = kind.matrix,
                               .pattern = l->patterns[mask].first,
                               .point_count = (uint16_t)l->patterns[mask].count,
                               .face_count = (uint8_t)count,
                               .neighbour_count = (uint8_t)kind.neighbour_count,
                               .owned = mask,
                               .regular = index == l->kinds->regular};
        if (!OSD_PUSH(l->scratch, l->tiles, tile)) return false;
        l->neighbour_count += (uint64_t)count * kind.neighbour_count;
        at += count;
    }
    return true;
}

/* Full tiles come first in the output, where each of their rows starts on a cache line. */
static uint32_t place_tiles(layout *l) {
    uint32_t next = 0;
    for (uint32_t round = 0; round < 2; ++round)
        for (uint32_t i = 0; i < l->tiles.count; ++i) {
            osd_tile *tile = &l->tiles.items[i];
            const bool full = i < l->leap_tile_count && tile->face_count == OSD_TILE_FACES;
            if (full != (round == 0)) continue;
            tile->first_point = next;
            next += (uint32_t)tile->point_count * tile->face_count;
        }
    return next;
}

/* A GPU hands neighbouring tiles to the same processor. Regular ones wait for memory and the others for arithmetic, so
 * the others are dealt evenly among the first three quarters of the regular ones, the rarest kinds first. */
static void schedule_tiles(const osd_tile *tiles, uint32_t count, osd_tile *out) {
    uint64_t regular_count = 0;
    for (uint32_t i = 0; i < count; ++i) regular_count += tiles[i].regular;
    const uint64_t other_count = count - regular_count;
    uint64_t regular_done = 0, others_done = 0;
    for (const osd_tile *regular = tiles, *other = tiles + count; regular_done + others_done < count; ++out)
        if (others_done < other_count && 3 * others_done * regular_count <= 4 * regular_done * other_count) {
            do --other;
            while (other->regular);
            *out = *other;
            ++others_done;
        } else {
            while (!regular->regular) ++regular;
            *out = *regular++;
            ++regular_done;
        }
}

static bool fill_leap(const layout *l, osd_pool *pool, osd_leap *leap) {
    const osd_kinds *kinds = l->kinds;
    uint32_t *slots = OSD_NEW(pool, uint32_t, l->level->face_count);
    uint32_t *neighbours = OSD_NEW(pool, uint32_t, l->neighbour_count);
    osd_tile *tiles = OSD_NEW(pool, osd_tile, l->leap_tile_count);
    leap->points = OSD_COPY(pool, osd_tile_point, l->points.items, l->points.count);
    if (slots == NULL || neighbours == NULL || tiles == NULL || leap->points == NULL) return false;
    for (uint32_t at = 0; at < l->level->face_count; ++at)
        slots[at] = 4 * l->order[at] + kinds->face_starts[l->order[at]] % l->level->face_size;
    for (uint32_t i = 0; i < l->leap_tile_count; ++i) {
        const osd_tile *tile = &l->tiles.items[i];
        for (uint32_t face = 0; face < tile->face_count; ++face) {
            const uint32_t *own = kinds->neighbours + kinds->first_neighbours[l->order[tile->first_slot + face]];
            for (size_t k = 0; k < tile->neighbour_count; ++k)
                neighbours[tile->first_neighbour + k * tile->face_count + face] = own[k];
        }
    }
    schedule_tiles(l->tiles.items, l->leap_tile_count, tiles);
    leap->tiles = tiles;
    leap->neighbours = neighbours;
    leap->slots = slots;
    leap->tile_count = l->leap_tile_count;
    leap->neighbour_count = l->neighbour_count;
    leap->slot_count = l->level->face_count;
    leap->point_count = l->points.count;
    return true;
}

typedef struct edge_numbers {
    uint32_t first;
    uint8_t spacing, end; /* `end` is where the owner starts */
} edge_numbers;

/* Numbers a face's inside in its map, and the edges and corners it owns in the level's lists. */
static void number_owned(const layout *l, const osd_tile *tile, uint32_t index, osd_face_map *maps, edge_numbers *edges,
                         uint32_t *vertices) {
    const osd_topology *t = l->level;
    const uint32_t face = l->order[tile->first_slot + index], spacing = tile->face_count, side = l->side;
    uint32_t next = tile->first_point + index;
    osd_face_map *map = &maps[face];
    osd_map_set_inside(map, t->face_size, side, next, spacing);
    for (uint32_t turn = l->kinds->face_starts[face] % t->face_size; turn != 0; --turn) {
        const uint32_t x_step = map->x_step; /* (x, y) is (y, side - x) as seen from the next corner */
        map->origin += side * map->y_step;
        map->x_step = 0 - map->y_step;
        map->y_step = x_step;
    }
    next += spacing * (t->face_size == 4 ? (side - 1) * (side - 1) : (side - 1) * (side - 2) / 2);
    for (uint32_t i = 0; i < t->face_size; ++i) {
        const uint32_t corner = corner_of(l, face, i);
        if ((tile->owned >> (OSD_OWNS_CORNER + i) & 1) != 0) {
            vertices[t->corner_vertices[corner]] = next;
            next += spacing;
        }
        if ((tile->owned >> i & 1) != 0) {
            edges[t->corner_edges[corner]] = (edge_numbers){next, tile->face_count, (uint8_t)osd_corner_end(t, corner)};
            next += spacing * (side - 1);
        }
    }
}

static bool make_numbering(const layout *l, osd_pool *pool, osd_numbering *out) {
    const osd_topology *t = l->level;
    osd_face_map *maps = OSD_NEW_ZEROED(pool, osd_face_map, t->face_count);
    edge_numbers *edges = OSD_NEW(l->scratch, edge_numbers, t->edge_count);
    uint32_t *vertices = OSD_NEW(l->scratch, uint32_t, t->vertex_count);
    if (maps == NULL || edges == NULL || vertices == NULL) return false;
    for (uint32_t i = 0; i < l->tiles.count; ++i)
        for (uint32_t index = 0; index < l->tiles.items[i].face_count; ++index)
            number_owned(l, &l->tiles.items[i], index, maps, edges, vertices);
    for (uint32_t face = 0, corner = 0; face < t->face_count; ++face)
        for (uint32_t i = 0; i < t->face_size; ++i, ++corner) {
            const edge_numbers edge = edges[t->corner_edges[corner]];
            maps[face].corners[i] = vertices[t->corner_vertices[corner]];
            osd_map_set_edge(&maps[face], i, l->side, edge.first, edge.spacing, edge.end != osd_corner_end(t, corner));
        }
    *out =
        (osd_numbering){.maps = maps, .map_count = t->face_count, .depth = l->kinds->depth, .face_size = t->face_size};
    return true;
}

bool osd_tiles_build(osd_kinds *kinds, const osd_topology *output, osd_pool *pool, osd_leap *leap, osd_detour *detour,
                     osd_numbering *numbering, uint32_t *point_count) {
    layout l = {.kinds = kinds, .level = output, .scratch = &kinds->pool, .side = 1u << kinds->depth};
    if (!sort_by_kind(&l) || !choose_owners(&l) || !sort_by_mask(&l)) return false;
    for (uint32_t kind = 0; kind <= kinds->kind_count; ++kind) {
        l.leap_tile_count = l.tiles.count;
        if (!pack_kind(&l, kind)) return false;
    }
    *point_count = place_tiles(&l);
    detour->tile_count = l.tiles.count - l.leap_tile_count;
    detour->tiles = OSD_COPY(pool, osd_tile, l.tiles.items + l.leap_tile_count, detour->tile_count);
    return detour->tiles != NULL && fill_leap(&l, pool, leap) && make_numbering(&l, pool, numbering);
}

uint64_t osd_leap_bytes(const osd_leap *leap, const osd_detour *detour) {
    uint64_t bytes =
        sizeof *leap->tiles * (uint64_t)leap->tile_count + sizeof *leap->neighbours * leap->neighbour_count +
        sizeof *leap->weights * (uint64_t)leap->weight_count + sizeof *leap->points * (uint64_t)leap->point_count +
        osd_gather_bytes(&detour->in) + osd_gather_bytes(&detour->out);
    for (uint32_t level = 0; level < leap->depth; ++level) bytes += osd_level_bytes(&detour->levels[level]);
    return bytes;
}
