/* The CUDA backend for trials, and memory on the GPU. */
#ifndef OSD_TESTS_GPU_H
#define OSD_TESTS_GPU_H

#include "support/trial.h"

#include <osd/cuda.h>

extern const test_backend test_cuda;

/* `values` may be NULL, which fills it with NaN. */
osd_cuda_buffer *test_upload(const float *values, size_t count);
float *test_download(const osd_cuda_buffer *buffer);

/* Asserts that `count` floats agree to rounding. */
void test_assert_close(const float *found, const float *wanted, size_t count);

#endif
