#include "trace.h"

#include "ui/input.h"

static void print_text(const char *key, const char *text) {
    printf(", \"%s\": ", key);
    app_print_json(text);
}

static void print_cage(const view_app *app) {
    enum { MOST_LISTED = 10000 };
    const view_cage *c = view_cage_of(app);
    const uint32_t *found = c->findings.counts;
    printf(
        ", \"faces\": %u, \"findings\": [%u, %u, %u, %u], \"mode\": %u, \"hovered\": %d, \"selected_count\": %u, \"selected\": [",
        view_shown(app)->face_count, found[0], found[1], found[2], found[3], app->mode,
        app->hovered != OSD_NONE ? (int)app->hovered : -1, c->selected_counts[app->mode]);
    for (uint32_t i = 0, count = 0; i < c->topology.counts[app->mode] && count < MOST_LISTED; ++i)
        if (c->selected[app->mode][i]) printf("%s%u", count++ != 0 ? ", " : "", i);
    printf("]");
}

void view_trace(const view_app *app, const view_frame_times *times) {
    const view_matrices matrices = view_camera_matrices(&app->camera);
    char state[128];
    printf(
        "{\"own_ms\": %.3f, \"draw_ms\": %.3f, \"idle\": %s, \"pointer\": [%g, %g], \"seconds\": %g, \"progress\": %g, \"camera\": [",
        times->own_ms, times->draw_ms, times->is_last ? "true" : "false", (double)app->pointer.at[0],
        (double)app->pointer.at[1], app->seconds, app->running != NULL ? (double)view_worker_progress(app->worker) : 0);
    for (size_t i = 0; i < 16; ++i) printf("%s%.9g", i != 0 ? ", " : "", (double)matrices.both[i]);
    printf("]");
    view_describe_state(app, state, sizeof state);
    print_text("job", app->running != NULL ? app->running->name : "");
    print_text("state", state), print_text("hints", view_hints(app));
    print_text("message", app->message), print_text("warnings", app->warnings);
    if (app->document != NULL) print_cage(app);
    printf("}\n");
    fflush(stdout);
}
