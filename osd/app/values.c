#include "app/values.h"

#include "app/files.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    if (!(value >= 1 && value < 0x1p63) || (*rest != '\0' && !app_is_word(rest, "b") && !app_is_word(rest, "ib")))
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

static bool parse_positive(const char *text, float *out) {
    char *end = NULL;
    *out = strtof(text, &end);
    return *end == '\0' && *out > 0 && *out <= 1e9f;
}

static const char *apply_output(app_flag flag, const char *path, app_options *o) {
    o->output = path;
    o->format = app_has_ending(path, ".glb")    ? OSD_FORMAT_GLB
                : app_has_ending(path, ".gltf") ? OSD_FORMAT_GLTF
                : app_has_ending(path, ".stl")  ? OSD_FORMAT_STL
                : app_has_ending(path, ".ply")  ? OSD_FORMAT_PLY
                                                : OSD_FORMAT_OBJ;
    const bool is_obj = app_has_ending(path, ".obj");
    switch (flag) {
    case APP_MOVED_OUTPUT:
        return is_obj || o->format == OSD_FORMAT_PLY || o->format == OSD_FORMAT_STL
                   ? NULL
                   : "a name that ends in .ply, .obj or .stl";
    case APP_DDS_OUTPUT: return app_has_ending(path, ".dds") ? NULL : "a name that ends in .dds";
    case APP_PNG_OUTPUT: return app_has_ending(path, ".png") ? NULL : "a name that ends in .png";
    case APP_CAGE_OUTPUT: return is_obj ? NULL : "a name that ends in .obj";
    default:
        return is_obj || o->format != OSD_FORMAT_OBJ ? NULL : "a name that ends in .obj, .ply, .stl, .glb or .gltf";
    }
}

static bool parse_list(const char *text, uint32_t count, float least, float *out) {
    for (uint32_t i = 0; i < count; ++i) {
        char *end = NULL;
        out[i] = strtof(text, &end);
        if (end == text || *end != (i + 1 < count ? ',' : '\0') || !(out[i] >= least && out[i] < 1e30f)) return false;
        text = end + 1;
    }
    return true;
}

static const char *apply_to_maps(app_flag flag, const char *value, uint32_t n, app_map_options *o) {
    static const osd_block_format for_normals[] = {OSD_BC5, OSD_BC1N, OSD_BC3N, OSD_CTX1};
    osd_encoding *encoding = &o->texture.encoding;
    uint32_t size[2] = {0, 0};
    switch (flag) {
    case APP_NORMAL_FORMAT: // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): n is one of the flag's choices
        encoding->format = for_normals[n], o->has_format = true;
        break;
    case APP_FORMAT: encoding->format = (osd_block_format)n, o->has_format = true; break;
    case APP_QUALITY: encoding->quality = (osd_quality)n; break;
    case APP_WEIGHTS:
        return parse_list(value, 3, 0, encoding->weights) ? NULL : "three numbers, 0 or more, such as 0.3,0.6,0.1";
    case APP_WEIGH_BY_ALPHA: encoding->weigh_by_alpha = 1; break;
    case APP_CONTENT: o->texture.content = (osd_content)n; break;
    case APP_SRGB: o->texture.srgb = 1; break;
    case APP_NO_MIPS: o->texture.no_mipmaps = 1; break;
    case APP_MIP: o->mip = n; break;
    case APP_TANGENT_LEVEL: o->bake.has_tangent_level = 1, o->bake.tangent_level = n; break;
    case APP_COLOUR_OUTPUT:
    case APP_NORMAL_OUTPUT:
        *(flag == APP_COLOUR_OUTPUT ? &o->colour : &o->normal) = value;
        return app_has_ending(value, ".dds") || app_has_ending(value, ".png") ? NULL
                                                                              : "a name that ends in .dds or .png";
    case APP_DISPLACEMENT_OUTPUT:
        o->displacement = value;
        return app_has_ending(value, ".png") ? NULL : "a name that ends in .png";
    case APP_MAP_SIZE:
        if (!parse_pair(value, 'x', size)) size[0] = size[1] = parse_count(value, &n) ? n : 0;
        o->bake.width = size[0], o->bake.height = size[1];
        return size[0] != 0 && size[1] != 0 ? NULL : "a size such as 2048 or 2048x1024";
    case APP_PADDING: o->bake.padding = n; break;
    case APP_REACH: return parse_positive(value, &o->bake.reach) ? NULL : "a number above 0, up to 1e9";
    case APP_GREEN: o->bake.green_down = n; break;
    case APP_GLB_TEXTURE:
    case APP_TEXTURE_MAP: o->colour = value; break;
    case APP_NORMAL_MAP: o->normal = value; break;
    case APP_DISPLACE: o->displacement = value; break;
    case APP_RANGE:
        o->has_range = true;
        return parse_list(value, 2, -1e30f, o->range) ? NULL : "two numbers, such as -0.1,0.1";
    default: break;
    }
    return NULL;
}

