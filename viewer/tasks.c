/* The jobs on a scan: reading, aligning, fitting, measuring and baking. They run on CUDA if the surface does. */
#include "app.h"

#include <inttypes.h>
#include <math.h>
#include <osd/files.h>
#include <osd/services.h>

typedef struct scan_job {
    view_job head;
    osd_status (*work)(struct scan_job *job, osd_error *error);
    osd_context *context;
    char path[VIEW_PATH];
    bool may_be_cage;
    const view_cage *cage;
    float *values;
    osd_tables_desc rules;
    osd_workspace_desc where;
    const osd_scan *scan;
    osd_bake_desc bake;
    uint64_t revision;
    /* What the work needs. */
    osd_mesh *mesh;
    osd_workspace *workspace;
    osd_projector *projector;
    /* The results. */
    view_scan made;
    view_maps maps;
    char report[320];
} scan_job;

static osd_status upload_points(view_scan *s, osd_error *error) {
    s->info = (osd_scan_info){.struct_size = sizeof s->info};
    APP_TRY(osd_scan_describe(s->scan, &s->info, error));
    return view_buffer_upload(s->info.points.data, 3 * sizeof(float) * s->info.points.count, &s->points, error);
}

static osd_status run(view_job *head) {
    scan_job *job = (scan_job *)head;
    osd_status status = osd_workspace_create(job->context, &job->where, &job->workspace, &head->error);
    if (status == OSD_OK) status = view_cage_mesh(job->cage, job->values, NULL, &job->mesh, &head->error);
    if (status == OSD_OK) status = job->work(job, &head->error);
    osd_projector_destroy(job->projector);
    osd_workspace_destroy(job->workspace);
    osd_mesh_destroy(job->mesh);
    return status;
}

/* Takes whichever results the job has made. */
static void finish(view_job *head, view_app *app) {
    scan_job *job = (scan_job *)head;
    if (view_succeeded(app, head->status, &head->error)) {
        const view_scan old = app->scan;
        view_say(app, false, "%s", job->report);
        if (job->made.scan != NULL) app->scan = job->made, app->scan.heat_map = old.heat_map, job->made = old;
    }
    view_scan_free(&job->made);
    view_texture_free(&job->maps.normals), osd_image_destroy(job->maps.heights);
    free(job->values);
}

/* With the cage at rest. */
static scan_job *create(view_app *app, const view_job *like, osd_status (*work)(scan_job *, osd_error *)) {
    scan_job *job = (scan_job *)view_job_create(app, sizeof *job, like);
    if (job == NULL) return NULL;
    const view_device *device = &app->model->device;
    job->work = work, job->context = app->context, job->cage = view_cage_of(app);
    job->rules = app->settings.tables, job->scan = app->scan.scan;
    job->where = (osd_workspace_desc){sizeof job->where,
                                      device->backend == OSD_BACKEND_CUDA ? OSD_BACKEND_CUDA : OSD_BACKEND_CPU,
                                      .device = device->index};
    if ((job->values = view_copy_floats(job->cage->values, job->cage->value_count)) == NULL)
        job->head.status = view_no_memory(&job->head.error);
    if (like->kind != VIEW_UPKEEP) app->playing = false, view_pose(app, 0);
    return job;
}

/* ---- Reading ---- */

static osd_status run_read(view_job *head) {
    scan_job *job = (scan_job *)head;
    const osd_scan_info *info = &job->made.info;
    APP_TRY(osd_scan_read(job->context, job->path, &job->made.scan, &head->error));
    APP_TRY(upload_points(&job->made, &head->error));
    if (info->points.count == 0) return app_fail(&head->error, OSD_ERROR_INPUT, "%.400s: the scan is empty", job->path);
    snprintf(job->report, sizeof job->report,
             "The scan has %u points, and %" PRIu64
             " that were not finite. The Scan menu aligns it, and fits the cage to it.",
             info->points.count, info->dropped_count);
    return job->may_be_cage && info->triangle_count != 0 ? OSD_ERROR_INPUT : OSD_OK;
}

static void finish_read(view_job *head, view_app *app) {
    scan_job *job = (scan_job *)head;
    if (!job->may_be_cage || head->status == OSD_OK || head->status == OSD_ERROR_CANCELLED) {
        finish(head, app);
        return;
    }
    view_scan_free(&job->made);
    view_ask(app, VIEW_ASK_TO_OPEN, (const char *const[]){job->path}, 1);
}

