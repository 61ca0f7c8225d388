#include "bake/shaded.h"

#include "io/writer/polygon.h"

osd_status osd_shaded_read(const osd_mesh_desc *given, osd_mesh_desc *out, uint64_t *corner_count, osd_error *error) {
    OSD_TRY(OSD_STRUCT_READ(osd_mesh_desc, materials, out, given, error));
    const osd_mesh_desc *d = out;
    if (d->face_uvs == NULL || d->uvs == NULL)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the mesh has no UVs, so no map applies to it");
    if (d->positions == NULL || d->face_vertices == NULL || d->normals == NULL || d->face_normals == NULL ||
        d->vertex_count == 0)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the mesh needs positions, faces and normals");
    if (d->vertex_count > OSD_MAX_ELEMENTS)
        return OSD_FAIL(error, OSD_ERROR_LIMIT, "the limit is %u vertices", OSD_MAX_ELEMENTS);
    size_t corner = 0;
    for (uint32_t face = 0; face < d->face_count; ++face) {
        const uint32_t size = osd_desc_face_size(d, face);
        if (size < 3) return OSD_FAIL(error, OSD_ERROR_INPUT, "face %u has fewer than 3 corners", face);
        for (const size_t end = corner + size; corner < end; ++corner)
            if (d->face_vertices[corner] >= d->vertex_count || d->face_uvs[corner] >= d->uv_count ||
                d->face_normals[corner] >= d->normal_count)
                return OSD_FAIL(error, OSD_ERROR_INPUT, "face %u uses a vertex, a UV or a normal that the mesh lacks",
                                face);
    }
    *corner_count = corner;
    return OSD_OK;
}

/* A polygon that would take too long to cut, and that the writers refuse if it is concave, becomes a fan. */
bool osd_shaded_triangulate(const osd_mesh_desc *d, uint32_t first, uint32_t size, osd_pool *pool,
                            osd_index_list *out) {
    out->count = 0;
    if (!OSD_RESERVE(pool, *out, 5 * (uint64_t)size)) return false;
    out->count = 3 * (size - 2);
    if (size <= OSD_MOST_CONCAVE_CORNERS)
        osd_polygon_triangulate(d->positions, d->face_vertices + first, size, out->items,
                                out->items + 3 * (size_t)size);
    else
        for (uint32_t i = 0; i < out->count; ++i) out->items[i] = i % 3 == 0 ? 0 : i / 3 + i % 3;
    for (uint32_t i = 0; i < out->count; ++i) out->items[i] += first;
    return true;
}
