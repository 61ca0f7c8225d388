/* The commands of `osier`. */
#ifndef OSD_CLI_COMMANDS_H
#define OSD_CLI_COMMANDS_H

#include "options.h"
#include "output.h"

#include <osd/inspect.h>

osd_status cli_subdivide(cli_job *job);
osd_status cli_info(cli_job *job);
osd_status cli_tables(cli_job *job);

/* What `subdivide` holds at its peak: the tables or the reference, and the result. */
uint64_t cli_memory_needed(const cli_job *job, const osd_forecast *forecast, cli_backend backend);

#endif
