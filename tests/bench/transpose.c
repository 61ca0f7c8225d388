#include "transpose.h"

#include "app/output.h"
#include "device.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_GRADIENTS = 4 };

typedef struct trial {
    app_job *job;
    osd_tables *tables;
    osd_evaluator *cpu;
    osd_cuda_evaluator *cuda;
    bench_buffer gradients[MOST_GRADIENTS], cage, result;
    uint32_t gradient_count, turn;
    float *noise, *found; /* the halves of one allocation on the host, each with room for a gradient */
} trial;

static osd_status run_transpose(void *state) {
    trial *t = state;
    const osd_gradient gradient = {sizeof gradient, .skip_edits = 1,
                                   .refined = {t->gradients[t->turn++ % t->gradient_count].data, .length = 3},
                                   .cage = {t->result.data, .length = 3}};
    return t->cuda != NULL ? osd_cuda_evaluator_transpose(t->cuda, &gradient, NULL, &t->job->error)
                           : osd_evaluator_transpose(t->cpu, &gradient, &t->job->error);
}

/* Adds the product of a buffer and the noise, times `sign`, to `sum`, and the squares of its terms to `squares`. */
static osd_status add_product(const trial *t, const bench_buffer *buffer, double sign, double *sum, double *squares) {
    APP_TRY(bench_buffer_read(t->job, buffer, t->found));
    for (size_t i = 0; i < buffer->count; ++i) {
        const double term = (double)t->found[i] * (double)t->noise[i];
        *sum += sign * term, *squares += term * term;
    }
    return OSD_OK;
}

/* For a linear map A, (A x) . y equals x . (A^T y). Both x and y are the noise. Rounding adds up as a random walk. */
static osd_status check(const trial *t) {
    osd_error *error = &t->job->error;
    const osd_frame frame = {sizeof frame, .skip_edits = 1, .cage = {t->cage.data, .length = 3},
                             .refined = {t->gradients[0].data, .length = 3}};
    APP_TRY(t->cuda != NULL ? osd_cuda_evaluator_run(t->cuda, &frame, NULL, error)
                            : osd_evaluator_run(t->cpu, &frame, error));
    double difference = 0, squares = 0;
    APP_TRY(add_product(t, &t->gradients[0], 1, &difference, &squares));
    APP_TRY(add_product(t, &t->result, -1, &difference, &squares));
    if (fabs(difference) <= 1e-5 * sqrt(squares)) return OSD_OK;
    return app_fail(error, OSD_ERROR_DEVICE, "the transpose misses the dot-product test by %g", difference);
}

static osd_status measure_noise(trial *t, size_t count, size_t cage_count, bench_time *out) {
    app_job *job = t->job;
    uint64_t state = 1; /* of Knuth's linear congruential generator */
    for (size_t i = 0; i < count + cage_count; ++i) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        t->noise[i] = (float)(state >> 40) * 0x1p-23f - 1;
    }
    for (uint32_t i = 0; i < t->gradient_count; ++i)
        APP_TRY(bench_buffer_create(job, count, t->noise, &t->gradients[i]));
    APP_TRY(bench_buffer_create(job, cage_count, t->noise, &t->cage));
    APP_TRY(bench_buffer_create(job, cage_count, t->noise, &t->result));
    APP_TRY(bench_measure(job, run_transpose, t, out));
    return check(t);
}

static osd_status measure(trial *t, osd_order order, bench_time *out) {
    app_job *job = t->job;
    const osd_evaluator_desc xyz = {sizeof xyz, order, .vertex_width = 3, .gradients = 1};
    osd_tables_info info = {.struct_size = sizeof info};
    osd_mesh *mesh = NULL;
    APP_TRY(osd_mesh_create(job->context, &job->cage, &mesh, &job->error));
    const osd_status built = osd_tables_create(job->context, mesh, &job->options.tables, &t->tables, &job->error);
    osd_mesh_destroy(mesh);
    APP_TRY(built);
    APP_TRY(osd_tables_describe(t->tables, &info, &job->error));
    APP_TRY(bench_on_gpu(job) ? osd_cuda_evaluator_create(t->tables, &xyz, job->options.device, &t->cuda, &job->error)
                              : osd_evaluator_create(t->tables, &xyz, &t->cpu, &job->error));
    const size_t count = 3 * (size_t)info.vertex_count, cage_count = 3 * (size_t)info.cage_vertex_count;
    float *host = calloc(2 * (count + cage_count), sizeof *host);
    if (host == NULL) return app_fail(&job->error, OSD_ERROR_MEMORY, "the gradient does not fit in memory");
    t->noise = host, t->found = host + count + cage_count;
    const osd_status status = measure_noise(t, count, cage_count, out);
    free(host);
    return status;
}

static osd_status time_order(app_job *job, osd_order order, bench_time *out) {
    trial t = {.job = job, .gradient_count = bench_on_gpu(job) ? MOST_GRADIENTS : 1};
    const osd_status status = measure(&t, order, out);
    for (uint32_t i = 0; i < t.gradient_count; ++i) bench_buffer_destroy(&t.gradients[i]);
    bench_buffer_destroy(&t.result);
    bench_buffer_destroy(&t.cage);
    osd_cuda_evaluator_destroy(t.cuda);
    osd_evaluator_destroy(t.cpu);
    osd_tables_destroy(t.tables);
    return status;
}

osd_status bench_transposes(app_job *job, bench_time out[2]) {
    APP_TRY(time_order(job, OSD_ORDER_EVALUATION, &out[OSD_ORDER_EVALUATION]));
    return time_order(job, OSD_ORDER_STABLE, &out[OSD_ORDER_STABLE]);
}
