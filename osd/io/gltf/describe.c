/* The JSON that describes a glTF file's buffer. */
#include "io/gltf/layout.h"

#include <inttypes.h>
#include <stdio.h>

/* The accessors that every primitive has over its vertices, in the order of their floats. */
typedef struct semantic {
    char name[1 + OSD_IDENTIFIER_BYTES];
    uint32_t width;
} semantic;

typedef OSD_LIST(semantic) semantics;

/* glTF numbers its sets of UVs and of colours. The name of any other attribute must start with an underscore,
 * and one that is wider than a vector is cut into parts. */
static bool list_semantics(const osd_gltf_layout *g, semantics *out) {
    osd_pool *pool = g->writer->pool;
    osd_interner used = {0};
    uint32_t uv_sets = 0, colour_sets = 0;
    if (!OSD_PUSH(pool, *out, ((semantic){"POSITION", 3}))) return false;
    for (uint32_t i = 0; i < g->table.column_count; ++i) {
        const osd_attribute *a = g->table.columns[i].attribute;
        if (a == g->alpha) {
            ++out->items[out->count - 1].width;
            continue;
        }
        for (uint32_t done = 0; done < a->width; done += OSD_GLTF_WIDEST_VECTOR) {
            semantic s = {"_", osd_min(OSD_GLTF_WIDEST_VECTOR, a->width - done)};
            if (osd_attribute_is(a, OSD_NORMAL))
                snprintf(s.name, sizeof s.name, "NORMAL");
            else if (osd_attribute_is(a, OSD_TANGENT) && a->width == 4)
                snprintf(s.name, sizeof s.name, "TANGENT");
            else if (a->role == OSD_ROLE_UV)
                snprintf(s.name, sizeof s.name, "TEXCOORD_%u", uv_sets++);
            else if (a->role == OSD_ROLE_COLOUR)
                snprintf(s.name, sizeof s.name, "COLOR_%u", colour_sets++);
            else if (!osd_identifier_make(&used, pool, a->name,
                                          a->width > OSD_GLTF_WIDEST_VECTOR ? done / OSD_GLTF_WIDEST_VECTOR : OSD_NONE,
                                          s.name + 1))
                return false;
            if (!OSD_PUSH(pool, *out, s)) return false;
        }
    }
    return true;
}

static void describe_bounds(const osd_gltf_primitive *p, osd_json *json) {
    osd_json_add(json, ",\"min\":");
    osd_json_floats(json, p->low, 3);
    osd_json_add(json, ",\"max\":");
    osd_json_floats(json, p->high, 3);
}

static void describe_accessors(const osd_gltf_layout *g, const semantics *all, osd_json *json) {
    static const char start[] = "{\"bufferView\":%u,\"byteOffset\":%" PRIu64 ",\"componentType\":%d,\"count\":%" PRIu64;
    osd_json_add(json, ",\"accessors\":[");
    for (const osd_gltf_primitive *p = g->primitives.items; p < g->primitives.items + g->primitives.count; ++p) {
        if (p != g->primitives.items) osd_json_add(json, ",");
        uint64_t offset = (uint64_t)p->first_vertex * g->stride;
        for (uint32_t i = 0; i < all->count; offset += 4 * (uint64_t)all->items[i++].width) {
            osd_json_add(json, start, 0, offset, OSD_GLTF_FLOAT, (uint64_t)p->vertex_count);
            if (i == 0) describe_bounds(p, json);
            osd_json_add(json, ",\"type\":\"%s\"},", osd_gltf_type_name(all->items[i].width));
        }
        osd_json_add(json, start, 1, 12 * (uint64_t)p->first_triangle, OSD_GLTF_UNSIGNED_INT,
                     3 * (uint64_t)p->triangle_count);
        osd_json_add(json, ",\"type\":\"SCALAR\"}");
    }
    osd_json_add(json, "]");
}

static bool starts_node(const osd_gltf_layout *g, uint32_t i) {
    return i == 0 || osd_face_names_compare(&g->primitives.items[i - 1].names, &g->primitives.items[i].names, 2) != 0;
}

