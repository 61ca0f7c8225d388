// What is drawn flat over the scene's picture, so that a moving pointer needs no new one.
#include "widgets.h"

#include <imgui.h>

namespace {

constexpr ImU32 lit = IM_COL32(255, 255, 255, 255), lit_face = IM_COL32(255, 255, 255, 70);
constexpr uint32_t most_labels = 60; // beyond which the values of selected creases would cover each other

// False behind the eye.
bool project(const view_app *app, const float point[3], ImVec2 &out) {
    const view_matrices matrices = view_camera_matrices(&app->camera);
    float spot[3];
    view_project(&app->camera, &matrices, point, spot);
    out = {spot[0], spot[1]};
    return spot[2] > 0;
}

bool project_centre(const view_app *app, view_element kind, uint32_t index, ImVec2 &out) {
    float centre[3];
    view_centre_of(&view_cage_of(app)->topology, view_positions(app), kind, index, centre);
    return project(app, centre, out);
}

// Gives its box.
ImVec4 show_label(ImVec2 at, ImU32 colour, const char *text) {
    const ImVec2 size = ImGui::CalcTextSize(text);
    const float margin = size.y / 5;
    const ImVec4 box = {at.x - margin, at.y - margin / 2, at.x + size.x + margin, at.y + size.y + margin / 2};
    ImGui::GetBackgroundDrawList()->AddRectFilled({box.x, box.y}, {box.z, box.w}, IM_COL32(16, 18, 24, 215), margin);
    ImGui::GetBackgroundDrawList()->AddText(at, colour, text);
    return box;
}

ImVec4 show_sharpness(ImVec2 at, float sharpness) {
    char text[16];
    snprintf(text, sizeof text, "%.3g", static_cast<double>(sharpness));
    return show_label(at, view_crease_colour(sharpness), text);
}

void light_edge(const view_app *app, uint32_t edge) {
    const uint32_t *ends = view_cage_of(app)->topology.edges[edge].ends;
    ImVec2 from, to;
    if (project_centre(app, VIEW_VERTEX, ends[0], from) && project_centre(app, VIEW_VERTEX, ends[1], to))
        ImGui::GetBackgroundDrawList()->AddLine(from, to, lit, 3 * app->scale);
}

void light_face(const view_app *app, uint32_t face) {
    const view_topology &t = view_cage_of(app)->topology;
    const uint32_t first = t.face_starts[face], end = t.face_starts[face + 1], most_corners = 1024;
    ImVector<ImVec2> corners;
    for (uint32_t corner = first; corner < end && end - first <= most_corners; ++corner) {
        light_edge(app, t.corner_edges[corner]);
        if (ImVec2 at; project_centre(app, VIEW_VERTEX, t.corner_vertices[corner], at)) corners.push_back(at);
    }
    ImGui::GetBackgroundDrawList()->AddConvexPolyFilled(corners.Data, corners.Size, lit_face);
}

void show_hovered(const view_app *app) {
    ImVec2 at;
    if (app->hovered == OSD_NONE || !project_centre(app, app->mode, app->hovered, at)) return;
    if (app->mode == VIEW_VERTEX) ImGui::GetBackgroundDrawList()->AddCircleFilled(at, 5 * app->scale, lit);
    if (app->mode == VIEW_EDGE) light_edge(app, app->hovered);
    if (app->mode == VIEW_FACE) light_face(app, app->hovered);
    const float sharpness = view_tags(view_cage_of(app), app->mode)[app->hovered];
    if (app->mode != VIEW_FACE && sharpness > 0)
        show_sharpness({app->pointer.at[0] + 14 * app->scale, app->pointer.at[1] - 22 * app->scale}, sharpness);
}

// One that would crowd another is left out.
void show_values(view_app *app) {
    const view_element kind = view_sharpened_kind(app);
    const view_cage &c = *view_cage_of(app);
    if (c.selected_counts[kind] == 0 || c.selected_counts[kind] > most_labels ||
        app->pointer.gesture != VIEW_NO_GESTURE)
        return;
    const view_picker *picker = view_picker_of(app);
    ImVector<ImVec4> boxes;
    for (uint32_t i = 0; picker != nullptr && i < c.topology.counts[kind]; ++i) {
        ImVec2 at;
        if (!c.selected[kind][i] || view_tags(&c, kind)[i] <= 0 || !view_is_visible(picker, kind, i) ||
            !project_centre(app, kind, i, at))
            continue;
        const float gap = 3 * ImGui::GetFontSize();
        bool is_crowded = false;
        for (const ImVec4 &box : boxes)
            is_crowded |= at.x > box.x - gap && at.x < box.z + gap && at.y > box.y - gap && at.y < box.w + gap;
        if (!is_crowded)
            boxes.push_back(show_sharpness({at.x + 5 * app->scale, at.y + 5 * app->scale}, view_tags(&c, kind)[i]));
    }
}

constexpr ImU32 axis_colours[3] = {IM_COL32(255, 90, 100, 255), IM_COL32(140, 220, 60, 255),
                                   IM_COL32(80, 150, 255, 255)};

void show_axes(const view_app *app, float top) {
    const view_matrices matrices = view_camera_matrices(&app->camera);
    const float length = 24 * app->scale;
    const ImVec2 origin = {app->camera.width - 1.8f * length, top + 1.8f * length};
    for (size_t axis = 0; axis < 3; ++axis) {
        const ImVec2 way = {matrices.view[4 * axis], -matrices.view[4 * axis + 1]};
        const char name[] = {static_cast<char>('x' + axis), '\0'};
        const float half = ImGui::GetFontSize() / 2;
        ImGui::GetBackgroundDrawList()->AddLine(origin, {origin.x + length * way.x, origin.y + length * way.y},
                                                axis_colours[axis], 2 * app->scale);
        ImGui::GetBackgroundDrawList()->AddText(
            {origin.x + (length + half) * way.x - half / 2, origin.y + (length + half) * way.y - half},
            axis_colours[axis], name);
    }
}

// The line that a move keeps to.
void show_constraint(const view_app *app) {
    const view_tool &tool = app->tool;
    ImVec2 ends[2];
    if (tool.kind != VIEW_MOVING || tool.axis == OSD_NONE) return;
    for (int end = 0; end < 2; ++end) {
        float point[3] = {tool.centre[0], tool.centre[1], tool.centre[2]};
        point[tool.axis] += (end == 0 ? -0.4f : 0.4f) * app->camera.distance;
        if (!project(app, point, ends[end])) return;
    }
    ImGui::GetBackgroundDrawList()->AddLine(ends[0], ends[1], axis_colours[tool.axis], 1.5f * app->scale);
}

} // namespace

void view_show_marks(view_app *app, const float room[2]) {
    const view_pointer &p = app->pointer;
    if (app->document == nullptr) return;
    show_axes(app, room[0]);
    if (!view_can_edit(app)) return;
    show_values(app), show_hovered(app), show_constraint(app);
    char state[128];
    view_describe_state(app, state, sizeof state);
    if (state[0] != '\0') show_label({app->camera.covered + 12 * app->scale, room[0] + 10 * app->scale}, lit, state);
    if (p.gesture == VIEW_BOX && p.has_dragged)
        ImGui::GetBackgroundDrawList()->AddRect({p.pressed_at[0], p.pressed_at[1]}, {p.at[0], p.at[1]}, lit);
}
