/* Binary PLY. Most readers take normals, UVs and colours only from vertices, so a vertex gets a copy for each side of
 * a seam in those. A last element lists the copies, with which we join the mesh again. */
#include "io/ply/ply.h"
#include "io/writer/writer.h"

typedef struct ply {
    osd_writer *writer;
    osd_vertex_table vertices;
    bool split, long_lists, lists_uvs;
    bool lists_names[OSD_LABEL_KINDS];
    const osd_attribute *colour, *alpha, *face_colour; /* those that go in bytes, under the usual names; or NULL */
    osd_interner properties;                           /* the names in use in the element in hand */
} ply;

static bool is_in_bytes(const ply *p, const osd_attribute *a) {
    return a == p->colour || a == p->alpha || a == p->face_colour;
}

/* MeshLab's choice among several textures, which it reads only as an integer. */
static bool is_texture_number(const osd_attribute *a) {
    return a->domain == OSD_DOMAIN_FACE && a->width == 1 && osd_attribute_is(a, "texnumber");
}

/* Without normals, faces list their UVs too, for the readers that keep a mesh whole. */
static bool is_listed(const ply *p, const osd_attribute *a) {
    return a->domain == OSD_DOMAIN_CORNER && (!p->split || (p->lists_uvs && osd_attribute_is(a, OSD_UV)));
}

static char *put_value(const ply *p, char *out, const osd_attribute *a, const float *value) {
    if (!is_in_bytes(p, a)) return osd_put_floats(out, value, a->width);
    for (uint32_t c = 0; c < a->width; ++c) *out++ = (char)lrintf(255 * fminf(fmaxf(value[c], 0), 1));
    return out;
}

static char *put_position(char *out, const osd_mesh_desc *mesh, size_t vertex) {
    if (mesh->double_positions == NULL) return osd_put_floats(out, mesh->positions + 3 * vertex, 3);
    for (size_t c = 0; c < 3; ++c) {
        uint64_t bits = 0;
        memcpy(&bits, mesh->double_positions + 3 * vertex + c, sizeof bits);
        out = osd_put_word(osd_put_word(out, (uint32_t)bits), (uint32_t)(bits >> 32));
    }
    return out;
}

static char *encode_vertices(const void *source, const osd_chunk *chunk) {
    const ply *p = source;
    const osd_vertex_table *t = &p->vertices;
    char *out = chunk->bytes;
    for (uint32_t i = chunk->begin; i < chunk->end; ++i) {
        out = put_position(out, p->writer->mesh, osd_whole_position(&t->whole, i));
        for (const osd_vertex_column *column = t->columns; column < t->columns + t->column_count; ++column)
            out = put_value(p, out, column->attribute, osd_column_value(t, column, i));
    }
    return out;
}

static char *put_count(const ply *p, char *out, uint32_t count) {
    if (p->long_lists) return osd_put_word(out, count);
    *out = (char)count;
    return out + 1;
}

static char *put_face_value(const ply *p, char *out, const osd_attribute *a, uint32_t face) {
    const float *value = a->values + (size_t)face * a->width;
    if (!is_texture_number(a)) return put_value(p, out, a, value);
    return osd_put_word(out, (uint32_t)lrintf(fminf(fmaxf(*value, -1), 1e9f)));
}

static char *encode_faces(const void *source, const osd_chunk *chunk) {
    const ply *p = source;
    const osd_mesh_desc *mesh = p->writer->mesh;
    const osd_attributes list = p->writer->attributes;
    char *out = chunk->bytes;
    size_t first = (size_t)chunk->first_corner;
    for (uint32_t face = chunk->begin; face < chunk->end; ++face) {
        const uint32_t size = osd_desc_face_size(mesh, face);
        out = put_count(p, out, size);
        for (size_t i = first; i < first + size; ++i)
            out = osd_put_word(out, p->split ? osd_whole_vertex_at(&p->vertices.whole, i) : mesh->face_vertices[i]);
        for (const osd_attribute *a = list.items; a < list.items + list.count; ++a) {
            if (a->domain == OSD_DOMAIN_FACE) out = put_face_value(p, out, a, face);
            if (a->domain != OSD_DOMAIN_CORNER || !is_listed(p, a)) continue;
            out = put_count(p, out, a->width * size);
            for (size_t i = first; i < first + size; ++i)
                out = osd_put_floats(out, a->values + (size_t)a->indices[i] * a->width, a->width);
        }
        for (uint32_t kind = 0; kind < OSD_LABEL_KINDS; ++kind)
            if (p->lists_names[kind]) out = osd_put_word(out, osd_labels_of(mesh, kind)->faces[face]);
        first += size;
    }
    return out;
}

