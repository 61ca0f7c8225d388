#include "fit/scan.h"

#include "io/reader/contents.h"

#include <string.h>

static uint32_t face_size(const osd_scan_desc *d, uint32_t face) {
    return d->face_sizes != NULL ? d->face_sizes[face] : 3;
}

static osd_status count_triangles(const osd_scan_desc *d, const char *name, const uint32_t *lines, uint32_t first_index,
                                  uint64_t *count, osd_error *error) {
    *count = 0;
    if (d->face_count == 0) return OSD_OK;
    OSD_REQUIRE(d->face_vertices, error);
    const uint32_t *corner = d->face_vertices;
    for (uint32_t face = 0; face < d->face_count; ++face) {
        *count += osd_max(face_size(d, face), 2) - 2;
        if (*count > OSD_MAX_POINTS)
            return OSD_FAIL_AT(error, OSD_ERROR_LIMIT, name, 0, "the limit is %u triangles", OSD_MAX_POINTS);
        for (const uint32_t *end = corner + face_size(d, face); corner < end; ++corner)
            if (*corner >= d->points.count)
                return OSD_FAIL_AT(error, OSD_ERROR_INPUT, name, lines != NULL ? lines[face] : 0,
                                   "face %u uses point %u, but the scan has %u", face + first_index,
                                   *corner + first_index, d->points.count);
    }
    return OSD_OK;
}

/* `numbers` gives each point's place in the scan, or OSD_NONE. */
static void add_fans(osd_scan *scan, const osd_scan_desc *d, const uint32_t *numbers) {
    const uint32_t *corners = d->face_vertices;
    for (uint32_t face = 0; face < d->face_count; corners += face_size(d, face++))
        for (uint32_t i = 2; i < face_size(d, face); ++i) {
            uint32_t *to = scan->triangles + 3 * (size_t)scan->triangle_count;
            to[0] = numbers[corners[0]], to[1] = numbers[corners[i - 1]], to[2] = numbers[corners[i]];
            scan->triangle_count += to[0] != OSD_NONE && to[1] != OSD_NONE && to[2] != OSD_NONE;
        }
}

/* Remainders are worth their memory if a float's rounding is over a few millionths of the scan's radius. */
static void keep_remainders_if_far(osd_scan *scan) {
    bool any = false;
    for (uint32_t i = 0; scan->remainders != NULL && !any && i < scan->count; ++i)
        any = osd_length(scan->remainders[i]) != 0;
    const osd_points points = osd_points_of(scan->points, scan->count);
    const osd_extent extent = any ? osd_extent_of(&points) : (osd_extent){0};
    if (osd_length(extent.centre) > 64 * extent.radius) return;
    osd_pool_give_back(&scan->pool, scan->remainders);
    scan->remainders = NULL;
}

void osd_scan_warn_if_far(const osd_scan *scan) {
    if (scan->remainders == NULL) return;
    osd_warn_at(
        scan->pool.context, scan->name, 0,
        "the scan is far from the origin, where floats lose its detail; move it and the cage to a local origin");
}

/* What is not finite becomes 0. */
static osd_vec finite_at(const float *values, size_t i) {
    const osd_vec value = osd_vec_at(values + 3 * i);
    return osd_is_finite(value) ? value : osd_vec_of(0, 0, 0);
}

osd_status osd_scan_build(osd_context *context, const osd_scan_desc *desc, const char *name, const uint32_t *face_lines,
                          uint32_t first_index, osd_scan **out, osd_error *error) {
    osd_points points;
    uint64_t triangles = 0;
    OSD_TRY(osd_points_validate("points", &desc->points, &points, error));
    OSD_TRY(count_triangles(desc, name, face_lines, first_index, &triangles, error));
    osd_scan made = {.pool = {.context = context}};
    made.points = OSD_NEW(&made.pool, osd_vec, points.count);
    made.colours = desc->colours != NULL ? OSD_NEW(&made.pool, osd_vec, points.count) : NULL;
    made.remainders = desc->remainders != NULL ? OSD_NEW(&made.pool, osd_vec, points.count) : NULL;
    made.triangles = OSD_NEW(&made.pool, uint32_t, 3 * triangles);
    made.name = name != NULL ? OSD_COPY(&made.pool, char, name, strlen(name) + 1) : NULL;
    uint32_t *numbers = OSD_NEW(&made.pool, uint32_t, triangles != 0 ? points.count : 0);
    osd_scan *scan = OSD_NEW(&made.pool, osd_scan, 1);
    if (made.points == NULL || made.triangles == NULL || (name != NULL && made.name == NULL) || numbers == NULL ||
        scan == NULL || (desc->colours != NULL && made.colours == NULL) ||
        (desc->remainders != NULL && made.remainders == NULL)) {
        osd_pool_free(made.pool);
        return OSD_NO_MEMORY(error);
    }
    for (uint32_t i = 0; i < points.count; ++i) {
        const bool kept = osd_is_finite(made.points[made.count] = osd_point_at(&points, i));
        if (triangles != 0) numbers[i] = kept ? made.count : OSD_NONE;
        if (desc->colours != NULL) made.colours[made.count] = finite_at(desc->colours, i);
        if (desc->remainders != NULL) made.remainders[made.count] = finite_at(desc->remainders, i);
        made.count += kept;
    }
    keep_remainders_if_far(&made);
    made.dropped_count = points.count - made.count;
    if (triangles != 0) add_fans(&made, desc, numbers);
    OSD_ASSERT(made.triangle_count <= triangles);
    osd_pool_give_back(&made.pool, numbers);
    *scan = made;
    *out = scan;
    return OSD_OK;
}

