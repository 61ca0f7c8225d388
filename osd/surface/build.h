/* Building a surface: its pieces, their kinds, and the links between those. */
#ifndef OSD_SURFACE_BUILD_H
#define OSD_SURFACE_BUILD_H

#include "kernels/pieces.h"
#include "tables/level/sparse.h"
#include "tables/tables.h"

struct osd_surface {
    osd_pool pool;
    osd_tables *tables; /* from the cage to the pieces' level */
    osd_pieces pieces;
};

/* As osd_surface_create. Pieces that are to be unfolded need not be small, as they must be `for_walks` to be short. */
osd_status osd_surface_build(osd_context *context, const osd_mesh *mesh, const osd_tables_desc *desc, bool for_walks,
                             osd_surface **out, osd_error *error);

/* `level` has been through osd_split_edge_sharpness. Fills all but the places. */
bool osd_pieces_build(const osd_topology *level, const osd_rules *rules, osd_pool *pool, osd_pieces *out);

/* A patch round face 0, as osd_patch_topology makes it. */
typedef struct osd_piece_shape {
    osd_topology topology;
    osd_rules rules;
    osd_limiter limiter;
} osd_piece_shape;

/* No finite sharpness is left that could change the rules. */
bool osd_piece_is_stationary(const osd_piece_shape *shape);
/* The rules at a corner of a stationary piece are those of a polynomial, perhaps mirrored in a crease. */
bool osd_corner_is_regular(const osd_piece_shape *shape, uint32_t corner);
osd_form osd_piece_form(const osd_piece_shape *shape);
/* Adds (vertex, control, weight) for a piece that is a polynomial; `source` is its shape. */
void osd_emit_controls(osd_sparse_builder *builder, const void *source);

/* Whether the limit masks are inexact at corner 0 of a stationary piece: an infinitely sharp edge ends there. */
bool osd_corner_is_dart(const osd_piece_shape *shape);
/* Makes the link from the limit and the tangents of corner 0. A dart needs `shrink`, the link from a child of the
 * piece's own kind. */
bool osd_corner_link(osd_piece_shape *shape, const osd_sparse *shrink, osd_pool *pool, osd_sparse *out);

#endif
