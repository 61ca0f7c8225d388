/* Reads `t NAME I/F/S values...`, the tags of OpenSubdiv's OBJ files. docs/files.md lists them. */
#include "io/obj/obj.h"
#include "io/text/decimal.h"

#include <inttypes.h>

static osd_status read_values(osd_obj *obj) {
    osd_word word = {obj->text.at, obj->text.at};
    osd_text_word(&obj->text, &word);
    int64_t counts[3] = {0};
    for (uint32_t kind = 0; kind < 3; ++kind) {
        const osd_word part = osd_obj_split(&word);
        if (!osd_parse_integer(part.begin, part.end, &counts[kind]) || counts[kind] < 0 ||
            (kind == 2 && part.end != word.end))
            return OSD_OBJ_FAIL(obj,
                                "a tag's name is followed by its counts of integers, floats and words, like 2/1/0");
    }
    obj->tag_integers.count = obj->tag_floats.count = obj->tag_words.count = 0;
    for (int64_t i = 0; i < counts[0] + counts[1] + counts[2]; ++i) {
        int64_t integer = 0;
        float number = 0;
        if (!osd_text_word(&obj->text, &word))
            return OSD_OBJ_FAIL(obj, "the tag has %" PRId64 " values, fewer than its counts say", i);
        if (i < counts[0]) {
            if (!osd_parse_integer(word.begin, word.end, &integer))
                return OSD_OBJ_FAIL(obj, "'%.*s' is not an integer", OSD_SHOW(word));
            OSD_OBJ_PUSH(obj, obj->tag_integers, integer);
        } else if (i < counts[0] + counts[1]) {
            OSD_TRY(osd_obj_float(obj, word, &number));
            OSD_OBJ_PUSH(obj, obj->tag_floats, number);
        } else {
            OSD_OBJ_PUSH(obj, obj->tag_words, word);
        }
    }
    return OSD_OK;
}

static osd_status index_at(const osd_obj *obj, uint32_t at, uint32_t *out) {
    const int64_t value = obj->tag_integers.items[at];
    if (value < 0 || value > OSD_MAX_ELEMENTS)
        return OSD_OBJ_FAIL(obj, "the tag's index %" PRId64 " is out of range", value);
    *out = (uint32_t)value;
    return OSD_OK;
}

static osd_status float_at(const osd_obj *obj, uint32_t at, float *out) {
    if (at >= obj->tag_floats.count) return OSD_OBJ_FAIL(obj, "the tag's %u floats are too few", obj->tag_floats.count);
    *out = obj->tag_floats.items[at];
    return OSD_OK;
}

static osd_status read_creases(osd_obj *obj) {
    const uint32_t pairs = obj->tag_integers.count / 2, floats = obj->tag_floats.count;
    for (uint32_t i = 0; i < pairs; ++i) {
        osd_crease crease = {0};
        OSD_TRY(index_at(obj, 2 * i, &crease.from));
        OSD_TRY(index_at(obj, 2 * i + 1, &crease.to));
        OSD_TRY(float_at(obj, floats == 1 ? 0 : floats == pairs ? i : 2 * i, &crease.sharpness));
        OSD_OBJ_PUSH(obj, obj->creases, crease);
        OSD_OBJ_PUSH(obj, obj->lines[OSD_ITEM_CREASE], obj->line);
    }
    return OSD_OK;
}

static osd_status read_corners(osd_obj *obj) {
    for (uint32_t i = 0; i < obj->tag_integers.count; ++i) {
        osd_sharp_vertex sharp = {0};
        OSD_TRY(index_at(obj, i, &sharp.vertex));
        OSD_TRY(float_at(obj, obj->tag_floats.count == 1 ? 0 : i, &sharp.sharpness));
        OSD_OBJ_PUSH(obj, obj->sharp_vertices, sharp);
        OSD_OBJ_PUSH(obj, obj->lines[OSD_ITEM_SHARP_VERTEX], obj->line);
    }
    return OSD_OK;
}

static osd_status read_holes(osd_obj *obj) {
    for (uint32_t i = 0; i < obj->tag_integers.count; ++i) {
        uint32_t face = 0;
        OSD_TRY(index_at(obj, i, &face));
        OSD_OBJ_PUSH(obj, obj->holes, face);
        OSD_OBJ_PUSH(obj, obj->lines[OSD_ITEM_HOLE], obj->line);
    }
    return OSD_OK;
}

/* ---- Settings ---- */

