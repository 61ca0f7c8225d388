/* Reading a rig: the nodes, the skins, and what moves each vertex of the flattened mesh. */
#include "io/scene/rig.h"

#include "io/scene/flatten.h"

#include <math.h>
#include <stdlib.h>

/* ---- Nodes ---- */

static bool read_weights(osd_gltf *g, const osd_json_value *node, osd_rig *rig, osd_rig_node *out) {
    const osd_json_value *mesh = NULL, *primitives = NULL;
    if (!osd_gltf_item(g, osd_json_member(node, "mesh"), OSD_GLTF_MESHES, &mesh) ||
        !osd_gltf_array(g, mesh, "primitives", &primitives))
        return false;
    OSD_JSON_EACH (primitive, primitives)
        out->target_count = osd_max(out->target_count, osd_json_count(osd_json_member(primitive, "targets")));
    if (out->target_count == 0) return true;
    if (!OSD_RESERVE(&rig->pool, rig->rest_state, out->target_count)) return false;
    float *weights = memset(rig->rest_state.items + rig->rest_state.count, 0, out->target_count * sizeof *weights);
    rig->rest_state.count += out->target_count;
    return osd_gltf_floats(g, mesh, "weights", out->target_count, weights) &&
           osd_gltf_floats(g, node, "weights", out->target_count, weights);
}

static bool read_node(osd_gltf *g, uint32_t index, osd_rig *rig) {
    const osd_json_value *node = &g->lists[OSD_GLTF_NODES].items[index], *children = NULL, *child = NULL;
    osd_rig_node *out = &rig->nodes[index];
    osd_gltf_pose pose;
    osd_gltf_matrix matrix;
    if (!osd_gltf_transform_read(g, node, &pose, &matrix) || !osd_gltf_array(g, node, "children", &children) ||
        !OSD_RESERVE(&rig->pool, rig->rest_state, (uint32_t)OSD_RIG_POSE_FLOATS))
        return false;
    out->state = rig->rest_state.count, rig->rest_state.count += OSD_RIG_POSE_FLOATS;
    memcpy(rig->rest_state.items + out->state, &pose, sizeof pose);
    if (osd_json_member(node, "matrix") != NULL &&
        (out->fixed = OSD_COPY(&rig->pool, osd_gltf_matrix, &matrix, 1)) == NULL)
        return false;
    OSD_JSON_EACH (number, children) {
        if (!osd_gltf_item(g, number, OSD_GLTF_NODES, &child)) return false;
        uint32_t *parent = &rig->nodes[osd_gltf_index(g, OSD_GLTF_NODES, child)].parent;
        if (*parent != OSD_NONE) return OSD_GLTF_FAIL(g, number, "that node has two parents");
        *parent = index;
    }
    return read_weights(g, node, rig, out);
}

/* A skin's joints need not be in the default scene, so this takes every node. */
static bool read_nodes(osd_gltf *g, osd_rig *rig) {
    const osd_json_value *nodes = &g->lists[OSD_GLTF_NODES], *child = NULL;
    rig->nodes = OSD_NEW_ZEROED(&rig->pool, osd_rig_node, nodes->count);
    if (rig->nodes == NULL || !OSD_RESERVE(&rig->pool, rig->order, nodes->count)) return false;
    for (uint32_t i = 0; i < nodes->count; ++i) rig->nodes[i].parent = OSD_NONE;
    for (uint32_t i = 0; i < nodes->count; ++i)
        if (!read_node(g, i, rig)) return false;
    for (uint32_t i = 0; i < nodes->count; ++i)
        if (rig->nodes[i].parent == OSD_NONE) rig->order.items[rig->order.count++] = i;
    for (uint32_t at = 0; at < rig->order.count; ++at)
        OSD_JSON_EACH (number, osd_json_member(&nodes->items[rig->order.items[at]], "children"))
            if (osd_gltf_item(g, number, OSD_GLTF_NODES, &child))
                rig->order.items[rig->order.count++] = osd_gltf_index(g, OSD_GLTF_NODES, child);
    if (rig->order.count != nodes->count) return OSD_GLTF_FAIL(g, nodes, "a node is its own ancestor");
    rig->state = OSD_NEW(&rig->pool, float, rig->rest_state.count);
    if (rig->state != NULL && nodes->count != 0)
        memcpy(rig->state, rig->rest_state.items, rig->rest_state.count * sizeof(float));
    return rig->state != NULL;
}

/* ---- Skins and instances ---- */

