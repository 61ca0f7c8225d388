/* The tessellating shaders' way to kernels/tess_*.h. This is C, which translate/ turns into GLSL. */
#ifndef OSD_VULKAN_SHADERS_TESSELLATE_H
#define OSD_VULKAN_SHADERS_TESSELLATE_H

#include "kernels/tess_counts.h"
#include "kernels/tess_needs.h"
#include "kernels/tess_output.h"
#include "vulkan/shaders/jobs.h"

/* Marks a pointer that a shader gives as an offset into its workgroup's shared memory. */
#ifdef OSD_SHADER
#define OSD_SHARED __shared
#else
#define OSD_SHARED
#endif

/* ---- Unfolding ---- */

typedef struct osd_unfold_job {
    osd_launch launch;
    osd_tess_unfolding unfolding;
    const uint32_t *neighbours;
    osd_four *level;
} osd_unfold_job;

/* A team takes one piece, and each lane some of its controls. */
OSD_RULE void osd_shader_unfold(osd_unfold_job job, uint32_t piece, OSD_SHARED osd_four *offsets) {
    const osd_tess_sum sum = job.unfolding.sums[piece];
    osd_tess_surface surface;
    surface.pieces.neighbours = job.neighbours, surface.level = job.level;
    for (uint32_t i = osd_team_lane(); i < sum.size; i += osd_team_size())
        offsets[i] = osd_tess_offset(&surface, sum, i);
    osd_team_meet();
    for (uint32_t control = osd_team_lane(); control < sum.control_count; control += osd_team_size()) {
        const float *weights = job.unfolding.weights + sum.first_weight + control;
        osd_four made = {{0}};
        for (uint32_t i = 1; i < sum.size; ++i, weights += sum.control_count)
            made = osd_four_weigh(made, *weights, offsets[i]);
        job.level[sum.base + control] = made;
    }
}

/* ---- The frame's job ---- */

/* It is too large for push constants, so these bring it to the device's memory a part at a time. That keeps it within
 * the recording, where no later frame can overwrite it. */
enum { OSD_NOTE_WORDS = (OSD_PUSH_BYTES - 16 - 8) / 4 };

typedef struct osd_note_job {
    osd_launch launch;
    uint32_t *to;
    uint32_t words[OSD_NOTE_WORDS];
} osd_note_job;

/* A pass over the frame's job. A workgroup takes shares `first + its number`, and on in steps of `groups` up to `end`.
 * A share is a patch to probe, or else one item for each thread. */
typedef struct osd_pass_job {
    osd_launch launch;
    const osd_tess_job *job;
    float *weights;    /* for each thread's walks */
    osd_probe *probes; /* for each workgroup, where shared memory is too small */
    uint32_t first, groups, end;
    uint32_t widest; /* of any piece */
} osd_pass_job;

OSD_RULE osd_weights osd_shader_weights(osd_pass_job pass, uint32_t group) {
    const size_t half = (size_t)pass.widest * osd_team_size();
    float *first = pass.weights + 2 * half * group + osd_team_lane();
    const osd_weights w = {first, first + half, osd_team_size(), 0};
    return w;
}

/* ---- Rates ---- */

OSD_RULE void osd_shader_probe_shared(osd_pass_job pass, uint32_t group, uint32_t patch, OSD_SHARED osd_probe *probe) {
    osd_tess_find_patch_needs(pass.job, patch, probe, osd_shader_weights(pass, group));
}

OSD_RULE void osd_shader_probe_in_room(osd_pass_job pass, uint32_t group, uint32_t patch) {
    osd_tess_find_patch_needs(pass.job, patch, &pass.probes[group], osd_shader_weights(pass, group));
}

typedef enum osd_count_pass { OSD_COUNT_BORDERS, OSD_COUNT_RANGES, OSD_COUNT_ALL, OSD_COUNT_REPORT } osd_count_pass;

OSD_RULE void osd_shader_count(osd_count_pass kind, const osd_tess_job *job, uint32_t item) {
    if (kind == OSD_COUNT_BORDERS && item < job->layout.border_count) osd_tess_find_border_need(job, item);
    if (kind == OSD_COUNT_RANGES && item < osd_tess_range_count(job)) osd_tess_size_range(job, item, 1);
    if (kind == OSD_COUNT_ALL) osd_tess_count(job);
    if (kind == OSD_COUNT_REPORT && item == 0) osd_tess_report_counts(job);
}

/* ---- Outputs. Each is false once `item` is past the last that the frame has. ---- */

OSD_RULE void osd_shader_store_tangents(const osd_tess_job *job, uint32_t vertex, osd_tess_point point) {
    float normal[3];
    osd_unit_normal(point.du.at, point.dv.at, normal);
    osd_tess_store(job->normals, vertex, normal, 3);
    osd_tess_store(job->du, vertex, point.du.at, 3);
    osd_tess_store(job->dv, vertex, point.dv.at, 3);
}

/* A driver inlines every call, so the three evaluations that a vertex may need are turns of one loop. */
OSD_RULE bool osd_shader_vertex(const osd_tess_job *job, uint32_t item, osd_weights w) {
    enum { OWN, OWNER, UV };
    if (item >= job->state.counts->vertex_count) return false;
    const uint32_t range = osd_tess_search(job->state.vertex_starts, 0, osd_tess_range_count(job), item);
    const osd_tess_vertex at = osd_tess_locate(job, range, item);
    const bool shape = osd_tess_wants_shape(job);
    if (job->locations.data != NULL)
        *(osd_location *)((uint32_t *)job->locations.data + (size_t)item * job->locations.stride) = at.own;
    uint32_t turns =
        (uint32_t)shape << OWN | (uint32_t)(shape && at.is_copy) << OWNER | (uint32_t)(job->uvs.data != NULL) << UV;
    for (; turns != 0; turns &= turns - 1) {
        const uint32_t turn = (turns & 1 << OWN) != 0 ? OWN : (turns & 1 << OWNER) != 0 ? OWNER : UV;
        const bool tangents = turn == OWN && osd_tess_wants_tangents(job);
        const osd_tess_point point =
            osd_tess_evaluate(turn == UV ? &job->texture : &job->shape, turn == OWNER ? at.owner : at.own, tangents, w);
        if (tangents) osd_shader_store_tangents(job, item, point);
        if (turn != OWN || !at.is_copy)
            osd_tess_store(turn == UV ? job->uvs : job->positions, item, point.value.at, turn == UV ? 2 : 3);
    }
    return true;
}

OSD_RULE bool osd_shader_triangle(const osd_tess_job *job, uint32_t item) {
    if (item >= job->state.counts->index_count / 3) return false;
    const uint32_t *starts = job->state.triangle_starts;
    const uint32_t patch = osd_tess_search(starts, 0, job->layout.patch_count, item);
    uint32_t *indices = job->indices.data, *base_faces = job->base_faces.data;
    if (base_faces != NULL) base_faces[(size_t)item * job->base_faces.stride] = job->layout.patches[patch].base_face;
    if (indices == NULL) return true;
    const osd_tess_triangle made = osd_tess_patch_triangle(job, patch, item - starts[patch]);
    for (uint32_t i = 0; i < 3; ++i) indices[(size_t)item * job->indices.stride + i] = made.at[i];
    return true;
}

#endif