static char *encode_copies(const void *source, const osd_chunk *chunk) {
    const osd_whole_vertices *whole = source;
    char *out = chunk->bytes;
    for (uint32_t i = chunk->begin; i < chunk->end; ++i)
        out = osd_put_word(out, osd_whole_position(whole, whole->vertex_count + i));
    return out;
}

/* ---- The header ---- */

/* Starts an element's names with those that no other attribute may take, since they mean something to a reader. */
static bool reserve_names(ply *p, const char *names, bool has_colour) {
    p->properties = (osd_interner){0};
    osd_text list = {.at = names, .end = names + strlen(names)};
    for (osd_word name; osd_text_word(&list, &name);)
        if (osd_intern(&p->properties, p->writer->pool, name.begin, (uint32_t)osd_word_size(name)) == OSD_NONE)
            return false;
    return !has_colour || osd_intern(&p->properties, p->writer->pool, OSD_ALPHA, sizeof OSD_ALPHA - 1) != OSD_NONE;
}

/* The name by which readers know a component, or NULL. */
static const char *usual_name(const ply *p, const osd_attribute *a, uint32_t component) {
    static const char *const normal[] = {"nx", "ny", "nz"}, *const uv[] = {"s", "t"},
                             *const colour[] = {"red", "green", "blue", "alpha"};
    if (is_in_bytes(p, a)) return colour[a == p->alpha ? 3 : component % 4];
    return osd_attribute_is(a, OSD_UV)       ? uv[component % 2]
           : osd_attribute_is(a, OSD_NORMAL) ? normal[component % 3]
                                             : NULL;
}

static const char *without_prefix(const osd_attribute *a) {
    const char *prefix =
        strncmp(a->name, OSD_FACE_PREFIX, strlen(OSD_FACE_PREFIX)) == 0 ? OSD_FACE_PREFIX : OSD_VERTEX_PREFIX;
    const size_t length = strlen(prefix);
    return a->name + (strncmp(a->name, prefix, length) == 0 && a->name[length] != '\0' ? length : 0);
}

/* A property for each component, or one list. */
static osd_status declare(ply *p, const osd_attribute *a, bool as_list) {
    osd_writer *w = p->writer;
    const uint32_t count = as_list ? 1 : a->width;
    const char *type = as_list                ? (p->long_lists ? "list int float" : "list uchar float")
                       : is_in_bytes(p, a)    ? "uchar"
                       : is_texture_number(a) ? "int"
                                              : "float";
    for (uint32_t i = 0; i < count; ++i) {
        char own[OSD_IDENTIFIER_BYTES];
        const char *usual = !as_list ? usual_name(p, a, i) : osd_attribute_is(a, OSD_UV) ? "texcoord" : NULL;
        if (usual == NULL &&
            !osd_identifier_make(&p->properties, w->pool, without_prefix(a), count > 1 ? i : OSD_NONE, own))
            return OSD_NO_MEMORY(w->error);
        OSD_TRY(osd_write_text(w, "property %s %s\n", type, usual != NULL ? usual : own));
    }
    return OSD_OK;
}

static osd_status write_comments(osd_writer *w) {
    const osd_mesh_desc *mesh = w->mesh;
    OSD_TRY(osd_write_links(w, "comment TextureFile", mesh->texture_files, mesh->texture_file_count));
    OSD_TRY(osd_write_links(w, "comment mtllib", mesh->material_libraries, mesh->material_library_count));
    for (uint32_t kind = 0; kind < OSD_LABEL_KINDS; ++kind)
        for (size_t i = 0; i < osd_labels_of(mesh, kind)->name_count; ++i) {
            OSD_TRY(osd_write_text(w, "comment %s %zu ", osd_label_noun(kind), i));
            OSD_TRY(osd_write_name(w, osd_labels_of(mesh, kind)->names[i]));
        }
    return OSD_OK;
}

static uint32_t copy_count(const ply *p) { return p->vertices.whole.count - p->writer->mesh->vertex_count; }

