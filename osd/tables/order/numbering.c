#include "tables/order/numbering.h"

#include <string.h>

uint32_t osd_regular_level(const osd_request *request) {
    return request->mesh->cage.topology.face_size != osd_scheme_face_size(request->rules.scheme);
}

/* The first point inside is (1, 1), and a quad has side - 1 in each row. */
void osd_map_set_inside(osd_face_map *map, uint32_t face_size, uint32_t side, uint32_t first, uint32_t spacing) {
    map->x_step = spacing;
    map->y_step = (side - 1) * spacing;
    map->origin = first - map->x_step - map->y_step;
    map->bend = face_size == 3 ? spacing : 0;
}

void osd_map_set_edge(osd_face_map *map, uint32_t edge, uint32_t side, uint32_t first, uint32_t spacing, bool against) {
    map->edge_steps[edge] = against ? 0 - spacing : spacing;
    map->edge_origins[edge] = against ? first + (side - 1) * spacing : first - spacing;
}

/* The edge of a quad's grid that two of its points both lie on, or OSD_NONE. */
static uint32_t edge_through(osd_point a, osd_point b, int32_t side) {
    if (a.y == b.y) return a.y == 0 ? 0 : a.y == side ? 2 : OSD_NONE;
    return a.x == 0 ? 3 : a.x == side ? 1 : OSD_NONE;
}

osd_face_map osd_map_of_part(const osd_face_map *whole, uint32_t whole_side, osd_placement p, uint32_t side) {
    osd_face_map map = {0};
    const uint32_t x = (uint32_t)p.origin.x, y = (uint32_t)p.origin.y, dx = (uint32_t)p.axis.x, dy = (uint32_t)p.axis.y;
    map.origin = whole->origin + x * whole->x_step + y * whole->y_step;
    map.x_step = dx * whole->x_step + dy * whole->y_step;
    map.y_step = dx * whole->y_step - dy * whole->x_step;
    const uint32_t inner_steps[4] = {map.x_step, map.y_step, 0 - map.x_step, 0 - map.y_step};
    uint32_t inner_origin = map.origin;
    osd_point from = p.origin;
    for (uint32_t edge = 0; edge < 4; inner_origin += side * inner_steps[edge++]) {
        const osd_point to = osd_place(p, osd_grid_corner(4, (edge + 1) % 4, (int32_t)side));
        const uint32_t outer = edge_through(from, to, (int32_t)whole_side);
        map.corners[edge] = osd_map_point(whole, 4, whole_side, from);
        map.edge_origins[edge] = inner_origin, map.edge_steps[edge] = inner_steps[edge];
        if (outer != OSD_NONE) { /* both run anticlockwise, and so the same way */
            const uint32_t along = (uint32_t)(outer % 2 == 0 ? from.x : from.y),
                           skipped = outer < 2 ? along : whole_side - along;
            map.edge_steps[edge] = whole->edge_steps[outer];
            map.edge_origins[edge] = whole->edge_origins[outer] + skipped * whole->edge_steps[outer];
        }
        from = to;
    }
    return map;
}

enum { FACES_IN_TASK = 1024 };

typedef struct stable_layout {
    const osd_topology *cage;
    osd_face_map *maps;
    bool has_children; /* the maps are those of level 1 */
    uint32_t side;
    uint32_t first_face; /* of the member in hand */
    uint32_t next;       /* the first number of the next face's inside */
    /* From a cage's numbers to those of the member in hand. Sums wrap. A cut's copies follow the uncut vertices. */
    uint32_t uncut_count, vertex_shift, copy_shift, edge_origin;
    uint32_t copies_end, edges_end; /* of the members so far */
} stable_layout;

static uint32_t vertex_number(const stable_layout *layout, uint32_t corner) {
    const uint32_t vertex = layout->cage->corner_vertices[corner];
    return vertex + (vertex < layout->uncut_count ? layout->vertex_shift : layout->copy_shift);
}

