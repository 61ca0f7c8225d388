/* What a backend implements. It is given plans and checked frames, so it decides nothing and checks nothing: it moves
 * the plans' tables to its device, and runs their steps in order. device/device.c lists the backends. */
#ifndef OSD_PLAN_BACKEND_H
#define OSD_PLAN_BACKEND_H

#include "plan/transpose.h"

#include <osd/device.h>

/* All that an evaluator runs. The steps point into the tables, and into `pool`, which also holds this. */
typedef struct osd_plans {
    osd_pool pool;
    osd_plan forward;
    osd_back_plan back; /* has no steps without `gradients` */
} osd_plans;

typedef struct osd_loaded_plans osd_loaded_plans; /* never defined: each backend casts it to a type of its own */

struct osd_tess_job;

typedef struct osd_backend_ops {
    const char *name;
    bool shares_host_memory;
    bool runs_grids; /* otherwise it leaves out a plan's steps by grids, and is given no plan that has only those */
    /* Fails with OSD_ERROR_UNAVAILABLE if the device is not there, and then nothing else is called. It may set `state`.
     */
    osd_status (*open)(osd_device *device, osd_error *error);
    void (*close)(osd_device *device); /* may be NULL */
    osd_status (*describe)(const osd_device *device, osd_device_info *out, osd_error *error);
    osd_status (*wait)(osd_device *device, osd_error *error);

    /* `allocate` is given the size, which is not 0, and sets the rest. A copy lies within its buffer, and is not empty.
     */
    osd_status (*allocate)(osd_device *device, osd_buffer *buffer, osd_error *error);
    void (*release)(osd_device *device, const osd_buffer *buffer);
    osd_status (*write)(osd_device *device, const osd_buffer *buffer, uint64_t offset, const void *host, size_t size,
                        osd_error *error);
    osd_status (*read)(osd_device *device, const osd_buffer *buffer, uint64_t offset, void *host, size_t size,
                       osd_error *error);

    /* `load` takes over `plans`, even if it fails. */
    osd_status (*load)(osd_device *device, osd_plans *plans, osd_loaded_plans **out, osd_error *error);
    void (*unload)(osd_loaded_plans *loaded);
    osd_status (*run)(osd_device *device, osd_loaded_plans *loaded, const osd_device_frame *frame, osd_error *error);
    osd_status (*transpose)(osd_device *device, osd_loaded_plans *loaded, const osd_device_gradient *gradient,
                            osd_error *error);
    /* Writes the indices of a job whose tables are the host's, and waits. It may be NULL. */
    osd_status (*write_indices)(osd_device *device, const osd_index_job *job, const osd_buffer *out, osd_error *error);

    /* The job's pointers are handles. Each may be NULL: for a backend that has nothing to make before a tessellator,
     * for one that needs no bytes of `room` for these tables, and for one that cannot tessellate. */
    osd_status (*prepare_tessellation)(osd_device *device, osd_error *error);
    size_t (*tessellation_room)(const osd_device *device, const struct osd_tess_job *job);
    osd_status (*tessellate)(osd_device *device, const struct osd_tess_job *job, osd_error *error);
    uint32_t unfolded_levels; /* of irregular pieces. More cost each frame a little, and spare it walks. */
} osd_backend_ops;

struct osd_device {
    osd_pool pool;
    const osd_backend_ops *ops;
    osd_device_desc desc;
    struct osd_device_state *state; /* the backend's own */
};

extern const osd_backend_ops osd_cpu_backend, osd_cuda_backend, osd_vulkan_backend;

/* ---- What comes before a backend ---- */

/* Free `(*out)->pool` when done. */
osd_status osd_plans_create(const osd_tables *tables, const osd_evaluator_desc *desc, osd_plans **out,
                            osd_error *error);

/* What an evaluator's frames are checked against. */
typedef struct osd_frame_limits {
    const osd_tables *tables;
    uint32_t widths[OSD_DATA_KINDS];
    bool gradients;
    osd_transposed transposed;
} osd_frame_limits;

static inline osd_frame_limits osd_frame_limits_of(const osd_plan *plan) {
    return (osd_frame_limits){plan->tables, {plan->widths[0], plan->widths[1]}, plan->gradients, plan->transposed};
}

/* These check, and set the strides that are 0. */
osd_status osd_frame_validate(osd_frame_limits limits, osd_device_frame *frame, osd_error *error);
osd_status osd_gradient_validate(osd_frame_limits limits, osd_device_gradient *gradient, osd_error *error);
/* The same for the calls that take pointers, which become the handles. */
osd_status osd_frame_read(osd_frame_limits limits, const osd_frame *given, osd_device_frame *out, osd_error *error);
osd_status osd_gradient_read(osd_frame_limits limits, const osd_gradient *given, osd_device_gradient *out,
                             osd_error *error);

#endif
