#include "app.h"

#include "app/budget.h"

#include <math.h>
#include <osd/files.h>
#include <stdarg.h>
#include <string.h>

void view_say(view_app *app, bool is_error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(app->message, sizeof app->message, format, arguments);
    va_end(arguments);
    app->message_is_error = is_error;
}

bool view_succeeded(view_app *app, osd_status status, const osd_error *error) {
    if (status != OSD_OK) view_say(app, true, "%s", error->message);
    return status == OSD_OK;
}

void view_pose(view_app *app, double seconds) {
    osd_error error;
    app->seconds = seconds;
    ++app->revision;
    if (seconds > 0) view_sequence_pose(&app->sequence, app->document, &app->bounds, seconds, app->posed);
    view_succeeded(app, view_model_refine(app->model, view_positions(app), &error), &error);
}

void view_apply(view_app *app, const view_settings *settings) {
    osd_error error;
    view_model *model = NULL;
    if (settings->adaptive && app->maps.heights != NULL) {
        view_say(app, true, "A displaced surface is drawn at a level");
        return;
    }
    if (!view_succeeded(app, view_surface_create(app->document, settings, &model, &error), &error)) return;
    view_surface_destroy(app->model);
    app->model = model;
    ++app->revision;
    view_say(app, false, "%s", "");
    if (app->seconds > 0) view_pose(app, app->seconds);
}

void view_frame_all(view_app *app) {
    app->bounds = view_bounds_of(&app->document->cage, app->document->values);
    view_camera_frame(&app->camera, &app->bounds);
}

/* ---- Files ---- */

/* All that belongs to one document. A load makes a new set, and drops whichever is then not in use. */
typedef struct contents {
    view_document *document;
    view_model *model;
    view_materials materials;
    view_sequence sequence;
    float *posed;
} contents;

static void exchange(view_app *app, contents *c) {
    const contents old = {app->document, app->model, app->materials, app->sequence, app->posed};
    app->document = c->document, app->model = c->model, app->materials = c->materials;
    app->sequence = c->sequence, app->posed = c->posed;
    *c = old;
}

static void drop(contents *c) {
    view_surface_destroy(c->model);
    view_materials_free(&c->materials);
    view_document_close(c->document);
    free(c->sequence.positions);
    free(c->posed);
}

/* Choosing rates takes one CPU core about 40 us a cage face, so a cage larger than this, which would wait a second or
 * so for each picture, opens at a level. */
enum { MOST_FACES_OPENED_ADAPTIVE = 20000 };

/* A file opens even where the settings do not suit it, with the scheme that takes any face and a lower level. */
static osd_status make_model(contents *c, view_settings settings, osd_error *error) {
    if (c->document->cage.has_scheme != 0 && !settings.has_scheme) settings.tables.scheme = c->document->cage.scheme;
    settings.adaptive = settings.adaptive && c->document->cage.face_count <= MOST_FACES_OPENED_ADAPTIVE;
    osd_status status = view_surface_create(c->document, &settings, &c->model, error);
    if (settings.adaptive && (status == OSD_ERROR_LIMIT || status == OSD_ERROR_MEMORY)) { /* a level asks for less */
        settings.adaptive = false;
        status = view_surface_create(c->document, &settings, &c->model, error);
    }
    if (status == OSD_ERROR_INPUT) settings.tables.scheme = OSD_SCHEME_CATMARK;
    if (status == OSD_ERROR_UNAVAILABLE || status == OSD_ERROR_DEVICE) settings.backend = APP_CPU;
    if (status == OSD_ERROR_LIMIT || status == OSD_ERROR_MEMORY) settings.tables.level_count = 1;
    osd_error ignored;
    if (status != OSD_OK) view_surface_create(c->document, &settings, &c->model, &ignored);
    return status;
}

static osd_status read_contents(view_app *app, const char *const *paths, uint32_t count, const view_settings *settings,
                                contents *c, osd_error *error) {
    APP_TRY(view_document_open(app->context, count != 0 ? paths[0] : NULL, app->prepare, &c->document, error));
    for (uint32_t i = 0; count > 1 && i < count; ++i)
        APP_TRY(view_sequence_add(&c->sequence, c->document, paths[i], error));
    c->materials = view_materials_load(c->document);
    c->posed = VIEW_NEW(float, 3 * (size_t)c->document->cage.vertex_count);
    return c->materials.items != NULL && c->posed != NULL ? make_model(c, *settings, error) : view_no_memory(error);
}

