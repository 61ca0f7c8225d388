/* The cage over the surface. Its marks are hidden by the cage's own faces, as picking is, and not by the surface, under
 * which a cage sinks wherever it is concave. */
#include "render.h"

#include <GL/glew.h>
#include <math.h>

#define RGBA(r, g, b, a) ((uint32_t)(r) | (uint32_t)(g) << 8 | (uint32_t)(b) << 16 | (uint32_t)(a) << 24)
#define PLAIN_EDGE RGBA(175, 182, 195, 200) /* against the backdrop; on the surface it is black */
#define PLAIN_VERTEX RGBA(8, 8, 12, 255)
#define SELECTED RGBA(60, 255, 140, 255)
#define SELECTED_FACE RGBA(60, 255, 140, 90)
#define HOLE RGBA(30, 40, 70, 70)
#define POLE RGBA(200, 110, 255, 255)
#define BOUNDARY RGBA(70, 170, 255, 255)
#define FAULT RGBA(255, 40, 220, 255)
#define FLIPPED_FACE RGBA(255, 40, 220, 90)
#define NEVER_FADES (-1.0f) /* as a mark's spacing */

typedef struct mark {
    float position[3];
    float spacing; /* the length of the edges about it */
    float size;    /* of a dot, in points */
    uint32_t colour;
} mark;

typedef struct lister {
    const view_cage *cage;
    const float *positions;
    view_element mode;
    float *lengths; /* of the edges */
    mark *marks;
    int32_t count;
} lister;

uint32_t view_crease_colour(float sharpness) {
    return RGBA(255, (uint8_t)(235 - 205 * sqrtf(sharpness / OSD_SHARP)), 30, 255);
}

static void add(lister *l, uint32_t vertex, float spacing, float size, uint32_t colour) {
    const float *p = l->positions + 3 * (size_t)vertex;
    if (l->marks != NULL) l->marks[l->count] = (mark){{p[0], p[1], p[2]}, spacing, size, colour};
    ++l->count;
}

static void list_faces(lister *l) {
    const view_topology *t = &l->cage->topology;
    const float *holes = view_tags(l->cage, VIEW_FACE);
    for (const view_triangle *triangle = t->triangles; triangle < t->triangles + t->triangle_count; ++triangle) {
        const uint32_t face = triangle->face;
        const uint32_t colour = l->mode == VIEW_FACE && l->cage->selected[VIEW_FACE][face] ? SELECTED_FACE
                                : holes[face] != 0                                         ? HOLE
                                : l->cage->findings.patch_of[face] != OSD_NONE             ? FLIPPED_FACE
                                                                                           : 0;
        for (size_t i = 0; colour != 0 && i < 3; ++i) add(l, triangle->vertices[i], NEVER_FADES, 0, colour);
    }
}

static void list_edges(lister *l, view_layer layer) {
    const view_topology *t = &l->cage->topology;
    const float *sharpness = view_tags(l->cage, VIEW_EDGE);
    for (uint32_t i = 0; i < t->counts[VIEW_EDGE]; ++i) {
        const view_edge *edge = &t->edges[i];
        const bool is_creased = sharpness[i] > 0;
        const view_layer own = l->cage->selected[VIEW_EDGE][i]       ? VIEW_SELECTED_EDGES
                               : is_creased || edge->face_count != 2 ? VIEW_MARKED_EDGES
                                                                     : VIEW_PLAIN_EDGES;
        if (layer == VIEW_SELECTED_CREASES ? own != VIEW_SELECTED_EDGES || !is_creased : own != layer) continue;
        const uint32_t colour = layer == VIEW_SELECTED_EDGES ? SELECTED
                                : layer == VIEW_PLAIN_EDGES  ? PLAIN_EDGE
                                : is_creased                 ? view_crease_colour(sharpness[i])
                                : edge->face_count == 1      ? BOUNDARY
                                                             : FAULT;
        for (size_t end = 0; end < 2; ++end) add(l, edge->ends[end], l->lengths[i], 0, colour);
    }
}

/* The mean length of its edges. */
static float spacing_at(const lister *l, uint32_t vertex) {
    const view_topology *t = &l->cage->topology;
    float sum = 0;
    for (uint32_t i = t->starts[vertex]; i < t->starts[vertex + 1]; ++i) sum += l->lengths[t->around[i]];
    return sum > 0 ? sum / (float)(t->starts[vertex + 1] - t->starts[vertex]) : NEVER_FADES;
}

