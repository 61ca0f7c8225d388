#include "tool.h"

#include <math.h>

#define POINTS_FOR_SHARPNESS 40.0f /* of a drag, for a change of 1 */
#define SHARPNESS_STEPS 20.0f      /* in 1, when it is dragged */

void view_tool_start(view_app *app, view_tool_kind kind, bool follows_pointer) {
    const view_cage *c = view_cage_of(app);
    const view_bounds bounds = view_bounds_of(&c->mesh, c->values, c->selected[VIEW_VERTEX]);
    float range[2];
    view_selected_tags(app, view_sharpened_kind(app), range);
    app->tool = (view_tool){kind,
                            OSD_NONE,
                            "",
                            follows_pointer,
                            {app->pointer.at[0], app->pointer.at[1]},
                            {bounds.centre[0], bounds.centre[1], bounds.centre[2]},
                            range[1],
                            kind == VIEW_SHARPENING ? range[1] : 0};
    app->hovered = OSD_NONE;
    view_say(app, false, "%s", "");
}

/* The distance along the axis that brings the centre nearest to following the pointer. An axis that points at the eye
 * has no direction in the picture, so then it does not move. */
static float distance_along_axis(const view_app *app, float dx, float dy) {
    const view_tool *t = &app->tool;
    float right[3], down[3];
    view_camera_shift(&app->camera, t->centre, 1, 0, right), view_camera_shift(&app->camera, t->centre, 0, 1, down);
    const float pixel = hypotf(hypotf(right[0], right[1]), right[2]), x = right[t->axis] / pixel,
                y = down[t->axis] / pixel;
    return x * x + y * y > 1e-3f ? pixel * (dx * x + dy * y) / (x * x + y * y) : 0;
}

/* From where the vertices were, so that a long drag gathers no rounding. A typed distance is along x, unless an axis is
 * chosen. */
static void move(view_app *app, float dx, float dy) {
    view_tool *t = &app->tool;
    view_cage *c = view_cage_of(app);
    float shift[3] = {0, 0, 0};
    if (t->typed[0] != '\0')
        t->value = shift[t->axis != OSD_NONE ? t->axis : 0] = strtof(t->typed, NULL);
    else if (t->axis != OSD_NONE)
        t->value = shift[t->axis] = distance_along_axis(app, dx, dy);
    else
        view_camera_shift(&app->camera, t->centre, dx, dy, shift),
            t->value = hypotf(hypotf(shift[0], shift[1]), shift[2]);
    for (size_t i = 0; i < 3 * (size_t)c->mesh.vertex_count; ++i)
        if (c->selected[VIEW_VERTEX][i / 3]) c->values[i] = c->history.settled[i] + shift[i % 3];
    view_cage_changed(app, false);
}

static void restore(view_app *app) {
    view_cage *c = view_cage_of(app);
    const size_t size = c->value_count * sizeof(float);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c): it is the bits that go back
    if (memcmp(c->values, c->history.settled, size) == 0) return;
    memcpy(c->values, c->history.settled, size);
    view_cage_changed(app, app->tool.kind == VIEW_SHARPENING);
}

/* Until something is typed or dragged, each element keeps its own sharpness. */
static void sharpen(view_app *app, float dx) {
    view_tool *t = &app->tool;
    const float steps = t->follows_pointer ? roundf(dx / app->scale / POINTS_FOR_SHARPNESS * SHARPNESS_STEPS) : 0;
    t->value =
        t->typed[0] != '\0' ? strtof(t->typed, NULL) : (roundf(t->start * SHARPNESS_STEPS) + steps) / SHARPNESS_STEPS;
    t->value = fminf(fmaxf(t->value, 0), OSD_SHARP);
    if (t->typed[0] != '\0' || steps != 0)
        view_set_tags(app, view_sharpened_kind(app), t->value);
    else
        restore(app), t->value = t->start;
}

static void apply(view_app *app) {
    const float dx = app->pointer.at[0] - app->tool.from[0], dy = app->pointer.at[1] - app->tool.from[1];
    if (app->tool.kind == VIEW_MOVING)
        move(app, dx, dy);
    else
        sharpen(app, dx);
}

void view_tool_follow(view_app *app) {
    if (app->tool.follows_pointer && app->tool.typed[0] == '\0') apply(app);
}

void view_tool_type(view_app *app, char character) {
    char *typed = app->tool.typed;
    const size_t length = strlen(typed);
    if (character == '\b') {
        typed[length - (length != 0)] = '\0';
    } else if (length + 1 < sizeof app->tool.typed && (character != '.' || strchr(typed, '.') == NULL) &&
               (character != '-' || (length == 0 && app->tool.kind == VIEW_MOVING))) {
        typed[length] = character, typed[length + 1] = '\0';
    }
    apply(app);
}

void view_tool_constrain(view_app *app, uint32_t axis) {
    if (app->tool.kind != VIEW_MOVING) return;
    app->tool.axis = app->tool.axis == axis ? OSD_NONE : axis;
    apply(app);
}

void view_tool_end(view_app *app, bool keeps) {
    if (app->tool.kind == VIEW_NO_TOOL) return;
    if (keeps)
        view_finish_edit(app);
    else
        restore(app);
    app->tool.kind = VIEW_NO_TOOL;
}
