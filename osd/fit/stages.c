/* The schedule of ICP. Its numbers are tuned: more samples, iterations and candidates miss the right pose less
 * often, and take longer. Cutoffs and distances are in the source's radii. */
#include "fit/stages.h"

#include "fit/starts.h"

enum { INITIAL_STARTS = 4 }; /* copies of the initial pose, with cutoffs of 0.15, 0.3, 0.6 and 1.2 */

/* One run of ICP, with up to this many samples and iterations. osd_icp explains the fields that it shares. */
typedef struct stage {
    const osd_target_cloud *cloud;
    uint32_t sample_count, iterations;
    float least_cutoff, shrink, damping;
    bool scales, is_last;
    uint32_t *bins; /* not NULL: also make the histogram of distances at the end */
    float done;     /* the fraction of the call that it ends at */
} stage;

static osd_icp start_stage(const osd_pairing *p, const stage *s, const osd_arena *arena, osd_pose *poses,
                           uint32_t count) {
    osd_icp icp = {.target = s->cloud->index,
                   .normals = s->cloud->normals,
                   .disc_radius = 1.5f * s->cloud->spacing,
                   .samples = p->samples,
                   .sample_count = osd_min(s->sample_count, p->sample_count),
                   .pose_count = count,
                   .to_points = s->is_last && p->desc.metric == OSD_METRIC_POINT,
                   .scales = s->scales,
                   .adapts = s->is_last,
                   .least_cutoff = s->least_cutoff,
                   .shrink = s->shrink,
                   .damping = s->damping};
    for (uint32_t i = 0; i < count; ++i) poses[i].converged = 0;
    icp.chunk_size = osd_max(256, icp.sample_count / 256);
    icp.chunk_count = osd_divide_up(icp.sample_count, icp.chunk_size);
    icp.poses = OSD_TAKE_COPY(arena, osd_pose, poses, count);
    icp.matches = OSD_TAKE(arena, uint32_t, (uint64_t)count * icp.sample_count);
    icp.chunk_sums = OSD_TAKE(arena, float, (uint64_t)count *icp.chunk_count *OSD_SUMS);
    icp.finished = OSD_TAKE(arena, uint32_t, count);
    OSD_RUN(arena->workspace, fill, icp.matches, 0xFF, sizeof(uint32_t) * count * icp.sample_count);
    OSD_RUN(arena->workspace, fill, icp.finished, 0, sizeof(uint32_t) * count);
    return icp;
}

/* The poses come back to the host only every few iterations, to see whether all have converged. */
static void run_stage(const osd_pairing *p, const stage *s, osd_pose *poses, uint32_t count) {
    enum { ITERATIONS_AT_A_TIME = 8 };
    osd_workspace *w = p->arena.workspace;
    const osd_arena arena = {w};
    osd_icp icp = start_stage(p, s, &arena, poses, count);
    bool moving = true;
    for (uint32_t done = 1; moving && done <= s->iterations; ++done) {
        OSD_RUN(w, iterate, &icp);
        if (done != s->iterations && (!s->is_last || done % ITERATIONS_AT_A_TIME != 0)) continue;
        OSD_RUN(w, download, poses, icp.poses, count * sizeof *poses);
        moving = false;
        for (uint32_t i = 0; i < count; ++i) moving = moving || (poses[i].converged == 0 && w->status == OSD_OK);
    }
    if (s->bins != NULL) {
        icp.bins = OSD_TAKE_COPY(&arena, uint32_t, s->bins, OSD_DISTANCE_BINS);
        OSD_RUN(w, iterate, &icp);
        OSD_RUN(w, download, poses, icp.poses, sizeof *poses);
        OSD_RUN(w, download, s->bins, icp.bins, OSD_DISTANCE_BINS * sizeof *s->bins);
    }
    osd_arena_free(&arena);
    osd_work_at(w, s->done);
}

