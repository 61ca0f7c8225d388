/* osier fit */
#include "app/files.h"
#include "commands.h"

#include <inttypes.h>
#include <osd/services.h>
#include <stdlib.h>

typedef struct work {
    osd_workspace *workspace;
    osd_scan *scan;
    osd_projector *projector;
    cli_origin origin;
    float *positions;
    double *far_positions; /* in the frame of the files, if that is not the cage's own */
    char *text;            /* of the cage */
    size_t text_size;
    bool amends; /* that text, rather than writing a new one */
} work;

static osd_status leave_local_frame(app_job *job, work *w) {
    const size_t count = 3 * (size_t)job->cage.vertex_count;
    w->far_positions = app_allocate(job->context, count, sizeof(double));
    if (w->far_positions == NULL)
        return app_fail(&job->error, OSD_ERROR_MEMORY, "out of memory, or past the memory limit");
    for (size_t i = 0; i < count; ++i) {
        w->far_positions[i] = w->origin.at[i % 3] + (double)w->positions[i];
        w->positions[i] = (float)w->far_positions[i];
    }
    return OSD_OK;
}

/* The cage is right only for the scheme and the rules that it was fitted with, so those that flags chose are tagged. */
static osd_status write_cage(app_job *job, work *w) {
    const osd_tables_desc *rules = &job->options.tables;
    if (w->origin.is_far) APP_TRY(leave_local_frame(job, w));
    osd_mesh_desc fitted = job->cage;
    fitted.positions = w->positions, fitted.double_positions = w->far_positions;
    if (w->amends || rules->boundary != OSD_BOUNDARY_DEFAULT) fitted.boundary = rules->boundary;
    if (w->amends || rules->creasing != OSD_CREASING_DEFAULT) fitted.creasing = rules->creasing;
    if (w->amends || rules->triangles != OSD_TRIANGLES_DEFAULT) fitted.triangles = rules->triangles;
    fitted.has_scheme = rules->scheme != job->cage.scheme || rules->boundary != OSD_BOUNDARY_DEFAULT ||
                        rules->creasing != OSD_CREASING_DEFAULT || rules->triangles != OSD_TRIANGLES_DEFAULT ||
                        (!w->amends && job->cage.has_scheme != 0);
    fitted.scheme = rules->scheme;
    if (!w->amends) return osd_file_write(job->context, job->options.output, OSD_FORMAT_OBJ, &fitted, &job->error);
    fitted.crease_count = fitted.sharp_vertex_count = 0;
    return osd_file_amend_obj(job->context, job->options.output, w->text, w->text_size, &fitted, &job->error);
}

static void report(const app_job *job, const osd_fit_result *r, uint64_t dropped) {
    const struct {
        const char *key, *title;
        float before, after;
    } rows[] = {{"rms", "scan to surface, RMS", r->rms_before, r->rms_after},
                {"median", "  median", r->median_before, r->median_after},
                {"largest", "  largest", r->largest_before, r->largest_after},
                {"kept_rms", "  RMS of the points kept", r->kept_rms_before, r->kept_rms_after},
                {"surface_rms", "surface to scan, RMS", r->surface_rms_before, r->surface_rms_after},
                {"surface_largest", "  largest", r->surface_largest_before, r->surface_largest_after}};
    const bool json = job->options.json;
    printf(json ? "{" : "distance                       before        after\n");
    for (size_t i = 0; i < sizeof rows / sizeof *rows; ++i) {
        const double before = (double)rows[i].before, after = (double)rows[i].after;
        if (json)
            printf("\"%s_before\": %.7g, \"%s_after\": %.7g, ", rows[i].key, before, rows[i].key, after);
        else
            printf("%-24s %12.4g %12.4g\n", rows[i].title, before, after);
    }
    if (json)
        printf("\"iterations\": %u, \"dropped\": %" PRIu64
               ", \"ignored\": %.4g, \"supports\": %u, \"flipped\": %u, \"worse\": %s}\n",
               r->iterations, dropped, (double)r->ignored, r->support_count, r->flipped,
               r->worse != 0 ? "true" : "false");
    else
        printf("points ignored: %.1f%%\nplanes left out, as a table or a wall: %u\nfaces flipped: %u\n",
               100 * (double)r->ignored, r->support_count, r->flipped);
    if (r->worse != 0) return;
    app_print_text(stderr, job->options.output);
    fprintf(stderr, ": %u vertices, fitted in %u iterations\n", job->cage.vertex_count, r->iterations);
}

static osd_status fit(app_job *job, work *w) {
    const app_options *o = &job->options;
    osd_scan_info scan;
    osd_fit_result result = {.struct_size = sizeof result};
    w->text =
        app_read_file(job->context, o->second_input, (size_t)osd_context_limit_bytes(job->context), &w->text_size);
    w->amends = app_can_amend(w->text, w->text_size, &o->prepare);
    job->options.prepare.ignore_normals = w->amends;
    APP_TRY(cli_read_local_cage(job, o->second_input, &w->origin));
    APP_TRY(cli_read_scan(job, o->input, &w->scan, &scan));
    APP_TRY(cli_place_scan(job, &w->origin, &w->scan));
    const size_t floats = 3 * (size_t)job->cage.vertex_count;
    w->positions = app_allocate(job->context, floats, sizeof(float));
    if (w->positions == NULL || !osd_context_charge(job->context, w->text_size))
        return app_fail(&job->error, OSD_ERROR_MEMORY, "out of memory, or past the memory limit");
    APP_TRY(cli_open_workspace(job, 1e-5 * scan.points.count, &w->workspace));
    APP_TRY(osd_projector_create(w->workspace, job->mesh, &o->tables, &w->projector, &job->error));
    app_meter_start(&job->meter, "fitting");
    APP_TRY(osd_fit(w->projector, w->scan, &o->fit, w->positions, floats, &result, &job->error));
    app_meter_stop(&job->meter);
    if (result.worse == 0) APP_TRY(write_cage(job, w));
    report(job, &result, scan.dropped_count);
    if (result.worse == 0) return OSD_OK;
    return app_fail(&job->error, OSD_ERROR_INPUT,
                    "the fit made the cage worse, so nothing is written; check that the scan is aligned and covers it, "
                    "or raise --smoothness");
}

osd_status cli_fit(app_job *job) {
    work w = {0};
    const osd_status status = fit(job, &w);
    osd_projector_destroy(w.projector);
    osd_workspace_destroy(w.workspace);
    osd_scan_destroy(w.scan);
    free(w.positions), free(w.far_positions), free(w.text);
    return status;
}
