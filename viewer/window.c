/* The window and its loop, which draws only while something changes. */
#include "frontends.h"
#include "trace.h"
#include "ui/tool.h"
#include "ui/widgets.h"

#include <GL/glew.h>

#include <GLFW/glfw3.h>
#include <math.h>

#define WATCH_SECONDS 0.25   /* between looks at the file and the dialog */
#define PROGRESS_SECONDS 0.1 /* between the frames that show a job's progress */
#define GRACE_SECONDS 0.008  /* that a frame waits for a job, so that a quick surface keeps up with its cage */

enum {
    SETTLING_FRAMES = 3, /* that the widgets need after a click */
    MOST_CLICKS = 32
};

typedef struct session {
    view_app *app;
    GLFWwindow *window, *worker_window; /* the second is hidden, and only has the worker's context */
    /* The widgets see one state of the button in each frame, so its changes wait here. */
    view_widget_input clicks[MOST_CLICKS];
    uint32_t click_count;
    bool is_on_widget; /* the left button is down, since a press on one */
    float wheel;
    float pixels_for_unit;            /* of the pointer's position */
    double listened, listening_since; /* seconds in earlier waits for events, and the start of this one */
    uint32_t frames_due;
    double drawn_at, watched_at, posed_at;
    char title[400];
} session;

static void ask_for_frames(session *s, uint32_t count) {
    s->frames_due = count > s->frames_due ? count : s->frames_due;
}

static session *wake(GLFWwindow *window) {
    session *s = glfwGetWindowUserPointer(window);
    ask_for_frames(s, 1);
    return s;
}

/* ---- Events ---- */

static void on_change(GLFWwindow *window) { wake(window); }

static void on_close(GLFWwindow *window) {
    view_app *app = wake(window)->app;
    glfwSetWindowShouldClose(window, GLFW_FALSE);
    view_tool_end(app, true), view_quit(app);
}

static void on_pointer(GLFWwindow *window, double x, double y) {
    session *s = wake(window);
    view_point(s->app, (float)x * s->pixels_for_unit, (float)y * s->pixels_for_unit);
}

static void queue_button(session *s, bool is_down) {
    s->click_count -= s->click_count == MOST_CLICKS;
    s->clicks[s->click_count++] = (view_widget_input){{s->app->pointer.at[0], s->app->pointer.at[1]}, is_down, 0};
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers) {
    session *s = wake(window);
    view_app *app = s->app;
    const bool is_press = action == GLFW_PRESS;
    const bool is_covered = app->pointer.gesture == VIEW_NO_GESTURE && view_widgets_cover(app, app->pointer.at);
    if (button == GLFW_MOUSE_BUTTON_LEFT && (is_press ? is_covered : s->is_on_widget)) {
        view_tool_end(app, true);
        s->is_on_widget = is_press;
        queue_button(s, true); /* before a release too, since a slider follows the pointer only while it is held */
        if (!is_press) queue_button(s, false);
    } else if (!is_press) {
        view_release(app, button, s->listened + app_now() - s->listening_since);
    } else if (!is_covered && !s->is_on_widget) {
        view_press(app, button, modifiers);
    }
}

static bool is_held(GLFWwindow *window, int left, int right) {
    return glfwGetKey(window, left) == GLFW_PRESS || glfwGetKey(window, right) == GLFW_PRESS;
}

static void on_wheel(GLFWwindow *window, double across, double up) {
    session *s = wake(window);
    const int modifiers = (is_held(window, GLFW_KEY_LEFT_SHIFT, GLFW_KEY_RIGHT_SHIFT) ? GLFW_MOD_SHIFT : 0) |
                          (is_held(window, GLFW_KEY_LEFT_CONTROL, GLFW_KEY_RIGHT_CONTROL) ? GLFW_MOD_CONTROL : 0) |
                          (is_held(window, GLFW_KEY_LEFT_ALT, GLFW_KEY_RIGHT_ALT) ? GLFW_MOD_ALT : 0);
    if (view_widgets_cover(s->app, s->app->pointer.at))
        s->wheel += (float)up, ask_for_frames(s, SETTLING_FRAMES);
    else
        view_scroll(s->app, (float)across, (float)up, modifiers);
}

