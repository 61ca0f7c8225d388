// Level tables, copies, limit masks, edits and the index buffer. Neighbouring threads make neighbouring floats.
#version 460
#include "library.glsl"

#include "vulkan/shaders/refine.h"

layout(constant_id = 2) const uint KIND = 0; // an osd_rows_kind
layout(push_constant) uniform pushed { osd_rows_job job; };

void main() {
    const uint group = job.launch.first_group[0] + gl_WorkGroupID.x, rows = THREADS / job.span;
    const uint row = gl_LocalInvocationID.x / job.span, column = gl_LocalInvocationID.x - row * job.span;
    if (row >= rows) return;
    osd_shader_row(KIND, job, job.begin + group * rows + row,
                   (job.launch.first_group[1] + gl_WorkGroupID.y) * job.span + column);
    check_loops(job.launch.alarm);
}
