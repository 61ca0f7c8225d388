/* Puts edits into an OBJ file's own text, so that comments, spellings and statements that we do not read all stay. */
#include "base/interner.h"
#include "io/obj/faces.h"
#include "io/reader/reader.h"
#include "io/text/decimal.h"
#include "io/text/words.h"
#include "io/writer/writer.h"

typedef enum hole_state { NO_HOLE, UNTAGGED_HOLE, TAGGED_HOLE } hole_state;

typedef struct amender {
    osd_writer writer; /* first, so that the contents can find the rest */
    const osd_mesh_desc *changes;
    osd_text text;
    const char *copied;  /* the text before this is written */
    osd_interner tagged; /* the pairs of vertices that get a tag; a corner is paired with OSD_NONE */
    const char *way;     /* from the output to the folder of the text */
    uint32_t vertex;
    osd_index_list holes; /* a hole_state for each face of the text, if the changes have holes */
} amender;

static osd_status skip(amender *a, const char *begin, const char *end) {
    const char *from = a->copied;
    a->copied = end;
    return osd_write_bytes(&a->writer, from, (size_t)(begin - from));
}

static osd_status amend_vertex(amender *a) {
    osd_word word;
    for (size_t i = 3 * (size_t)a->vertex;
         i < 3 * (size_t)a->vertex + 3 && a->vertex < a->changes->vertex_count && osd_text_word(&a->text, &word); ++i) {
        float old = 0;
        if (a->changes->double_positions != NULL && isfinite(a->changes->positions[i])) {
            char digits[OSD_COORDINATE_CHARS];
            const char *end = osd_print_coordinate(digits, a->changes->double_positions[i], a->changes->positions[i]);
            OSD_TRY(skip(a, word.begin, word.end));
            OSD_TRY(osd_write_bytes(&a->writer, digits, (size_t)(end - digits)));
            continue;
        }
        if (osd_parse_float(word.begin, word.end, &old) && old == a->changes->positions[i]) continue;
        OSD_TRY(skip(a, word.begin, word.end));
        OSD_TRY(osd_write_float(&a->writer, a->changes->positions[i]));
    }
    ++a->vertex;
    return OSD_OK;
}

static osd_status amend_library(amender *a) {
    const osd_word name = osd_text_rest(&a->text);
    if (*a->way == '\0') return OSD_OK;
    const char *copy = osd_word_keep(a->writer.pool, "", name);
    if (copy == NULL) return OSD_NO_MEMORY(a->writer.error);
    OSD_TRY(skip(a, name.begin, name.end));
    return osd_write_link(&a->writer, a->way, copy);
}

static uint32_t number_of(amender *a, uint32_t from, uint32_t to) {
    return osd_intern(&a->tagged, a->writer.pool, (const uint32_t[]){osd_min(from, to), osd_max(from, to)},
                      2 * sizeof from);
}

/* Up to the end of its last word, and its line if that ends there. */
static osd_status drop_statement(amender *a, osd_word keyword, const char *end) {
    if (end < a->text.end && *end == '\r') ++end;
    if (end < a->text.end && *end == '\n') ++end;
    return skip(a, keyword.begin, end);
}

/* Tags count the faces of fewer than three corners, which a mesh leaves out. */
static osd_status list_holes(amender *a) {
    osd_index_list kept = {0}; /* the text's number for each face of the mesh */
    osd_text text = a->text;
    do {
        osd_word word;
        uint32_t size = 0;
        if (!osd_text_word(&text, &word) || !osd_obj_is_face(word)) continue;
        while (size < 3 && osd_text_word(&text, &word)) ++size;
        if ((size == 3 && !OSD_PUSH(a->writer.pool, kept, a->holes.count)) ||
            !OSD_PUSH(a->writer.pool, a->holes, NO_HOLE))
            return OSD_NO_MEMORY(a->writer.error);
    } while (osd_text_next_statement(&text));
    for (const uint32_t *face = a->changes->holes; face < a->changes->holes + a->changes->hole_count; ++face) {
        if (*face >= kept.count)
            return OSD_FAIL_AT(a->writer.error, OSD_ERROR_INPUT, text.name, 0,
                               "face %u is a hole, but the text has %u faces", *face, kept.count);
        a->holes.items[kept.items[*face]] = UNTAGGED_HOLE;
    }
    return OSD_OK;
}

/* It stays if all of its faces are still holes. The text is at its counts. */
static osd_status amend_hole_tag(amender *a, osd_word keyword) {
    osd_word word = keyword;
    int64_t count = 0, face = 0;
    if (!osd_text_word(&a->text, &word)) return OSD_OK;
    const osd_word integers = osd_obj_split(&word);
    osd_parse_integer(integers.begin, integers.end, &count);
    for (uint32_t round = 0; round < 2; ++round) { /* to check, and then to mark */
        osd_text text = a->text;
        for (int64_t i = 0; i < count && osd_text_word(&text, &word); ++i) {
            const bool is_hole = osd_parse_integer(word.begin, word.end, &face) && face >= 0 && face < a->holes.count &&
                                 a->holes.items[face] != NO_HOLE;
            if (is_hole && round == 1) a->holes.items[face] = TAGGED_HOLE;
            if (is_hole) continue;
            const char *end = word.end;
            while (osd_text_word(&text, &word)) end = word.end;
            return drop_statement(a, keyword, end);
        }
    }
    return OSD_OK;
}

