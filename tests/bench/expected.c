#include "expected.h"

#include "app/output.h"

#include <math.h>
#include <stdlib.h>

osd_status bench_expect(app_job *job, const osd_mesh *mesh, osd_tables_desc desc, bench_expected *out) {
    const osd_evaluator_desc xyz = {sizeof xyz, OSD_ORDER_STABLE, .vertex_width = 3};
    osd_tables_info info = {.struct_size = sizeof info};
    osd_tables *tables = NULL;
    osd_evaluator *evaluator = NULL;
    desc.method = OSD_METHOD_LEAP;
    APP_TRY(osd_tables_create(job->context, mesh, &desc, &tables, &job->error));
    osd_tables_describe(tables, &info, NULL);
    free(out->vertices);
    *out = (bench_expected){calloc(6 * (size_t)info.vertex_count + 1, sizeof(float)), info.vertex_count,
                            .has_normals = desc.tangents != 0};
    for (size_t i = 0; i < 3 * (size_t)job->cage.vertex_count; ++i)
        out->tolerance = fmaxf(out->tolerance, 1e-5f * fabsf(job->cage.positions[i]));
    const osd_frame frame = {sizeof frame, .cage = {job->cage.positions, .length = 3},
                             .refined = {out->vertices, 3, .stride = 6},
                             .normals = {out->vertices, out->has_normals ? 3 : 0, 6, .offset = 3}};
    osd_status status = osd_evaluator_create(tables, &xyz, &evaluator, &job->error);
    if (status == OSD_OK) status = osd_evaluator_run(evaluator, &frame, &job->error);
    osd_evaluator_destroy(evaluator);
    osd_tables_destroy(tables);
    return status;
}

void bench_expected_destroy(bench_expected *expected) {
    free(expected->vertices);
    *expected = (bench_expected){0};
}

/* Rounding turns the normals of the smallest faces, so this allows a few to be off. */
static osd_status compare(app_job *job, const bench_expected *e, const uint32_t *stable, const float *found,
                          uint32_t stride, const float *uvs) {
    size_t turned = 0;
    for (size_t i = 0; i < e->count; ++i, found += stride) {
        const float *wanted = e->vertices + 6 * (stable != NULL ? stable[i] : i);
        bool is_right = uvs == NULL || (found[6] == uvs[2 * i] && found[7] == uvs[2 * i + 1]);
        for (size_t c = 0; c < 3; ++c) is_right = is_right && fabsf(found[c] - wanted[c]) <= e->tolerance;
        if (!is_right) return app_fail(&job->error, OSD_ERROR_DEVICE, "vertex %zu differs from the CPU's", i);
        if (e->has_normals)
            turned += !(fabsf(found[3] * wanted[3] + found[4] * wanted[4] + found[5] * wanted[5] - 1) < 1e-4f);
    }
    if (turned <= e->count / 1000) return OSD_OK;
    return app_fail(&job->error, OSD_ERROR_DEVICE, "%zu normals differ from the CPU's", turned);
}

osd_status bench_check_vertices(app_job *job, const bench_expected *expected, const osd_tables *tables, osd_order order,
                                const bench_buffer *buffer, uint32_t stride, const float *uvs) {
    float *found = malloc((buffer->count + 1) * sizeof *found);
    uint32_t *stable = malloc(((size_t)expected->count + 1) * sizeof *stable);
    osd_status status = OSD_OK;
    if (found == NULL || stable == NULL) {
        status = app_fail(&job->error, OSD_ERROR_MEMORY, "the output does not fit in memory");
    } else {
        if (order != OSD_ORDER_STABLE) status = osd_tables_stable_numbers(tables, stable, expected->count, &job->error);
        if (status == OSD_OK) status = bench_buffer_read(job, buffer, found);
        if (status == OSD_OK)
            status = compare(job, expected, order != OSD_ORDER_STABLE ? stable : NULL, found, stride, uvs);
    }
    free(found), free(stable);
    return status;
}

osd_device_frame bench_frame(const bench_buffer *cage, const bench_buffer *out, uint32_t stride,
                             const bench_buffer *uvs) {
    osd_device_frame frame = {sizeof frame, .cage = bench_view(cage, 3, 0, 0),
                              .refined = bench_view(out, 3, stride, 0)};
    if (stride >= 6) frame.normals = bench_view(out, 3, stride, 3);
    if (stride == 8) frame.fixed = bench_view(uvs, 2, 0, 0), frame.refined_fixed = bench_view(out, 2, stride, 6);
    return frame;
}
