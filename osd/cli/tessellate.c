/* osier tessellate */
#include "maps.h"
#include "scene.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <osd/files.h>

#define DEFAULT_TOLERANCE_PERCENT 0.05f
#define DEFAULT_FOV_DEGREES 40.0f
/* A tolerance below this share of the largest coordinate is lost in the rounding of floats. */
#define FINEST_SHARE (16 * FLT_EPSILON)

enum { DEFAULT_WIDTH = 1920, DEFAULT_HEIGHT = 1080 };

typedef struct work {
    app_job *job;
    cli_heights *heights;
    osd_device *device; /* NULL for the CPU */
    osd_backend backend;
    osd_tessellated *result;
    cli_scene scene;
    double low[3], high[3]; /* the bounding box of the cage, or of the scene in world space */
    osd_camera camera;
    osd_goal goal;
    float looseness; /* the most of any mesh */
} work;

/* `transform` is as in osd_scene_mesh_info. */
static void widen_box(work *w, const double transform[16]) {
    const osd_mesh_desc *cage = &w->job->cage;
    for (const float *p = cage->positions; p < cage->positions + 3 * (size_t)cage->vertex_count; p += 3)
        for (size_t axis = 0; axis < 3; ++axis) {
            const double *m = transform + axis,
                         at = m[0] * (double)p[0] + m[4] * (double)p[1] + m[8] * (double)p[2] + m[12];
            w->low[axis] = fmin(w->low[axis], at), w->high[axis] = fmax(w->high[axis], at);
        }
}

static float diagonal_of(const work *w) {
    double square = 0;
    for (size_t axis = 0; axis < 3; ++axis) square += (w->high[axis] - w->low[axis]) * (w->high[axis] - w->low[axis]);
    return (float)fmin(sqrt(square), FLT_MAX);
}

/* A bound on how much any instance lengthens a distance. For a matrix M, the square of that is at most the largest
 * absolute row sum of M'M, and just that if M only scales and rotates. A mesh that is hidden, by a scale of 0 or by
 * having no instance, is taken at its own size. */
static double stretch_of(const osd_scene_mesh_info *info) {
    double square = 0;
    for (const double *m = info->transforms; m != NULL && m < info->transforms + 16 * info->transform_count; m += 16)
        for (const double *a = m; a < m + 12; a += 4) {
            double sum = 0;
            for (const double *b = m; b < m + 12; b += 4) sum += fabs(a[0] * b[0] + a[1] * b[1] + a[2] * b[2]);
            square = fmax(square, sum);
        }
    return square > 0 ? sqrt(square) : 1;
}

/* Any tolerance suits a cage that is a single point. */
static osd_goal goal_of(const work *w, osd_camera *camera) {
    const app_options *o = &w->job->options;
    const app_goal_options *g = &o->goal;
    osd_goal goal = {sizeof goal, g->flag == APP_EDGE_LENGTH ? OSD_GOAL_EDGE_LENGTH : OSD_GOAL_TOLERANCE,
                     .amount = g->flag != APP_END ? g->amount : DEFAULT_TOLERANCE_PERCENT};
    if (g->flag == APP_END || g->is_percent) goal.amount = fmaxf(goal.amount / 100 * diagonal_of(w), FLT_MIN);
    if (g->flag != APP_PIXELS) return goal;
    *camera = g->camera, goal.camera = camera;
    camera->struct_size = sizeof *camera;
    if (camera->fov_degrees == 0) camera->fov_degrees = DEFAULT_FOV_DEGREES;
    camera->width = o->view.size[0] != 0 ? o->view.size[0] : DEFAULT_WIDTH;
    camera->height = o->view.size[1] != 0 ? o->view.size[1] : DEFAULT_HEIGHT;
    return goal;
}

/* For displacing or writing, whichever takes more, from the forecast for a mesh of a million triangles. */
static uint32_t spare_bytes_for_triangle(const work *w, bool normals) {
    enum { TRIANGLES = 1 << 20 };
    const app_job *job = w->job;
    osd_mesh_desc outline = job->cage;
    outline.face_count = TRIANGLES, outline.face_size = 3, outline.face_sizes = NULL;
    outline.vertex_count = outline.uv_count = TRIANGLES / 2;
    if (job->options.no_uvs) outline.face_uvs = NULL;
    if (normals) outline.normals = outline.positions, outline.face_normals = outline.face_vertices;
    outline.normal_count = normals ? TRIANGLES / 2 : 0;
    uint64_t bytes = 0;
    osd_file_forecast(job->context, job->options.format, &outline, &bytes, NULL);
    const uint32_t writing = (uint32_t)(bytes / TRIANGLES + 1), displacing = CLI_DISPLACING_BYTES_FOR_A_VERTEX / 2 + 1;
    return w->heights != NULL && displacing > writing ? displacing : writing;
}

