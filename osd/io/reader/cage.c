/* Makes a cage of a file's contents. */
#include "base/interner.h"
#include "io/reader/reader.h"

#include <stdio.h>

/* Materials that a file only numbers get a name each, up to this many. */
enum { MOST_NUMBERED_NAMES = 1 << 16 };

typedef struct builder {
    const osd_reading *reading;
    osd_pool *pool;
    osd_contents contents;
    osd_mesh_desc desc;
    osd_attributes attributes;
    osd_interner attribute_names;
    osd_index_list faces, corners; /* the file's number of each one that is kept; empty if all are */
    uint32_t corner_count;
} builder;

void osd_warn_of_short_face(const osd_context *context, const char *file, uint32_t line, uint32_t face,
                            uint32_t earlier) {
    enum { MOST_NAMED = 10 };
    if (earlier <= MOST_NAMED)
        osd_warn_at(context, file, line, "face %u, counted from 0, has fewer than 3 corners and is left out%s", face,
                    earlier == MOST_NAMED ? ", as are any more like it" : "");
}

char *osd_word_keep(osd_pool *pool, const char *prefix, osd_word word) {
    const size_t length = strlen(prefix);
    char *text = OSD_NEW_ZEROED(pool, char, length + osd_word_size(word) + 1);
    if (text != NULL) memcpy((char *)memcpy(text, prefix, length + 1) + length, word.begin, osd_word_size(word));
    return text;
}

static bool keep_words(osd_pool *pool, osd_word_list words, const char *const **out) {
    const char **texts = OSD_NEW(pool, const char *, words.count);
    for (uint32_t i = 0; texts != NULL && i < words.count; ++i)
        if ((texts[i] = osd_word_keep(pool, "", words.items[i])) == NULL) return false;
    *out = texts;
    return texts != NULL;
}

static void warn_of(const builder *b, osd_word name, const char *fate) {
    osd_warn_at(b->pool->context, b->reading->path, 0, "'%.*s' %s", OSD_SHOW(name), fate);
}

/* ---- Faces ---- */

/* Replaces a list over the file's faces or corners by one over those that are kept; true on success. */
#define KEEP_SOME(b, list, width, kept)                                                                                \
    ((b)->desc.face_count == (b)->contents.face_sizes.count || (list) == NULL ||                                       \
     ((list) = osd_inherit_face_list((b)->pool, list, (width) * sizeof *(list), (kept).items, (kept).count)) != NULL)

static bool drop_short_faces(builder *b) {
    const osd_contents *c = &b->contents;
    uint32_t dropped = 0;
    for (uint32_t face = 0; face < c->face_sizes.count; ++face)
        if (c->face_sizes.items[face] < 3)
            osd_warn_of_short_face(b->pool->context, b->reading->path,
                                   face < c->face_lines.count ? c->face_lines.items[face] : 0, face, dropped++);
    b->desc.face_count = c->face_sizes.count - dropped;
    for (uint32_t face = 0, first = 0; dropped != 0 && face < c->face_sizes.count;
         first += c->face_sizes.items[face++]) {
        if (c->face_sizes.items[face] < 3) continue;
        if (!OSD_PUSH(b->pool, b->faces, face)) return false;
        for (uint32_t i = 0; i < c->face_sizes.items[face]; ++i)
            if (!OSD_PUSH(b->pool, b->corners, first + i)) return false;
    }
    b->corner_count = dropped != 0 ? b->corners.count : c->face_vertices.count;
    b->desc.face_sizes = c->face_sizes.items, b->desc.face_vertices = c->face_vertices.items;
    return KEEP_SOME(b, b->desc.face_sizes, 1, b->faces) && KEEP_SOME(b, b->desc.face_vertices, 1, b->corners);
}

/* ---- Attributes ---- */

/* Faces list values by corner. Those that agree at a vertex become one, so that only real seams remain. */
static bool share_values(builder *b, osd_attribute *a) {
    uint32_t *indices = OSD_NEW(b->pool, uint32_t, b->corner_count), *key = OSD_NEW(b->pool, uint32_t, 1 + a->width);
    osd_index_list firsts = {0};
    osd_interner seen = {0};
    if (indices == NULL || key == NULL || !KEEP_SOME(b, a->values, a->width, b->corners)) return false;
    for (uint32_t corner = 0; corner < b->corner_count; ++corner) {
        key[0] = b->desc.face_vertices[corner];
        for (uint32_t c = 0; c < a->width; ++c)
            memcpy(&key[1 + c], &(float){a->values[(size_t)corner * a->width + c] + 0.0f}, sizeof(float));
        indices[corner] = osd_intern(&seen, b->pool, key, (1 + a->width) * (uint32_t)sizeof *key);
        if (indices[corner] == OSD_NONE || (indices[corner] == firsts.count && !OSD_PUSH(b->pool, firsts, corner)))
            return false;
    }
    a->indices = indices, a->value_count = firsts.count;
    a->values = osd_inherit_face_list(b->pool, a->values, a->width * sizeof(float), firsts.items, firsts.count);
    return a->values != NULL;
}