static bool read_skin(osd_gltf *g, const osd_json_value *skin, osd_rig *rig) {
    const osd_json_value *joints = NULL, *node = NULL, *number = osd_json_member(skin, "inverseBindMatrices");
    osd_gltf_accessor matrices = {0};
    if (!osd_gltf_array(g, skin, "joints", &joints) ||
        (number != NULL && !osd_gltf_accessor_open(g, number, &matrices)))
        return false;
    if (number != NULL && (!osd_word_is(osd_json_word(osd_json_member(matrices.json, "type")), "MAT4") ||
                           matrices.rows.count < osd_json_count(joints)))
        return OSD_GLTF_FAIL(g, number, "its accessor must have a MAT4 for each joint");
    matrices.width = 16; /* the columns of a MAT4 are never padded */
    for (uint32_t i = 0; i < osd_json_count(joints); ++i) {
        float given[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
        if (!osd_gltf_item(g, &joints->items[i], OSD_GLTF_NODES, &node)) return false;
        if (number != NULL && !osd_gltf_accessor_read(&matrices, i, given))
            return OSD_GLTF_FAIL(g, matrices.json, "row %u is not finite", i);
        osd_rig_joint joint = {.node = osd_gltf_index(g, OSD_GLTF_NODES, node)};
        for (size_t k = 0; k < 16; ++k) joint.inverse_bind.columns[k / 4][k % 4] = given[k];
        if (!OSD_PUSH(&rig->pool, rig->joints, joint)) return false;
    }
    return true;
}

/* Of an affine matrix, by cofactors; zero if it has none. */
static osd_gltf_matrix inverse_of(const osd_gltf_matrix *matrix) {
    const double(*m)[4] = matrix->columns;
    osd_gltf_matrix out = {0};
    double determinant = 0;
    for (size_t i = 0; i < 3; ++i)
        for (size_t k = 0; k < 3; ++k)
            out.columns[k][i] = m[(i + 1) % 3][(k + 1) % 3] * m[(i + 2) % 3][(k + 2) % 3] -
                                m[(i + 1) % 3][(k + 2) % 3] * m[(i + 2) % 3][(k + 1) % 3];
    for (size_t k = 0; k < 3; ++k) determinant += m[0][k] * out.columns[k][0];
    for (size_t k = 0; k < 3; ++k)
        for (size_t i = 0; i < 3; ++i) {
            out.columns[k][i] = determinant != 0 ? out.columns[k][i] / determinant : 0;
            out.columns[3][i] -= out.columns[k][i] * m[3][k];
        }
    out.columns[3][3] = 1;
    return out;
}

static bool read_instances(osd_gltf_sources *s, osd_rig *rig) {
    osd_gltf *g = &s->file;
    const osd_json_value *skins = &g->lists[OSD_GLTF_SKINS], *skin = NULL;
    uint32_t *first_joints = OSD_NEW_ZEROED(g->pool, uint32_t, skins->count + 1);
    for (uint32_t i = 0; first_joints != NULL && i < skins->count; ++i) {
        if (!read_skin(g, &skins->items[i], rig)) return false;
        first_joints[i + 1] = rig->joints.count;
    }
    osd_rig_place(rig);
    for (uint32_t i = 0; first_joints != NULL && i < s->instances.count; ++i) {
        const osd_gltf_instance *from = &s->instances.items[i];
        osd_rig_instance to = {.node = from->node != NULL ? osd_gltf_index(g, OSD_GLTF_NODES, from->node) : OSD_NONE,
                               .own = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}},
                               .undo = inverse_of(&from->world)};
        if (osd_gltf_extension(from->node, "EXT_mesh_gpu_instancing") != NULL) {
            const osd_gltf_matrix to_node = inverse_of(&rig->nodes[to.node].world);
            to.own = osd_gltf_matrix_product(&to_node, &from->world);
        }
        if (!osd_gltf_item(g, osd_json_member(from->node, "skin"), OSD_GLTF_SKINS, &skin)) return false;
        if (skin != NULL) {
            const uint32_t *range = first_joints + osd_gltf_index(g, OSD_GLTF_SKINS, skin);
            to.first_joint = range[0], to.joint_count = range[1] - range[0];
        }
        if (!OSD_PUSH(&rig->pool, rig->instances, to)) return false;
    }
    return first_joints != NULL;
}

/* ---- Vertices ---- */

/* Adds the morph targets that move a vertex, or else its joints. A channel's number follows its name's first word. */
static bool add_terms(osd_gltf_sources *s, uint32_t instance, size_t vertex, bool morphs, osd_rig *rig) {
    const osd_gltf_instance *from = &s->instances.items[instance];
    const osd_rig_instance *to = &rig->instances.items[instance];
    const osd_gltf_channels *channels = &s->meshes[from->mesh].channels;
    if (morphs ? to->node == OSD_NONE : to->joint_count == 0) return true;
    for (const osd_gltf_channel *c = channels->list.items; c < channels->list.items + channels->list.count; ++c) {
        if (!osd_gltf_moves(c) || c->is_morph != morphs) continue;
        osd_rig_term term = {0};
        memcpy(term.values, c->values + vertex * c->width, c->width * sizeof(float));
        if (term.values[0] == 0 && term.values[1] == 0 && term.values[2] == 0) continue;
        const uint32_t number = (uint32_t)strtoul(strchr(c->name, ' '), NULL, 10);
        if (!morphs && number >= to->joint_count)
            return OSD_GLTF_FAIL(&s->file, from->node, "its mesh uses joint %u, but its skin has %u", number,
                                 to->joint_count);
        term.index = number + (morphs ? rig->nodes[to->node].state + OSD_RIG_POSE_FLOATS : to->first_joint);
        if (!OSD_PUSH(&rig->pool, rig->terms, term)) return false;
    }
    return true;
}

