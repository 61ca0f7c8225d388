/* With --json, a line on standard output for each frame that the window draws. */
#ifndef OSD_VIEWER_TRACE_H
#define OSD_VIEWER_TRACE_H

#include "app.h"

typedef struct view_frame_times {
    double own_ms;  /* of the drawing thread's processor time, for all but drawing */
    double draw_ms; /* the scene, the widgets and the swap */
    bool is_last;   /* no other will follow until there is an event */
} view_frame_times;

void view_trace(const view_app *app, const view_frame_times *times);

#endif
