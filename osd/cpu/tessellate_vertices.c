#include "cpu/tessellate_vertices.h"

#include "base/simd.h"
#include "cpu/bicubic.h"
#include "kernels/tess_output.h"

static void store_point(const osd_tess_job *job, uint32_t vertex, osd_tess_point point) {
    osd_tess_store(job->positions, vertex, point.value.at, 3);
    osd_tess_store(job->du, vertex, point.du.at, 3);
    osd_tess_store(job->dv, vertex, point.dv.at, 3);
    if (job->normals.data == NULL) return;
    float normal[3];
    osd_unit_normal(point.du.at, point.dv.at, normal);
    osd_tess_store(job->normals, vertex, normal, 3);
}

/* ---- Any vertex ---- */

/* The spline of the last vertex, on which the next one mostly lies too. */
typedef struct last_spline {
    const uint32_t *controls;
    uint32_t base;
    osd_bicubic spline;
} last_spline;

static osd_tess_point point_at(const osd_tess_job *job, osd_location at, last_spline *last, osd_weights w) {
    const osd_tess_cell cell = osd_tess_find_cell(&job->shape, at);
    if (cell.controls == NULL) return osd_tess_walk_point(&job->shape, at, osd_tess_wants_tangents(job), w);
    if (cell.controls != last->controls || cell.base != last->base)
        last->controls = cell.controls, last->base = cell.base, last->spline = osd_bicubic_of(job->shape.level, cell);
    const osd_bicubic_row row = osd_bicubic_row_at(&last->spline, at.v * cell.side - cell.first[1]);
    return osd_bicubic_point(&last->spline, &row, cell.side, at.u * cell.side - cell.first[0]);
}

/* ---- Even grids ---- */

/* The inner vertices of an even patch. Column and row 1 are the first. */
typedef struct grid {
    uint32_t face;
    osd_tess_lines lines[2];
    uint32_t before, pitch; /* a vertex is before + row * pitch + column, which may wrap */
} grid;

typedef struct block { /* of a grid, by axis */
    uint32_t begin[2], end[2];
} block;

enum { STRIP_COLUMNS = 64 };

/* Writes the spline under a block's first vertex, as far as it reaches within the block, and gives that part. */
static block write_cell(const osd_tess_job *job, const grid *g, block b, osd_weights w) {
    const osd_location at = {g->face, osd_tess_line(g->lines[0], b.begin[0]), osd_tess_line(g->lines[1], b.begin[1])};
    const osd_tess_cell cell = osd_tess_find_cell(&job->shape, at);
    if (cell.controls == NULL) {
        store_point(job, g->before + b.begin[1] * g->pitch + b.begin[0],
                    osd_tess_walk_point(&job->shape, at, osd_tess_wants_tangents(job), w));
        return (block){{b.begin[0], b.begin[1]}, {b.begin[0] + 1, b.begin[1] + 1}};
    }
    float places[STRIP_COLUMNS];
    uint32_t count = 0, row = b.begin[1];
    for (; b.begin[0] + count < b.end[0]; ++count)
        if ((places[count] = osd_tess_line(g->lines[0], b.begin[0] + count) * cell.side - cell.first[0]) > 1) break;
    const osd_bicubic spline = osd_bicubic_of(job->shape.level, cell);
    for (; row < b.end[1]; ++row) {
        const float y = osd_tess_line(g->lines[1], row) * cell.side - cell.first[1];
        if (y > 1) break;
        const osd_bicubic_row curve = osd_bicubic_row_at(&spline, y);
        for (uint32_t i = 0, first = g->before + row * g->pitch + b.begin[0]; i < count; ++i)
            store_point(job, first + i, osd_bicubic_point(&spline, &curve, cell.side, places[i]));
    }
    return (block){{b.begin[0], b.begin[1]}, {b.begin[0] + count, row}};
}

