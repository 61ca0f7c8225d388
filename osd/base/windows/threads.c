#include "base/threads.h"

#include <windows.h>

static DWORD WINAPI enter(void *argument) {
    const osd_thread *thread = argument;
    thread->run(thread->argument);
    return 0;
}

bool osd_thread_start(osd_thread *thread) {
    thread->handle.opaque = CreateThread(NULL, OSD_STACK_BYTES, enter, thread, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread->handle.opaque != NULL;
}

void osd_thread_join(const osd_thread *thread) {
    WaitForSingleObject(thread->handle.opaque, INFINITE);
    CloseHandle(thread->handle.opaque);
}

uint32_t osd_process_number(void) { return GetCurrentProcessId(); }

void osd_monitor_open(osd_monitor *m) { *m = (osd_monitor){0}; }
void osd_monitor_close(osd_monitor *m) { (void)m; }
void osd_monitor_enter(osd_monitor *m) { AcquireSRWLockExclusive((SRWLOCK *)&m->mutex); }
void osd_monitor_leave(osd_monitor *m) { ReleaseSRWLockExclusive((SRWLOCK *)&m->mutex); }

void osd_monitor_wait(osd_monitor *m, uint32_t condition) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)&m->conditions[condition], (SRWLOCK *)&m->mutex, INFINITE, 0);
}

void osd_monitor_wake(osd_monitor *m, uint32_t condition) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)&m->conditions[condition]);
}
