/* One vertex, or one triangle, of a tessellation whose counts are done. None depends on any other. */
#ifndef OSD_KERNELS_TESS_OUTPUT_H
#define OSD_KERNELS_TESS_OUTPUT_H

#include "kernels/normal.h"
#include "kernels/tess_point.h"

/* The last of `starts`, from `low` up to but not including `high`, that is at most `item`; or `low`. */
OSD_RULE uint32_t osd_tess_search(const uint32_t *starts, uint32_t low, uint32_t high, uint32_t item) {
    while (high - low > 1) {
        const uint32_t middle = low + (high - low) / 2;
        if (starts[middle] <= item)
            low = middle;
        else
            high = middle;
    }
    return low;
}

OSD_RULE uint32_t osd_tess_counted_rate(const osd_tess_job *job, uint32_t edge) {
    return job->state.vertex_starts[edge + 1] - job->state.vertex_starts[edge] + 1;
}

/* ---- Vertices ---- */

typedef struct osd_tess_vertex {
    osd_location own, owner; /* the second gives its position */
    bool is_copy;
} osd_tess_vertex;

/* `x` runs from 0 to 1. */
OSD_RULE osd_location osd_tess_edge_location(const osd_tess_edge *edge, float x) {
    const bool second = x > 0.5f;
    const osd_tess_segment *half = &edge->halves[second];
    const float t = second ? 2 * x - 1 : 2 * x;
    const osd_location at = {half->face, half->from[0] + t * (half->to[0] - half->from[0]),
                             half->from[1] + t * (half->to[1] - half->from[1])};
    return at;
}

/* `range` is the vertex's place in `vertex_starts`, unless it is a corner. */
OSD_RULE osd_tess_vertex osd_tess_locate(const osd_tess_job *job, uint32_t range, uint32_t vertex) {
    const osd_tess_layout *l = &job->layout;
    osd_tess_vertex found;
    if (vertex < l->corner_count) {
        const osd_tess_corner corner = l->corners[vertex];
        found.own = corner.location, found.owner = l->corners[corner.owner].location;
        found.is_copy = corner.owner != vertex;
        return found;
    }
    const uint32_t k = vertex - job->state.vertex_starts[range];
    if (range < l->edge_count) {
        const osd_tess_edge *edge = &l->edges[range];
        float x = (float)(k + 1) / (float)osd_tess_counted_rate(job, range);
        if (osd_tess_is_graded(job)) x = osd_tess_grade(l->borders[edge->border].grading, x);
        found.own = osd_tess_edge_location(edge, x), found.owner = osd_tess_edge_location(&l->edges[edge->owner], x);
        found.is_copy = edge->owner != range;
        return found;
    }
    const uint32_t patch = range - l->edge_count, width = job->state.grids[2 * (size_t)patch] - 1;
    found.own = found.owner = osd_tess_grid_location(job, patch, k % width + 1, k / width + 1);
    found.is_copy = false;
    return found;
}

OSD_RULE void osd_tess_store(osd_tess_output output, uint32_t vertex, const float *values, uint32_t count) {
    if (output.data == NULL) return;
    for (uint32_t i = 0; i < count; ++i) ((float *)output.data)[(size_t)vertex * output.stride + i] = values[i];
}

/* Writes what needs no cage. */
OSD_RULE void osd_tess_write_place(const osd_tess_job *job, uint32_t vertex, osd_location at, osd_weights w) {
    if (job->locations.data != NULL)
        *(osd_location *)((uint32_t *)job->locations.data + (size_t)vertex * job->locations.stride) = at;
    if (job->uvs.data == NULL) return;
    const osd_tess_point uv = osd_tess_evaluate(&job->texture, at, false, w);
    osd_tess_store(job->uvs, vertex, uv.value.at, 2);
}

/* ---- Triangles ---- */

/* A side's vertices are `first + direction * k` steps along its edge, for k from 0 to `rate`. Sums wrap. */
typedef struct osd_tess_row {
    uint32_t edge, edge_rate, first, direction, rate;
} osd_tess_row;

OSD_RULE osd_tess_row osd_tess_row_of(const osd_tess_job *job, uint32_t patch, uint32_t index) {
    const osd_tess_side side = job->layout.patches[patch].sides[index];
    const uint32_t rate = osd_tess_counted_rate(job, side.edge);
    const osd_tess_row row = {side.edge, rate, (uint32_t)(side.from * (float)rate),
                              side.to > side.from ? 1 : UINT32_MAX,
                              (uint32_t)(fabsf(side.to - side.from) * (float)rate)};
    return row;
}

OSD_RULE uint32_t osd_tess_row_vertex(const osd_tess_job *job, osd_tess_row row, uint32_t k) {
    const uint32_t step = row.first + row.direction * k;
    if (step != 0 && step != row.edge_rate) return job->state.vertex_starts[row.edge] + step - 1;
    const osd_tess_end end = job->layout.edges[row.edge].ends[step != 0];
    if (end.fraction == 0) return end.index;
    return job->state.vertex_starts[end.index] +
           (uint32_t)(end.fraction * (float)osd_tess_counted_rate(job, end.index)) - 1;
}

