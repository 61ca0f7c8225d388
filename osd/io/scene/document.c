#include "io/scene/document.h"

#include "io/text/decimal.h"
#include "io/text/unicode.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static const char *const list_names[OSD_GLTF_LISTS] = {"accessors", "buffers",   "bufferViews", "images",
                                                       "textures",  "materials", "meshes",      "nodes",
                                                       "scenes",    "skins",     "animations"};

void osd_gltf_blame(osd_gltf *g, osd_status status, const osd_json_value *value, const char *format, ...) {
    char place[128], cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const uint32_t line = osd_json_locate(&g->root, g->text, value, place, sizeof place);
    g->status = OSD_FAIL_AT(g->error, status, g->path, line, "%s%s%s", place, *place != '\0' ? ": " : "", cause);
}

/* ---- Members ---- */

/* A whole number may be written as 3.0 or 1e3. */
static bool read_whole(osd_gltf *g, const osd_json_value *value, uint64_t *out) {
    const char *begin = value->text.begin, *end = value->text.end, *point = memchr(begin, '.', (size_t)(end - begin));
    int64_t whole = -1, fraction = -1;
    float real = 0;
    if (point != NULL && osd_parse_integer(point + 1, end, &fraction) && fraction == 0) end = point;
    if (!osd_parse_integer(begin, end, &whole) && osd_parse_float(begin, end, &real) && real == floorf(real) &&
        fabsf(real) < 0x1p24f)
        whole = (int64_t)real;
    if (whole < 0) return OSD_GLTF_FAIL(g, value, "a whole number is expected, not %.*s", OSD_SHOW(value->text));
    *out = (uint64_t)whole;
    return true;
}

bool osd_gltf_whole(osd_gltf *g, const osd_json_value *object, const char *key, uint64_t *out) {
    const osd_json_value *value = osd_json_member(object, key);
    return value == NULL || read_whole(g, value, out);
}

bool osd_gltf_array(osd_gltf *g, const osd_json_value *object, const char *key, const osd_json_value **out) {
    const osd_json_value *value = osd_json_member(object, key);
    if (value == NULL) return true;
    *out = value;
    return osd_json_is(value, '[') || OSD_GLTF_FAIL(g, value, "an array is expected");
}

bool osd_gltf_floats(osd_gltf *g, const osd_json_value *object, const char *key, uint32_t count, float *out) {
    const osd_json_value *array = NULL;
    if (!osd_gltf_array(g, object, key, &array)) return false;
    if (array != NULL && array->count != count)
        return OSD_GLTF_FAIL(g, array, "%u numbers are expected, not %u", count, array->count);
    OSD_JSON_EACH (item, array)
        if (!osd_parse_float(item->text.begin, item->text.end, out++))
            return OSD_GLTF_FAIL(g, item, "a number that a float can hold is expected");
    return true;
}

bool osd_gltf_item(osd_gltf *g, const osd_json_value *number, osd_gltf_list list, const osd_json_value **out) {
    uint64_t index = 0;
    *out = NULL;
    if (number == NULL) return true;
    if (!read_whole(g, number, &index)) return false;
    if (index >= g->lists[list].count)
        return OSD_GLTF_FAIL(g, number, "it is %" PRIu64 ", but the file has %u %s, counted from 0", index,
                             g->lists[list].count, list_names[list]);
    *out = &g->lists[list].items[index];
    return true;
}

bool osd_gltf_needed(osd_gltf *g, const osd_json_value *object, const char *key, osd_gltf_list list,
                     const osd_json_value **out) {
    return osd_gltf_item(g, osd_json_member(object, key), list, out) &&
           (*out != NULL || OSD_GLTF_FAIL(g, object, "it has no %s", key));
}

/* ---- Extensions ---- */

bool osd_gltf_is_compression(osd_word extension) {
    return osd_word_is(extension, "KHR_draco_mesh_compression") || osd_word_is(extension, "EXT_meshopt_compression") ||
           osd_word_is(extension, "KHR_meshopt_compression");
}

/* We read the first two. The rest say nothing about vertices, so they hold for the refined meshes too. */
static bool is_honoured(osd_word extension) {
    static const char *const families[] = {"KHR_mesh_quantization",
                                           "EXT_mesh_gpu_instancing",
                                           "KHR_materials_",
                                           "EXT_materials_",
                                           "KHR_texture_",
                                           "EXT_texture_",
                                           "MSFT_texture_",
                                           "KHR_lights_",
                                           "EXT_lights_",
                                           "KHR_animation_pointer",
                                           "KHR_node_",
                                           "KHR_xmp",
                                           "CESIUM_RTC"};
    for (size_t i = 0; i < OSD_COUNT_OF(families); ++i)
        if (osd_word_starts_with(extension, families[i])) return true;
    return false;
}

static bool check_extensions(osd_gltf *g) {
    const osd_json_value *required = NULL, *used = NULL;
    if (!osd_gltf_array(g, &g->root, "extensionsRequired", &required) ||
        !osd_gltf_array(g, &g->root, "extensionsUsed", &used))
        return false;
    OSD_JSON_EACH (item, required) {
        const osd_word name = osd_json_word(item);
        if (!is_honoured(name))
            return OSD_GLTF_FAIL(g, item,
                                 "the file needs the extension %.*s, which Osier cannot read; export it without %s",
                                 OSD_SHOW(name), osd_gltf_is_compression(name) ? "compression" : "that");
    }
    return true;
}

/* ---- The file ---- */

