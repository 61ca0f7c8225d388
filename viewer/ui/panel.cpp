// The panel. Text from a file is only ever an argument, never a format or a label.
#include "widgets.h"

#include <cmath>
#include <imgui.h>

namespace {

template <typename Choice> bool choose(const char *label, Choice &value, const char *names) {
    int index = static_cast<int>(value);
    const bool changed = ImGui::Combo(label, &index, names);
    value = static_cast<Choice>(index);
    return changed;
}

bool button_beside(const char *label) {
    ImGui::SameLine();
    return ImGui::Button(label);
}

// A button for the menus' command of that name.
void command_button(view_app *app, const char *label, const char *command = nullptr) {
    if (ImGui::Button(label)) view_run_labelled(app, command != nullptr ? command : label);
}

template <typename... Values> void row(const char *name, const char *format, Values... values) {
    ImGui::TextDisabled("%s", name);
    ImGui::SameLine(0.42f * ImGui::GetWindowWidth());
    ImGui::Text(format, values...);
}

// ---- Editing ----

void show_sharpness(view_app *app, view_element kind, const char *label) {
    float range[2] = {0, 0};
    const bool any = view_can_edit(app) && view_selected_tags(app, kind, range);
    const char *format = !any                    ? "none selected"
                         : range[0] != range[1]  ? "mixed, up to %.2f"
                         : range[1] >= OSD_SHARP ? "infinitely sharp"
                                                 : "sharpness %.2f";
    ImGui::BeginDisabled(!any);
    if (ImGui::SliderFloat(label, &range[1], 0, OSD_SHARP, format, ImGuiSliderFlags_NoRoundToFormat))
        view_set_tags(app, kind, std::round(range[1] * 20) / 20);
    if (ImGui::IsItemDeactivated()) view_finish_edit(app);
    ImGui::EndDisabled();
}

// The colours of the creases, under the slider's scale.
void show_crease_key() {
    constexpr int steps = 20;
    const ImVec2 corner = ImGui::GetCursorScreenPos(), size = {ImGui::CalcItemWidth(), ImGui::GetFontSize() / 4};
    for (int i = 0; i < steps; ++i) {
        const float from = static_cast<float>(i) / steps, to = static_cast<float>(i + 1) / steps;
        ImGui::GetWindowDrawList()->AddRectFilled({corner.x + from * size.x, corner.y},
                                                  {corner.x + to * size.x, corner.y + size.y},
                                                  view_crease_colour(to * OSD_SHARP));
    }
    ImGui::Dummy(size);
}

void show_editing(view_app *app) {
    static const char *const modes[VIEW_ELEMENTS] = {"Vertices", "Edges", "Faces"};
    for (int mode = 0; mode < VIEW_ELEMENTS; ++mode) {
        if (mode != 0) ImGui::SameLine();
        if (ImGui::RadioButton(modes[mode], app->mode == mode)) view_run_labelled(app, modes[mode]);
    }
    show_sharpness(app, VIEW_EDGE, "Creases"), show_crease_key(), show_sharpness(app, VIEW_VERTEX, "Corners");
    ImGui::SliderFloat("Angle", &app->angle_degrees, 1, 179, "%.0f degrees");
    command_button(app, "Select by angle", "By angle"), ImGui::SameLine(), command_button(app, "Crease by angle");
    command_button(app, "Hole", "Make or fill holes"), ImGui::SameLine(), command_button(app, "Weld");
    ImGui::SameLine(), command_button(app, "Find quads");
}

// ---- Findings ----

void show_finding(view_app *app, view_finding_kind kind, uint32_t index) {
    const view_cage &cage = *view_cage_of(app);
    const view_finding &f = cage.findings.items[kind][index];
    const uint32_t *ends = f.element == VIEW_EDGE ? cage.topology.edges[f.index].ends : &f.index;
    char text[80];
    if (f.element == VIEW_VERTEX) snprintf(text, sizeof text, "vertex %u, with %u edges", f.index, f.size);
    if (f.element == VIEW_FACE) snprintf(text, sizeof text, "%u from face %u", f.size, f.index);
    if (kind == VIEW_BOUNDARY) snprintf(text, sizeof text, "%u edges from vertex %u", f.size, ends[0]);
    if (kind == VIEW_NON_MANIFOLD && f.element == VIEW_EDGE)
        snprintf(text, sizeof text, "edge %u-%u, with %u faces", ends[0], ends[1], f.size);
    ImGui::PushID(static_cast<int>(index));
    if (ImGui::Selectable(text, app->mode == f.element && cage.selected[f.element][f.index]))
        view_go_to(app, kind, index);
    ImGui::PopID();
}

void show_findings(view_app *app) {
    static const char *const names[VIEW_FINDING_KINDS] = {"Poles", "Boundaries", "Non-manifold places",
                                                          "Flipped faces"};
    constexpr uint32_t most_rows = 6;
    for (int kind = 0; kind < VIEW_FINDING_KINDS; ++kind) {
        const uint32_t count = view_cage_of(app)->findings.counts[kind];
        ImGui::BeginDisabled(count == 0);
        const bool is_open =
            ImGui::TreeNodeEx(names[kind], ImGuiTreeNodeFlags_NoTreePushOnOpen | ImGuiTreeNodeFlags_SpanFullWidth,
                              "%s: %u", names[kind], count);
        ImGui::EndDisabled();
        if (!is_open || count == 0) continue;
        ImGui::PushID(kind);
        ImGui::BeginChild("list", {0, static_cast<float>(count < most_rows ? count : most_rows) *
                                          ImGui::GetTextLineHeightWithSpacing()});
        ImGui::Indent();
        ImGuiListClipper clipper;
        for (clipper.Begin(static_cast<int>(count)); clipper.Step();)
            for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i)
                show_finding(app, static_cast<view_finding_kind>(kind), static_cast<uint32_t>(i));
        ImGui::EndChild(), ImGui::PopID();
    }
}

