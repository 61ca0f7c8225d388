/* The state of reading one OBJ file, shared by its geometry and its tags. */
#ifndef OSD_IO_OBJ_OBJ_H
#define OSD_IO_OBJ_OBJ_H

#include "base/interner.h"
#include "io/obj/faces.h"
#include "io/reader/reader.h"

typedef OSD_LIST(const char *) osd_name_list;

typedef struct osd_label_track {
    osd_interner interner;
    osd_name_list names;
    osd_index_list faces;
    uint32_t current;
} osd_label_track;

/* What a line may hold that a cage does not keep. */
typedef enum osd_obj_loss {
    OSD_OBJ_LINES,
    OSD_OBJ_POINTS,
    OSD_OBJ_VERTEX_VALUES,
    OSD_OBJ_THIRD_UV,
    OSD_OBJ_MASK,
    OSD_OBJ_LOSSES
} osd_obj_loss;

/* A statement or a tag that we do not know. Past a few kinds, the last entry counts all the rest. */
typedef struct osd_obj_unknown {
    osd_word name;
    osd_line_tally lines;
} osd_obj_unknown;

enum { OSD_OBJ_MOST_UNKNOWN = 8 };

typedef struct osd_obj_paint { /* one of ZBrush's colours */
    uint32_t mrgb, vertex;
} osd_obj_paint;

typedef struct osd_obj {
    osd_pool pool;
    osd_text text;
    osd_error *error;
    uint32_t line; /* where the present statement starts */

    osd_line_tally losses[OSD_OBJ_LOSSES];
    osd_obj_unknown unknown[OSD_OBJ_MOST_UNKNOWN];

    osd_float_list positions, colours, alphas, uvs;
    osd_index_list face_sizes, face_vertices, face_uvs; /* a corner with no UV has OSD_NONE */
    osd_label_track labels[OSD_LABEL_KINDS];
    osd_name_list libraries;
    osd_index_list skipped_faces; /* their numbers among the `f` statements, by which tags count */

    /* The normals' values are read only to find hard edges. */
    bool reads_normals, has_normals;
    osd_float_list normals;
    osd_index_list face_normals;
    osd_index_list smoothing_groups; /* of the faces, from the first `s` statement on */
    uint32_t smoothing_group;
    bool has_smoothing_groups;

    OSD_LIST(osd_obj_paint) paints;
    uint32_t next_painted; /* each part of a sculpt has its colours after its own vertices, or has none */
    bool follows_face;

    OSD_LIST(osd_crease) creases;
    OSD_LIST(osd_sharp_vertex) sharp_vertices;
    OSD_LIST(osd_edit) edits;
    osd_index_list holes, edit_children;
    osd_float_list edit_values;
    osd_boundary boundary;
    osd_creasing creasing;
    osd_triangles triangles;
    osd_uv_interpolation uv_interpolation;
    osd_scheme scheme;
    bool has_scheme, propagate_corners;
    osd_index_list lines[OSD_ITEM_KINDS];

    /* The present tag's values. */
    OSD_LIST(int64_t) tag_integers;
    osd_float_list tag_floats;
    OSD_LIST(osd_word) tag_words;
} osd_obj;

#define OSD_OBJ_FAIL(obj, ...) OSD_FAIL_AT((obj)->error, OSD_ERROR_INPUT, (obj)->text.name, (obj)->line, __VA_ARGS__)

#define OSD_OBJ_NO_ROOM(obj)                                                                                           \
    OSD_FAIL_AT((obj)->error, OSD_ERROR_MEMORY, (obj)->text.name, (obj)->line,                                         \
                "the mesh does not fit in memory, or in the memory limit")

/* Appends to a list, or returns from the calling function. */
#define OSD_OBJ_PUSH(obj, list, item)                                                                                  \
    do {                                                                                                               \
        if (!OSD_PUSH(&(obj)->pool, list, item)) return OSD_OBJ_NO_ROOM(obj);                                          \
    } while (0)

osd_status osd_obj_float(const osd_obj *obj, osd_word word, float *out);
/* Notes a statement or a tag that is left out. */
void osd_obj_note_unknown(osd_obj *obj, osd_word name);

/* Reads what follows the latest vertex's position. */
osd_status osd_obj_read_colour(osd_obj *obj);
/* For a line that has no statement. */
osd_status osd_obj_read_comment(osd_obj *obj);
osd_status osd_obj_finish_colours(osd_obj *obj);

/* Renumbers the faces that holes and edits name, past those that were skipped. */
osd_status osd_obj_finish_tags(osd_obj *obj);
/* Reads the rest of a `t` statement. */
osd_status osd_obj_tag(osd_obj *obj);

#endif
