/* Writes a scene as one .glb or .gltf file. All of the JSON is copied as it stands, but for the meshes and the lists
 * that lead to data. Whatever stays in those keeps its number, since an extension that we do not know may refer to it.
 * The numbers of what only the old triangles used go to the new arrays. */
#include "io/reader/contents.h"
#include "io/scene/scene.h"

#include <inttypes.h>

typedef enum use { USE_UNKNOWN, USE_REPLACED, USE_KEPT } use; /* a later one outranks an earlier */

/* An accessor or a buffer view of the output. */
typedef struct slot {
    use use;
    const osd_scene_array *array; /* that has taken it */
    uint32_t view;                /* of such an accessor */
    osd_bytes bytes;              /* of a view; with no data, it is vacant */
} slot;

typedef struct slots {
    OSD_LIST(slot) list;
    uint32_t next; /* none before it is vacant */
} slots;

typedef struct packer {
    const osd_scene *scene;
    osd_gltf *g;
    osd_pool *pool;
    slots accessors, views;
    osd_json json;
    osd_interner dropped; /* the names of extensions that have been warned of */
} packer;

static const osd_scene_primitive *replacement(const packer *p, const osd_json_value *mesh,
                                              const osd_json_value *primitive) {
    const osd_scene_primitive *all = p->scene->meshes[osd_gltf_index(p->g, OSD_GLTF_MESHES, mesh)].primitives;
    return all != NULL && osd_gltf_has_triangles(primitive)
               ? &all[primitive - osd_json_member(mesh, "primitives")->items]
               : NULL;
}

/* ---- Who uses what ---- */

static bool mark(packer *p, const osd_json_value *number, osd_gltf_list list, use how) {
    const osd_json_value *item = NULL;
    if (!osd_gltf_item(p->g, number, list, &item)) return false;
    if (item == NULL) return true;
    slot *s = &(list == OSD_GLTF_VIEWS ? &p->views : &p->accessors)->list.items[osd_gltf_index(p->g, list, item)];
    if (how > s->use) s->use = how;
    return true;
}

static bool mark_all(packer *p, const osd_json_value *accessors, use how) {
    OSD_JSON_EACH (number, accessors)
        if (!mark(p, number, OSD_GLTF_ACCESSORS, how)) return false;
    return true;
}

static bool mark_primitive(packer *p, const osd_json_value *primitive, use how) {
    const osd_json_value *draco = osd_gltf_extension(primitive, "KHR_draco_mesh_compression");
    OSD_JSON_EACH (target, osd_json_member(primitive, "targets"))
        if (!mark_all(p, target, how)) return false;
    return mark_all(p, osd_json_member(primitive, "attributes"), how) &&
           mark(p, osd_json_member(primitive, "indices"), OSD_GLTF_ACCESSORS, how) &&
           mark(p, osd_json_member(draco, "bufferView"), OSD_GLTF_VIEWS, USE_REPLACED);
}

static bool mark_accessors(packer *p) {
    const osd_json_value *lists = p->g->lists;
    OSD_JSON_EACH (mesh, &lists[OSD_GLTF_MESHES])
        OSD_JSON_EACH (primitive, osd_json_member(mesh, "primitives"))
            if (!mark_primitive(p, primitive, replacement(p, mesh, primitive) != NULL ? USE_REPLACED : USE_KEPT))
                return false;
    OSD_JSON_EACH (animation, &lists[OSD_GLTF_ANIMATIONS])
        OSD_JSON_EACH (sampler, osd_json_member(animation, "samplers"))
            if (!mark(p, osd_json_member(sampler, "input"), OSD_GLTF_ACCESSORS, USE_KEPT) ||
                !mark(p, osd_json_member(sampler, "output"), OSD_GLTF_ACCESSORS, USE_KEPT))
                return false;
    OSD_JSON_EACH (skin, &lists[OSD_GLTF_SKINS])
        if (!mark(p, osd_json_member(skin, "inverseBindMatrices"), OSD_GLTF_ACCESSORS, USE_KEPT)) return false;
    OSD_JSON_EACH (node, &lists[OSD_GLTF_NODES])
        if (!mark_all(p, osd_json_member(osd_gltf_extension(node, "EXT_mesh_gpu_instancing"), "attributes"), USE_KEPT))
            return false;
    return true;
}