/* A value that is not finite would spread over the refined surface. */
static void clear_not_finite(const builder *b, const char *name, osd_float_list values) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < values.count; ++i)
        if (!isfinite(values.items[i])) values.items[i] = 0, ++count;
    if (count != 0)
        osd_warn_at(b->pool->context, b->reading->path, 0,
                    "values of '%.80s' that are not finite are left out, and 0 stands for them: %u", name, count);
}

static bool add_attribute(builder *b, osd_attribute a, osd_float_list values) {
    const osd_contents *c = &b->contents;
    const uint64_t count = a.domain == OSD_DOMAIN_VERTEX ? b->desc.vertex_count
                           : a.domain == OSD_DOMAIN_FACE ? c->face_sizes.count
                                                         : c->face_vertices.count;
    if (values.count == 0) return true;
    if (!osd_floats_pad(b->pool, &values, count * a.width, a.role == OSD_ROLE_COLOUR)) return false;
    clear_not_finite(b, a.name, values);
    a.values = values.items, a.value_count = a.domain == OSD_DOMAIN_FACE ? b->desc.face_count : count;
    if (a.domain == OSD_DOMAIN_FACE && !KEEP_SOME(b, a.values, a.width, b->faces)) return false;
    if (a.domain == OSD_DOMAIN_CORNER && !share_values(b, &a)) return false;
    b->attributes.items[b->attributes.count++] = a;
    return true;
}

static bool add_colours(builder *b) {
    const osd_contents *c = &b->contents;
    osd_float_list of_faces = c->face_alphas.count != 0 ? (osd_float_list){0} : c->face_colours;
    for (size_t i = 0; i < 4 * (size_t)c->face_alphas.count; ++i)
        if (!OSD_PUSH(b->pool, of_faces, i % 4 < 3 ? c->face_colours.items[i - i / 4] : c->face_alphas.items[i / 4]))
            return false;
    clear_not_finite(b, OSD_COLOUR, c->colours);
    b->desc.colours = c->colours.count != 0 ? c->colours.items : NULL;
    return add_attribute(b, (osd_attribute){OSD_ALPHA, OSD_DOMAIN_VERTEX, OSD_INTERPOLATION_LINEAR, .width = 1},
                         c->alphas) &&
           add_attribute(b,
                         (osd_attribute){OSD_FACE_COLOUR, OSD_DOMAIN_FACE, .role = OSD_ROLE_COLOUR,
                                         .width = c->face_alphas.count != 0 ? 4 : 3},
                         of_faces);
}

/* The property's own name, or if another has that, the name after its element's. `*out` is NULL if both are taken. */
static bool name_property(builder *b, const osd_property *p, const char **out) {
    const char *const prefixes[] = {"", p->domain == OSD_DOMAIN_VERTEX ? OSD_VERTEX_PREFIX : OSD_FACE_PREFIX};
    for (size_t i = 0; i < OSD_COUNT_OF(prefixes); ++i) {
        const uint32_t known = b->attribute_names.entries.count;
        *out = osd_word_keep(b->pool, prefixes[i], p->name);
        if (*out == NULL || osd_intern(&b->attribute_names, b->pool, *out, (uint32_t)strlen(*out)) == OSD_NONE)
            return false;
        if (b->attribute_names.entries.count != known) return true;
    }
    *out = NULL;
    return true;
}

