#include "findings.h"

typedef struct finder {
    const view_topology *topology;
    const float *positions;
    view_findings *out;
    uint32_t *queue; /* room for any kind of element */
} finder;

static void add(const finder *f, view_finding_kind kind, view_finding finding) {
    f->out->items[kind][f->out->counts[kind]++] = finding;
}

/* Steps from face to face round a vertex, until it is back or meets a boundary. Gives the faces that it crossed. */
static uint32_t walk_fan(const view_topology *t, uint32_t vertex, uint32_t first_edge) {
    uint32_t edge = first_edge, side = 0, count = 0;
    do {
        const uint32_t face = t->edges[edge].faces[side], corner = t->edges[edge].corners[side];
        const uint32_t first = t->face_starts[face], size = t->face_starts[face + 1] - first;
        const uint32_t beside = first + (corner - first + (t->corner_vertices[corner] == vertex ? size - 1 : 1)) % size;
        edge = t->corner_edges[beside];
        side = t->edges[edge].corners[0] == beside;
        ++count;
    } while (edge != first_edge && t->edges[edge].face_count == 2 &&
             count <= t->starts[vertex + 1] - t->starts[vertex]);
    return count;
}

/* A manifold vertex has one fan, with a face for each edge; or one fewer, on a boundary. */
static void check_vertex(const finder *f, uint32_t vertex, uint32_t usual_valence) {
    const view_topology *t = f->topology;
    const uint32_t valence = t->starts[vertex + 1] - t->starts[vertex];
    uint32_t open_edge = OSD_NONE;
    for (uint32_t i = t->starts[vertex]; i < t->starts[vertex + 1]; ++i) {
        if (t->edges[t->around[i]].face_count > 2) return; /* the edge is listed */
        if (t->edges[t->around[i]].face_count == 1) open_edge = t->around[i];
    }
    if (valence == 0) return;
    const bool is_open = open_edge != OSD_NONE;
    if (walk_fan(t, vertex, is_open ? open_edge : t->around[t->starts[vertex]]) != valence - is_open)
        add(f, VIEW_NON_MANIFOLD, (view_finding){VIEW_VERTEX, vertex, valence});
    else if (!is_open && valence != usual_valence)
        add(f, VIEW_POLE, (view_finding){VIEW_VERTEX, vertex, valence});
}

static void add_boundary(const finder *f, uint32_t first) {
    const view_topology *t = f->topology;
    uint32_t count = 0;
    f->queue[count++] = f->out->boundary_of[first] = first;
    for (uint32_t end = 0; end < 2 * count; ++end) {
        const uint32_t vertex = t->edges[f->queue[end / 2]].ends[end % 2];
        for (uint32_t i = t->starts[vertex]; i < t->starts[vertex + 1]; ++i) {
            const uint32_t edge = t->around[i];
            if (t->edges[edge].face_count != 1 || f->out->boundary_of[edge] != OSD_NONE) continue;
            f->out->boundary_of[edge] = first, f->queue[count++] = edge;
        }
    }
    add(f, VIEW_BOUNDARY, (view_finding){VIEW_EDGE, first, count});
}

/* Gives the faces of one piece a sign: 1 if they run as the first does, and otherwise -1. Then turns the signs so that
 * the wrong ones are negative: in a closed piece those that face inwards, and in an open one the fewer. */
static void orient_piece(const finder *f, uint32_t first, int8_t *signs) {
    const view_topology *t = f->topology;
    const float *origin = f->positions + 3 * (size_t)t->corner_vertices[t->face_starts[first]];
    double volume = 0, vote = 0; /* the first is six times the volume, by the divergence theorem */
    bool is_closed = true;
    uint32_t count = 0;
    signs[first] = 1, f->queue[count++] = first;
    for (uint32_t at = 0; at < count; ++at) {
        const uint32_t face = f->queue[at];
        const float *point = f->positions + 3 * (size_t)t->corner_vertices[t->face_starts[face]];
        double area[3];
        view_face_area(t, f->positions, face, area);
        for (size_t i = 0; i < 3; ++i) volume += signs[face] * area[i] * ((double)point[i] - (double)origin[i]);
        vote += signs[face];
        for (uint32_t corner = t->face_starts[face]; corner < t->face_starts[face + 1]; ++corner) {
            const view_edge *edge = &t->edges[t->corner_edges[corner]];
            const uint32_t other = view_other_face(edge, face);
            is_closed = is_closed && other != OSD_NONE;
            if (other == OSD_NONE || signs[other] != 0) continue;
            signs[other] = (int8_t)(view_edge_is_opposed(t, edge) ? -signs[face] : signs[face]);
            f->queue[count++] = other;
        }
    }
    if ((is_closed && volume != 0 ? volume : vote) < 0)
        for (uint32_t at = 0; at < count; ++at) signs[f->queue[at]] = (int8_t)-signs[f->queue[at]];
}

