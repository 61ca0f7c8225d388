/* Undo and redo, over one array of floats. */
#ifndef OSD_VIEWER_HISTORY_H
#define OSD_VIEWER_HISTORY_H

#include "../common.h"

typedef struct view_change {
    size_t index;
    float other; /* the value on the far side of the step */
    bool starts_step;
} view_change;

typedef struct view_history {
    float *settled; /* the values after the latest step */
    size_t size;
    view_change *changes;
    size_t done, count; /* those from `done` on can be redone */
} view_history;

/* Makes a step of whatever differs from `settled`, if anything does. Without memory for it, the values go back. */
bool view_history_record(view_history *history, float *values);
/* False if there is no step that way. */
bool view_history_step(view_history *history, float *values, bool forwards);

#endif
