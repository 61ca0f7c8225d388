/* Reads an OBJ file's geometry and names. Statements that do not shape a polygon mesh are left out. */
#include "io/obj/obj.h"
#include "io/text/decimal.h"

#include <stdio.h>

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

static osd_status read_vertex(osd_obj *obj) {
    if (obj->follows_face) obj->next_painted = obj->positions.count / 3;
    obj->follows_face = false;
    OSD_TRY(read_coordinates(obj, &obj->positions, 3, 3));
    return osd_obj_read_colour(obj);
}

static osd_status read_uv(osd_obj *obj) {
    osd_word word;
    float third = 0;
    OSD_TRY(read_coordinates(obj, &obj->uvs, 1, 2));
    if (osd_text_word(&obj->text, &word) && osd_parse_float(word.begin, word.end, &third) && third != 0)
        osd_line_tally_add(&obj->losses[OSD_OBJ_THIRD_UV], obj->line);
    return OSD_OK;
}

/* Exporters write "nan" and worse for a face with no area. A normal of zero is as good as none. */
static osd_status read_normal(osd_obj *obj) {
    obj->has_normals = true;
    for (uint32_t i = 0; obj->reads_normals && i < 3; ++i) {
        osd_word word;
        float value = 0;
        if (osd_text_word(&obj->text, &word)) osd_parse_float(word.begin, word.end, &value);
        OSD_OBJ_PUSH(obj, obj->normals, value);
    }
    return OSD_OK;
}

/* A number, or "off" for 0. Faces before the first such statement are in none. */
static osd_status read_smoothing_group(osd_obj *obj) {
    osd_word word;
    int64_t group = 0;
    if (osd_text_word(&obj->text, &word) && !osd_parse_integer(word.begin, word.end, &group))
        group = osd_word_is_any_case(word, "on");
    obj->smoothing_group = (uint32_t)group, obj->has_smoothing_groups = true;
    while (obj->smoothing_groups.count < obj->face_sizes.count) OSD_OBJ_PUSH(obj, obj->smoothing_groups, 0);
    return OSD_OK;
}

static osd_status skip_last_face(osd_obj *obj) {
    const uint32_t size = obj->face_sizes.items[--obj->face_sizes.count], earlier = obj->skipped_faces.count;
    --obj->lines[OSD_ITEM_FACE].count;
    obj->face_vertices.count -= size, obj->face_uvs.count -= size;
    if (obj->reads_normals) obj->face_normals.count -= size;
    osd_warn_of_short_face(obj->pool.context, obj->text.name, obj->line, obj->face_sizes.count + earlier, earlier);
    OSD_OBJ_PUSH(obj, obj->skipped_faces, obj->face_sizes.count + earlier);
    return OSD_OK;
}

static osd_status read_face(osd_obj *obj) {
    const osd_obj_faces lists = {&obj->face_sizes,
                                 &obj->face_vertices,
                                 &obj->lines[OSD_ITEM_FACE],
                                 &obj->face_uvs,
                                 obj->reads_normals ? &obj->face_normals : NULL,
                                 obj->normals.count / 3};
    const uint32_t earlier_corners = obj->face_vertices.count;
    OSD_TRY(osd_obj_read_face(&obj->text, obj->positions.count / 3, obj->uvs.count / 2, lists, &obj->pool, obj->error));
    if (obj->face_vertices.count - earlier_corners < 3) return skip_last_face(obj);
    obj->follows_face = true;
    for (osd_label_track *track = obj->labels; track < obj->labels + OSD_LABEL_KINDS; ++track)
        OSD_OBJ_PUSH(obj, track->faces, track->current);
    if (obj->has_smoothing_groups) OSD_OBJ_PUSH(obj, obj->smoothing_groups, obj->smoothing_group);
    return OSD_OK;
}

