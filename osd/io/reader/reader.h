/* What the formats' readers share. */
#ifndef OSD_IO_READER_READER_H
#define OSD_IO_READER_READER_H

#include "io/reader/contents.h"
#include "mesh/prepare.h"

/* One file, which is in memory. */
typedef struct osd_reading {
    const char *path;
    const char *folder; /* absolute, and ending in a slash; NULL for bytes that came from no file */
    const char *bytes;
    size_t size;
    osd_prepare_desc options;
    osd_pool *pool; /* freed when the reading ends */
    osd_error *error;
} osd_reading;

/* Welds and creases as the options say, and makes the mesh. */
static inline osd_status osd_reading_finish(const osd_reading *reading, const osd_mesh_desc *desc,
                                            const osd_origin *origin, osd_mesh **out) {
    osd_mesh_desc placed = *desc;
    placed.folder = reading->folder;
    return osd_mesh_build_prepared(reading->pool->context, &placed, origin, &reading->options, out, reading->error);
}

/* The same for a format that gives osd_contents. One that `is_faceted` is shaded flat. */
osd_status osd_read_cage(const osd_reading *reading, osd_contents_reader *read, bool is_faceted, osd_mesh **out);

/* A string in the pool; NULL when out of memory. */
char *osd_word_keep(osd_pool *pool, const char *prefix, osd_word word);
/* For a face of fewer than three corners, after `earlier` others. Only the first few are named. */
void osd_warn_of_short_face(const osd_context *context, const char *file, uint32_t line, uint32_t face,
                            uint32_t earlier);

/* A format that can be read. */
typedef struct osd_format_reader {
    bool (*recognises)(const char *bytes, size_t size);
    osd_status (*read)(const osd_reading *reading, osd_mesh **out);
    bool welds; /* unless told not to, since it cannot share a vertex between all of its faces */
} osd_format_reader;

extern const osd_format_reader osd_obj_reader, osd_gltf_reader;

#endif
