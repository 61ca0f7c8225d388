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
    float *positions;
    char *text; /* of the cage */
    size_t text_size;
    bool amends; /* that text, rather than writing a new one */
} work;

static osd_status write_cage(app_job *job, const work *w) {
    osd_mesh_desc fitted = job->cage;
    fitted.positions = w->positions;
    if (!w->amends) return osd_file_write(job->context, job->options.output, OSD_FORMAT_OBJ, &fitted, &job->error);
    fitted.crease_count = fitted.sharp_vertex_count = 0;
    return osd_file_amend_obj(job->context, job->options.output, w->text, w->text_size, &fitted, &job->error);
}

static void report(const app_job *job, const osd_fit_result *r, uint64_t dropped) {
    static const char *const names[] = {"rms", "median", "largest"};
    const float values[][2] = {
        {r->rms_before, r->rms_after}, {r->median_before, r->median_after}, {r->largest_before, r->largest_after}};
    const bool json = job->options.json;
    printf(json ? "{" : "distance       before        after\n");
    for (uint32_t i = 0; i < 3; ++i) {
        const double before = (double)values[i][0], after = (double)values[i][1];
        if (json)
            printf("\"%s_before\": %.7g, \"%s_after\": %.7g, ", names[i], before, names[i], after);
        else
            printf("%-8s %12.4g %12.4g\n", names[i], before, after);
    }
    if (json) printf("\"iterations\": %u, \"dropped\": %" PRIu64 "}\n", r->iterations, dropped);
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
    APP_TRY(app_read_cage(job, o->second_input));
    APP_TRY(cli_read_scan(job, o->input, &w->scan, &scan));
    const size_t floats = 3 * (size_t)job->cage.vertex_count;
    w->positions = app_allocate(job->context, floats, sizeof(float));
    if (w->positions == NULL || !osd_context_charge(job->context, w->text_size))
        return app_fail(&job->error, OSD_ERROR_MEMORY, "out of memory, or past the memory limit");
    APP_TRY(cli_open_workspace(job, 1e-4 * scan.points.count + 2e-3 * job->cage.vertex_count, &w->workspace));
    APP_TRY(osd_projector_create(w->workspace, job->mesh, &o->tables, &w->projector, &job->error));
    app_meter_start(&job->meter, "fitting");
    APP_TRY(osd_fit(w->projector, w->scan, &o->fit, w->positions, floats, &result, &job->error));
    app_meter_stop(&job->meter);
    APP_TRY(write_cage(job, w));
    report(job, &result, scan.dropped_count);
    return OSD_OK;
}

osd_status cli_fit(app_job *job) {
    work w = {0};
    const osd_status status = fit(job, &w);
    osd_projector_destroy(w.projector);
    osd_workspace_destroy(w.workspace);
    osd_scan_destroy(w.scan);
    free(w.positions), free(w.text);
    return status;
}
