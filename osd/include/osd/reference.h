/* The reference: the textbook rules in double precision on a plain mesh. It is slow, and shares no tables or rules
 * with the evaluators, so it can judge them. */
#ifndef OSD_REFERENCE_H
#define OSD_REFERENCE_H

#include <osd/osd.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct osd_reference osd_reference;

/* In the stable order; points into the reference. A split or a channel keeps those numbers for each vertex's first
 * copy, and the other copies follow, so compare such a result corner by corner. */
typedef struct osd_reference_result {
    uint32_t struct_size;
    uint32_t vertex_count;
    uint32_t face_count; /* without holes */
    uint32_t face_size;  /* as in osd_tables_info */
    uint64_t index_count;
    const double *values; /* packed, at the length of the frame's vertex data */
    const double *varying;
    const uint32_t *indices;
    const uint32_t *base_faces;
    const double *normals; /* with `tangents`, and otherwise NULL */
} osd_reference_result;

/** Subdivides the inputs of `frame`; its outputs are not used, nor are the method and `varying` of `desc`. */
OSD_API osd_status osd_reference_create(osd_context *context, const osd_mesh *mesh, const osd_tables_desc *desc,
                                        const osd_frame *frame, osd_reference **out, osd_error *error);
OSD_API void osd_reference_destroy(osd_reference *reference);
OSD_API osd_status osd_reference_describe(const osd_reference *reference, osd_reference_result *out, osd_error *error);

#ifdef __cplusplus
}
#endif
#endif
