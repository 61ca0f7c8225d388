#include "selection.h"

#include <math.h>

static void select_parts(view_cage *c, view_element mode) {
    const view_topology *t = &c->topology;
    bool *const *selected = c->selected;
    for (view_element kind = VIEW_VERTEX; kind < mode; ++kind) memset(selected[kind], 0, t->counts[kind]);
    for (uint32_t face = 0; mode == VIEW_FACE && face < t->counts[VIEW_FACE]; ++face)
        for (uint32_t i = t->face_starts[face]; selected[VIEW_FACE][face] && i < t->face_starts[face + 1]; ++i)
            selected[VIEW_EDGE][t->corner_edges[i]] = true;
    for (uint32_t edge = 0; mode != VIEW_VERTEX && edge < t->counts[VIEW_EDGE]; ++edge)
        if (selected[VIEW_EDGE][edge])
            selected[VIEW_VERTEX][t->edges[edge].ends[0]] = selected[VIEW_VERTEX][t->edges[edge].ends[1]] = true;
}

static void select_wholes(view_cage *c, view_element mode) {
    const view_topology *t = &c->topology;
    bool *const *selected = c->selected;
    for (uint32_t edge = 0; mode == VIEW_VERTEX && edge < t->counts[VIEW_EDGE]; ++edge)
        selected[VIEW_EDGE][edge] =
            selected[VIEW_VERTEX][t->edges[edge].ends[0]] && selected[VIEW_VERTEX][t->edges[edge].ends[1]];
    for (uint32_t face = 0; mode != VIEW_FACE && face < t->counts[VIEW_FACE]; ++face) {
        uint32_t corner = t->face_starts[face];
        while (corner < t->face_starts[face + 1] && selected[VIEW_EDGE][t->corner_edges[corner]]) ++corner;
        selected[VIEW_FACE][face] = corner == t->face_starts[face + 1];
    }
}

void view_selection_settle(view_cage *c, view_element mode) {
    select_parts(c, mode);
    select_wholes(c, mode);
    for (size_t kind = 0; kind < VIEW_ELEMENTS; ++kind) {
        uint32_t count = 0;
        for (uint32_t i = 0; i < c->topology.counts[kind]; ++i) count += c->selected[kind][i];
        c->selected_counts[kind] = count;
    }
}

void view_select_all(view_cage *c, view_element mode, bool selected) {
    memset(c->selected[mode], selected, c->topology.counts[mode]);
}

void view_select_inverse(view_cage *c, view_element mode) {
    for (uint32_t i = 0; i < c->topology.counts[mode]; ++i) c->selected[mode][i] = !c->selected[mode][i];
}

/* ---- Loops and rings ---- */

typedef struct walk {
    view_cage *cage;
    view_element mode;
    bool selected;
    bool *passed; /* by edge, or NULL; it saves walking one loop from each of its edges */
} walk;

static void mark_edge(const walk *w, uint32_t edge) {
    const uint32_t *ends = w->cage->topology.edges[edge].ends;
    bool *chosen = w->cage->selected[w->mode];
    if (w->mode == VIEW_VERTEX) chosen[ends[0]] = chosen[ends[1]] = w->selected;
    if (w->mode == VIEW_EDGE) chosen[edge] = w->selected;
    if (w->passed != NULL) w->passed[edge] = true;
}

static void walk_ring(const walk *w, uint32_t first) {
    const view_topology *t = &w->cage->topology;
    mark_edge(w, first);
    for (uint32_t side = 0; side < 2; ++side) {
        uint32_t edge = first, face = t->edges[first].faces[side];
        for (uint32_t steps = 0; steps < t->counts[VIEW_EDGE]; ++steps) {
            if ((edge = view_edge_across(t, edge, face)) == OSD_NONE) break;
            if (w->mode == VIEW_FACE) w->cage->selected[VIEW_FACE][face] = w->selected;
            if (edge == first) return;
            mark_edge(w, edge);
            face = view_other_face(&t->edges[edge], face);
        }
    }
}

