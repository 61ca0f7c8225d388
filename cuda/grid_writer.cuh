// How the passes of grids store their vertices.
#ifndef OSD_CUDA_GRID_WRITER_CUH
#define OSD_CUDA_GRID_WRITER_CUH

#include "vertex_writer.cuh"

struct grid_launch {
    osd_grid_job job;
    osd_vertex_sinks sinks;

    explicit grid_launch(const osd_grid_job &j) : job(j), sinks(osd_vertex_sinks_of(j.data, j.tangents, j.fixed)) {}
};

// For tangents, which are seldom wanted: out of line, and with no help from the rest of the warp.
static __device__ __noinline__ void store_lone_vertex(const osd_grid_job &job, uint32_t vertex, osd_grid_vertex v,
                                                      osd_tangent_rotation rotation, bool turns) {
    osd_sink_store({job.data.to, job.data.to_stride}, vertex, v.position.at);
    if (turns) osd_grid_turn_tangents(job.grids.face_size, rotation, &v);
    osd_store_tangents(&job.tangents, vertex, v.du.at, v.dv.at);
}

// The whole warp calls it. With `Turns`, `rotation` gives the one that takes the tangents to the axes of the vertex's
// location.
template <bool Turns, typename Rotation>
static __device__ __forceinline__ void store_vertex(const grid_launch &launch, uint32_t vertex,
                                                    const osd_grid_vertex &v, float2 fixed, Rotation rotation,
                                                    float4 *stage) {
    if (launch.sinks.layout == OSD_BARE_VERTICES) return store_position(launch.sinks, vertex, v.position.at, stage);
    if (launch.sinks.layout == OSD_WITH_TANGENTS) {
        if (vertex != OSD_NONE) store_lone_vertex(launch.job, vertex, v, rotation(), Turns);
        return;
    }
    float normal[3];
    osd_unit_normal(v.du.at, v.dv.at, normal);
    store_shaded(launch.sinks, vertex, v.position.at, normal, fixed, stage);
}

#endif
