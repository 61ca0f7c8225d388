#include "input.h"

#include "../cage/selection.h"
#include "commands.h"
#include "tool.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <math.h>

/* In points. */
#define REACH 12.0f       /* for picking */
#define SLACK 3.0f        /* that a click may move */
#define ZOOM_STEP 30.0f   /* of a drag, for one notch of the wheel */
#define SCROLL_STEP 20.0f /* that a notch orbits or pans by */
#define DOUBLE_CLICK_SECONDS 0.4

enum { CTRL = GLFW_MOD_CONTROL, SHIFT = GLFW_MOD_SHIFT, ALT = GLFW_MOD_ALT };

/* ---- Moving about ---- */

/* The middle button is Blender's, and Alt with any button Maya's. Alt with the left takes Shift and Ctrl as the middle
 * does, for a trackpad. */
static view_gesture gesture_for(const view_app *app, int button, int modifiers) {
    const bool alt = (modifiers & ALT) != 0;
    if (button == GLFW_MOUSE_BUTTON_RIGHT) return alt ? VIEW_ZOOM : VIEW_PAN;
    if (button == GLFW_MOUSE_BUTTON_LEFT && !alt && view_can_edit(app)) return VIEW_BOX;
    if ((modifiers & CTRL) != 0) return VIEW_ZOOM;
    return (modifiers & SHIFT) != 0 || (alt && button == GLFW_MOUSE_BUTTON_MIDDLE) ? VIEW_PAN : VIEW_ORBIT;
}

static void find_zoom_point(const view_app *app, float out[3]) {
    const bool is_at_rest = app->document != NULL && app->seconds <= 0;
    view_pick_point(is_at_rest ? view_cage_of(app) : NULL, &app->camera, app->pointer.at, out);
}

static void orbit(view_app *app, float dx, float dy) {
    if (app->returns_to_perspective) app->camera.is_orthographic = app->returns_to_perspective = false;
    view_camera_orbit(&app->camera, dx, dy);
}

/* A wheel zooms. Two fingers on a trackpad scroll both ways, so with Alt they orbit, and with Shift they pan. */
void view_scroll(view_app *app, float across, float up, int modifiers) {
    const float dx = across * SCROLL_STEP * app->scale, dy = up * SCROLL_STEP * app->scale;
    float point[3];
    if (app->tool.kind == VIEW_MOVING || app->pointer.gesture == VIEW_BOX) return;
    if ((modifiers & SHIFT) != 0) {
        view_camera_pan(&app->camera, dx, dy);
    } else if ((modifiers & ALT) != 0 || (fabsf(across) > fabsf(up) && (modifiers & CTRL) == 0)) {
        orbit(app, dx, dy);
    } else {
        find_zoom_point(app, point);
        view_camera_zoom(&app->camera, point, up);
    }
}

void view_press(view_app *app, int button, int modifiers) {
    view_pointer *p = &app->pointer;
    if (p->gesture != VIEW_NO_GESTURE || button > GLFW_MOUSE_BUTTON_MIDDLE) return;
    const view_gesture gesture = gesture_for(app, button, modifiers);
    /* A typed sharpness stays open while the view turns; any other tool has the pointer to itself. */
    if (app->tool.kind != VIEW_NO_TOOL && app->tool.follows_pointer) {
        if (button != GLFW_MOUSE_BUTTON_MIDDLE && (modifiers & ALT) == 0)
            view_tool_end(app, button == GLFW_MOUSE_BUTTON_LEFT);
        return;
    }
    if (gesture == VIEW_BOX) view_tool_end(app, true);
    p->gesture = gesture, p->button = button, p->modifiers = modifiers, p->has_dragged = false;
    memcpy(p->pressed_at, p->at, sizeof p->at);
    if (gesture == VIEW_ZOOM) find_zoom_point(app, p->zoom_point);
}

void view_point(view_app *app, float x, float y) {
    view_pointer *p = &app->pointer;
    const float *from = p->has_dragged ? p->at : p->pressed_at, dx = x - from[0], dy = y - from[1];
    p->at[0] = x, p->at[1] = y;
    if (app->tool.kind != VIEW_NO_TOOL) view_tool_follow(app);
    p->has_dragged = p->has_dragged || hypotf(dx, dy) > SLACK * app->scale;
    if (!p->has_dragged) return;
    if (p->gesture == VIEW_ORBIT) orbit(app, dx, dy);
    if (p->gesture == VIEW_PAN) view_camera_pan(&app->camera, dx, dy);
    if (p->gesture == VIEW_ZOOM) view_camera_zoom(&app->camera, p->zoom_point, (dx + dy) / (ZOOM_STEP * app->scale));
}

/* ---- Selecting ---- */

static bool is_second_click(view_app *app, double time) {
    view_pointer *p = &app->pointer;
    const bool is_second = p->click_time != 0 && time - p->click_time < DOUBLE_CLICK_SECONDS &&
                           hypotf(p->at[0] - p->clicked_at[0], p->at[1] - p->clicked_at[1]) <= SLACK * app->scale;
    p->click_time = is_second ? 0 : time;
    memcpy(p->clicked_at, p->at, sizeof p->at);
    return is_second;
}

