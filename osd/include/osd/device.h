/* One set of calls for every backend. Data is named by a buffer and an offset, so a backend needs no pointers.
 *
 *     device -> evaluator of some tables -> a frame of views into buffers */
#ifndef OSD_DEVICE_H
#define OSD_DEVICE_H

#include <osd/osd.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum osd_backend { OSD_BACKEND_CPU = 0, OSD_BACKEND_CUDA = 1, OSD_BACKEND_VULKAN = 2 } osd_backend;

/** Such as "cpu"; NULL past the last. A backend has its name even where the build or the machine lacks it. */
OSD_API const char *osd_backend_name(osd_backend backend);

/* ---- Devices ---- */

typedef struct osd_device_desc {
    uint32_t struct_size;
    osd_backend backend;
    uint32_t index;    /* among the backend's devices; the CPU takes any */
    uint32_t reserved; /* 0 */
    uint64_t queue;    /* where the work goes: for CUDA, a cudaStream_t. 0 is the default, and Vulkan takes no other. */
} osd_device_desc;

typedef struct osd_device_info {
    uint32_t struct_size;
    uint32_t shares_host_memory; /* not 0: any address of the host's serves as a buffer */
    uint64_t free_bytes;
    char name[256];
} osd_device_info;

typedef struct osd_device osd_device; /* it outlives its buffers and evaluators */

/** `desc` may be NULL for the CPU. Gives OSD_ERROR_UNAVAILABLE if the build or the machine lacks the device. */
OSD_API osd_status osd_device_create(osd_context *context, const osd_device_desc *desc, osd_device **out,
                                     osd_error *error);
OSD_API void osd_device_destroy(osd_device *device);
OSD_API osd_status osd_device_describe(const osd_device *device, osd_device_info *out, osd_error *error);
/** Waits for the work in the device's queue. */
OSD_API osd_status osd_device_wait(osd_device *device, osd_error *error);

/* ---- Buffers ---- */

typedef struct osd_buffer { /* empty when zeroed; this layout never changes */
    uint64_t handle;        /* its address: the host's, CUDA's or Vulkan's */
    uint64_t size_bytes;
    uint64_t allocation; /* the backend's own */
} osd_buffer;

/** Its contents are undefined. Memory of your own needs no call: put its handle in a view. */
OSD_API osd_status osd_buffer_create(osd_device *device, uint64_t size_bytes, osd_buffer *out, osd_error *error);
/** Leaves it empty. */
OSD_API void osd_buffer_destroy(osd_device *device, osd_buffer *buffer);
/** Each copies in the device's queue, and waits for that. */
OSD_API osd_status osd_buffer_write(osd_device *device, const osd_buffer *buffer, uint64_t offset_bytes,
                                    const void *host, size_t size_bytes, osd_error *error);
OSD_API osd_status osd_buffer_read(osd_device *device, const osd_buffer *buffer, uint64_t offset_bytes, void *host,
                                   size_t size_bytes, osd_error *error);

/* ---- Evaluation ---- */

/* As osd_input and osd_output, with a buffer's handle in place of the pointer. This layout never changes. */
typedef struct osd_view {
    uint64_t buffer;
    uint32_t length, stride;
    uint64_t offset, size;
} osd_view;

typedef struct osd_device_frame { /* as osd_frame */
    uint32_t struct_size;
    uint32_t skip_edits;
    osd_view cage, refined, cage_varying, refined_varying;
    osd_view du, dv, normals;
    osd_view edit_values; /* packed, of length 1; or of length 0 for the mesh's */
    osd_view fixed, refined_fixed;
} osd_device_frame;

typedef struct osd_device_gradient { /* as osd_gradient */
    uint32_t struct_size;
    uint32_t skip_edits;
    osd_view refined, cage;
} osd_device_gradient;

typedef struct osd_device_evaluator osd_device_evaluator; /* it runs one frame at a time */

/** `tables` must outlive the evaluator. */
OSD_API osd_status osd_device_evaluator_create(osd_device *device, const osd_tables *tables,
                                               const osd_evaluator_desc *desc, osd_device_evaluator **out,
                                               osd_error *error);
OSD_API void osd_device_evaluator_destroy(osd_device_evaluator *evaluator);
/** Neither allocates. The CPU has finished when they return; a GPU only has the work in its queue. */
OSD_API osd_status osd_device_evaluator_run(osd_device_evaluator *evaluator, const osd_device_frame *frame,
                                            osd_error *error);
OSD_API osd_status osd_device_evaluator_transpose(osd_device_evaluator *evaluator, const osd_device_gradient *gradient,
                                                  osd_error *error);

#ifdef __cplusplus
}
#endif
#endif
