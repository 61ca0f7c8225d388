/* What the library asks of a context, beyond <osd/services.h>. */
#ifndef OSD_BASE_CONTEXT_H
#define OSD_BASE_CONTEXT_H

#include <osd/services.h>

/* Touching an allocation of this size takes long enough to ask the host first whether to go on. */
enum { OSD_LARGE_BYTES = 1 << 20 };

/* Repeats the last report, so that the host can cancel. False once it has. NULL always goes on. */
static inline bool osd_progress_goes_on(osd_progress *progress) {
    return progress == NULL || osd_progress_at(progress, progress->fraction);
}

/* The progress of a call: its own `stage` from start to end or, as part of an `outer` call, that one's last report over
 * again. */
osd_progress osd_progress_within(const osd_progress *outer, osd_context *context, osd_stage stage);

/* As osd_parallel_for, with osd_progress_goes_on between its rounds. */
bool osd_watched_loop(osd_context *context, osd_progress *progress, uint32_t count, uint32_t grain, osd_task task,
                      void *job);

/* A context with counts of its own, in which to measure a piece of work. It has the parent's allocator and callbacks,
 * and for a limit what the parent has left. Work is divided as for the parent's threads but done on one, so the counts
 * repeat. */
osd_status osd_context_fork(const osd_context *parent, osd_context **out, osd_error *error);

#endif
