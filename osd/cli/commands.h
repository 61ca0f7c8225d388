/* The commands of `osier`. */
#ifndef OSD_CLI_COMMANDS_H
#define OSD_CLI_COMMANDS_H

#include "app/budget.h"
#include "app/options.h"
#include "app/output.h"

#include <osd/inspect.h>

osd_status cli_subdivide(app_job *job);
osd_status cli_tessellate(app_job *job);
osd_status cli_info(app_job *job);
osd_status cli_tables(app_job *job);
osd_status cli_align(app_job *job);
osd_status cli_fit(app_job *job);
osd_status cli_bake(app_job *job);
osd_status cli_compress(app_job *job);
osd_status cli_decompress(app_job *job);
osd_status cli_devices(app_job *job);

/* Says how many points were dropped. For --colour, it reads any textures too. */
osd_status cli_read_scan(app_job *job, const char *path, osd_scan **out, osd_scan_info *info);
/* That of --initial or --pose. */
osd_status cli_read_pose(app_job *job, double matrix[16]);
/* Replaces a scan by a moved one. */
osd_status cli_move_scan(app_job *job, const double matrix[16], osd_scan **scan);

/* Where work on a cage has its origin, in the frame of the files. */
typedef struct cli_origin {
    bool is_far; /* otherwise it is their own */
    double at[3];
} cli_origin;

/* As app_read_cage, but a cage in survey coordinates is read in double precision, and moved to a local origin. */
osd_status cli_read_local_cage(app_job *job, const char *path, cli_origin *out);
/* Replaces a scan by one in the cage's local frame, for a `sign` of -1, or in that of the files, for 1. */
osd_status cli_shift_scan(app_job *job, const cli_origin *origin, double sign, osd_scan **scan);
/* Moves a scan that has just been read by any --pose, and then into the cage's local frame. */
osd_status cli_place_scan(app_job *job, const cli_origin *origin, osd_scan **scan);
/* For a command that works on the job's cage in floats. */
void cli_warn_if_far(const app_job *job);

/* Follows --backend, and gives NULL for the CPU. Auto takes a GPU that is worth it, and has `device_bytes` free. */
osd_status cli_open_device(app_job *job, bool worth_a_gpu, uint64_t device_bytes, osd_device **out,
                           osd_backend *backend);
/* The same for scans and maps. Auto takes a GPU if `seconds`, the work's time on one CPU thread, pays for starting it.
 */
osd_status cli_choose_backend(app_job *job, double seconds, osd_backend *out);
osd_status cli_open_workspace(app_job *job, double seconds, osd_workspace **out);
/* `seconds` gets the time that it took, without starting a GPU. */
osd_status cli_make_texture(app_job *job, const osd_pixels *pixels, osd_texture_desc desc, osd_texture **out,
                            double *seconds);

/* The refiner that the flags ask for. `device` may be NULL. */
osd_status cli_make_refiner(app_job *job, osd_device *device, osd_refiner **out);
/* For the forecast of a cage that has just been read, first in its job. */
app_export cli_export_of(const app_job *job, osd_refiner *refiner);

#endif
