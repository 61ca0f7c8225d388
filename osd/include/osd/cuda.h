/* Osier on NVIDIA GPUs. This header needs neither CUDA's nor OpenGL's. Where the library was built without CUDA, or
 * the machine has no GPU, every call that can fail gives OSD_ERROR_UNAVAILABLE.
 *
 * A call touches only the device that it is given, and leaves the thread's current device and context as they were. */
#ifndef OSD_CUDA_H
#define OSD_CUDA_H

#include <osd/device.h>
#include <osd/inspect.h>
#include <osd/surface.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct CUstream_st *osd_cuda_stream; /* a cudaStream_t; NULL is the default stream */

typedef struct osd_cuda_device_info {
    uint32_t struct_size;
    uint32_t compute_capability; /* 90 for 9.0 */
    uint64_t free_bytes;
    char name[256];
} osd_cuda_device_info;

/** Starts CUDA on the device, which takes a moment the first time. */
OSD_API osd_status osd_cuda_device_describe(uint32_t device, osd_cuda_device_info *out, osd_error *error);

/** Waits for the work on a stream, for hosts that have no CUDA code of their own. */
OSD_API osd_status osd_cuda_stream_wait(uint32_t device, osd_cuda_stream stream, osd_error *error);

/* ---- Evaluation ---- */

typedef struct osd_cuda_evaluator osd_cuda_evaluator;

/** Copies the tables to the device, and waits for that. `tables` must outlive the evaluator. */
OSD_API osd_status osd_cuda_evaluator_create(const osd_tables *tables, const osd_evaluator_desc *desc, uint32_t device,
                                             osd_cuda_evaluator **out, osd_error *error);
/** Waits for the device. */
OSD_API void osd_cuda_evaluator_destroy(osd_cuda_evaluator *evaluator);
/** Enqueues one frame, whose pointers are all the device's. It allocates nothing and waits for nothing, so a CUDA graph
 *  can capture it. Frames share the evaluator's scratch memory: keep them on one stream, or order them yourself. */
OSD_API osd_status osd_cuda_evaluator_run(osd_cuda_evaluator *evaluator, const osd_frame *frame, osd_cuda_stream stream,
                                          osd_error *error);
/** The same for the transpose, whose result does not change from run to run. */
OSD_API osd_status osd_cuda_evaluator_transpose(osd_cuda_evaluator *evaluator, const osd_gradient *gradient,
                                                osd_cuda_stream stream, osd_error *error);
/** As osd_tables_indices, computed on the device into its memory. Runs on `stream`, and waits for it. */
OSD_API osd_status osd_cuda_tables_indices(const osd_tables *tables, osd_order order, uint32_t device, uint32_t *out,
                                           size_t capacity, osd_cuda_stream stream, osd_error *error);

/* ---- Evaluation anywhere ----
 *
 * As in <osd/surface.h>, with the device's pointers. Load, run and transpose only enqueue; keep them on one stream. */

typedef struct osd_cuda_sampler osd_cuda_sampler;

OSD_API osd_status osd_cuda_sampler_create(const osd_surface *surface, const osd_sampler_desc *desc, uint32_t device,
                                           osd_cuda_sampler **out, osd_error *error);
OSD_API void osd_cuda_sampler_destroy(osd_cuda_sampler *sampler);
OSD_API osd_status osd_cuda_sampler_load(osd_cuda_sampler *sampler, const osd_frame *frame, osd_cuda_stream stream,
                                         osd_error *error);
/** A location out of range gets NaN in every output. */
OSD_API osd_status osd_cuda_sampler_run(osd_cuda_sampler *sampler, const osd_batch *batch, osd_cuda_stream stream,
                                        osd_error *error);
/** A location out of range adds nothing. Sums are atomic, so their last bits can change from run to run. */
OSD_API osd_status osd_cuda_sampler_transpose(osd_cuda_sampler *sampler, const osd_batch_gradient *gradient,
                                              osd_cuda_stream stream, osd_error *error);
/** Waits for the stream. Fails with the lowest position of a location out of range in any batch since the last check.
 */
OSD_API osd_status osd_cuda_sampler_check(osd_cuda_sampler *sampler, osd_cuda_stream stream, osd_error *error);

/* ---- Graphs ----
 *
 * A graph that has captured a call uses the memory of that evaluator or sampler whenever it is launched. Both may be
 * made and destroyed during a capture, so a host that does not own the graph can give it some of its own, and watch for
 * the time to destroy them. */

typedef struct osd_cuda_graph_watch osd_cuda_graph_watch;

/** Gives the number of the capture that the stream is in, which no other in this process has; or 0. */
OSD_API osd_status osd_cuda_stream_capture(uint32_t device, osd_cuda_stream stream, uint64_t *out, osd_error *error);
/** Watches the graph that the stream is capturing. */
OSD_API osd_status osd_cuda_graph_watch_create(uint32_t device, osd_cuda_stream stream, osd_cuda_graph_watch **out,
                                               osd_error *error);
