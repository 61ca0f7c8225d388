/* The numbers in a PLY file's body, row by row. */
#ifndef OSD_IO_PLY_ROWS_H
#define OSD_IO_PLY_ROWS_H

#include "io/ply/ply.h"

/* In ASCII a row should be a line. Where it is not, the count of lines tells how the file is laid out. */
typedef enum osd_ply_layout {
    OSD_PLY_NOT_COUNTED,
    OSD_PLY_ROW_A_LINE,
    OSD_PLY_MORE_LINES, /* a row may go on over several */
    OSD_PLY_FEWER_LINES /* one may hold several rows */
} osd_ply_layout;

typedef struct osd_ply_rows {
    const osd_source *source;
    osd_ply_header header; /* whose `body` stays at its start */
    osd_text rest;
    const osd_ply_element *element;
    uint64_t index; /* of the row in its element */
    bool has_begun; /* the row has given a number */
    osd_ply_layout layout;
    osd_line_tally long_lines, wrapped_rows;
} osd_ply_rows;

/* Names the row, since a binary file has no lines. `word` follows the cause. */
osd_status osd_ply_row_fail(const osd_ply_rows *rows, const char *cause, osd_word word);
osd_status osd_ply_number(osd_ply_rows *rows, osd_ply_type type, double *out);
/* Whether the row's line has ended, in a file that has a line for each. */
bool osd_ply_row_is_spent(osd_ply_rows *rows);
osd_status osd_ply_row_end(osd_ply_rows *rows);
/* After the last row: warns of what was not read, or fails if that shows the rows to have been misread. */
osd_status osd_ply_rows_finish(osd_ply_rows *rows);

#endif
