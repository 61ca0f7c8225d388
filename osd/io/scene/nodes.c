#include "io/scene/nodes.h"

#include "io/scene/data.h"

static const osd_gltf_matrix identity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

typedef struct walker {
    osd_gltf *g;
    osd_pool *pool;
    bool *is_reached;           /* by node */
    osd_gltf_instances waiting; /* a stack of nodes, each with its parent's transform */
    osd_gltf_instances *out;
} walker;

static const osd_gltf_pose rest = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};

osd_gltf_matrix osd_gltf_matrix_product(const osd_gltf_matrix *a, const osd_gltf_matrix *b) {
    osd_gltf_matrix m = {0};
    for (size_t column = 0; column < 4; ++column)
        for (size_t row = 0; row < 4; ++row)
            for (size_t k = 0; k < 4; ++k) m.columns[column][row] += a->columns[k][row] * b->columns[column][k];
    return m;
}

/* Scales, then rotates, then translates. Dividing by the quaternion's norm allows for its rounding. */
osd_gltf_matrix osd_gltf_matrix_of(const osd_gltf_pose *p) {
    const double x = p->rotation[0], y = p->rotation[1], z = p->rotation[2], w = p->rotation[3];
    const double norm = x * x + y * y + z * z + w * w, s = norm != 0 ? 2 / norm : 0;
    osd_gltf_matrix m = {{{1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w), 0},
                          {s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w), 0},
                          {s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y), 0},
                          {p->translation[0], p->translation[1], p->translation[2], 1}}};
    for (size_t column = 0; column < 3; ++column)
        for (size_t row = 0; row < 3; ++row) m.columns[column][row] *= (double)p->scale[column];
    return m;
}

bool osd_gltf_transform_read(osd_gltf *g, const osd_json_value *node, osd_gltf_pose *p, osd_gltf_matrix *out) {
    *p = rest;
    float given[16] = {0};
    if (!osd_gltf_floats(g, node, "translation", 3, p->translation) ||
        !osd_gltf_floats(g, node, "rotation", 4, p->rotation) || !osd_gltf_floats(g, node, "scale", 3, p->scale) ||
        !osd_gltf_floats(g, node, "matrix", 16, given))
        return false;
    *out = osd_gltf_matrix_of(p);
    if (osd_json_member(node, "matrix") != NULL)
        for (size_t i = 0; i < 16; ++i) out->columns[i / 4][i % 4] = given[i];
    return true;
}

/* EXT_mesh_gpu_instancing shows a node's mesh once for each row of these accessors. */
static bool add_copies(walker *w, const osd_json_value *attributes, osd_gltf_instance node) {
    static const char *const names[] = {"TRANSLATION", "ROTATION", "SCALE"};
    osd_gltf_accessor accessors[3] = {0};
    uint32_t count = 0;
    for (size_t i = 0; i < 3; ++i) {
        const osd_json_value *number = osd_json_member(attributes, names[i]);
        osd_gltf_accessor *a = &accessors[i];
        if (number == NULL) continue;
        if (!osd_gltf_accessor_open(w->g, number, a)) return false;
        if (a->width != (i == 1 ? 4 : 3) || a->rows.data == NULL || (count != 0 && a->rows.count != count))
            return OSD_GLTF_FAIL(w->g, number, "its accessor has no bufferView, or the wrong type or count");
        count = a->rows.count;
    }
    for (uint32_t row = 0; row < osd_max(count, 1); ++row) {
        osd_gltf_pose p = rest;
        float *parts[] = {p.translation, p.rotation, p.scale};
        for (size_t i = 0; i < 3; ++i)
            if (row < accessors[i].rows.count && !osd_gltf_accessor_read(&accessors[i], row, parts[i]))
                return OSD_GLTF_FAIL(w->g, accessors[i].json, "row %u is not finite", row);
        const osd_gltf_matrix own = osd_gltf_matrix_of(&p);
        if (!OSD_PUSH(w->pool, *w->out,
                      ((osd_gltf_instance){node.mesh, node.node, osd_gltf_matrix_product(&node.world, &own)})))
            return false;
    }
    return true;
}

/* Last first, so that they come off the stack in order. */
static bool add_waiting(walker *w, const osd_json_value *parent, const char *key, const osd_gltf_matrix *world) {
    const osd_json_value *numbers = NULL, *node = NULL;
    if (!osd_gltf_array(w->g, parent, key, &numbers)) return false;
    for (uint32_t i = osd_json_count(numbers); i-- != 0;) {
        if (!osd_gltf_item(w->g, &numbers->items[i], OSD_GLTF_NODES, &node)) return false;
        bool *is_reached = &w->is_reached[osd_gltf_index(w->g, OSD_GLTF_NODES, node)];
        if (*is_reached)
            return OSD_GLTF_FAIL(w->g, &numbers->items[i], "that node has two parents, or is its own ancestor");
        *is_reached = true;
        if (!OSD_PUSH(w->pool, w->waiting, ((osd_gltf_instance){OSD_NONE, node, *world}))) return false;
    }
    return true;
}

/* With no scene, each node that is no other's child is a root. */
static bool add_orphans(walker *w) {
    const osd_json_value *nodes = &w->g->lists[OSD_GLTF_NODES];
    OSD_JSON_EACH (node, nodes)
        if (!add_waiting(w, node, "children", &identity)) return false;
    w->waiting.count = 0;
    for (uint32_t i = nodes->count; i-- != 0;) {
        w->is_reached[i] = !w->is_reached[i];
        if (w->is_reached[i] &&
            !OSD_PUSH(w->pool, w->waiting, ((osd_gltf_instance){OSD_NONE, &nodes->items[i], identity})))
            return false;
    }
    return true;
}

static bool visit(walker *w, osd_gltf_instance at) {
    const osd_json_value *mesh = NULL;
    osd_gltf_pose pose;
    osd_gltf_matrix own;
    if (!osd_gltf_transform_read(w->g, at.node, &pose, &own) ||
        !osd_gltf_item(w->g, osd_json_member(at.node, "mesh"), OSD_GLTF_MESHES, &mesh))
        return false;
    at.world = osd_gltf_matrix_product(&at.world, &own);
    if (!add_waiting(w, at.node, "children", &at.world)) return false;
    if (mesh == NULL) return true;
    at.mesh = osd_gltf_index(w->g, OSD_GLTF_MESHES, mesh);
    return add_copies(w, osd_json_member(osd_gltf_extension(at.node, "EXT_mesh_gpu_instancing"), "attributes"), at);
}

bool osd_gltf_instances_find(osd_gltf *g, osd_pool *pool, osd_gltf_instances *out) {
    walker w = {g, pool, OSD_NEW_ZEROED(pool, bool, g->lists[OSD_GLTF_NODES].count), .out = out};
    const osd_json_value *scene = NULL;
    *out = (osd_gltf_instances){0};
    if (w.is_reached == NULL || !osd_gltf_item(g, osd_json_member(&g->root, "scene"), OSD_GLTF_SCENES, &scene))
        return false;
    if (scene == NULL) scene = g->lists[OSD_GLTF_SCENES].items;
    if (!(scene != NULL ? add_waiting(&w, scene, "nodes", &identity) : add_orphans(&w))) return false;
    while (w.waiting.count != 0)
        if (!visit(&w, w.waiting.items[--w.waiting.count])) return false;
    const bool places_nothing = out->count == 0;
    for (uint32_t mesh = 0; places_nothing && mesh < g->lists[OSD_GLTF_MESHES].count; ++mesh)
        if (!OSD_PUSH(pool, *out, ((osd_gltf_instance){mesh, NULL, identity}))) return false;
    return true;
}
