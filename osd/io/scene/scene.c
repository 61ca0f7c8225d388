/* The calls of <osd/scene.h>. */
#include "io/scene/scene.h"

#include "io/scene/motion.h"
#include "io/text/decimal.h"

#include <stdio.h>

static bool list_meshes(osd_scene *s) {
    const osd_json_value *meshes = &s->file.lists[OSD_GLTF_MESHES];
    osd_gltf_instances instances;
    s->meshes = OSD_NEW_ZEROED(&s->pool, osd_scene_mesh, meshes->count);
    if (s->meshes == NULL || !osd_gltf_instances_find(&s->file, &s->pool, &instances)) return false;
    for (uint32_t i = 0; i < meshes->count; ++i)
        if ((s->meshes[i].name = osd_json_text(osd_json_member(&meshes->items[i], "name"), &s->pool)) == NULL)
            return false;
    for (uint32_t i = 0; i < instances.count; ++i)
        if (!OSD_PUSH(&s->pool, s->meshes[instances.items[i].mesh].transforms, instances.items[i].world)) return false;
    osd_pool_give_back(&s->pool, instances.items);
    return true;
}

static osd_status load(osd_scene *s, const char *path, const osd_prepare_desc *desc, osd_error *error) {
    osd_reading r = {OSD_COPY(&s->pool, char, path, strlen(path) + 1), .pool = &s->pool, .error = error};
    if (r.path == NULL) return OSD_NO_MEMORY(error);
    OSD_TRY(osd_gltf_load(&r, desc));
    return osd_gltf_outcome(&s->file, osd_gltf_open(&r, &s->file) && list_meshes(s));
}

osd_status osd_scene_read(osd_context *context, const char *path, const osd_prepare_desc *desc, osd_scene **out,
                          osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(context, error);
    OSD_REQUIRE(path, error);
    osd_pool pool = {.context = context};
    osd_scene *s = OSD_NEW(&pool, osd_scene, 1);
    if (s == NULL) return OSD_NO_MEMORY(error);
    *s = (osd_scene){.pool = pool};
    const osd_status status = load(s, path, desc, error);
    if (status != OSD_OK) osd_pool_free(s->pool);
    *out = status == OSD_OK ? s : NULL;
    return status;
}

uint32_t osd_scene_mesh_count(const osd_scene *scene) {
    return scene != NULL ? scene->file.lists[OSD_GLTF_MESHES].count : 0;
}

void osd_scene_destroy(osd_scene *scene) {
    for (uint32_t i = 0; i < osd_scene_mesh_count(scene); ++i) osd_pool_free(scene->meshes[i].pool);
    if (scene != NULL) osd_pool_free(scene->pool);
}

/* Starts a call that is about one item of a list. */
static osd_status begin(osd_scene *scene, osd_gltf_list list, uint32_t index, const osd_json_value **out,
                        osd_error *error) {
    OSD_REQUIRE(scene, error);
    osd_gltf *g = &scene->file;
    g->error = error, g->status = OSD_OK;
    if (index >= g->lists[list].count)
        return OSD_FAIL_AT(error, OSD_ERROR_INPUT, g->path, 0, "index %u is asked for, but there are %u", index,
                           g->lists[list].count);
    *out = &g->lists[list].items[index];
    return OSD_OK;
}

osd_status osd_scene_describe_mesh(osd_scene *scene, uint32_t index, osd_scene_mesh_info *out, osd_error *error) {
    const osd_json_value *json = NULL;
    OSD_TRY(begin(scene, OSD_GLTF_MESHES, index, &json, error));
    const osd_scene_mesh *mesh = &scene->meshes[index];
    osd_scene_mesh_info info = {.name = mesh->name, .transform_count = mesh->transforms.count};
    if (mesh->transforms.count != 0) info.transforms = mesh->transforms.items[0].columns[0];
    OSD_JSON_EACH (primitive, osd_json_member(json, "primitives"))
        if (osd_gltf_has_triangles(primitive) &&
            osd_json_member(osd_json_member(primitive, "attributes"), "NORMAL") != NULL)
            info.has_normals = 1;
    return OSD_STRUCT_WRITE(osd_scene_mesh_info, transform_count, &info, out, error);
}

