/* The menus, the panel and the messages, through Dear ImGui. It gets only the mouse: numbers are typed into a tool. */
#ifndef OSD_VIEWER_WIDGETS_H
#define OSD_VIEWER_WIDGETS_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "../draw/render.h"
#include "commands.h"
#include "input.h"

enum { VIEW_PANEL_WIDTH = 280 }; /* in points */

typedef struct view_widget_input {
    float at[2];
    bool is_down; /* the left button, for a press that began on a widget */
    float wheel;
} view_widget_input;

void view_widgets_open(float scale);
void view_widgets_close(void);
/* Whether a press there is for the widgets rather than for the scene. */
bool view_widgets_cover(const view_app *app, const float at[2]);
/* Closes any menu, and says whether there was one. */
bool view_widgets_escape(void);
/* Runs the widgets, which may change the app. True if they need another frame, as a window does to find its size. */
bool view_widgets_run(view_app *app, view_widget_input input);
/* Over what is bound. */
void view_widgets_draw(const view_app *app);

/* ---- Between the widgets' files ---- */

/* Notes that the window in hand takes the mouse. */
void view_widgets_claim(void);
/* The menus and the status line. It gives the heights between which they leave room. */
void view_show_bars(view_app *app, bool closes_menus, float room[2]);
void view_show_notices(view_app *app, const float room[2]);
void view_show_panel(view_app *app, const float room[2]);
/* What is under the pointer, the values of selected creases, the box, and the axes. */
void view_show_marks(view_app *app, const float room[2]);

#ifdef __cplusplus
}
#endif
#endif
