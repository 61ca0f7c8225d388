// Brings a table into the GPU's cache, from which the last frame's output has pushed it. A thread loads one word of
// each sector.
#version 460
#include "library.glsl"

#include "vulkan/shaders/refine.h"

layout(buffer_reference, buffer_reference_align = 4) volatile readonly buffer kept_load { uint value; };
layout(push_constant) uniform pushed { osd_prefetch_job job; };

void main() {
    const uint sector = (job.launch.first_group[0] + gl_WorkGroupID.x) * THREADS + gl_LocalInvocationID.x;
    uint bits = 0;
    [[unroll]] for (uint i = 0; i < OSD_PREFETCH_TABLES; ++i)
        if (sector < job.sector_counts[i]) bits |= kept_load(job.tables[i] + OSD_SECTOR_BYTES * sector).value;
    if ((bits & job.zero) != 0) store_word(job.launch.alarm, 1); // which never happens, but no compiler can know
}