/* ---- Cages ---- */

static bool name_primitives(const osd_json_value *mesh, const osd_gltf_geometry *geometry, osd_pool *pool,
                            osd_labels *out) {
    const uint32_t count = osd_json_count(osd_json_member(mesh, "primitives"));
    const char **names = OSD_NEW(pool, const char *, count);
    for (uint32_t i = 0; names != NULL && i < count; ++i) {
        char name[32];
        if ((names[i] = OSD_COPY(pool, char, name, (size_t)snprintf(name, sizeof name, "primitive_%u", i) + 1)) == NULL)
            return false;
    }
    *out = (osd_labels){names, geometry->primitives.items, count};
    return names != NULL;
}

static bool make_cage(osd_scene *scene, const osd_json_value *json, osd_pool *pool, osd_mesh **out) {
    osd_gltf *g = &scene->file;
    osd_prepare_desc options = g->options;
    osd_gltf_geometry geometry;
    osd_mesh_desc desc;
    if (!osd_gltf_geometry_read(g, json, pool, &geometry) ||
        (options.weld == OSD_WELD_ON && !osd_gltf_plan_weld(&geometry, pool)))
        return false;
    if (geometry.corners.count == 0) return true;
    const size_t size = strlen(g->path) + sizeof ": meshes[4294967295]";
    char *place = OSD_NEW(pool, char, size);
    if (place == NULL || !osd_gltf_geometry_describe(&geometry, pool, &desc) ||
        !name_primitives(json, &geometry, pool, &desc.groups))
        return false;
    snprintf(place, size, "%s: meshes[%u]", g->path, osd_gltf_index(g, OSD_GLTF_MESHES, json));
    /* The refined surface's normals will replace the file's, so only hard edges can be missed. */
    if (geometry.has_hard_edges && !scene->has_warned_of_edges && options.ignore_normals == 0 &&
        options.hard_edges == 0 && options.crease_angle_degrees == 0) {
        OSD_GLTF_WARN(g,
                      "the hard edges of split normals are left out; --hard-edges or --crease-angle keeps them sharp");
        scene->has_warned_of_edges = true;
    }
    if (desc.face_normals == NULL) options.hard_edges = 0;
    options.ignore_normals = 1, options.weld_groups = geometry.weld_groups;
    return osd_gltf_try(
        g, osd_mesh_build_prepared(pool->context, &desc, &(osd_origin){.file = place}, &options, out, g->error));
}

osd_status osd_scene_cage(osd_scene *scene, uint32_t index, osd_mesh **out, osd_error *error) {
    const osd_json_value *json = NULL;
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_TRY(begin(scene, OSD_GLTF_MESHES, index, &json, error));
    osd_progress progress = {scene->pool.context, OSD_STAGE_READING, .to = 1};
    osd_pool scratch = {.context = scene->pool.context, .progress = &progress};
    const bool is_made = make_cage(scene, json, &scratch, out);
    osd_pool_free(scratch);
    if (!is_made && progress.cancelled) return OSD_CANCELLED(error);
    return osd_gltf_outcome(&scene->file, is_made);
}