/* Shift toggles, Ctrl removes, and the two together add. A second click does the same to the loop. */
static void click(view_app *app, const view_picker *picker, double time) {
    const int held = app->pointer.modifiers & (SHIFT | CTRL);
    const float *at = app->pointer.at, reach = REACH * app->scale;
    view_cage *c = view_cage_of(app);
    bool *chosen = c->selected[app->mode];
    const uint32_t picked = view_pick(picker, app->mode, at, reach);
    if (!is_second_click(app, time)) {
        if (picked != OSD_NONE) chosen[picked] = held == SHIFT ? !chosen[picked] : held != CTRL;
        return;
    }
    const uint32_t edge = app->mode == VIEW_FACE && picked != OSD_NONE ? view_pick_side(picker, picked, at)
                                                                       : view_pick(picker, VIEW_EDGE, at, reach);
    const bool selects = held == SHIFT && picked != OSD_NONE ? chosen[picked] : held != CTRL;
    if (edge != OSD_NONE) view_select_loop(c, app->mode, edge, selects);
    if (picked != OSD_NONE) chosen[picked] = selects;
}

void view_release(view_app *app, int button, double time) {
    view_pointer *p = &app->pointer;
    if (button != p->button) return;
    const view_picker *picker = p->gesture == VIEW_BOX ? view_picker_of(app) : NULL;
    const int held = p->modifiers & (SHIFT | CTRL);
    p->gesture = VIEW_NO_GESTURE;
    if (picker == NULL) return;
    if (held == 0) view_select_all(view_cage_of(app), app->mode, false);
    if (p->has_dragged)
        view_pick_box(picker, app->mode, p->pressed_at, p->at, held != CTRL, view_cage_of(app)->selected[app->mode]);
    else
        click(app, picker, time);
    view_selection_changed(app);
    view_say(app, false, "%s", "");
}

void view_hover(view_app *app, bool is_covered) {
    const bool is_free = !is_covered && app->pointer.gesture == VIEW_NO_GESTURE && app->tool.kind == VIEW_NO_TOOL;
    const view_picker *picker = is_free ? view_picker_of(app) : NULL;
    app->hovered = picker != NULL ? view_pick(picker, app->mode, app->pointer.at, REACH * app->scale) : OSD_NONE;
}

/* ---- Keys ---- */

/* What a key adds to a number, or 0. */
static char character_of(int key) {
    if (key >= GLFW_KEY_0 && key <= GLFW_KEY_9) return (char)key;
    if (key >= GLFW_KEY_KP_0 && key <= GLFW_KEY_KP_9) return (char)('0' + key - GLFW_KEY_KP_0);
    if (key == GLFW_KEY_PERIOD || key == GLFW_KEY_COMMA || key == GLFW_KEY_KP_DECIMAL) return '.';
    if (key == GLFW_KEY_MINUS || key == GLFW_KEY_KP_SUBTRACT) return '-';
    return key == GLFW_KEY_BACKSPACE ? '\b' : '\0';
}

/* False if the key is not the tool's. It is then a command's, which confirms the tool first. */
static bool give_to_tool(view_app *app, int key, int modifiers) {
    const bool is_plain = (modifiers & (CTRL | ALT)) == 0;
    if (is_plain && character_of(key) != '\0')
        view_tool_type(app, character_of(key));
    else if (is_plain && key >= GLFW_KEY_X && key <= GLFW_KEY_Z && app->tool.kind == VIEW_MOVING)
        view_tool_constrain(app, (uint32_t)(key - GLFW_KEY_X));
    else if (key == GLFW_KEY_ENTER || key == GLFW_KEY_KP_ENTER || key == GLFW_KEY_ESCAPE)
        view_tool_end(app, key != GLFW_KEY_ESCAPE);
    else
        return false;
    return true;
}

/* Esc cancels what the user started. It leaves a rebuild for an edit alone, since it also clears the selection. */
static bool cancel(view_app *app) {
    if (app->pointer.gesture != VIEW_NO_GESTURE)
        app->pointer.gesture = VIEW_NO_GESTURE;
    else if (view_pending_job(app, VIEW_OUTPUT) != NULL || view_settings_are_pending(app))
        view_cancel_jobs(app);
    else
        return false;
    return true;
}

static bool starts_typing(const view_app *app, int key, int modifiers) {
    return (modifiers & (CTRL | ALT)) == 0 && ((key >= GLFW_KEY_0 && key <= GLFW_KEY_9) || key == GLFW_KEY_PERIOD) &&
           view_can_edit(app) && view_cage_of(app)->selected_counts[app->mode] != 0;
}

void view_key(view_app *app, int key, int modifiers) {
    modifiers = (modifiers & (CTRL | SHIFT | ALT)) | ((modifiers & GLFW_MOD_SUPER) != 0 ? CTRL : 0);
    if (app->question != VIEW_NOT_ASKING) {
        if (key == GLFW_KEY_S || key == GLFW_KEY_D || key == GLFW_KEY_ESCAPE)
            view_answer_question(app, key == GLFW_KEY_S ? VIEW_SAVE : key == GLFW_KEY_D ? VIEW_DISCARD : VIEW_CANCEL);
        return;
    }
    if (app->tool.kind == VIEW_NO_TOOL && starts_typing(app, key, modifiers))
        view_tool_start(app, VIEW_SHARPENING, false);
    if (app->tool.kind != VIEW_NO_TOOL && give_to_tool(app, key, modifiers)) return;
    if (key == GLFW_KEY_ESCAPE && cancel(app)) return;
    const view_command *command = view_command_for(key, modifiers);
    if (command == NULL || app->pointer.gesture != VIEW_NO_GESTURE) return;
    view_tool_end(app, true);
    view_command_run(app, command);
}
