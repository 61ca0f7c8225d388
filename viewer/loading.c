/* Loading a document with all that belongs to it, which takes the place of the last only once it can be drawn. */
#include "app.h"

/* Choosing rates takes one CPU core tens of microseconds a cage face, so a cage larger than this, which would wait a
 * second or so for each picture, opens at a level. */
enum { MOST_FACES_OPENED_ADAPTIVE = 20000 };

typedef struct load_job {
    view_job head;
    osd_context *context;
    const app_options *options;
    view_paths paths;
    bool keeps_view, is_recent;
    view_settings settings;
    view_frame frame;
    /* The results. */
    view_document *document;
    view_model *model;
    view_materials materials;
    view_sequence sequence;
    view_bounds bounds;
    view_recent recent;
    float *posed;
} load_job;

static osd_status try_model(load_job *job, osd_error *error) {
    const view_cage *cage = job->document->cage;
    APP_TRY(view_model_create(cage, cage->values, &job->settings, NULL, &job->model, error));
    const osd_status status = view_model_update(job->model, &job->frame, error);
    if (status != OSD_OK) view_model_destroy(job->model), job->model = NULL;
    if (job->model != NULL) job->model->shown = 1;
    return status;
}

/* A file opens even where the settings do not suit it, with the scheme that takes any face and a lower level. */
static osd_status make_model(load_job *job, osd_error *error) {
    const osd_mesh_desc *mesh = &job->document->cage->mesh;
    view_settings *s = &job->settings;
    if (!job->options->has_scheme && !job->keeps_view)
        s->tables.scheme = mesh->has_scheme != 0 ? mesh->scheme : OSD_SCHEME_CATMARK;
    s->adaptive = s->adaptive && (job->keeps_view || mesh->face_count <= MOST_FACES_OPENED_ADAPTIVE);
    s->displaces = s->displaces && mesh->face_uvs != NULL;
    osd_status status = try_model(job, error);
    if (s->adaptive && (status == OSD_ERROR_LIMIT || status == OSD_ERROR_MEMORY)) /* a level asks for less */
        s->adaptive = false, status = try_model(job, error);
    if (status == OSD_OK || status == OSD_ERROR_CANCELLED) return status;
    if (status == OSD_ERROR_INPUT) s->tables.scheme = OSD_SCHEME_CATMARK;
    if (status == OSD_ERROR_UNAVAILABLE || status == OSD_ERROR_DEVICE) s->backend = APP_CPU;
    if (status == OSD_ERROR_LIMIT || status == OSD_ERROR_MEMORY) s->tables.level_count = 1;
    osd_error ignored;
    try_model(job, &ignored);
    return status;
}

static osd_status run_load(view_job *head) {
    load_job *job = (load_job *)head;
    const osd_prepare_desc *prepare = &job->options->prepare;
    const view_paths *paths = &job->paths;
    APP_TRY(view_document_open(job->context, paths->count != 0 ? paths->items[0] : NULL, prepare, &job->document,
                               &head->error));
    const view_cage *cage = job->document->cage;
    for (uint32_t i = 0; paths->count > 1 && i < paths->count; ++i)
        APP_TRY(view_sequence_add(&job->sequence, cage, paths->items[i], prepare, &head->error));
    job->materials = view_materials_load(job->document);
    job->posed = VIEW_NEW(float, 3 * (size_t)cage->mesh.vertex_count);
    if (job->materials.items == NULL || job->posed == NULL) return view_no_memory(&head->error);
    job->bounds = view_bounds_of(&cage->mesh, cage->values, NULL);
    job->frame.positions = cage->values;
    job->frame.camera.reach = job->bounds.radius > 0 ? job->bounds.radius : 1;
    if (!job->keeps_view) view_camera_frame(&job->frame.camera, &job->bounds);
    if (job->is_recent) view_recent_add(job->context, job->document->path, &job->recent);
    return make_model(job, &head->error);
}

/* A file that is saved again elsewhere keeps the selection, if it still has as many of each element. */
static void keep_selection(const view_cage *from, view_cage *to) {
    if (memcmp(from->topology.counts, to->topology.counts, sizeof to->topology.counts) != 0) return;
    for (size_t kind = 0; kind < VIEW_ELEMENTS; ++kind)
        memcpy(to->selected[kind], from->selected[kind], to->topology.counts[kind]);
}

