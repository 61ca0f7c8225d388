/* Which of a glTF mesh's vertices may be welded. Lips or fingers that only touch at rest must be able to part. */
#ifndef OSD_IO_SCENE_MOTION_H
#define OSD_IO_SCENE_MOTION_H

#include "io/scene/geometry.h"

/* Sets `weld_groups` and `has_hard_edges`, and gives the vertices of a group the very same motion. If welding would
 * collapse every triangle, it leaves none. */
bool osd_gltf_plan_weld(osd_gltf_geometry *geometry, osd_pool *pool);

#endif
