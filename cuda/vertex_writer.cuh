// How a warp stores one vertex from each lane. A store that covers part of a 32-byte sector costs the cache several
// whole ones, so each layout goes out in the widest words that it allows.
#ifndef OSD_CUDA_VERTEX_WRITER_CUH
#define OSD_CUDA_VERTEX_WRITER_CUH

#include "launch.cuh"

struct grid_launch {
    osd_grid_job job;
    osd_vertex_layout layout;

    explicit grid_launch(const osd_grid_job &j)
        : job(j), layout(osd_vertex_layout_of(&j.data, &j.tangents, &j.fixed)) {}
};

constexpr uint32_t stage_quads = 2 * warp_size; // for each warp

// For the rare layouts of tangents: out of line, and with no help from the rest of the warp.
static __device__ __noinline__ void store_lone_vertex(const osd_grid_job &job, uint32_t vertex, osd_grid_vertex v,
                                                      osd_tangent_rotation rotation, bool turns) {
    osd_sink_store({job.data.to, job.data.to_stride}, vertex, v.position.at);
    if (turns) osd_grid_turn_tangents(job.grids.face_size, rotation, &v);
    osd_store_tangents(&job.tangents, vertex, v.du.at, v.dv.at);
}

// The two floats that go with a whole vertex. Asking early hides the wait.
static __device__ __forceinline__ float2 load_fixed(const grid_launch &launch, uint32_t vertex) {
    if (launch.layout != OSD_WHOLE_VERTICES || vertex == OSD_NONE) return {};
    return read_once<float2>(launch.job.fixed.from + size_t{vertex} * launch.job.fixed.from_stride);
}

// The whole warp calls it, and a lane with nothing to store gives OSD_NONE. With `Turns`, `rotation` gives the one
// that takes the tangents to the axes of the vertex's location.
template <bool Turns, typename Rotation>
static __device__ __forceinline__ void store_vertex(const grid_launch &launch, uint32_t vertex,
                                                    const osd_grid_vertex &v, float2 fixed, Rotation rotation,
                                                    float4 *stage) {
    const osd_transfer &data = launch.job.data;
    const float *p = v.position.at;
    if (launch.layout == OSD_BARE_VERTICES)
        return store_together<3>(data.to, data.to_stride, vertex, p, &stage->x, data.length);
    if (launch.layout == OSD_OTHER_VERTICES) {
        if (vertex != OSD_NONE) store_lone_vertex(launch.job, vertex, v, rotation(), Turns);
        return;
    }
    float n[3];
    osd_unit_normal(v.du.at, v.dv.at, n);
    if (launch.layout == OSD_WHOLE_VERTICES) {
        const float4 fours[2] = {{p[0], p[1], p[2], n[0]}, {n[1], n[2], fixed.x, fixed.y}};
        return store_together<2>(reinterpret_cast<float4 *>(data.to), data.to_stride / 4, vertex, fours, stage);
    }
    const float2 pairs[3] = {{p[0], p[1]}, {p[2], n[0]}, {n[1], n[2]}};
    store_together<3>(reinterpret_cast<float2 *>(data.to), data.to_stride / 2, vertex, pairs,
                      reinterpret_cast<float2 *>(stage));
}

#endif
