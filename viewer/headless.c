/* Pictures and timings through EGL, with no display. */
#include "draw/render.h"
#include "frontends.h"

#include <GL/glew.h>

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <stb_image_write.h>

enum { MOST_DEVICES = 32, WARM_UP_FRAMES = 3 };

typedef struct contexts {
    EGLDisplay display;
    EGLContext own, worker;
} contexts;

static bool make_current(EGLDisplay display, contexts *out) {
    static const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    if (display == EGL_NO_DISPLAY || !eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API)) return false;
    out->display = display;
    out->own = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    out->worker = eglCreateContext(display, EGL_NO_CONFIG_KHR, out->own, version);
    return out->own != EGL_NO_CONTEXT && out->worker != EGL_NO_CONTEXT &&
           eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, out->own);
}

static void set_worker_context(void *user, bool is_current) {
    const contexts *c = user;
    eglBindAPI(EGL_OPENGL_API);
    eglMakeCurrent(c->display, EGL_NO_SURFACE, EGL_NO_SURFACE, is_current ? c->worker : EGL_NO_CONTEXT);
}

/* The GPU that CUDA is to use comes first, and then any device that works. */
static bool open_display(uint32_t cuda_device, contexts *out) {
    const PFNEGLQUERYDEVICESEXTPROC list = (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    const PFNEGLQUERYDEVICEATTRIBEXTPROC ask =
        (PFNEGLQUERYDEVICEATTRIBEXTPROC)eglGetProcAddress("eglQueryDeviceAttribEXT");
    EGLDeviceEXT devices[MOST_DEVICES];
    EGLint count = 0;
    if (list == NULL || ask == NULL || !list(MOST_DEVICES, devices, &count)) count = 0;
    for (EGLint i = 0; i < 2 * count; ++i) {
        EGLAttrib number = -1;
        const bool wanted =
            i >= count || (ask(devices[i], EGL_CUDA_DEVICE_NV, &number) && number == (EGLAttrib)cuda_device);
        if (wanted && make_current(eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i % count], NULL), out))
            return true;
    }
    return make_current(eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL), out);
}

/* Runs jobs until there are none, or one fails. */
static osd_status settle(app_job *job, view_app *app) {
    while (app->failure == OSD_OK && (view_run_jobs(app, 1) || app->running != NULL)) continue;
    return app->failure == OSD_OK ? OSD_OK : app_fail(&job->error, app->failure, "%s", app->message);
}

typedef struct picture_file {
    app_job *job;
    osd_status status;
} picture_file;

/* stb hands over the whole file at once. */
static void write_png(void *user, void *bytes, int size) {
    picture_file *file = user;
    file->status = osd_file_write_bytes(file->job->context, file->job->options.view.screenshot, bytes, (size_t)size,
                                        &file->job->error);
}

static osd_status take_picture(app_job *job, view_app *app) {
    view_render(app);
    const int width = app->renderer.width, height = app->renderer.height;
    uint8_t *pixels = VIEW_NEW(uint8_t, 3 * (size_t)width * (size_t)height);
    picture_file file = {job, view_no_memory(&job->error)};
    if (pixels == NULL) return file.status;
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    stbi_flip_vertically_on_write(1);
    if (glGetError() == GL_NO_ERROR)
        stbi_write_png_to_func(write_png, &file, width, height, 3, pixels, 3 * width);
    else
        file.status =
            app_fail(&job->error, OSD_ERROR_DEVICE, "OpenGL could not draw a picture of %d by %d", width, height);
    free(pixels);
    APP_TRY(file.status);
    app_print_text(stderr, job->options.view.screenshot);
    fprintf(stderr, ": %u faces (%s)\n", view_shown(app)->face_count, app->model->device.how);
    return OSD_OK;
}

/* The second round draws the same buffer unchanged, which shows what drawing alone costs. */
static osd_status time_frames(app_job *job, view_app *app) {
    const uint32_t count = job->options.view.benchmark_frames;
    double map = 0, refine = 0, draw[2] = {0, 0}, whole[2] = {0, 0};
    for (uint32_t round = 0; round < 2; ++round)
        for (uint64_t frame = 0; frame < (uint64_t)count + WARM_UP_FRAMES; ++frame) {
            const double start = app_now(), share = frame < WARM_UP_FRAMES ? 0 : 1.0 / count;
            if (round == 0) view_pose(app, (double)(frame + 1) / 60);
            APP_TRY(settle(job, app));
            app->renderer.is_stale = true, view_render(app);
            map += round == 0 ? share * view_shown(app)->sharing_ms : 0;
            refine += round == 0 ? share * view_shown(app)->refining_ms : 0;
            draw[round] += share * app->renderer.draw_ms;
            whole[round] += share * view_ms_since(start);
        }
    printf("{\"faces\": %u, \"frames_per_second\": %.4g, \"frame_ms\": %.4g, \"map_ms\": %.4g, \"refine_ms\": %.4g, "
           "\"draw_ms\": %.4g, \"unchanged_draw_ms\": %.4g, \"setup_ms\": %.4g, \"how\": ",
           view_shown(app)->face_count, 1000 / whole[0], whole[0], map, refine, draw[0], draw[1], app->model->setup_ms);
    app_print_json(app->model->device.how);
    printf("}\n");
    return OSD_OK;
}

osd_status view_run_headless(app_job *job, view_app *app) {
    const app_view_options *view = &job->options.view;
    contexts c;
    if (!open_display(job->options.device, &c))
        return app_fail(&job->error, OSD_ERROR_UNAVAILABLE,
                        "EGL gives no OpenGL 3.3 context; install a GPU driver, or Mesa");
    app->shows_cage = view->cage;
    app->scale = app->camera.height > 800 ? app->camera.height / 800 : 1;
    APP_TRY(view_renderer_create(&app->renderer, &job->error));
    osd_status status = view_start(app, job, (view_worker_hooks){set_worker_context, NULL, &c});
    if (status == OSD_OK) status = settle(job, app);
    if (status == OSD_OK && view->screenshot != NULL) status = take_picture(job, app);
    if (status == OSD_OK && view->benchmark_frames != 0) status = time_frames(job, app);
    view_stop(app);
    eglMakeCurrent(c.display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglTerminate(c.display);
    return status;
}
