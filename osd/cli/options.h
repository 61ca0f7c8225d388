/* The command line of all the programs: one table of flags gives the parser and all the help. */
#ifndef OSD_CLI_OPTIONS_H
#define OSD_CLI_OPTIONS_H

#include "meter.h"

#include <osd/bake.h>
#include <osd/texture.h>
#include <stdbool.h>

typedef enum cli_exit { CLI_DONE = 0, CLI_FAILED = 1, CLI_BAD_USAGE = 2 } cli_exit;

typedef enum cli_backend { CLI_AUTO, CLI_CPU, CLI_CUDA, CLI_REFERENCE } cli_backend;

typedef enum cli_flag {
    CLI_END, /* of a list */
    CLI_OUTPUT,
    CLI_MOVED_OUTPUT,
    CLI_CAGE_OUTPUT,
    CLI_LEVEL,
    CLI_SCHEME,
    CLI_BOUNDARY,
    CLI_CREASING,
    CLI_TRIANGLES,
    CLI_BACKEND,
    CLI_METHOD,
    CLI_THREADS,
    CLI_DEVICE,
    CLI_MAX_MEMORY,
    CLI_JSON,
    CLI_NO_PEER,
    CLI_LIMIT,
    CLI_NORMALS,
    CLI_UV_INTERPOLATION,
    CLI_NO_UVS,
    CLI_ANYWHERE,
    CLI_SCREENSHOT,
    CLI_SIZE,
    CLI_LOOK,
    CLI_CAGE,
    CLI_FRAMES,
    CLI_BENCHMARK,
    CLI_LAYOUTS,
    CLI_CROWD,
    CLI_SIMD,
    CLI_SKIP_EXISTING,
    CLI_SURFACE,
    CLI_METRIC,
    CLI_SCALE,
    CLI_INITIAL,
    CLI_SAMPLES,
    CLI_SMOOTHNESS,
    CLI_ITERATIONS,
    CLI_SCAN,
    CLI_HEAT_MAP,
    CLI_DDS_OUTPUT,
    CLI_PNG_OUTPUT,
    CLI_FORMAT,
    CLI_QUALITY,
    CLI_NO_MIPS,
    CLI_MIP,
    CLI_WEIGHTS,
    CLI_WEIGH_BY_ALPHA,
    CLI_CONTENT,
    CLI_NORMAL_OUTPUT,
    CLI_DISPLACEMENT_OUTPUT,
    CLI_NORMAL_FORMAT,
    CLI_MAP_SIZE,
    CLI_PADDING,
    CLI_REACH,
    CLI_GREEN,
    CLI_DISPLACE,
    CLI_RANGE,
    CLI_TEXTURE_MAP,
    CLI_NORMAL_MAP
} cli_flag;

#define CLI_FLAGS(...) ((const cli_flag[]){__VA_ARGS__, CLI_END})
#define CLI_SURFACE_RULES CLI_SCHEME, CLI_BOUNDARY, CLI_CREASING, CLI_TRIANGLES
#define CLI_RULES CLI_LEVEL, CLI_SURFACE_RULES
#define CLI_SHADING CLI_LIMIT, CLI_NORMALS, CLI_UV_INTERPOLATION, CLI_NO_UVS
#define CLI_MACHINE CLI_BACKEND, CLI_THREADS, CLI_DEVICE, CLI_MAX_MEMORY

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
    const char *screenshot, *scan;
    uint32_t size[2]; /* 0: the default */
    uint32_t benchmark_frames;
    cli_look look;
    bool cage, heat_map;
} cli_view_options;

typedef struct cli_map_options {
    const char *colour, *normal, *displacement; /* files, to read or to write */
    osd_texture_desc texture;
    osd_bake_desc bake;
    float range[2];
    uint32_t mip;
    bool has_format, has_range;
} cli_map_options;

typedef struct cli_options {
    const char *input, *second_input, *output, *initial;
    osd_align_desc align;
    osd_fit_desc fit;
    osd_format format;
    osd_context_desc context;
    osd_tables_desc tables;
    cli_backend backend;
    uint32_t device;
    cli_view_options view;
    cli_map_options maps;
    osd_uv_interpolation uv_interpolation;
    uint32_t frames[2]; /* the first and the last */
    bool has_frames, skip_existing;
    uint32_t crowd; /* members, if the input is a folder of them */
    bool normals, no_uvs, json, no_peer, anywhere, layouts, surface;
} cli_options;

/* What a command works on. */
typedef struct cli_job {
    cli_options options;
    osd_context *context;
    osd_mesh *mesh;
    osd_mesh_desc cage;
    osd_error error;
    cli_meter meter;
} cli_job;

typedef enum cli_inputs {
    CLI_ONE_CAGE, /* which is read for the command, unless it names frames or a crowd */
    CLI_ONE_FILE,
    CLI_OPTIONAL_FILE,
    CLI_TWO_FILES
} cli_inputs;

typedef struct cli_command {
    const char *name; /* as typed, with the program */
    const char *usage, *about;
    cli_inputs inputs;
    const cli_flag *flags;
    osd_status (*run)(cli_job *job);
} cli_command;

/* Parses the arguments after the command's name, reads the mesh, runs the command and reports any failure. */
cli_exit cli_main(const cli_command *command, int count, char *const *arguments);

bool cli_takes(const cli_command *command, cli_flag flag);
/* Fills `mesh` and `cage`. */
osd_status cli_read_cage(cli_job *job, const char *path);

const char *cli_scheme_name(osd_scheme scheme);

#endif
