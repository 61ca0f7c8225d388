/* Refines the faces that have no matrix as one patch, with level tables, and copies their points into place. */
#include "tables/leap_build.h"

static bool cut_detour(osd_kinds *kinds, const uint32_t *slots, uint32_t count) {
    uint32_t *starts = OSD_NEW(&kinds->pool, uint32_t, count);
    if (starts == NULL) return false;
    for (uint32_t i = 0; i < count; ++i) starts[i] = kinds->face_starts[slots[i] / 4];
    return osd_cutter_cut(&kinds->cutter, starts, count);
}

bool osd_detour_build(osd_kinds *kinds, const osd_leap *leap, const osd_tile *tiles, uint32_t tile_count,
                      const osd_numbering *stable, osd_pool *pool, osd_detour *out) {
    const osd_tile *last = &tiles[tile_count - 1];
    const uint32_t first_slot = tiles[0].first_slot, first_point = tiles[0].first_point;
    const uint32_t point_count = last->first_point + (uint32_t)last->point_count * last->face_count - first_point;
    const osd_cutter *cutter = &kinds->cutter;
    const uint32_t *corners = NULL;
    if (!cut_detour(kinds, leap->slots + first_slot, leap->slot_count - first_slot) ||
        !osd_patch_refine(cutter->key.items, &kinds->rules, leap->depth, pool, out->levels, &corners))
        return false;
    out->in = (osd_gather){.sources = OSD_COPY(pool, uint32_t, cutter->vertices.items, cutter->vertices.count),
                           .count = cutter->vertices.count};
    uint32_t *sources = OSD_NEW(pool, uint32_t, point_count), *stable_targets = OSD_NEW(pool, uint32_t, point_count);
    if (out->in.sources == NULL || sources == NULL || stable_targets == NULL) return false;

    uint32_t grid[(OSD_LEAP_SIDE + 1) * (OSD_LEAP_SIDE + 1)];
    for (const osd_tile *tile = tiles; tile <= last; ++tile)
        for (uint32_t face = 0; face < tile->face_count; ++face) {
            const osd_target target = osd_target_of(leap, stable, tile->first_slot + face);
            osd_patch_points(corners, tile->first_slot + face - first_slot, leap->face_size, leap->depth, grid);
            for (uint32_t i = 0; i < tile->point_count; ++i) {
                const osd_tile_point point = leap->points[tile->pattern + i];
                const uint32_t at = tile->first_point - first_point + i * tile->face_count + face;
                sources[at] = grid[point.row];
                stable_targets[at] = osd_target_point(stable, target, point);
            }
        }
    osd_pool_give_back(pool, corners);
    out->out = (osd_gather){.sources = sources, .count = point_count, .first_target = first_point};
    out->stable_targets = stable_targets;
    return true;
}
