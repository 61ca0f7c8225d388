/* Runs of a plan's steps, multiplied out into sparse matrices. */
#ifndef OSD_PLAN_WEIGHTS_H
#define OSD_PLAN_WEIGHTS_H

#include "plan/backend.h"

/* Plans that can be multiplied out, for one output of a frame that skips edits. Free their pool. */
osd_status osd_weight_plans_create(const osd_tables *tables, osd_order order, osd_transposed output, osd_plans **out,
                                   osd_error *error);

/* The forward steps from `begin` up to `end`. Each of those is 0, a level's step, or the number of steps. */
typedef struct osd_step_range {
    uint32_t begin, end;
} osd_step_range;

/* The vertices that are handed on at such a step. */
uint32_t osd_vertices_before(const osd_plans *plans, uint32_t step);

/* The matrix has a row for each vertex after the range, or if `transposed` for each before it. */
bool osd_steps_multiply(const osd_plans *plans, osd_step_range range, bool transposed, osd_pool *pool, osd_sparse *out);

#endif