static const char *apply_amount(app_flag flag, const char *value, app_goal_options *o) {
    char *end = NULL;
    o->has_rival = o->has_rival || (o->flag != APP_END && o->flag != flag);
    o->flag = flag, o->amount = strtof(value, &end);
    o->is_percent = flag == APP_TOLERANCE && *end == '%';
    if (end[o->is_percent] == '\0' && o->amount > 0 && o->amount < 1e30f) return NULL;
    return flag == APP_TOLERANCE ? "a number above 0, or a share such as 0.05%" : "a number above 0";
}

static const char *apply_to_goal(app_flag flag, const char *value, uint32_t n, app_options *options) {
    static const char point[] = "three numbers, such as 0,1.5,-4";
    app_goal_options *o = &options->goal;
    switch (flag) {
    case APP_TOLERANCE:
    case APP_EDGE_LENGTH:
    case APP_PIXELS: return apply_amount(flag, value, o);
    case APP_EYE: o->has_eye = true; return parse_list(value, 3, -1e30f, o->camera.eye) ? NULL : point;
    case APP_TARGET: o->has_target = true; return parse_list(value, 3, -1e30f, o->camera.target) ? NULL : point;
    case APP_FOV:
        return parse_positive(value, &o->camera.fov_degrees) && o->camera.fov_degrees < 180
                   ? NULL
                   : "degrees, above 0 and below 180";
    case APP_MAX_TRIANGLES: o->most_triangles = n; return n != 0 ? NULL : "1 or more";
    default: return apply_to_maps(flag, value, n, &options->maps);
    }
}

static const char *apply_to_scans(app_flag flag, const char *value, uint32_t n, app_options *o) {
    switch (flag) {
    case APP_SURFACE: o->surface = true; break;
    case APP_METRIC: o->align.metric = (osd_metric)n; break;
    case APP_SCALE: o->align.scale = 1; break;
    case APP_TANGENTS: o->maps.tangents = o->normals = true; break;
    case APP_GLB_NORMAL_MAP: o->maps.normal = value, o->maps.tangents = o->normals = true, o->tables.limit = 1; break;
    case APP_POSE:
    case APP_INITIAL: o->initial = value; break;
    case APP_SAMPLES: o->align.sample_count = n; return n >= 16 ? NULL : "16 or more";
    case APP_SMOOTHNESS: return parse_positive(value, &o->fit.smoothness) ? NULL : "a number above 0, up to 1e9";
    case APP_ITERATIONS: o->fit.iteration_limit = n; return n != 0 ? NULL : "1 or more";
    case APP_ALLOW_FOLDS: o->fit.allow_folds = 1; break;
    case APP_SCAN: o->view.scan = value; break;
    case APP_HEAT_MAP: o->view.heat_map = true; break;
    default: return apply_to_goal(flag, value, n, o);
    }
    return NULL;
}

/* To the library 0 means no angle, so here it becomes the least that is one. */
static const char *apply_crease_angle(const char *value, float *degrees) {
    if (!parse_list(value, 1, 0, degrees) || *degrees > 180) return "degrees, from 0 to 180";
    if (*degrees == 0) *degrees = FLT_MIN;
    return NULL;
}