osd_status osd_scene_replace(osd_scene *scene, uint32_t index, const osd_mesh_desc *mesh, osd_error *error) {
    const osd_json_value *json = NULL;
    osd_mesh_desc desc;
    OSD_TRY(begin(scene, OSD_GLTF_MESHES, index, &json, error));
    OSD_TRY(OSD_STRUCT_READ(osd_mesh_desc, materials, &desc, mesh, error));
    OSD_REQUIRE(desc.positions, error);
    osd_progress progress = {scene->pool.context, OSD_STAGE_REFINING, 1, .to = 1};
    const osd_scene_mesh old = scene->meshes[index];
    osd_scene_mesh made = old;
    made.pool = (osd_pool){.context = scene->pool.context, .progress = &progress};
    const bool is_made = osd_scene_encode(&scene->file, json, &desc, &made);
    made.pool.progress = NULL;
    osd_pool_free(is_made ? old.pool : made.pool);
    if (is_made) scene->meshes[index] = made;
    if (!is_made && progress.cancelled) return OSD_CANCELLED(error);
    return osd_gltf_outcome(&scene->file, is_made);
}

osd_status osd_scene_write(osd_scene *scene, const char *path, osd_error *error) {
    OSD_REQUIRE(scene, error);
    OSD_REQUIRE(path, error);
    scene->file.error = error, scene->file.status = OSD_OK;
    osd_pool scratch = {.context = scene->pool.context};
    const bool is_written = osd_scene_pack(scene, path, &scratch);
    osd_pool_free(scratch);
    return osd_gltf_outcome(&scene->file, is_written);
}

/* ---- Materials ---- */

static bool find_image(osd_gltf *g, const osd_json_value *use, const void **data, uint64_t *size) {
    const osd_json_value *texture = NULL, *image = NULL;
    osd_bytes bytes = {0};
    if (!osd_gltf_item(g, osd_json_member(use, "index"), OSD_GLTF_TEXTURES, &texture) ||
        !osd_gltf_item(g, osd_json_member(texture, "source"), OSD_GLTF_IMAGES, &image) ||
        (image != NULL && !osd_gltf_image(g, image, &bytes)))
        return false;
    *data = bytes.size != 0 ? bytes.data : NULL, *size = bytes.size;
    return true;
}

osd_status osd_scene_describe_material(osd_scene *scene, uint32_t index, osd_scene_material_info *out,
                                       osd_error *error) {
    const osd_json_value *json = NULL;
    OSD_TRY(begin(scene, OSD_GLTF_MATERIALS, index, &json, error));
    osd_gltf *g = &scene->file;
    const osd_json_value *shading = osd_json_member(json, "pbrMetallicRoughness");
    osd_scene_material_info info = {0};
    float colour[4] = {1, 1, 1, 1};
    OSD_TRY(osd_gltf_outcome(
        g,
        osd_gltf_floats(g, shading, "baseColorFactor", 4, colour) &&
            find_image(g, osd_json_member(shading, "baseColorTexture"), &info.texture, &info.texture_bytes) &&
            find_image(g, osd_json_member(json, "normalTexture"), &info.normal_texture, &info.normal_texture_bytes)));
    const osd_word alpha = osd_json_word(osd_json_member(json, "alphaMode"));
    info.alpha_cutoff = osd_word_is(alpha, "MASK") || osd_word_is(alpha, "BLEND") ? 0.5f : 0;
    const osd_json_value *cutoff = osd_word_is(alpha, "MASK") ? osd_json_member(json, "alphaCutoff") : NULL;
    if (cutoff != NULL && !osd_parse_float(cutoff->text.begin, cutoff->text.end, &info.alpha_cutoff))
        return osd_gltf_outcome(g, OSD_GLTF_FAIL(g, cutoff, "a number that a float can hold is expected"));
    const osd_json_value *use = osd_json_member(shading, "baseColorTexture"), *set = osd_json_member(use, "texCoord");
    info.texture_has_other_uvs = (set != NULL && *set->text.begin != '0') ||
                                 osd_json_member(osd_json_member(use, "extensions"), "KHR_texture_transform") != NULL;
    for (size_t c = 0; c < 3; ++c) info.colour[c] = osd_gltf_srgb(colour[c]);
    return OSD_STRUCT_WRITE(osd_scene_material_info, normal_texture_bytes, &info, out, error);
}
