/* The tables and the buffers of a frame of tessellation.
 *
 * The surface is divided once into patches, all quads: a quad of the cage, a corner's share of any other face, or a
 * part of one of those where edits lie near. A frame gives each patch a grid and each edge a rate. Corners, the insides
 * of edges and the insides of patches then each own a range of the vertices, in that order, and a patch stitches its
 * grid to its edges' vertices. So neighbours share indices, and no crack can open. */
#ifndef OSD_KERNELS_TESS_JOB_H
#define OSD_KERNELS_TESS_JOB_H

#include "base/vec.h"
#include "kernels/sample.h"

#include <osd/tessellate.h>

/* ---- The layout, which depends on the topology alone ---- */

/* The part of an edge along one side of a patch. Its ends are fractions of the edge, and multiples of 1 / parts. */
typedef struct osd_tess_side {
    uint32_t edge;
    float from, to;
} osd_tess_side;

/* A semi-sharp crease does all its bending in a narrow band, so under a tolerance the vertices crowd towards it. The
 * steps at a line's start and end are shorter by these shares, and catch up within `span` of its length. */
typedef struct osd_tess_grading {
    float start, end, span;
} osd_tess_grading;

typedef struct osd_tess_patch {
    uint32_t face, base_face;     /* as in osd_location, and of the cage */
    float corners[4][2];          /* their u and v, between which the patch is bilinear */
    osd_tess_side sides[4];       /* side i runs from corner i to the next */
    osd_tess_grading gradings[4]; /* those of its sides' edges, along its own s and t */
    uint32_t given_rates[4];      /* for each side, the corner of the cage whose rate the host gives for it */
    float share;                  /* and the part of that rate which falls to the patch */
    uint32_t least_grid;          /* above 1 where a line straight across it might be a line of another patch as well */
    uint32_t has_pole;            /* not 0: the first derivatives may be unbounded at one of its corners */
    uint32_t is_graded;           /* not 0: one of its gradings shortens some steps */
} osd_tess_patch;

/* What the copies of an edge have in common, when a split has made several. */
typedef struct osd_tess_border {
    uint32_t parts;           /* its rate is a multiple of this power of 2, so that patches end on its vertices */
    uint32_t least;           /* rate */
    uint32_t first_use;       /* the next border's ends its list */
    osd_tess_grading grading; /* with a span of a half, so that its midpoint stays */
} osd_tess_border;

/* A corner's number, if `fraction` is 0; otherwise a point inside an edge. */
typedef struct osd_tess_end {
    uint32_t index;
    float fraction;
} osd_tess_end;

typedef struct osd_tess_segment {
    uint32_t face;
    float from[2], to[2];
} osd_tess_segment;

/* Of an edge's or a corner's copies, the `owner` gives all their position, and so they have the same bits. */
typedef struct osd_tess_edge {
    uint32_t border, owner;
    osd_tess_end ends[2];
    osd_tess_segment halves[2]; /* which, beside a polygon, lie in two faces */
} osd_tess_edge;

typedef struct osd_tess_corner {
    osd_location location;
    uint32_t owner;
} osd_tess_corner;

/* Layouts of one surface that are split in different places have the same patches and borders, in the same order. */
typedef struct osd_tess_layout {
    const osd_tess_patch *patches;
    const osd_tess_edge *edges;
    const osd_tess_corner *corners;
    const osd_tess_border *borders; /* one more follows the last */
    const uint32_t *uses;           /* 4 * patch + side, by border */
    uint32_t patch_count, edge_count, corner_count, border_count;
} osd_tess_layout;

/* ---- A frame ---- */

enum { OSD_TESS_PLANES = 5 };

typedef struct osd_tess_goal {
    osd_goal_kind kind;
    float amount; /* with a camera, for each unit of depth */
    bool has_camera;
    osd_vec eye;
    osd_vec planes[OSD_TESS_PLANES]; /* through the eye, by their inward unit normals; the first is the line of sight */
    float corner_cosine;             /* of the angle from that line to a corner of the picture */
    const float *rates;
    uint32_t rate_stride;
} osd_tess_goal;

