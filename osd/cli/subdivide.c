/* osier subdivide */
#include "commands.h"

#include <inttypes.h>
#include <osd/cuda.h>
#include <osd/reference.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Starting CUDA takes about half a second, which one CPU thread needs for this many vertices. */
#define VERTICES_WORTH_A_GPU 100000000u

/* Everything the command holds, so that one place frees it. */
typedef struct work {
    cli_job *job;
    osd_mesh_desc result;
    float *positions;
    uint32_t *indices, *face_sizes;
    osd_reference *reference;
    osd_tables *tables;
    osd_evaluator *evaluator;
    osd_cuda_evaluator *cuda_evaluator;
    osd_cuda_buffer *device_cage, *device_refined;
    char how[320];
} work;

static const osd_evaluator_desc stable_xyz = {
    .struct_size = sizeof(osd_evaluator_desc), .order = OSD_ORDER_STABLE, .vertex_width = 3};

static osd_frame xyz_frame(const float *cage, float *refined) {
    return (osd_frame){.struct_size = sizeof(osd_frame),
                       .cage = {.data = cage, .length = 3},
                       .refined = {.data = refined, .length = 3}};
}

static size_t xyz_bytes(uint32_t vertex_count) { return (size_t)vertex_count * 3 * sizeof(float); }

uint64_t cli_memory_needed(const osd_forecast *forecast, cli_backend backend) {
    const uint64_t writer_bytes = 1 << 20;
    return (backend == CLI_REFERENCE ? forecast->reference_bytes : forecast->tables_bytes) +
           3 * sizeof(float) * forecast->vertex_count + sizeof(uint32_t) * forecast->index_count + writer_bytes;
}

static osd_status admit(cli_job *job, osd_forecast *forecast) {
    const cli_options *options = &job->options;
    struct stat input, output;
    if (stat(options->input, &input) == 0 && stat(options->output, &output) == 0 && input.st_dev == output.st_dev &&
        input.st_ino == output.st_ino)
        return cli_fail(&job->error, OSD_ERROR_FILE, "%s: the output would replace the cage; choose another name",
                        options->output);
    CLI_TRY(osd_tables_forecast(job->mesh, &options->tables, forecast, &job->error));
    const uint64_t needed = cli_memory_needed(forecast, options->backend),
                   limit = osd_context_limit_bytes(job->context);
    if (forecast->within_limits == 0 || needed <= limit) return OSD_OK; /* the library words the refusal of counts */
    return cli_fail(
        &job->error, OSD_ERROR_LIMIT,
        "%s: level %u has %" PRIu64 " vertices and needs about %" PRIu64 " MiB of memory; the limit is %" PRIu64 " MiB",
        options->input, options->tables.level_count, forecast->vertex_count, (needed >> 20) + 1, limit >> 20);
}

static osd_status no_memory(const work *w) {
    return cli_fail(&w->job->error, OSD_ERROR_MEMORY, "%s: level %u does not fit in memory", w->job->options.input,
                    w->job->options.tables.level_count);
}

/* At level 0 the faces keep their sizes. `face_sizes` holds their cage faces on entry. */
static void look_up_face_sizes(work *w) {
    for (uint32_t face = 0; face < w->result.face_count; ++face)
        w->face_sizes[face] = w->job->cage.face_sizes[w->face_sizes[face]];
    w->result.face_sizes = w->face_sizes;
}

static osd_status allocate_result(work *w, uint32_t vertex_count, uint32_t face_count, uint32_t face_size) {
    w->positions = malloc(xyz_bytes(vertex_count));
    if (face_size == 0) w->face_sizes = calloc((size_t)face_count + 1, sizeof(uint32_t));
    w->result = (osd_mesh_desc){.struct_size = sizeof(osd_mesh_desc),
                                .vertex_count = vertex_count,
                                .face_count = face_count,
                                .face_size = face_size,
                                .positions = w->positions};
    return w->positions != NULL && (face_size != 0 || w->face_sizes != NULL) ? OSD_OK : no_memory(w);
}

static osd_status run_reference(work *w) {
    cli_job *job = w->job;
    const osd_frame frame = xyz_frame(job->cage.positions, NULL);
    osd_reference_result exact = {.struct_size = sizeof exact};
    CLI_TRY(osd_reference_create(job->context, job->mesh, &job->options.tables, &frame, &w->reference, &job->error));
    CLI_TRY(osd_reference_describe(w->reference, &exact, &job->error));
    CLI_TRY(allocate_result(w, exact.vertex_count, exact.face_count, exact.face_size));
    for (size_t i = 0; i < 3 * (size_t)exact.vertex_count; ++i) w->positions[i] = (float)exact.values[i];
    w->result.face_vertices = exact.indices;
    if (exact.face_size == 0) {
        memcpy(w->face_sizes, exact.base_faces, exact.face_count * sizeof(uint32_t));
        look_up_face_sizes(w);
    }
    snprintf(w->how, sizeof w->how, "reference");
    return OSD_OK;
}