/* A scene shows its textures, unless the user has chosen a look. */
static void choose_look(view_app *app) {
    if (app->options->view.has_look || app->options->maps.colour != NULL ||
        (app->look != APP_SHADED && app->look != APP_TEXTURE))
        return;
    app->look = app->materials.are_textured && app->document->scene_path[0] != '\0' ? APP_TEXTURE : APP_SHADED;
}

/* Leaves what the app had in the job. */
static void exchange(load_job *job, view_app *app) {
    const load_job new = *job;
    job->document = app->document, job->model = app->model, job->materials = app->materials;
    job->sequence = app->sequence, job->posed = app->posed;
    app->document = new.document, app->model = new.model, app->materials = new.materials;
    app->sequence = new.sequence, app->posed = new.posed, app->bounds = new.bounds;
    if (job->keeps_view && job->document != NULL) keep_selection(job->document->cage, view_cage_of(app));
    if (job->is_recent) app->recent = job->recent;
    if (!job->keeps_view) {
        app->camera.reach = job->frame.camera.reach;
        view_camera_frame(&app->camera, &app->bounds);
        choose_look(app);
    }
    app->settings = app->model->settings;
    app->seconds = 0, app->playing = job->paths.count > 1;
    app->tool.kind = VIEW_NO_TOOL, app->warnings[0] = '\0';
    view_cage_changed(app, true), view_selection_changed(app);
    app->model_tags = app->revisions.tags;
    app->ordered = (view_order){app->revisions, app->settings.revision, job->frame};
}

static void finish_load(view_job *head, view_app *app) {
    load_job *job = (load_job *)head;
    if (job->model != NULL) exchange(job, app);
    if (view_succeeded(app, head->status, &head->error) && job->paths.count != 0)
        view_say(app, false, "%s", job->keeps_view ? "Reloaded from disk" : "");
    if (app->document == NULL && (job->paths.count != 0 || head->status == OSD_ERROR_CANCELLED) && app->has_window &&
        !app->quitting)
        view_load(app, &(view_paths){0}, false);
    view_discard(app, job->model, NULL, job->document);
    view_materials_free(&job->materials);
    view_paths_free(&job->paths);
    free(job->sequence.positions), free(job->posed);
}

void view_load(view_app *app, const view_paths *paths, bool keeps_view) {
    static const view_job like = {"Loading", VIEW_EXCLUSIVE, run_load, .finish = finish_load};
    load_job *job = (load_job *)view_job_create(app, sizeof *job, &like);
    if (job == NULL) return;
    job->context = app->context, job->options = app->options;
    job->keeps_view = keeps_view, job->is_recent = app->has_window;
    job->settings = app->settings, job->frame = view_order_now(app).frame;
    if (!keeps_view) job->settings.displaces = false;
    job->frame.is_passing = false;
    for (uint32_t i = 0; i < paths->count; ++i)
        if (!view_paths_add(&job->paths, paths->items[i])) job->head.status = view_no_memory(&job->head.error);
    view_enqueue(app, &job->head);
}

/* ---- The maps that the command line names ---- */

typedef struct maps_job {
    view_job head;
    osd_context *context;
    const app_map_options *options;
    view_maps maps;
} maps_job;

static osd_status run_maps(view_job *head) {
    maps_job *job = (maps_job *)head;
    const app_map_options *o = job->options;
    if (o->colour != NULL) APP_TRY(view_texture_load(job->context, o->colour, false, &job->maps.colour, &head->error));
    if (o->normal != NULL) APP_TRY(view_texture_load(job->context, o->normal, true, &job->maps.normals, &head->error));
    if (o->displacement == NULL) return OSD_OK;
    return osd_heights_read(job->context, o->displacement, o->has_range ? o->range : NULL, &job->maps.heights,
                            &head->error);
}

static void finish_maps(view_job *head, view_app *app) {
    app->maps = ((maps_job *)head)->maps;
    view_succeeded(app, head->status, &head->error);
    app->settings.displaces = app->maps.heights != NULL;
    if (app->settings.displaces) app->settings.revision = ++app->revisions.settings;
}

void view_load_maps(view_app *app) {
    static const view_job like = {"Loading maps", VIEW_EXCLUSIVE, run_maps, .finish = finish_maps};
    const app_map_options *o = &app->options->maps;
    if (o->colour == NULL && o->normal == NULL && o->displacement == NULL) return;
    maps_job *job = (maps_job *)view_job_create(app, sizeof *job, &like);
    if (job == NULL) return;
    job->context = app->context, job->options = o, job->maps = app->maps;
    view_enqueue(app, &job->head);
}
