/* osier align */
#include "commands.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct work {
    osd_workspace *workspace;
    osd_scan *source, *target, *moved;
    osd_scan_info source_info, target_info;
    double initial[16];
    double *positions; /* of the moved source, in survey coordinates */
} work;

static osd_status write_moved(app_job *job, work *w, const double matrix[16]) {
    osd_scan_info moved = {.struct_size = sizeof moved};
    APP_TRY(osd_scan_move(w->source, matrix, &w->moved, &job->error));
    APP_TRY(osd_scan_describe(w->moved, &moved, &job->error));
    const size_t count = 3 * (size_t)moved.points.count;
    if (moved.remainders != NULL && (w->positions = app_allocate(job->context, count, sizeof(double))) == NULL)
        return app_fail(&job->error, OSD_ERROR_MEMORY, "out of memory, or past the memory limit");
    for (size_t i = 0; moved.remainders != NULL && i < count; ++i)
        w->positions[i] = (double)moved.points.data[i] + (double)moved.remainders[i];
    const osd_mesh_desc mesh = {sizeof mesh,
                                moved.points.count,
                                moved.triangle_count,
                                3,
                                moved.points.data,
                                .face_vertices = moved.triangles,
                                .colours = moved.colours,
                                .double_positions = w->positions};
    return osd_file_write(job->context, job->options.output, job->options.format, &mesh, &job->error);
}

static void report(const app_job *job, const work *w, const osd_alignment *a) {
    const bool json = job->options.json;
    if (json) printf("{\"matrix\": [");
    for (uint32_t i = 0; i < 16; ++i)
        printf("%.15g%s", a->matrix[i], json ? (i < 15 ? ", " : "]") : i % 4 < 3 ? " " : "\n");
    if (json)
        printf(
            ", \"rms\": %.7g, \"iterations\": %u, \"overlap\": %.4g, \"scale\": %.7g, \"ambiguous\": %s, \"dropped\": %" PRIu64
            ", \"supports\": %" PRIu64 "}\n",
            (double)a->rms, a->iterations, (double)a->overlap, (double)a->scale, a->ambiguous != 0 ? "true" : "false",
            w->source_info.dropped_count + w->target_info.dropped_count, a->support_count);
    else
        fprintf(stderr, "%.0f%% overlaps, with an RMS distance of %.4g, after %u iterations\n",
                100 * (double)a->overlap, (double)a->rms, a->iterations);
    if (a->support_count != 0)
        fprintf(stderr, "planes left out, as a floor or a wall: %u\n", (uint32_t)a->support_count);
    if (a->ambiguous != 0)
        fprintf(stderr,
                "warning: another pose fits about as well, as on a flat, turned or symmetric shape; check this one\n");
}

static osd_status read_surface(app_job *job, work *w) {
    cli_origin origin;
    APP_TRY(cli_read_local_cage(job, job->options.second_input, &origin));
    APP_TRY(osd_scan_from_surface(job->context, job->mesh, &job->options.tables, 0, &w->target, &job->error));
    return cli_shift_scan(job, &origin, 1, &w->target);
}

static osd_status align(app_job *job, work *w) {
    const app_options *o = &job->options;
    osd_align_desc desc = o->align;
    osd_alignment result = {.struct_size = sizeof result};
    if (o->initial != NULL) APP_TRY(cli_read_pose(job, w->initial));
    desc.initial = o->initial != NULL ? w->initial : NULL;
    APP_TRY(cli_read_scan(job, o->input, &w->source, &w->source_info));
    APP_TRY(o->surface ? read_surface(job, w) : cli_read_scan(job, o->second_input, &w->target, &w->target_info));
    const uint32_t samples =
        desc.sample_count < w->source_info.points.count ? desc.sample_count : w->source_info.points.count;
    APP_TRY(cli_open_workspace(job, 2e-7 * w->target_info.points.count + 4e-6 * samples, &w->workspace));
    app_meter_start(&job->meter, "aligning");
    APP_TRY(osd_align(w->workspace, w->source, w->target, &desc, &result, &job->error));
    app_meter_stop(&job->meter);
    if (o->output != NULL) APP_TRY(write_moved(job, w, result.matrix));
    report(job, w, &result);
    return OSD_OK;
}

osd_status cli_align(app_job *job) {
    work w = {0};
    const osd_status status = align(job, &w);
    osd_scan_destroy(w.source), osd_scan_destroy(w.target), osd_scan_destroy(w.moved);
    osd_workspace_destroy(w.workspace);
    free(w.positions);
    return status;
}
