/* The steps that find where each texel lies on the surface, by rasterising the faces in UV space. Each face is a
 * grid of small triangles there, across which its own (u, v) is interpolated linearly. */
#ifndef OSD_BAKE_CHART_STEPS_H
#define OSD_BAKE_CHART_STEPS_H

#include "fit/closest.h"

#ifndef __CUDACC__
#include <stdatomic.h>
#endif

typedef struct osd_cell {
    uint32_t row;       /* how many corners further on the next row is */
    uint32_t triangles; /* 0, 1 or 2 start at this corner */
} osd_cell;

/* The grids follow each other face by face, and row by row. `corners`, `cells` and `uvs` have an item for each grid
 * corner, and triangles 2 c and 2 c + 1 belong to corner c. The map's rows run from the top, where v is 1. */
typedef struct osd_chart {
    const osd_location *corners;
    const osd_cell *cells;
    const float *uvs; /* of the corners */
    uint32_t width, height;
    bool triangular; /* faces */
    bool repeats;    /* otherwise it is one tile, and what lies outside is left out */
    float origin[2]; /* that tile's corner */
    /* For each texel. */
    uint32_t *owners, *overlaps; /* the first triangle over it, and the first of another face; or OSD_NONE */
    osd_location *locations;     /* of its centre, in the owner */
} osd_chart;

/* A minimum does not depend on the threads' order. The last branch is nvcc's host pass, and never runs. */
OSD_RULE void osd_chart_atomic_min(uint32_t *place, uint32_t value) {
#if defined(__CUDA_ARCH__)
    atomicMin(place, value);
#elif !defined(__CUDACC__)
    _Atomic uint32_t *shared = (_Atomic uint32_t *)place;
    for (uint32_t seen = atomic_load(shared); value < seen && !atomic_compare_exchange_weak(shared, &seen, value);)
        continue;
#else
    *place = osd_min(*place, value);
#endif
}

/* at modulo size, never negative. */
OSD_RULE uint32_t osd_wrapped(int32_t at, uint32_t size) {
    return (uint32_t)at < size ? (uint32_t)at : (uint32_t)(at % (int32_t)size + (int32_t)size) % size;
}

/* A texel that no face covers is evaluated too, at a place that is quick. */
OSD_RULE void osd_chart_clear(const osd_chart *c, uint32_t texel) {
    c->owners[texel] = c->overlaps[texel] = OSD_NONE;
    c->locations[texel] = osd_within_face(0, 0.4f, 0.4f, false);
}

/* Neighbouring faces may both reach a texel at their border, more so where their grids differ. That is no overlap.
 * So a texel counts only when it is over a twentieth of a cell inside its face. `du` and `dv` are the cell's sides. */
OSD_RULE void osd_chart_resolve(const osd_chart *c, uint32_t texel, uint32_t triangle, osd_location at, float du,
                                float dv) {
    const uint32_t owner = c->owners[texel];
    OSD_ASSERT(owner <= triangle); /* the first pass covered the same texels */
    const float to_far_u = 1 - at.u - (c->triangular ? at.v : 0);
    const float cells_inside = osd_lesser(osd_lesser(at.u, to_far_u) / du, osd_lesser(at.v, 1 - at.v) / dv);
    if (owner == triangle) c->locations[texel] = at;
    if (c->corners[owner / 2].face != at.face && cells_inside > 0.05f)
        osd_chart_atomic_min(&c->overlaps[texel], triangle);
}

/* Both passes visit the texels whose centres the triangle covers. The first gives each texel to its lowest-numbered
 * triangle. In the second, that owner writes the location, and other faces note an overlap. */
OSD_RULE void osd_chart_rasterise(const osd_chart *c, uint32_t triangle, bool resolves) {
    const uint32_t first = triangle / 2, row = c->cells[first].row;
    if (triangle % 2 >= c->cells[first].triangles) return;
    const size_t corners[3] = {triangle % 2 == 0 ? first : first + row + 1, first + 1, first + row};
    /* In texels, with their centres at whole numbers. */
    float x[3], y[3];
    for (uint32_t i = 0; i < 3; ++i) {
        x[i] = (c->uvs[2 * corners[i]] - c->origin[0]) * (float)c->width - 0.5f;
        y[i] = (1 - (c->uvs[2 * corners[i] + 1] - c->origin[1])) * (float)c->height - 0.5f;
    }
    const float ax = x[1] - x[0], ay = y[1] - y[0], bx = x[2] - x[0], by = y[2] - y[0], area = ax * by - ay * bx,
                slack = 1e-3f;
    /* Leaves out a triangle that is degenerate, far larger than a cell, or beyond the range of the integers below. */
    if (!(fabsf(area) > 1e-9f && fabsf(ax) + fabsf(ay) + fabsf(bx) + fabsf(by) < 1024 &&
          fabsf(x[0]) + fabsf(y[0]) < 1e9f))
        return;
    const int32_t left = (int32_t)ceilf(osd_lesser(x[0], osd_lesser(x[1], x[2])) - slack),
                  right = (int32_t)floorf(osd_greater(x[0], osd_greater(x[1], x[2])) + slack);
    const int32_t top = (int32_t)ceilf(osd_lesser(y[0], osd_lesser(y[1], y[2])) - slack),
                  bottom = (int32_t)floorf(osd_greater(y[0], osd_greater(y[1], y[2])) + slack);
    const osd_location o = c->corners[corners[0]], a = c->corners[corners[1]], b = c->corners[corners[2]];
    for (int32_t j = top; j <= bottom; ++j)
        for (int32_t i = left; i <= right; ++i) {
            /* Barycentric coordinates, by Cramer's rule. The slack keeps rounding from opening cracks along edges. */
            const float dx = (float)i - x[0], dy = (float)j - y[0], s = (dx * by - dy * bx) / area,
                        t = (ax * dy - ay * dx) / area;
            if (s < -slack || t < -slack || s + t > 1 + slack) continue;
            if (!c->repeats && ((uint32_t)i >= c->width || (uint32_t)j >= c->height)) continue;
            const uint32_t texel = osd_wrapped(j, c->height) * c->width + osd_wrapped(i, c->width);
            const osd_location at = osd_within_face(o.face, o.u + s * (a.u - o.u) + t * (b.u - o.u),
                                                    o.v + s * (a.v - o.v) + t * (b.v - o.v), c->triangular);
            if (resolves)
                osd_chart_resolve(c, texel, triangle, at, fabsf(a.u - b.u), fabsf(a.v - b.v));
            else
                osd_chart_atomic_min(&c->owners[texel], triangle);
        }
}

#endif
