/* Reads what the viewer and the glTF writer can use of a material library. */
#ifndef OSD_IO_MTL_MTL_H
#define OSD_IO_MTL_MTL_H

#include "base/error.h"
#include "base/pool.h"

enum { OSD_MOST_MTL_BYTES = 1 << 24 };

typedef enum osd_map_kind {
    OSD_MAP_COLOUR,
    OSD_MAP_NORMALS,
    OSD_MAP_EMISSION,
    OSD_MAP_OPACITY,
    OSD_MAP_KINDS
} osd_map_kind;

typedef struct osd_mtl_map {
    const char *file;          /* as written, or NULL */
    float scale[2], offset[2]; /* of the UVs */
    bool clamps;
} osd_mtl_map;

typedef struct osd_mtl {
    const char *library; /* the name of the file that defines it; while this is NULL, all else is zero */
    bool has_colour;
    float colour[3], emission[3]; /* sRGB */
    float opacity, roughness, metallic;
    osd_mtl_map maps[OSD_MAP_KINDS];
    const char *other_maps; /* the keywords of those that are not read, as in "map_Ks, bump"; or NULL */
    uint32_t other_values;  /* a bit for each of osd_mtl_other_values that is not plain */
} osd_mtl;

/* A value that is not read. It says nothing if it is one of the two that exporters write for a plain material. */
typedef struct osd_mtl_value {
    const char *keyword;
    float plain[2];
} osd_mtl_value;

enum { OSD_MTL_OTHER_VALUES = 7 };
extern const osd_mtl_value osd_mtl_other_values[OSD_MTL_OTHER_VALUES];

/* `items` has one for each of the names, and starts zeroed. It fills in those that the library defines, unless an
 * earlier library has. Their text is in the pool. */
osd_status osd_mtl_parse(const char *library, const char *bytes, size_t size, const osd_labels *names, osd_pool *pool,
                         osd_mtl *items, osd_error *error);

#endif
