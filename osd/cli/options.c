#include "options.h"

#include "frames.h"
#include "help.h"
#include "output.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *cli_scheme_name(osd_scheme scheme) {
    return scheme == OSD_SCHEME_LOOP ? "loop" : scheme == OSD_SCHEME_BILINEAR ? "bilinear" : "catmark";
}

static bool parse_choice(const char *choices, const char *text, uint32_t *out) {
    for (*out = 0;; ++*out) {
        const size_t length = strcspn(choices, "|");
        if (length == strlen(text) && strncmp(choices, text, length) == 0) return true;
        if (choices[length] == '\0') return false;
        choices += length + 1;
    }
}

/* A count too large for its type saturates, and is refused later against its own limit. */
static bool parse_count(const char *text, uint32_t *out) {
    if (*text == '\0' || text[strspn(text, "0123456789")] != '\0') return false;
    const unsigned long long value = strtoull(text, NULL, 10);
    *out = value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
    return true;
}

/* K, M, G and T are powers of 1024, with or without "B" or "iB". */
static bool parse_size(const char *text, uint64_t *out) {
    static const char units[] = "KkMmGgTt";
    char *end = NULL;
    double value = strtod(text, &end);
    const char *unit = *end != '\0' ? strchr(units, *end) : NULL;
    if (unit != NULL) value *= (double)(1ull << 10 * ((unit - units) / 2 + 1));
    const char *rest = unit != NULL ? end + 1 : end;
    if (!(value >= 1 && value < 0x1p63) || (*rest != '\0' && strcasecmp(rest, "B") != 0 && strcasecmp(rest, "iB") != 0))
        return false;
    *out = (uint64_t)value;
    return true;
}

static bool parse_pair(const char *text, char separator, uint32_t out[2]) {
    char first[16];
    const char *middle = strchr(text, separator);
    if (middle == NULL || (size_t)(middle - text) >= sizeof first) return false;
    snprintf(first, sizeof first, "%.*s", (int)(middle - text), text);
    return parse_count(first, &out[0]) && parse_count(middle + 1, &out[1]);
}

static bool parse_format(const char *path, osd_format *out) {
    static const char *const extensions[] = {
        [OSD_FORMAT_OBJ] = ".obj", [OSD_FORMAT_PLY] = ".ply", [OSD_FORMAT_GLB] = ".glb"};
    const char *dot = strrchr(path, '.');
    for (*out = OSD_FORMAT_OBJ; dot != NULL && *out <= OSD_FORMAT_GLB; ++*out)
        if (strcasecmp(dot, extensions[*out]) == 0) return true;
    return false;
}

/* NULL on success, or else what the value should have been. */
static const char *apply(const cli_flag_spec *spec, const char *value, cli_options *o) {
    uint32_t n = 0;
    if (spec->value != NULL && strchr(spec->value, '|') != NULL && !parse_choice(spec->value, value, &n))
        return spec->value;
    if (spec->value != NULL && strcmp(spec->value, "N") == 0 && !parse_count(value, &n))
        return "a whole number, 0 or more";
    switch (spec->flag) {
    case CLI_OUTPUT:
        o->output = value;
        return parse_format(value, &o->format) ? NULL : "a name that ends in .obj, .ply or .glb";
    case CLI_MAX_MEMORY: return parse_size(value, &o->context.limit_bytes) ? NULL : "a size such as 500M or 2G";
    case CLI_LEVEL: o->tables.level_count = n; break;
    case CLI_SCHEME: o->tables.scheme = (osd_scheme)n; break;
    case CLI_BOUNDARY: o->tables.boundary = (osd_boundary)(OSD_BOUNDARY_NONE + n); break;
    case CLI_CREASING: o->tables.creasing = (osd_creasing)(OSD_CREASING_UNIFORM + n); break;
    case CLI_TRIANGLES: o->tables.triangles = (osd_triangles)(OSD_TRIANGLES_CATMARK + n); break;
    case CLI_BACKEND: o->backend = (cli_backend)n; break;
    case CLI_METHOD: o->tables.method = (osd_method)n; break;
    case CLI_THREADS: o->context.thread_count = n; break;
    case CLI_DEVICE: o->device = n; break;
    case CLI_JSON: o->json = true; break;
    case CLI_NO_PEER: o->no_peer = true; break;
    case CLI_LIMIT: o->tables.limit = 1; break;
    case CLI_NORMALS: o->normals = true; break;
    case CLI_UV_INTERPOLATION: o->uv_interpolation = (osd_uv_interpolation)(OSD_UV_NONE + n); break;
    case CLI_NO_UVS: o->no_uvs = true; break;
    case CLI_ANYWHERE: o->anywhere = true; break;
    case CLI_SKIP_EXISTING: o->skip_existing = true; break;
    case CLI_LAYOUTS: o->layouts = true; break;
    case CLI_CROWD: o->crowd = n; return n - 1 < 1000000 ? NULL : "1 to 1000000";
    case CLI_SIMD: o->context.simd = (osd_simd)n; break;
    case CLI_SCREENSHOT: o->view.screenshot = value; break;
    case CLI_SIZE:
        return parse_pair(value, 'x', o->view.size) && o->view.size[0] - 16 <= 8176 && o->view.size[1] - 16 <= 8176
                   ? NULL
                   : "a size from 16x16 to 8192x8192";
    case CLI_LOOK: o->view.look = (cli_look)n; break;
    case CLI_CAGE: o->view.cage = true; break;
    case CLI_FRAMES:
        o->has_frames = true;
        return parse_pair(value, '-', o->frames) && o->frames[1] >= o->frames[0] && o->frames[1] - o->frames[0] < 100000
                   ? NULL
                   : "a range such as 1-48, of up to 100000 frames";
    case CLI_BENCHMARK: o->view.benchmark_frames = n; return n != 0 ? NULL : "1 or more";
    case CLI_VIEW:
    case CLI_SHADING:
    case CLI_RULES: break;
    }
    return NULL;
}

