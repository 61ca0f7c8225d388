/* One location's values, or its share of a gradient, for the CPU and the CUDA kernels. */
#ifndef OSD_KERNELS_SAMPLE_H
#define OSD_KERNELS_SAMPLE_H

#include "kernels/walk.h"

#include <stdalign.h>

/* A batch's locations: `joined`, or if that is NULL the other two. */
typedef struct osd_locations {
    const osd_location *joined;
    const int64_t *faces;
    const float *uvs;
} osd_locations;

/* A face that 32 bits cannot hold becomes one that no surface has. */
OSD_RULE osd_location osd_location_at(const osd_locations *all, uint32_t index) {
    if (all->joined != NULL) return all->joined[index];
    const uint64_t face = (uint64_t)all->faces[index];
    const osd_location at = {face < OSD_NONE ? (uint32_t)face : OSD_NONE, all->uvs[2 * (size_t)index],
                             all->uvs[2 * (size_t)index + 1]};
    return at;
}

/* A batch with its checks done. Data lies at level k in groups of four floats, so that one load brings a vertex. */
typedef struct osd_sample_job {
    osd_pieces pieces;
    osd_locations locations;
    uint32_t count, width;
    float *level;                    /* the values there, or the gradient being summed */
    float *outputs[OSD_DERIVATIVES]; /* NULL where left out */
    const float *inputs[OSD_DERIVATIVES];
    uint32_t strides[OSD_DERIVATIVES];
} osd_sample_job;

OSD_RULE uint32_t osd_padded_width(uint32_t width) { return (width + 3) & ~3u; }

/* ---- Values ---- */

typedef struct osd_four {
    alignas(16) float at[4];
} osd_four;

OSD_RULE osd_four osd_level_four(const osd_sample_job *job, uint32_t vertex, uint32_t first) {
    return *(const osd_four *)(const void *)(job->level + (size_t)vertex * osd_padded_width(job->width) + first);
}

OSD_RULE void osd_sample_store(const osd_sample_job *job, uint32_t index, uint32_t derivative, uint32_t first,
                               osd_four sum) {
    float *out = job->outputs[derivative] + (size_t)index * job->strides[derivative] + first;
    for (uint32_t c = 0; c < 4; ++c)
        if (first + c < job->width) out[c] = sum.at[c];
}

/* Sums each row of the 4 x 4 controls along x, and then the rows along y. Offsets are from cell 5, the face's first
 * corner; only the value gets it back, since the weights of a derivative sum to 0.
 *
 * `count` is 3 or OSD_DERIVATIVES, and a constant, so that unwanted second derivatives cost nothing. */
OSD_RULE void osd_sample_spline(const osd_sample_job *job, uint32_t index, const osd_walk *walk, uint32_t count) {
    const osd_place_in_piece place = osd_walk_place(walk);
    float x[3][4], y[3][4];
    osd_spline_axes(&place, x, y);
    typedef struct cells {
        alignas(16) uint32_t at[16];
    } cells;
    const cells neighbours = *(const cells *)(const void *)walk->neighbours;
    for (uint32_t first = 0; first < job->width; first += 4) {
        const osd_four origin = osd_level_four(job, neighbours.at[5], first);
        osd_four sums[OSD_DERIVATIVES] = {{{0}}};
        OSD_UNROLL
        for (uint32_t row = 0; row < 4; ++row) {
            osd_four along[3] = {{{0}}};
            OSD_UNROLL
            for (uint32_t column = 0; column < 4; ++column) {
                const osd_four value = osd_level_four(job, neighbours.at[4 * row + column], first);
                for (uint32_t order = 0; order < (count == 3 ? 2 : 3); ++order)
                    for (uint32_t c = 0; c < 4; ++c)
                        along[order].at[c] += x[order][column] * (value.at[c] - origin.at[c]);
            }
            OSD_UNROLL
            for (uint32_t d = 0; d < count; ++d)
                for (uint32_t c = 0; c < 4; ++c) sums[d].at[c] += y[osd_v_order(d)][row] * along[osd_u_order(d)].at[c];
        }
        for (uint32_t c = 0; c < 4; ++c) sums[OSD_VALUE].at[c] += origin.at[c];
        OSD_UNROLL
        for (uint32_t d = 0; d < count; ++d)
            if (job->outputs[d] != NULL) osd_sample_store(job, index, d, first, sums[d]);
    }
}

/* The general case. The walk moves weights rather than values, so its cost does not grow with the data's width. */
OSD_RARE_RULE void osd_sample_walk(const osd_sample_job *job, uint32_t index, osd_weights w) {
    const osd_walk walk = osd_walk_start(&job->pieces, osd_location_at(&job->locations, index));
    osd_trail trail;
    osd_walk_finish(&job->pieces, walk, &trail);
    for (uint32_t d = 0; d < OSD_DERIVATIVES; ++d) {
        if (job->outputs[d] == NULL) continue;
        osd_trail_weights(&job->pieces, &trail, (osd_derivative)d, &w);
        for (uint32_t first = 0; first < job->width; first += 4) {
            const osd_four origin = osd_level_four(job, walk.neighbours[0], first);
            osd_four sum = {{0}};
            for (uint32_t j = 1; j < w.count; ++j) {
                const osd_four value = osd_level_four(job, walk.neighbours[j], first);
                for (uint32_t c = 0; c < 4; ++c) sum.at[c] += w.at[(size_t)j * w.stride] * (value.at[c] - origin.at[c]);
            }
            for (uint32_t c = 0; d == OSD_VALUE && c < 4; ++c) sum.at[c] += origin.at[c];
            osd_sample_store(job, index, d, first, sum);
        }
    }
}

