/* A mesh's attributes as one list. This is the only place that knows which of them have fields in osd_mesh_desc. */
#ifndef OSD_MESH_ATTRIBUTES_H
#define OSD_MESH_ATTRIBUTES_H

#include "base/error.h"
#include "base/pool.h"

#include <string.h>

/* A file may give one name to properties of two elements, or a name that means something to us. Their attributes then
 * start with these, which a writer takes off again. */
#define OSD_VERTEX_PREFIX "vertex:"
#define OSD_FACE_PREFIX "face:"

/* Those that have fields come first, in the order normal, UV, colour. */
typedef struct osd_attributes {
    osd_attribute *items;
    uint32_t count;
} osd_attributes;

/* Lists a caller's attributes from its fields and from its own list, and checks all but the contents of their arrays.
 */
osd_status osd_attributes_gather(const osd_mesh_desc *desc, osd_pool *pool, osd_attributes *out, osd_error *error);
/* The reverse: sets the fields of `desc` from the list, and points its `attributes` at the rest. */
void osd_attributes_spread(osd_attributes list, osd_mesh_desc *desc);

osd_status osd_attributes_check_indices(osd_attributes list, uint64_t corner_count, osd_error *error);
/* Replaces each attribute's name and arrays by copies in the pool. */
bool osd_attributes_keep(osd_attributes list, uint32_t corner_count, osd_pool *pool);

static inline bool osd_attribute_is(const osd_attribute *a, const char *name) { return strcmp(a->name, name) == 0; }
bool osd_attribute_has_fields(const osd_attribute *attribute);
/* NULL if there is none. */
const osd_attribute *osd_attributes_find(osd_attributes list, const char *name);
/* What messages call one of its values. */
const char *osd_attribute_noun(const osd_attribute *attribute);

/* The first of `count` values that has a component that is not finite; `count` if there is none, or no array. */
uint64_t osd_first_not_finite(const float *values, uint64_t count, uint32_t width);

/* From a list over the cage's faces, makes one over the result's. An item is a whole number of 32-bit words. NULL when
 * out of memory. */
static inline void *osd_inherit_face_list(osd_pool *pool, const void *list, size_t item_bytes,
                                          const uint32_t *base_faces, uint32_t face_count) {
    char *made = osd_pool_take(pool, face_count, item_bytes);
    for (size_t face = 0; made != NULL && face < face_count; ++face)
        for (size_t at = 0; at < item_bytes; at += sizeof(uint32_t)) /* a constant size, which needs no call */
            memcpy(made + face * item_bytes + at, (const char *)list + base_faces[face] * item_bytes + at,
                   sizeof(uint32_t));
    return made;
}

/* Tells the host that an attribute is left out, and why. */
void osd_attribute_warn(const osd_context *context, const char *file, const osd_attribute *attribute,
                        const char *reason);

#endif