/* Plain vertices and poles show only where vertices are what is selected. */
static void list_dots(lister *l) {
    const view_cage *c = l->cage;
    const view_finding *poles = c->findings.items[VIEW_POLE];
    const float *sharpness = view_tags(c, VIEW_VERTEX);
    for (uint32_t vertex = 0, pole = 0; vertex < c->mesh.vertex_count; ++vertex) {
        const bool is_pole = pole < c->findings.counts[VIEW_POLE] && poles[pole].index == vertex;
        const bool is_selected = l->mode == VIEW_VERTEX && c->selected[VIEW_VERTEX][vertex];
        pole += is_pole;
        if (is_selected)
            add(l, vertex, NEVER_FADES, c->selected_counts[VIEW_VERTEX] < 200 ? 8.0f : 3.0f, SELECTED);
        else if (l->mode == VIEW_VERTEX)
            add(l, vertex, spacing_at(l, vertex), is_pole ? 5.5f : 4.0f, is_pole ? POLE : PLAIN_VERTEX);
        if (sharpness[vertex] > 0) add(l, vertex, spacing_at(l, vertex), 5, view_crease_colour(sharpness[vertex]));
    }
}

static void list_marks(lister *l, view_overlay *o) {
    l->count = 0;
    for (view_layer layer = VIEW_TINTED_FACES; layer < VIEW_LAYERS; ++layer) {
        if (layer == VIEW_TINTED_FACES)
            list_faces(l);
        else if (layer == VIEW_DOTS)
            list_dots(l);
        else
            list_edges(l, layer);
        o->ends[layer] = l->count;
    }
}

static void upload(uint32_t buffer, const void *data, size_t size) {
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)size, data, GL_DYNAMIC_DRAW);
}

static void upload_faces(const lister *l, view_overlay *o) {
    const view_topology *t = &l->cage->topology;
    const float *holes = view_tags(l->cage, VIEW_FACE);
    uint32_t *indices = VIEW_NEW(uint32_t, 3 * (size_t)t->triangle_count);
    size_t count = 0;
    for (uint32_t i = 0; indices != NULL && i < t->triangle_count; ++i)
        if (holes[t->triangles[i].face] == 0)
            memcpy(indices + count, t->triangles[i].vertices, 3 * sizeof *indices), count += 3;
    upload(o->faces, indices, count * sizeof *indices);
    upload(o->positions, l->positions, 3 * sizeof(float) * t->counts[VIEW_VERTEX]);
    o->face_index_count = (int32_t)count;
    free(indices);
}

/* The marks are listed twice: to count them, and then into the buffer. Without memory there are none. */
static void update(const view_app *app, view_overlay *o) {
    const view_topology *t = &view_cage_of(app)->topology;
    lister l = {view_cage_of(app), view_positions(app), app->mode, .lengths = VIEW_NEW(float, t->counts[VIEW_EDGE])};
    double sum = 0;
    for (uint32_t i = 0; l.lengths != NULL && i < t->counts[VIEW_EDGE]; ++i) {
        const float *a = l.positions + 3 * (size_t)t->edges[i].ends[0],
                    *b = l.positions + 3 * (size_t)t->edges[i].ends[1];
        const double x = (double)(a[0] - b[0]), y = (double)(a[1] - b[1]), z = (double)(a[2] - b[2]);
        sum += (double)(l.lengths[i] = (float)sqrt(x * x + y * y + z * z));
    }
    o->edge_length = (float)(sum / t->counts[VIEW_EDGE]);
    if (l.lengths != NULL) {
        upload_faces(&l, o);
        list_marks(&l, o);
        upload(o->marks, NULL, (size_t)l.count * sizeof(mark));
        l.marks = glMapBuffer(GL_ARRAY_BUFFER, GL_WRITE_ONLY);
    }
    if (l.marks != NULL)
        list_marks(&l, o), glUnmapBuffer(GL_ARRAY_BUFFER);
    else
        memset(o->ends, 0, sizeof o->ends);
    free(l.lengths);
}

