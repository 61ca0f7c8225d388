/* From a location down to a polynomial, and back up with its weights, for the CPU and the CUDA kernels. */
#ifndef OSD_KERNELS_WALK_H
#define OSD_KERNELS_WALK_H

#include "kernels/basis.h"

/* The sum may pass 1 by rounding, as when v was computed as 1 - u. */
OSD_RULE bool osd_location_is_valid(const osd_pieces *p, osd_location at) {
    return at.face < p->place_count && at.u >= 0 && at.v >= 0 && at.u <= 1 && at.v <= 1 &&
           (p->face_size == 4 || at.u + at.v <= 1.000001f);
}

/* ---- The walk down ----
 *
 * Coordinates are fixed-point, so every step is exact. After its bits are used up a point is a corner, which ends the
 * walk; by then the slowest shrinking neighbourhood, by 0.66 a level, is smaller than a float can show. That rate
 * bounds Catmull-Clark's subdominant eigenvalue, which rises with the valence to (3 + sqrt(5)) / 8, and 0.66^40 is
 * about 2^-24. */

#define OSD_WALK_ONE ((int64_t)1 << 40)
enum { OSD_MOST_LINKS = 44 }; /* one for each bit, and a few to bring the corner round to corner 0 */

typedef struct osd_vector {
    int64_t x, y;
} osd_vector;

typedef struct osd_walk {
    osd_vector at, du, dv; /* in the present piece: the point, and its derivatives by the location's u and v */
    const uint32_t *neighbours;
    uint32_t kind;
} osd_walk;

/* The coordinates of `p` in the axes of another corner of the same face. For a triangle, that rotates the barycentric
 * coordinates. Each map here takes a point if `one` is OSD_WALK_ONE, and a direction if it is 0. */
OSD_RULE osd_vector osd_seen_from(uint32_t face_size, uint32_t corner, osd_vector p, int64_t one) {
    const int64_t rest = one - p.x - p.y;
    const osd_vector from_1 = {p.y, face_size == 4 ? one - p.x : rest};
    const osd_vector from_2 = {face_size == 4 ? one - p.x : rest, face_size == 4 ? one - p.y : p.x};
    const osd_vector from_3 = {one - p.y, p.x};
    return corner == 0 ? p : corner == 1 ? from_1 : corner == 2 ? from_2 : from_3;
}

/* With `rotated`, a corner's child starts at that corner; otherwise it keeps its parent's axes. */
OSD_RULE osd_vector osd_in_child(uint32_t face_size, uint32_t child, bool rotated, osd_vector p, int64_t one) {
    const osd_vector middle = {one - 2 * p.x, one - 2 * p.y};
    if (face_size == 3 && child == 3) return middle;
    if (rotated) p = osd_seen_from(face_size, child, p, one);
    const osd_point corner = osd_grid_corner(face_size, rotated ? 0 : child, 1);
    const osd_vector inside = {2 * p.x - corner.x * one, 2 * p.y - corner.y * one};
    return inside;
}

/* Moves into the child that holds the point, and returns its number. Children are as in topology/refine.h. */
OSD_RULE uint32_t osd_step_down(uint32_t face_size, bool rotated, osd_walk *w) {
    const bool right = w->at.x > OSD_WALK_ONE / 2, up = w->at.y > OSD_WALK_ONE / 2;
    uint32_t child = up ? (right ? 2 : 3) : right;
    if (face_size == 3) child = right ? 1 : up ? 2 : w->at.x + w->at.y > OSD_WALK_ONE / 2 ? 3 : 0;
    w->at = osd_in_child(face_size, child, rotated, w->at, OSD_WALK_ONE);
    w->du = osd_in_child(face_size, child, rotated, w->du, 0);
    w->dv = osd_in_child(face_size, child, rotated, w->dv, 0);
    return child;
}

/* Finds the piece under a valid location. The children passed are the base-4 digits of the piece's number within its
 * Ptex face. The quad of a polygon is itself a face of level 1, and so has one digit fewer. */
