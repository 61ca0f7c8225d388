/* Displaces a refined mesh by a map of heights. */
#include "bake/runner.h"
#include "bake/shaded.h"
#include "bake/tiles.h"
#include "mesh/whole_vertices.h"

typedef OSD_LIST(osd_uv_wedge) wedge_list;

typedef struct displacer {
    osd_arena arena;
    osd_pool pool;
    osd_mesh_desc mesh;
    uint64_t corner_count;
    const osd_height_map *maps;
    const uint32_t *tiles; /* of the maps; NULL for one map that repeats */
    uint32_t map_count;
} displacer;

/* A wedge for each whole vertex. Those of one vertex are chained in order of first appearance. */
static osd_status list_wedges(const osd_mesh_desc *d, uint64_t corner_count, osd_pool *pool, wedge_list *wedges,
                              osd_error *error) {
    const uint32_t *const channels[] = {d->face_uvs, d->face_normals};
    osd_whole_vertices whole = {d->vertex_count, 2, d->face_vertices, .channels = channels};
    if (!osd_whole_vertices_find(&whole, corner_count, pool)) return OSD_NO_MEMORY(error);
    OSD_ASSERT(whole.count >= d->vertex_count);
    osd_uv_wedge *items = OSD_NEW(pool, osd_uv_wedge, whole.count);
    if (items == NULL) return OSD_NO_MEMORY(error);
    for (uint32_t i = 0; i < whole.count; ++i)
        items[i] = (osd_uv_wedge){osd_whole_value(&whole, i, 0), osd_whole_value(&whole, i, 1), OSD_NONE};
    for (uint32_t copy = whole.count; copy-- > whole.vertex_count;) {
        osd_uv_wedge *first = &items[osd_whole_position(&whole, copy)];
        items[copy].next = first->next;
        first->next = copy;
    }
    osd_pool_give_back(pool, whole.firsts);
    *wedges = (wedge_list){items, whole.count, whole.count};
    return OSD_OK;
}

/* Each is the mean of its faces', by area. A trace of the old normal remains, for one whose faces have no area. */
static void renew_normals(const osd_mesh_desc *d, const osd_vec *positions, osd_vec *normals) {
    for (size_t i = 0; i < d->normal_count; ++i) normals[i] = osd_times(1e-30f, osd_vec_at(d->normals + 3 * i));
    size_t first = 0;
    for (uint32_t face = 0; face < d->face_count; first += osd_desc_face_size(d, face++)) {
        const uint32_t *corners = d->face_vertices + first, size = osd_desc_face_size(d, face);
        osd_vec area = {0, 0, 0};
        for (uint32_t i = 2; i < size; ++i)
            area = osd_plus(area, osd_cross(osd_minus(positions[corners[i - 1]], positions[corners[0]]),
                                            osd_minus(positions[corners[i]], positions[corners[0]])));
        for (size_t i = first; i < first + size; ++i)
            normals[d->face_normals[i]] = osd_plus(normals[d->face_normals[i]], area);
    }
    for (size_t i = 0; i < d->normal_count; ++i) normals[i] = osd_unit(normals[i]);
}

/* The map of the tile that holds a point, or else of one that does within the slack; or OSD_NONE. */
static uint32_t map_at(const uint32_t map_of_tile[OSD_MAX_TILES], osd_vec uv) {
    static const float nudges[] = {0, -2 * OSD_TILE_SLACK, 2 * OSD_TILE_SLACK};
    for (uint32_t i = 0; i < 9; ++i) {
        const float u = floorf(uv.x + nudges[i % 3]), v = floorf(uv.y + nudges[i / 3]), tile = u + OSD_TILES_ACROSS * v;
        if (u >= 0 && u < OSD_TILES_ACROSS && v >= 0 && tile < OSD_MAX_TILES && map_of_tile[(uint32_t)tile] != OSD_NONE)
            return map_of_tile[(uint32_t)tile];
    }
    return OSD_NONE;
}

/* A UV on a tile's edge belongs to the side that its face is on, so it is looked up a little way into the face. */
static osd_status find_uv_tiles(displacer *p, const uint32_t **out) {
    const osd_mesh_desc *d = &p->mesh;
    osd_error *error = p->arena.workspace->error;
    uint32_t *map_of_tile = OSD_NEW_NONES(&p->pool, OSD_MAX_TILES),
             *found = OSD_NEW_ZEROED(&p->pool, uint32_t, d->uv_count);
    if (map_of_tile == NULL || found == NULL) return OSD_NO_MEMORY(error);
    for (uint32_t i = 0; i < p->map_count; ++i) map_of_tile[p->tiles[i] - OSD_FIRST_TILE] = i;
    size_t first = 0;
    for (uint32_t face = 0; face < d->face_count; first += osd_desc_face_size(d, face++)) {
        const uint32_t size = osd_desc_face_size(d, face);
        osd_vec centre = {0, 0, 0};
        for (size_t i = first; i < first + size; ++i)
            centre = osd_plus_times(centre, 1 / (float)size, osd_shaded_uv(d, i));
        for (size_t i = first; i < first + size; ++i) {
            const osd_vec uv = osd_shaded_uv(d, i);
            const osd_vec inside = {osd_clamp(centre.x, uv.x - OSD_TILE_SLACK, uv.x + OSD_TILE_SLACK),
                                    osd_clamp(centre.y, uv.y - OSD_TILE_SLACK, uv.y + OSD_TILE_SLACK), 0};
            if ((found[d->face_uvs[i]] = map_at(map_of_tile, inside)) != OSD_NONE) continue;
            if (!(inside.x >= 0 && inside.x < OSD_TILES_ACROSS && inside.y >= 0))
                return OSD_FAIL(error, OSD_ERROR_INPUT, "the UV (%g, %g) is in no UDIM tile", (double)uv.x,
                                (double)uv.y);
            return OSD_FAIL(error, OSD_ERROR_INPUT, "the UVs use tile %.0f, which has no map",
                            (double)(OSD_FIRST_TILE + floorf(inside.x) + OSD_TILES_ACROSS * floorf(inside.y)));
        }
    }
    *out = OSD_TAKE_COPY(&p->arena, uint32_t, found, d->uv_count);
    osd_pool_give_back(&p->pool, found);
    return OSD_OK;
}

