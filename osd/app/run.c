#include "app/run.h"

#include "app/budget.h"
#include "app/frames.h"
#include "app/output.h"
#include "app/paths.h"
#include "app/values.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

/* Reads the flag at arguments[*at], as "--name value" or "--name=value". */
static osd_status parse_flag(const app_command *command, int count, char *const *arguments, int *at, app_job *job) {
    const char *name = strcmp(arguments[*at], "-o") == 0 ? "--output" : arguments[*at];
    const size_t length = strcspn(name, "=");
    const app_flag_spec *spec = app_flags;
    while (spec->name != NULL &&
           (strlen(spec->name) != length || strncmp(spec->name, name, length) != 0 || !app_takes(command, spec->flag)))
        ++spec;
    if (spec->name == NULL) return app_fail(&job->error, OSD_ERROR_INPUT, "unknown option '%s'", arguments[*at]);
    const bool joined = name[length] == '=';
    if (spec->value == NULL && joined) return app_fail(&job->error, OSD_ERROR_INPUT, "%s takes no value", spec->name);
    if (spec->value != NULL && !joined && ++*at == count)
        return app_fail(&job->error, OSD_ERROR_INPUT, "%s needs a value: %s", spec->name, spec->value);
    const char *value = joined ? name + length + 1 : arguments[*at];
    const char *wanted = app_apply(spec, value, &job->options);
    return wanted == NULL ? OSD_OK
                          : app_fail(&job->error, OSD_ERROR_INPUT, "%s takes %s, not '%s'", spec->name, wanted, value);
}

static osd_status check_goal(app_job *job) {
    const app_goal_options *g = &job->options.goal;
    if (g->has_rival)
        return app_fail(&job->error, OSD_ERROR_INPUT, "give only one of --tolerance, --edge-length and --pixels");
    if (g->flag == APP_PIXELS && !(g->has_eye && g->has_target))
        return app_fail(&job->error, OSD_ERROR_INPUT, "--pixels needs a camera: give --eye and --target");
    if (g->flag != APP_PIXELS &&
        (g->has_eye || g->has_target || g->camera.fov_degrees != 0 || job->options.view.size[0] != 0))
        return app_fail(&job->error, OSD_ERROR_INPUT, "--eye, --target, --fov and --size need --pixels");
    return OSD_OK;
}

static osd_status check_baked_maps(app_job *job) {
    const app_map_options *m = &job->options.maps;
    const uint32_t named = (uint32_t)(m->normal != NULL) + (m->displacement != NULL) + (m->colour != NULL);
    const uint32_t tiled =
        (uint32_t)app_has_tiles(m->normal) + app_has_tiles(m->displacement) + app_has_tiles(m->colour);
    if (named == 0)
        return app_fail(&job->error, OSD_ERROR_INPUT, "name a map to write with --colour, --normal or --displacement");
    if (tiled == 0 || tiled == named) return OSD_OK;
    return app_fail(&job->error, OSD_ERROR_INPUT, "put <UDIM> in the names of all the maps, or of none");
}

static osd_status check_added_maps(app_job *job) {
    const app_options *o = &job->options;
    if ((o->maps.colour != NULL || o->maps.normal != NULL) && o->format != OSD_FORMAT_GLB &&
        o->format != OSD_FORMAT_GLTF)
        return app_fail(&job->error, OSD_ERROR_INPUT, "--texture and --normal-map need a .glb or .gltf to write");
    if (app_has_tiles(o->maps.colour) || app_has_tiles(o->maps.normal))
        return app_fail(&job->error, OSD_ERROR_INPUT, "a .glb has no UDIM tiles");
    if (!app_adds_maps(o) || !o->no_uvs) return OSD_OK;
    return app_fail(&job->error, OSD_ERROR_INPUT, "tangents and maps need the UVs, so leave out --no-uvs");
}

