/* The command line of all the programs: one table of flags gives the parser and all the help. */
#ifndef OSD_APP_OPTIONS_H
#define OSD_APP_OPTIONS_H

#include "app/meter.h"

#include <osd/bake.h>
#include <osd/prepare.h>
#include <osd/tessellate.h>
#include <osd/texture.h>
#include <stdbool.h>

typedef enum app_exit { APP_DONE = 0, APP_FAILED = 1, APP_BAD_USAGE = 2 } app_exit;

/* The choices of --backend: those of osd_backend, in their order, and two more. */
typedef enum app_backend { APP_AUTO, APP_CPU, APP_CUDA, APP_VULKAN, APP_REFERENCE } app_backend;

/* Auto, where it takes a GPU, takes CUDA's. */
static inline osd_backend app_library_backend(app_backend choice) {
    return choice == APP_AUTO        ? OSD_BACKEND_CUDA
           : choice == APP_REFERENCE ? OSD_BACKEND_CPU
                                     : (osd_backend)(choice - APP_CPU);
}

typedef enum app_flag {
    APP_END, /* of a list */
    APP_OUTPUT,
    APP_MOVED_OUTPUT,
    APP_CAGE_OUTPUT,
    APP_LEVEL,
    APP_SCHEME,
    APP_BOUNDARY,
    APP_CREASING,
    APP_TRIANGLES,
    APP_WELD,
    APP_NO_WELD,
    APP_QUADS,
    APP_CREASE_ANGLE,
    APP_HARD_EDGES,
    APP_ASSET_ROOT,
    APP_BACKEND,
    APP_METHOD,
    APP_THREADS,
    APP_DEVICE,
    APP_MAX_MEMORY,
    APP_JSON,
    APP_NO_PEER,
    APP_LIMIT,
    APP_NORMALS,
    APP_UV_INTERPOLATION,
    APP_NO_UVS,
    APP_ANYWHERE,
    APP_SCREENSHOT,
    APP_SIZE,
    APP_LOOK,
    APP_CAGE,
    APP_UP,
    APP_FRAMES,
    APP_BENCHMARK,
    APP_LAYOUTS,
    APP_CROWD,
    APP_SIMD,
    APP_SKIP_EXISTING,
    APP_SURFACE,
    APP_METRIC,
    APP_SCALE,
    APP_INITIAL,
    APP_SAMPLES,
    APP_SMOOTHNESS,
    APP_ITERATIONS,
    APP_ALLOW_FOLDS,
    APP_SCAN,
    APP_HEAT_MAP,
    APP_DDS_OUTPUT,
    APP_PNG_OUTPUT,
    APP_FORMAT,
    APP_QUALITY,
    APP_NO_MIPS,
    APP_MIP,
    APP_WEIGHTS,
    APP_WEIGH_BY_ALPHA,
    APP_CONTENT,
    APP_SRGB,
    APP_NORMAL_OUTPUT,
    APP_DISPLACEMENT_OUTPUT,
    APP_COLOUR_OUTPUT,
    APP_TANGENT_LEVEL,
    APP_POSE,
    APP_TANGENTS,
    APP_GLB_TEXTURE,
    APP_GLB_NORMAL_MAP,
    APP_NORMAL_FORMAT,
    APP_MAP_SIZE,
    APP_PADDING,
    APP_REACH,
    APP_GREEN,
    APP_DISPLACE,
    APP_RANGE,
    APP_TEXTURE_MAP,
    APP_NORMAL_MAP,
    APP_TOLERANCE,
    APP_EDGE_LENGTH,
    APP_PIXELS,
    APP_EYE,
    APP_TARGET,
    APP_FOV,
    APP_CAMERA_SIZE,
    APP_MAX_TRIANGLES
} app_flag;

