/* The index buffer, computed on the GPU from the small maps that number the vertices. */
#ifndef OSD_CUDA_INDICES_H
#define OSD_CUDA_INDICES_H

#include "device.h"
#include "kernels/grid.h"

/* On the current device, for a job of at least one face whose tables are the host's. It waits. */
osd_status osd_cuda_write_indices(osd_index_job job, uint32_t *out, cudaStream_t stream, osd_error *error);

#endif
