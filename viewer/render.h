/* Drawing the scene into the renderer's own frame. */
#ifndef OSD_VIEWER_RENDER_H
#define OSD_VIEWER_RENDER_H

#include "app.h"

/* Needs a current OpenGL 3.3 context. */
osd_status view_renderer_create(view_renderer *renderer, osd_error *error);
/* Draws at the camera's size, waits for it, and leaves the picture bound for reading. */
void view_render(view_app *app);

/* The cage, with its creases and its selection. The stroke program is in use. */
void view_draw_cage(view_app *app);

#endif
