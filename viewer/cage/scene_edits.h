/* Carrying edits from the one mesh that the viewer shows of a glTF scene, back to the scene's own meshes. */
#ifndef OSD_VIEWER_SCENE_EDITS_H
#define OSD_VIEWER_SCENE_EDITS_H

#include "cage.h"

#include <osd/scene.h>

/* Makes the cage of one of the scene's meshes, with the edits that `values` hold for it. `rest` has the positions of
 * the whole as it was read. `*out` is NULL if the mesh has no triangles. Gives OSD_ERROR_UNAVAILABLE if the whole no
 * longer has that mesh's vertices and edges, as after welding. */
osd_status view_scene_cage(osd_scene *scene, uint32_t index, const view_cage *whole, const float *rest,
                           const float *values, osd_mesh **out, osd_error *error);

#endif
