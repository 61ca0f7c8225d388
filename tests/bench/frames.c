/* osier-bench-frames: times the frames that hosts ask for, beside the write floor, and checks every output that it
 * timed. Frames rotate through several buffers, so that none finds its output in the cache. */
#include "app/output.h"
#include "app/run.h"
#include "crowd.h"
#include "expected.h"
#include "timing.h"

#include <math.h>
#include <osd/drawing.h>
#include <stdlib.h>

enum { BUFFERS = 4 };

typedef struct work {
    const char *name;
    uint32_t stride; /* as for bench_frame */
    osd_method method;
    osd_order order;
} work;

/* By stride. Each method is timed too, to judge `auto` by. */
static const work works[] = {{"positions", 3, OSD_METHOD_AUTO, OSD_ORDER_EVALUATION},
                             {"positions_stable", 3, OSD_METHOD_AUTO, OSD_ORDER_STABLE},
                             {"positions_levels", 3, OSD_METHOD_LEVELS, OSD_ORDER_EVALUATION},
                             {"positions_leap", 3, OSD_METHOD_LEAP, OSD_ORDER_EVALUATION},
                             {"positions_leap_stable", 3, OSD_METHOD_LEAP, OSD_ORDER_STABLE},
                             {"positions_grids", 3, OSD_METHOD_GRIDS, OSD_ORDER_STABLE},
                             {"normals", 6, OSD_METHOD_AUTO, OSD_ORDER_EVALUATION},
                             {"normals_stable", 6, OSD_METHOD_AUTO, OSD_ORDER_STABLE},
                             {"normals_leap", 6, OSD_METHOD_LEAP, OSD_ORDER_EVALUATION},
                             {"normals_leap_stable", 6, OSD_METHOD_LEAP, OSD_ORDER_STABLE},
                             {"normals_grids", 6, OSD_METHOD_GRIDS, OSD_ORDER_STABLE},
                             {"whole_vertices", 8, OSD_METHOD_AUTO, OSD_ORDER_EVALUATION}};

typedef struct bench {
    app_job *job;
    osd_device *device;
    bench_buffer cage, uvs, outputs[BUFFERS];
    bench_expected expected;
    bench_time floor;
    uint32_t stride, turn;
    osd_drawing *drawing;
    osd_tables *own_tables;
    const osd_tables *tables;
    osd_device_evaluator *evaluator;
    float *host; /* the UVs, or the cage's gradient */
} bench;

static osd_status fill_output(void *state) {
    bench *b = state;
    return bench_buffer_fill(b->job, &b->outputs[b->turn++ % BUFFERS]);
}

static osd_status run_frame(void *state) {
    bench *b = state;
    const osd_device_frame frame = bench_frame(&b->cage, &b->outputs[b->turn++ % BUFFERS], b->stride, &b->uvs);
    return osd_device_evaluator_run(b->evaluator, &frame, &b->job->error);
}

static osd_tables_desc desc_for(const bench *b, uint32_t stride, osd_method method) {
    osd_tables_desc desc = b->job->options.tables;
    desc.method = method, desc.limit = desc.tangents = stride != 3;
    desc.split = stride == 3 ? OSD_SPLIT_NONE : stride == 6 ? OSD_SPLIT_CREASES : OSD_SPLIT_BOTH;
    return desc;
}

static osd_status begin_stride(bench *b, uint32_t stride) {
    b->stride = stride;
    APP_TRY(bench_expect(b->job, b->job->mesh, desc_for(b, stride, OSD_METHOD_LEAP), &b->expected));
    for (bench_buffer *out = b->outputs; out < b->outputs + BUFFERS; ++out) {
        bench_buffer_destroy(out);
        APP_TRY(bench_buffer_create(b->job, (size_t)stride * b->expected.count, NULL, out));
    }
    return bench_measure(b->job, fill_output, b, &b->floor);
}

static void close_tables(bench *b) {
    osd_device_evaluator_destroy(b->evaluator);
    osd_tables_destroy(b->own_tables);
    osd_drawing_destroy(b->drawing);
    free(b->host);
    b->evaluator = NULL, b->own_tables = NULL, b->drawing = NULL, b->host = NULL;
}

static osd_status open_tables(bench *b, const work *w, bool gradients) {
    app_job *job = b->job;
    const osd_tables_desc desc = desc_for(b, w->stride, w->method);
    const osd_evaluator_desc xyz = {sizeof xyz, w->order, 3, .gradients = gradients};
    close_tables(b);
    if ((b->host = calloc(3 * (size_t)b->expected.count + 1, sizeof *b->host)) == NULL)
        return app_fail(&job->error, OSD_ERROR_MEMORY, "the output does not fit in memory");
    if (w->stride == 8) {
        osd_drawing_info info = {.struct_size = sizeof info};
        APP_TRY(osd_drawing_create(job->context, job->mesh, &desc, &b->drawing, &job->error));
        APP_TRY(osd_drawing_describe(b->drawing, &info, &job->error));
        APP_TRY(osd_drawing_uvs(b->drawing, &(osd_output){b->host, .length = 2}, &job->error));
        APP_TRY(bench_buffer_create(job, 2 * (size_t)info.vertex_count, b->host, &b->uvs));
        b->tables = info.tables;
    } else {
        APP_TRY(osd_tables_create(job->context, job->mesh, &desc, &b->own_tables, &job->error));
        b->tables = b->own_tables;
    }
    return osd_device_evaluator_create(b->device, b->tables, &xyz, &b->evaluator, &job->error);
}

