/* One linear step of a fit. It finds the movement x of the cage's vertices that solves
 *
 *     (R^T D R + L + damping I) x = R^T g + L (rest - positions).
 *
 * The data term is the sum over the scan's points of e^T W e, where e runs from the exact surface to the point. W
 * counts e fully along the normal, and weakly in the tangent plane, so that the surface can slide. Each point shares
 * its W and its W e among the corners of the lattice's face under it, which makes D, a 3 by 3 block for each vertex,
 * and g. R takes the cage to the lattice. So the cost of solving does not grow with the scan; and since lumping only
 * makes the matrix stiffer, a step errs on the short side.
 *
 * L is the weighted graph Laplacian of the cage's edges: a membrane energy on the whole movement from `rest`. The
 * damping is Levenberg's. The method is preconditioned conjugate gradients, on the host. */
#ifndef OSD_FIT_SOLVER_H
#define OSD_FIT_SOLVER_H

#include "fit/projector.h"

#define OSD_IGNORED_SCALES 3.0f /* a point further than this many robust scales has no weight */

typedef struct osd_lump {
    osd_symmetric weights; /* D */
    osd_vec pull;          /* g */
} osd_lump;

typedef struct osd_solver {
    const osd_projector *projector;
    osd_lattice lattice;
    osd_lump *lumps;     /* for each of its vertices */
    float robust_scale;  /* the distance at which a point's weight has fallen to a quarter */
    float tangential;    /* the weight in the tangent plane, beside 1 along the normal */
    float smoothing;     /* the weight of an edge, beside a point's weight of up to 1 */
    float *stiffness;    /* for each vertex, from 1 up; an edge's weight is multiplied by the greater of its two */
    float damping;       /* of each vertex's step, so that one which few points constrain does not fly off */
    const osd_vec *rest; /* the positions at which the membrane's energy is 0 */
    osd_vec *step, *residual, *direction, *product; /* x, and the vectors of conjugate gradients */
    osd_symmetric *inverses;                        /* the preconditioner: a 3 by 3 block for each vertex */
} osd_solver;

/* Needs `projector`. Close the lattice afterwards, also after a failure. */
osd_status osd_solver_prepare(osd_solver *solver, osd_pool *pool, osd_error *error);
/* Sets `step`, from projections on the host. It overwrites the lattice's vertices. */
osd_status osd_solver_run(osd_solver *solver, const osd_projection *projections, const float *trusts, uint32_t count,
                          osd_error *error);

#endif
