/* Reads a scan. Unlike a cage it may have points that are not finite, and no faces, tags or names. */
#include "fit/ptx.h"
#include "fit/scan.h"
#include "io/file/file.h"
#include "io/obj/faces.h"
#include "io/off/off.h"
#include "io/ply/ply.h"
#include "io/stl/stl.h"
#include "io/text/decimal.h"

#include <osd/prepare.h>

enum { MOST_FIELDS = 16 };

typedef struct reader {
    osd_pool pool;
    osd_text text;
    osd_contents lists;
    uint32_t columns[3];        /* of x, y and z in a table */
    uint32_t colour_columns[3]; /* of red, green and blue, if a title names them; otherwise 0 */
    bool has_titles;
    int64_t block_end; /* the count of points at which a PTS file's next block starts; -1 in any other table */
    osd_error *error;
} reader;

#define FAIL(r, ...) OSD_FAIL_AT((r)->error, OSD_ERROR_INPUT, (r)->text.name, (r)->text.line, __VA_ARGS__)

static bool parse_coordinate(osd_word word, double *out) {
    if (osd_word_size(word) >= 2 && *word.begin == '"' && word.end[-1] == '"') ++word.begin, --word.end;
    return osd_word_to_number(word, out);
}

static osd_status add_point(reader *r, const osd_word *words, uint32_t count) {
    double position[3];
    for (uint32_t i = 0; i < 3; ++i) {
        if (i == count) return FAIL(r, "%u coordinates are too few; a point needs 3", count);
        if (!parse_coordinate(words[i], &position[i])) return FAIL(r, "'%.*s' is not a number", OSD_SHOW(words[i]));
    }
    return osd_contents_add_point(&r->lists, &r->pool, position) ? OSD_OK : OSD_NO_MEMORY(r->error);
}

/* For the point that was just added. A scan has colours only if every point has, so this gives up at the first that
 * lacks one. Normals in the same columns soon have a negative number. */
static osd_status add_colour(reader *r, const osd_word *words, uint32_t count) {
    if (count < 3 || r->lists.colours.count + 3 != r->lists.positions.count) return OSD_OK;
    for (uint32_t i = 0; i < 3; ++i) {
        double value = 0;
        if (!parse_coordinate(words[i], &value) || !(value >= 0 && value <= 255)) break;
        if (!OSD_PUSH(&r->pool, r->lists.colours, (float)value)) return OSD_NO_MEMORY(r->error);
    }
    return OSD_OK;
}

static uint32_t take_words(osd_text *text, osd_word words[3]) {
    uint32_t count = 0;
    while (count < 3 && osd_text_word(text, &words[count])) ++count;
    return count;
}

static osd_status read_obj_line(reader *r) {
    osd_word keyword, words[3];
    if (!osd_text_word(&r->text, &keyword)) return OSD_OK;
    if (osd_word_is(keyword, "v")) {
        OSD_TRY(add_point(r, words, take_words(&r->text, words)));
        return add_colour(r, words, take_words(&r->text, words));
    }
    const osd_obj_faces lists = {&r->lists.face_sizes, &r->lists.face_vertices, &r->lists.face_lines, .uvs = NULL};
    return osd_obj_is_face(keyword)
               ? osd_obj_read_face(&r->text, r->lists.positions.count / 3, 0, lists, &r->pool, r->error)
               : OSD_OK;
}

static osd_word trimmed(const osd_text *text, const char *begin, const char *end) {
    osd_text piece = {text->name, begin, end, 0};
    osd_word all = {begin, begin}, word;
    for (bool first = true; osd_text_word(&piece, &word); first = false)
        all = (osd_word){first ? word.begin : all.begin, word.end};
    return all;
}

static uint32_t split_at(const osd_text *text, osd_word line, char separator, osd_word fields[MOST_FIELDS]) {
    uint32_t count = 0;
    for (const char *end = line.begin; count < MOST_FIELDS && end != NULL; line.begin = end != NULL ? end + 1 : NULL) {
        end = memchr(line.begin, separator, osd_word_size(line));
        fields[count++] = trimmed(text, line.begin, end != NULL ? end : line.end);
    }
    return count;
}

