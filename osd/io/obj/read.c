/* Reads an OBJ file's geometry and names. Statements that do not shape a polygon mesh are skipped. */
#include "io/obj/obj.h"
#include "io/reader/reader.h"
#include "io/text/decimal.h"

osd_status osd_obj_float(const osd_obj *obj, osd_word word, float *out) {
    if (osd_parse_float(word.begin, word.end, out)) return OSD_OK;
    return OSD_FAIL_AT(obj->error, OSD_ERROR_INPUT, obj->text.name, obj->text.line,
                       "'%.*s' is not a finite number that a float can hold", OSD_SHOW(word));
}

static osd_status read_coordinates(osd_obj *obj, osd_float_list *list, uint32_t least, uint32_t width) {
    for (uint32_t i = 0; i < width; ++i) {
        osd_word word;
        float value = 0;
        if (osd_text_word(&obj->text, &word))
            OSD_TRY(osd_obj_float(obj, word, &value));
        else if (i < least)
            return OSD_OBJ_FAIL(obj, "%u coordinates are too few; it needs %u", i, least);
        OSD_OBJ_PUSH(obj, *list, value);
    }
    return OSD_OK;
}

/* Three more numbers after a position are its colour, and so are the first three of four: with alpha. */
static osd_status read_vertex(osd_obj *obj) {
    OSD_TRY(read_coordinates(obj, &obj->positions, 3, 3));
    float colour[3];
    osd_word word;
    for (uint32_t i = 0; i < 3; ++i)
        if (!osd_text_word(&obj->text, &word) || !osd_parse_float(word.begin, word.end, &colour[i])) return OSD_OK;
    while (obj->colours.count + 3 < obj->positions.count) OSD_OBJ_PUSH(obj, obj->colours, NAN);
    for (uint32_t i = 0; i < 3; ++i) OSD_OBJ_PUSH(obj, obj->colours, colour[i]);
    return OSD_OK;
}

/* Colours that are all whole numbers, some above 1, run to 255. A vertex without one is white. */
static osd_status normalise_colours(osd_obj *obj) {
    bool whole = true, large = false;
    while (obj->colours.count != 0 && obj->colours.count < obj->positions.count) OSD_OBJ_PUSH(obj, obj->colours, NAN);
    float *colours = obj->colours.items;
    for (uint32_t i = 0; i < obj->colours.count; ++i) {
        whole = whole && (isnan(colours[i]) || colours[i] == floorf(colours[i]));
        large = large || colours[i] > 1;
    }
    for (uint32_t i = 0; i < obj->colours.count; ++i)
        colours[i] = isnan(colours[i]) ? 1 : colours[i] / (whole && large ? 255.0f : 1);
    return OSD_OK;
}

static osd_status read_face(osd_obj *obj) {
    const osd_obj_faces lists = {&obj->face_sizes, &obj->face_vertices, &obj->lines[OSD_ITEM_FACE], &obj->face_uvs};
    OSD_TRY(osd_obj_read_face(&obj->text, obj->positions.count / 3, obj->uvs.count / 2, lists, &obj->pool, obj->error));
    for (osd_label_track *track = obj->labels; track < obj->labels + OSD_LABEL_KINDS; ++track)
        OSD_OBJ_PUSH(obj, track->faces, track->current);
    return OSD_OK;
}

static osd_status add_name(osd_obj *obj, osd_name_list *names, osd_word word) {
    char *name = OSD_NEW_ZEROED(&obj->pool, char, osd_word_size(word) + 1);
    if (name == NULL) return OSD_OBJ_NO_ROOM(obj);
    memcpy(name, word.begin, osd_word_size(word));
    OSD_OBJ_PUSH(obj, *names, name);
    return OSD_OK;
}

static osd_status read_label(osd_obj *obj, osd_label_track *track) {
    const osd_word name = osd_text_rest(&obj->text);
    track->current = OSD_NONE;
    if (osd_word_size(name) == 0) return OSD_OK;
    if (osd_word_size(name) < OSD_MAX_ELEMENTS)
        track->current = osd_intern(&track->interner, &obj->pool, name.begin, (uint32_t)osd_word_size(name));
    if (track->current == OSD_NONE) return OSD_OBJ_NO_ROOM(obj);
    return track->current == track->names.count ? add_name(obj, &track->names, name) : OSD_OK;
}

static osd_status read_statement(osd_obj *obj) {
    osd_word keyword;
    if (!osd_text_word(&obj->text, &keyword)) return OSD_OK;
    obj->line = obj->text.line;
    if (osd_word_is(keyword, "v")) return read_vertex(obj);
    if (osd_word_is(keyword, "vt")) return read_coordinates(obj, &obj->uvs, 1, 2);
    if (osd_obj_is_face(keyword)) return read_face(obj);
    if (osd_word_is(keyword, "t")) return osd_obj_tag(obj);
    if (osd_word_is(keyword, "o")) return read_label(obj, &obj->labels[OSD_LABEL_OBJECT]);
    if (osd_word_is(keyword, "g")) return read_label(obj, &obj->labels[OSD_LABEL_GROUP]);
    if (osd_word_is(keyword, "usemtl")) return read_label(obj, &obj->labels[OSD_LABEL_MATERIAL]);
    if (osd_word_is(keyword, "mtllib")) return add_name(obj, &obj->libraries, osd_text_rest(&obj->text));
    if (obj->line == 1 && osd_word_is(keyword, "ply"))
        return OSD_OBJ_FAIL(obj, "this is a PLY file; the input must be OBJ");
    return OSD_OK;
}

