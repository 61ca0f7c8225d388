/* Fails each of the device's allocations in turn. The libraries are linked statically, with cudaMalloc wrapped. */
#include "support/scans.h"

#include <cuda_runtime_api.h>
#include <osd/bake.h>
#include <osd/texture.h>

static long calls, failing_call, held;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
cudaError_t __real_cudaMalloc(void **out, size_t size), __wrap_cudaMalloc(void **out, size_t size);
cudaError_t __real_cudaFree(void *memory), __wrap_cudaFree(void *memory);

/* From the failing call on, since a workspace tries twice. CUDA itself refuses, and so keeps its usual error state. */
cudaError_t __wrap_cudaMalloc(void **out, size_t size) {
    const cudaError_t result = __real_cudaMalloc(out, ++calls >= failing_call ? (size_t)1 << 50 : size);
    held += result == cudaSuccess && *out != NULL;
    return result;
}

cudaError_t __wrap_cudaFree(void *memory) {
    held -= memory != NULL;
    return __real_cudaFree(memory);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

enum { LEVELS, LEAP, ALIGN, FIT, BAKE, BALLS, TEXTURE, KINDS, POINTS = 500 };
static osd_mesh *cage;
static osd_scan *scan;
static osd_points points;

static osd_status refine(osd_method method) {
    const osd_tables_desc desc = {sizeof desc, 3, .method = method, .tangents = 1};
    osd_tables *tables = NULL;
    osd_cuda_evaluator *evaluator = NULL;
    osd_cuda_buffer *indices = NULL;
    ASSERT_OK(osd_tables_create(test_context, cage, &desc, &tables, &test_error));
    osd_status status = osd_cuda_evaluator_create(
        tables, &(osd_evaluator_desc){sizeof(osd_evaluator_desc), OSD_ORDER_STABLE, 3, 0, .gradients = 1}, 0,
        &evaluator, &test_error);
    if (status == OSD_OK) status = osd_cuda_buffer_create(test_context, 0, 1 << 20, &indices, &test_error);
    if (status == OSD_OK)
        status = osd_cuda_tables_indices(tables, OSD_ORDER_STABLE, 0, (uint32_t *)osd_cuda_buffer_data(indices),
                                         1 << 18, NULL, &test_error);
    osd_cuda_buffer_destroy(indices);
    osd_cuda_evaluator_destroy(evaluator);
    osd_tables_destroy(tables);
    return status;
}

static osd_status compress(void) {
    const osd_texture_desc desc = {sizeof desc, .backend = OSD_BACKEND_CUDA};
    uint8_t pixels[64] = {0};
    osd_texture *texture = NULL;
    osd_status status = osd_texture_create(test_context, &(osd_pixels){pixels, 4, 4, 0}, &desc, &texture, &test_error);
    if (status == OSD_OK) status = osd_texture_decode(texture, 0, &desc, pixels, sizeof pixels, &test_error);
    osd_texture_destroy(texture);
    return status;
}

static osd_status work(int kind) {
    if (kind <= LEAP) return refine(kind == LEAP ? OSD_METHOD_LEAP : OSD_METHOD_LEVELS);
    if (kind == TEXTURE) return compress();
    osd_workspace *w = test_workspace();
    osd_projector *projector = NULL;
    osd_cloud *cloud = NULL;
    float out[1024];
    osd_status status = kind == FIT ? osd_projector_create(w, cage, &test_catmark, &projector, &test_error) : OSD_OK;
    if (kind == FIT && status == OSD_OK)
        status = osd_fit(projector, scan, &(osd_fit_desc){sizeof(osd_fit_desc), .iteration_limit = 1}, out, 1024,
                         &(osd_fit_result){.struct_size = sizeof(osd_fit_result)}, &test_error);
    if (kind == ALIGN)
        status = osd_align(w, scan, scan, NULL, &(osd_alignment){.struct_size = sizeof(osd_alignment)}, &test_error);
    if (kind == BALLS) status = osd_cloud_create(w, &points, OSD_SEARCH_BALL_COVER, &cloud, &test_error);
    if (kind == BAKE)
        status = osd_bake(w, scan, cage, &test_catmark,
                          &(osd_bake_desc){sizeof(osd_bake_desc), 32, 32, .displacements = out},
                          &(osd_bake_result){.struct_size = sizeof(osd_bake_result)}, &test_error);
    osd_cloud_destroy(cloud);
    osd_projector_destroy(projector);
    osd_workspace_destroy(w);
    return status;
}

START_TEST(any_allocation_on_the_device_may_fail) {
    cage = test_parse("v 0 0 0\nv 1 0 0.3\nv 1 2 0\nv 0 1 0.5\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n");
    points = (osd_points){test_surface_points(cage, &test_catmark, POINTS, NULL), POINTS, 3};
    scan = test_scan(points.data, POINTS);
    calls = 0, failing_call = 1L << 30;
    ASSERT_OK(work(_i));
    const long count = calls;
    ck_assert_int_gt(count, 0);
    for (failing_call = 1; failing_call <= count; ++failing_call) {
        calls = 0;
        ASSERT_FAILS(work(_i), OSD_ERROR_MEMORY, "memory");
        ck_assert_int_eq(held, 0);
    }
    calls = 0;
    ASSERT_OK(work(_i));
    osd_scan_destroy(scan);
    osd_mesh_destroy(cage);
}
END_TEST

void test_add_all(TCase *tests) { tcase_add_loop_test(tests, any_allocation_on_the_device_may_fail, 0, KINDS); }