static void print_time(const bench *b, const char *name, bench_time time) {
    printf(", \"%s\": {\"us\": %.4g, \"spread\": %.2g, \"floor_us\": %.4g}", name, time.microseconds, time.spread,
           b->floor.microseconds);
}

static osd_status time_work(bench *b, const work *w) {
    bench_time time;
    APP_TRY(open_tables(b, w, false));
    for (uint32_t i = 0; i < BUFFERS; ++i) APP_TRY(fill_output(b));
    APP_TRY(bench_measure(b->job, run_frame, b, &time));
    print_time(b, w->name, time);
    return bench_check_vertices(b->job, &b->expected, b->tables, w->order, &b->outputs[(b->turn - 1) % BUFFERS],
                                w->stride, w->stride == 8 ? b->host : NULL);
}

/* The gradient is a frame's output, and `uvs` stands for the cage's. */
static osd_status run_transpose(void *state) {
    bench *b = state;
    const osd_device_gradient gradient = {sizeof gradient,
                                          .refined = bench_view(&b->outputs[b->turn++ % BUFFERS], 3, 0, 0),
                                          .cage = bench_view(&b->uvs, 3, 0, 0)};
    return osd_device_evaluator_transpose(b->evaluator, &gradient, &b->job->error);
}

/* For the frame's matrix A and the cage x, the transpose must give x . A'A x = |A x|^2. Edits would add a constant. */
static osd_status time_transpose(bench *b, const work *w, const char *name) {
    app_job *job = b->job;
    bench_time time;
    if (job->cage.edit_count != 0 || job->options.tables.level_count == 0) return OSD_OK;
    APP_TRY(open_tables(b, w, true));
    APP_TRY(bench_buffer_create(job, b->cage.count, NULL, &b->uvs));
    for (uint32_t i = 0; i < BUFFERS; ++i) APP_TRY(run_frame(b));
    APP_TRY(bench_measure(job, run_transpose, b, &time));
    print_time(b, name, time);
    APP_TRY(bench_buffer_read(job, &b->uvs, b->host));
    bench_buffer_destroy(&b->uvs);
    double product = 0, square = 0;
    for (size_t i = 0; i < b->cage.count; ++i) product += (double)b->host[i] * (double)job->cage.positions[i];
    for (size_t i = 0; i < 6 * (size_t)b->expected.count; ++i) square += pow((double)b->expected.vertices[i], 2);
    if (fabs(product - square) <= 1e-4 * square) return OSD_OK;
    return app_fail(&job->error, OSD_ERROR_DEVICE, "the transpose gives %g for a product of %g", product, square);
}

static osd_status measure_all(bench *b) {
    app_job *job = b->job;
    osd_cuda_device_info device = {.struct_size = sizeof device};
    if (job->options.crowd != 0) APP_TRY(bench_crowd_read(job));
    APP_TRY(bench_device_create(job, &device, &b->device));
    APP_TRY(bench_buffer_create(job, 3 * (size_t)job->cage.vertex_count, job->cage.positions, &b->cage));
    printf("{\"device\": ");
    app_print_json(device.name);
    for (const work *w = works; w < works + sizeof works / sizeof *works; ++w) {
        if (w->stride != b->stride) APP_TRY(begin_stride(b, w->stride));
        APP_TRY(time_work(b, w));
        if (w->stride == 3 && w->method == OSD_METHOD_AUTO)
            APP_TRY(time_transpose(b, w, w->order == OSD_ORDER_STABLE ? "transpose_stable" : "transpose"));
    }
    printf("}\n");
    return OSD_OK;
}

static osd_status run(app_job *job) {
    bench b = {.job = job};
    const osd_status status = measure_all(&b);
    close_tables(&b);
    for (uint32_t i = 0; i < BUFFERS; ++i) bench_buffer_destroy(&b.outputs[i]);
    bench_buffer_destroy(&b.cage), bench_buffer_destroy(&b.uvs);
    bench_expected_destroy(&b.expected);
    osd_device_destroy(b.device);
    return status;
}

int main(int count, char **arguments) {
    const app_command command = {
        "osier-bench-frames",
        "IN [options]",
        "Time positions, normals, whole vertices and the transpose, in both orders, beside\n"
        "the cost of only writing their output. It prints JSON.",
        APP_ONE_CAGE,
        APP_FLAGS(APP_LEVEL, APP_SURFACE_RULES, APP_BACKEND, APP_THREADS, APP_DEVICE, APP_CROWD),
        run,
        {"cage"},
        .is_timed = true};
    return (int)app_main(&command, count - 1, arguments + 1);
}
