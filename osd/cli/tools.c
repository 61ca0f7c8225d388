/* What the commands share. */
#include "app/files.h"
#include "commands.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

osd_status cli_read_scan(app_job *job, const char *path, osd_scan **out, osd_scan_info *info) {
    *info = (osd_scan_info){.struct_size = sizeof *info};
    APP_TRY((job->options.maps.colour != NULL ? osd_scan_read_textured : osd_scan_read)(job->context, path, out,
                                                                                        &job->error));
    APP_TRY(osd_scan_describe(*out, info, &job->error));
    if (info->dropped_count == 0) return OSD_OK;
    app_print_text(stderr, path);
    fprintf(stderr, ": dropped %" PRIu64 " points that are not finite\n", info->dropped_count);
    return OSD_OK;
}

/* A GPU that auto cannot have, for want of a driver or of room under the memory limit, is passed over. */
osd_status cli_open_device(app_job *job, bool worth_a_gpu, uint64_t device_bytes, osd_device **out,
                           osd_backend *backend) {
    const app_backend choice = job->options.backend;
    osd_device_desc desc = {sizeof desc, app_library_backend(choice), .index = job->options.device};
    *out = NULL, *backend = OSD_BACKEND_CPU;
    if (desc.backend == OSD_BACKEND_CPU || (choice == APP_AUTO && !worth_a_gpu)) return OSD_OK;
    osd_device_info info = {.struct_size = sizeof info};
    osd_status status = osd_device_create(job->context, &desc, out, &job->error);
    if (status == OSD_OK && !job->has_started_gpu) status = app_charge_gpu(job->context, &job->error);
    job->has_started_gpu = job->has_started_gpu || status == OSD_OK;
    if (status == OSD_OK) status = osd_device_describe(*out, &info, &job->error);
    if (status == OSD_OK && (choice != APP_AUTO || info.free_bytes >= device_bytes)) {
        *backend = desc.backend;
        return OSD_OK;
    }
    osd_device_destroy(*out);
    *out = NULL;
    return choice == APP_AUTO ? OSD_OK : status;
}

osd_status cli_choose_backend(app_job *job, double seconds, osd_backend *out) {
    if (job->options.backend == APP_REFERENCE)
        return app_fail(&job->error, OSD_ERROR_INPUT, "this has no reference; choose cpu or cuda");
    osd_device *device = NULL;
    const osd_status status = cli_open_device(job, seconds > osd_context_thread_count(job->context), 0, &device, out);
    osd_device_destroy(device);
    return status;
}

osd_status cli_open_workspace(app_job *job, double seconds, osd_workspace **out) {
    osd_workspace_desc desc = {sizeof desc, .device = job->options.device};
    APP_TRY(cli_choose_backend(job, seconds, &desc.backend));
    return osd_workspace_create(job->context, &desc, out, &job->error);
}

osd_status cli_read_pose(app_job *job, double matrix[16]) {
    static const char between[] = " \t\r\n,;:[]\xEF\xBB\xBF", key[] = "\"matrix\"";
    size_t size = 0;
    char *text = app_read_file(job->context, job->options.initial, 1 << 16, &size);
    if (text == NULL)
        return app_fail(&job->error, OSD_ERROR_FILE, "%s: cannot read it as a small text file", job->options.initial);
    char *const keyed = strstr(text, key);
    uint32_t count = 0;
    for (char *at = keyed != NULL ? keyed + strlen(key) : text, *end = NULL; count <= 16; at = end, ++count) {
        at += strspn(at, between);
        const double value = strtod(at, &end);
        if (end == at) break;
        if (count < 16) matrix[count] = value;
    }
    free(text);
    return count == 16
               ? OSD_OK
               : app_fail(&job->error, OSD_ERROR_INPUT, "%s: a pose is 16 numbers, row by row", job->options.initial);
}

osd_status cli_move_scan(app_job *job, const double matrix[16], osd_scan **scan) {
    osd_scan *moved = NULL;
    APP_TRY(osd_scan_move(*scan, matrix, &moved, &job->error));
    osd_scan_destroy(*scan);
    *scan = moved;
    return OSD_OK;
}

osd_status cli_place_scan(app_job *job, const cli_origin *origin, osd_scan **scan) {
    double pose[16];
    if (job->options.initial != NULL) APP_TRY(cli_read_pose(job, pose));
    if (job->options.initial != NULL) APP_TRY(cli_move_scan(job, pose, scan));
    return cli_shift_scan(job, origin, -1, scan);
}