/* Semicolons come first. Then spaces, unless the first word shows that its commas are not decimal marks. */
static uint32_t take_fields(osd_text text, osd_word fields[MOST_FIELDS]) {
    uint32_t count = 0, commas = 0;
    while (count < MOST_FIELDS && osd_text_word(&text, &fields[count])) ++count;
    if (count == 0) return 0;
    const osd_word line = {fields[0].begin, fields[count - 1].end};
    const char *semicolon = memchr(line.begin, ';', osd_word_size(line));
    if (semicolon != NULL && semicolon + 1 != line.end) return split_at(&text, line, ';', fields);
    fields[count - 1].end -= semicolon != NULL;
    for (const char *at = line.begin; at < fields[0].end; ++at)
        commas += *at != ',' ? 0 : at + 1 == fields[0].end ? 2 : 1;
    double value = 0;
    const bool has_commas = memchr(line.begin, ',', osd_word_size(line)) != NULL;
    const bool by_spaces =
        !has_commas || (count >= 3 && commas < 2 && *fields[1].begin != ',' && parse_coordinate(fields[0], &value));
    return by_spaces ? count : split_at(&text, line, ',', fields);
}

/* A title such as x, "X", //X or X (mm), for a name in lower case. */
static bool is_title(osd_word word, const char *name) {
    while (word.begin < word.end && (*word.begin == '"' || *word.begin == '/')) ++word.begin;
    const char *end = word.begin;
    while (end < word.end && strchr(" \"([", *end) == NULL) ++end;
    return osd_word_is_any_case((osd_word){word.begin, end}, name);
}

/* Before the first point, a line with fewer than two numbers is a title or a count, and may name the columns. */
static bool read_title(reader *r, const osd_word *fields, uint32_t count) {
    static const char *const titles[6][2] = {{"x", "x"},   {"y", "y"},     {"z", "z"},
                                             {"r", "red"}, {"g", "green"}, {"b", "blue"}};
    uint32_t numbers = 0, named = 0, columns[6] = {0};
    double value = 0;
    for (uint32_t i = count; i-- != 0;) {
        numbers += parse_coordinate(fields[i], &value);
        for (uint32_t k = 0; k < 6; ++k)
            if (is_title(fields[i], titles[k][0]) || is_title(fields[i], titles[k][1]))
                columns[k] = i, named |= 1u << k;
    }
    if ((named & 7) == 7) memcpy(r->columns, columns, sizeof r->columns), r->has_titles = true;
    if (named == 63) memcpy(r->colour_columns, columns + 3, sizeof r->colour_columns);
    return numbers < 2 || (count - numbers > 1 && !parse_coordinate(fields[0], &value) && r->columns[0] == 0);
}

/* A PTS file has blocks of points, each after its count. */
static bool read_count(reader *r, osd_word word) {
    const int64_t points = r->lists.positions.count / 3;
    int64_t count = 0;
    if ((points != 0 && points != r->block_end) || !osd_parse_integer(word.begin, word.end, &count) || count < 0)
        return false;
    r->block_end = points + count;
    return true;
}

static osd_status read_xyz_line(reader *r) {
    osd_word fields[MOST_FIELDS], chosen[3];
    uint32_t count = take_fields(r->text, fields), found = 0;
    while (count != 0 && osd_word_size(fields[count - 1]) == 0) --count;
    if (count == 1 && read_count(r, fields[0])) return OSD_OK;
    if (count == 0 || (r->lists.positions.count == 0 && read_title(r, fields, count))) return OSD_OK;
    for (; found < 3 && r->columns[found] < count; ++found) chosen[found] = fields[r->columns[found]];
    OSD_TRY(add_point(r, chosen, found));
    if (r->has_titles && r->colour_columns[0] == r->colour_columns[1]) return OSD_OK;
    /* Without titles, colours follow the point, or an intensity as in PTS; normals may follow them. */
    for (found = 0; found < 3; ++found) {
        const uint32_t column = r->has_titles ? r->colour_columns[found] : (count % 3 == 1 ? 4u : 3u) + found;
        if (column >= count) break;
        chosen[found] = fields[column];
    }
    return add_colour(r, chosen, found);
}

