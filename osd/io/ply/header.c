#include "io/ply/ply.h"
#include "io/text/decimal.h"
#include "io/text/unicode.h"

#include <inttypes.h>

#define FAIL(text, ...) OSD_FAIL_AT(error, OSD_ERROR_INPUT, (text)->name, (text)->line, __VA_ARGS__)

bool osd_is_ply(const char *bytes, size_t size) {
    osd_text_start start;
    osd_text text = osd_text_peek(bytes, size, &start);
    osd_word word;
    return osd_text_any_word(&text, &word) && osd_word_is_any_case(word, "ply");
}

/* Takes the next line by itself, since a comment may end in a backslash and binary data may start with a line end. */
static osd_text take_line(osd_text *rest) {
    osd_text line = *rest;
    for (line.end = line.at; line.end < rest->end && *line.end != '\n' && *line.end != '\r';) ++line.end;
    rest->at = line.end + (line.end == rest->end                                           ? 0
                           : rest->end - line.end >= 2 && memcmp(line.end, "\r\n", 2) == 0 ? 2
                                                                                           : 1);
    ++rest->line;
    return line;
}

static osd_word next_word(osd_text *line) {
    osd_word word = {line->at, line->at};
    osd_text_word(line, &word);
    return word;
}

static osd_status read_type(const osd_text *line, osd_word word, osd_ply_type *out, osd_error *error) {
    static const char *const names[OSD_PLY_TYPES][2] = {
        {"char", "int8"},   {"uchar", "uint8"},   {"short", "int16"}, {"ushort", "uint16"}, {"int", "int32"},
        {"uint", "uint32"}, {"float", "float32"}, {"long", "int64"},  {"ulong", "uint64"},  {"double", "float64"}};
    for (*out = OSD_PLY_INT8; *out < OSD_PLY_TYPES; ++*out)
        if (osd_word_is_any_case(word, names[*out][0]) || osd_word_is_any_case(word, names[*out][1])) return OSD_OK;
    return FAIL(line, "'%.*s' is not a PLY type", OSD_SHOW(word));
}

static osd_status read_property(osd_text *line, osd_pool *pool, osd_ply_header *h, osd_error *error) {
    osd_ply_property property = {.count_type = OSD_PLY_TYPES};
    osd_word word = next_word(line);
    if (h->elements.count == 0) return FAIL(line, "a property comes before any element");
    if (osd_word_is(word, "list")) {
        OSD_TRY(read_type(line, next_word(line), &property.count_type, error));
        word = next_word(line);
    }
    OSD_TRY(read_type(line, word, &property.type, error));
    property.name = next_word(line);
    ++h->elements.items[h->elements.count - 1].property_count;
    return OSD_PUSH(pool, h->properties, property) ? OSD_OK : OSD_NO_MEMORY(error);
}

static osd_status read_element(osd_text *line, osd_pool *pool, osd_ply_header *h, osd_error *error) {
    osd_ply_element element = {.name = next_word(line), .first_property = h->properties.count};
    const osd_word word = next_word(line);
    int64_t count = 0;
    if (!osd_parse_integer(word.begin, word.end, &count) || count < 0)
        return FAIL(line, "'%.*s' is not a count of elements", OSD_SHOW(word));
    element.count = (uint64_t)count;
    return OSD_PUSH(pool, h->elements, element) ? OSD_OK : OSD_NO_MEMORY(error);
}

static osd_status read_format(osd_text *line, osd_ply_header *h, osd_error *error) {
    const osd_word word = next_word(line);
    h->big_endian = osd_word_is(word, "binary_big_endian");
    h->binary = h->big_endian || osd_word_is(word, "binary_little_endian");
    return h->binary || osd_word_is(word, "ascii") ? OSD_OK : FAIL(line, "'%.*s' is not a PLY format", OSD_SHOW(word));
}