/* The group's name, or else the object's. */
static void describe_name(const osd_gltf_layout *g, const osd_gltf_primitive *p, osd_json *json) {
    const uint32_t kind = p->names.of[1] != OSD_NONE;
    if (p->names.of[kind] == OSD_NONE) return;
    osd_json_add(json, "\"name\":");
    osd_json_string(json, osd_labels_of(g->writer->mesh, kind)->names[p->names.of[kind]]);
    osd_json_add(json, ",");
}

static void describe_meshes(const osd_gltf_layout *g, const semantics *all, osd_json *json) {
    uint32_t accessor = 0, node_count = 0;
    osd_json_add(json, ",\"meshes\":[");
    for (uint32_t i = 0; i < g->primitives.count; ++i) {
        const osd_gltf_primitive *p = &g->primitives.items[i];
        osd_json_add(json, i == 0 ? "{" : starts_node(g, i) ? "]},{" : ",");
        if (starts_node(g, i)) describe_name(g, p, json);
        osd_json_add(json, "%s{\"attributes\":{", starts_node(g, i) ? "\"primitives\":[" : "");
        for (uint32_t k = 0; k < all->count; ++k)
            osd_json_add(json, "%s\"%s\":%u", k != 0 ? "," : "", all->items[k].name, accessor++);
        osd_json_add(json, "},\"indices\":%u", accessor++);
        osd_json_add(json, ",\"material\":%u}",
                     osd_min(p->names.of[2], (uint32_t)g->writer->mesh->materials.name_count));
    }
    osd_json_add(json, "]}],\"nodes\":[");
    for (uint32_t i = 0; i < g->primitives.count; ++i) {
        if (!starts_node(g, i)) continue;
        osd_json_add(json, i != 0 ? ",{" : "{");
        describe_name(g, &g->primitives.items[i], json);
        osd_json_add(json, "\"mesh\":%u}", node_count++);
    }
    osd_json_add(json, "],\"scene\":0,\"scenes\":[{\"nodes\":[");
    for (uint32_t i = 0; i < node_count; ++i) osd_json_add(json, i != 0 ? ",%u" : "%u", i);
    osd_json_add(json, "]}]");
}

static void describe_buffer(const osd_gltf_layout *g, uint64_t vertex_bytes, uint64_t index_bytes, osd_json *json) {
    static const char start[] = ",{\"buffer\":0,\"byteOffset\":%" PRIu64 ",\"byteLength\":%" PRIu64;
    osd_json_add(json, ",\"bufferViews\":[{\"buffer\":0,\"byteLength\":%" PRIu64 ",\"byteStride\":%u,\"target\":%d}",
                 vertex_bytes, g->stride, OSD_GLTF_VERTEX_BUFFER);
    osd_json_add(json, start, vertex_bytes, index_bytes);
    osd_json_add(json, ",\"target\":%d}", OSD_GLTF_INDEX_BUFFER);
    uint64_t size = vertex_bytes + index_bytes;
    for (uint32_t i = 0; i < g->materials.images.count; ++i) {
        osd_json_add(json, start, size, (uint64_t)g->materials.images.items[i].size), osd_json_add(json, "}");
        size += osd_gltf_padded(g->materials.images.items[i].size);
    }
    osd_json_add(json, "],\"buffers\":[{\"byteLength\":%" PRIu64 "}]", size);
}

void osd_gltf_describe(const osd_gltf_layout *g, uint64_t vertex_bytes, uint64_t index_bytes, osd_json *json) {
    osd_json_add(json, "{\"asset\":{\"version\":\"2.0\",\"generator\":\"Osier\"}");
    if (g->primitives.count != 0) {
        semantics all = {0};
        json->failed = json->failed || !list_semantics(g, &all);
        osd_json_bytes(json, g->materials.json.text.items, g->materials.json.text.count);
        describe_meshes(g, &all, json);
        describe_accessors(g, &all, json);
        describe_buffer(g, vertex_bytes, index_bytes, json);
    }
    osd_json_add(json, "}");
}
