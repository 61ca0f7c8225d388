/* Choosing a file in GNOME's dialog, through zenity. That is a process of its own, so the window goes on drawing. */
#ifndef OSD_VIEWER_DIALOG_H
#define OSD_VIEWER_DIALOG_H

#include "common.h"

#include <sys/types.h>

typedef enum view_purpose {
    VIEW_TO_OPEN,
    VIEW_TO_OPEN_SCAN,
    VIEW_TO_SAVE, /* this and the rest write */
    VIEW_TO_EXPORT_LEVEL,
    VIEW_TO_EXPORT_ADAPTIVE,
    VIEW_TO_BAKE_NORMALS,
    VIEW_TO_BAKE_HEIGHTS
} view_purpose;

typedef struct view_dialog { /* closed when zeroed */
    pid_t process;
    int output;
    view_purpose purpose;
} view_dialog;

/* `suggestion` is the path that it starts at. */
osd_status view_dialog_open(view_dialog *dialog, view_purpose purpose, const char *suggestion, osd_error *error);
/* True once it has closed; the path is then empty if the user cancelled. */
bool view_dialog_poll(view_dialog *dialog, char path[VIEW_PATH]);
void view_dialog_close(view_dialog *dialog);

#endif