/* A tag with several elements stays, and is overruled by the later one. */
static osd_status drop_replaced_tag(amender *a, osd_word keyword, uint32_t changed) {
    osd_word words[6];
    if (!osd_text_word(&a->text, &words[0])) return OSD_OK;
    if (a->changes->holes != NULL && osd_word_is(words[0], "hole")) return amend_hole_tag(a, keyword);
    uint32_t count = 1;
    while (count < 6 && osd_text_word(&a->text, &words[count])) ++count;
    if (count == 3 && osd_word_is(words[0], "scheme") && a->changes->has_scheme != 0)
        return drop_statement(a, keyword, words[2].end);
    const bool crease = count == 5 && osd_word_is(words[0], "crease") && osd_word_is(words[1], "2/1/0");
    const bool corner = count == 4 && osd_word_is(words[0], "corner") && osd_word_is(words[1], "1/1/0");
    int64_t from = 0, to = OSD_NONE;
    if ((!crease && !corner) || !osd_parse_integer(words[2].begin, words[2].end, &from) ||
        (crease && !osd_parse_integer(words[3].begin, words[3].end, &to)))
        return OSD_OK;
    const uint32_t number = number_of(a, (uint32_t)from, (uint32_t)to);
    if (number == OSD_NONE) return OSD_NO_MEMORY(a->writer.error);
    return number < changed ? drop_statement(a, keyword, words[count - 1].end) : OSD_OK;
}

static osd_status add_tags(amender *a, const char *begin) {
    const char *first_end = memchr(begin, '\n', (size_t)(a->text.end - begin));
    const char *line_end = first_end != NULL && first_end != begin && first_end[-1] == '\r' ? "\r\n" : "\n";
    const osd_mesh_desc *d = a->changes;
    const bool open_line = begin != a->text.end && a->text.end[-1] != '\n' && a->text.end[-1] != '\r';
    bool adds_holes = false;
    for (uint32_t face = 0; face < a->holes.count; ++face) adds_holes |= a->holes.items[face] == UNTAGGED_HOLE;
    if (open_line && (adds_holes || d->crease_count + d->sharp_vertex_count != 0 || d->has_scheme != 0))
        OSD_TRY(osd_write_text(&a->writer, "%s%s", a->text.end[-1] == '\\' ? line_end : "", line_end));
    if (d->has_scheme != 0) OSD_TRY(osd_write_rules(&a->writer, d, true, line_end));
    for (uint32_t face = 0; face < a->holes.count; ++face)
        if (a->holes.items[face] == UNTAGGED_HOLE)
            OSD_TRY(osd_write_text(&a->writer, "t hole 1/0/0 %u%s", face, line_end));
    return osd_write_sharpness(&a->writer, d, line_end);
}

static osd_status amend(osd_writer *writer) {
    amender *a = (amender *)writer;
    const osd_mesh_desc *d = a->changes;
    const char *begin = a->copied = a->text.at;
    for (uint32_t i = 0; i < d->crease_count; ++i)
        if (number_of(a, d->creases[i].from, d->creases[i].to) == OSD_NONE) return OSD_NO_MEMORY(writer->error);
    for (uint32_t i = 0; i < d->sharp_vertex_count; ++i)
        if (number_of(a, d->sharp_vertices[i].vertex, OSD_NONE) == OSD_NONE) return OSD_NO_MEMORY(writer->error);
    OSD_TRY(osd_writer_way_to(writer, d->folder, &a->way));
    if (d->holes != NULL) OSD_TRY(list_holes(a));
    const uint32_t changed = a->tagged.entries.count;
    do {
        osd_word keyword;
        if (!osd_text_word(&a->text, &keyword)) continue;
        if (osd_word_is(keyword, "v")) OSD_TRY(amend_vertex(a));
        if (osd_word_is(keyword, "mtllib")) OSD_TRY(amend_library(a));
        if (osd_word_is(keyword, "t")) OSD_TRY(drop_replaced_tag(a, keyword, changed));
    } while (osd_text_next_statement(&a->text));
    if (a->vertex != d->vertex_count)
        return OSD_FAIL_AT(writer->error, OSD_ERROR_INPUT, a->text.name, 0,
                           "the text has %u vertices, and the changes %u", a->vertex, d->vertex_count);
    OSD_TRY(skip(a, a->text.end, a->text.end));
    return add_tags(a, begin);
}

osd_status osd_file_amend_obj(osd_context *context, const char *path, const char *text, size_t size,
                              const osd_mesh_desc *changes, osd_error *error) {
    OSD_REQUIRE(context, error);
    OSD_REQUIRE(path, error);
    OSD_REQUIRE(text, error);
    osd_mesh_desc d;
    OSD_TRY(OSD_STRUCT_READ(osd_mesh_desc, materials, &d, changes, error));
    OSD_REQUIRE(d.positions, error);
    if ((d.crease_count != 0 && d.creases == NULL) || (d.sharp_vertex_count != 0 && d.sharp_vertices == NULL))
        return OSD_FAIL(error, OSD_ERROR_INPUT, "creases or sharp_vertices is NULL, but its count is not 0");
    osd_pool pool = {.context = context};
    const osd_mesh_desc no_faces = {0};
    amender a = {.writer = {.mesh = &no_faces, .pool = &pool, .error = error}, .changes = &d};
    osd_status status = osd_text_open(path, text, size, &pool, &a.text, error);
    if (status == OSD_OK) status = osd_writer_run(&a.writer, path, amend);
    osd_pool_free(pool);
    return status;
}