/* Does a location on a plain spline, and returns false for any other, which is left to osd_sample_walk. */
OSD_RULE bool osd_sample_quickly(const osd_sample_job *job, uint32_t index, uint32_t count) {
    const osd_walk walk = osd_walk_start(&job->pieces, osd_location_at(&job->locations, index));
    if (walk.kind == OSD_PLAIN_SPLINE) osd_sample_spline(job, index, &walk, count);
    return walk.kind == OSD_PLAIN_SPLINE;
}

OSD_RULE bool osd_wants_second_derivatives(const osd_sample_job *job) {
    return job->outputs[OSD_DUU] != NULL || job->outputs[OSD_DUV] != NULL || job->outputs[OSD_DVV] != NULL;
}

/* ---- Gradients ---- */

/* Many locations share a vertex. On the CPU, each thread has a level of its own to add to; on the GPU, the order of the
 * sum varies. From Hopper and CUDA 12.1 on, one atomic operation adds four floats. */
OSD_RULE void osd_level_add(const osd_sample_job *job, uint32_t vertex, uint32_t first, osd_four amount) {
    osd_four *sum = (osd_four *)(void *)(job->level + (size_t)vertex * osd_padded_width(job->width) + first);
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900 && 100 * __CUDACC_VER_MAJOR__ + __CUDACC_VER_MINOR__ >= 1201
    atomicAdd((float4 *)sum, make_float4(amount.at[0], amount.at[1], amount.at[2], amount.at[3]));
#elif defined(__CUDA_ARCH__)
    for (uint32_t c = 0; c < 4; ++c)
        if (first + c < job->width) atomicAdd(&sum->at[c], amount.at[c]);
#else
    for (uint32_t c = 0; c < 4; ++c) sum->at[c] += amount.at[c];
#endif
}

/* Four components of a location's gradient, with 0 for those past the width. */
OSD_RULE osd_four osd_given_four(const osd_sample_job *job, uint32_t index, uint32_t derivative, uint32_t first) {
    const float *in = job->inputs[derivative] + (size_t)index * job->strides[derivative] + first;
    osd_four given;
    for (uint32_t c = 0; c < 4; ++c) given.at[c] = first + c < job->width ? in[c] : 0;
    return given;
}

/* The transpose of osd_sample_spline: the gradients are spread along y to the rows, and each row's along x. */
OSD_RULE void osd_spread_spline(const osd_sample_job *job, uint32_t index, const osd_walk *walk) {
    const osd_place_in_piece place = osd_walk_place(walk);
    float x[3][4], y[3][4];
    osd_spline_axes(&place, x, y);
    for (uint32_t first = 0; first < job->width; first += 4) {
        osd_four given[OSD_DERIVATIVES] = {{{0}}};
        OSD_UNROLL
        for (uint32_t d = 0; d < OSD_DERIVATIVES; ++d)
            if (job->inputs[d] != NULL) given[d] = osd_given_four(job, index, d, first);
        OSD_UNROLL
        for (uint32_t row = 0; row < 4; ++row) {
            osd_four along[3] = {{{0}}}; /* by the order of the derivative in x */
            OSD_UNROLL
            for (uint32_t d = 0; d < OSD_DERIVATIVES; ++d)
                for (uint32_t c = 0; c < 4; ++c) along[osd_u_order(d)].at[c] += y[osd_v_order(d)][row] * given[d].at[c];
            OSD_UNROLL
            for (uint32_t column = 0; column < 4; ++column) {
                osd_four sum = {{0}};
                for (uint32_t order = 0; order < 3; ++order)
                    for (uint32_t c = 0; c < 4; ++c) sum.at[c] += x[order][column] * along[order].at[c];
                osd_level_add(job, walk->neighbours[4 * row + column], first, sum);
            }
        }
    }
}

OSD_RULE bool osd_spread_quickly(const osd_sample_job *job, uint32_t index) {
    const osd_walk walk = osd_walk_start(&job->pieces, osd_location_at(&job->locations, index));
    if (walk.kind == OSD_PLAIN_SPLINE) osd_spread_spline(job, index, &walk);
    return walk.kind == OSD_PLAIN_SPLINE;
}

OSD_RARE_RULE void osd_spread_walk(const osd_sample_job *job, uint32_t index, osd_weights w) {
    const osd_walk walk = osd_walk_start(&job->pieces, osd_location_at(&job->locations, index));
    osd_trail trail;
    osd_walk_finish(&job->pieces, walk, &trail);
    for (uint32_t d = 0; d < OSD_DERIVATIVES; ++d) {
        if (job->inputs[d] == NULL) continue;
        osd_trail_weights(&job->pieces, &trail, (osd_derivative)d, &w);
        for (uint32_t first = 0; first < job->width; first += 4) {
            const osd_four given = osd_given_four(job, index, d, first);
            for (uint32_t j = 0; j < w.count; ++j) {
                osd_four share;
                for (uint32_t c = 0; c < 4; ++c) share.at[c] = w.at[(size_t)j * w.stride] * given.at[c];
                osd_level_add(job, walk.neighbours[j], first, share);
            }
        }
    }
}

#endif
