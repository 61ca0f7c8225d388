/* A transposed plan on the CPU. Nothing is fused and every sum has a fixed order, so neither the threads nor the
 * instruction set change a bit. */
#include "cpu/transpose.h"

#include "base/simd.h"
#include "tables/level/sparse.h"

/* COLUMNS components of a vertex go together, and so do TOGETHER points of a face. A vector has LANES terms. */
enum { COLUMNS = 3, TOGETHER = 4, LANES = 8 };
enum { TERMS_IN_TASK = 1 << 14, POINTS_IN_TASK = 1 << 14 };
enum { MOST_POINTS = (OSD_LEAP_SIDE + 1) * (OSD_LEAP_SIDE + 1) + TOGETHER };

typedef struct back_job {
    const osd_back_step *step;
    const osd_leap_step *leap;
    osd_transfer data;
} back_job;

/* A cage vertex may gather from a great many points, so the sum is kept in double. */
OSD_INLINE void sum_row(const osd_back_step *step, size_t row, osd_column from, size_t columns, float *out) {
    const osd_term *term = step->sums.terms + step->sums.starts[row];
    double sums[COLUMNS] = {0};
    for (const osd_term *end = step->sums.terms + step->sums.starts[row + 1]; term < end; ++term)
        for (size_t c = 0; c < columns; ++c)
            sums[c] += (double)(term->weight * from.data[(size_t)term->index * from.stride + c]);
    for (size_t c = 0; c < columns; ++c) out[c] = (float)(step->adds ? (double)out[c] + sums[c] : sums[c]);
}

static void run_sums(void *argument, uint32_t begin, uint32_t end) {
    const back_job *job = argument;
    const osd_transfer data = job->data;
    for (size_t row = begin; row < end; ++row) {
        float *out = data.to + row * data.to_stride;
        uint32_t c = 0;
        for (; c + COLUMNS <= data.length; c += COLUMNS)
            sum_row(job->step, row, (osd_column){data.from + c, data.from_stride}, COLUMNS, out + c);
        for (; c < data.length; ++c) sum_row(job->step, row, (osd_column){data.from + c, data.from_stride}, 1, out + c);
    }
}

/* The points of one face of a tile, padded to a multiple of TOGETHER with gradients of 0. */
typedef struct face_points {
    uint32_t count, terms;
    const float *rows[MOST_POINTS]; /* of the matrix */
    const float *gradients[MOST_POINTS];
} face_points;

static void find_gradients(const back_job *job, const osd_tile *tile, uint32_t face, face_points *out) {
    const osd_leap_step *step = job->leap;
    const float *const from = job->data.from;
    const size_t stride = job->data.from_stride;
    osd_target target = {0};
    uint32_t point = 0;
    if (step->stable.maps != NULL) target = osd_target_of(&step->leap, &step->stable, tile->first_tiled_face + face);
    if (step->stable.maps != NULL && step->leap.face_size == 4) {
        const osd_inside inside = osd_inside_of(target);
        for (uint32_t y = 0, side = (1u << step->leap.depth) - 1; y < side; ++y)
            for (uint32_t x = 0; x < side; ++x)
                out->gradients[point++] = from + osd_inside_point(inside, x, y) * stride;
    }
    for (; point < tile->point_count; ++point)
        out->gradients[point] = from + osd_tile_vertex(step, tile, target, face, point) * stride;
}

/* Adds TOGETHER points to `lanes` of the terms, from `first` on. */
OSD_INLINE void add_points(const float *const rows[TOGETHER], float values[COLUMNS][TOGETHER], size_t first,
                           size_t lanes, size_t columns, float (*restrict sums)[OSD_MOST_NEIGHBOURS - 1]) {
    const float *a = rows[0] + first, *b = rows[1] + first, *c = rows[2] + first, *d = rows[3] + first;
    OSD_SIMD
    for (size_t i = 0; i < lanes; ++i)
        for (size_t column = 0; column < columns; ++column) {
            const float *v = values[column];
            sums[column][first + i] += (a[i] * v[0] + b[i] * v[1]) + (c[i] * v[2] + d[i] * v[3]);
        }
}

