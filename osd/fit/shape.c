/* Turning a scan into points that stand for its shape. */
#include "fit/scan.h"

typedef struct triangle {
    osd_vec corner, sides[2], normal;
    double area; /* twice it, from unit sides so that no float overflows; only ratios are used */
} triangle;

static triangle triangle_of(const osd_scan *scan, size_t i) {
    const uint32_t *corners = scan->triangles + 3 * i;
    triangle t = {.corner = scan->points[corners[0]]};
    for (uint32_t k = 0; k < 2; ++k) t.sides[k] = osd_minus(scan->points[corners[k + 1]], t.corner);
    const osd_vec a = osd_unit(t.sides[0]), b = osd_unit(t.sides[1]), across = osd_cross(a, b);
    t.normal = osd_unit(across);
    t.area = (double)osd_dot(a, t.sides[0]) * (double)osd_dot(b, t.sides[1]) * (double)osd_length(across);
    if (!(t.area < HUGE_VAL)) t.area = 0;
    return t;
}

/* Stratified sampling: the points take equal steps through the total area. A triangle's area grows as the square of
 * the way out from its corner, hence the root. They take golden-ratio steps across it: 2654435769 is 2^32 over that
 * ratio. */
static uint32_t spread_over_triangles(const osd_scan *scan, uint32_t count, osd_vec *points, osd_vec *normals) {
    double total = 0, passed = 0;
    uint32_t made = 0;
    for (uint32_t i = 0; i < scan->triangle_count; ++i) total += triangle_of(scan, i).area;
    for (uint32_t i = 0; total > 0 && i < scan->triangle_count; ++i) {
        const triangle t = triangle_of(scan, i);
        for (double at = 0; made < count && (at = (made + 0.5) * total / count - passed) < t.area; ++made) {
            const float out = (float)sqrt(fmax(at / t.area, 0)), across = (float)(made * 2654435769u) * 0x1p-32f;
            points[made] =
                osd_plus_times(osd_plus_times(t.corner, out * (1 - across), t.sides[0]), out * across, t.sides[1]);
            normals[made] = t.normal;
        }
        passed += t.area;
    }
    return made;
}

void osd_scan_find_normals(const osd_scan *scan, osd_vec *normals) {
    for (const uint32_t *t = scan->triangles; t < scan->triangles + 3 * (size_t)scan->triangle_count; t += 3) {
        const osd_vec a = scan->points[t[0]],
                      normal = osd_cross(osd_minus(scan->points[t[1]], a), osd_minus(scan->points[t[2]], a));
        for (uint32_t k = 0; k < 3; ++k) normals[t[k]] = osd_plus(normals[t[k]], normal);
    }
    for (uint32_t i = 0; i < scan->count; ++i) normals[i] = osd_unit(normals[i]);
}

osd_status osd_scan_shape(const osd_scan *scan, const char *role, uint32_t spread, osd_pool *pool, osd_shape *out,
                          osd_error *error) {
    *out = (osd_shape){osd_points_of(scan->points, scan->count), scan->normals, {{0, 0, 0}, 0}};
    if (scan->count == 0)
        return OSD_FAIL_AT(error, OSD_ERROR_INPUT, scan->name, 0, "the %s is empty: it has no finite points", role);
    if (spread != 0 && scan->triangle_count != 0) {
        osd_vec *points = OSD_NEW(pool, osd_vec, 2 * (uint64_t)spread);
        if (points == NULL) return OSD_NO_MEMORY(error);
        const uint32_t count = spread_over_triangles(scan, spread, points, points + spread);
        if (count != 0) *out = (osd_shape){.points = osd_points_of(points, count), .normals = points + spread};
    }
    out->extent = osd_extent_of(&out->points);
    if (!osd_points_are_collinear(&out->points, out->extent)) return OSD_OK;
    return OSD_FAIL_AT(error, OSD_ERROR_INPUT, scan->name, 0,
                       "the points of the %s are collinear, so they describe no surface", role);
}
