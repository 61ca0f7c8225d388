/* A fit under way. Its functions run within osd_work_begin and osd_work_end. */
#ifndef OSD_FIT_FITTER_H
#define OSD_FIT_FITTER_H

#include "fit/folds.h"

#define OSD_EXACT_FIT 2e-5f /* in edge lengths: an RMS distance that is near the floats' rounding */

typedef struct osd_fitter {
    osd_pool pool;
    osd_arena arena;
    osd_projector *projector;
    osd_solver solver;
    osd_fold_guard guard;
    osd_fit_desc desc;
    float edge; /* the cage's mean edge length */
    /* The first `used_count` points may belong to the model, and any first few of those are spread over it. The others
     * are on a support, or far off. */
    uint32_t count, used_count;
    osd_vec *points, *point_copy; /* on the host, and on the backend */
    osd_projection *projections, *projection_copy;
    float *first_distances, *trusts, *scratch; /* for each point; a trust is a factor on its weight */
    osd_vec *normals;                          /* of the points, if the scan has faces; otherwise NULL */
    float facing; /* 1 or -1: those run with the surface's normals, or against them; 0: not known */
} osd_fitter;

/* Projects the first `count` points on the cage as it was last loaded, as osd_project does, and brings them to the
 * host. */
osd_status osd_fitter_project(const osd_fitter *f, uint32_t count, bool rough, uint32_t known_count);

/* The ceiling keeps a failed projection finite. */
static inline float osd_distance_of(const osd_projection *p) { return osd_lesser(sqrtf(p->square), 1e19f); }

/* Fills in all but `iterations` and `support_count`, for the projector's positions. It reorders the points. */
osd_status osd_fit_report(osd_fitter *f, osd_fit_result *out);

#endif
