/* The steps that build a leap: sort the faces of level k into kinds, make a matrix for each, lay out the tiles. */
#ifndef OSD_TABLES_LEAP_BUILD_H
#define OSD_TABLES_LEAP_BUILD_H

#include "base/interner.h"
#include "tables/gather.h"
#include "tables/leap.h"
#include "tables/level.h"
#include "topology/patch.h"

/* Faces whose patches have the same key. */
typedef struct osd_kind {
    uint32_t key; /* its number in `keys` */
    uint32_t face_count, neighbour_count;
    uint32_t matrix; /* where it starts in the leap's weights */
} osd_kind;

typedef struct osd_kinds {
    osd_pool pool; /* holds all of this */
    const osd_topology *level;
    osd_rules rules;
    uint32_t depth;
    osd_cutter cutter;
    osd_interner keys;
    osd_kind *kinds;            /* the most common first */
    uint32_t kind_count;        /* of those that get a matrix */
    uint32_t regular;           /* the B-spline patch among them, or OSD_NONE */
    uint8_t cells[16];          /* as in osd_leap */
    uint32_t *face_kinds;       /* `kind_count` stands for the detour */
    uint32_t *face_starts;      /* the corner that each face's patch starts from */
    uint64_t *first_neighbours; /* for each face, into `neighbours` */
    uint32_t *neighbours;
    uint64_t wanted_weights; /* the size of the matrices if every kind got one */
} osd_kinds;

/* `level` is settled and has faces of the scheme's size. Free `out->pool` whether or not this succeeds. */
bool osd_kinds_find(const osd_topology *level, const osd_rules *rules, uint32_t depth, osd_context *context,
                    osd_kinds *out);

/* The rows of a matrix: every point of the closed face. */
static inline uint32_t osd_matrix_row(uint32_t face_size, uint32_t side, uint32_t x, uint32_t y) {
    return y * (side + 1) + x - (face_size == 3 ? y * (y - 1) / 2 : 0);
}

static inline uint32_t osd_matrix_rows(uint32_t face_size, uint32_t side) {
    return osd_matrix_row(face_size, side, 0, side + 1);
}

/* Makes the tables that refine a patch `depth` times, and gives the last level's corners. */
bool osd_patch_refine(const uint32_t *key, const osd_rules *rules, uint32_t depth, osd_pool *pool,
                      osd_level_tables *levels, const uint32_t **corners);
/* For each matrix row, the last level's vertex over one core face of a patch. */
void osd_patch_points(const uint32_t *corners, uint32_t face, uint32_t face_size, uint32_t depth, uint32_t *out);

/* Sets each kind's `matrix`, and the leap's weights. */
bool osd_matrices_build(osd_kinds *kinds, osd_pool *pool, osd_leap *leap);

/* Faces with a huge patch, or of a kind too rare to earn a matrix, are cut out together and refined level by level. */
typedef struct osd_detour {
    osd_gather in, out;
    osd_level_tables levels[OSD_LEAP_DEPTH];
    const uint32_t *stable_targets; /* in place of those of `out` */
} osd_detour;

/* Lays out the evaluation order from 0 and returns in `point_count` where it ends; vertices in no face are left. */
bool osd_tiles_build(osd_kinds *kinds, const osd_numbering *stable, osd_pool *pool, osd_leap *leap, osd_detour *detour,
                     osd_numbering *numbering, uint32_t *point_count);

/* `tiles` are laid out like the leap's, and their faces fill the slots from the first tile's to the last. */
bool osd_detour_build(osd_kinds *kinds, const osd_leap *leap, const osd_tile *tiles, uint32_t tile_count,
                      const osd_numbering *stable, osd_pool *pool, osd_detour *out);

uint64_t osd_leap_bytes(const osd_leap *leap, const osd_detour *detour);

#endif
