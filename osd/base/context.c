#include "base/context.h"

#include "base/error.h"
#include "base/simd.h"
#include "base/system.h"
#include "base/workers.h"

#include <stdatomic.h>

enum { WATCHES = 8, WATCHED_BYTES = 1 << 20 };

typedef struct watch {
    atomic_uintptr_t thread; /* 0 while it is free */
    osd_progress *progress;  /* which only that thread touches */
} watch;

struct osd_context {
    osd_context_desc desc;
    atomic_uint_fast64_t held_bytes;
    watch watches[WATCHES];
    osd_workers workers;
    osd_thread threads[];
};

const char *osd_version(void) { return OSD_VERSION; }

static void *default_allocate(void *user, size_t size, size_t alignment) {
    (void)user;
    return osd_system_allocate(size, alignment);
}

static void default_release(void *user, void *memory) {
    (void)user;
    osd_system_release(memory);
}

osd_status osd_context_create(const osd_context_desc *desc, osd_context **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    osd_context_desc local = {0};
    if (desc != NULL) OSD_TRY(OSD_STRUCT_READ(osd_context_desc, user, &local, desc, error));
    if ((local.allocate == NULL) != (local.release == NULL))
        return OSD_FAIL(error, OSD_ERROR_INPUT, "give both allocate and release, or neither");
    if (local.thread_count > OSD_MAX_THREADS)
        return OSD_FAIL(error, OSD_ERROR_LIMIT, "%u threads are past the limit of %u", local.thread_count,
                        OSD_MAX_THREADS);
    if ((uint32_t)local.simd > OSD_SIMD_AVX512 || local.reserved != 0)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "simd or reserved is unknown");
    if (local.simd == OSD_SIMD_BEST || local.simd > osd_simd_best()) local.simd = osd_simd_best();
    if (local.allocate == NULL) {
        local.allocate = default_allocate;
        local.release = default_release;
    }
    if (local.thread_count == 0) local.thread_count = osd_min(osd_system_processor_count(), OSD_MAX_THREADS);
    if (local.limit_bytes == 0) local.limit_bytes = osd_system_memory_bytes();

    const size_t size = sizeof(osd_context) + local.thread_count * sizeof(osd_thread);
    osd_context *context = local.allocate(local.user, (size / OSD_ALIGNMENT + 1) * OSD_ALIGNMENT, OSD_ALIGNMENT);
    if (context == NULL) return OSD_NO_MEMORY(error);
    context->desc = local;
    atomic_init(&context->held_bytes, 0);
    for (uint32_t i = 0; i < WATCHES; ++i) atomic_init(&context->watches[i].thread, 0);
    osd_workers_start(&context->workers, context->threads, local.parallel_for == NULL ? local.thread_count - 1 : 0);
    if (local.parallel_for == NULL) context->desc.thread_count = context->workers.thread_count + 1;
    *out = context;
    return OSD_OK;
}

void osd_context_destroy(osd_context *context) {
    if (context == NULL) return;
    osd_workers_stop(&context->workers);
    context->desc.release(context->desc.user, context);
}

uint32_t osd_context_thread_count(const osd_context *context) {
    return context != NULL ? context->desc.thread_count : 0;
}

osd_simd osd_context_simd(const osd_context *context) { return context != NULL ? context->desc.simd : OSD_SIMD_BEST; }

uint64_t osd_context_limit_bytes(const osd_context *context) { return context != NULL ? context->desc.limit_bytes : 0; }

static watch *own_watch(osd_context *context) {
    for (uint32_t i = 0; i < WATCHES; ++i)
        if (atomic_load(&context->watches[i].thread) == osd_system_thread()) return &context->watches[i];
    return NULL;
}

void osd_watch_begin(osd_progress *progress) {
    osd_context *context = progress->context;
    for (uint32_t i = 0; i < WATCHES && context->desc.progress != NULL && own_watch(context) == NULL; ++i)
        if (atomic_compare_exchange_strong(&context->watches[i].thread, &(uintptr_t){0}, osd_system_thread()))
            context->watches[i].progress = progress;
}

