/* A cage's edges and faces, for drawing it and selecting in it. */
#ifndef OSD_VIEWER_TOPOLOGY_H
#define OSD_VIEWER_TOPOLOGY_H

#include "../common.h"

typedef enum view_element { VIEW_VERTEX, VIEW_EDGE, VIEW_FACE, VIEW_ELEMENTS } view_element;

typedef struct view_edge {
    uint32_t ends[2];    /* the lower first */
    uint32_t faces[2];   /* the second is OSD_NONE on a boundary */
    uint32_t corners[2]; /* at which it starts in those faces */
    uint32_t face_count;
} view_edge;

typedef struct view_triangle {
    uint32_t vertices[3], face;
} view_triangle;

typedef struct view_topology {
    uint32_t counts[VIEW_ELEMENTS];
    view_edge *edges;          /* sorted by their ends */
    uint32_t *starts, *around; /* the edges at vertex v are around[starts[v]] up to around[starts[v + 1]] */
    uint32_t *face_starts;     /* likewise, the corners of each face */
    const uint32_t *corner_vertices;
    uint32_t *corner_edges;   /* from each corner to the next */
    view_triangle *triangles; /* each face as a fan */
    uint32_t triangle_count;
} view_topology;

/* It points into the mesh. Free it after a failure too. */
bool view_topology_make(const osd_mesh_desc *mesh, view_topology *out);
void view_topology_free(view_topology *topology);
/* OSD_NONE if the two share no edge. */
uint32_t view_edge_between(const view_topology *topology, uint32_t a, uint32_t b);
/* The edge that carries a loop on through a vertex, or OSD_NONE where it ends. */
uint32_t view_edge_onwards(const view_topology *topology, uint32_t edge, uint32_t vertex);
/* The edge on the far side of a quad; OSD_NONE for any other face. */
uint32_t view_edge_across(const view_topology *topology, uint32_t edge, uint32_t face);
/* Twice the face's area, along its normal. */
void view_face_area(const view_topology *topology, const float *positions, uint32_t face, double out[3]);
/* The mean of an element's vertices. */
void view_centre_of(const view_topology *topology, const float *positions, view_element kind, uint32_t index,
                    float out[3]);

static inline uint32_t view_other_face(const view_edge *edge, uint32_t face) {
    return edge->face_count == 2 ? edge->faces[edge->faces[0] == face] : OSD_NONE;
}

static inline uint32_t view_other_end(const view_edge *edge, uint32_t vertex) {
    return edge->ends[edge->ends[0] == vertex];
}

/* Its two faces run the same way along it, so one of them is flipped. */
static inline bool view_edge_is_opposed(const view_topology *t, const view_edge *edge) {
    return edge->face_count == 2 && t->corner_vertices[edge->corners[0]] == t->corner_vertices[edge->corners[1]];
}

#endif
