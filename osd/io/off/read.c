/* The keyword [ST][C][N][4][n]OFF, the counts, a line for each vertex, and then one for each face. */
#include "io/off/off.h"
#include "io/text/decimal.h"

#include <math.h>

/* What a vertex has besides its position, in the order of the keyword's letters. */
typedef struct keyword {
    bool has_uvs, has_colours, has_normals, is_homogeneous, has_dimension;
} keyword;

enum { MOST_VERTEX_VALUES = 4 + 3 + 4 + 2, MOST_FACE_VALUES = 4 };

typedef struct reader {
    const osd_source *source;
    osd_contents *out;
    osd_text text;
    keyword keyword;
    osd_line_tally long_lines, colour_indices;
} reader;

#define FAIL(r, ...) OSD_FAIL_AT((r)->source->error, OSD_ERROR_INPUT, (r)->text.name, (r)->text.line, __VA_ARGS__)

static bool take(osd_word *word, const char *letters) {
    const bool starts_so =
        osd_word_size(*word) >= strlen(letters) && memcmp(word->begin, letters, strlen(letters)) == 0;
    word->begin += starts_so ? strlen(letters) : 0;
    return starts_so;
}

/* Some tools write NCOFF for CNOFF. In ModelNet's files the first count follows the keyword with no space. */
static bool read_keyword(osd_text *text, keyword *out) {
    osd_word word;
    if (!osd_text_any_word(text, &word)) return false;
    out->has_uvs = take(&word, "ST"), out->has_colours = take(&word, "C"), out->has_normals = take(&word, "N");
    out->has_colours = out->has_colours || take(&word, "C");
    out->is_homogeneous = take(&word, "4"), out->has_dimension = take(&word, "n");
    if (!take(&word, "OFF") && !take(&word, "off")) return false;
    text->at = word.begin;
    return word.begin == word.end || (*word.begin >= '0' && *word.begin <= '9');
}

bool osd_is_off(const char *bytes, size_t size) {
    osd_text_start start;
    osd_text text = osd_text_peek(bytes, size, &start);
    return read_keyword(&text, &(keyword){0});
}

static osd_status read_integer(reader *r, const char *noun, uint32_t *out) {
    osd_word word;
    int64_t value = 0;
    if (!osd_text_any_word(&r->text, &word)) return FAIL(r, "the file ends where %s should be", noun);
    if (!osd_parse_integer(word.begin, word.end, &value) || value < 0 || value > UINT32_MAX)
        return FAIL(r, "'%.*s' is not %s", OSD_SHOW(word), noun);
    *out = (uint32_t)value;
    return OSD_OK;
}

/* The rest of the line. `*count` is how many values it has, of which the first `room` are kept. */
static osd_status read_values(reader *r, double *values, uint32_t room, uint32_t *count) {
    osd_word word;
    for (*count = 0; *count <= room && osd_text_word(&r->text, &word); ++*count)
        if (*count < room && !osd_word_to_number(word, &values[*count]))
            return FAIL(r, "'%.*s' is not a number", OSD_SHOW(word));
    return OSD_OK;
}

/* NaN marks the values of an item that has none. */
static bool pad(reader *r, osd_float_list *list, uint64_t count) {
    return osd_floats_pad(r->source->pool, list, count, NAN);
}

static bool put(reader *r, osd_float_list *list, uint32_t index, const double *values, uint32_t width) {
    if (!pad(r, list, (uint64_t)index * width)) return false;
    for (uint32_t c = 0; c < width; ++c)
        if (!OSD_PUSH(r->source->pool, *list, (float)values[c])) return false;
    return true;
}

/* A position, a normal, a colour with or without alpha, and a UV. */
static osd_status read_vertex(reader *r, uint32_t vertex) {
    const keyword k = r->keyword;
    osd_contents *out = r->out;
    double values[MOST_VERTEX_VALUES] = {0};
    uint32_t count = 0;
    do {
        if (!osd_text_next_statement(&r->text)) return FAIL(r, "the file ends where vertex %u should be", vertex);
        OSD_TRY(read_values(r, values, MOST_VERTEX_VALUES, &count));
    } while (count == 0);
    const uint32_t normal = 3u + k.is_homogeneous, colour = normal + 3u * k.has_normals;
    const uint32_t least = colour + 3u * k.has_colours + 2u * k.has_uvs;
    if (count < least) return FAIL(r, "%u values are too few; a vertex needs %u", count, least);
    const bool has_alpha = k.has_colours && count > least;
    if (count > least + has_alpha) osd_line_tally_add(&r->long_lines, r->text.line);
    for (uint32_t c = 0; k.is_homogeneous && c < 3; ++c)
        values[c] = values[3] != 0 ? values[c] / values[3] : (double)NAN;
    if (!osd_contents_add_point(out, r->source->pool, values) ||
        !OSD_PUSH(r->source->pool, out->vertex_lines, r->text.line) ||
        (k.has_normals && !put(r, &out->normals, vertex, values + normal, 3)) ||
        (k.has_colours && !put(r, &out->colours, vertex, values + colour, 3)) ||
        (has_alpha && !put(r, &out->alphas, vertex, values + colour + 3, 1)) ||
        (k.has_uvs && !put(r, &out->vertex_uvs, vertex, values + least + has_alpha - 2, 2)))
        return OSD_NO_MEMORY(r->source->error);
    return OSD_OK;
}

