#include "io/scene/shading.h"

static void sum_areas(const osd_shading *s, const osd_attribute *offsets, osd_vec *out) {
    memset(out, 0, (size_t)s->normals->value_count * sizeof *out);
    for (const osd_primitive *p = s->primitives; p < s->primitives + s->primitive_count; ++p)
        for (uint32_t first = 0; first < p->triangles.count; first += 3) {
            osd_vec at[3], *sums[3];
            for (size_t i = 0; i < 3; ++i) {
                const uint32_t corner = p->vertices.items[p->triangles.items[first + i]];
                at[i] = osd_corner_position(s->mesh, corner), sums[i] = &out[s->normals->indices[corner]];
                if (offsets != NULL) at[i] = osd_plus(at[i], osd_vec_at(osd_corner_value(s->mesh, offsets, corner)));
            }
            const osd_vec area = osd_cross(osd_minus(at[1], at[0]), osd_minus(at[2], at[0]));
            for (size_t i = 0; i < 3; ++i) *sums[i] = osd_plus(*sums[i], area);
        }
}

bool osd_shading_move(osd_shading *s, const osd_attribute *offsets, osd_pool *pool) {
    if (s->normals == NULL) return true;
    if (s->rest_areas == NULL) {
        s->rest_areas = OSD_NEW(pool, osd_vec, 2 * s->normals->value_count);
        if (s->rest_areas == NULL) return false;
        s->moved_areas = s->rest_areas + s->normals->value_count;
        sum_areas(s, NULL, s->rest_areas);
    }
    sum_areas(s, offsets, s->moved_areas);
    return true;
}

/* Under a target, a normal changes as that of the triangles round it does. Without normals it is 0. */
osd_vec osd_shading_normal(const osd_shading *s, uint32_t corner, bool is_moved) {
    if (s->normals == NULL) return osd_vec_of(0, 0, 0);
    const uint32_t index = s->normals->indices[corner];
    osd_vec normal = osd_vec_at(osd_corner_value(s->mesh, s->normals, corner));
    if (is_moved) normal = osd_plus(normal, osd_minus(osd_unit(s->moved_areas[index]), osd_unit(s->rest_areas[index])));
    normal = osd_unit(normal);
    return osd_dot(normal, normal) != 0 ? normal : osd_vec_of(0, 0, 1);
}

/* The blended tangent, made perpendicular to the normal. Where nothing is left of it, an axis will do. */
osd_vec osd_shading_tangent(const osd_shading *s, uint32_t corner, bool is_moved) {
    const osd_vec normal = osd_shading_normal(s, corner, is_moved);
    const osd_vec choices[] = {
        osd_unit(osd_vec_at(osd_corner_value(s->mesh, s->tangents, corner))), {1, 0, 0}, {0, 1, 0}};
    osd_vec flat = {0};
    for (size_t i = 0; i < OSD_COUNT_OF(choices) && osd_length(flat) < 1e-3f; ++i)
        flat = osd_plus_times(choices[i], -osd_dot(choices[i], normal), normal);
    return osd_unit(flat);
}

float osd_shading_sign(const osd_shading *s, uint32_t corner) {
    return osd_corner_value(s->mesh, s->tangents, corner)[3] < 0 ? -1 : 1;
}
