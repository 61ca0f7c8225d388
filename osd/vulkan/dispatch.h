/* Making pipelines, and recording their dispatches. */
#ifndef OSD_VULKAN_DISPATCH_H
#define OSD_VULKAN_DISPATCH_H

#include "vulkan/shaders/jobs.h"
#include "vulkan/state.h"

/* ---- Pipelines; the caller holds the device's monitor ---- */

osd_status osd_vulkan_pipelines_open(osd_vulkan *v, osd_error *error);
void osd_vulkan_pipelines_close(osd_vulkan *v);

typedef struct osd_vulkan_kernel {
    VkPipeline pipeline;
    uint32_t threads;
} osd_vulkan_kernel;

/* The threads that a workgroup can have, of those that it would like. */
uint32_t osd_vulkan_threads(const osd_vulkan *v, uint32_t wanted);
/* Compiles a variant the first time that it is asked for. It lasts as long as the device. */
osd_status osd_vulkan_kernel_of(osd_vulkan *v, osd_vulkan_variant variant, osd_vulkan_kernel *out, osd_error *error);
/* The variant of rows.comp. */
osd_status osd_vulkan_rows_kernel(osd_vulkan *v, osd_rows_kind kind, osd_vulkan_kernel *out, osd_error *error);

/* ---- Recording ---- */

typedef struct osd_recorder {
    const osd_vulkan *vulkan;
    VkCommandBuffer commands;
    bool is_ordered; /* false: the next dispatch depends on those before it, and so gets a barrier */
} osd_recorder;

/* `job` starts with an osd_launch, which this fills in. A job may have no groups. */
void osd_record_dispatch(osd_recorder *r, osd_vulkan_kernel kernel, osd_launch *job, size_t job_bytes,
                         uint32_t groups_x, uint32_t groups_y);
/* For rows.comp, with `width` threads for each row. */
void osd_record_rows(osd_recorder *r, osd_vulkan_kernel kernel, osd_rows_job job, uint32_t width);

#endif
