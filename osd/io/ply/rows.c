#include "io/ply/rows.h"

#include <inttypes.h>

static const osd_word no_word = {"", NULL};

osd_status osd_ply_row_fail(const osd_ply_rows *r, const char *cause, osd_word word) {
    if (word.end == NULL) word.end = word.begin;
    return OSD_FAIL_AT(r->source->error, OSD_ERROR_INPUT, r->source->name, r->header.binary ? 0 : r->rest.line,
                       "%.*s %" PRIu64 ": %s%.*s", OSD_SHOW(r->element->name), r->index, cause, OSD_SHOW(word));
}

static double decode(osd_ply_type type, uint64_t bits) {
    const uint32_t low = (uint32_t)bits;
    float single = 0;
    double wide = 0;
    memcpy(&single, &low, sizeof single);
    memcpy(&wide, &bits, sizeof wide);
    switch (type) {
    case OSD_PLY_INT8: return (int8_t)low;
    case OSD_PLY_INT16: return (int16_t)low;
    case OSD_PLY_INT32: return (int32_t)low;
    case OSD_PLY_INT64: return (double)(int64_t)bits;
    case OSD_PLY_FLOAT: return (double)single;
    case OSD_PLY_DOUBLE: return wide;
    default: return (double)bits;
    }
}

static bool line_has_more(osd_text text) {
    osd_word word;
    return osd_text_word(&text, &word);
}

/* Only a file with a row that is not a line pays for the count. */
static osd_ply_layout layout_of(osd_ply_rows *r) {
    if (r->layout != OSD_PLY_NOT_COUNTED) return r->layout;
    uint64_t lines = 0, rows = 0;
    osd_text text = r->header.body;
    do lines += line_has_more(text);
    while (osd_text_next_statement(&text));
    for (uint32_t i = 0; i < r->header.elements.count; ++i)
        if (r->header.elements.items[i].property_count != 0) rows += r->header.elements.items[i].count;
    r->layout = lines == rows ? OSD_PLY_ROW_A_LINE : lines > rows ? OSD_PLY_MORE_LINES : OSD_PLY_FEWER_LINES;
    return r->layout;
}

bool osd_ply_row_is_spent(osd_ply_rows *r) {
    return !r->header.binary && r->has_begun && !line_has_more(r->rest) && layout_of(r) == OSD_PLY_ROW_A_LINE;
}

osd_status osd_ply_number(osd_ply_rows *r, osd_ply_type type, double *out) {
    osd_text *rest = &r->rest;
    if (r->header.binary) {
        const uint32_t size = osd_ply_type_size(type);
        uint64_t bits = 0;
        if ((size_t)(rest->end - rest->at) < size) return osd_ply_row_fail(r, "the file ends here", no_word);
        for (uint32_t i = 0; i < size; ++i)
            bits |= (uint64_t)(unsigned char)*rest->at++ << 8 * (r->header.big_endian ? size - 1 - i : i);
        *out = decode(type, bits);
        return OSD_OK;
    }
    osd_word word;
    while (!osd_text_word(rest, &word)) {
        if (osd_ply_row_is_spent(r))
            return osd_ply_row_fail(r, "the row has fewer values than the header names", no_word);
        if (r->has_begun) osd_line_tally_add(&r->wrapped_rows, rest->line);
        if (!osd_text_next_statement(rest)) return osd_ply_row_fail(r, "the file ends here", no_word);
    }
    r->has_begun = true;
    return osd_word_to_number(word, out) ? OSD_OK : osd_ply_row_fail(r, "not a number: ", word);
}

osd_status osd_ply_row_end(osd_ply_rows *r) {
    r->has_begun = false;
    if (!osd_source_goes_on(r->source, r->index, (size_t)(r->rest.end - r->rest.at)))
        return OSD_CANCELLED(r->source->error);
    if (r->header.binary || !line_has_more(r->rest)) return OSD_OK;
    osd_line_tally_add(&r->long_lines, r->rest.line);
    if (layout_of(r) != OSD_PLY_FEWER_LINES) osd_text_next_statement(&r->rest);
    return OSD_OK;
}

osd_status osd_ply_rows_finish(osd_ply_rows *r) {
    const osd_context *context = r->source->pool->context;
    osd_word word;
    /* A line end after binary rows is common, and means nothing. */
    const bool is_packed = r->layout == OSD_PLY_FEWER_LINES, goes_on = osd_text_any_word(&r->rest, &word);
    if (r->long_lines.count != 0 && (is_packed ? goes_on : r->wrapped_rows.count != 0))
        return OSD_FAIL_AT(r->source->error, OSD_ERROR_INPUT, r->source->name, r->long_lines.first_line,
                           "the line has more values than the header names, and the lines do not match its counts");
    if (!is_packed)
        osd_line_tally_warn(r->long_lines, context, r->source->name,
                            "values that the header does not name are left out");
    if (goes_on)
        osd_warn_at(context, r->source->name, r->header.binary ? 0 : r->rest.line,
                    "what follows the rows that the header counts is left out");
    return OSD_OK;
}