OSD_RULE osd_walk osd_walk_start(const osd_pieces *p, osd_location at) {
    osd_walk w = {
        {(int64_t)(at.u * (float)OSD_WALK_ONE), (int64_t)(at.v * (float)OSD_WALK_ONE)}, {1, 0}, {0, 1}, NULL, 0};
    if (p->face_size == 3 && w.at.x + w.at.y > OSD_WALK_ONE) w.at.y = OSD_WALK_ONE - w.at.x;
    const uint32_t place = p->places[at.face];
    uint32_t path = 0;
    for (uint32_t level = place % 2; level < p->level; ++level)
        path = 4 * path + osd_step_down(p->face_size, false, &w);
    OSD_ASSERT(place / 2 + path < p->piece_count);
    const osd_piece piece = p->pieces[place / 2 + path];
    w.at = osd_seen_from(p->face_size, piece.kind_and_corner % 4, w.at, OSD_WALK_ONE);
    w.du = osd_seen_from(p->face_size, piece.kind_and_corner % 4, w.du, 0);
    w.dv = osd_seen_from(p->face_size, piece.kind_and_corner % 4, w.dv, 0);
    w.neighbours = p->neighbours + piece.first_neighbour;
    w.kind = piece.kind_and_corner / 4;
    return w;
}

OSD_RULE osd_place_in_piece osd_walk_place(const osd_walk *w) {
    const float unit = 1 / (float)OSD_WALK_ONE;
    const osd_place_in_piece place = {(float)w->at.x * unit,
                                      (float)w->at.y * unit,
                                      {{(float)w->du.x, (float)w->du.y}, {(float)w->dv.x, (float)w->dv.y}}};
    return place;
}

/* The links that a walk passed, from the top down. The last leads from the controls of the polynomial that it
 * reached. */
typedef struct osd_trail {
    osd_place_in_piece place;
    osd_form form; /* OSD_FORM_SPLIT if it ended at a corner */
    uint32_t link_count;
    uint32_t links[OSD_MOST_LINKS + 1];
} osd_trail;

OSD_RULE void osd_walk_finish(const osd_pieces *p, osd_walk w, osd_trail *out) {
    const osd_piece_kind *kind = &p->kinds[w.kind];
    for (out->link_count = 0; kind->form == OSD_FORM_SPLIT && out->link_count < OSD_MOST_LINKS;) {
        if (w.at.x == 0 && w.at.y == 0 && kind->end != OSD_NONE && out->link_count >= p->corner_depth) break;
        const uint32_t child = osd_step_down(p->face_size, true, &w);
        out->links[out->link_count++] = kind->links[child];
        kind = &p->kinds[kind->children[child]];
    }
    OSD_ASSERT(kind->end != OSD_NONE); /* OSD_MOST_LINKS were enough */
    out->links[out->link_count++] = kind->end;
    out->form = kind->form;
    out->place = osd_walk_place(&w);
}

/* ---- The way back up ---- */

typedef struct osd_weights { /* weight i is at[i * stride]; `spare` is as large */
    float *at, *spare;
    uint32_t stride, count;
} osd_weights;

/* Gives the first piece's neighbours their weights. After each link the first weight is whatever makes the sum exact,
 * or else its rounding would outgrow the derivatives, which shrink from level to level. */
OSD_RULE void osd_trail_weights(const osd_pieces *p, const osd_trail *trail, osd_derivative derivative,
                                osd_weights *w) {
    osd_basis(trail->form, p->face_size, &trail->place, derivative, w->at, w->stride);
    for (uint32_t i = trail->link_count; i-- != 0;) {
        const osd_term *link = p->links + trail->links[i];
        float *from = w->at, rest = derivative == OSD_VALUE ? 1.0f : 0.0f;
        w->count = link[0].index;
        OSD_ASSERT(w->count <= p->widest);
        w->at = w->spare;
        w->spare = from;
        for (uint32_t j = 1, k = link[1].index; j < w->count; ++j) {
            float sum = 0;
            for (const uint32_t end = link[1 + j].index; k < end; ++k)
                sum += link[k].weight * from[(size_t)link[k].index * w->stride];
            w->at[(size_t)j * w->stride] = sum;
            rest -= sum;
        }
        w->at[0] = rest;
    }
}

#endif
