#include "io/scene/motion.h"

#include "base/vec.h"
#include "mesh/coincident.h"

/* Weights that were packed into bytes, and then made to add up again, differ by a few 255ths. */
#define WEIGHT_ROUNDING 0.02f
/* Offsets agree within this share of the mesh's size. */
#define OFFSET_ROUNDING 1e-4f
/* Normals are split if they are further apart than about a degree. */
#define SPLIT_CHORD 0.02f

/* A vertex is compared with this many of the latest groups at its place, which bounds the time. */
enum { MOST_GROUPS_TRIED = 64 };

static float size_of(const osd_gltf_geometry *geometry) {
    const float *positions = geometry->channels.list.items[0].values;
    float size = 0;
    for (size_t i = 0; i < 3 * (size_t)geometry->vertex_count; ++i)
        size = osd_greater(fabsf(positions[i] - positions[i % 3]), size);
    return size;
}

static bool move_alike(const osd_gltf_channels *channels, size_t a, size_t b, float size) {
    for (const osd_gltf_channel *c = channels->list.items; c < channels->list.items + channels->list.count; ++c)
        for (size_t k = 0; osd_gltf_moves(c) && k < c->width; ++k)
            if (fabsf(c->values[a * c->width + k] - c->values[b * c->width + k]) >
                (c->is_morph ? OFFSET_ROUNDING * size : WEIGHT_ROUNDING))
                return false;
    return true;
}

static void merge(osd_gltf_geometry *geometry, size_t first, size_t vertex) {
    const osd_gltf_channels *channels = &geometry->channels;
    for (const osd_gltf_channel *c = channels->list.items; c < channels->list.items + channels->list.count; ++c) {
        float *own = c->values + vertex * c->width;
        const float *other = c->values + first * c->width;
        if (osd_gltf_moves(c)) memcpy(own, other, c->width * sizeof *own);
        if (c->meaning != OSD_GLTF_NORMAL) continue;
        const osd_vec a = osd_unit(osd_vec_at(own)), b = osd_unit(osd_vec_at(other));
        if (osd_length(a) * osd_length(b) != 0 && osd_length(osd_minus(a, b)) > SPLIT_CHORD)
            geometry->has_hard_edges = true;
    }
}

static bool find_groups(osd_gltf_geometry *geometry, osd_pool *scratch) {
    const osd_mesh_desc mesh = {sizeof mesh,
                                geometry->vertex_count,
                                geometry->primitives.count,
                                3,
                                geometry->channels.list.items[0].values,
                                .face_vertices = geometry->corners.items};
    osd_places places;
    if (!osd_places_find(&mesh, NULL, scratch, &places)) return false;
    /* A group is named by its first vertex. These chain the groups of each place. */
    uint32_t *latest = OSD_NEW_NONES(scratch, places.count), *earlier = OSD_NEW(scratch, uint32_t, mesh.vertex_count);
    if (latest == NULL || earlier == NULL) return false;
    const float size = size_of(geometry);
    for (uint32_t vertex = 0; vertex < mesh.vertex_count; ++vertex) {
        if (!osd_pass_goes_on(scratch, vertex)) return false;
        uint32_t *head = &latest[places.of_vertex[vertex]], group = *head;
        for (uint32_t tried = 1; group != OSD_NONE && !move_alike(&geometry->channels, group, vertex, size);)
            group = tried++ < MOST_GROUPS_TRIED ? earlier[group] : OSD_NONE;
        if (group == OSD_NONE)
            earlier[vertex] = *head, *head = group = vertex;
        else
            merge(geometry, group, vertex);
        geometry->weld_groups[vertex] = group;
    }
    return true;
}

bool osd_gltf_plan_weld(osd_gltf_geometry *geometry, osd_pool *pool) {
    if (geometry->corners.count == 0) return true;
    osd_pool scratch = osd_pool_beside(pool);
    const uint32_t *groups = geometry->weld_groups = OSD_NEW(pool, uint32_t, geometry->vertex_count);
    const bool found = groups != NULL && find_groups(geometry, &scratch);
    osd_pool_free(scratch);
    if (!found) return false;
    for (uint32_t corner = 0; corner < geometry->corners.count; corner += 3) {
        const uint32_t *v = geometry->corners.items + corner;
        if (groups[v[0]] != groups[v[1]] && groups[v[1]] != groups[v[2]] && groups[v[2]] != groups[v[0]]) return true;
    }
    geometry->corners.count = geometry->primitives.count = geometry->vertex_count = 0;
    return true;
}
