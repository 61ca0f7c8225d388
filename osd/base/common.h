/* Small helpers that every layer uses, on the host and in kernels. */
#ifndef OSD_BASE_COMMON_H
#define OSD_BASE_COMMON_H

#include <osd/osd.h>
#include <stdbool.h>

/* A function that the CPU and the CUDA kernels share. A constant one can also choose a template, and a rare one
 * is kept out of line. */
#ifdef __CUDACC__
#define OSD_RULE static inline __host__ __device__
#define OSD_CONSTANT_RULE static constexpr __host__ __device__
#define OSD_RARE_RULE [[maybe_unused]] static __noinline__ __host__ __device__
#else
#define OSD_RULE static inline
#define OSD_CONSTANT_RULE static inline
#define OSD_RARE_RULE static inline
#endif

#ifdef __CUDA_ARCH__
#define OSD_UNROLL _Pragma("unroll")
#define OSD_KEEP_LOOP _Pragma("unroll 1") /* for one that seldom goes round twice */
#else
#define OSD_UNROLL
#define OSD_KEEP_LOOP
#endif

#ifdef __GNUC__
#define OSD_INLINE static inline __attribute__((always_inline))
#else
#define OSD_INLINE static __forceinline
#endif

#if defined(__MINGW32__)
#define OSD_PRINTF(string, first) __attribute__((format(gnu_printf, string, first)))
#elif defined(__GNUC__)
#define OSD_PRINTF(string, first) __attribute__((format(printf, string, first)))
#else
#define OSD_PRINTF(string, first)
#endif

/* An invariant of our own code, which no input can break. Debug and sanitizer builds check it on the host; a release
 * build only compiles it. */
#if defined(OSD_CHECKS) && !defined(__CUDACC__)
#include <stdio.h>
#include <stdlib.h>
#define OSD_ASSERT(condition)                                                                                          \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s is false\n", __FILE__, __LINE__, #condition), abort()))
#else
#define OSD_ASSERT(condition) ((void)sizeof(condition))
#endif

#define OSD_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Returns from the calling function unless `call` succeeds. */
#define OSD_TRY(call)                                                                                                  \
    do {                                                                                                               \
        const osd_status tried = (call);                                                                               \
        if (tried != OSD_OK) return tried;                                                                             \
    } while (0)

OSD_RULE uint32_t osd_min(uint32_t a, uint32_t b) { return a < b ? a : b; }
OSD_RULE uint32_t osd_max(uint32_t a, uint32_t b) { return a > b ? a : b; }
OSD_RULE uint32_t osd_divide_up(uint32_t a, uint32_t b) { return (a + b - 1) / b; }

#endif
