/* Evaluation anywhere, compared with refinement and with itself. */
#include "support/trial.h"
#include "support/vectors.h"

#include <string.h>

enum { VALUE = 0, DU = 3, DV = 6, DUU = 9, DUV = 12, DVV = 15, STRIDE = 19, LEVEL = 6, PROBES = 300 };

static float *sample(const test_backend *backend, const osd_surface *surface, const osd_frame *cage,
                     const osd_location *locations, uint32_t count, bool second) {
    float *out = TEST_NEW(float, (size_t)STRIDE *count);
    osd_batch batch = {.struct_size = sizeof batch, .count = count, .locations = locations};
    osd_output *outputs[] = {&batch.value, &batch.du, &batch.dv, &batch.duu, &batch.duv, &batch.dvv};
    for (size_t d = 0; d < (second ? 6 : 3); ++d) *outputs[d] = (osd_output){out, 3, STRIDE, 3 * d, 0};
    ASSERT_OK(backend->sample(surface, cage, &batch));
    for (size_t i = 0; i < (size_t)STRIDE * count; ++i)
        if (!isfinite(out[i])) ck_abort_msg("location %zu gives a number that is not finite", i / STRIDE);
    return out;
}

/* A vertex of level 1 may be extraordinary, or a dart, where the masks are inexact. */
static bool is_coarse(osd_location at) { return at.u * 2 == floorf(at.u * 2) && at.v * 2 == floorf(at.v * 2); }

static void compare_with_refinement(const test_backend *backend, const osd_mesh *mesh, const osd_surface *surface,
                                    osd_tables_desc desc, osd_frame frame) {
    osd_tables *tables = test_tables(mesh, &desc);
    const uint32_t count = test_info(tables).vertex_count;
    const osd_evaluator_desc xyz = {sizeof xyz, (osd_order)(count % 2), .vertex_width = 3};
    osd_location *locations = TEST_NEW(osd_location, count);
    float *refined = TEST_NEW(float, 9 * (size_t)count);
    bool *loose = TEST_NEW(bool, count);
    frame.refined = (osd_output){refined, 3, 9, VALUE, 0};
    frame.du = (osd_output){refined, 3, 9, DU, 0};
    frame.dv = (osd_output){refined, 3, 9, DV, 0};
    test_cpu.run(tables, &xyz, &frame);
    ASSERT_OK(osd_tables_locations(tables, xyz.order, locations, count, &test_error));
    for (uint32_t i = 0; i < count; ++i) {
        loose[i] = locations[i].face == OSD_NONE;
        if (loose[i]) locations[i].face = 0;
    }
    const float *found = sample(backend, surface, &frame, locations, count, false);
    const double slope_error = desc.method != OSD_METHOD_LEVELS ? 1e-4 : 3e-4;
    const bool has_unsplit_folds = desc.split == OSD_SPLIT_NONE || desc.scheme == OSD_SCHEME_BILINEAR;
    for (size_t i = 0; i < count; ++i)
        for (size_t d = 0; !loose[i] && d <= (is_coarse(locations[i]) || has_unsplit_folds ? VALUE : DV); d += 3) {
            const double error = test_distance(test_load(found + i * STRIDE + d), test_load(refined + 9 * i + d));
            if (error > (d != VALUE ? slope_error : is_coarse(locations[i]) ? 1e-2 : 2e-6))
                ck_abort_msg("float %zu at %u (%g, %g) is off by %g", d, locations[i].face, (double)locations[i].u,
                             (double)locations[i].v, error);
        }
    osd_tables_destroy(tables);
}

/* Each probe is five locations within one cell of the last level, and so within one polynomial. Simpson's rule
 * makes the derivatives there add up to the difference exactly. */
static void compare_with_differences(const test_backend *backend, const osd_surface *surface, const osd_frame *frame) {
    const float cell = 1.0f / (1 << LEVEL), step = cell / 8;
    osd_surface_info info = {.struct_size = sizeof info};
    ASSERT_OK(osd_surface_describe(surface, &info, &test_error));
    osd_location *locations = TEST_NEW(osd_location, (size_t)5 * PROBES);
    test_random random = {info.face_count};
    for (size_t probe = 0; probe < PROBES; ++probe) {
        const uint32_t face = test_below(&random, info.face_count), x = 2 + test_below(&random, 57);
        const float u = ((float)x + 0.25f) * cell, v = ((float)test_below(&random, 61 - x) + 0.25f) * cell;
        const osd_location five[] = {
            {face, u, v}, {face, u + step, v}, {face, u - step, v}, {face, u, v + step}, {face, u, v - step}};
        memcpy(locations + 5 * probe, five, sizeof five);
    }
    const float *found = sample(backend, surface, frame, locations, 5 * PROBES, true);
    static const size_t pairs[][3] = {{VALUE, 1, DU}, {VALUE, 3, DV}, {DU, 1, DUU},
                                      {DU, 3, DUV},   {DV, 1, DUV},   {DV, 3, DVV}};
    for (const float *at = found; at < found + (size_t)5 * PROBES * STRIDE; at += (size_t)5 * STRIDE)
        for (int i = 0; i < COUNT_OF(pairs); ++i) {
            const float *ahead = at + pairs[i][1] * STRIDE + pairs[i][0];
            const test_vector difference =
                test_mix(0.5 / (double)step, test_load(ahead), -0.5 / (double)step, test_load(ahead + STRIDE));
            const float *slope = at + pairs[i][1] * STRIDE + pairs[i][2];
            const test_vector ends = test_mix(1, test_load(slope), 1, test_load(slope + STRIDE));
            const test_vector derivative = test_mix(4.0 / 6, test_load(at + pairs[i][2]), 1.0 / 6, ends);
            if (test_distance(difference, derivative) > 5e-4 * (1 + test_length(derivative)))
                ck_abort_msg("float %zu differs from its finite difference by %g", pairs[i][2],
                             test_distance(difference, derivative));
        }
}

