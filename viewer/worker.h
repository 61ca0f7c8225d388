/* The thread that does all long work, one job at a time. It has an OpenGL context that shares its buffers and textures
 * with the drawing thread's, so uploads do not hold up a frame either. */
#ifndef OSD_VIEWER_WORKER_H
#define OSD_VIEWER_WORKER_H

#include "common.h"

enum { VIEW_WARNING_BYTES = 8192 };

typedef enum view_job_kind {
    VIEW_UPKEEP,   /* keeps the picture up to date; it gives way to the others */
    VIEW_OUTPUT,   /* works on a copy of the cage, so editing goes on */
    VIEW_EXCLUSIVE /* replaces the cage or its values, so editing waits */
} view_job_kind;

struct view_app;

/* The first member of a struct that holds the job's inputs and results. */
typedef struct view_job {
    const char *name; /* such as "Loading" */
    view_job_kind kind;
    osd_status (*run)(struct view_job *job); /* on the worker; NULL for a job that only waits its turn */
    /* On the drawing thread, whatever the status: takes the results, and frees the rest. The job is then freed. */
    void (*finish)(struct view_job *job, struct view_app *app);
    osd_status status;
    osd_error error;
    char warnings[VIEW_WARNING_BYTES]; /* a line each */
    double started;
    struct view_job *next; /* in the queue */
} view_job;

/* What a front end gives the worker. Both are called on the worker's thread. */
typedef struct view_worker_hooks {
    void (*set_current)(void *user, bool is_current); /* its OpenGL context */
    void (*wake)(void *user);                         /* the drawing thread, since a job has ended; may be NULL */
    void *user;
} view_worker_hooks;

typedef struct view_worker view_worker;

/* NULL if the thread does not start. */
view_worker *view_worker_create(view_worker_hooks hooks);
/* It must be idle. */
void view_worker_destroy(view_worker *worker);
void view_worker_start(view_worker *worker, view_job *job);
/* Whether the job has ended, after waiting up to that long. */
bool view_worker_wait(view_worker *worker, double seconds);
void view_worker_cancel(view_worker *worker);
float view_worker_progress(view_worker *worker);

/* A context's callbacks, whose `user` is the worker. They ignore calls that are made on other threads. */
int32_t view_worker_report(void *user, osd_stage stage, float fraction);
void view_worker_warn(void *user, const char *message);

#endif
