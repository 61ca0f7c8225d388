/* A cage of one topology, with its edits and its selection.
 *
 * The worker may read what is fixed, but gets its own copy of `values`. */
#ifndef OSD_VIEWER_CAGE_H
#define OSD_VIEWER_CAGE_H

#include "findings.h"
#include "history.h"

typedef struct view_cage {
    /* Fixed. */
    osd_context *context;
    osd_mesh *original;
    osd_mesh_desc mesh; /* the original's */
    char *text;         /* the OBJ as it was read; NULL if it cannot be amended */
    size_t text_size;
    view_topology topology;
    view_findings findings;
    size_t value_count;
    float *first; /* the original's values */

    /* All that can be edited is one array: the positions, and then the tags. A vertex's or an edge's tag is its
     * sharpness, and a face's is 1 for a hole. */
    float *values, *saved;
    bool is_in_file; /* with the values in `saved` */
    view_history history;
    bool *selected[VIEW_ELEMENTS];
    uint32_t selected_counts[VIEW_ELEMENTS];
    struct view_cage *earlier, *later; /* across a change of topology, for undo and redo */
} view_cage;

/* Where the tags of one kind of element start among the values. */
static inline size_t view_tags_start(const view_cage *c, view_element kind) {
    const uint32_t *counts = c->topology.counts;
    return 3 * (size_t)counts[VIEW_VERTEX] + (kind > VIEW_VERTEX ? counts[VIEW_VERTEX] : 0) +
           (kind > VIEW_EDGE ? counts[VIEW_EDGE] : 0);
}

static inline float *view_tags(const view_cage *c, view_element kind) { return c->values + view_tags_start(c, kind); }

/* Takes over the mesh and the text, even if it fails. */
osd_status view_cage_create(osd_context *context, osd_mesh *mesh, char *text, size_t text_size, view_cage **out,
                            osd_error *error);
/* Destroys the later ones too. */
void view_cage_destroy(view_cage *cage);

/* The original with these values, welded or creased if `prepare` is not NULL. */
osd_status view_cage_mesh(const view_cage *cage, const float *values, const osd_prepare_desc *prepare, osd_mesh **out,
                          osd_error *error);
/* Writes it as OBJ: by amending its text if it has one, and otherwise anew. */
osd_status view_cage_write(const view_cage *cage, const float *values, const char *path, osd_error *error);

#endif
