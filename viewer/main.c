#include "app/run.h"
#include "frontends.h"

static osd_status run(app_job *job) {
    const app_view_options *view = &job->options.view;
    if (job->options.backend == APP_REFERENCE)
        return app_fail(&job->error, OSD_ERROR_INPUT, "the reference is not drawn; choose cpu, cuda or vulkan");
    view_app app = {.scale = 1,
                    .camera = {.width = view->size[0] != 0 ? (float)view->size[0] : 1280,
                               .height = view->size[1] != 0 ? (float)view->size[1] : 800}};
    return view->screenshot != NULL || view->benchmark_frames != 0 ? view_run_headless(job, &app)
                                                                   : view_run_window(job, &app);
}

int main(int count, char **arguments) {
    static const app_flag flags[] = {
        APP_RULES,      APP_LIMIT, APP_UV_INTERPOLATION, APP_MACHINE,   APP_METHOD, APP_SCREENSHOT, APP_SIZE,
        APP_LOOK,       APP_CAGE,  APP_FRAMES,           APP_BENCHMARK, APP_SCAN,   APP_HEAT_MAP,   APP_TEXTURE_MAP,
        APP_NORMAL_MAP, APP_GREEN, APP_DISPLACE,         APP_RANGE,     APP_UP,     APP_JSON,       APP_END};
    static const app_command command = {
        "osier-view",
        "[IN] [options]",
        "See a cage's surface, fix its creases and save it. The window lists its keys. Here\n"
        "--backend auto takes the GPU whenever OpenGL runs on it. Without --level, the surface\n"
        "is tessellated for the view, to a quarter of a pixel. --json describes each frame.\n\n"
        "Example: osier-view meshes/mug.obj --level 4",
        APP_OPTIONAL_FILE,
        flags,
        run,
        .roles = {"cage"}};
    return (int)app_main(&command, count - 1, arguments + 1);
}
