/* Reading PLY: ASCII, or binary of either byte order, with any further elements and properties. */
#ifndef OSD_IO_PLY_PLY_H
#define OSD_IO_PLY_PLY_H

#include "io/reader/contents.h"

typedef enum osd_ply_type { /* by rising size */
                            OSD_PLY_INT8,
                            OSD_PLY_UINT8,
                            OSD_PLY_INT16,
                            OSD_PLY_UINT16,
                            OSD_PLY_INT32,
                            OSD_PLY_UINT32,
                            OSD_PLY_FLOAT,
                            OSD_PLY_INT64,
                            OSD_PLY_UINT64,
                            OSD_PLY_DOUBLE,
                            OSD_PLY_TYPES
} osd_ply_type;

static inline uint32_t osd_ply_type_size(osd_ply_type type) {
    return type <= OSD_PLY_UINT8 ? 1 : type <= OSD_PLY_UINT16 ? 2 : type <= OSD_PLY_FLOAT ? 4 : 8;
}

typedef struct osd_ply_property {
    osd_word name;
    osd_ply_type type, count_type; /* the second is OSD_PLY_TYPES unless it is a list */
} osd_ply_property;

typedef struct osd_ply_element {
    osd_word name;
    uint64_t count;
    uint32_t first_property, property_count;
} osd_ply_element;

typedef struct osd_ply_header {
    bool binary, big_endian;
    OSD_LIST(osd_ply_element) elements;
    OSD_LIST(osd_ply_property) properties;
    osd_text body;
} osd_ply_header;

/* An element of our own, whose property `original` gives the vertex that each of the last vertices is a copy of. */
#define OSD_PLY_COPIES "seam_copy"

bool osd_is_ply(const char *bytes, size_t size);
/* Refuses counts that the rest of the file is too short for. `contents` gets the names that comments give. */
osd_status osd_ply_header_read(const osd_source *source, osd_ply_header *out, osd_contents *contents);
osd_contents_reader osd_ply_read;

#endif
