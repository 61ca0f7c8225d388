/* Several levels folded into one sparse matrix over the cage. The levels before a leap are small, so what they cost
 * is their launches, and stencils need one. */
#ifndef OSD_TABLES_STENCIL_H
#define OSD_TABLES_STENCIL_H

#include "base/pool.h"

#include <osd/inspect.h>

enum { OSD_SLICE_ROWS = 32 };

typedef struct osd_term {
    uint32_t index;
    float weight;
} osd_term;

/* Rows come in slices, stored [term][row of the slice] and padded to one length with weight 0, so that a warp loads
 * whole lines. A row's first term is its origin; the others weigh offsets from it. */
typedef struct osd_stencils {
    const uint32_t *slices; /* where each starts in `terms`, in units of OSD_SLICE_ROWS, and then the end */
    const osd_term *terms;
    uint32_t row_count, term_count;
} osd_stencils;

/* Folds `levels[0 .. count)`, with the linear rules if `varying`. Where a high valence would make the rows too long,
 * it succeeds with a `row_count` of 0. */
bool osd_stencils_build(const osd_level_tables *levels, uint32_t count, bool varying, osd_pool *pool,
                        osd_stencils *out);

uint64_t osd_stencils_bytes(const osd_stencils *stencils);

#endif
