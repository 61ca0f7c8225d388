// The menus, the status line and the notices. Text from a file is only ever an argument, never a format or a label.
#include "widgets.h"

#include <imgui.h>

namespace {

constexpr ImGuiWindowFlags fixed = ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                                   ImGuiWindowFlags_NoFocusOnAppearing;
constexpr double quiet_seconds = 0.25; // that upkeep may take before it is shown

void show_recent(view_app *app) {
    if (!ImGui::BeginMenu("Open recent", app->recent.count != 0 && view_has_cage(app))) return;
    for (uint32_t i = 0; i < app->recent.count; ++i) {
        const char *path = app->recent.paths[i];
        ImGui::PushID(static_cast<int>(i));
        if (ImGui::Selectable("##file")) view_ask(app, VIEW_ASK_TO_OPEN, &path, 1);
        ImGui::SameLine(0, 0), ImGui::TextUnformatted(path);
        ImGui::PopID();
    }
    view_widgets_claim();
    ImGui::EndMenu();
}

void show_menu(view_app *app, view_menu menu) {
    for (const view_command *c = view_commands; c < view_commands + view_command_count; ++c) {
        if (c->menu != menu) continue;
        char keys[64];
        const bool begins_group = c->label[0] == '-';
        view_command_keys(c, keys, sizeof keys);
        if (begins_group) ImGui::Separator();
        if (ImGui::MenuItem(c->label + begins_group, keys, c->is_on != nullptr && c->is_on(app, c->argument),
                            view_command_is_offered(app, c)))
            view_command_run(app, c);
        if (c == view_commands) show_recent(app);
    }
}

void show_mouse_help() {
    static const char *const rows[][2] = {
        {"Orbit", "middle drag, Alt+drag, Alt+scroll"},
        {"Pan", "right drag, Shift+middle, Alt+middle, Alt+Shift+drag, Shift+scroll"},
        {"Zoom to the pointer", "wheel, Ctrl+middle, Alt+right, Alt+Ctrl+drag"},
        {"Select", "click, or drag a box; Shift adds, and Ctrl removes"},
        {"Select a loop", "double click"},
        {"Set a sharpness", "select, type a number, and press Enter"},
        {"Vertices, edges, faces", "F9, F10, F11; with nothing selected, also 1, 2, 3"}};
    for (const auto &row : rows)
        ImGui::TextUnformatted(row[0]), ImGui::SameLine(13 * ImGui::GetFontSize()), ImGui::TextDisabled("%s", row[1]);
}

float show_menus(view_app *app, bool closes) {
    static const char *const names[VIEW_MENUS + 1] = {"File", "Edit", "Select", "View", "Surface", "Scan", "Help"};
    if (!ImGui::BeginMainMenuBar()) return 0;
    view_widgets_claim();
    for (int menu = 0; menu <= VIEW_MENUS; ++menu) {
        if (!ImGui::BeginMenu(names[menu], app->question == VIEW_NOT_ASKING)) continue;
        if (menu < VIEW_MENUS)
            show_menu(app, static_cast<view_menu>(menu));
        else
            show_mouse_help();
        view_widgets_claim();
        if (closes) ImGui::CloseCurrentPopup();
        ImGui::EndMenu();
    }
    const float height = ImGui::GetWindowHeight();
    ImGui::EndMainMenuBar();
    return height;
}

// As many as fit whole.
void show_hints(const view_app *app) {
    const float gap = ImGui::GetFontSize();
    for (const char *at = view_hints(app); *at != '\0'; at = strchr(at, '\n') + 1) {
        const char *tab = strchr(at, '\t'), *end = strchr(at, '\n');
        const float width = ImGui::CalcTextSize(at, tab).x + ImGui::CalcTextSize(tab + 1, end).x + gap / 2;
        if (ImGui::GetCursorPosX() + width > app->camera.width) return;
        ImGui::TextColored({0.55f, 0.8f, 1, 1}, "%.*s", static_cast<int>(tab - at), at);
        ImGui::SameLine(0, gap / 3), ImGui::TextUnformatted(tab + 1, end), ImGui::SameLine(0, gap);
    }
}

// Notices stack upwards from `bottom`.
void begin_notice(const view_app *app, const char *name, float bottom, ImU32 colour) {
    ImGui::SetNextWindowPos({app->camera.covered, bottom}, ImGuiCond_Always, {0, 1});
    ImGui::SetNextWindowSize({app->camera.width - app->camera.covered, 0});
    ImGui::PushStyleColor(ImGuiCol_WindowBg, colour);
    ImGui::Begin(name, nullptr, fixed | ImGuiWindowFlags_NoScrollbar);
    ImGui::PopStyleColor();
    view_widgets_claim();
}

float end_notice() {
    const float height = ImGui::GetWindowHeight();
    ImGui::End();
    return height;
}

float show_progress(view_app *app, float bottom) {
    const view_job *job = view_pending_job(app, VIEW_OUTPUT);
    if (job == nullptr) job = app->running;
    if (job == nullptr || app->running == nullptr ||
        (app->model != nullptr && app_now() - app->running->started < quiet_seconds))
        return 0;
    const float fraction = job == app->running ? view_worker_progress(app->worker) : 0;
    char text[64];
    snprintf(text, sizeof text, "%s: %.0f%%", job->name, 100 * static_cast<double>(fraction));
    begin_notice(app, "progress", bottom, IM_COL32(30, 34, 42, 255));
    if (ImGui::Button("Cancel")) view_cancel_jobs(app);
    ImGui::SameLine(), ImGui::ProgressBar(fraction, {-1, 0}, text);
    return end_notice();
}

float show_message(const view_app *app, float bottom) {
    const bool hints = app->message[0] == '\0' && app->document != nullptr && app->document->path[0] == '\0';
    if (app->message[0] == '\0' && !hints) return 0;
    begin_notice(app, "message", bottom,
                 app->message_is_error ? IM_COL32(150, 30, 30, 255) : IM_COL32(30, 34, 42, 255));
    ImGui::TextWrapped("%s", hints ? "Drop a mesh file here, or several frames; or press Ctrl+O." : app->message);
    return end_notice();
}

void show_warnings(view_app *app, float bottom) {
    if (app->warnings[0] == '\0') return;
    ImGui::SetNextWindowSizeConstraints({0, 0}, {FLT_MAX, app->camera.height / 4});
    begin_notice(app, "warnings", bottom, IM_COL32(92, 72, 20, 255));
    const bool closes = ImGui::SmallButton("Close");
    ImGui::SameLine(), ImGui::TextWrapped("%s", app->warnings);
    if (closes) app->warnings[0] = '\0';
    end_notice();
}

void show_question(view_app *app) {
    const bool reload = app->question == VIEW_ASK_TO_RELOAD;
    ImGui::SetNextWindowPos({app->camera.width / 2, app->camera.height / 2}, ImGuiCond_Always, {0.5f, 0.5f});
    ImGui::SetNextWindowFocus();
    ImGui::Begin("question", nullptr, fixed | ImGuiWindowFlags_AlwaysAutoResize);
    ImGui::TextUnformatted(reload ? "The file changed on disk, and the cage has unsaved edits."
                                  : "The cage has unsaved edits.");
    ImGui::Spacing(), view_widgets_claim();
    if (ImGui::Button(reload ? "Save over it (S)" : "Save (S)")) view_answer_question(app, VIEW_SAVE);
    if (ImGui::SameLine(); ImGui::Button("Discard the edits (D)")) view_answer_question(app, VIEW_DISCARD);
    if (ImGui::SameLine(); ImGui::Button("Cancel (Esc)")) view_answer_question(app, VIEW_CANCEL);
    ImGui::End();
}

} // namespace

void view_show_bars(view_app *app, bool closes_menus, float room[2]) {
    const float padding = 4 * app->scale, height = ImGui::GetTextLineHeight() + 2 * padding;
    room[0] = show_menus(app, closes_menus), room[1] = app->camera.height - height;
    ImGui::SetNextWindowPos({0, room[1]});
    ImGui::SetNextWindowSize({app->camera.width, height});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {3 * padding, padding});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, {0, 0});
    ImGui::PushStyleColor(ImGuiCol_WindowBg, ImGui::GetStyleColorVec4(ImGuiCol_MenuBarBg));
    ImGui::Begin("status", nullptr, fixed | ImGuiWindowFlags_NoScrollbar);
    view_widgets_claim();
    show_hints(app);
    ImGui::End();
    ImGui::PopStyleColor(), ImGui::PopStyleVar(2);
}

void view_show_notices(view_app *app, const float room[2]) {
    float bottom = room[1];
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {12 * app->scale, 6 * app->scale});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, {0, 0});
    bottom -= show_progress(app, bottom);
    bottom -= show_message(app, bottom);
    show_warnings(app, bottom);
    ImGui::PopStyleVar(2);
    if (app->question != VIEW_NOT_ASKING) show_question(app);
}
