/* A limit surface on a backend, with the facets from which searches for closest points start. */
#ifndef OSD_FIT_PROJECTOR_H
#define OSD_FIT_PROJECTOR_H

#include "fit/facet_tree.h"
#include "fit/points.h"

struct osd_projector {
    osd_pool pool;
    osd_arena arena;
    osd_tables_desc rules;
    osd_surface *surface;
    osd_any_sampler sampler;
    bool triangles, loaded; /* loaded: the sampler and the facets are those of `positions` */
    uint32_t vertex_count;
    osd_vec *positions, *cage; /* the vertices on the host, and the backend's buffer for loading the sampler */
    /* The cage's edges, once for each face that has them; and the faces that are not holes, as locations number them.
     */
    uint32_t (*edges)[2];
    uint32_t edge_count;
    osd_index_list faces;
    /* Only in one that searches. */
    osd_mesh *bare_cage; /* from osd_lattice_cage */
    osd_facet_tree tree;
};

/* As osd_projector_create. One that does not search has only the sampler. */
osd_status osd_projector_make(osd_workspace *w, const osd_mesh *cage, const osd_tables_desc *desc, bool searches,
                              osd_projector **out, osd_error *error);

/* These run within osd_work_begin and osd_work_end, and a failure is the workspace's. */

/* Loads `positions`. After a large move, it `sorts` the facets again. */
void osd_projector_update(osd_projector *p, bool sorts);
/* Finds closest points. The arrays are the backend's. A rough one is found sooner, and has about the right tangent
 * plane. The first `known_count` rough projections are there already, from before the surface moved. */
void osd_project(osd_projector *p, const osd_vec *points, uint32_t count, bool rough, uint32_t known_count,
                 osd_projection *projections);

/* An output or input of a batch, at a member of an array of structs. */
#define OSD_MEMBER(type, array, member)                                                                                \
    { (float *)(array), 3, sizeof(type) / sizeof(float), offsetof(type, member) / sizeof(float), 0 }

#endif
