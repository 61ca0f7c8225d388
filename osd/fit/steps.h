/* Work that treats each item by itself, written once for every backend. */
#ifndef OSD_FIT_STEPS_H
#define OSD_FIT_STEPS_H

#include "fit/closest.h"

/* For estimating normals: OSD_NEIGHBOURS indices into `points` for each normal. */
typedef struct osd_neighbourhoods {
    const osd_vec *points;
    const uint32_t *neighbours;
    osd_vec *normals;
} osd_neighbourhoods;

typedef enum osd_fit_step_kind {
    OSD_FIT_FILL_LEAF,
    OSD_FIT_FILL_BOX,
    OSD_FIT_FIND_NORMAL,
    OSD_FIT_START_DESCENT,
    OSD_FIT_DESCEND,
    OSD_FIT_FINISH_DESCENT
} osd_fit_step_kind;

/* `count` items, of which each writes only its own results. `kind` says which member of `on` is set. */
typedef struct osd_fit_step {
    osd_fit_step_kind kind;
    uint32_t count, level; /* the level is for OSD_FIT_FILL_BOX */
    union {
        osd_index tree;
        osd_neighbourhoods neighbourhoods;
        osd_descent descent;
    } on;
} osd_fit_step;

OSD_RULE void osd_fit_step_run(const osd_fit_step *step, uint32_t i) {
    const osd_neighbourhoods *neighbourhoods = &step->on.neighbourhoods;
    switch (step->kind) {
    case OSD_FIT_FILL_LEAF: osd_tree_fill_leaf(&step->on.tree, i); break;
    case OSD_FIT_FILL_BOX: osd_tree_fill_box(&step->on.tree, step->level, i); break;
    case OSD_FIT_FIND_NORMAL:
        neighbourhoods->normals[i] =
            osd_estimate_normal(neighbourhoods->points, neighbourhoods->neighbours + (size_t)i * OSD_NEIGHBOURS);
        break;
    case OSD_FIT_START_DESCENT: osd_descent_start(&step->on.descent, i); break;
    case OSD_FIT_DESCEND: osd_descent_step(&step->on.descent, i); break;
    case OSD_FIT_FINISH_DESCENT: osd_descent_finish(&step->on.descent, i); break;
    }
}

#endif
