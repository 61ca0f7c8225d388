/* Picking in the cage. `reach` is how near the pointer must be, in pixels. */
#ifndef OSD_VIEWER_SELECTION_H
#define OSD_VIEWER_SELECTION_H

#include "camera.h"
#include "document.h"

/* Each gives OSD_NONE if there is none. Among those in reach, the nearer to the camera is favoured. */
uint32_t view_pick_vertex(const view_document *document, const view_camera *camera, const float at[2], float reach);
uint32_t view_pick_edge(const view_document *document, const view_camera *camera, const float at[2], float reach);

void view_select_all(view_document *document, bool selected);
/* These add to the selection. A box takes hidden vertices too. */
void view_select_box(view_document *document, const view_camera *camera, const float from[2], const float to[2]);
void view_select_loop(view_document *document, uint32_t first);

#endif
