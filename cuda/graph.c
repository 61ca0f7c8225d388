/* Finding the graph that a stream is capturing, and learning when it is gone. */
#include "device.h"

#include <stdatomic.h>
#include <stdlib.h>

/* The host and the graph each hold a reference. The graph may outlive every context, so this comes from malloc. */
struct osd_cuda_graph_watch {
    atomic_uint references;
};

static void release(void *argument) {
    osd_cuda_graph_watch *watch = argument;
    if (atomic_fetch_sub(&watch->references, 1) == 1) free(watch);
}

typedef struct capture {
    enum cudaStreamCaptureStatus status;
    unsigned long long number;
    cudaGraph_t graph;
} capture;

static osd_status find_capture(cudaStream_t stream, capture *c, osd_error *error) {
#if CUDART_VERSION >= 13000
    const cudaError_t result = cudaStreamGetCaptureInfo(stream, &c->status, &c->number, &c->graph, NULL, NULL, NULL);
#else
    const cudaError_t result = cudaStreamGetCaptureInfo_v2(stream, &c->status, &c->number, &c->graph, NULL, NULL);
#endif
    return osd_cuda_check(result, "ask whether the stream is capturing", error);
}

osd_status osd_cuda_stream_capture(uint32_t device, osd_cuda_stream stream, uint64_t *out, osd_error *error) {
    OSD_REQUIRE(out, error);
    capture c = {0};
    osd_cuda_scope scope;
    OSD_TRY(osd_cuda_push_device(device, &scope, error));
    const osd_status status = find_capture(stream, &c, error);
    *out = c.status == cudaStreamCaptureStatusActive ? c.number + 1 : 0; /* CUDA does not rule out a number of 0 */
    return osd_cuda_pop_device(scope, status);
}

/* A user object is CUDA's way to tie a resource to a graph: its destructor runs when the last graph lets go of it. */
static osd_status attach(osd_cuda_graph_watch *watch, cudaStream_t stream, osd_error *error) {
    capture c = {0};
    OSD_TRY(find_capture(stream, &c, error));
    if (c.status != cudaStreamCaptureStatusActive)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the stream is not capturing a graph");
    cudaUserObject_t object = NULL;
    cudaError_t result = cudaUserObjectCreate(&object, watch, release, 1, cudaUserObjectNoDestructorSync);
    OSD_TRY(osd_cuda_check(result, "watch a graph", error));
    atomic_fetch_add(&watch->references, 1);
    result = cudaGraphRetainUserObject(c.graph, object, 1, cudaGraphUserObjectMove);
    if (result != cudaSuccess) cudaUserObjectRelease(object, 1);
    return osd_cuda_check(result, "watch a graph", error);
}

osd_status osd_cuda_graph_watch_create(uint32_t device, osd_cuda_stream stream, osd_cuda_graph_watch **out,
                                       osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    osd_cuda_scope scope;
    OSD_TRY(osd_cuda_push_device(device, &scope, error));
    osd_cuda_graph_watch *watch = malloc(sizeof *watch);
    if (watch == NULL) return osd_cuda_pop_device(scope, OSD_NO_MEMORY(error));
    atomic_init(&watch->references, 1);
    const osd_status status = attach(watch, stream, error);
    if (status == OSD_OK)
        *out = watch;
    else
        release(watch);
    return osd_cuda_pop_device(scope, status);
}

void osd_cuda_graph_watch_destroy(osd_cuda_graph_watch *watch) {
    if (watch != NULL) release(watch);
}

uint32_t osd_cuda_graph_watch_is_over(const osd_cuda_graph_watch *watch) {
    return watch == NULL || atomic_load(&watch->references) == 1;
}
