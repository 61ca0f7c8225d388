/* Finding the large planes of a scan, such as the table that an object stood on. */
#ifndef OSD_FIT_PLANES_H
#define OSD_FIT_PLANES_H

#include "fit/closest.h"
#include "fit/scan.h"

enum {
    OSD_PLANE_SAMPLES = 8192, /* the most points that these functions take */
    OSD_MOST_PLANES = 4       /* a turntable, its table, and two walls */
};

/* It holds the points whose heights over it are from `low` to `high`. */
typedef struct osd_slab {
    osd_vec centre, normal;
    float low, high;
} osd_slab;

static inline float osd_slab_height(const osd_slab *slab, osd_vec point) {
    return osd_dot(slab->normal, osd_minus(point, slab->centre));
}

static inline bool osd_slab_holds(const osd_slab *slab, osd_vec point) {
    const float height = osd_slab_height(slab, point);
    return height >= slab->low && height <= slab->high;
}

/* The plane that holds the most points, as thick as their noise. `size` is the radius of the object, and `scratch` has
 * a float for each point. False if no plane holds a tenth of them. */
bool osd_largest_plane(const osd_vec *points, uint32_t count, float size, float *scratch, osd_slab *out);

/* If a shape has a large plane, with two thirds of the rest on one side, this leaves only that side, in the pool. */
osd_status osd_shape_cut_plane(osd_shape *shape, osd_pool *pool, bool *has_plane, osd_error *error);

/* Finds the planes that a scan has and a model lacks, from samples of the scan and their projections on the model,
 * whose radius is `size`. A slab also holds all that is beyond it, if the model is on one side. */
osd_status osd_find_supports(osd_context *context, const osd_vec *points, const osd_projection *projections,
                             uint32_t count, float size, osd_slab supports[OSD_MOST_PLANES], uint32_t *support_count,
                             osd_error *error);

#endif