void test_surface_case(const test_backend *backend, uint32_t index) {
    osd_tables_desc desc;
    osd_mesh_desc cage = test_random_cage(index, &desc);
    if (index % 42 == 2) cage = test_cone(40);
    osd_frame frame = {.struct_size = sizeof frame, .cage = {.data = cage.positions, .length = 3}};
    /* Edits would leave sharpness at the last level, or make darts between the coarse vertices. */
    osd_edit *edits = TEST_NEW(osd_edit, cage.edit_count);
    for (uint32_t i = 0; i < cage.edit_count; ++i) {
        edits[i] = cage.edits[i];
        edits[i].target = OSD_EDIT_VERTEX_VALUE;
    }
    cage.edits = edits;
    if (index % 3 == 1) {
        desc.channel = test_random_channel(&cage, 14 * index);
        frame.cage.data = test_noise(&(test_random){index}, 3 * (size_t)desc.channel.value_count);
    }
    desc.split = index % 3 == 1 ? OSD_SPLIT_NONE : OSD_SPLIT_CREASES;
    desc.level_count = LEVEL;
    desc.method = index % 8 == 0 ? OSD_METHOD_LEVELS : OSD_METHOD_LEAP;
    desc.limit = desc.tangents = 1;
    osd_mesh *mesh = test_mesh(&cage);
    osd_surface *surface = NULL;
    ASSERT_OK(osd_surface_create(test_context, mesh, &desc, &surface, &test_error));
    compare_with_refinement(backend, mesh, surface, desc, frame);
    desc.method = OSD_METHOD_GRIDS;
    if (index % 8 != 0 && index % 4 != 1) compare_with_refinement(backend, mesh, surface, desc, frame);
    compare_with_differences(backend, surface, &frame);
    osd_surface_destroy(surface);
    osd_mesh_destroy(mesh);
}

void test_bad_locations(const test_backend *backend) {
    static const osd_location bad[] = {{18, 0, 0},     {OSD_NONE, 0, 0}, {0, -1e-9f, 0}, {0, 0, 1.5f},
                                       {0, NAN, 0.5f}, {0, 0, INFINITY}, {0, 0.6f, 0.6f}};
    const osd_mesh_desc cage = test_torus(3, 3, true);
    osd_mesh *mesh = test_mesh(&cage);
    osd_surface *surface = NULL;
    ASSERT_OK(osd_surface_create(test_context, mesh,
                                 &(osd_tables_desc){.struct_size = sizeof(osd_tables_desc), .scheme = OSD_SCHEME_LOOP},
                                 &surface, &test_error));
    osd_location *locations = TEST_NEW(osd_location, 5000);
    float *values = TEST_NEW(float, 15000);
    const osd_frame frame = {.struct_size = sizeof frame, .cage = {.data = cage.positions, .length = 3}};
    const osd_batch batch = {
        .struct_size = sizeof batch, .count = 5000, .locations = locations, .value = {.data = values, .length = 3}};
    const osd_batch_gradient gradient = {.struct_size = sizeof gradient,
                                         .count = 5000,
                                         .locations = locations,
                                         .value = {.data = values, .length = 3},
                                         .cage = {.data = TEST_NEW(float, 27), .length = 3}};
    locations[7] = (osd_location){17, 0.3f, 1 - 0.3f};
    ASSERT_OK(backend->sample(surface, &frame, &batch));
    for (int i = 0; i < COUNT_OF(bad); ++i) {
        locations[4321] = locations[4999] = bad[i];
        ASSERT_FAILS(backend->sample(surface, &frame, &batch), OSD_ERROR_INPUT, "location 4321 ");
        ASSERT_FAILS(backend->spread(surface, &gradient), OSD_ERROR_INPUT, "location 4321 ");
    }
    osd_surface_destroy(surface);
    osd_mesh_destroy(mesh);
}
