/* The commands of `osier`. */
#ifndef OSD_CLI_COMMANDS_H
#define OSD_CLI_COMMANDS_H

#include "options.h"
#include "output.h"

#include <osd/inspect.h>

osd_status cli_subdivide(cli_job *job);
osd_status cli_info(cli_job *job);
osd_status cli_tables(cli_job *job);
osd_status cli_align(cli_job *job);
osd_status cli_fit(cli_job *job);
osd_status cli_bake(cli_job *job);
osd_status cli_compress(cli_job *job);
osd_status cli_decompress(cli_job *job);

/* Says how many points were dropped. */
osd_status cli_read_scan(cli_job *job, const char *path, osd_scan **out, osd_scan_info *info);
/* Follows --backend. Auto takes a GPU if `seconds`, the work's time on one CPU thread, pays for starting it. */
osd_status cli_choose_backend(cli_job *job, double seconds, osd_backend *out);
osd_status cli_open_workspace(cli_job *job, double seconds, osd_workspace **out);
/* As the flags say. `seconds` gets the time that it took, without starting a GPU. */
osd_status cli_make_texture(cli_job *job, const osd_pixels *pixels, osd_texture **out, double *seconds);

/* What `subdivide` holds at its peak: the tables or the reference, and the result. */
uint64_t cli_memory_needed(const cli_job *job, const osd_forecast *forecast, cli_backend backend);

#endif
