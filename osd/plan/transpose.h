/* A plan run backwards, which takes a gradient on the refined vertices to the cage.
 *
 * Each step's matrix is transposed when the evaluator is made, so that every sum has one writer and a fixed order: the
 * result is the same from run to run. A leap's faces first sum their points into one partial for each neighbour. */
#ifndef OSD_PLAN_TRANSPOSE_H
#define OSD_PLAN_TRANSPOSE_H

#include "kernels/backward.h"
#include "plan/plan.h"

typedef enum osd_back_kind {
    OSD_BACK_SUMS,
    OSD_BACK_PARTIALS, /* of the leap in the forward step */
    OSD_BACK_CLEAR     /* the values that edits set */
} osd_back_kind;

typedef struct osd_back_step {
    osd_back_kind kind;
    osd_region from, to;
    bool adds; /* to what is there */
    osd_sparse sums;
    uint32_t forward; /* the step of the plan that it comes from */
    const osd_edit_row *edits;
    uint32_t edit_rows;
} osd_back_step;

typedef struct osd_back_plan {
    uint32_t step_count;
    osd_back_step steps[2 * OSD_MOST_STEPS];
    const float *zeros; /* OSD_MAX_WIDTH of them, as the edits' values */
} osd_back_plan;

/* The items in the gradient that a transpose takes in. */
static inline uint32_t osd_transposed_items(const osd_tables *tables, osd_transposed transposed) {
    return (transposed == OSD_TRANSPOSED_TANGENTS ? 2 : 1) * tables->info.vertex_count;
}

/* Does nothing unless the plan has `gradients`. The partials are added to its scratch. */
bool osd_back_plan_make(osd_plan *plan, osd_pool *pool, osd_back_plan *out);

typedef struct osd_bound_gradient {
    osd_transfer ends; /* from the refined gradient to the cage's */
    float *scratch;
    bool skip_edits;
} osd_bound_gradient;

/* For a backend whose handles are addresses. */
osd_bound_gradient osd_back_plan_bind(const osd_device_gradient *checked, float *scratch);
osd_transfer osd_back_transfer(const osd_back_step *step, const osd_bound_gradient *gradient);

#endif