static osd_status evaluate_on_cpu(work *w) {
    const osd_frame frame = xyz_frame(w->job->cage.positions, w->positions);
    CLI_TRY(osd_evaluator_create(w->tables, &stable_xyz, &w->evaluator, &w->job->error));
    return osd_evaluator_run(w->evaluator, &frame, &w->job->error);
}

static osd_status evaluate_on_gpu(work *w) {
    cli_job *job = w->job;
    osd_error *error = &job->error;
    const size_t cage_bytes = xyz_bytes(job->cage.vertex_count), refined_bytes = xyz_bytes(w->result.vertex_count);
    CLI_TRY(osd_cuda_buffer_create(job->context, job->options.device, refined_bytes, &w->device_refined, error));
    CLI_TRY(osd_cuda_buffer_create(job->context, job->options.device, cage_bytes, &w->device_cage, error));
    CLI_TRY(osd_cuda_evaluator_create(w->tables, &stable_xyz, job->options.device, &w->cuda_evaluator, error));
    CLI_TRY(osd_cuda_buffer_write(w->device_cage, 0, job->cage.positions, cage_bytes, NULL, error));
    const osd_frame frame = xyz_frame(osd_cuda_buffer_data(w->device_cage), osd_cuda_buffer_data(w->device_refined));
    CLI_TRY(osd_cuda_evaluator_run(w->cuda_evaluator, &frame, NULL, error));
    return osd_cuda_buffer_read(w->device_refined, 0, w->positions, refined_bytes, NULL, error);
}

/* Leaves the name empty if the CPU is to do the work. */
static osd_status choose_gpu(cli_job *job, const osd_forecast *forecast, osd_cuda_device_info *gpu) {
    if (job->options.backend == CLI_CUDA) return osd_cuda_device_describe(job->options.device, gpu, &job->error);
    const bool worth_it = forecast->vertex_count / osd_context_thread_count(job->context) >= VERTICES_WORTH_A_GPU;
    if (job->options.backend == CLI_AUTO && forecast->within_limits != 0 && worth_it &&
        osd_cuda_device_describe(job->options.device, gpu, NULL) == OSD_OK &&
        gpu->free_bytes < cli_memory_needed(forecast, CLI_CUDA))
        gpu->name[0] = '\0';
    return OSD_OK;
}

static osd_status run_tables(work *w, const osd_forecast *forecast) {
    cli_job *job = w->job;
    osd_cuda_device_info gpu = {.struct_size = sizeof gpu};
    osd_tables_info info = {.struct_size = sizeof info};
    CLI_TRY(choose_gpu(job, forecast, &gpu));
    CLI_TRY(osd_tables_create(job->context, job->mesh, &job->options.tables, &w->tables, &job->error));
    CLI_TRY(osd_tables_describe(w->tables, &info, &job->error));
    CLI_TRY(allocate_result(w, info.vertex_count, info.face_count, info.face_size));
    w->result.face_vertices = w->indices = malloc(((size_t)info.index_count + 1) * sizeof(uint32_t));
    if (w->indices == NULL) return no_memory(w);
    CLI_TRY(gpu.name[0] != '\0' ? evaluate_on_gpu(w) : evaluate_on_cpu(w));
    CLI_TRY(osd_tables_indices(w->tables, OSD_ORDER_STABLE, w->indices, (size_t)info.index_count, &job->error));
    if (info.face_size == 0) {
        CLI_TRY(osd_tables_base_faces(w->tables, w->face_sizes, info.face_count, &job->error));
        look_up_face_sizes(w);
    }
    snprintf(w->how, sizeof w->how, "%s on %s", info.method == OSD_METHOD_LEAP ? "leap" : "levels",
             gpu.name[0] != '\0' ? gpu.name : "the CPU");
    return OSD_OK;
}

static osd_status run(work *w) {
    cli_job *job = w->job;
    osd_forecast forecast = {.struct_size = sizeof forecast};
    CLI_TRY(admit(job, &forecast));
    CLI_TRY(job->options.backend == CLI_REFERENCE ? run_reference(w) : run_tables(w, &forecast));
    CLI_TRY(osd_file_write(job->context, job->options.output, job->options.format, &w->result, &job->error));
    cli_print_text(stderr, job->options.output);
    fprintf(stderr, ": %u vertices, %u faces (%s level %u, %s)\n", w->result.vertex_count, w->result.face_count,
            cli_scheme_name(job->options.tables.scheme), job->options.tables.level_count, w->how);
    return OSD_OK;
}

osd_status cli_subdivide(cli_job *job) {
    work w = {.job = job};
    const osd_status status = run(&w);
    osd_cuda_buffer_destroy(w.device_refined);
    osd_cuda_buffer_destroy(w.device_cage);
    osd_cuda_evaluator_destroy(w.cuda_evaluator);
    osd_evaluator_destroy(w.evaluator);
    osd_tables_destroy(w.tables);
    osd_reference_destroy(w.reference);
    free(w.face_sizes);
    free(w.indices);
    free(w.positions);
    return status;
}
