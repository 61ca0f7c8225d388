#include "io/text/json_tree.h"

#include "io/text/decimal.h"
#include "io/text/unicode.h"

#include <stdio.h>

typedef struct parser {
    const char *at, *end;
    osd_pool *pool;
    OSD_LIST(osd_json_value) open; /* the items so far of each array and object that is not yet closed */
    const char *fault;             /* stays NULL if memory runs out */
} parser;

static uint32_t line_at(osd_text text, const char *place) {
    uint32_t line = 1;
    for (const char *at = text.at; at < place; ++at)
        line += *at == '\n' || (*at == '\r' && (at + 1 == text.end || at[1] != '\n'));
    return line;
}

static bool fail(parser *p, const char *fault) {
    p->fault = p->at < p->end ? fault : "it ends too soon";
    return false;
}

/* Takes the next character if it is one of these. */
static bool take(parser *p, const char *choices) {
    if (p->at == p->end || *p->at == '\0' || strchr(choices, *p->at) == NULL) return false;
    ++p->at;
    return true;
}

static void skip_space(parser *p) {
    while (take(p, " \n\r\t")) continue;
}

static bool take_digits(parser *p) {
    const char *start = p->at;
    while (p->at < p->end && *p->at >= '0' && *p->at <= '9') ++p->at;
    return p->at != start;
}

static bool parse_scalar(parser *p) {
    static const char *const words[] = {"true", "false", "null"};
    for (size_t i = 0; i < OSD_COUNT_OF(words); ++i) {
        const size_t length = strlen(words[i]);
        if ((size_t)(p->end - p->at) >= length && memcmp(p->at, words[i], length) == 0) return p->at += length, true;
    }
    take(p, "-");
    bool is_number = take(p, "0") || take_digits(p);
    if (is_number && take(p, ".")) is_number = take_digits(p);
    if (is_number && take(p, "eE")) take(p, "+-"), is_number = take_digits(p);
    return is_number || fail(p, "a value is expected");
}

/* From after the opening quote to after the closing one. */
static bool parse_string(parser *p) {
    for (;;) {
        if (p->at == p->end || (unsigned char)*p->at < ' ')
            return fail(p, "a string holds a line end or a control character");
        const char c = *p->at++;
        if (c == '"') return true;
        if (c != '\\' || take(p, "\"\\/bfnrt")) continue;
        bool is_code = take(p, "u");
        for (uint32_t i = 0; i < 4; ++i) is_code = is_code && take(p, "0123456789abcdefABCDEF");
        if (!is_code) return fail(p, "a backslash starts no known escape");
    }
}

static bool parse_key(parser *p, osd_word *key) {
    skip_space(p);
    if (!take(p, "\"")) return fail(p, "a name in quotes is expected");
    key->begin = p->at;
    if (!parse_string(p)) return false;
    key->end = p->at - 1;
    skip_space(p);
    return take(p, ":") || fail(p, "a colon is expected");
}

