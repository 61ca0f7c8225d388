#include "io/gltf/materials.h"

#include "base/vec.h"
#include "io/mtl/mtl.h"

#include <float.h>
#include <stdio.h>

enum { CLAMP_TO_EDGE = 33071 };

typedef struct maker {
    const osd_writer *writer;
    osd_gltf_materials *out;
    osd_interner links;           /* each a library's address and a name, so that a file is read once */
    osd_index_list image_of_link; /* OSD_NONE for one that is left out */
    osd_index_list textures;      /* each is 2 * its image, plus 1 if it clamps */
    bool transforms;              /* some map does */
} maker;

#define WARN(m, ...) osd_warn_at((m)->writer->pool->context, (m)->writer->draft.path, 0, __VA_ARGS__)

/* A file that is missing or damaged costs only itself, where a lack of memory ends the call. */
static osd_status excuse(const maker *m, osd_status status, const osd_error *cause, const char *what) {
    if (status == OSD_ERROR_FILE || status == OSD_ERROR_INPUT) {
        WARN(m, "%s is left out: %s", what, cause->message);
        return OSD_OK;
    }
    if (status != OSD_OK && m->writer->error != NULL) *m->writer->error = *cause;
    return status;
}

static osd_status read_libraries(const maker *m, osd_mtl *items) {
    const osd_mesh_desc *d = m->writer->mesh;
    osd_pool *pool = m->writer->pool;
    bool has_all = true;
    for (uint32_t i = 0; d->materials.name_count != 0 && i < d->material_library_count; ++i) {
        const char *name = d->material_libraries[i];
        osd_bytes text = {0};
        osd_error cause;
        osd_status status = osd_link_read((osd_link){d->folder, NULL, name, OSD_MOST_MTL_BYTES}, pool, &text, &cause);
        if (status == OSD_OK) status = osd_mtl_parse(name, text.data, text.size, &d->materials, pool, items, &cause);
        osd_pool_give_back(pool, text.data);
        has_all = has_all && status == OSD_OK;
        OSD_TRY(excuse(m, status, &cause, "a material library"));
    }
    for (size_t i = 0; has_all && d->material_library_count != 0 && i < d->materials.name_count; ++i)
        if (items[i].library == NULL)
            WARN(m, "the look of the material '%.80s' is left out: no library defines it", d->materials.names[i]);
    return OSD_OK;
}

static osd_status read_image(maker *m, const char *library, const char *name, uint32_t *out) {
    osd_pool *pool = m->writer->pool;
    osd_bytes image = {0};
    osd_error cause;
    const osd_mesh_desc *d = m->writer->mesh;
    const bool is_hosts = name == d->colour_image || name == d->normal_image; /* so it is no link, and must be there */
    osd_status status = is_hosts
                            ? osd_file_read(name, pool, &image.data, &image.size, &cause)
                            : osd_link_read((osd_link){d->folder, library, name, UINT32_MAX}, pool, &image, &cause);
    const char *type = status == OSD_OK ? osd_gltf_image_type(image) : NULL;
    if (status == OSD_OK && (type == NULL || (strcmp(type, "image/png") != 0 && strcmp(type, "image/jpeg") != 0)))
        status = OSD_FAIL(&cause, OSD_ERROR_INPUT, "'%.120s' is not PNG or JPEG, which glTF needs", name);
    *out = status == OSD_OK ? m->out->images.count : OSD_NONE;
    if (status == OSD_OK) return OSD_PUSH(pool, m->out->images, image) ? OSD_OK : OSD_NO_MEMORY(m->writer->error);
    osd_pool_give_back(pool, image.data);
    if (is_hosts && m->writer->error != NULL) *m->writer->error = cause;
    return is_hosts ? status : excuse(m, status, &cause, "a texture");
}