const char *app_apply(const app_flag_spec *spec, const char *value, app_options *o) {
    uint32_t n = 0;
    if (spec->value != NULL && strchr(spec->value, '|') != NULL && !parse_choice(spec->value, value, &n))
        return spec->value;
    if (spec->value != NULL && strcmp(spec->value, "N") == 0 && !parse_count(value, &n))
        return "a whole number, 0 or more";
    if (strcmp(spec->name, "--output") == 0) return apply_output(spec->flag, value, o);
    switch (spec->flag) {
    case APP_MAX_MEMORY: return parse_size(value, &o->context.limit_bytes) ? NULL : "a size such as 500M or 2G";
    case APP_LEVEL: o->tables.level_count = n, o->has_level = true; break;
    case APP_WELD: o->prepare.weld = OSD_WELD_ON; break;
    case APP_NO_WELD: o->prepare.weld = OSD_WELD_OFF; break;
    case APP_QUADS: o->prepare.quads = 1; break;
    case APP_CREASE_ANGLE: return apply_crease_angle(value, &o->prepare.crease_angle_degrees);
    case APP_HARD_EDGES: o->prepare.hard_edges = 1; break;
    case APP_ASSET_ROOT: o->context.asset_root = value; break;
    case APP_SCHEME: o->tables.scheme = (osd_scheme)n, o->has_scheme = true; break;
    case APP_BOUNDARY: o->tables.boundary = (osd_boundary)(OSD_BOUNDARY_NONE + n); break;
    case APP_CREASING: o->tables.creasing = (osd_creasing)(OSD_CREASING_UNIFORM + n); break;
    case APP_TRIANGLES: o->tables.triangles = (osd_triangles)(OSD_TRIANGLES_CATMARK + n); break;
    case APP_BACKEND: o->backend = (app_backend)n; break;
    case APP_METHOD: o->tables.method = (osd_method)n; break;
    case APP_THREADS: o->context.thread_count = n; break;
    case APP_DEVICE: o->device = n; break;
    case APP_JSON: o->json = true; break;
    case APP_NO_PEER: o->no_peer = true; break;
    case APP_LIMIT: o->tables.limit = 1; break;
    case APP_NORMALS: o->normals = true; break;
    case APP_UV_INTERPOLATION: o->uv_interpolation = (osd_uv_interpolation)(OSD_UV_NONE + n); break;
    case APP_NO_UVS: o->no_uvs = true; break;
    case APP_ANYWHERE: o->anywhere = true; break;
    case APP_SKIP_EXISTING: o->skip_existing = true; break;
    case APP_LAYOUTS: o->layouts = true; break;
    case APP_CROWD: o->crowd = n; return n - 1 < 1000000 ? NULL : "1 to 1000000";
    case APP_SIMD: o->context.simd = (osd_simd)n; break;
    case APP_SCREENSHOT: o->view.screenshot = value; break;
    case APP_CAMERA_SIZE:
    case APP_SIZE:
        return parse_pair(value, 'x', o->view.size) && o->view.size[0] - 16 <= 8176 && o->view.size[1] - 16 <= 8176
                   ? NULL
                   : "a size from 16x16 to 8192x8192";
    case APP_LOOK: o->view.look = (app_look)n, o->view.has_look = true; break;
    case APP_UP: o->view.has_z_up = n != 0; break;
    case APP_CAGE: o->view.cage = true; break;
    case APP_FRAMES:
        o->has_frames = true;
        return parse_pair(value, '-', o->frames) && o->frames[1] >= o->frames[0] && o->frames[1] - o->frames[0] < 100000
                   ? NULL
                   : "a range such as 1-48, of up to 100000 frames";
    case APP_BENCHMARK: o->view.benchmark_frames = n; return n != 0 ? NULL : "1 or more";
    default: return apply_to_scans(spec->flag, value, n, o);
    }
    return NULL;
}
