/* What the mouse and the keys do. Buttons, keys and modifiers are GLFW's. */
#ifndef OSD_VIEWER_INPUT_H
#define OSD_VIEWER_INPUT_H

#include "app.h"

typedef struct view_binding {
    const char *input, *effect;
} view_binding;

extern const view_binding view_bindings[]; /* ends with NULLs */

void view_press(view_app *app, int button, int modifiers);
void view_release(view_app *app);
void view_point(view_app *app, float x, float y);
void view_key(view_app *app, int key, int modifiers);

#endif
