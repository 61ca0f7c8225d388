/* A frame of tessellation. The caller holds the device's monitor, except to record. */
#ifndef OSD_VULKAN_TESSELLATE_H
#define OSD_VULKAN_TESSELLATE_H

#include "kernels/tess_job.h"
#include "vulkan/dispatch.h"

/* Makes the device's kernels for it, the first time. */
osd_status osd_vulkan_load_tessellation(osd_vulkan *v, osd_error *error);
size_t osd_vulkan_tessellation_room(const osd_vulkan *v, const osd_tess_job *job);
void osd_record_tessellation(osd_recorder *r, const osd_tess_job *job);

#endif
