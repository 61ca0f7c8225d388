#include "base/workers.h"

/* Small stacks keep many threads affordable under an address-space limit. Tasks do not recurse. */
enum { STACK_BYTES = 1 << 20 };

/* Called with the lock held, and returns with it held. */
static void take_pieces(osd_workers *workers) {
    while (workers->next < workers->count) {
        const uint32_t begin = workers->next, size = osd_min(workers->grain, workers->count - begin);
        const osd_task task = workers->task;
        void *job = workers->job;
        workers->next += size;
        pthread_mutex_unlock(&workers->lock);
        task(job, begin, begin + size);
        pthread_mutex_lock(&workers->lock);
        workers->unfinished -= size;
        if (workers->unfinished == 0) pthread_cond_signal(&workers->finished);
    }
}

static void *work(void *argument) {
    osd_workers *workers = argument;
    pthread_mutex_lock(&workers->lock);
    for (take_pieces(workers); !workers->stopping; take_pieces(workers))
        pthread_cond_wait(&workers->posted, &workers->lock);
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

void osd_workers_start(osd_workers *workers, pthread_t *threads, uint32_t thread_count) {
    *workers = (osd_workers){.threads = threads};
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->posted, NULL);
    pthread_cond_init(&workers->finished, NULL);
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) return;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    while (workers->thread_count < thread_count &&
           pthread_create(&threads[workers->thread_count], &attributes, work, workers) == 0)
        ++workers->thread_count;
    pthread_attr_destroy(&attributes);
}

void osd_workers_stop(osd_workers *workers) {
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    pthread_cond_broadcast(&workers->posted);
    pthread_mutex_unlock(&workers->lock);
    for (uint32_t i = 0; i < workers->thread_count; ++i) pthread_join(workers->threads[i], NULL);
    pthread_cond_destroy(&workers->finished);
    pthread_cond_destroy(&workers->posted);
    pthread_mutex_destroy(&workers->lock);
}

static bool run_shared(osd_workers *workers, uint32_t count, uint32_t grain, osd_task task, void *job) {
    pthread_mutex_lock(&workers->lock);
    const bool idle = workers->task == NULL;
    if (idle) {
        workers->task = task;
        workers->job = job;
        workers->next = 0;
        workers->count = workers->unfinished = count;
        workers->grain = grain;
        pthread_cond_broadcast(&workers->posted);
        take_pieces(workers);
        while (workers->unfinished != 0) pthread_cond_wait(&workers->finished, &workers->lock);
        workers->task = NULL;
    }
    pthread_mutex_unlock(&workers->lock);
    return idle;
}

void osd_workers_run(osd_workers *workers, uint32_t count, uint32_t grain, osd_task task, void *job) {
    if (count > grain && workers->thread_count != 0 && run_shared(workers, count, grain, task, job)) return;
    for (uint32_t begin = 0; begin < count;) {
        const uint32_t end = begin + osd_min(grain, count - begin);
        task(job, begin, end);
        begin = end;
    }
}
