/* Lets the host cancel work that is a long series of passes, each of which starts by allocating. */
#ifndef OSD_BASE_CONTEXT_H
#define OSD_BASE_CONTEXT_H

#include <osd/services.h>

/* A call's own stage from start to end; or, inside a watched call, that call's last report over again. */
osd_progress osd_progress_of(osd_context *context, osd_stage stage);
/* As osd_parallel_for, with osd_watch_goes_on between its rounds. */
bool osd_watched_loop(osd_context *context, uint32_t count, uint32_t grain, osd_task task, void *job);

#endif
