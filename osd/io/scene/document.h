/* A glTF 2.0 file that has been read: its JSON, checked as it is used, and the data that that refers to.
 *
 * Throughout this folder, a function that returns false or NULL has either blamed a value, or run out of memory.
 * osd_gltf_outcome turns that into a status. */
#ifndef OSD_IO_SCENE_DOCUMENT_H
#define OSD_IO_SCENE_DOCUMENT_H

#include "io/gltf/format.h"
#include "io/reader/reader.h"
#include "io/text/json_tree.h"

typedef enum osd_gltf_list {
    OSD_GLTF_ACCESSORS,
    OSD_GLTF_BUFFERS,
    OSD_GLTF_VIEWS,
    OSD_GLTF_IMAGES,
    OSD_GLTF_TEXTURES,
    OSD_GLTF_MATERIALS,
    OSD_GLTF_MESHES,
    OSD_GLTF_NODES,
    OSD_GLTF_SCENES,
    OSD_GLTF_SKINS,
    OSD_GLTF_ANIMATIONS,
    OSD_GLTF_LISTS
} osd_gltf_list;

typedef struct osd_gltf {
    const char *path, *folder;
    osd_prepare_desc options;
    osd_pool *pool; /* which outlasts it */
    osd_text text;
    osd_json_value root;
    osd_json_value lists[OSD_GLTF_LISTS]; /* each an array of objects, or empty */
    osd_bytes chunk;                      /* a .glb's own buffer */
    osd_bytes *buffers, *images;          /* each is read when it is first needed */
    osd_error *error;                     /* of the call in hand */
    osd_status status;                    /* likewise, once something has been blamed */
} osd_gltf;

bool osd_is_gltf(const char *bytes, size_t size);
/* Fills in a reading that has its path, its pool and its error. */
osd_status osd_gltf_load(osd_reading *r, const osd_prepare_desc *desc);
/* Refuses a file that needs an extension that we cannot honour. */
bool osd_gltf_open(const osd_reading *reading, osd_gltf *out);

static inline osd_status osd_gltf_outcome(const osd_gltf *g, bool succeeded) {
    if (succeeded) return OSD_OK;
    if (g->status != OSD_OK) return g->status;
    return OSD_NO_MEMORY(g->error);
}

/* Keeps the status of a call that has filled in g->error. */
static inline bool osd_gltf_try(osd_gltf *g, osd_status status) { return (g->status = status) == OSD_OK; }

/* Records "file:line: meshes[2].weights: cause". */
void osd_gltf_blame(osd_gltf *g, osd_status status, const osd_json_value *value, const char *format, ...)
    OSD_PRINTF(4, 5);
#define OSD_GLTF_FAIL(g, ...) (osd_gltf_blame(g, OSD_ERROR_INPUT, __VA_ARGS__), false)
#define OSD_GLTF_PAST_LIMIT(g, ...) (osd_gltf_blame(g, OSD_ERROR_LIMIT, __VA_ARGS__), false)
#define OSD_GLTF_WARN(g, ...) osd_warn_at((g)->pool->context, (g)->path, 0, __VA_ARGS__)

/* Each reads a member of an object. The first three leave `*out` as it is if that is absent. */
bool osd_gltf_whole(osd_gltf *g, const osd_json_value *object, const char *key, uint64_t *out);
bool osd_gltf_floats(osd_gltf *g, const osd_json_value *object, const char *key, uint32_t count, float *out);
bool osd_gltf_array(osd_gltf *g, const osd_json_value *object, const char *key, const osd_json_value **out);
/* The item of a list that a number refers to. A number of NULL gives NULL. */
bool osd_gltf_item(osd_gltf *g, const osd_json_value *number, osd_gltf_list list, const osd_json_value **out);
/* The same for a member that must be there. */
bool osd_gltf_needed(osd_gltf *g, const osd_json_value *object, const char *key, osd_gltf_list list,
                     const osd_json_value **out);

static inline uint32_t osd_gltf_index(const osd_gltf *g, osd_gltf_list list, const osd_json_value *item) {
    return (uint32_t)(item - g->lists[list].items);
}

static inline const osd_json_value *osd_gltf_extension(const osd_json_value *object, const char *name) {
    return osd_json_member(osd_json_member(object, "extensions"), name);
}

/* An extension that stores the geometry a second time, in a form that we do not read. */
bool osd_gltf_is_compression(osd_word extension);

#endif
