#include "commands.h"

#include "../cage/selection.h"
#include "tool.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <math.h>

// NOLINTBEGIN(misc-unused-parameters): every command has the one signature
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* ---- Files and edits ---- */

static void choose_file(view_app *app, int purpose) { view_choose_file(app, (view_purpose)purpose); }
static void save(view_app *app, int unused) { view_save(app); }
static void quit(view_app *app, int unused) { view_quit(app); }
static void undo(view_app *app, int redo) { view_undo(app, redo != 0); }
static void start_tool(view_app *app, int kind) { view_tool_start(app, (view_tool_kind)kind, true); }

static void export_as_shown(view_app *app, int unused) {
    view_choose_file(app, app->settings.adaptive ? VIEW_TO_EXPORT_ADAPTIVE : VIEW_TO_EXPORT_LEVEL);
}

static void step_sharpness(view_app *app, int halves) {
    float range[2];
    if (!view_selected_tags(app, view_sharpened_kind(app), range)) return;
    view_set_tags(app, view_sharpened_kind(app), range[1] + 0.5f * (float)halves);
    view_finish_edit(app);
}

static void toggle_holes(view_app *app, int unused) {
    float range[2];
    view_selected_tags(app, VIEW_FACE, range);
    view_set_tags(app, VIEW_FACE, range[0] == 0);
    view_finish_edit(app);
}

enum { CREASE, WELD, QUADS };

static void prepare(view_app *app, int what) {
    view_prepare(app, &(osd_prepare_desc){sizeof(osd_prepare_desc), what == WELD ? OSD_WELD_ON : OSD_WELD_OFF,
                                          what == CREASE ? app->angle_degrees : 0, .quads = what == QUADS});
}

/* ---- Selecting ---- */

enum { ALL, NONE, INVERSE, LOOPS, RINGS, BY_ANGLE };

static void change_selection(view_app *app, int how) {
    view_cage *c = view_cage_of(app);
    bool had_memory = true;
    if (how == ALL || how == NONE) view_select_all(c, app->mode, how == ALL);
    if (how == INVERSE) view_select_inverse(c, app->mode);
    if (how == LOOPS || how == RINGS) had_memory = view_select_through_edges(c, app->mode, how == RINGS);
    if (how == BY_ANGLE) had_memory = view_select_by_angle(c, app->mode, app->angle_degrees);
    if (!had_memory) view_say(app, true, "out of memory");
    view_selection_changed(app);
}

static void set_mode(view_app *app, int mode) { view_set_mode(app, (view_element)mode); }
static bool is_mode(const view_app *app, int mode) { return app->mode == (view_element)mode; }

/* ---- The view ---- */

/* A switch is named by its place in the app. */
#define SWITCH(member) toggle, (int)offsetof(view_app, member), is_switched_on

static void toggle(view_app *app, int offset) { *((bool *)app + offset) ^= true; }
static bool is_switched_on(const view_app *app, int offset) { return *((const bool *)app + offset); }

static void frame(view_app *app, int all) { (all != 0 ? view_frame_all : view_frame_selection)(app); }

enum { FRONT, RIGHT, BACK, LEFT, TOP, BOTTOM };

static void look_from(view_app *app, int side) {
    app->camera.yaw = side < TOP ? (float)M_PI_2 * (float)side : 0;
    app->camera.pitch = side < TOP ? 0 : (float)(side == TOP ? M_PI_2 : -M_PI_2);
    if (!app->camera.is_orthographic) app->camera.is_orthographic = app->returns_to_perspective = true;
}

static void toggle_orthographic(view_app *app, int unused) {
    app->camera.is_orthographic = !app->camera.is_orthographic, app->returns_to_perspective = false;
}

static bool is_orthographic(const view_app *app, int unused) { return app->camera.is_orthographic; }
static void step_look(view_app *app, int step) {
    app->look = (app_look)(((int)app->look + APP_LOOKS + step) % APP_LOOKS);
}
static void set_look(view_app *app, int look) { app->look = app->look == (app_look)look ? APP_SHADED : (app_look)look; }
static bool is_look(const view_app *app, int look) { return app->look == (app_look)look; }
static void rest(view_app *app, int unused) { app->playing = false, view_pose(app, 0); }

