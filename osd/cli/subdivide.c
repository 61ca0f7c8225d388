/* osier subdivide */
#include "commands.h"
#include "files.h"
#include "frames.h"
#include "layer.h"

#include <inttypes.h>
#include <osd/cuda.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Starting CUDA takes about half a second, which one CPU thread needs for this many vertices. */
#define VERTICES_WORTH_A_GPU 100000000u

enum { POSITIONS, UVS, NORMALS, LAYERS, MOST_FACE_LISTS = 4 };

typedef struct work {
    cli_job *job;
    osd_cuda_device_info gpu; /* has no name if the CPU does the work */
    cli_layer layers[LAYERS];
    uint32_t *face_lists[MOST_FACE_LISTS];
    uint32_t face_list_count;
    osd_mesh_desc result;
    bool admitted; /* for these tables */
    const osd_image *heights;
} work;

static bool displaces(const cli_job *job) { return job->options.maps.displacement != NULL; }
static bool has_normals(const cli_job *job) { return job->options.normals || displaces(job); }
static bool has_uvs(const cli_job *job) {
    return job->cage.face_uvs != NULL && (!job->options.no_uvs || displaces(job));
}

static uint64_t count_name_lists(const osd_mesh_desc *cage) {
    return (uint64_t)(cage->objects.name_count != 0) + (cage->groups.name_count != 0) +
           (cage->materials.name_count != 0);
}

uint64_t cli_memory_needed(const cli_job *job, const osd_forecast *forecast, cli_backend backend) {
    const cli_options *o = &job->options;
    const bool shaded = has_uvs(job) || o->normals,
               unified = o->format == OSD_FORMAT_GLB || (o->normals && o->format == OSD_FORMAT_PLY);
    const uint64_t writer_bytes = 1 << 21,
                   tables = backend == CLI_REFERENCE ? forecast->reference_bytes : forecast->tables_bytes;
    const uint64_t for_vertex = 3u + (has_uvs(job) ? 2 : 0) + (has_normals(job) ? 6 : 0) + (displaces(job) ? 15 : 0) +
                                (job->cage.colours != NULL ? 3 : 0) + (unified ? 6 : 0);
    const uint64_t for_corner = 1u + has_uvs(job) + has_normals(job) + unified + (o->format == OSD_FORMAT_GLB ? 2 : 0);
    const uint64_t for_face = count_name_lists(&job->cage) != 0 ? 1 + count_name_lists(&job->cage) : 0;
    return (shaded ? 2 : 1) * tables + writer_bytes +
           4 * (for_vertex * forecast->vertex_count + for_corner * forecast->index_count +
                for_face * forecast->face_count);
}

static osd_status admit(cli_job *job, osd_forecast *forecast) {
    const cli_options *options = &job->options;
    CLI_TRY(osd_tables_forecast(job->mesh, &options->tables, forecast, &job->error));
    const uint64_t needed = cli_memory_needed(job, forecast, options->backend),
                   limit = osd_context_limit_bytes(job->context);
    if (forecast->within_limits == 0 || needed <= limit) return OSD_OK; /* the library words the refusal of counts */
    return cli_fail(
        &job->error, OSD_ERROR_LIMIT,
        "%s: level %u has %" PRIu64 " vertices and needs about %" PRIu64 " MiB of memory; the limit is %" PRIu64 " MiB",
        options->input, options->tables.level_count, forecast->vertex_count, (needed >> 20) + 1, limit >> 20);
}

static osd_status choose_gpu(cli_job *job, const osd_forecast *forecast, osd_cuda_device_info *gpu) {
    if (job->options.backend == CLI_CUDA) return osd_cuda_device_describe(job->options.device, gpu, &job->error);
    const bool worth_it = forecast->vertex_count / osd_context_thread_count(job->context) >= VERTICES_WORTH_A_GPU;
    if (job->options.backend == CLI_AUTO && forecast->within_limits != 0 && worth_it &&
        osd_cuda_device_describe(job->options.device, gpu, NULL) == OSD_OK &&
        gpu->free_bytes < cli_memory_needed(job, forecast, CLI_CUDA))
        gpu->name[0] = '\0';
    return OSD_OK;
}

