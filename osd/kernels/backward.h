/* The transposed leap, for the CPU and the CUDA kernels.
 *
 * A face sums its points' gradients into a partial for each neighbour, under that term's weights. The terms weigh
 * offsets from the origin, so its own partial is the plain sum less all the others. Partials lie as the leap's
 * neighbours do. */
#ifndef OSD_KERNELS_BACKWARD_H
#define OSD_KERNELS_BACKWARD_H

#include "kernels/leap.h"
#include "kernels/sparse.h"

/* The stable numbers of the points inside a tile's quad, which are evenly spaced along both of its axes. Sums wrap. */
typedef struct osd_inside {
    uint32_t first, x_step, y_step;
} osd_inside;

OSD_RULE osd_inside osd_inside_of(osd_target target) {
    const osd_point one = {1, 1}, at = osd_place(target.placement, one), axis = target.placement.axis;
    const uint32_t x_step = target.map->x_step, y_step = target.map->y_step;
    const osd_inside inside = {target.map->origin + (uint32_t)at.x * x_step + (uint32_t)at.y * y_step,
                               (uint32_t)axis.x * x_step + (uint32_t)axis.y * y_step,
                               (uint32_t)axis.x * y_step - (uint32_t)axis.y * x_step};
    return inside;
}

/* Here x and y count from the first point inside. */
OSD_RULE uint32_t osd_inside_point(osd_inside inside, uint32_t x, uint32_t y) {
    return inside.first + x * inside.x_step + y * inside.y_step;
}

#endif