/* The face's partials for `columns` components from `skipped` on. They are `apart` floats from each other in `out`. */
OSD_INLINE void sum_face(const face_points *points, const osd_tile *tile, size_t skipped, size_t columns, float *out,
                         size_t apart) {
    _Alignas(32) float sums[COLUMNS][OSD_MOST_NEIGHBOURS - 1];
    float totals[COLUMNS] = {0};
    const size_t terms = points->terms;
    for (size_t first = 0; first < terms; first += LANES)
        for (size_t c = 0; c < columns; ++c)
            for (size_t i = 0; i < LANES; ++i) sums[c][first + i] = 0;
    for (size_t point = 0; point < points->count; point += TOGETHER) {
        float values[COLUMNS][TOGETHER];
        for (size_t c = 0; c < columns; ++c) {
            for (size_t i = 0; i < TOGETHER; ++i) values[c][i] = points->gradients[point + i][skipped + c];
            totals[c] += (values[c][0] + values[c][1]) + (values[c][2] + values[c][3]);
        }
        size_t first = 0;
        for (; first + LANES <= terms; first += LANES)
            add_points(points->rows + point, values, first, LANES, columns, sums);
        if (first < terms) add_points(points->rows + point, values, first, LANES / 2, columns, sums);
    }
    for (size_t term = 0; term < osd_min(tile->neighbour_count - 1u, points->terms); ++term)
        for (size_t c = 0; c < columns; ++c) totals[c] -= out[(term + 1) * apart + skipped + c] = sums[c][term];
    for (size_t c = 0; c < columns; ++c) out[skipped + c] = totals[c];
}

OSD_INLINE void run_partials(const back_job *job, uint32_t begin, uint32_t end) {
    static const float zeros[OSD_MAX_WIDTH];
    const osd_leap *leap = &job->leap->leap;
    face_points points;
    for (const osd_tile *tile = leap->tiles + begin; tile < leap->tiles + end; ++tile) {
        points.count = osd_divide_up(tile->point_count, TOGETHER) * TOGETHER;
        points.terms = osd_term_count(tile->neighbour_count);
        for (uint32_t point = 0; point < points.count; ++point) {
            const size_t row = point < tile->point_count ? leap->points[tile->pattern + point].row : 0;
            points.rows[point] = leap->weights + tile->matrix + row * points.terms;
            points.gradients[point] = zeros;
        }
        for (uint32_t face = 0; face < tile->face_count; ++face) {
            float *out = job->data.to + (tile->first_neighbour + face) * job->data.to_stride;
            const size_t apart = (size_t)tile->face_count * job->data.to_stride;
            size_t c = 0;
            find_gradients(job, tile, face, &points);
            for (; c + COLUMNS <= job->data.length; c += COLUMNS) sum_face(&points, tile, c, COLUMNS, out, apart);
            for (; c < job->data.length; ++c) sum_face(&points, tile, c, 1, out, apart);
        }
    }
}

OSD_SIMD_TASKS(partial_tasks, run_partials)

void osd_cpu_transpose(osd_progress *progress, const osd_plan *plan, const osd_back_plan *back,
                       const osd_bound_gradient *gradient) {
    for (const osd_back_step *step = back->steps; step < back->steps + back->step_count; ++step) {
        back_job job = {step, &plan->steps[step->forward].leap, osd_back_transfer(step, gradient)};
        progress->from = progress->to;
        progress->to = (float)(step + 1 - back->steps) / (float)back->step_count;
        if (step->kind == OSD_BACK_SUMS)
            osd_parallel_for_watched(progress, step->sums.row_count, osd_sparse_rows_with(&step->sums, TERMS_IN_TASK),
                                     run_sums, &job);
        if (step->kind == OSD_BACK_PARTIALS)
            osd_parallel_for_watched(progress, job.leap->leap.tile_count,
                                     POINTS_IN_TASK / OSD_TILE_FACES >> 2 * job.leap->leap.depth,
                                     partial_tasks[osd_context_simd(progress->context)], &job);
        for (uint32_t row = 0; !gradient->skip_edits && row < step->edit_rows; ++row)
            osd_edit_vertex(step->edits, row, 0, step->edit_rows, back->zeros, job.data.to, job.data.length,
                            job.data.to_stride);
    }
}