static void walk_loop(const walk *w, uint32_t first) {
    const view_topology *t = &w->cage->topology;
    mark_edge(w, first);
    for (uint32_t end = 0; end < 2; ++end) {
        uint32_t edge = first, vertex = t->edges[first].ends[end];
        for (uint32_t steps = 0; steps < t->counts[VIEW_EDGE]; ++steps) {
            if ((edge = view_edge_onwards(t, edge, vertex)) == OSD_NONE) break;
            if (edge == first) return;
            mark_edge(w, edge);
            vertex = view_other_end(&t->edges[edge], vertex);
        }
    }
}

void view_select_loop(view_cage *c, view_element mode, uint32_t edge, bool selected) {
    (mode == VIEW_FACE ? walk_ring : walk_loop)(&(walk){c, mode, selected, NULL}, edge);
}

void view_select_ring(view_cage *c, view_element mode, uint32_t edge, bool selected) {
    walk_ring(&(walk){c, mode, selected, NULL}, edge);
}

bool view_select_through_edges(view_cage *c, view_element mode, bool rings) {
    const walk w = {c, mode, true, VIEW_NEW(bool, c->topology.counts[VIEW_EDGE])};
    if (w.passed == NULL) return false;
    for (uint32_t edge = 0; edge < c->topology.counts[VIEW_EDGE]; ++edge)
        if (c->selected[VIEW_EDGE][edge] && !w.passed[edge])
            (rings || mode == VIEW_FACE ? walk_ring : walk_loop)(&w, edge);
    free(w.passed);
    return true;
}

/* ---- Angles ---- */

/* `cosine` is of the greatest angle between the faces' normals that is no bend. */
static bool bends(const view_cage *c, const view_edge *edge, double cosine) {
    double a[3], b[3], ab = 0, aa = 0, bb = 0;
    if (edge->face_count != 2) return false;
    view_face_area(&c->topology, c->values, edge->faces[0], a);
    view_face_area(&c->topology, c->values, edge->faces[1], b);
    for (size_t i = 0; i < 3; ++i) ab += a[i] * b[i], aa += a[i] * a[i], bb += b[i] * b[i];
    return (view_edge_is_opposed(&c->topology, edge) ? -ab : ab) < cosine * sqrt(aa * bb);
}

static bool spread_over_faces(view_cage *c, double cosine) {
    const view_topology *t = &c->topology;
    bool *selected = c->selected[VIEW_FACE];
    uint32_t *waiting = VIEW_NEW(uint32_t, t->counts[VIEW_FACE]), count = 0;
    if (waiting == NULL) return false;
    for (uint32_t face = 0; face < t->counts[VIEW_FACE]; ++face)
        if (selected[face]) waiting[count++] = face;
    while (count != 0)
        for (uint32_t face = waiting[--count], i = t->face_starts[face]; i < t->face_starts[face + 1]; ++i) {
            const view_edge *edge = &t->edges[t->corner_edges[i]];
            const uint32_t other = view_other_face(edge, face);
            if (other != OSD_NONE && !selected[other] && !bends(c, edge, cosine))
                selected[other] = true, waiting[count++] = other;
        }
    free(waiting);
    return true;
}

bool view_select_by_angle(view_cage *c, view_element mode, float degrees) {
    const double slack = 0.01; /* in degrees, so that rounding does not split edges of just that angle */
    const double cosine = cos(((double)degrees + slack) * M_PI / 180);
    if (mode == VIEW_FACE) return spread_over_faces(c, cosine);
    view_select_all(c, mode, false);
    for (uint32_t edge = 0; edge < c->topology.counts[VIEW_EDGE]; ++edge)
        if (bends(c, &c->topology.edges[edge], cosine)) mark_edge(&(walk){c, mode, true, NULL}, edge);
    return true;
}

void view_select_finding(view_cage *c, view_finding_kind kind, const view_finding *finding) {
    const uint32_t *groups = kind == VIEW_BOUNDARY  ? c->findings.boundary_of
                             : kind == VIEW_FLIPPED ? c->findings.patch_of
                                                    : NULL;
    for (uint32_t i = 0; i < c->topology.counts[finding->element]; ++i)
        c->selected[finding->element][i] = (groups != NULL ? groups[i] : i) == finding->index;
}