/* ---- The surface ---- */

enum { ADAPTIVE, LIMIT, DISPLACED };

static void toggle_setting(view_app *app, int which) {
    view_settings s = app->settings;
    s.adaptive ^= which == ADAPTIVE, s.tables.limit ^= which == LIMIT, s.displaces ^= which == DISPLACED;
    view_apply(app, &s);
}

static bool is_setting(const view_app *app, int which) {
    const view_settings *s = &app->settings;
    return which == ADAPTIVE ? s->adaptive : which == LIMIT ? s->tables.limit != 0 : s->displaces;
}

static void set_level(view_app *app, int level) {
    view_settings s = app->settings;
    s.tables.level_count = level > 0 ? (uint32_t)level : 0, s.adaptive = false;
    view_apply(app, &s);
}

static bool is_level(const view_app *app, int level) {
    return !app->settings.adaptive && app->settings.tables.level_count == (uint32_t)level;
}

static void step_level(view_app *app, int step) { set_level(app, (int)app->settings.tables.level_count + step); }

/* ---- Scans ---- */

static void align(view_app *app, int unused) { view_align(app); }
static void fit(view_app *app, int unused) { view_fit(app); }

static void remove_scan(view_app *app, int unused) { view_remove_scan(app); }

// NOLINTEND(misc-unused-parameters)

#define KEY(name) GLFW_KEY_##name
enum { CTRL = GLFW_MOD_CONTROL, SHIFT = GLFW_MOD_SHIFT, ALT = GLFW_MOD_ALT };