static osd_status load(view_app *app, const char *const *paths, uint32_t count, const view_settings *settings,
                       bool keeps_view, osd_error *error) {
    contents c = {0};
    const osd_status status = read_contents(app, paths, count, settings, &c, error);
    if (c.model != NULL) {
        exchange(app, &c);
        app->seconds = 0;
        ++app->revision;
        app->playing = count > 1;
        app->pointer.gesture = VIEW_NO_GESTURE;
        app->bounds = view_bounds_of(&app->document->cage, app->document->values);
        if (!keeps_view) view_frame_all(app);
    }
    drop(&c);
    if (view_succeeded(app, status, error)) view_say(app, false, "%s", keeps_view ? "Reloaded from disk" : "");
    return status;
}

static void forget_waiting(view_app *app) {
    while (app->waiting_count != 0) free(app->waiting[--app->waiting_count]);
    free(app->waiting);
    app->waiting = NULL;
}

static bool add_waiting(view_app *app, const char *path) {
    char **paths = realloc(app->waiting, (app->waiting_count + 1) * sizeof *paths);
    if (paths == NULL) return false;
    app->waiting = paths;
    paths[app->waiting_count] = strdup(path);
    return paths[app->waiting_count++] != NULL;
}

static void go_ahead(view_app *app, view_question question) {
    const view_settings settings = app->model->settings;
    osd_error error;
    if (question == VIEW_ASK_TO_QUIT)
        app->quitting = true;
    else
        load(app, (const char *const *)app->waiting, app->waiting_count, &settings, question == VIEW_ASK_TO_RELOAD,
             &error);
}

static void ask(view_app *app, view_question question, const char *const *paths, uint32_t count) {
    forget_waiting(app);
    for (uint32_t i = 0; i < count; ++i)
        if (!add_waiting(app, paths[i])) return;
    app->question = view_document_is_edited(app->document) ? question : VIEW_NOT_ASKING;
    if (app->question == VIEW_NOT_ASKING) go_ahead(app, question);
}

void view_open(view_app *app, const char *const *paths, uint32_t count) {
    osd_error error;
    if (count == 1 && (app->drops_scans || app_has_ending(paths[0], ".xyz")))
        view_succeeded(app, view_open_scan(app, paths[0], true, &error), &error);
    else if (count != 1 || view_open_scan(app, paths[0], false, &error) != OSD_OK)
        ask(app, VIEW_ASK_TO_OPEN, paths, count);
}

void view_quit(view_app *app) { ask(app, VIEW_ASK_TO_QUIT, NULL, 0); }

bool view_watch_file(view_app *app) {
    if (app->question != VIEW_NOT_ASKING || app->sequence.count != 0 || !view_document_changed_on_disk(app->document))
        return false;
    ask(app, VIEW_ASK_TO_RELOAD, (const char *const[]){app->document->path}, 1);
    return true;
}

void view_answer_question(view_app *app, view_answer answer) {
    const view_question question = app->question;
    app->question = VIEW_NOT_ASKING;
    if (answer == VIEW_DISCARD || (answer == VIEW_SAVE && view_save(app) && question != VIEW_ASK_TO_RELOAD))
        go_ahead(app, question);
}

bool view_save(view_app *app) {
    osd_error error;
    if (!view_succeeded(app, view_document_save(app->document, &error), &error)) return false;
    view_say(app, false, "Saved %s", app->document->path);
    return true;
}

/* As `osier subdivide --normals` would. */
static osd_status write_refined(const view_app *app, const osd_mesh *cage, const char *path, osd_error *error) {
    const osd_refiner_desc desc = {sizeof desc, .normals = 1, .tables = &app->model->settings.tables};
    app_export job = {.context = app->context, .cage = cage};
    osd_refiner_result refined = {.struct_size = sizeof refined};
    APP_TRY(osd_file_check(app->context, path, error));
    APP_TRY(osd_refiner_create(app->context, &desc, &job.refiner, error));
    osd_status status = app_export_admit(&job, app->document->path, path, app->export_format, error);
    if (status == OSD_OK) status = osd_refiner_run(job.refiner, cage, &refined, error);
    if (status == OSD_OK) status = osd_file_write(app->context, path, app->export_format, refined.mesh, error);
    osd_refiner_destroy(job.refiner);
    return status;
}

void view_export(view_app *app) {
    static const char *const endings[] = {"-refined.obj", "-refined.ply", "-refined.glb"};
    char path[VIEW_PATH];
    view_document_new_name(app->document, endings[app->export_format], path);
    osd_mesh *cage = NULL;
    osd_error error;
    osd_status status = view_document_mesh(app->document, view_positions(app), &cage, &error);
    if (status == OSD_OK) status = write_refined(app, cage, path, &error);
    osd_mesh_destroy(cage);
    if (view_succeeded(app, status, &error)) view_say(app, false, "Exported %s", path);
}

