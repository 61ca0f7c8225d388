#include "app/options.h"

#include "app/files.h"
#include "app/output.h"

const char *app_scheme_name(osd_scheme scheme) {
    return scheme == OSD_SCHEME_LOOP ? "loop" : scheme == OSD_SCHEME_BILINEAR ? "bilinear" : "catmark";
}

const char *app_method_name(osd_method method) {
    static const char *const names[] = {"auto", "levels", "leap", "grids"};
    return names[method];
}

bool app_takes(const app_command *command, app_flag flag) {
    const app_flag *taken = command->flags;
    while (*taken != APP_END && *taken != flag) ++taken;
    return *taken != APP_END;
}

bool app_keeps_scene(const app_options *o) {
    return o->output != NULL && app_is_gltf(o->output) && o->goal.flag != APP_PIXELS && !app_adds_maps(o) &&
           app_is_gltf(o->input);
}

osd_status app_read_cage(app_job *job, const char *path) {
    APP_TRY(osd_mesh_read_prepared(job->context, path, &job->options.prepare, &job->mesh, &job->error));
    APP_TRY(osd_mesh_describe(job->mesh, &job->cage, &job->error));
    if (job->cage.has_scheme != 0 && !job->options.has_scheme) job->options.tables.scheme = job->cage.scheme;
    return OSD_OK;
}
