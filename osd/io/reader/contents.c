#include "io/reader/contents.h"

#include <math.h>

bool osd_contents_add_point(osd_contents *contents, osd_pool *pool, const double position[3]) {
    for (uint32_t c = 0; c < 3; ++c) {
        const float rounded = (float)position[c], remainder = osd_float_remainder(position[c]);
        /* Under 64, a float is good to two microns, if these are metres. Most files then need no list. */
        if (remainder != 0 && fabsf(rounded) >= 64 &&
            !(osd_floats_pad(pool, &contents->remainders, contents->positions.count, 0) &&
              OSD_PUSH(pool, contents->remainders, remainder)))
            return false;
        if (!OSD_PUSH(pool, contents->positions, rounded)) return false;
    }
    return true;
}

osd_status osd_contents_admit(const osd_source *source, uint64_t vertex_count) {
    if (vertex_count <= OSD_MAX_ELEMENTS / 3) return OSD_OK;
    return OSD_FAIL_AT(source->error, OSD_ERROR_LIMIT, source->name, 0, "the limit is %u vertices",
                       OSD_MAX_ELEMENTS / 3);
}

bool osd_floats_pad(osd_pool *pool, osd_float_list *list, uint64_t count, float filler) {
    while (list->count < count)
        if (!OSD_PUSH(pool, *list, filler)) return false;
    return true;
}

void osd_colours_normalise(osd_float_list colours) {
    enum { BRIGHTEST = 8 }; /* that a colour of high dynamic range is taken to be */
    bool whole = true;
    float largest = 0;
    for (uint32_t i = 0; i < colours.count; ++i) {
        whole = whole && (isnan(colours.items[i]) || colours.items[i] == floorf(colours.items[i]));
        if (colours.items[i] > largest) largest = colours.items[i];
    }
    const float white = largest > (whole ? 1 : BRIGHTEST) ? 255 : 1;
    for (uint32_t i = 0; i < colours.count; ++i)
        colours.items[i] = isnan(colours.items[i]) ? 1 : colours.items[i] / white;
}

bool osd_source_goes_on(const osd_source *source, uint64_t item, size_t bytes_left) {
    if ((uint16_t)item != UINT16_MAX) return true;
    osd_progress progress = {source->pool->context, OSD_STAGE_READING, .to = 1};
    return osd_progress_at(&progress, fmaxf(0, 1 - (float)bytes_left / (float)source->size));
}

void osd_line_tally_warn(osd_line_tally tally, const osd_context *context, const char *file, const char *what) {
    if (tally.count == 1) osd_warn_at(context, file, tally.first_line, "%s", what);
    if (tally.count > 1) osd_warn_at(context, file, tally.first_line, "%s, here and in %u more", what, tally.count - 1);
}

bool osd_name_ends_in(const char *name, const char *ending) {
    const char *dot = strrchr(name, '.');
    return dot != NULL && osd_word_is_any_case((osd_word){dot, dot + strlen(dot)}, ending);
}
