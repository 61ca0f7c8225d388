/* The files that were opened or saved last. They are kept in osier/recent, under XDG_STATE_HOME. */
#ifndef OSD_VIEWER_RECENT_H
#define OSD_VIEWER_RECENT_H

#include "common.h"

enum { VIEW_MOST_RECENT = 9 };

typedef struct view_recent {
    char paths[VIEW_MOST_RECENT][VIEW_PATH]; /* the latest first */
    uint32_t count;
} view_recent;

/* Puts a file, unless its path is empty, at the head of the stored list, and gives the list. Failures are not reported:
 * the list is only a convenience. */
void view_recent_add(osd_context *context, const char *path, view_recent *out);

#endif
