/* The mesh that an engine will draw a normal map on, as triangles with their frames. */
#include "bake/baker.h"
#include "bake/shaded.h"

#include <osd/refine.h>

static bool list_triangles(const osd_tangents *tangents, osd_pool *pool, osd_drawn_list *out) {
    const osd_mesh_desc *d = tangents->mesh;
    osd_index_list cut = {0};
    uint64_t count = 0;
    for (uint32_t face = 0; face < d->face_count; ++face) count += osd_desc_face_size(d, face) - 2;
    if (!OSD_RESERVE(pool, *out, count)) return false;
    for (uint32_t face = 0, first = 0; face < d->face_count; first += osd_desc_face_size(d, face++)) {
        if (!osd_shaded_triangulate(d, first, osd_desc_face_size(d, face), pool, &cut)) return false;
        for (uint32_t i = 0; i < cut.count; ++i) {
            osd_drawn_triangle *t = &out->items[out->count + i / 3];
            const uint32_t corner = cut.items[i];
            const float *tangent = tangents->attribute->values + 4 * (size_t)tangents->attribute->indices[corner];
            const osd_vec uv = osd_shaded_uv(d, corner);
            t->normals[i % 3] = osd_shaded_normal(d, corner), t->tangents[i % 3] = osd_vec_at(tangent);
            t->uvs[i % 3][0] = uv.x, t->uvs[i % 3][1] = uv.y, t->sign = tangent[3];
        }
        out->count += cut.count / 3;
    }
    return true;
}

osd_status osd_drawn_make(const osd_mesh *cage, osd_tables_desc rules, uint32_t level, osd_pool *pool,
                          osd_drawn_list *out, osd_error *error) {
    rules.level_count = level, rules.limit = 1;
    const osd_refiner_desc desc = {.struct_size = sizeof desc, .normals = 1, .tables = &rules};
    osd_refiner_result refined = {.struct_size = sizeof refined};
    osd_refiner *refiner = NULL;
    osd_tangents *tangents = NULL;
    osd_status status = osd_refiner_create(pool->context, &desc, &refiner, error);
    if (status == OSD_OK) status = osd_refiner_run(refiner, cage, &refined, error);
    if (status == OSD_OK) status = osd_tangents_create(pool->context, refined.mesh, &tangents, error);
    if (status == OSD_OK && !list_triangles(tangents, pool, out)) status = OSD_NO_MEMORY(error);
    osd_tangents_destroy(tangents);
    osd_refiner_destroy(refiner);
    return status;
}