static osd_status make_layers(work *w) {
    cli_job *job = w->job;
    const osd_mesh_desc *cage = &job->cage;
    cli_layer_desc shared = {.tables = job->options.tables,
                             .cage = {.data = cage->positions, .length = 3},
                             .on_gpu = w->gpu.name[0] != '\0'};
    cli_layer_desc positions = shared;
    positions.colours = (osd_input){.data = cage->colours, .length = cage->colours != NULL ? 3 : 0};
    positions.tables.varying = cage->colours != NULL;
    positions.base_faces = job->options.tables.level_count == 0 || count_name_lists(cage) != 0;
    CLI_TRY(cli_layer_make(job, &positions, &w->layers[POSITIONS]));

    shared.tables.limit = 0;
    cli_layer_desc uvs = shared, normals = shared;
    uvs.tables.limit = displaces(job); /* where a bake has them */
    uvs.cage = (osd_input){.data = cage->uvs, .length = 2};
    uvs.tables.channel = (osd_channel){cage->face_uvs, cage->uv_count, job->options.uv_interpolation};
    normals.tables.tangents = 1;
    normals.tables.split = OSD_SPLIT_CREASES;
    if (has_uvs(job)) CLI_TRY(cli_layer_make(job, &uvs, &w->layers[UVS]));
    return has_normals(job) ? cli_layer_make(job, &normals, &w->layers[NORMALS]) : OSD_OK;
}

/* Replaces a list over the cage's faces by one over the refined faces. */
static osd_status hand_down(work *w, const uint32_t **list) {
    if (*list == NULL) return OSD_OK;
    uint32_t *refined = w->face_lists[w->face_list_count++] = malloc(w->result.face_count * sizeof *refined + 1);
    if (refined == NULL) return cli_no_memory(w->job);
    for (uint32_t face = 0; face < w->result.face_count; ++face)
        refined[face] = (*list)[w->layers[POSITIONS].base_faces[face]];
    *list = refined;
    return OSD_OK;
}

static osd_status assemble(work *w) {
    const osd_mesh_desc *cage = &w->job->cage;
    const cli_layer *positions = &w->layers[POSITIONS], *uvs = &w->layers[UVS], *normals = &w->layers[NORMALS];
    w->result = (osd_mesh_desc){.struct_size = sizeof w->result,
                                .vertex_count = positions->info.vertex_count,
                                .face_count = positions->info.face_count,
                                .face_size = positions->info.face_size,
                                .face_sizes = positions->info.face_size == 0 ? cage->face_sizes : NULL,
                                .positions = positions->values,
                                .colours = positions->colours,
                                .face_vertices = positions->indices,
                                .uv_count = uvs->info.vertex_count,
                                .uvs = uvs->values,
                                .face_uvs = uvs->indices,
                                .normal_count = normals->info.vertex_count,
                                .normals = normals->values,
                                .face_normals = normals->indices,
                                .material_library_count = cage->material_library_count,
                                .material_libraries = cage->material_libraries,
                                .objects = cage->objects,
                                .groups = cage->groups,
                                .materials = cage->materials};
    CLI_TRY(hand_down(w, &w->result.face_sizes));
    CLI_TRY(hand_down(w, &w->result.objects.faces));
    CLI_TRY(hand_down(w, &w->result.groups.faces));
    return hand_down(w, &w->result.materials.faces);
}

static osd_status displace(work *w) {
    cli_job *job = w->job;
    const osd_height_map map = {w->heights->heights, w->heights->pixels.width, w->heights->pixels.height};
    const osd_workspace_desc desc = {sizeof desc, w->gpu.name[0] != '\0' ? OSD_BACKEND_CUDA : OSD_BACKEND_CPU,
                                     .device = job->options.device};
    osd_workspace *workspace = NULL;
    CLI_TRY(osd_workspace_create(job->context, &desc, &workspace, &job->error));
    const osd_status status = osd_displace(workspace, &w->result, &map, w->layers[POSITIONS].values,
                                           job->options.normals ? w->layers[NORMALS].values : NULL, &job->error);
    osd_workspace_destroy(workspace);
    osd_mesh_desc *r = &w->result;
    if (!job->options.normals) r->normals = NULL, r->face_normals = NULL, r->normal_count = 0;
    if (job->options.no_uvs) r->uvs = NULL, r->face_uvs = NULL, r->uv_count = 0;
    return status;
}

