// Dear ImGui's set-up and drawing. Distributions package its core, but its backends only as documentation.
#include "widgets.h"

#include <GL/glew.h>
#include <algorithm>
#include <imgui.h>
#include <unistd.h>
#include <utility>

namespace {

struct widget_objects {
    GLuint font, vertex_array, buffers[2];
    ImVector<ImVec4> claimed; // the corners of the last frame's windows
    bool closes_menus, had_moved;
};

widget_objects &objects() { return *static_cast<widget_objects *>(ImGui::GetIO().BackendRendererUserData); }

void load_font(float scale) {
    ImFontAtlas &fonts = *ImGui::GetIO().Fonts;
    const char *const path = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf";
    ImFontConfig fallback;
    fallback.SizePixels = 13 * scale;
    if (access(path, R_OK) == 0)
        fonts.AddFontFromFileTTF(path, 14 * scale, nullptr, fonts.GetGlyphRangesCyrillic());
    else
        fonts.AddFontDefault(&fallback);
    unsigned char *pixels = nullptr;
    int width = 0, height = 0;
    fonts.GetTexDataAsRGBA32(&pixels, &width, &height);
    glBindTexture(GL_TEXTURE_2D, objects().font);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}

} // namespace

void view_widgets_open(float scale) {
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui::GetIO().BackendRendererUserData = new widget_objects{};
    ImGuiStyle &style = ImGui::GetStyle();
    style.FrameRounding = style.GrabRounding = style.PopupRounding = 3;
    style.WindowBorderSize = 0;
    style.WindowPadding = {12, 10};
    style.Colors[ImGuiCol_WindowBg] = {0.09f, 0.095f, 0.115f, 1};
    style.Colors[ImGuiCol_MenuBarBg] = style.Colors[ImGuiCol_PopupBg] = {0.12f, 0.13f, 0.16f, 1};
    style.Colors[ImGuiCol_PlotHistogram] = {0.2f, 0.5f, 0.7f, 1};
    style.Colors[ImGuiCol_FrameBg] = style.Colors[ImGuiCol_Button] = {0.19f, 0.21f, 0.26f, 1};
    style.Colors[ImGuiCol_Header] = {0.13f, 0.25f, 0.32f, 1};
    style.Colors[ImGuiCol_TextDisabled] = {0.6f, 0.63f, 0.69f, 1};
    style.ScaleAllSizes(scale);
    glGenTextures(1, &objects().font);
    glGenVertexArrays(1, &objects().vertex_array);
    glGenBuffers(2, objects().buffers);
    load_font(scale);
}

void view_widgets_close(void) {
    delete &objects();
    ImGui::GetIO().BackendRendererUserData = nullptr;
    ImGui::DestroyContext();
}

void view_widgets_claim(void) {
    const ImVec2 corner = ImGui::GetWindowPos(), size = ImGui::GetWindowSize();
    objects().claimed.push_back({corner.x, corner.y, corner.x + size.x, corner.y + size.y});
}

bool view_widgets_cover(const view_app *app, const float at[2]) {
    if (app->tool.kind != VIEW_NO_TOOL && app->tool.follows_pointer) return false;
    for (const ImVec4 &box : objects().claimed)
        if (at[0] >= box.x && at[1] >= box.y && at[0] < box.z && at[1] < box.w) return true;
    return app->question != VIEW_NOT_ASKING || ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
}

bool view_widgets_escape(void) { return objects().closes_menus = ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup); }

bool view_widgets_run(view_app *app, view_widget_input input) {
    ImGuiIO &io = ImGui::GetIO();
    const bool is_for_scene =
        app->pointer.gesture != VIEW_NO_GESTURE || (app->tool.kind != VIEW_NO_TOOL && app->tool.follows_pointer);
    io.DisplaySize = {app->camera.width, app->camera.height};
    io.MousePos = is_for_scene ? ImVec2(-FLT_MAX, -FLT_MAX) : ImVec2(input.at[0], input.at[1]);
    io.MouseDown[0] = input.is_down;
    io.MouseWheel = input.wheel;
    ImVector<ImVec4> earlier;
    earlier.swap(objects().claimed);
    ImGui::NewFrame();
    float room[2];
    view_show_bars(app, objects().closes_menus, room);
    objects().closes_menus = false;
    if (app->shows_panel) view_show_panel(app, room);
    view_show_notices(app, room);
    view_show_marks(app, room);
    ImGui::Render();
    const ImVector<ImVec4> &claimed = objects().claimed;
    const auto same = [](ImVec4 a, ImVec4 b) { return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w; };
    const bool has_moved = !std::equal(claimed.begin(), claimed.end(), earlier.begin(), earlier.end(), same);
    return std::exchange(objects().had_moved, has_moved) || has_moved;
}

void view_widgets_draw(const view_app *app) {
    const ImDrawData &data = *ImGui::GetDrawData();
    glUseProgram(app->renderer.programs[VIEW_WIDGETS]);
    glUniform2f(glGetUniformLocation(app->renderer.programs[VIEW_WIDGETS], "size"), app->camera.width,
                app->camera.height);
    glBindTexture(GL_TEXTURE_2D, objects().font);
    glBindVertexArray(objects().vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, objects().buffers[0]);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, objects().buffers[1]);
    glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, sizeof(ImDrawVert), nullptr);
    glVertexAttribPointer(1, 4, GL_UNSIGNED_BYTE, GL_TRUE, sizeof(ImDrawVert), VIEW_OFFSET(offsetof(ImDrawVert, col)));
    glEnableVertexAttribArray(0);
    glEnableVertexAttribArray(1);
    glEnable(GL_BLEND);
    glEnable(GL_SCISSOR_TEST);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    for (int i = 0; i < data.CmdListsCount; ++i) {
        const ImDrawList &list = *data.CmdLists[i];
        glBufferData(GL_ARRAY_BUFFER, list.VtxBuffer.size_in_bytes(), list.VtxBuffer.Data, GL_STREAM_DRAW);
        glBufferData(GL_ELEMENT_ARRAY_BUFFER, list.IdxBuffer.size_in_bytes(), list.IdxBuffer.Data, GL_STREAM_DRAW);
        for (const ImDrawCmd &command : list.CmdBuffer) {
            const ImVec4 clip = command.ClipRect;
            if (clip.z <= clip.x || clip.w <= clip.y) continue;
            glScissor(GLint(clip.x), GLint(app->camera.height - clip.w), GLsizei(clip.z - clip.x),
                      GLsizei(clip.w - clip.y));
            glDrawElements(GL_TRIANGLES, GLsizei(command.ElemCount),
                           sizeof(ImDrawIdx) == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT,
                           VIEW_OFFSET(command.IdxOffset * sizeof(ImDrawIdx)));
        }
    }
    glDisable(GL_SCISSOR_TEST);
    glDisable(GL_BLEND);
}