/* Finds a setting's one value, an integer or a word, among `choices`, which are separated by spaces. */
static osd_status choose(const osd_obj *obj, const char *choices, uint32_t *out) {
    if (obj->tag_integers.count + obj->tag_words.count != 1) return OSD_OBJ_FAIL(obj, "the tag takes one value");
    osd_text list = {.at = choices, .end = choices + strlen(choices)};
    osd_word choice;
    for (*out = 0; osd_text_word(&list, &choice); ++*out) {
        int64_t integer = 0;
        if (obj->tag_words.count == 0
                ? osd_parse_integer(choice.begin, choice.end, &integer) && integer == obj->tag_integers.items[0]
                : osd_word_equals(choice, obj->tag_words.items[0]))
            return OSD_OK;
    }
    return OSD_OBJ_FAIL(obj, "the tag's value must be one of: %s", choices);
}

static osd_status read_boundary(osd_obj *obj) {
    uint32_t choice = 0;
    OSD_TRY(choose(obj, "0 1 2", &choice));
    obj->boundary = choice == 0 ? OSD_BOUNDARY_NONE : choice == 1 ? OSD_BOUNDARY_CORNER : OSD_BOUNDARY_EDGE;
    return OSD_OK;
}

static osd_status read_uv_interpolation(osd_obj *obj) {
    uint32_t choice = 0;
    OSD_TRY(choose(obj, "0 1 2 3 4 5", &choice));
    obj->uv_interpolation = (osd_uv_interpolation)(OSD_UV_NONE + choice);
    return OSD_OK;
}

static osd_status read_propagate_corners(osd_obj *obj) {
    if (obj->tag_integers.count != 1) return OSD_OBJ_FAIL(obj, "the tag takes one integer");
    obj->propagate_corners = obj->tag_integers.items[0] != 0;
    return OSD_OK;
}

static osd_status read_creasing(osd_obj *obj) {
    uint32_t choice = 0;
    OSD_TRY(choose(obj, "chaikin normal uniform", &choice));
    obj->creasing = choice == 0 ? OSD_CREASING_CHAIKIN : OSD_CREASING_UNIFORM;
    return OSD_OK;
}

static osd_status read_triangles(osd_obj *obj) {
    uint32_t choice = 0;
    OSD_TRY(choose(obj, "smooth 2 catmark 0 1", &choice));
    obj->triangles = choice < 2 ? OSD_TRIANGLES_SMOOTH : OSD_TRIANGLES_CATMARK;
    return OSD_OK;
}

static osd_status read_scheme(osd_obj *obj) {
    uint32_t choice = 0;
    OSD_TRY(choose(obj, "catmark loop bilinear", &choice));
    obj->scheme = (osd_scheme)choice, obj->has_scheme = true;
    return OSD_OK;
}

/* ---- Hierarchical edits ---- */

/* Reads the path that starts at integer `*at`, and moves past it. */
static osd_status read_path(osd_obj *obj, bool has_element, uint32_t *at, osd_edit *edit) {
    const int64_t length = obj->tag_integers.items[(*at)++], least = has_element ? 2 : 1;
    if (length < least || length > obj->tag_integers.count - *at)
        return OSD_OBJ_FAIL(obj, "an edit's path has length %" PRId64 ", where %" PRId64 " to %u would fit", length,
                            least, obj->tag_integers.count - *at);
    *edit = (osd_edit){.level = (uint32_t)(length - least), .first_child = obj->edit_children.count};
    OSD_TRY(index_at(obj, (*at)++, &edit->face));
    for (uint32_t step = 0; step < edit->level; ++step) {
        uint32_t child = 0;
        OSD_TRY(index_at(obj, (*at)++, &child));
        OSD_OBJ_PUSH(obj, obj->edit_children, child);
    }
    return has_element ? index_at(obj, (*at)++, &edit->element) : OSD_OK;
}

static osd_status add_edit(osd_obj *obj, osd_edit edit, uint32_t *next_float) {
    edit.first_value = obj->edit_values.count;
    for (uint32_t i = 0; i < edit.width; ++i) {
        float value = 0;
        OSD_TRY(float_at(obj, (*next_float)++, &value));
        OSD_OBJ_PUSH(obj, obj->edit_values, value);
    }
    OSD_OBJ_PUSH(obj, obj->edits, edit);
    OSD_OBJ_PUSH(obj, obj->lines[OSD_ITEM_EDIT], obj->line);
    return OSD_OK;
}

static osd_status read_operation(const osd_obj *obj, const osd_word words[3], osd_edit_target sharpness,
                                 osd_edit *edit) {
    const bool is_value = sharpness == OSD_EDIT_VERTEX_SHARPNESS && osd_word_is(words[2], "value");
    edit->op = osd_word_is(words[0], "set")   ? OSD_EDIT_SET
               : osd_word_is(words[0], "add") ? OSD_EDIT_ADD
                                              : OSD_EDIT_SUBTRACT;
    edit->target = is_value ? OSD_EDIT_VERTEX_VALUE : sharpness;
    edit->width = is_value ? 3 : 1;
    if ((edit->op == OSD_EDIT_SUBTRACT && !osd_word_is(words[0], "subtract")) || !osd_word_is(words[1], "P") ||
        (!is_value && !osd_word_is(words[2], "sharpness")))
        return OSD_OBJ_FAIL(obj, "'%.*s %.*s %.*s' is not of the form 'set|add|subtract P %s'", OSD_SHOW(words[0]),
                            OSD_SHOW(words[1]), OSD_SHOW(words[2]),
                            sharpness == OSD_EDIT_VERTEX_SHARPNESS ? "value|sharpness" : "sharpness");
    return OSD_OK;
}