static osd_status open_maps(view_app *app, const app_map_options *o, osd_error *error) {
    view_maps *m = &app->maps;
    if (o->colour != NULL) APP_TRY(view_texture_load(app->context, o->colour, false, &m->colour, error));
    if (o->colour != NULL && app->look == APP_SHADED) app->look = APP_TEXTURE;
    if (o->normal != NULL) APP_TRY(view_texture_load(app->context, o->normal, true, &m->normals, error));
    return o->displacement != NULL
               ? osd_heights_read(app->context, o->displacement, o->has_range ? o->range : NULL, &m->heights, error)
               : OSD_OK;
}

osd_status view_start(view_app *app, app_job *job, osd_error *error) {
    const app_options *o = &job->options;
    view_settings settings = {o->tables, o->backend, o->device,
                              .adaptive = !o->has_level && o->maps.displacement == NULL};
    settings.tables.channel.interpolation = o->uv_interpolation;
    settings.has_scheme = o->has_scheme;
    app->context = job->context;
    if (o->maps.displacement != NULL) settings.tables.limit = 1;
    app->maps = (view_maps){.green_down = o->maps.bake.green_down != 0, .shows_normals = true, .displaces = true};
    app->meter = &job->meter;
    app->scan.heat_map = o->view.heat_map;
    app->look = o->view.look;
    app->export_format = OSD_FORMAT_GLB;
    app->camera.yaw = 0.45f;
    app->camera.pitch = 0.33f;
    if (o->input != NULL && !o->has_frames && !add_waiting(app, o->input)) return view_no_memory(error);
    for (uint64_t number = o->frames[0]; o->has_frames && number <= o->frames[1]; ++number) {
        char path[VIEW_PATH];
        app_frame_path(o->input, (uint32_t)number, path);
        if (!add_waiting(app, path)) return view_no_memory(error);
    }
    osd_status status = load(app, (const char *const *)app->waiting, app->waiting_count, &settings, false, error);
    if (status == OSD_OK && o->view.scan != NULL) status = view_open_scan(app, o->view.scan, true, error);
    if (status == OSD_OK) status = open_maps(app, &o->maps, error);
    osd_error ignored;
    if (app->model == NULL) load(app, NULL, 0, &settings, false, &ignored);
    view_succeeded(app, status, error);
    return status;
}

void view_stop(view_app *app) {
    contents c = {0};
    exchange(app, &c);
    drop(&c);
    view_scan_set(&app->scan, NULL);
    view_texture_free(&app->maps.colour), view_texture_free(&app->maps.normals);
    osd_image_destroy(app->maps.heights);
    forget_waiting(app);
}

/* ---- Edits ---- */

void view_finish_edit(view_app *app) {
    if (view_history_record(&app->document->history, app->document->values)) return;
    view_apply(app, &app->model->settings);
    view_say(app, true, "There is no memory to undo that edit, so it was taken back");
}

void view_undo(view_app *app, bool redo) {
    view_history *history = &app->document->history;
    view_finish_edit(app);
    const size_t before = history->done;
    if (!view_history_step(history, app->document->values, redo)) return;
    /* A step's changes are in order, and sharpness comes after the positions. */
    if (history->changes[(redo ? history->done : before) - 1].index >= 3 * (size_t)app->document->cage.vertex_count)
        view_apply(app, &app->model->settings);
    else
        view_pose(app, app->seconds);
}

static bool is_chosen(const view_document *d, bool corners, uint32_t i) {
    return corners ? d->selected[i] : view_edge_is_selected(d, i);
}

float view_sharpness(const view_app *app, bool corners) {
    const view_document *d = app->document;
    float highest = -1;
    for (uint32_t i = 0; i < (corners ? d->cage.vertex_count : d->edges.count); ++i)
        if (is_chosen(d, corners, i))
            highest = fmaxf(highest, (corners ? view_corner_sharpness(d) : view_edge_sharpness(d))[i]);
    return highest;
}

void view_set_sharpness(view_app *app, bool corners, float sharpness) {
    view_document *d = app->document;
    for (uint32_t i = 0; i < (corners ? d->cage.vertex_count : d->edges.count); ++i)
        if (is_chosen(d, corners, i))
            (corners ? view_corner_sharpness(d) : view_edge_sharpness(d))[i] = fminf(fmaxf(sharpness, 0), OSD_SHARP);
    view_apply(app, &app->model->settings);
}
