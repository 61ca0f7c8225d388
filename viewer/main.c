#include "frontends.h"

static osd_status run(cli_job *job) {
    const cli_view_options *view = &job->options.view;
    if (job->options.backend == CLI_REFERENCE)
        return cli_fail(&job->error, OSD_ERROR_INPUT, "the reference is not drawn; choose cpu or cuda");
    view_app app = {.scale = 1,
                    .camera = {.width = view->size[0] != 0 ? (float)view->size[0] : 1280,
                               .height = view->size[1] != 0 ? (float)view->size[1] : 800}};
    return view->screenshot != NULL || view->benchmark_frames != 0 ? view_run_headless(job, &app)
                                                                   : view_run_window(job, &app);
}

int main(int count, char **arguments) {
    static const cli_flag flags[] = {
        CLI_RULES,      CLI_LIMIT, CLI_UV_INTERPOLATION, CLI_MACHINE,   CLI_METHOD, CLI_SCREENSHOT, CLI_SIZE,
        CLI_LOOK,       CLI_CAGE,  CLI_FRAMES,           CLI_BENCHMARK, CLI_SCAN,   CLI_HEAT_MAP,   CLI_TEXTURE_MAP,
        CLI_NORMAL_MAP, CLI_GREEN, CLI_DISPLACE,         CLI_RANGE,     CLI_END};
    static const cli_command command = {
        "osier-view",
        "[IN] [options]",
        "Turn, edit and animate a cage's surface. The window lists its keys. Here --backend\n"
        "auto takes the GPU whenever OpenGL runs on it.\n\n"
        "Example: osier-view meshes/mug.obj --level 4",
        CLI_OPTIONAL_FILE,
        flags,
        run};
    return (int)cli_main(&command, count - 1, arguments + 1);
}
