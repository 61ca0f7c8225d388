/* Times the transpose of xyz, from gradients that take turns so that none is still in a GPU's cache. */
#ifndef OSD_BENCH_TRANSPOSE_H
#define OSD_BENCH_TRANSPOSE_H

#include "timing.h"

/* Gives a time for each osd_order, and checks each result against a frame, by the dot-product test. */
osd_status bench_transposes(app_job *job, bench_time out[2]);

#endif
