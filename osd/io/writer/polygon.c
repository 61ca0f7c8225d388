/* Ear clipping (Meisters 1975): a simple polygon always has a convex corner whose triangle holds no other corner. */
#include "io/writer/polygon.h"

typedef struct polygon {
    const float *positions;
    const uint32_t *vertices;
    double normal[3];         /* the vector area, which gives the plane of a polygon that is not flat */
    uint32_t *before, *after; /* the ring of corners that are left */
} polygon;

/* Adds (b - a) x (c - a). In doubles, it cannot overflow. */
static void add_cross(const polygon *p, uint32_t a, uint32_t b, uint32_t c, double sum[3]) {
    double u[3], v[3];
    for (size_t i = 0; i < 3; ++i) {
        const double origin = p->positions[3 * (size_t)p->vertices[a] + i];
        u[i] = (double)p->positions[3 * (size_t)p->vertices[b] + i] - origin;
        v[i] = (double)p->positions[3 * (size_t)p->vertices[c] + i] - origin;
    }
    sum[0] += u[1] * v[2] - u[2] * v[1], sum[1] += u[2] * v[0] - u[0] * v[2], sum[2] += u[0] * v[1] - u[1] * v[0];
}

/* Above 0 if the three corners turn as the polygon does. */
static double turn(const polygon *p, uint32_t a, uint32_t b, uint32_t c) {
    double cross[3] = {0};
    add_cross(p, a, b, c, cross);
    return cross[0] * p->normal[0] + cross[1] * p->normal[1] + cross[2] * p->normal[2];
}

static polygon polygon_of(const float *positions, const uint32_t *vertices, uint32_t size) {
    polygon p = {positions, vertices, .normal = {0}};
    for (uint32_t i = 2; i < size; ++i) add_cross(&p, 0, i - 1, i, p.normal);
    return p;
}

bool osd_polygon_is_fan(const float *positions, const uint32_t *vertices, uint32_t size) {
    if (size == 3) return true;
    const polygon p = polygon_of(positions, vertices, size);
    for (uint32_t i = 2; i < size; ++i)
        if (turn(&p, 0, i - 1, i) < 0) return false;
    return true;
}

/* An outline that is bridged to a hole passes some places twice. */
static bool coincide(const polygon *p, uint32_t a, uint32_t b) {
    const float *x = p->positions + 3 * (size_t)p->vertices[a], *y = p->positions + 3 * (size_t)p->vertices[b];
    return x[0] == y[0] && x[1] == y[1] && x[2] == y[2];
}

static bool is_ear(const polygon *p, uint32_t b) {
    const uint32_t a = p->before[b], c = p->after[b];
    if (coincide(p, a, b) || coincide(p, b, c) || coincide(p, c, a)) return true; /* with no area to misplace */
    if (turn(p, a, b, c) <= 0) return false;
    for (uint32_t i = p->after[c]; i != a; i = p->after[i])
        if (turn(p, c, a, i) >= 0 && turn(p, a, b, i) >= 0 && turn(p, b, c, i) >= 0 && !coincide(p, i, a) &&
            !coincide(p, i, b) && !coincide(p, i, c))
            return false;
    return true;
}

static void clip_ears(const polygon *p, uint32_t size, uint32_t *corners) {
    /* A simple polygon needs a few tests for each corner. The allowance bounds the time of one that is not simple. */
    uint64_t allowance = 64 * (uint64_t)size;
    uint32_t at = 1;
    for (uint32_t left = size; left >= 3; --left) {
        for (uint32_t tried = 0; left > 3 && tried < left && allowance != 0 && !is_ear(p, at); ++tried, --allowance)
            at = p->after[at];
        const uint32_t a = p->before[at], c = p->after[at];
        *corners++ = a, *corners++ = at, *corners++ = c;
        p->after[a] = c, p->before[c] = a;
        at = a; /* only these two can have become ears */
    }
}

void osd_polygon_triangulate(const float *positions, const uint32_t *vertices, uint32_t size, uint32_t *corners,
                             uint32_t *scratch) {
    if (osd_polygon_is_fan(positions, vertices, size)) {
        for (uint32_t i = 2; i < size; ++i) *corners++ = 0, *corners++ = i - 1, *corners++ = i;
        return;
    }
    polygon p = polygon_of(positions, vertices, size);
    p.before = scratch, p.after = scratch + size;
    for (uint32_t i = 0; i < size; ++i) scratch[i] = (i + size - 1) % size, scratch[size + i] = (i + 1) % size;
    clip_ears(&p, size, corners);
}
