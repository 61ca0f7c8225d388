/* The tangents that engines derive from a mesh, by the rules of MikkTSpace: Morten Mikkelsen, "Simulation of Wrinkled
 * Surfaces Revisited", 2008.
 *
 * Corners with equal position, normal and UV are one vertex. Round each, the triangles that are joined by edges and
 * alike in whether their UVs are mirrored make a fan. A fan's tangent is the mean of the directions in which u grows in
 * its triangles, weighted by their angles. Directions and angles are taken in the plane square to the normal. */
#include "bake/shaded.h"
#include "base/interner.h"

#include <float.h>
#include <osd/bake.h>

/* A triangle's corner. The three of a triangle are in a row. */
typedef struct wedge {
    uint32_t corner;    /* of the mesh */
    uint32_t parent;    /* towards the wedge that stands for its fan, which is its own parent */
    uint32_t at_vertex; /* the next wedge at the same vertex, or OSD_NONE */
    bool is_mirrored;
    osd_vec sum; /* its share of the tangent; in the end, a root has its whole fan's */
} wedge;

typedef struct builder {
    const osd_mesh_desc *mesh;
    osd_pool scratch;
    uint32_t corner_count, vertex_count;
    uint32_t *vertices;     /* of each corner, by value */
    uint32_t *first_wedges; /* of each of those, or OSD_NONE */
    OSD_LIST(wedge) wedges;
} builder;

typedef struct owned_tangents {
    osd_tangents tangents; /* first, so that its address is this struct's */
    osd_mesh_desc mesh;
    osd_pool pool;
} owned_tangents;

/* Adding 0 turns -0 into 0, so that equal numbers have equal bytes. */
static bool weld(builder *b) {
    osd_pool pool = osd_pool_beside(&b->scratch);
    osd_interner seen = {0};
    bool has_room = (b->vertices = OSD_NEW(&b->scratch, uint32_t, b->corner_count)) != NULL;
    for (uint32_t i = 0; has_room && i < b->corner_count; ++i) {
        const osd_vec zero = {0, 0, 0}, key[3] = {osd_plus(osd_shaded_position(b->mesh, i), zero),
                                                  osd_plus(osd_shaded_normal(b->mesh, i), zero),
                                                  osd_plus(osd_shaded_uv(b->mesh, i), zero)};
        has_room = (b->vertices[i] = osd_intern(&seen, &pool, key, sizeof key)) != OSD_NONE;
    }
    b->vertex_count = seen.entries.count;
    osd_pool_free(pool);
    return has_room && (b->first_wedges = OSD_NEW_NONES(&b->scratch, b->vertex_count)) != NULL;
}

static osd_vec side(const builder *b, uint32_t from, uint32_t to) {
    return osd_minus(osd_shaded_position(b->mesh, to), osd_shaded_position(b->mesh, from));
}

static osd_vec uv_side(const builder *b, uint32_t from, uint32_t to) {
    return osd_minus(osd_shaded_uv(b->mesh, to), osd_shaded_uv(b->mesh, from));
}

static bool coincide(const builder *b, uint32_t one, uint32_t other) {
    const osd_vec gap = side(b, one, other);
    return gap.x == 0 && gap.y == 0 && gap.z == 0;
}

/* Twice a triangle's area in UVs, and negative if they are mirrored. It is 0 too if two of its corners coincide. */
static float uv_area(const builder *b, const uint32_t t[3]) {
    if (coincide(b, t[0], t[1]) || coincide(b, t[1], t[2]) || coincide(b, t[2], t[0])) return 0;
    return osd_cross(uv_side(b, t[0], t[1]), uv_side(b, t[0], t[2])).z;
}

static osd_vec unit_across(osd_vec normal, osd_vec a) {
    return osd_unit(osd_plus_times(a, -osd_dot(normal, a), normal));
}

/* For sides P1 and P2, over which v changes by v1 and v2, dP/du is (v2 P1 - v1 P2) over the area in UVs. */
static bool add_triangle(builder *b, const uint32_t t[3], bool is_mirrored) {
    const float area = uv_area(b, t);
    if (!(fabsf(area) > FLT_MIN)) return true;
    const osd_vec along_u =
        osd_times(copysignf(1, area), osd_minus(osd_times(uv_side(b, t[0], t[2]).y, side(b, t[0], t[1])),
                                                osd_times(uv_side(b, t[0], t[1]).y, side(b, t[0], t[2]))));
    for (uint32_t k = 0; k < 3; ++k) {
        const osd_vec normal = osd_shaded_normal(b->mesh, t[k]);
        const float cosine = osd_dot(unit_across(normal, side(b, t[k], t[(k + 1) % 3])),
                                     unit_across(normal, side(b, t[k], t[(k + 2) % 3])));
        const wedge made = {t[k], b->wedges.count, b->first_wedges[b->vertices[t[k]]], is_mirrored,
                            osd_times(acosf(osd_clamp(cosine, -1, 1)), unit_across(normal, along_u))};
        if (!OSD_PUSH(&b->scratch, b->wedges, made)) return false;
        b->first_wedges[b->vertices[t[k]]] = made.parent;
    }
    return true;
}

