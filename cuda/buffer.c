/* Device buffers: our own, OpenGL's, or ours that another API imports. */
#include "base/pool.h"
#include "shared_memory.h"

/* CUDA's header for this includes OpenGL's, only to name the type of a buffer. */
extern cudaError_t cudaGraphicsGLRegisterBuffer(struct cudaGraphicsResource **resource, unsigned int buffer,
                                                unsigned int flags);

enum { MAPPED_AT_ONCE = 64 };

struct osd_cuda_buffer {
    osd_pool pool;
    uint32_t device;
    struct cudaGraphicsResource *resource; /* NULL for our own memory */
    void *data;
    size_t size;
    bool is_shared;
};

/* With neither `gl_buffer` nor `descriptor`, it is plain memory. */
static osd_status acquire(osd_cuda_buffer *buffer, const uint32_t *gl_buffer, int32_t *descriptor, osd_error *error) {
    if (descriptor != NULL)
        return osd_cuda_shared_allocate(buffer->device, &buffer->size, &buffer->data, descriptor, error);
    if (gl_buffer == NULL) return osd_cuda_check(cudaMalloc(&buffer->data, buffer->size), "allocate a buffer", error);
    /* Not write-discard: a frame may fill only part of an interleaved buffer. */
    const cudaError_t result =
        cudaGraphicsGLRegisterBuffer(&buffer->resource, *gl_buffer, cudaGraphicsRegisterFlagsNone);
    return osd_cuda_check(result, "register the OpenGL buffer (is its context current, on this GPU?)", error);
}

static osd_status create(osd_context *context, uint32_t device, size_t size, const uint32_t *gl_buffer,
                         int32_t *descriptor, osd_cuda_buffer **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(context, error);
    osd_pool pool = {.context = context};
    osd_cuda_buffer *buffer = OSD_NEW(&pool, osd_cuda_buffer, 1);
    if (buffer == NULL) return OSD_NO_MEMORY(error);
    *buffer = (osd_cuda_buffer){.pool = pool, .device = device, .size = size, .is_shared = descriptor != NULL};
    osd_cuda_scope scope;
    osd_status status = osd_cuda_push_device(device, &scope, error);
    if (status == OSD_OK) status = osd_cuda_pop_device(scope, acquire(buffer, gl_buffer, descriptor, error));
    if (status == OSD_OK)
        *out = buffer;
    else
        osd_pool_free(pool);
    return status;
}

osd_status osd_cuda_buffer_create(osd_context *context, uint32_t device, size_t size_bytes, osd_cuda_buffer **out,
                                  osd_error *error) {
    return create(context, device, size_bytes, NULL, NULL, out, error);
}

osd_status osd_cuda_buffer_create_shared(osd_context *context, uint32_t device, size_t size_bytes,
                                         osd_cuda_buffer **out, int32_t *descriptor, osd_error *error) {
    if (out != NULL) *out = NULL;
    OSD_REQUIRE(descriptor, error);
    return create(context, device, size_bytes, NULL, descriptor, out, error);
}

osd_status osd_cuda_buffer_register_gl(osd_context *context, uint32_t device, uint32_t gl_buffer, osd_cuda_buffer **out,
                                       osd_error *error) {
    return create(context, device, 0, &gl_buffer, NULL, out, error);
}

void osd_cuda_buffer_destroy(osd_cuda_buffer *buffer) {
    if (buffer == NULL) return;
    osd_cuda_scope scope;
    if (osd_cuda_push_device(buffer->device, &scope, NULL) == OSD_OK) {
        if (buffer->resource != NULL && buffer->data != NULL) cudaGraphicsUnmapResources(1, &buffer->resource, NULL);
        const cudaError_t result = buffer->resource != NULL ? cudaGraphicsUnregisterResource(buffer->resource)
                                   : buffer->is_shared      ? osd_cuda_shared_free(buffer->data, buffer->size)
                                                            : cudaFree(buffer->data);
        osd_cuda_pop_device(scope, osd_cuda_check(result, "free a buffer", NULL));
    }
    osd_pool_free(buffer->pool);
}

