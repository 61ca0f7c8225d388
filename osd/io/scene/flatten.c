#include "io/scene/flatten.h"

#include "io/scene/motion.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>

typedef struct flattener {
    osd_gltf *g;
    osd_pool *pool;
    osd_gltf_instances instances;
    osd_gltf_geometry *meshes; /* one that is not shown has no channels */
    osd_gltf_geometry whole;   /* whose `primitives` are materials */
    uint32_t *objects;         /* for each triangle */
    OSD_LIST(const char *) object_names, material_names;
    bool marks_sources;
    bool has_points, has_morphs, has_tangents;
} flattener;

static bool is_kept(const osd_gltf_channel *c) {
    return !c->is_morph && c->meaning != OSD_GLTF_WEIGHTS && c->meaning != OSD_GLTF_TANGENT;
}

static const osd_json_value *mesh_json(const flattener *f, uint32_t mesh) {
    return &f->g->lists[OSD_GLTF_MESHES].items[mesh];
}

static bool read_mesh(flattener *f, uint32_t index) {
    osd_gltf_geometry *mesh = &f->meshes[index];
    const osd_json_value *json = mesh_json(f, index);
    if (!osd_gltf_geometry_read(f->g, json, f->pool, mesh) ||
        (f->g->options.weld == OSD_WELD_ON && !osd_gltf_plan_weld(mesh, f->pool)))
        return false;
    OSD_JSON_EACH (primitive, osd_json_member(json, "primitives")) {
        f->has_points |= !osd_gltf_has_triangles(primitive);
        f->has_morphs |= osd_json_count(osd_json_member(primitive, "targets")) != 0;
    }
    for (const osd_gltf_channel *c = mesh->channels.list.items;
         c < mesh->channels.list.items + mesh->channels.list.count; ++c) {
        f->has_tangents |= c->meaning == OSD_GLTF_TANGENT;
        if (is_kept(c) && osd_gltf_channel_add(f->g, json, *c, f->pool, &f->whole.channels) == NULL) return false;
    }
    return true;
}

/* Reads each mesh that is shown, and makes room for all of its instances. */
static bool make_room(flattener *f) {
    uint64_t vertices = 0, corners = 0;
    for (uint32_t i = 0; i < f->instances.count; ++i) {
        const uint32_t mesh = f->instances.items[i].mesh;
        if (f->meshes[mesh].channels.list.count == 0 && !read_mesh(f, mesh)) return false;
        vertices += f->meshes[mesh].vertex_count, corners += f->meshes[mesh].corners.count;
    }
    if (corners == 0) return OSD_GLTF_FAIL(f->g, &f->g->root, "the scene has no triangles");
    if (corners > OSD_MAX_ELEMENTS)
        return OSD_GLTF_PAST_LIMIT(f->g, &f->g->root, "the scene's %" PRIu64 " face corners are past the limit of %u",
                                   corners, OSD_MAX_ELEMENTS);
    f->whole.weld_groups = OSD_NEW(f->pool, uint32_t, vertices);
    f->objects = OSD_NEW(f->pool, uint32_t, corners / 3);
    return f->whole.weld_groups != NULL && f->objects != NULL &&
           OSD_RESERVE(f->pool, f->whole.corners, (uint32_t)corners) &&
           OSD_RESERVE(f->pool, f->whole.primitives, (uint32_t)corners / 3) &&
           osd_gltf_channels_fill(&f->whole.channels, (uint32_t)vertices, f->pool);
}

/* Its own name or, failing that, another's, or one such as "node_3". NULL when out of memory. */
static const char *name_of(const flattener *f, const osd_json_value *own, const osd_json_value *other, const char *kind,
                           uint32_t index) {
    const osd_json_value *name = osd_json_member(own, "name");
    if (osd_word_size(osd_json_word(name)) == 0) name = osd_json_member(other, "name");
    if (osd_word_size(osd_json_word(name)) != 0) return osd_json_text(name, f->pool);
    char made[32];
    return OSD_COPY(f->pool, char, made, (size_t)snprintf(made, sizeof made, "%s_%u", kind, index) + 1);
}

static double determinant(const osd_gltf_matrix *matrix) {
    const double(*m)[4] = matrix->columns;
    return m[0][0] * (m[1][1] * m[2][2] - m[1][2] * m[2][1]) - m[1][0] * (m[0][1] * m[2][2] - m[0][2] * m[2][1]) +
           m[2][0] * (m[0][1] * m[1][2] - m[0][2] * m[1][1]);
}

