#include "options.h"

#include "frames.h"
#include "help.h"
#include "output.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

const char *cli_scheme_name(osd_scheme scheme) {
    return scheme == OSD_SCHEME_LOOP ? "loop" : scheme == OSD_SCHEME_BILINEAR ? "bilinear" : "catmark";
}

bool cli_takes(const cli_command *command, cli_flag flag) {
    const cli_flag *taken = command->flags;
    while (*taken != CLI_END && *taken != flag) ++taken;
    return *taken != CLI_END;
}

/* Reads the flag at arguments[*at], as "--name value" or "--name=value". */
static osd_status parse_flag(const cli_command *command, int count, char *const *arguments, int *at, cli_job *job) {
    const char *name = strcmp(arguments[*at], "-o") == 0 ? "--output" : arguments[*at];
    const size_t length = strcspn(name, "=");
    const cli_flag_spec *spec = cli_flags;
    while (spec->name != NULL &&
           (strlen(spec->name) != length || strncmp(spec->name, name, length) != 0 || !cli_takes(command, spec->flag)))
        ++spec;
    if (spec->name == NULL) return cli_fail(&job->error, OSD_ERROR_INPUT, "unknown option '%s'", arguments[*at]);
    const bool joined = name[length] == '=';
    if (spec->value == NULL && joined) return cli_fail(&job->error, OSD_ERROR_INPUT, "%s takes no value", spec->name);
    if (spec->value != NULL && !joined && ++*at == count)
        return cli_fail(&job->error, OSD_ERROR_INPUT, "%s needs a value: %s", spec->name, spec->value);
    const char *value = joined ? name + length + 1 : arguments[*at];
    const char *wanted = cli_apply(spec, value, &job->options);
    return wanted == NULL ? OSD_OK
                          : cli_fail(&job->error, OSD_ERROR_INPUT, "%s takes %s, not '%s'", spec->name, wanted, value);
}

static osd_status parse(const cli_command *command, int count, char *const *arguments, cli_job *job) {
    cli_options *options = &job->options;
    bool flags_ended = false;
    for (int at = 0; at < count; ++at) {
        if (!flags_ended && strcmp(arguments[at], "--") == 0)
            flags_ended = true;
        else if (!flags_ended && arguments[at][0] == '-')
            CLI_TRY(parse_flag(command, count, arguments, &at, job));
        else if (options->input == NULL)
            options->input = arguments[at];
        else if (options->second_input == NULL && command->inputs == CLI_TWO_FILES)
            options->second_input = arguments[at];
        else
            return cli_fail(&job->error, OSD_ERROR_INPUT, "%s enough; '%s' is one more",
                            command->inputs == CLI_TWO_FILES ? "two input files are" : "one input file is",
                            arguments[at]);
    }
    if (options->second_input == NULL && command->inputs == CLI_TWO_FILES)
        return cli_fail(&job->error, OSD_ERROR_INPUT, "name two files to read: %s", command->usage);
    if (options->input == NULL && command->inputs != CLI_OPTIONAL_FILE)
        return cli_fail(&job->error, OSD_ERROR_INPUT, "name the %sfile to read",
                        command->inputs == CLI_ONE_CAGE ? "OBJ or PLY " : "");
    for (const cli_flag_spec *spec = cli_flags; spec->name != NULL && options->output == NULL; ++spec)
        if (strcmp(spec->name, "--output") == 0 && spec->flag != CLI_MOVED_OUTPUT && cli_takes(command, spec->flag))
            return cli_fail(&job->error, OSD_ERROR_INPUT, "name the file to write with -o");
    char path[CLI_PATH];
    if (options->has_frames && (options->input == NULL || !cli_frame_path(options->input, 0, path) ||
                                (options->output != NULL && !cli_frame_path(options->output, 0, path))))
        return cli_fail(&job->error, OSD_ERROR_INPUT,
                        "with --frames, each file needs a number in its name, as in walk.%%04d.obj");
    if (cli_takes(command, CLI_FORMAT) && !options->maps.has_format)
        return cli_fail(&job->error, OSD_ERROR_INPUT, "choose a format with --format");
    if (cli_takes(command, CLI_NORMAL_OUTPUT) && options->maps.normal == NULL && options->maps.displacement == NULL)
        return cli_fail(&job->error, OSD_ERROR_INPUT, "name a map to write with --normal or --displacement");
    if (options->skip_existing && !options->has_frames)
        return cli_fail(&job->error, OSD_ERROR_INPUT, "--skip-existing needs --frames");
    return OSD_OK;
}

osd_status cli_read_cage(cli_job *job, const char *path) {
    CLI_TRY(osd_mesh_read(job->context, path, &job->mesh, &job->error));
    return osd_mesh_describe(job->mesh, &job->cage, &job->error);
}

static osd_status load_and_run(const cli_command *command, cli_job *job) {
    job->options.context.user = &job->meter;
    if (command->inputs != CLI_ONE_CAGE) job->options.context.progress = cli_meter_report;
    CLI_TRY(osd_context_create(&job->options.context, &job->context, &job->error));
    if (command->inputs == CLI_ONE_CAGE && job->options.crowd == 0 && !job->options.has_frames)
        CLI_TRY(cli_read_cage(job, job->options.input));
    CLI_TRY(command->run(job));
    if (fflush(stdout) == 0 && ferror(stdout) == 0) return OSD_OK;
    return cli_fail(&job->error, OSD_ERROR_FILE, "cannot write to standard output: %s", strerror(errno));
}

cli_exit cli_main(const cli_command *command, int count, char *const *arguments) {
    for (int at = 0; at < count && strcmp(arguments[at], "--") != 0; ++at)
        if (strcmp(arguments[at], "--help") == 0 || strcmp(arguments[at], "-h") == 0) {
            cli_print_help(command);
            return CLI_DONE;
        }
    if (count == 1 && cli_print_reference(arguments[0], command->name, command->about, command, 1)) return CLI_DONE;
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size then fails like a full disk */
    cli_job job = {.options = {.context = {.struct_size = sizeof(osd_context_desc)},
                               .tables = {.struct_size = sizeof(osd_tables_desc), .level_count = 2},
                               .align = {.struct_size = sizeof(osd_align_desc)},
                               .fit = {.struct_size = sizeof(osd_fit_desc)},
                               .maps = {.texture = {.struct_size = sizeof(osd_texture_desc)},
                                        .bake = {sizeof(osd_bake_desc), 2048, 2048, .padding = 16}}},
                   .cage = {.struct_size = sizeof(osd_mesh_desc)}};
    cli_exit result = CLI_BAD_USAGE;
    if (parse(command, count, arguments, &job) == OSD_OK)
        result = load_and_run(command, &job) == OSD_OK ? CLI_DONE : CLI_FAILED;
    cli_meter_stop(&job.meter);
    if (result != CLI_DONE) {
        fprintf(stderr, "%s: ", command->name);
        cli_print_text(stderr, job.error.message);
        fputc('\n', stderr);
    }
    if (result == CLI_BAD_USAGE) fprintf(stderr, "Try '%s --help'.\n", command->name);
    osd_mesh_destroy(job.mesh);
    osd_context_destroy(job.context);
    return result;
}
