/* A workspace is a backend, the CPU or a GPU, with its memory. Alignment and fitting are written once, above this.
 *
 * The first failure sticks until the public call ends. After it nothing more runs and no memory is given, so a
 * caller checks `status` only before it reads a result. */
#ifndef OSD_FIT_BACKEND_H
#define OSD_FIT_BACKEND_H

#include "base/error.h"
#include "base/pool.h"
#include "fit/icp.h"
#include "fit/steps.h"

typedef union osd_any_sampler { /* only its own backend looks inside */
    osd_sampler *cpu;
    osd_cuda_sampler *cuda;
} osd_any_sampler;

/* What a backend does for a workspace. Operations take effect in order, but only `download` waits for them. Pointers
 * are to the backend's memory, unless called `host`. */
typedef struct osd_fit_backend {
    uint32_t arity;                        /* of its trees */
    uint32_t batch_size;                   /* points that are projected at a time */
    bool keeps_memory;                     /* freed memory is kept for reuse, since allocating is slow */
    osd_status (*enter)(osd_workspace *w); /* these two bracket a public call, and may be NULL */
    void (*leave)(osd_workspace *w);
    osd_status (*allocate)(osd_workspace *w, size_t size, void **out);
    void (*release)(osd_workspace *w, void *memory);
    osd_status (*upload)(osd_workspace *w, void *to, const void *host, size_t size);
    osd_status (*download)(osd_workspace *w, void *host, const void *from, size_t size); /* waits */
    osd_status (*fill)(osd_workspace *w, void *to, uint8_t byte, size_t size);
    osd_status (*step)(osd_workspace *w, const osd_fit_step *step);
    osd_status (*order)(osd_workspace *w, const osd_index *index); /* a tree's order, or all of a ball cover */
    osd_status (*search)(osd_workspace *w, const osd_queries *queries);
    /* Finds a tree's normals, or marks them for `iterate` to find. */
    osd_status (*estimate_normals)(osd_workspace *w, const osd_index *tree, osd_vec *normals);
    osd_status (*iterate)(osd_workspace *w, const osd_icp *icp);
    /* A sampler's create, destroy, load and run. */
    osd_status (*open)(osd_workspace *w, const osd_surface *surface, const osd_sampler_desc *desc,
                       osd_any_sampler *out);
    void (*close)(osd_any_sampler sampler); /* which may be zeroed */
    osd_status (*load)(osd_workspace *w, osd_any_sampler sampler, const osd_frame *frame);
    osd_status (*sample)(osd_workspace *w, osd_any_sampler sampler, const osd_batch *batch);
} osd_fit_backend;

/* A backend that was left out of the build has only `enter`, which fails. */
extern const osd_fit_backend osd_cpu_fit_backend, osd_cuda_fit_backend;

/* Backend memory that is freed together. Allocations name their arena by its address. */
typedef struct osd_arena {
    osd_workspace *workspace;
} osd_arena;

typedef struct osd_arena_allocation {
    void *memory;
    size_t size;
    const osd_arena *arena; /* NULL while it waits to be used again */
} osd_arena_allocation;

struct osd_workspace {
    osd_pool pool;
    const osd_fit_backend *backend;
    osd_workspace_desc desc;
    OSD_LIST(osd_arena_allocation) allocations;
    /* Of the present call. */
    osd_status status;
    osd_error *error;
    osd_progress progress;
    float fraction;     /* of the call that is done; it never falls */
    bool pushed_device; /* for `leave` */
};

/* Runs an operation of the backend, unless one has failed. */
#define OSD_RUN(w, operation, ...)                                                                                     \
    ((void)((w)->status == OSD_OK && ((w)->status = (w)->backend->operation(w, __VA_ARGS__)) == OSD_OK))

/* After a success, finish with osd_work_end, which returns the first failure. */
osd_status osd_work_begin(osd_workspace *w, osd_stage stage, osd_error *error);
osd_status osd_work_end(osd_workspace *w, osd_status status);
/* Tells the host how far the call is. False if it has failed or is cancelled. */
bool osd_work_at(osd_workspace *w, float fraction);

/* A loop on the host's threads, which it can cancel. */
osd_status osd_cpu_loop(osd_workspace *w, uint32_t count, uint32_t grain, osd_task task, void *job);

/* An arena must not move while it holds memory. The memory is not zeroed, and a failure is the workspace's. */
void *osd_arena_take(const osd_arena *arena, uint64_t count, size_t size);
void *osd_arena_take_copy(const osd_arena *arena, const void *host, uint64_t count, size_t size);
void osd_arena_free(const osd_arena *arena);
#define OSD_TAKE(arena, type, count) ((type *)osd_arena_take(arena, count, sizeof(type)))
#define OSD_TAKE_COPY(arena, type, host, count) ((type *)osd_arena_take_copy(arena, host, count, sizeof(type)))

/* `points` are in the backend's memory, and stay there as long as the index. */
osd_index osd_index_make(const osd_arena *arena, const osd_vec *points, uint32_t count, osd_extent extent,
                         osd_search search);

#endif
