#include "io/text/words.h"

#include "io/text/decimal.h"
#include "io/text/unicode.h"

#include <math.h>

static bool is_line_end(char c) { return c == '\n' || c == '\r'; }

/* The bytes of white space at `at`. A no-break space comes with text pasted from a page, a byte-order mark with files
 * joined end to end, and Ctrl-Z with DOS. */
static inline size_t space_at(const osd_text *text, const char *at) {
    const unsigned char c = (unsigned char)*at;
    if (c <= ' ') return c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == 0x1A;
    if (c == 0xC2) return text->end - at >= 2 && (unsigned char)at[1] == 0xA0 ? 2 : 0;
    return c == 0xEF && text->end - at >= 3 && memcmp(at, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

static const char *skip_space(const osd_text *text, const char *at) {
    for (size_t size = 0; at < text->end && (size = space_at(text, at)) != 0;) at += size;
    return at;
}

static bool is_continuation(const osd_text *text, const char *at) {
    if (*at != '\\') return false;
    at = skip_space(text, at + 1);
    return at == text->end || is_line_end(*at) || *at == '#';
}

static void skip_line(osd_text *text) {
    while (text->at < text->end && !is_line_end(*text->at)) ++text->at;
    if (text->at == text->end) return;
    /* CR CR LF is what a second conversion to CR LF leaves. */
    const char *after = text->at;
    while (after < text->end && after < text->at + 2 && *after == '\r') ++after;
    text->at = after < text->end && *after == '\n' ? after + 1 : text->at + 1;
    if (text->line != UINT32_MAX) ++text->line;
}

bool osd_text_word(osd_text *text, osd_word *out) {
    for (;;) {
        text->at = skip_space(text, text->at);
        if (text->at == text->end || is_line_end(*text->at) || *text->at == '#') return false;
        if (!is_continuation(text, text->at)) break;
        skip_line(text);
    }
    const char *at = out->begin = text->at;
    while (at < text->end && !is_line_end(*at) && *at != '#' && space_at(text, at) == 0 && !is_continuation(text, at))
        ++at;
    out->end = text->at = at;
    return true;
}

osd_word osd_text_rest(osd_text *text) {
    osd_word rest = {text->at, text->at}, word;
    for (bool first = true; osd_text_word(text, &word); first = false) {
        if (first) rest.begin = word.begin;
        /* 3ds Max names its materials "Material #25". */
        const char *at = skip_space(text, text->at);
        const bool numbered = text->end - at >= 2 && at[0] == '#' && at[1] >= '0' && at[1] <= '9';
        if (numbered) text->at = at;
        while (text->at < text->end && !is_line_end(*text->at) && space_at(text, text->at) == 0 &&
               !is_continuation(text, text->at))
            ++text->at;
        rest.end = text->at;
        at = skip_space(text, text->at);
        if (at < text->end && is_continuation(text, at)) break; /* a name is one piece of the text */
    }
    return rest;
}

bool osd_text_next_statement(osd_text *text) {
    for (osd_word word; osd_text_word(text, &word);) continue;
    skip_line(text);
    return text->at < text->end;
}

bool osd_text_any_word(osd_text *text, osd_word *out) {
    while (!osd_text_word(text, out))
        if (!osd_text_next_statement(text)) return false;
    return true;
}

osd_text osd_text_peek(const char *bytes, size_t size, osd_text_start *room) {
    const size_t most = sizeof room->bytes / 3 * 2; /* see osd_utf8_room */
    bool whole = false;
    if (!osd_is_utf16(bytes, size)) return (osd_text){NULL, bytes, bytes + size, 1};
    return (osd_text){NULL, room->bytes, osd_utf16_convert(bytes, size < most ? size : most, room->bytes, &whole), 1};
}

static osd_status convert_utf16(osd_text *text, osd_pool *pool, osd_error *error) {
    const size_t size = (size_t)(text->end - text->at);
    char *converted = OSD_NEW(pool, char, osd_utf8_room(size));
    if (converted == NULL) return OSD_NO_MEMORY(error);
    bool whole = false;
    text->end = osd_utf16_convert(text->at, size, converted, &whole);
    text->at = converted;
    return whole ? OSD_OK : OSD_FAIL_AT(error, OSD_ERROR_INPUT, text->name, 0, "the UTF-16 text is damaged");
}

osd_status osd_text_open(const char *name, const char *bytes, size_t size, osd_pool *pool, osd_text *out,
                         osd_error *error) {
    *out = (osd_text){name, bytes, bytes + size, 1};
    if (osd_is_utf16(bytes, size)) OSD_TRY(convert_utf16(out, pool, error));
    /* Some exporters write a C string's terminator too, and ZBrush ends a line after it. Anywhere else, a zero byte
     * means damage or another format. */
    const char *last = out->end;
    while (last > out->at && (is_line_end(last[-1]) || last[-1] == ' ')) --last;
    if (last > out->at && last[-1] == '\0') out->end = last - 1;
    const char *zero = memchr(out->at, 0, (size_t)(out->end - out->at));
    if (zero == NULL) return OSD_OK;
    for (out->end = zero; out->at < zero;) skip_line(out);
    return OSD_FAIL_AT(error, OSD_ERROR_INPUT, name, out->line, "a zero byte: this is not text, or it is damaged");
}

bool osd_word_is_not_finite(osd_word word) {
    static const char *const spellings[] = {"nan", "NaN", "NAN", "inf", "Inf", "INF"};
    const char *at = word.begin + (osd_word_size(word) != 0 && (*word.begin == '-' || *word.begin == '+'));
    for (size_t i = 0; i < OSD_COUNT_OF(spellings) && word.end - at >= 3; ++i)
        if (memcmp(at, spellings[i], 3) == 0) return true;
    bool has_exponent = false;
    for (const char *c = at; c < word.end; ++c) {
        if (strchr("0123456789.eE+", *c) == NULL) return false;
        has_exponent = has_exponent || ((*c == 'e' || *c == 'E') && c != at && c + 1 != word.end);
    }
    return has_exponent;
}

bool osd_word_to_number(osd_word word, double *out) {
    if (osd_parse_double(word.begin, word.end, out)) return true;
    *out = NAN;
    return osd_word_is_not_finite(word);
}

bool osd_word_is_any_case(osd_word word, const char *text) {
    for (; word.begin < word.end; ++word.begin, ++text)
        if (*text == '\0' ||
            (*word.begin >= 'A' && *word.begin <= 'Z' ? *word.begin - 'A' + 'a' : *word.begin) != *text)
            return false;
    return *text == '\0';
}
