/* osier-bench-tessellate: times frames of adaptive tessellation beside the write floor and OpenSubdiv's Bfr, and checks
 * every output that it timed. */
#include "app/output.h"
#include "app/run.h"
#include "device.h"
#include "peer.h"
#include "timing.h"

#include <math.h>
#include <osd/surface.h>
#include <stdlib.h>

enum { SETUP_RUNS = 3, CHECKED_VERTICES = 1 << 16, FOV_DEGREES = 40, EVEN_RATE = 16 };

typedef struct scene {
    const char *name;
    osd_goal_kind kind;
    float pixels;
    uint32_t width, height;
    bool keeps_rates;
} scene;

/* The last has tangents in place of normals, and no indices, as the peer does. */
static const scene scenes[] = {{"edges_4k", OSD_GOAL_EDGE_LENGTH, 2.5f, 3840, 2160, false},
                               {"quarter_pixel", OSD_GOAL_TOLERANCE, 0.25f, 1920, 1080, false},
                               {"quarter_pixel_kept", OSD_GOAL_TOLERANCE, 0.25f, 1920, 1080, true},
                               {"even_rates", OSD_GOAL_RATES, 0, 0, 0, true}};

typedef struct bench {
    app_job *job;
    osd_device *device;
    osd_tessellator *tessellator;
    osd_surface *surface; /* these two are for the check */
    osd_sampler *sampler;
    bench_bfr *peer;
    bench_buffer cage, rates, out, locations;
    float *host;
    float centre[3], radius;
    osd_tessellation_frame frame;
    osd_tessellation_counts counts;
} bench;

static osd_view view_of(const bench_buffer *buffer, uint32_t length, uint32_t stride, uint64_t offset) {
    return (osd_view){(uintptr_t)buffer->data, length, stride, offset, buffer->count};
}

static osd_status run_frame(void *state) {
    const bench *b = state;
    return osd_tessellator_run(b->tessellator, &b->frame, &b->job->error);
}

static osd_status fill_output(void *state) {
    const bench *b = state;
    return bench_buffer_fill(b->job, &b->out);
}

static osd_status run_peer(void *state) {
    const bench *b = state;
    bench_bfr_run(b->peer, b->job->cage.positions);
    return OSD_OK;
}

static void measure_cage(bench *b) {
    const osd_mesh_desc *cage = &b->job->cage;
    for (size_t axis = 0; axis < 3; ++axis) {
        float low = INFINITY, high = -INFINITY;
        for (size_t i = axis; i < 3 * (size_t)cage->vertex_count; i += 3)
            low = fminf(low, cage->positions[i]), high = fmaxf(high, cage->positions[i]);
        b->centre[axis] = (low + high) / 2, b->radius = hypotf(b->radius, (high - low) / 2);
    }
}

/* From the front right and above, just far enough for the bounding sphere to span the picture's height. */
static osd_camera camera_of(const bench *b, const scene *s) {
    static const float direction[3] = {0.48f, 0.36f, 0.8f};
    const float distance = b->radius / sinf((float)FOV_DEGREES / 2 * 0.01745329f);
    osd_camera camera = {sizeof camera, .fov_degrees = FOV_DEGREES, s->width, s->height};
    for (size_t i = 0; i < 3; ++i)
        camera.target[i] = b->centre[i], camera.eye[i] = b->centre[i] + distance * direction[i];
    return camera;
}

/* Every word must have been written, and a spread of the vertices must be where the sampler puts their locations. Gives
 * the mean length of the triangles' shortest two edges. */
static osd_status check_output(bench *b, double *edge_length) {
    app_job *job = b->job;
    const size_t count = b->counts.vertex_count, stride = b->frame.positions.stride;
    APP_TRY(bench_buffer_read(job, &b->out, b->host));
    const uint32_t *indices = (const uint32_t *)b->host + count * stride;
    for (size_t i = 0; i < b->out.count; ++i)
        if (i < count * stride ? !isfinite(b->host[i]) : indices[i - count * stride] >= count)
            return app_fail(&job->error, OSD_ERROR_DEVICE, "word %zu of the output was not written", i);
    for (size_t first = 0; first < b->out.count - count * stride; first += 3) {
        double sum = 0, longest = 0;
        for (size_t i = 0; i < 3; ++i) {
            const float *p = b->host + stride * indices[first + i],
                        *q = b->host + stride * indices[first + (i + 1) % 3];
            const double length = (double)hypotf(hypotf(p[0] - q[0], p[1] - q[1]), p[2] - q[2]);
            sum += length, longest = fmax(longest, length);
        }
        *edge_length += (sum - longest) / 2 / (b->counts.index_count / 3.0);
    }
    const osd_tessellation_frame where = {sizeof where, .vertex_capacity = b->counts.vertex_count,
                                          .locations = view_of(&b->locations, 3, 0, 0)};
    osd_location *locations = (osd_location *)(b->host + b->out.count);
    APP_TRY(osd_tessellator_run(b->tessellator, &where, &job->error));
    APP_TRY(bench_buffer_read(job, &b->locations, (float *)locations));
    for (size_t i = 0; i < count; i += count / CHECKED_VERTICES + 1) {
        float exact[3];
        const float *p = b->host + stride * i;
        APP_TRY(osd_sampler_run(
            b->sampler, &(osd_batch){sizeof(osd_batch), 1, locations + i, .value = {exact, .length = 3}}, &job->error));
        if (!(hypotf(hypotf(p[0] - exact[0], p[1] - exact[1]), p[2] - exact[2]) <= 2e-5f * b->radius))
            return app_fail(&job->error, OSD_ERROR_DEVICE, "vertex %zu is off the surface", i);
    }
    return OSD_OK;
}

