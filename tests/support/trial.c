#include "support/trial.h"

#include <math.h>
#include <string.h>

#define TOLERANCE 2e-6 /* on data from -1 to 1, whose diagonal is 2 or more */
#define UNTOUCHED 77.0f

static void run_on_cpu(const osd_tables *tables, const osd_evaluator_desc *desc, const osd_frame *frame) {
    osd_evaluator *evaluator = NULL;
    ASSERT_OK(osd_evaluator_create(tables, desc, &evaluator, &test_error));
    ASSERT_OK(osd_evaluator_run(evaluator, frame, &test_error));
    osd_evaluator_destroy(evaluator);
}

static void indices_on_cpu(const osd_tables *tables, osd_order order, uint32_t *out, size_t count) {
    ASSERT_OK(osd_tables_indices(tables, order, out, count, &test_error));
}

static void transpose_on_cpu(const osd_tables *tables, const osd_evaluator_desc *desc, const osd_gradient *gradient) {
    osd_evaluator *evaluator = NULL;
    ASSERT_OK(osd_evaluator_create(tables, desc, &evaluator, &test_error));
    ASSERT_OK(osd_evaluator_transpose(evaluator, gradient, &test_error));
    osd_evaluator_destroy(evaluator);
}

static osd_status sample_on_cpu(const osd_surface *surface, const osd_frame *cage, const osd_batch *batch) {
    osd_sampler *sampler = NULL;
    ASSERT_OK(osd_sampler_create(surface, &(osd_sampler_desc){sizeof(osd_sampler_desc), cage->cage.length, 0}, &sampler,
                                 &test_error));
    ASSERT_OK(osd_sampler_load(sampler, cage, &test_error));
    const osd_status status = osd_sampler_run(sampler, batch, &test_error);
    osd_sampler_destroy(sampler);
    return status;
}

static osd_status spread_on_cpu(const osd_surface *surface, const osd_batch_gradient *gradient) {
    osd_sampler *sampler = NULL;
    ASSERT_OK(osd_sampler_create(surface, &(osd_sampler_desc){sizeof(osd_sampler_desc), gradient->cage.length, 1},
                                 &sampler, &test_error));
    const osd_status status = osd_sampler_transpose(sampler, gradient, &test_error);
    osd_sampler_destroy(sampler);
    return status;
}

const test_backend test_cpu = {run_on_cpu,    indices_on_cpu, transpose_on_cpu,
                               sample_on_cpu, spread_on_cpu,  OSD_METHOD_GRIDS};

osd_tables *test_tables(const osd_mesh *mesh, const osd_tables_desc *desc) {
    osd_tables *tables = NULL;
    ASSERT_OK(osd_tables_create(test_context, mesh, desc, &tables, &test_error));
    return tables;
}

osd_tables_info test_info(const osd_tables *tables) {
    osd_tables_info info = {.struct_size = sizeof info};
    ASSERT_OK(osd_tables_describe(tables, &info, &test_error));
    return info;
}

float *test_refine(const osd_mesh *mesh, const osd_tables_desc *desc) {
    osd_tables *tables = test_tables(mesh, desc);
    float *refined = TEST_NEW(float, 3 * (size_t)test_info(tables).vertex_count);
    const osd_evaluator_desc xyz = {.struct_size = sizeof xyz, .order = OSD_ORDER_STABLE, .vertex_width = 3};
    const osd_frame frame = {.struct_size = sizeof frame,
                             .cage = {.data = test_describe(mesh).positions, .length = 3},
                             .refined = {.data = refined, .length = 3}};
    run_on_cpu(tables, &xyz, &frame);
    osd_tables_destroy(tables);
    return refined;
}

static void lay_out(test_layout layout, uint32_t count, osd_output *vertex, osd_output *varying) {
    const uint32_t stride = layout.width + layout.varying_width + 2 * layout.padding;
    const size_t size = (size_t)count * stride + layout.padding;
    float *data = TEST_NEW(float, size);
    for (size_t i = 0; i < size; ++i) data[i] = UNTOUCHED;
    *vertex = (osd_output){data, layout.width, layout.padding != 0 ? stride : 0, layout.padding, size};
    *varying = *vertex;
    varying->length = layout.varying_width;
    varying->offset = layout.padding != 0 ? layout.width + 2 * layout.padding : (size_t)count * layout.width;
}