static void add_patch(const finder *f, uint32_t first, const int8_t *signs) {
    const view_topology *t = f->topology;
    uint32_t count = 0;
    f->queue[count++] = f->out->patch_of[first] = first;
    for (uint32_t at = 0; at < count; ++at)
        for (uint32_t face = f->queue[at], corner = t->face_starts[face]; corner < t->face_starts[face + 1]; ++corner) {
            const uint32_t other = view_other_face(&t->edges[t->corner_edges[corner]], face);
            if (other == OSD_NONE || signs[other] > 0 || f->out->patch_of[other] != OSD_NONE) continue;
            f->out->patch_of[other] = first, f->queue[count++] = other;
        }
    add(f, VIEW_FLIPPED, (view_finding){VIEW_FACE, first, count});
}

static void find(const finder *f, int8_t *signs) {
    const view_topology *t = f->topology;
    const uint32_t usual_valence = t->triangle_count == t->counts[VIEW_FACE] ? 6 : 4;
    memset(f->out->boundary_of, 0xFF, t->counts[VIEW_EDGE] * sizeof(uint32_t));
    memset(f->out->patch_of, 0xFF, t->counts[VIEW_FACE] * sizeof(uint32_t));
    for (uint32_t edge = 0; edge < t->counts[VIEW_EDGE]; ++edge) {
        const uint32_t faces = t->edges[edge].face_count;
        if (faces > 2) add(f, VIEW_NON_MANIFOLD, (view_finding){VIEW_EDGE, edge, faces});
        if (faces == 1 && f->out->boundary_of[edge] == OSD_NONE) add_boundary(f, edge);
    }
    for (uint32_t vertex = 0; vertex < t->counts[VIEW_VERTEX]; ++vertex) check_vertex(f, vertex, usual_valence);
    for (uint32_t face = 0; face < t->counts[VIEW_FACE]; ++face) {
        if (signs[face] == 0) orient_piece(f, face, signs);
        if (signs[face] < 0 && f->out->patch_of[face] == OSD_NONE) add_patch(f, face, signs);
    }
}

bool view_findings_make(const view_topology *t, const float *positions, view_findings *out) {
    const size_t vertices = t->counts[VIEW_VERTEX], edges = t->counts[VIEW_EDGE], faces = t->counts[VIEW_FACE];
    const size_t most[VIEW_FINDING_KINDS] = {vertices, edges, vertices + edges, faces};
    *out = (view_findings){.boundary_of = VIEW_NEW(uint32_t, edges), .patch_of = VIEW_NEW(uint32_t, faces)};
    const finder f = {t, positions, out, VIEW_NEW(uint32_t, edges + faces)};
    int8_t *signs = VIEW_NEW(int8_t, faces);
    bool has_room = out->boundary_of != NULL && out->patch_of != NULL && f.queue != NULL && signs != NULL;
    for (size_t kind = 0; kind < VIEW_FINDING_KINDS; ++kind)
        has_room = (out->items[kind] = VIEW_NEW(view_finding, most[kind])) != NULL && has_room;
    if (has_room) find(&f, signs);
    free(f.queue), free(signs);
    return has_room;
}

void view_findings_free(view_findings *findings) {
    for (size_t kind = 0; kind < VIEW_FINDING_KINDS; ++kind) free(findings->items[kind]);
    free(findings->boundary_of), free(findings->patch_of);
}
