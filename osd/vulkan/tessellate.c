#include "vulkan/tessellate.h"

#include "vulkan/shaders/tessellate.h"
#include "vulkan/tuning.h"

#include <string.h>

/* ---- Kernels ---- */

struct osd_tess_kernels {
    osd_vulkan_kernel note, unfold, probe, counts[OSD_COUNT_REPORT + 1], vertices, triangles;
};

/* With a word for the team's own use. */
static bool probe_fits(const osd_vulkan *v) {
    return sizeof(osd_probe) + sizeof(uint32_t) <= v->properties.limits.maxComputeSharedMemorySize;
}

static osd_status make_kernel(osd_vulkan *v, const osd_spirv *shader, uint32_t threads, size_t shared_bytes,
                              uint32_t kind, osd_vulkan_kernel *out, osd_error *error) {
    const osd_vulkan_variant variant = {shader, osd_vulkan_threads(v, threads),
                                        .settings = {osd_max((uint32_t)shared_bytes / 4, 1), kind}};
    return osd_vulkan_kernel_of(v, variant, out, error);
}

osd_status osd_vulkan_load_tessellation(osd_vulkan *v, osd_error *error) {
    if (v->tessellation != NULL) return OSD_OK;
    struct osd_tess_kernels k;
    const size_t offset_bytes = OSD_TESS_MOST_UNFOLDED_SIZE * sizeof(osd_four);
    OSD_TRY(make_kernel(v, &osd_note_spirv, OSD_NOTE_WORDS, 0, 0, &k.note, error));
    OSD_TRY(make_kernel(v, &osd_unfold_spirv, OSD_TESS_THREADS, offset_bytes, 0, &k.unfold, error));
    OSD_TRY(make_kernel(v, probe_fits(v) ? &osd_probe_spirv : &osd_probe_in_room_spirv, OSD_TESS_THREADS,
                        probe_fits(v) ? sizeof(osd_probe) : 0, 0, &k.probe, error));
    for (osd_count_pass kind = OSD_COUNT_BORDERS; kind <= OSD_COUNT_REPORT; ++kind) {
        const uint32_t threads = kind == OSD_COUNT_ALL ? OSD_TESS_COUNT_THREADS : OSD_TESS_THREADS;
        OSD_TRY(make_kernel(v, &osd_count_spirv, threads, threads * sizeof(uint64_t), kind, &k.counts[kind], error));
    }
    OSD_TRY(make_kernel(v, &osd_vertices_spirv, OSD_TESS_THREADS, 0, 0, &k.vertices, error));
    OSD_TRY(make_kernel(v, &osd_triangles_spirv, OSD_TESS_THREADS, 0, 0, &k.triangles, error));
    v->tessellation = OSD_COPY(&v->pool, struct osd_tess_kernels, &k, 1);
    return v->tessellation != NULL ? OSD_OK : OSD_NO_MEMORY(error);
}

/* ---- The room: the frame's job, then each workgroup's weights, and then each one's probe ---- */

enum { JOB_BYTES = 1024 };
_Static_assert(sizeof(osd_tess_job) + sizeof(uint32_t[OSD_NOTE_WORDS]) <= JOB_BYTES, "notes are written whole");

typedef struct room_layout {
    uint32_t widest, groups;          /* that may walk at once */
    size_t weight_bytes, probe_bytes; /* of all of them */
} room_layout;

static room_layout room_of(const osd_vulkan *v, const osd_tess_job *job) {
    const uint32_t widest = osd_max(job->shape.pieces.widest, job->texture.pieces.widest);
    const size_t weights = 2 * sizeof(float) * widest * osd_vulkan_threads(v, OSD_TESS_THREADS);
    const size_t probe = probe_fits(v) ? 0 : sizeof(osd_probe);
    const uint64_t most =
        v->most_allocation_bytes < OSD_TESS_ROOM_BYTES ? v->most_allocation_bytes : OSD_TESS_ROOM_BYTES;
    const uint32_t useful = osd_max(job->layout.patch_count, OSD_TESS_LEAST_GROUPS);
    const uint32_t groups = osd_max(osd_min((uint32_t)((most - JOB_BYTES) / (weights + probe)), useful), 1);
    return (room_layout){widest, groups, groups * weights, groups * probe};
}