/* Gives OSD_NONE for a map that is absent or left out. */
static osd_status find_texture(maker *m, const osd_mtl *material, osd_map_kind kind, uint32_t *out) {
    const osd_mtl_map *map = &material->maps[kind];
    osd_pool *pool = m->writer->pool;
    *out = OSD_NONE;
    if (map->file == NULL) return OSD_OK;
    const size_t size = sizeof material->library + strlen(map->file);
    char *key = OSD_NEW(pool, char, size);
    if (key == NULL) return OSD_NO_MEMORY(m->writer->error);
    memcpy(key, (const void *)&material->library, sizeof material->library);
    memcpy(key + sizeof material->library, map->file, size - sizeof material->library);
    const uint32_t link = osd_intern(&m->links, pool, key, (uint32_t)size);
    osd_pool_give_back(pool, key);
    if (link == OSD_NONE) return OSD_NO_MEMORY(m->writer->error);
    if (link == m->image_of_link.count) {
        uint32_t image = OSD_NONE;
        if (m->writer->mesh->face_uvs == NULL)
            WARN(m, "the texture '%.120s' is left out: the mesh has no UVs", map->file);
        else
            OSD_TRY(read_image(m, material->library, map->file, &image));
        if (!OSD_PUSH(pool, m->image_of_link, image)) return OSD_NO_MEMORY(m->writer->error);
    }
    const uint32_t image = m->image_of_link.items[link];
    if (image == OSD_NONE) return OSD_OK;
    *out = m->textures.count;
    return OSD_PUSH(pool, m->textures, 2 * image + map->clamps) ? OSD_OK : OSD_NO_MEMORY(m->writer->error);
}

/* With v counted from the top on both sides, v' = s v + o becomes v' = s v + 1 - s - o. */
static void describe_texture(maker *m, const char *key, uint32_t texture, const osd_mtl_map *map) {
    osd_json *json = &m->out->json;
    if (texture == OSD_NONE) return;
    osd_json_add(json, ",\"%s\":{\"index\":%u", key, texture);
    if (map->scale[0] != 1 || map->scale[1] != 1 || map->offset[0] != 0 || map->offset[1] != 0) {
        const float v = osd_clamp(1 - map->scale[1] - map->offset[1], -FLT_MAX, FLT_MAX);
        osd_json_add(json, ",\"extensions\":{\"KHR_texture_transform\":{\"scale\":");
        osd_json_floats(json, map->scale, 2);
        osd_json_add(json, ",\"offset\":");
        osd_json_floats(json, (const float[]){map->offset[0], v}, 2);
        osd_json_add(json, "}}");
        m->transforms = true;
    }
    osd_json_add(json, "}");
}

/* A texture takes the place of its colour, as in Blender and the viewer: Maya writes black beside one. */
static void describe_colour(osd_json *json, const char *key, const float srgb[3], bool is_white, const float *opacity) {
    float linear[4] = {1, 1, 1, opacity != NULL ? osd_clamp(*opacity, 0, 1) : 1};
    for (size_t c = 0; c < 3 && !is_white; ++c) linear[c] = osd_gltf_linear(srgb[c]);
    osd_json_add(json, ",\"%s\":", key);
    osd_json_floats(json, linear, opacity != NULL ? 4 : 3);
}

/* glTF takes opacity only from the alpha of the colour's own image. */
static bool has_own_opacity_map(const osd_mtl *material) {
    const char *opacity = material->maps[OSD_MAP_OPACITY].file, *colour = material->maps[OSD_MAP_COLOUR].file;
    return opacity != NULL && (colour == NULL || strcmp(opacity, colour) != 0);
}

static osd_status describe_material(maker *m, const char *name, const osd_mtl *material) {
    osd_json *json = &m->out->json;
    uint32_t textures[OSD_MAP_OPACITY];
    for (uint32_t kind = 0; kind < OSD_MAP_OPACITY; ++kind)
        OSD_TRY(find_texture(m, material, (osd_map_kind)kind, &textures[kind]));
    const bool has_texture = textures[OSD_MAP_COLOUR] != OSD_NONE, glows = textures[OSD_MAP_EMISSION] != OSD_NONE;
    osd_json_add(json, "{\"pbrMetallicRoughness\":{\"metallicFactor\":");
    osd_json_float(json, osd_clamp(material->metallic, 0, 1));
    osd_json_add(json, ",\"roughnessFactor\":");
    osd_json_float(json, osd_clamp(material->roughness, 0, 1));
    describe_colour(json, "baseColorFactor", material->colour, has_texture || !material->has_colour,
                    &material->opacity);
    describe_texture(m, "baseColorTexture", textures[OSD_MAP_COLOUR], &material->maps[OSD_MAP_COLOUR]);
    osd_json_add(json, "}");
    describe_texture(m, "normalTexture", textures[OSD_MAP_NORMALS], &material->maps[OSD_MAP_NORMALS]);
    describe_texture(m, "emissiveTexture", textures[OSD_MAP_EMISSION], &material->maps[OSD_MAP_EMISSION]);
    if (glows || material->emission[0] > 0 || material->emission[1] > 0 || material->emission[2] > 0)
        describe_colour(json, "emissiveFactor", material->emission, glows, NULL);
    const bool has_cutout =
        has_texture && material->maps[OSD_MAP_OPACITY].file != NULL && !has_own_opacity_map(material);
    if (material->opacity < 1 || has_cutout) osd_json_add(json, ",\"alphaMode\":\"BLEND\"");
    if (name != NULL) osd_json_add(json, ",\"name\":"), osd_json_string(json, name);
    osd_json_add(json, "}");
    if (has_own_opacity_map(material))
        WARN(m, "map_d of the material '%.80s' is left out: glTF takes opacity from the alpha of map_Kd", name);
    if (material->other_maps != NULL)
        WARN(m, "%s of the material '%.80s' is left out: glTF gets map_Kd, map_Ke, and a normal map given as norm",
             material->other_maps, name);
    return OSD_OK;
}

