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

enum { MOST_MIRRORS = 12 };

static struct {
    char *host;
    osd_cuda_buffer *device;
} mirrors[MOST_MIRRORS];
static size_t mirror_count;

/* The same address in a device copy of its allocation. */
static void *mirrored(const void *address) {
    if (address == NULL) return NULL;
    size_t size = 0, i = 0;
    char *host = test_allocation_at(address, &size);
    while (i < mirror_count && mirrors[i].host != host) ++i;
    if (i == mirror_count) {
        ck_assert_uint_lt(mirror_count++, MOST_MIRRORS);
        mirrors[i].host = host;
        mirrors[i].device = test_upload((const void *)host, size / sizeof(float));
    }
    return (char *)osd_cuda_buffer_data(mirrors[i].device) + ((const char *)address - host);
}

#define MIRROR(pointer) ((pointer) = mirrored(pointer))

static void copy_back(void) {
    while (mirror_count != 0) {
        osd_cuda_buffer *device = mirrors[--mirror_count].device;
        ASSERT_OK(osd_cuda_buffer_read(device, 0, mirrors[mirror_count].host, osd_cuda_buffer_size_bytes(device), NULL,
                                       &test_error));
        osd_cuda_buffer_destroy(device);
    }
}

static osd_frame mirrored_frame(osd_frame f) {
    MIRROR(f.cage.data), MIRROR(f.cage_varying.data), MIRROR(f.refined.data), MIRROR(f.refined_varying.data);
    MIRROR(f.edit_values), MIRROR(f.du.data), MIRROR(f.dv.data), MIRROR(f.normals.data);
    return f;
}

static void run_on_gpu(const osd_tables *tables, const osd_evaluator_desc *desc, const osd_frame *host) {
    const osd_frame frame = mirrored_frame(*host);
    osd_cuda_evaluator *evaluator = NULL;
    ASSERT_OK(osd_cuda_evaluator_create(tables, desc, 0, &evaluator, &test_error));
    ASSERT_OK(osd_cuda_evaluator_run(evaluator, &frame, NULL, &test_error));
    copy_back();
    osd_cuda_evaluator_destroy(evaluator);
}

static void transpose_on_gpu(const osd_tables *tables, const osd_evaluator_desc *desc, const osd_gradient *host) {
    osd_gradient g = *host;
    MIRROR(g.refined.data), MIRROR(g.cage.data);
    osd_cuda_evaluator *evaluator = NULL;
    ASSERT_OK(osd_cuda_evaluator_create(tables, desc, 0, &evaluator, &test_error));
    ASSERT_OK(osd_cuda_evaluator_transpose(evaluator, &g, NULL, &test_error));
    copy_back();
    osd_cuda_evaluator_destroy(evaluator);
}

static osd_cuda_sampler *open_sampler(const osd_surface *surface, uint32_t width, uint32_t gradients) {
    osd_cuda_sampler *sampler = NULL;
    ASSERT_OK(osd_cuda_sampler_create(surface, &(osd_sampler_desc){sizeof(osd_sampler_desc), width, gradients}, 0,
                                      &sampler, &test_error));
    return sampler;
}

static osd_status close_sampler(osd_cuda_sampler *sampler) {
    copy_back();
    const osd_status status = osd_cuda_sampler_check(sampler, NULL, &test_error);
    ck_assert_int_eq(osd_cuda_sampler_check(sampler, NULL, NULL), OSD_OK);
    osd_cuda_sampler_destroy(sampler);
    return status;
}

static osd_status sample_on_gpu(const osd_surface *surface, const osd_frame *cage, const osd_batch *host) {
    const osd_frame frame = mirrored_frame(*cage);
    osd_batch b = *host;
    MIRROR(b.locations), MIRROR(b.value.data), MIRROR(b.du.data), MIRROR(b.dv.data);
    MIRROR(b.duu.data), MIRROR(b.duv.data), MIRROR(b.dvv.data);
    osd_cuda_sampler *sampler = open_sampler(surface, frame.cage.length, 0);
    ASSERT_OK(osd_cuda_sampler_load(sampler, &frame, NULL, &test_error));
    ASSERT_OK(osd_cuda_sampler_run(sampler, &b, NULL, &test_error));
    return close_sampler(sampler);
}

static osd_status spread_on_gpu(const osd_surface *surface, const osd_batch_gradient *host) {
    osd_batch_gradient g = *host;
    MIRROR(g.locations), MIRROR(g.cage.data), MIRROR(g.value.data), MIRROR(g.du.data), MIRROR(g.dv.data);
    MIRROR(g.duu.data), MIRROR(g.duv.data), MIRROR(g.dvv.data);
    osd_cuda_sampler *sampler = open_sampler(surface, g.cage.length, 1);
    ASSERT_OK(osd_cuda_sampler_transpose(sampler, &g, NULL, &test_error));
    return close_sampler(sampler);
}

static void indices_on_gpu(const osd_tables *tables, osd_order order, uint32_t *out, size_t count) {
    osd_cuda_buffer *buffer = test_upload(NULL, count);
    ASSERT_OK(osd_cuda_tables_indices(tables, order, 0, osd_cuda_buffer_data(buffer), count, NULL, &test_error));
    ASSERT_OK(osd_cuda_buffer_read(buffer, 0, out, count * sizeof *out, NULL, &test_error));
    osd_cuda_buffer_destroy(buffer);
}

const test_backend test_cuda = {run_on_gpu,    indices_on_gpu, transpose_on_gpu,
                                sample_on_gpu, spread_on_gpu,  OSD_METHOD_GRIDS};

const test_backend *const test_own_backend = &test_cuda;