static osd_status check_counts(const osd_ply_header *h, osd_error *error) {
    uint64_t left = (uint64_t)(h->body.end - h->body.at) + !h->binary;
    for (uint32_t i = 0; i < h->elements.count; ++i) {
        const osd_ply_element *element = &h->elements.items[i];
        uint64_t least = 0;
        for (uint32_t k = 0; k < element->property_count; ++k) {
            const osd_ply_property *p = &h->properties.items[element->first_property + k];
            least += h->binary ? osd_ply_type_size(p->count_type != OSD_PLY_TYPES ? p->count_type : p->type) : 2;
        }
        if (least != 0 && element->count > left / least)
            return OSD_FAIL_AT(error, OSD_ERROR_INPUT, h->body.name, 0,
                               "the file is too short for the %" PRIu64 " '%.*s' elements that its header claims",
                               element->count, OSD_SHOW(element->name));
        left -= least * element->count;
    }
    return OSD_OK;
}

/* All the rest of the line, since a name may hold anything. */
static osd_word rest_of(const osd_text *line) {
    osd_word rest = {line->at, line->end};
    while (rest.begin < rest.end && (unsigned char)*rest.begin <= ' ') ++rest.begin;
    while (rest.begin < rest.end && (unsigned char)rest.end[-1] <= ' ') --rest.end;
    return rest;
}

/* "TextureFile NAME" is MeshLab's. "mtllib NAME" and "material 0 NAME" are ours, and so for objects and groups. */
static osd_status read_comment(osd_text *line, osd_pool *pool, osd_contents *out, osd_error *error) {
    static const char *const kinds[] = {"object", "group", "material"};
    const osd_word keyword = next_word(line);
    bool fits = true;
    if (osd_word_size(rest_of(line)) == 0) return OSD_OK;
    if (osd_word_is_any_case(keyword, "texturefile")) fits = OSD_PUSH(pool, out->texture_files, rest_of(line));
    if (osd_word_is(keyword, "mtllib")) fits = OSD_PUSH(pool, out->material_libraries, rest_of(line));
    for (size_t kind = 0; kind < OSD_COUNT_OF(kinds); ++kind) {
        if (!osd_word_is(keyword, kinds[kind])) continue;
        const osd_word number = next_word(line);
        int64_t index = 0;
        if (osd_parse_integer(number.begin, number.end, &index) && index == out->names[kind].count)
            fits = OSD_PUSH(pool, out->names[kind], rest_of(line));
    }
    return fits ? OSD_OK : OSD_NO_MEMORY(error);
}

static bool is_keyword(osd_word word) {
    static const char *const keywords[] = {"", "ply", "PLY", "format", "element", "property", "comment", "obj_info"};
    for (size_t i = 0; i < OSD_COUNT_OF(keywords); ++i)
        if (osd_word_is(word, keywords[i])) return true;
    return false;
}

osd_status osd_ply_header_read(const osd_source *source, osd_ply_header *out, osd_contents *contents) {
    osd_pool *pool = source->pool;
    osd_error *error = source->error;
    *out = (osd_ply_header){.body = {source->name, source->bytes, source->bytes + source->size, 1}};
    if (osd_is_utf16(source->bytes, source->size))
        OSD_TRY(osd_text_open(source->name, source->bytes, source->size, pool, &out->body, error));
    osd_line_tally strays = {0};
    while (out->body.at < out->body.end) {
        osd_text line = take_line(&out->body);
        const osd_word keyword = next_word(&line);
        if (osd_word_is(keyword, "end_header")) {
            osd_line_tally_warn(strays, pool->context, source->name, "a line that PLY headers do not have is left out");
            return check_counts(out, error);
        }
        if (osd_word_is(keyword, "format")) OSD_TRY(read_format(&line, out, error));
        if (osd_word_is(keyword, "element")) OSD_TRY(read_element(&line, pool, out, error));
        if (osd_word_is(keyword, "property")) OSD_TRY(read_property(&line, pool, out, error));
        if (osd_word_is(keyword, "comment")) OSD_TRY(read_comment(&line, pool, contents, error));
        if (!is_keyword(keyword)) osd_line_tally_add(&strays, line.line);
    }
    return OSD_FAIL_AT(error, OSD_ERROR_INPUT, source->name, 0, "the PLY header has no 'end_header'");
}
