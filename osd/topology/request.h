/* Checks what is asked of a mesh, and counts the result, before anything is allocated. */
#ifndef OSD_TOPOLOGY_REQUEST_H
#define OSD_TOPOLOGY_REQUEST_H

#include "topology/mesh.h"

typedef struct osd_counts {
    uint64_t vertices, edges, faces, corners;
} osd_counts;

typedef struct osd_request {
    const osd_mesh *mesh;
    osd_rules rules;
    osd_method method;
    uint32_t level_count;
    bool varying;
    osd_counts counts[OSD_MAX_LEVEL + 1]; /* of each level, up to level_count */
} osd_request;

osd_status osd_request_read(const osd_mesh *mesh, const osd_tables_desc *desc, osd_request *out, osd_error *error);
bool osd_request_within_limits(const osd_request *request);
/* An estimate of the reference's peak memory, for `width` values a vertex. */
uint64_t osd_request_reference_bytes(const osd_request *request, uint32_t width);
/* Refuses a result past the stated limits, or a job whose `bytes` are past the context's. */
osd_status osd_request_admit(const osd_request *request, const osd_context *context, uint64_t bytes, osd_error *error);

#endif
