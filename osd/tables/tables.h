/* All that is built for one topology. */
#ifndef OSD_TABLES_TABLES_H
#define OSD_TABLES_TABLES_H

#include "tables/grids/build.h"
#include "tables/leap/build.h"
#include "tables/level/stencil.h"
#include "tables/order/visibility.h"

struct osd_tables {
    osd_pool pool;
    osd_pool level_pool; /* the tables of levels 1 to k, which stencils may replace */
    osd_tables_info info;
    uint32_t level_count;
    bool varying, tangents;
    osd_gather entry; /* for a channel: from its values to the vertices of the cut cage */

    /* Level k is the last, or the one that the leap or the grids start from. Stencils reach it if they have rows, and
     * then only the edits of levels 0 and k are left in `levels`. */
    uint32_t k;
    osd_level_tables levels[OSD_MAX_LEVEL + 1];
    osd_stencils stencils[OSD_DATA_KINDS];
    osd_leap leap;
    osd_detour detour;
    osd_grids grids;
    osd_tables *beside; /* of a leap that was not asked for by name: the same by grids, for the stable order; or NULL */
    bool has_one_order; /* the evaluation order is the stable one */
    osd_gather loose;   /* vertices in no face: from level k to the last, where the leap leaves them out */
    const uint32_t *loose_stable; /* their numbers in the stable order */
    const uint32_t *loose_output; /* and, without a leap, in the evaluation order */
    osd_gather exit;              /* without a leap: from the last level to the output, for a split or a limit */
    osd_gather seam_copies[2];    /* by osd_order: from one copy of a vertex to another; the second only with a leap */
    const float *edit_values;
    uint32_t edit_value_count;

    osd_numbering numberings[2]; /* by osd_order; not at level 0 */
    osd_visibility visibility;
    uint32_t cage_face_count;
    const uint32_t *first_faces;        /* the first refined face of each cage face, and then their number */
    const uint32_t *first_places;       /* the same for Ptex faces, which locations name */
    const uint32_t *cage_indices;       /* the index buffer at level 0 */
    const osd_location *cage_locations; /* at level 0 */
    const osd_member *members;
    uint32_t member_count, scheme_face_size;
};

/* Where a face of some level lies. Its own (x, y) is at u = (origin + (x, y) * axis) / side, and v likewise. */
typedef struct osd_face_param {
    uint32_t face; /* as in osd_location */
    osd_placement placement;
    float side;
} osd_face_param;

/* `level` is at least the first whose faces all have the scheme's size. The face is `side` units wide. */
osd_face_param osd_face_param_of(const osd_tables *tables, uint32_t level, uint32_t face, int32_t side);

/* Writes the stable number of each vertex of the evaluation order. */
osd_status osd_stable_numbers(const osd_tables *tables, uint32_t *out, osd_error *error);

osd_status osd_capacity_check(const void *out, size_t capacity, uint64_t needed, osd_error *error);
/* Checks the arguments of a call that writes the index buffer. */
osd_status osd_indices_check(const osd_tables *tables, osd_order order, const uint32_t *out, size_t capacity,
                             osd_error *error);

#endif
