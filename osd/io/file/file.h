/* Reading a whole file, and writing one so that it appears whole or not at all. */
#ifndef OSD_IO_FILE_FILE_H
#define OSD_IO_FILE_FILE_H

#include "base/error.h"
#include "base/pool.h"

#include <osd/files.h>

osd_status osd_file_read(const char *path, osd_pool *pool, const char **bytes, size_t *size, osd_error *error);

osd_status osd_file_look_up(const char *path, osd_pool *pool, osd_file_info *out, osd_error *error);

/* The folder of `path`, from the root, with slashes between its parts and after them. It is NULL if there is no such
 * folder, which is no failure. */
osd_status osd_file_folder(const char *path, osd_pool *pool, const char **out, osd_error *error);
/* The path from the root, with every link followed. It is NULL if nothing is there, which is no failure. */
osd_status osd_file_real_path(const char *path, osd_pool *pool, const char **out, osd_error *error);

/* FNV-1a, a unit at a time; start with OSD_NAME_HASH. */
#define OSD_NAME_HASH 0xCBF29CE484222325u
static inline uint64_t osd_name_hash(uint64_t hash, uint32_t unit) { return (hash ^ unit) * 0x100000001B3u; }

/* A file under construction, in the folder of its destination. */
typedef struct osd_draft {
    const char *path; /* as given, for messages */
    osd_context *context;
#ifdef _WIN32
    wchar_t *destination, *temporary;
    void *descriptor;
#else
    char *destination; /* with symbolic links followed */
    char *temporary;
    int descriptor;
    bool named; /* where the system allows, it has no name until it is whole, so that not even a kill leaves litter */
    bool replaces;
    uint32_t mode, owner, group; /* of the file that it replaces */
#endif
} osd_draft;

/* A draft reports the start and the end of OSD_STAGE_WRITING, so that a host knows while it exists. False if the host
 * cancels. */
static inline bool osd_draft_report(const osd_draft *draft, float fraction) {
    osd_progress progress = {draft->context, OSD_STAGE_WRITING, .to = 1};
    return osd_progress_at(&progress, fraction);
}

/* On success, finish with osd_draft_close. */
osd_status osd_draft_open(osd_draft *draft, const char *path, osd_pool *pool, osd_error *error);
osd_status osd_draft_write(osd_draft *draft, const char *bytes, size_t size, osd_error *error);
/* Puts the file in place if `status` is OSD_OK, and otherwise discards it and returns `status`. */
osd_status osd_draft_close(osd_draft *draft, osd_status status, osd_error *error);

#endif