/* Counts, and then lays the vertices and the indices out in one buffer of just their size. */
static osd_status prepare_frame(bench *b, const scene *s, const osd_goal *goal) {
    app_job *job = b->job;
    osd_tessellation_frame *f = &b->frame;
    *f = (osd_tessellation_frame){sizeof *f, .goal = goal, .cage = view_of(&b->cage, 3, 0, 0)};
    APP_TRY(run_frame(b));
    APP_TRY(osd_tessellator_counts(b->tessellator, &b->counts, &job->error));
    const bool as_peer = s->kind == OSD_GOAL_RATES;
    const uint32_t stride = as_peer ? 9 : 6;
    const size_t floats = (size_t)stride * b->counts.vertex_count, location_words = 3 * (size_t)b->counts.vertex_count;
    bench_buffer_destroy(&b->out), bench_buffer_destroy(&b->locations), free(b->host), b->host = NULL;
    APP_TRY(bench_buffer_create(job, floats + (as_peer ? 0 : b->counts.index_count), NULL, &b->out));
    APP_TRY(bench_buffer_create(job, location_words, NULL, &b->locations));
    if ((b->host = calloc(b->out.count + location_words + 1, sizeof *b->host)) == NULL)
        return app_fail(&job->error, OSD_ERROR_MEMORY, "the output does not fit in memory");
    f->vertex_capacity = b->counts.vertex_count, f->triangle_capacity = b->counts.index_count / 3;
    f->positions = view_of(&b->out, 3, stride, 0);
    *(as_peer ? &f->du : &f->normals) = view_of(&b->out, 3, stride, 3);
    *(as_peer ? &f->dv : &f->indices) = as_peer ? view_of(&b->out, 3, stride, 6) : view_of(&b->out, 3, 3, floats);
    if (s->keeps_rates) f->goal = NULL;
    return OSD_OK;
}

static osd_status time_scene(bench *b, const scene *s) {
    const osd_camera camera = camera_of(b, s);
    osd_goal goal = {sizeof goal, s->kind, s->pixels, .camera = s->kind != OSD_GOAL_RATES ? &camera : NULL};
    if (s->kind == OSD_GOAL_RATES) goal.rates = view_of(&b->rates, 1, 0, 0);
    bench_time floor = {0}, time;
    double edge_length = 0;
    APP_TRY(prepare_frame(b, s, &goal));
    APP_TRY(bench_on_vulkan(b->job) ? fill_output(b) : bench_measure(b->job, fill_output, b, &floor));
    const osd_status status = bench_measure(b->job, run_frame, b, &time);
    b->frame.goal = NULL;
    APP_TRY(status);
    APP_TRY(check_output(b, &edge_length));
    printf(", \"%s\": {\"vertices\": %u, \"triangles\": %u, \"us\": %.4g, \"spread\": %.2g", s->name,
           b->counts.vertex_count, b->counts.index_count / 3, time.microseconds, time.spread);
    if (!bench_on_vulkan(b->job)) printf(", \"floor_us\": %.4g", floor.microseconds);
    if (s->kind == OSD_GOAL_EDGE_LENGTH) /* at the centre's depth, where the picture is 2 r / cos(fov / 2) high */
        printf(", \"mean_edge_pixels\": %.2g",
               edge_length * s->height * cos(FOV_DEGREES / 2.0 * 0.01745329) / (2 * (double)b->radius));
    printf("}");
    return OSD_OK;
}

