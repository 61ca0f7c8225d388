/* Osier on a host's own Vulkan device. This header needs none of Vulkan's, and takes their types as they are. Where the
 * library was built without Vulkan, every call that can fail gives OSD_ERROR_UNAVAILABLE.
 *
 *     your VkDevice -> osd_device -> evaluator or tessellator -> a frame, recorded into your command buffer
 *
 * A program with no Vulkan of its own needs nothing from here: it gives OSD_BACKEND_VULKAN to osd_device_create.
 *
 * Buffers
 *   A view's `buffer` is a VkDeviceAddress, which osd_vulkan_buffer_handle gives. Offsets and strides count floats, and
 *   need no other alignment. A view may be as large as its buffer, whatever maxStorageBufferRange is.
 *
 * Barriers
 *   A recording is only dispatches and barriers. It reads the inputs and writes the outputs in
 *   VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT. You owe, on the same queue:
 *   - before it, from whatever wrote an input to that stage and VK_ACCESS_SHADER_READ_BIT. Writes by the host before
 *     the submission need none.
 *   - before it, from whatever last used an output, such as the last frame's draw, to that stage and
 *     VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT.
 *   - after it, from that stage and VK_ACCESS_SHADER_WRITE_BIT to whatever uses the outputs: vertex and index input,
 * the indirect command, another shader, a transfer or the host. Each recording starts with a barrier from earlier
 * compute shaders, so where one of those came before you owe none. The validation layers do not follow accesses by
 * address, and so do not report these barriers if they are missing.
 *
 * Frames in flight
 *   A recording holds all that it needs. So any number may be pending, and a command buffer may be submitted again.
 *   Those of one evaluator or tessellator share its scratch memory: submit them to one queue, or order them yourself.
 *   Submit a tessellator's in the order of their recording. Destroy nothing that a pending one uses. */
#ifndef OSD_VULKAN_H
#define OSD_VULKAN_H

#include <osd/tessellate.h>

#ifdef __cplusplus
extern "C" {
#endif

struct VkInstance_T;
typedef void (*osd_vulkan_function)(void);
typedef osd_vulkan_function (*osd_vulkan_loader)(struct VkInstance_T *instance, const char *name);
typedef struct VkBuffer_T *osd_vulkan_buffer;          /* a VkBuffer */
typedef struct VkCommandBuffer_T *osd_vulkan_commands; /* a VkCommandBuffer */

/* ---- Devices ---- */

typedef struct osd_vulkan_device_desc {
    uint32_t struct_size;
    uint32_t queue_family;         /* of `queue` and of your command buffers; it must have compute */
    osd_vulkan_loader loader;      /* your vkGetInstanceProcAddr, through which we find every function */
    struct VkInstance_T *instance; /* made for Vulkan 1.2 or later */
    struct VkPhysicalDevice_T *physical_device;
    struct VkDevice_T *device; /* with the features bufferDeviceAddress and shaderInt64 enabled */
    /* The calls that take no command buffer submit to this queue, and none does if it takes one. They include making
     * and destroying an evaluator or a tessellator. No other thread of yours may use the queue during such a call. */
    struct VkQueue_T *queue;
} osd_vulkan_device_desc;

/** The result takes every call of <osd/device.h> and <osd/tessellate.h>. A frame that is run, and not recorded, may not
 *  be submitted until osd_device_wait. Destroy the result before your VkDevice. */
OSD_API osd_status osd_vulkan_device_create(osd_context *context, const osd_vulkan_device_desc *desc, osd_device **out,
                                            osd_error *error);

/* ---- Buffers ---- */

/** The handle for a view of one of your buffers; 0 if the device is not Vulkan's. The buffer needs the usages
 *  STORAGE_BUFFER and SHADER_DEVICE_ADDRESS, and its memory VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT. */
OSD_API uint64_t osd_vulkan_buffer_handle(const osd_device *device, osd_vulkan_buffer buffer);
/** The other way, for a buffer from osd_buffer_create; NULL if the device is not Vulkan's. It can also serve for
 *  transfers, vertices, indices and indirect commands. */
OSD_API osd_vulkan_buffer osd_vulkan_buffer_object(const osd_device *device, const osd_buffer *buffer);

/** As osd_tables_indices, computed on the device into a packed view of length 1, whose words are uint32_t. It is for
 *  setting up: it submits to the device's queue, and waits. */
OSD_API osd_status osd_vulkan_tables_indices(osd_device *device, const osd_tables *tables, osd_order order,
                                             const osd_view *out, osd_error *error);

/* ---- Frames ----
 *
 * As osd_device_evaluator_run and osd_tessellator_run, into a command buffer that is recording, outside a render pass.
 * They allocate nothing, submit nothing and wait for nothing, and one that fails records nothing. They change the bound
 * compute pipeline and the push constants, and no other state. */

OSD_API osd_status osd_vulkan_evaluator_record(osd_device_evaluator *evaluator, const osd_device_frame *frame,
                                               osd_vulkan_commands commands, osd_error *error);
/** The frame's `counts` output is a VkDrawIndexedIndirectCommand for its indices. */
OSD_API osd_status osd_vulkan_tessellator_record(osd_tessellator *tessellator, const osd_tessellation_frame *frame,
                                                 osd_vulkan_commands commands, osd_error *error);

#ifdef __cplusplus
}
#endif
#endif
