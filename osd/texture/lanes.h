/* A float for each of several blocks. The encoders never branch on a block's own data, so one source serves a SIMD
 * unit, with OSD_LANES blocks at a time, and a GPU's thread, with one. */
#ifndef OSD_TEXTURE_LANES_H
#define OSD_TEXTURE_LANES_H

#include "base/common.h"

#include <math.h>
#include <string.h>

#if defined(__CUDACC__) || !defined(__GNUC__)
#define OSD_LANES 1
#define OSD_LANE(lanes, i) (lanes)
typedef float osd_lanes;
typedef int32_t osd_words; /* also what a comparison gives */

OSD_RULE osd_lanes osd_select(osd_words mask, osd_lanes a, osd_lanes b) { return mask != 0 ? a : b; }
OSD_RULE osd_words osd_to_ints(osd_lanes a) { return (int32_t)a; }
OSD_RULE osd_lanes osd_to_floats(osd_words a) { return (float)a; }
OSD_RULE osd_lanes osd_lanes_min(osd_lanes a, osd_lanes b) { return fminf(a, b); }
OSD_RULE osd_lanes osd_lanes_max(osd_lanes a, osd_lanes b) { return fmaxf(a, b); }
OSD_RULE osd_lanes osd_lanes_sqrt(osd_lanes a) { return sqrtf(a); }
#else
#ifdef __AVX2__
#define OSD_LANES 8
#define OSD_X86(operation) __builtin_ia32_##operation##ps256
#else
#define OSD_LANES 4
#define OSD_X86(operation) __builtin_ia32_##operation##ps
#endif
#define OSD_LANE(lanes, i) ((lanes)[i])
typedef float osd_lanes __attribute__((vector_size(4 * OSD_LANES)));
typedef int32_t osd_words __attribute__((vector_size(4 * OSD_LANES)));

OSD_RULE osd_lanes osd_select(osd_words mask, osd_lanes a, osd_lanes b) {
    return (osd_lanes)((mask & (osd_words)a) | (~mask & (osd_words)b));
}
OSD_RULE osd_words osd_to_ints(osd_lanes a) { return __builtin_convertvector(a, osd_words); }
OSD_RULE osd_lanes osd_to_floats(osd_words a) { return __builtin_convertvector(a, osd_lanes); }
#ifdef __x86_64__
OSD_RULE osd_lanes osd_lanes_min(osd_lanes a, osd_lanes b) { return OSD_X86(min)(a, b); }
OSD_RULE osd_lanes osd_lanes_max(osd_lanes a, osd_lanes b) { return OSD_X86(max)(a, b); }
OSD_RULE osd_lanes osd_lanes_sqrt(osd_lanes a) { return OSD_X86(sqrt)(a); }
#else
OSD_RULE osd_lanes osd_lanes_min(osd_lanes a, osd_lanes b) { return osd_select(a < b, a, b); }
OSD_RULE osd_lanes osd_lanes_max(osd_lanes a, osd_lanes b) { return osd_select(a > b, a, b); }
OSD_RULE osd_lanes osd_lanes_sqrt(osd_lanes a) {
    for (uint32_t i = 0; i < OSD_LANES; ++i) a[i] = sqrtf(a[i]);
    return a;
}
#endif
#endif

#ifdef __CUDA_ARCH__
#define OSD_ROLLED _Pragma("unroll 1")
#else
#define OSD_ROLLED
#endif

/* Subtracting 0, unlike adding it, keeps the sign of -0, so the compiler can leave it out. */
OSD_RULE osd_lanes osd_splat(float value) {
    const osd_lanes zero = {0};
    return value - zero;
}

/* Of values from 0 to 2^23. From 2^23 up a float has no fraction, so adding that and rounding down drops it. */
OSD_RULE osd_lanes osd_floor(osd_lanes a) {
#ifdef __CUDA_ARCH__
    return __fadd_rd(a, 0x1p23f) - 0x1p23f; /* two additions are quicker than one conversion */
#else
    return osd_to_floats(osd_to_ints(a));
#endif
}

/* The same of a product, in one step on a GPU. */
OSD_RULE osd_lanes osd_floor_product(osd_lanes a, float b) {
#ifdef __CUDA_ARCH__
    return __fmaf_rd(a, b, 0x1p23f) - 0x1p23f;
#else
    return osd_floor(a * b);
#endif
}

/* On a GPU it is within two units in the last place, and several times quicker than an exact division. */
OSD_RULE osd_lanes osd_reciprocal(osd_lanes a) {
#ifdef __CUDA_ARCH__
    float out;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(out) : "f"(a));
    return out;
#else
    return 1.0f / a;
#endif
}

OSD_RULE osd_lanes osd_lanes_clamp(osd_lanes a, float most) {
    return osd_lanes_min(osd_lanes_max(a, osd_splat(0)), osd_splat(most));
}
/* `a` where the mask is set, and 0 elsewhere. */
OSD_RULE osd_lanes osd_masked(osd_words mask, osd_lanes a) { return osd_select(mask, a, osd_splat(0)); }

OSD_RULE bool osd_any(osd_words mask) {
    int32_t any = 0;
    for (uint32_t i = 0; i < OSD_LANES; ++i) any |= OSD_LANE(mask, i);
    return any != 0;
}

/* Each lane from its own row, of rows that are `stride` apart. */
OSD_RULE osd_lanes osd_lanes_gather(const osd_lanes *rows, int32_t stride, osd_words row) {
    osd_lanes out = {0};
    for (uint32_t i = 0; i < OSD_LANES; ++i) OSD_LANE(out, i) = OSD_LANE(rows[OSD_LANE(row, i) * (ptrdiff_t)stride], i);
    return out;
}

OSD_RULE osd_words osd_bits(osd_lanes a) {
    osd_words bits;
    memcpy(&bits, &a, sizeof bits);
    return bits;
}

/* Puts a number below `limit`, a power of two, in the last bits of a float, to follow it through a sort. The sign goes.
 */
OSD_RULE osd_lanes osd_tagged(osd_lanes a, int32_t tag, int32_t limit) {
    OSD_ASSERT(tag >= 0 && tag < limit);
    const osd_words bits = (osd_bits(a) & (INT32_MAX & -limit)) | tag;
    memcpy(&a, &bits, sizeof bits);
    return a;
}

enum { OSD_TEXELS = 16 };

/* A block's 4 by 4 texels, row by row. */
typedef struct osd_texels {
    osd_lanes of[4][OSD_TEXELS];   /* by channel, from 0 to 255 */
    osd_lanes weights[OSD_TEXELS]; /* 0 beyond the image's edge */
} osd_texels;

#endif