/* UVs are kept when every corner has one. A file with no `vt` at all has none, whatever its faces say. */
static osd_status check_corners(osd_obj *obj, bool *has_uvs) {
    const uint32_t vertex_count = obj->positions.count / 3, uv_count = obj->uvs.count / 2;
    *has_uvs = uv_count != 0;
    for (uint32_t face = 0, corner = 0; face < obj->face_sizes.count; ++face) {
        obj->line = obj->lines[OSD_ITEM_FACE].items[face];
        for (uint32_t i = 0; i < obj->face_sizes.items[face]; ++i, ++corner) {
            const uint32_t vertex = obj->face_vertices.items[corner], uv = obj->face_uvs.items[corner];
            if (vertex >= vertex_count)
                return OSD_OBJ_FAIL(obj, "the face uses vertex %u, but the file has %u", vertex + 1, vertex_count);
            if (uv == OSD_NONE)
                *has_uvs = false;
            else if (uv_count != 0 && uv >= uv_count)
                return OSD_OBJ_FAIL(obj, "the face uses UV %u, but the file has %u", uv + 1, uv_count);
        }
    }
    return OSD_OK;
}

static osd_labels labels_of(const osd_label_track *track) {
    return (osd_labels){track->names.items, track->faces.items, track->names.count};
}

static osd_status read_statements(osd_obj *obj) {
    osd_progress progress = {obj->pool.context, OSD_STAGE_READING, .to = 1};
    const char *begin = obj->text.at;
    uint16_t statements = 0; /* a report each time that it wraps */
    osd_status status = OSD_OK;
    obj->pool.progress = &progress;
    do {
        if (statements++ == 0)
            osd_progress_at(&progress, (float)(obj->text.at - begin) / (float)(obj->text.end - begin + 1));
        if (!progress.cancelled) status = read_statement(obj);
    } while (status == OSD_OK && !progress.cancelled && osd_text_next_statement(&obj->text));
    obj->pool.progress = NULL;
    if (progress.cancelled) status = OSD_CANCELLED(obj->error);
    return status;
}

static osd_status parse(osd_obj *obj, const osd_reading *reading, osd_mesh **out) {
    OSD_TRY(osd_text_open(reading->path, reading->bytes, reading->size, &obj->pool, &obj->text, obj->error));
    for (uint32_t kind = 0; kind < OSD_LABEL_KINDS; ++kind) obj->labels[kind].current = OSD_NONE;
    OSD_TRY(read_statements(obj));
    bool has_uvs = false;
    OSD_TRY(check_corners(obj, &has_uvs));
    OSD_TRY(normalise_colours(obj));
    if (obj->propagate_corners && obj->uv_interpolation == OSD_UV_CORNERS_PLUS1)
        obj->uv_interpolation = OSD_UV_CORNERS_PLUS2;
    const osd_mesh_desc desc = {.vertex_count = obj->positions.count / 3,
                                .positions = obj->positions.items,
                                .colours = obj->colours.items,
                                .face_count = obj->face_sizes.count,
                                .face_sizes = obj->face_sizes.items,
                                .face_vertices = obj->face_vertices.items,
                                .uv_count = has_uvs ? obj->uvs.count / 2 : 0,
                                .uvs = has_uvs ? obj->uvs.items : NULL,
                                .face_uvs = has_uvs ? obj->face_uvs.items : NULL,
                                .crease_count = obj->creases.count,
                                .creases = obj->creases.items,
                                .sharp_vertex_count = obj->sharp_vertices.count,
                                .sharp_vertices = obj->sharp_vertices.items,
                                .hole_count = obj->holes.count,
                                .holes = obj->holes.items,
                                .edit_count = obj->edits.count,
                                .edits = obj->edits.items,
                                .edit_child_count = obj->edit_children.count,
                                .edit_children = obj->edit_children.items,
                                .edit_value_count = obj->edit_values.count,
                                .edit_values = obj->edit_values.items,
                                .boundary = obj->boundary,
                                .creasing = obj->creasing,
                                .triangles = obj->triangles,
                                .uv_interpolation = obj->uv_interpolation,
                                .material_library_count = obj->libraries.count,
                                .material_libraries = obj->libraries.items,
                                .objects = labels_of(&obj->labels[OSD_LABEL_OBJECT]),
                                .groups = labels_of(&obj->labels[OSD_LABEL_GROUP]),
                                .materials = labels_of(&obj->labels[OSD_LABEL_MATERIAL])};
    osd_origin origin = {.file = reading->path};
    for (uint32_t item = 0; item < OSD_ITEM_KINDS; ++item) origin.lines[item] = obj->lines[item].items;
    return osd_reading_finish(reading, &desc, &origin, out);
}

static osd_status read_obj(const osd_reading *reading, osd_mesh **out) {
    osd_obj obj = {.pool = osd_pool_beside(reading->pool), .error = reading->error};
    const osd_status status = parse(&obj, reading, out);
    osd_pool_free(obj.pool);
    return status;
}

const osd_format_reader osd_obj_reader = {NULL, read_obj, .welds = false};

osd_status osd_mesh_parse_obj(osd_context *context, const char *name, const char *text, size_t size, osd_mesh **out,
                              osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(context, error);
    OSD_REQUIRE(name, error);
    OSD_REQUIRE(text, error);
    osd_pool pool = {.context = context};
    return read_obj(&(osd_reading){name, NULL, text, size, .pool = &pool, .error = error}, out);
}
