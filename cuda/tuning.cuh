// Launch shapes.
#ifndef OSD_CUDA_TUNING_CUH
#define OSD_CUDA_TUNING_CUH

#include <stdint.h>

constexpr uint32_t level_threads = 256;
constexpr uint32_t plain_threads = 256;
constexpr uint32_t stencil_threads = 128;
constexpr uint32_t stencil_batch = 8;
constexpr uint32_t leap_threads = 128;
constexpr uint32_t leap_blocks = 8;
constexpr uint32_t leap_batch = 4;
constexpr uint32_t leap_points = 8;
constexpr uint32_t leap_weight_quads = 576;
constexpr bool leap_streams = true;

#endif
