/* A workspace on a GPU. Everything is on the host's one stream, so memory can be used again without a wait. */
#include "fit/backend.h"
#include "../device.h"
#include "kernels.h"

static osd_status enter(osd_workspace *w) {
    osd_cuda_scope scope;
    OSD_TRY(osd_cuda_push_device(w->desc.device, &scope, w->error));
    w->pushed_device = scope.pushed;
    return OSD_OK;
}

static void leave(osd_workspace *w) { osd_cuda_pop_device((osd_cuda_scope){w->pushed_device}, OSD_OK); }

static osd_status allocate(osd_workspace *w, size_t size, void **out) {
    return osd_cuda_check(cudaMalloc(out, size), "allocate memory", w->error);
}

static void release(osd_workspace *w, void *memory) { osd_cuda_free(w->desc.device, memory); }

/* CUDA has read ordinary memory by the time that it returns; what the host's allocator pinned, it has not. */
static osd_status upload(osd_workspace *w, void *to, const void *host, size_t size) {
    struct cudaPointerAttributes kind;
    if (cudaPointerGetAttributes(&kind, host) != cudaSuccess || kind.type != cudaMemoryTypeUnregistered)
        return osd_cuda_copy(to, host, size, w->desc.stream, w->error);
    return osd_cuda_check(cudaMemcpyAsync(to, host, size, cudaMemcpyHostToDevice, w->desc.stream), "copy", w->error);
}

static osd_status download(osd_workspace *w, void *host, const void *from, size_t size) {
    return osd_cuda_copy(host, from, size, w->desc.stream, w->error);
}

static osd_status launched(osd_workspace *w, cudaError_t result) {
    return osd_cuda_check(result, "launch a kernel", w->error);
}

static osd_status fill(osd_workspace *w, void *to, uint8_t byte, size_t size) {
    return launched(w, cudaMemsetAsync(to, byte, size, w->desc.stream));
}

static osd_status run_step(osd_workspace *w, const osd_fit_step *step) {
    return launched(w, osd_enqueue_fit_step(step, w->desc.stream));
}

static osd_status order(osd_workspace *w, const osd_index *index) {
    const osd_arena arena = {w};
    osd_sort_scratch scratch = {0};
    OSD_TRY(launched(w, osd_sort_bytes(index->count, &scratch.byte_count)));
    scratch.keys = OSD_TAKE(&arena, uint64_t, index->count);
    scratch.sorted_keys = OSD_TAKE(&arena, uint64_t, index->count);
    scratch.numbers = OSD_TAKE(&arena, uint32_t, index->count);
    scratch.bytes = OSD_TAKE(&arena, char, scratch.byte_count);
    const osd_status status =
        w->status != OSD_OK ? w->status : launched(w, osd_enqueue_order(index, &scratch, w->desc.stream));
    osd_arena_free(&arena);
    return status;
}

static osd_status search(osd_workspace *w, const osd_queries *queries) {
    return launched(w, osd_enqueue_search(queries, w->desc.stream));
}

static osd_status estimate_normals(osd_workspace *w, const osd_index *tree, osd_vec *normals) {
    return launched(w, osd_enqueue_normals(tree, normals, w->desc.stream));
}

static osd_status iterate(osd_workspace *w, const osd_icp *icp) {
    return launched(w, osd_enqueue_iteration(icp, w->desc.stream));
}

static osd_status open_sampler(osd_workspace *w, const osd_surface *surface, const osd_sampler_desc *desc,
                               osd_any_sampler *out) {
    return osd_cuda_sampler_create(surface, desc, w->desc.device, &out->cuda, w->error);
}

static void close_sampler(osd_any_sampler sampler) { osd_cuda_sampler_destroy(sampler.cuda); }

static osd_status load(osd_workspace *w, osd_any_sampler sampler, const osd_frame *frame) {
    return osd_cuda_sampler_load(sampler.cuda, frame, w->desc.stream, w->error);
}

static osd_status sample(osd_workspace *w, osd_any_sampler sampler, const osd_batch *batch) {
    return osd_cuda_sampler_run(sampler.cuda, batch, w->desc.stream, w->error);
}

const osd_fit_backend osd_cuda_fit_backend = {.arity = OSD_CUDA_ARITY,
                                              .batch_size = 1 << 18,
                                              .keeps_memory = true,
                                              .enter = enter,
                                              .leave = leave,
                                              .allocate = allocate,
                                              .release = release,
                                              .upload = upload,
                                              .download = download,
                                              .fill = fill,
                                              .step = run_step,
                                              .order = order,
                                              .search = search,
                                              .estimate_normals = estimate_normals,
                                              .iterate = iterate,
                                              .open = open_sampler,
                                              .close = close_sampler,
                                              .load = load,
                                              .sample = sample};
