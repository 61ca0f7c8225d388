/* The cage over the surface. Creases run from yellow to red as they get sharper. */
#include "render.h"

#include <GL/glew.h>
#include <math.h>
#include <string.h>

typedef struct pen {
    float radius;
    uint8_t colour[4];
} pen;

typedef struct stroke {
    float from[3], to[3];
    pen pen;
} stroke;

static const pen plain_edge = {0.55f, {20, 22, 28, 190}}, selected_edge = {1.5f, {60, 255, 140, 255}};
static const pen plain_vertex = {1.9f, {20, 22, 28, 230}}, selected_vertex = {4.5f, {60, 255, 140, 255}};
static const pen extraordinary_vertex = {4, {200, 110, 255, 255}};

static pen sharp_pen(float sharpness, float radius) {
    return (pen){radius, {255, (uint8_t)(225 - 185 * sqrtf(sharpness / OSD_SHARP)), 40, 255}};
}

static stroke stroke_of(const float *positions, size_t from, size_t to, pen p) {
    stroke s = {.pen = p};
    memcpy(s.from, positions + 3 * from, sizeof s.from);
    memcpy(s.to, positions + 3 * to, sizeof s.to);
    return s;
}

/* A selected crease keeps its own colour down the middle. */
static GLsizei list_strokes(const view_app *app, stroke *out) {
    const view_document *d = app->document;
    const float *positions = view_positions(app);
    GLsizei count = 0;
    for (uint32_t i = 0; i < d->edges.count; ++i) {
        const uint32_t *ends = d->edges.items[i].ends;
        const float sharpness = view_edge_sharpness(d)[i];
        const bool selected = view_edge_is_selected(d, i);
        if (selected || sharpness <= 0)
            out[count++] = stroke_of(positions, ends[0], ends[1], selected ? selected_edge : plain_edge);
        if (sharpness > 0)
            out[count++] = stroke_of(positions, ends[0], ends[1], sharp_pen(sharpness, selected ? 0.6f : 1.1f));
    }
    for (uint32_t i = 0; i < d->cage.vertex_count; ++i) {
        const bool extraordinary = view_is_extraordinary(&d->edges, i, app->model->settings.tables.scheme);
        out[count++] = stroke_of(positions, i, i,
                                 d->selected[i]  ? selected_vertex
                                 : extraordinary ? extraordinary_vertex
                                                 : plain_vertex);
        if (view_corner_sharpness(d)[i] > 0)
            out[count++] = stroke_of(positions, i, i, sharp_pen(view_corner_sharpness(d)[i], 2.8f));
    }
    return count;
}

void view_draw_cage(view_app *app) {
    stroke *strokes = VIEW_NEW(stroke, 2 * ((size_t)app->document->edges.count + app->document->cage.vertex_count));
    if (strokes == NULL) return;
    const GLsizei count = list_strokes(app, strokes);
    glBindVertexArray(app->renderer.stroke_array);
    glBindBuffer(GL_ARRAY_BUFFER, app->renderer.stroke_buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)((size_t)count * sizeof *strokes), strokes, GL_STREAM_DRAW);
    free(strokes);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, sizeof(stroke), NULL);
    glVertexAttribPointer(1, 4, GL_FLOAT, GL_FALSE, sizeof(stroke), VIEW_OFFSET(offsetof(stroke, to)));
    glVertexAttribPointer(2, 4, GL_UNSIGNED_BYTE, GL_TRUE, sizeof(stroke), VIEW_OFFSET(offsetof(stroke, pen.colour)));
    for (GLuint i = 0; i < 3; ++i) {
        glEnableVertexAttribArray(i);
        glVertexAttribDivisor(i, 1);
    }
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    glDepthMask(GL_FALSE);
    for (uint32_t pass = 0; pass < 2; ++pass) { /* what the surface hides shows faintly */
        glDepthFunc(pass == 0 ? GL_GEQUAL : GL_LESS);
        glUniform1f(glGetUniformLocation(app->renderer.programs[VIEW_STROKES], "strength"), pass == 0 ? 0.16f : 1);
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, count);
    }
    glDepthMask(GL_TRUE);
    glDisable(GL_BLEND);
}
