/* A limit surface on a machine, with seeds spread over it to start searches from. */
#ifndef OSD_FIT_PROJECTOR_H
#define OSD_FIT_PROJECTOR_H

#include "fit/machine.h"
#include "fit/points.h"

struct osd_projector {
    osd_pool pool;
    osd_store store, seed_store;
    osd_surface *surface;
    osd_any_sampler sampler;
    bool triangles, loaded;
    uint32_t vertex_count;
    osd_vec *positions, *cage; /* on the host, and room on the machine */
    /* The cage's edges, once for each face that has them; and the faces that show, as locations number them. */
    uint32_t (*edges)[2];
    uint32_t edge_count;
    osd_index_list faces;
    uint32_t seeds_wanted;
    osd_location *seeds;
    osd_index seed_index;
};

/* With `seeds_wanted` 0, as osd_projector_create. */
osd_status osd_projector_make(osd_workspace *w, const osd_mesh *cage, const osd_tables_desc *desc,
                              uint32_t seeds_wanted, osd_projector **out, osd_error *error);

/* These run within osd_work_begin and osd_work_end, and a failure is the workspace's. */

/* Loads the sampler. Without edits, the surface is linear in the values. */
void osd_projector_take(osd_projector *p, const osd_vec *values, bool edits);
/* Loads `positions`, and seeds that surface. */
void osd_projector_seed(osd_projector *p);
/* The arrays are the machine's. A rough foot is found sooner, and has about the right tangent plane. The
 * first `known_count` feet are there already, from before the surface moved. */
void osd_project(osd_projector *p, const osd_vec *points, uint32_t count, bool rough, uint32_t known_count,
                 osd_foot *feet);

/* An output or input of a batch, at a member of an array of structs. */
#define OSD_MEMBER(type, array, member)                                                                                \
    { (float *)(array), 3, sizeof(type) / sizeof(float), offsetof(type, member) / sizeof(float), 0 }

#endif
