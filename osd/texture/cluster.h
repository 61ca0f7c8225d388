/* Cluster fit: order the texels along their principal axis, and try each way to partition that order into clusters.
 * The idea is Simon Brown's, in "DXT compression techniques", 2006. The small constants in divisors are for blocks
 * that have one colour, or no weight. */
#ifndef OSD_TEXTURE_CLUSTER_H
#define OSD_TEXTURE_CLUSTER_H

#include "texture/line.h"

typedef struct osd_block_moments {
    osd_totals totals;
    osd_lanes mean[3];
    osd_lanes squares;           /* about the mean, with the channels' weights */
    osd_lanes along[OSD_TEXELS]; /* each texel's position on the principal axis, at an arbitrary scale */
} osd_block_moments;

/* The axis comes from five rounds of power iteration on the covariance times the channels' weights, starting from
 * the channel that varies most. Dividing by the trace keeps it in range, with no need to normalise. */
OSD_RULE osd_block_moments osd_block_moments_of(const osd_quantiser *quantiser, const osd_texels *t) {
    osd_block_moments s;
    osd_lanes m[3][3], axis[3];
    memset(&s, 0, sizeof s), memset(m, 0, sizeof m);
    OSD_UNROLL
    for (uint32_t i = 0; i < OSD_TEXELS; ++i) {
        s.totals.weight += t->weights[i];
        for (uint32_t c = 0; c < 3; ++c) s.totals.sums[c] += t->weights[i] * t->of[c][i];
    }
    for (uint32_t c = 0; c < 3; ++c) s.mean[c] = s.totals.sums[c] / (s.totals.weight + 1e-9f);
    OSD_UNROLL
    for (uint32_t i = 0; i < OSD_TEXELS; ++i)
        for (uint32_t c = 0; c < 3; ++c)
            for (uint32_t k = 0; k <= c; ++k)
                m[c][k] += t->weights[i] * (t->of[c][i] - s.mean[c]) * (t->of[k][i] - s.mean[k]);
    m[0][1] = m[1][0], m[0][2] = m[2][0], m[1][2] = m[2][1];
    const osd_lanes red = quantiser->weights[0] * m[0][0], green = quantiser->weights[1] * m[1][1],
                    blue = quantiser->weights[2] * m[2][2];
    s.squares = red + green + blue;
    const osd_lanes scale = 1.0f / (s.squares + 1e-3f);
    axis[0] = osd_masked(red >= osd_lanes_max(green, blue), osd_splat(1));
    axis[1] = osd_masked(green >= blue, 1.0f - axis[0]);
    axis[2] = 1.0f - axis[0] - axis[1];
    for (uint32_t round = 0; round < 5; ++round) {
        const osd_lanes x = axis[0], y = axis[1], z = axis[2];
        for (uint32_t c = 0; c < 3; ++c)
            axis[c] = quantiser->weights[c] * scale * (m[c][0] * x + m[c][1] * y + m[c][2] * z);
    }
    OSD_UNROLL
    for (uint32_t i = 0; i < OSD_TEXELS; ++i)
        s.along[i] = axis[0] * t->of[0][i] + axis[1] * t->of[1][i] + axis[2] * t->of[2][i];
    return s;
}

/* Range fit: one clustering, by even steps between the extremes along the axis. The factor 3.1 step leaves four
 * indices as they are, and takes the three of a three-colour line to 0, 1 and 3. */