static osd_status move_vertices(displacer *p, float *positions) {
    const osd_arena *arena = &p->arena;
    osd_workspace *w = arena->workspace;
    const osd_mesh_desc *d = &p->mesh;
    const uint32_t *uv_tiles = NULL;
    wedge_list wedges = {0};
    if (p->tiles != NULL) OSD_TRY(find_uv_tiles(p, &uv_tiles));
    OSD_TRY(list_wedges(d, p->corner_count, &p->pool, &wedges, w->error));
    osd_height_tile *tiles = OSD_NEW(&p->pool, osd_height_tile, p->map_count);
    if (tiles == NULL) return OSD_NO_MEMORY(w->error);
    for (uint32_t i = 0; i < p->map_count; ++i) {
        const uint32_t tile = p->tiles != NULL ? p->tiles[i] : OSD_FIRST_TILE;
        tiles[i] = (osd_height_tile){p->maps[i], {osd_tile_u(tile), osd_tile_v(tile)}};
        tiles[i].map.data =
            OSD_TAKE_COPY(arena, float, p->maps[i].data, (uint64_t)p->maps[i].width * p->maps[i].height);
    }
    const osd_displacing displacing = {OSD_TAKE_COPY(arena, osd_height_tile, tiles, p->map_count),
                                       uv_tiles,
                                       p->tiles == NULL && osd_uvs_repeat(p->pool.context, d),
                                       OSD_TAKE_COPY(arena, osd_uv_wedge, wedges.items, wedges.count),
                                       OSD_TAKE_COPY(arena, float, d->uvs, 2 * (uint64_t)d->uv_count),
                                       OSD_TAKE_COPY(arena, osd_vec, d->normals, d->normal_count),
                                       OSD_TAKE_COPY(arena, osd_vec, d->positions, d->vertex_count)};
    osd_bake_run(w, &(osd_bake_step){OSD_BAKE_DISPLACE, d->vertex_count, .on.displacing = displacing});
    OSD_RUN(w, download, positions, displacing.positions, d->vertex_count * sizeof(osd_vec));
    return OSD_OK;
}

static osd_status displace(displacer *p, const osd_mesh_desc *refined, float *positions, float *normals,
                           osd_error *error) {
    osd_workspace *w = p->arena.workspace;
    OSD_TRY(osd_shaded_read(refined, &p->mesh, &p->corner_count, error));
    for (const osd_height_map *map = p->maps; map < p->maps + p->map_count; ++map) {
        OSD_REQUIRE(map->data, error);
        if (map->width - 1 >= OSD_MAX_MAP_SIDE || map->height - 1 >= OSD_MAX_MAP_SIDE)
            return OSD_FAIL(error, OSD_ERROR_LIMIT, "the limits are 1 to %u texels a side", OSD_MAX_MAP_SIDE);
    }
    OSD_TRY(osd_work_begin(w, OSD_STAGE_BAKING, error));
    p->pool.context = w->pool.context;
    const osd_status status = osd_work_end(w, move_vertices(p, positions));
    osd_arena_free(&p->arena);
    osd_pool_free(p->pool);
    if (status == OSD_OK && normals != NULL) renew_normals(&p->mesh, (const osd_vec *)positions, (osd_vec *)normals);
    return status;
}

osd_status osd_displace(osd_workspace *workspace, const osd_mesh_desc *refined, const osd_height_map *map,
                        float *positions, float *normals, osd_error *error) {
    OSD_REQUIRE(workspace, error);
    OSD_REQUIRE(map, error);
    OSD_REQUIRE(positions, error);
    return displace(&(displacer){{workspace}, .maps = map, .map_count = 1}, refined, positions, normals, error);
}

osd_status osd_displace_tiles(osd_workspace *workspace, const osd_mesh_desc *refined, const osd_height_map *maps,
                              const uint32_t *tiles, uint32_t tile_count, float *positions, float *normals,
                              osd_error *error) {
    OSD_REQUIRE(workspace, error);
    OSD_REQUIRE(maps, error);
    OSD_REQUIRE(tiles, error);
    OSD_REQUIRE(positions, error);
    OSD_TRY(osd_tiles_check(tiles, tile_count, error));
    return displace(&(displacer){{workspace}, .maps = maps, tiles, tile_count}, refined, positions, normals, error);
}
