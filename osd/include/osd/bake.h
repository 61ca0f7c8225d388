/* Baking a scan's detail into maps over a cage's UVs, and displacing by them. This is part of libosier-fit.
 *
 * Rows run from the top, where v is 1. UVs repeat, with a warning, unless there is a map for each UDIM tile. By default
 * a normal is in the limit surface's own frame: z is its normal, x points where u grows, and y is square to both, on
 * the side where v grows. */
#ifndef OSD_BAKE_H
#define OSD_BAKE_H

#include <osd/fit.h>

#ifdef __cplusplus
extern "C" {
#endif

#define OSD_MAX_MAP_SIDE 16384u
#define OSD_MAX_PADDING 256u
#define OSD_FIRST_TILE 1001u /* the UDIM tile whose corner is (u, v) has this number plus u + 10 v */
#define OSD_MAX_TILES 1000u

typedef struct osd_colour_map { /* packed RGBA; this layout never changes */
    const uint8_t *data;
    uint32_t width, height;
} osd_colour_map;

typedef struct osd_bake_desc {
    uint32_t struct_size;
    uint32_t width, height;
    uint32_t padding;     /* texels to fill round the UVs' islands, and into misses */
    float reach;          /* how far to look, each way; 0: a twentieth of the cage's diagonal */
    uint32_t green_down;  /* not 0: y is reversed, as Direct3D's tools have it */
    uint8_t *normals;     /* RGBA for each texel, or NULL */
    float *displacements; /* along the normal, in the cage's units, or NULL */
    uint8_t *colours;     /* RGBA for each texel, or NULL; the scan must have colours or textures */
    /* For `colours`: each of the `images` of osd_scan_info, as osd_image_parse decodes it. */
    const osd_colour_map *scan_images;
    uint32_t scan_image_count;
    /* With UDIM tiles, in rising order, each of the three outputs holds a map for each tile in turn. */
    uint32_t tile_count;
    const uint32_t *tiles;
    /* Not 0: normals are in the frames of osd_tangents_create, on the limit surface's mesh at `tangent_level`. */
    uint32_t has_tangent_level, tangent_level;
} osd_bake_desc;

typedef struct osd_bake_result { /* over all tiles */
    uint32_t struct_size;
    uint32_t covered_count;     /* texels under the UVs */
    uint32_t missed_count;      /* of those, with none of the scan in reach */
    uint32_t overlapping_count; /* of those, under several faces; the first has its way */
    float low, high;            /* of the displacements */
} osd_bake_result;

/** The scan is aligned to the cage. If it has faces, rays are cast with Embree, which must be installed; otherwise its
 *  nearest points are used. `rules` is as for osd_drawing_create. After a failure the maps may be partly written. */
OSD_API osd_status osd_bake(osd_workspace *workspace, const osd_scan *scan, const osd_mesh *cage,
                            const osd_tables_desc *rules, const osd_bake_desc *desc, osd_bake_result *out,
                            osd_error *error);

/** Lists the UDIM tiles that a cage's UVs cover, in rising order. */
OSD_API osd_status osd_udim_tiles(const osd_mesh *cage, uint32_t tiles[OSD_MAX_TILES], uint32_t *count,
                                  osd_error *error);

typedef struct osd_height_map { /* this layout never changes */
    const float *data;
    uint32_t width, height;
} osd_height_map;

/** Moves the vertices of a refined mesh, which has UVs and normals as for osd_file_write. One on a seam or a crease
 * takes the mean of its sides, so nothing cracks. Writes `vertex_count` positions and, unless that is NULL,
 * `normal_count` new normals. Both may be the mesh's own arrays. */
OSD_API osd_status osd_displace(osd_workspace *workspace, const osd_mesh_desc *refined, const osd_height_map *map,
                                float *positions, float *normals, osd_error *error);
/** The same with a map for each of some UDIM tiles, in rising order. It fails if a face lies in none of them. */
OSD_API osd_status osd_displace_tiles(osd_workspace *workspace, const osd_mesh_desc *refined,
                                      const osd_height_map *maps, const uint32_t *tiles, uint32_t tile_count,
                                      float *positions, float *normals, osd_error *error);

typedef struct osd_tangents {       /* allocated by the library, and so may grow */
    const osd_attribute *attribute; /* OSD_TANGENT, at corners */
    const osd_mesh_desc *mesh;      /* points to the given mesh's arrays and to these, for osd_file_write */
} osd_tangents;

/** The MikkTSpace tangents of a mesh that has UVs and normals as for osd_file_write. */
OSD_API osd_status osd_tangents_create(osd_context *context, const osd_mesh_desc *mesh, osd_tangents **out,
                                       osd_error *error);
OSD_API void osd_tangents_destroy(osd_tangents *tangents);

#ifdef __cplusplus
}
#endif
#endif
