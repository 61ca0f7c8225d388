/* Moving and sharpening the selection. A tool shows its result as it goes, and makes one undo step, or none. */
#ifndef OSD_VIEWER_TOOL_H
#define OSD_VIEWER_TOOL_H

#include "../app.h"

/* Something must be selected. */
void view_tool_start(view_app *app, view_tool_kind kind, bool follows_pointer);
/* After the pointer has moved. */
void view_tool_follow(view_app *app);
/* A digit, '.', '-', or '\b' to take one back. */
void view_tool_type(view_app *app, char character);
/* Keeps a move to an axis; the same one again frees it. */
void view_tool_constrain(view_app *app, uint32_t axis);
void view_tool_end(view_app *app, bool keeps);

#endif
