#include "fit/points.h"

enum { SAMPLES = 511 }; /* that stand for all the points; odd, so that a median is one of them */

osd_status osd_points_validate(const char *name, const osd_points *given, osd_points *out, osd_error *error) {
    *out = (osd_points){0};
    if (given == NULL || (given->count != 0 && given->data == NULL))
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the %s are NULL", name);
    if (given->stride != 0 && given->stride < 3)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the %s have stride %u, less than 3", name, given->stride);
    if (given->count > OSD_MAX_POINTS)
        return OSD_FAIL(error, OSD_ERROR_LIMIT, "%u %s are past the limit of %u", given->count, name, OSD_MAX_POINTS);
    *out = (osd_points){given->data, given->count, osd_max(given->stride, 3)};
    return OSD_OK;
}

osd_status osd_points_check_finite(const osd_points *points, osd_error *error) {
    for (uint32_t i = 0; i < points->count; ++i)
        if (!osd_is_finite(osd_point_at(points, i)))
            return OSD_FAIL(error, OSD_ERROR_INPUT, "point %u is not finite", i);
    return OSD_OK;
}

void osd_points_pack(const osd_points *points, uint32_t begin, uint32_t count, osd_vec *out) {
    for (uint32_t i = 0; i < count; ++i) out[i] = osd_point_at(points, begin + i);
}

static bool share_a_factor(uint32_t a, uint32_t b) {
    while (b != 0) {
        const uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a > 1;
}

osd_golden_order osd_golden_order_of(uint32_t count) {
    osd_golden_order golden = {count, (uint32_t)(0.6180339887498949 * count), 0};
    while (share_a_factor(count, golden.stride)) ++golden.stride;
    OSD_ASSERT(golden.stride < count); /* so that one subtraction wraps a step */
    return golden;
}

/* Quickselect. */
float osd_select_rank(float *values, uint32_t count, uint32_t rank) {
    OSD_ASSERT(rank < count);
    const int64_t middle = rank;
    for (int64_t low = 0, high = (int64_t)count - 1; low < high;) {
        const float pivot = values[middle];
        int64_t up = low, down = high;
        while (up <= down) {
            // NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult): the pivot's own value stops both scans
            while (values[up] < pivot) ++up;
            while (values[down] > pivot) --down;
            // NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult)
            if (up > down) break;
            const float moved = values[up];
            values[up++] = values[down];
            values[down--] = moved;
        }
        if (down < middle) low = up;
        if (up > middle) high = down;
    }
    return values[middle];
}

bool osd_repeats_recent(const osd_vec *samples, uint32_t count, osd_vec point) {
    for (uint32_t k = count - osd_min(count, 8); k < count; ++k)
        if (samples[k].x == point.x && samples[k].y == point.y && samples[k].z == point.z) return true;
    return false;
}

static uint32_t take_samples(const osd_points *points, osd_vec samples[SAMPLES]) {
    osd_golden_order golden = osd_golden_order_of(points->count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < osd_min(points->count, 64 * SAMPLES) && count < SAMPLES; ++i) {
        samples[count] = osd_point_at(points, osd_golden_order_next(&golden));
        count += !osd_repeats_recent(samples, count, samples[count]);
    }
    return count;
}

osd_extent osd_extent_of(const osd_points *points) {
    osd_vec samples[SAMPLES];
    float values[3][SAMPLES];
    const uint32_t count = take_samples(points, samples);
    if (count == 0) return (osd_extent){0};
    for (uint32_t i = 0; i < count; ++i)
        values[0][i] = samples[i].x, values[1][i] = samples[i].y, values[2][i] = samples[i].z;
    const osd_vec centre = {osd_median(values[0], count), osd_median(values[1], count), osd_median(values[2], count)};
    for (uint32_t i = 0; i < count; ++i) {
        const osd_vec offset = osd_minus(samples[i], centre);
        values[0][i] = osd_greater(osd_dot(offset, osd_unit(offset)), 0); /* a length that cannot overflow */
    }
    return (osd_extent){centre, osd_median(values[0], count)};
}

bool osd_points_are_collinear(const osd_points *points, osd_extent extent) {
    osd_vec samples[SAMPLES], sum = {0};
    osd_symmetric covariance = {0};
    const uint32_t count = take_samples(points, samples);
    float used = 0;
    for (uint32_t i = 0; extent.radius > 0 && i < count; ++i) {
        const osd_vec offset = osd_times(1 / extent.radius, osd_minus(samples[i], extent.centre));
        if (!(osd_length(offset) < 8)) continue; /* an outlier would outweigh all the rest */
        sum = osd_plus(sum, offset);
        covariance = osd_symmetric_plus(covariance, osd_outer(offset));
        ++used;
    }
    return used < 3 || osd_length(osd_plane_normal(
                           osd_symmetric_plus(covariance, osd_symmetric_times(-1 / used, osd_outer(sum))))) == 0;
}
