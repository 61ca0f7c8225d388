/* Refining by grids, which needs no table larger than level k, and writes the stable order.
 *
 * The points over a face of level k are a grid at each later level, and the inside of that grid follows from the grid
 * before by the regular rules alone. All that is irregular lies on its border. So a frame takes three passes, each
 * through all the levels, and each keeping what the next one needs:
 *
 *   stars   a vertex and its ring, which need nothing else;
 *   strips  the points on an edge and a row on each side of it, whose ends are in the stars;
 *   faces   the inside of a grid, whose border is in the strips.
 *
 * A cage with some polygons starts from level 1. Its quads are still taken whole, as *merged* faces: each has two
 * strips along each edge, and needs neither the star at its centre nor the strips that meet there.
 *
 * A face whose corners are all regular is a *patch*: each of its levels follows from 16 vertices in closed form. A GPU
 * makes those while it waits for the strips.
 *
 * Each pass works in offsets from a nearby vertex, so that errors follow the size of the faces. */
#ifndef OSD_KERNELS_GRIDS_H
#define OSD_KERNELS_GRIDS_H

#include "kernels/normal.h"
#include "kernels/rules.h"
#include "kernels/xyz.h"

enum {
    OSD_GRID_DEPTH = 6, /* at most */
    OSD_GRID_SIDE = 1 << OSD_GRID_DEPTH,
    OSD_BATCH_SPOKES = 256, /* at most, so that a byte numbers them */
    OSD_BATCH_STARS = 128,
    OSD_PATCH_CELLS = 16,
    OSD_LEAST_PATCH_DEPTH = 4 /* with smaller faces, the strips are work enough to fill a GPU */
};

/* ---- Tables ---- */

/* An edge at a vertex, and the face that follows it anticlockwise. A fan that ends at a locked edge has a last spoke
 * with no face. The bytes number stars and spokes within the batch; a spoke stands in for a neighbour that it lacks. */
typedef struct osd_spoke {
    alignas(16) uint32_t far_end;
    uint32_t diagonal; /* the quad's corner opposite the star's; both are vertices of level k */
    float sharpness;
    uint8_t star, after, before, padding;
} osd_spoke;

/* Star i is vertex i of level k. */
typedef struct osd_star {
    uint32_t first_spoke; /* the next star's ends them */
    uint32_t first_rule;  /* one for each level, and then any for the limit; OSD_NONE if they are all smooth */
} osd_star;

/* A vertex moves by `crease` times the offsets of two spokes, and by `smooth` times what the smooth rule would do. */
typedef struct osd_star_rule {
    float crease, smooth;
    uint8_t spokes[2], padding[2]; /* counted from the star's first */
} osd_star_rule;

/* A refined vertex at a star, of which a split makes several. Its tangents are those of a sector of `size` faces. */
typedef struct osd_star_output {
    uint32_t vertex;
    uint32_t mask; /* where they start in `masks`: a spoke and its diagonal for each face, and then the last spoke */
    uint8_t star, first_spoke, size, padding;
} osd_star_output;

typedef struct osd_star_mask {
    float du, dv;
} osd_star_mask;

typedef struct osd_star_batch { /* the next one ends its ranges */
    uint32_t first_star, first_spoke, first_output;
} osd_star_batch;

/* An edge of the output. The copies that a split makes run the same way, and so get the same bits. */
typedef struct osd_strip {
    uint32_t stars[2];    /* at its start and its end */
    uint32_t sides[2][2]; /* at each of those, the spokes that lie next to it on the left and on the right */
    float sharpness;
    uint32_t first_vertex; /* next to its start */
    uint32_t step;         /* to the following ones; sums wrap */
    int32_t wall;          /* its normals heed only the left side if this is 1, and only the right if -1 */
} osd_strip;

typedef struct osd_grid_face {
    uint32_t strips[4];    /* twice the strip of each edge, and 1 more if it runs against the edge */
    uint32_t first_vertex; /* at (1, 1). A row's vertices follow each other, and so do a triangle's rows. */
    uint32_t pitch;        /* from one row of a quad to the next */
    float scale;           /* the steps of the last level in a unit of its locations' u */
    uint32_t centre;       /* of a merged face, at level k */
} osd_grid_face;

