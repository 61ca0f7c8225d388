/* Coarse to fine: many poses with few points, then a few with more, then the best against the whole target. */
#ifndef OSD_FIT_STAGES_H
#define OSD_FIT_STAGES_H

#include "fit/machine.h"
#include "fit/scan.h"

/* Some or all of the target's points, on the machine. */
typedef struct osd_layer {
    osd_index index;
    osd_vec *normals;
    float spacing;
    float flatness; /* the share of its points whose neighbours show a plane */
} osd_layer;

/* Each shape is centred and scaled to a radius of 1, and poses are between those. */
typedef struct osd_pairing {
    osd_store store;
    osd_pool pool;
    osd_align_desc desc;
    osd_shape source, target;
    osd_pose home; /* as the shapes lie, or as the caller has posed them */
    bool stays_home;
    const osd_vec *samples;
    uint32_t sample_count;
    osd_layer coarse, fine;
} osd_pairing;

typedef struct osd_verdict {
    osd_pose pose;
    bool overlaps, snug, ambiguous;
} osd_verdict;

/* Fills in the fields after `stays_home`, for a target with `larger` times the area of the source. */
void osd_layers_make(osd_pairing *pairing, float larger);
/* Needs the fields up to `stays_home`. A failure is the workspace's. */
osd_verdict osd_stages_run(osd_pairing *pairing);

#endif
