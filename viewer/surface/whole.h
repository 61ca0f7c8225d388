/* The surface as a mesh on the host, with normals and all that the cage carries: for exporting and displacing. */
#ifndef OSD_VIEWER_WHOLE_H
#define OSD_VIEWER_WHOLE_H

#include "../common.h"

#include <osd/refine.h>

typedef struct view_whole_desc {
    const osd_tables_desc *tables;
    const osd_goal *goal; /* NULL for the level */
    uint32_t most_triangles;
    const osd_image *heights; /* to displace by, or NULL */
    bool keeps_normals;       /* those of the smooth surface */
    /* The file that it is for, or NULL. A level that would not fit in memory is refused, before it is made. */
    const char *cage_path, *path;
    osd_format format;
} view_whole_desc;

typedef struct view_whole { /* empty when zeroed */
    const osd_mesh_desc *mesh;
    osd_refiner *refiner;
    osd_tessellated *tessellated;
} view_whole;

/* The cage must outlive it. Free it after a failure too. */
osd_status view_whole_make(osd_context *context, const osd_mesh *cage, const view_whole_desc *desc, view_whole *out,
                           osd_error *error);
void view_whole_free(view_whole *whole);

#endif