/* Covers a block of at most STRIP_COLUMNS with cells, each of which is found only once. */
static void write_strip(const osd_tess_job *job, const grid *g, block strip, osd_weights w) {
    struct {
        uint32_t column, row;
    } ends[STRIP_COLUMNS] = {{0}}; /* of the last cell that started in each column */
    for (uint32_t row = strip.begin[1], next = 0; row < strip.end[1]; row = next) {
        next = strip.end[1];
        for (uint32_t column = strip.begin[0]; column < strip.end[0];) {
            const uint32_t i = column - strip.begin[0];
            if (ends[i].row <= row) {
                const block done = write_cell(job, g, (block){{column, row}, {strip.end[0], strip.end[1]}}, w);
                ends[i].column = done.end[0], ends[i].row = done.end[1];
            }
            next = osd_min(ends[i].row, next), column = ends[i].column;
        }
    }
}

/* The rows of an even patch whose first vertices are from `begin` and before `end`. Each vertex has the same arithmetic
 * whatever the block, so where a task starts changes no bit. */
static void write_grid(const osd_tess_job *job, uint32_t index, uint32_t begin, uint32_t end, osd_weights w) {
    const osd_tess_patch *patch = &job->layout.patches[index];
    const uint32_t *rates = job->state.grids + 2 * (size_t)index, pitch = rates[0] - 1;
    const uint32_t first = job->state.vertex_starts[job->layout.edge_count + index];
    const grid g = {patch->face,
                    {osd_tess_lines_of(patch, 0, rates[0]), osd_tess_lines_of(patch, 1, rates[1])},
                    first - pitch - 1,
                    pitch};
    const uint32_t low = 1 + osd_divide_up(begin - first, pitch), high = 1 + osd_divide_up(end - first, pitch);
    for (uint32_t column = 1; osd_tess_wants_shape(job) && column < rates[0]; column += STRIP_COLUMNS)
        write_strip(job, &g, (block){{column, low}, {osd_min(column + STRIP_COLUMNS, rates[0]), high}}, w);
    for (uint32_t row = low; osd_tess_wants_places(job) && row < high; ++row)
        for (uint32_t column = 1; column < rates[0]; ++column) {
            const osd_location at = {g.face, osd_tess_line(g.lines[0], column), osd_tess_line(g.lines[1], row)};
            osd_tess_write_place(job, g.before + row * pitch + column, at, w);
        }
}

/* ---- The task ---- */

static inline void write_vertices(void *argument, uint32_t begin, uint32_t end) {
    const osd_tess_job job = *(const osd_tess_job *)argument; /* a copy, which no store to an output can change */
    const uint32_t *starts = job.state.vertex_starts;
    float room[2][OSD_MOST_PIECE_SIZE];
    const osd_weights w = {room[0], room[1], 1, 0};
    last_spline own = {0}, of_owner = {0};
    uint32_t range = osd_tess_search(starts, 0, osd_tess_range_count(&job), begin);
    for (uint32_t vertex = begin, next = 0; vertex < end; vertex = next) {
        while (starts[range + 1] <= vertex) ++range;
        const uint32_t patch = range - job.layout.edge_count;
        if (range >= job.layout.edge_count && osd_tess_is_even(&job, &job.layout.patches[patch])) {
            write_grid(&job, patch, vertex, next = osd_min(starts[range + 1], end), w);
            continue;
        }
        const osd_tess_vertex at = osd_tess_locate(&job, range, vertex);
        osd_tess_write_place(&job, vertex, at.own, w);
        next = vertex + 1;
        if (!osd_tess_wants_shape(&job)) continue;
        osd_tess_point point = point_at(&job, at.own, &own, w);
        if (at.is_copy) point.value = point_at(&job, at.owner, &of_owner, w).value;
        store_point(&job, vertex, point);
    }
}

OSD_SIMD_TASKS(vertex_tasks, write_vertices)

osd_task osd_tess_vertex_task(osd_simd simd) { return vertex_tasks[simd]; }
