/* What the programs ask of files, beside reading meshes. */
#ifndef OSD_APP_FILES_H
#define OSD_APP_FILES_H

#include <osd/prepare.h>
#include <stdbool.h>

/* These take `text` in either case, and the other in lower case. The first gives the rest of the text, or NULL. */
const char *app_after_prefix(const char *text, const char *prefix);
bool app_is_word(const char *text, const char *word);
bool app_has_ending(const char *path, const char *ending);

static inline bool app_is_gltf(const char *path) {
    return app_has_ending(path, ".gltf") || app_has_ending(path, ".glb");
}

/* Reads a whole regular file of up to `most` bytes, and adds a zero. NULL on any failure. */
char *app_read_file(osd_context *context, const char *path, size_t most, size_t *size);
/* Whether the cage that these options make of a file's text is just what that text says, as OBJ. False for NULL. */
bool app_can_amend(const char *text, size_t size, const osd_prepare_desc *options);

#endif
