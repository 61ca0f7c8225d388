#include "engine.h"

#include "app/output.h"

#include <osd/vulkan.h>

osd_status bench_engine_create(app_job *job, osd_method method, osd_order order, uint32_t width, bench_engine *out) {
    osd_error *error = &job->error;
    osd_tables_desc tables = job->options.tables;
    const osd_evaluator_desc widths = {.struct_size = sizeof widths, .order = order, .vertex_width = width};
    tables.method = method;
    *out = (bench_engine){.info = {.struct_size = sizeof out->info}};
    APP_TRY(osd_mesh_create(job->context, &job->cage, &out->mesh, error));
    APP_TRY(osd_tables_create(job->context, out->mesh, &tables, &out->tables, error));
    APP_TRY(osd_tables_describe(out->tables, &out->info, error));
    APP_TRY(bench_buffer_create(job, (size_t)out->info.index_count, NULL, &out->indices));
    uint32_t *indices = (uint32_t *)out->indices.data;
    if (bench_on_vulkan(job)) {
        APP_TRY(osd_device_evaluator_create(bench_vulkan, out->tables, &widths, &out->vulkan, error));
        return osd_vulkan_tables_indices(bench_vulkan, out->tables, order, &(osd_view){(uintptr_t)indices, .length = 1},
                                         error);
    }
    if (!bench_on_gpu(job)) {
        APP_TRY(osd_evaluator_create(out->tables, &widths, &out->cpu, error));
        return osd_tables_indices(out->tables, order, indices, out->indices.count, error);
    }
    APP_TRY(osd_cuda_evaluator_create(out->tables, &widths, job->options.device, &out->cuda, error));
    return osd_cuda_tables_indices(out->tables, order, job->options.device, indices, out->indices.count, NULL, error);
}

void bench_engine_destroy(bench_engine *engine) {
    bench_buffer_destroy(&engine->indices);
    osd_cuda_evaluator_destroy(engine->cuda);
    osd_device_evaluator_destroy(engine->vulkan);
    osd_evaluator_destroy(engine->cpu);
    osd_tables_destroy(engine->tables);
    osd_mesh_destroy(engine->mesh);
    *engine = (bench_engine){0};
}

#define VIEW_OF(given)                                                                                                 \
    { (uintptr_t)(given).data, (given).length, (given).stride, (given).offset, (given).size }

osd_status bench_engine_run(app_job *job, const bench_engine *engine, const osd_frame *frame) {
    if (engine->vulkan != NULL) {
        const osd_device_frame views = {sizeof views, .cage = VIEW_OF(frame->cage), .refined = VIEW_OF(frame->refined),
                                        .normals = VIEW_OF(frame->normals)};
        return osd_device_evaluator_run(engine->vulkan, &views, &job->error);
    }
    return engine->cuda != NULL ? osd_cuda_evaluator_run(engine->cuda, frame, NULL, &job->error)
                                : osd_evaluator_run(engine->cpu, frame, &job->error);
}