OSD_API void osd_cuda_graph_watch_destroy(osd_cuda_graph_watch *watch);
/** Not 0 once the graph, its copies and its executables have all been destroyed, and their launches have finished. */
OSD_API uint32_t osd_cuda_graph_watch_is_over(const osd_cuda_graph_watch *watch);

/* ---- Buffers ----
 *
 * Any device pointer will do in a frame. These are for hosts that have no CUDA code of their own. */

typedef struct osd_cuda_buffer osd_cuda_buffer;

OSD_API osd_status osd_cuda_buffer_create(osd_context *context, uint32_t device, size_t size_bytes,
                                          osd_cuda_buffer **out, osd_error *error);
/** Memory that OpenGL or Vulkan imports once, from `*descriptor`: an opaque POSIX file descriptor, which is then yours
 *  to hand over or to close. Import osd_cuda_buffer_size_bytes, which is rounded up. The buffer is never mapped: you
 *  keep the two sides apart, by waiting for each or with semaphores on your stream. */
OSD_API osd_status osd_cuda_buffer_create_shared(osd_context *context, uint32_t device, size_t size_bytes,
                                                 osd_cuda_buffer **out, int32_t *descriptor, osd_error *error);
/** Wraps an OpenGL buffer object that has its storage. Its context must be current here, in map and unmap, and in
 *  destroy. The wrapper has data only while it is mapped, and OpenGL may use the buffer only while it is not. */
OSD_API osd_status osd_cuda_buffer_register_gl(osd_context *context, uint32_t device, uint32_t gl_buffer,
                                               osd_cuda_buffer **out, osd_error *error);
OSD_API void osd_cuda_buffer_destroy(osd_cuda_buffer *buffer);
/** Each call is slow whatever the count, so give all of a frame's OpenGL buffers, of one device, at once. */
OSD_API osd_status osd_cuda_buffers_map(osd_cuda_buffer *const *buffers, uint32_t count, osd_cuda_stream stream,
                                        osd_error *error);
OSD_API osd_status osd_cuda_buffers_unmap(osd_cuda_buffer *const *buffers, uint32_t count, osd_cuda_stream stream,
                                          osd_error *error);
/** The device address and size; NULL and 0 while an OpenGL buffer is not mapped. */
OSD_API void *osd_cuda_buffer_data(const osd_cuda_buffer *buffer);
OSD_API size_t osd_cuda_buffer_size_bytes(const osd_cuda_buffer *buffer);
/** Each copies on `stream`, and waits for it. */
OSD_API osd_status osd_cuda_buffer_write(osd_cuda_buffer *buffer, size_t offset_bytes, const void *host,
                                         size_t size_bytes, osd_cuda_stream stream, osd_error *error);
OSD_API osd_status osd_cuda_buffer_read(const osd_cuda_buffer *buffer, size_t offset_bytes, void *host,
                                        size_t size_bytes, osd_cuda_stream stream, osd_error *error);

/* ---- Level kernels ----
 *
 * An evaluator runs these for you. Call them to keep every level, or to run your own work between them. */

/** As osd_tables_level, with pointers to the evaluator's copy on the device. */
OSD_API osd_status osd_cuda_evaluator_level(const osd_cuda_evaluator *evaluator, uint32_t level, osd_level_tables *out,
                                            osd_error *error);

/* Each enqueues rows [begin, end) of its table on the current device. The frame's inputs are the parent level, and its
 * outputs the level being made, in the evaluation order; vertex and varying data are refined in the one launch.
 *
 * Run a face kernel first, the one that `face_layout` names (Loop has none). Edge and vertex kernels may then run in
 * any order. The Catmull-Clark and Loop kernels take the rows before `smooth_vertex_rows`, and the sharp kernel any
 * rows. Edits come last; their kernel changes the vertex output in place and reads no input. */
typedef osd_status osd_cuda_launcher(const osd_level_tables *tables, const osd_frame *frame, uint32_t begin,
                                     uint32_t end, osd_cuda_stream stream, osd_error *error);

OSD_API osd_cuda_launcher osd_cuda_launch_face;
OSD_API osd_cuda_launcher osd_cuda_launch_quad_face;
OSD_API osd_cuda_launcher osd_cuda_launch_tri_quad_face;
OSD_API osd_cuda_launcher osd_cuda_launch_edge;
OSD_API osd_cuda_launcher osd_cuda_launch_bilinear_edge;
OSD_API osd_cuda_launcher osd_cuda_launch_catmark_vertex;
OSD_API osd_cuda_launcher osd_cuda_launch_loop_vertex;
OSD_API osd_cuda_launcher osd_cuda_launch_sharp_vertex;
OSD_API osd_cuda_launcher osd_cuda_launch_bilinear_vertex;
OSD_API osd_cuda_launcher osd_cuda_launch_vertex_edit;

#ifdef __cplusplus
}
#endif
#endif
