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
    OSD_STEP_LEAP,
    OSD_STEP_GRIDS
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
        osd_grids grids;
    };
} osd_step;

/* Two for each level and its edits, level 0 being the copy of the cage. Then the detour's levels, and room for its two
 * gathers, the loose vertices, the leap and the seam copies. */
enum { OSD_MOST_STEPS = 2 * (OSD_MAX_LEVEL + 1) + OSD_LEAP_DEPTH + 6 };
/* The same by grids: the levels, the loose vertices and the grids themselves. */
enum { OSD_MOST_GRID_STEPS = 2 * OSD_MAX_LEVEL + 2 };

/* Steps run in order. Each reads the cage or what an earlier one wrote, and none writes the cage. Regions of the
 * scratch never overlap, and hold packed vertices: all the vertex data first, and then all the varying data. */
typedef struct osd_plan {
    const osd_tables *tables;
    osd_order order;
    uint32_t widths[OSD_DATA_KINDS]; /* the most that a frame may bring */
    bool gradients; /* only the last steps write the refined buffer, so that their transposes only read it */
    osd_transposed transposed;
    uint64_t scratch_vertices;
    uint64_t grid_room; /* in points of four floats, after the rest of the scratch */
    /* The steps by grids follow the others, and are another way to the same result. Tables of grids have only those. */
    uint32_t step_count, grid_step_count;
    osd_step steps[OSD_MOST_STEPS + OSD_MOST_GRID_STEPS];
} osd_plan;

osd_status osd_plan_make(const osd_tables *tables, const osd_evaluator_desc *desc, osd_pool *pool, osd_plan *out,
                         osd_error *error);

static inline uint64_t osd_plan_room_start(const osd_plan *plan) {
    return (plan->scratch_vertices * (plan->widths[OSD_VERTEX_DATA] + plan->widths[OSD_VARYING_DATA]) + 3) / 4 * 4;
}

static inline uint64_t osd_plan_scratch_floats(const osd_plan *plan) {
    return osd_plan_room_start(plan) + 4 * plan->grid_room;
}

/* A checked frame. Data of length 0 is skipped. */
typedef struct osd_bound_frame {
    osd_transfer ends[OSD_DATA_KINDS]; /* from the cage to the refined buffer */
    float *scratch[OSD_DATA_KINDS];
    const float *edit_values; /* NULL when edits are skipped */
    osd_tangent_sinks tangents;
    osd_transfer fixed;
    float *grid_room;
} osd_bound_frame;

/* For a backend whose handles are addresses, and a checked frame. `edit_values` are the mesh's own, in that backend's
 * memory. */
osd_bound_frame osd_plan_bind(const osd_plan *plan, const osd_device_frame *frame, float *scratch,
                              const float *edit_values);

typedef struct osd_route { /* the steps that a frame takes */
    uint32_t first, end;
    bool by_grids;
} osd_route;

/* Where there is a choice, it takes grids for data of at most `widest` floats, unless du or dv is wanted. */
osd_route osd_plan_route(const osd_plan *plan, const osd_bound_frame *frame, uint32_t widest);

/* The job of a step of grids, for `count` components from `first`. It copies the fixed data with the first. */
osd_grid_job osd_step_grid_job(const osd_step *step, const osd_bound_frame *frame, osd_data data, uint32_t first,
                               uint32_t count);

typedef struct osd_fixed_copy {
    osd_gather gather;
    osd_transfer data;
} osd_fixed_copy;

enum { OSD_MOST_FIXED_COPIES = 2 }; /* for the detour and the loose vertices */

/* Lists the fixed data that is left to copy once a route has run, and gives the count. `is_shared` if its leap or its
 * grids have copied their own vertices'. */
uint32_t osd_fixed_remainder(const osd_plan *plan, osd_route route, osd_transfer fixed, bool is_shared,
                             osd_fixed_copy out[OSD_MOST_FIXED_COPIES]);

/* Replaces each end that is a region of the scratch. */
osd_transfer osd_transfer_between(osd_transfer ends, float *scratch, osd_region from, osd_region to);
osd_transfer osd_step_transfer(const osd_step *step, const osd_bound_frame *frame, osd_data data);

/* The tangents that a step is to write; none unless it can. */
osd_tangent_sinks osd_step_tangents(const osd_step *step, const osd_bound_frame *frame, osd_data data);

#endif
