#include "app.h"

#include "app/budget.h"

#include <math.h>
#include <stdarg.h>

void view_say(view_app *app, bool is_error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(app->message, sizeof app->message, format, arguments);
    va_end(arguments);
    app->message_is_error = is_error;
}

bool view_succeeded(view_app *app, osd_status status, const osd_error *error) {
    if (status == OSD_ERROR_CANCELLED) view_say(app, false, "Cancelled");
    if (status != OSD_OK && status != OSD_ERROR_CANCELLED)
        view_say(app, true, "%s", error->message), app->failure = status;
    return status == OSD_OK;
}

void view_pose(view_app *app, double seconds) {
    osd_error error;
    if (app->document == NULL || seconds == app->seconds) return;
    app->seconds = seconds;
    ++app->revisions.shape;
    if (seconds > 0 &&
        !view_succeeded(
            app, view_sequence_pose(&app->sequence, app->document, &app->bounds, seconds, app->posed, &error), &error))
        app->playing = false, app->seconds = 0;
}

void view_frame_all(view_app *app) {
    const view_bounds bounds = view_bounds_of(&view_cage_of(app)->mesh, view_positions(app), NULL);
    if (bounds.radius > 0) app->camera.reach = bounds.radius;
    view_camera_frame(&app->camera, &bounds);
}

/* A few elements are shown with their neighbours, so that a single vertex has a size too. */
void view_frame_selection(view_app *app) {
    const view_cage *c = view_cage_of(app);
    const view_topology *t = &c->topology;
    const float *positions = view_positions(app);
    if (c->selected_counts[VIEW_VERTEX] == 0) {
        view_frame_all(app);
        return;
    }
    view_bounds bounds = view_bounds_of(&c->mesh, positions, c->selected[VIEW_VERTEX]);
    float lengths = 0, count = 0;
    for (const view_edge *edge = t->edges; edge < t->edges + t->counts[VIEW_EDGE]; ++edge) {
        const float *a = positions + 3 * (size_t)edge->ends[0], *b = positions + 3 * (size_t)edge->ends[1];
        if (c->selected[VIEW_VERTEX][edge->ends[0]] || c->selected[VIEW_VERTEX][edge->ends[1]])
            lengths += hypotf(hypotf(a[0] - b[0], a[1] - b[1]), a[2] - b[2]), ++count;
    }
    const float edges_around = 3;
    if (count != 0) bounds.radius = fmaxf(bounds.radius, fminf(edges_around * lengths / count, app->camera.reach));
    view_camera_frame(&app->camera, &bounds);
}

const view_picker *view_picker_of(view_app *app) {
    if (!view_can_edit(app) || !view_picker_update(&app->picker, view_cage_of(app), &app->camera, app->revisions.shape))
        return NULL;
    app->picker.sees_through = app->sees_through;
    return &app->picker;
}

/* The program's context would report to the terminal, so one for the worker takes its place. */
static osd_status start_worker(view_app *app, app_job *job, view_worker_hooks hooks) {
    osd_context_desc desc = job->options.context;
    if ((app->worker = view_worker_create(hooks)) == NULL)
        return app_fail(&job->error, OSD_ERROR_MEMORY, "cannot start a thread");
    desc.user = app->worker, desc.progress = view_worker_report, desc.warn = view_worker_warn;
    osd_context_destroy(job->context);
    APP_TRY(osd_context_create(&desc, &job->context, &job->error));
    app->context = job->context;
    return app_charge_program(app->context, &job->error);
}

osd_status view_start(view_app *app, app_job *job, view_worker_hooks hooks) {
    const app_options *o = app->options = &job->options;
    APP_TRY(start_worker(app, job, hooks));
    app->settings = (view_settings){o->tables, o->backend, o->device, .adaptive = !o->has_level};
    app->settings.tables.channel.interpolation = o->uv_interpolation;
    app->maps = (view_maps){.green_down = o->maps.bake.green_down != 0, .shows_normals = true};
    app->scan.heat_map = o->view.heat_map;
    app->look = o->maps.colour != NULL && o->view.look == APP_SHADED ? APP_TEXTURE : o->view.look;
    app->camera.yaw = 0.45f, app->camera.pitch = 0.33f, app->camera.distance = app->camera.reach = 1;
    app->camera.has_z_up = o->view.has_z_up;
    app->mode = VIEW_EDGE, app->hovered = OSD_NONE;
    app->curvature_range = 40, app->angle_degrees = 30, app->export_percent = 0.05f;
    view_paths paths = {0};
    bool is_listed = o->input == NULL || o->has_frames || view_paths_add(&paths, o->input);
    for (uint64_t number = o->frames[0]; is_listed && o->has_frames && number <= o->frames[1]; ++number) {
        char path[VIEW_PATH];
        app_frame_path(o->input, (uint32_t)number, path);
        is_listed = view_paths_add(&paths, path);
    }
    if (is_listed) view_load(app, &paths, false);
    view_paths_free(&paths);
    if (o->view.scan != NULL) view_open_scan(app, o->view.scan, false);
    view_load_maps(app);
    return is_listed ? OSD_OK : view_no_memory(&job->error);
}

void view_stop(view_app *app) {
    app->quitting = true;
    view_dialog_close(&app->dialog);
    view_cancel_jobs(app);
    while (app->running != NULL || app->queue != NULL) view_run_jobs(app, 1);
    view_discard(app, app->model, NULL, app->document);
    while (app->running != NULL || app->queue != NULL) view_run_jobs(app, 1);
    view_materials_free(&app->materials);
    view_scan_free(&app->scan);
    view_texture_free(&app->maps.colour), view_texture_free(&app->maps.normals);
    view_picker_free(&app->picker);
    view_paths_free(&app->waiting);
    osd_image_destroy(app->maps.heights);
    free(app->sequence.positions), free(app->posed);
    view_worker_destroy(app->worker);
}