/* Two rows that run side by side, of `a` and `b` segments, are stitched by merging their segments in the order of their
 * midpoints. Each segment makes a triangle with the vertex that the other row has reached by then. This gives that
 * vertex for segment k of the first; `wins_ties` must be true for one row and false for the other. */
OSD_RULE uint32_t osd_tess_apex(uint32_t k, uint32_t a, uint32_t b, bool wins_ties) {
    return ((2 * k + 1) * b + a - wins_ties) / (2 * a);
}

typedef struct osd_tess_triangle {
    uint32_t at[3];
} osd_tess_triangle;

OSD_RULE osd_tess_triangle osd_tess_strip_triangle(const osd_tess_job *job, uint32_t patch, uint32_t side, uint32_t k) {
    const osd_tess_row first = osd_tess_row_of(job, patch, side), second = osd_tess_row_of(job, patch, side + 2);
    const bool on_first = k < first.rate;
    const osd_tess_row own = on_first ? first : second, other = on_first ? second : first;
    if (!on_first) k -= first.rate;
    /* The rows run opposite ways, so a tie that each wins in its own direction is won by only one in the same. */
    const uint32_t apex = other.rate - osd_tess_apex(k, own.rate, other.rate, true);
    const osd_tess_triangle made = {{osd_tess_row_vertex(job, own, k), osd_tess_row_vertex(job, own, k + 1),
                                     osd_tess_row_vertex(job, other, apex)}};
    return made;
}

/* A triangle between the sides and the grid's outermost vertices. Along each side, those are at steps 1 to rate - 1. */
OSD_RULE osd_tess_triangle osd_tess_ring_triangle(const osd_tess_job *job, uint32_t patch, uint32_t columns,
                                                  uint32_t rows, uint32_t k) {
    uint32_t side = 0, rate = columns, inner = job->state.vertex_starts[job->layout.edge_count + patch], stride = 1;
    OSD_UNROLL
    for (uint32_t passed = 0; passed < 3; ++passed) { /* with no early way out, so that a GPU's lanes stay together */
        const uint32_t count = osd_tess_row_of(job, patch, passed).rate + rate - 2;
        if (side != passed || k < count) continue;
        k -= count, inner += stride * (rate - 2), ++side;
        rate = side % 2 == 0 ? columns : rows;
        stride = side == 1 ? columns - 1 : side == 2 ? UINT32_MAX : 1 - columns;
    }
    const osd_tess_row outer = osd_tess_row_of(job, patch, side);
    const bool on_outer = k < outer.rate; /* or else it stands on the inner row */
    const uint32_t step = on_outer ? k : k - outer.rate + 1;
    const uint32_t apex = osd_tess_apex(step, on_outer ? outer.rate : rate, on_outer ? rate : outer.rate, on_outer);
    const uint32_t first = osd_tess_row_vertex(job, outer, on_outer ? step : apex);
    const uint32_t second = on_outer ? osd_tess_row_vertex(job, outer, step + 1) : inner + stride * step;
    const uint32_t third = inner + stride * ((on_outer ? osd_min(osd_max(apex, 1), rate - 1) : step) - 1);
    const osd_tess_triangle made = {{first, second, third}};
    return made;
}

/* The cells between a patch's inner vertices. */
OSD_RULE uint32_t osd_tess_cell_count(uint32_t columns, uint32_t rows) {
    return columns == 1 || rows == 1 ? 0 : (columns - 2) * (rows - 2);
}

/* A cell has two triangles, and so six indices. This is how far one of those is past the cell's lowest vertex. */
OSD_RULE uint32_t osd_tess_cell_index(uint32_t columns, uint32_t index) {
    return index == 1 ? 1 : index == 2 || index == 4 ? columns : index == 5 ? columns - 1 : 0;
}

/* A patch's triangles are those of its cells, by rows, and then those of the ring round them. */
OSD_RULE osd_tess_triangle osd_tess_patch_triangle(const osd_tess_job *job, uint32_t patch, uint32_t k) {
    const uint32_t columns = job->state.grids[2 * (size_t)patch], rows = job->state.grids[2 * (size_t)patch + 1];
    if (columns == 1 || rows == 1) return osd_tess_strip_triangle(job, patch, rows == 1 ? 0 : 1, k);
    const uint32_t in_grid = 2 * osd_tess_cell_count(columns, rows);
    if (k >= in_grid) return osd_tess_ring_triangle(job, patch, columns, rows, k - in_grid);
    /* A row has one vertex more than it has cells. */
    const uint32_t low = job->state.vertex_starts[job->layout.edge_count + patch] + k / 2 + k / 2 / (columns - 2);
    osd_tess_triangle made;
    for (uint32_t i = 0; i < 3; ++i) made.at[i] = low + osd_tess_cell_index(columns, k % 2 == 0 ? i : 3 + i);
    return made;
}

#endif