/* The header of a binary STL is free text, so it too may start with the word. */
static bool is_glb(const char *bytes, size_t size) {
    return size >= 4 && memcmp(bytes, "glTF", 4) == 0 && (size < 8 || memcmp(bytes + 5, "\0\0\0", 3) == 0);
}

/* Byte-order marks, and the zeros of UTF-16, are passed over with the white space. */
bool osd_is_gltf(const char *bytes, size_t size) {
    const char *wanted = "{\"";
    for (size_t i = 0; i < size && *wanted != '\0'; ++i) {
        if (bytes[i] == *wanted)
            ++wanted;
        else if (strchr(" \t\r\n\xEF\xBB\xBF\xFE\xFF", bytes[i]) == NULL ||
                 (bytes[i] == '\0' && !osd_is_utf16(bytes, size)))
            break;
    }
    return *wanted == '\0' || is_glb(bytes, size);
}

static osd_status refuse_first_version(const osd_gltf *g) {
    return OSD_FAIL_AT(g->error, OSD_ERROR_INPUT, g->path, 0,
                       "it is not glTF 2; convert it to that, or export it again");
}

/* Chunks of other kinds are for extensions that we would have refused, were they needed. */
static osd_status split_chunks(osd_gltf *g, osd_bytes file, osd_bytes *json) {
    if (file.size >= OSD_GLB_HEADER_BYTES && osd_gltf_unsigned_at(file.data + 4, 4) != 2)
        return refuse_first_version(g);
    const size_t size =
        file.size >= OSD_GLB_HEADER_BYTES ? osd_gltf_unsigned_at(file.data + 8, 4) : OSD_GLB_HEADER_BYTES;
    if (size > file.size)
        return OSD_FAIL_AT(g->error, OSD_ERROR_INPUT, g->path, 0, "it is cut short: it has %zu bytes of %zu", file.size,
                           size);
    *json = (osd_bytes){0};
    for (size_t at = OSD_GLB_HEADER_BYTES; at + OSD_GLB_CHUNK_HEADER_BYTES <= size;) {
        const char *kind = file.data + at + 4;
        const osd_bytes chunk = {kind + 4, osd_gltf_unsigned_at(file.data + at, 4)};
        if (chunk.size > file.size - at - OSD_GLB_CHUNK_HEADER_BYTES)
            return OSD_FAIL_AT(g->error, OSD_ERROR_INPUT, g->path, 0,
                               "the chunk at byte %zu runs past the end of the file", at);
        if (json->data == NULL && memcmp(kind, "JSON", 4) == 0) *json = chunk;
        if (g->chunk.data == NULL && memcmp(kind, "BIN", 4) == 0) g->chunk = chunk;
        at += OSD_GLB_CHUNK_HEADER_BYTES + chunk.size;
    }
    while (json->size != 0 && json->data[json->size - 1] == '\0') --json->size; /* some pad with zeros, not spaces */
    return json->data != NULL ? OSD_OK : OSD_FAIL_AT(g->error, OSD_ERROR_INPUT, g->path, 0, "it has no JSON chunk");
}

static osd_status parse(osd_gltf *g, osd_bytes file) {
    osd_bytes json = file;
    if (is_glb(file.data, file.size)) OSD_TRY(split_chunks(g, file, &json));
    OSD_TRY(osd_text_open(g->path, json.data, json.size, g->pool, &g->text, g->error));
    OSD_TRY(osd_json_parse(g->text, g->pool, &g->root, g->error));
    const osd_json_value *asset = osd_json_member(&g->root, "asset");
    if (!osd_word_starts_with(osd_json_word(osd_json_member(asset, "version")), "2")) return refuse_first_version(g);
    return OSD_OK;
}

osd_status osd_gltf_load(osd_reading *r, const osd_prepare_desc *desc) {
    OSD_TRY(osd_prepare_desc_read(desc, &r->options, r->error));
    if (r->options.weld == OSD_WELD_DEFAULT) r->options.weld = OSD_WELD_ON;
    r->options.smoothing_groups = NULL;
    OSD_TRY(osd_file_read(r->path, r->pool, &r->bytes, &r->size, r->error));
    OSD_TRY(osd_file_folder(r->path, r->pool, &r->folder, r->error));
    if (!osd_is_gltf(r->bytes, r->size))
        return OSD_FAIL_AT(r->error, OSD_ERROR_INPUT, r->path, 0, "it is not a glTF file");
    return OSD_OK;
}

bool osd_gltf_open(const osd_reading *r, osd_gltf *g) {
    *g = (osd_gltf){r->path, r->folder, r->options, r->pool, .error = r->error};
    if (!osd_gltf_try(g, parse(g, (osd_bytes){r->bytes, r->size})) || !check_extensions(g)) return false;
    for (uint32_t i = 0; i < OSD_GLTF_LISTS; ++i) {
        const osd_json_value *list = NULL;
        if (!osd_gltf_array(g, &g->root, list_names[i], &list)) return false;
        if (list != NULL) g->lists[i] = *list;
        OSD_JSON_EACH (item, list)
            if (!osd_json_is(item, '{')) return OSD_GLTF_FAIL(g, item, "an object is expected");
    }
    g->buffers = OSD_NEW_ZEROED(g->pool, osd_bytes, g->lists[OSD_GLTF_BUFFERS].count);
    g->images = OSD_NEW_ZEROED(g->pool, osd_bytes, g->lists[OSD_GLTF_IMAGES].count);
    return g->buffers != NULL && g->images != NULL;
}
