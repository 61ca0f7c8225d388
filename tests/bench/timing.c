#include "timing.h"

#include "app/meter.h"

#include "app/output.h"
#include "device.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

enum { BATCHES = 5, BATCH_MICROSECONDS = 30000 };

double bench_now_us(void) { return 1e6 * app_now(); }

static osd_status run_batch(app_job *job, bench_work work, void *state, uint32_t runs, double *microseconds) {
    const double start = bench_now_us();
    for (uint32_t i = 0; i < runs; ++i) APP_TRY(work(state));
    APP_TRY(bench_device_wait(job));
    *microseconds = (bench_now_us() - start) / runs;
    return OSD_OK;
}

static int compare_times(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double bench_median(double *times, size_t count) {
    qsort(times, count, sizeof *times, compare_times);
    return times[count / 2];
}

static osd_status measure(app_job *job, bench_work work, void *state, bench_time *out) {
    double times[BATCHES];
    uint32_t runs = 1;
    APP_TRY(run_batch(job, work, state, runs, &times[0]));
    for (;; runs *= 2) {
        APP_TRY(run_batch(job, work, state, runs, &times[0]));
        if (times[0] * runs >= BATCH_MICROSECONDS) break;
    }
    for (uint32_t i = 0; i < BATCHES; ++i) APP_TRY(run_batch(job, work, state, runs, &times[i]));
    const double median = bench_median(times, BATCHES);
    *out = (bench_time){median, (times[BATCHES - 1] - times[0]) / median};
    return OSD_OK;
}

osd_status bench_measure(app_job *job, bench_work work, void *state, bench_time *out) {
    const int turn = bench_turn_take();
    const osd_status status = measure(job, work, state, out);
    bench_turn_give(turn);
    return status;
}

int bench_turn_take(void) {
    const char *path = getenv("OSIER_BENCH_LOCK");
    const int turn = path != NULL ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (turn >= 0) flock(turn, LOCK_EX);
    return turn;
}

void bench_turn_give(int turn) {
    if (turn >= 0) close(turn);
}
