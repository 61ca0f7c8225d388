/* A mesh ready to draw: one index over position, normal and UV, as triangles with a range for each material.
 *
 * A drawing holds what never changes. Each frame, an evaluator of its tables, on the CPU or the GPU, writes positions
 * and normals into your vertex buffer, interleaved with the UVs as you like. A GPU is fastest when the frame copies
 * the UVs too, as its `fixed` data. For a mesh that is being edited, use OSD_METHOD_GRIDS. */
#ifndef OSD_DRAWING_H
#define OSD_DRAWING_H

#include <osd/device.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct osd_drawing osd_drawing; /* immutable */

typedef struct osd_draw_range { /* this layout never changes */
    uint64_t first_index, index_count;
    uint32_t material; /* in the mesh's names, or OSD_NONE */
    uint32_t reserved;
} osd_draw_range;

typedef struct osd_drawing_info { /* points into the drawing */
    uint32_t struct_size;
    uint32_t vertex_count;
    uint32_t range_count;
    uint32_t has_uvs;
    uint64_t index_count;
    const osd_draw_range *ranges; /* by rising material; none is empty */
    const osd_tables *tables;     /* with tangents, and split at creases and UV seams; use the evaluation order */
    uint32_t keeps_indices;       /* not 0: the drawing that this one updates has the same vertices and indices */
    uint32_t keeps_uvs;           /* not 0: and the same UVs */
} osd_drawing_info;

/** `desc` is as for osd_tables_create, but its `tangents` and `split` are taken as set, and of its channel only the
 *  interpolation is read, for the mesh's UVs. */
OSD_API osd_status osd_drawing_create(osd_context *context, const osd_mesh *mesh, const osd_tables_desc *desc,
                                      osd_drawing **out, osd_error *error);
/** Draws a changed mesh as `previous` drew its own. With OSD_METHOD_GRIDS, a change of sharpness leaves the host's
 *  buffers as they are, unless it makes or ends an infinitely sharp crease; the info says which still hold. Only the
 *  evaluator must be made again. */
OSD_API osd_status osd_drawing_update(const osd_drawing *previous, const osd_mesh *mesh, osd_drawing **out,
                                      osd_error *error);
OSD_API void osd_drawing_destroy(osd_drawing *drawing);
OSD_API osd_status osd_drawing_describe(const osd_drawing *drawing, osd_drawing_info *out, osd_error *error);
/** Writes `index_count` indices. A face becomes a fan from its first corner, so a quad is two triangles in a row. */
OSD_API osd_status osd_drawing_indices(const osd_drawing *drawing, uint32_t *out, size_t capacity, osd_error *error);
/** Writes each vertex's UV to the host's memory; `uvs->length` is 2. Without UVs in the mesh, they are 0. */
OSD_API osd_status osd_drawing_uvs(const osd_drawing *drawing, const osd_output *uvs, osd_error *error);
/** Writes the indices, and the UVs in packed pairs, to the start of a device's buffers, and waits. Either may be NULL.
 *  CUDA makes them where they are to lie. */
OSD_API osd_status osd_drawing_write(const osd_drawing *drawing, osd_device *device, const osd_buffer *indices,
                                     const osd_buffer *uvs, osd_error *error);

/** For each vertex of `from`, writes the vertex that `to` has at the same corner, or 0 if it is in no face. Both are
 *  tables of one mesh, scheme and level. This brings any further channel into a drawing that is split along its seams.
 */
OSD_API osd_status osd_tables_match(const osd_tables *from, osd_order from_order, const osd_tables *to,
                                    osd_order to_order, uint32_t *out, size_t capacity, osd_error *error);

#ifdef __cplusplus
}
#endif
#endif
