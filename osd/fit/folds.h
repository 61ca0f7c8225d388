/* Keeps a fit from turning faces over, in the cage and on its limit surface. */
#ifndef OSD_FIT_FOLDS_H
#define OSD_FIT_FOLDS_H

#include "fit/solver.h"

/* The faces of the cage, or of its lattice. A face's agreement is the cosine between its area vector and the sum of
 * those round its corners. */
typedef struct osd_watched_faces {
    const uint32_t *corners, *sizes; /* without sizes, all have `size` corners */
    uint32_t count, size, vertex_count;
    osd_vec *first_areas, *areas; /* at the start, and now */
    osd_vec *sums;                /* for each vertex, now */
    float *wanted;                /* the agreement at which a face that has turned counts as unfolded */
} osd_watched_faces;

typedef struct osd_fold_guard {
    osd_solver *solver;
    osd_watched_faces cage, lattice;
    osd_vec *moved; /* the cage after a step */
    uint8_t *marks; /* for each of its vertices */
} osd_fold_guard;

/* The solver is prepared, and its projector has the cage as it came. */
osd_status osd_fold_guard_prepare(osd_fold_guard *guard, osd_solver *solver, osd_pool *pool, osd_error *error);
/* Shortens the solver's step from `positions` round any face that it would turn over, and stiffens the membrane there.
 */
osd_status osd_fold_guard_limit(const osd_fold_guard *guard, const osd_vec *positions, osd_error *error);
/* The cage's faces that have turned over, or on which the surface has. */
osd_status osd_fold_guard_count(const osd_fold_guard *guard, const osd_vec *positions, uint32_t *out, osd_error *error);

#endif