static osd_input as_input(osd_output out) {
    return (osd_input){out.data, out.length, out.stride, out.offset, out.size};
}

static osd_frame random_frame(const osd_mesh_desc *cage, test_layout layout) {
    test_random random = {cage->vertex_count};
    osd_output vertex, varying;
    lay_out(layout, cage->vertex_count, &vertex, &varying);
    vertex.data = varying.data = test_noise(&random, (size_t)vertex.size);
    return (osd_frame){.struct_size = sizeof(osd_frame),
                       .cage = as_input(vertex),
                       .cage_varying = as_input(varying),
                       .skip_edits = cage->vertex_count % 7 == 0,
                       .edit_values = cage->face_count % 2 == 0 ? test_noise(&random, TEST_EDIT_VALUES) : NULL};
}

/* Puts UNTOUCHED back in each float that it has compared. */
static void compare_values(osd_output found, const double *exact, const uint32_t *stable, uint32_t count) {
    for (size_t vertex = 0; vertex < count; ++vertex)
        for (size_t i = 0; i < found.length; ++i) {
            float *value = &found.data[found.offset + vertex * (found.stride != 0 ? found.stride : found.length) + i];
            const double wanted = exact[(size_t)stable[vertex] * found.length + i];
            if (!(fabs((double)*value - wanted) <= TOLERANCE))
                ck_abort_msg("vertex %u, component %zu is %.9g, not %.9g", stable[vertex], i, (double)*value, wanted);
            *value = UNTOUCHED;
        }
}

static uint32_t *stable_numbers(const osd_tables *tables, osd_order order) {
    const uint32_t count = test_info(tables).vertex_count;
    uint32_t *numbers = TEST_NEW(uint32_t, count);
    bool *seen = TEST_NEW(bool, count);
    ASSERT_OK(osd_tables_stable_numbers(tables, numbers, count, &test_error));
    for (uint32_t i = 0; i < count; ++i) {
        if (numbers[i] >= count || seen[numbers[i]]) ck_abort_msg("the stable numbers are no permutation at %u", i);
        seen[numbers[i]] = true;
        if (order == OSD_ORDER_STABLE) numbers[i] = i;
    }
    return numbers;
}

static void compare_order(const test_backend *backend, const osd_tables *tables, osd_order order, osd_frame frame,
                          test_layout layout, const osd_reference_result *exact) {
    const osd_evaluator_desc desc = {sizeof desc, order, layout.width, .varying_width = layout.varying_width};
    const uint32_t *stable = stable_numbers(tables, order);
    lay_out(layout, exact->vertex_count, &frame.refined, &frame.refined_varying);
    backend->run(tables, &desc, &frame);
    compare_values(frame.refined, exact->values, stable, exact->vertex_count);
    compare_values(frame.refined_varying, exact->varying, stable, exact->vertex_count);
    for (size_t i = 0; i < frame.refined.size; ++i)
        if (frame.refined.data[i] != UNTOUCHED) ck_abort_msg("float %zu is padding, but was written", i);

    uint32_t *indices = TEST_NEW(uint32_t, (size_t)exact->index_count);
    backend->indices(tables, order, indices, (size_t)exact->index_count);
    for (size_t i = 0; i < exact->index_count; ++i)
        if (indices[i] >= exact->vertex_count || stable[indices[i]] != exact->indices[i])
            ck_abort_msg("corner %zu has the wrong vertex", i);
}

