// The stencils before a leap. A thread sums COLUMNS floats of one row. The job is small, so its time is the length of
// the chain of loads, which batches shorten.
#version 460
#include "library.glsl"

#include "floats.glsl"

#include "vulkan/shaders/refine.h"

layout(constant_id = 2) const uint COLUMNS = 3;
layout(constant_id = 3) const uint BATCH = 8;
layout(push_constant) uniform pushed { osd_stencil_job job; };

void main() {
    const uint row = (job.launch.first_group[0] + gl_WorkGroupID.x) * THREADS + gl_LocalInvocationID.x;
    if (row >= job.stencils.row_count) return;
    const uint start = index_at(job.stencils.slices, row / OSD_SLICE_ROWS);
    const uint count = index_at(job.stencils.slices, row / OSD_SLICE_ROWS + 1) - start;
    const uint64_t terms = job.stencils.terms + 8ul * (uint64_t(start) * OSD_SLICE_ROWS + row % OSD_SLICE_ROWS);
    uint components[COLUMNS]; // past the data's end a column repeats the last, and stores the same bits
    float origins[COLUMNS], sums[COLUMNS];
    [[unroll]] for (uint c = 0; c < COLUMNS; ++c) {
        components[c] = min((job.launch.first_group[1] + gl_WorkGroupID.y) * COLUMNS + c, job.data.length_ - 1);
        origins[c] = sums[c] = 0;
    }
    [[dont_unroll]] for (uint first = 0; first < count; first += BATCH) {
        uvec2 batch[BATCH]; // each an osd_term. Past the end, the origin's adds nothing.
        [[unroll]] for (uint k = 0; k < BATCH; ++k)
            batch[k] = pair_in(terms + (first + k < count ? 8 * OSD_SLICE_ROWS * (first + k) : 0)).value;
        [[unroll]] for (uint k = 0; k < BATCH; ++k)
            [[unroll]] for (uint c = 0; c < COLUMNS; ++c) {
                const float value = component_of(job.data.from, job.data.from_stride, batch[k].x, components[c]);
                if (k == 0 && first == 0) origins[c] = value;
                sums[c] += uintBitsToFloat(batch[k].y) * (value - origins[c]);
            }
    }
    [[unroll]] for (uint c = 0; c < COLUMNS; ++c)
        float_out(address_of(job.data.to, job.data.to_stride, row, components[c])).value = origins[c] + sums[c];
    check_loops(job.launch.alarm);
}
