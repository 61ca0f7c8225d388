#include "buffer.h"

#include <GL/glew.h>

static osd_backend backend_of(const view_device *d) { return d != NULL ? d->backend : OSD_BACKEND_CPU; }

static osd_status check_room(size_t size, osd_error *error) {
    bool fits = true;
    while (glGetError() != GL_NO_ERROR) fits = false;
    return fits ? OSD_OK : app_fail(error, OSD_ERROR_MEMORY, "%zu MiB do not fit in OpenGL's memory", size >> 20);
}

/* CUDA registers a buffer only if OpenGL runs on an NVIDIA GPU, and OpenGL imports memory only from its own. */
static osd_status check_same_gpu(const view_device *d, osd_error *error) {
    view_buffer trial;
    osd_status status = view_buffer_create(NULL, 1, &trial, error);
    if (status == OSD_OK) status = osd_cuda_buffer_register_gl(d->context, d->index, trial.name, &trial.shared, error);
    view_buffer_destroy(NULL, &trial);
    APP_TRY(status);
    status = view_buffer_create(d, 1, &trial, error);
    view_buffer_destroy(d, &trial);
    return status == OSD_OK
               ? OSD_OK
               : app_fail(error, OSD_ERROR_UNAVAILABLE, "OpenGL cannot share memory with GPU %u", d->index);
}

osd_status view_device_open(osd_context *context, app_backend choice, uint32_t index, view_device *d,
                            osd_error *error) {
    osd_device_info info = {.struct_size = sizeof info};
    *d = (view_device){context, NULL, app_library_backend(choice), .index = index};
    const osd_status usable = d->backend == OSD_BACKEND_CUDA ? check_same_gpu(d, error) : OSD_OK;
    if (usable != OSD_OK && choice != APP_AUTO) return usable;
    if (usable != OSD_OK) d->backend = OSD_BACKEND_CPU;
    const osd_device_desc desc = {sizeof desc, d->backend, .index = index};
    APP_TRY(osd_device_create(context, &desc, &d->device, error));
    APP_TRY(osd_device_describe(d->device, &info, error));
    if (d->backend == OSD_BACKEND_CPU)
        snprintf(d->how, sizeof d->how, "CPU (%u threads), uploaded to OpenGL", osd_context_thread_count(context));
    else if (d->backend == OSD_BACKEND_CUDA)
        snprintf(d->how, sizeof d->how, "CUDA into OpenGL, on %s", info.name);
    else
        snprintf(d->how, sizeof d->how, "%.16s on %s, copied to OpenGL", osd_backend_name(d->backend), info.name);
    return OSD_OK;
}

/* OpenGL takes over the file descriptor, and its buffer keeps the memory object alive. */
static osd_status share(const view_device *d, view_buffer *b, osd_error *error) {
    int32_t descriptor = -1;
    GLuint memory = 0;
    APP_TRY(osd_cuda_buffer_create_shared(d->context, d->index, b->size, &b->shared, &descriptor, error));
    glCreateMemoryObjectsEXT(1, &memory);
    glImportMemoryFdEXT(memory, osd_cuda_buffer_size_bytes(b->shared), GL_HANDLE_TYPE_OPAQUE_FD_EXT, descriptor);
    glBufferStorageMemEXT(GL_ARRAY_BUFFER, (GLsizeiptr)b->size, memory, 0);
    glDeleteMemoryObjectsEXT(1, &memory);
    return check_room(b->size, error);
}

osd_status view_buffer_create(const view_device *d, size_t size, view_buffer *b, osd_error *error) {
    *b = (view_buffer){.size = size != 0 ? size : 1}; /* an empty one could not be mapped */
    glGenBuffers(1, &b->name);
    glBindBuffer(GL_ARRAY_BUFFER, b->name);
    if (backend_of(d) == OSD_BACKEND_CUDA) return share(d, b, error);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)b->size, NULL, d != NULL ? GL_DYNAMIC_DRAW : GL_STATIC_DRAW);
    APP_TRY(check_room(size, error));
    return d == NULL || d->backend == OSD_BACKEND_CPU ? OSD_OK
                                                      : osd_buffer_create(d->device, b->size, &b->staged, error);
}

void view_buffer_destroy(const view_device *d, view_buffer *b) {
    osd_cuda_buffer_destroy(b->shared);
    if (d != NULL) osd_buffer_destroy(d->device, &b->staged);
    glDeleteBuffers(1, &b->name);
    *b = (view_buffer){0};
}

static osd_status map(const view_buffer *b, void **data, osd_error *error) {
    glBindBuffer(GL_ARRAY_BUFFER, b->name);
    *data = glMapBufferRange(GL_ARRAY_BUFFER, 0, (GLsizeiptr)b->size, GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
    return check_room(b->size, error);
}

osd_status view_buffer_open(const view_device *d, view_buffer *b, uint64_t *handle, osd_error *error) {
    void *data = osd_cuda_buffer_data(b->shared);
    if (backend_of(d) == OSD_BACKEND_CPU) APP_TRY(map(b, &data, error));
    *handle = data != NULL ? (uintptr_t)data : b->staged.handle;
    return OSD_OK;
}

osd_status view_buffer_close(const view_device *d, view_buffer *b, size_t used, osd_status status, osd_error *error) {
    if (b->shared != NULL || (b->staged.handle != 0 && status != OSD_OK)) return status;
    if (b->staged.handle != 0) {
        void *data = NULL;
        APP_TRY(map(b, &data, error));
        status = osd_buffer_read(d->device, &b->staged, 0, data, used, error);
    }
    glBindBuffer(GL_ARRAY_BUFFER, b->name);
    glUnmapBuffer(GL_ARRAY_BUFFER);
    return status;
}

osd_status view_buffer_upload(const void *bytes, size_t size, view_buffer *b, osd_error *error) {
    APP_TRY(view_buffer_create(NULL, size, b, error));
    glBufferSubData(GL_ARRAY_BUFFER, 0, (GLsizeiptr)size, bytes);
    return check_room(size, error);
}
