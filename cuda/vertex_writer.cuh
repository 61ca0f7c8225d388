// How a warp stores one vertex from each lane. A store that covers part of a 32-byte sector costs the cache several
// whole ones, so each layout goes out in the widest words that it allows. The whole warp makes each call, and a lane
// with nothing to store gives OSD_NONE.
#ifndef OSD_CUDA_VERTEX_WRITER_CUH
#define OSD_CUDA_VERTEX_WRITER_CUH

#include "launch.cuh"

constexpr uint32_t stage_quads = 2 * warp_size; // for each warp

// The two floats that go with a whole vertex. Asking early hides the wait.
static __device__ __forceinline__ float2 load_fixed(const osd_vertex_sinks &sinks, uint32_t vertex) {
    if (sinks.layout != OSD_WHOLE_VERTICES || vertex == OSD_NONE) return {};
    return read_once<float2>(sinks.fixed.from + size_t{vertex} * sinks.fixed.from_stride);
}

template <bool Streams = true>
static __device__ __forceinline__ void store_position(const osd_vertex_sinks &sinks, uint32_t vertex, const float *p,
                                                      float4 *stage) {
    store_together<3, Streams>(sinks.data.to, sinks.data.to_stride, vertex, p, &stage->x, sinks.data.length);
}

template <bool Streams = true>
static __device__ __forceinline__ void store_pairs(const osd_vertex_sinks &sinks, uint32_t vertex, const float *p,
                                                   const float *n, float4 *stage) {
    const float2 pairs[3] = {{p[0], p[1]}, {p[2], n[0]}, {n[1], n[2]}};
    store_together<3, Streams>(reinterpret_cast<float2 *>(sinks.data.to), sinks.data.to_stride / 2, vertex, pairs,
                               reinterpret_cast<float2 *>(stage));
}

static __device__ __forceinline__ void store_whole(const osd_vertex_sinks &sinks, uint32_t vertex, const float *p,
                                                   const float *n, float2 fixed, float4 *stage) {
    const float4 fours[2] = {{p[0], p[1], p[2], n[0]}, {n[1], n[2], fixed.x, fixed.y}};
    store_together<2>(reinterpret_cast<float4 *>(sinks.data.to), sinks.data.to_stride / 4, vertex, fours, stage);
}

// A position and a normal, in any layout that has no tangents.
template <bool Streams = true>
static __device__ __forceinline__ void store_shaded(const osd_vertex_sinks &sinks, uint32_t vertex, const float *p,
                                                    const float *n, float2 fixed, float4 *stage) {
    if (sinks.layout == OSD_WHOLE_VERTICES) return store_whole(sinks, vertex, p, n, fixed, stage);
    if (sinks.layout == OSD_SHADED_VERTICES) return store_pairs<Streams>(sinks, vertex, p, n, stage);
    store_position<Streams>(sinks, vertex, p, stage);
    store_together<3, Streams>(sinks.tangents.normals.data, sinks.tangents.normals.stride, vertex, n, &stage->x);
}

#endif
