/* Reads a scan. Unlike a cage it may have points that are not finite, and no faces, tags or names. */
#include "fit/scan.h"
#include "io/decimal.h"
#include "io/file.h"
#include "io/ply.h"

typedef struct reader {
    osd_pool pool;
    osd_text text;
    osd_ply_contents lists;
    osd_error *error;
} reader;

#define FAIL(r, ...) OSD_FAIL_AT((r)->error, OSD_ERROR_INPUT, (r)->text.name, (r)->text.line, __VA_ARGS__)

static bool parse_coordinate(osd_word word, float *out) {
    if (osd_word_size(word) >= 2 && *word.begin == '"' && word.end[-1] == '"') ++word.begin, --word.end;
    if (osd_parse_float(word.begin, word.end, out)) return true;
    *out = NAN;
    return osd_word_is_not_finite(word);
}

static osd_status add_point(reader *r, const osd_word *words, uint32_t count) {
    for (uint32_t i = 0; i < 3; ++i) {
        float value = 0;
        if (i == count) return FAIL(r, "%u coordinates are too few; a point needs 3", count);
        if (!parse_coordinate(words[i], &value)) return FAIL(r, "'%.*s' is not a number", OSD_SHOW(words[i]));
        if (!OSD_PUSH(&r->pool, r->lists.positions, value)) return OSD_NO_MEMORY(r->error);
    }
    return OSD_OK;
}

static uint32_t take_words(osd_text *text, osd_word words[3]) {
    uint32_t count = 0;
    while (count < 3 && osd_text_word(text, &words[count])) ++count;
    return count;
}

static osd_status read_face(reader *r) {
    const uint32_t seen = r->lists.positions.count / 3, line = r->text.line;
    uint32_t size = 0;
    for (osd_word word; osd_text_word(&r->text, &word); ++size) {
        const char *slash = memchr(word.begin, '/', osd_word_size(word));
        int64_t index = 0;
        if (!osd_parse_integer(word.begin, slash != NULL ? slash : word.end, &index) || index == 0 ||
            index < -(int64_t)seen || index > OSD_MAX_POINTS)
            return FAIL(r, "'%.*s' is not the index of a point", OSD_SHOW(word));
        if (!OSD_PUSH(&r->pool, r->lists.face_vertices, (uint32_t)(index < 0 ? seen + index : index - 1)))
            return OSD_NO_MEMORY(r->error);
    }
    return OSD_PUSH(&r->pool, r->lists.face_sizes, size) && OSD_PUSH(&r->pool, r->lists.face_lines, line)
               ? OSD_OK
               : OSD_NO_MEMORY(r->error);
}

static osd_status read_obj_line(reader *r) {
    osd_word keyword, words[3];
    if (!osd_text_word(&r->text, &keyword)) return OSD_OK;
    if (osd_word_is(keyword, "v")) return add_point(r, words, take_words(&r->text, words));
    return osd_word_is(keyword, "f") || osd_word_is(keyword, "fo") ? read_face(r) : OSD_OK;
}

/* Splits at spaces, at semicolons, and at commas: all of them, or those that end a word. */
static uint32_t take_fields(osd_text text, bool at_commas, osd_word fields[3]) {
    uint32_t count = 0;
    for (osd_word word; count < 3 && osd_text_word(&text, &word);)
        for (const char *at = word.begin; count < 3 && word.begin < word.end; ++at) {
            if (at != word.end && *at != ';' && !(*at == ',' && (at_commas || at + 1 == word.end))) continue;
            if (at != word.begin) fields[count++] = (osd_word){word.begin, at};
            word.begin = at == word.end ? at : at + 1;
        }
    return count;
}

/* Commas are decimal marks if that gives three numbers. Before the first point, titles and a count are passed over. */
static osd_status read_xyz_line(reader *r) {
    osd_word fields[3];
    float value = 0;
    uint32_t count = take_fields(r->text, false, fields);
    if (count < 3 || !parse_coordinate(fields[0], &value)) count = take_fields(r->text, true, fields);
    if (count == 0 || (r->lists.positions.count == 0 && (count == 1 || !parse_coordinate(fields[0], &value))))
        return OSD_OK;
    return add_point(r, fields, count);
}

/* It is OBJ unless a row of numbers comes before any vertex. */
static bool is_obj(osd_text text) {
    do {
        osd_word fields[3];
        float value = 0;
        const uint32_t count = take_fields(text, true, fields);
        if (count != 0 && osd_word_is(fields[0], "v")) return true;
        if (count > 1 && parse_coordinate(fields[0], &value)) return false;
    } while (osd_text_next_statement(&text));
    return false;
}

static osd_status read_text(reader *r, bool obj) {
    osd_progress progress = {r->pool.context, OSD_STAGE_READING, .to = 1};
    const char *begin = r->text.at;
    uint16_t lines = 0; /* a report each time that it wraps */
    do {
        if (lines++ == 0 && !osd_progress_at(&progress, (float)(r->text.at - begin) / (float)(r->text.end - begin + 1)))
            return OSD_CANCELLED(r->error);
        OSD_TRY(obj ? read_obj_line(r) : read_xyz_line(r));
    } while (osd_text_next_statement(&r->text));
    return OSD_OK;
}

static osd_status read_scan(reader *r, const char *path, osd_scan **out) {
    const char *bytes = NULL;
    size_t size = 0;
    bool obj = false;
    OSD_TRY(osd_file_read(path, &r->pool, &bytes, &size, r->error));
    if (osd_is_ply(bytes, size)) {
        OSD_TRY(osd_ply_read(path, bytes, size, &r->pool, &r->lists, r->error));
    } else {
        OSD_TRY(osd_text_open(path, bytes, size, &r->pool, &r->text, r->error));
        obj = is_obj(r->text);
        OSD_TRY(read_text(r, obj));
    }
    osd_pool_give_back(&r->pool, bytes);
    const osd_ply_contents *lists = &r->lists;
    const osd_scan_desc desc = {.face_count = lists->face_sizes.count,
                                .points = {lists->positions.items, lists->positions.count / 3, 3},
                                .face_sizes = lists->face_sizes.items,
                                .face_vertices = lists->face_vertices.items};
    return osd_scan_build(r->pool.context, &desc, path, lists->face_lines.items, obj, out, r->error);
}

osd_status osd_scan_read(osd_context *context, const char *path, osd_scan **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(context, error);
    OSD_REQUIRE(path, error);
    reader r = {.pool = {.context = context}, .error = error};
    const osd_status status = read_scan(&r, path, out);
    osd_pool_free(r.pool);
    return status;
}