void view_open_scan(view_app *app, const char *path, bool may_be_cage) {
    static const view_job like = {"Reading", VIEW_EXCLUSIVE, run_read, .finish = finish_read};
    scan_job *job = (scan_job *)view_job_create(app, sizeof *job, &like);
    if (job == NULL) return;
    job->context = app->context, job->may_be_cage = may_be_cage;
    snprintf(job->path, sizeof job->path, "%s", path);
    view_enqueue(app, &job->head);
}

static void finish_removal(view_job *job, view_app *app) {
    if (job->status == OSD_OK) view_scan_free(&app->scan);
}

/* It waits its turn, since a job may be measuring the scan. */
void view_remove_scan(view_app *app) {
    view_job *job =
        view_job_create(app, sizeof *job, &(view_job){"Removing", VIEW_EXCLUSIVE, .finish = finish_removal});
    if (job != NULL) view_enqueue(app, job);
}

/* ---- Aligning and fitting ---- */

static osd_status align(scan_job *job, osd_error *error) {
    osd_alignment a = {.struct_size = sizeof a};
    osd_scan *surface = NULL;
    APP_TRY(osd_scan_from_surface(job->context, job->mesh, &job->rules, 0, &surface, error));
    const osd_status status = osd_align(job->workspace, job->scan, surface, NULL, &a, error);
    osd_scan_destroy(surface);
    APP_TRY(status);
    snprintf(job->report, sizeof job->report, "Aligned: %.0f%% overlaps, with an RMS distance of %.3g.%s",
             100 * (double)a.overlap, (double)a.rms,
             a.ambiguous != 0 ? " Another pose fits about as well; check this one." : "");
    APP_TRY(osd_scan_move(job->scan, a.matrix, &job->made.scan, error));
    return upload_points(&job->made, error);
}

void view_align(view_app *app) {
    static const view_job like = {"Aligning", VIEW_EXCLUSIVE, run, .finish = finish};
    scan_job *job = create(app, &like, align);
    if (job != NULL) view_enqueue(app, &job->head);
}

static osd_status fit(scan_job *job, osd_error *error) {
    osd_fit_result r = {.struct_size = sizeof r};
    APP_TRY(osd_projector_create(job->workspace, job->mesh, &job->rules, &job->projector, error));
    APP_TRY(osd_fit(job->projector, job->scan, NULL, job->values, 3 * (size_t)job->cage->mesh.vertex_count, &r, error));
    snprintf(job->report, sizeof job->report,
             "Fitted: the RMS distance went from %.3g to %.3g, with %.0f%% of the points ignored.%s",
             (double)r.kept_rms_before, (double)r.kept_rms_after, 100 * (double)r.ignored,
             r.worse != 0 ? " The cage is worse for it; undo this." : "");
    return OSD_OK;
}

static void finish_fit(view_job *head, view_app *app) {
    if (head->status == OSD_OK) {
        memcpy(view_cage_of(app)->values, ((scan_job *)head)->values, view_cage_of(app)->value_count * sizeof(float));
        view_cage_changed(app, false), view_finish_edit(app);
    }
    finish(head, app);
}

void view_fit(view_app *app) {
    static const view_job like = {"Fitting", VIEW_EXCLUSIVE, run, .finish = finish_fit};
    scan_job *job = create(app, &like, fit);
    if (job != NULL) view_enqueue(app, &job->head);
}

/* ---- The heat map ---- */

/* The range follows the mean distance, which outliers move less than they do the RMS. */
static osd_status measure(scan_job *job, osd_error *error) {
    osd_scan_info info = {.struct_size = sizeof info};
    APP_TRY(osd_scan_describe(job->scan, &info, error));
    APP_TRY(osd_projector_create(job->workspace, job->mesh, &job->rules, &job->projector, error));
    const uint32_t count = info.points.count;
    float *distances = VIEW_NEW(float, count);
    if (distances == NULL) return view_no_memory(error);
    osd_status status = osd_projector_nearest(job->projector, &info.points, NULL, distances, error);
    double sum = 0, squares = 0;
    for (uint32_t i = 0; i < count; ++i) sum += fabs((double)distances[i]), squares += pow((double)distances[i], 2);
    job->made.rms = (float)sqrt(squares / count);
    job->made.range =
        fmaxf((float)(3 * sum / count), 2e-3f * view_bounds_of(&job->cage->mesh, job->values, NULL).radius);
    if (status == OSD_OK)
        status = view_buffer_upload(distances, count * sizeof *distances, &job->made.distances, error);
    free(distances);
    return status;
}