#define APP_FLAGS(...) ((const app_flag[]){__VA_ARGS__, APP_END})
#define APP_PREPARING APP_WELD, APP_NO_WELD, APP_QUADS, APP_CREASE_ANGLE, APP_HARD_EDGES, APP_ASSET_ROOT
#define APP_SURFACE_RULES APP_PREPARING, APP_SCHEME, APP_BOUNDARY, APP_CREASING, APP_TRIANGLES
#define APP_RULES APP_LEVEL, APP_SURFACE_RULES
#define APP_SHADING APP_LIMIT, APP_NORMALS, APP_UV_INTERPOLATION, APP_NO_UVS
#define APP_MAPPING APP_DISPLACE, APP_RANGE, APP_TANGENTS, APP_GLB_TEXTURE, APP_GLB_NORMAL_MAP
#define APP_MACHINE APP_BACKEND, APP_THREADS, APP_DEVICE, APP_MAX_MEMORY

typedef enum app_look {
    APP_SHADED,
    APP_WIRE,
    APP_NORMAL_COLOURS,
    APP_ZEBRA,
    APP_TEXTURE,
    APP_CHECKER,
    APP_CURVATURE,
    APP_LOOKS
} app_look;

typedef struct app_view_options {
    const char *screenshot, *scan;
    uint32_t size[2]; /* 0: the default */
    uint32_t benchmark_frames;
    app_look look;
    bool has_look, has_z_up, cage, heat_map;
} app_view_options;

typedef struct app_map_options {
    const char *colour, *normal, *displacement; /* files, to read or to write */
    osd_texture_desc texture;
    osd_bake_desc bake;
    float range[2];
    uint32_t mip;
    bool has_format, has_range, tangents;
} app_map_options;

typedef struct app_goal_options {
    app_flag flag; /* the one that gave the amount, or APP_END */
    float amount;
    osd_camera camera; /* but for its size, which is the view's */
    uint32_t most_triangles;
    bool is_percent, has_rival, has_eye, has_target; /* a rival is a second kind of amount */
} app_goal_options;

typedef struct app_options {
    const char *input, *second_input, *output, *initial;
    osd_align_desc align;
    osd_fit_desc fit;
    osd_format format;
    osd_context_desc context;
    osd_prepare_desc prepare;
    osd_tables_desc tables;
    app_backend backend;
    uint32_t device;
    app_view_options view;
    app_map_options maps;
    app_goal_options goal;
    osd_uv_interpolation uv_interpolation;
    uint32_t frames[2]; /* the first and the last */
    bool has_level, has_scheme, has_frames, skip_existing;
    uint32_t crowd; /* members, if the input is a folder of them */
    bool normals, no_uvs, json, no_peer, anywhere, layouts, surface;
} app_options;

/* What a command works on. */
typedef struct app_job {
    app_options options;
    osd_context *context;
    osd_mesh *mesh;
    osd_mesh_desc cage;
    osd_error error;
    app_meter meter;
    bool has_started_gpu; /* and so has been charged for it */
} app_job;

typedef enum app_inputs {
    APP_ONE_CAGE, /* which is read for the command, unless it names frames or a crowd */
    APP_ONE_FILE,
    APP_OPTIONAL_FILE,
    APP_TWO_FILES,
    APP_NO_FILE
} app_inputs;

typedef struct app_command {
    const char *name; /* as typed, with the program */
    const char *usage, *about;
    app_inputs inputs;
    const app_flag *flags;
    osd_status (*run)(app_job *job);
    const char *roles[2]; /* what messages call its inputs */
    bool is_timed;        /* so its calls are not broken up for reports */
} app_command;

bool app_takes(const app_command *command, app_flag flag);
/* Whether the mesh that is written gets tangents or images. */
static inline bool app_adds_maps(const app_options *o) { return o->maps.tangents || o->maps.colour != NULL; }
/* Whether the job takes glTF to glTF, and so works on a scene's meshes in turn. A camera's goal differs from one
 * instance to the next, so with that the scene becomes one mesh, as it does to get new maps. */
bool app_keeps_scene(const app_options *options);
/* Fills `mesh` and `cage`. Without --scheme, it takes any scheme that the file names. */
osd_status app_read_cage(app_job *job, const char *path);

const char *app_scheme_name(osd_scheme scheme);
const char *app_method_name(osd_method method);

#endif