static bool mark_views(packer *p) {
    const osd_json_value *accessors = &p->g->lists[OSD_GLTF_ACCESSORS];
    for (uint32_t i = 0; i < accessors->count; ++i) {
        const osd_json_value *accessor = &accessors->items[i], *sparse = osd_json_member(accessor, "sparse");
        const osd_json_value *users[] = {accessor, osd_json_member(sparse, "indices"),
                                         osd_json_member(sparse, "values")};
        const use how = p->accessors.list.items[i].use == USE_REPLACED ? USE_REPLACED : USE_KEPT;
        osd_gltf_accessor checked;
        if (how == USE_KEPT && !osd_gltf_accessor_check(p->g, accessor, &checked)) return false;
        for (size_t k = 0; k < OSD_COUNT_OF(users); ++k)
            if (!mark(p, osd_json_member(users[k], "bufferView"), OSD_GLTF_VIEWS, how)) return false;
    }
    OSD_JSON_EACH (image, &p->g->lists[OSD_GLTF_IMAGES])
        if (!mark(p, osd_json_member(image, "bufferView"), OSD_GLTF_VIEWS, USE_KEPT)) return false;
    for (uint32_t i = 0; i < p->views.list.count; ++i)
        if (p->views.list.items[i].use != USE_REPLACED &&
            !osd_gltf_view(p->g, &p->g->lists[OSD_GLTF_VIEWS].items[i], &p->views.list.items[i].bytes))
            return false;
    return true;
}

static bool start_slots(packer *p, osd_gltf_list list, slots *out) {
    out->list.count = out->list.capacity = p->g->lists[list].count;
    return (out->list.items = OSD_NEW_ZEROED(p->pool, slot, out->list.count)) != NULL;
}

/* Gives the first vacant number, or a new one. Running out of memory fails the JSON. */
static uint32_t take(packer *p, slots *s, slot filled) {
    while (s->next < s->list.count && s->list.items[s->next].use != USE_REPLACED) ++s->next;
    filled.use = USE_REPLACED;
    if (s->next < s->list.count)
        s->list.items[s->next] = filled;
    else if (!OSD_PUSH(p->pool, s->list, filled))
        return p->json.failed = true;
    return s->next++;
}

/* Vacant numbers at the end are not needed. */
static uint32_t used_count(const slots *s) {
    uint32_t count = s->list.count;
    while (count > s->next && s->list.items[count - 1].use == USE_REPLACED) --count;
    return count;
}

/* ---- Meshes ---- */

static void begin_member(packer *p, const char *text) {
    osd_json_separate(&p->json), osd_json_add(&p->json, "%s", text);
}

/* An extension of a primitive may speak of its old vertices, unless it is known not to. */
static void add_extensions(packer *p, const osd_json_value *primitive, bool is_replaced) {
    bool is_open = false;
    OSD_JSON_EACH (extension, osd_json_member(primitive, "extensions")) {
        const uint32_t known = p->dropped.entries.count;
        if (extension->key.begin == NULL || osd_gltf_is_compression(extension->key)) continue;
        if (!is_replaced || osd_word_is(extension->key, "KHR_materials_variants") ||
            osd_word_starts_with(extension->key, "KHR_xmp")) {
            if (!is_open) begin_member(p, "\"extensions\":{");
            osd_json_copy(&p->json, extension), is_open = true;
        } else if (osd_intern(&p->dropped, p->pool, extension->key.begin - 1,
                              (uint32_t)osd_word_size(extension->key) + 1) == OSD_NONE) {
            p->json.failed = true;
        } else if (p->dropped.entries.count != known) {
            OSD_GLTF_WARN(p->g, "the extension %.*s is left out of the refined primitives", OSD_SHOW(extension->key));
        }
    }
    if (is_open) osd_json_add(&p->json, "}");
}

static void add_arrays(packer *p, const osd_scene_primitive *arrays) {
    uint32_t target = OSD_NONE;
    for (const osd_scene_array *a = arrays->items; a < arrays->items + arrays->count; ++a) {
        const uint32_t view = take(p, &p->views, (slot){.array = a, .bytes = {a->data, a->size}});
        const uint32_t accessor = take(p, &p->accessors, (slot){.array = a, .view = view});
        if (a->target != target) osd_json_add(&p->json, target == OSD_NONE ? "},\"targets\":[{" : "},{");
        target = a->target;
        begin_member(p, "\"");
        osd_json_bytes(&p->json, a->semantic.begin, osd_word_size(a->semantic));
        osd_json_add(&p->json, a == arrays->items ? "indices\":%u,\"attributes\":{" : "\":%u", accessor);
    }
    osd_json_add(&p->json, target == OSD_NONE ? "}" : "}]");
}

