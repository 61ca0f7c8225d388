// Launch shapes, chosen on an H100. Figures are multiples of the write floor on Bigguy 6 and ArmorGuy 5. A `_threads`
// is a block's size, a `_blocks` the number that one processor should hold, which caps the registers, and a quad is
// four floats.
#ifndef OSD_CUDA_TUNING_CUH
#define OSD_CUDA_TUNING_CUH

#include <stdint.h>

// What one processor can hold, in the architecture being compiled.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
constexpr uint32_t resident_threads = 1024;
#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ != 800 && __CUDA_ARCH__ != 900 && __CUDA_ARCH__ != 1000
constexpr uint32_t resident_threads = 1536;
#else
constexpr uint32_t resident_threads = 2048;
#endif

constexpr uint32_t blocks_that_fit(uint32_t wanted, uint32_t threads) {
    return wanted * threads <= resident_threads ? wanted : resident_threads / threads;
}

constexpr uint32_t level_threads = 128;          // 256 is the same; filling 3/4 of a processor is 2% slower
constexpr uint32_t level_pole_valence = 24;      // above it, a warp shares the ring
constexpr uint32_t level_ring_unroll = 2;        // 1 is 4% slower for Loop, and 4 is 1% slower for all
constexpr uint32_t level_cached_edges = 1500000; // a larger level would only push its parent out of the cache
constexpr uint32_t plain_threads = 256;
constexpr uint32_t stencil_threads = 128;    // 64 is the same
constexpr uint32_t stencil_batch = 8;        // terms loaded together; 16 is the same
constexpr uint32_t leap_threads = 256;       // with 8 points, 1.33 and 1.57; 128 gives 1.41 and 1.66, 512 1.28 and 1.61
constexpr uint32_t leap_blocks = 4;          // on a processor; 5 spills registers, and gives 1.43 and 1.65
constexpr uint32_t leap_batch = 3;           // neighbours that a thread loads together; 2 is the same
constexpr uint32_t leap_points = 4;          // matrix rows that a thread sums together: 1.30 and 1.49; 8 spills
constexpr uint32_t leap_weight_quads = 1440; // in shared memory: 274 points of 20 terms fit at once
// In the stable order. ArmorGuy runs 56 M instructions and issues on half the cycles. Weights are staged in shared
// memory: reading them in place is 1% faster there, but 4% slower for Loop.
constexpr uint32_t stable_threads = 256;       // 128 is 10% slower
constexpr uint32_t stable_blocks = 4;          // 3 is 4% slower on ArmorGuy
constexpr uint32_t stable_points = 8;          // 4 is 5% slower
constexpr uint32_t stable_batch = 1;           // a part has as many phases as neighbours
constexpr uint32_t stable_weight_quads = 1100; // the most that leaves room for four blocks
// For leaps of two levels, on the dense cage and the crowd. Tiles are not prefetched, which would gain 3% on a crowd
// with poles and lose as much on the dense cage.
constexpr uint32_t shallow_threads = 96; // 2.5 and 2.9; 480 gives 2.8 and 3.3
constexpr uint32_t shallow_blocks = 10;  // 13 spills, and gives 2.7 and 3.1
constexpr uint32_t shallow_unroll = 2;
constexpr uint32_t staged_normal_blocks = 7; // as many as shared memory holds
// With normals.
constexpr uint32_t normal_threads = 384; // 1.36 and 2.00; 256 in 3 blocks gives 1.45 and 1.96
constexpr uint32_t normal_blocks = 2;
constexpr uint32_t normal_unroll = 16;         // points of a line; 1 is 5% slower
constexpr uint32_t whole_unroll = 2;           // the same for whole vertices; 16 spills, and is 3% slower
constexpr uint32_t normal_points = 3;          // 2 is 2% slower on ArmorGuy
constexpr uint32_t normal_weight_quads = 5200; // if the device has room; 1440 is 7% slower on ArmorGuy
// The transpose.
constexpr uint32_t partial_threads = 256;
constexpr uint32_t partial_blocks = blocks_that_fit(6, partial_threads);
constexpr uint32_t partial_points = 2592; // whose gradients a block holds in shared memory
constexpr uint32_t partial_unroll = 4;    // points of a face
constexpr uint32_t sum_batch = 8;         // terms loaded together
constexpr uint32_t sum_least_terms = 4;   // for each of the lanes that share a row
// By grids.
constexpr uint32_t star_blocks = 4;     // where so many fit
constexpr uint32_t strip_threads = 128; // 256 is the same
constexpr uint32_t strip_points = 256;  // of the last level, in a block; 128 is the same
constexpr uint32_t face_threads = 64;   // at least; 32 is the same
constexpr uint32_t face_steps = 8;      // rows of cells that a group climbs; 16 is 10% slower for positions
constexpr uint32_t plain_face_threads = 1024, masked_face_threads = 512; // on a processor
// Anywhere on Bigguy, in billions of points a second.
constexpr uint32_t sample_threads = 128;
constexpr uint32_t sample_blocks = 6;       // 3.7; 4 gives 3.4, and 8 gives 2.9
constexpr uint32_t sample_rounds = 8;       // locations for each thread; 4 gives 3.0, and 16 gives 3.6
constexpr uint32_t sample_least_grid = 792; // blocks that fill the GPU once; a small batch takes fewer rounds instead

#endif
