/* Makes the arrays of a glTF mesh's primitives from a refined mesh. Each primitive gets the attributes that it had. */
#include "io/scene/scene.h"
#include "io/scene/shading.h"
#include "io/scene/skin.h"
#include "io/writer/polygon.h"
#include "io/writer/writer.h"

#include <stdio.h>

/* A smaller loss of a vertex's weight is no more than packing it into bytes would be. */
#define NOTABLE_LOSS 0.01f

typedef struct encoder {
    osd_gltf *g;
    const osd_json_value *json, *primitives;
    const osd_mesh_desc *mesh;
    osd_scene_mesh *out;
    osd_pool scratch;
    osd_attributes attributes;
    bool *is_used; /* by attribute */
    osd_shading shading;
    osd_primitive *cuts;
    osd_skin skin;
} encoder;

/* One attribute of one primitive. */
typedef struct column {
    uint32_t primitive, target, width;
    osd_word semantic;
    const osd_attribute *source; /* NULL for zeros */
} column;

static osd_word word_of(const char *text) { return (osd_word){text, text + strlen(text)}; }

static const osd_attribute *find(const encoder *e, osd_word semantic, uint32_t target) {
    char name[OSD_GLTF_NAME_BYTES];
    osd_gltf_attribute_name(semantic, target, name);
    const osd_attribute *a = osd_attributes_find(e->attributes, name);
    if (a == NULL || a->domain == OSD_DOMAIN_FACE) return NULL;
    e->is_used[a - e->attributes.items] = true;
    return a;
}

static osd_scene_array *add_array(const encoder *e, column c, osd_gltf_component component, uint32_t count) {
    const size_t size = (size_t)count * c.width * (component == OSD_GLTF_UNSIGNED_SHORT ? 2 : 4);
    const osd_scene_array array = {c.semantic,
                                   c.target,
                                   component,
                                   c.width,
                                   count,
                                   OSD_NEW(&e->out->pool, char, size),
                                   size,
                                   {INFINITY, INFINITY, INFINITY},
                                   {-INFINITY, -INFINITY, -INFINITY}};
    osd_scene_primitive *list = &e->out->primitives[c.primitive];
    return array.data != NULL && OSD_PUSH(&e->out->pool, *list, array) ? &list->items[list->count - 1] : NULL;
}

static char *put_short(char *out, uint32_t value) {
    out[0] = (char)(value & 0xFF), out[1] = (char)(value >> 8 & 0xFF);
    return out + 2;
}

/* ---- Attributes ---- */

static void compute(const encoder *e, const column *c, osd_gltf_meaning meaning, uint32_t corner, float value[4]) {
    const bool is_morph = c->target != OSD_NONE;
    osd_vec vector;
    if (meaning == OSD_GLTF_POSITION && !is_morph) {
        vector = osd_corner_position(e->mesh, corner);
    } else if (meaning == OSD_GLTF_NORMAL || meaning == OSD_GLTF_TANGENT) {
        osd_vec (*const at)(const osd_shading *, uint32_t, bool) =
            meaning == OSD_GLTF_NORMAL ? osd_shading_normal : osd_shading_tangent;
        vector = at(&e->shading, corner, false);
        if (is_morph) vector = osd_minus(at(&e->shading, corner, true), vector);
        if (meaning == OSD_GLTF_TANGENT) value[3] = osd_shading_sign(&e->shading, corner);
    } else {
        if (c->source != NULL) memcpy(value, osd_corner_value(e->mesh, c->source, corner), c->width * sizeof *value);
        if (meaning == OSD_GLTF_UV && !is_morph) value[1] = 1 - value[1];
        for (uint32_t i = 0; meaning == OSD_GLTF_COLOUR && !is_morph && i < c->width; ++i)
            value[i] = osd_clamp(value[i], 0, 1);
        return;
    }
    value[0] = vector.x, value[1] = vector.y, value[2] = vector.z;
}

static bool add_floats(const encoder *e, column c) {
    const osd_index_list *vertices = &e->cuts[c.primitive].vertices;
    const osd_gltf_meaning meaning = osd_gltf_meaning_of(c.semantic);
    osd_scene_array *array = add_array(e, c, OSD_GLTF_FLOAT, vertices->count);
    if (array == NULL) return false;
    char *out = array->data;
    for (uint32_t v = 0; v < vertices->count; ++v) {
        float value[OSD_GLTF_WIDEST_VECTOR] = {0};
        compute(e, &c, meaning, vertices->items[v], value);
        out = osd_put_floats(out, value, c.width);
        for (size_t i = 0; meaning == OSD_GLTF_POSITION && i < 3; ++i)
            array->low[i] = osd_lesser(value[i], array->low[i]), array->high[i] = osd_greater(value[i], array->high[i]);
    }
    return true;
}