OSD_RULE osd_line osd_fit_range(const osd_quantiser *quantiser, const osd_texels *t, const osd_block_moments *s,
                                float step) {
    osd_lanes low = osd_splat(OSD_NO_FIT), high = osd_splat(-OSD_NO_FIT);
    osd_clusters k;
    memset(&k, 0, sizeof k);
    OSD_UNROLL
    for (uint32_t i = 0; i < OSD_TEXELS; ++i) {
        low = osd_select(t->weights[i] > 0.0f, osd_lanes_min(low, s->along[i]), low);
        high = osd_select(t->weights[i] > 0.0f, osd_lanes_max(high, s->along[i]), high);
    }
    const osd_lanes scale = (1 / step) / osd_lanes_max(high - low, osd_splat(1e-6f));
    OSD_UNROLL
    for (uint32_t i = 0; i < OSD_TEXELS; ++i) {
        const osd_lanes index = osd_floor(osd_lanes_clamp((s->along[i] - low) * scale + 0.5f, 3));
        osd_clusters_add(&k, t, i, osd_floor(index * (3.1f * step)));
    }
    return osd_line_fit(quantiser, &k, osd_splat(step));
}

/* Prefix sums along the axis: item i of a row sums over the first i texels. Rows 0 to 2 sum the weighted offsets from
 * the mean, so their last item is 0 but for rounding; row 3 sums the weights.
 *
 * Each lane looks up its own items. On a GPU they are in shared memory, where each thread has a bank to itself. */
enum { OSD_WEIGHT_ROW = 3, OSD_SUM_ITEMS = 4 * (OSD_TEXELS + 1), OSD_ENCODING_THREADS = 128 };
#ifdef __CUDA_ARCH__
#define OSD_SUM_STRIDE OSD_ENCODING_THREADS
#else
#define OSD_SUM_STRIDE 1
#endif

OSD_RULE size_t osd_sum_at(uint32_t row, uint32_t i) { return (size_t)(row * (OSD_TEXELS + 1) + i) * OSD_SUM_STRIDE; }

OSD_RULE osd_lanes osd_sums_gather(const osd_lanes *sums, uint32_t row, osd_words i) {
    return osd_lanes_gather(sums + osd_sum_at(row, 0), OSD_SUM_STRIDE, i);
}

/* An insertion sort without branches. Each key is positive, and carries its texel's number. */
OSD_RULE void osd_axis_sums_of(const osd_texels *t, const osd_block_moments *s, osd_lanes *sums) {
    osd_lanes keys[OSD_TEXELS], low = s->along[0];
    for (uint32_t i = 1; i < OSD_TEXELS; ++i) low = osd_lanes_min(low, s->along[i]);
    OSD_UNROLL
    for (uint32_t i = 0; i < OSD_TEXELS; ++i) {
        osd_lanes key = osd_tagged(s->along[i] - low + 1e-3f, (int32_t)i, OSD_TEXELS);
        OSD_UNROLL
        for (uint32_t k = 0; k < i; ++k) {
            const osd_lanes lesser = osd_lanes_min(keys[k], key);
            key = osd_lanes_max(keys[k], key);
            keys[k] = lesser;
        }
        keys[i] = key;
    }
    OSD_UNROLL
    for (uint32_t row = 0; row < 4; ++row) { /* each holds the texels' own terms first, to be looked up in order */
        osd_lanes sorted[OSD_TEXELS], sum = osd_splat(0);
        OSD_UNROLL
        for (uint32_t i = 0; i < OSD_TEXELS; ++i)
            sums[osd_sum_at(row, i)] =
                row == OSD_WEIGHT_ROW ? t->weights[i] : t->weights[i] * (t->of[row][i] - s->mean[row]);
        OSD_UNROLL
        for (uint32_t i = 0; i < OSD_TEXELS; ++i)
            sorted[i] = osd_sums_gather(sums, row, osd_bits(keys[i]) & (OSD_TEXELS - 1));
        sums[osd_sum_at(row, 0)] = sum;
        OSD_UNROLL
        for (uint32_t i = 0; i < OSD_TEXELS; ++i) sums[osd_sum_at(row, i + 1)] = sum += sorted[i];
    }
}

/* A partition is where each of the first three clusters ends, from 0 to 16, in five bits each. */
enum { OSD_PARTITION_LIMIT = 1 << 15, OSD_CANDIDATES = 16 };

