/* Timing by the host's clock, round batches of back-to-back runs. */
#ifndef OSD_BENCH_TIMING_H
#define OSD_BENCH_TIMING_H

#include "app/options.h"

typedef osd_status (*bench_work)(void *state);

typedef struct bench_time {
    double microseconds; /* of one run, in the median batch; NaN when not measured */
    double spread;       /* from the fastest batch to the slowest, as a share of the median */
} bench_time;

double bench_now_us(void);
/* It leaves the times sorted. */
double bench_median(double *times, size_t count);

/* Warms up, then times five batches of about 30 ms each, or of one run if that is longer. */
osd_status bench_measure(app_job *job, bench_work work, void *state, bench_time *out);

/* Runs that name the same file in OSIER_BENCH_LOCK take turns at timing Osier, and prepare side by side. */
int bench_turn_take(void);
void bench_turn_give(int turn);

#endif
