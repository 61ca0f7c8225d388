/* What the mouse and the keys do in the scene. Buttons, keys and modifiers are GLFW's. */
#ifndef OSD_VIEWER_INPUT_H
#define OSD_VIEWER_INPUT_H

#include "../app.h"

void view_press(view_app *app, int button, int modifiers);
/* `time` leaves out what went on drawing, so that a slow frame does not split a double click. */
void view_release(view_app *app, int button, double time);
void view_point(view_app *app, float x, float y);
void view_scroll(view_app *app, float across, float up, int modifiers);
void view_key(view_app *app, int key, int modifiers);
/* Finds what is under the pointer, unless that `is_covered`. */
void view_hover(view_app *app, bool is_covered);

/* What can be done now, as "input\teffect\n" for each, the most useful first. */
const char *view_hints(const view_app *app);
/* What is selected or being done, and how sharp it is. */
void view_describe_state(const view_app *app, char *out, size_t room);

#endif