static cudaError_t map_batch(osd_cuda_buffer *const *buffers, uint32_t count, bool map, cudaStream_t stream) {
    struct cudaGraphicsResource *resources[MAPPED_AT_ONCE];
    for (uint32_t i = 0; i < count; ++i) resources[i] = buffers[i]->resource;
    cudaError_t result = map ? cudaGraphicsMapResources((int)count, resources, stream)
                             : cudaGraphicsUnmapResources((int)count, resources, stream);
    for (uint32_t i = 0; result == cudaSuccess && i < count; ++i) {
        buffers[i]->data = NULL;
        buffers[i]->size = 0;
        if (map) result = cudaGraphicsResourceGetMappedPointer(&buffers[i]->data, &buffers[i]->size, resources[i]);
    }
    return result;
}

static osd_status set_mapped(osd_cuda_buffer *const *buffers, uint32_t count, bool map, cudaStream_t stream,
                             osd_error *error) {
    if (count == 0) return OSD_OK;
    OSD_REQUIRE(buffers, error);
    for (uint32_t i = 0; i < count; ++i) {
        if (buffers[i] == NULL || buffers[i]->resource == NULL || buffers[i]->device != buffers[0]->device)
            return OSD_FAIL(error, OSD_ERROR_INPUT, "buffer %u is not an OpenGL buffer on the first one's device", i);
        if ((buffers[i]->data != NULL) == map)
            return OSD_FAIL(error, OSD_ERROR_INPUT, "buffer %u is %s", i, map ? "already mapped" : "not mapped");
    }
    osd_cuda_scope scope;
    OSD_TRY(osd_cuda_push_device(buffers[0]->device, &scope, error));
    cudaError_t result = cudaSuccess;
    for (uint32_t first = 0; result == cudaSuccess && first < count; first += MAPPED_AT_ONCE)
        result = map_batch(buffers + first, osd_min(MAPPED_AT_ONCE, count - first), map, stream);
    return osd_cuda_pop_device(scope, osd_cuda_check(result, map ? "map the buffers" : "unmap the buffers", error));
}

osd_status osd_cuda_buffers_map(osd_cuda_buffer *const *buffers, uint32_t count, osd_cuda_stream stream,
                                osd_error *error) {
    return set_mapped(buffers, count, true, stream, error);
}

osd_status osd_cuda_buffers_unmap(osd_cuda_buffer *const *buffers, uint32_t count, osd_cuda_stream stream,
                                  osd_error *error) {
    return set_mapped(buffers, count, false, stream, error);
}

void *osd_cuda_buffer_data(const osd_cuda_buffer *buffer) { return buffer != NULL ? buffer->data : NULL; }

size_t osd_cuda_buffer_size_bytes(const osd_cuda_buffer *buffer) { return buffer != NULL ? buffer->size : 0; }

/* Exactly one of `to_host` and `from_host` is given. */
static osd_status copy(const osd_cuda_buffer *buffer, size_t offset, void *to_host, const void *from_host, size_t size,
                       cudaStream_t stream, osd_error *error) {
    OSD_REQUIRE(buffer, error);
    if (offset > buffer->size || size > buffer->size - offset)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "%zu bytes at offset %zu do not fit in a buffer of %zu", size, offset,
                        buffer->size);
    if (size == 0) return OSD_OK;
    if (to_host == NULL && from_host == NULL) return OSD_FAIL(error, OSD_ERROR_INPUT, "the host's memory is NULL");
    osd_cuda_scope scope;
    OSD_TRY(osd_cuda_push_device(buffer->device, &scope, error));
    char *device = (char *)buffer->data + offset;
    return osd_cuda_pop_device(scope, to_host != NULL ? osd_cuda_copy(to_host, device, size, stream, error)
                                                      : osd_cuda_copy(device, from_host, size, stream, error));
}

osd_status osd_cuda_buffer_write(osd_cuda_buffer *buffer, size_t offset_bytes, const void *host, size_t size_bytes,
                                 osd_cuda_stream stream, osd_error *error) {
    return copy(buffer, offset_bytes, NULL, host, size_bytes, stream, error);
}

osd_status osd_cuda_buffer_read(const osd_cuda_buffer *buffer, size_t offset_bytes, void *host, size_t size_bytes,
                                osd_cuda_stream stream, osd_error *error) {
    return copy(buffer, offset_bytes, host, NULL, size_bytes, stream, error);
}
