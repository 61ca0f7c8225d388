/* Where faces and vertices lie on the surface. */
#include "tables/build.h"

#include "tables/order/numbering.h"

/* A binary search finds the cage face. The rest of the face's number is its path from there, two bits a level; under a
 * polygon, the first step picks the Ptex face instead. */
osd_face_param osd_face_param_of(const osd_tables *tables, uint32_t level, uint32_t face, int32_t side) {
    const uint32_t shift = 2 * (tables->level_count - level), *firsts = tables->first_faces;
    uint32_t base = 0;
    for (uint32_t count = tables->cage_face_count; count > 1; count -= count / 2)
        if (firsts[base + count / 2] >> shift <= face) base += count / 2;
    const uint32_t path = face - (firsts[base] >> shift);
    const uint32_t steps = tables->first_places[base + 1] - tables->first_places[base] == 1 ? level : level - 1;
    return (osd_face_param){tables->first_places[base] + (path >> 2 * steps),
                            osd_place_descendant(tables->scheme_face_size, path, steps, side), (float)(side << steps)};
}

static osd_face_param tiled_face_param(const osd_tables *tables, uint32_t tiled_face) {
    const int32_t side = 1 << tables->leap.depth;
    osd_face_param where = osd_face_param_of(tables, tables->k, tables->leap.tiled_faces[tiled_face] / 4, side);
    where.placement = osd_rotate_quad(where.placement, tables->leap.tiled_faces[tiled_face] % 4, side);
    return where;
}

bool osd_rotations_build(osd_tables *tables) {
    osd_tangent_rotation *rotations = OSD_NEW(&tables->pool, osd_tangent_rotation, tables->leap.tiled_face_count);
    for (uint32_t tiled_face = 0; rotations != NULL && tiled_face < tables->leap.tiled_face_count; ++tiled_face) {
        const osd_face_param where = tiled_face_param(tables, tiled_face);
        const float scale = where.side / (float)(1 << tables->leap.depth);
        rotations[tiled_face] =
            (osd_tangent_rotation){scale * (float)where.placement.axis.x, -scale * (float)where.placement.axis.y};
    }
    tables->leap.rotations = rotations;
    return rotations != NULL;
}

static osd_location locate(const osd_face_param *where, osd_point at) {
    at = osd_place(where->placement, at);
    return (osd_location){where->face, (float)at.x / where->side, (float)at.y / where->side};
}

static void locate_tiles(const osd_tables *tables, const osd_leap_step *step, const osd_tile *tiles, uint32_t count,
                         osd_location *out) {
    for (const osd_tile *tile = tiles; tile < tiles + count; ++tile)
        for (uint32_t face = 0; face < tile->face_count; ++face) {
            const osd_face_param where = tiled_face_param(tables, tile->first_tiled_face + face);
            const osd_target target =
                osd_target_of(&step->leap, &tables->numberings[OSD_ORDER_STABLE], tile->first_tiled_face + face);
            for (uint32_t i = 0; i < tile->point_count; ++i) {
                const osd_tile_point point = step->leap.points[tile->pattern + i];
                out[osd_tile_vertex(step, tile, target, face, i)] = locate(&where, (osd_point){point.x, point.y});
            }
        }
}

/* Each vertex ends with its last corner's, which also gives it its tangents. */
static void locate_corners(const osd_tables *tables, const osd_numbering *numbering, osd_location *out) {
    for (uint32_t face = 0; face < tables->first_faces[tables->cage_face_count]; ++face) {
        const osd_face_param where = osd_face_param_of(tables, tables->level_count, face, 1);
        for (uint32_t corner = 0; corner < numbering->face_size; ++corner)
            out[osd_numbering_corner(numbering, face, corner)] =
                locate(&where, osd_grid_corner(numbering->face_size, corner, 1));
    }
}

/* Each vertex ends with the first corner of level k that reaches it. */
static void locate_grids(const osd_tables *tables, osd_location *out) {
    const osd_numbering *n = &tables->numberings[OSD_ORDER_STABLE];
    const uint32_t size = n->face_size, steps = n->depth - tables->grids.depth;
    const int32_t side = 1 << tables->grids.depth;
    for (uint32_t face = tables->first_faces[tables->cage_face_count] >> 2 * tables->grids.depth; face-- != 0;) {
        const osd_face_param where = osd_face_param_of(tables, tables->k, face, side);
        const osd_target target = {&n->maps[face >> 2 * steps], osd_place_descendant(size, face, steps, side)};
        for (osd_point at = {0, 1}; at.y < side; ++at.y)
            for (at.x = 1; at.x < (size == 4 ? side : side - at.y); ++at.x)
                out[osd_map_point(target.map, size, 1u << n->depth, osd_place(target.placement, at))] =
                    locate(&where, at);
        for (uint32_t corner = size; corner-- != 0;)
            for (int32_t t = 0; t < side; ++t) {
                const osd_point from = osd_grid_corner(size, corner, side - t),
                                to = osd_grid_corner(size, (corner + 1) % size, t);
                const osd_point at = {from.x + to.x, from.y + to.y};
                out[osd_map_point(target.map, size, 1u << n->depth, osd_place(target.placement, at))] =
                    locate(&where, at);
            }
    }
}

osd_status osd_tables_locations(const osd_tables *tables, osd_order order, osd_location *out, size_t capacity,
                                osd_error *error) {
    OSD_REQUIRE(tables, error);
    if ((uint32_t)order > OSD_ORDER_STABLE) return OSD_FAIL(error, OSD_ERROR_INPUT, "the order is unknown");
    OSD_TRY(osd_capacity_check(out, capacity, tables->info.vertex_count, error));
    for (uint32_t vertex = 0; vertex < tables->info.vertex_count; ++vertex)
        out[vertex] = tables->level_count == 0 ? tables->cage_locations[vertex] : (osd_location){OSD_NONE, 0, 0};
    if (tables->info.method == OSD_METHOD_GRIDS) {
        locate_grids(tables, out);
    } else if (tables->info.method == OSD_METHOD_LEAP) {
        osd_leap_step step = {.leap = tables->leap};
        if (order == OSD_ORDER_STABLE || tables->has_one_order) step.stable = tables->numberings[order];
        locate_tiles(tables, &step, tables->leap.tiles, tables->leap.tile_count, out);
        locate_tiles(tables, &step, tables->detour.tiles, tables->detour.tile_count, out);
    } else if (tables->level_count != 0) {
        locate_corners(tables, &tables->numberings[order], out);
    }
    return OSD_OK;
}
