/* Device memory that other APIs can import, through the driver's calls for virtual memory. The device is current. */
#ifndef OSD_CUDA_SHARED_MEMORY_H
#define OSD_CUDA_SHARED_MEMORY_H

#include "device.h"

/* Rounds `*size` up to the device's pages. */
osd_status osd_cuda_shared_allocate(uint32_t device, size_t *size, void **data, int32_t *descriptor, osd_error *error);
/* Waits for the device, as cudaFree does. The memory lasts until its importers have let go of it too. */
cudaError_t osd_cuda_shared_free(void *data, size_t size);

#endif
