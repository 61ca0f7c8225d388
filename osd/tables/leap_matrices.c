/* Makes each kind's matrix by running the level rules on an identity basis over its patch, so that creases,
 * boundaries and all three schemes need no rules of their own here. */
#include "tables/leap_build.h"

#include <stdatomic.h>

bool osd_patch_refine(const uint32_t *key, const osd_rules *rules, uint32_t depth, osd_pool *pool,
                      osd_level_tables *levels, const uint32_t **corners) {
    osd_descent descent = {.rules = *rules, .pool = {.context = pool->context}};
    bool done = osd_patch_topology(key, &descent.pool, &descent.topology);
    for (uint32_t level = 0; done && level < depth; ++level)
        done = osd_descend(&descent, level + 1 == depth, pool, &levels[level]);
    *corners = descent.topology.corner_vertices;
    osd_pool_free(descent.pool);
    return done;
}

void osd_patch_points(const uint32_t *corners, uint32_t face, uint32_t face_size, uint32_t depth, uint32_t *out) {
    const uint32_t children = 1u << 2 * depth;
    corners += (size_t)face * children * face_size;
    for (uint32_t child = 0; child < children; ++child) {
        const osd_placement placement = osd_place_descendant(face_size, child, depth, 1);
        for (uint32_t corner = 0; corner < face_size; ++corner) {
            const osd_point at = osd_place(placement, osd_grid_corner(face_size, corner, 1));
            out[osd_matrix_row(face_size, 1u << depth, (uint32_t)at.x, (uint32_t)at.y)] = *corners++;
        }
    }
}

/* The origin's column is left out, as the weights of a row sum to one. */
static bool make_matrix(const uint32_t *key, uint32_t width, const osd_rules *rules, uint32_t depth, osd_pool *pool,
                        float *matrix) {
    osd_level_tables levels[OSD_LEAP_DEPTH] = {0};
    const uint32_t *corners = NULL;
    if (!osd_patch_refine(key, rules, depth, pool, levels, &corners)) return false;
    float *basis = OSD_NEW_ZEROED(pool, float, (uint64_t)levels[0].vertex_rows *width);
    if (basis == NULL) return false;
    for (size_t i = 0; i < width; ++i) basis[(i + 1) * width + i] = 1;
    for (uint32_t level = 0; level < depth; ++level) {
        float *next = OSD_NEW(pool, float, (uint64_t)osd_level_vertex_count(&levels[level]) * width);
        if (next == NULL) return false;
        osd_pass passes[OSD_LEVEL_PASSES];
        osd_level_passes(&levels[level], passes);
        for (uint32_t i = 0; i < OSD_LEVEL_PASSES; ++i)
            osd_pass_apply(&levels[level], passes[i], &(osd_transfer){basis, next, width, width, width});
        basis = next;
    }
    const uint32_t face_size = osd_scheme_face_size(rules->scheme), terms = osd_term_count(width + 1);
    uint32_t points[(OSD_LEAP_SIDE + 1) * (OSD_LEAP_SIDE + 1)] = {0};
    osd_patch_points(corners, 0, face_size, depth, points);
    for (size_t row = 0; row < osd_matrix_rows(face_size, 1u << depth); ++row)
        for (size_t i = 0; i < terms; ++i)
            matrix[row * terms + i] = i < width ? basis[(size_t)points[row] * width + i] : 0;
    return true;
}

typedef struct matrix_job {
    const osd_kinds *kinds;
    float *weights;
    atomic_bool failed;
} matrix_job;

static void make_matrices(void *argument, uint32_t begin, uint32_t end) {
    matrix_job *job = argument;
    const osd_kinds *kinds = job->kinds;
    for (uint32_t i = begin; i < end; ++i) {
        const osd_kind *kind = &kinds->kinds[i];
        const void *key = kinds->keys.bytes.items + kinds->keys.entries.items[kind->key].offset;
        osd_pool pool = {.context = kinds->pool.context};
        if (!make_matrix(key, kind->neighbour_count - 1, &kinds->rules, kinds->depth, &pool,
                         job->weights + kind->matrix))
            atomic_store(&job->failed, true);
        osd_pool_free(pool);
    }
}

/* Varying data is interpolated linearly over the grid. */
static void make_linear_matrix(uint32_t face_size, uint32_t side, float *matrix) {
    for (uint32_t y = 0; y <= side; ++y)
        for (uint32_t x = 0; x <= (face_size == 4 ? side : side - y); ++x) {
            const float u = (float)x / (float)side, v = (float)y / (float)side;
            float *row = matrix + (size_t)osd_matrix_row(face_size, side, x, y) * osd_term_count(face_size);
            row[0] = face_size == 4 ? u * (1 - v) : u;
            row[1] = face_size == 4 ? u * v : v;
            row[2] = face_size == 4 ? (1 - u) * v : 0;
            row[3] = 0;
        }
}

/* Summing the regular matrix down each column of the 4 x 4 grid leaves its one-dimensional factor. */
static void factor_regular_matrix(const float *matrix, osd_leap *leap) {
    for (uint32_t x = 0; x <= 1u << leap->depth; ++x, matrix += osd_term_count(16)) {
        float origin = 1;
        for (uint32_t i = 1; i < 16; ++i) {
            leap->line[x][leap->cells[i] % 4] += matrix[i - 1];
            origin -= matrix[i - 1];
        }
        leap->line[x][leap->cells[0] % 4] += origin;
    }
}

bool osd_matrices_build(osd_kinds *kinds, osd_pool *pool, osd_leap *leap) {
    const uint32_t side = 1u << kinds->depth, rows = osd_matrix_rows(leap->face_size, side);
    for (uint32_t i = 0; i < kinds->kind_count; ++i) {
        kinds->kinds[i].matrix = leap->weight_count;
        leap->weight_count += rows * osd_term_count(kinds->kinds[i].neighbour_count);
    }
    leap->linear_matrix = leap->weight_count;
    leap->weight_count += rows * osd_term_count(leap->face_size);
    matrix_job job = {.kinds = kinds, .weights = OSD_NEW(pool, float, leap->weight_count)};
    if (job.weights == NULL) return false;
    leap->weights = job.weights;
    osd_parallel_for(pool->context, kinds->kind_count, 1, make_matrices, &job);
    if (atomic_load(&job.failed)) return false;
    make_linear_matrix(leap->face_size, side, job.weights + leap->linear_matrix);
    for (uint32_t i = 0; i < 16; ++i) leap->cells[i] = kinds->cells[i];
    if (kinds->regular != OSD_NONE) factor_regular_matrix(job.weights + kinds->kinds[kinds->regular].matrix, leap);
    return true;
}
