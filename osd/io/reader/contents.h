/* What a PLY, STL or OFF file holds, as plain lists from which either a cage or a scan is made. */
#ifndef OSD_IO_READER_CONTENTS_H
#define OSD_IO_READER_CONTENTS_H

#include "io/text/words.h"

typedef OSD_LIST(osd_word) osd_word_list;

/* A property that has no meaning of its own to us. */
typedef struct osd_property {
    osd_word name;
    osd_domain domain;     /* a face's list is of OSD_DOMAIN_CORNER */
    osd_float_list values; /* for a list, those of all faces in turn */
    uint32_t width;        /* of a list, its values for each corner; OSD_NONE if that varies or is not whole */
    bool is_rounded;       /* it has an integer that a float cannot hold */
} osd_property;

/* Lists that the file does not have are empty. Numbers may be NaN or infinite, indices out of range, and faces of
 * fewer than three corners. A list over faces may end early. Words point into the file's text. */
typedef struct osd_contents {
    osd_float_list positions, normals, vertex_uvs;
    osd_float_list remainders; /* what rounding to floats took from the positions; it may end early */
    osd_float_list colours, alphas, face_colours, face_alphas; /* from 0 to 1 */
    osd_index_list face_sizes, face_vertices;
    osd_index_list vertex_lines, face_lines; /* in text */
    OSD_LIST(osd_property) properties;
    osd_word_list names[3]; /* of objects, groups and materials */
    osd_index_list face_objects;
    osd_word_list material_libraries, texture_files;
    osd_index_list originals; /* of the last vertices, where those are copies that we made at seams */
    osd_word_list skipped;    /* the names of elements and properties that are in none of the above */
} osd_contents;

/* One file, and where its contents go. */
typedef struct osd_source {
    const char *name, *bytes;
    size_t size;
    osd_pool *pool;
    osd_error *error;
} osd_source;

typedef osd_status osd_contents_reader(const osd_source *source, osd_contents *out);

/* What rounding to a float takes from a value. Without `volatile`, GCC 12's vectoriser drops the rounding. */
static inline float osd_float_remainder(double value) {
    const volatile float rounded = (float)value;
    return (float)(value - (double)rounded);
}

/* Every position passes through here. False when out of memory. */
bool osd_contents_add_point(osd_contents *contents, osd_pool *pool, const double position[3]);
/* Refuses more vertices than a list of floats can hold. */
osd_status osd_contents_admit(const osd_source *source, uint64_t vertex_count);

/* Gives a list that ends early its full length. False when out of memory. */
bool osd_floats_pad(osd_pool *pool, osd_float_list *list, uint64_t count, float filler);
/* Brings colours of no stated range to that of 0 to 1. They run to 255 if some are above 1 and all are whole, or if any
 * is far above 1. A NaN stands for a missing one, and becomes 1. */
void osd_colours_normalise(osd_float_list colours);

/* Reports how far through its text or bytes a reading is, for every 65,536th item. False once the host has cancelled.
 */
bool osd_source_goes_on(const osd_source *source, uint64_t item, size_t bytes_left);

/* Lines that share one cause for a warning. */
typedef struct osd_line_tally {
    uint32_t count, first_line;
} osd_line_tally;

static inline void osd_line_tally_add(osd_line_tally *tally, uint32_t line) {
    if (tally->count++ == 0) tally->first_line = line;
}

/* "FILE:LINE: `what`, here and in N more"; nothing if there are none. */
void osd_line_tally_warn(osd_line_tally tally, const osd_context *context, const char *file, const char *what);

/* Refuses, with what to do instead, a file in a well-known format that we do not read. */
osd_status osd_refuse_foreign(const osd_source *source);
/* `ending` is in lower case, and the name may be in any. */
bool osd_name_ends_in(const char *name, const char *ending);

#endif