/* Where shapes truly overlap, the count of distances up to some width stops growing as that width grows. Where they
 * only cross or touch, it keeps on. So this looks for a width, under 0.13, that holds 80% of what four times that
 * width holds. The wider it is, the more of the source must lie within it: from a fifth, up to 80% at a width of
 * 0.05. Widths far below the points' spacing show nothing. */
static bool shows_overlap(const uint32_t bins[OSD_DISTANCE_BINS], float spacing) {
    enum { FOUR_TIMES = 4 }; /* bins, at two to an octave */
    float within[OSD_DISTANCE_BINS];
    for (uint32_t i = 0; i < OSD_DISTANCE_BINS; ++i) within[i] = (i != 0 ? within[i - 1] : 0) + (float)bins[i];
    for (uint32_t i = 0; osd_bin_end(i) < 0.13f; ++i) {
        const float width = osd_bin_end(i), share = within[i] / within[OSD_DISTANCE_BINS - 1];
        const float needed = osd_greater(0.2f, osd_lesser(0.2f + 12 * width, 0.8f));
        if (width > 0.1f * osd_lesser(spacing, 0.1f) && share > needed && within[i] > 0.8f * within[i + FOUR_TIMES])
            return true;
    }
    return false;
}

typedef struct finalist {
    osd_pose pose;
    float spacing; /* of the target's points, in the source's units */
    uint32_t bins[OSD_DISTANCE_BINS];
} finalist;

static finalist run_last_stage(const osd_pairing *p, osd_pose pose, float done) {
    finalist f = {pose, p->fine.spacing / pose.scale, {0}};
    f.pose.cutoff = osd_greater(0.2f, 2 * f.spacing);
    run_stage(p,
              &(stage){&p->fine, UINT32_MAX, p->desc.metric == OSD_METRIC_POINT ? 400 : 64, 2 * f.spacing, 0.4f, 1e-4f,
                       p->desc.scale != 0, true, f.bins, done},
              &f.pose, 1);
    return f;
}

/* With all the samples, a small feature can tell two poses apart that the first rounds could not. */
static bool is_as_good(const osd_pairing *p, const finalist *a, const finalist *b) {
    return a->pose.score >= b->pose.score - osd_score_chance(b->pose.score, p->sample_count) &&
           a->pose.rms <= 1.15f * b->pose.rms + 0.01f * b->spacing;
}

/* Three rounds: every pose with 128 samples, the finalists with 512, and the winner with all of them against the
 * fine cloud. The damping falls as the poses come closer. The scale is held at first, until the rotation is about
 * right. Of the poses that tie in a round, the nearest to the initial one goes on too, and it wins a tie in the last.
 */
static osd_icp_outcome refine(const osd_pairing *p, osd_pose *poses, uint32_t count, uint32_t finalists, float done) {
    const bool scales = p->desc.scale != 0;
    run_stage(p, &(stage){&p->coarse, 128, scales ? 5 : 10, 0.15f, 0.8f, 0.02f, false, .done = 0.3f * done}, poses,
              count);
    if (scales) run_stage(p, &(stage){&p->coarse, 128, 8, 0.15f, 0.8f, 0.02f, true, .done = 0.4f * done}, poses, count);
    osd_pose nearest = osd_poses_nearest_tie(poses, count, 128, &p->initial);
    count = osd_poses_choose(poses, count, finalists, &p->initial);
    bool is_chosen = false;
    for (uint32_t i = 0; i < count; ++i) is_chosen = is_chosen || osd_poses_apart(&poses[i], &nearest) < OSD_SAME_POSE;
    if (!is_chosen) poses[count++] = nearest; /* it was one of those left out, so there is room */
    run_stage(p, &(stage){&p->coarse, 512, 10, 0.04f, 0.75f, 2e-3f, scales, .done = 0.6f * done}, poses, count);
    nearest = osd_poses_nearest_tie(poses, count, 512, &p->initial);
    count = osd_poses_choose(poses, count, 2, &p->initial);
    const float score = poses[0].score, lead = count == 2 ? score - poses[1].score : 1;
    finalist best = run_last_stage(p, poses[0], done);
    if (osd_poses_apart(&nearest, &poses[0]) >= OSD_SAME_POSE) {
        const finalist other = run_last_stage(p, nearest, done);
        if (is_as_good(p, &other, &best)) best = other;
    }
    const float spacing = best.spacing;
    poses[0] = best.pose;
    /* A fit that is looser than the points' spacing is common between unrelated smooth parts, so it must stand out.
     * The root is the source's own spacing, for an area of 6: about half of a unit sphere's. */
    const bool tight = poses[0].rms < 0.75f * osd_greater(spacing, sqrtf(6 / (float)p->source.points.count));
    const bool doubtful = !tight && !p->initial_only && lead < 0.25f * score;
    const bool is_part = poses[0].scale < 0.75f || poses[0].overlap < 0.9f;
    return (osd_icp_outcome){poses[0], shows_overlap(best.bins, spacing) && !(doubtful && is_part), tight,
                             lead < osd_score_chance(score, 512) || poses[0].least_pivot < 0.01f};
}