static bool add_skin_set(const encoder *e, uint32_t primitive, uint32_t set) {
    const osd_index_list *vertices = &e->cuts[primitive].vertices;
    for (uint32_t is_joints = 0; is_joints < 2; ++is_joints) {
        char text[32];
        const size_t size = (size_t)snprintf(text, sizeof text, "%s_%u", is_joints ? "JOINTS" : "WEIGHTS", set) + 1;
        const char *name = OSD_COPY(&e->out->pool, char, text, size);
        const osd_scene_array *array =
            name == NULL ? NULL
                         : add_array(e, (column){primitive, OSD_NONE, 4, .semantic = word_of(name)},
                                     is_joints ? OSD_GLTF_UNSIGNED_SHORT : OSD_GLTF_FLOAT, vertices->count);
        if (array == NULL) return false;
        char *out = array->data;
        for (uint32_t v = 0; v < vertices->count; ++v) {
            const osd_influence *row = e->skin.influences +
                                       (size_t)e->mesh->face_vertices[vertices->items[v]] * e->skin.width +
                                       4 * (size_t)set;
            for (size_t i = 0; i < 4; ++i)
                out = is_joints ? put_short(out, row[i].joint) : osd_put_floats(out, &row[i].weight, 1);
        }
    }
    return true;
}

/* All but positions, normals, tangents and skins. Sets of UVs must count from 0, so without the first none is kept. */
static bool add_plain_attributes(const encoder *e, uint32_t primitive, uint32_t target, const osd_json_value *given) {
    OSD_JSON_EACH (number, given) {
        const osd_gltf_meaning meaning = osd_gltf_meaning_of(number->key);
        if (meaning != OSD_GLTF_UV && meaning != OSD_GLTF_COLOUR && meaning != OSD_GLTF_OTHER) continue;
        const osd_attribute *source = find(e, number->key, target);
        osd_gltf_accessor old;
        if (meaning == OSD_GLTF_UV && e->mesh->face_uvs == NULL) continue;
        if (!osd_gltf_accessor_open(e->g, number, &old)) return false;
        if (source == NULL || old.width == 0 || source->width < old.width)
            return OSD_GLTF_FAIL(e->g, number, "the mesh that is to replace it lacks this attribute");
        if (!add_floats(e, (column){primitive, target, old.width, number->key, source})) return false;
    }
    return true;
}

/* glTF keeps the largest value of a type from use as an index. */
static bool add_indices(const encoder *e, uint32_t primitive) {
    const osd_primitive *p = &e->cuts[primitive];
    const bool is_short = p->vertices.count <= UINT16_MAX;
    const osd_scene_array *array =
        add_array(e, (column){primitive, OSD_NONE, 1, .semantic = word_of("")},
                  is_short ? OSD_GLTF_UNSIGNED_SHORT : OSD_GLTF_UNSIGNED_INT, p->triangles.count);
    if (array == NULL) return false;
    char *out = array->data;
    for (uint32_t i = 0; i < p->triangles.count; ++i)
        out = (is_short ? put_short : osd_put_word)(out, p->triangles.items[i]);
    return true;
}

static const osd_json_value *attributes_of(const encoder *e, uint32_t primitive) {
    return osd_json_member(&e->primitives->items[primitive], "attributes");
}

static bool add_base(const encoder *e, uint32_t primitive) {
    const osd_json_value *given = attributes_of(e, primitive), *tangents = osd_json_member(given, "TANGENT");
    if (!add_indices(e, primitive) || !add_floats(e, (column){primitive, OSD_NONE, 3, .semantic = word_of("POSITION")}))
        return false;
    if (e->shading.normals != NULL && !add_floats(e, (column){primitive, OSD_NONE, 3, .semantic = word_of("NORMAL")}))
        return false;
    if (tangents != NULL && e->shading.tangents == NULL)
        return OSD_GLTF_FAIL(e->g, tangents, "the mesh that is to replace it lacks this attribute");
    if (tangents != NULL && !add_floats(e, (column){primitive, OSD_NONE, 4, .semantic = tangents->key})) return false;
    for (uint32_t set = 0; osd_json_member(given, "JOINTS_0") != NULL && set < e->skin.width / 4; ++set)
        if (!add_skin_set(e, primitive, set)) return false;
    return add_plain_attributes(e, primitive, OSD_NONE, given);
}

