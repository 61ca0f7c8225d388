/* The queue of jobs. One starts only after the one before has been finished on the drawing thread, so a job sees the
 * document and the model as nothing else is changing them. */
#include "app.h"

view_job *view_job_create(view_app *app, size_t size, const view_job *like) {
    view_job *job = calloc(1, size);
    if (job != NULL)
        *job = *like;
    else
        view_say(app, true, "out of memory"), app->failure = OSD_ERROR_MEMORY;
    return job;
}

void view_enqueue(view_app *app, view_job *job) {
    view_job **end = &app->queue;
    while (*end != NULL) end = &(*end)->next;
    *end = job;
    if (job->kind != VIEW_UPKEEP && app->running != NULL && app->running->kind == VIEW_UPKEEP)
        view_worker_cancel(app->worker);
}

const view_job *view_pending_job(const view_app *app, view_job_kind least) {
    if (app->running != NULL && app->running->kind >= least) return app->running;
    const view_job *job = app->queue;
    while (job != NULL && job->kind < least) job = job->next;
    return job;
}

/* Each line is shown once, however often it is given. */
static void keep_warnings(view_app *app, char *warnings) {
    char *rest = NULL;
    for (const char *line = strtok_r(warnings, "\n", &rest); line != NULL; line = strtok_r(NULL, "\n", &rest)) {
        const size_t used = strlen(app->warnings);
        if (strstr(app->warnings, line) == NULL)
            snprintf(app->warnings + used, sizeof app->warnings - used, "%s\n", line);
    }
}

static void finish(view_app *app, view_job *job) {
    if (job->finish != NULL) job->finish(job, app), app->renderer.is_stale = true;
    if (job->status != OSD_ERROR_CANCELLED) keep_warnings(app, job->warnings);
    free(job);
}

/* A job that has failed already, or has nothing to run, is finished at once. True if any was. */
static bool start_queued(view_app *app) {
    bool has_finished = false;
    while (app->running == NULL && app->queue != NULL) {
        view_job *job = app->queue;
        app->queue = job->next;
        if (job->status == OSD_OK && job->run != NULL)
            view_worker_start(app->worker, app->running = job);
        else
            finish(app, job), has_finished = true;
    }
    return has_finished;
}

static void start_upkeep(view_app *app) {
    if (app->running != NULL || app->quitting || app->document == NULL) return;
    app->running = view_upkeep_job(app);
    if (app->running == NULL) app->running = view_measure_job(app);
    if (app->running != NULL) view_worker_start(app->worker, app->running);
}

bool view_start_jobs(view_app *app) {
    const bool has_finished = start_queued(app);
    start_upkeep(app);
    return has_finished;
}

bool view_run_jobs(view_app *app, double seconds) {
    const bool has_finished = view_start_jobs(app);
    view_job *job = app->running;
    if (job == NULL || !view_worker_wait(app->worker, seconds)) return has_finished;
    app->running = NULL;
    finish(app, job);
    return true;
}

void view_cancel_jobs(view_app *app) {
    if (view_settings_are_pending(app)) app->settings = app->model->settings, view_say(app, false, "Cancelled");
    if (app->running != NULL) view_worker_cancel(app->worker);
    for (view_job *job = app->queue; job != NULL; job = job->next)
        if (job->kind != VIEW_UPKEEP) job->status = OSD_ERROR_CANCELLED;
}

typedef struct discard_job {
    view_job head;
    view_model *model;
    view_cage *cage;
    view_document *document;
} discard_job;

static osd_status run_discard(view_job *head) {
    const discard_job *job = (discard_job *)head;
    view_model_destroy(job->model);
    view_cage_destroy(job->cage);
    view_document_close(job->document);
    return OSD_OK;
}

void view_discard(view_app *app, view_model *model, view_cage *cage, view_document *document) {
    static const view_job like = {"Freeing", VIEW_UPKEEP, .run = run_discard};
    if (model == NULL && cage == NULL && document == NULL) return;
    discard_job *job = (discard_job *)view_job_create(app, sizeof *job, &like);
    if (job == NULL) return;
    job->model = model, job->cage = cage, job->document = document;
    view_enqueue(app, &job->head);
}