/* A quad is cut along the diagonal that is shorter in UVs, or else in space. Its larger half says whether both are
 * mirrored. */
static bool add_quad(builder *b, uint32_t c) {
    const osd_vec uv_even = uv_side(b, c, c + 2), uv_odd = uv_side(b, c + 1, c + 3);
    const osd_vec even = side(b, c, c + 2), odd = side(b, c + 1, c + 3);
    const float uv_excess = osd_dot(uv_even, uv_even) - osd_dot(uv_odd, uv_odd);
    const bool cuts_odd = uv_excess != 0 ? uv_excess > 0 : osd_dot(even, even) > osd_dot(odd, odd);
    const uint32_t first[3] = {c, c + 1, cuts_odd ? c + 3 : c + 2}, second[3] = {cuts_odd ? c + 1 : c, c + 2, c + 3};
    const float areas[2] = {uv_area(b, first), uv_area(b, second)};
    const bool is_mirrored = areas[fabsf(areas[1]) > fabsf(areas[0])] < 0;
    return add_triangle(b, first, is_mirrored) && add_triangle(b, second, is_mirrored);
}

static bool add_faces(builder *b) {
    osd_index_list cut = {0};
    if (!OSD_RESERVE(&b->scratch, b->wedges, 3 * ((uint64_t)b->corner_count - 2 * (uint64_t)b->mesh->face_count)))
        return false;
    for (uint32_t face = 0, first = 0; face < b->mesh->face_count; first += osd_desc_face_size(b->mesh, face++)) {
        const uint32_t size = osd_desc_face_size(b->mesh, face);
        if (!(size == 4 ? add_quad(b, first) : osd_shaded_triangulate(b->mesh, first, size, &b->scratch, &cut)))
            return false;
        for (uint32_t i = 0; size != 4 && i < cut.count; i += 3)
            if (!add_triangle(b, cut.items + i, uv_area(b, cut.items + i) < 0)) return false;
    }
    return true;
}

/* With path halving. */
static uint32_t root_of(wedge *wedges, uint32_t i) {
    while (wedges[i].parent != i) i = wedges[i].parent = wedges[wedges[i].parent].parent;
    return i;
}

/* The vertex that is `steps` corners further round a wedge's triangle. */
static uint32_t vertex_after(const builder *b, uint32_t i, uint32_t steps) {
    return b->vertices[b->wedges.items[i - i % 3 + (i + steps) % 3].corner];
}

/* Two wedges at a vertex share an edge if one leaves for the vertex that the other comes from. */
static bool join_fans(builder *b) {
    wedge *wedges = b->wedges.items;
    uint32_t *leaving_for = OSD_NEW_NONES(&b->scratch, b->vertex_count); /* may be left over from an earlier vertex */
    if (leaving_for == NULL) return false;
    for (uint32_t vertex = 0; vertex < b->vertex_count && wedges != NULL; ++vertex) {
        for (uint32_t i = b->first_wedges[vertex]; i != OSD_NONE; i = wedges[i].at_vertex)
            leaving_for[vertex_after(b, i, 1)] = i;
        for (uint32_t i = b->first_wedges[vertex]; i != OSD_NONE; i = wedges[i].at_vertex) {
            const uint32_t other = leaving_for[vertex_after(b, i, 2)];
            if (other != OSD_NONE && vertex_after(b, other, 0) == vertex &&
                wedges[other].is_mirrored == wedges[i].is_mirrored)
                wedges[root_of(wedges, i)].parent = root_of(wedges, other);
        }
    }
    for (uint32_t i = 0; i < b->wedges.count; ++i) {
        wedge *root = &wedges[root_of(wedges, i)];
        if (root != &wedges[i]) root->sum = osd_plus(root->sum, wedges[i].sum);
    }
    return true;
}

