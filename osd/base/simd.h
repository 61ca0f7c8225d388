/* One source, compiled for each instruction set. The baseline is the compiler's own: SSE2 on x86-64, NEON on Arm64. */
#ifndef OSD_BASE_SIMD_H
#define OSD_BASE_SIMD_H

#include "base/common.h"

#include <osd/services.h>

/* Before a loop of a few independent lanes. GCC would otherwise unroll it first, and then fail to vectorise it. */
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#define OSD_SIMD _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#define OSD_SIMD_WHOLE                                                                                                 \
    _Pragma("GCC ivdep") /* for more lanes than GCC unrolls first, so that it can do so afterwards                     \
                          */
#else
#define OSD_SIMD
#define OSD_SIMD_WHOLE
#endif

#ifdef __GNUC__
#define OSD_FLATTEN __attribute__((flatten)) /* inlines all that a function calls */
#define OSD_PREFETCH(address) __builtin_prefetch(address)
#else
#define OSD_FLATTEN
#define OSD_PREFETCH(address) ((void)(address))
#endif

#define OSD_SIMD_TASK(name, body, attributes)                                                                          \
    attributes static void name(void *job, uint32_t begin, uint32_t end) { body(job, begin, end); }

/* Defines `tasks`, by osd_simd, from an inline function. MinGW's GCC does not align the stack for wide vectors. */
#if defined(__GNUC__) && defined(__x86_64__) && !defined(_WIN32) && !defined(__CUDACC__)
#define OSD_HAS_AVX
#define OSD_SIMD_TASKS(tasks, body)                                                                                    \
    OSD_SIMD_TASK(tasks##_baseline, body, __attribute__((flatten)))                                                    \
    OSD_SIMD_TASK(tasks##_avx2, body, __attribute__((flatten, target("avx2"))))                                        \
    OSD_SIMD_TASK(tasks##_avx512, body, __attribute__((flatten, target("avx512f"))))                                   \
    static const osd_task tasks[] = {NULL, tasks##_baseline, tasks##_avx2, tasks##_avx512};
#else
#define OSD_SIMD_TASKS(tasks, body)                                                                                    \
    OSD_SIMD_TASK(tasks##_baseline, body, )                                                                            \
    static const osd_task tasks[] = {NULL, tasks##_baseline};
#endif

static inline osd_simd osd_simd_best(void) {
#ifdef OSD_HAS_AVX
    if (__builtin_cpu_supports("avx512f")) return OSD_SIMD_AVX512;
    if (__builtin_cpu_supports("avx2")) return OSD_SIMD_AVX2;
#endif
    return OSD_SIMD_BASELINE;
}

#endif
