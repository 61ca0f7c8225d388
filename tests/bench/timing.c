#include "timing.h"

#include "device.h"
#include "output.h"

#include <stdlib.h>
#include <time.h>

enum { BATCHES = 5, BATCH_MICROSECONDS = 30000 };

double bench_now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

static osd_status run_batch(cli_job *job, bench_work work, void *state, uint32_t runs, double *microseconds) {
    const double start = bench_now_us();
    for (uint32_t i = 0; i < runs; ++i) CLI_TRY(work(state));
    CLI_TRY(bench_device_wait(job));
    *microseconds = (bench_now_us() - start) / runs;
    return OSD_OK;
}

static int compare_times(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

osd_status bench_measure(cli_job *job, bench_work work, void *state, bench_time *out) {
    double times[BATCHES];
    uint32_t runs = 1;
    CLI_TRY(run_batch(job, work, state, runs, &times[0]));
    for (;; runs *= 2) {
        CLI_TRY(run_batch(job, work, state, runs, &times[0]));
        if (times[0] * runs >= BATCH_MICROSECONDS) break;
    }
    for (uint32_t i = 0; i < BATCHES; ++i) CLI_TRY(run_batch(job, work, state, runs, &times[i]));
    qsort(times, BATCHES, sizeof *times, compare_times);
    *out = (bench_time){times[BATCHES / 2], (times[BATCHES - 1] - times[0]) / times[BATCHES / 2]};
    return OSD_OK;
}
