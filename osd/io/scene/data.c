#include "io/scene/data.h"

#include "io/text/decimal.h"

#include <inttypes.h>
#include <math.h>

/* ---- URIs ---- */

/* In place. A '%' that starts no escape stands for itself, since many exporters write names as they are. */
static void decode_percents(char *text) {
    for (const char *at = text; (*text = *at) != '\0'; ++text) {
        const int byte = *at == '%' ? osd_hex_byte(at + 1) : 0;
        if (byte > 0) *text = (char)byte;
        at += byte > 0 ? 3 : 1;
    }
}

static osd_status read_uri(const osd_gltf *g, const osd_json_value *uri, osd_bytes *out, osd_error *error) {
    char *text = osd_json_text(uri, g->pool);
    if (text == NULL) return OSD_NO_MEMORY(error);
    if (strncmp(text, "data:", 5) != 0) {
        decode_percents(text);
        return osd_link_read((osd_link){g->folder, NULL, text, UINT64_MAX}, g->pool, out, error);
    }
    char *mark = strstr(text, ";base64,"), *data = mark != NULL ? mark + strlen(";base64,") : NULL;
    out->data = data;
    if (data != NULL && osd_base64_decode(data, &out->size)) return OSD_OK;
    return OSD_FAIL(error, OSD_ERROR_INPUT, "the data is not in base64");
}

static bool pass_on(osd_gltf *g, const osd_json_value *uri, const osd_error *cause) {
    osd_gltf_blame(g, cause->status, uri, "%s", cause->message);
    return false;
}

/* ---- Buffers and images ---- */

static bool read_buffer(osd_gltf *g, const osd_json_value *buffer, osd_bytes *out) {
    const uint32_t index = osd_gltf_index(g, OSD_GLTF_BUFFERS, buffer);
    const osd_json_value *uri = osd_json_member(buffer, "uri");
    osd_error cause;
    *out = g->buffers[index];
    if (out->data != NULL) return true;
    if (uri != NULL && read_uri(g, uri, out, &cause) != OSD_OK) return pass_on(g, uri, &cause);
    if (uri == NULL && index == 0) *out = g->chunk;
    if (out->data == NULL) return OSD_GLTF_FAIL(g, buffer, "it has no uri, and no chunk of the file holds it");
    g->buffers[index] = *out;
    return true;
}

bool osd_gltf_view(osd_gltf *g, const osd_json_value *view, osd_bytes *out) {
    const osd_json_value *buffer = NULL;
    uint64_t offset = 0, size = 0;
    if (!osd_gltf_needed(g, view, "buffer", OSD_GLTF_BUFFERS, &buffer) || !read_buffer(g, buffer, out) ||
        !osd_gltf_whole(g, view, "byteOffset", &offset) || !osd_gltf_whole(g, view, "byteLength", &size))
        return false;
    if (offset + size > out->size)
        return OSD_GLTF_FAIL(g, view, "it ends at byte %" PRIu64 ", but its buffer has %zu", offset + size, out->size);
    *out = (osd_bytes){out->data + offset, (size_t)size};
    return true;
}

bool osd_gltf_image(osd_gltf *g, const osd_json_value *image, osd_bytes *out) {
    const uint32_t index = osd_gltf_index(g, OSD_GLTF_IMAGES, image);
    const osd_json_value *uri = osd_json_member(image, "uri"), *view = NULL;
    *out = g->images[index];
    if (out->data != NULL) return true;
    if (uri == NULL)
        return osd_gltf_needed(g, image, "bufferView", OSD_GLTF_VIEWS, &view) && osd_gltf_view(g, view, out);
    osd_error cause;
    osd_status status = read_uri(g, uri, out, &cause);
    if (status == OSD_OK && osd_gltf_image_type(*out) == NULL)
        status =
            OSD_FAIL(&cause, OSD_ERROR_INPUT, "'%.*s' is in no format that glTF has", OSD_SHOW(osd_json_word(uri)));
    if (status != OSD_OK && status != OSD_ERROR_FILE && status != OSD_ERROR_INPUT) return pass_on(g, uri, &cause);
    if (status != OSD_OK) {
        OSD_GLTF_WARN(g, "images[%u] is left out, and only its link is kept: %s", index, cause.message);
        *out = (osd_bytes){"", 0};
    }
    g->images[index] = *out;
    return true;
}