/* Bfr evaluates the points on an edge from both sides, so the two are compared by the time for a whole mesh. */
static osd_status time_peer(bench *b) {
    app_job *job = b->job;
    if (job->options.no_peer || job->options.backend != APP_CPU || job->cage.edit_count != 0 ||
        !bench_peer_has(BENCH_PEER_PRIMVAR))
        return OSD_OK;
    double setup_ms = HUGE_VAL;
    for (uint32_t i = 0; i < SETUP_RUNS; ++i) {
        bench_bfr_destroy(b->peer);
        const double start = bench_now_us();
        b->peer = bench_bfr_create(&job->cage, &job->options.tables, EVEN_RATE);
        setup_ms = fmin(setup_ms, (bench_now_us() - start) / 1000);
        if (b->peer == NULL) return app_fail(&job->error, OSD_ERROR_INPUT, "Bfr cannot take this mesh; try --no-peer");
    }
    bench_time time;
    APP_TRY(bench_measure(job, run_peer, b, &time));
    size_t count = 0;
    const float *points = bench_bfr_points(b->peer, &count);
    for (size_t i = 0; i < 9 * count; ++i)
        if (!isfinite(points[i]) || (i % 9 < 3 && fabsf(points[i] - b->centre[i % 9]) > 1.001f * b->radius))
            return app_fail(&job->error, OSD_ERROR_DEVICE, "Bfr's point %zu is outside the cage", i / 9);
    printf(", \"bfr\": {\"points\": %zu, \"us\": %.4g, \"spread\": %.2g, \"setup_ms\": %.4g}", count, time.microseconds,
           time.spread, setup_ms);
    return OSD_OK;
}

static osd_status prepare(bench *b) {
    app_job *job = b->job;
    size_t corners = 0;
    for (uint32_t face = 0; face < job->cage.face_count; ++face) corners += job->cage.face_sizes[face];
    float *rates = calloc(corners + 1, sizeof *rates);
    if (rates == NULL) return app_fail(&job->error, OSD_ERROR_MEMORY, "out of memory");
    for (size_t i = 0; i < corners; ++i) rates[i] = EVEN_RATE;
    const osd_status status = bench_buffer_create(job, corners, rates, &b->rates);
    free(rates);
    APP_TRY(status);
    APP_TRY(bench_buffer_create(job, 3 * (size_t)job->cage.vertex_count, job->cage.positions, &b->cage));
    APP_TRY(osd_surface_create(job->context, job->mesh, &job->options.tables, &b->surface, &job->error));
    APP_TRY(
        osd_sampler_create(b->surface, &(osd_sampler_desc){sizeof(osd_sampler_desc), 3, 0}, &b->sampler, &job->error));
    measure_cage(b);
    return osd_sampler_load(b->sampler, &(osd_frame){sizeof(osd_frame), .cage = {job->cage.positions, .length = 3}},
                            &job->error);
}

static osd_status measure_all(bench *b) {
    app_job *job = b->job;
    osd_cuda_device_info device = {.struct_size = sizeof device};
    const osd_tessellator_desc desc = {sizeof desc, OSD_SPLIT_CREASES, &job->options.tables};
    APP_TRY(bench_device_create(job, &device, &b->device));
    APP_TRY(prepare(b));
    double setup_ms = HUGE_VAL;
    for (uint32_t i = 0; i < SETUP_RUNS; ++i) {
        osd_tessellator_destroy(b->tessellator);
        const double start = bench_now_us();
        APP_TRY(osd_tessellator_create(b->device, job->mesh, &desc, &b->tessellator, &job->error));
        setup_ms = fmin(setup_ms, (bench_now_us() - start) / 1000);
    }
    printf("{\"device\": ");
    app_print_json(device.name);
    printf(", \"setup_ms\": %.4g", setup_ms);
    for (const scene *s = scenes; s < scenes + sizeof scenes / sizeof *scenes; ++s)
        if (job->options.backend != APP_CPU || s->kind != OSD_GOAL_EDGE_LENGTH) APP_TRY(time_scene(b, s));
    APP_TRY(time_peer(b));
    printf("}\n");
    return OSD_OK;
}

static osd_status run(app_job *job) {
    bench b = {.job = job};
    const osd_status status = measure_all(&b);
    bench_bfr_destroy(b.peer);
    bench_buffer_destroy(&b.cage), bench_buffer_destroy(&b.rates);
    bench_buffer_destroy(&b.out), bench_buffer_destroy(&b.locations);
    osd_sampler_destroy(b.sampler);
    osd_surface_destroy(b.surface);
    osd_tessellator_destroy(b.tessellator);
    osd_device_destroy(b.device);
    free(b.host);
    return status;
}

int main(int count, char **arguments) {
    const app_command command = {"osier-bench-tessellate",
                                 "IN [options]",
                                 "Time adaptive tessellation beside the cost of only writing its output, and on the\n"
                                 "CPU beside OpenSubdiv's Bfr if the build found it. It prints JSON.",
                                 APP_ONE_CAGE,
                                 APP_FLAGS(APP_SURFACE_RULES, APP_BACKEND, APP_THREADS, APP_DEVICE, APP_NO_PEER),
                                 run,
                                 {"cage"},
                                 .is_timed = true};
    return (int)app_main(&command, count - 1, arguments + 1);
}