static osd_status write_header(ply *p) {
    osd_writer *w = p->writer;
    OSD_TRY(osd_write_text(w, "ply\nformat binary_little_endian 1.0\n"));
    OSD_TRY(write_comments(w));
    OSD_TRY(osd_write_text(w, "element vertex %u\n", p->vertices.whole.count));
    for (const char *axis = "xyz"; *axis != '\0'; ++axis)
        OSD_TRY(osd_write_text(w, "property %s %c\n", w->mesh->double_positions != NULL ? "double" : "float", *axis));
    if (!reserve_names(p, "x y z nx ny nz s t u v texture_u texture_v red green blue", p->colour != NULL))
        return OSD_NO_MEMORY(w->error);
    for (uint32_t i = 0; i < p->vertices.column_count; ++i)
        OSD_TRY(declare(p, p->vertices.columns[i].attribute, false));
    OSD_TRY(osd_write_text(w, "element face %u\nproperty list %s int vertex_indices\n", w->mesh->face_count,
                           p->long_lists ? "int" : "uchar"));
    if (!reserve_names(p, "vertex_indices vertex_index texcoord red green blue object_index group_index material_index",
                       p->face_colour != NULL))
        return OSD_NO_MEMORY(w->error);
    for (const osd_attribute *a = w->attributes.items; a < w->attributes.items + w->attributes.count; ++a)
        if (a->domain == OSD_DOMAIN_FACE || is_listed(p, a)) OSD_TRY(declare(p, a, is_listed(p, a)));
    for (uint32_t kind = 0; kind < OSD_LABEL_KINDS; ++kind)
        if (p->lists_names[kind]) OSD_TRY(osd_write_text(w, "property int %s_index\n", osd_label_noun(kind)));
    if (copy_count(p) != 0)
        OSD_TRY(osd_write_text(w, "element " OSD_PLY_COPIES " %u\nproperty int original\n", copy_count(p)));
    return osd_write_text(w, "end_header\n");
}

/* ---- Choices ---- */

static const osd_attribute *find_colour(const osd_writer *w, const char *name, bool of_faces) {
    const osd_attribute *a = osd_attributes_find(w->attributes, name);
    return a != NULL && a->role == OSD_ROLE_COLOUR && (a->domain == OSD_DOMAIN_FACE) == of_faces ? a : NULL;
}

static ply choose_places(const osd_writer *w) {
    ply p = {.colour = find_colour(w, OSD_COLOUR, false), .face_colour = find_colour(w, OSD_FACE_COLOUR, true)};
    if (p.colour == NULL) p.colour = find_colour(w, OSD_CORNER_COLOUR, false);
    const osd_attribute *alpha = osd_attributes_find(w->attributes, OSD_ALPHA);
    if (p.colour != NULL && p.colour->width == 3 && alpha != NULL && alpha->width == 1 &&
        alpha->domain != OSD_DOMAIN_FACE)
        p.alpha = alpha;
    p.lists_uvs = w->mesh->face_normals == NULL;
    p.split = w->mesh->face_normals != NULL || w->mesh->face_uvs != NULL ||
              (p.colour != NULL && p.colour->domain == OSD_DOMAIN_CORNER) ||
              (p.alpha != NULL && p.alpha->domain == OSD_DOMAIN_CORNER);
    return p;
}

/* A name that every face has says nothing about any, unless it only stands for an index that a PLY file gave. */
static bool needs_indices(const osd_labels *labels, uint32_t face_count) {
    if (labels->name_count != 1) return labels->name_count > 1;
    for (uint32_t face = 0; face < face_count; ++face)
        if (labels->faces[face] == OSD_NONE) return true;
    return strcmp(labels->names[0], "material_0") == 0;
}

static osd_status write_ply(osd_writer *w) {
    ply p = choose_places(w);
    p.writer = w;
    for (uint32_t kind = 0; kind < OSD_LABEL_KINDS; ++kind)
        p.lists_names[kind] = needs_indices(osd_labels_of(w->mesh, kind), w->mesh->face_count);
    uint64_t longest_list = w->largest_face, corner = 0;
    for (const osd_attribute *a = w->attributes.items; a < w->attributes.items + w->attributes.count; ++a)
        if (is_listed(&p, a) && (uint64_t)a->width * w->largest_face > longest_list)
            longest_list = (uint64_t)a->width * w->largest_face;
    if (longest_list > INT32_MAX)
        return OSD_FAIL_AT(w->error, OSD_ERROR_LIMIT, w->draft.path, 0, "a face's values are too many for a list");
    p.long_lists = longest_list > UINT8_MAX;
    OSD_TRY(osd_vertex_table_make(w, p.split, &p.vertices));
    OSD_TRY(write_header(&p));
    OSD_TRY(osd_write_rows(w, p.vertices.whole.count, encode_vertices, &p));
    OSD_TRY(osd_write_faces(w, 0, w->mesh->face_count, &corner, encode_faces, &p));
    if (w->mesh->material_library_count != 0)
        osd_warn_at(
            w->pool->context, w->draft.path, 0,
            "the materials' colours and textures are left out: PLY only names them and their file; write .obj or .glb");
    return osd_write_rows(w, copy_count(&p), encode_copies, &p.vertices.whole);
}

static osd_status forecast_ply(const osd_writer *w, uint64_t *bytes) {
    uint64_t vertices = 0;
    *bytes = choose_places(w).split ? osd_vertex_table_bytes(w, &vertices) : 0;
    return OSD_OK;
}

const osd_format_writer osd_ply_writer = {write_ply, .forecast = forecast_ply};