static osd_status add_name(osd_obj *obj, osd_name_list *names, osd_word word) {
    const char *name = osd_word_keep(&obj->pool, "", word);
    if (name == NULL) return OSD_OBJ_NO_ROOM(obj);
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

void osd_obj_note_unknown(osd_obj *obj, osd_word name) {
    osd_obj_unknown *entry = obj->unknown;
    while (entry + 1 < obj->unknown + OSD_OBJ_MOST_UNKNOWN && entry->lines.count != 0 &&
           !osd_word_equals(entry->name, name))
        ++entry;
    if (entry->lines.count == 0) entry->name = name;
    osd_line_tally_add(&entry->lines, obj->line);
}

static void warn_of_losses(const osd_obj *obj) {
    static const char *const causes[OSD_OBJ_LOSSES] = {"a line ('l') is left out", "a point ('p') is left out",
                                                       "values after a position that are no colour are left out",
                                                       "a third texture coordinate is left out",
                                                       "ZBrush's mask is left out"};
    for (uint32_t i = 0; i < OSD_OBJ_LOSSES; ++i)
        osd_line_tally_warn(obj->losses[i], obj->pool.context, obj->text.name, causes[i]);
    for (uint32_t i = 0; i < OSD_OBJ_MOST_UNKNOWN && obj->unknown[i].lines.count != 0; ++i) {
        char cause[128];
        snprintf(cause, sizeof cause, "'%.*s'%s left out", OSD_SHOW(obj->unknown[i].name),
                 i + 1 < OSD_OBJ_MOST_UNKNOWN ? " is not read, and is" : " and other statements are not read, and are");
        osd_line_tally_warn(obj->unknown[i].lines, obj->pool.context, obj->text.name, cause);
    }
}

static osd_status read_statement(osd_obj *obj) {
    osd_word keyword;
    if (!osd_text_word(&obj->text, &keyword)) return osd_obj_read_comment(obj);
    obj->line = obj->text.line;
    if (osd_word_is(keyword, "v")) return read_vertex(obj);
    if (osd_word_is(keyword, "vt")) return read_uv(obj);
    if (osd_word_is(keyword, "vn")) return read_normal(obj);
    if (osd_obj_is_face(keyword)) return read_face(obj);
    if (osd_word_is(keyword, "t")) return osd_obj_tag(obj);
    if (osd_word_is(keyword, "s")) return read_smoothing_group(obj);
    if (osd_word_is(keyword, "o")) return read_label(obj, &obj->labels[OSD_LABEL_OBJECT]);
    if (osd_word_is(keyword, "g")) return read_label(obj, &obj->labels[OSD_LABEL_GROUP]);
    if (osd_word_is(keyword, "usemtl")) return read_label(obj, &obj->labels[OSD_LABEL_MATERIAL]);
    if (osd_word_is(keyword, "mtllib")) return add_name(obj, &obj->libraries, osd_text_rest(&obj->text));
    if (obj->line == 1 && osd_word_is(keyword, "ply"))
        return OSD_OBJ_FAIL(obj, "this is a PLY file; the input must be OBJ");
    if (osd_word_is(keyword, "l") || osd_word_is(keyword, "p"))
        osd_line_tally_add(&obj->losses[*keyword.begin == 'l' ? OSD_OBJ_LINES : OSD_OBJ_POINTS], obj->line);
    else
        osd_obj_note_unknown(obj, keyword);
    return OSD_OK;
}

/* Checks the corners' indices into `values`, and points those that have none at a value of zeros, which it adds.
 * `bare` gets their faces. In a file with no such values at all, faces may say what they like. */
static osd_status check_indices(osd_obj *obj, osd_index_list indices, osd_float_list *values, uint32_t width,
                                const char *noun, osd_line_tally *bare) {
    const uint32_t count = values->count / width;
    for (uint32_t face = 0, corner = 0; face < obj->face_sizes.count; ++face) {
        bool is_bare = false;
        obj->line = obj->lines[OSD_ITEM_FACE].items[face];
        for (const uint32_t end = corner + obj->face_sizes.items[face]; corner < end; ++corner) {
            uint32_t *index = &indices.items[corner];
            if (*index == OSD_NONE)
                *index = count, is_bare = true;
            else if (*index >= count)
                return OSD_OBJ_FAIL(obj, "the face uses %s %u, but the file has %u", noun, *index + 1, count);
        }
        if (is_bare) osd_line_tally_add(bare, obj->line);
    }
    for (uint32_t i = 0; bare->count != 0 && i < width; ++i) OSD_OBJ_PUSH(obj, *values, 0);
    return OSD_OK;
}

static osd_status check_corners(osd_obj *obj, bool *has_uvs) {
    osd_line_tally none = {0}, without_uvs = {0}, without_normals = {0};
    OSD_TRY(check_indices(obj, obj->face_vertices, &obj->positions, 3, "vertex", &none));
    if (obj->normals.count != 0)
        OSD_TRY(check_indices(obj, obj->face_normals, &obj->normals, 3, "normal", &without_normals));
    if (obj->uvs.count == 0) return OSD_OK;
    for (uint32_t corner = 0; corner < obj->face_uvs.count && !*has_uvs; ++corner)
        *has_uvs = obj->face_uvs.items[corner] != OSD_NONE;
    if (*has_uvs)
        OSD_TRY(check_indices(obj, obj->face_uvs, &obj->uvs, 2, "UV", &without_uvs));
    else if (obj->face_sizes.count != 0)
        osd_warn_at(obj->pool.context, obj->text.name, 0, "the UVs are left out: no face uses any");
    osd_line_tally_warn(without_uvs, obj->pool.context, obj->text.name, "a face without UVs gets 0,0 for them");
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
    obj->reads_normals = reading->options.hard_edges != 0;
    OSD_TRY(read_statements(obj));
    if (obj->positions.count == 0 && obj->face_sizes.count == 0 && obj->unknown[0].lines.count != 0)
        return OSD_FAIL_AT(obj->error, OSD_ERROR_INPUT, reading->path, 0,
                           "the mesh has no faces: this is not OBJ, nor any other format that can be read");
    bool has_uvs = false;
    OSD_TRY(check_corners(obj, &has_uvs));
    OSD_TRY(osd_obj_finish_colours(obj));
    OSD_TRY(osd_obj_finish_tags(obj));
    const osd_attribute alpha = {OSD_ALPHA,  OSD_DOMAIN_VERTEX, OSD_INTERPOLATION_LINEAR,
                                 .width = 1, obj->alphas.count, .values = obj->alphas.items};
    const osd_mesh_desc desc = {.vertex_count = obj->positions.count / 3,
                                .positions = obj->positions.items,
                                .colours = obj->colours.items,
                                .attributes = &alpha,
                                .attribute_count = obj->alphas.count != 0,
                                .normals = obj->normals.items,
                                .normal_count = obj->normals.count / 3,
                                .face_normals = obj->normals.count != 0 ? obj->face_normals.items : NULL,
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
                                .has_scheme = obj->has_scheme,
                                .scheme = obj->scheme,
                                .material_library_count = obj->libraries.count,
                                .material_libraries = obj->libraries.items,
                                .objects = labels_of(&obj->labels[OSD_LABEL_OBJECT]),
                                .groups = labels_of(&obj->labels[OSD_LABEL_GROUP]),
                                .materials = labels_of(&obj->labels[OSD_LABEL_MATERIAL])};
    osd_origin origin = {.file = reading->path};
    for (uint32_t item = 0; item < OSD_ITEM_KINDS; ++item) origin.lines[item] = obj->lines[item].items;
    osd_reading own = *reading;
    own.options.smoothing_groups = obj->smoothing_groups.items;
    OSD_TRY(osd_reading_finish(&own, &desc, &origin, out));
    if (obj->has_normals) osd_warn_of_normals(obj->pool.context, reading->path, &reading->options);
    warn_of_losses(obj);
    return OSD_OK;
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