osd_tables_info test_against_reference(const test_backend *backend, const osd_mesh_desc *cage, osd_tables_desc desc,
                                       test_layout layout) {
    osd_mesh *mesh = test_mesh(cage);
    const osd_frame frame = random_frame(cage, layout);
    osd_reference *reference = NULL;
    osd_reference_result exact = {.struct_size = sizeof exact};
    osd_tables_info of_leap = {0};
    ASSERT_OK(osd_reference_create(test_context, mesh, &desc, &frame, &reference, &test_error));
    ASSERT_OK(osd_reference_describe(reference, &exact, &test_error));
    desc.varying = layout.varying_width != 0;
    for (desc.method = OSD_METHOD_LEVELS; desc.method <= backend->last_method; ++desc.method) {
        osd_tables *tables = test_tables(mesh, &desc);
        const osd_tables_info info = test_info(tables);
        if (desc.method == OSD_METHOD_LEAP) of_leap = info;
        ck_assert_uint_eq(info.vertex_count, exact.vertex_count);
        ck_assert_uint_eq(info.face_count, exact.face_count);
        ck_assert_uint_eq(info.index_count, exact.index_count);
        compare_order(backend, tables, OSD_ORDER_EVALUATION, frame, layout, &exact);
        if (desc.method != OSD_METHOD_GRIDS) compare_order(backend, tables, OSD_ORDER_STABLE, frame, layout, &exact);
        uint32_t *base_faces = TEST_NEW(uint32_t, info.face_count);
        ASSERT_OK(osd_tables_base_faces(tables, base_faces, info.face_count, &test_error));
        ck_assert(memcmp(base_faces, exact.base_faces, info.face_count * sizeof *base_faces) == 0);
        osd_tables_destroy(tables);
    }
    osd_reference_destroy(reference);
    osd_mesh_destroy(mesh);
    return of_leap;
}

void test_random_case(const test_backend *backend, uint32_t index) {
    static const test_layout layouts[] = {{3, 0, 0}, {3, 3, 0}, {4, 0, 1}, {3, 2, 2}, {5, 0, 0}};
    osd_tables_desc desc;
    const osd_mesh_desc cage = test_random_cage(index, &desc);
    test_against_reference(backend, &cage, desc, layouts[index % 5]);
}

void test_width_case(const test_backend *backend, uint32_t index) {
    static const test_layout layouts[TEST_WIDTHS] = {
        {1, 0, 0}, {2, 0, 0}, {4, 0, 0}, {6, 0, 0}, {7, 1, 3}, {8, 0, 0},   {16, 0, 0},
        {0, 1, 0}, {0, 5, 1}, {3, 3, 1}, {3, 4, 0}, {3, 0, 5}, {67, 33, 0}, {OSD_MAX_WIDTH, 0, 0}};
    for (uint32_t seed = 0; seed < 7; ++seed) {
        osd_tables_desc desc;
        const osd_mesh_desc cage = test_random_cage(7 * index + seed, &desc);
        desc.level_count = layouts[index].width > 16 ? 1 + seed % 2 : 3 + seed % 2;
        test_against_reference(backend, &cage, desc, layouts[index]);
    }
}

/* Huge valences and many different sharpnesses take the detour; large tori fill whole tiles, and skip the stencils. */
void test_hard_case(const test_backend *backend, uint32_t index) {
    const bool loop = index == 3 || index == 5 || index == 9;
    osd_tables_desc desc = {.struct_size = sizeof desc, .scheme = loop ? OSD_SCHEME_LOOP : OSD_SCHEME_CATMARK};
    osd_mesh_desc cage;
    if (index < 2) {
        cage = test_cone(index == 0 ? 60 : 10000);
        desc.level_count = index == 0 ? 5 : 3;
    } else if (index < 4) {
        cage = test_torus(40, 30, loop);
        test_crease_all(&cage, 4);
        desc.level_count = 3;
    } else if (index >= 8) { /* a pole that is sharp, then partly so, then smooth */
        static const osd_sharp_vertex tip = {70, 1.5f};
        cage = test_cone(tip.vertex);
        --cage.face_count; /* the base */
        cage.sharp_vertices = &tip;
        cage.sharp_vertex_count = 1;
        desc.level_count = 4;
    } else {
        cage = index == 7 ? test_torus(400, 340, false) : test_torus(13, 11, loop);
        desc.level_count = index == 7 ? 2 : index == 6 ? 6 : 5;
    }
    const osd_tables_info leap = test_against_reference(backend, &cage, desc, (test_layout){3, index % 2, 0});
    ck_assert_int_eq(leap.method, OSD_METHOD_LEAP);
    if (index >= 4 && index < 8) ck_assert_uint_le(leap.matrix_count, loop ? 6 : 1);
}

#ifndef TESTS_USE_GPU
const test_backend *const test_own_backend = &test_cpu;
#endif
