#include "fit/ptx.h"

#include <inttypes.h>
#include <math.h>

/* A grid starts with these lines: its columns, its rows, the scanner's position and three axes, and a matrix. */
enum { HEADER_LINES = 10, MATRIX_LINE = 6, WIDEST = 7 };
static const uint32_t header_widths[HEADER_LINES] = {1, 1, 3, 3, 3, 3, 4, 4, 4, 4};

/* Reads the next line that is not empty, and gives how many numbers it starts with, up to one more than are kept. */
static uint32_t read_line(osd_text *text, double values[WIDEST]) {
    osd_word word;
    double extra = 0;
    uint32_t count = 0;
    for (bool more = osd_text_any_word(text, &word); more && count <= WIDEST;
         more = osd_text_word(text, &word), ++count)
        if (!osd_word_to_number(word, count < WIDEST ? &values[count] : &extra)) break;
    while (osd_text_word(text, &word)) continue;
    return count;
}

static bool read_header(osd_text *text, double header[HEADER_LINES][WIDEST]) {
    for (uint32_t line = 0; line < HEADER_LINES; ++line)
        if (read_line(text, header[line]) != header_widths[line]) return false;
    for (uint32_t line = 0; line < 2; ++line)
        if (!(header[line][0] >= 0 && header[line][0] <= INT32_MAX && header[line][0] == floor(header[line][0])))
            return false;
    return true;
}

bool osd_is_ptx(const char *bytes, size_t size) {
    osd_text_start start;
    osd_text text = osd_text_peek(bytes, size, &start);
    double header[HEADER_LINES][WIDEST];
    return read_header(&text, header);
}

#define FAIL(s, text, ...) OSD_FAIL_AT((s)->error, OSD_ERROR_INPUT, (s)->name, (text)->line, __VA_ARGS__)

/* A point is a row, which the matrix takes to the frame that all the grids share. 0 0 0 is a ray that hit nothing. */
static osd_status read_grid(const osd_source *s, osd_text *text, osd_contents *out) {
    double header[HEADER_LINES][WIDEST] = {{0}}, local[WIDEST] = {0}, placed[3];
    if (!read_header(text, header)) return FAIL(s, text, "this is not the header of a PTX grid");
    const uint64_t count = (uint64_t)header[0][0] * (uint64_t)header[1][0];
    for (uint64_t i = 0; i < count; ++i) {
        if (!osd_source_goes_on(s, i, (size_t)(text->end - text->at))) return OSD_CANCELLED(s->error);
        const uint32_t width = read_line(text, local);
        if (width < 3)
            return FAIL(s, text, "point %" PRIu64 " of the PTX grid's %" PRIu64 " is missing, or is not 3 numbers", i,
                        count);
        if (local[0] == 0 && local[1] == 0 && local[2] == 0) continue;
        for (uint32_t c = 0; c < 3; ++c) {
            placed[c] = header[MATRIX_LINE + 3][c];
            for (uint32_t k = 0; k < 3; ++k) placed[c] += local[k] * header[MATRIX_LINE + k][c];
        }
        if (!osd_contents_add_point(out, s->pool, placed)) return OSD_NO_MEMORY(s->error);
        for (uint32_t c = 4; width == 7 && c < 7; ++c) /* a colour follows the intensity */
            if (!OSD_PUSH(s->pool, out->colours, (float)(local[c] / 255))) return OSD_NO_MEMORY(s->error);
    }
    return OSD_OK;
}

osd_status osd_ptx_read(const osd_source *source, osd_contents *out) {
    osd_text text;
    osd_word word;
    *out = (osd_contents){0};
    OSD_TRY(osd_text_open(source->name, source->bytes, source->size, source->pool, &text, source->error));
    for (osd_text ahead = text; osd_text_any_word(&ahead, &word); ahead = text) OSD_TRY(read_grid(source, &text, out));
    return OSD_OK;
}
