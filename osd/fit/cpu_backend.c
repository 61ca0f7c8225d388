/* A workspace on the CPU, where the backend's memory is the host's. */
#include "fit/cpu_tree.h"

/* Reports that let the host cancel, and leave its progress bar where it is. */
static osd_progress standing_still(const osd_workspace *w) {
    return (osd_progress){w->pool.context, w->progress.stage, w->fraction, .to = w->fraction};
}

osd_status osd_cpu_loop(osd_workspace *w, uint32_t count, uint32_t grain, osd_task task, void *job) {
    osd_progress still = standing_still(w);
    osd_parallel_for_watched(&still, count, grain, task, job);
    return still.cancelled ? OSD_CANCELLED(w->error) : OSD_OK;
}

static osd_status allocate(osd_workspace *w, size_t size, void **out) {
    *out = osd_pool_take(&w->pool, size, 1);
    return *out != NULL ? OSD_OK : OSD_NO_MEMORY(w->error);
}

static void release(osd_workspace *w, void *memory) { osd_pool_give_back(&w->pool, memory); }

static osd_status fill_or_copy(osd_workspace *w, void *to, const void *from, uint8_t byte, size_t size) {
    osd_progress still = standing_still(w);
    return osd_fill_or_copy(&still, to, from, byte, size) ? OSD_OK : OSD_CANCELLED(w->error);
}

static osd_status copy(osd_workspace *w, void *to, const void *from, size_t size) {
    return fill_or_copy(w, to, from, 0, size);
}

static osd_status fill(osd_workspace *w, void *to, uint8_t byte, size_t size) {
    return fill_or_copy(w, to, NULL, byte, size);
}

/* All bits set is a NaN, which marks a normal as yet to be found. */
static osd_status estimate_normals(osd_workspace *w, const osd_index *tree, osd_vec *normals) {
    return fill(w, normals, 0xFF, tree->count * sizeof *normals);
}

OSD_INLINE void run_items(void *job, uint32_t begin, uint32_t end) {
    const osd_fit_step step = *(const osd_fit_step *)job; /* which no store can then change */
    for (uint32_t i = begin; i < end; ++i) osd_fit_step_run(&step, i);
}

OSD_SIMD_TASKS(step_tasks, run_items)

static osd_status run_step(osd_workspace *w, const osd_fit_step *step) {
    osd_fit_step job = *step;
    return osd_cpu_loop(w, job.count, 512, step_tasks[osd_context_simd(w->pool.context)], &job);
}

static osd_status open_sampler(osd_workspace *w, const osd_surface *surface, const osd_sampler_desc *desc,
                               osd_any_sampler *out) {
    return osd_sampler_create(surface, desc, &out->cpu, w->error);
}

static void close_sampler(osd_any_sampler sampler) { osd_sampler_destroy(sampler.cpu); }

static osd_status load(osd_workspace *w, osd_any_sampler sampler, const osd_frame *frame) {
    return osd_sampler_load(sampler.cpu, frame, w->error);
}

static osd_status sample(osd_workspace *w, osd_any_sampler sampler, const osd_batch *batch) {
    const osd_progress still = standing_still(w);
    osd_batch part = *batch;
    part.outer = &still;
    return osd_sampler_run(sampler.cpu, &part, w->error);
}

const osd_fit_backend osd_cpu_fit_backend = {.arity = OSD_SIMD_ARITY,
                                             .batch_size = 1 << 14,
                                             .allocate = allocate,
                                             .release = release,
                                             .upload = copy,
                                             .download = copy,
                                             .fill = fill,
                                             .step = run_step,
                                             .order = osd_cpu_order,
                                             .search = osd_cpu_search,
                                             .estimate_normals = estimate_normals,
                                             .iterate = osd_cpu_iterate,
                                             .open = open_sampler,
                                             .close = close_sampler,
                                             .load = load,
                                             .sample = sample};
