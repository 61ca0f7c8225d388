/* Osier from the host's arrays to ready to evaluate, on the benchmark's device. */
#ifndef OSD_BENCH_ENGINE_H
#define OSD_BENCH_ENGINE_H

#include "device.h"

typedef struct bench_engine {
    osd_mesh *mesh;
    osd_tables *tables;
    osd_tables_info info;
    osd_evaluator *cpu;
    osd_cuda_evaluator *cuda;
    osd_device_evaluator *vulkan;
    bench_buffer indices; /* a uint32_t in the place of each float */
} bench_engine;

/* Floats for each output vertex: its position, and then any normal. */
static inline uint32_t bench_stride(const app_job *job) { return job->options.normals ? 6 : 3; }

/* This is what the benchmark times as set-up. It includes the index buffer. */
osd_status bench_engine_create(app_job *job, osd_method method, osd_order order, uint32_t width, bench_engine *out);
void bench_engine_destroy(bench_engine *engine);
osd_status bench_engine_run(app_job *job, const bench_engine *engine, const osd_frame *frame);

#endif