static osd_status read_element_edits(osd_obj *obj, osd_edit_target sharpness) {
    if (obj->tag_words.count == 0 || obj->tag_words.count % 3 != 0)
        return OSD_OBJ_FAIL(obj, "an edit takes words in threes, like 'add P value'");
    for (uint32_t at = 0, next_float = 0; at < obj->tag_integers.count;) {
        osd_edit edit;
        OSD_TRY(read_path(obj, true, &at, &edit));
        for (uint32_t word = 0; word < obj->tag_words.count; word += 3) {
            OSD_TRY(read_operation(obj, &obj->tag_words.items[word], sharpness, &edit));
            OSD_TRY(add_edit(obj, edit, &next_float));
        }
    }
    return OSD_OK;
}

static osd_status read_vertex_edits(osd_obj *obj) { return read_element_edits(obj, OSD_EDIT_VERTEX_SHARPNESS); }
static osd_status read_edge_edits(osd_obj *obj) { return read_element_edits(obj, OSD_EDIT_EDGE_SHARPNESS); }

static osd_status read_face_edits(osd_obj *obj) {
    if (obj->tag_words.count != 1 || !osd_word_is(obj->tag_words.items[0], "hole"))
        return OSD_OBJ_FAIL(obj, "a face edit takes the one word 'hole'");
    for (uint32_t at = 0, next_float = 0; at < obj->tag_integers.count;) {
        osd_edit edit;
        OSD_TRY(read_path(obj, false, &at, &edit));
        edit.target = OSD_EDIT_FACE_HOLE;
        OSD_TRY(add_edit(obj, edit, &next_float));
    }
    return OSD_OK;
}

osd_status osd_obj_tag(osd_obj *obj) {
    static const struct {
        const char *name;
        osd_status (*read)(osd_obj *obj);
    } tags[] = {
        {"crease", read_creases},
        {"corner", read_corners},
        {"hole", read_holes},
        {"interpolateboundary", read_boundary},
        {"facevaryinginterpolateboundary", read_uv_interpolation},
        {"facevaryingpropagatecorners", read_propagate_corners},
        {"creasemethod", read_creasing},
        {"smoothtriangles", read_triangles},
        {"scheme", read_scheme},
        {"vertexedit", read_vertex_edits},
        {"edgeedit", read_edge_edits},
        {"faceedit", read_face_edits},
    };
    osd_word name;
    if (!osd_text_word(&obj->text, &name)) return OSD_OBJ_FAIL(obj, "the tag has no name");
    for (size_t i = 0; i < OSD_COUNT_OF(tags); ++i) {
        if (!osd_word_is(name, tags[i].name)) continue;
        OSD_TRY(read_values(obj));
        return tags[i].read(obj);
    }
    osd_obj_note_unknown(obj, name);
    return OSD_OK;
}

static osd_status renumber_face(osd_obj *obj, uint32_t line, uint32_t *face) {
    const osd_index_list skipped = obj->skipped_faces;
    uint32_t before = 0; /* by bisection */
    for (uint32_t end = skipped.count; before < end;) {
        const uint32_t middle = (before + end) / 2;
        if (skipped.items[middle] < *face)
            before = middle + 1;
        else
            end = middle;
    }
    obj->line = line;
    if (before < skipped.count && skipped.items[before] == *face)
        return OSD_OBJ_FAIL(obj, "the tag is for face %u, counted from 0, which has fewer than 3 corners", *face);
    *face -= before;
    return OSD_OK;
}

osd_status osd_obj_finish_tags(osd_obj *obj) {
    for (uint32_t i = 0; i < obj->holes.count; ++i)
        OSD_TRY(renumber_face(obj, obj->lines[OSD_ITEM_HOLE].items[i], &obj->holes.items[i]));
    for (uint32_t i = 0; i < obj->edits.count; ++i)
        OSD_TRY(renumber_face(obj, obj->lines[OSD_ITEM_EDIT].items[i], &obj->edits.items[i].face));
    if (obj->propagate_corners && obj->uv_interpolation == OSD_UV_CORNERS_PLUS1)
        obj->uv_interpolation = OSD_UV_CORNERS_PLUS2;
    return OSD_OK;
}
