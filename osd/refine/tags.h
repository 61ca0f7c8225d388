/* The sharpness that a cage has left after no level or one, with which its result can serve as a cage in turn. */
#ifndef OSD_REFINE_TAGS_H
#define OSD_REFINE_TAGS_H

#include "mesh/mesh.h"

/* Gives `result`, which is the cage refined by `rules`, those rules and its tags, in the pool. It does nothing for a
 * deeper level, a split or a crowd. */
osd_status osd_inherit_tags(const osd_mesh *cage, const osd_tables_desc *rules, osd_pool *pool, osd_mesh_desc *result,
                            osd_error *error);

#endif
