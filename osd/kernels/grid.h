/* The points over one face as a grid. After `depth` levels it has side n = 2^depth, with corners at (0,0), (n,0),
 * (n,n), (0,n), or for a triangle (0,0), (n,0), (0,n). Shared by the CPU and the CUDA kernels. */
#ifndef OSD_KERNELS_GRID_H
#define OSD_KERNELS_GRID_H

#include "base/common.h"

typedef struct osd_point {
    int32_t x, y;
} osd_point;

/* Places a smaller grid in a larger one: its origin, and its first axis. The second is a quarter turn on. */
typedef struct osd_placement {
    osd_point origin, axis;
} osd_placement;

OSD_RULE osd_point osd_place(osd_placement p, osd_point at) {
    const osd_point placed = {p.origin.x + at.x * p.axis.x - at.y * p.axis.y,
                              p.origin.y + at.x * p.axis.y + at.y * p.axis.x};
    return placed;
}

OSD_RULE osd_point osd_grid_corner(uint32_t face_size, uint32_t corner, int32_t side) {
    const osd_point at = {corner == 1 || (corner == 2 && face_size == 4) ? side : 0, corner >= 2 ? side : 0};
    return at;
}

/* Where the descendant with the last `steps` base-4 digits of `path` lies, when its own side is `side`. Only the
 * middle child of a triangle is turned, by half a turn. */
OSD_RULE osd_placement osd_place_descendant(uint32_t face_size, uint32_t path, uint32_t steps, int32_t side) {
    osd_placement p = {{0, 0}, {1, 0}};
    while (steps-- != 0) {
        const uint32_t child = path >> 2 * steps & 3;
        const int32_t half = p.axis.x * (side << steps);
        if (face_size == 4 ? child == 1 || child == 2 : (child & 1) != 0) p.origin.x += half;
        if (child >= 2) p.origin.y += half;
        if (face_size == 3 && child == 3) p.axis.x = -p.axis.x;
    }
    return p;
}

/* The same quad, seen from another of its corners. */
OSD_RULE osd_placement osd_rotate_quad(osd_placement p, uint32_t corner, int32_t side) {
    p.origin = osd_place(p, osd_grid_corner(4, corner, side));
    for (; corner != 0; --corner) {
        const osd_point rotated = {-p.axis.y, p.axis.x};
        p.axis = rotated;
    }
    return p;
}

/* Numbers the points of a grid in closed form, so that no table is as large as the output. Sums wrap, so a step may
 * stand for a negative number. Faces that share an edge or a corner give its points the same numbers. */
typedef struct osd_face_map {
    uint32_t corners[4];
    uint32_t edge_origins[4], edge_steps[4]; /* origin + t * step, at t steps from corner e towards the next */
    uint32_t origin, x_step, y_step;         /* inside: origin + x * x_step + y * y_step - bend * y * (y - 1) / 2 */
    uint32_t bend;                           /* by how much each row of a triangle is shorter; 0 for a quad */
} osd_face_map;

typedef struct osd_border_place {
    uint32_t edge, steps; /* the edge is OSD_NONE for a point inside */
} osd_border_place;

/* A point on the border belongs to the edge that starts at or before it, so `steps` is 0 at a corner and never `side`.
 */
OSD_RULE osd_border_place osd_border_place_of(uint32_t face_size, uint32_t side, osd_point at) {
    const uint32_t x = (uint32_t)at.x, y = (uint32_t)at.y;
    osd_border_place place = {OSD_NONE, 0};
    if (y == 0 && x != side)
        place.edge = 0, place.steps = x;
    else if ((face_size == 4 ? x : x + y) == side && y != side)
        place.edge = 1, place.steps = y;
    else if (y == side && x != 0)
        place.edge = 2, place.steps = side - x;
    else if (x == 0)
        place.edge = face_size - 1, place.steps = side - y;
    return place;
}

OSD_RULE uint32_t osd_map_point(const osd_face_map *map, uint32_t face_size, uint32_t side, osd_point at) {
    const uint32_t x = (uint32_t)at.x, y = (uint32_t)at.y;
    const osd_border_place on = osd_border_place_of(face_size, side, at);
    if (on.edge == OSD_NONE) return map->origin + x * map->x_step + y * map->y_step - map->bend * (y * (y - 1) / 2);
    return on.steps == 0 ? map->corners[on.edge] : map->edge_origins[on.edge] + on.steps * map->edge_steps[on.edge];
}

/* The numbers of the refined vertices in one order: a map for each face of some level, `depth` levels above the last,
 * or else the last level's own corners. */
typedef struct osd_numbering {
    const osd_face_map *maps;
    const uint32_t *corners;
    uint32_t map_count, depth, face_size;
} osd_numbering;

OSD_RULE uint32_t osd_numbering_corner(const osd_numbering *n, uint32_t face, uint32_t corner) {
    if (n->maps == NULL) return n->corners[(size_t)face * n->face_size + corner];
    const osd_placement p = osd_place_descendant(n->face_size, face, n->depth, 1);
    return osd_map_point(&n->maps[face >> 2 * n->depth], n->face_size, 1u << n->depth,
                         osd_place(p, osd_grid_corner(n->face_size, corner, 1)));
}

/* Refined faces that are not holes, from `first_face` on; they go to `first_output` and on in the index buffer. */
typedef struct osd_face_run {
    uint32_t first_face, first_output;
} osd_face_run;

/* The run that holds a visible face. */
OSD_RULE const osd_face_run *osd_run_of(const osd_face_run *runs, uint32_t count, uint32_t output) {
    while (count > 1) {
        const uint32_t half = count / 2;
        if (runs[half].first_output <= output) runs += half;
        count -= half;
    }
    return runs;
}

/* The index buffer of some runs of faces. */
typedef struct osd_index_job {
    osd_numbering numbering;
    const osd_face_run *runs;
    uint32_t run_count, face_count;
    uint64_t corner_count; /* in the numbering's list, if it has one */
    bool as_triangles;     /* a quad is then a fan from its first corner */
} osd_index_job;

#endif
