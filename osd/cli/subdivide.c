/* osier subdivide */
#include "app/frames.h"
#include "app/paths.h"
#include "maps.h"
#include "scene.h"

#include <inttypes.h>
#include <osd/services.h>

/* Starting CUDA takes about half a second, which one CPU thread needs for this many vertices. */
#define VERTICES_WORTH_A_GPU 100000000u

enum { GPU_BYTES_FOR_A_VERTEX = 24 }; /* positions and normals; other arrays follow them, one at a time */

typedef struct work {
    app_job *job;
    const cli_heights *heights;
    uint64_t reading_bytes; /* of the first cage */
    cli_scene scene;
    osd_method method; /* of the latest result; AUTO if no mesh was refined */
    /* These are for one topology. */
    osd_device *device; /* NULL for the CPU */
    osd_backend backend;
    osd_refiner *refiner;
} work;

static bool displaces(const app_job *job) { return job->options.maps.displacement != NULL; }

/* Displacing needs normals and UVs, whether or not they are written. */
osd_status cli_make_refiner(app_job *job, osd_device *device, osd_refiner **out) {
    static const char *const uv[] = {OSD_UV};
    const app_options *o = &job->options;
    osd_tables_desc rules = o->tables;
    rules.channel.interpolation = o->uv_interpolation;
    rules.limit = rules.limit != 0 || displaces(job);
    const osd_refiner_desc desc = {.struct_size = sizeof desc,
                                   .normals = o->normals || displaces(job),
                                   .limit_corners = displaces(job),
                                   .keep_tables = o->has_frames,
                                   .reference = o->backend == APP_REFERENCE,
                                   .tables = &rules,
                                   .device = device,
                                   .left_out = uv,
                                   .left_out_count = o->no_uvs && !displaces(job)};
    return osd_refiner_create(job->context, &desc, out, &job->error);
}

app_export cli_export_of(const app_job *job, osd_refiner *refiner) {
    const uint64_t reading_bytes = osd_context_peak_bytes(job->context) - osd_context_held_bytes(job->context);
    return (app_export){job->context, refiner, job->mesh, reading_bytes, .reads_more = job->options.has_frames};
}

static void drop_tables(work *w) {
    osd_refiner_destroy(w->refiner);
    osd_device_destroy(w->device);
    w->refiner = NULL, w->device = NULL;
}

/* Chooses where a new topology is refined, and refuses it if it cannot succeed. */
static osd_status prepare(work *w) {
    app_job *job = w->job;
    const app_options *o = &job->options;
    const bool is_first = w->refiner == NULL;
    if (is_first) w->reading_bytes = cli_export_of(job, NULL).reading_bytes;
    drop_tables(w);
    osd_forecast size = {.struct_size = sizeof size};
    APP_TRY(osd_tables_forecast(job->mesh, &o->tables, &size, &job->error));
    const bool worth_a_gpu =
        size.within_limits != 0 && size.vertex_count / osd_context_thread_count(job->context) >= VERTICES_WORTH_A_GPU;
    APP_TRY(cli_open_device(job, worth_a_gpu, size.tables_bytes + GPU_BYTES_FOR_A_VERTEX * size.vertex_count,
                            &w->device, &w->backend));
    APP_TRY(cli_make_refiner(job, w->device, &w->refiner));
    app_export export_job = cli_export_of(job, w->refiner);
    export_job.reading_bytes = w->reading_bytes;
    if (w->heights != NULL) {
        export_job.bytes_for_vertex = CLI_DISPLACING_BYTES_FOR_A_VERTEX;
        export_job.other_bytes = w->heights->size_bytes;
    }
    if (o->maps.tangents) export_job.bytes_for_vertex = CLI_TANGENT_BYTES_FOR_A_VERTEX;
    /* A scene's vertices may be of any width, as PLY's may. */
    return app_export_admit(&export_job, o->input, o->output, w->scene.scene != NULL ? OSD_FORMAT_PLY : o->format,
                            &job->error);
}

static void report(const work *w, const char *prefix) {
    const app_options *o = &w->job->options;
    osd_device_info device = {sizeof device, .name = "the CPU"};
    if (w->device != NULL) osd_device_describe(w->device, &device, NULL);
    fputs(prefix, stderr);
    app_print_text(stderr, o->output);
    fprintf(stderr, ": %" PRIu64 " vertices, %" PRIu64 " faces (%s level %u, ", w->scene.vertex_total,
            w->scene.face_total, app_scheme_name(o->tables.scheme), o->tables.level_count);
    if (o->backend == APP_REFERENCE)
        fprintf(stderr, "reference)\n");
    else if (w->method == OSD_METHOD_AUTO)
        fprintf(stderr, "unchanged)\n");
    else
        fprintf(stderr, "%s on %s)\n", app_method_name(w->method), device.name);
}

static void warn_of_deep_edits(const app_job *job) {
    uint32_t deepest = 0;
    for (uint32_t i = 0; i < job->cage.edit_count; ++i)
        if (job->cage.edits[i].level > deepest) deepest = job->cage.edits[i].level;
    if (deepest <= job->options.tables.level_count) return;
    char message[96];
    snprintf(message, sizeof message, "edits below level %u are left out; the deepest is at level %u",
             job->options.tables.level_count, deepest);
    osd_context_warn(job->context, message);
}

