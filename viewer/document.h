/* The cage being edited, and its file. */
#ifndef OSD_VIEWER_DOCUMENT_H
#define OSD_VIEWER_DOCUMENT_H

#include "edges.h"
#include "history.h"

#include <osd/prepare.h>
#include <sys/stat.h>

typedef struct view_document {
    osd_context *context;
    const osd_prepare_desc *prepare;
    char path[VIEW_PATH]; /* empty for the built-in cube */
    struct stat stamp;    /* of the file, when it was last read or written */
    char *text;           /* the OBJ as it was read; NULL if it cannot be amended */
    size_t text_size;
    osd_mesh *original;
    osd_mesh_desc cage; /* the original's */
    view_edges edges;
    /* The positions, each edge's sharpness, and each vertex's: now, in the original, and in the file. */
    float *values, *first, *saved;
    view_history history;
    bool *selected; /* by vertex; an edge is selected if both its ends are */
} view_document;

static inline float *view_edge_sharpness(const view_document *d) {
    return d->values + 3 * (size_t)d->cage.vertex_count;
}
static inline float *view_corner_sharpness(const view_document *d) { return view_edge_sharpness(d) + d->edges.count; }

static inline bool view_edge_is_selected(const view_document *d, uint32_t edge) {
    return d->selected[d->edges.items[edge].ends[0]] && d->selected[d->edges.items[edge].ends[1]];
}

/* A NULL path gives a cube. `prepare` must outlive the document. */
osd_status view_document_open(osd_context *context, const char *path, const osd_prepare_desc *prepare,
                              view_document **out, osd_error *error);
void view_document_close(view_document *document);
bool view_document_is_edited(const view_document *document);
/* Notes the file's present state, and says whether that is new. */
bool view_document_changed_on_disk(view_document *document);

/* The cage as it is now, in a pose. */
osd_status view_document_mesh(const view_document *document, const float *positions, osd_mesh **out, osd_error *error);
/* An OBJ file that was not welded or creased on reading is amended in place. Anything else goes to a new OBJ file
 * beside it, which becomes the document's. */
osd_status view_document_save(view_document *document, osd_error *error);
/* A name beside the document's that no file has. */
void view_document_new_name(const view_document *document, const char *ending, char out[VIEW_PATH]);

#endif