OSD_RULE osd_line osd_fit_partition(const osd_quantiser *quantiser, const osd_block_moments *s, const osd_lanes *sums,
                                    osd_words partition, float step) {
    osd_clusters k;
    osd_lanes weight_before = osd_splat(0), before[3] = {osd_splat(0), osd_splat(0), osd_splat(0)};
    for (int32_t p = 0; p < 4; ++p) {
        const osd_words end = partition >> 5 * p & 31;
        const osd_lanes weight = p < 3 ? osd_sums_gather(sums, OSD_WEIGHT_ROW, end) : s->totals.weight;
        k.weights[p] = weight - weight_before;
        weight_before = weight;
        for (uint32_t c = 0; c < 3; ++c) {
            const osd_lanes offset = p < 3 ? osd_sums_gather(sums, c, end) : osd_splat(0);
            k.sums[c][p] = offset - before[c] + k.weights[p] * s->mean[c];
            before[c] = offset;
        }
    }
    return osd_line_fit(quantiser, &k, osd_splat(step));
}

/* Partitions that differ little rank alike, and would crowd out the rest. So they compete for a ring of candidates,
 * which turns by 5 places from one run of them to the next. A GPU keeps the ring in registers, which only constants can
 * index, and so moves the candidates themselves. */
typedef struct osd_candidates {
    osd_lanes ring[OSD_CANDIDATES];
    uint32_t turn;
} osd_candidates;

OSD_RULE void osd_candidates_turn(osd_candidates *c) {
#ifdef __CUDA_ARCH__
    const osd_candidates before = *c;
    OSD_UNROLL
    for (uint32_t i = 0; i < OSD_CANDIDATES; ++i) c->ring[i] = before.ring[(i + 5) % OSD_CANDIDATES];
#else
    c->turn += 5;
#endif
}

OSD_RULE osd_lanes *osd_candidate_at(osd_candidates *c, uint32_t place) {
#ifndef __CUDA_ARCH__
    place += c->turn;
#endif
    return &c->ring[place % OSD_CANDIDATES];
}

/* A GPU ranks several values of k between branches, so that their chains of arithmetic overlap. Any that are
 * under j get an error that cannot win. */
#ifdef __CUDA_ARCH__
#define OSD_RANK_GROUP 3
#else
#define OSD_RANK_GROUP 1
#endif

/* Ranks the partitions (i, j, k) by its error before quantising, which is that of a linear regression. Let u be the
 * number of the three prefixes that hold a texel, which is its position on the line, counted from the far end. With
 * W and X the prefix sums of weights and offsets,
 *
 *     sum of w u (v - mean) = Xi + Xj + Xk,   sum of w u = Wi + Wj + Wk,   sum of w u^2 = 5 Wi + 3 Wj + Wk,
 *
 * since 9, 4, 1 and 0 differ by 5, 3 and 1. The line removes the square of the first, over the weighted sum of
 * squares of u about its mean, from the block's squares.
 *
 * With three colours, i is always 0, and the stored partition is (j, k, k). */
