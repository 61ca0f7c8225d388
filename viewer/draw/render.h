/* Drawing the scene into the renderer's own frame. */
#ifndef OSD_VIEWER_RENDER_H
#define OSD_VIEWER_RENDER_H

#include "../app.h"

/* Needs a current OpenGL 3.3 context. */
osd_status view_renderer_create(view_renderer *renderer, osd_error *error);
/* Draws at the camera's size unless the last picture will do, waits for it, and leaves the picture bound for reading.
 */
void view_render(view_app *app);

/* Lists the cage's marks, if it has changed. Drawing does so too. */
void view_update_overlay(view_app *app);

/* Creases run from yellow to red as they get sharper. The colour is 0xAABBGGRR. */
uint32_t view_crease_colour(float sharpness);

/* ---- Between this folder's files ---- */

/* Gives the program, with the camera's uniforms set and no vertex attribute on. */
uint32_t view_use_program(const view_app *app, view_program which);
/* Feeds an attribute with floats. The stride and the offset count floats too. */
void view_bind_floats(uint32_t attribute, uint32_t buffer, int32_t width, size_t stride, size_t offset);
/* The cage, with its tags and its selection. It clears the depth buffer. */
void view_draw_cage(view_app *app);

#endif