/* Welding keeps the vertices in order, so the instances come one after another. */
static bool read_vertices(osd_gltf_sources *s, const osd_mesh_desc *mesh, const float *sources, osd_rig *rig) {
    rig->vertex_count = mesh->vertex_count;
    rig->vertices = OSD_NEW(&rig->pool, osd_rig_vertex, mesh->vertex_count + 1);
    if (rig->vertices == NULL) return false;
    for (uint32_t i = 0, instance = 0, first = 0; i < mesh->vertex_count; ++i) {
        const uint32_t source = (uint32_t)sources[i];
        while (source - first >= s->meshes[s->instances.items[instance].mesh].vertex_count)
            first += s->meshes[s->instances.items[instance++].mesh].vertex_count;
        const float *own = s->meshes[s->instances.items[instance].mesh].channels.list.items[0].values;
        osd_rig_vertex *v = &rig->vertices[i];
        *v = (osd_rig_vertex){.instance = instance, .first_morph = rig->terms.count};
        memcpy(v->own, own + 3 * (size_t)(source - first), sizeof v->own);
        memcpy(v->rest, mesh->positions + 3 * (size_t)i, sizeof v->rest);
        if (!add_terms(s, instance, source - first, true, rig)) return false;
        v->first_joint = rig->terms.count;
        if (!add_terms(s, instance, source - first, false, rig)) return false;
    }
    rig->vertices[mesh->vertex_count].first_morph = rig->terms.count;
    return true;
}

/* Makes the rig, and a copy of the `marked` mesh without its sources. */
static osd_status build(osd_gltf_sources *s, const osd_mesh *marked, osd_rig *rig, osd_mesh **out) {
    osd_gltf *g = &s->file;
    osd_mesh_desc desc = {.struct_size = sizeof desc};
    OSD_TRY(osd_mesh_describe(marked, &desc, g->error));
    osd_attribute *others = OSD_NEW(g->pool, osd_attribute, desc.attribute_count);
    const float *sources = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; others != NULL && i < desc.attribute_count; ++i)
        if (strcmp(desc.attributes[i].name, OSD_GLTF_SOURCE) == 0)
            sources = desc.attributes[i].values;
        else
            others[count++] = desc.attributes[i];
    OSD_TRY(osd_gltf_outcome(g, sources != NULL && read_nodes(g, rig) && read_instances(s, rig) &&
                                    read_vertices(s, &desc, sources, rig) && osd_rig_read_animations(g, rig)));
    desc.attributes = others, desc.attribute_count = count;
    return osd_mesh_create(rig->pool.context, &desc, out, g->error);
}

static osd_status read_file(osd_reading *r, const osd_prepare_desc *desc, osd_rig *rig, osd_mesh **out) {
    osd_gltf_sources sources;
    osd_mesh *marked = NULL;
    OSD_TRY(osd_gltf_load(r, desc));
    OSD_TRY(osd_gltf_flatten(r, &sources, &marked));
    const osd_status status = build(&sources, marked, rig, out);
    osd_mesh_destroy(marked);
    return status;
}

osd_status osd_rig_read(osd_context *context, const char *path, const osd_prepare_desc *desc, osd_mesh **mesh,
                        osd_rig **out, osd_error *error) {
    if (mesh != NULL) *mesh = NULL;
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(mesh, error);
    OSD_REQUIRE(context, error);
    OSD_REQUIRE(path, error);
    osd_pool pool = {.context = context}, scratch = {.context = context};
    osd_rig *rig = OSD_NEW(&pool, osd_rig, 1);
    if (rig == NULL) return OSD_NO_MEMORY(error);
    *rig = (osd_rig){.pool = pool};
    const osd_status status = read_file(&(osd_reading){path, .pool = &scratch, .error = error}, desc, rig, mesh);
    osd_pool_free(scratch);
    if (status != OSD_OK) osd_pool_free(rig->pool);
    *out = status == OSD_OK ? rig : NULL;
    return status;
}

void osd_rig_destroy(osd_rig *rig) {
    if (rig != NULL) osd_pool_free(rig->pool);
}
