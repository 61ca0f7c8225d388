/* For a linear map A and any x and y, (A x) . y equals x . (A^T y). Edits make the map affine, so their values are 0.
 */
#include "support/trial.h"

#include <math.h>
#include <osd/inspect.h>

typedef struct product {
    double sum, squares; /* of its terms, whose rounding errors add up like a random walk */
} product;

static product multiply(const float *a, const float *b, size_t count, uint32_t width, uint32_t stride) {
    product p = {0, 0};
    for (size_t i = 0; i < count * stride; ++i) {
        const double term = i % stride < width ? (double)a[i] * (double)b[i] : 0;
        p = (product){p.sum + term, p.squares + term * term};
    }
    return p;
}

static void assert_equal(product forward, product back) {
    ck_assert_double_gt(forward.squares, 0);
    ck_assert_double_eq_tol(forward.sum, back.sum, 2e-5 * sqrt(forward.squares + back.squares));
}

static void test_refinement(const test_backend *backend, const osd_mesh *mesh, osd_tables_desc desc, osd_frame frame,
                            test_random *random) {
    const uint32_t width = frame.cage.length, stride = frame.cage.stride;
    for (uint32_t way = 0; way < 4; ++way) {
        desc.method = way < 2 ? OSD_METHOD_LEVELS : OSD_METHOD_LEAP;
        osd_tables *tables = test_tables(mesh, &desc);
        const osd_tables_info info = test_info(tables);
        const osd_evaluator_desc widths = {sizeof widths, (osd_order)(way % 2), width, .gradients = 1};
        frame.refined = (osd_output){TEST_NEW(float, (size_t)stride *info.vertex_count), width, stride, 0, 0};
        const osd_gradient g = {sizeof g,
                                frame.skip_edits,
                                {test_noise(random, (size_t)stride * info.vertex_count), width, stride, 0, 0},
                                {test_noise(random, (size_t)stride * info.cage_vertex_count), width, stride, 0, 0}};
        backend->run(tables, &widths, &frame);
        backend->transpose(tables, &widths, &g);
        assert_equal(multiply(frame.refined.data, g.refined.data, info.vertex_count, width, stride),
                     multiply(frame.cage.data, g.cage.data, info.cage_vertex_count, width, stride));
        osd_tables_destroy(tables);
    }
}

/* Frames that fill their lanes, or leave some spare, beside sums in double. */
static void test_multipliers(const osd_tables *tables, osd_multiplier_desc desc, const osd_weight_matrix *matrix,
                             test_random *random) {
    const uint32_t width = 1 + test_below(random, 5), frames = 1 + test_below(random, 20);
    const size_t columns = (size_t)matrix->column_count * width, rows = (size_t)matrix->row_count * width;
    const float *cages = test_noise(random, frames * columns), *gradients = test_noise(random, frames * rows);
    float *refined = TEST_NEW(float, frames *rows), *pulled = TEST_NEW(float, frames *columns);
    for (; desc.backwards < 2; ++desc.backwards) {
        osd_multiplier *multiplier = NULL;
        ASSERT_OK(osd_multiplier_create(tables, &desc, &multiplier, &test_error));
        ASSERT_OK(osd_multiplier_run(multiplier, desc.backwards ? gradients : cages, desc.backwards ? pulled : refined,
                                     frames, width, &test_error));
        osd_multiplier_destroy(multiplier);
    }
    double worst = 0;
    for (size_t i = 0; i < frames * rows; i += 7) {
        const float *cage = cages + i / rows * columns + i % width;
        const uint32_t *row = matrix->starts + i % rows / width;
        double sum = 0;
        for (const osd_weight *w = matrix->weights + row[0]; w < matrix->weights + row[1]; ++w)
            sum += (double)w->weight * (double)cage[(size_t)w->vertex * width];
        worst = fmax(worst, fabs(sum - (double)refined[i]));
    }
    ck_assert_double_lt(worst, 1e-4);
    assert_equal(multiply(refined, gradients, frames * rows, 1, 1), multiply(cages, pulled, frames * columns, 1, 1));
}

