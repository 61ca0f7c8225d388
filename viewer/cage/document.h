/* The cage being edited, and its file. */
#ifndef OSD_VIEWER_DOCUMENT_H
#define OSD_VIEWER_DOCUMENT_H

#include "cage.h"

#include <osd/rig.h>
#include <sys/stat.h>

typedef struct view_document {
    char path[VIEW_PATH]; /* empty for the built-in cube */
    struct stat stamp;    /* of the file, when it was last read or written */
    bool is_own_file;     /* the viewer made it, and so may write it anew */
    view_cage *cage;
    char scene_path[VIEW_PATH]; /* the glTF file that it came from, or empty */
    osd_rig *rig;               /* of that file, or NULL */
    uint32_t rig_vertex_count;
} view_document;

/* A NULL path gives a cube. */
osd_status view_document_open(osd_context *context, const char *path, const osd_prepare_desc *prepare,
                              view_document **out, osd_error *error);
void view_document_close(view_document *document);
bool view_document_is_edited(const view_document *document);
/* Notes the file's present state, and says whether that is new. */
bool view_document_changed_on_disk(view_document *document);
/* Notes that the file at `path` now holds one of its cages, with these values. */
void view_document_note_saved(view_document *document, view_cage *cage, const float *values, const char *path);
/* A name beside the document's that no file has. */
void view_document_new_name(const view_document *document, const char *ending, char out[VIEW_PATH]);

/* NULL once welding has changed the vertices that it moves. */
static inline osd_rig *view_document_rig(const view_document *d) {
    return d->cage->mesh.vertex_count == d->rig_vertex_count ? d->rig : NULL;
}

#endif