// clang-format off
const view_command view_commands[] = {
    {VIEW_FILE_MENU, "Open...", {{KEY(O), CTRL}}, VIEW_NEEDS_CAGE, choose_file, VIEW_TO_OPEN, NULL},
    {VIEW_FILE_MENU, "-Save", {{KEY(S), CTRL}}, VIEW_NEEDS_CAGE, save, 0, NULL},
    {VIEW_FILE_MENU, "Save as...", {{KEY(S), CTRL | SHIFT}}, VIEW_NEEDS_CAGE, choose_file, VIEW_TO_SAVE, NULL},
    {VIEW_FILE_MENU, "-Export as shown...", {{KEY(E), CTRL}}, VIEW_NEEDS_CAGE, export_as_shown, 0, NULL},
    {VIEW_FILE_MENU, "Export at the level...", {{0, 0}}, VIEW_NEEDS_CAGE, choose_file, VIEW_TO_EXPORT_LEVEL, NULL},
    {VIEW_FILE_MENU, "Export adaptively...", {{0, 0}}, VIEW_NEEDS_CAGE, choose_file, VIEW_TO_EXPORT_ADAPTIVE, NULL},
    {VIEW_FILE_MENU, "-Quit", {{KEY(Q), CTRL}}, VIEW_NEEDS_NOTHING, quit, 0, NULL},

    {VIEW_EDIT_MENU, "Undo", {{KEY(Z), CTRL}}, VIEW_NEEDS_CAGE, undo, 0, NULL},
    {VIEW_EDIT_MENU, "Redo", {{KEY(Z), CTRL | SHIFT}, {KEY(Y), CTRL}}, VIEW_NEEDS_CAGE, undo, 1, NULL},
    {VIEW_EDIT_MENU, "-Move", {{KEY(G), 0}, {KEY(W), 0}}, VIEW_NEEDS_VERTICES, start_tool, VIEW_MOVING, NULL},
    {VIEW_EDIT_MENU, "-Drag or type a sharpness", {{KEY(E), SHIFT}}, VIEW_NEEDS_VERTICES, start_tool, VIEW_SHARPENING, NULL},
    {VIEW_EDIT_MENU, "Sharper by 0.5", {{KEY(RIGHT_BRACKET), 0}}, VIEW_NEEDS_VERTICES, step_sharpness, 1, NULL},
    {VIEW_EDIT_MENU, "Softer by 0.5", {{KEY(LEFT_BRACKET), 0}}, VIEW_NEEDS_VERTICES, step_sharpness, -1, NULL},
    {VIEW_EDIT_MENU, "Make or fill holes", {{KEY(H), 0}}, VIEW_NEEDS_FACES, toggle_holes, 0, NULL},
    {VIEW_EDIT_MENU, "-Crease by angle", {{KEY(E), ALT}}, VIEW_NEEDS_CAGE, prepare, CREASE, NULL},
    {VIEW_EDIT_MENU, "Weld", {{KEY(M), 0}}, VIEW_NEEDS_CAGE, prepare, WELD, NULL},
    {VIEW_EDIT_MENU, "Find quads", {{KEY(J), ALT}}, VIEW_NEEDS_CAGE, prepare, QUADS, NULL},

    {VIEW_SELECT_MENU, "Vertices", {{KEY(F9), 0}, {KEY(1), 0}}, VIEW_NEEDS_CAGE, set_mode, VIEW_VERTEX, is_mode},
    {VIEW_SELECT_MENU, "Edges", {{KEY(F10), 0}, {KEY(2), 0}}, VIEW_NEEDS_CAGE, set_mode, VIEW_EDGE, is_mode},
    {VIEW_SELECT_MENU, "Faces", {{KEY(F11), 0}, {KEY(3), 0}}, VIEW_NEEDS_CAGE, set_mode, VIEW_FACE, is_mode},
    {VIEW_SELECT_MENU, "-All", {{KEY(A), 0}, {KEY(A), CTRL}}, VIEW_NEEDS_EDITING, change_selection, ALL, NULL},
    {VIEW_SELECT_MENU, "None", {{KEY(A), ALT}, {KEY(ESCAPE), 0}}, VIEW_NEEDS_EDITING, change_selection, NONE, NULL},
    {VIEW_SELECT_MENU, "Invert", {{KEY(I), CTRL}}, VIEW_NEEDS_EDITING, change_selection, INVERSE, NULL},
    {VIEW_SELECT_MENU, "-Loops", {{KEY(L), 0}}, VIEW_NEEDS_EDGES, change_selection, LOOPS, NULL},
    {VIEW_SELECT_MENU, "Rings", {{KEY(R), 0}}, VIEW_NEEDS_EDGES, change_selection, RINGS, NULL},
    {VIEW_SELECT_MENU, "By angle", {{KEY(G), SHIFT}}, VIEW_NEEDS_EDITING, change_selection, BY_ANGLE, NULL},
    {VIEW_SELECT_MENU, "-X-ray", {{KEY(Z), ALT}}, VIEW_NEEDS_NOTHING, SWITCH(sees_through)},

    {VIEW_VIEW_MENU, "Frame the selection", {{KEY(F), 0}, {KEY(KP_DECIMAL), 0}}, VIEW_NEEDS_MODEL, frame, 0, NULL},
    {VIEW_VIEW_MENU, "Frame all", {{KEY(HOME), 0}, {KEY(F), SHIFT}}, VIEW_NEEDS_MODEL, frame, 1, NULL},
    {VIEW_VIEW_MENU, "-Front", {{KEY(KP_1), 0}, {KEY(1), ALT}}, VIEW_NEEDS_NOTHING, look_from, FRONT, NULL},
    {VIEW_VIEW_MENU, "Right", {{KEY(KP_3), 0}, {KEY(3), ALT}}, VIEW_NEEDS_NOTHING, look_from, RIGHT, NULL},
    {VIEW_VIEW_MENU, "Top", {{KEY(KP_7), 0}, {KEY(7), ALT}}, VIEW_NEEDS_NOTHING, look_from, TOP, NULL},
    {VIEW_VIEW_MENU, "Back", {{KEY(KP_1), CTRL}}, VIEW_NEEDS_NOTHING, look_from, BACK, NULL},
    {VIEW_VIEW_MENU, "Left", {{KEY(KP_3), CTRL}}, VIEW_NEEDS_NOTHING, look_from, LEFT, NULL},
    {VIEW_VIEW_MENU, "Bottom", {{KEY(KP_7), CTRL}}, VIEW_NEEDS_NOTHING, look_from, BOTTOM, NULL},
    {VIEW_VIEW_MENU, "Orthographic", {{KEY(KP_5), 0}, {KEY(5), ALT}}, VIEW_NEEDS_NOTHING, toggle_orthographic, 0, is_orthographic},
    {VIEW_VIEW_MENU, "Z is up", {{KEY(U), 0}}, VIEW_NEEDS_NOTHING, SWITCH(camera.has_z_up)},
    {VIEW_VIEW_MENU, "-Cage", {{KEY(TAB), 0}, {KEY(C), 0}}, VIEW_NEEDS_NOTHING, SWITCH(shows_cage)},
    {VIEW_VIEW_MENU, "Panel", {{KEY(N), 0}}, VIEW_NEEDS_NOTHING, SWITCH(shows_panel)},
    {VIEW_VIEW_MENU, "-Play", {{KEY(SPACE), 0}}, VIEW_NEEDS_CAGE, SWITCH(playing)},
    {VIEW_VIEW_MENU, "Back to rest", {{KEY(SPACE), SHIFT}}, VIEW_NEEDS_MODEL, rest, 0, NULL},

    {VIEW_SURFACE_MENU, "Next look", {{KEY(Z), 0}}, VIEW_NEEDS_NOTHING, step_look, 1, NULL},
    {VIEW_SURFACE_MENU, "Last look", {{KEY(Z), SHIFT}}, VIEW_NEEDS_NOTHING, step_look, -1, NULL},
    {VIEW_SURFACE_MENU, "Zebra stripes", {{KEY(B), 0}}, VIEW_NEEDS_NOTHING, set_look, APP_ZEBRA, is_look},
    {VIEW_SURFACE_MENU, "Curvature", {{KEY(K), 0}}, VIEW_NEEDS_NOTHING, set_look, APP_CURVATURE, is_look},
    {VIEW_SURFACE_MENU, "-Adaptive", {{KEY(V), 0}}, VIEW_NEEDS_CAGE, toggle_setting, ADAPTIVE, is_setting},
    {VIEW_SURFACE_MENU, "Level up", {{KEY(EQUAL), 0}, {KEY(KP_ADD), 0}}, VIEW_NEEDS_CAGE, step_level, 1, NULL},
    {VIEW_SURFACE_MENU, "Level down", {{KEY(MINUS), 0}, {KEY(KP_SUBTRACT), 0}}, VIEW_NEEDS_CAGE, step_level, -1, NULL},
    {VIEW_SURFACE_MENU, "Level 0", {{KEY(0), CTRL}}, VIEW_NEEDS_CAGE, set_level, 0, is_level},
    {VIEW_SURFACE_MENU, "Level 1", {{KEY(1), CTRL}}, VIEW_NEEDS_CAGE, set_level, 1, is_level},
    {VIEW_SURFACE_MENU, "Level 2", {{KEY(2), CTRL}}, VIEW_NEEDS_CAGE, set_level, 2, is_level},
    {VIEW_SURFACE_MENU, "Level 3", {{KEY(3), CTRL}}, VIEW_NEEDS_CAGE, set_level, 3, is_level},
    {VIEW_SURFACE_MENU, "Level 4", {{KEY(4), CTRL}}, VIEW_NEEDS_CAGE, set_level, 4, is_level},
    {VIEW_SURFACE_MENU, "Level 5", {{KEY(5), CTRL}}, VIEW_NEEDS_CAGE, set_level, 5, is_level},
    {VIEW_SURFACE_MENU, "On the limit", {{KEY(L), SHIFT}}, VIEW_NEEDS_CAGE, toggle_setting, LIMIT, is_setting},
    {VIEW_SURFACE_MENU, "-Normal maps", {{KEY(N), SHIFT}}, VIEW_NEEDS_NOTHING, SWITCH(maps.shows_normals)},
    {VIEW_SURFACE_MENU, "Displacement", {{KEY(P), 0}}, VIEW_NEEDS_HEIGHTS, toggle_setting, DISPLACED, is_setting},

    {VIEW_SCAN_MENU, "Open a scan...", {{KEY(O), CTRL | SHIFT}}, VIEW_NEEDS_CAGE, choose_file, VIEW_TO_OPEN_SCAN, NULL},
    {VIEW_SCAN_MENU, "Dropped files are scans", {{0, 0}}, VIEW_NEEDS_NOTHING, SWITCH(drops_scans)},
    {VIEW_SCAN_MENU, "Remove the scan", {{0, 0}}, VIEW_NEEDS_SCAN, remove_scan, 0, NULL},
    {VIEW_SCAN_MENU, "-Align it to the surface", {{KEY(T), SHIFT}}, VIEW_NEEDS_SCAN, align, 0, NULL},
    {VIEW_SCAN_MENU, "Fit the cage to it", {{KEY(T), 0}}, VIEW_NEEDS_SCAN, fit, 0, NULL},
    {VIEW_SCAN_MENU, "Heat map", {{KEY(D), 0}}, VIEW_NEEDS_SCAN, SWITCH(scan.heat_map)},
    {VIEW_SCAN_MENU, "-Bake a normal map...", {{KEY(B), CTRL}}, VIEW_NEEDS_SCAN, choose_file, VIEW_TO_BAKE_NORMALS, NULL},
    {VIEW_SCAN_MENU, "Bake a displacement map...", {{KEY(B), CTRL | SHIFT}}, VIEW_NEEDS_SCAN, choose_file, VIEW_TO_BAKE_HEIGHTS, NULL}};
