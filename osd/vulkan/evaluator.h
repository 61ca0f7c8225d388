/* Running a plan. The caller holds the device's monitor, except to record. */
#ifndef OSD_VULKAN_EVALUATOR_H
#define OSD_VULKAN_EVALUATOR_H

#include "vulkan/dispatch.h"

typedef struct osd_vulkan_evaluator osd_vulkan_evaluator;

/* It takes over `plans`, even if it fails. */
osd_status osd_vulkan_load(osd_vulkan *v, osd_plans *plans, osd_vulkan_evaluator **out, osd_error *error);
/* Unlike the others, this enters the monitor itself. */
void osd_vulkan_unload(osd_vulkan_evaluator *evaluator);
void osd_record_frame(osd_recorder *r, const osd_vulkan_evaluator *evaluator, const osd_device_frame *frame);

#endif
