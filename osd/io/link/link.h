/* Files that an asset names. Whoever made the asset chose those names, and what they hold may end up in an output that
 * is passed on. So they must lie in the asset's folder or below it, or else in the context's `asset_root`. */
#ifndef OSD_IO_LINK_LINK_H
#define OSD_IO_LINK_LINK_H

#include "io/file/file.h"

typedef struct osd_link {
    const char *folder; /* the asset's, or NULL if it came from no file */
    const char *beside; /* the name, from there, of the file that holds the link; NULL for the asset itself */
    const char *name;   /* with either kind of slash */
    uint64_t most_bytes;
} osd_link;

typedef struct osd_bytes {
    const char *data;
    size_t size;
} osd_bytes;

/* Whether a name is a URL, or a Windows share. */
bool osd_link_is_remote(const char *name);
/* Fails with OSD_ERROR_FILE for a link that is broken or is not followed. The message starts with its name. */
osd_status osd_link_read(osd_link link, osd_pool *pool, osd_bytes *out, osd_error *error);

#endif
