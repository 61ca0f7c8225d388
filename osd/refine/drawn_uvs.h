/* The UV of each vertex of a drawing. Where that has the stable order, grids refine them when they are asked for, and
 * where they are wanted. In any other order they are refined and looked up once, on the host. */
#ifndef OSD_REFINE_DRAWN_UVS_H
#define OSD_REFINE_DRAWN_UVS_H

#include "plan/backend.h"

typedef struct osd_drawn_uvs osd_drawn_uvs; /* immutable, and shared by drawings; NULL stands for zeros */

/* `request` has been cut, and gave the drawing's `tables`. `rules` are those that it was read from. */
osd_status osd_drawn_uvs_create(const osd_request *request, const osd_tables *tables, osd_tables_desc rules,
                                const osd_attribute *uvs, osd_drawn_uvs **out, osd_error *error);
/* Shares `kept`, of a drawing that has the same vertices, if they are also the request's; otherwise it gives NULL. */
osd_drawn_uvs *osd_drawn_uvs_share(osd_drawn_uvs *kept, const osd_request *request, osd_tables_desc rules,
                                   const osd_attribute *uvs);
void osd_drawn_uvs_release(osd_drawn_uvs *uvs);

/* The outputs are checked. */
osd_status osd_drawn_uvs_read(const osd_drawn_uvs *uvs, uint32_t count, osd_output out, osd_error *error);
osd_status osd_drawn_uvs_write(const osd_drawn_uvs *uvs, uint32_t count, osd_device *device, const osd_buffer *out,
                               osd_error *error);

#endif
