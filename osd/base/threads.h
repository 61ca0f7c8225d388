/* The little that the pool needs of the system's threads. */
#ifndef OSD_BASE_THREADS_H
#define OSD_BASE_THREADS_H

#include "base/common.h"

#ifdef _WIN32
typedef struct osd_handle { /* the size of a HANDLE, an SRWLOCK and a CONDITION_VARIABLE, without <windows.h> */
    void *opaque;
} osd_thread_handle, osd_mutex, osd_condition;
#else
#include <pthread.h>
typedef pthread_t osd_thread_handle;
typedef pthread_mutex_t osd_mutex;
typedef pthread_cond_t osd_condition;
#endif

/* Small stacks keep many threads affordable under an address-space limit. Tasks do not recurse. */
enum { OSD_STACK_BYTES = 1 << 20 };

typedef struct osd_thread {
    osd_thread_handle handle;
    void (*run)(void *argument);
    void *argument;
} osd_thread;

/* `thread` has its work set, and stays where it is until it is joined. */
bool osd_thread_start(osd_thread *thread);
void osd_thread_join(const osd_thread *thread);
uint32_t osd_process_number(void);

typedef struct osd_monitor { /* a lock, and two things to wait for under it */
    osd_mutex mutex;
    osd_condition conditions[2];
} osd_monitor;

void osd_monitor_open(osd_monitor *monitor);
void osd_monitor_close(osd_monitor *monitor);
void osd_monitor_enter(osd_monitor *monitor);
void osd_monitor_leave(osd_monitor *monitor);
void osd_monitor_wait(osd_monitor *monitor, uint32_t condition);
void osd_monitor_wake(osd_monitor *monitor, uint32_t condition);

#endif
