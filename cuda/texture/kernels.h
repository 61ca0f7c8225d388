/* What the texture library calls in its .cu file. Each function only enqueues. */
#ifndef OSD_CUDA_TEXTURE_KERNELS_H
#define OSD_CUDA_TEXTURE_KERNELS_H

#include "texture/decode.h"
#include "texture/mipmap.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `reader` reads the job's array, if it has one. */
cudaError_t osd_enqueue_encoding(const osd_blocks_desc *job, cudaTextureObject_t reader, cudaStream_t stream);
cudaError_t osd_enqueue_halving(const osd_halving *job, cudaStream_t stream);
cudaError_t osd_enqueue_decoding(const osd_decoding *job, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
#endif
