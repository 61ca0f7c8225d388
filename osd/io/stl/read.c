#include "io/stl/stl.h"
#include "io/text/unicode.h"

#include <inttypes.h>

/* Little-endian. */
static uint32_t integer_at(const char *bytes, uint32_t size) {
    uint32_t value = 0;
    for (uint32_t i = 0; i < size; ++i) value |= (uint32_t)(unsigned char)bytes[i] << 8 * i;
    return value;
}

static uint64_t room_for_facets(size_t size) { return (size - OSD_STL_HEADER_BYTES) / OSD_STL_FACET_BYTES; }

/* Text would need 7 GB to pass for this. */
static bool fits_its_count(const char *bytes, size_t size) {
    return size >= OSD_STL_HEADER_BYTES && room_for_facets(size) == integer_at(bytes + OSD_STL_TITLE_BYTES, 4);
}

/* Its title may well start with "solid". But text has no zero byte, and any count below 2^24 has. */
static bool is_binary(const char *bytes, size_t size) {
    return fits_its_count(bytes, size) || (size >= OSD_STL_HEADER_BYTES && !osd_is_utf16(bytes, size) &&
                                           memchr(bytes + OSD_STL_TITLE_BYTES, 0, 4) != NULL);
}

bool osd_is_stl(const char *bytes, size_t size) {
    osd_text_start start;
    osd_text text = osd_text_peek(bytes, size, &start);
    osd_word word;
    if (fits_its_count(bytes, size)) return true;
    if (!osd_text_any_word(&text, &word) || !osd_word_is_any_case(word, "solid")) return false;
    for (uint32_t i = 0; i < 64 && osd_text_any_word(&text, &word); ++i) /* past its name */
        if (osd_word_is_any_case(word, "facet") || osd_word_is_any_case(word, "endsolid")) return true;
    return false;
}

bool osd_is_damaged_stl(const char *name, const char *bytes, size_t size) {
    return osd_name_ends_in(name, ".stl") && is_binary(bytes, size);
}

/* ---- Binary ---- */

/* The colour after "COLOR=" in the title, or NULL. */
static const char *title_colour(const char *bytes) {
    static const char key[] = "COLOR=";
    for (size_t at = 0; at + strlen(key) + 3 <= OSD_STL_TITLE_BYTES; ++at)
        if (memcmp(bytes + at, key, strlen(key)) == 0) return bytes + at + strlen(key);
    return NULL;
}

/* A facet's last two bytes may be a colour, with five bits a channel. Magics, which gives a default in the title, has
 * red lowest and sets the top bit for the default. VisCAM and SolidView have blue lowest, and set it for a colour. */
static bool add_colour(osd_contents *out, osd_pool *pool, uint32_t facet, uint32_t bits, const char *fallback) {
    const bool top = bits >> 15 != 0;
    if (fallback == NULL && !top) return true;
    if (!osd_floats_pad(pool, &out->face_colours, 3ull * facet, 1)) return false;
    for (uint32_t c = 0; c < 3; ++c) {
        const float own = (float)(bits >> 5 * (fallback != NULL ? c : 2 - c) & 31) / 31;
        if (!OSD_PUSH(pool, out->face_colours, fallback != NULL && top ? (float)(unsigned char)fallback[c] / 255 : own))
            return false;
    }
    return true;
}

static osd_status count_facets(const osd_source *s, uint32_t *out) {
    const uint64_t room = room_for_facets(s->size), claimed = integer_at(s->bytes + OSD_STL_TITLE_BYTES, 4);
    /* A writer that streams may never go back to fill in the count. */
    const uint64_t count = claimed == 0 && (s->size - OSD_STL_HEADER_BYTES) % OSD_STL_FACET_BYTES == 0 ? room : claimed;
    if (count > room)
        return OSD_FAIL_AT(s->error, OSD_ERROR_INPUT, s->name, 0,
                           "the binary STL file ends in facet %" PRIu64 ", but its header claims %" PRIu64, room,
                           count);
    if (count < room)
        osd_warn_at(s->pool->context, s->name, 0,
                    "what follows the %" PRIu64 " facets that the header counts is left out", count);
    *out = (uint32_t)count;
    return osd_contents_admit(s, 3 * count);
}

static osd_status read_binary(const osd_source *s, osd_contents *out) {
    uint32_t count = 0;
    OSD_TRY(count_facets(s, &count));
    if (!OSD_RESERVE(s->pool, out->positions, 9ull * count) ||
        !OSD_RESERVE(s->pool, out->face_vertices, 3ull * count) || !OSD_RESERVE(s->pool, out->face_sizes, count))
        return OSD_NO_MEMORY(s->error);
    const char *fallback = title_colour(s->bytes), *facet = s->bytes + OSD_STL_HEADER_BYTES;
    for (uint32_t i = 0; i < count; ++i, facet += OSD_STL_FACET_BYTES) {
        if (!osd_source_goes_on(s, i, (size_t)(count - i) * OSD_STL_FACET_BYTES)) return OSD_CANCELLED(s->error);
        for (uint32_t corner = 0; corner < 3; ++corner) {
            double position[3];
            for (size_t c = 0; c < 3; ++c) {
                float value = 0;
                memcpy(&value, &(uint32_t){integer_at(facet + 4 * (3 + 3 * (size_t)corner + c), 4)}, sizeof value);
                position[c] = (double)value;
            }
            if (!osd_contents_add_point(out, s->pool, position) ||
                !OSD_PUSH(s->pool, out->face_vertices, 3 * i + corner))
                return OSD_NO_MEMORY(s->error);
        }
        if (!OSD_PUSH(s->pool, out->face_sizes, 3) ||
            !add_colour(out, s->pool, i, integer_at(facet + OSD_STL_FACET_BYTES - 2, 2), fallback))
            return OSD_NO_MEMORY(s->error);
    }
    return OSD_OK;
}