// ---- The view and the surface ----

const char *name_of(const osd_animation_info &info) { return info.name[0] != '\0' ? info.name : "unnamed"; }

void show_animations(view_app *app) {
    const osd_rig *rig = view_document_rig(app->document);
    osd_animation_info info{};
    info.struct_size = sizeof info;
    if (osd_rig_describe_animation(rig, app->sequence.animation, &info, nullptr) != OSD_OK) return;
    const ImVec2 corner = ImGui::GetCursorScreenPos(), padding = ImGui::GetStyle().FramePadding;
    const ImVec4 box = {corner.x, corner.y, corner.x + ImGui::CalcItemWidth() - ImGui::GetFrameHeight(),
                        corner.y + ImGui::GetFrameHeight()};
    ImDrawList &list = *ImGui::GetWindowDrawList();
    const bool is_open = ImGui::BeginCombo("Animation", "");
    list.AddText(nullptr, 0, {corner.x + padding.x, corner.y + padding.y}, ImGui::GetColorU32(ImGuiCol_Text),
                 name_of(info), nullptr, 0, &box);
    for (uint32_t i = 0; is_open && i < osd_rig_animation_count(rig); ++i) {
        osd_rig_describe_animation(rig, i, &info, nullptr);
        ImGui::PushID(static_cast<int>(i));
        if (ImGui::Selectable("##animation", i == app->sequence.animation))
            view_pose(app, 0), app->sequence.animation = i, app->playing = true;
        ImGui::SameLine(0, 0), ImGui::TextUnformatted(name_of(info));
        ImGui::PopID();
    }
    if (is_open) ImGui::EndCombo();
}

void show_view(view_app *app) {
    bool changed =
        choose("Look", app->look, "Shaded\0Wire on shaded\0Normals\0Zebra\0Texture\0UV checker\0Curvature\0");
    if (app->look == APP_CURVATURE) {
        changed |= ImGui::SliderFloat("Range", &app->curvature_range, 1, 500, "%.0f", ImGuiSliderFlags_Logarithmic);
        ImGui::TextDisabled("Red convex, blue concave: radius %.2g",
                            static_cast<double>(app->camera.reach / app->curvature_range));
    }
    changed |= ImGui::Checkbox("Cage", &app->shows_cage);
    ImGui::SameLine(), changed |= ImGui::Checkbox("X-ray", &app->sees_through);
    ImGui::SameLine(), command_button(app, app->playing ? "Pause" : "Play", "Play");
    ImGui::SameLine(), command_button(app, "Rest", "Back to rest");
    app->renderer.is_stale |= changed;
    show_animations(app);
    const double length = view_sequence_seconds(&app->sequence, app->document);
    const int count = static_cast<int>(std::ceil(length * VIEW_FRAMES_A_SECOND - 1e-3));
    int frame = count > 0 ? static_cast<int>(std::fmod(app->seconds, length) * VIEW_FRAMES_A_SECOND + 1e-6) + 1 : 0;
    if (count > 1 && ImGui::SliderInt("Frame", &frame, 1, count))
        app->playing = false, view_pose(app, std::fmax(frame - 1, 1e-6) / VIEW_FRAMES_A_SECOND);
}

