/* Alignment's public call: it checks the shapes, and converts between matrices and poses. */
#include "fit/planes.h"
#include "fit/stages.h"
#include "fit/starts.h"

#include <string.h>

/* A scan with faces is sampled over them, with as many points as it has vertices, within these two spreads. */
enum { DEFAULT_SAMPLES = 8192, LEAST_SAMPLES = 16, LEAST_SPREAD = 1 << 17, MOST_SPREAD = 1 << 21 };

static const double identity[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

static osd_pose inverse_of(osd_pose pose) {
    pose.rotation.w = -pose.rotation.w;
    pose.scale = 1 / pose.scale;
    pose.first_scale = 1 / pose.first_scale;
    pose.translation = osd_times(-pose.scale, osd_rotated(pose.rotation, pose.translation));
    return pose;
}

static double component(osd_vec a, size_t i) { return (double)(i == 0 ? a.x : i == 1 ? a.y : a.z); }

static double row_times(const double *row, osd_vec a) {
    return row[0] * (double)a.x + row[1] * (double)a.y + row[2] * (double)a.z;
}

/* A matrix acts on the caller's coordinates, and a pose on (x - centre) / radius of each shape. */
static osd_status pose_of(const double m[16], osd_extent from, osd_extent to, osd_pose *pose, double *scale,
                          osd_error *error) {
    if (!osd_quaternion_of_matrix(m, &pose->rotation, scale))
        return OSD_FAIL(error, OSD_ERROR_INPUT,
                        "the initial matrix must be row-major, end in 0 0 0 1, and only turn, shift and scale evenly");
    float translation[3];
    for (size_t i = 0; i < 3; ++i)
        translation[i] =
            (float)((row_times(m + 4 * i, from.centre) + m[4 * i + 3] - component(to.centre, i)) / (double)to.radius);
    pose->translation = osd_vec_at(translation);
    pose->scale = pose->first_scale = (float)(*scale * (double)from.radius / (double)to.radius);
    return OSD_OK;
}

/* The quaternion's rotation matrix, times `scale`. It is normalised again in doubles, so that the matrix is a
 * rotation to their precision. */
static void matrix_of(const osd_pose *pose, osd_extent from, osd_extent to, double scale, double m[16]) {
    const double q[4] = {(double)pose->rotation.axis.x, (double)pose->rotation.axis.y, (double)pose->rotation.axis.z,
                         (double)pose->rotation.w};
    const double twice = 2 * scale / (q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    for (size_t i = 0; i < 3; ++i) {
        const size_t j = (i + 1) % 3, k = (i + 2) % 3;
        m[4 * i + i] = scale - twice * (q[j] * q[j] + q[k] * q[k]);
        m[4 * i + j] = twice * (q[i] * q[j] - q[k] * q[3]);
        m[4 * i + k] = twice * (q[i] * q[k] + q[j] * q[3]);
        m[4 * i + 3] = component(to.centre, i) + (double)to.radius * component(pose->translation, i) -
                       row_times(m + 4 * i, from.centre);
        m[12 + i] = 0;
    }
    m[15] = 1;
}

static osd_status shape_of(osd_pairing *p, const osd_scan *scan, const char *role, osd_shape *out) {
    const uint32_t spread = osd_min(osd_max(scan->count, LEAST_SPREAD), MOST_SPREAD);
    return osd_scan_shape(scan, role, spread, &p->pool, out, p->arena.workspace->error);
}

static osd_status find_pose(osd_pairing *p, osd_shape from, osd_shape to, const double initial[16],
                            osd_alignment *out) {
    osd_workspace *w = p->arena.workspace;
    double scale = 1;
    osd_arena_free(&p->arena); /* of an earlier try */
    p->source = from, p->target = to, p->fine = p->coarse = (osd_target_cloud){0};
    OSD_TRY(pose_of(initial, from.extent, to.extent, &p->initial, &scale, w->error));
    const float ratio = p->initial.scale;
    /* The samples must come from the shape that the other covers. At 1.4 times the radius, the area is double. */
    const bool swapped = p->desc.scale == 0 && ratio > 1.4f;
    if (swapped) p->source = to, p->target = from, p->initial = inverse_of(p->initial);
    const bool too_small = p->desc.scale == 0 && !p->initial_only && p->initial.scale < 0.05f;
    const osd_icp_outcome outcome = too_small ? (osd_icp_outcome){0} : osd_stages_run(p);
    OSD_TRY(w->status);
    if (!outcome.overlaps && p->desc.scale == 0 && (ratio > 5 || ratio < 0.2f))
        return OSD_FAIL(
            w->error, OSD_ERROR_INPUT,
            "the source and the target do not overlap; the source is %.3g times the size, so if their units "
            "differ, let the scale be found too",
            (double)ratio);
    if (!outcome.overlaps)
        return OSD_FAIL(w->error, OSD_ERROR_INPUT, "the source and the target do not overlap %s",
                        p->initial_only
                            ? "near the initial pose"
                            : "in any pose that was found; if they share a small part, give an initial pose");
    const osd_pose pose = swapped ? inverse_of(outcome.pose) : outcome.pose;
    if (p->desc.scale != 0) scale = (double)pose.scale * (double)to.extent.radius / (double)from.extent.radius;
    *out = (osd_alignment){.iterations = pose.iterations,
                           .rms = pose.rms * to.extent.radius * (swapped ? 1 : pose.scale),
                           .overlap = pose.overlap,
                           .scale = (float)scale,
                           .ambiguous = outcome.ambiguous};
    matrix_of(&pose, from.extent, to.extent, scale, out->matrix);
    return OSD_OK;
}

/* A floor can outweigh the object on it, and moves its centre. So where little overlaps, each shape in turn is tried
 * without its largest planes. Such a pose is taken if most of what is left overlaps, and clearly more than before. */
static osd_status align(osd_pairing *p, const osd_scan *source, const osd_scan *target, const double initial[16],
                        osd_alignment *out) {
    enum { MOST_SUPPORTS = 2 }; /* a floor and a wall */
    osd_workspace *w = p->arena.workspace;
    osd_shape whole[2];
    OSD_TRY(shape_of(p, source, "source", &whole[0]));
    OSD_TRY(shape_of(p, target, "target", &whole[1]));
    osd_status status = find_pose(p, whole[0], whole[1], initial, out);
    const bool is_part = whole[1].extent.radius > 1.4f * whole[0].extent.radius; /* so all of it could overlap */
    if (status == OSD_OK ? out->overlap > (is_part ? 0.98f : 0.8f) : status != OSD_ERROR_INPUT) return status;
    const osd_error refusal = status != OSD_OK && w->error != NULL ? *w->error : (osd_error){0};
    const float least_overlap =
        osd_greater(0.6f, status == OSD_OK ? out->overlap + osd_lesser(0.15f, (1 - out->overlap) / 2) : 0);
    for (uint32_t side = 0; side < 2; ++side) {
        osd_shape cut[2] = {whole[0], whole[1]};
        for (uint32_t count = 1; count <= MOST_SUPPORTS; ++count) {
            osd_alignment other;
            bool has_plane = false;
            OSD_TRY(osd_shape_cut_plane(&cut[side], &p->pool, &has_plane, w->error));
            if (!has_plane) break;
            const osd_status tried = find_pose(p, cut[0], cut[1], initial, &other);
            if (tried != OSD_OK && tried != OSD_ERROR_INPUT) return tried;
            if (tried != OSD_OK || other.overlap < least_overlap) continue;
            *out = other, out->support_count = count;
            return OSD_OK;
        }
    }
    if (status != OSD_OK && w->error != NULL) *w->error = refusal;
    return status;
}

/* Changes a matrix for points that are now measured from `from` and `to`. */
static void shift_origins(double m[16], osd_vec from, osd_vec to) {
    for (size_t i = 0; i < 3; ++i) m[4 * i + 3] += row_times(m + 4 * i, from) - component(to, i);
}

/* A scan in survey coordinates gets a copy about its centre, where floats hold all its detail. */
static osd_status make_local(const osd_scan *scan, osd_vec *origin, osd_scan **copy, osd_error *error) {
    double matrix[16];
    if (scan->remainders == NULL) return OSD_OK;
    const osd_points points = osd_points_of(scan->points, scan->count);
    *origin = osd_extent_of(&points).centre;
    memcpy(matrix, identity, sizeof matrix);
    shift_origins(matrix, osd_vec_of(0, 0, 0), *origin);
    return osd_scan_move(scan, matrix, copy, error);
}

static osd_status align_locally(osd_pairing *p, const osd_scan *source, const osd_scan *target, osd_alignment *out) {
    osd_error *error = p->arena.workspace->error;
    osd_vec from = {0, 0, 0}, to = {0, 0, 0};
    osd_scan *local_source = NULL, *local_target = NULL;
    double initial[16];
    p->initial_only = p->desc.initial != NULL;
    memcpy(initial, p->initial_only ? p->desc.initial : identity, sizeof initial);
    osd_status status = make_local(source, &from, &local_source, error);
    if (status == OSD_OK) status = make_local(target, &to, &local_target, error);
    shift_origins(initial, from, to);
    if (status == OSD_OK)
        status = align(p, local_source != NULL ? local_source : source, local_target != NULL ? local_target : target,
                       initial, out);
    shift_origins(out->matrix, osd_times(-1, from), osd_times(-1, to));
    osd_scan_destroy(local_source), osd_scan_destroy(local_target);
    return status;
}

osd_status osd_align(osd_workspace *workspace, const osd_scan *source, const osd_scan *target,
                     const osd_align_desc *desc, osd_alignment *out, osd_error *error) {
    OSD_REQUIRE(workspace, error);
    OSD_REQUIRE(source, error);
    OSD_REQUIRE(target, error);
    osd_pairing p = {.arena = {workspace}, .pool = {.context = workspace->pool.context}};
    osd_alignment result = {0};
    OSD_TRY(OSD_STRUCT_WRITE(osd_alignment, ambiguous, &result, out, error));
    if (desc != NULL) OSD_TRY(OSD_STRUCT_READ(osd_align_desc, initial, &p.desc, desc, error));
    if ((uint32_t)p.desc.metric > OSD_METRIC_POINT) return OSD_FAIL(error, OSD_ERROR_INPUT, "the metric is unknown");
    if (p.desc.sample_count == 0) p.desc.sample_count = DEFAULT_SAMPLES;
    if (p.desc.sample_count < LEAST_SAMPLES)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "%u samples are too few; it needs %d", p.desc.sample_count,
                        LEAST_SAMPLES);
    OSD_TRY(osd_work_begin(workspace, OSD_STAGE_ALIGNING, error));
    const osd_status status = align_locally(&p, source, target, &result);
    osd_arena_free(&p.arena);
    osd_pool_free(p.pool);
    OSD_TRY(osd_work_end(workspace, status));
    return OSD_STRUCT_WRITE(osd_alignment, ambiguous, &result, out, error);
}
