#include "io/scene/primitives.h"

#include "io/writer/polygon.h"
#include "mesh/whole_vertices.h"

static uint32_t primitive_of(const osd_mesh_desc *mesh, uint32_t face) {
    return mesh->groups.name_count != 0 ? mesh->groups.faces[face] : 0;
}

/* Gives the count of the mesh's corners, or 0 when out of memory. */
static uint32_t triangulate(const osd_mesh_desc *mesh, osd_pool *pool, osd_primitive *out, uint32_t count) {
    uint32_t largest = 0, first = 0, *sizes = OSD_NEW_ZEROED(pool, uint32_t, count);
    for (uint32_t face = 0; sizes != NULL && face < mesh->face_count; ++face) {
        largest = osd_max(largest, osd_desc_face_size(mesh, face));
        sizes[primitive_of(mesh, face)] += 3 * (osd_desc_face_size(mesh, face) - 2);
    }
    uint32_t *scratch = OSD_NEW(pool, uint32_t, 2 * (uint64_t)largest);
    if (sizes == NULL || scratch == NULL) return 0;
    for (uint32_t i = 0; i < count; ++i)
        if (!OSD_RESERVE(pool, out[i].triangles, sizes[i])) return 0;
    for (uint32_t face = 0; face < mesh->face_count; first += osd_desc_face_size(mesh, face++)) {
        const uint32_t size = osd_desc_face_size(mesh, face);
        osd_index_list *triangles = &out[primitive_of(mesh, face)].triangles;
        if (!osd_pass_goes_on(pool, face)) return 0;
        osd_polygon_triangulate(mesh->positions, mesh->face_vertices + first, size, triangles->items + triangles->count,
                                scratch);
        for (uint32_t i = 0; i < 3 * (size - 2); ++i) triangles->items[triangles->count++] += first;
    }
    return first;
}

/* In order of first use. `places` has each whole vertex's latest number, counted through all the primitives. */
static bool number_vertices(const osd_whole_vertices *whole, uint32_t *places, uint32_t first, osd_pool *pool,
                            osd_primitive *p) {
    for (uint32_t i = 0; i < p->triangles.count; ++i) {
        uint32_t *place = &places[osd_whole_vertex_at(whole, p->triangles.items[i])];
        if (!osd_pass_goes_on(pool, i)) return false;
        if (*place == OSD_NONE || *place < first) {
            *place = first + p->vertices.count;
            if (!OSD_PUSH(pool, p->vertices, p->triangles.items[i])) return false;
        }
        p->triangles.items[i] = *place - first;
    }
    return true;
}

bool osd_primitives_cut(const osd_mesh_desc *mesh, osd_attributes attributes, osd_pool *pool, osd_primitive *out,
                        uint32_t count) {
    const uint32_t corner_count = triangulate(mesh, pool, out, count);
    osd_pool scratch = osd_pool_beside(pool);
    const uint32_t **channels = OSD_NEW(&scratch, const uint32_t *, attributes.count);
    osd_whole_vertices whole = {mesh->vertex_count, 0, mesh->face_vertices, .channels = channels};
    for (uint32_t i = 0; channels != NULL && i < attributes.count; ++i)
        if (attributes.items[i].indices != NULL) channels[whole.channel_count++] = attributes.items[i].indices;
    const bool is_found =
        corner_count != 0 && channels != NULL && osd_whole_vertices_find(&whole, corner_count, &scratch);
    uint32_t *places = is_found ? OSD_NEW_NONES(&scratch, whole.count) : NULL;
    bool is_cut = places != NULL;
    for (uint32_t i = 0, first = 0; is_cut && i < count; first += out[i++].vertices.count)
        is_cut = number_vertices(&whole, places, first, pool, &out[i]);
    osd_pool_free(scratch);
    return is_cut;
}
