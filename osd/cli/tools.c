/* What the commands for scans and maps share. */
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

osd_status cli_choose_backend(cli_job *job, double seconds, osd_backend *out) {
    const cli_backend backend = job->options.backend;
    const bool wanted =
        backend == CLI_CUDA || (backend == CLI_AUTO && seconds > osd_context_thread_count(job->context));
    osd_cuda_device_info gpu = {.struct_size = sizeof gpu};
    const osd_status status = wanted ? osd_cuda_device_describe(job->options.device, &gpu, &job->error) : OSD_OK;
    *out = wanted && status == OSD_OK ? OSD_BACKEND_CUDA : OSD_BACKEND_CPU;
    if (backend == CLI_REFERENCE)
        return cli_fail(&job->error, OSD_ERROR_INPUT, "this has no reference; choose cpu or cuda");
    return backend == CLI_CUDA ? status : OSD_OK;
}

osd_status cli_open_workspace(cli_job *job, double seconds, osd_workspace **out) {
    osd_workspace_desc desc = {sizeof desc, .device = job->options.device};
    CLI_TRY(cli_choose_backend(job, seconds, &desc.backend));
    return osd_workspace_create(job->context, &desc, out, &job->error);
}