/* Normals stay as they are, since they serve only to find hard edges. */
static bool add_vertices(flattener *f, const osd_gltf_instance *instance, const osd_gltf_geometry *mesh) {
    const size_t first = f->whole.vertex_count;
    for (const osd_gltf_channel *c = mesh->channels.list.items;
         c < mesh->channels.list.items + mesh->channels.list.count; ++c) {
        if (!is_kept(c)) continue;
        const osd_gltf_channel *to = osd_gltf_channel_add(f->g, &f->g->root, *c, f->pool, &f->whole.channels);
        if (to == NULL) return false;
        for (size_t v = 0; v < mesh->vertex_count; ++v)
            memcpy(to->values + (first + v) * to->width, c->values + v * c->width, c->width * sizeof *c->values);
    }
    const double(*m)[4] = instance->world.columns;
    for (size_t v = 0; v < mesh->vertex_count; ++v) {
        float *position = f->whole.channels.list.items[0].values + 3 * (first + v);
        const double x = position[0], y = position[1], z = position[2];
        for (size_t row = 0; row < 3; ++row) {
            const double moved = m[0][row] * x + m[1][row] * y + m[2][row] * z + m[3][row];
            if (!(fabs(moved) <= (double)FLT_MAX))
                return OSD_GLTF_FAIL(f->g, instance->node, "it moves a vertex too far for a float");
            position[row] = (float)moved;
        }
        f->whole.weld_groups[first + v] = (uint32_t)first + (mesh->weld_groups != NULL ? mesh->weld_groups[v] : 0);
    }
    return true;
}

/* A mirror would turn the faces inwards, so under one they run the other way. */
static bool add_instance(flattener *f, const osd_gltf_instance *instance) {
    const osd_gltf_geometry *mesh = &f->meshes[instance->mesh];
    const osd_json_value *json = mesh_json(f, instance->mesh), *primitives = osd_json_member(json, "primitives"),
                         *material = NULL;
    osd_gltf_geometry *whole = &f->whole;
    if (mesh->corners.count == 0) return true;
    const char *name = instance->node != NULL ? name_of(f, instance->node, json, "node",
                                                        osd_gltf_index(f->g, OSD_GLTF_NODES, instance->node))
                                              : name_of(f, json, NULL, "mesh", instance->mesh);
    if (name == NULL || !OSD_PUSH(f->pool, f->object_names, name) || !add_vertices(f, instance, mesh)) return false;
    const bool mirrors = determinant(&instance->world) < 0;
    for (size_t face = 0; face < mesh->primitives.count; ++face) {
        const uint32_t primitive = mesh->primitives.items[face];
        if ((face == 0 || primitive != mesh->primitives.items[face - 1]) &&
            !osd_gltf_item(f->g, osd_json_member(&primitives->items[primitive], "material"), OSD_GLTF_MATERIALS,
                           &material))
            return false;
        for (size_t i = 0; i < 3; ++i)
            whole->corners.items[whole->corners.count++] =
                whole->vertex_count + mesh->corners.items[3 * face + (mirrors ? (3 - i) % 3 : i)];
        f->objects[whole->primitives.count] = f->object_names.count - 1;
        whole->primitives.items[whole->primitives.count++] =
            material != NULL ? osd_gltf_index(f->g, OSD_GLTF_MATERIALS, material) : OSD_NONE;
    }
    whole->vertex_count += mesh->vertex_count;
    return true;
}

/* Every set becomes sRGB. The first becomes OSD_COLOUR and, unless it is opaque throughout, OSD_ALPHA. */
static bool convert_colours(flattener *f, uint32_t index) {
    osd_gltf_channel *c = &f->whole.channels.list.items[index];
    const size_t count = f->whole.vertex_count, width = c->width;
    c->is_srgb = true;
    for (size_t i = 0; i < count * width; ++i)
        if (i % width != 3) c->values[i] = osd_gltf_srgb(c->values[i]);
    if (strcmp(c->name, "COLOR_0") != 0) return true;
    snprintf(c->name, sizeof c->name, OSD_COLOUR);
    if (width == 3) return true;
    const osd_gltf_channel alpha = {OSD_ALPHA, OSD_GLTF_OTHER, .width = 1, .values = OSD_NEW(f->pool, float, count)};
    bool is_opaque = true;
    for (size_t v = 0; alpha.values != NULL && v < count; ++v) {
        alpha.values[v] = c->values[4 * v + 3], is_opaque = is_opaque && alpha.values[v] >= 1;
        memmove(c->values + 3 * v, c->values + 4 * v, 3 * sizeof *c->values);
    }
    c->width = 3;
    return alpha.values != NULL && (is_opaque || OSD_PUSH(f->pool, f->whole.channels.list, alpha));
}

/* Vertices that may be welded have the same source, so the attribute gets no seams. */
static bool mark_sources(flattener *f) {
    const uint32_t count = f->whole.vertex_count, most = 1u << FLT_MANT_DIG; /* that a float counts exactly */
    if (count > most)
        return OSD_GLTF_PAST_LIMIT(f->g, &f->g->root, "%u vertices are past a rig's limit of %u", count, most);
    const osd_gltf_channel c = {OSD_GLTF_SOURCE, OSD_GLTF_OTHER, .width = 1, .values = OSD_NEW(f->pool, float, count)};
    for (uint32_t v = 0; c.values != NULL && v < count; ++v)
        c.values[v] = (float)(f->g->options.weld == OSD_WELD_ON ? f->whole.weld_groups[v] : v);
    return c.values != NULL && OSD_PUSH(f->pool, f->whole.channels.list, c);
}

static bool any_has(const osd_json_value *list, const char *key) {
    OSD_JSON_EACH (item, list)
        if (osd_json_member(item, key) != NULL) return true;
    return false;
}