static bool parse_value(parser *p, uint32_t depth, osd_json_value *out);

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
static bool parse_items(parser *p, uint32_t depth, bool has_keys, osd_json_value *out) {
    const uint32_t first = p->open.count;
    if (depth == OSD_JSON_MOST_DEPTH) return fail(p, "it is nested too deeply");
    skip_space(p);
    if (take(p, has_keys ? "}" : "]")) return true;
    do {
        osd_json_value item = {0};
        if ((has_keys && !parse_key(p, &item.key)) || !parse_value(p, depth + 1, &item) ||
            !OSD_PUSH(p->pool, p->open, item))
            return false;
    } while (take(p, ","));
    if (!take(p, has_keys ? "}" : "]")) return fail(p, "a comma or a closing bracket is expected");
    out->count = p->open.count - first, p->open.count = first;
    return (out->items = OSD_COPY(p->pool, osd_json_value, p->open.items + first, out->count)) != NULL;
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool parse_value(parser *p, uint32_t depth, osd_json_value *out) {
    skip_space(p);
    out->text.begin = p->at;
    const bool parsed = take(p, "{[")   ? parse_items(p, depth, p->at[-1] == '{', out)
                        : take(p, "\"") ? parse_string(p)
                                        : parse_scalar(p);
    out->text.end = p->at;
    if (parsed) skip_space(p);
    return parsed;
}

osd_status osd_json_parse(osd_text text, osd_pool *pool, osd_json_value *out, osd_error *error) {
    if (text.end - text.at >= 3 && memcmp(text.at, "\xEF\xBB\xBF", 3) == 0) text.at += 3;
    parser p = {text.at, text.end, .pool = pool};
    *out = (osd_json_value){0};
    const bool parsed = parse_value(&p, 0, out) && (p.at == p.end || fail(&p, "more text follows its end"));
    osd_pool_give_back(pool, p.open.items);
    if (parsed) return OSD_OK;
    if (p.fault == NULL) return OSD_NO_MEMORY(error);
    return OSD_FAIL_AT(error, OSD_ERROR_INPUT, text.name, line_at(text, p.at), "the JSON is damaged at byte %zu: %s",
                       (size_t)(p.at - text.at), p.fault);
}

/* ---- Looking things up ---- */

const osd_json_value *osd_json_member(const osd_json_value *object, const char *key) {
    const osd_word wanted = {key, key + strlen(key)};
    for (uint32_t i = 0; osd_json_is(object, '{') && i < object->count; ++i)
        if (osd_word_equals(object->items[i].key, wanted))
            return osd_json_is(&object->items[i], 'n') ? NULL : &object->items[i];
    return NULL;
}

osd_word osd_json_word(const osd_json_value *value) {
    static const char empty[] = "";
    return osd_json_is(value, '"') ? (osd_word){value->text.begin + 1, value->text.end - 1} : (osd_word){empty, empty};
}

/* One \uXXXX, or two that are a surrogate pair, go through the converter of UTF-16. Gives the end of what it wrote. */
static char *unescape_code(const char **at, const char *end, char *out) {
    char units[6] = "\xFE\xFF";
    for (size_t size = 2; size < sizeof units && end - *at >= 6 && memcmp(*at, "\\u", 2) == 0;) {
        for (size_t i = 2; i < 6; i += 2) units[size++] = (char)osd_hex_byte(*at + i);
        *at += 6;
        bool whole = false;
        char *after = osd_utf16_convert(units, size, out, &whole);
        if (whole && *out != '\0') return after;
        if (((unsigned char)units[2] & 0xFC) != 0xD8) break; /* it leads no pair */
    }
    *out = '?';
    return out + 1;
}

char *osd_json_text(const osd_json_value *value, osd_pool *pool) {
    static const char escapes[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const osd_word word = osd_json_word(value);
    char *text = OSD_NEW(pool, char, osd_word_size(word) + 1), *out = text;
    if (text == NULL) return NULL;
    for (const char *at = word.begin; at < word.end;) {
        if (*at != '\\')
            *out++ = *at++;
        else if (at[1] == 'u')
            out = unescape_code(&at, word.end, out);
        else
            *out++ = meanings[strchr(escapes, at[1]) - escapes], at += 2;
    }
    *out = '\0';
    return text;
}

uint32_t osd_json_locate(const osd_json_value *root, osd_text text, const osd_json_value *value, char *out,
                         size_t room) {
    *out = '\0';
    for (const osd_json_value *parent = root; parent != value && parent->count != 0;) {
        const osd_json_value *child = parent->items;
        while (child + 1 < parent->items + parent->count && child->text.end <= value->text.begin) ++child;
        const size_t used = strlen(out);
        if (osd_json_is(parent, '['))
            snprintf(out + used, room - used, "[%u]", (uint32_t)(child - parent->items));
        else
            snprintf(out + used, room - used, "%s%.*s", used != 0 ? "." : "", OSD_SHOW(child->key));
        parent = child;
    }
    return line_at(text, value->text.begin);
}

/* ---- Copying ---- */

void osd_json_separate(osd_json *json) {
    if (json->text.count != 0 && strchr("{[", json->text.items[json->text.count - 1]) == NULL) osd_json_add(json, ",");
}

void osd_json_copy(osd_json *json, const osd_json_value *value) {
    const char *begin = value->key.begin != NULL ? value->key.begin - 1 : value->text.begin;
    osd_json_separate(json);
    osd_json_bytes(json, begin, (size_t)(value->text.end - begin));
}

void osd_json_open_copy(osd_json *json, const osd_json_value *object, const char *const *skipped) {
    osd_json_add(json, "{");
    for (uint32_t i = 0; osd_json_is(object, '{') && i < object->count; ++i) {
        const char *const *key = skipped;
        while (*key != NULL && !osd_word_is(object->items[i].key, *key)) ++key;
        if (*key == NULL) osd_json_copy(json, &object->items[i]);
    }
}