/* GLFW names keys by their place on a US keyboard, so a letter is looked up in the user's layout. A slider that is held
 * has an edit open, so keys are then ignored. */
static void on_key(GLFWwindow *window, int key, int code, int action, int modifiers) {
    const char *name = key != GLFW_KEY_UNKNOWN ? glfwGetKeyName(key, code) : NULL;
    if (name != NULL && name[0] >= 'a' && name[0] <= 'z' && name[1] == '\0') key = GLFW_KEY_A + (name[0] - 'a');
    if (action == GLFW_RELEASE) return;
    session *s = wake(window);
    if (s->is_on_widget || (key == GLFW_KEY_ESCAPE && view_widgets_escape())) return;
    view_key(s->app, key, modifiers);
}

static int compare_paths(const void *left, const void *right) {
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

static void on_drop(GLFWwindow *window, int count, const char **paths) {
    view_app *app = wake(window)->app;
    qsort(paths, (size_t)count, sizeof *paths, compare_paths);
    if (count > 0 && view_has_cage(app)) view_tool_end(app, true), view_open(app, paths, (uint32_t)count);
}

/* ---- Frames ---- */

static void measure(session *s) {
    int width = 0, height = 0, units = 0;
    glfwGetFramebufferSize(s->window, &width, &height), glfwGetWindowSize(s->window, &units, NULL);
    s->app->camera.width = (float)(width > 0 ? width : 1);
    s->app->camera.height = (float)(height > 0 ? height : 1);
    s->pixels_for_unit = units > 0 ? s->app->camera.width / (float)units : 1;
}

static void on_resize(GLFWwindow *window, int width, int height) {
    (void)width, (void)height;
    measure(wake(window));
}

static void cover(view_app *app) { app->camera.covered = app->shows_panel ? VIEW_PANEL_WIDTH * app->scale : 0; }

static void set_title(session *s) {
    const view_app *app = s->app;
    char title[sizeof s->title], detail[32] = "adaptive";
    if (app->document == NULL) return;
    if (!app->model->settings.adaptive)
        snprintf(detail, sizeof detail, "level %u", app->model->settings.tables.level_count);
    snprintf(title, sizeof title, "%s%.255s (%s) - Osier", view_document_is_edited(app->document) ? "*" : "",
             app->document->path[0] == '\0' ? "cube" : view_file_name(app->document->path), detail);
    if (strcmp(title, s->title) != 0) glfwSetWindowTitle(s->window, memcpy(s->title, title, sizeof title));
}

static void run_widgets(session *s) {
    view_app *app = s->app;
    view_widget_input input = {{app->pointer.at[0], app->pointer.at[1]}, s->is_on_widget, s->wheel};
    if (s->click_count != 0) {
        input = s->clicks[0];
        memmove(s->clicks, s->clicks + 1, --s->click_count * sizeof input);
        ask_for_frames(s, SETTLING_FRAMES);
    }
    s->wheel = 0;
    view_hover(app, view_widgets_cover(app, app->pointer.at));
    if (view_widgets_run(app, input)) ask_for_frames(s, 1);
}

static void draw(const session *s) {
    const view_renderer *r = &s->app->renderer;
    view_render(s->app);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, r->width, r->height, 0, 0, r->width, r->height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_TRUE), glClearColor(0, 0, 0, 1); /* so that no desktop shows through */
    glClear(GL_COLOR_BUFFER_BIT), glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    view_widgets_draw(s->app);
    glfwSwapBuffers(s->window);
}

/* All that happens between events and drawing. */
static void advance(session *s) {
    view_app *app = s->app;
    const double now = app_now();
    cover(app);
    if (now - s->watched_at >= WATCH_SECONDS && !s->is_on_widget) {
        if (view_watch_dialog(app) || view_watch_file(app)) ask_for_frames(s, 1);
        s->watched_at = now;
    }
    /* The cage moves on only once the surface has caught up with it. */
    if (app->playing && app->running == NULL) view_pose(app, app->seconds + fmin(now - s->posed_at, WATCH_SECONDS));
    if (!app->playing || app->running == NULL) s->posed_at = now;
    if (view_run_jobs(app, app->running == NULL ? GRACE_SECONDS : 0)) ask_for_frames(s, 1);
    if (app->running != NULL && now - s->drawn_at >= PROGRESS_SECONDS) ask_for_frames(s, 1);
}

