#include "worker.h"

#include <GL/glew.h>
#include <pthread.h>
#include <time.h>

struct view_worker {
    view_worker_hooks hooks;
    pthread_t thread;
    pthread_mutex_t lock; /* over all below */
    pthread_cond_t changed;
    view_job *job; /* NULL once it has ended */
    float progress;
    osd_stage stage; /* that the progress is of */
    bool cancels, stops;
};

static void *work(void *argument) {
    view_worker *w = argument;
    w->hooks.set_current(w->hooks.user, true);
    pthread_mutex_lock(&w->lock);
    while (!w->stops) {
        view_job *job = w->job;
        if (job == NULL) {
            pthread_cond_wait(&w->changed, &w->lock);
            continue;
        }
        pthread_mutex_unlock(&w->lock);
        job->status = job->run(job);
        app_is_interrupted(false);
        glFinish(); /* so that the other context finds its objects complete */
        pthread_mutex_lock(&w->lock);
        w->job = NULL;
        pthread_cond_broadcast(&w->changed);
        if (w->hooks.wake != NULL) w->hooks.wake(w->hooks.user);
    }
    pthread_mutex_unlock(&w->lock);
    w->hooks.set_current(w->hooks.user, false);
    return NULL;
}

view_worker *view_worker_create(view_worker_hooks hooks) {
    view_worker *w = VIEW_NEW(view_worker, 0);
    if (w == NULL) return NULL;
    *w = (view_worker){hooks, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    if (pthread_create(&w->thread, NULL, work, w) == 0) return w;
    free(w);
    return NULL;
}

void view_worker_destroy(view_worker *w) {
    if (w == NULL) return;
    pthread_mutex_lock(&w->lock);
    w->stops = true;
    pthread_cond_broadcast(&w->changed);
    pthread_mutex_unlock(&w->lock);
    pthread_join(w->thread, NULL);
    free(w);
}

void view_worker_start(view_worker *w, view_job *job) {
    job->started = app_now();
    pthread_mutex_lock(&w->lock);
    w->job = job, w->progress = 0, w->stage = OSD_STAGE_READING, w->cancels = false;
    pthread_cond_broadcast(&w->changed);
    pthread_mutex_unlock(&w->lock);
}

bool view_worker_wait(view_worker *w, double seconds) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    const int64_t second = 1000000000, nanoseconds = until.tv_nsec + (int64_t)(seconds * (double)second);
    until.tv_sec += nanoseconds / second, until.tv_nsec = nanoseconds % second;
    pthread_mutex_lock(&w->lock);
    while (w->job != NULL && seconds > 0)
        if (pthread_cond_clockwait(&w->changed, &w->lock, CLOCK_MONOTONIC, &until) != 0) break;
    const bool has_ended = w->job == NULL;
    pthread_mutex_unlock(&w->lock);
    return has_ended;
}

void view_worker_cancel(view_worker *w) {
    pthread_mutex_lock(&w->lock);
    w->cancels = true;
    pthread_mutex_unlock(&w->lock);
}

float view_worker_progress(view_worker *w) {
    pthread_mutex_lock(&w->lock);
    const float progress = w->progress;
    pthread_mutex_unlock(&w->lock);
    return progress;
}

/* A long call on scans makes shorter ones, whose own fractions would make the figure jump. */
int32_t view_worker_report(void *user, osd_stage stage, float fraction) {
    view_worker *w = user;
    if (!pthread_equal(pthread_self(), w->thread)) return 0;
    pthread_mutex_lock(&w->lock);
    if (stage >= OSD_STAGE_WRITING || w->stage < OSD_STAGE_SEARCHING) w->progress = fraction, w->stage = stage;
    const bool cancels = w->cancels;
    pthread_mutex_unlock(&w->lock);
    return app_is_interrupted(stage == OSD_STAGE_WRITING) || cancels;
}

void view_worker_warn(void *user, const char *message) {
    const view_worker *w = user;
    if (!pthread_equal(pthread_self(), w->thread)) return;
    app_meter_warn(&(app_meter){0}, message);
    const size_t used = strlen(w->job->warnings);
    snprintf(w->job->warnings + used, VIEW_WARNING_BYTES - used, "%s\n", message);
}
