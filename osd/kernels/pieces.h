/* The limit surface as a small automaton.
 *
 * A piece is a face with the vertices round it, at any level. A regular piece is a polynomial in them. Any other splits
 * into four, whose vertices are fixed sums of its own. Pieces with the same valences and sharpness are of one kind, and
 * since sharpness decays and an extraordinary vertex looks the same at every level, the kinds are few. So a location
 * walks down to a polynomial, and its weights then come back up through the transposed sums, the links. */
#ifndef OSD_KERNELS_PIECES_H
#define OSD_KERNELS_PIECES_H

#include "kernels/sparse.h"

#include <osd/surface.h>

typedef enum osd_form {
    OSD_FORM_SPLIT,
    OSD_FORM_SPLINE, /* 16 B-spline control values, by rows */
    OSD_FORM_BEZIER, /* 15 quartic ones: rows of rising power of y, each of rising power of x */
    OSD_FORM_LINEAR  /* the corners */
} osd_form;

/* A state of the automaton. `end` and `links` say where links start in osd_pieces.links. Only a kind that splits has
 * children, and a child may be of its parent's kind. */
typedef struct osd_piece_kind {
    osd_form form;
    /* The link from the polynomial's controls. A kind that splits may have one from the limit and the two tangents of
     * its corner 0, and otherwise has OSD_NONE. */
    uint32_t end;
    uint32_t children[4], links[4]; /* child i starts at corner i; a triangle's last is the middle one */
} osd_piece_kind;

typedef struct osd_piece {
    uint32_t first_neighbour; /* a multiple of 4 */
    uint32_t kind_and_corner; /* 4 * kind + the corner at which it starts */
} osd_piece;

/* A piece of this kind is a B-spline whose neighbours are its controls. */
#define OSD_PLAIN_SPLINE (OSD_NONE / 4)

/* The room for a piece's weights on the CPU. A piece has at most two extraordinary corners. The centre of a polygon of
 * n sides brings 2n vertices. A cage vertex in n faces, which need not be joined, brings 3 from each; and 2 more for
 * each of the piece's two edges there that the face shares. */
enum { OSD_MOST_PIECE_SIZE = (2 + 3 + 2 * 2) * OSD_MAX_SURFACE_VALENCE + 64 };

/* A link is a sparse matrix with a row for each of the n vertices of a piece. Its columns are the vertices of a child,
 * or a polynomial's controls. Equal links are kept once. As terms, one is laid out as
 *     [0]         index: n
 *     [1 .. n]    index: where that row's terms end, counted from the link's start
 *     [n + 1 ..]  the rows' terms: a column and its weight */
typedef struct osd_pieces {
    const uint32_t *places;     /* by Ptex face: 2 * its first piece, + 1 if it is a quad of a polygon */
    const osd_piece *pieces;    /* the faces of `level` */
    const uint32_t *neighbours; /* each piece's vertices at `level`, padded to a multiple of 4 */
    const osd_piece_kind *kinds;
    const osd_term *links;
    uint32_t place_count, piece_count, neighbour_count, kind_count, link_terms;
    uint32_t level, face_size;
    uint32_t widest; /* the most weights that a walk handles at once */
    /* The tangents at an extraordinary vertex depend on the level that they are taken at. So pieces that are larger
     * than usual go this many levels down first. */
    uint32_t corner_depth;
} osd_pieces;

#endif
