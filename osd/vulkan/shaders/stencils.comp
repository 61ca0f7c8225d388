// The stencils before a leap. The job is small, so its time is the length of the chain of loads. To keep that short, a
// workgroup takes one slice of rows, and several threads share each row's terms.
#version 460
#include "library.glsl"

#include "floats.glsl"

#include "vulkan/shaders/refine.h"

layout(constant_id = 2) const uint COLUMNS = 3;
layout(constant_id = 3) const uint BATCH = 4; // terms that a thread loads together
layout(push_constant) uniform pushed { osd_stencil_job job; };

const uint PARTS = THREADS / OSD_SLICE_ROWS;
shared vec4 partial_sums[THREADS];

void main() {
    const uint slice = job.launch.first_group[0] + gl_WorkGroupID.x, thread = gl_LocalInvocationID.x;
    const uint lane = thread % OSD_SLICE_ROWS, part = thread / OSD_SLICE_ROWS, row = slice * OSD_SLICE_ROWS + lane;
    const uint start = index_at(job.stencils.slices, slice), count = index_at(job.stencils.slices, slice + 1) - start;
    const uint64_t terms = job.stencils.terms + 8ul * (uint64_t(start) * OSD_SLICE_ROWS + lane);
    const bool is_real = row < job.stencils.row_count;
    uint components[COLUMNS]; // past the data's end a column repeats the last, and stores the same bits
    [[unroll]] for (uint c = 0; c < COLUMNS; ++c)
        components[c] = min((job.launch.first_group[1] + gl_WorkGroupID.y) * COLUMNS + c, job.data.length_ - 1);
    vec4 origin = vec4(0), sum = vec4(0);
    [[dont_unroll]] for (uint first = part; is_real && first < count; first += BATCH * PARTS) {
        const uint centre = index_at(terms, 0);
        uvec2 batch[BATCH]; // each an osd_term. Past the end, the origin's adds nothing.
        [[unroll]] for (uint k = 0, term = first; k < BATCH; ++k, term += PARTS)
            batch[k] = pair_in(terms + (term < count ? 8 * OSD_SLICE_ROWS * term : 0)).value;
        [[unroll]] for (uint c = 0; c < COLUMNS; ++c) {
            origin[c] = component_of(job.data.from, job.data.from_stride, centre, components[c]);
            [[unroll]] for (uint k = 0; k < BATCH; ++k) {
                const float value = component_of(job.data.from, job.data.from_stride, batch[k].x, components[c]);
                sum[c] += uintBitsToFloat(batch[k].y) * (value - origin[c]);
            }
        }
    }
    partial_sums[thread] = sum;
    check_loops(job.launch.alarm);
    barrier();
    if (part != 0 || !is_real) return;
    [[unroll]] for (uint other = 1; other < PARTS; ++other) sum += partial_sums[other * OSD_SLICE_ROWS + lane];
    [[unroll]] for (uint c = 0; c < COLUMNS; ++c)
        float_out(address_of(job.data.to, job.data.to_stride, row, components[c])).value = origin[c] + sum[c];
}
