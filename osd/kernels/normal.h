/* Tangents and unit normals, for the CPU and the CUDA kernels. */
#ifndef OSD_KERNELS_NORMAL_H
#define OSD_KERNELS_NORMAL_H

#include "base/frame.h"

#include <float.h>
#include <math.h>

/* Takes tangents from one pair of axes to another that is rotated and scaled. Both fields include the scale, which is
 * the number of old units in a new one. */
typedef struct osd_tangent_rotation {
    float cosine, sine;
} osd_tangent_rotation;

OSD_RULE void osd_rotate_tangents(osd_tangent_rotation rotation, float *du, float *dv) {
    const float rotated = rotation.cosine * *du + rotation.sine * *dv;
    *dv = rotation.cosine * *dv - rotation.sine * *du;
    *du = rotated;
}

OSD_RULE float osd_cross_and_square(const float a[3], const float b[3], float out[3]) {
    for (uint32_t i = 0; i < 3; ++i) out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    return out[0] * out[0] + out[1] * out[1] + out[2] * out[2];
}

typedef struct osd_triple {
    float at[3];
} osd_triple;

/* For tangents whose product is too small or too large to square. If they span no plane, the result is at right angles
 * to the first that is not zero, or else along z. */
OSD_RARE_RULE osd_triple osd_rescue_normal(osd_triple first, osd_triple second) {
    const float *du = first.at, *dv = second.at;
    osd_triple normal;
    float *out = normal.at;
    const float u_size = fmaxf(fmaxf(fabsf(du[0]), fabsf(du[1])), fabsf(du[2]));
    const float v_size = fmaxf(fmaxf(fabsf(dv[0]), fabsf(dv[1])), fabsf(dv[2]));
    float a[3], b[3];
    for (uint32_t i = 0; i < 3; ++i) {
        b[i] = v_size > 0 ? dv[i] / v_size : 0;
        a[i] = u_size > 0 ? du[i] / u_size : b[i];
    }
    float square = osd_cross_and_square(a, b, out);
    if (!(square > 1e-12f)) {
        const bool mostly_x = fabsf(a[0]) > 0.5f;
        const float axis[3] = {mostly_x ? 0.0f : 1.0f, mostly_x ? 1.0f : 0.0f, 0};
        square = osd_cross_and_square(a, axis, out);
    }
    for (uint32_t i = 0; i < 3; ++i) out[i] = square > 0 && square <= FLT_MAX ? out[i] / sqrtf(square) : i == 2;
    return normal;
}

/* Between 1e-30 and 1e30 the squared length is far from both ends of a float's range, and so has all its digits. This
 * gives false for anything else, NaN included. */
OSD_RULE bool osd_ordinary_normal(const float du[3], const float dv[3], float out[3]) {
    const float square = osd_cross_and_square(du, dv, out);
#ifdef __CUDA_ARCH__
    const float scale = rsqrtf(square);
#else
    const float scale = 1 / sqrtf(square);
#endif
    for (uint32_t i = 0; i < 3; ++i) out[i] *= scale;
    return square >= 1e-30f && square <= 1e30f;
}

/* What is not ordinary is done again with each tangent scaled to a largest component of 1. There a square below 1e-12
 * means an angle of about 1e-6, which is little more than rounding. */
OSD_RULE void osd_unit_normal(const float du[3], const float dv[3], float out[3]) {
    if (osd_ordinary_normal(du, dv, out)) return;
    const osd_triple a = {{du[0], du[1], du[2]}}, b = {{dv[0], dv[1], dv[2]}}, rescued = osd_rescue_normal(a, b);
    for (uint32_t i = 0; i < 3; ++i) out[i] = rescued.at[i];
}

OSD_RULE void osd_sink_store(osd_sink sink, uint32_t vertex, const float values[3]) {
    for (uint32_t i = 0; sink.data != NULL && i < 3; ++i) sink.data[(size_t)vertex * sink.stride + i] = values[i];
}

OSD_RULE void osd_store_tangents(const osd_tangent_sinks *sinks, uint32_t vertex, const float du[3],
                                 const float dv[3]) {
    float normal[3];
    osd_unit_normal(du, dv, normal);
    osd_sink_store(sinks->du, vertex, du);
    osd_sink_store(sinks->dv, vertex, dv);
    osd_sink_store(sinks->normals, vertex, normal);
}

#endif
