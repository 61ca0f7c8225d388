/* Checking the files that a job names, before any of its work. */
#ifndef OSD_APP_PATHS_H
#define OSD_APP_PATHS_H

#include "app/frames.h"
#include "app/options.h"

/* Fails if an output cannot be written, is also an input, or is named twice, in any frame of a shot. */
osd_status app_check_paths(const app_command *command, app_job *job);

/* Whether --skip-existing takes a frame for finished. Every file appears whole, so one that exists is. */
bool app_is_written(osd_context *context, const char *path);

/* Whether a map's name, which may be NULL, has <UDIM> in it. */
bool app_has_tiles(const char *path);
/* Puts the tile's number in each such place. A name that has none, or is too long, is returned as it is. */
const char *app_tile_path(const char *path, uint32_t tile, char buffer[APP_PATH]);

#endif
