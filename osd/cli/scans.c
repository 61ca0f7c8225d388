/* What the commands that take scans share. */
#include "commands.h"

#include <inttypes.h>

osd_status cli_read_scan(cli_job *job, const char *path, osd_scan **out, osd_scan_info *info) {
    *info = (osd_scan_info){.struct_size = sizeof *info};
    CLI_TRY(osd_scan_read(job->context, path, out, &job->error));
    CLI_TRY(osd_scan_describe(*out, info, &job->error));
    if (info->dropped_count == 0) return OSD_OK;
    cli_print_text(stderr, path);
    fprintf(stderr, ": dropped %" PRIu64 " points that are not finite\n", info->dropped_count);
    return OSD_OK;
}

osd_status cli_open_workspace(cli_job *job, double seconds, osd_workspace **out) {
    const osd_workspace_desc gpu = {sizeof gpu, OSD_BACKEND_CUDA, .device = job->options.device};
    const cli_backend backend = job->options.backend;
    if (backend == CLI_REFERENCE)
        return cli_fail(&job->error, OSD_ERROR_INPUT, "only subdivide has a reference; choose cpu or cuda");
    if (backend == CLI_CUDA) return osd_workspace_create(job->context, &gpu, out, &job->error);
    if (backend == CLI_AUTO && seconds > osd_context_thread_count(job->context) &&
        osd_workspace_create(job->context, &gpu, out, NULL) == OSD_OK)
        return OSD_OK;
    return osd_workspace_create(job->context, NULL, out, &job->error);
}