static void add_meshes(packer *p) {
    static const char *const of_mesh[] = {"primitives", NULL}, *const of_kept[] = {"extensions", NULL},
                             *const of_replaced[] = {"extensions", "attributes", "indices", "targets", "mode", NULL};
    osd_json *json = &p->json;
    if (p->g->lists[OSD_GLTF_MESHES].count == 0) return;
    begin_member(p, "\"meshes\":[");
    OSD_JSON_EACH (mesh, &p->g->lists[OSD_GLTF_MESHES]) {
        osd_json_separate(json), osd_json_open_copy(json, mesh, of_mesh);
        begin_member(p, "\"primitives\":[");
        OSD_JSON_EACH (primitive, osd_json_member(mesh, "primitives")) {
            const osd_scene_primitive *arrays = replacement(p, mesh, primitive);
            if (arrays != NULL && arrays->count == 0) continue;
            osd_json_separate(json), osd_json_open_copy(json, primitive, arrays != NULL ? of_replaced : of_kept);
            if (arrays != NULL) add_arrays(p, arrays);
            add_extensions(p, primitive, arrays != NULL);
            osd_json_add(json, "}");
        }
        osd_json_add(json, "]}");
    }
    osd_json_add(json, "]");
}

/* ---- The other lists ---- */

static bool add_images(packer *p) {
    static const char *const source[] = {"uri", "mimeType", "bufferView", NULL};
    if (p->g->lists[OSD_GLTF_IMAGES].count == 0) return true;
    begin_member(p, "\"images\":[");
    OSD_JSON_EACH (image, &p->g->lists[OSD_GLTF_IMAGES]) {
        osd_bytes bytes = {0};
        if (osd_json_member(image, "uri") != NULL && !osd_gltf_image(p->g, image, &bytes)) return false;
        if (bytes.size == 0) {
            osd_json_copy(&p->json, image);
            continue;
        }
        const uint32_t view = take(p, &p->views, (slot){.bytes = bytes});
        osd_json_separate(&p->json), osd_json_open_copy(&p->json, image, source), osd_json_separate(&p->json);
        osd_json_add(&p->json, "\"bufferView\":%u,\"mimeType\":\"%s\"}", view, osd_gltf_image_type(bytes));
    }
    osd_json_add(&p->json, "]");
    return true;
}

/* A vacant one becomes a single zero. */
static void add_accessors(packer *p) {
    const uint32_t count = used_count(&p->accessors);
    for (uint32_t i = 0; i < count; ++i) {
        const slot *s = &p->accessors.list.items[i];
        const osd_scene_array *a = s->array;
        if (i == 0) begin_member(p, "\"accessors\":[");
        if (s->use != USE_REPLACED) {
            osd_json_copy(&p->json, &p->g->lists[OSD_GLTF_ACCESSORS].items[i]);
            continue;
        }
        begin_member(p, "{");
        osd_json_add(&p->json, "\"componentType\":%d,\"count\":%u,\"type\":\"%s\"",
                     a != NULL ? (int)a->component : OSD_GLTF_FLOAT, a != NULL ? a->count : 1,
                     osd_gltf_type_name(a != NULL ? a->width : 1));
        if (a != NULL) osd_json_add(&p->json, ",\"bufferView\":%u", s->view);
        if (a != NULL && osd_word_is(a->semantic, "POSITION")) {
            osd_json_add(&p->json, ",\"min\":"), osd_json_floats(&p->json, a->low, 3);
            osd_json_add(&p->json, ",\"max\":"), osd_json_floats(&p->json, a->high, 3);
        }
        osd_json_add(&p->json, "}");
    }
    if (count != 0) osd_json_add(&p->json, "]");
}