static void report(const work *w) {
    const app_options *o = &w->job->options;
    const osd_goal *goal = &w->goal;
    double reached = (double)goal->amount * (double)w->looseness;
    for (size_t axis = 0; goal->camera == NULL && axis < 3; ++axis)
        reached = fmax(reached, (double)FINEST_SHARE * fmin(fmax(-w->low[axis], w->high[axis]), FLT_MAX));
    osd_device_info device = {sizeof device, .name = "the CPU"};
    if (w->device != NULL) osd_device_describe(w->device, &device, NULL);
    app_print_text(stderr, o->output);
    fprintf(stderr, ": %" PRIu64 " vertices, %" PRIu64 " triangles (%s, %s %.3g%s", w->scene.vertex_total,
            w->scene.face_total, app_scheme_name(o->tables.scheme),
            goal->kind == OSD_GOAL_EDGE_LENGTH ? "edges up to" : "within", reached,
            goal->camera != NULL ? " pixels" : "");
    if (reached > (double)goal->amount) fprintf(stderr, ", loosened from %.3g", (double)goal->amount);
    fprintf(stderr, ", on %s)\n", device.name);
    if (o->json)
        printf("{\"vertices\": %" PRIu64 ", \"triangles\": %" PRIu64 ", \"tolerance\": %.9g}\n", w->scene.vertex_total,
               w->scene.face_total, reached);
}

/* Displacing needs normals and UVs, whether or not they are written. */
static osd_status tessellate(work *w, osd_goal goal, uint32_t most_triangles) {
    static const char *const uv[] = {OSD_UV};
    app_job *job = w->job;
    const app_options *o = &job->options;
    if (w->heights != NULL) APP_TRY(cli_check_map_applies(job));
    osd_tessellated_destroy(w->result);
    osd_tables_desc rules = o->tables;
    rules.channel.interpolation = o->uv_interpolation;
    const osd_tessellate_desc desc = {.struct_size = sizeof desc,
                                      .normals = o->normals || w->heights != NULL,
                                      .goal = &goal,
                                      .rules = &rules,
                                      .device = w->device,
                                      .left_out = uv,
                                      .left_out_count = o->no_uvs && w->heights == NULL,
                                      .most_triangles = most_triangles,
                                      .spare_bytes_for_triangle = spare_bytes_for_triangle(w, o->normals)};
    APP_TRY(osd_tessellate(job->context, job->mesh, &desc, &w->result, &job->error));
    osd_mesh_desc mesh = *w->result->mesh;
    if (w->heights != NULL && mesh.face_count != 0)
        APP_TRY(cli_displace(job, w->backend, w->heights, w->result->positions, w->result->normals, &mesh));
    w->looseness = fmaxf(w->looseness, w->result->looseness);
    return cli_deliver(job, &w->scene, &mesh);
}

/* The goal is in world space, and holds for every instance. The meshes share a limit on triangles by their faces. */
static osd_status tessellate_scene(work *w) {
    app_job *job = w->job;
    cli_scene *s = &w->scene;
    osd_scene_mesh_info info;
    uint64_t faces_left = 0;
    APP_TRY(cli_scene_open(job, s));
    for (uint32_t i = 0; i < s->count; ++i) {
        if (s->cages[i] == NULL) continue;
        APP_TRY(cli_scene_choose(job, s, i, &info));
        for (size_t k = 0; k < info.transform_count; ++k) widen_box(w, info.transforms + 16 * k);
        faces_left += job->cage.face_count;
    }
    w->goal = goal_of(w, &w->camera);
    for (uint32_t i = 0; i < s->count; ++i) {
        if (s->cages[i] == NULL) continue;
        APP_TRY(cli_scene_choose(job, s, i, &info));
        osd_goal own = w->goal;
        own.amount = (float)fmin(fmax((double)own.amount / stretch_of(&info), FLT_MIN), FLT_MAX);
        const double most = job->options.goal.most_triangles;
        const double share = fmax((most - (double)s->face_total) * job->cage.face_count / (double)faces_left, 1);
        APP_TRY(tessellate(w, own, most != 0 ? (uint32_t)share : 0));
        faces_left -= job->cage.face_count;
    }
    return osd_scene_write(s->scene, job->options.output, &job->error);
}

/* Writing the file takes longer than the CPU does to tessellate, so auto never takes a GPU. */
static osd_status run(work *w) {
    static const double identity[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
    app_job *job = w->job;
    if (job->options.backend == APP_REFERENCE)
        return app_fail(&job->error, OSD_ERROR_INPUT, "this has no reference; choose cpu, cuda or vulkan");
    APP_TRY(cli_read_heights(job, &w->heights));
    APP_TRY(cli_open_device(job, false, 0, &w->device, &w->backend));
    if (app_keeps_scene(&job->options)) return tessellate_scene(w);
    widen_box(w, identity);
    w->goal = goal_of(w, &w->camera);
    return tessellate(w, w->goal, job->options.goal.most_triangles);
}

osd_status cli_tessellate(app_job *job) {
    work w = {.job = job, .low = {INFINITY, INFINITY, INFINITY}, .high = {-INFINITY, -INFINITY, -INFINITY}};
    const osd_status status = run(&w);
    if (status == OSD_OK) report(&w);
    if (app_keeps_scene(&job->options)) cli_scene_close(job, &w.scene);
    osd_tessellated_destroy(w.result);
    osd_device_destroy(w.device);
    cli_heights_destroy(w.heights);
    return status;
}