/* The initial pose is tried with several cutoffs, since a wide one drags off a scan that overlaps only a little.
 * Each of the even rotations then puts the source's centre on the target's or, in a wide search, on each of `places`
 * of its points. */
static osd_icp_outcome search(osd_pairing *p, uint32_t places, float done) {
    osd_workspace *w = p->arena.workspace;
    const uint32_t count = INITIAL_STARTS + (p->initial_only ? 0 : OSD_ROTATIONS * osd_max(places, 1));
    osd_pose *poses = OSD_NEW(&p->pool, osd_pose, count);
    if (poses == NULL && w->status == OSD_OK) w->status = OSD_NO_MEMORY(w->error);
    if (poses == NULL || w->status != OSD_OK) return (osd_icp_outcome){0};
    osd_quaternion rotations[OSD_ROTATIONS];
    osd_even_rotations(rotations);
    osd_golden_order golden = osd_golden_order_of(p->target.points.count);
    osd_pose start = {.scale = p->desc.scale != 0 ? 1 : p->initial.scale, .cutoff = places != 0 ? 0.6f : 1};
    start.first_scale = start.scale;
    for (uint32_t i = 0; i < INITIAL_STARTS; ++i) {
        poses[i] = p->initial;
        poses[i].cutoff = 0.15f * (float)(1u << i);
    }
    for (uint32_t i = 0; INITIAL_STARTS + i < count; ++i) {
        if (places != 0 && i % OSD_ROTATIONS == 0)
            start.translation = osd_times(
                1 / p->target.extent.radius,
                osd_minus(osd_point_at(&p->target.points, osd_golden_order_next(&golden)), p->target.extent.centre));
        start.rotation = rotations[i % OSD_ROTATIONS];
        poses[INITIAL_STARTS + i] = start;
    }
    return refine(p, poses, count, places != 0 ? 48 : 6, done);
}

/* Matching the centres is enough for shapes that mostly cover each other. Otherwise a wide search follows, with 24
 * places for each source's worth of the target's area, up to 192. */
osd_icp_outcome osd_stages_run(osd_pairing *p) {
    const float larger =
        p->desc.scale != 0 ? 1 : osd_clamp(1 / (p->initial.scale * p->initial.scale), 1, 64); /* in area */
    osd_pairing_upload(p, larger);
    const osd_icp_outcome first = search(p, 0, 0.5f);
    if (p->initial_only || (first.overlaps && first.tight && first.pose.overlap > 0.6f && larger < 2)) return first;
    const osd_icp_outcome second = search(p, (uint32_t)osd_lesser(24 * larger, 192), 1);
    return second.overlaps && (second.tight || !first.tight || !first.overlaps) ? second : first.tight ? first : second;
}
