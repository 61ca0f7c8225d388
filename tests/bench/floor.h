/* The benchmark's own CUDA calls. Each returns NULL, or what went wrong. */
#ifndef OSD_BENCH_FLOOR_H
#define OSD_BENCH_FLOOR_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

const char *bench_gpu_use(uint32_t device);
const char *bench_gpu_wait(void);
/* Enqueues the writing of `count` NaNs, rounded up to a multiple of four. */
const char *bench_gpu_fill(float *data, size_t count);
/* `stride` is a power of two. */
const char *bench_gpu_fill_rows(float *data, size_t count, uint32_t width, uint32_t stride);

#ifdef __cplusplus
}
#endif
#endif
