#include "layer.h"

#include "output.h"

#include <osd/cuda.h>
#include <osd/reference.h>
#include <stdlib.h>
#include <string.h>

enum { CAGE, CAGE_COLOURS, REFINED, REFINED_COLOURS, NORMALS, BUFFERS };

typedef struct cli_refiner {
    cli_job *job;
    const cli_layer_desc *desc; /* this frame's */
    cli_layer *layer;
    osd_reference *reference;
    osd_tables *tables;
    osd_evaluator *evaluator;
    osd_cuda_evaluator *cuda_evaluator;
    osd_cuda_buffer *buffers[BUFFERS];
    float *positions; /* that come with the normals */
} work;

osd_status cli_no_memory(cli_job *job) {
    return cli_fail(&job->error, OSD_ERROR_MEMORY, "%s: level %u does not fit in memory", job->options.input,
                    job->options.tables.level_count);
}

static size_t bytes_of(uint32_t count, uint32_t length) { return (size_t)count * length * sizeof(float); }

static osd_status allocate(const work *w) {
    cli_layer *l = w->layer;
    l->values = malloc(bytes_of(l->info.vertex_count, w->desc->cage.length) + 1);
    l->indices = malloc((size_t)l->info.index_count * sizeof *l->indices + 1);
    if (w->desc->colours.length != 0) l->colours = malloc(bytes_of(l->info.vertex_count, 3));
    if (w->desc->base_faces) l->base_faces = malloc(l->info.face_count * sizeof *l->base_faces + 1);
    const bool done = l->values != NULL && l->indices != NULL && (w->desc->colours.length == 0 || l->colours != NULL) &&
                      (!w->desc->base_faces || l->base_faces != NULL);
    return done ? OSD_OK : cli_no_memory(w->job);
}

static osd_status run_reference(work *w) {
    cli_layer *l = w->layer;
    const osd_frame frame = {.struct_size = sizeof frame, .cage = w->desc->cage, .cage_varying = w->desc->colours};
    osd_reference_result exact = {.struct_size = sizeof exact};
    CLI_TRY(
        osd_reference_create(w->job->context, w->job->mesh, &w->desc->tables, &frame, &w->reference, &w->job->error));
    CLI_TRY(osd_reference_describe(w->reference, &exact, &w->job->error));
    l->info = (osd_tables_info){.vertex_count = exact.vertex_count,
                                .face_count = exact.face_count,
                                .index_count = exact.index_count,
                                .face_size = exact.face_size};
    CLI_TRY(allocate(w));
    const double *values = exact.normals != NULL ? exact.normals : exact.values;
    for (size_t i = 0; i < (size_t)exact.vertex_count * frame.cage.length; ++i) l->values[i] = (float)values[i];
    for (size_t i = 0; l->colours != NULL && i < 3 * (size_t)exact.vertex_count; ++i)
        l->colours[i] = (float)exact.varying[i];
    memcpy(l->indices, exact.indices, (size_t)exact.index_count * sizeof *l->indices);
    if (l->base_faces != NULL) memcpy(l->base_faces, exact.base_faces, exact.face_count * sizeof *l->base_faces);
    return OSD_OK;
}

static osd_frame frame_of(const work *w, const float *cage, const float *colours, float *const refined[BUFFERS]) {
    const uint32_t length = w->desc->cage.length, colour_length = w->desc->colours.length;
    return (osd_frame){.struct_size = sizeof(osd_frame),
                       .cage = {.data = cage, .length = length},
                       .cage_varying = {.data = colours, .length = colour_length},
                       .refined = {.data = refined[REFINED], .length = length},
                       .refined_varying = {.data = refined[REFINED_COLOURS], .length = colour_length},
                       .normals = {.data = refined[NORMALS], .length = w->desc->tables.tangents != 0 ? 3 : 0}};
}

static osd_status evaluate_on_cpu(work *w, const osd_evaluator_desc *widths) {
    const cli_layer *l = w->layer;
    if (w->evaluator == NULL) {
        if (w->desc->tables.tangents != 0 && (w->positions = malloc(bytes_of(l->info.vertex_count, 3))) == NULL)
            return cli_no_memory(w->job);
        CLI_TRY(osd_evaluator_create(w->tables, widths, &w->evaluator, &w->job->error));
    }
    float *refined[BUFFERS] = {[REFINED] = w->positions != NULL ? w->positions : l->values,
                               [REFINED_COLOURS] = l->colours,
                               [NORMALS] = l->values};
    const osd_frame frame = frame_of(w, w->desc->cage.data, w->desc->colours.data, refined);
    return osd_evaluator_run(w->evaluator, &frame, &w->job->error);
}

