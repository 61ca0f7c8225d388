/* osier-bench-edits: times an edit, from the host's changed arrays to finished vertex and index buffers, and checks
 * those. The buffers are there already; all else is made anew, and what it replaces is freed. */
#include "app/output.h"
#include "app/run.h"
#include "expected.h"
#include "timing.h"

#include <math.h>
#include <osd/drawing.h>
#include <stdlib.h>
#include <string.h>

enum { RUNS = 9, DRAGGED_EDGES = 64 };

typedef enum edit { NEW_TOPOLOGY, NEW_DRAWING, NEW_SHARPNESS } edit;

typedef struct bench {
    app_job *job;
    osd_device *device;
    bench_buffer cage, vertices, indices, uvs;
    osd_mesh_desc arrays;
    osd_crease *creases; /* the mesh's, and then those that are dragged */
    osd_mesh *mesh;
    osd_tables *tables;
    osd_drawing *drawing;
    osd_drawing_info info; /* of either */
    osd_device_evaluator *evaluator;
    bench_expected expected;
    uint32_t *wanted, *found;
} bench;

static osd_status make_room(app_job *job, bench_buffer *buffer, size_t count) {
    if (buffer->data != NULL && buffer->count == count) return OSD_OK;
    bench_buffer_destroy(buffer);
    return bench_buffer_create(job, count, NULL, buffer);
}

static osd_status rebuild_tables(bench *b, const osd_tables_desc *desc) {
    app_job *job = b->job;
    osd_tables_info info = {.struct_size = sizeof info};
    osd_tables_destroy(b->tables);
    APP_TRY(osd_tables_create(job->context, b->mesh, desc, &b->tables, &job->error));
    APP_TRY(osd_tables_describe(b->tables, &info, &job->error));
    b->info =
        (osd_drawing_info){sizeof b->info, info.vertex_count, .index_count = info.index_count, .tables = b->tables};
    APP_TRY(make_room(job, &b->indices, (size_t)info.index_count));
    uint32_t *out = (uint32_t *)b->indices.data;
    if (!bench_on_gpu(job))
        return osd_tables_indices(b->tables, OSD_ORDER_EVALUATION, out, b->indices.count, &job->error);
    return osd_cuda_tables_indices(b->tables, OSD_ORDER_EVALUATION, job->options.device, out, b->indices.count, NULL,
                                   &job->error);
}

static osd_status rebuild_drawing(bench *b, edit kind, const osd_tables_desc *desc) {
    app_job *job = b->job;
    osd_drawing *previous = b->drawing;
    const osd_status status = kind == NEW_SHARPNESS
                                  ? osd_drawing_update(previous, b->mesh, &b->drawing, &job->error)
                                  : osd_drawing_create(job->context, b->mesh, desc, &b->drawing, &job->error);
    osd_drawing_destroy(previous);
    APP_TRY(status);
    APP_TRY(osd_drawing_describe(b->drawing, &b->info, &job->error));
    APP_TRY(make_room(job, &b->indices, (size_t)b->info.index_count));
    APP_TRY(make_room(job, &b->uvs, 2 * (size_t)b->info.vertex_count));
    const osd_buffer indices = bench_whole(&b->indices), uvs = bench_whole(&b->uvs);
    return osd_drawing_write(b->drawing, b->device, b->info.keeps_indices ? NULL : &indices,
                             b->info.keeps_uvs ? NULL : &uvs, &job->error);
}

static osd_status run_edit(bench *b, edit kind, const osd_tables_desc *desc) {
    app_job *job = b->job;
    const osd_evaluator_desc xyz = {sizeof xyz, .vertex_width = 3};
    const osd_buffer cage = bench_whole(&b->cage);
    const uint32_t stride = kind == NEW_TOPOLOGY ? 3 : 8;
    osd_device_evaluator_destroy(b->evaluator), b->evaluator = NULL;
    osd_mesh_destroy(b->mesh);
    APP_TRY(osd_mesh_create(job->context, &b->arrays, &b->mesh, &job->error));
    APP_TRY(kind == NEW_TOPOLOGY ? rebuild_tables(b, desc) : rebuild_drawing(b, kind, desc));
    APP_TRY(osd_device_evaluator_create(b->device, b->info.tables, &xyz, &b->evaluator, &job->error));
    APP_TRY(osd_buffer_write(b->device, &cage, 0, b->arrays.positions, (size_t)cage.size_bytes, &job->error));
    APP_TRY(make_room(job, &b->vertices, (size_t)stride * b->info.vertex_count));
    const osd_device_frame frame = bench_frame(&b->cage, &b->vertices, stride, &b->uvs);
    APP_TRY(osd_device_evaluator_run(b->evaluator, &frame, &job->error));
    return osd_device_wait(b->device, &job->error);
}