/* ---- Text ---- */

typedef struct reader {
    const osd_source *source;
    osd_contents *out;
    osd_text text;
    uint32_t corners; /* of the facet so far */
    bool in_solid, in_facet;
    osd_line_tally colours;
} reader;

#define FAIL(r, ...) OSD_FAIL_AT((r)->source->error, OSD_ERROR_INPUT, (r)->text.name, (r)->text.line, __VA_ARGS__)

static osd_status read_vertex(reader *r) {
    osd_pool *pool = r->source->pool;
    const uint32_t vertex = r->out->positions.count / 3;
    double position[3];
    for (uint32_t c = 0; c < 3; ++c) {
        osd_word word;
        if (!osd_text_word(&r->text, &word)) return FAIL(r, "%u coordinates are too few; a vertex needs 3", c);
        if (!osd_word_to_number(word, &position[c])) return FAIL(r, "'%.*s' is not a number", OSD_SHOW(word));
    }
    OSD_TRY(osd_contents_admit(r->source, vertex + 1ull));
    ++r->corners, r->in_facet = true;
    if (!osd_contents_add_point(r->out, pool, position) || !OSD_PUSH(pool, r->out->vertex_lines, r->text.line) ||
        !OSD_PUSH(pool, r->out->face_vertices, vertex))
        return OSD_NO_MEMORY(r->source->error);
    return OSD_OK;
}

static osd_status end_facet(reader *r) {
    osd_pool *pool = r->source->pool;
    const uint32_t corners = r->corners;
    if (!r->in_facet) return OSD_OK;
    r->corners = 0, r->in_facet = false;
    if (!OSD_PUSH(pool, r->out->face_sizes, corners) || !OSD_PUSH(pool, r->out->face_lines, r->text.line) ||
        !OSD_PUSH(pool, r->out->face_objects, r->out->names[0].count - 1))
        return OSD_NO_MEMORY(r->source->error);
    return OSD_OK;
}

/* The rest of the line, or as much as comes before the next statement in a file that is all one line. */
static osd_word take_name(osd_text *text, const char *next, const char *after_next) {
    osd_word name = {text->at, text->at}, word, second;
    for (osd_text ahead = *text; osd_text_word(&ahead, &word); *text = ahead) {
        osd_text further = ahead;
        if (osd_word_is_any_case(word, next) && osd_text_word(&further, &second) &&
            osd_word_is_any_case(second, after_next))
            break;
        name = (osd_word){osd_word_size(name) != 0 ? name.begin : word.begin, word.end};
    }
    return name;
}

static osd_status read_statement(reader *r, osd_word word) {
    if (osd_word_is_any_case(word, "vertex")) return read_vertex(r);
    if (osd_word_is_any_case(word, "outer") || osd_word_is_any_case(word, "loop")) return OSD_OK;
    if (osd_word_is_any_case(word, "endloop") || osd_word_is_any_case(word, "endfacet")) return end_facet(r);
    const bool is_colour = osd_word_is_any_case(word, "color"), is_solid = osd_word_is_any_case(word, "solid");
    if (is_colour || osd_word_is_any_case(word, "normal")) { /* which the order of the vertices overrules */
        if (is_colour) osd_line_tally_add(&r->colours, r->text.line);
        take_name(&r->text, "outer", "loop");
        return OSD_OK;
    }
    if (!is_solid && !osd_word_is_any_case(word, "facet") && !osd_word_is_any_case(word, "endsolid"))
        return FAIL(r, "'%.*s' is not a word of STL", OSD_SHOW(word));
    if (r->in_facet) return FAIL(r, "the facet before this has no 'endfacet'");
    r->in_facet = osd_word_is_any_case(word, "facet");
    r->in_solid = is_solid || r->in_facet;
    if (r->in_facet) return OSD_OK;
    const osd_word name = take_name(&r->text, "facet", "normal");
    return !is_solid || OSD_PUSH(r->source->pool, r->out->names[0], name) ? OSD_OK : OSD_NO_MEMORY(r->source->error);
}

static osd_status read_text(const osd_source *s, osd_contents *out) {
    reader r = {s, .out = out};
    OSD_TRY(osd_text_open(s->name, s->bytes, s->size, s->pool, &r.text, s->error));
    osd_word word;
    for (uint64_t i = 0; osd_text_any_word(&r.text, &word); ++i) {
        if (!osd_source_goes_on(s, i, (size_t)(r.text.end - r.text.at))) return OSD_CANCELLED(s->error);
        OSD_TRY(read_statement(&r, word));
    }
    if (r.in_facet) return FAIL(&r, "the file ends inside a facet");
    if (r.in_solid)
        osd_warn_at(s->pool->context, s->name, r.text.line, "there is no 'endsolid', so the file may be cut short");
    osd_line_tally_warn(r.colours, s->pool->context, s->name, "the colour is left out");
    /* The name of a lone solid is the file's title. */
    if (out->names[0].count == 1) out->names[0].count = out->face_objects.count = 0;
    return OSD_OK;
}

osd_status osd_stl_read(const osd_source *source, osd_contents *out) {
    *out = (osd_contents){0};
    return is_binary(source->bytes, source->size) ? read_binary(source, out) : read_text(source, out);
}
