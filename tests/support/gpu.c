#include "support/gpu.h"

#include <math.h>
#include <string.h>

const char *test_missing_need(void) {
    osd_cuda_device_info info = {.struct_size = sizeof info};
    return osd_cuda_device_describe(0, &info, &test_error) == OSD_ERROR_UNAVAILABLE ? test_error.message : NULL;
}

osd_cuda_buffer *test_upload(const float *values, size_t count) {
    osd_cuda_buffer *buffer = NULL;
    if (values == NULL) values = memset(TEST_NEW(float, count), 0xFF, count * sizeof(float));
    ASSERT_OK(osd_cuda_buffer_create(test_context, 0, count * sizeof(float), &buffer, &test_error));
    ASSERT_OK(osd_cuda_buffer_write(buffer, 0, values, count * sizeof(float), NULL, &test_error));
    return buffer;
}

float *test_download(const osd_cuda_buffer *buffer) {
    const size_t size = osd_cuda_buffer_size_bytes(buffer);
    float *values = TEST_NEW(float, size / sizeof(float));
    ASSERT_OK(osd_cuda_buffer_read(buffer, 0, values, size, NULL, &test_error));
    return values;
}

void test_assert_close(const float *found, const float *wanted, size_t count) {
    for (size_t i = 0; i < count; ++i)
        if (!(fabsf(found[i] - wanted[i]) <= 2e-6f))
            ck_abort_msg("float %zu is %.9g, not %.9g", i, (double)found[i], (double)wanted[i]);
}

/* Trials keep both kinds of data in one array. */
static void run_on_gpu(const osd_tables *tables, const osd_evaluator_desc *desc, const osd_frame *host) {
    osd_cuda_buffer *cage = test_upload(host->cage.data, (size_t)host->cage.size);
    osd_cuda_buffer *refined = test_upload(host->refined.data, (size_t)host->refined.size);
    osd_cuda_buffer *edits = test_upload(host->edit_values, host->edit_values != NULL ? TEST_EDIT_VALUES : 0);
    osd_frame frame = *host;
    frame.cage.data = frame.cage_varying.data = osd_cuda_buffer_data(cage);
    frame.refined.data = frame.refined_varying.data = osd_cuda_buffer_data(refined);
    frame.edit_values = osd_cuda_buffer_data(edits);
    osd_cuda_evaluator *evaluator = NULL;
    ASSERT_OK(osd_cuda_evaluator_create(tables, desc, 0, &evaluator, &test_error));
    ASSERT_OK(osd_cuda_evaluator_run(evaluator, &frame, NULL, &test_error));
    ASSERT_OK(
        osd_cuda_buffer_read(refined, 0, host->refined.data, osd_cuda_buffer_size_bytes(refined), NULL, &test_error));
    osd_cuda_evaluator_destroy(evaluator);
    osd_cuda_buffer_destroy(edits);
    osd_cuda_buffer_destroy(refined);
    osd_cuda_buffer_destroy(cage);
}

static void indices_on_gpu(const osd_tables *tables, osd_order order, uint32_t *out, size_t count) {
    osd_cuda_buffer *buffer = test_upload(NULL, count);
    ASSERT_OK(osd_cuda_tables_indices(tables, order, 0, osd_cuda_buffer_data(buffer), count, NULL, &test_error));
    ASSERT_OK(osd_cuda_buffer_read(buffer, 0, out, count * sizeof *out, NULL, &test_error));
    osd_cuda_buffer_destroy(buffer);
}

const test_backend test_cuda = {run_on_gpu, indices_on_gpu};
