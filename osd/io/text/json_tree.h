/* JSON (RFC 8259) as a tree over its own text, so that any value can be blamed by its place, or copied as it stands.
 * The C libraries for this allocate through hooks that the whole process shares, where no memory limit reaches, and a
 * plugin would have to link one. jsmn, which is only a header, accepts damaged JSON that we would then copy. */
#ifndef OSD_IO_TEXT_JSON_TREE_H
#define OSD_IO_TEXT_JSON_TREE_H

#include "io/text/json.h"
#include "io/text/words.h"

enum { OSD_JSON_MOST_DEPTH = 128 };

typedef struct osd_json_value {
    osd_word key;  /* in an object, without its quotes and with any escapes; otherwise empty */
    osd_word text; /* whose first character tells its kind */
    const struct osd_json_value *items;
    uint32_t count; /* of an array's items, or an object's members */
} osd_json_value;

osd_status osd_json_parse(osd_text text, osd_pool *pool, osd_json_value *out, osd_error *error);

/* All of these take NULL for a value that is absent. */
static inline bool osd_json_is(const osd_json_value *v, char opening) { return v != NULL && *v->text.begin == opening; }
static inline uint32_t osd_json_count(const osd_json_value *v) { return v != NULL ? v->count : 0; }
/* NULL if there is none, or it is null. */
const osd_json_value *osd_json_member(const osd_json_value *object, const char *key);
/* The inside of a string, with any escapes; empty for anything else. */
osd_word osd_json_word(const osd_json_value *value);

#define OSD_JSON_EACH(item, parent)                                                                                    \
    for (const osd_json_value *item##_parent = (parent),                                                               \
                              *(item) = item##_parent != NULL ? item##_parent->items : NULL;                           \
         (item) != NULL && (item) < item##_parent->items + item##_parent->count; ++(item))

/* A string's text in UTF-8, with '?' for a zero. Anything else gives "". NULL when out of memory. */
char *osd_json_text(const osd_json_value *value, osd_pool *pool);
/* Writes the way from the root to a value, as in "meshes[2].primitives[0]", and gives the value's line. */
uint32_t osd_json_locate(const osd_json_value *root, osd_text text, const osd_json_value *value, char *out,
                         size_t room);

/* Adds a comma, unless an object or an array has just been opened. */
void osd_json_separate(osd_json *json);
/* Adds a value as it stands, with its key if it has one. */
void osd_json_copy(osd_json *json, const osd_json_value *value);
/* Opens an object, and copies into it all but the members whose keys are listed. The list ends with NULL. */
void osd_json_open_copy(osd_json *json, const osd_json_value *object, const char *const *skipped);

#endif