/* Its size, its vertices, and then maybe a colour, or an index into a colour map that is not in the file. */
static osd_status read_face(reader *r, uint32_t face) {
    osd_pool *pool = r->source->pool;
    osd_contents *out = r->out;
    uint32_t size = 0, vertex = 0, count = 0;
    osd_text_next_statement(&r->text);
    OSD_TRY(read_integer(r, "a face's count of corners", &size));
    if (!OSD_PUSH(pool, out->face_sizes, size) || !OSD_PUSH(pool, out->face_lines, r->text.line))
        return OSD_NO_MEMORY(r->source->error);
    for (uint32_t i = 0; i < size; ++i) {
        OSD_TRY(read_integer(r, "a vertex's index", &vertex));
        if (!OSD_PUSH(pool, out->face_vertices, vertex)) return OSD_NO_MEMORY(r->source->error);
    }
    double colour[MOST_FACE_VALUES] = {0};
    OSD_TRY(read_values(r, colour, MOST_FACE_VALUES, &count));
    if (count == 1) osd_line_tally_add(&r->colour_indices, r->text.line);
    if (count == 2 || count > MOST_FACE_VALUES) osd_line_tally_add(&r->long_lines, r->text.line);
    if ((count >= 3 && !put(r, &out->face_colours, face, colour, 3)) ||
        (count >= 4 && !put(r, &out->face_alphas, face, colour + 3, 1)))
        return OSD_NO_MEMORY(r->source->error);
    return OSD_OK;
}

/* The third count, of edges, is never used, and some files lack it. */
static osd_status read_header(reader *r, uint32_t *vertex_count, uint32_t *face_count) {
    const osd_source *s = r->source;
    osd_text_start start;
    osd_text first = osd_text_peek(s->bytes, s->size, &start);
    osd_word word;
    if (read_keyword(&first, &r->keyword) && osd_text_word(&first, &word) && osd_word_is_any_case(word, "binary"))
        return OSD_FAIL_AT(s->error, OSD_ERROR_INPUT, s->name, first.line,
                           "binary OFF cannot be read; save it as text, or as PLY");
    OSD_TRY(osd_text_open(s->name, s->bytes, s->size, s->pool, &r->text, s->error));
    read_keyword(&r->text, &r->keyword);
    uint32_t dimension = 3;
    if (r->keyword.has_dimension) OSD_TRY(read_integer(r, "a dimension", &dimension));
    if (dimension != 3) return FAIL(r, "the vertices have %u dimensions, not 3", dimension);
    OSD_TRY(read_integer(r, "a count of vertices", vertex_count));
    OSD_TRY(read_integer(r, "a count of faces", face_count));
    /* "0 0 0" and "0", with their line ends, are the shortest that there are. */
    if (6ull * *vertex_count + 2ull * *face_count > (uint64_t)(r->text.end - r->text.at))
        return FAIL(r, "the file is too short for the %u vertices and %u faces that it claims", *vertex_count,
                    *face_count);
    return osd_contents_admit(s, *vertex_count);
}

/* Those without are white, and opaque. */
static bool finish_colours(reader *r, osd_float_list *colours, osd_float_list *alphas, uint32_t count) {
    if ((colours->count != 0 && !pad(r, colours, 3ull * count)) || (alphas->count != 0 && !pad(r, alphas, count)))
        return false;
    osd_colours_normalise(*colours), osd_colours_normalise(*alphas);
    return true;
}

osd_status osd_off_read(const osd_source *source, osd_contents *out) {
    reader r = {source, .out = out};
    uint32_t vertex_count = 0, face_count = 0;
    *out = (osd_contents){0};
    OSD_TRY(read_header(&r, &vertex_count, &face_count));
    for (uint64_t i = 0; i < (uint64_t)vertex_count + face_count; ++i) {
        if (!osd_source_goes_on(source, i, (size_t)(r.text.end - r.text.at))) return OSD_CANCELLED(source->error);
        OSD_TRY(i < vertex_count ? read_vertex(&r, (uint32_t)i) : read_face(&r, (uint32_t)(i - vertex_count)));
    }
    if (!finish_colours(&r, &out->colours, &out->alphas, vertex_count) ||
        !finish_colours(&r, &out->face_colours, &out->face_alphas, face_count))
        return OSD_NO_MEMORY(source->error);
    const osd_context *context = source->pool->context;
    osd_line_tally_warn(r.long_lines, context, source->name, "values that the keyword does not name are left out");
    osd_line_tally_warn(r.colour_indices, context, source->name, "the face's index into a colour map is left out");
    osd_word word;
    if (osd_text_next_statement(&r.text) && osd_text_any_word(&r.text, &word))
        osd_warn_at(context, source->name, r.text.line, "what follows the faces that the header counts is left out");
    return OSD_OK;
}