/* Edges and copies are numbered as the faces meet them, so each member has a range of both. */
static void begin_member(stable_layout *layout, const osd_part *part) {
    const osd_topology *cage = layout->cage;
    const uint32_t first_copy = layout->copies_end, first_edge = layout->edges_end;
    for (uint32_t corner = osd_face_first(cage, part[0].face); corner < osd_face_first(cage, part[1].face); ++corner) {
        layout->copies_end = osd_max(layout->copies_end, cage->corner_vertices[corner] + 1);
        layout->edges_end = osd_max(layout->edges_end, cage->corner_edges[corner] + 1);
    }
    layout->vertex_shift = layout->next - part[0].vertex;
    layout->copy_shift = layout->vertex_shift + part[1].vertex - first_copy;
    layout->edge_origin = layout->copy_shift + layout->copies_end - first_edge * (layout->side - 1);
    layout->next = layout->edge_origin + layout->edges_end * (layout->side - 1);
}

/* Gives a map's edge the part of a cage edge that starts `skipped` steps from `corner`. */
static void set_cage_edge(const stable_layout *layout, uint32_t corner, uint32_t skipped, osd_face_map *map,
                          uint32_t edge) {
    const osd_topology *cage = layout->cage;
    const uint32_t first = layout->edge_origin + cage->corner_edges[corner] * (layout->side - 1);
    osd_map_set_edge(map, edge, layout->side, first, 1, osd_corner_end(cage, corner) != 0);
    map->edge_origins[edge] += skipped * map->edge_steps[edge];
}

static osd_face_map map_regular_face(const stable_layout *layout, uint32_t face, uint32_t inside) {
    const uint32_t first = osd_face_first(layout->cage, face), size = osd_face_size(layout->cage, face);
    osd_face_map map = {0};
    for (uint32_t i = 0; i < size; ++i) {
        map.corners[i] = vertex_number(layout, first + i);
        set_cage_edge(layout, first + i, 0, &map, i);
    }
    osd_map_set_inside(&map, size, layout->side, inside, 1);
    return map;
}

/* The centre, then for each corner its spoke (from the edge after it to the centre) and the inside of its quad. */
static void map_polygon(const stable_layout *layout, uint32_t face, uint32_t centre, osd_face_map *maps) {
    const uint32_t first = osd_face_first(layout->cage, face), size = osd_face_size(layout->cage, face);
    const uint32_t half = layout->side / 2, each = (half - 1) * half;
    for (uint32_t i = 0; i < size; ++i) {
        const uint32_t before = (i + size - 1) % size;
        osd_face_map *map = &maps[i];
        set_cage_edge(layout, first + i, 0, map, 0);
        osd_map_set_edge(map, 1, half, centre + 1 + i * each, 1, false);
        osd_map_set_edge(map, 2, half, centre + 1 + before * each, 1, true);
        set_cage_edge(layout, first + before, half, map, 3);
        osd_map_set_inside(map, 4, half, centre + i * each + half, 1);
        map->corners[0] = vertex_number(layout, first + i);
        map->corners[1] = map->edge_origins[0] + half * map->edge_steps[0];
        map->corners[2] = centre;
        map->corners[3] = map->edge_origins[3];
    }
}

static uint32_t count_inside(const stable_layout *layout, uint32_t face) {
    const uint32_t size = osd_face_size(layout->cage, face), side = layout->side;
    if (size == 4) return (side - 1) * (side - 1);
    return layout->has_children ? 1 + size * (side / 2 - 1) * (side / 2) : (side - 1) * (side - 2) / 2;
}

static osd_face_map *first_map(const stable_layout *layout, uint32_t face) {
    return &layout->maps[layout->has_children ? osd_face_first(layout->cage, face) : face];
}

/* Where faces differ, the first map of each brings the first number of its inside, as its `origin`. */
static void map_faces(void *argument, uint32_t begin, uint32_t end) {
    const stable_layout layout = *(const stable_layout *)argument;
    const uint32_t side = layout.side;
    for (uint32_t i = begin; i < end; ++i) {
        const uint32_t face = layout.first_face + i;
        osd_face_map *maps = first_map(&layout, face);
        if (!layout.has_children) {
            *maps = map_regular_face(&layout, face, layout.next + i * count_inside(&layout, face));
        } else if (osd_face_size(layout.cage, face) != 4) {
            map_polygon(&layout, face, maps->origin, maps);
        } else {
            const osd_face_map whole = map_regular_face(&layout, face, maps->origin);
            for (uint32_t child = 0; child < 4; ++child)
                maps[child] =
                    osd_map_of_part(&whole, side, osd_place_descendant(4, child, 1, (int32_t)side / 2), side / 2);
        }
    }
}

