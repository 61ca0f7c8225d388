/* Checks what is asked of a mesh, and counts the result, before anything larger than the cage is allocated. */
#ifndef OSD_MESH_REQUEST_H
#define OSD_MESH_REQUEST_H

#include "mesh/mesh.h"
#include "topology/cut.h"

typedef struct osd_counts {
    uint64_t vertices, edges, faces, corners;
} osd_counts;

typedef struct osd_request {
    const osd_mesh *mesh;
    osd_rules rules; /* the mesh's, also for a channel */
    osd_method method;
    uint32_t level_count;
    bool varying, limit, tangents;
    bool whole_last_level; /* its edges and sharpness are needed too */
    bool keeps_levels;     /* with that, they are not folded into stencils */
    osd_split split;
    osd_channel channel;             /* its interpolation is never DEFAULT */
    osd_cut cut;                     /* has edges once a split or a channel has been cut */
    const osd_topology *output_cage; /* for grids of a channel: if not NULL, a finer cut, which numbers the output */
    osd_counts counts[OSD_MAX_LEVEL + 1]; /* of each level of the output */
} osd_request;

osd_status osd_request_read(const osd_mesh *mesh, const osd_tables_desc *desc, osd_request *out, osd_error *error);
/* Cuts the cage if the request has a split or a channel, and counts again. */
bool osd_request_cut(osd_request *request, osd_pool *pool);
/* Counts the levels of the output. */
void osd_request_count(osd_request *request);

/* The cage whose vertices and edges number the output. */
static inline const osd_topology *osd_request_cage(const osd_request *request) {
    if (request->output_cage != NULL) return request->output_cage;
    return request->cut.edges != NULL ? &request->cut.topology : &request->mesh->cage.topology;
}

/* Normals are not smoothed across an edge this sharp. */
static inline float osd_request_wall(const osd_request *request) {
    return (request->split & OSD_SPLIT_CREASES) != 0 ? OSD_SHARP : OSD_LOCKED;
}

bool osd_request_within_limits(const osd_request *request);
/* An estimate of the reference's peak memory, for `width` values a vertex. */
uint64_t osd_request_reference_bytes(const osd_request *request, uint32_t width);
/* Refuses a result past the stated limits, or a job whose `bytes` are past the context's. */
osd_status osd_request_admit(const osd_request *request, const osd_context *context, uint64_t bytes, osd_error *error);

#endif