/* The transposes of varying data and of tangents, and the matrix of each output. */
static void test_output(const test_backend *backend, const osd_mesh *mesh, osd_tables_desc desc, osd_transposed output,
                        test_random *random) {
    desc.method = OSD_METHOD_LEVELS, desc.level_count = desc.level_count % 4;
    desc.varying = output == OSD_TRANSPOSED_VARYING, desc.tangents = output == OSD_TRANSPOSED_TANGENTS;
    osd_tables *tables = test_tables(mesh, &desc);
    const osd_tables_info info = test_info(tables);
    const size_t rows = (size_t)(1 + desc.tangents) * info.vertex_count;
    const osd_order order = (osd_order)test_below(random, 2);
    const osd_evaluator_desc widths = {sizeof widths, order, 3, 3 * desc.varying, 1, output};
    const osd_input cage = {test_noise(random, 3 * (size_t)info.cage_vertex_count), .length = 3};
    float *made = TEST_NEW(float, 3 * rows + 3);
    osd_frame frame = {sizeof frame, .skip_edits = 1, .cage = cage, .refined = {made, .length = 3}};
    if (output != OSD_TRANSPOSED_VERTICES) frame.refined.data = TEST_NEW(float, 3 * rows);
    if (desc.varying) frame.cage_varying = cage, frame.refined_varying = (osd_output){made, .length = 3};
    if (desc.tangents) frame.du = (osd_output){made, 3, .stride = 6}, frame.dv = (osd_output){made + 3, 3, .stride = 6};
    const osd_gradient g = {sizeof g, .skip_edits = 1, .refined = {test_noise(random, 3 * rows), .length = 3},
                            .cage = {test_noise(random, 3 * (size_t)info.cage_vertex_count), .length = 3}};
    backend->run(tables, &widths, &frame);
    backend->transpose(tables, &widths, &g);
    assert_equal(multiply(made, g.refined.data, rows, 3, 3),
                 multiply(cage.data, g.cage.data, info.cage_vertex_count, 3, 3));
    osd_weight_matrix *matrix = NULL;
    ASSERT_OK(osd_weight_matrix_create(tables, order, output, &matrix, &test_error));
    test_multipliers(tables, (osd_multiplier_desc){sizeof(osd_multiplier_desc), order, output, 0}, matrix, random);
    osd_tables_destroy(tables);
    ck_assert_uint_eq(matrix->row_count, rows);
    double worst = 0;
    for (size_t row = 0; row < rows; ++row) {
        double sum = 0;
        for (uint32_t k = matrix->starts[row]; k < matrix->starts[row + 1]; ++k)
            sum += (double)matrix->weights[k].weight * (double)cage.data[3 * (size_t)matrix->weights[k].vertex];
        worst = fmax(worst, fabs(sum - (double)made[3 * row]));
    }
    ck_assert_double_lt(worst, 1e-4);
    osd_weight_matrix_destroy(matrix);
}

static void test_evaluation(const test_backend *backend, const osd_mesh *mesh, const osd_tables_desc *desc,
                            const osd_frame *frame, test_random *random) {
    enum { COUNT = 2000 };
    const uint32_t width = frame->cage.length, stride = frame->cage.stride;
    osd_surface *surface = NULL;
    osd_surface_info info = {.struct_size = sizeof info};
    ASSERT_OK(osd_surface_create(test_context, mesh, desc, &surface, &test_error));
    ASSERT_OK(osd_surface_describe(surface, &info, &test_error));
    osd_location *locations = TEST_NEW(osd_location, COUNT);
    for (uint32_t i = 0; i < COUNT; ++i) { /* a tenth on edges or corners */
        const float u = i % 20 == 0 ? 0 : test_between(random, 0.02f, 1);
        locations[i] =
            (osd_location){test_below(random, info.face_count), u, i % 10 == 0 ? 0 : test_between(random, 0, 1 - u)};
    }
    for (size_t d = 0; d < 6; ++d) {
        osd_batch batch = {.struct_size = sizeof batch, .count = COUNT, .locations = locations};
        osd_batch_gradient g = {
            .struct_size = sizeof g, .count = COUNT, .locations = locations, .skip_edits = frame->skip_edits};
        osd_output *output =
            (osd_output *[]){&batch.value, &batch.du, &batch.dv, &batch.duu, &batch.duv, &batch.dvv}[d];
        osd_input *input = (osd_input *[]){&g.value, &g.du, &g.dv, &g.duu, &g.duv, &g.dvv}[d];
        *output = (osd_output){TEST_NEW(float, (size_t)stride *COUNT), width, stride, 0, 0};
        *input = (osd_input){test_noise(random, (size_t)stride * COUNT), width, stride, 0, 0};
        g.cage = (osd_output){test_noise(random, (size_t)stride * info.cage_vertex_count), width, stride, 0, 0};
        ASSERT_OK(backend->sample(surface, frame, &batch));
        ASSERT_OK(backend->spread(surface, &g));
        product forward = multiply(output->data, input->data, COUNT, width, stride);
        forward.squares += d >= 3 ? 100 * COUNT : 0; /* second derivatives are sums of large terms, and may all be 0 */
        assert_equal(forward, multiply(frame->cage.data, g.cage.data, info.cage_vertex_count, width, stride));
    }
    osd_surface_destroy(surface);
}

void test_gradient_case(const test_backend *backend, uint32_t index) {
    osd_tables_desc desc;
    osd_mesh_desc cage = test_random_cage(index, &desc);
    if (index % 42 == 2) cage = test_cone(200);
    test_random random = {index};
    desc.level_count = desc.level_count == 5 ? 4 + index % 5 / 4 : desc.level_count;
    desc.limit = index % 4 == 1;
    if (index % 5 == 2) desc.split = OSD_SPLIT_CREASES;
    if (index % 5 == 3) desc.channel = test_random_channel(&cage, 8 * index);
    const uint32_t width = 1 + index % 11 / 2, stride = width + index % 2;
    const osd_frame frame = {.struct_size = sizeof frame,
                             .skip_edits = index % 13 == 0,
                             .cage = {test_noise(&random, (size_t)stride * 3 * cage.vertex_count), width, stride, 0, 0},
                             .edit_values = TEST_NEW(float, TEST_EDIT_VALUES)};
    osd_mesh *mesh = test_mesh(&cage);
    test_refinement(backend, mesh, desc, frame, &random);
    test_evaluation(backend, mesh, &desc, &frame, &random);
    test_output(backend, mesh, desc, (osd_transposed)(index / 3 % 3), &random);
    osd_mesh_destroy(mesh);
}