static osd_status run(work *w, const char *prefix) {
    cli_job *job = w->job;
    osd_forecast forecast = {.struct_size = sizeof forecast};
    CLI_TRY(cli_protect(job->options.input, "cage", job->options.output, &job->error));
    if (displaces(job) && !has_uvs(job))
        return cli_fail(&job->error, OSD_ERROR_INPUT, "%s: the cage has no UVs, so no map applies to it",
                        job->options.input);
    if (!w->admitted) CLI_TRY(admit(job, &forecast));
    if (!w->admitted) CLI_TRY(choose_gpu(job, &forecast, &w->gpu));
    w->admitted = true;
    CLI_TRY(make_layers(w));
    CLI_TRY(assemble(w));
    if (displaces(job)) CLI_TRY(displace(w));
    CLI_TRY(osd_file_write(job->context, job->options.output, job->options.format, &w->result, &job->error));
    fputs(prefix, stderr);
    cli_print_text(stderr, job->options.output);
    fprintf(stderr, ": %u vertices, %u faces (%s level %u, ", w->result.vertex_count, w->result.face_count,
            cli_scheme_name(job->options.tables.scheme), job->options.tables.level_count);
    if (job->options.backend == CLI_REFERENCE)
        fprintf(stderr, "reference)\n");
    else
        fprintf(stderr, "%s on %s)\n", w->layers[POSITIONS].info.method == OSD_METHOD_LEAP ? "leap" : "levels",
                w->gpu.name[0] != '\0' ? w->gpu.name : "the CPU");
    return OSD_OK;
}

static void drop_face_lists(work *w) {
    while (w->face_list_count != 0) free(w->face_lists[--w->face_list_count]);
}

static void drop_tables(work *w) {
    drop_face_lists(w);
    for (uint32_t i = 0; i < LAYERS; ++i) cli_layer_free(&w->layers[i]);
    *w = (work){.job = w->job, .gpu = {.struct_size = sizeof w->gpu}, .heights = w->heights};
}

static osd_status run_frame(work *w, uint32_t done, uint32_t count) {
    cli_job *job = w->job;
    osd_mesh *earlier = job->mesh;
    const osd_mesh_desc before = job->cage;
    const osd_status status = cli_read_cage(job, job->options.input);
    const bool same = status == OSD_OK && earlier != NULL && cli_same_tables(&before, &job->cage);
    osd_mesh_destroy(earlier);
    CLI_TRY(status);
    if (!same) drop_tables(w);
    drop_face_lists(w);
    char prefix[64];
    snprintf(prefix, sizeof prefix, "[%u/%u%s] ", done + 1, count, same ? "" : ", new tables");
    return run(w, prefix);
}

/* Every file appears whole, so one that exists is finished. */
static osd_status run_frames(work *w, const cli_options *shot) {
    char input[CLI_PATH], output[CLI_PATH];
    const uint32_t count = shot->frames[1] - shot->frames[0] + 1;
    uint32_t skipped = 0;
    osd_status status = OSD_OK;
    w->job->options.input = input;
    w->job->options.output = output;
    for (uint32_t done = 0; status == OSD_OK && done < count; ++done) {
        struct stat facts;
        cli_frame_path(shot->input, shot->frames[0] + done, input);
        cli_frame_path(shot->output, shot->frames[0] + done, output);
        if (shot->skip_existing && stat(output, &facts) == 0 && facts.st_size != 0)
            ++skipped;
        else
            status = run_frame(w, done, count);
    }
    w->job->options = *shot;
    if (skipped != 0) fprintf(stderr, "%u of %u frames were already written\n", skipped, count);
    return status;
}

osd_status cli_subdivide(cli_job *job) {
    const cli_map_options *maps = &job->options.maps;
    osd_image *heights = NULL;
    if (displaces(job))
        CLI_TRY(osd_heights_read(job->context, maps->displacement, maps->has_range ? maps->range : NULL, &heights,
                                 &job->error));
    if (displaces(job)) job->options.tables.limit = 1;
    const cli_options options = job->options;
    work w = {.job = job, .gpu = {.struct_size = sizeof w.gpu}, .heights = heights};
    const osd_status status = options.has_frames ? run_frames(&w, &options) : run(&w, "");
    drop_tables(&w);
    osd_image_destroy(heights);
    return status;
}