static osd_status evaluate_on_gpu(work *w, const osd_evaluator_desc *widths) {
    osd_error *error = &w->job->error;
    const cli_layer *l = w->layer;
    const uint32_t device = w->job->options.device, cage = l->info.cage_vertex_count, refined = l->info.vertex_count;
    const size_t sizes[BUFFERS] = {bytes_of(cage, widths->vertex_width), bytes_of(cage, widths->varying_width),
                                   bytes_of(refined, widths->vertex_width), bytes_of(refined, widths->varying_width),
                                   bytes_of(refined, w->desc->tables.tangents != 0 ? 3 : 0)};
    float *data[BUFFERS];
    for (uint32_t i = 0; i < BUFFERS; ++i) {
        if (w->buffers[i] == NULL)
            CLI_TRY(osd_cuda_buffer_create(w->job->context, device, sizes[i], &w->buffers[i], error));
        data[i] = osd_cuda_buffer_data(w->buffers[i]);
    }
    if (w->cuda_evaluator == NULL)
        CLI_TRY(osd_cuda_evaluator_create(w->tables, widths, device, &w->cuda_evaluator, error));
    CLI_TRY(osd_cuda_buffer_write(w->buffers[CAGE], 0, w->desc->cage.data, sizes[CAGE], NULL, error));
    CLI_TRY(
        osd_cuda_buffer_write(w->buffers[CAGE_COLOURS], 0, w->desc->colours.data, sizes[CAGE_COLOURS], NULL, error));
    const osd_frame frame = frame_of(w, data[CAGE], data[CAGE_COLOURS], data);
    CLI_TRY(osd_cuda_evaluator_run(w->cuda_evaluator, &frame, NULL, error));
    CLI_TRY(osd_cuda_buffer_read(w->buffers[REFINED_COLOURS], 0, l->colours, sizes[REFINED_COLOURS], NULL, error));
    return osd_cuda_buffer_read(w->buffers[sizes[NORMALS] != 0 ? NORMALS : REFINED], 0, l->values, sizes[REFINED], NULL,
                                error);
}

static osd_status build(work *w) {
    osd_error *error = &w->job->error;
    cli_layer *l = w->layer;
    CLI_TRY(osd_tables_create(w->job->context, w->job->mesh, &w->desc->tables, &w->tables, error));
    CLI_TRY(osd_tables_describe(w->tables, &l->info, error));
    CLI_TRY(allocate(w));
    if (l->base_faces != NULL) CLI_TRY(osd_tables_base_faces(w->tables, l->base_faces, l->info.face_count, error));
    return osd_tables_indices(w->tables, OSD_ORDER_STABLE, l->indices, (size_t)l->info.index_count, error);
}

static osd_status run_tables(work *w) {
    const osd_evaluator_desc widths = {.struct_size = sizeof widths,
                                       .order = OSD_ORDER_STABLE,
                                       .vertex_width = w->desc->cage.length,
                                       .varying_width = w->desc->colours.length};
    if (w->tables == NULL) CLI_TRY(build(w));
    return w->desc->on_gpu ? evaluate_on_gpu(w, &widths) : evaluate_on_cpu(w, &widths);
}

static void drop_refiner(cli_layer *layer) {
    work *w = layer->refiner;
    if (w == NULL) return;
    for (uint32_t i = 0; i < BUFFERS; ++i) osd_cuda_buffer_destroy(w->buffers[i]);
    osd_cuda_evaluator_destroy(w->cuda_evaluator);
    osd_evaluator_destroy(w->evaluator);
    osd_tables_destroy(w->tables);
    osd_reference_destroy(w->reference);
    free(w->positions);
    free(w);
    layer->refiner = NULL;
}

osd_status cli_layer_make(cli_job *job, const cli_layer_desc *desc, cli_layer *layer) {
    if (layer->refiner == NULL) {
        cli_layer_free(layer);
        *layer = (cli_layer){.info = {.struct_size = sizeof layer->info}, .refiner = calloc(1, sizeof(work))};
        if (layer->refiner == NULL) return cli_no_memory(job);
    }
    work *w = layer->refiner;
    w->job = job, w->desc = desc, w->layer = layer;
    const bool exact = job->options.backend == CLI_REFERENCE;
    const osd_status status = exact ? run_reference(w) : run_tables(w);
    if (exact || !job->options.has_frames) drop_refiner(layer);
    return status;
}

void cli_layer_free(cli_layer *layer) {
    drop_refiner(layer);
    free(layer->base_faces);
    free(layer->indices);
    free(layer->colours);
    free(layer->values);
    *layer = (cli_layer){0};
}