OSD_RULE void osd_rank_partitions(const osd_quantiser *quantiser, const osd_block_moments *s, const osd_lanes *sums,
                                  bool three, osd_lanes out[OSD_CANDIDATES]) {
    /* Weights are divided by the root of their total, so that a square of them is already over that total. */
    const osd_lanes root = osd_lanes_sqrt(s->totals.weight + 1e-9f);
    const osd_lanes scales[4] = {osd_splat(sqrtf(quantiser->weights[0])), osd_splat(sqrtf(quantiser->weights[1])),
                                 osd_splat(sqrtf(quantiser->weights[2])), osd_reciprocal(root)};
    osd_lanes rows[4][OSD_TEXELS + 1];
    osd_candidates c;
    c.turn = 0;
    OSD_UNROLL
    for (uint32_t k = 0; k < OSD_SUM_ITEMS; ++k) rows[k % 4][k / 4] = scales[k % 4] * sums[osd_sum_at(k % 4, k / 4)];
    OSD_UNROLL
    for (uint32_t i = 0; i < OSD_CANDIDATES; ++i) c.ring[i] = osd_tagged(osd_splat(OSD_NO_FIT), 0, OSD_PARTITION_LIMIT);
    OSD_ROLLED
    for (uint32_t i = 0; i <= (three ? 0 : OSD_TEXELS); ++i) {
        osd_lanes at_i[4];
        for (uint32_t row = 0; row < 4; ++row) at_i[row] = scales[row] * sums[osd_sum_at(row, i)];
        const osd_lanes squares_at_i = 5.0f * sums[osd_sum_at(OSD_WEIGHT_ROW, i)] + 1e-4f; /* so no divisor is 0 */
        OSD_ROLLED
        for (uint32_t j = i; j <= OSD_TEXELS; ++j) {
            osd_lanes both[4];
            for (uint32_t row = 0; row < 4; ++row) both[row] = at_i[row] + scales[row] * sums[osd_sum_at(row, j)];
            const osd_lanes squares = squares_at_i + 3.0f * sums[osd_sum_at(OSD_WEIGHT_ROW, j)];
            const uint32_t partition = three ? j : i | j << 5, partition_step = three ? 1 << 5 | 1 << 10 : 1 << 10;
            OSD_UNROLL
            for (uint32_t back = 0; back <= OSD_TEXELS; back += OSD_RANK_GROUP) {
                if (OSD_TEXELS - back < j) break;
                OSD_UNROLL
                for (uint32_t member = 0; member < OSD_RANK_GROUP && back + member <= OSD_TEXELS; ++member) {
                    const uint32_t k = OSD_TEXELS - back - member;
                    const osd_lanes x = both[0] + rows[0][k], y = both[1] + rows[1][k], z = both[2] + rows[2][k],
                                    w = both[3] + rows[3][k];
                    const osd_lanes gain =
                        (x * x + y * y + z * z) * osd_reciprocal(squares + root * rows[3][k] - w * w);
                    const osd_lanes tagged = osd_tagged((k >= j ? s->squares : osd_splat(2 * OSD_NO_FIT)) - gain,
                                                        (int32_t)(partition + k * partition_step), OSD_PARTITION_LIMIT);
                    osd_lanes *candidate = osd_candidate_at(&c, k);
                    *candidate = osd_lanes_min(*candidate, tagged);
                }
            }
            osd_candidates_turn(&c);
        }
    }
    OSD_UNROLL
    for (uint32_t i = 0; i < OSD_CANDIDATES; ++i) out[i] = *osd_candidate_at(&c, i);
}

/* Quantises each candidate, and keeps the best. A step over 0.4 is that of three colours, which unless each is to be
 * refitted too take only the best of every four candidates. */
OSD_RULE void osd_fit_clusters(const osd_quantiser *quantiser, const osd_texels *t, const osd_block_moments *s,
                               const osd_lanes *sums, float step, bool refits, osd_line *best) {
    osd_lanes candidates[OSD_CANDIDATES];
    osd_rank_partitions(quantiser, s, sums, step > 0.4f, candidates);
    const uint32_t count = step > 0.4f && !refits ? OSD_CANDIDATES / 4 : OSD_CANDIDATES;
    OSD_ROLLED
    for (uint32_t i = 0; i < count; ++i) {
        osd_lanes candidate = candidates[i];
        OSD_ROLLED
        for (uint32_t k = i + count; k < OSD_CANDIDATES; k += count)
            candidate = osd_lanes_min(candidates[k], candidate);
        osd_line line = osd_fit_partition(quantiser, s, sums, osd_bits(candidate), step);
        if (refits) line = osd_line_refitted(quantiser, t, &s->totals, &line);
        osd_line_keep(best, &line);
    }
}

#endif
