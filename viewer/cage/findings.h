/* The places in a cage that a modeller will want to look at. */
#ifndef OSD_VIEWER_FINDINGS_H
#define OSD_VIEWER_FINDINGS_H

#include "topology.h"

typedef enum view_finding_kind {
    VIEW_POLE,         /* an inner vertex with other than four edges; in a cage of triangles, six */
    VIEW_BOUNDARY,     /* open edges that are joined */
    VIEW_NON_MANIFOLD, /* an edge of three or more faces, or a vertex that joins several fans of them */
    VIEW_FLIPPED,      /* faces that are joined, and run against the rest of their piece */
    VIEW_FINDING_KINDS
} view_finding_kind;

typedef struct view_finding {
    view_element element;
    uint32_t index; /* of the element, or of one of them */
    uint32_t size;  /* a pole's or a boundary's edges; or the faces at an edge, or those flipped */
} view_finding;

typedef struct view_findings {
    view_finding *items[VIEW_FINDING_KINDS];
    uint32_t counts[VIEW_FINDING_KINDS];
    /* For each edge, the `index` of its boundary, and for each face, that of its flipped patch; or OSD_NONE. */
    uint32_t *boundary_of, *patch_of;
} view_findings;

/* Free them after a failure too. */
bool view_findings_make(const view_topology *topology, const float *positions, view_findings *out);
void view_findings_free(view_findings *findings);

#endif
