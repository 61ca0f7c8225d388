/* Work that treats each item by itself, written once for both machines. */
#ifndef OSD_FIT_STEPS_H
#define OSD_FIT_STEPS_H

#include "fit/texels.h"

/* Each scan point pulls on its foot: fully across the surface, and weakly along it, so that the surface can slide. */
typedef struct osd_pulls {
    const osd_foot *feet;
    osd_location *locations;
    osd_form *stiffness;
    osd_vec *forces;
    float *distances;
    float reach; /* the distance at which a point's weight has halved */
    float grip;  /* the share of the stiffness that acts along the surface */
} osd_pulls;

OSD_RULE void osd_pull_measure(const osd_pulls *p, uint32_t i) {
    const osd_foot foot = p->feet[i];
    p->locations[i] = foot.at;
    p->distances[i] = osd_dot(foot.offset, foot.normal) < 0 ? -sqrtf(foot.square) : sqrtf(foot.square);
}

/* Beyond a boundary or a crease, the distance runs along the offset rather than the normal. */
OSD_RULE void osd_pull_weigh(const osd_pulls *p, uint32_t i) {
    const osd_foot foot = p->feet[i];
    const osd_vec away = osd_unit(foot.offset);
    const float ratio = foot.square / (p->reach * p->reach), weight = 1 / ((1 + ratio) * (1 + ratio));
    osd_form stiffness = osd_outer(ratio > 1e-6f && fabsf(osd_dot(away, foot.normal)) < 0.9f ? away : foot.normal);
    stiffness.diagonal = osd_plus(stiffness.diagonal, osd_vec_of(p->grip, p->grip, p->grip));
    p->stiffness[i] = osd_form_times(weight, stiffness);
    p->forces[i] = osd_apply(p->stiffness[i], foot.offset);
    if (foot.at.face == OSD_NONE) p->locations[i].face = 0;
}

typedef struct osd_patches {
    const osd_vec *points;
    const uint32_t *neighbours;
    osd_vec *normals;
} osd_patches;

typedef enum osd_step_kind {
    OSD_STEP_FILL_LEAF,
    OSD_STEP_FILL_BOX,
    OSD_STEP_FIND_NORMAL,
    OSD_STEP_START_DESCENT,
    OSD_STEP_DESCEND,
    OSD_STEP_FINISH_DESCENT,
    OSD_STEP_MEASURE,
    OSD_STEP_WEIGH,
    OSD_STEP_RESIST, /* turns the movements in `forces` into forces */
    OSD_STEP_CLEAR,
    OSD_STEP_BID,
    OSD_STEP_SETTLE,
    OSD_STEP_AIM,
    OSD_STEP_APPROACH,
    OSD_STEP_HIT_POINTS,
    OSD_STEP_RECORD,
    OSD_STEP_PAD,
    OSD_STEP_PACK,
    OSD_STEP_DISPLACE
} osd_step_kind;

typedef struct osd_step {
    osd_step_kind kind;
    uint32_t count, level;
    union {
        osd_index tree;
        osd_patches patches;
        osd_descent descent;
        osd_pulls pulls;
        osd_chart chart;
        osd_casting casting;
        osd_maps maps;
        osd_relief relief;
    } on;
} osd_step;

OSD_RULE void osd_step_run(const osd_step *step, uint32_t i) {
    const osd_pulls *pulls = &step->on.pulls;
    const osd_patches *patches = &step->on.patches;
    switch (step->kind) {
    case OSD_STEP_FILL_LEAF: osd_tree_fill_leaf(&step->on.tree, i); break;
    case OSD_STEP_FILL_BOX: osd_tree_fill_box(&step->on.tree, step->level, i); break;
    case OSD_STEP_FIND_NORMAL:
        patches->normals[i] = osd_normal_among(patches->points, patches->neighbours + (size_t)i * OSD_NEIGHBOURS);
        break;
    case OSD_STEP_START_DESCENT: osd_descent_start(&step->on.descent, i); break;
    case OSD_STEP_DESCEND: osd_descent_step(&step->on.descent, i); break;
    case OSD_STEP_FINISH_DESCENT: osd_descent_finish(&step->on.descent, i); break;
    case OSD_STEP_MEASURE: osd_pull_measure(pulls, i); break;
    case OSD_STEP_WEIGH: osd_pull_weigh(pulls, i); break;
    case OSD_STEP_RESIST: pulls->forces[i] = osd_apply(pulls->stiffness[i], pulls->forces[i]); break;
    case OSD_STEP_CLEAR: osd_chart_clear(&step->on.chart, i); break;
    case OSD_STEP_BID:
    case OSD_STEP_SETTLE: osd_chart_draw(&step->on.chart, i, step->kind == OSD_STEP_SETTLE); break;
    case OSD_STEP_AIM: osd_aim(&step->on.casting, i); break;
    case OSD_STEP_APPROACH: osd_approach(&step->on.casting, i); break;
    case OSD_STEP_HIT_POINTS: osd_hit_points(&step->on.casting, i); break;
    case OSD_STEP_RECORD: osd_record_hit(&step->on.casting, i); break;
    case OSD_STEP_PAD: osd_pad(&step->on.maps, i); break;
    case OSD_STEP_PACK: osd_pack_texel(&step->on.maps, i); break;
    case OSD_STEP_DISPLACE: osd_displace_vertex(&step->on.relief, i); break;
    }
}

#endif