/* ---- Accessors ---- */

/* 0 for a type that is unknown. */
static uint32_t component_bytes(uint64_t component) {
    return component == OSD_GLTF_BYTE || component == OSD_GLTF_UNSIGNED_BYTE     ? 1
           : component == OSD_GLTF_SHORT || component == OSD_GLTF_UNSIGNED_SHORT ? 2
           : component == OSD_GLTF_UNSIGNED_INT || component == OSD_GLTF_FLOAT   ? 4
                                                                                 : 0;
}

bool osd_gltf_is_unsigned(osd_gltf_component c) {
    return c == OSD_GLTF_UNSIGNED_BYTE || c == OSD_GLTF_UNSIGNED_SHORT || c == OSD_GLTF_UNSIGNED_INT;
}

static bool read_component(osd_gltf *g, const osd_json_value *object, osd_gltf_rows *rows) {
    uint64_t component = 0;
    if (!osd_gltf_whole(g, object, "componentType", &component)) return false;
    if (component_bytes(component) == 0) return OSD_GLTF_FAIL(g, object, "its componentType is missing or unknown");
    rows->component = (osd_gltf_component)component;
    return true;
}

static bool read_count(osd_gltf *g, const osd_json_value *object, osd_gltf_rows *rows) {
    uint64_t count = 0;
    if (!osd_gltf_whole(g, object, "count", &count)) return false;
    rows->count = (uint32_t)count;
    return count <= OSD_MAX_ELEMENTS ||
           OSD_GLTF_PAST_LIMIT(g, object, "its count is past the limit of %u", OSD_MAX_ELEMENTS);
}

/* `user` has a bufferView and a byteOffset, and `rows` its count and component. */
static bool find_rows(osd_gltf *g, const osd_json_value *user, uint32_t components, osd_gltf_rows *rows) {
    const uint64_t row_bytes = (uint64_t)components * component_bytes(rows->component);
    const osd_json_value *view = NULL;
    uint64_t offset = 0, stride = 0;
    osd_bytes bytes;
    if (!osd_gltf_needed(g, user, "bufferView", OSD_GLTF_VIEWS, &view) || !osd_gltf_view(g, view, &bytes) ||
        !osd_gltf_whole(g, user, "byteOffset", &offset) || !osd_gltf_whole(g, view, "byteStride", &stride))
        return false;
    if (stride == 0) stride = row_bytes;
    if (stride < row_bytes || stride > UINT16_MAX)
        return OSD_GLTF_FAIL(g, user, "its rows of %" PRIu64 " bytes do not suit its view's byteStride", row_bytes);
    const uint64_t end = offset + (rows->count != 0 ? (rows->count - 1) * stride + row_bytes : 0);
    if (end > bytes.size)
        return OSD_GLTF_FAIL(g, user, "it ends at byte %" PRIu64 ", but its bufferView has %zu", end, bytes.size);
    rows->data = bytes.data + offset, rows->stride = (uint32_t)stride;
    return true;
}

static uint32_t index_at(const osd_gltf_rows *rows, uint32_t row) {
    return osd_gltf_unsigned_at(rows->data + (size_t)row * rows->stride, component_bytes(rows->component));
}