static bool map_member(stable_layout *layout, const osd_part *part, const osd_pool *pool) {
    const uint32_t count = part[1].face - part[0].face;
    layout->first_face = part->face;
    for (uint32_t face = part[0].face; layout->has_children && face < part[1].face; ++face) {
        if (!osd_pass_goes_on(pool, face)) return false;
        first_map(layout, face)->origin = layout->next;
        layout->next += count_inside(layout, face);
    }
    if (!osd_watched_loop(pool->context, pool->progress, count, FACES_IN_TASK, map_faces, layout)) return false;
    if (!layout->has_children) layout->next += count * count_inside(layout, part->face);
    return true;
}

bool osd_stable_numbering(const osd_request *request, osd_pool *pool, osd_member *members, osd_numbering *out) {
    const uint32_t level = osd_regular_level(request), count = (uint32_t)request->counts[level].faces;
    osd_face_map *maps = OSD_NEW(pool, osd_face_map, count);
    if (maps == NULL) return false;
    const osd_mesh *mesh = request->mesh;
    stable_layout layout = {osd_request_cage(request),
                            maps,
                            level != 0,
                            1u << request->level_count,
                            .uncut_count = mesh->desc.vertex_count,
                            .copies_end = mesh->desc.vertex_count};
    for (uint32_t i = 0; i < mesh->part_count; ++i) {
        members[i].first_vertex = layout.next;
        begin_member(&layout, &mesh->parts[i]);
        if (!map_member(&layout, &mesh->parts[i], pool)) return false;
        members[i].vertex_count = layout.next - members[i].first_vertex;
    }
    OSD_ASSERT(layout.next == request->counts[request->level_count].vertices);
    *out = (osd_numbering){.maps = maps,
                           .map_count = count,
                           .depth = request->level_count - level,
                           .face_size = osd_scheme_face_size(request->rules.scheme)};
    return true;
}

/* Faces are filled a block at a time: its points are looked up once, and a pattern spreads them over its corners. */
enum { BLOCK_DEPTH = 3, BLOCK_PITCH = (1 << BLOCK_DEPTH) + 1, BLOCK_FACES = 1 << 2 * BLOCK_DEPTH };

static void look_up_block(const osd_numbering *n, uint32_t block, uint32_t depth, uint32_t *points) {
    const uint32_t steps = n->depth - depth;
    const int32_t side = 1 << depth;
    const osd_placement placement = osd_place_descendant(n->face_size, block, steps, side);
    const osd_face_map *map = &n->maps[block >> 2 * steps];
    for (int32_t y = 0; y <= side; ++y)
        for (int32_t x = 0; x <= (n->face_size == 4 ? side : side - y); ++x)
            points[y * BLOCK_PITCH + x] =
                osd_map_point(map, n->face_size, 1u << n->depth, osd_place(placement, (osd_point){x, y}));
}

void osd_numbering_fill(const osd_numbering *n, uint32_t first_face, uint32_t count, uint32_t *out) {
    const uint32_t size = n->face_size;
    if (n->maps == NULL) {
        memcpy(out, n->corners + (size_t)first_face * size, (size_t)count * size * sizeof *out);
        return;
    }
    const uint32_t depth = osd_min(n->depth, BLOCK_DEPTH), block_faces = 1u << 2 * depth;
    uint8_t pattern[4 * BLOCK_FACES] = {0};
    uint32_t points[BLOCK_PITCH * BLOCK_PITCH] = {0};
    for (uint32_t face = 0; face < block_faces; ++face) {
        const osd_placement placement = osd_place_descendant(size, face, depth, 1);
        for (uint32_t corner = 0; corner < size; ++corner) {
            const osd_point at = osd_place(placement, osd_grid_corner(size, corner, 1));
            pattern[face * size + corner] = (uint8_t)(at.y * BLOCK_PITCH + at.x);
        }
    }
    for (uint32_t face = first_face, end = first_face + count; face < end;) {
        const uint32_t skipped = face & (block_faces - 1), taken = osd_min(block_faces - skipped, end - face);
        look_up_block(n, face >> 2 * depth, depth, points);
        for (uint32_t i = skipped * size; i < (skipped + taken) * size; ++i) *out++ = points[pattern[i]];
        face += taken;
    }
}