void osd_watch_end(const osd_progress *progress) {
    watch *own = own_watch(progress->context);
    if (own != NULL && own->progress == progress) atomic_store(&own->thread, 0);
}

bool osd_watch_goes_on(osd_context *context) {
    const watch *own = own_watch(context);
    return own == NULL || osd_progress_at(own->progress, own->progress->fraction);
}

static float fraction_of_call(const osd_progress *p) { return p->from + p->fraction * (p->to - p->from); }

osd_progress osd_progress_of(osd_context *context, osd_stage stage) {
    const watch *own = own_watch(context);
    if (own == NULL) return (osd_progress){context, stage, .to = 1};
    const float reached = fraction_of_call(own->progress);
    return (osd_progress){context, own->progress->stage, reached, .to = reached};
}

void *osd_context_allocate(osd_context *context, size_t size) {
    if (size >= WATCHED_BYTES && !osd_watch_goes_on(context)) return NULL;
    const uint64_t held = atomic_fetch_add(&context->held_bytes, size) + size;
    void *memory = NULL;
    if (held <= context->desc.limit_bytes) memory = context->desc.allocate(context->desc.user, size, OSD_ALIGNMENT);
    if (memory == NULL) atomic_fetch_sub(&context->held_bytes, size);
    return memory;
}

void osd_context_release(osd_context *context, void *memory, size_t size) {
    atomic_fetch_sub(&context->held_bytes, size);
    context->desc.release(context->desc.user, memory);
}

typedef struct loop {
    osd_task task;
    void *job;
    uint32_t begin, end, grain;
} loop;

static void run_pieces(void *argument, uint32_t first, uint32_t last) {
    const loop *l = argument;
    for (uint32_t piece = first; piece < last; ++piece) {
        const uint32_t begin = l->begin + piece * l->grain;
        l->task(l->job, begin, begin + osd_min(l->grain, l->end - begin));
    }
}

static void run_loop(osd_context *context, loop l) {
    const uint32_t pieces = l.begin != l.end ? (l.end - l.begin - 1) / l.grain + 1 : 0;
    if (pieces > 1 && context->desc.parallel_for != NULL)
        context->desc.parallel_for(context->desc.user, pieces, run_pieces, &l);
    else
        osd_workers_run(&context->workers, pieces, run_pieces, &l);
}

void osd_parallel_for(osd_context *context, uint32_t count, uint32_t grain, osd_task task, void *job) {
    run_loop(context, (loop){task, job, 0, count, grain});
}

bool osd_progress_at(osd_progress *progress, float fraction) {
    const osd_context_desc *host = &progress->context->desc;
    progress->fraction = fraction;
    if (host->progress != NULL && !progress->cancelled)
        progress->cancelled = host->progress(host->user, progress->stage, fraction_of_call(progress)) != 0;
    return !progress->cancelled;
}

static uint32_t end_of_round(const osd_context *context, uint32_t begin, uint32_t count, uint32_t grain) {
    const uint64_t pieces_in_round = 8, end = begin + grain * pieces_in_round * context->desc.thread_count;
    return context->desc.progress != NULL && end < count ? (uint32_t)end : count;
}

void osd_parallel_for_watched(osd_progress *progress, uint32_t count, uint32_t grain, osd_task task, void *job) {
    for (uint32_t begin = 0, end = 0; begin < count && osd_progress_at(progress, (float)begin / (float)count);
         begin = end) {
        end = end_of_round(progress->context, begin, count, grain);
        run_loop(progress->context, (loop){task, job, begin, end, grain});
    }
}

bool osd_watched_loop(osd_context *context, uint32_t count, uint32_t grain, osd_task task, void *job) {
    for (uint32_t begin = 0, end = 0; begin < count; begin = end) {
        end = end_of_round(context, begin, count, grain);
        run_loop(context, (loop){task, job, begin, end, grain});
        if (!osd_watch_goes_on(context)) return false;
    }
    return true;
}