/* A need is the rate that the goal asks for, before it is scaled to fit and rounded up. All of this outlasts a frame.
 */
typedef struct osd_tess_state {
    float *needs;              /* for each side of each patch, and then for each border */
    float *scale;              /* one, of the needs */
    uint32_t *vertex_starts;   /* of each edge, then of each patch, and then the end */
    uint32_t *triangle_starts; /* of each patch, and then the end */
    uint32_t *grids;           /* two rates for each patch */
    float *shortfalls;         /* for each patch, the most that one of its needs is of its rate */
    osd_tessellation_counts *counts;
} osd_tess_state;

/* A walk is slow, and a tessellation crowds its vertices just where walks are long. So the first levels of each kind of
 * quad are unfolded into a tree whose leaves are splines, and each frame works out their controls for every such piece.
 *
 * A node is OSD_NONE, for a place left to the walk, or an offset into `nodes`. A leaf there is 16 controls, numbered
 * within the piece. A branch is its four quarters, and then the four again for the very corners of the piece, where an
 * extraordinary vertex has a leaf of its own. Both go by rows, along the u and v of the piece's face. */
enum {
    OSD_TESS_BRANCH = 1, /* the bit that marks one; every offset is a multiple of 4 */
    OSD_TESS_BRANCH_WORDS = 8,
    OSD_TESS_MOST_UNFOLDED_SIZE = 40, /* vertices of a piece: up to valence 16 */
    OSD_TESS_SUM_GROUP = 4,           /* the sums of a kind are padded, with empty ones, to a multiple of this */
    OSD_TESS_CONTROL_GROUP = 8        /* and a piece's controls to a multiple of this */
};

/* A plain spline has no `origin`, and its `node` is a leaf among the pieces' neighbours. */
typedef struct osd_tess_root {
    alignas(16) uint32_t node;
    uint32_t base;   /* of its controls among the values */
    uint32_t origin; /* the value that they are offsets from, which is the piece's first vertex */
} osd_tess_root;

/* Control c of a piece is the sum, over its vertices i from 1, of weight (i - 1) * control_count + c times the offset
 * of that vertex from the first. */
typedef struct osd_tess_sum {
    alignas(16) uint32_t first_neighbour;
    uint32_t base, first_weight;
    uint16_t size, control_count;
} osd_tess_sum;

typedef struct osd_tess_unfolding {
    const osd_tess_root *roots; /* by piece, if they are quads */
    const uint32_t *nodes;
    const osd_tess_sum *sums; /* by kind, so that neighbours in the list share their weights */
    const float *weights;
    uint32_t root_count, node_words, sum_count, weight_count, value_count;
} osd_tess_unfolding;

/* A surface with the values at the level of its pieces, and after them the unfolded controls. */
typedef struct osd_tess_surface {
    osd_pieces pieces;
    osd_tess_unfolding unfolding;
    osd_four *level;
} osd_tess_surface;

typedef struct osd_tess_output { /* NULL when it is not wanted */
    void *data;
    uint32_t stride; /* in 32-bit words */
} osd_tess_output;

typedef struct osd_tess_job {
    osd_tess_layout layout;
    osd_tess_state state;
    osd_tess_surface shape, texture;
    bool has_new_cage;  /* whose values are at the level of the pieces, and wait to be unfolded */
    bool chooses_rates; /* or else keeps the needs, and their scale if it still fits */
    bool keeps_counts;  /* it keeps the rates, which are known to fit */
    osd_tess_goal goal;
    uint32_t vertex_capacity, triangle_capacity;
    osd_tess_output positions, normals, du, dv, uvs, locations, indices, base_faces, counts;
    float *room; /* the backend's own */
} osd_tess_job;

/* Of vertices: one for each edge, and then one for each patch. */
OSD_RULE uint32_t osd_tess_range_count(const osd_tess_job *job) {
    return job->layout.edge_count + job->layout.patch_count;
}

OSD_RULE bool osd_tess_wants_tangents(const osd_tess_job *job) {
    return job->normals.data != NULL || job->du.data != NULL || job->dv.data != NULL;
}