// clang-format on

const size_t view_command_count = VIEW_COUNT_OF(view_commands);

bool view_command_is_offered(const view_app *app, const view_command *command) {
    switch (command->need) {
    case VIEW_NEEDS_NOTHING: return true;
    case VIEW_NEEDS_MODEL: return app->model != NULL;
    case VIEW_NEEDS_CAGE: return view_has_cage(app);
    case VIEW_NEEDS_EDITING: return view_can_edit(app);
    case VIEW_NEEDS_SCAN: return view_has_cage(app) && app->scan.scan != NULL;
    case VIEW_NEEDS_HEIGHTS: return view_has_cage(app) && app->maps.heights != NULL;
    default: return view_can_edit(app) && view_cage_of(app)->selected_counts[command->need - VIEW_NEEDS_VERTICES] != 0;
    }
}

void view_command_run(view_app *app, const view_command *command) {
    if (!view_command_is_offered(app, command)) return;
    view_say(app, false, "%s", "");
    command->run(app, command->argument);
    app->renderer.is_stale |= command->menu != VIEW_FILE_MENU;
}

const view_command *view_command_for(int key, int modifiers) {
    for (const view_command *c = view_commands; c < view_commands + view_command_count; ++c)
        for (const view_shortcut *s = c->shortcuts; s < c->shortcuts + 2; ++s)
            if (s->key != 0 && s->key == key && s->modifiers == modifiers) return c;
    return NULL;
}