/* It is OBJ unless a row of numbers comes before any vertex. */
static bool is_obj(osd_text text) {
    do {
        osd_text own = text;
        osd_word fields[MOST_FIELDS];
        double value = 0;
        if (osd_text_word(&own, fields) && osd_word_is(fields[0], "v")) return true;
        if (take_fields(text, fields) > 1 && parse_coordinate(fields[0], &value)) return false;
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

/* NULL for OBJ and tables, which have no mark of their own. */
static osd_contents_reader *reader_for(const osd_source *s) {
    if (osd_is_stl(s->bytes, s->size) || osd_is_damaged_stl(s->name, s->bytes, s->size)) return osd_stl_read;
    if (osd_is_ply(s->bytes, s->size)) return osd_ply_read;
    if (osd_is_off(s->bytes, s->size)) return osd_off_read;
    return osd_is_ptx(s->bytes, s->size) ? osd_ptx_read : NULL;
}

bool osd_scan_is_gltf(const char *path) { return osd_name_ends_in(path, ".glb") || osd_name_ends_in(path, ".gltf"); }

/* Only the core reads glTF. */
static osd_status read_gltf(const osd_source *s, osd_scan **out) {
    const osd_prepare_desc as_it_is = {sizeof as_it_is, OSD_WELD_OFF, .ignore_normals = 1, .ignore_looks = 1};
    osd_mesh_desc d = {.struct_size = sizeof d};
    osd_mesh *mesh = NULL;
    OSD_TRY(osd_mesh_read_prepared(s->pool->context, s->name, &as_it_is, &mesh, s->error));
    osd_mesh_describe(mesh, &d, NULL);
    const osd_scan_desc desc = {.face_count = d.face_count,
                                .points = {d.positions, d.vertex_count, 3},
                                .face_sizes = d.face_sizes,
                                .face_vertices = d.face_vertices,
                                .colours = d.colours};
    const osd_status status = osd_scan_build(s->pool->context, &desc, s->name, NULL, 0, out, s->error);
    osd_mesh_destroy(mesh);
    return status;
}

static osd_status read_scan(reader *r, const char *path, osd_scan **out) {
    const char *bytes = NULL;
    size_t size = 0;
    bool obj = false;
    if (osd_scan_is_gltf(path)) return read_gltf(&(osd_source){path, .pool = &r->pool, .error = r->error}, out);
    OSD_TRY(osd_file_read(path, &r->pool, &bytes, &size, r->error));
    const osd_source source = {path, bytes, size, &r->pool, r->error};
    osd_contents_reader *read = reader_for(&source);
    if (read != NULL) {
        OSD_TRY(read(&source, &r->lists));
    } else {
        OSD_TRY(osd_refuse_foreign(&source));
        OSD_TRY(osd_text_open(path, bytes, size, &r->pool, &r->text, r->error));
        obj = is_obj(r->text);
        OSD_TRY(read_text(r, obj));
        osd_colours_normalise(r->lists.colours);
    }
    osd_pool_give_back(&r->pool, bytes);
    osd_contents *lists = &r->lists;
    if (lists->remainders.count != 0 && !osd_floats_pad(&r->pool, &lists->remainders, lists->positions.count, 0))
        return OSD_NO_MEMORY(r->error);
    const osd_scan_desc desc = {.face_count = lists->face_sizes.count,
                                .points = {lists->positions.items, lists->positions.count / 3, 3},
                                .face_sizes = lists->face_sizes.items,
                                .face_vertices = lists->face_vertices.items,
                                .colours = lists->colours.count == lists->positions.count ? lists->colours.items : NULL,
                                .remainders = lists->remainders.items};
    return osd_scan_build(r->pool.context, &desc, path, lists->face_lines.items, obj, out, r->error);
}

osd_status osd_scan_read(osd_context *context, const char *path, osd_scan **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(context, error);
    OSD_REQUIRE(path, error);
    reader r = {.pool = {.context = context}, .columns = {0, 1, 2}, .block_end = -1, .error = error};
    const osd_status status = read_scan(&r, path, out);
    osd_pool_free(r.pool);
    return status;
}
