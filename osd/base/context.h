/* What the layers above get from a context: counted memory and a parallel loop. */
#ifndef OSD_BASE_CONTEXT_H
#define OSD_BASE_CONTEXT_H

#include "base/workers.h"

enum { OSD_ALIGNMENT = 64 };

/* NULL when the host's allocator fails or the limit would be passed. `size` is a multiple of OSD_ALIGNMENT. */
void *osd_context_allocate(osd_context *context, size_t size);
void osd_context_release(osd_context *context, void *memory, size_t size);

/* Calls `task` on pieces of [0, count), each of `grain` items but the last, and returns when all are done. */
void osd_parallel_for(osd_context *context, uint32_t count, uint32_t grain, osd_task task, void *job);

/* One call's dealings with the host's progress callback. */
typedef struct osd_progress {
    osd_context *context;
    osd_stage stage;
    float from, to; /* the share of the call that the work in hand stands for */
    bool cancelled;
} osd_progress;

/* False once the host has cancelled. */
bool osd_progress_at(osd_progress *progress, float fraction);
/* As osd_parallel_for, with reports; it stops early if the host cancels. */
void osd_parallel_for_watched(osd_progress *progress, uint32_t count, uint32_t grain, osd_task task, void *job);

#endif