OSD_RULE bool osd_tess_wants_shape(const osd_tess_job *job) {
    return job->positions.data != NULL || osd_tess_wants_tangents(job);
}

OSD_RULE bool osd_tess_wants_places(const osd_tess_job *job) {
    return job->uvs.data != NULL || job->locations.data != NULL;
}

OSD_RULE bool osd_tess_wants_vertices(const osd_tess_job *job) {
    return osd_tess_wants_shape(job) || osd_tess_wants_places(job);
}

OSD_RULE bool osd_tess_wants_triangles(const osd_tess_job *job) {
    return job->indices.data != NULL || job->base_faces.data != NULL;
}

/* Rates that the host gives, or that an edge length does, are even. */
OSD_RULE bool osd_tess_is_graded(const osd_tess_job *job) { return job->goal.kind == OSD_GOAL_TOLERANCE; }

/* Where the step at x lies, from 0 to 1. From each end it is held back by the cubic d (1 - d / span)^2. */
OSD_RULE float osd_tess_grade(osd_tess_grading g, float x) {
    const float from_start = osd_greater(g.span - x, 0), from_end = osd_greater(g.span - (1 - x), 0);
    const float scale = g.span < 1 ? 4.0f : 1.0f; /* 1 / span^2, for the only two spans */
    return x + scale * (g.end * (1 - x) * from_end * from_end - g.start * x * from_start * from_start);
}

/* Whether a patch's grid has one u in each column, and one v in each row. Only Loop's patches are not rectangles. */
OSD_RULE bool osd_tess_is_even(const osd_tess_job *job, const osd_tess_patch *patch) {
    return job->shape.pieces.face_size == 4 && !(osd_tess_is_graded(job) && patch->is_graded != 0);
}

/* The lines of a grid along u or v, in an even patch. Line k has the coordinate that osd_tess_grid_location gives. */
typedef struct osd_tess_lines {
    float first, span, step;
} osd_tess_lines;

OSD_RULE osd_tess_lines osd_tess_lines_of(const osd_tess_patch *patch, uint32_t axis, uint32_t rate) {
    const float first = patch->corners[0][axis];
    const osd_tess_lines lines = {first, patch->corners[2][axis] - first, 1 / (float)rate};
    return lines;
}

OSD_RULE float osd_tess_line(osd_tess_lines lines, uint32_t k) {
    return lines.first + (float)(int32_t)k * lines.step * lines.span;
}

/* The place at (s, t) of a patch, each from 0 to 1. Inside, the gradings of opposite sides are blended. */
OSD_RULE osd_location osd_tess_patch_location(const osd_tess_patch *patch, bool graded, float s, float t) {
    if (graded && patch->is_graded != 0) {
        const float low = osd_tess_grade(patch->gradings[0], s), high = osd_tess_grade(patch->gradings[2], s);
        const float left = osd_tess_grade(patch->gradings[3], t), right = osd_tess_grade(patch->gradings[1], t);
        const float across = low + t * (high - low);
        t = left + s * (right - left), s = across;
    }
    float uv[2];
    for (uint32_t i = 0; i < 2; ++i) {
        const float low = patch->corners[0][i] + s * (patch->corners[1][i] - patch->corners[0][i]);
        const float high = patch->corners[3][i] + s * (patch->corners[2][i] - patch->corners[3][i]);
        uv[i] = osd_clamp(low + t * (high - low), 0, 1);
    }
    const osd_location at = {patch->face, uv[0], uv[1]};
    return at;
}

/* The place where two inner lines of a patch's grid cross. */
OSD_RULE osd_location osd_tess_grid_location(const osd_tess_job *job, uint32_t patch, uint32_t column, uint32_t row) {
    const uint32_t *grid = job->state.grids + 2 * (size_t)patch;
    return osd_tess_patch_location(&job->layout.patches[patch], osd_tess_is_graded(job),
                                   (float)column * (1 / (float)grid[0]), (float)row * (1 / (float)grid[1]));
}

#endif
