/* A context's memory, threads and progress callback, for libraries built on Osier, such as its own fitting library. */
#ifndef OSD_SERVICES_H
#define OSD_SERVICES_H

#include <osd/osd.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { OSD_ALIGNMENT = 64 };

/** NULL when the host's allocator fails or the limit would be passed. `size` is a multiple of OSD_ALIGNMENT. These
 *  calls check no arguments. */
OSD_API void *osd_context_allocate(osd_context *context, size_t size);
OSD_API void osd_context_release(osd_context *context, void *memory, size_t size);
/** Counts memory that comes from elsewhere, such as another library, against the limit. False if that would pass it. */
OSD_API bool osd_context_charge(osd_context *context, uint64_t size);
OSD_API void osd_context_refund(osd_context *context, uint64_t size);

/** The `asset_root` of its osd_context_desc. */
OSD_API const char *osd_context_asset_root(const osd_context *context);

/** Passes a warning to the host's callback, if it has one. */
OSD_API void osd_context_warn(const osd_context *context, const char *message);

/** Calls `task` on pieces of [0, count), each of `grain` items but the last, and returns when all are done. */
OSD_API void osd_parallel_for(osd_context *context, uint32_t count, uint32_t grain, osd_task task, void *job);

typedef struct osd_progress { /* one call's dealings with the host's callback; this layout never changes */
    osd_context *context;
    osd_stage stage;
    float from, to; /* the share of the call that the work in hand stands for */
    float fraction; /* of that work, as last reported */
    bool cancelled;
} osd_progress;

/** False once the host has cancelled. */
OSD_API bool osd_progress_at(osd_progress *progress, float fraction);
/** Between these, large allocations and a sampler's batches on this thread repeat the last report of `progress`, and
 *  fail if the host cancels. Inside another such pair they do nothing. */
OSD_API void osd_watch_begin(osd_progress *progress);
OSD_API void osd_watch_end(const osd_progress *progress);
/** Repeats the last report of the watch on this thread, if there is one. False once it is cancelled. */
OSD_API bool osd_watch_goes_on(osd_context *context);
/** As osd_parallel_for, with reports; it stops early if the host cancels. */
OSD_API void osd_parallel_for_watched(osd_progress *progress, uint32_t count, uint32_t grain, osd_task task, void *job);

#ifdef __cplusplus
}
#endif
#endif
