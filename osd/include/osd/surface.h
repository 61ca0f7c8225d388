/* The limit surface at any location, with derivatives and gradients.
 *
 *     mesh -> surface (once for a topology) -> sampler: load a cage, then run any number of batches
 *
 * Exactly at an extraordinary vertex, the true derivatives vanish or are unbounded. There du and dv are finite vectors
 * that span the tangent plane of the location's own side of any crease, with du along the u axis and a length like that
 * of the nearby edges, and the second derivatives are 0. Elsewhere all are the true ones. Holes have a surface too. */
#ifndef OSD_SURFACE_H
#define OSD_SURFACE_H

#include <osd/osd.h>

#ifdef __cplusplus
extern "C" {
#endif

#define OSD_MAX_SURFACE_VALENCE 1024u /* faces at a vertex, and corners of a polygon; bilinear has no limit */

typedef struct osd_surface osd_surface; /* immutable, and holds no positions */

typedef struct osd_surface_info {
    uint32_t struct_size;
    uint32_t cage_vertex_count; /* or the values of its channel */
    uint32_t cage_face_count;
    uint32_t face_count; /* as osd_location numbers them */
    uint64_t table_bytes;
    const uint32_t *first_faces; /* the first such number of each cage face, and then face_count */
} osd_surface_info;

/** Reads the scheme, the rules and the channel of `desc`; its other fields make no difference. */
OSD_API osd_status osd_surface_create(osd_context *context, const osd_mesh *mesh, const osd_tables_desc *desc,
                                      osd_surface **out, osd_error *error);
OSD_API void osd_surface_destroy(osd_surface *surface);
OSD_API osd_status osd_surface_describe(const osd_surface *surface, osd_surface_info *out, osd_error *error);

typedef struct osd_sampler_desc {
    uint32_t struct_size;
    uint32_t width;     /* the length of the data, in the cage and in every batch */
    uint32_t gradients; /* not 0: also build what the transpose needs */
} osd_sampler_desc;

/* Each output has one item for each location, or length 0 to leave it out. */
typedef struct osd_batch {
    uint32_t struct_size;
    uint32_t count;
    const osd_location *locations;
    osd_output value, du, dv, duu, duv, dvv;
    /* Of a longer call that the batch is part of, whose last report it then repeats (<osd/services.h>); or NULL. */
    const struct osd_progress *outer;
    /* With no `locations`, the same in two packed arrays, as array libraries hold them: the faces, and pairs of u, v.
     */
    const int64_t *faces;
    const float *uvs;
} osd_batch;

/* The transpose of loading a cage and running a batch: `cage` is set to the gradient that the inputs induce on it. */
typedef struct osd_batch_gradient {
    uint32_t struct_size;
    uint32_t count;
    const osd_location *locations;
    osd_input value, du, dv, duu, duv, dvv;
    osd_output cage;
    uint64_t skip_edits;  /* as in the frame */
    const int64_t *faces; /* these two as in the batch */
    const float *uvs;
} osd_batch_gradient;

typedef struct osd_sampler osd_sampler; /* on the CPU; <osd/cuda.h> has the GPU's. It runs one call at a time. */

/** `surface` must outlive the sampler. None of the calls below allocates. */
OSD_API osd_status osd_sampler_create(const osd_surface *surface, const osd_sampler_desc *desc, osd_sampler **out,
                                      osd_error *error);
OSD_API void osd_sampler_destroy(osd_sampler *sampler);
/** Takes in the `cage` of a frame, with its edits. The frame's other buffers are not used. */
OSD_API osd_status osd_sampler_load(osd_sampler *sampler, const osd_frame *frame, osd_error *error);
/** A location out of range is an error that gives its position in the batch; nothing is written then. */
OSD_API osd_status osd_sampler_run(osd_sampler *sampler, const osd_batch *batch, osd_error *error);
/** Needs no loaded cage, and leaves one as it is. */
OSD_API osd_status osd_sampler_transpose(osd_sampler *sampler, const osd_batch_gradient *gradient, osd_error *error);

#ifdef __cplusplus
}
#endif
#endif
