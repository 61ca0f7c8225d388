/* Three floats at a time, in double precision. */
#ifndef OSD_TESTS_VECTORS_H
#define OSD_TESTS_VECTORS_H

#include <math.h>

typedef struct test_vector {
    double x, y, z;
} test_vector;

static inline test_vector test_load(const float *v) { return (test_vector){(double)v[0], (double)v[1], (double)v[2]}; }
static inline double test_length(test_vector v) { return sqrt(v.x * v.x + v.y * v.y + v.z * v.z); }

static inline test_vector test_mix(double s, test_vector a, double t, test_vector b) {
    return (test_vector){s * a.x + t * b.x, s * a.y + t * b.y, s * a.z + t * b.z};
}

static inline double test_distance(test_vector a, test_vector b) { return test_length(test_mix(1, a, -1, b)); }

static inline test_vector test_cross(test_vector a, test_vector b) {
    return (test_vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline test_vector test_unit(test_vector v) { return test_mix(1 / test_length(v), v, 0, v); }

#endif
