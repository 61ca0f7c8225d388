/* The steps of one frame. The CPU and the CUDA evaluator follow the same plan, so they write the same order. */
#ifndef OSD_PLAN_PLAN_H
#define OSD_PLAN_PLAN_H

#include "tables/tables.h"

typedef enum osd_buffer_role { OSD_BUFFER_CAGE, OSD_BUFFER_SCRATCH, OSD_BUFFER_REFINED } osd_buffer_role;

typedef struct osd_region {
    osd_buffer_role buffer;
    uint64_t first_vertex; /* in the scratch buffer */
} osd_region;

typedef enum osd_step_kind {
    OSD_STEP_LEVEL,
    OSD_STEP_EDIT, /* changes `to` in place */
    OSD_STEP_GATHER,
    OSD_STEP_STENCIL,
    OSD_STEP_LEAP
} osd_step_kind;

/* A step holds its tables by value, so that a device can swap the pointers for its own. */
typedef struct osd_step {
    osd_step_kind kind;
    osd_region from, to;
    union {
        osd_level_tables level; /* also for an edit */
        osd_gather gather;
        osd_stencils stencils[OSD_DATA_KINDS];
        osd_leap_step leap;
    };
} osd_step;

/* Two for each level and its edits, level 0 being the copy of the cage. Then the detour's levels, and room for its two
 * gathers, the loose vertices, the leap and the seam copies. */
enum { OSD_MOST_STEPS = 2 * (OSD_MAX_LEVEL + 1) + OSD_LEAP_DEPTH + 6 };

/* Steps run in order. Each reads the cage or what an earlier one wrote, and none writes the cage. Regions of the
 * scratch never overlap, and hold packed vertices: all the vertex data first, and then all the varying data. */
typedef struct osd_plan {
    const osd_tables *tables;
    osd_order order;
    uint32_t widths[OSD_DATA_KINDS]; /* the most that a frame may bring */
    bool gradients; /* only the last steps write the refined buffer, so that their transposes only read it */
    osd_transposed transposed;
    uint64_t scratch_vertices;
    uint32_t step_count;
    osd_step steps[OSD_MOST_STEPS];
} osd_plan;

osd_status osd_plan_make(const osd_tables *tables, const osd_evaluator_desc *desc, osd_pool *pool, osd_plan *out,
                         osd_error *error);

static inline uint64_t osd_plan_scratch_floats(const osd_plan *plan) {
    return plan->scratch_vertices * (plan->widths[OSD_VERTEX_DATA] + plan->widths[OSD_VARYING_DATA]);
}

/* A checked frame. Data of length 0 is skipped. */
typedef struct osd_bound_frame {
    osd_transfer ends[OSD_DATA_KINDS]; /* from the cage to the refined buffer */
    float *scratch[OSD_DATA_KINDS];
    const float *edit_values; /* NULL when edits are skipped */
    osd_tangent_sinks tangents;
} osd_bound_frame;

/* For a backend whose handles are addresses, and a checked frame. `edit_values` are the mesh's own, in that backend's
 * memory. */
osd_bound_frame osd_plan_bind(const osd_plan *plan, const osd_device_frame *frame, float *scratch,
                              const float *edit_values);

/* Replaces each end that is a region of the scratch. */
osd_transfer osd_transfer_between(osd_transfer ends, float *scratch, osd_region from, osd_region to);
osd_transfer osd_step_transfer(const osd_step *step, const osd_bound_frame *frame, osd_data data);

/* The tangents that a step is to write; none unless it can. */
osd_tangent_sinks osd_step_tangents(const osd_step *step, const osd_bound_frame *frame, osd_data data);

#endif
