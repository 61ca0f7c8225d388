/* A pool of threads that share out one loop at a time. */
#ifndef OSD_BASE_WORKERS_H
#define OSD_BASE_WORKERS_H

#include "base/common.h"

#include <pthread.h>

typedef void (*osd_task)(void *job, uint32_t begin, uint32_t end);

typedef struct osd_workers {
    pthread_t *threads;
    uint32_t thread_count;
    pthread_mutex_t lock; /* guards all that follows */
    pthread_cond_t posted, finished;
    bool stopping;
    osd_task task; /* NULL between loops */
    void *job;
    uint32_t next, count, grain, unfinished;
} osd_workers;

/* Starts as many of the threads as the system grants. */
void osd_workers_start(osd_workers *workers, pthread_t *threads, uint32_t thread_count);
void osd_workers_stop(osd_workers *workers);
/* The caller works too. While another loop holds the pool, it works alone. */
void osd_workers_run(osd_workers *workers, uint32_t count, uint32_t grain, osd_task task, void *job);

#endif