/* The indices and the UVs must be those that the host's own calls give. */
static osd_status check(bench *b, edit kind, const osd_tables_desc *desc) {
    app_job *job = b->job;
    const size_t count = b->indices.count, room = count + 2 * (size_t)b->info.vertex_count + 1;
    free(b->wanted), free(b->found);
    b->wanted = malloc(room * sizeof *b->wanted), b->found = malloc(room * sizeof *b->found);
    if (b->wanted == NULL || b->found == NULL) return app_fail(&job->error, OSD_ERROR_MEMORY, "out of memory");
    APP_TRY(kind == NEW_TOPOLOGY ? osd_tables_indices(b->tables, OSD_ORDER_EVALUATION, b->wanted, count, &job->error)
                                 : osd_drawing_indices(b->drawing, b->wanted, count, &job->error));
    APP_TRY(bench_buffer_read(job, &b->indices, (float *)b->found));
    if (memcmp(b->wanted, b->found, count * sizeof *b->found) != 0)
        return app_fail(&job->error, OSD_ERROR_DEVICE, "the indices differ from the CPU's");
    float *uvs = kind != NEW_TOPOLOGY ? (float *)b->found : NULL, *wanted = (float *)b->wanted;
    if (uvs != NULL) {
        APP_TRY(bench_buffer_read(job, &b->uvs, uvs));
        APP_TRY(osd_drawing_uvs(b->drawing, &(osd_output){wanted, .length = 2}, &job->error));
    }
    for (size_t i = 0; uvs != NULL && i < b->uvs.count; ++i)
        if (!(fabsf(uvs[i] - wanted[i]) <= 1e-5f * (1 + fabsf(wanted[i]))))
            return app_fail(&job->error, OSD_ERROR_DEVICE, "UV %zu differs from the CPU's", i / 2);
    APP_TRY(bench_expect(job, b->mesh, *desc, &b->expected));
    return bench_check_vertices(job, &b->expected, b->info.tables, OSD_ORDER_EVALUATION, &b->vertices,
                                uvs != NULL ? 8 : 3, uvs);
}

/* Gives the first edge of some faces, spread over the mesh, a sharpness that differs from run to run. */
static void drag_creases(bench *b, uint32_t run) {
    const osd_mesh_desc *cage = &b->job->cage;
    b->arrays.creases = b->creases, b->arrays.crease_count = cage->crease_count;
    for (uint32_t face = 0, corner = 0; face < cage->face_count; corner += cage->face_sizes[face++])
        if (face % (cage->face_count / DRAGGED_EDGES + 1) == 0)
            b->creases[b->arrays.crease_count++] =
                (osd_crease){cage->face_vertices[corner], cage->face_vertices[corner + 1], 0.37f * (float)(run + 1)};
}

static osd_status time_edit(bench *b, edit kind, const char *name) {
    osd_tables_desc desc = b->job->options.tables;
    desc.limit = desc.tangents = kind != NEW_TOPOLOGY,
    desc.split = kind != NEW_TOPOLOGY ? OSD_SPLIT_BOTH : OSD_SPLIT_NONE;
    double times[RUNS];
    for (uint32_t run = 0; run < RUNS; ++run) {
        if (kind == NEW_SHARPNESS) drag_creases(b, run);
        const double start = bench_now_us();
        APP_TRY(run_edit(b, kind, &desc));
        times[run] = (bench_now_us() - start) / 1000;
    }
    printf(", \"%s_ms\": %.3g", name, bench_median(times, RUNS));
    return check(b, kind, &desc);
}

static osd_status measure_all(bench *b) {
    app_job *job = b->job;
    osd_cuda_device_info device = {.struct_size = sizeof device};
    APP_TRY(bench_device_create(job, &device, &b->device));
    APP_TRY(bench_buffer_create(job, 3 * (size_t)job->cage.vertex_count, NULL, &b->cage));
    if ((b->creases = calloc((size_t)job->cage.crease_count + DRAGGED_EDGES, sizeof *b->creases)) == NULL)
        return app_fail(&job->error, OSD_ERROR_MEMORY, "out of memory");
    for (uint32_t i = 0; i < job->cage.crease_count; ++i) b->creases[i] = job->cage.creases[i];
    printf("{\"device\": ");
    app_print_json(device.name);
    APP_TRY(time_edit(b, NEW_TOPOLOGY, "topology"));
    APP_TRY(time_edit(b, NEW_DRAWING, "drawing"));
    APP_TRY(time_edit(b, NEW_SHARPNESS, "sharpness"));
    printf("}\n");
    return OSD_OK;
}

static osd_status run(app_job *job) {
    bench b = {.job = job, .arrays = job->cage, .info = {.struct_size = sizeof b.info}};
    const osd_status status = measure_all(&b);
    osd_device_evaluator_destroy(b.evaluator);
    osd_drawing_destroy(b.drawing), osd_tables_destroy(b.tables), osd_mesh_destroy(b.mesh);
    bench_buffer_destroy(&b.cage), bench_buffer_destroy(&b.vertices);
    bench_buffer_destroy(&b.indices), bench_buffer_destroy(&b.uvs);
    bench_expected_destroy(&b.expected);
    osd_device_destroy(b.device);
    free(b.creases), free(b.wanted), free(b.found);
    return status;
}

int main(int count, char **arguments) {
    const app_command command = {
        "osier-bench-edits",
        "IN [options]",
        "Time a new topology, a new drawing and a change of sharpness, each from the host's\n"
        "arrays to finished buffers. --method grids suits them. It prints JSON.",
        APP_ONE_CAGE,
        APP_FLAGS(APP_LEVEL, APP_METHOD, APP_SURFACE_RULES, APP_BACKEND, APP_THREADS, APP_DEVICE),
        run,
        {"cage"},
        .is_timed = true};
    return (int)app_main(&command, count - 1, arguments + 1);
}