typedef struct osd_second_halves { /* of a merged face's edges, whose `strips` are the first halves */
    uint32_t strips[4];
} osd_second_halves;

typedef struct osd_grids {
    const osd_star_batch *batches; /* one more follows the last */
    const osd_star *stars;         /* likewise */
    const osd_spoke *spokes;
    const osd_star_rule *rules;
    const osd_star_output *outputs;
    const osd_star_mask *masks; /* with tangents */
    const osd_strip *strips;
    const osd_tangent_rotation *rotations; /* with tangents: from each strip's axes to those of its locations */
    const osd_grid_face *faces;            /* the merged ones or the patches come first */
    const osd_second_halves *halves;
    const uint32_t *patches;            /* the vertices of each, by rows of four */
    uint32_t merged_count, patch_count; /* one of which is 0 */
    uint32_t batch_count, star_count, spoke_count, rule_count, output_count, mask_count, strip_count, face_count;
    uint32_t depth, face_size;
    bool linear; /* every edge and vertex is infinitely sharp */
    bool limit;
} osd_grids;

/* ---- A frame ---- */

typedef struct osd_grid_job { /* for at most OSD_XYZ_LANES components */
    osd_grids grids;
    osd_transfer data;
    osd_tangent_sinks tangents;
    osd_transfer fixed; /* copied for each vertex that is written, unless its length is 0 */
    osd_xyz *room;
} osd_grid_job;

/* Whether the last level is not yet the output, but has masks applied to it. */
OSD_RULE bool osd_grid_has_masks(const osd_grid_job *job) {
    return job->grids.limit || osd_wants_tangents(&job->tangents);
}

/* Of each strip, for the faces. Without masks, they need no border on their last level. */
OSD_RULE uint32_t osd_grid_kept_levels(const osd_grid_job *job) { return job->grids.depth + osd_grid_has_masks(job); }

/* The room holds each level of the stars and their spokes. A star's own level 0, which would be no offset, is the
 * vertex that its offsets are from. A GPU's threads write a level together, and the CPU reads a star's levels together.
 */
OSD_RULE size_t osd_star_place(const osd_grids *g, uint32_t level, size_t star) {
#ifdef __CUDACC__
    return level * ((size_t)g->star_count + g->spoke_count) + star;
#else
    return star * (g->depth + 1) + level;
#endif
}

OSD_RULE size_t osd_spoke_place(const osd_grids *g, uint32_t level, uint32_t spoke) {
    return osd_star_place(g, level, (size_t)g->star_count + spoke);
}

/* Then each strip has the vertex at its start, and the offsets from it of the 2^level + 1 points of each level. */
OSD_CONSTANT_RULE uint32_t osd_strip_level_start(uint32_t level) { return (1u << level) + level; }

OSD_RULE size_t osd_strip_place(const osd_grids *g, uint32_t kept_levels, uint32_t strip) {
    return (g->depth + 1) * ((size_t)g->star_count + g->spoke_count) +
           (size_t)strip * osd_strip_level_start(kept_levels);
}

/* The points of room that a frame needs. */
OSD_RULE size_t osd_grid_room(const osd_grids *g) { return osd_strip_place(g, g->depth + 1, g->strip_count); }

OSD_RULE osd_xyz osd_grid_input(const osd_grid_job *job, uint32_t vertex) {
    return osd_xyz_load(job->data.from + (size_t)vertex * job->data.from_stride, job->data.length);
}

typedef struct osd_grid_vertex {
    osd_xyz position, du, dv;
} osd_grid_vertex;

/* Strips and faces find tangents along their first axis and a quarter turn on. This takes those to the axes of a
 * location, where a triangle's v is 60 degrees on from its u. */
OSD_RULE void osd_grid_turn_tangents(uint32_t face_size, osd_tangent_rotation rotation, osd_grid_vertex *v) {
    const osd_xyz along = osd_xyz_weigh(osd_xyz_times(rotation.cosine, v->du), rotation.sine, v->dv);
    const osd_xyz across = osd_xyz_weigh(osd_xyz_times(rotation.cosine, v->dv), -rotation.sine, v->du);
    v->du = along, v->dv = face_size == 4 ? across : osd_xyz_weigh(osd_xyz_times(0.5f, along), 0.8660254f, across);
}

