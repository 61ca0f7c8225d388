/* Opening and saving, with the dialog and the question before unsaved edits are lost. */
#include "app.h"

#include <osd/services.h>

bool view_paths_add(view_paths *paths, const char *path) {
    char **items = realloc(paths->items, (paths->count + 1) * sizeof *items);
    if (items == NULL) return false;
    paths->items = items;
    items[paths->count] = strdup(path);
    return items[paths->count++] != NULL;
}

void view_paths_free(view_paths *paths) {
    while (paths->count != 0) free(paths->items[--paths->count]);
    free(paths->items);
    paths->items = NULL;
}

/* ---- Saving ---- */

typedef struct save_job {
    view_job head;
    view_cage *cage;
    float *values;
    char path[VIEW_PATH];
    bool is_of_scene;
    view_question then; /* whose answer was to save */
    view_recent recent;
} save_job;

static void go_ahead(view_app *app, view_question question) {
    if (question == VIEW_ASK_TO_QUIT)
        app->quitting = true;
    else
        view_load(app, &app->waiting, question == VIEW_ASK_TO_RELOAD);
}

static osd_status run_save(view_job *head) {
    save_job *job = (save_job *)head;
    APP_TRY(view_cage_write(job->cage, job->values, job->path, &head->error));
    if (job->is_of_scene)
        osd_context_warn(job->cage->context, "OBJ holds the cage and its tags; the scene's materials, skins and "
                                             "animations are left out. An export to .glb keeps them.");
    view_recent_add(job->cage->context, job->path, &job->recent);
    return OSD_OK;
}

static void finish_save(view_job *head, view_app *app) {
    save_job *job = (save_job *)head;
    if (view_succeeded(app, head->status, &head->error)) {
        view_document_note_saved(app->document, job->cage, job->values, job->path);
        view_say(app, false, "Saved %s", job->path);
        app->recent = job->recent;
        if (job->then == VIEW_ASK_TO_QUIT || job->then == VIEW_ASK_TO_OPEN) go_ahead(app, job->then);
    }
    free(job->values);
}

/* Without a path, it goes to the document's file if that is OBJ that can be amended, or one that the viewer made.
 * Anything else is left as it is, and gets a new OBJ file beside it. */
static void save(view_app *app, const char *path, view_question then) {
    const view_job like = {"Saving", then != VIEW_NOT_ASKING ? VIEW_EXCLUSIVE : VIEW_OUTPUT, run_save,
                           .finish = finish_save};
    const view_document *d = app->document;
    save_job *job = (save_job *)view_job_create(app, sizeof *job, &like);
    if (job == NULL) return;
    job->cage = d->cage, job->is_of_scene = d->scene_path[0] != '\0', job->then = then;
    if ((job->values = view_copy_floats(d->cage->values, d->cage->value_count)) == NULL)
        job->head.status = view_no_memory(&job->head.error);
    snprintf(job->path, sizeof job->path, "%s", path != NULL ? path : d->path);
    if (path == NULL && (d->path[0] == '\0' || (d->cage->text == NULL && !d->is_own_file)))
        view_document_new_name(d, ".obj", job->path);
    view_enqueue(app, &job->head);
}

void view_save(view_app *app) {
    if (app->document->path[0] == '\0')
        view_choose_file(app, VIEW_TO_SAVE);
    else
        save(app, NULL, VIEW_NOT_ASKING);
}

/* ---- Questions ---- */

void view_ask(view_app *app, view_question question, const char *const *paths, uint32_t count) {
    view_paths_free(&app->waiting);
    for (uint32_t i = 0; i < count; ++i)
        if (!view_paths_add(&app->waiting, paths[i])) return;
    app->question = app->document != NULL && view_document_is_edited(app->document) ? question : VIEW_NOT_ASKING;
    if (app->question == VIEW_NOT_ASKING) go_ahead(app, question);
}

void view_answer_question(view_app *app, view_answer answer) {
    const view_question question = app->question;
    if (answer != VIEW_CANCEL && !view_has_cage(app)) return;
    app->question = VIEW_NOT_ASKING;
    if (answer == VIEW_DISCARD) go_ahead(app, question);
    if (answer == VIEW_SAVE) save(app, NULL, question);
}

void view_open(view_app *app, const char *const *paths, uint32_t count) {
    const bool is_scan = app->drops_scans || app_has_ending(paths[0], ".xyz");
    if (count == 1 && (is_scan || !app_is_gltf(paths[0])))
        view_open_scan(app, paths[0], !is_scan);
    else
        view_ask(app, VIEW_ASK_TO_OPEN, paths, count);
}

