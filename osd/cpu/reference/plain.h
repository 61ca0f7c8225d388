/* The reference's own mesh. It takes only the checked input from the rest of the library: edges, rules and vertex
 * order are worked out here a second time, in the plainest way, so that a fault on either side shows as a difference.
 */
#ifndef OSD_CPU_REFERENCE_PLAIN_H
#define OSD_CPU_REFERENCE_PLAIN_H

#include "topology/request.h"

typedef struct plain_vertex {
    float sharpness;
    bool pinned; /* by the boundary or non-manifold rules, where no edit may soften it */
} plain_vertex;

typedef struct plain_edge {
    uint32_t ends[2];
    float sharpness;
    bool pinned;
} plain_edge;

/* `x` and `y` place the corner within its sector, from 0 to 2^level. */
typedef struct plain_corner {
    uint32_t vertex, edge;
    uint16_t x, y;
} plain_corner;

/* A sector is a cage face of the scheme's own size, or one corner's quad of any other. */
typedef struct plain_face {
    uint32_t first, size;
    uint32_t base, sector; /* the cage face, and the corner of it or OSD_NONE */
    bool hole;
} plain_face;

/* Vertices keep their numbers from level to level. New ones follow: edge points, then face points. */
typedef struct plain_mesh {
    osd_pool pool;
    uint32_t vertex_count, edge_count, face_count, corner_count;
    uint32_t width, varying_width;
    plain_vertex *vertices;
    plain_edge *edges;
    plain_face *faces;
    plain_corner *corners;
    double *values, *varying;
} plain_mesh;

/* Allocates every array for the counts and widths that are set, zeroed. */
bool osd_plain_allocate(plain_mesh *mesh);
/* Makes all but the values. The pool and the widths are set. */
bool osd_plain_cage(const osd_request *request, plain_mesh *mesh);
/* Fills `child`, whose pool is set. */
bool osd_plain_subdivide(const plain_mesh *parent, const osd_rules *rules, plain_mesh *child);
/* Writes the stable number of each vertex of `mesh`, which is `level` levels below `cage`. */
bool osd_plain_stable_numbers(const plain_mesh *cage, const plain_mesh *mesh, uint32_t level, bool loop,
                              osd_pool *scratch, uint32_t *out);

static inline const plain_corner *plain_corner_of(const plain_mesh *mesh, const plain_face *face, uint32_t i) {
    return &mesh->corners[face->first + i % face->size];
}

#endif
