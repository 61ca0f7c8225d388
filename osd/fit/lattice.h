/* A cage's limit surface as a mesh of one level, on the host. It is far quicker to evaluate than locations are, and
 * stands in for the surface wherever a close copy will do. It has the faces of holes too. */
#ifndef OSD_FIT_LATTICE_H
#define OSD_FIT_LATTICE_H

#include "base/error.h"
#include "base/pool.h"
#include "base/vec.h"

typedef struct osd_lattice {
    osd_tables *tables;
    osd_evaluator *evaluator;
    uint32_t cage_vertex_count, vertex_count, face_count, face_size;
    uint32_t *corners;     /* `face_size` vertices for each face */
    uint32_t *first_faces; /* where the 4^depth faces of each Ptex face start, and then face_count */
    osd_vec *vertices;
} osd_lattice;

/* A copy of a cage with only what shapes its surface, and no holes. */
osd_status osd_lattice_cage(osd_pool *pool, const osd_mesh *cage, osd_mesh **out, osd_error *error);

/* `cage` is from osd_lattice_cage, and `level` is 2 or more. Close it after a failure too. */
osd_status osd_lattice_open(osd_lattice *lattice, osd_pool *pool, const osd_mesh *cage, const osd_tables_desc *rules,
                            uint32_t level, bool gradients, osd_error *error);
void osd_lattice_close(const osd_lattice *lattice);

/* Sets `vertices`. Without edits, they are linear in the values. */
osd_status osd_lattice_refine(const osd_lattice *lattice, const osd_vec *values, bool edits, osd_error *error);
/* The transpose of that, from vectors that are `stride` floats apart. */
osd_status osd_lattice_transpose(const osd_lattice *lattice, const osd_vec *refined, uint32_t stride, osd_vec *out,
                                 osd_error *error);

/* How many times a Ptex face was split in four. */
static inline uint32_t osd_lattice_depth(const osd_lattice *lattice, uint32_t face) {
    uint32_t depth = 0;
    while (1u << 2 * depth < lattice->first_faces[face + 1] - lattice->first_faces[face]) ++depth;
    return depth;
}

/* Returns the corners of the face under a location, and writes their weights there. */
const uint32_t *osd_lattice_locate(const osd_lattice *lattice, osd_location at, float weights[4]);

/* Along a polygon's normal, and as long as twice its area. */
static inline osd_vec osd_area_vector(const osd_vec *vertices, const uint32_t *corners, uint32_t size) {
    osd_vec area = {0, 0, 0};
    for (uint32_t i = 2; i < size; ++i)
        area = osd_plus(area, osd_cross(osd_minus(vertices[corners[i - 1]], vertices[corners[0]]),
                                        osd_minus(vertices[corners[i]], vertices[corners[0]])));
    return area;
}

#endif