void view_run_labelled(view_app *app, const char *label) {
    for (const view_command *c = view_commands; c < view_commands + view_command_count; ++c)
        if (strcmp(c->label + (c->label[0] == '-'), label) == 0) view_command_run(app, c);
}

/* GLFW numbers printable keys as ASCII does. */
static void name_key(int key, char out[16]) {
    static const struct {
        int key;
        const char *name;
    } names[] = {{KEY(SPACE), "Space"},  {KEY(ESCAPE), "Esc"},        {KEY(TAB), "Tab"},         {KEY(HOME), "Home"},
                 {KEY(KP_ADD), "Pad +"}, {KEY(KP_SUBTRACT), "Pad -"}, {KEY(KP_DECIMAL), "Pad ."}};
    if (key >= KEY(KP_0))
        snprintf(out, 16, "Pad %d", key - KEY(KP_0));
    else if (key >= KEY(F1))
        snprintf(out, 16, "F%d", key - KEY(F1) + 1);
    else
        snprintf(out, 16, "%c", key);
    for (size_t i = 0; i < VIEW_COUNT_OF(names); ++i)
        if (names[i].key == key) snprintf(out, 16, "%s", names[i].name);
}

void view_command_keys(const view_command *command, char *out, size_t room) {
    out[0] = '\0';
    for (const view_shortcut *s = command->shortcuts; s < command->shortcuts + 2 && s->key != 0; ++s) {
        const size_t used = strlen(out);
        char name[16];
        name_key(s->key, name);
        snprintf(out + used, room - used, "%s%s%s%s%s", used != 0 ? ", " : "",
                 (s->modifiers & CTRL) != 0 ? "Ctrl+" : "", (s->modifiers & ALT) != 0 ? "Alt+" : "",
                 (s->modifiers & SHIFT) != 0 ? "Shift+" : "", name);
    }
}
