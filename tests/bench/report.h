/* What a benchmark found. A time that was not measured is NaN. */
#ifndef OSD_BENCH_REPORT_H
#define OSD_BENCH_REPORT_H

#include "layouts.h"

#include <osd/cuda.h>

typedef struct bench_report {
    osd_cuda_device_info device;
    osd_tables_info tables;
    bench_time floor, osier, stable, levels, peer, anywhere;
    bench_time cuda;                     /* beside Vulkan, on the same device */
    bench_time transposes[2];            /* by osd_order */
    bench_layout layouts[BENCH_LAYOUTS]; /* with --layouts; the first is plain xyz */
    double setup_ms, peer_setup_ms, peer_topology_ms;
    const char *peer_name; /* its fastest evaluator, or NULL */
    double worst_error;    /* of any timed output, as a share of the cage's diagonal */
} bench_report;

void bench_report_print(const app_options *options, const bench_report *report);

#endif