static bool add_property(builder *b, const osd_property *p) {
    const bool is_list = p->domain == OSD_DOMAIN_CORNER;
    osd_attribute a = {NULL, p->domain, OSD_INTERPOLATION_LINEAR, .width = is_list ? p->width : 1};
    if (is_list && p->width == 2 && osd_word_is_any_case(p->name, "texcoord") && b->desc.face_uvs == NULL) {
        if (!add_attribute(b, (osd_attribute){OSD_UV, OSD_DOMAIN_CORNER, .role = OSD_ROLE_UV, .width = 2}, p->values))
            return false;
        a = b->attributes.items[--b->attributes.count];
        b->desc.uvs = a.values, b->desc.uv_count = (uint32_t)a.value_count, b->desc.face_uvs = a.indices;
        return true;
    }
    if (!name_property(b, p, &a.name)) return false;
    if (a.name == NULL || a.width > OSD_MAX_WIDTH) {
        warn_of(b, p->name,
                a.name == NULL ? "is left out: another property has its name"
                               : "is left out: it is not a list of values for each corner");
        return true;
    }
    if (p->is_rounded) warn_of(b, p->name, "has integers too long for a float, whose last digits are left out");
    if (p->domain == OSD_DOMAIN_FACE) a.interpolation = OSD_INTERPOLATION_DEFAULT;
    return add_attribute(b, a, p->values);
}

/* ---- Names ---- */

static osd_labels *labels_in(builder *b, uint32_t kind) {
    return kind == OSD_LABEL_OBJECT ? &b->desc.objects : kind == OSD_LABEL_GROUP ? &b->desc.groups : &b->desc.materials;
}

/* The kind of name that a property indexes, or OSD_LABEL_KINDS. -1 is no name. */
static uint32_t kind_indexed_by(builder *b, const osd_property *p) {
    uint32_t kind = 0;
    for (; kind < OSD_LABEL_KINDS; ++kind) {
        char title[32];
        snprintf(title, sizeof title, "%s_index", osd_label_noun(kind));
        if (p->domain == OSD_DOMAIN_FACE && osd_word_is_any_case(p->name, title)) break;
    }
    if (kind == OSD_LABEL_KINDS || labels_in(b, kind)->faces != NULL) return OSD_LABEL_KINDS;
    const float end = (float)osd_max(b->contents.names[kind].count, MOST_NUMBERED_NAMES);
    for (const float *index = p->values.items; index < p->values.items + p->values.count; ++index)
        if (!(*index >= -1 && *index < end && *index == floorf(*index))) return OSD_LABEL_KINDS;
    return kind;
}

/* Without `indices`, every face has the first name. An index that has no name gets one, such as material_2. */
static bool add_labels(builder *b, uint32_t kind, const osd_float_list *indices) {
    osd_word_list names = b->contents.names[kind];
    uint32_t *faces = OSD_NEW_ZEROED(b->pool, uint32_t, b->contents.face_sizes.count);
    if (faces == NULL) return false;
    for (uint32_t face = 0; indices != NULL && face < b->contents.face_sizes.count; ++face) {
        faces[face] = face < indices->count && indices->items[face] >= 0 ? (uint32_t)indices->items[face] : OSD_NONE;
        while (faces[face] != OSD_NONE && names.count <= faces[face]) {
            enum { ROOM = 32 };
            char *name = OSD_NEW(b->pool, char, ROOM);
            if (name == NULL) return false;
            const osd_word word = {name, name + snprintf(name, ROOM, "%s_%u", osd_label_noun(kind), names.count)};
            if (!OSD_PUSH(b->pool, names, word)) return false;
        }
    }
    osd_labels *labels = labels_in(b, kind);
    const bool are_listed = kind == OSD_LABEL_OBJECT && b->contents.face_objects.count != 0;
    labels->name_count = names.count, labels->faces = are_listed ? b->contents.face_objects.items : faces;
    return keep_words(b->pool, names, &labels->names) && KEEP_SOME(b, labels->faces, 1, b->faces);
}

static bool vertex_uvs_differ(const builder *b) {
    const osd_float_list own = b->contents.vertex_uvs;
    for (size_t i = 0; own.count != 0 && i < 2 * (size_t)b->corner_count; ++i) {
        const size_t at = 2 * (size_t)b->desc.face_vertices[i / 2] + i % 2;
        if (at < own.count && own.items[at] != b->desc.uvs[2 * (size_t)b->desc.face_uvs[i / 2] + i % 2]) return true;
    }
    return false;
}

