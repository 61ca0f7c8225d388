/* OpenGL buffers that a device writes. The CPU maps a buffer, CUDA
 * shares its memory, and any other backend's output is copied through the host.
 *
 * No fences are needed between a device and OpenGL: the worker waits for the device before it hands a buffer over, and
 * the drawing thread waits for OpenGL before it hands one back. */
#ifndef OSD_VIEWER_BUFFER_H
#define OSD_VIEWER_BUFFER_H

#include "../common.h"

#include <osd/cuda.h>

typedef struct view_device {
    osd_context *context;
    osd_device *device;
    osd_backend backend;
    uint32_t index;
    char how[320]; /* where the work runs, and how it reaches OpenGL */
} view_device;

/* Auto takes CUDA if OpenGL runs on that GPU, and otherwise the CPU. */
osd_status view_device_open(osd_context *context, app_backend choice, uint32_t index, view_device *device,
                            osd_error *error);

typedef struct view_buffer { /* empty when zeroed */
    uint32_t name;           /* OpenGL's */
    size_t size;
    osd_cuda_buffer *shared;
    osd_buffer staged; /* for a backend that cannot write OpenGL's memory */
} view_buffer;

/* A `device` of NULL stands for the CPU, in all of these. Destroy a buffer after a failure too. */
osd_status view_buffer_create(const view_device *device, size_t size, view_buffer *buffer, osd_error *error);
void view_buffer_destroy(const view_device *device, view_buffer *buffer);
/* Gives the device's handle for writing it. */
osd_status view_buffer_open(const view_device *device, view_buffer *buffer, uint64_t *handle, osd_error *error);
/* Once the device has written its first `used` bytes. It returns `status`, the writing's, unless that is OSD_OK. */
osd_status view_buffer_close(const view_device *device, view_buffer *buffer, size_t used, osd_status status,
                             osd_error *error);
/* Makes one of the host's bytes. */
osd_status view_buffer_upload(const void *bytes, size_t size, view_buffer *buffer, osd_error *error);

#endif
