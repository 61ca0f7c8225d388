/* What moves the cage: frames from files, or else a built-in sway. */
#ifndef OSD_VIEWER_SEQUENCE_H
#define OSD_VIEWER_SEQUENCE_H

#include "camera.h"
#include "document.h"

enum { VIEW_FRAMES_A_SECOND = 24 };

typedef struct view_sequence {
    float *positions; /* frame after frame */
    uint32_t count;
} view_sequence;

/* Adds a file whose faces are the document's. */
osd_status view_sequence_add(view_sequence *sequence, const view_document *document, const char *path,
                             osd_error *error);
void view_sequence_pose(const view_sequence *sequence, const view_document *document, const view_bounds *bounds,
                        double seconds, float *out);

#endif
