/* UDIM tiles: the unit square with the corner (u, v) has the number 1001 + u + 10 v. */
#ifndef OSD_BAKE_TILES_H
#define OSD_BAKE_TILES_H

#include "base/error.h"

#include <osd/bake.h>

#define OSD_TILE_SLACK 0.001f /* UVs may pass a tile's edge by this much, and still be its own */
enum { OSD_TILES_ACROSS = 10 };

static inline float osd_tile_u(uint32_t tile) { return (float)((tile - OSD_FIRST_TILE) % OSD_TILES_ACROSS); }
static inline float osd_tile_v(uint32_t tile) {
    const uint32_t row = (tile - OSD_FIRST_TILE) / OSD_TILES_ACROSS;
    return (float)row;
}

osd_status osd_tiles_check(const uint32_t *tiles, uint32_t count, osd_error *error);
/* For one map that stands for all tiles: whether any UV leaves the unit square, which gets a warning. */
bool osd_uvs_repeat(const osd_context *context, const osd_mesh_desc *mesh);

#endif