/* Reads the flag at arguments[*at], as "--name value" or "--name=value". */
static osd_status parse_flag(const cli_command *command, int count, char *const *arguments, int *at, cli_job *job) {
    const char *name = strcmp(arguments[*at], "-o") == 0 ? "--output" : arguments[*at];
    const size_t length = strcspn(name, "=");
    const cli_flag_spec *spec = cli_flags;
    while (spec->name != NULL && (strlen(spec->name) != length || strncmp(spec->name, name, length) != 0)) ++spec;
    if (spec->name == NULL || (command->flags & spec->flag) == 0)
        return cli_fail(&job->error, OSD_ERROR_INPUT, "unknown option '%s'", arguments[*at]);
    const bool joined = name[length] == '=';
    if (spec->value == NULL && joined) return cli_fail(&job->error, OSD_ERROR_INPUT, "%s takes no value", spec->name);
    if (spec->value != NULL && !joined && ++*at == count)
        return cli_fail(&job->error, OSD_ERROR_INPUT, "%s needs a value: %s", spec->name, spec->value);
    const char *value = joined ? name + length + 1 : arguments[*at];
    const char *wanted = apply(spec, value, &job->options);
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
        else
            return cli_fail(&job->error, OSD_ERROR_INPUT, "one input file is enough; '%s' is a second", arguments[at]);
    }
    if (options->input == NULL && (command->flags & CLI_SCREENSHOT) == 0)
        return cli_fail(&job->error, OSD_ERROR_INPUT, "name the OBJ or PLY file to read");
    if ((command->flags & CLI_OUTPUT) != 0 && options->output == NULL)
        return cli_fail(&job->error, OSD_ERROR_INPUT, "name the file to write with -o");
    char path[CLI_PATH];
    if (options->has_frames && (options->input == NULL || !cli_frame_path(options->input, 0, path) ||
                                (options->output != NULL && !cli_frame_path(options->output, 0, path))))
        return cli_fail(&job->error, OSD_ERROR_INPUT,
                        "with --frames, each file needs a number in its name, as in walk.%%04d.obj");
    if (options->skip_existing && !options->has_frames)
        return cli_fail(&job->error, OSD_ERROR_INPUT, "--skip-existing needs --frames");
    return OSD_OK;
}

static osd_status load_and_run(const cli_command *command, cli_job *job) {
    CLI_TRY(osd_context_create(&job->options.context, &job->context, &job->error));
    if ((command->flags & CLI_SCREENSHOT) == 0 && job->options.crowd == 0 && !job->options.has_frames) {
        CLI_TRY(osd_mesh_read(job->context, job->options.input, &job->mesh, &job->error));
        CLI_TRY(osd_mesh_describe(job->mesh, &job->cage, &job->error));
    }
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
                               .tables = {.struct_size = sizeof(osd_tables_desc), .level_count = 2}},
                   .cage = {.struct_size = sizeof(osd_mesh_desc)}};
    cli_exit result = CLI_BAD_USAGE;
    if (parse(command, count, arguments, &job) == OSD_OK)
        result = load_and_run(command, &job) == OSD_OK ? CLI_DONE : CLI_FAILED;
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
