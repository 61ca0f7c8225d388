/* Unit normals and tangents at a refined mesh's corners: at rest, and with a morph target fully on. */
#ifndef OSD_IO_SCENE_SHADING_H
#define OSD_IO_SCENE_SHADING_H

#include "io/scene/primitives.h"

typedef struct osd_shading {
    const osd_mesh_desc *mesh;
    const osd_primitive *primitives;
    uint32_t primitive_count;
    const osd_attribute *normals, *tangents; /* either may be NULL */
    osd_vec *rest_areas, *moved_areas;       /* for each normal, the vector area of the triangles that use it */
} osd_shading;

/* Chooses the target that `is_moved` means. `offsets` is NULL for one that moves nothing. False when out of memory. */
bool osd_shading_move(osd_shading *shading, const osd_attribute *offsets, osd_pool *pool);

osd_vec osd_shading_normal(const osd_shading *shading, uint32_t corner, bool is_moved);
/* These two need tangents. The second is 1, or -1 where the UVs are mirrored. */
osd_vec osd_shading_tangent(const osd_shading *shading, uint32_t corner, bool is_moved);
float osd_shading_sign(const osd_shading *shading, uint32_t corner);

#endif