/* Of this thread's processor time, which leaves out its waits. */
static double thread_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Returns how long to wait for an event. `start` is the thread's time before the last events. */
static double step(session *s, double start) {
    view_app *app = s->app;
    advance(s);
    const bool draws = s->frames_due != 0 && !app->quitting;
    if (draws) --s->frames_due, run_widgets(s), cover(app), set_title(s);
    /* So that the worker is busy while this thread draws. */
    if (view_start_jobs(app)) ask_for_frames(s, 1);
    if (draws && app->shows_cage && app->document != NULL) view_update_overlay(app);
    const double before = app_now(), own_seconds = thread_seconds() - start;
    if (draws) {
        draw(s);
        s->drawn_at = app_now();
        const bool is_last = s->frames_due == 0 && app->running == NULL && !app->playing && app->dialog.process == 0;
        if (app->options->json)
            view_trace(app, &(view_frame_times){1000 * own_seconds, 1000 * (s->drawn_at - before), is_last});
    }
    return s->frames_due != 0 || (app->playing && app->running == NULL) ? 0
           : app->running != NULL                                       ? PROGRESS_SECONDS
                                                                        : WATCH_SECONDS;
}

static void loop(session *s) {
    for (double timeout = 0; !s->app->quitting;) {
        const double before = thread_seconds();
        s->listening_since = app_now();
        if (timeout > 0)
            glfwWaitEventsTimeout(timeout);
        else
            glfwPollEvents();
        s->listened += app_now() - s->listening_since;
        timeout = step(s, before);
    }
}

/* ---- Starting ---- */

static void set_worker_context(void *user, bool is_current) {
    glfwMakeContextCurrent(is_current ? ((const session *)user)->worker_window : NULL);
}

static void wake_loop(void *user) {
    (void)user;
    glfwPostEmptyEvent();
}

static osd_status run(app_job *job, session *s) {
    view_app *app = s->app;
    glfwMakeContextCurrent(s->window);
    glfwSwapInterval(1);
    glfwGetWindowContentScale(s->window, &app->scale, NULL);
    app->has_window = app->shows_cage = app->shows_panel = true;
    measure(s), cover(app);
    APP_TRY(view_renderer_create(&app->renderer, &job->error));
    glfwSetWindowUserPointer(s->window, s);
    glfwSetWindowRefreshCallback(s->window, on_change);
    glfwSetFramebufferSizeCallback(s->window, on_resize);
    glfwSetWindowCloseCallback(s->window, on_close);
    glfwSetCursorPosCallback(s->window, on_pointer);
    glfwSetMouseButtonCallback(s->window, on_button);
    glfwSetScrollCallback(s->window, on_wheel);
    glfwSetKeyCallback(s->window, on_key);
    glfwSetDropCallback(s->window, on_drop);
    const osd_status status = view_start(app, job, (view_worker_hooks){set_worker_context, wake_loop, s});
    view_widgets_open(app->scale);
    if (status == OSD_OK) loop(s);
    view_widgets_close();
    view_stop(app);
    return status;
}

osd_status view_run_window(app_job *job, view_app *app) {
    session s = {.app = app, .frames_due = 1, .listened = 1};
    if (glfwInit()) {
        glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
        glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
        glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
        glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
        s.window = glfwCreateWindow((int)app->camera.width, (int)app->camera.height, "Osier", NULL, NULL);
        glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
        if (s.window != NULL) s.worker_window = glfwCreateWindow(1, 1, "", NULL, s.window);
    }
    const char *cause = NULL;
    glfwGetError(&cause);
    const osd_status status = s.worker_window != NULL ? run(job, &s)
                                                      : app_fail(&job->error, OSD_ERROR_UNAVAILABLE,
                                                                 "cannot open a window (%s); --screenshot needs none",
                                                                 cause != NULL ? cause : "no reason given");
    glfwTerminate();
    return status;
}
