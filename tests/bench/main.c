/* osier-bench: times Osier, the write floor and OpenSubdiv in one run, and checks every output that it timed. */
#include "anywhere.h"
#include "app/output.h"
#include "app/run.h"
#include "crowd.h"
#include "engine.h"
#include "peer.h"
#include "report.h"
#include "transpose.h"

#include <math.h>
#include <osd/reference.h>
#include <stdlib.h>

#define TOLERANCE 1e-5 /* of the diagonal plus the distance from the origin; wide enough for OpenSubdiv's floats */
#define UNMEASURED ((double)NAN)

enum { SETUP_RUNS = 3 };

typedef struct bench {
    app_job *job;
    bench_report report;
    bench_buffer cage, refined;
    bench_engine engine;
    bench_peer *peer;
    bench_peer_way way;
    osd_reference *reference;
    osd_reference_result exact;
    float *values;     /* the latest output, on the host */
    uint32_t *indices; /* and its faces */
} bench;

static osd_status fill_output(void *state) {
    const bench *b = state;
    return bench_buffer_fill(b->job, &b->refined);
}

static osd_status run_osier(void *state) {
    const bench *b = state;
    const uint32_t stride = bench_stride(b->job);
    const osd_frame frame = {.struct_size = sizeof frame,
                             .cage = {.data = b->cage.data, .length = 3},
                             .refined = {.data = b->refined.data, .length = 3, .stride = stride},
                             .normals = {b->refined.data, b->job->options.normals ? 3 : 0, stride, 3, 0}};
    return bench_engine_run(b->job, &b->engine, &frame);
}

static osd_status run_peer(void *state) {
    const bench *b = state;
    bench_peer_run(b->peer, b->way, b->cage.data, b->refined.data);
    return OSD_OK;
}

static void measure_cage(const osd_mesh_desc *cage, double *diagonal, double *reach) {
    *diagonal = *reach = 0;
    for (size_t axis = 0; axis < 3; ++axis) {
        double low = HUGE_VAL, high = -HUGE_VAL;
        for (size_t i = axis; i < 3 * (size_t)cage->vertex_count; i += 3) {
            low = fmin(low, (double)cage->positions[i]);
            high = fmax(high, (double)cage->positions[i]);
        }
        *diagonal = hypot(*diagonal, high - low);
        *reach = fmax(*reach, fmax(-low, high));
    }
}

/* Compares each corner of each face with the reference's, which tests the values and the index buffer together. */
static osd_status check_output(bench *b, const char *who) {
    double diagonal = 0, reach = 0, worst = 0;
    measure_cage(&b->job->cage, &diagonal, &reach);
    APP_TRY(bench_buffer_read(b->job, &b->refined, b->values));
    for (size_t corner = 0; corner < b->exact.index_count; ++corner)
        for (size_t axis = 0; axis < 3; ++axis) {
            const double found = b->indices[corner] < b->exact.vertex_count
                                     ? (double)b->values[bench_stride(b->job) * (size_t)b->indices[corner] + axis]
                                     : UNMEASURED;
            const double error = fabs(found - b->exact.values[3 * (size_t)b->exact.indices[corner] + axis]);
            if (!(error <= TOLERANCE * (diagonal + reach)))
                return app_fail(&b->job->error, OSD_ERROR_DEVICE, "%s differs from the reference by %g at corner %zu",
                                who, error, corner);
            if (error > worst) worst = error;
        }
    if (b->peer == NULL) b->report.worst_error = fmax(b->report.worst_error, worst / diagonal);
    return OSD_OK;
}

/* Rounding turns the normals of the smallest faces, so this allows a few to be off. */
static osd_status check_normals(bench *b) {
    size_t turned = 0;
    for (size_t corner = 0; b->exact.normals != NULL && corner < b->exact.index_count; ++corner) {
        double cosine = 0;
        for (size_t axis = 0; axis < 3; ++axis)
            cosine += (double)b->values[6 * (size_t)b->indices[corner] + 3 + axis] *
                      b->exact.normals[3 * (size_t)b->exact.indices[corner] + axis];
        turned += !(fabs(cosine - 1) < 1e-4);
    }
    if (turned <= b->exact.index_count / 1000) return OSD_OK;
    return app_fail(&b->job->error, OSD_ERROR_DEVICE, "the normals of %zu corners differ from the reference's", turned);
}