/* They are pushed back by their slope over a few pixels, so that lines and dots on them show whole. */
static void draw_hiding_faces(const view_app *app) {
    const view_overlay *o = &app->renderer.overlay;
    view_bind_floats(0, o->positions, 3, 3, 0);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, o->faces);
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    glEnable(GL_POLYGON_OFFSET_FILL), glPolygonOffset(2 * app->scale, 16);
    glDrawElements(GL_TRIANGLES, o->face_index_count, GL_UNSIGNED_INT, NULL);
    glDisable(GL_POLYGON_OFFSET_FILL);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
}

static void draw_layers(const view_app *app, GLuint program, float strength) {
    static const struct {
        GLenum shape;
        float widths[2]; /* in points, on a dense cage and on a sparse one */
        float fading[3]; /* as the shader has it */
    } styles[VIEW_LAYERS] = {[VIEW_TINTED_FACES] = {GL_TRIANGLES, {1, 1}, {0, 1, 1}},
                             [VIEW_PLAIN_EDGES] = {GL_LINES, {1, 1}, {1, 22, 0.12f}},
                             [VIEW_MARKED_EDGES] = {GL_LINES, {1, 1.75f}, {1, 16, 0.35f}},
                             [VIEW_SELECTED_EDGES] = {GL_LINES, {2.5f, 5}, {0, 1, 1}},
                             [VIEW_SELECTED_CREASES] = {GL_LINES, {1, 1.25f}, {8, 30, 0}},
                             [VIEW_DOTS] = {GL_POINTS, {1, 1}, {8, 30, 0}}};
    const view_overlay *o = &app->renderer.overlay;
    float point[3]; /* the length of one, at the camera's target */
    view_camera_shift(&app->camera, app->camera.target, app->scale, 0, point);
    const float edge_points = o->edge_length / hypotf(hypotf(point[0], point[1]), point[2]);
    const float sparseness = fminf(fmaxf((edge_points - 8) / 32, 0), 1);
    glUniform1f(glGetUniformLocation(program, "strength"), strength);
    for (view_layer layer = VIEW_TINTED_FACES; layer < VIEW_LAYERS; ++layer) {
        const int32_t first = layer != 0 ? o->ends[layer - 1] : 0;
        const float *widths = styles[layer].widths;
        glLineWidth(app->scale * (widths[0] + sparseness * (widths[1] - widths[0])));
        glUniform3fv(glGetUniformLocation(program, "fading"), 1, styles[layer].fading);
        glUniform1i(glGetUniformLocation(program, "is_round"), layer == VIEW_DOTS);
        glUniform1i(glGetUniformLocation(program, "is_premultiplied"), layer == VIEW_PLAIN_EDGES);
        glBlendFuncSeparate(layer == VIEW_PLAIN_EDGES ? GL_ONE_MINUS_DST_ALPHA : GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA,
                            GL_ZERO, GL_ONE);
        glDrawArrays(styles[layer].shape, first, o->ends[layer] - first);
    }
}

void view_update_overlay(view_app *app) {
    view_overlay *o = &app->renderer.overlay;
    const uint64_t revision = app->revisions.shape + app->revisions.selection;
    if (o->revision != revision) update(app, o), o->revision = revision;
}

void view_draw_cage(view_app *app) {
    const view_overlay *o = &app->renderer.overlay;
    view_update_overlay(app);
    const GLuint program = view_use_program(app, VIEW_MARKS);
    glClear(GL_DEPTH_BUFFER_BIT);
    draw_hiding_faces(app);
    const size_t stride = sizeof(mark) / sizeof(float);
    view_bind_floats(0, o->marks, 3, stride, 0), view_bind_floats(1, o->marks, 2, stride, 3);
    glVertexAttribPointer(2, 4, GL_UNSIGNED_BYTE, GL_TRUE, sizeof(mark), VIEW_OFFSET(offsetof(mark, colour)));
    glEnableVertexAttribArray(2);
    glEnable(GL_BLEND);
    glDepthMask(GL_FALSE);
    if (app->sees_through) glDepthFunc(GL_GEQUAL), draw_layers(app, program, 0.45f);
    glDepthFunc(GL_LESS), draw_layers(app, program, 1);
    glDepthMask(GL_TRUE), glDisable(GL_BLEND);
}