static void finish_quit(view_job *job, view_app *app) {
    if (job->status == OSD_OK) view_ask(app, VIEW_ASK_TO_QUIT, NULL, 0);
}

/* It waits its turn behind the files that are being written. */
void view_quit(view_app *app) {
    static const view_job like = {"Closing", VIEW_OUTPUT, .finish = finish_quit};
    if (view_pending_job(app, VIEW_EXCLUSIVE) != NULL) view_cancel_jobs(app);
    view_job *job = view_pending_job(app, VIEW_OUTPUT) != NULL ? view_job_create(app, sizeof *job, &like) : NULL;
    if (job != NULL)
        view_enqueue(app, job);
    else
        view_ask(app, VIEW_ASK_TO_QUIT, NULL, 0);
}

bool view_watch_file(view_app *app) {
    if (app->document == NULL || app->question != VIEW_NOT_ASKING || app->sequence.count != 0 ||
        app->tool.kind != VIEW_NO_TOOL || app->dialog.process != 0 || view_pending_job(app, VIEW_OUTPUT) != NULL ||
        !view_document_changed_on_disk(app->document))
        return false;
    view_ask(app, VIEW_ASK_TO_RELOAD, (const char *const[]){app->document->path}, 1);
    return true;
}

/* ---- The dialog ---- */

static const char *const endings[] = {[VIEW_TO_SAVE] = ".obj",
                                      [VIEW_TO_EXPORT_LEVEL] = "-refined.glb",
                                      [VIEW_TO_EXPORT_ADAPTIVE] = "-tessellated.glb",
                                      [VIEW_TO_BAKE_NORMALS] = "-normals.png",
                                      [VIEW_TO_BAKE_HEIGHTS] = "-heights.png"};

void view_choose_file(view_app *app, view_purpose purpose) {
    char suggestion[VIEW_PATH];
    osd_error error;
    if (app->dialog.process != 0) return;
    memcpy(suggestion, app->document->path, sizeof suggestion);
    if (purpose >= VIEW_TO_SAVE) view_document_new_name(app->document, endings[purpose], suggestion);
    view_succeeded(app, view_dialog_open(&app->dialog, purpose, suggestion, &error), &error);
}

/* A name without an ending gets the usual one. The dialog has not asked about that file, so it must be new. */
static bool complete_name(view_app *app, view_purpose purpose, char path[VIEW_PATH]) {
    const char *ending = strrchr(endings[purpose], '.');
    const bool exports = purpose == VIEW_TO_EXPORT_LEVEL || purpose == VIEW_TO_EXPORT_ADAPTIVE;
    const size_t length = strlen(path);
    struct stat facts;
    if (strchr(view_file_name(path), '.') != NULL) {
        if (exports || app_has_ending(path, ending)) return true;
        view_say(app, true, "%s: the name must end in %s%s", path, ending,
                 purpose == VIEW_TO_SAVE ? ", the format that holds creases; Export writes the others" : "");
        return false;
    }
    snprintf(path + length, VIEW_PATH - length, "%s", ending);
    if (lstat(path, &facts) != 0) return true;
    view_say(app, true, "%s exists; choose it by its whole name to replace it", path);
    return false;
}

bool view_watch_dialog(view_app *app) {
    char path[VIEW_PATH];
    if (!view_has_cage(app) || app->tool.kind != VIEW_NO_TOOL || !view_dialog_poll(&app->dialog, path)) return false;
    const view_purpose purpose = app->dialog.purpose;
    if (path[0] == '\0' || (purpose >= VIEW_TO_SAVE && !complete_name(app, purpose, path))) return true;
    switch (purpose) {
    case VIEW_TO_OPEN: view_ask(app, VIEW_ASK_TO_OPEN, (const char *const[]){path}, 1); break;
    case VIEW_TO_OPEN_SCAN: view_open_scan(app, path, false); break;
    case VIEW_TO_SAVE: save(app, path, VIEW_NOT_ASKING); break;
    case VIEW_TO_EXPORT_LEVEL:
    case VIEW_TO_EXPORT_ADAPTIVE: view_export(app, path, purpose == VIEW_TO_EXPORT_ADAPTIVE); break;
    case VIEW_TO_BAKE_NORMALS:
    case VIEW_TO_BAKE_HEIGHTS: view_bake(app, path, purpose == VIEW_TO_BAKE_HEIGHTS); break;
    }
    return true;
}