static osd_status create_buffers(bench *b) {
    APP_TRY(bench_buffer_create(b->job, 3 * (size_t)b->job->cage.vertex_count, b->job->cage.positions, &b->cage));
    return bench_buffer_create(b->job, bench_stride(b->job) * (size_t)b->exact.vertex_count, NULL, &b->refined);
}

static osd_status prepare(bench *b) {
    app_job *job = b->job;
    if (job->options.layouts && job->options.normals)
        return app_fail(&job->error, OSD_ERROR_INPUT, "--layouts does not go with --normals");
    if (bench_on_vulkan(job) && (job->options.layouts || job->options.anywhere))
        return app_fail(&job->error, OSD_ERROR_INPUT, "--layouts and --anywhere do not go with --backend vulkan");
    if (job->options.crowd != 0) APP_TRY(bench_crowd_read(job));
    const osd_frame frame = {.struct_size = sizeof frame, .cage = {.data = job->cage.positions, .length = 3}};
    APP_TRY(bench_device_open(job, &b->report.device));
    job->options.tables.tangents = job->options.normals;
    job->options.tables.split = job->options.normals ? OSD_SPLIT_CREASES : OSD_SPLIT_NONE;
    APP_TRY(osd_reference_create(job->context, job->mesh, &job->options.tables, &frame, &b->reference, &job->error));
    APP_TRY(osd_reference_describe(b->reference, &b->exact, &job->error));
    APP_TRY(create_buffers(b));
    b->values = calloc(b->refined.count, sizeof *b->values);
    b->indices = calloc((size_t)b->exact.index_count + 1, sizeof *b->indices);
    if (b->values != NULL && b->indices != NULL) return OSD_OK;
    return app_fail(&job->error, OSD_ERROR_MEMORY, "the output does not fit in memory");
}

/* The best of a few, since the first also loads the kernels. */
static osd_status time_setup(bench *b) {
    for (uint32_t i = 0; i < SETUP_RUNS; ++i) {
        const double start = bench_now_us();
        APP_TRY(bench_engine_create(b->job, b->job->options.tables.method, OSD_ORDER_EVALUATION, 3, &b->engine));
        b->report.setup_ms = fmin(b->report.setup_ms, (bench_now_us() - start) / 1000);
        b->report.tables = b->engine.info;
        bench_engine_destroy(&b->engine);
    }
    return OSD_OK;
}

static osd_status time_osier(bench *b, osd_method method, osd_order order, bench_time *out) {
    APP_TRY(bench_engine_create(b->job, method, order, 3, &b->engine));
    APP_TRY(fill_output(b));
    APP_TRY(bench_measure(b->job, run_osier, b, out));
    APP_TRY(bench_buffer_read(b->job, &b->engine.indices, (float *)b->indices));
    bench_engine_destroy(&b->engine);
    APP_TRY(check_output(b, "Osier"));
    return check_normals(b);
}

/* OpenSubdiv's present refiner has no hierarchical edits, no stencils at level 0, and no stencils for the limit of a
 * whole level. */
static osd_status time_peer(bench *b) {
    app_job *job = b->job;
    const bench_peer_way first = bench_on_gpu(job) ? BENCH_PEER_CUDA : BENCH_PEER_PRIMVAR;
    const bench_peer_way last = bench_on_gpu(job) ? BENCH_PEER_CUDA : BENCH_PEER_STENCILS;
    if (job->options.no_peer || !bench_peer_has(first) || job->cage.edit_count != 0 || job->options.normals ||
        job->options.tables.limit != 0 || job->options.tables.level_count == 0)
        return OSD_OK;
    const double start = bench_now_us();
    b->peer = bench_peer_create(&job->cage, &job->options.tables, bench_on_gpu(job));
    b->report.peer_setup_ms = (bench_now_us() - start) / 1000;
    if (b->peer == NULL || !bench_peer_indices(b->peer, b->indices, (size_t)b->exact.index_count))
        return app_fail(&job->error, OSD_ERROR_INPUT, "OpenSubdiv cannot refine this mesh; try --no-peer");
    b->report.peer_topology_ms = bench_peer_topology_ms(b->peer);
    for (b->way = first; b->way <= last; ++b->way) {
        bench_time time;
        APP_TRY(fill_output(b));
        APP_TRY(bench_measure(job, run_peer, b, &time));
        APP_TRY(check_output(b, "OpenSubdiv"));
        if (time.microseconds >= b->report.peer.microseconds) continue;
        b->report.peer = time;
        b->report.peer_name = bench_peer_name(b->way);
    }
    return OSD_OK;
}