osd_status osd_scan_create(osd_context *context, const osd_scan_desc *desc, osd_scan **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(context, error);
    osd_scan_desc d;
    OSD_TRY(OSD_STRUCT_READ(osd_scan_desc, face_vertices, &d, desc, error));
    return osd_scan_build(context, &d, NULL, NULL, 0, out, error);
}

/* `w` is the homogeneous coordinate: 1 for a point, and 0 for a direction. */
static osd_vec moved_by(const double m[16], osd_vec p, osd_vec remainder, double w, osd_vec *new_remainder) {
    const double from[3] = {(double)p.x + (double)remainder.x, (double)p.y + (double)remainder.y,
                            (double)p.z + (double)remainder.z};
    float to[3], rest[3];
    for (size_t i = 0; i < 3; ++i) {
        const double exact = m[4 * i] * from[0] + m[4 * i + 1] * from[1] + m[4 * i + 2] * from[2] + m[4 * i + 3] * w;
        to[i] = (float)exact, rest[i] = osd_float_remainder(exact);
    }
    *new_remainder = osd_vec_at(rest);
    return osd_vec_at(to);
}

osd_status osd_scan_move(const osd_scan *scan, const double matrix[16], osd_scan **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(scan, error);
    OSD_REQUIRE(matrix, error);
    const osd_scan_desc desc = {.face_count = scan->triangle_count,
                                .points = osd_points_of(scan->points, scan->count),
                                .face_vertices = scan->triangles,
                                .colours = (const float *)scan->colours};
    osd_scan *made = NULL;
    OSD_TRY(osd_scan_build(scan->pool.context, &desc, scan->name, NULL, 0, &made, error));
    made->dropped_count = scan->dropped_count;
    if (scan->normals != NULL) made->normals = OSD_NEW(&made->pool, osd_vec, scan->count);
    made->remainders = OSD_NEW(&made->pool, osd_vec, scan->count);
    const bool has_room =
        made->remainders != NULL && (scan->normals == NULL || made->normals != NULL) && osd_scan_copy_paint(made, scan);
    osd_status status = has_room ? OSD_OK : OSD_NO_MEMORY(error);
    for (uint32_t i = 0; has_room && status == OSD_OK && i < scan->count; ++i) {
        const osd_vec none = {0, 0, 0}, remainder = scan->remainders != NULL ? scan->remainders[i] : none;
        osd_vec unused;
        if (scan->normals != NULL) made->normals[i] = osd_unit(moved_by(matrix, scan->normals[i], none, 0, &unused));
        if (!osd_is_finite(made->points[i] = moved_by(matrix, scan->points[i], remainder, 1, &made->remainders[i])))
            status = OSD_FAIL(error, OSD_ERROR_INPUT, "the matrix takes point %u past the range of a float", i);
    }
    if (status == OSD_OK) keep_remainders_if_far(made);
    if (status != OSD_OK) osd_scan_destroy(made);
    *out = status == OSD_OK ? made : NULL;
    return status;
}

void osd_scan_destroy(osd_scan *scan) {
    if (scan != NULL) osd_pool_free(scan->pool);
}

osd_status osd_scan_describe(const osd_scan *scan, osd_scan_info *out, osd_error *error) {
    OSD_REQUIRE(scan, error);
    const osd_scan_info info = {.triangle_count = scan->triangle_count,
                                .points = osd_points_of(scan->points, scan->count),
                                .triangles = scan->triangles,
                                .normals = (const float *)scan->normals,
                                .dropped_count = scan->dropped_count,
                                .colours = (const float *)scan->colours,
                                .remainders = (const float *)scan->remainders,
                                .images = scan->paint.images,
                                .image_count = scan->paint.image_count};
    return OSD_STRUCT_WRITE(osd_scan_info, dropped_count, &info, out, error);
}
