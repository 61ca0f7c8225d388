#include "edges.h"

static view_edge edge_of(uint32_t a, uint32_t b, uint32_t face) {
    return (view_edge){{a < b ? a : b, a < b ? b : a}, {face, OSD_NONE}};
}

static int compare_ends(const void *left, const void *right) {
    const uint32_t *a = ((const view_edge *)left)->ends, *b = ((const view_edge *)right)->ends;
    return a[0] != b[0] ? (a[0] > b[0]) - (a[0] < b[0]) : (a[1] > b[1]) - (a[1] < b[1]);
}

bool view_edges_make(const osd_mesh_desc *cage, view_edges *out) {
    size_t corner_count = 0, side_count = 0;
    for (uint32_t face = 0; face < cage->face_count; ++face) corner_count += cage->face_sizes[face];
    *out = (view_edges){VIEW_NEW(view_edge, corner_count), 0, VIEW_NEW(uint32_t, cage->vertex_count + 2),
                        VIEW_NEW(uint32_t, 2 * corner_count)};
    if (out->items == NULL || out->starts == NULL || out->around == NULL) return false;
    const uint32_t *v = cage->face_vertices;
    for (uint32_t face = 0; face < cage->face_count; v += cage->face_sizes[face++])
        for (uint32_t i = 0; i < cage->face_sizes[face]; ++i)
            out->items[side_count++] = edge_of(v[i], v[(i + 1) % cage->face_sizes[face]], face);
    qsort(out->items, side_count, sizeof *out->items, compare_ends);
    for (size_t i = 0; i < side_count; ++i)
        if (out->count != 0 && compare_ends(&out->items[out->count - 1], &out->items[i]) == 0)
            out->items[out->count - 1].faces[1] = out->items[i].faces[0];
        else
            out->items[out->count++] = out->items[i];
    for (uint32_t end = 0; end < 2 * out->count; ++end) ++out->starts[out->items[end / 2].ends[end % 2] + 2];
    for (uint32_t vertex = 0; vertex < cage->vertex_count; ++vertex) out->starts[vertex + 2] += out->starts[vertex + 1];
    for (uint32_t end = 0; end < 2 * out->count; ++end)
        out->around[out->starts[out->items[end / 2].ends[end % 2] + 1]++] = end / 2;
    return true;
}

void view_edges_free(view_edges *edges) {
    free(edges->around);
    free(edges->starts);
    free(edges->items);
}

uint32_t view_edge_between(const view_edges *edges, uint32_t a, uint32_t b) {
    const view_edge wanted = edge_of(a, b, 0),
                    *found = bsearch(&wanted, edges->items, edges->count, sizeof wanted, compare_ends);
    return found != NULL ? (uint32_t)(found - edges->items) : OSD_NONE;
}

static bool has_face(const view_edge *edge, uint32_t face) {
    return face != OSD_NONE && (edge->faces[0] == face || edge->faces[1] == face);
}

uint32_t view_edge_onwards(const view_edges *edges, uint32_t edge, uint32_t vertex) {
    const view_edge *from = &edges->items[edge];
    uint32_t found = OSD_NONE, count = 0;
    for (uint32_t i = edges->starts[vertex]; i < edges->starts[vertex + 1]; ++i) {
        const view_edge *other = &edges->items[edges->around[i]];
        const bool carries_on = from->faces[1] == OSD_NONE
                                    ? other->faces[1] == OSD_NONE && other != from
                                    : !has_face(other, from->faces[0]) && !has_face(other, from->faces[1]);
        if (carries_on) found = edges->around[i], ++count;
    }
    return count == 1 ? found : OSD_NONE;
}

bool view_is_extraordinary(const view_edges *edges, uint32_t vertex, osd_scheme scheme) {
    const uint32_t valence = edges->starts[vertex + 1] - edges->starts[vertex],
                   usual = scheme == OSD_SCHEME_LOOP ? 6 : 4;
    for (uint32_t i = edges->starts[vertex]; i < edges->starts[vertex + 1]; ++i)
        if (edges->items[edges->around[i]].faces[1] == OSD_NONE) return valence != usual / 2 + 1 && valence != 2;
    return valence != usual;
}
