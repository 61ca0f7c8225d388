/* A cage's edges, for drawing it and picking in it. */
#ifndef OSD_VIEWER_EDGES_H
#define OSD_VIEWER_EDGES_H

#include "common.h"

typedef struct view_edge {
    uint32_t ends[2];  /* the lower first */
    uint32_t faces[2]; /* the second is OSD_NONE on a boundary */
} view_edge;

typedef struct view_edges {
    view_edge *items; /* sorted by their ends */
    uint32_t count;
    uint32_t *starts, *around; /* the edges at vertex v are around[starts[v]] up to around[starts[v + 1]] */
} view_edges;

bool view_edges_make(const osd_mesh_desc *cage, view_edges *out);
void view_edges_free(view_edges *edges);
/* OSD_NONE if the two share no edge. */
uint32_t view_edge_between(const view_edges *edges, uint32_t a, uint32_t b);
/* The edge that carries a loop on through a vertex, or OSD_NONE where it ends. */
uint32_t view_edge_onwards(const view_edges *edges, uint32_t edge, uint32_t vertex);
/* Its valence is not the scheme's usual one, for the inside or for a boundary. */
bool view_is_extraordinary(const view_edges *edges, uint32_t vertex, osd_scheme scheme);

#endif
