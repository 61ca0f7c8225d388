/* Displacement, as an offset and a new normal for each vertex of the model. The vertex buffer stays as it is. */
#ifndef OSD_VIEWER_RELIEF_H
#define OSD_VIEWER_RELIEF_H

#include "model.h"

/* Fills the model's relief buffer. It needs UVs. */
osd_status view_relief_make(const view_document *d, view_model *m, const float *cage, const osd_image *heights,
                            osd_error *error);

#endif