/* Every primitive gets the target's positions, since its neighbours' offsets spread into it. Where a file's shading
 * stood still under the target, it stays so. */
static bool add_target(encoder *e, uint32_t target) {
    const osd_word position = word_of("POSITION");
    const osd_attribute *offsets = find(e, position, target);
    if (offsets != NULL && offsets->width != 3) offsets = NULL;
    if (!osd_shading_move(&e->shading, offsets, &e->scratch)) return false;
    for (uint32_t i = 0; i < e->primitives->count; ++i) {
        const osd_json_value *targets = osd_json_member(&e->primitives->items[i], "targets"),
                             *base = attributes_of(e, i);
        if (e->cuts[i].triangles.count == 0 || target >= osd_json_count(targets)) continue;
        const osd_json_value *given = &targets->items[target];
        const bool turns_normals = e->shading.normals != NULL && (osd_json_member(given, "NORMAL") != NULL ||
                                                                  osd_json_member(base, "NORMAL") == NULL);
        const bool turns_tangents = e->shading.normals != NULL && osd_json_member(given, "TANGENT") != NULL &&
                                    osd_json_member(base, "TANGENT") != NULL;
        if (offsets == NULL && osd_json_member(given, "POSITION") != NULL)
            return OSD_GLTF_FAIL(e->g, given, "the mesh that is to replace it lacks this target");
        if (!add_floats(e, (column){i, target, 3, position, offsets}) ||
            (turns_normals && !add_floats(e, (column){i, target, 3, .semantic = word_of("NORMAL")})) ||
            (turns_tangents && !add_floats(e, (column){i, target, 3, .semantic = word_of("TANGENT")})) ||
            !add_plain_attributes(e, i, target, given))
            return false;
    }
    return true;
}

/* ---- The mesh ---- */

static osd_status check_arrays(encoder *e, osd_mesh_desc *mesh, uint64_t *corner_count) {
    const osd_origin origin = {0};
    osd_error *error = e->g->error;
    OSD_TRY(osd_attributes_gather(mesh, &e->scratch, &e->attributes, error));
    osd_attributes_spread(e->attributes, mesh);
    OSD_TRY(osd_faces_check(mesh, &origin, corner_count, error));
    OSD_TRY(osd_names_check(mesh, error));
    OSD_TRY(osd_attributes_check_indices(e->attributes, *corner_count, error));
    OSD_TRY(osd_finite_check(mesh->positions, mesh->vertex_count, 3, "position", &origin, error));
    for (const osd_attribute *a = e->attributes.items; a < e->attributes.items + e->attributes.count; ++a)
        OSD_TRY(osd_finite_check(a->values, (uint32_t)a->value_count, a->width, osd_attribute_noun(a), &origin, error));
    return osd_glb_check_size(e->g->path, 3 * sizeof(uint32_t) * (*corner_count - 2 * (uint64_t)mesh->face_count),
                              error);
}

static bool check_faces(const encoder *e) {
    const osd_mesh_desc *mesh = e->mesh;
    if (mesh->face_count == 0) return OSD_GLTF_FAIL(e->g, e->json, "no face is left of it, and glTF has no empty mesh");
    if (mesh->groups.name_count == 0 && osd_json_count(e->primitives) != 1)
        return OSD_GLTF_FAIL(e->g, e->json, "the mesh that is to replace it needs a group for each primitive");
    for (uint32_t face = 0, latest = OSD_NONE; face < mesh->face_count; ++face) {
        const uint32_t primitive = mesh->groups.name_count != 0 ? mesh->groups.faces[face] : 0;
        if ((face == 0 || primitive != latest) &&
            (primitive >= osd_json_count(e->primitives) || !osd_gltf_has_triangles(&e->primitives->items[primitive])))
            return OSD_GLTF_FAIL(e->g, e->json, "the group of the new face %u is no primitive of triangles", face);
        if (osd_desc_face_size(mesh, face) > OSD_MOST_CONCAVE_CORNERS)
            return OSD_GLTF_PAST_LIMIT(e->g, e->json, "the new face %u is past the limit of %d corners", face,
                                       OSD_MOST_CONCAVE_CORNERS);
        latest = primitive;
    }
    return true;
}

