/* Testing all the children of a tree's node on one thread, in loops that a SIMD unit takes at once. */
#ifndef OSD_FIT_CHILDREN_H
#define OSD_FIT_CHILDREN_H

#include "base/simd.h"
#include "fit/tree.h"

#include <string.h>

enum { OSD_SIMD_ARITY = 16 }; /* a power of two, so that a lane fits in a key's low bits */

/* The squared distances to a node's children. The bits of a float that is not negative order as it does, so a key is
 * those bits with the lane in place of the lowest four: one integer minimum then finds both the distance and the
 * child. A child that has been taken has the key INT32_MAX. */
typedef struct osd_child_distances {
    float squares[OSD_SIMD_ARITY];
    int32_t keys[OSD_SIMD_ARITY];
} osd_child_distances;

OSD_RULE int32_t osd_bits_of(float square) {
    int32_t bits = 0;
    memcpy(&bits, &square, sizeof bits);
    return bits;
}

OSD_RULE void osd_children_measure(osd_child_distances *lanes, const float *node, bool boxes, osd_vec to) {
    OSD_SIMD
    for (int32_t k = 0; k < OSD_SIMD_ARITY; ++k) {
        const float square =
            boxes ? osd_square_to_box(node + k, OSD_SIMD_ARITY, to) : osd_square_to_point(node + k, OSD_SIMD_ARITY, to);
        lanes->squares[k] = square;
        lanes->keys[k] = (osd_bits_of(square) & -OSD_SIMD_ARITY) | k;
    }
}

/* Takes out the child with the least key. Returns OSD_NONE when none is nearer than `bound`. A key rounds its
 * distance down, so it may change the order of near ties, but never hides a nearer child. */
OSD_RULE uint32_t osd_children_take_nearest(osd_child_distances *lanes, float bound) {
    for (;;) {
        int32_t least = INT32_MAX;
        OSD_SIMD
        for (int32_t k = 0; k < OSD_SIMD_ARITY; ++k) least = lanes->keys[k] < least ? lanes->keys[k] : least;
        if ((least & -OSD_SIMD_ARITY) >= osd_bits_of(bound)) return OSD_NONE;
        OSD_SIMD
        for (int32_t k = 0; k < OSD_SIMD_ARITY; ++k)
            lanes->keys[k] = lanes->keys[k] == least ? INT32_MAX : lanes->keys[k];
        const uint32_t lane = (uint32_t)least % OSD_SIMD_ARITY;
        if (lanes->squares[lane] < bound) return lane;
    }
}

#endif