static osd_status refine(work *w, bool has_tables) {
    app_job *job = w->job;
    if (displaces(job)) APP_TRY(cli_check_map_applies(job));
    if (!has_tables) APP_TRY(prepare(w));
    osd_refiner_result refined = {.struct_size = sizeof refined};
    APP_TRY(osd_refiner_run(w->refiner, job->mesh, &refined, &job->error));
    osd_mesh_desc mesh = *refined.mesh;
    if (w->heights != NULL)
        APP_TRY(cli_displace(job, w->backend, w->heights, refined.positions, refined.normals, &mesh));
    APP_TRY(cli_deliver(job, &w->scene, &mesh));
    warn_of_deep_edits(job);
    if (!has_tables) cli_warn_if_far(job);
    w->method = refined.method;
    return OSD_OK;
}

/* Counts only positions and triangles, so that no scene is refused that would fit. */
static osd_status admit_scene(const work *w) {
    enum { POSITION_BYTES = 12, TRIANGLE_BYTES = 6 };
    app_job *job = w->job;
    double bytes = 0;
    for (uint32_t i = 0; i < w->scene.count; ++i) {
        osd_forecast size = {.struct_size = sizeof size};
        if (w->scene.cages[i] != NULL)
            APP_TRY(osd_tables_forecast(w->scene.cages[i], &job->options.tables, &size, &job->error));
        bytes += POSITION_BYTES * (double)size.vertex_count + TRIANGLE_BYTES * (double)size.face_count;
    }
    if (bytes <= UINT32_MAX) return OSD_OK;
    return app_fail(&job->error, OSD_ERROR_LIMIT, "%.400s: a .glb file holds at most 4 GiB; choose a lower level",
                    job->options.output);
}

/* Where nothing is to change, the meshes keep their own data, with its normals. */
static osd_status refine_scene(work *w) {
    app_job *job = w->job;
    app_options *o = &job->options;
    const bool changes = o->tables.level_count != 0 || o->tables.limit != 0 ||
                         o->tables.boundary == OSD_BOUNDARY_NONE || o->normals || o->no_uvs || displaces(job);
    o->prepare.ignore_normals = o->normals || !changes;
    APP_TRY(cli_scene_open(job, &w->scene));
    APP_TRY(admit_scene(w));
    for (uint32_t i = 0; i < w->scene.count; ++i) {
        osd_scene_mesh_info info;
        if (w->scene.cages[i] == NULL) continue;
        APP_TRY(cli_scene_choose(job, &w->scene, i, &info));
        if (changes) APP_TRY(refine(w, false));
        if (!changes) w->scene.vertex_total += job->cage.vertex_count, w->scene.face_total += job->cage.face_count;
    }
    return osd_scene_write(w->scene.scene, o->output, &job->error);
}

static osd_status run(work *w, bool has_tables, const char *prefix) {
    const bool is_scene = app_keeps_scene(&w->job->options);
    w->scene = (cli_scene){0};
    const osd_status status = is_scene ? refine_scene(w) : refine(w, has_tables);
    if (status == OSD_OK) report(w, prefix);
    if (is_scene) cli_scene_close(w->job, &w->scene);
    return status;
}

static osd_status run_frame(work *w, uint32_t done, uint32_t count) {
    app_job *job = w->job;
    osd_mesh_destroy(job->mesh);
    job->mesh = NULL;
    if (!app_keeps_scene(&job->options)) APP_TRY(app_read_cage(job, job->options.input));
    const bool has_tables = osd_refiner_has_tables(w->refiner, job->mesh) != 0;
    char prefix[64];
    snprintf(prefix, sizeof prefix, "[%u/%u%s] ", done + 1, count, has_tables ? "" : ", new tables");
    return run(w, has_tables, prefix);
}

static osd_status run_frames(work *w, const app_options *shot) {
    char input[APP_PATH], output[APP_PATH];
    const uint32_t count = shot->frames[1] - shot->frames[0] + 1;
    uint32_t skipped = 0;
    osd_status status = OSD_OK;
    w->job->options.input = input;
    w->job->options.output = output;
    for (uint32_t done = 0; status == OSD_OK && done < count; ++done) {
        app_frame_path(shot->input, shot->frames[0] + done, input);
        app_frame_path(shot->output, shot->frames[0] + done, output);
        if (shot->skip_existing && app_is_written(w->job->context, output))
            ++skipped;
        else
            status = run_frame(w, done, count);
    }
    w->job->options = *shot;
    if (skipped != 0) fprintf(stderr, "%u of %u frames were already written\n", skipped, count);
    return status;
}

osd_status cli_subdivide(app_job *job) {
    const app_options options = job->options;
    cli_heights *heights = NULL;
    osd_status status = cli_read_heights(job, &heights);
    work w = {.job = job, .heights = heights};
    if (status == OSD_OK) status = options.has_frames ? run_frames(&w, &options) : run(&w, false, "");
    drop_tables(&w);
    cli_heights_destroy(heights);
    return status;
}