/* All primitives get as many sets as the one that had most, so that the vertices that they share move as one. */
static bool choose_joints(encoder *e) {
    for (uint32_t i = 0; i < e->primitives->count; ++i) {
        uint32_t width = 0;
        OSD_JSON_EACH (number, attributes_of(e, i))
            width += osd_gltf_meaning_of(number->key) == OSD_GLTF_JOINTS ? 4 : 0;
        if (e->cuts[i].triangles.count != 0) e->skin.width = osd_max(e->skin.width, width);
    }
    if (e->skin.width == 0) return true;
    bool has_joints = false;
    for (uint32_t i = 0; i < e->attributes.count; ++i)
        if (osd_joint_of(&e->attributes.items[i]) != OSD_NONE) has_joints = e->is_used[i] = true;
    if (!has_joints) return OSD_GLTF_FAIL(e->g, e->json, "the mesh that is to replace it lacks the joints' weights");
    return osd_skin_choose(e->attributes, e->mesh->vertex_count, &e->scratch, &e->skin);
}

static bool add_targets(encoder *e) {
    uint32_t count = 0;
    OSD_JSON_EACH (primitive, e->primitives)
        count = osd_max(count, osd_json_count(osd_json_member(primitive, "targets")));
    if (count > OSD_MAX_ATTRIBUTES)
        return OSD_GLTF_PAST_LIMIT(e->g, e->json, "its morph targets are past the limit of %u", OSD_MAX_ATTRIBUTES);
    for (uint32_t target = 0; target < count; ++target)
        if (!add_target(e, target)) return false;
    return true;
}

static void warn_of_losses(const encoder *e) {
    const uint32_t index = osd_gltf_index(e->g, OSD_GLTF_MESHES, e->json);
    if (e->skin.largest_loss > NOTABLE_LOSS)
        OSD_GLTF_WARN(
            e->g, "meshes[%u]: joints beyond a vertex's strongest %u are left out; they had up to %u%% of its weight",
            index, e->skin.width, (uint32_t)ceilf(100 * e->skin.largest_loss));
    for (uint32_t i = 0; i < e->attributes.count; ++i)
        if (!e->is_used[i])
            OSD_GLTF_WARN(e->g, "meshes[%u]: the attribute '%.80s' is left out: no primitive that is left had it",
                          index, e->attributes.items[i].name);
}

static bool encode(encoder *e, osd_mesh_desc *mesh) {
    uint64_t corner_count = 0;
    if (!osd_gltf_array(e->g, e->json, "primitives", &e->primitives) ||
        !osd_gltf_try(e->g, check_arrays(e, mesh, &corner_count)) || !check_faces(e))
        return false;
    const uint32_t count = e->primitives->count;
    e->is_used = OSD_NEW_ZEROED(&e->scratch, bool, e->attributes.count);
    e->cuts = OSD_NEW_ZEROED(&e->scratch, osd_primitive, count);
    e->out->primitives = OSD_NEW_ZEROED(&e->out->pool, osd_scene_primitive, count);
    if (e->is_used == NULL || e->cuts == NULL || e->out->primitives == NULL ||
        !osd_primitives_cut(mesh, e->attributes, &e->scratch, e->cuts, count) || !choose_joints(e))
        return false;
    e->shading = (osd_shading){mesh, e->cuts, count, find(e, word_of("NORMAL"), OSD_NONE),
                               .tangents = find(e, word_of("TANGENT"), OSD_NONE)};
    if (e->shading.tangents != NULL && e->shading.tangents->width != 4) e->shading.tangents = NULL;
    for (uint32_t i = 0; i < count; ++i)
        if (e->cuts[i].triangles.count != 0 && !add_base(e, i)) return false;
    if (!add_targets(e)) return false;
    warn_of_losses(e);
    return true;
}

bool osd_scene_encode(osd_gltf *g, const osd_json_value *json, const osd_mesh_desc *mesh, osd_scene_mesh *out) {
    osd_mesh_desc desc = *mesh;
    encoder e = {g, json, .mesh = &desc, .out = out, .scratch = osd_pool_beside(&out->pool)};
    const bool is_encoded = encode(&e, &desc);
    osd_pool_free(e.scratch);
    return is_encoded;
}
