/* The command line of all the programs: one table of flags gives the parser and all the help. */
#ifndef OSD_CLI_OPTIONS_H
#define OSD_CLI_OPTIONS_H

#include <osd/osd.h>
#include <stdbool.h>

typedef enum cli_exit { CLI_DONE = 0, CLI_FAILED = 1, CLI_BAD_USAGE = 2 } cli_exit;

typedef enum cli_backend { CLI_AUTO, CLI_CPU, CLI_CUDA, CLI_REFERENCE } cli_backend;

typedef enum cli_flag {
    CLI_OUTPUT = 1 << 0,
    CLI_LEVEL = 1 << 1,
    CLI_SCHEME = 1 << 2,
    CLI_BOUNDARY = 1 << 3,
    CLI_CREASING = 1 << 4,
    CLI_TRIANGLES = 1 << 5,
    CLI_BACKEND = 1 << 6,
    CLI_METHOD = 1 << 7,
    CLI_THREADS = 1 << 8,
    CLI_DEVICE = 1 << 9,
    CLI_MAX_MEMORY = 1 << 10,
    CLI_JSON = 1 << 11,
    CLI_NO_PEER = 1 << 12,
    CLI_LIMIT = 1 << 13,
    CLI_NORMALS = 1 << 14,
    CLI_UV_INTERPOLATION = 1 << 15,
    CLI_NO_UVS = 1 << 16,
    CLI_ANYWHERE = 1 << 17,
    CLI_SCREENSHOT = 1 << 18,
    CLI_SIZE = 1 << 19,
    CLI_LOOK = 1 << 20,
    CLI_CAGE = 1 << 21,
    CLI_FRAMES = 1 << 22,
    CLI_BENCHMARK = 1 << 23,
    CLI_LAYOUTS = 1 << 24,
    CLI_CROWD = 1 << 25,
    CLI_SIMD = 1 << 26,
    CLI_SKIP_EXISTING = 1 << 27,
    CLI_VIEW = CLI_SCREENSHOT | CLI_SIZE | CLI_LOOK | CLI_CAGE | CLI_FRAMES | CLI_BENCHMARK,
    CLI_SHADING = CLI_LIMIT | CLI_NORMALS | CLI_UV_INTERPOLATION | CLI_NO_UVS,
    CLI_RULES = CLI_LEVEL | CLI_SCHEME | CLI_BOUNDARY | CLI_CREASING | CLI_TRIANGLES
} cli_flag;

typedef enum cli_look {
    CLI_SHADED,
    CLI_WIRE,
    CLI_NORMAL_COLOURS,
    CLI_ZEBRA,
    CLI_TEXTURE,
    CLI_CHECKER,
    CLI_LOOKS
} cli_look;

typedef struct cli_view_options {
    const char *screenshot;
    uint32_t size[2]; /* 0: the default */
    uint32_t benchmark_frames;
    cli_look look;
    bool cage;
} cli_view_options;

typedef struct cli_options {
    const char *input, *output;
    osd_format format;
    osd_context_desc context;
    osd_tables_desc tables;
    cli_backend backend;
    uint32_t device;
    cli_view_options view;
    osd_uv_interpolation uv_interpolation;
    uint32_t frames[2]; /* the first and the last */
    bool has_frames, skip_existing;
    uint32_t crowd; /* members, if the input is a folder of them */
    bool normals, no_uvs, json, no_peer, anywhere, layouts;
} cli_options;

/* What a command works on. */
typedef struct cli_job {
    cli_options options;
    osd_context *context;
    osd_mesh *mesh;
    osd_mesh_desc cage;
    osd_error error;
} cli_job;

typedef struct cli_command {
    const char *name; /* as typed, with the program */
    const char *usage, *about;
    uint32_t flags; /* those it takes; with CLI_SCREENSHOT the input is optional, and the command reads it itself */
    osd_status (*run)(cli_job *job);
} cli_command;

/* Parses the arguments after the command's name, reads the mesh, runs the command and reports any failure. */
cli_exit cli_main(const cli_command *command, int count, char *const *arguments);

const char *cli_scheme_name(osd_scheme scheme);

#endif
