/* What the C side of the CUDA backend calls in the .cu files. Each function only picks a variant and enqueues it.
 * Arguments are checked, their pointers are the device's, and there is at least one row. */
#ifndef OSD_CUDA_KERNELS_H
#define OSD_CUDA_KERNELS_H

#include "base/frame.h"
#include "kernels/backward.h"
#include "kernels/gather.h"
#include "kernels/grids.h"
#include "kernels/rules.h"
#include "kernels/sample.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct osd_queue {
    cudaStream_t stream;
    uint32_t shared_bytes; /* that a block may have; the leap's kernels need to know */
    bool overlap;          /* the kernel may start before the previous one ends, and waits for it inside */
    bool large_tables;     /* they cannot stay in the cache between frames, so they should not fill it */
} osd_queue;

/* All that a smooth Catmull-Clark vertex of valence 4 needs of its row. Any other has the offset OSD_NONE. */
typedef struct osd_ring_head {
    uint32_t offset, parent;
} osd_ring_head;

OSD_RULE osd_ring_head osd_ring_head_of(const osd_vertex_row *row) {
    const osd_ring_head head = {row->valence == 4 ? row->offset : OSD_NONE, row->parent};
    return head;
}

/* The stable kernel takes tiles in parts of this many faces, whose points fit in shared memory. */
OSD_RULE uint32_t osd_part_faces(const osd_leap *leap) {
    const uint32_t most_points = 2592; /* half that is 25% slower, and twice that 5% */
    uint32_t faces = OSD_TILE_FACES;
    while (faces * leap->matrix_rows > most_points) faces /= 2;
    return faces;
}

/* How a vertex lies in the output, which decides the width of the stores. */
typedef enum osd_vertex_layout {
    OSD_BARE_VERTICES,   /* with no tangents or normals */
    OSD_SHADED_VERTICES, /* a position and then its normal, as three aligned pairs */
    OSD_WHOLE_VERTICES,  /* those and then two floats of fixed data, as two aligned fours */
    OSD_NORMALS_APART,   /* a position, and a normal anywhere else */
    OSD_WITH_TANGENTS
} osd_vertex_layout;

typedef struct osd_vertex_sinks { /* all that a frame writes for a vertex */
    osd_transfer data;
    osd_tangent_sinks tangents;
    osd_transfer fixed; /* which kernels copy only into whole vertices */
    osd_vertex_layout layout;
} osd_vertex_sinks;

static inline osd_vertex_layout osd_vertex_layout_of(const osd_transfer *data, const osd_tangent_sinks *tangents,
                                                     const osd_transfer *fixed) {
    const uintptr_t alignment = (uintptr_t)data->to | data->to_stride * sizeof(float);
    if (!osd_wants_tangents(tangents)) return OSD_BARE_VERTICES;
    if (tangents->du.data != NULL || tangents->dv.data != NULL) return OSD_WITH_TANGENTS;
    if (tangents->normals.data != data->to + 3 || tangents->normals.stride != data->to_stride || alignment % 8 != 0)
        return OSD_NORMALS_APART;
    const bool is_whole = fixed->length == 2 && fixed->to == data->to + 6 && fixed->to_stride == data->to_stride &&
                          alignment % 16 == 0 && ((uintptr_t)fixed->from | fixed->from_stride * sizeof(float)) % 8 == 0;
    return is_whole ? OSD_WHOLE_VERTICES : OSD_SHADED_VERTICES;
}

static inline osd_vertex_sinks osd_vertex_sinks_of(osd_transfer data, osd_tangent_sinks tangents, osd_transfer fixed) {
    const osd_vertex_sinks sinks = {data, tangents, fixed, osd_vertex_layout_of(&data, &tangents, &fixed)};
    return sinks;
}

/* Whether the code that the current device runs can do that waiting. */
cudaError_t osd_kernels_can_overlap(bool *out);

cudaError_t osd_enqueue_rows(osd_kernel kernel, const osd_level_tables *tables, uint32_t begin, uint32_t end,
                             const osd_transfer data[OSD_DATA_KINDS], osd_queue queue);
/* The passes of a Catmull-Clark or Loop level that follow its faces, in one launch. */
cudaError_t osd_enqueue_edges_and_vertices(const osd_level_tables *tables, const osd_ring_head *heads,
                                           const osd_transfer data[OSD_DATA_KINDS], osd_queue queue);
cudaError_t osd_enqueue_edits(const osd_edit_row *rows, uint32_t begin, uint32_t end, const float *values,
                              const osd_transfer *data, osd_queue queue);
cudaError_t osd_enqueue_gather(const osd_gather *gather, const osd_transfer *data, osd_queue queue);
cudaError_t osd_enqueue_stencils(const osd_stencils *stencils, const osd_transfer *data, osd_queue queue);
typedef cudaError_t osd_leap_launcher(const osd_leap_step *step, osd_data kind, const osd_transfer *data,
                                      osd_queue queue);
/* The first takes a shallow leap in either order; the others a deep one, each in its own. The last
 * takes tiles in parts. */
osd_leap_launcher osd_enqueue_shallow_leap, osd_enqueue_leap, osd_enqueue_stable_leap;
cudaError_t osd_enqueue_limit(const osd_gather *gather, const osd_transfer *data, const osd_tangent_sinks *tangents,
                              osd_queue queue);
cudaError_t osd_enqueue_leap_with_tangents(const osd_leap_step *step, const osd_vertex_sinks *sinks, osd_queue queue);
/* For at most this many components, and points over a closed face, without normals and with them. It writes no
 * tangents, and bare vertices only in the stable order, whose maps must be those of the leap's own faces. */
enum { OSD_STAGED_COMPONENTS = 3, OSD_STAGED_POINTS = 45, OSD_STAGED_NORMALS = 25 };
cudaError_t osd_enqueue_staged_leap(const osd_leap_step *step, osd_data kind, const osd_vertex_sinks *sinks,
                                    osd_queue queue);
/* The three passes of grids, for this many components at most. */
enum { OSD_GRID_COMPONENTS = 3 };
typedef cudaError_t osd_grid_launcher(const osd_grid_job *job, osd_queue queue);
osd_grid_launcher osd_enqueue_stars, osd_enqueue_strips, osd_enqueue_merged_faces, osd_enqueue_grid_faces; /* in turn */
cudaError_t osd_enqueue_sums(const osd_sparse *sums, bool adds, const osd_transfer *data, osd_queue queue);
cudaError_t osd_enqueue_partials(const osd_leap_step *step, const osd_transfer *data, osd_queue queue);

typedef struct osd_sample_room {
    float *weights;      /* osd_sample_room_floats of them */
    uint32_t *first_bad; /* lowered to the position of any location out of range */
} osd_sample_room;

size_t osd_sample_room_floats(const osd_pieces *pieces);
cudaError_t osd_enqueue_samples(const osd_sample_job *job, bool spread, osd_sample_room room, osd_queue queue);

cudaError_t osd_enqueue_indices(const osd_index_job *job, uint32_t *out, osd_queue queue);

#ifdef __cplusplus
}
#endif
#endif
