/* Lets the host cancel work that is a long series of passes, each of which starts by allocating. */
#ifndef OSD_BASE_CONTEXT_H
#define OSD_BASE_CONTEXT_H

#include <osd/services.h>

/* Between these, each large allocation on this thread reports first, and fails if the host cancels. */
void osd_watch_begin(osd_progress *progress);
void osd_watch_end(const osd_progress *progress);
/* As osd_parallel_for, with osd_watch_goes_on between its rounds. */
bool osd_watched_loop(osd_context *context, uint32_t count, uint32_t grain, osd_task task, void *job);

#endif