static bool add_data(builder *b) {
    static const char *const reserved[] = {OSD_UV,          OSD_COLOUR, OSD_NORMAL, OSD_ALPHA, OSD_CORNER_COLOUR,
                                           OSD_FACE_COLOUR, "tangent"};
    const osd_contents *c = &b->contents;
    osd_mesh_desc *d = &b->desc;
    for (size_t i = 0; i < OSD_COUNT_OF(reserved); ++i)
        if (osd_intern(&b->attribute_names, b->pool, reserved[i], (uint32_t)strlen(reserved[i])) == OSD_NONE)
            return false;
    b->attributes.items = OSD_NEW(b->pool, osd_attribute, (uint64_t)c->properties.count + 2);
    if (b->attributes.items == NULL || !add_colours(b)) return false;
    for (uint32_t i = 0; i < c->properties.count; ++i) {
        const osd_property *p = &c->properties.items[i];
        const uint32_t kind = kind_indexed_by(b, p);
        if (p->values.count != 0 && !(kind != OSD_LABEL_KINDS ? add_labels(b, kind, &p->values) : add_property(b, p)))
            return false;
    }
    for (uint32_t kind = 0; kind < OSD_LABEL_KINDS; ++kind)
        if (labels_in(b, kind)->faces == NULL && c->names[kind].count != 0 && !add_labels(b, kind, NULL)) return false;
    if (d->face_uvs != NULL && vertex_uvs_differ(b))
        osd_warn_at(b->pool->context, b->reading->path, 0, "the vertices' UVs are left out: the faces list others");
    if (d->face_uvs == NULL && c->vertex_uvs.count != 0) {
        clear_not_finite(b, OSD_UV, c->vertex_uvs);
        d->uvs = c->vertex_uvs.items, d->uv_count = d->vertex_count, d->face_uvs = d->face_vertices;
    }
    if (c->normals.count != 0)
        d->normals = c->normals.items, d->normal_count = d->vertex_count, d->face_normals = d->face_vertices;
    d->attributes = b->attributes.items, d->attribute_count = b->attributes.count;
    d->material_library_count = c->material_libraries.count, d->texture_file_count = c->texture_files.count;
    return keep_words(b->pool, c->material_libraries, &d->material_libraries) &&
           keep_words(b->pool, c->texture_files, &d->texture_files);
}

/* Each copy may merge with its original, and nothing else with anything. */
static bool group_copies(const builder *b, const uint32_t **out) {
    const osd_index_list originals = b->contents.originals;
    if (originals.count == 0 || originals.count > b->desc.vertex_count) return true;
    const uint32_t first_copy = b->desc.vertex_count - originals.count;
    uint32_t *groups = OSD_NEW_NONES(b->pool, b->desc.vertex_count);
    for (uint32_t i = 0; groups != NULL && i < originals.count; ++i)
        if (originals.items[i] < first_copy) groups[originals.items[i]] = groups[first_copy + i] = originals.items[i];
    *out = groups;
    return groups != NULL;
}

osd_status osd_read_cage(const osd_reading *reading, osd_contents_reader *read, bool is_faceted, osd_mesh **out) {
    builder b = {reading, .pool = reading->pool};
    const osd_contents *c = &b.contents;
    OSD_TRY(read(&(osd_source){reading->path, reading->bytes, reading->size, b.pool, reading->error}, &b.contents));
    b.desc = (osd_mesh_desc){.vertex_count = c->positions.count / 3, .positions = c->positions.items};
    const uint32_t bad = (uint32_t)osd_first_not_finite(b.desc.positions, b.desc.vertex_count, 3);
    if (bad != b.desc.vertex_count)
        return OSD_FAIL_AT(reading->error, OSD_ERROR_INPUT, reading->path,
                           bad < c->vertex_lines.count ? c->vertex_lines.items[bad] : 0,
                           "vertex %u is not finite, or too large for a float", bad);
    osd_origin origin = {.file = reading->path, .lines = {[OSD_ITEM_FACE] = c->face_lines.items}};
    osd_reading own = *reading;
    if (!drop_short_faces(&b) || !KEEP_SOME(&b, origin.lines[OSD_ITEM_FACE], 1, b.faces) ||
        (b.desc.face_count != 0 && !add_data(&b)) ||
        (own.options.weld == OSD_WELD_DEFAULT && !group_copies(&b, &own.options.weld_groups)))
        return OSD_NO_MEMORY(reading->error);
    if (is_faceted && own.options.hard_edges != 0 &&
        (own.options.smoothing_groups = OSD_NEW_ZEROED(b.pool, uint32_t, b.desc.face_count)) == NULL)
        return OSD_NO_MEMORY(reading->error);
    OSD_TRY(osd_reading_finish(&own, &b.desc, &origin, out));
    for (uint32_t i = 0; i < c->skipped.count; ++i)
        warn_of(&b, c->skipped.items[i], "is left out: a cage has no place for it");
    return OSD_OK;
}