static osd_status parse(const app_command *command, int count, char *const *arguments, app_job *job) {
    app_options *options = &job->options;
    bool flags_ended = false;
    for (int at = 0; at < count; ++at) {
        if (!flags_ended && strcmp(arguments[at], "--") == 0)
            flags_ended = true;
        else if (!flags_ended && arguments[at][0] == '-')
            APP_TRY(parse_flag(command, count, arguments, &at, job));
        else if (command->inputs == APP_NO_FILE)
            return app_fail(&job->error, OSD_ERROR_INPUT, "it takes no file, but was given '%s'", arguments[at]);
        else if (options->input == NULL)
            options->input = arguments[at];
        else if (options->second_input == NULL && command->inputs == APP_TWO_FILES)
            options->second_input = arguments[at];
        else
            return app_fail(&job->error, OSD_ERROR_INPUT, "%s enough; '%s' is one more",
                            command->inputs == APP_TWO_FILES ? "two input files are" : "one input file is",
                            arguments[at]);
    }
    if (options->second_input == NULL && command->inputs == APP_TWO_FILES)
        return app_fail(&job->error, OSD_ERROR_INPUT, "name two files to read: %s", command->usage);
    if (options->input == NULL && command->inputs != APP_OPTIONAL_FILE && command->inputs != APP_NO_FILE)
        return app_fail(&job->error, OSD_ERROR_INPUT, "name the %sfile to read",
                        command->inputs == APP_ONE_CAGE ? "mesh " : "");
    for (const app_flag_spec *spec = app_flags; spec->name != NULL && options->output == NULL; ++spec)
        if (strcmp(spec->name, "--output") == 0 && spec->flag != APP_MOVED_OUTPUT && app_takes(command, spec->flag))
            return app_fail(&job->error, OSD_ERROR_INPUT, "name the file to write with -o");
    char path[APP_PATH];
    if (options->has_frames && (options->input == NULL || !app_frame_path(options->input, 0, path) ||
                                (options->output != NULL && !app_frame_path(options->output, 0, path))))
        return app_fail(&job->error, OSD_ERROR_INPUT,
                        "with --frames, each file needs a number in its name, as in walk.%%04d.obj");
    if (app_takes(command, APP_FORMAT) && !options->maps.has_format)
        return app_fail(&job->error, OSD_ERROR_INPUT, "choose a format with --format");
    if (app_takes(command, APP_NORMAL_OUTPUT)) APP_TRY(check_baked_maps(job));
    if (app_takes(command, APP_TANGENTS)) APP_TRY(check_added_maps(job));
    if (options->skip_existing && !options->has_frames)
        return app_fail(&job->error, OSD_ERROR_INPUT, "--skip-existing needs --frames");
    return app_takes(command, APP_EYE) ? check_goal(job) : OSD_OK;
}

static osd_status load_and_run(const app_command *command, app_job *job) {
    /* A cage's normals are missed only from a refined mesh that is written without any. */
    job->options.prepare.ignore_normals = job->options.normals || !app_takes(command, APP_OUTPUT);
    job->options.context.user = &job->meter;
    job->options.context.warn = app_meter_warn;
    if (!command->is_timed) job->options.context.progress = app_meter_report;
    APP_TRY(osd_context_create(&job->options.context, &job->context, &job->error));
    APP_TRY(app_charge_program(job->context, &job->error));
    APP_TRY(app_check_paths(command, job));
    if (command->inputs == APP_ONE_CAGE && job->options.crowd == 0 && !job->options.has_frames &&
        !app_keeps_scene(&job->options))
        APP_TRY(app_read_cage(job, job->options.input));
    APP_TRY(command->run(job));
    if (fflush(stdout) == 0 && ferror(stdout) == 0) return OSD_OK;
    return app_fail(&job->error, OSD_ERROR_FILE, "cannot write to standard output: %s", strerror(errno));
}

app_exit app_main(const app_command *command, int count, char *const *arguments) {
    for (int at = 0; at < count && strcmp(arguments[at], "--") != 0; ++at)
        if (strcmp(arguments[at], "--help") == 0 || strcmp(arguments[at], "-h") == 0) {
            app_print_help(command);
            return APP_DONE;
        }
    if (count == 1 && app_print_reference(arguments[0], command->name, command->about, command, 1)) return APP_DONE;
#ifdef SIGXFSZ
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size then fails like a full disk */
#endif
    app_job job = {.options = {.context = {.struct_size = sizeof(osd_context_desc)},
                               .tables = {.struct_size = sizeof(osd_tables_desc), .level_count = 2},
                               .prepare = {.struct_size = sizeof(osd_prepare_desc)},
                               .align = {.struct_size = sizeof(osd_align_desc)},
                               .fit = {.struct_size = sizeof(osd_fit_desc)},
                               .maps = {.texture = {.struct_size = sizeof(osd_texture_desc)},
                                        .bake = {sizeof(osd_bake_desc), 2048, 2048, .padding = 16}}},
                   .cage = {.struct_size = sizeof(osd_mesh_desc)}};
    app_exit result = APP_BAD_USAGE;
    if (parse(command, count, arguments, &job) == OSD_OK)
        result = load_and_run(command, &job) == OSD_OK ? APP_DONE : APP_FAILED;
    app_meter_stop(&job.meter);
    app_is_interrupted(false);
    if (result != APP_DONE) {
        fprintf(stderr, "%s: ", command->name);
        app_print_text(stderr, job.error.message);
        fputc('\n', stderr);
    }
    if (result == APP_BAD_USAGE) fprintf(stderr, "Try '%s --help'.\n", command->name);
    osd_mesh_destroy(job.mesh);
    osd_context_destroy(job.context);
    return result;
}