/* Where the UVs give no direction, any that is square to the normal will do. */
static bool add_value(osd_pool *pool, osd_float_list *values, osd_vec normal, osd_vec sum, bool is_mirrored) {
    osd_vec t = osd_unit(sum);
    if (osd_dot(t, t) == 0) t = unit_across(normal, fabsf(normal.x) < 0.9f ? osd_vec_of(1, 0, 0) : osd_vec_of(0, 1, 0));
    const float parts[4] = {t.x, t.y, t.z, is_mirrored ? -1.0f : 1.0f};
    if (!OSD_RESERVE(pool, *values, 4u)) return false;
    memcpy(values->items + values->count, parts, sizeof parts);
    values->count += 4;
    return true;
}

/* Each fan gets a value. A corner that has only degenerate triangles takes one from its vertex, if that has any. */
static bool number_values(builder *b, osd_pool *pool, osd_attribute *out) {
    wedge *wedges = b->wedges.items;
    osd_float_list values = {0};
    uint32_t *indices = OSD_NEW_NONES(pool, b->corner_count);
    uint32_t *value_of_root = OSD_NEW_NONES(&b->scratch, b->wedges.count);
    uint32_t *value_of_vertex = OSD_NEW_NONES(&b->scratch, b->vertex_count);
    if (indices == NULL || value_of_root == NULL || value_of_vertex == NULL) return false;
    for (uint32_t i = 0; i < b->wedges.count; ++i) {
        const uint32_t root = root_of(wedges, i), corner = wedges[i].corner;
        if (value_of_root[root] == OSD_NONE) {
            value_of_root[root] = values.count / 4;
            if (!add_value(pool, &values, osd_shaded_normal(b->mesh, corner), wedges[root].sum, wedges[i].is_mirrored))
                return false;
        }
        indices[corner] = value_of_vertex[b->vertices[corner]] = value_of_root[root];
    }
    for (uint32_t corner = 0; corner < b->corner_count; ++corner) {
        uint32_t *value = &value_of_vertex[b->vertices[corner]];
        if (*value == OSD_NONE) {
            *value = values.count / 4;
            if (!add_value(pool, &values, osd_shaded_normal(b->mesh, corner), osd_vec_of(0, 0, 0), false)) return false;
        }
        if (indices[corner] == OSD_NONE) indices[corner] = *value;
    }
    *out = (osd_attribute){OSD_TANGENT, OSD_DOMAIN_CORNER, .width = 4, values.count / 4, values.items, indices};
    return true;
}

static bool build(builder *b, owned_tangents *made) {
    osd_mesh_desc *d = &made->mesh;
    osd_attribute *list = OSD_NEW(&made->pool, osd_attribute, d->attribute_count + 1);
    uint32_t count = 0;
    if (list == NULL) return false;
    for (size_t i = 0; i < d->attribute_count; ++i)
        if (d->attributes[i].name == NULL || strcmp(d->attributes[i].name, OSD_TANGENT) != 0)
            list[count++] = d->attributes[i];
    d->struct_size = sizeof *d, d->attributes = list, d->attribute_count = count + 1;
    made->tangents.attribute = &list[count];
    return weld(b) && add_faces(b) && join_fans(b) && number_values(b, &made->pool, &list[count]);
}

osd_status osd_tangents_create(osd_context *context, const osd_mesh_desc *mesh, osd_tangents **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(context, error);
    owned_tangents made = {.pool = {.context = context}};
    uint64_t corner_count = 0;
    OSD_TRY(osd_shaded_read(mesh, &made.mesh, &corner_count, error));
    if (made.mesh.attribute_count != 0) OSD_REQUIRE(made.mesh.attributes, error);
    if (corner_count > OSD_MAX_ELEMENTS / 3 || made.mesh.attribute_count >= OSD_MAX_ATTRIBUTES)
        return OSD_FAIL(error, OSD_ERROR_LIMIT, "tangents are for up to %u corners, with under %u other attributes",
                        OSD_MAX_ELEMENTS / 3, OSD_MAX_ATTRIBUTES);
    builder b = {&made.mesh, {.context = context}, .corner_count = (uint32_t)corner_count};
    owned_tangents *owned = build(&b, &made) ? OSD_NEW(&made.pool, owned_tangents, 1) : NULL;
    osd_pool_free(b.scratch);
    if (owned == NULL) {
        osd_pool_free(made.pool);
        return OSD_NO_MEMORY(error);
    }
    *owned = made;
    owned->tangents.mesh = &owned->mesh;
    *out = &owned->tangents;
    return OSD_OK;
}

void osd_tangents_destroy(osd_tangents *tangents) {
    if (tangents != NULL) osd_pool_free(((owned_tangents *)tangents)->pool);
}
