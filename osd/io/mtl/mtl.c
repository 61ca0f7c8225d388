#include "io/mtl/mtl.h"

#include "io/text/decimal.h"
#include "io/text/words.h"

#include <math.h>
#include <stdio.h>

enum { OTHER_MAPS_BYTES = 96 };

const osd_mtl_value osd_mtl_other_values[] = {{"Ka", {0, 1}}, {"Ks", {0, 0.5f}}, {"Ni", {1, 1.45f}}, {"Tf", {0, 1}},
                                              {"Ps", {0, 0}}, {"Pc", {0, 0}},    {"aniso", {0, 0}}};

typedef struct parser {
    osd_text text;
    osd_pool *pool;
    osd_mtl *current; /* NULL in a material that is not wanted */
    char *other_maps; /* of that one */
    bool has_roughness;
} parser;

static int lower_case(char c) { return c >= 'A' && c <= 'Z' ? c | 0x20 : c; }

/* Exporters differ in case. */
static bool starts_with(osd_word word, const char *prefix) {
    for (; *prefix != '\0'; ++prefix, ++word.begin)
        if (word.begin == word.end || lower_case(*word.begin) != lower_case(*prefix)) return false;
    return true;
}

static bool is(osd_word word, const char *keyword) {
    return osd_word_size(word) == strlen(keyword) && starts_with(word, keyword);
}

/* Takes up to `most` numbers, and gives their count. */
static uint32_t read_numbers(osd_text *text, uint32_t most, float *out) {
    uint32_t count = 0;
    osd_word word;
    for (osd_text ahead = *text; count < most && osd_text_word(&ahead, &word); *text = ahead, ++count)
        if (!osd_parse_float(word.begin, word.end, &out[count])) break;
    return count;
}

static bool read_colour(osd_text *text, float out[3]) {
    const uint32_t count = read_numbers(text, 3, out);
    for (uint32_t i = count; count != 0 && i < 3; ++i) out[i] = out[0]; /* one number is a grey */
    return count != 0;
}

/* Options such as "-s 1 1 1" and "-clamp on" come before the name, which may hold spaces. */
static bool read_map(parser *p, osd_mtl_map *map) {
    float scale[3] = {1, 1, 1}, offset[3] = {0}, unused[3];
    osd_word word, value;
    for (osd_text ahead = p->text; osd_text_word(&ahead, &word) && *word.begin == '-'; p->text = ahead) {
        if (read_numbers(&ahead, 3, is(word, "-s") ? scale : is(word, "-o") ? offset : unused) != 0) continue;
        if (!osd_text_word(&ahead, &value)) break; /* so that was the name */
        if (is(word, "-clamp")) map->clamps = is(value, "on");
    }
    osd_word name = osd_text_rest(&p->text);
    if (osd_word_size(name) >= 2 && *name.begin == '"' && name.end[-1] == '"') ++name.begin, --name.end;
    char *file = OSD_NEW_ZEROED(p->pool, char, osd_word_size(name) + 1);
    if (file == NULL) return false;
    memcpy(file, name.begin, osd_word_size(name));
    *map = (osd_mtl_map){*file != '\0' ? file : NULL, {scale[0], scale[1]}, {offset[0], offset[1]}, map->clamps};
    return true;
}

static bool note_other_map(parser *p, osd_word keyword) {
    if (p->other_maps == NULL && (p->other_maps = OSD_NEW_ZEROED(p->pool, char, OTHER_MAPS_BYTES)) == NULL)
        return false;
    const size_t used = strlen(p->other_maps);
    snprintf(p->other_maps + used, OTHER_MAPS_BYTES - used, "%s%.*s", used != 0 ? ", " : "", OSD_SHOW(keyword));
    p->current->other_maps = p->other_maps;
    return true;
}

/* An index of refraction of 1.5 is glTF's own. */
static void note_other_value(parser *p, osd_word keyword) {
    for (uint32_t i = 0; i < OSD_MTL_OTHER_VALUES; ++i) {
        const osd_mtl_value *known = &osd_mtl_other_values[i];
        float v[3];
        if (!is(keyword, known->keyword) || !read_colour(&p->text, v)) continue;
        const bool is_plain = v[0] == known->plain[0] || v[0] == known->plain[1] || (is(keyword, "ni") && v[0] == 1.5f);
        if (!is_plain || v[1] != v[0] || v[2] != v[0]) p->current->other_values |= 1u << i;
    }
}

static bool read_statement(parser *p, osd_word keyword) {
    static const char *const maps[OSD_MAP_KINDS] = {"map_kd", "norm", "map_ke", "map_d"};
    osd_mtl *m = p->current;
    for (uint32_t kind = 0; kind < OSD_MAP_KINDS; ++kind)
        if (is(keyword, maps[kind])) return read_map(p, &m->maps[kind]);
    if (starts_with(keyword, "map_") || is(keyword, "bump") || is(keyword, "disp") || is(keyword, "decal") ||
        is(keyword, "refl"))
        return note_other_map(p, keyword);
    if (is(keyword, "kd")) m->has_colour = read_colour(&p->text, m->colour);
    if (is(keyword, "ke")) read_colour(&p->text, m->emission);
    note_other_value(p, keyword);
    float number = 0;
    if (read_numbers(&p->text, 1, &number) == 0) return true;
    if (is(keyword, "d")) m->opacity = number;
    if (is(keyword, "tr") && number < 1) m->opacity = 1 - number; /* some exporters write Tr 1 for opaque */
    if (is(keyword, "pm")) m->metallic = number;
    if (is(keyword, "pr")) m->roughness = number, p->has_roughness = true;
    /* Blender writes a roughness r as the exponent Ns = 1000 (1 - r)^2. */
    if (is(keyword, "ns") && !p->has_roughness) m->roughness = 1 - sqrtf(fmaxf(number, 0) / 1000);
    return true;
}

static void start_material(parser *p, const osd_labels *names, osd_mtl *items) {
    const osd_word name = osd_text_rest(&p->text);
    *p = (parser){p->text, .pool = p->pool};
    for (size_t i = 0; p->current == NULL && i < names->name_count; ++i)
        if (items[i].library == NULL && osd_word_is(name, names->names[i])) p->current = &items[i];
    if (p->current != NULL) *p->current = (osd_mtl){p->text.name, .opacity = 1, .roughness = 1};
}

osd_status osd_mtl_parse(const char *library, const char *bytes, size_t size, const osd_labels *names, osd_pool *pool,
                         osd_mtl *items, osd_error *error) {
    parser p = {.pool = pool};
    OSD_TRY(osd_text_open(library, bytes, size, pool, &p.text, error));
    do {
        osd_word keyword;
        if (!osd_text_word(&p.text, &keyword)) continue;
        if (is(keyword, "newmtl"))
            start_material(&p, names, items);
        else if (p.current != NULL && !read_statement(&p, keyword))
            return OSD_NO_MEMORY(error);
    } while (osd_text_next_statement(&p.text));
    return OSD_OK;
}
