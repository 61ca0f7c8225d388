/* The flat triangles of a lattice, in a tree of boxes. The nearest of them is found exactly, whatever their shapes, and
 * is where the search for a closest point on the limit surface starts. */
#ifndef OSD_FIT_FACETS_H
#define OSD_FIT_FACETS_H

#include "fit/children.h"
#include "kernels/grid.h"

enum {
    OSD_LEAF_TRIANGLES = 8, /* the halves of four quads, or eight triangles, all of one Ptex face */
    OSD_MOST_TRIES = 4      /* faces for each point; they cover those round a regular vertex of quads */
};

typedef struct osd_facet_leaf {
    uint32_t face;        /* as locations number them */
    uint32_t first;       /* of its faces in the lattice */
    uint32_t path, depth; /* that face's number within the Ptex face, and the base-4 digits that it has */
    float sag;            /* about the furthest that the surface is from the triangles */
} osd_facet_leaf;

/* The arrays are in the backend's memory. The boxes are as in osd_index, and are widened by the sag. */
typedef struct osd_facets {
    const osd_vec *vertices;
    const uint32_t *corners;
    const osd_facet_leaf *leaves;
    const float *boxes[OSD_TREE_LEVELS];
    uint32_t face_size, level_count;
    float over_size; /* one over the surface's, which keeps fourth powers of lengths within a float */
} osd_facets;

/* A place on a facet, and its distance from a point. */
typedef struct osd_foot {
    osd_location at;
    float distance, sag;
} osd_foot;

/* The corner of its face that corner k of a leaf's triangle is. A quad's halves are 0 1 2 and 0 2 3. */
OSD_RULE uint32_t osd_facet_corner(uint32_t face_size, uint32_t triangle, uint32_t k) {
    return k + (face_size == 4 && k != 0 ? triangle % 2 : 0);
}

/* The squared distance from `offset` to the segment from 0 to `edge`, and the share of the way along it. */
OSD_RULE float osd_square_to_edge(osd_vec offset, osd_vec edge, float *share) {
    *share = osd_clamp(osd_dot(offset, edge) / osd_dot(edge, edge), 0, 1); /* which turns 0 / 0 into 0 */
    const osd_vec rest = osd_plus_times(offset, -*share, edge);
    return osd_dot(rest, rest);
}

/* The same for the triangle of 0, a and b, whose nearest point is s a + t b. It has no branches, so that a loop over
 * triangles is vectorised. Cross products, unlike the edges' dot products, keep their precision on a sliver. */
OSD_RULE float osd_square_to_triangle(osd_vec offset, osd_vec a, osd_vec b, float over_size, float *s, float *t) {
    float along_a, along_b, across;
    const float to_a = osd_square_to_edge(offset, a, &along_a), to_b = osd_square_to_edge(offset, b, &along_b),
                to_far = osd_square_to_edge(osd_minus(offset, a), osd_minus(b, a), &across);
    const osd_vec small_a = osd_times(over_size, a), small_b = osd_times(over_size, b),
                  normal = osd_cross(small_a, small_b);
    const float over_square = 1 / osd_dot(normal, normal), height = osd_dot(offset, normal);
    const osd_vec turned = osd_times(over_size * over_square, osd_cross(normal, offset));
    const float inner_s = osd_dot(turned, small_b), inner_t = -osd_dot(turned, small_a), back = 1 - across;
    const float to_plane = height * over_square * height, to_near = osd_lesser(to_a, to_b);
    const float near_s = to_a < to_b ? along_a : 0, near_t = to_a < to_b ? 0 : along_b;
    const float rim_s = to_near < to_far ? near_s : back, rim_t = to_near < to_far ? near_t : across;
    const float to_rim = osd_lesser(to_near, to_far);
    const bool inside = osd_lesser(osd_lesser(inner_s, inner_t), 1 - inner_s - inner_t) > 0; /* never with a NaN */
    *s = inside ? inner_s : rim_s, *t = inside ? inner_t : rim_t;
    return inside ? to_plane : to_rim;
}

OSD_RULE osd_location osd_within_face(uint32_t face, float u, float v, bool triangle) {
    const float kept = osd_clamp(u, 0, 1);
    const osd_location at = {face, kept, osd_clamp(v, 0, triangle ? 1 - kept : 1)};
    return at;
}

OSD_RULE osd_location osd_facet_location(const osd_facets *f, const osd_facet_leaf *leaf, uint32_t triangle, float s,
                                         float t) {
    const osd_placement placement =
        osd_place_descendant(f->face_size, leaf->path + (f->face_size == 4 ? triangle / 2 : triangle), leaf->depth, 1);
    const float shares[3] = {1 - s - t, s, t}, side = (float)(1u << leaf->depth);
    float u = 0, v = 0;
    for (uint32_t k = 0; k < 3; ++k) {
        const osd_point corner =
            osd_place(placement, osd_grid_corner(f->face_size, osd_facet_corner(f->face_size, triangle, k), 1));
        u += shares[k] * (float)corner.x, v += shares[k] * (float)corner.y;
    }
    return osd_within_face(leaf->face, u / side, v / side, f->face_size == 3);
}

