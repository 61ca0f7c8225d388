/* glTF forbids a texture on a primitive that has no UVs for it, so a material loses its textures with those. */
#include "io/scene/scene.h"

static bool has_uvs(const osd_scene_primitive *arrays) {
    for (uint32_t i = 0; i < arrays->count; ++i)
        if (osd_gltf_meaning_of(arrays->items[i].semantic) == OSD_GLTF_UV) return true;
    return false;
}

static bool mark(osd_gltf *g, const osd_json_value *user, bool *is_bare) {
    const osd_json_value *material = NULL;
    if (!osd_gltf_item(g, osd_json_member(user, "material"), OSD_GLTF_MATERIALS, &material)) return false;
    if (material != NULL) is_bare[osd_gltf_index(g, OSD_GLTF_MATERIALS, material)] = true;
    return true;
}

/* Marks the materials of the mesh's primitives that have lost their UVs. */
static bool mark_mesh(osd_scene *scene, uint32_t index, bool *is_bare) {
    osd_gltf *g = &scene->file;
    const osd_json_value *primitives = osd_json_member(&g->lists[OSD_GLTF_MESHES].items[index], "primitives");
    const osd_scene_primitive *made = scene->meshes[index].primitives;
    for (uint32_t i = 0; made != NULL && i < primitives->count; ++i) {
        const osd_json_value *primitive = &primitives->items[i];
        if (made[i].count == 0 || has_uvs(&made[i]) ||
            osd_json_member(osd_json_member(primitive, "attributes"), "TEXCOORD_0") == NULL)
            continue;
        if (!mark(g, primitive, is_bare)) return false;
        OSD_JSON_EACH (variant, osd_json_member(osd_gltf_extension(primitive, "KHR_materials_variants"), "mappings"))
            if (!mark(g, variant, is_bare)) return false;
    }
    return true;
}

/* The specification and its extensions all name the use of a texture "...Texture". True if there was one. */
// NOLINTNEXTLINE(misc-no-recursion): the parser limits the depth
static bool copy_without_textures(osd_json *json, const osd_json_value *object) {
    const size_t ending = strlen("Texture");
    bool has_texture = false;
    osd_json_add(json, "{");
    OSD_JSON_EACH (member, object) {
        const osd_word key = member->key;
        if (osd_word_size(key) >= ending && osd_word_is((osd_word){key.end - ending, key.end}, "Texture")) {
            has_texture = true;
        } else if (osd_json_is(member, '{') && !osd_word_is(key, "extras")) {
            osd_json_separate(json);
            osd_json_bytes(json, key.begin - 1, (size_t)(member->text.begin - key.begin) + 1); /* "key": */
            has_texture |= copy_without_textures(json, member);
        } else {
            osd_json_copy(json, member);
        }
    }
    osd_json_add(json, "}");
    return has_texture;
}

bool osd_scene_add_materials(osd_scene *scene, osd_json *json) {
    osd_gltf *g = &scene->file;
    const osd_json_value *materials = &g->lists[OSD_GLTF_MATERIALS];
    if (materials->count == 0) return true;
    bool *is_bare = OSD_NEW_ZEROED(json->pool, bool, materials->count);
    if (is_bare == NULL) return false;
    for (uint32_t i = 0; i < g->lists[OSD_GLTF_MESHES].count; ++i)
        if (!mark_mesh(scene, i, is_bare)) return false;
    osd_json_separate(json), osd_json_add(json, "\"materials\":[");
    for (uint32_t i = 0; i < materials->count; ++i) {
        if (!is_bare[i]) {
            osd_json_copy(json, &materials->items[i]);
            continue;
        }
        osd_json_separate(json);
        if (copy_without_textures(json, &materials->items[i]))
            OSD_GLTF_WARN(g, "the textures of materials[%u] are left out, since a mesh that uses it has no UVs now", i);
    }
    osd_json_add(json, "]");
    return true;
}
