/* From a weight for every joint, back to glTF's few joints at each vertex. */
#ifndef OSD_IO_SCENE_SKIN_H
#define OSD_IO_SCENE_SKIN_H

#include "mesh/attributes.h"

typedef struct osd_influence {
    float weight;
    uint32_t joint;
} osd_influence;

typedef struct osd_skin {
    uint32_t width;            /* influences at a vertex */
    osd_influence *influences; /* strongest first; they add up to 1, and those of no weight have joint 0 */
    float largest_loss;        /* the most of any vertex's weight that found no room */
} osd_skin;

/* OSD_NONE if the attribute is not a joint's weight at vertices. */
uint32_t osd_joint_of(const osd_attribute *attribute);
/* `skin` has its width. False when out of memory. */
bool osd_skin_choose(osd_attributes attributes, uint32_t vertex_count, osd_pool *pool, osd_skin *skin);

#endif
