/* The panel, the messages and the questions, through Dear ImGui. */
#ifndef OSD_VIEWER_PANEL_H
#define OSD_VIEWER_PANEL_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "input.h"

enum { VIEW_PANEL_WIDTH = 300 }; /* in points */

typedef struct view_panel_input {
    bool down; /* the left button, for a press that began on a widget */
    float wheel;
} view_panel_input;

void view_panel_open(float scale);
void view_panel_close(void);
/* Whether a press there is for the widgets rather than for the scene. */
bool view_panel_covers(const view_app *app, const float at[2]);
/* Runs the widgets, and draws them over what is bound. */
void view_panel_draw(view_app *app, view_panel_input input);

/* Between the panel's two files: begins a frame of widgets, and draws it. */
void view_widgets_begin(const view_app *app, view_panel_input input);
void view_widgets_end(const view_app *app);

#ifdef __cplusplus
}
#endif
#endif
