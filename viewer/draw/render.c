#include "render.h"

#include <GL/glew.h>

enum { SAMPLES = 4, ATTRIBUTES = 3 };

osd_status view_renderer_create(view_renderer *r, osd_error *error) {
    glewExperimental = GL_TRUE;
    const GLenum loaded = glewInit();
    /* A GLEW that was built for GLX complains under EGL, after it has loaded the functions. */
    if ((loaded != GLEW_OK && loaded != GLEW_ERROR_NO_GLX_DISPLAY) || !GLEW_VERSION_3_3)
        return app_fail(error, OSD_ERROR_UNAVAILABLE, "the viewer needs OpenGL 3.3");
    while (glGetError() != GL_NO_ERROR) continue;
    glGenFramebuffers(2, r->frames);
    glGenRenderbuffers(3, r->targets);
    glGenVertexArrays(1, &r->vertex_array);
    glGenBuffers(1, &r->overlay.marks), glGenBuffers(1, &r->overlay.positions), glGenBuffers(1, &r->overlay.faces);
    glEnable(GL_PROGRAM_POINT_SIZE);
    return view_programs_create(r->programs, error);
}

static void resize(view_renderer *r, int32_t width, int32_t height) {
    r->width = width;
    r->height = height;
    for (uint32_t i = 0; i < 3; ++i) {
        glBindFramebuffer(GL_FRAMEBUFFER, r->frames[i / 2]);
        glBindRenderbuffer(GL_RENDERBUFFER, r->targets[i]);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, i < 2 ? SAMPLES : 0, i == 1 ? GL_DEPTH_COMPONENT24 : GL_RGBA8,
                                         width, height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, i == 1 ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                                  r->targets[i]);
    }
}

static GLuint use_camera(const view_app *app, const view_camera *camera, view_program which) {
    const GLuint program = app->renderer.programs[which];
    const view_matrices matrices = view_camera_matrices(camera);
    glUseProgram(program);
    glUniformMatrix4fv(glGetUniformLocation(program, "view"), 1, GL_FALSE, matrices.view);
    glUniformMatrix4fv(glGetUniformLocation(program, "projection"), 1, GL_FALSE, matrices.projection);
    glUniformMatrix4fv(glGetUniformLocation(program, "both"), 1, GL_FALSE, matrices.both);
    glUniform2f(glGetUniformLocation(program, "size"), camera->width, camera->height);
    glUniform1f(glGetUniformLocation(program, "scale"), app->scale);
    for (GLuint i = 0; i < ATTRIBUTES; ++i) glDisableVertexAttribArray(i);
    return program;
}

uint32_t view_use_program(const view_app *app, view_program which) { return use_camera(app, &app->camera, which); }

void view_bind_floats(uint32_t attribute, uint32_t buffer, int32_t width, size_t stride, size_t offset) {
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glVertexAttribPointer(attribute, width, GL_FLOAT, GL_FALSE, (GLsizei)(stride * sizeof(float)),
                          VIEW_OFFSET(offset * sizeof(float)));
    glEnableVertexAttribArray(attribute);
}