static void finish_measure(view_job *head, view_app *app) {
    scan_job *job = (scan_job *)head;
    view_scan *s = &app->scan;
    if (head->status == OSD_OK) {
        const view_buffer old = s->distances;
        s->distances = job->made.distances, job->made.distances = old;
        s->rms = job->made.rms, s->range = job->made.range, s->measured = job->revision;
    } else if (view_pending_job(app, VIEW_OUTPUT) == NULL) { /* it did not just give way */
        s->heat_map = view_succeeded(app, head->status, &head->error);
    }
    view_scan_free(&job->made);
    free(job->values);
}

view_job *view_measure_job(view_app *app) {
    static const view_job like = {"Measuring", VIEW_UPKEEP, run, .finish = finish_measure};
    const uint64_t revision = app->revisions.shape + app->revisions.settings;
    if (app->scan.scan == NULL || !app->scan.heat_map || app->scan.measured == revision || app->playing ||
        app->tool.kind != VIEW_NO_TOOL)
        return NULL;
    scan_job *job = create(app, &like, measure);
    if (job == NULL || job->values == NULL) {
        app->scan.heat_map = false, free(job);
        return NULL;
    }
    memcpy(job->values, view_positions(app), 3 * sizeof(float) * job->cage->mesh.vertex_count);
    job->revision = revision;
    return &job->head;
}

/* ---- Baking ---- */

/* The map is read back from its file, so that what is shown is what was written. */
static osd_status write_map(scan_job *job, const osd_bake_desc *d, osd_error *error) {
    if (d->normals != NULL) {
        APP_TRY(osd_image_write(job->context, job->path, &(osd_pixels){d->normals, d->width, d->height, 0}, error));
        return view_texture_load(job->context, job->path, true, &job->maps.normals, error);
    }
    APP_TRY(osd_heights_write(job->context, job->path, d->displacements, d->width, d->height, error));
    return osd_heights_read(job->context, job->path, NULL, &job->maps.heights, error);
}

static osd_status bake(scan_job *job, bool heights, osd_error *error) {
    osd_bake_result r = {.struct_size = sizeof r};
    osd_bake_desc d = job->bake;
    const size_t texels = (size_t)d.width * d.height;
    APP_TRY(osd_file_check(job->context, job->path, error));
    if (heights ? (d.displacements = VIEW_NEW(float, texels)) == NULL
                : (d.normals = VIEW_NEW(uint8_t, 4 * texels)) == NULL)
        return view_no_memory(error);
    osd_status status = osd_bake(job->workspace, job->scan, job->mesh, &job->rules, &d, &r, error);
    if (status == OSD_OK) status = write_map(job, &d, error);
    free(d.displacements), free(d.normals);
    snprintf(job->report, sizeof job->report,
             "Baked %.200s: of %u texels, %u missed the scan and %u have overlapping UVs", view_file_name(job->path),
             r.covered_count, r.missed_count, r.overlapping_count);
    return status;
}

static osd_status bake_normals(scan_job *job, osd_error *error) { return bake(job, false, error); }
static osd_status bake_heights(scan_job *job, osd_error *error) { return bake(job, true, error); }

static void finish_bake(view_job *head, view_app *app) {
    view_maps *made = &((scan_job *)head)->maps;
    const view_maps old = app->maps;
    if (made->normals.name != 0)
        app->maps.normals = made->normals, made->normals = old.normals, app->maps.shows_normals = true;
    if (made->heights != NULL) {
        view_settings settings = app->settings;
        app->maps.heights = made->heights, made->heights = old.heights, settings.displaces = true;
        view_apply(app, &settings);
    }
    finish(head, app);
}

void view_bake(view_app *app, const char *path, bool heights) {
    static const view_job like = {"Baking", VIEW_EXCLUSIVE, run, .finish = finish_bake};
    scan_job *job = app->scan.scan != NULL ? create(app, &like, heights ? bake_heights : bake_normals) : NULL;
    if (job == NULL) return;
    job->bake = app->options->maps.bake;
    snprintf(job->path, sizeof job->path, "%s", path);
    view_enqueue(app, &job->head);
}