// Auto, and then those that the library names.
bool choose_backend(app_backend &choice) {
    const auto name_of = [](int index) {
        return index == APP_AUTO ? "auto" : osd_backend_name(static_cast<osd_backend>(index - APP_CPU));
    };
    const app_backend old = choice;
    if (!ImGui::BeginCombo("Backend", name_of(choice))) return false;
    for (int i = APP_AUTO; i < APP_REFERENCE; ++i)
        if (ImGui::Selectable(name_of(i), i == choice)) choice = static_cast<app_backend>(i);
    ImGui::EndCombo();
    return choice != old;
}

void show_settings(view_app *app) {
    view_settings s = app->settings;
    osd_tables_desc &t = s.tables;
    bool changed = ImGui::Checkbox("Adaptive", &s.adaptive);
    ImGui::SameLine(), ImGui::Text("Level %u", t.level_count);
    if (button_beside(" - ") && t.level_count != 0) --t.level_count, changed = true, s.adaptive = false;
    if (button_beside(" + ")) ++t.level_count, changed = true, s.adaptive = false;
    changed |= choose("Scheme", t.scheme, "Catmull-Clark\0Loop\0Bilinear\0");
    changed |= choose("Boundary", t.boundary, "The file's\0None\0Edge\0Corner\0");
    changed |= choose("UVs", t.channel.interpolation,
                      "The file's\0None\0Corners only\0Corners plus 1\0Corners plus 2\0Boundaries\0All\0");
    changed |= choose_backend(s.backend);
    changed |= choose("Method", t.method, "Auto\0Levels\0Leap\0Grids\0");
    if (changed) view_apply(app, &s);
    ImGui::SliderFloat("Export", &app->export_percent, 0.001f, 1, "adaptive: %.3f%%", ImGuiSliderFlags_Logarithmic);
    if (ImGui::IsItemHovered()) ImGui::SetTooltip("The tolerance of an adaptive export, of the cage's diagonal");
}

void show_scan(view_app *app) {
    const view_scan &s = app->scan;
    command_button(app, "Align", "Align it to the surface"), ImGui::SameLine(),
        command_button(app, "Fit", "Fit the cage to it");
    ImGui::SameLine(), app->renderer.is_stale |= ImGui::Checkbox("Heat map", &app->scan.heat_map);
    row("Points", "%u", s.info.points.count);
    if (!s.heat_map || s.measured == 0) return;
    row("RMS distance", "%.3g", static_cast<double>(s.rms));
    row("Blue, red", "%.3g inside, outside", static_cast<double>(s.range));
}

void show_figures(const view_app *app) {
    const view_model &m = *app->model;
    const view_geometry &g = *view_shown(app);
    ImGui::TextWrapped("%s", m.device.how);
    row("Cage", "%u v, %u f", view_cage_of(app)->mesh.vertex_count, view_cage_of(app)->mesh.face_count);
    row("Vertices", "%u", g.vertex_count);
    row(m.settings.adaptive ? "Triangles" : "Faces", "%u%s", g.face_count,
        g.is_coarsened                        ? ", coarsened"
        : m.tables.method == OSD_METHOD_GRIDS ? ", by grids"
        : m.tables.method == OSD_METHOD_LEAP  ? ", by a leap"
                                              : "");
    row("Set-up", "%.1f ms", m.setup_ms);
    row("Refining", "%.3f ms", g.refining_ms);
    row("Sharing", "%.3f ms", g.sharing_ms);
    row("Drawing", "%.2f ms", app->renderer.draw_ms);
}

void show_sections(view_app *app) {
    const auto section = [](const char *name) { return ImGui::CollapsingHeader(name, ImGuiTreeNodeFlags_DefaultOpen); };
    if (section("Edit")) show_editing(app);
    if (section("Check")) show_findings(app);
    if (section("View")) show_view(app);
    if (app->scan.scan != nullptr && section("Scan")) show_scan(app);
    if (section("Surface")) show_settings(app);
    if (section("Figures")) show_figures(app);
}

} // namespace

void view_show_panel(view_app *app, const float room[2]) {
    ImGui::SetNextWindowPos({0, room[0]});
    ImGui::SetNextWindowSize({VIEW_PANEL_WIDTH * app->scale, room[1] - room[0]});
    ImGui::Begin("panel", nullptr,
                 ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                     ImGuiWindowFlags_NoBringToFrontOnFocus);
    view_widgets_claim();
    ImGui::BeginDisabled(app->question != VIEW_NOT_ASKING || !view_has_cage(app));
    if (app->document != nullptr) show_sections(app);
    ImGui::EndDisabled();
    ImGui::End();
}