static void warn_of_losses(const flattener *f, bool of_looks) {
    const osd_gltf *g = f->g;
    const osd_json_value *lists = g->lists;
    bool has_unshown = lists[OSD_GLTF_SCENES].count > 1;
    for (uint32_t i = 0; i < lists[OSD_GLTF_MESHES].count; ++i) has_unshown |= f->meshes[i].channels.list.count == 0;
    const struct {
        bool is_there;
        const char *name;
    } parts[] = {{of_looks && lists[OSD_GLTF_MATERIALS].count != 0, "the materials' settings"},
                 {of_looks && lists[OSD_GLTF_TEXTURES].count != 0, "textures"},
                 {of_looks && f->has_tangents, "tangents"},
                 {lists[OSD_GLTF_SKINS].count != 0, "skins"},
                 {f->has_morphs, "morph targets"},
                 {lists[OSD_GLTF_ANIMATIONS].count != 0, "animations"},
                 {of_looks && any_has(&lists[OSD_GLTF_NODES], "children"), "the tree of nodes"},
                 {any_has(&lists[OSD_GLTF_NODES], "camera"), "cameras"},
                 {f->has_points, "points and lines"},
                 {has_unshown, "what the default scene does not show"},
                 {of_looks && (any_has(&lists[OSD_GLTF_NODES], "extras") || any_has(&lists[OSD_GLTF_MESHES], "extras")),
                  "extras"}};
    char text[320] = "";
    for (size_t i = 0; i < OSD_COUNT_OF(parts); ++i)
        if (parts[i].is_there) snprintf(text + strlen(text), sizeof text - strlen(text), ", %s", parts[i].name);
    OSD_JSON_EACH (item, osd_json_member(&g->root, "extensionsUsed")) {
        const osd_word name = osd_json_word(item);
        if (!osd_gltf_is_compression(name) && !osd_word_is(name, "KHR_mesh_quantization") &&
            !osd_word_is(name, "EXT_mesh_gpu_instancing"))
            snprintf(text + strlen(text), sizeof text - strlen(text), ", %.*s", OSD_SHOW(name));
    }
    if (text[0] != '\0')
        OSD_GLTF_WARN(g, "as the scene is read into one mesh, these are left out: %s", text + strlen(", "));
}

static bool flatten(flattener *f, osd_mesh_desc *out) {
    const osd_json_value *materials = &f->g->lists[OSD_GLTF_MATERIALS];
    f->meshes = OSD_NEW_ZEROED(f->pool, osd_gltf_geometry, f->g->lists[OSD_GLTF_MESHES].count);
    if (f->meshes == NULL || !osd_gltf_instances_find(f->g, f->pool, &f->instances) || !make_room(f)) return false;
    for (uint32_t i = 0; i < f->instances.count; ++i)
        if (!osd_progress_goes_on(f->pool->progress) || !add_instance(f, &f->instances.items[i])) return false;
    for (uint32_t i = 0; i < f->whole.channels.list.count; ++i)
        if (f->whole.channels.list.items[i].meaning == OSD_GLTF_COLOUR && !convert_colours(f, i)) return false;
    for (uint32_t i = 0; i < materials->count; ++i) {
        const char *name = name_of(f, &materials->items[i], NULL, "material", i);
        if (name == NULL || !OSD_PUSH(f->pool, f->material_names, name)) return false;
    }
    if ((f->marks_sources && !mark_sources(f)) || !osd_gltf_geometry_describe(&f->whole, f->pool, out)) return false;
    out->objects = (osd_labels){f->object_names.items, f->objects, f->object_names.count};
    if (materials->count != 0)
        out->materials = (osd_labels){f->material_names.items, f->whole.primitives.items, materials->count};
    return true;
}

osd_status osd_gltf_flatten(const osd_reading *reading, osd_gltf_sources *sources, osd_mesh **out) {
    osd_progress progress = {reading->pool->context, OSD_STAGE_READING, .to = 1};
    osd_gltf g;
    flattener f = {&g, .pool = reading->pool, .marks_sources = sources != NULL};
    osd_mesh_desc desc;
    reading->pool->progress = &progress;
    const bool is_read = osd_gltf_open(reading, &g) && flatten(&f, &desc);
    reading->pool->progress = NULL;
    if (progress.cancelled) return OSD_CANCELLED(reading->error);
    if (!is_read) return osd_gltf_outcome(&g, false);
    osd_reading grouped = *reading;
    grouped.options.weld_groups = f.whole.weld_groups;
    OSD_TRY(osd_reading_finish(&grouped, &desc, &(osd_origin){.file = reading->path}, out));
    if (sources != NULL)
        *sources = (osd_gltf_sources){g, f.instances, f.meshes};
    else
        warn_of_losses(&f, reading->options.ignore_looks == 0);
    return OSD_OK;
}

static osd_status read_gltf(const osd_reading *reading, osd_mesh **out) { return osd_gltf_flatten(reading, NULL, out); }

const osd_format_reader osd_gltf_reader = {osd_is_gltf, read_gltf, .welds = true};