/* False if the leaf is no nearer than `bound`. */
OSD_RULE bool osd_leaf_foot(const osd_facets *f, const osd_facet_leaf *leaf, osd_vec to, float bound, osd_foot *out) {
    float x[3][OSD_LEAF_TRIANGLES], y[3][OSD_LEAF_TRIANGLES], z[3][OSD_LEAF_TRIANGLES];
    float squares[OSD_LEAF_TRIANGLES], s[OSD_LEAF_TRIANGLES], t[OSD_LEAF_TRIANGLES];
    const uint32_t *corners = f->corners + (size_t)leaf->first * f->face_size;
    for (uint32_t i = 0; i < OSD_LEAF_TRIANGLES; ++i)
        for (uint32_t k = 0; k < 3; ++k) {
            const osd_vec vertex =
                f->vertices[corners[f->face_size == 3 ? 3 * i + k : i / 2 * 4 + osd_facet_corner(4, i, k)]];
            x[k][i] = vertex.x, y[k][i] = vertex.y, z[k][i] = vertex.z;
        }
    const float over_size = f->over_size;
    OSD_SIMD
    for (uint32_t i = 0; i < OSD_LEAF_TRIANGLES; ++i) {
        const osd_vec first = osd_vec_of(x[0][i], y[0][i], z[0][i]);
        squares[i] =
            osd_square_to_triangle(osd_minus(to, first), osd_minus(osd_vec_of(x[1][i], y[1][i], z[1][i]), first),
                                   osd_minus(osd_vec_of(x[2][i], y[2][i], z[2][i]), first), over_size, &s[i], &t[i]);
    }
    uint32_t nearest = 0;
    for (uint32_t i = 1; i < OSD_LEAF_TRIANGLES; ++i) nearest = squares[i] < squares[nearest] ? i : nearest;
    out->distance = sqrtf(squares[nearest]), out->sag = leaf->sag;
    if (!(out->distance < bound)) return false;
    out->at = osd_facet_location(f, leaf, nearest, s[nearest], t[nearest]);
    return true;
}

/* Keeps the `most` nearest feet in order, with one for each face. Returns how many there are now. */
OSD_RULE uint32_t osd_feet_add(osd_foot *feet, uint32_t count, uint32_t most, osd_foot foot) {
    uint32_t k = 0;
    while (k < count && feet[k].at.face != foot.at.face) ++k;
    k = osd_min(k, most - 1);
    if (k < count && feet[k].distance <= foot.distance) return count;
    count = osd_max(count, k + 1);
    for (; k != 0 && feet[k - 1].distance > foot.distance; --k) feet[k] = feet[k - 1];
    feet[k] = foot;
    return count;
}

/* Branch and bound, as in osd_tree_search. With `most` 1 it gives the nearest facet. Otherwise it also gives the other
 * faces on which the surface could be nearer, given the sags. Returns how many. */
OSD_RULE uint32_t osd_facets_search(const osd_facets *f, osd_vec to, uint32_t most, osd_foot feet[OSD_MOST_TRIES]) {
    if (!osd_is_finite(to)) return 0;
    osd_child_distances path[OSD_TREE_LEVELS];
    const float doubt = most > 1 ? 1.0f : 0.0f;
    float bound = INFINITY; /* on the distance to the surface */
    size_t node = 0;
    uint32_t level = f->level_count - 1, count = 0;
    osd_children_measure(&path[level], f->boxes[level], true, to);
    while (level < f->level_count) {
        const uint32_t lane = osd_children_take_nearest(&path[level], bound * bound);
        if (lane == OSD_NONE) {
            node /= OSD_SIMD_ARITY;
            ++level;
        } else if (level != 0) {
            node = node * OSD_SIMD_ARITY + lane;
            --level;
            osd_children_measure(&path[level], f->boxes[level] + node * 6 * OSD_SIMD_ARITY, true, to);
        } else {
            const osd_facet_leaf *leaf = &f->leaves[node * OSD_SIMD_ARITY + lane];
            osd_foot foot;
            if (!osd_leaf_foot(f, leaf, to, bound + doubt * leaf->sag, &foot)) continue;
            bound = osd_lesser(foot.distance + doubt * leaf->sag, bound);
            count = osd_feet_add(feet, count, most, foot);
        }
    }
    while (count > 1 && feet[count - 1].distance - feet[count - 1].sag > bound) --count;
    return count;
}

#endif
