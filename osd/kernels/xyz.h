/* A few components of one vertex, which are worked on together: three in CUDA, and on the CPU a vector of four.
 * Either way they are loaded and stored as four. */
#ifndef OSD_KERNELS_XYZ_H
#define OSD_KERNELS_XYZ_H

#include "base/common.h"

#include <stdalign.h>

#ifdef __CUDACC__
enum { OSD_XYZ_LANES = 3 };
#else
enum { OSD_XYZ_LANES = 4 };
#endif

#if defined(__GNUC__) && !defined(__CUDACC__)

typedef struct osd_xyz {
    float at __attribute__((vector_size(4 * OSD_XYZ_LANES)));
} osd_xyz;

OSD_RULE osd_xyz osd_xyz_plus(osd_xyz a, osd_xyz b) { return (osd_xyz){a.at + b.at}; }
OSD_RULE osd_xyz osd_xyz_minus(osd_xyz a, osd_xyz b) { return (osd_xyz){a.at - b.at}; }
OSD_RULE osd_xyz osd_xyz_times(float s, osd_xyz a) { return (osd_xyz){s * a.at}; }

#else

typedef struct osd_xyz {
    alignas(16) float at[4];
} osd_xyz;

OSD_RULE osd_xyz osd_xyz_plus(osd_xyz a, osd_xyz b) {
    for (uint32_t c = 0; c < OSD_XYZ_LANES; ++c) a.at[c] += b.at[c];
    return a;
}

OSD_RULE osd_xyz osd_xyz_minus(osd_xyz a, osd_xyz b) {
    for (uint32_t c = 0; c < OSD_XYZ_LANES; ++c) a.at[c] -= b.at[c];
    return a;
}

OSD_RULE osd_xyz osd_xyz_times(float s, osd_xyz a) {
    for (uint32_t c = 0; c < OSD_XYZ_LANES; ++c) a.at[c] *= s;
    return a;
}

#endif

OSD_RULE osd_xyz osd_xyz_zero(void) {
    const osd_xyz zero = {{0}};
    return zero;
}

/* sum + weight * value */
OSD_RULE osd_xyz osd_xyz_weigh(osd_xyz sum, float weight, osd_xyz value) {
    return osd_xyz_plus(sum, osd_xyz_times(weight, value));
}

/* Lanes past `length` repeat the last float. */
OSD_RULE osd_xyz osd_xyz_load(const float *from, uint32_t length) {
    osd_xyz loaded = osd_xyz_zero();
    OSD_UNROLL
    for (uint32_t c = 0; c < OSD_XYZ_LANES; ++c) loaded.at[c] = from[osd_min(c, length - 1)];
    return loaded;
}

#endif
