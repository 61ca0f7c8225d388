/* A checked copy of the user's mesh, with its edges found. */
#ifndef OSD_MESH_MESH_H
#define OSD_MESH_MESH_H

#include "base/error.h"
#include "mesh/attributes.h"
#include "topology/cage.h"

typedef enum osd_item {
    OSD_ITEM_FACE,
    OSD_ITEM_CREASE,
    OSD_ITEM_SHARP_VERTEX,
    OSD_ITEM_HOLE,
    OSD_ITEM_EDIT,
    OSD_ITEM_KINDS
} osd_item;

/* Where a mesh came from, for messages. Zeroed for a host's arrays. */
typedef struct osd_origin {
    const char *file;
    const uint32_t *lines[OSD_ITEM_KINDS];
} osd_origin;

typedef struct osd_part { /* where a member of a crowd starts */
    uint32_t vertex, face;
} osd_part;

typedef struct osd_disputes { /* the rules on which a crowd's members differ */
    bool boundary, creasing, triangles, uv_interpolation;
} osd_disputes;

struct osd_mesh {
    osd_pool pool;
    osd_mesh_desc desc;
    osd_attributes attributes; /* of which `desc` has views */
    osd_origin origin;
    osd_cage cage;
    const osd_part *parts; /* one more follows the last */
    uint32_t part_count;
    osd_disputes disputes;
};

/* Making a mesh is the end of reading it, or the start of building its tables. */
static inline osd_progress osd_mesh_progress(osd_context *context, const osd_origin *origin) {
    const bool is_read = origin->file != NULL;
    const osd_progress progress = {context, is_read ? OSD_STAGE_READING : OSD_STAGE_BUILDING, is_read, is_read, 0,
                                   false};
    return progress;
}

osd_status osd_mesh_build(osd_context *context, const osd_mesh_desc *desc, const osd_origin *origin, osd_mesh **out,
                          osd_error *error);

static inline uint32_t osd_desc_face_size(const osd_mesh_desc *desc, uint32_t face) {
    return desc->face_sizes != NULL ? desc->face_sizes[face] : desc->face_size;
}

typedef enum osd_label_kind { OSD_LABEL_OBJECT, OSD_LABEL_GROUP, OSD_LABEL_MATERIAL, OSD_LABEL_KINDS } osd_label_kind;

static inline const char *osd_label_noun(uint32_t kind) {
    return kind == 0 ? "object" : kind == 1 ? "group" : "material";
}

static inline const osd_labels *osd_labels_of(const osd_mesh_desc *mesh, uint32_t kind) {
    return kind == 0 ? &mesh->objects : kind == 1 ? &mesh->groups : &mesh->materials;
}

/* Checks faces alone, and counts their corners. */
osd_status osd_faces_check(const osd_mesh_desc *desc, const osd_origin *origin, uint64_t *corner_count,
                           osd_error *error);
/* `field` is what messages call the list. */
osd_status osd_name_list_check(const char *const *names, uint64_t count, const char *field, osd_error *error);
/* Replaces a list of names by a copy in the pool. */
bool osd_names_keep(osd_pool *pool, const char *const **names, uint64_t count);
osd_status osd_names_check(const osd_mesh_desc *desc, osd_error *error);
/* `name` is what one of the values is called. */
osd_status osd_finite_check(const float *values, uint32_t count, uint32_t width, const char *name,
                            const osd_origin *origin, osd_error *error);
/* Checks all that needs no adjacency, but for the attributes. */
osd_status osd_mesh_check(const osd_mesh_desc *desc, const osd_origin *origin, osd_progress *progress,
                          uint32_t *corner_count, osd_error *error);

/* Blames one item of a mesh, by its line if it has one and otherwise by its index. */
void osd_blame(osd_error *error, const osd_origin *origin, osd_item item, uint32_t index, const char *format, ...)
    OSD_PRINTF(5, 6);
#define OSD_BLAME(...) (osd_blame(__VA_ARGS__), OSD_ERROR_INPUT)

#endif
