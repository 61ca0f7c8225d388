/* A scan beside the cage: its points in OpenGL, and their distances from the limit surface. */
#ifndef OSD_VIEWER_SCAN_H
#define OSD_VIEWER_SCAN_H

#include "model.h"

typedef struct view_scan {
    osd_scan *scan; /* or NULL */
    osd_scan_info info;
    uint32_t vertex_array, buffers[2]; /* points and distances */
    bool heat_map;
    uint64_t measured; /* the revision of the surface that the distances are for; 0 for none */
    float rms, range;  /* the heat map runs from -range to range */
} view_scan;

/* Takes over `scan`, which may be NULL, in place of the present one. */
void view_scan_set(view_scan *s, osd_scan *scan);
/* These work on the GPU if the model does. A fit moves the document's vertices. */
osd_status view_scan_align(view_scan *s, const view_document *d, const view_model *model, osd_alignment *out,
                           osd_error *error);
osd_status view_scan_fit(const view_scan *s, view_document *d, const view_model *model, osd_fit_result *out,
                         osd_error *error);
osd_status view_scan_measure(view_scan *s, const view_document *d, const view_model *model, const float *positions,
                             osd_error *error);

#endif