/* ---- The regular rules ----
 *
 * Catmull-Clark's are those of a cubic B-spline curve, along each axis in turn. */

OSD_RULE osd_xyz osd_curve_mask(float beside, osd_xyz before, osd_xyz own, osd_xyz after) {
    return osd_xyz_weigh(osd_xyz_times(1 - 2 * beside, own), beside, osd_xyz_plus(before, after));
}

OSD_RULE osd_xyz osd_curve_vertex(osd_xyz before, osd_xyz own, osd_xyz after) {
    return osd_curve_mask(OSD_CREASE_WEIGHT, before, own, after);
}

OSD_RULE osd_xyz osd_curve_limit(osd_xyz before, osd_xyz own, osd_xyz after) {
    return osd_curve_mask(OSD_CREASE_LIMIT_WEIGHT, before, own, after);
}

OSD_RULE osd_xyz osd_curve_middle(osd_xyz a, osd_xyz b) { return osd_xyz_times(0.5f, osd_xyz_plus(a, b)); }
OSD_RULE osd_xyz osd_curve_slope(osd_xyz before, osd_xyz after) {
    return osd_xyz_times(0.5f, osd_xyz_minus(after, before));
}

OSD_RULE osd_xyz osd_loop_edge(osd_xyz a, osd_xyz b, osd_xyz left, osd_xyz right) {
    const osd_edge_weights w = osd_edge_weights_of(osd_smooth_side_weight(OSD_SCHEME_LOOP));
    return osd_xyz_weigh(osd_xyz_times(w.end, osd_xyz_plus(a, b)), w.side, osd_xyz_plus(left, right));
}

typedef struct osd_hexagon { /* a vertex of a grid of triangles, and its neighbours anticlockwise from along x */
    osd_xyz own, ring[6];
} osd_hexagon;

OSD_RULE osd_xyz osd_hexagon_mask(float beside, const osd_hexagon *h) {
    const osd_xyz *r = h->ring;
    const osd_xyz sum =
        osd_xyz_plus(osd_xyz_plus(osd_xyz_plus(r[0], r[3]), osd_xyz_plus(r[1], r[4])), osd_xyz_plus(r[2], r[5]));
    return osd_xyz_weigh(osd_xyz_times(1 - 6 * beside, h->own), beside, sum);
}

OSD_RULE osd_xyz osd_loop_vertex(const osd_hexagon *h) { return osd_hexagon_mask(osd_loop_ring_weight(6), h); }

/* Each tangent weighs the neighbours by a third of the cosine of their angle to it. The weight across is sqrt(3) / 6.
 */
#define OSD_HEXAGON_ACROSS 0.28867513f

OSD_RULE osd_grid_vertex osd_hexagon_output(bool limit, const osd_hexagon *h) {
    const osd_xyz *r = h->ring, rising = osd_xyz_minus(r[1], r[4]), falling = osd_xyz_minus(r[5], r[2]);
    const osd_grid_vertex made = {
        limit ? osd_hexagon_mask(osd_loop_limit_weight(6), h) : h->own,
        osd_xyz_times(1.0f / 6, osd_xyz_weigh(osd_xyz_plus(rising, falling), 2, osd_xyz_minus(r[0], r[3]))),
        osd_xyz_times(OSD_HEXAGON_ACROSS, osd_xyz_minus(rising, falling))};
    return made;
}

/* Of the three points in a column or a row: their limit, and their slope. */
typedef struct osd_curve_point {
    osd_xyz limit, slope;
} osd_curve_point;

OSD_RULE osd_curve_point osd_curve_point_of(osd_xyz before, osd_xyz own, osd_xyz after) {
    const osd_curve_point made = {osd_curve_limit(before, own, after), osd_curve_slope(before, after)};
    return made;
}

/* A vertex of a grid of quads, from the columns to its left, through it and to its right. */
OSD_RULE osd_grid_vertex osd_square_output(bool limit, osd_xyz own, osd_curve_point left, osd_curve_point middle,
                                           osd_curve_point right) {
    const osd_grid_vertex made = {limit ? osd_curve_limit(left.limit, middle.limit, right.limit) : own,
                                  osd_curve_slope(left.limit, right.limit),
                                  osd_curve_limit(left.slope, middle.slope, right.slope)};
    return made;
}

#endif
