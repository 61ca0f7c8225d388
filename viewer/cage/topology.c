#include "topology.h"

static view_edge edge_of(uint32_t a, uint32_t b, uint32_t face, uint32_t corner) {
    return (view_edge){{a < b ? a : b, a < b ? b : a}, {face, OSD_NONE}, {corner, OSD_NONE}, 1};
}

static int compare_ends(const void *left, const void *right) {
    const uint32_t *a = ((const view_edge *)left)->ends, *b = ((const view_edge *)right)->ends;
    return a[0] != b[0] ? (a[0] > b[0]) - (a[0] < b[0]) : (a[1] > b[1]) - (a[1] < b[1]);
}

/* Lists every side of every face, and merges those with the same ends. */
static void find_edges(view_topology *t) {
    const uint32_t *v = t->corner_vertices, corner_count = t->face_starts[t->counts[VIEW_FACE]];
    for (uint32_t face = 0; face < t->counts[VIEW_FACE]; ++face)
        for (uint32_t first = t->face_starts[face], end = t->face_starts[face + 1], i = first; i < end; ++i) {
            t->edges[i] = edge_of(v[i], v[i + 1 < end ? i + 1 : first], face, i);
            if (i >= first + 2) t->triangles[t->triangle_count++] = (view_triangle){{v[first], v[i - 1], v[i]}, face};
        }
    qsort(t->edges, corner_count, sizeof *t->edges, compare_ends);
    uint32_t count = 0;
    for (uint32_t i = 0; i < corner_count; ++i) {
        const view_edge side = t->edges[i];
        if (count != 0 && compare_ends(&t->edges[count - 1], &side) == 0) {
            view_edge *edge = &t->edges[count - 1];
            edge->faces[1] = side.faces[0], edge->corners[1] = side.corners[0], ++edge->face_count;
        } else {
            t->edges[count++] = side;
        }
        t->corner_edges[side.corners[0]] = count - 1;
    }
    t->counts[VIEW_EDGE] = count;
}

bool view_topology_make(const osd_mesh_desc *mesh, view_topology *t) {
    *t = (view_topology){.counts = {mesh->vertex_count, 0, mesh->face_count},
                         .face_starts = VIEW_NEW(uint32_t, mesh->face_count),
                         .corner_vertices = mesh->face_vertices};
    if (t->face_starts == NULL) return false;
    for (uint32_t face = 0; face < mesh->face_count; ++face)
        t->face_starts[face + 1] = t->face_starts[face] + mesh->face_sizes[face];
    const size_t corner_count = t->face_starts[mesh->face_count];
    t->edges = VIEW_NEW(view_edge, corner_count);
    t->starts = VIEW_NEW(uint32_t, mesh->vertex_count + 2);
    t->around = VIEW_NEW(uint32_t, 2 * corner_count);
    t->corner_edges = VIEW_NEW(uint32_t, corner_count);
    t->triangles = VIEW_NEW(view_triangle, corner_count);
    if (t->edges == NULL || t->starts == NULL || t->around == NULL || t->corner_edges == NULL || t->triangles == NULL)
        return false;
    find_edges(t);
    const uint32_t end_count = 2 * t->counts[VIEW_EDGE];
    for (uint32_t end = 0; end < end_count; ++end) ++t->starts[t->edges[end / 2].ends[end % 2] + 2];
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; ++vertex) t->starts[vertex + 2] += t->starts[vertex + 1];
    for (uint32_t end = 0; end < end_count; ++end)
        t->around[t->starts[t->edges[end / 2].ends[end % 2] + 1]++] = end / 2;
    return true;
}

void view_topology_free(view_topology *t) {
    free(t->edges), free(t->starts), free(t->around), free(t->face_starts), free(t->corner_edges), free(t->triangles);
}

uint32_t view_edge_between(const view_topology *t, uint32_t a, uint32_t b) {
    const view_edge wanted = edge_of(a, b, 0, 0),
                    *found = bsearch(&wanted, t->edges, t->counts[VIEW_EDGE], sizeof wanted, compare_ends);
    return found != NULL ? (uint32_t)(found - t->edges) : OSD_NONE;
}

static bool has_face(const view_edge *edge, uint32_t face) {
    return face != OSD_NONE && (edge->faces[0] == face || edge->faces[1] == face);
}

uint32_t view_edge_onwards(const view_topology *t, uint32_t edge, uint32_t vertex) {
    const view_edge *from = &t->edges[edge];
    uint32_t found = OSD_NONE, count = 0;
    for (uint32_t i = t->starts[vertex]; i < t->starts[vertex + 1]; ++i) {
        const view_edge *other = &t->edges[t->around[i]];
        const bool carries_on = from->face_count == 1
                                    ? other->face_count == 1 && other != from
                                    : !has_face(other, from->faces[0]) && !has_face(other, from->faces[1]);
        if (carries_on) found = t->around[i], ++count;
    }
    /* An inner loop never turns onto a boundary. */
    return count == 1 && (t->edges[found].face_count == 1) == (from->face_count == 1) ? found : OSD_NONE;
}

uint32_t view_edge_across(const view_topology *t, uint32_t edge, uint32_t face) {
    if (face == OSD_NONE || t->face_starts[face + 1] - t->face_starts[face] != 4) return OSD_NONE;
    const uint32_t *sides = t->corner_edges + t->face_starts[face];
    for (uint32_t i = 0; i < 4; ++i)
        if (sides[i] == edge) return sides[(i + 2) % 4];
    return OSD_NONE;
}

/* The sum of the cross products of a fan's sides, which holds for a concave face too. */
void view_face_area(const view_topology *t, const float *positions, uint32_t face, double out[3]) {
    const uint32_t first = t->face_starts[face];
    const float *origin = positions + 3 * (size_t)t->corner_vertices[first];
    double last[3] = {0, 0, 0};
    out[0] = out[1] = out[2] = 0;
    for (uint32_t corner = first + 1; corner < t->face_starts[face + 1]; ++corner) {
        double side[3];
        for (size_t i = 0; i < 3; ++i)
            side[i] = (double)positions[3 * (size_t)t->corner_vertices[corner] + i] - (double)origin[i];
        for (size_t i = 0; i < 3; ++i)
            out[i] += last[(i + 1) % 3] * side[(i + 2) % 3] - last[(i + 2) % 3] * side[(i + 1) % 3];
        memcpy(last, side, sizeof last);
    }
}

void view_centre_of(const view_topology *t, const float *positions, view_element kind, uint32_t index, float out[3]) {
    const uint32_t *vertices = kind == VIEW_VERTEX ? &index
                               : kind == VIEW_EDGE ? t->edges[index].ends
                                                   : t->corner_vertices + t->face_starts[index];
    const uint32_t count = kind == VIEW_VERTEX ? 1
                           : kind == VIEW_EDGE ? 2
                                               : t->face_starts[index + 1] - t->face_starts[index];
    for (size_t axis = 0; axis < 3; ++axis) {
        double sum = 0;
        for (uint32_t i = 0; i < count; ++i) sum += (double)positions[3 * (size_t)vertices[i] + axis];
        out[axis] = (float)(sum / count);
    }
}
