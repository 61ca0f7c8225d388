#include "fit/starts.h"

/* As quaternions, these are half the vertices of the 600-cell: the axes, (1, 1, 1, 1) / 2 and the even permutations of
 * (golden, 1, 1 / golden, 0) / 2, with all signs. */
void osd_even_rotations(osd_quaternion rotations[OSD_ROTATIONS]) {
    /* The even permutations. The first four put the first part in each position. */
    static const uint8_t permutations[12][4] = {{0, 1, 2, 3}, {1, 0, 3, 2}, {2, 3, 0, 1}, {3, 2, 1, 0},
                                                {0, 2, 3, 1}, {0, 3, 1, 2}, {1, 2, 0, 3}, {1, 3, 2, 0},
                                                {2, 0, 1, 3}, {2, 1, 3, 0}, {3, 0, 2, 1}, {3, 1, 0, 2}};
    /* q and -q are one rotation, so the first part stays positive: 4 + 8 + 48 = 60. */
    static const struct {
        float parts[4];
        uint32_t permutations, signs;
    } kinds[] = {{{1, 0, 0, 0}, 4, 1}, {{0.5f, 0.5f, 0.5f, 0.5f}, 1, 8}, {{0.80901699f, 0.5f, 0.30901699f, 0}, 12, 4}};
    const osd_quaternion *const first = rotations;
    for (uint32_t kind = 0; kind < OSD_COUNT_OF(kinds); ++kind)
        for (uint32_t i = 0; i < kinds[kind].permutations * kinds[kind].signs; ++i) {
            const uint32_t signs = 2 * (i % kinds[kind].signs);
            float q[4] = {0};
            for (uint32_t k = 0; k < 4; ++k)
                q[permutations[i / kinds[kind].signs][k]] =
                    kinds[kind].parts[k] * ((signs >> k & 1) != 0 ? -1.0f : 1.0f);
            *rotations++ = (osd_quaternion){osd_vec_at(q + 1), q[0]};
        }
    OSD_ASSERT(rotations - first == OSD_ROTATIONS);
}

bool osd_quaternion_of_matrix(const double m[16], osd_quaternion *rotation, double *scale) {
    const double s = *scale = cbrt(m[0] * (m[5] * m[10] - m[6] * m[9]) - m[1] * (m[4] * m[10] - m[6] * m[8]) +
                                   m[2] * (m[4] * m[9] - m[5] * m[8]));
    /* s is the cube root of the determinant. For q = (w, x, y, z), these rows are 4 s q q^T. So each is a multiple
     * of the quaternion, and the one with the largest diagonal is the most exact. */
    const double rows[4][4] = {{s + m[0] + m[5] + m[10], m[9] - m[6], m[2] - m[8], m[4] - m[1]},
                               {m[9] - m[6], s + m[0] - m[5] - m[10], m[1] + m[4], m[2] + m[8]},
                               {m[2] - m[8], m[1] + m[4], s - m[0] + m[5] - m[10], m[6] + m[9]},
                               {m[4] - m[1], m[2] + m[8], m[6] + m[9], s - m[0] - m[5] + m[10]}};
    uint32_t best = 0;
    for (uint32_t i = 1; i < 4; ++i)
        if (rows[i][i] > rows[best][best]) best = i;
    const double *q = rows[best];
    *rotation = osd_quaternion_product(
        (osd_quaternion){{(float)(q[1] / s), (float)(q[2] / s), (float)(q[3] / s)}, (float)(q[0] / s)},
        (osd_quaternion){.w = 1});
    const osd_vec translation = {(float)m[3], (float)m[7], (float)m[11]};
    bool fits = s > 0 && osd_is_finite(translation) && m[12] == 0 && m[13] == 0 && m[14] == 0 && m[15] == 1;
    for (uint32_t c = 0; c < 3; ++c) {
        const osd_vec column = {(float)(m[c] / s), (float)(m[4 + c] / s), (float)(m[8 + c] / s)};
        fits =
            fits && osd_length(osd_minus(column, osd_rotated(*rotation, osd_vec_of(c == 0, c == 1, c == 2)))) < 0.01f;
    }
    return fits;
}

/* 2 sin(t / 2) for the angle t between them: the furthest that a point at radius 1 moves. */
static float rotations_apart(osd_quaternion a, osd_quaternion b) {
    return 2 * osd_length(osd_quaternion_product(a, (osd_quaternion){b.axis, -b.w}).axis);
}

float osd_poses_apart(const osd_pose *a, const osd_pose *b) {
    return rotations_apart(a->rotation, b->rotation) +
           (osd_length(osd_minus(a->translation, b->translation)) + fabsf(a->scale - b->scale)) / a->scale;
}

/* The score, less up to 1% for being far from the initial pose, which breaks the ties of a symmetric shape. */
static float merit(const osd_pose *pose, const osd_pose *initial) {
    return pose->score * (1 - 0.004f * osd_lesser(osd_poses_apart(pose, initial), 2.5f));
}

/* Non-maximum suppression: each winner removes the poses that are the same as it. */
uint32_t osd_poses_choose(osd_pose *poses, uint32_t count, uint32_t most, const osd_pose *initial) {
    OSD_ASSERT(count != 0 && most != 0);
    uint32_t chosen = 0;
    for (; chosen < most && chosen < count; ++chosen) {
        uint32_t best = chosen;
        for (uint32_t i = chosen + 1; i < count; ++i)
            if (poses[i].score > poses[best].score * 0.98f && merit(&poses[i], initial) > merit(&poses[best], initial))
                best = i;
        const osd_pose winner = poses[best];
        poses[best] = poses[chosen];
        poses[chosen] = winner;
        for (uint32_t i = count - 1; i > chosen; --i)
            if (osd_poses_apart(&winner, &poses[i]) < OSD_SAME_POSE) poses[i] = poses[--count];
    }
    return chosen;
}

float osd_score_chance(float score, uint32_t samples) {
    return 0.015f * score + 1.5f * sqrtf(score * osd_greater(1 - score, 0) / (float)samples);
}

/* It allows twice the chance, since the best of many scores is a lucky one. */
osd_pose osd_poses_nearest_tie(const osd_pose *poses, uint32_t count, uint32_t samples, const osd_pose *initial) {
    const osd_pose *nearest = poses;
    for (uint32_t i = 1; i < count; ++i)
        if (poses[i].score > nearest->score) nearest = &poses[i];
    const float least = nearest->score - 2 * osd_score_chance(nearest->score, samples);
    for (uint32_t i = 0; i < count; ++i)
        if (poses[i].score >= least && osd_poses_apart(&poses[i], initial) < osd_poses_apart(nearest, initial))
            nearest = &poses[i];
    return *nearest;
}