/* A vacant one gets a word of zeros. Gives the size of the buffer. */
static uint64_t add_views(packer *p) {
    static const char *const placing[] = {"buffer", "byteOffset", "byteLength", "extensions", NULL};
    uint64_t offset = 0;
    p->views.list.count = used_count(&p->views);
    for (uint32_t i = 0; i < p->views.list.count; ++i) {
        slot *s = &p->views.list.items[i];
        if (s->bytes.data == NULL) s->bytes = (osd_bytes){"\0\0\0", 4};
        begin_member(p, i == 0 ? "\"bufferViews\":[" : "");
        osd_json_open_copy(&p->json, s->use != USE_REPLACED ? &p->g->lists[OSD_GLTF_VIEWS].items[i] : NULL, placing);
        osd_json_separate(&p->json);
        if (s->array != NULL)
            osd_json_add(&p->json, "\"target\":%d,",
                         osd_word_size(s->array->semantic) != 0 ? OSD_GLTF_VERTEX_BUFFER : OSD_GLTF_INDEX_BUFFER);
        osd_json_add(&p->json, "\"buffer\":0,\"byteOffset\":%" PRIu64 ",\"byteLength\":%zu}", offset, s->bytes.size);
        offset += osd_gltf_padded(s->bytes.size);
    }
    if (p->views.list.count != 0) osd_json_add(&p->json, "],\"buffers\":[{\"byteLength\":%" PRIu64 "}]", offset);
    return offset;
}

/* The plain copy of compressed data is what we read, and all that we write. */
static void add_extensions_used(packer *p) {
    bool is_open = false;
    OSD_JSON_EACH (name, osd_json_member(&p->g->root, "extensionsUsed")) {
        if (osd_gltf_is_compression(osd_json_word(name))) {
            OSD_GLTF_WARN(p->g, "the compressed copy of %.*s is left out", OSD_SHOW(osd_json_word(name)));
            continue;
        }
        if (!is_open) begin_member(p, "\"extensionsUsed\":[");
        osd_json_copy(&p->json, name), is_open = true;
    }
    if (is_open) osd_json_add(&p->json, "]");
}

/* ---- The file ---- */

static osd_status write_chunks(const packer *p, osd_draft *draft, uint64_t data_bytes) {
    enum { PIECE_BYTES = 1 << 24 }; /* between reports */
    osd_error *error = p->g->error;
    osd_base64 text = {0}, *encoder = osd_name_ends_in(draft->path, ".gltf") ? &text : NULL;
    uint64_t done = 0;
    OSD_TRY(osd_gltf_begin(draft, encoder, (osd_bytes){p->json.text.items, p->json.text.count}, data_bytes, error));
    for (uint32_t i = 0; i < p->views.list.count; ++i) {
        const osd_bytes bytes = p->views.list.items[i].bytes;
        for (size_t at = 0; at < bytes.size; at += PIECE_BYTES) {
            if (!osd_draft_report(draft, (float)(done + at) / (float)data_bytes)) return OSD_CANCELLED(error);
            OSD_TRY(osd_base64_write(encoder, draft, bytes.data + at,
                                     bytes.size - at < PIECE_BYTES ? bytes.size - at : PIECE_BYTES, error));
        }
        OSD_TRY(osd_base64_write(encoder, draft, "\0\0\0", (size_t)osd_gltf_padded(bytes.size) - bytes.size, error));
        done += bytes.size;
    }
    return osd_gltf_end(draft, encoder, data_bytes, error);
}

bool osd_scene_pack(osd_scene *scene, const char *path, osd_pool *scratch) {
    static const char *const rewritten[] = {"meshes",  "images",         "accessors", "bufferViews",
                                            "buffers", "extensionsUsed", "materials", NULL};
    osd_gltf *g = &scene->file;
    packer p = {scene, g, scratch, .json = {.pool = scratch}};
    if (!start_slots(&p, OSD_GLTF_ACCESSORS, &p.accessors) || !start_slots(&p, OSD_GLTF_VIEWS, &p.views) ||
        !mark_accessors(&p) || !mark_views(&p))
        return false;
    osd_json_open_copy(&p.json, &g->root, rewritten);
    add_extensions_used(&p);
    add_meshes(&p);
    if (!osd_scene_add_materials(scene, &p.json) || !add_images(&p)) return false;
    add_accessors(&p);
    const uint64_t data_bytes = add_views(&p);
    osd_json_add(&p.json, "}");
    osd_draft draft;
    return !p.json.failed && osd_gltf_try(g, osd_draft_open(&draft, path, scratch, g->error)) &&
           osd_gltf_try(g, osd_draft_close(&draft, write_chunks(&p, &draft, data_bytes), g->error));
}
