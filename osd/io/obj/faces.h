/* The `f` statement of an OBJ file, for cages and for scans. */
#ifndef OSD_IO_OBJ_FACES_H
#define OSD_IO_OBJ_FACES_H

#include "io/text/words.h"

static inline bool osd_obj_is_face(osd_word keyword) { return osd_word_is(keyword, "f") || osd_word_is(keyword, "fo"); }

/* Splits off the part before the first slash, and leaves the rest in `word`. */
osd_word osd_obj_split(osd_word *word);

typedef struct osd_obj_faces {
    osd_index_list *sizes, *vertices, *lines;
    osd_index_list *uvs, *normals; /* OSD_NONE for a corner with none; NULL if they are not wanted */
    uint32_t normals_seen;
} osd_obj_faces;

/* Adds the rest of the statement to the lists. A negative index counts back from the vertices or UVs seen so far. A
 * positive one may name something that comes later in the file, so the caller checks its range at the end. */
osd_status osd_obj_read_face(osd_text *text, uint32_t vertices_seen, uint32_t uvs_seen, osd_obj_faces out,
                             osd_pool *pool, osd_error *error);

#endif