static void describe_images(const maker *m) {
    osd_json *json = &m->out->json;
    if (m->textures.count == 0) return;
    bool clamps = false;
    for (uint32_t i = 0; i < m->textures.count; ++i) {
        const uint32_t texture = m->textures.items[i];
        osd_json_add(json, "%s{\"source\":%u%s}", i == 0 ? ",\"textures\":[" : ",", texture / 2,
                     texture % 2 != 0 ? ",\"sampler\":0" : "");
        clamps = clamps || texture % 2 != 0;
    }
    for (uint32_t i = 0; i < m->out->images.count; ++i)
        osd_json_add(json, "%s{\"bufferView\":%u,\"mimeType\":\"%s\"}", i == 0 ? "],\"images\":[" : ",",
                     OSD_GLTF_FIRST_IMAGE_VIEW + i, osd_gltf_image_type(m->out->images.items[i]));
    osd_json_add(json, "]");
    if (clamps) osd_json_add(json, ",\"samplers\":[{\"wrapS\":%d,\"wrapT\":%d}]", CLAMP_TO_EDGE, CLAMP_TO_EDGE);
    if (m->transforms) osd_json_add(json, ",\"extensionsUsed\":[\"KHR_texture_transform\"]");
}

static void warn_of_values(const maker *m, const osd_mtl *items, uint64_t count) {
    uint32_t found = 0;
    char text[64] = "";
    for (size_t i = 0; i < count; ++i) found |= items[i].other_values;
    for (uint32_t i = 0; i < OSD_MTL_OTHER_VALUES; ++i)
        if ((found >> i & 1) != 0)
            snprintf(text + strlen(text), sizeof text - strlen(text), ", %s", osd_mtl_other_values[i].keyword);
    if (found != 0) WARN(m, "these values of the materials are left out: %s", text + strlen(", "));
}

osd_status osd_gltf_materials_make(const osd_writer *writer, bool has_unnamed, osd_gltf_materials *out) {
    const osd_mesh_desc *d = writer->mesh;
    const uint64_t named = d->materials.name_count;
    *out = (osd_gltf_materials){.json = {.pool = writer->pool}};
    maker m = {writer, .out = out};
    osd_mtl *items = OSD_NEW_ZEROED(writer->pool, osd_mtl, named + 1);
    if (items == NULL) return OSD_NO_MEMORY(writer->error);
    OSD_TRY(read_libraries(&m, items));
    warn_of_values(&m, items, named);
    osd_mtl plain = {.opacity = 1, .roughness = 1};
    if (d->texture_file_count == 1) plain.maps[OSD_MAP_COLOUR] = (osd_mtl_map){d->texture_files[0], .scale = {1, 1}};
    if (d->texture_file_count > 1) WARN(&m, "the texture files are left out: there are several; write .ply");
    for (size_t i = 0; i < named + has_unnamed; ++i) {
        osd_json_add(&out->json, i == 0 ? ",\"materials\":[" : ",");
        osd_mtl material = items[i].library != NULL ? items[i] : plain;
        if (d->colour_image != NULL) material.maps[OSD_MAP_COLOUR] = (osd_mtl_map){d->colour_image, .scale = {1, 1}};
        if (d->normal_image != NULL) material.maps[OSD_MAP_NORMALS] = (osd_mtl_map){d->normal_image, .scale = {1, 1}};
        OSD_TRY(describe_material(&m, i < named ? d->materials.names[i] : NULL, &material));
    }
    if (named + has_unnamed != 0) osd_json_add(&out->json, "]");
    describe_images(&m);
    return out->json.failed ? OSD_NO_MEMORY(writer->error) : OSD_OK;
}
