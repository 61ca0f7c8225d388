#include "selection.h"

#include <math.h>

typedef struct search {
    const view_document *document;
    const view_camera *camera;
    view_matrices matrices;
    const float *at;
    float reach, best_score;
    uint32_t best;
} search;

static search start(const view_document *d, const view_camera *camera, const float at[2], float reach) {
    return (search){d, camera, view_camera_matrices(camera), at, reach, INFINITY, OSD_NONE};
}

static void project(const search *s, uint32_t vertex, float out[3]) {
    view_project(s->camera, &s->matrices, s->document->values + 3 * (size_t)vertex, out);
}

/* Being half the scene further away counts as much as being at the limit of reach. */
static void consider(search *s, uint32_t item, const float spot[3]) {
    const float apart = hypotf(spot[0] - s->at[0], spot[1] - s->at[1]) / s->reach,
                score = apart + 2 * spot[2] / s->camera->reach;
    if (spot[2] > 0 && apart <= 1 && score < s->best_score) s->best = item, s->best_score = score;
}

uint32_t view_pick_vertex(const view_document *d, const view_camera *camera, const float at[2], float reach) {
    search s = start(d, camera, at, reach);
    for (uint32_t vertex = 0; vertex < d->cage.vertex_count; ++vertex) {
        float spot[3];
        project(&s, vertex, spot);
        consider(&s, vertex, spot);
    }
    return s.best;
}

uint32_t view_pick_edge(const view_document *d, const view_camera *camera, const float at[2], float reach) {
    search s = start(d, camera, at, reach);
    for (uint32_t edge = 0; edge < d->edges.count; ++edge) {
        float a[3], b[3];
        project(&s, d->edges.items[edge].ends[0], a);
        project(&s, d->edges.items[edge].ends[1], b);
        const float dx = b[0] - a[0], dy = b[1] - a[1];
        const float t = fminf(fmaxf(((at[0] - a[0]) * dx + (at[1] - a[1]) * dy) / (dx * dx + dy * dy), 0), 1);
        if (a[2] > 0 && b[2] > 0)
            consider(&s, edge, (const float[]){a[0] + t * dx, a[1] + t * dy, a[2] + t * (b[2] - a[2])});
    }
    return s.best;
}

void view_select_all(view_document *d, bool selected) {
    for (uint32_t vertex = 0; vertex < d->cage.vertex_count; ++vertex) d->selected[vertex] = selected;
}

void view_select_box(view_document *d, const view_camera *camera, const float from[2], const float to[2]) {
    const search s = start(d, camera, from, 1);
    for (uint32_t vertex = 0; vertex < d->cage.vertex_count; ++vertex) {
        float spot[3];
        project(&s, vertex, spot);
        if (spot[2] > 0 && (spot[0] - from[0]) * (spot[0] - to[0]) <= 0 && (spot[1] - from[1]) * (spot[1] - to[1]) <= 0)
            d->selected[vertex] = true;
    }
}

void view_select_loop(view_document *d, uint32_t first) {
    for (uint32_t end = 0; end < 2; ++end) {
        uint32_t edge = first, vertex = d->edges.items[first].ends[end];
        for (uint32_t steps = 0; steps < d->edges.count; ++steps) {
            d->selected[vertex] = true;
            edge = view_edge_onwards(&d->edges, edge, vertex);
            if (edge == OSD_NONE || edge == first) break;
            vertex = d->edges.items[edge].ends[d->edges.items[edge].ends[0] == vertex];
        }
    }
}
