#include "base/context.h"

#include "base/error.h"
#include "base/simd.h"
#include "base/system.h"
#include "base/workers.h"

#include <stdatomic.h>

struct osd_context {
    osd_context_desc desc;
    atomic_uint_fast64_t held_bytes, peak_bytes;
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
    atomic_init(&context->peak_bytes, 0);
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

const char *osd_context_asset_root(const osd_context *context) { return context->desc.asset_root; }

uint64_t osd_context_held_bytes(const osd_context *context) {
    return context != NULL ? atomic_load(&context->held_bytes) : 0;
}

uint64_t osd_context_peak_bytes(const osd_context *context) {
    return context != NULL ? atomic_load(&context->peak_bytes) : 0;
}

static void run_in_turn(void *user, uint32_t count, osd_task task, void *job) {
    (void)user;
    task(job, 0, count);
}

osd_status osd_context_fork(const osd_context *parent, osd_context **out, osd_error *error) {
    osd_context_desc desc = parent->desc;
    const uint64_t held = osd_context_held_bytes(parent);
    desc.struct_size = sizeof desc;
    desc.parallel_for = run_in_turn;
    desc.limit_bytes = held < desc.limit_bytes ? desc.limit_bytes - held : 1;
    return osd_context_create(&desc, out, error);
}

bool osd_context_charge(osd_context *context, uint64_t size) {
    if (size > context->desc.limit_bytes) return false; /* and so the sum below cannot wrap */
    const uint_fast64_t held = atomic_fetch_add(&context->held_bytes, size) + size;
    if (held > context->desc.limit_bytes) {
        osd_context_refund(context, size);
        return false;
    }
    uint_fast64_t peak = atomic_load(&context->peak_bytes);
    while (peak < held && !atomic_compare_exchange_weak(&context->peak_bytes, &peak, held)) continue;
    return true;
}

void osd_context_refund(osd_context *context, uint64_t size) { atomic_fetch_sub(&context->held_bytes, size); }

void osd_context_warn(const osd_context *context, const char *message) {
    if (context->desc.warn != NULL) context->desc.warn(context->desc.user, message);
}

/* The released osd_watch_begin names no call, so a host's watches can only be kept by thread. The library itself never
 * sets one. A thread has a place for each context in which it nests them. */
enum { MOST_WATCHED_CONTEXTS = 8 };
static _Thread_local osd_progress *host_watches[MOST_WATCHED_CONTEXTS];

/* The place of this thread's watch in a context; for NULL, a free place. */
static osd_progress **find_watch(const osd_context *context) {
    for (osd_progress **place = host_watches; place < host_watches + MOST_WATCHED_CONTEXTS; ++place)
        if ((*place != NULL ? (*place)->context : NULL) == context) return place;
    return NULL;
}

void osd_watch_begin(osd_progress *progress) {
    osd_progress **place = find_watch(progress->context) == NULL ? find_watch(NULL) : NULL;
    if (place != NULL) *place = progress;
}

void osd_watch_end(const osd_progress *progress) {
    osd_progress **place = find_watch(progress->context);
    if (place != NULL && *place == progress) *place = NULL;
}

bool osd_watch_goes_on(osd_context *context) {
    osd_progress **place = find_watch(context);
    return place == NULL || osd_progress_goes_on(*place);
}

static float fraction_of_call(const osd_progress *p) { return p->from + p->fraction * (p->to - p->from); }

osd_progress osd_progress_within(const osd_progress *outer, osd_context *context, osd_stage stage) {
    osd_progress **watch = find_watch(context);
    if (outer == NULL && watch != NULL) outer = *watch;
    if (outer == NULL) return (osd_progress){context, stage, .to = 1};
    return (osd_progress){context, outer->stage, fraction_of_call(outer), .to = fraction_of_call(outer)};
}

void *osd_context_allocate(osd_context *context, size_t size) {
    if ((size >= OSD_LARGE_BYTES && !osd_watch_goes_on(context)) || !osd_context_charge(context, size)) return NULL;
    void *memory = context->desc.allocate(context->desc.user, size, OSD_ALIGNMENT);
    if (memory == NULL) osd_context_refund(context, size);
    return memory;
}

void osd_context_release(osd_context *context, void *memory, size_t size) {
    context->desc.release(context->desc.user, memory);
    osd_context_refund(context, size);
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

bool osd_watched_loop(osd_context *context, osd_progress *progress, uint32_t count, uint32_t grain, osd_task task,
                      void *job) {
    for (uint32_t begin = 0, end = 0; begin < count; begin = end) {
        end = end_of_round(context, begin, count, grain);
        run_loop(context, (loop){task, job, begin, end, grain});
        if (!osd_progress_goes_on(progress)) return false;
    }
    return true;
}
