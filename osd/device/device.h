/* The state of an evaluator on any backend. */
#ifndef OSD_DEVICE_DEVICE_H
#define OSD_DEVICE_DEVICE_H

#include "plan/backend.h"

struct osd_device_evaluator {
    osd_pool pool;
    osd_device *device;
    osd_frame_limits limits;
    osd_loaded_plans *loaded;
};

/* `queue` is the evaluator's device, or a copy of it that names another queue. */
osd_status osd_device_evaluator_run_in(osd_device *queue, osd_device_evaluator *evaluator,
                                       const osd_device_frame *frame, osd_error *error);

#endif