size_t osd_vulkan_tessellation_room(const osd_vulkan *v, const osd_tess_job *job) {
    const room_layout room = room_of(v, job);
    return JOB_BYTES + room.weight_bytes + room.probe_bytes;
}

/* ---- Frames ---- */

static void record_job(osd_recorder *r, const osd_tess_job *job) {
    for (size_t done = 0; done < sizeof *job; done += sizeof(uint32_t[OSD_NOTE_WORDS])) {
        osd_note_job note = {.to = (uint32_t *)job->room + done / sizeof(uint32_t)};
        memcpy(note.words, (const char *)job + done, osd_min((uint32_t)(sizeof *job - done), sizeof note.words));
        osd_record_dispatch(r, r->vulkan->tessellation->note, &note.launch, sizeof note, 1, 1);
    }
}

/* At most `groups` workgroups go through the shares. Where loops are cut short, each takes only one in a dispatch. */
static void record_pass(osd_recorder *r, osd_vulkan_kernel kernel, osd_pass_job pass, uint32_t shares,
                        uint32_t groups) {
    pass.groups = osd_min(shares, groups);
    for (pass.first = 0; pass.first < shares; pass.first = pass.end) {
        pass.end = r->vulkan->cuts_loops ? osd_min(pass.first + pass.groups, shares) : shares;
        r->is_ordered = r->is_ordered && pass.first == 0; /* since they take turns in the room */
        osd_record_dispatch(r, kernel, &pass.launch, sizeof pass, pass.groups, 1);
    }
}

static void record_items(osd_recorder *r, osd_vulkan_kernel kernel, osd_pass_job pass, uint32_t items,
                         uint32_t groups) {
    record_pass(r, kernel, pass, osd_divide_up(items, kernel.threads), groups);
}

static void record_count(osd_recorder *r, osd_count_pass kind, osd_pass_job pass, uint32_t items) {
    r->is_ordered = false;
    record_items(r, r->vulkan->tessellation->counts[kind], pass, items, UINT32_MAX);
}

/* The counts never leave the device, so the last two passes have workgroups for all that the outputs could hold. */
void osd_record_tessellation(osd_recorder *r, const osd_tess_job *job) {
    const struct osd_tess_kernels *k = r->vulkan->tessellation;
    osd_unfold_job unfold = {.unfolding = job->shape.unfolding, job->shape.pieces.neighbours, job->shape.level};
    if (job->has_new_cage)
        osd_record_dispatch(r, k->unfold, &unfold.launch, sizeof unfold, unfold.unfolding.sum_count, 1);
    if (job->room == NULL) return; /* UVs are only unfolded */
    record_job(r, job);
    const room_layout room = room_of(r->vulkan, job);
    float *weights = job->room + JOB_BYTES / sizeof(float);
    const osd_pass_job pass = {.job = (const void *)job->room,
                               weights,
                               (void *)(weights + room.weight_bytes / sizeof(float)),
                               .widest = room.widest};
    if (job->chooses_rates) {
        r->is_ordered = false;
        record_pass(r, k->probe, pass, job->layout.patch_count, room.groups);
        record_count(r, OSD_COUNT_BORDERS, pass, job->layout.border_count);
    }
    if (!job->keeps_counts) record_count(r, OSD_COUNT_RANGES, pass, osd_tess_range_count(job));
    record_count(r, job->keeps_counts ? OSD_COUNT_REPORT : OSD_COUNT_ALL, pass, 1);
    r->is_ordered = r->is_ordered && job->keeps_counts;
    if (osd_tess_wants_triangles(job))
        record_items(r, k->triangles, pass, job->triangle_capacity, OSD_TESS_MOST_GROUPS);
    if (osd_tess_wants_vertices(job)) record_items(r, k->vertices, pass, job->vertex_capacity, room.groups);
}
