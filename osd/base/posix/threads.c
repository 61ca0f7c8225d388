#include "base/threads.h"

#include <unistd.h>

static void *enter(void *argument) {
    const osd_thread *thread = argument;
    thread->run(thread->argument);
    return NULL;
}

bool osd_thread_start(osd_thread *thread) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) return false;
    pthread_attr_setstacksize(&attributes, OSD_STACK_BYTES);
    const bool started = pthread_create(&thread->handle, &attributes, enter, thread) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

void osd_thread_join(const osd_thread *thread) { pthread_join(thread->handle, NULL); }
uint32_t osd_process_number(void) { return (uint32_t)getpid(); }

void osd_monitor_open(osd_monitor *m) {
    pthread_mutex_init(&m->mutex, NULL);
    for (uint32_t i = 0; i < 2; ++i) pthread_cond_init(&m->conditions[i], NULL);
}

void osd_monitor_close(osd_monitor *m) {
    for (uint32_t i = 0; i < 2; ++i) pthread_cond_destroy(&m->conditions[i]);
    pthread_mutex_destroy(&m->mutex);
}

void osd_monitor_enter(osd_monitor *m) { pthread_mutex_lock(&m->mutex); }
void osd_monitor_leave(osd_monitor *m) { pthread_mutex_unlock(&m->mutex); }
void osd_monitor_wait(osd_monitor *m, uint32_t condition) { pthread_cond_wait(&m->conditions[condition], &m->mutex); }
void osd_monitor_wake(osd_monitor *m, uint32_t condition) { pthread_cond_broadcast(&m->conditions[condition]); }
