/* What moves the cage: frames from files, a scene's animation, or else a built-in sway. */
#ifndef OSD_VIEWER_SEQUENCE_H
#define OSD_VIEWER_SEQUENCE_H

#include "cage/document.h"
#include "camera.h"

enum { VIEW_FRAMES_A_SECOND = 24 };

typedef struct view_sequence {
    float *positions; /* frame after frame */
    uint32_t count, vertex_count;
    uint32_t animation; /* the scene's that plays */
} view_sequence;

/* Adds a file whose faces are the cage's. */
osd_status view_sequence_add(view_sequence *sequence, const view_cage *cage, const char *path,
                             const osd_prepare_desc *prepare, osd_error *error);
/* After which it starts again; 0 for the sway. */
double view_sequence_seconds(const view_sequence *sequence, const view_document *document);
osd_status view_sequence_pose(const view_sequence *sequence, const view_document *document, const view_bounds *bounds,
                              double seconds, float *out, osd_error *error);

#endif
