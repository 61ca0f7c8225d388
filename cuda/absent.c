/* Stands in for this folder in a build without CUDA, so that a program links and runs against either build. */
#include "plan/backend.h"

#include <osd/cuda.h>

// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter): the signatures are the header's

static osd_status absent(osd_error *error) {
    return OSD_FAIL(error, OSD_ERROR_UNAVAILABLE, "no usable NVIDIA GPU: this build of Osier has no CUDA");
}

static osd_status open_device(osd_device *device, osd_error *error) { return absent(error); }

const osd_backend_ops osd_cuda_backend = {.name = "cuda", .open = open_device};

static osd_status no_buffer(osd_cuda_buffer **out, osd_error *error) {
    if (out != NULL) *out = NULL;
    return absent(error);
}

osd_status osd_cuda_device_describe(uint32_t device, osd_cuda_device_info *out, osd_error *error) {
    return absent(error);
}

osd_status osd_cuda_stream_wait(uint32_t device, osd_cuda_stream stream, osd_error *error) { return absent(error); }

osd_status osd_cuda_evaluator_create(const osd_tables *tables, const osd_evaluator_desc *desc, uint32_t device,
                                     osd_cuda_evaluator **out, osd_error *error) {
    if (out != NULL) *out = NULL;
    return absent(error);
}

void osd_cuda_evaluator_destroy(osd_cuda_evaluator *evaluator) {}

osd_status osd_cuda_evaluator_level(const osd_cuda_evaluator *evaluator, uint32_t level, osd_level_tables *out,
                                    osd_error *error) {
    return absent(error);
}

osd_status osd_cuda_sampler_create(const osd_surface *surface, const osd_sampler_desc *desc, uint32_t device,
                                   osd_cuda_sampler **out, osd_error *error) {
    if (out != NULL) *out = NULL;
    return absent(error);
}

void osd_cuda_sampler_destroy(osd_cuda_sampler *sampler) {}

osd_status osd_cuda_sampler_check(osd_cuda_sampler *sampler, osd_cuda_stream stream, osd_error *error) {
    return absent(error);
}

osd_status osd_cuda_stream_capture(uint32_t device, osd_cuda_stream stream, uint64_t *out, osd_error *error) {
    return absent(error);
}

osd_status osd_cuda_graph_watch_create(uint32_t device, osd_cuda_stream stream, osd_cuda_graph_watch **out,
                                       osd_error *error) {
    if (out != NULL) *out = NULL;
    return absent(error);
}

void osd_cuda_graph_watch_destroy(osd_cuda_graph_watch *watch) {}

uint32_t osd_cuda_graph_watch_is_over(const osd_cuda_graph_watch *watch) { return 1; }

#define DEFINE_ENQUEUER(name, object, argument)                                                                        \
    osd_status name(struct object *self, const struct argument *given, osd_cuda_stream stream, osd_error *error) {     \
        return absent(error);                                                                                          \
    }

DEFINE_ENQUEUER(osd_cuda_evaluator_run, osd_cuda_evaluator, osd_frame)
DEFINE_ENQUEUER(osd_cuda_evaluator_transpose, osd_cuda_evaluator, osd_gradient)
DEFINE_ENQUEUER(osd_cuda_sampler_load, osd_cuda_sampler, osd_frame)
DEFINE_ENQUEUER(osd_cuda_sampler_run, osd_cuda_sampler, osd_batch)
DEFINE_ENQUEUER(osd_cuda_sampler_transpose, osd_cuda_sampler, osd_batch_gradient)

osd_status osd_cuda_tables_indices(const osd_tables *tables, osd_order order, uint32_t device, uint32_t *out,
                                   size_t capacity, osd_cuda_stream stream, osd_error *error) {
    return absent(error);
}

osd_status osd_cuda_buffer_create(osd_context *context, uint32_t device, size_t size_bytes, osd_cuda_buffer **out,
                                  osd_error *error) {
    return no_buffer(out, error);
}

osd_status osd_cuda_buffer_create_shared(osd_context *context, uint32_t device, size_t size_bytes,
                                         osd_cuda_buffer **out, int32_t *descriptor, osd_error *error) {
    return no_buffer(out, error);
}

osd_status osd_cuda_buffer_register_gl(osd_context *context, uint32_t device, uint32_t gl_buffer, osd_cuda_buffer **out,
                                       osd_error *error) {
    return no_buffer(out, error);
}

void osd_cuda_buffer_destroy(osd_cuda_buffer *buffer) {}

osd_status osd_cuda_buffers_map(osd_cuda_buffer *const *buffers, uint32_t count, osd_cuda_stream stream,
                                osd_error *error) {
    return absent(error);
}

osd_status osd_cuda_buffers_unmap(osd_cuda_buffer *const *buffers, uint32_t count, osd_cuda_stream stream,
                                  osd_error *error) {
    return absent(error);
}

void *osd_cuda_buffer_data(const osd_cuda_buffer *buffer) { return NULL; }

size_t osd_cuda_buffer_size_bytes(const osd_cuda_buffer *buffer) { return 0; }

osd_status osd_cuda_buffer_write(osd_cuda_buffer *buffer, size_t offset_bytes, const void *host, size_t size_bytes,
                                 osd_cuda_stream stream, osd_error *error) {
    return absent(error);
}

osd_status osd_cuda_buffer_read(const osd_cuda_buffer *buffer, size_t offset_bytes, void *host, size_t size_bytes,
                                osd_cuda_stream stream, osd_error *error) {
    return absent(error);
}

#define DEFINE_LAUNCHER(name)                                                                                          \
    osd_status name(const osd_level_tables *tables, const osd_frame *frame, uint32_t begin, uint32_t end,              \
                    osd_cuda_stream stream, osd_error *error) {                                                        \
        return absent(error);                                                                                          \
    }

DEFINE_LAUNCHER(osd_cuda_launch_face)
DEFINE_LAUNCHER(osd_cuda_launch_quad_face)
DEFINE_LAUNCHER(osd_cuda_launch_tri_quad_face)
DEFINE_LAUNCHER(osd_cuda_launch_edge)
DEFINE_LAUNCHER(osd_cuda_launch_bilinear_edge)
DEFINE_LAUNCHER(osd_cuda_launch_catmark_vertex)
DEFINE_LAUNCHER(osd_cuda_launch_loop_vertex)
DEFINE_LAUNCHER(osd_cuda_launch_sharp_vertex)
DEFINE_LAUNCHER(osd_cuda_launch_bilinear_vertex)
DEFINE_LAUNCHER(osd_cuda_launch_vertex_edit)

// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)
