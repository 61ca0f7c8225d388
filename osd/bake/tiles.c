#include "bake/tiles.h"

#include "bake/shaded.h"

osd_status osd_tiles_check(const uint32_t *tiles, uint32_t count, osd_error *error) {
    if (count != 0) OSD_REQUIRE(tiles, error);
    for (uint32_t i = 0; i < count; ++i)
        if (tiles[i] - OSD_FIRST_TILE >= OSD_MAX_TILES || (i != 0 && tiles[i] <= tiles[i - 1]))
            return OSD_FAIL(error, OSD_ERROR_INPUT, "tiles must rise, from %u to %u, and %u does not", OSD_FIRST_TILE,
                            OSD_FIRST_TILE + OSD_MAX_TILES - 1, tiles[i]);
    return OSD_OK;
}

bool osd_uvs_repeat(const osd_context *context, const osd_mesh_desc *mesh) {
    bool repeat = false;
    for (size_t i = 0; i < 2 * (size_t)mesh->uv_count; ++i)
        repeat = repeat || fabsf(mesh->uvs[i] - 0.5f) > 0.5f + OSD_TILE_SLACK;
    if (repeat)
        osd_warn_at(context, NULL, 0,
                    "the UVs leave the unit square, and are folded onto one image; for one image in each tile, put "
                    "<UDIM> in the map's name");
    return repeat;
}

/* For a tile that the triangle's box meets. They are apart if the tile, less its slack, is wholly beyond one side. */
static bool meets_tile(const osd_vec t[3], float u, float v) {
    const float way = osd_cross(osd_minus(t[1], t[0]), osd_minus(t[2], t[0])).z < 0 ? -1.0f : 1.0f;
    for (uint32_t k = 0; k < 3; ++k) {
        const osd_vec side = osd_minus(t[(k + 1) % 3], t[k]);
        const float centre = way * osd_cross(side, osd_minus(osd_vec_of(u + 0.5f, v + 0.5f, 0), t[k])).z;
        if (centre + (0.5f - OSD_TILE_SLACK) * (fabsf(side.x) + fabsf(side.y)) < 0) return false;
    }
    return true;
}

/* False if the triangle is outside all tiles. */
static bool mark_tiles(const osd_vec t[3], bool used[OSD_MAX_TILES]) {
    const float low_u = fminf(t[0].x, fminf(t[1].x, t[2].x)), high_u = fmaxf(t[0].x, fmaxf(t[1].x, t[2].x));
    const float low_v = fminf(t[0].y, fminf(t[1].y, t[2].y)), high_v = fmaxf(t[0].y, fmaxf(t[1].y, t[2].y));
    const uint32_t rows = OSD_MAX_TILES / OSD_TILES_ACROSS;
    if (!(fminf(low_u, low_v) >= -OSD_TILE_SLACK && high_u <= OSD_TILES_ACROSS + OSD_TILE_SLACK &&
          high_v <= (float)rows + OSD_TILE_SLACK))
        return false;
    for (uint32_t v = (uint32_t)(low_v + OSD_TILE_SLACK); v < rows && (float)v < high_v - OSD_TILE_SLACK; ++v)
        for (uint32_t u = (uint32_t)(low_u + OSD_TILE_SLACK);
             u < OSD_TILES_ACROSS && (float)u < high_u - OSD_TILE_SLACK; ++u)
            if (!used[u + OSD_TILES_ACROSS * v]) used[u + OSD_TILES_ACROSS * v] = meets_tile(t, (float)u, (float)v);
    return true;
}

osd_status osd_udim_tiles(const osd_mesh *cage, uint32_t tiles[OSD_MAX_TILES], uint32_t *count, osd_error *error) {
    OSD_REQUIRE(tiles, error);
    OSD_REQUIRE(count, error);
    osd_mesh_desc d = {.struct_size = sizeof d};
    bool used[OSD_MAX_TILES] = {false};
    *count = 0;
    OSD_TRY(osd_mesh_describe(cage, &d, error));
    if (d.face_uvs == NULL) return OSD_FAIL(error, OSD_ERROR_INPUT, "the cage has no UVs, so it has no tiles");
    for (uint32_t face = 0, first = 0; face < d.face_count; first += d.face_sizes[face++])
        for (uint32_t i = first + 2; i < first + d.face_sizes[face]; ++i) {
            const osd_vec t[3] = {osd_shaded_uv(&d, first), osd_shaded_uv(&d, i - 1), osd_shaded_uv(&d, i)};
            if (!mark_tiles(t, used))
                return OSD_FAIL(
                    error, OSD_ERROR_INPUT,
                    "face %u, counted from 0, has UVs in no UDIM tile: u must be from 0 to %d, and v from 0 to %u",
                    face, OSD_TILES_ACROSS, OSD_MAX_TILES / OSD_TILES_ACROSS);
        }
    for (uint32_t i = 0; i < OSD_MAX_TILES; ++i)
        if (used[i]) tiles[(*count)++] = OSD_FIRST_TILE + i;
    return *count != 0 ? OSD_OK : OSD_FAIL(error, OSD_ERROR_INPUT, "the cage's UVs cover no tile");
}
