/* Colours in OBJ, which the format does not define: numbers after a position, or ZBrush's comments. */
#include "io/obj/obj.h"
#include "io/text/decimal.h"

static osd_status set_values(osd_obj *obj, osd_float_list *list, uint32_t vertex, const float *values, uint32_t width) {
    if (!osd_floats_pad(&obj->pool, list, (vertex + 1ull) * width, NAN)) return OSD_OBJ_NO_ROOM(obj);
    memcpy(list->items + (size_t)vertex * width, values, width * sizeof *values);
    return OSD_OK;
}

/* Three more numbers are a colour, and a fourth is its alpha. A single one is a weight, for rational curves. */
osd_status osd_obj_read_colour(osd_obj *obj) {
    const uint32_t vertex = obj->positions.count / 3 - 1;
    float values[5];
    uint32_t words = 0, numbers = 0;
    for (osd_word word; words < OSD_COUNT_OF(values) && osd_text_word(&obj->text, &word); ++words)
        numbers += numbers == words && osd_parse_float(word.begin, word.end, &values[words]);
    if (numbers >= 3) OSD_TRY(set_values(obj, &obj->colours, vertex, values, 3));
    if (numbers >= 4) OSD_TRY(set_values(obj, &obj->alphas, vertex, values + 3, 1));
    const uint32_t used = numbers >= 3 ? osd_min(numbers, 4) : numbers == 1 && values[0] == 1;
    if (words > used) osd_line_tally_add(&obj->losses[OSD_OBJ_VERTEX_VALUES], obj->line);
    return OSD_OK;
}

static bool parse_hex(const char *digits, uint32_t *out) {
    static const char all[] = "0123456789abcdef";
    *out = 0;
    for (uint32_t i = 0; i < 8; ++i) {
        const char *digit = strchr(all, digits[i] >= 'A' ? digits[i] | 32 : digits[i]);
        if (digit == NULL || *digit == '\0') return false;
        *out = *out << 4 | (uint32_t)(digit - all);
    }
    return true;
}

/* "#MRGB", and then eight hexadecimal digits for each vertex: its mask, red, green and blue. */
osd_status osd_obj_read_comment(osd_obj *obj) {
    static const char mark[] = "#MRGB";
    osd_text rest = obj->text;
    osd_word word;
    if ((size_t)(rest.end - rest.at) < strlen(mark) || memcmp(rest.at, mark, strlen(mark)) != 0) return OSD_OK;
    rest.at += strlen(mark);
    obj->line = rest.line;
    while (osd_text_word(&rest, &word))
        for (osd_obj_paint paint; osd_word_size(word) >= 8 && parse_hex(word.begin, &paint.mrgb); word.begin += 8) {
            paint.vertex = obj->next_painted++;
            if (obj->paints.count != 0 && paint.mrgb >> 24 != obj->paints.items[0].mrgb >> 24 &&
                obj->losses[OSD_OBJ_MASK].count == 0)
                osd_line_tally_add(&obj->losses[OSD_OBJ_MASK], obj->line);
            OSD_OBJ_PUSH(obj, obj->paints, paint);
        }
    return OSD_OK;
}

/* With a colour for every vertex, they simply follow in order. */
static osd_status apply_paints(osd_obj *obj) {
    const uint32_t vertex_count = obj->positions.count / 3;
    const bool are_all_painted = obj->paints.count == vertex_count;
    uint32_t spare = 0;
    for (uint32_t i = 0; i < obj->paints.count; ++i) {
        const uint32_t vertex = are_all_painted ? i : obj->paints.items[i].vertex, mrgb = obj->paints.items[i].mrgb;
        const float colour[] = {(float)(mrgb >> 16 & 255) / 255, (float)(mrgb >> 8 & 255) / 255,
                                (float)(mrgb & 255) / 255};
        if (vertex < vertex_count) OSD_TRY(set_values(obj, &obj->colours, vertex, colour, 3));
        spare += vertex >= vertex_count;
    }
    if (obj->paints.count != 0 && !are_all_painted)
        osd_warn_at(obj->pool.context, obj->text.name, 0, "there are %u #MRGB colours for %u vertices; %s",
                    obj->paints.count, vertex_count, spare != 0 ? "the last are left out" : "the rest are white");
    return OSD_OK;
}

/* A vertex without a colour is white, and opaque. */
osd_status osd_obj_finish_colours(osd_obj *obj) {
    osd_colours_normalise(obj->colours), osd_colours_normalise(obj->alphas);
    OSD_TRY(apply_paints(obj));
    for (uint32_t i = 0; i < obj->colours.count; ++i)
        if (isnan(obj->colours.items[i])) obj->colours.items[i] = 1;
    if ((obj->colours.count != 0 && !osd_floats_pad(&obj->pool, &obj->colours, obj->positions.count, 1)) ||
        (obj->alphas.count != 0 && !osd_floats_pad(&obj->pool, &obj->alphas, obj->positions.count / 3, 1)))
        return OSD_OBJ_NO_ROOM(obj);
    return OSD_OK;
}
