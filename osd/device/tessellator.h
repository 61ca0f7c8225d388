/* The state of a tessellator, on which the tessellation of a whole mesh builds. */
#ifndef OSD_DEVICE_TESSELLATOR_H
#define OSD_DEVICE_TESSELLATOR_H

#include "device/device.h"
#include "tessellate/layout.h"

/* Five arrays of the layout; for positions and for UVs, five of the pieces, four of the unfolding and the values; the
 * state, and the room. */
enum { OSD_TESSELLATOR_BUFFERS = 27 };

struct osd_tessellator {
    osd_pool pool;
    osd_device *device;
    osd_tables_desc rules; /* with the rule for UVs, but no channel */
    osd_tessellator_info info;
    uint32_t cage_corner_count;
    osd_surface *surface, *uv_surface;
    osd_device_evaluator *evaluator; /* from the cage to the level of the surface's pieces */
    osd_buffer buffers[OSD_TESSELLATOR_BUFFERS];
    uint32_t buffer_count;
    osd_buffer state; /* one of those */
    osd_tess_job job; /* all that lasts from frame to frame, in the device's memory; its capacities are those that the
                         rates were fitted to */
    bool has_rates;
};

/* Checks a frame, brings its cage to the level of the pieces, and gives the job that is left for the backend. */
osd_status osd_tessellator_prepare(osd_device *queue, osd_tessellator *t, const osd_tessellation_frame *frame,
                                   osd_tess_job *out, osd_error *error);

/* As osd_device_evaluator_run_in. */
osd_status osd_tessellator_run_in(osd_device *queue, osd_tessellator *t, const osd_tessellation_frame *frame,
                                  osd_error *error);

/* The surface of an attribute of corners. */
osd_status osd_channel_surface_create(osd_context *context, const osd_mesh *mesh, osd_tables_desc rules,
                                      const osd_attribute *attribute, osd_surface **out, osd_error *error);

#endif
