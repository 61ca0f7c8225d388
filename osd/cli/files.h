/* What the programs ask of files, beside reading meshes. */
#ifndef OSD_CLI_FILES_H
#define OSD_CLI_FILES_H

#include <osd/osd.h>
#include <stdbool.h>

/* In either case. */
bool cli_has_ending(const char *path, const char *ending);
/* Reads a whole regular file of up to `most` bytes, and adds a zero. NULL on any failure. */
char *cli_read_file(const char *path, size_t most, size_t *size);
bool cli_is_ply(const char *text);
/* Fails if both name one file. Either may be NULL; `role` says what the input is. */
osd_status cli_protect(const char *input, const char *role, const char *output, osd_error *error);

#endif
