/* The words of the status line. */
#include "input.h"

#define NAVIGATION "Alt+drag, middle\torbit\nright drag\tpan\nwheel\tzoom\n"
#define TOOL_ENDS "Enter, click\tkeep\nEsc\tcancel\n"
#define SHARPENING "0-9\ttype a sharpness\nShift+E\tdrag it\n"

const char *view_hints(const view_app *app) {
    if (app->question != VIEW_NOT_ASKING) return "S\tsave\nD\tdiscard\nEsc\tcancel\n";
    if (app->tool.kind == VIEW_MOVING) return "X, Y, Z\talong an axis\n0-9\ttype a distance\n" TOOL_ENDS;
    if (app->tool.kind == VIEW_SHARPENING)
        return app->tool.follows_pointer ? "left, right\tsofter, sharper\n0-9\ttype it\n" TOOL_ENDS
                                         : "0-9\ttype it; 10 is infinite\nBackspace\tcorrect\n" TOOL_ENDS;
    if (!view_has_cage(app)) return "Esc\tcancel\n" NAVIGATION;
    if (app->pointer.gesture == VIEW_BOX) return "release\tselect\nEsc\tcancel\n";
    if (app->seconds > 0)
        return "Space\tplay, pause\nShift+Space\trest, to edit\ndrag\torbit\nright drag\tpan\nwheel\tzoom\n";
    if (!app->shows_cage)
        return "Tab\tedit the cage\ndrag\torbit\nright drag\tpan\nwheel\tzoom\nZ\tlook\nSpace\tplay\n";
    if (view_cage_of(app)->selected_counts[app->mode] == 0)
        return "click, drag\tselect\ndouble click\tloop\n" NAVIGATION
               "1, 2, 3\tvertices, edges, faces\nTab\thide the cage\n";
    if (app->mode == VIEW_FACE)
        return "H\thole\n" SHARPENING
               "G\tmove\nShift+G\tspread by angle\nShift, Ctrl\tadd, remove\nF\tframe\nEsc\tnone\n";
    return SHARPENING "G\tmove\nL, R\tloops, rings\nShift, Ctrl\tadd, remove\nF\tframe\nEsc\tnone\nF9-F11\tmode\n";
}

void view_describe_state(const view_app *app, char *out, size_t room) {
    static const char *const names[VIEW_ELEMENTS][2] = {{"vertex", "vertices"}, {"edge", "edges"}, {"face", "faces"}};
    static const char *const axes[] = {" along x", " along y", " along z"};
    const view_tool *tool = &app->tool;
    float range[2];
    char typed[32], detail[64];
    out[0] = '\0';
    if (app->document == NULL || !view_selected_tags(app, view_sharpened_kind(app), range)) return;
    const uint32_t count = view_cage_of(app)->selected_counts[app->mode];
    snprintf(typed, sizeof typed, "%.4g", (double)tool->value);
    if (tool->typed[0] != '\0') snprintf(typed, sizeof typed, "%s|", tool->typed);
    if (tool->kind == VIEW_MOVING)
        snprintf(detail, sizeof detail, "moved by %s%s", typed,
                 tool->axis != OSD_NONE   ? axes[tool->axis]
                 : tool->typed[0] != '\0' ? axes[0]
                                          : "");
    else if (tool->kind == VIEW_SHARPENING)
        snprintf(detail, sizeof detail, "sharpness %s", typed);
    else if (range[0] != range[1])
        snprintf(detail, sizeof detail, "sharpness %.3g to %.3g", (double)range[0], (double)range[1]);
    else
        snprintf(detail, sizeof detail, "sharpness %.3g%s", (double)range[0],
                 range[0] >= OSD_SHARP ? " (infinite)" : "");
    snprintf(out, room, "%u %s, %s", count, names[app->mode][count != 1], detail);
}
