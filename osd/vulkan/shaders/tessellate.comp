// The passes of a frame of tessellation. The build compiles it once for each, with that pass's name defined.
#version 460

// The copies of a vertex are evaluated by different threads, and must get the same bits.
#define EXACT precise
#if defined(COUNT) || defined(PROBE_IN_ROOM)
#define SHARES_BUFFERS
#endif
#include "library.glsl"

#include "team.glsl"

#include "vulkan/shaders/tessellate.h"

#if defined(NOTE)
layout(push_constant) uniform pushed { osd_note_job note; };

void main() {
    if (osd_team_lane() < OSD_NOTE_WORDS) store_word(note.to + 4 * osd_team_lane(), note.words[osd_team_lane()]);
}
#elif defined(UNFOLD)
layout(push_constant) uniform pushed { osd_unfold_job job; };

void main() { osd_shader_unfold(job, job.launch.first_group[0] + gl_WorkGroupID.x, 0); }
#else
layout(constant_id = 3) const uint KIND = 0; // for COUNT, an osd_count_pass
layout(push_constant) uniform pushed { osd_pass_job pass; };

void main() {
    const uint group = pass.launch.first_group[0] + gl_WorkGroupID.x;
    for (uint share = pass.first + group; share < pass.end; share += pass.groups) {
        const uint item = share * THREADS + osd_team_lane();
#if defined(PROBE)
        osd_shader_probe_shared(pass, group, share, 0);
        osd_team_meet();
#elif defined(PROBE_IN_ROOM)
        osd_shader_probe_in_room(pass, group, share);
        osd_team_meet();
#elif defined(COUNT)
        osd_shader_count(KIND, pass.job, item);
#elif defined(VERTICES)
        if (!osd_shader_vertex(pass.job, item, osd_shader_weights(pass, group))) break;
#elif defined(TRIANGLES)
        if (!osd_shader_triangle(pass.job, item)) break;
#endif
    }
    check_loops(pass.launch.alarm);
}
#endif
