/* A mesh cut into glTF's primitives, by its groups: each has triangles, and its own vertices with one value apiece. */
#ifndef OSD_IO_SCENE_PRIMITIVES_H
#define OSD_IO_SCENE_PRIMITIVES_H

#include "base/vec.h"
#include "mesh/mesh.h"

typedef struct osd_primitive {
    osd_index_list triangles; /* three of the mesh's corners each; once it is numbered, three of its own vertices */
    osd_index_list vertices;  /* a corner that has each one's values */
} osd_primitive;

/* `mesh` is checked. With no groups, all goes to the first primitive. `out` starts zeroed. False when out of memory. */
bool osd_primitives_cut(const osd_mesh_desc *mesh, osd_attributes attributes, osd_pool *pool, osd_primitive *out,
                        uint32_t count);

/* For an attribute of corners or of vertices. */
static inline const float *osd_corner_value(const osd_mesh_desc *mesh, const osd_attribute *a, uint32_t corner) {
    return a->values + (size_t)(a->indices != NULL ? a->indices : mesh->face_vertices)[corner] * a->width;
}

static inline osd_vec osd_corner_position(const osd_mesh_desc *mesh, uint32_t corner) {
    return osd_vec_at(mesh->positions + 3 * (size_t)mesh->face_vertices[corner]);
}

#endif
