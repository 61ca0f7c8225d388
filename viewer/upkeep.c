/* Keeping the surface up to date. Changes that come while a job runs are all taken up by the next, and until that ends
 * the last good surface stays. */
#include "app.h"

typedef struct surface_job {
    view_job head;
    const view_cage *cage;
    float *values; /* with the positions of the pose */
    view_order order;
    view_settings settings;
    view_model *model; /* the one that is shown, unless the job `builds` a new one */
    bool builds;
} surface_job;

view_order view_order_now(const view_app *app) {
    const bool has_normal_map = app->maps.normals.name != 0 && app->maps.shows_normals;
    return (view_order){app->revisions,
                        app->settings.revision,
                        {NULL, app->camera, app->maps.heights, has_normal_map,
                         .is_fine = app->look == APP_ZEBRA || app->look == APP_CURVATURE,
                         .is_passing = app->playing || app->tool.kind == VIEW_MOVING}};
}

static bool is_made(const view_app *app, const view_order *now) {
    const view_order *last = &app->ordered;
    if (now->revisions.shape != last->revisions.shape || now->settings != last->settings) return false;
    if (app->settings.displaces && now->frame.keeps_normals != last->frame.keeps_normals) return false;
    return !app->settings.adaptive ||
           (view_cameras_agree(&now->frame.camera, &last->frame.camera) && now->frame.is_fine == last->frame.is_fine &&
            (now->frame.is_passing || !last->frame.is_passing));
}

static osd_status run(view_job *head) {
    surface_job *job = (surface_job *)head;
    if (job->builds)
        APP_TRY(view_model_create(job->cage, job->values, &job->settings, job->model, &job->model, &head->error));
    const osd_status status = view_model_update(job->model, &job->order.frame, &head->error);
    if (status != OSD_OK && job->builds) view_model_destroy(job->model);
    return status;
}

static void finish(view_job *head, view_app *app) {
    surface_job *job = (surface_job *)head;
    const bool is_latest = app->settings.revision == job->settings.revision;
    free(job->values);
    if (head->status == OSD_ERROR_CANCELLED && (view_pending_job(app, VIEW_OUTPUT) != NULL || !is_latest)) {
        --app->ordered.revisions.shape; /* it gave way, so it is ordered again */
    } else if (!view_succeeded(app, head->status, &head->error)) {
        const uint64_t revision = app->settings.revision;
        if (is_latest && job->settings.revision != app->model->settings.revision) app->settings = app->model->settings;
        if (revision == app->settings.revision && head->status == OSD_ERROR_CANCELLED)
            view_say(app, false, "Cancelled, so the surface does not show the last change");
    } else {
        job->model->shown = 1 - job->model->shown;
        if (job->builds) view_discard(app, app->model, NULL, NULL);
        app->model = job->model, app->model_tags = job->order.revisions.tags;
    }
}

view_job *view_upkeep_job(view_app *app) {
    const view_order order = view_order_now(app);
    if (is_made(app, &order)) return NULL;
    const view_cage *cage = view_cage_of(app);
    const bool builds = app->model_tags != order.revisions.tags || app->model->settings.revision != order.settings;
    const view_job like = {builds ? "Rebuilding" : "Refining", VIEW_UPKEEP, run, .finish = finish};
    surface_job *job = (surface_job *)view_job_create(app, sizeof *job, &like);
    app->ordered = order;
    if (job == NULL) return NULL;
    const size_t position_count = 3 * (size_t)cage->mesh.vertex_count;
    *job =
        (surface_job){like,  cage,          view_copy_floats(cage->values, builds ? cage->value_count : position_count),
                      order, app->settings, app->model,
                      builds};
    if (job->values == NULL) {
        view_say(app, true, "out of memory"), free(job);
        return NULL;
    }
    job->order.frame.positions = memcpy(job->values, view_positions(app), position_count * sizeof(float));
    return &job->head;
}

void view_apply(view_app *app, const view_settings *settings) {
    app->settings = *settings;
    app->settings.revision = ++app->revisions.settings;
    view_say(app, false, "%s", "");
    if (app->running != NULL && app->running->run == run) view_worker_cancel(app->worker);
}