static bool find_changes(osd_gltf *g, const osd_json_value *sparse, uint32_t components, osd_gltf_accessor *a) {
    const osd_json_value *indices = osd_json_member(sparse, "indices"), *values = osd_json_member(sparse, "values");
    if (indices == NULL || values == NULL) return OSD_GLTF_FAIL(g, sparse, "it needs indices and values");
    if (!read_count(g, sparse, &a->places) || !read_component(g, indices, &a->places)) return false;
    a->changes = (osd_gltf_rows){.count = a->places.count, .component = a->rows.component};
    if (!find_rows(g, indices, 1, &a->places) || !find_rows(g, values, components, &a->changes)) return false;
    for (uint32_t i = 0; i < a->places.count; ++i)
        if (index_at(&a->places, i) >= a->rows.count ||
            (i != 0 && index_at(&a->places, i) <= index_at(&a->places, i - 1)))
            return OSD_GLTF_FAIL(g, indices, "index %u is past the accessor's count, or does not rise", i);
    return true;
}

bool osd_gltf_accessor_check(osd_gltf *g, const osd_json_value *json, osd_gltf_accessor *a) {
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"};
    static const uint32_t components[] = {1, 2, 3, 4, 4, 9, 16};
    const osd_json_value *sparse = osd_json_member(json, "sparse");
    uint32_t type = 0;
    while (type < OSD_COUNT_OF(types) && !osd_word_is(osd_json_word(osd_json_member(json, "type")), types[type]))
        ++type;
    if (type == OSD_COUNT_OF(types)) return OSD_GLTF_FAIL(g, json, "its type is missing or unknown");
    *a = (osd_gltf_accessor){json, type < OSD_GLTF_WIDEST_VECTOR ? components[type] : 0,
                             .is_normalized = osd_json_is(osd_json_member(json, "normalized"), 't')};
    return read_component(g, json, &a->rows) && read_count(g, json, &a->rows) &&
           (osd_json_member(json, "bufferView") == NULL || find_rows(g, json, components[type], &a->rows)) &&
           (sparse == NULL || find_changes(g, sparse, components[type], a));
}

bool osd_gltf_accessor_open(osd_gltf *g, const osd_json_value *number, osd_gltf_accessor *out) {
    const osd_json_value *json = NULL;
    return osd_gltf_item(g, number, OSD_GLTF_ACCESSORS, &json) && osd_gltf_accessor_check(g, json, out);
}

static const char *row_at(const osd_gltf_accessor *a, uint32_t row) {
    static const char zeros[sizeof(float) * OSD_GLTF_WIDEST_VECTOR] = {0};
    for (uint32_t low = 0, high = a->places.count; low < high;) {
        const uint32_t middle = low + (high - low) / 2, place = index_at(&a->places, middle);
        if (place == row) return a->changes.data + (size_t)middle * a->changes.stride;
        if (place < row)
            low = middle + 1;
        else
            high = middle;
    }
    return a->rows.data != NULL ? a->rows.data + (size_t)row * a->rows.stride : zeros;
}

uint32_t osd_gltf_accessor_index(const osd_gltf_accessor *a, uint32_t row) {
    return osd_gltf_unsigned_at(row_at(a, row), component_bytes(a->rows.component));
}

/* A normalized integer is a share of its type's largest value, and no less than -1. */
static float number_at(const osd_gltf_accessor *a, const char *bytes, uint32_t size) {
    const uint32_t word = osd_gltf_unsigned_at(bytes, size);
    float real = 0;
    memcpy(&real, &word, sizeof real);
    if (a->rows.component == OSD_GLTF_FLOAT) return real;
    const bool is_signed = !osd_gltf_is_unsigned(a->rows.component);
    const double range = (double)(1ull << 8 * size), value = is_signed && word >= range / 2 ? word - range : word;
    return (float)(a->is_normalized ? fmax(value / ((is_signed ? range / 2 : range) - 1), -1) : value);
}

bool osd_gltf_accessor_read(const osd_gltf_accessor *a, uint32_t row, float *out) {
    const uint32_t size = component_bytes(a->rows.component);
    const char *bytes = row_at(a, row);
    for (size_t c = 0; c < a->width; ++c) {
        out[c] = number_at(a, bytes + c * size, size);
        if (!isfinite(out[c])) return false;
    }
    return true;
}
