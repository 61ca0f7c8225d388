/* A caller's mesh with UVs and normals at its corners, as displacing and tangents need it. */
#ifndef OSD_BAKE_SHADED_H
#define OSD_BAKE_SHADED_H

#include "base/vec.h"
#include "mesh/mesh.h"

/* Copies the caller's struct, and checks its counts and indices. */
osd_status osd_shaded_read(const osd_mesh_desc *given, osd_mesh_desc *out, uint64_t *corner_count, osd_error *error);

static inline osd_vec osd_shaded_position(const osd_mesh_desc *d, size_t corner) {
    return osd_vec_at(d->positions + 3 * (size_t)d->face_vertices[corner]);
}

static inline osd_vec osd_shaded_normal(const osd_mesh_desc *d, size_t corner) {
    return osd_unit(osd_vec_at(d->normals + 3 * (size_t)d->face_normals[corner]));
}

/* With a z of 0. */
static inline osd_vec osd_shaded_uv(const osd_mesh_desc *d, size_t corner) {
    const float *uv = d->uvs + 2 * (size_t)d->face_uvs[corner];
    return osd_vec_of(uv[0], uv[1], 0);
}

/* The triangles that a file of triangles has for the face whose corners start at `first`, as threes of the mesh's
 * corners. They replace the list's contents. False when out of memory. */
bool osd_shaded_triangulate(const osd_mesh_desc *d, uint32_t first, uint32_t size, osd_pool *pool, osd_index_list *out);

#endif
