/* Writing the surface, as `osier subdivide` or `osier tessellate` would with --normals. */
#include "app.h"
#include "cage/scene_edits.h"
#include "surface/whole.h"

#include <float.h>
#include <math.h>
#include <osd/files.h>
#include <osd/services.h>

typedef struct export_job {
    view_job head;
    const view_document *document;
    const view_cage *cage;
    float *values;
    const float *rest; /* the positions that were read */
    bool keeps_scene;
    osd_prepare_desc prepare;
    osd_tables_desc tables;
    osd_goal goal;
    view_whole_desc desc;
    char path[VIEW_PATH];
    uint64_t face_count;
} export_job;

/* Writes the surface of a cage, which it destroys, to the file or else into a mesh of the scene. */
static osd_status deliver(export_job *job, osd_mesh *cage, osd_scene *scene, uint32_t index, osd_error *error) {
    osd_context *context = job->cage->context;
    view_whole whole;
    osd_status status = view_whole_make(context, cage, &job->desc, &whole, error);
    if (status == OSD_OK) job->face_count += whole.mesh->face_count;
    if (status == OSD_OK)
        status = scene != NULL ? osd_scene_replace(scene, index, whole.mesh, error)
                               : osd_file_write(context, job->path, job->desc.format, whole.mesh, error);
    view_whole_free(&whole);
    osd_mesh_destroy(cage);
    return status;
}

/* The longest that any instance makes one of the mesh's axes; 1 if there is none. */
static float largest_scale(osd_scene *scene, uint32_t index) {
    osd_scene_mesh_info info = {.struct_size = sizeof info};
    double largest = 0;
    osd_scene_describe_mesh(scene, index, &info, NULL);
    for (size_t i = 0; i < 3 * info.transform_count; ++i) {
        const double *axis = info.transforms + i / 3 * 16 + i % 3 * 4;
        largest = fmax(largest, hypot(hypot(axis[0], axis[1]), axis[2]));
    }
    return largest > 0 ? (float)largest : 1;
}

static osd_status write_scene(export_job *job, osd_error *error) {
    const float tolerance = job->goal.amount;
    osd_scene *scene = NULL;
    osd_status status = osd_scene_read(job->cage->context, job->document->scene_path, &job->prepare, &scene, error);
    for (uint32_t i = 0; status == OSD_OK && i < osd_scene_mesh_count(scene); ++i) {
        osd_mesh *cage = NULL;
        status = view_scene_cage(scene, i, job->cage, job->rest, job->values, &cage, error);
        job->goal.amount = fmaxf(tolerance / largest_scale(scene, i), FLT_MIN);
        if (cage != NULL) status = deliver(job, cage, scene, i, error);
    }
    if (status == OSD_OK) status = osd_scene_write(scene, job->path, error);
    osd_scene_destroy(scene);
    job->goal.amount = tolerance;
    return status;
}

static osd_status run(view_job *head) {
    export_job *job = (export_job *)head;
    osd_context *context = job->cage->context;
    osd_mesh *cage = NULL;
    APP_TRY(osd_file_check(context, job->path, &head->error));
    const osd_status as_scene = job->keeps_scene ? write_scene(job, &head->error) : OSD_ERROR_UNAVAILABLE;
    if (as_scene != OSD_ERROR_UNAVAILABLE) return as_scene;
    if (job->document->scene_path[0] != '\0')
        osd_context_warn(context,
                         "the export is one mesh, and the scene's materials, skins and animations are left out. "
                         "A .glb keeps them, if the cage is at rest and neither welded nor displaced.");
    job->face_count = 0;
    APP_TRY(view_cage_mesh(job->cage, job->values, NULL, &cage, &head->error));
    return deliver(job, cage, NULL, 0, &head->error);
}

static void finish(view_job *head, view_app *app) {
    const export_job *job = (export_job *)head;
    if (view_succeeded(app, head->status, &head->error))
        view_say(app, false, "Exported %llu faces to %s", (unsigned long long)job->face_count, job->path);
    free(job->values);
}

static bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static osd_status choose_format(const view_document *d, const char *path, osd_format *out, osd_error *error) {
    static const char *const endings[] = {[OSD_FORMAT_OBJ] = ".obj",
                                          [OSD_FORMAT_PLY] = ".ply",
                                          [OSD_FORMAT_GLB] = ".glb",
                                          [OSD_FORMAT_STL] = ".stl",
                                          [OSD_FORMAT_GLTF] = ".gltf"};
    if (is_same_file(path, d->path) || is_same_file(path, d->scene_path))
        return app_fail(error, OSD_ERROR_INPUT, "%.400s is the cage's own file; export to another", path);
    for (*out = OSD_FORMAT_OBJ; *out < VIEW_COUNT_OF(endings); ++*out)
        if (app_has_ending(path, endings[*out])) return OSD_OK;
    return app_fail(error, OSD_ERROR_INPUT, "%.400s: the name must end in .glb, .gltf, .obj, .ply or .stl", path);
}

void view_export(view_app *app, const char *path, bool adaptive) {
    static const view_job like = {"Exporting", VIEW_OUTPUT, run, .finish = finish};
    export_job *job = (export_job *)view_job_create(app, sizeof *job, &like);
    if (job == NULL) return;
    const view_document *d = job->document = app->document;
    const view_cage *cage = job->cage = d->cage, *first = cage;
    while (first->earlier != NULL) first = first->earlier;
    snprintf(job->path, sizeof job->path, "%s", path);
    const float diagonal = 2 * view_bounds_of(&cage->mesh, view_positions(app), NULL).radius;
    job->tables = app->settings.tables, job->rest = first->first;
    job->goal = (osd_goal){sizeof job->goal, .amount = fmaxf(app->export_percent / 100 * diagonal, FLT_MIN)};
    job->desc = (view_whole_desc){&job->tables,
                                  adaptive ? &job->goal : NULL,
                                  0,
                                  app->settings.displaces ? app->maps.heights : NULL,
                                  .cage_path = d->path,
                                  job->path};
    job->prepare = app->options->prepare;
    job->prepare.quads = cage->topology.triangle_count != cage->mesh.face_count;
    job->head.status = choose_format(d, path, &job->desc.format, &job->head.error);
    job->keeps_scene = d->scene_path[0] != '\0' && app_is_gltf(path) && app->seconds <= 0 &&
                       job->desc.heights == NULL && first->mesh.vertex_count == cage->mesh.vertex_count;
    if ((job->values = view_copy_floats(cage->values, cage->value_count)) == NULL)
        job->head.status = view_no_memory(&job->head.error);
    else
        memcpy(job->values, view_positions(app), 3 * sizeof(float) * cage->mesh.vertex_count);
    view_enqueue(app, &job->head);
}