/* Its shader has y up, so the scene is turned to suit. Only perspective shows the floor. */
static void draw_backdrop(const view_app *app) {
    view_camera upright = app->camera;
    view_bounds b = app->bounds;
    if (upright.has_z_up) {
        upright.target[1] = app->camera.target[2], upright.target[2] = -app->camera.target[1];
        b.low[1] = app->bounds.low[2], b.low[2] = -app->bounds.high[1];
        b.high[1] = app->bounds.high[2], b.high[2] = -app->bounds.low[1];
    }
    upright.has_z_up = upright.is_orthographic = false;
    const GLuint program = use_camera(app, &upright, VIEW_BACKDROP);
    glUniform3fv(glGetUniformLocation(program, "low"), 1, b.low);
    glUniform3fv(glGetUniformLocation(program, "high"), 1, b.high);
    glUniform1i(glGetUniformLocation(program, "has_floor"), b.radius > 0 && !app->camera.is_orthographic);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

static view_material material_of(const view_app *app, uint32_t index) {
    view_material m = app->materials.items[index != OSD_NONE ? index : app->materials.count - 1];
    if (app->maps.colour.name != 0) m.texture = app->maps.colour, m.tints = false;
    if (app->maps.normals.name != 0) m.normals = app->maps.normals;
    if (!app->maps.shows_normals || app->look == APP_WIRE || app->look == APP_CURVATURE) m.normals.name = 0;
    if (app->model->cage.face_uvs == NULL) m.texture.name = m.normals.name = 0;
    return m;
}

/* A mesh with no texture at all shows the checker for one. */
static app_look look_of(const view_app *app, const view_material *material) {
    if (app->look != APP_TEXTURE && app->look != APP_CHECKER) return app->look;
    if (app->model->cage.face_uvs == NULL) return APP_SHADED;
    if (app->look == APP_CHECKER || material->texture.name != 0) return app->look;
    return app->materials.are_textured ? APP_SHADED : APP_CHECKER;
}

/* Draws every range of one material. */
static void draw_material(const view_app *app, uint32_t index) {
    const view_model *m = app->model;
    const view_geometry *g = view_shown(app);
    const view_material material = material_of(app, index);
    const app_look look = look_of(app, &material);
    const bool is_mapped = material.normals.name != 0 || look == APP_TEXTURE || look == APP_CHECKER;
    const GLuint program = view_use_program(app, look == APP_WIRE && g->face_size != 0 ? VIEW_WIRED_SURFACE
                                                 : look == APP_CURVATURE               ? VIEW_CURVED_SURFACE
                                                 : is_mapped                           ? VIEW_MAPPED_SURFACE
                                                                                       : VIEW_SURFACE);
    view_bind_floats(0, g->vertices.name, 3, g->stride, 0), view_bind_floats(1, g->vertices.name, 3, g->stride, 3);
    const GLuint uvs = m->fixed != NULL ? m->fixed->uvs.name : 0;
    if (is_mapped && uvs != 0) view_bind_floats(2, uvs, 2, 2, 0);
    if (is_mapped && uvs == 0) view_bind_floats(2, g->vertices.name, 2, g->stride, 6);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, m->fixed != NULL ? m->fixed->indices.name : g->indices.name);
    glUniform1i(glGetUniformLocation(program, "quads"), g->face_size == 4);
    glUniform1i(glGetUniformLocation(program, "look"), (GLint)look);
    glUniform3fv(glGetUniformLocation(program, "paint"), 1,
                 look == APP_TEXTURE && !material.tints ? (const float[]){1, 1, 1} : material.colour);
    glUniform1f(glGetUniformLocation(program, "alpha_cutoff"), material.alpha_cutoff);
    glUniform1f(glGetUniformLocation(program, "full_curvature"), app->curvature_range / app->camera.reach);
    glUniform1i(glGetUniformLocation(program, "lacks_z"), material.normals.lacks_z);
    glUniform1f(glGetUniformLocation(program, "green"), material.normals.name == 0 ? 0
                                                        : app->maps.green_down     ? -1.0f
                                                                                   : 1.0f);
    glUniform1i(glGetUniformLocation(program, "bumps"), 1);
    glActiveTexture(GL_TEXTURE1), glBindTexture(GL_TEXTURE_2D, material.normals.name);
    glActiveTexture(GL_TEXTURE0), glBindTexture(GL_TEXTURE_2D, material.texture.name);
    for (const osd_draw_range *range = g->ranges; range < g->ranges + g->range_count; ++range)
        if (range->material == index)
            glDrawElements(GL_TRIANGLES, (GLsizei)range->index_count, GL_UNSIGNED_INT,
                           VIEW_OFFSET(range->first_index * sizeof(uint32_t)));
}

static void draw_scan(const view_app *app) {
    const view_scan *s = &app->scan;
    const bool is_coloured = s->heat_map && s->distances.name != 0;
    glUniform1f(glGetUniformLocation(view_use_program(app, VIEW_POINTS), "range"), is_coloured ? s->range : 0);
    view_bind_floats(0, s->points.name, 3, 3, 0);
    if (is_coloured) view_bind_floats(1, s->distances.name, 1, 1, 0);
    glDrawArrays(GL_POINTS, 0, (GLsizei)s->info.points.count);
}

static void draw_scene(view_app *app) {
    glEnable(GL_DEPTH_TEST);
    for (uint32_t i = 0; i < app->materials.count; ++i) draw_material(app, i + 1 < app->materials.count ? i : OSD_NONE);
    if (app->scan.scan != NULL) draw_scan(app);
    /* At level 0 the cage is the wire. */
    if (app->shows_cage || (app->look == APP_WIRE && view_shown(app)->face_size == 0)) view_draw_cage(app);
    glDisable(GL_DEPTH_TEST);
}

void view_render(view_app *app) {
    view_renderer *r = &app->renderer;
    const uint64_t revision = app->revisions.shape + app->revisions.selection;
    const bool draws = r->is_stale || r->revision != revision || !view_cameras_agree(&r->camera, &app->camera);
    const int32_t width = (int32_t)app->camera.width, height = (int32_t)app->camera.height;
    const double start = app_now();
    glViewport(0, 0, width, height);
    if (draws) {
        r->is_stale = false, r->revision = revision, r->camera = app->camera;
        if (width != r->width || height != r->height) resize(r, width, height);
        glBindFramebuffer(GL_FRAMEBUFFER, r->frames[0]);
        glBindVertexArray(r->vertex_array);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        draw_backdrop(app);
        if (app->model != NULL) draw_scene(app);
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, r->frames[1]);
        glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
        glFinish();
        r->draw_ms = view_ms_since(start);
    }
    glBindFramebuffer(GL_READ_FRAMEBUFFER, r->frames[1]);
}