/* Vulkan's peer is CUDA, where that has the same device. It also gives the floor. */
static osd_status time_cuda(bench *b) {
    osd_cuda_device_info info = {.struct_size = sizeof info};
    if (!bench_device_choose_cuda(b->job, b->report.device.name)) return OSD_OK;
    bench_buffer_destroy(&b->refined), bench_buffer_destroy(&b->cage);
    APP_TRY(bench_device_open(b->job, &info));
    APP_TRY(create_buffers(b));
    APP_TRY(bench_measure(b->job, fill_output, b, &b->report.floor));
    return time_osier(b, b->job->options.tables.method, OSD_ORDER_EVALUATION, &b->report.cuda);
}

static osd_status measure_all(bench *b) {
    const osd_method method = b->job->options.tables.method;
    APP_TRY(prepare(b));
    const int turn = bench_turn_take();
    const osd_status status = time_setup(b);
    bench_turn_give(turn);
    APP_TRY(status);
    if (!bench_on_vulkan(b->job)) APP_TRY(bench_measure(b->job, fill_output, b, &b->report.floor));
    APP_TRY(time_osier(b, method, OSD_ORDER_EVALUATION, &b->report.osier));
    if (b->job->options.layouts) APP_TRY(bench_layouts(b->job, b->values, b->report.layouts));
    APP_TRY(time_osier(b, method, OSD_ORDER_STABLE, &b->report.stable));
    if (!b->job->options.normals) APP_TRY(time_osier(b, OSD_METHOD_LEVELS, OSD_ORDER_EVALUATION, &b->report.levels));
    if (!b->job->options.normals && !bench_on_vulkan(b->job)) APP_TRY(bench_transposes(b->job, b->report.transposes));
    APP_TRY(bench_on_vulkan(b->job) ? time_cuda(b) : time_peer(b));
    if (b->job->options.anywhere) APP_TRY(bench_anywhere(b->job, &b->cage, &b->report.anywhere));
    bench_report_print(&b->job->options, &b->report);
    return OSD_OK;
}

static osd_status run(app_job *job) {
    bench b = {.job = job,
               .exact = {.struct_size = sizeof b.exact},
               .report = {.device = {.struct_size = sizeof b.report.device},
                          .floor = {UNMEASURED, UNMEASURED},
                          .cuda = {UNMEASURED, UNMEASURED},
                          .peer = {UNMEASURED, UNMEASURED},
                          .levels = {UNMEASURED, UNMEASURED},
                          .transposes = {{UNMEASURED, UNMEASURED}, {UNMEASURED, UNMEASURED}},
                          .peer_topology_ms = UNMEASURED,
                          .anywhere = {UNMEASURED, UNMEASURED},
                          .setup_ms = UNMEASURED,
                          .peer_setup_ms = UNMEASURED}};
    const osd_status status = measure_all(&b);
    bench_peer_destroy(b.peer);
    bench_engine_destroy(&b.engine);
    bench_buffer_destroy(&b.refined);
    bench_buffer_destroy(&b.cage);
    bench_device_close();
    osd_reference_destroy(b.reference);
    free(b.indices);
    free(b.values);
    return status;
}

int main(int count, char **arguments) {
    const app_command command = {"osier-bench",
                                 "IN [options]",
                                 "Time the refinement of positions beside the cost of only writing them, and beside\n"
                                 "OpenSubdiv if the build found it. Every timed output is checked against the\n"
                                 "reference. Here --backend auto takes the GPU whenever there is one.\n\n"
                                 "Example: osier-bench meshes/pawn.obj --level 7 --backend cuda",
                                 APP_ONE_CAGE,
                                 APP_FLAGS(APP_RULES, APP_LIMIT, APP_NORMALS, APP_ANYWHERE, APP_BACKEND, APP_METHOD,
                                           APP_THREADS, APP_DEVICE, APP_JSON, APP_NO_PEER, APP_LAYOUTS, APP_CROWD,
                                           APP_SIMD),
                                 run,
                                 {"cage"},
                                 .is_timed = true};
    return (int)app_main(&command, count - 1, arguments + 1);
}
